//! The terms and predicates that ACSL has beyond Tenon's own contracts.

use tenon_core::program::Data;
use tenon_core::term::{Op, Sort, Term};

use super::super::cells::{Memory, index, scaled};
use super::super::place::{Place, Target};
use super::location::{
    self, Address, Operand, as_pointer, at, moment_of, named_type, operand, pointer,
    required_pointer, single,
};
use super::{Reader, binder};
use crate::c::arithmetic;
use crate::c::tree::{Integer, Kind, NOWHERE, Operator, Type};
use crate::syntax::{Binary, Comparison, Expr, ExprId, Fault, Tree, TypeName, Unary};

/// The most scalars in an array or a record that is used as a whole.
const MOST_SCALARS: usize = 4096;
const SHARED: [&str; 6] = ["\\abs", "\\min", "\\max", "\\is_finite", "\\is_NaN", "\\is_infinite"];

pub fn extend(reader: &mut Reader, tree: &Tree, id: ExprId) -> Result<Option<Data>, Fault> {
    if let Some(found) = operand(reader, tree, id)? {
        return value_of(reader, tree, id, found).map(Some);
    }
    let types = &reader.scope.lowerer.tree.types;
    let size = |ty| types.size(ty).ok_or_else(|| tree.fault(id, "this has no known size"));
    Ok(Some(Data::Scalar(match &tree[id] {
        Expr::Binder(keyword, variables, body) if keyword != "\\lambda" => {
            binder::quantify(reader, tree, id, variables, *body)?
        }
        Expr::Binder(..) => return Err(tree.fault(id, "`\\lambda` is not supported")),
        Expr::Cast(name, inner) => cast(reader, tree, id, name, *inner)?,
        Expr::SizeOf(TypeName { pointers: 1.., .. }) => {
            reader.terms().int(types.target.pointer_bits() / 8)
        }
        Expr::SizeOf(name) => {
            let bytes = size(named_type(reader, name).unwrap_or(Type::VOID))?;
            reader.terms().int(bytes)
        }
        Expr::Unary(Unary::SizeOf, inner) => {
            let bytes = size(
                reader.under(Term::FALSE, |it| location::required_place(it, tree, *inner))?.1.ty,
            )?;
            reader.terms().int(bytes)
        }
        Expr::Call(name, arguments) => {
            match (&**name, &arguments[..], moment_of(tree, name, arguments)) {
                (.., Some(moment)) => {
                    return at(reader, moment, |it| it.value(tree, arguments[0])).map(Some);
                }
                ("\\valid" | "\\valid_read", &[only], _) => {
                    let address = required_pointer(reader, tree, only)?;
                    valid(reader, &address, name == "\\valid")
                        .map_err(|message| tree.fault(id, message))?
                }
                ("\\separated", _, _) => separated(reader, tree, arguments)?,
                ("\\at", [_, label], _) => {
                    return Err(tree.fault(
                        *label,
                        format!("the label `{}` is not supported", tree.text(*label)),
                    ));
                }
                _ if name.starts_with('\\') && !SHARED.contains(&&**name) => {
                    return Err(tree.fault(id, format!("`{name}` is not supported")));
                }
                _ => return Ok(None),
            }
        }
        Expr::Chain(first, rest) => {
            return Ok(relate(reader, tree, *first, rest)?.map(Data::Scalar));
        }
        _ => return Ok(None),
    })))
}

fn value_of(reader: &mut Reader, tree: &Tree, id: ExprId, found: Operand) -> Result<Data, Fault> {
    let types = &reader.scope.lowerer.tree.types;
    if let Operand::Place(address, place, moment) = &found
        && !types.has_pointer(place.ty)
    {
        single(tree, id, address)?;
        let cells = location::read(reader, tree, id, place, *moment)?;
        let lowerer = &mut reader.scope.lowerer;
        let memory = Memory { layout: lowerer.layout(place.ty, false), cells };
        return lowerer
            .data(&memory, place.ty, MOST_SCALARS)
            .ok_or_else(|| tree.fault(id, "this cannot be used as a whole"));
    }
    match as_pointer(reader, tree, id, found)?.filter(|_| reader.scope.signs.contains_key(&id)) {
        Some(address) => {
            let terms = reader.terms();
            let parts = [address.object, address.offset].map(|it| arithmetic::truth(terms, it));
            Ok(Data::Scalar(terms.any(parts)))
        }
        None => Err(tree.fault(id, "a pointer is not supported here")),
    }
}

