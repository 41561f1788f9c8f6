//! The places and pointers that ACSL terms stand for. Their offsets are integers, and never wrap.

use tenon_core::term::{INDEX_BITS, Op, Term};

use super::super::Cells;
use super::super::place::Place;
use super::{Reader, Use};
use crate::c::tree::{Kind, Length, NOWHERE, ObjectId, Span, Symbol, Type, Types};
use crate::contract::Moment;
use crate::syntax::{Binary, Expr, ExprId, Fault, Tree, TypeName, Unary, did_you_mean, with_stack};

/// A pointer, or with a `count` a run of them.
#[derive(Clone)]
pub struct Address {
    pub object: Term,
    pub offset: Term,
    pub to: Type,
    /// The objects that it may point into.
    pub objects: Vec<ObjectId>,
    pub count: Option<Term>,
}

/// A term that has a meaning in C.
pub enum Operand {
    Pointer(Address),
    /// With the moment at which it is read.
    Place(Address, Place, Moment),
}

type Found = Result<Option<Operand>, Fault>;

/// What `id` stands for, unless it is a number or a condition that lies nowhere.
pub fn operand(reader: &mut Reader, tree: &Tree, id: ExprId) -> Found {
    let types = &reader.scope.lowerer.tree.types;
    with_stack(|| match &tree[id] {
        Expr::Name(name) if reader.binding(name).is_none() => Ok(named(reader, name)),
        Expr::Call(name, arguments) => match moment_of(tree, name, arguments) {
            Some(moment) => at(reader, moment, |it| operand(it, tree, arguments[0])),
            None => Ok(None),
        },
        Expr::Unary(Unary::Dereference, inner) => {
            let address = required_pointer(reader, tree, *inner)?;
            dereference(reader, tree, id, address).map(Some)
        }
        Expr::Unary(Unary::Address, inner) => {
            required_place(reader, tree, *inner).map(|it| Some(Operand::Pointer(it.0)))
        }
        Expr::Field(record, name) => {
            let Some(Operand::Place(mut address, mut place, moment)) =
                operand(reader, tree, *record)?
            else {
                return Ok(None);
            };
            single(tree, *record, &address)?;
            let hint = did_you_mean(
                name,
                types.record(place.ty).iter().flat_map(|it| &it.fields).map(|it| &it.name),
            );
            let missing =
                || tree.fault(id, format!("`{}` has no `{name}`{hint}", tree.text(*record)));
            for (_, field) in types.member(place.ty, name).ok_or_else(missing)? {
                let bytes = reader.terms().int(field.offset);
                (address.offset, address.to) =
                    (reader.terms().add(address.offset, bytes), field.ty);
                place = place.member(field.ty, field.offset, field.bits);
            }
            Ok(Some(Operand::Place(address, place, moment)))
        }
        Expr::Index(base, index) => element(reader, tree, id, *base, *index),
        Expr::Chain(first, rest) if matches!(rest[0].0, Binary::Add | Binary::Subtract) => {
            let Some(mut address) = pointer(reader, tree, *first)? else { return Ok(None) };
            for &(operator, step) in rest {
                if pointer(reader, tree, step)?.is_some() {
                    return Ok(None);
                }
                let length = match tree[step] {
                    Expr::Range(None, _) | Expr::Range(_, None) if rest.len() == 1 => {
                        length_of(reader, tree, *first)?
                    }
                    _ => None,
                };
                address =
                    moved(reader, tree, address, step, operator == Binary::Subtract, length)?.0;
            }
            Ok(Some(Operand::Pointer(address)))
        }
        Expr::Cast(name, inner) if name.pointers > 0 => {
            let (address, to) = (
                required_pointer(reader, tree, *inner)?,
                named_type(reader, name).filter(|_| name.pointers == 1),
            );
            let converts = |to: &Type| {
                [*to, address.to].iter().any(|it| it.unqualified() == Type::VOID)
                    || types.alike(*to, address.to)
            };
            let to = to.filter(converts).ok_or_else(|| {
                tree.fault(id, "a cast between pointers to different types is not supported")
            })?;
            single(tree, *inner, &address)?;
            Ok(Some(Operand::Pointer(Address { to, ..address })))
        }
        _ => Ok(None),
    })
}

/// The moment at which `\old` or `\at` reads its first argument.
pub fn moment_of(tree: &Tree, name: &str, arguments: &[ExprId]) -> Option<Moment> {
    match (name, arguments) {
        ("\\old", [_]) => Some(Moment::Entry),
        ("\\at", [_, label]) if matches!(tree.text(*label), "Pre" | "Old") => Some(Moment::Entry),
        ("\\at", [_, label]) if matches!(tree.text(*label), "Here" | "Post") => Some(Moment::Now),
        _ => None,
    }
}

pub fn at<T>(reader: &mut Reader, moment: Moment, read: impl FnOnce(&mut Reader) -> T) -> T {
    let outer = std::mem::replace(&mut reader.moment, moment);
    let result = read(reader);
    reader.moment = outer;
    result
}