/// A chain that compares or subtracts pointers.
fn relate(
    reader: &mut Reader,
    tree: &Tree,
    first: ExprId,
    rest: &[(Binary, ExprId)],
) -> Result<Option<Term>, Fault> {
    if !matches!(rest[0].0, Binary::Compare(_) | Binary::Add | Binary::Subtract) {
        return Ok(None);
    }
    let mut is_pointer =
        |id| reader.under(Term::FALSE, |it| pointer(it, tree, id)).map(|it| it.is_some());
    if !is_pointer(first)? && !is_pointer(rest[0].1)? {
        return Ok(None);
    }
    let (mut left, mut all) = (required_pointer(reader, tree, first)?, Term::TRUE);
    for &(operator, next) in rest {
        let right = required_pointer(reader, tree, next)?;
        single(tree, first, &left).and(single(tree, next, &right))?;
        let (related, stride) = (
            reader.terms().equal(left.object, right.object),
            reader.scope.lowerer.tree.types.stride(left.to),
        );
        let operator = match operator {
            Binary::Compare(Comparison::Equal | Comparison::Unequal) => Operator::Equal,
            Binary::Compare(Comparison::Less) => Operator::Less,
            Binary::Compare(Comparison::AtMost) => Operator::AtMost,
            Binary::Compare(Comparison::Greater) => Operator::Greater,
            Binary::Compare(Comparison::AtLeast) => Operator::AtLeast,
            Binary::Subtract if rest.len() == 1 => Operator::Sub,
            _ => return Err(tree.fault(next, "put the difference of two pointers in parentheses")),
        };
        reader
            .scope
            .lowerer
            .indexed
            .extend(left.objects.iter().filter(|_| operator != Operator::Equal));
        if operator == Operator::Sub {
            reader.require(related);
            let terms = reader.terms();
            let (bytes, stride) = (terms.sub(left.offset, right.offset), terms.int(stride));
            return Ok(Some(terms.apply(Op::SignedDiv, &[bytes, stride])));
        }
        let terms = reader.terms();
        let ordered = arithmetic::compare(terms, operator, left.offset, right.offset, false);
        let holds = terms.and(related, ordered);
        let is_negated = rest.contains(&(Binary::Compare(Comparison::Unequal), next));
        let holds = if is_negated { terms.not(holds) } else { holds };
        (all, left) = (terms.and(all, holds), right);
    }
    Ok(Some(all))
}

/// The bytes that `address` covers, from the first to just past the last.
pub fn bytes(reader: &mut Reader, address: &Address) -> (Term, Term) {
    let stride = reader.scope.lowerer.tree.types.stride(address.to);
    let terms = reader.terms();
    let stride = terms.int(stride);
    let size = address.count.map_or(stride, |count| terms.mul(count, stride));
    (address.offset, terms.add(address.offset, size))
}

fn valid(reader: &mut Reader, address: &Address, writes: bool) -> Result<Term, String> {
    let first = location::resolve(reader, address, writes)?;
    let Some(count) = address.count else {
        let is_device = address.to.volatile && address.objects.contains(&NOWHERE);
        let lowerer = &mut reader.scope.lowerer;
        let (valid, device) =
            (lowerer.is_valid(&first), lowerer.is_device(&[address.object, address.offset]));
        return Ok(if is_device { lowerer.terms().or(valid, device) } else { valid });
    };
    let (end, stride) =
        (bytes(reader, address).1, reader.scope.lowerer.tree.types.stride(address.to));
    let step = reader.terms().int(stride);
    let offset = reader.terms().sub(end, step);
    let Place { targets: lasts, .. } =
        location::resolve(reader, &Address { offset, ..address.clone() }, writes)?;
    let terms = reader.terms();
    let zero = terms.int(0);
    let mut cases = vec![terms.le(count, zero)];
    for (first, last) in first.targets.iter().zip(&lasts) {
        // Both ends must lie in one row of elements, with nothing between them.
        let row = |it: &Target, terms: &mut _| {
            let zero = index(terms, 0);
            it.slot.indices[..it.slot.indices.len() - it.packed]
                .iter()
                .fold(zero, |sum, &(at, stride)| scaled(terms, at, stride, sum))
        };
        let rows = [row(first, terms), row(last, terms)];
        let facts = [first.when, last.when, terms.equal(rows[0], rows[1])];
        cases.push(terms.all(facts));
    }
    Ok(terms.any(cases))
}

fn separated(reader: &mut Reader, tree: &Tree, arguments: &[ExprId]) -> Result<Term, Fault> {
    let (mut earlier, mut all) = (Vec::<(Term, Term, Term)>::new(), Term::TRUE);
    for &argument in arguments {
        let address = required_pointer(reader, tree, argument)?;
        let (start, end) = bytes(reader, &address);
        let terms = reader.terms();
        for &(object, other_start, other_end) in &earlier {
            let overlap = [
                terms.equal(object, address.object),
                terms.lt(start, end),
                terms.lt(other_start, other_end),
                terms.lt(start, other_end),
                terms.lt(other_start, end),
            ];
            let overlap = terms.all(overlap);
            all = terms.ite(overlap, Term::FALSE, all);
        }
        earlier.push((address.object, start, end));
    }
    Ok(all)
}

fn cast(
    reader: &mut Reader,
    tree: &Tree,
    id: ExprId,
    name: &TypeName,
    inner: ExprId,
) -> Result<Term, Fault> {
    let (number, types) = (reader.number(tree, inner)?, &reader.scope.lowerer.tree.types);
    let kind = named_type(reader, name).map(|it| types.kind(it));
    match (name.words.join(" ").as_str(), kind, reader.terms().sort(number)) {
        ("integer", _, Sort::Int) => Ok(number),
        ("real", ..) => Ok(reader.real(number)),
        (_, Some(Kind::Float(precision)), _) => reader.float(number, precision).map_err(|_| {
            tree.fault(id, "a cast from a real that is not constant is not supported")
        }),
        (_, Some(Kind::Integer(Integer { bits: 1, .. })), _) => {
            Ok(arithmetic::truth(reader.terms(), number))
        }
        (_, Some(Kind::Integer(integer)), Sort::Int) => {
            let bits = reader.terms().apply(Op::IntToBits(integer.bits), &[number]);
            Ok(reader.terms().to_int(bits, integer.signed))
        }
        (_, Some(to @ Kind::Integer(integer)), Sort::Float(precision)) => {
            let outcome = arithmetic::convert(reader.terms(), number, Kind::Float(precision), to);
            reader.require(outcome.defined);
            Ok(reader.terms().to_int(outcome.value, integer.signed))
        }
        _ => Err(tree.fault(id, "this cast is not supported")),
    }
}