/// The type that the words of `name` spell, without its stars.
pub fn named_type(reader: &Reader, name: &TypeName) -> Option<Type> {
    let words: Vec<_> = name
        .words
        .iter()
        .map(String::as_str)
        .filter(|it| !matches!(*it, "const" | "volatile"))
        .collect();
    match reader.scope.annotations.names.get(&words.join(" ")) {
        Some(Symbol::Type(ty)) => Some(*ty),
        _ => reader.scope.lowerer.tree.types.spelled(&words),
    }
}

fn null(reader: &mut Reader) -> Address {
    Address { to: Type::VOID, objects: vec![], ..start_of(reader, NOWHERE) }
}

fn start_of(reader: &mut Reader, object: ObjectId) -> Address {
    let lowerer = &mut reader.scope.lowerer;
    Address {
        object: lowerer.identity(object),
        offset: lowerer.terms().int(0),
        to: lowerer.tree.objects[object].ty,
        objects: vec![object],
        count: None,
    }
}

fn named(reader: &mut Reader, name: &str) -> Option<Operand> {
    let parameter = reader.scope.parameters.iter().find(|it| it.0 == name).map(|it| it.1);
    let (object, moment) = match (name, parameter, reader.scope.annotations.names.get(name)) {
        ("\\null", ..) => return Some(Operand::Pointer(null(reader))),
        ("\\result", ..) => (reader.scope.result?, Moment::Now),
        (_, Some(parameter), _) => (parameter, Moment::Entry),
        (_, _, Some(Symbol::Object(object, _))) => (*object, reader.moment),
        _ => return None,
    };
    Some(Operand::Place(start_of(reader, object), reader.scope.lowerer.whole(object), moment))
}

fn element(reader: &mut Reader, tree: &Tree, id: ExprId, base: ExprId, index: ExprId) -> Found {
    let types = &reader.scope.lowerer.tree.types;
    let Some(found) = operand(reader, tree, base)? else { return Ok(None) };
    if let Operand::Place(address, array, moment) = &found
        && let Kind::Array(element, length @ (Length::Fixed(1..) | Length::Variable)) =
            types.kind(array.ty)
    {
        let count = if let Length::Fixed(count) = length { Some(count) } else { None };
        let (address, position) =
            moved(reader, tree, Address { to: element, ..address.clone() }, index, false, count)?;
        let terms = reader.terms();
        let (small, bits) = (
            terms.within(position, 0, i32::MAX),
            terms.apply(Op::IntToBits(INDEX_BITS), &[position]),
        );
        let mut place = reader.scope.lowerer.element(array.clone(), bits, false).0;
        place.targets.iter_mut().for_each(|it| it.when = reader.terms().and(it.when, small));
        return Ok(Some(Operand::Place(address, place, *moment)));
    }
    let address = as_pointer(reader, tree, base, found)?
        .ok_or_else(|| tree.fault(base, "expected an array or a pointer"))?;
    let address = moved(reader, tree, address, index, false, None)?.0;
    dereference(reader, tree, id, address).map(Some)
}

/// How many elements `id` has, if it is an array of a fixed length.
fn length_of(reader: &mut Reader, tree: &Tree, id: ExprId) -> Result<Option<u64>, Fault> {
    let Some(Operand::Place(_, array, _)) = operand(reader, tree, id)? else { return Ok(None) };
    Ok(match reader.scope.lowerer.tree.types.kind(array.ty) {
        Kind::Array(_, Length::Fixed(count @ 1..)) => Some(count),
        _ => None,
    })
}

/// `address` moved by the number or range `step`, and how many elements it has moved.
fn moved(
    reader: &mut Reader,
    tree: &Tree,
    address: Address,
    step: ExprId,
    back: bool,
    length: Option<u64>,
) -> Result<(Address, Term), Fault> {
    let (first, count) = match tree[step] {
        Expr::Range(..) if back || address.count.is_some() => {
            return Err(tree.fault(step, "a range is not supported here"));
        }
        Expr::Range(low, high) => {
            let mut end = |given: Option<ExprId>, otherwise: Option<u64>| match (given, otherwise) {
                (Some(given), _) => reader.integer(tree, given),
                (_, Some(number)) => Ok(reader.terms().int(number)),
                _ => Err(tree.fault(step, "this range needs both its ends")),
            };
            let (low, high) = (end(low, length.map(|_| 0))?, end(high, length.map(|it| it - 1))?);
            let terms = reader.terms();
            let (distance, one) = (terms.sub(high, low), terms.int(1));
            (low, Some(terms.add(distance, one)))
        }
        _ if length.is_some() => single(tree, step, &address)
            .and_then(|()| reader.integer(tree, step))
            .map(|it| (it, None))?,
        _ => (reader.integer(tree, step)?, address.count),
    };
    let lowerer = &mut reader.scope.lowerer;
    lowerer.indexed.extend(address.objects.iter().filter(|_| length.is_none()));
    let stride = lowerer.tree.types.stride(address.to);
    let terms = lowerer.terms();
    let stride = terms.int(stride);
    let bytes = terms.mul(first, stride);
    let offset =
        if back { terms.sub(address.offset, bytes) } else { terms.add(address.offset, bytes) };
    Ok((Address { offset, count, ..address }, first))
}

fn dereference(
    reader: &mut Reader,
    tree: &Tree,
    id: ExprId,
    address: Address,
) -> Result<Operand, Fault> {
    let place = resolve(reader, &address, false).map_err(|message| tree.fault(id, message))?;
    Ok(Operand::Place(address, place, reader.moment))
}

/// The place that `address` points to.
pub fn resolve(reader: &mut Reader, address: &Address, writes: bool) -> Result<Place, String> {
    let lowerer = &mut reader.scope.lowerer;
    let types = &lowerer.tree.types;
    let terms = lowerer.terms();
    let (small, offset) = (
        terms.within(address.offset, 0, types.largest()),
        terms.apply(Op::IntToBits(types.target.pointer_bits()), &[address.offset]),
    );
    let ty = if types.size(address.to).is_some() { address.to } else { Types::BYTE };
    let mut place = lowerer
        .resolve(&[address.object, offset], &address.objects, ty, Span::default(), writes)
        .map_err(|it| it.message)?;
    place.targets.iter_mut().for_each(|it| it.when = lowerer.terms().and(it.when, small));
    Ok(place)
}

/// The value at `place`. Where that is invalid, a check is undefined, and an assumption says nothing.
pub fn read(
    reader: &mut Reader,
    tree: &Tree,
    id: ExprId,
    place: &Place,
    moment: Moment,
) -> Result<Cells, Fault> {
    let super::Context { lowerer, entry, used, unknown, .. } = &mut *reader.scope;
    let value = lowerer.read(place, |lowerer, object| match entry {
        Some(entry) if moment == Moment::Entry => entry.of(lowerer, object),
        _ => lowerer.memory(object),
    });
    let (value, valid) = (value.map_err(|it| tree.fault(id, it.message))?, lowerer.is_valid(place));
    if *used == Use::Assumed {
        return Ok(unknown
            .entry((valid, value.clone()))
            .or_insert_with(|| lowerer.or_arbitrary(valid, value, place.ty, place.span))
            .clone());
    }
    reader.require(valid);
    Ok(value)
}

pub fn pointer(reader: &mut Reader, tree: &Tree, id: ExprId) -> Result<Option<Address>, Fault> {
    operand(reader, tree, id)?.map_or(Ok(None), |it| as_pointer(reader, tree, id, it))
}

pub fn as_pointer(
    reader: &mut Reader,
    tree: &Tree,
    id: ExprId,
    found: Operand,
) -> Result<Option<Address>, Fault> {
    let (address, place, moment) = match found {
        Operand::Pointer(address) => return Ok(Some(address)),
        Operand::Place(address, place, moment) => (address, place, moment),
    };
    let pointer = match reader.scope.lowerer.tree.types.kind(place.ty) {
        Kind::Array(to, _) => Address { to, ..address.clone() },
        Kind::Function(..) => address.clone(),
        Kind::Pointer(to) => {
            let (value, objects) = (
                read(reader, tree, id, &place, moment)?,
                reader.scope.lowerer.flow.contents(&address.objects),
            );
            Address {
                object: value[0],
                offset: reader.terms().to_int(value[1], true),
                to,
                objects,
                count: None,
            }
        }
        _ => return Ok(None),
    };
    single(tree, id, &address).map(|()| Some(pointer))
}

pub fn required_pointer(reader: &mut Reader, tree: &Tree, id: ExprId) -> Result<Address, Fault> {
    match pointer(reader, tree, id)? {
        Some(address) => Ok(address),
        None if tree.text(id) == "0" => Ok(null(reader)),
        None => reader.value(tree, id).and_then(|_| Err(tree.fault(id, "expected a pointer"))),
    }
}

pub fn required_place(
    reader: &mut Reader,
    tree: &Tree,
    id: ExprId,
) -> Result<(Address, Place), Fault> {
    match operand(reader, tree, id)? {
        Some(Operand::Place(_, Place { bits: Some(_), .. }, _)) => {
            Err(tree.fault(id, "a bit-field is not supported here; name its record"))
        }
        Some(Operand::Place(address, place, _)) => Ok((address, place)),
        _ => reader
            .value(tree, id)
            .and_then(|_| Err(tree.fault(id, "expected a variable, or what a pointer points to"))),
    }
}

pub fn single(tree: &Tree, id: ExprId, address: &Address) -> Result<(), Fault> {
    address.count.map_or(Ok(()), |_| Err(tree.fault(id, "a range is not supported here")))
}
