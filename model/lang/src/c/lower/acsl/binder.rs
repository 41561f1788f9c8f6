//! Removes `\forall` and `\exists`: by a witness where one value decides, and otherwise by
//! unfolding over bounds that are known before the program runs.

use num_bigint::BigInt;
use tenon_core::program::{Data, Statement};
use tenon_core::term::{self, Op, Sort, Term, Terms};

use super::location::{Operand, named_type, operand};
use super::{Context, Reader, Use};
use crate::c::text::Clause;
use crate::c::tree::{Kind, Length};
use crate::contract::{self, Moment, Scope};
use crate::syntax::{Binary, Comparison, Expr, ExprId, Fault, Tree, TypeName, with_stack};

/// The most values that a variable is unfolded over.
pub const MOST_VALUES: u32 = 1024;
/// How many facts are chained to find a bound.
const LONGEST_CHAIN: usize = 4;

type Variables = [(TypeName, String)];

pub fn quantify(
    reader: &mut Reader,
    tree: &Tree,
    id: ExprId,
    variables: &Variables,
    body: ExprId,
) -> Result<Term, Fault> {
    let [(written, name), later @ ..] = variables else { return reader.truth(tree, body) };
    let is_forall = matches!(&tree[id], Expr::Binder(keyword, ..) if keyword == "\\forall");
    let types = &reader.scope.lowerer.tree.types;
    let integer = named_type(reader, written).and_then(|it| types.as_integer(it));
    if written.pointers > 0 || (integer.is_none() && written.words != ["integer"]) {
        return Err(tree.fault(id, format!("`{name}` is not an integer, which is not supported")));
    }
    let mut ends = ends(reader, tree, guards(tree, body, is_forall), variables)?;
    if let Some(integer) = integer {
        ends[0].push(reader.terms().int(integer.min()));
        ends[1].push(reader.terms().int(integer.max()));
    }
    let limits = [0, 1].map(|side| reader.scope.tightest(&ends[side], side == 1));
    let instance = |reader: &mut Reader, value: Term| {
        let member =
            integer.map_or(Term::TRUE, |it| reader.terms().within(value, it.min(), it.max()));
        let inner = |it: &mut Reader| with_stack(|| quantify(it, tree, id, later, body));
        let holds = reader.under(member, |it| it.with(name, Data::Scalar(value), inner))?;
        Ok(reader
            .terms()
            .apply(Op::Ite, &[member, holds, if is_forall { Term::TRUE } else { Term::FALSE }]))
    };
    let used = reader.scope.used;
    let one_decides = reader
        .scope
        .signs
        .get(&id)
        .copied()
        .flatten()
        .is_some_and(|it| (it == is_forall) != (used == Use::Assumed));
    let range = if one_decides && used != Use::Invariant {
        None
    } else {
        range(reader, tree, (name, body), &ends, &limits)
    };
    let Some((first, count)) = range else {
        if !one_decides {
            return Err(tree.fault(
                id,
                format!("`{name}` needs bounds that allow at most {MOST_VALUES} values here"),
            ));
        }
        let witness = witness(reader.scope, name, &limits);
        return instance(reader, witness);
    };
    let mut all = vec![];
    for step in 0..count {
        let value = reader.terms().int(&first + step);
        all.push(instance(reader, value)?);
    }
    Ok(if is_forall { reader.terms().all(all) } else { reader.terms().any(all) })
}

fn witness(context: &mut Context, name: &str, limits: &[Option<BigInt>; 2]) -> Term {
    // Few types, so that an invariant and a postcondition get the same witness.
    let fits =
        |bits: &u64| limits.iter().all(|it| it.as_ref().is_some_and(|it| it.bits() <= *bits));
    let largest = [32, 64].into_iter().find(fits).map(|bits| (BigInt::from(1) << bits) - 1_u8);
    let ty = largest.map_or(term::Type::INT, |it| term::Type::between(-&it, it));
    if context.used == Use::Assumed {
        let var = context.lowerer.local(name, ty);
        context.lowerer.push(Statement::Havoc(var));
        return context.terms().var(var);
    }
    context.witnesses += 1;
    context.lowerer.witness(context.witnesses, ty)
}

/// The first value to unfold and the number of values. Where the bounds allow too many, an array
/// that the variable indexes limits them, since the body is undefined beyond it.
fn range(
    reader: &mut Reader,
    tree: &Tree,
    (name, body): (&str, ExprId),
    ends: &[Vec<Term>; 2],
    limits: &[Option<BigInt>; 2],
) -> Option<(BigInt, u32)> {
    let count = |low: &BigInt, high: &BigInt| {
        u32::try_from((high - low + 1_u8).max(BigInt::ZERO)).ok().filter(|&it| it <= MOST_VALUES)
    };
    if let [Some(low), Some(high)] = limits
        && let Some(count) = count(low, high)
    {
        return Some((low.clone(), count));
    }
    let (&low, &high) = ends[0].first().zip(ends[1].first())?;
    let within = tree.range(body);
    let arrays =
        tree.ids().filter(|&it| within.contains(&tree.range(it).start)).filter_map(|it| match tree
            [it]
        {
            Expr::Index(array, index) if tree.text(index) == name => Some(array),
            _ => None,
        });
    let lengths =
        arrays.filter_map(|array| match reader.under(Term::FALSE, |it| operand(it, tree, array)) {
            Ok(Some(Operand::Place(_, place, _))) => {
                match reader.scope.lowerer.tree.types.kind(place.ty) {
                    Kind::Array(_, Length::Fixed(length)) => u32::try_from(length).ok(),
                    _ => None,
                }
            }
            _ => None,
        });
    let length = lengths.max().filter(|&it| it <= MOST_VALUES)?;
    let terms = reader.terms();
    let (zero, end) = (terms.int(0), terms.int(length));
    let (inside, empty) = ([terms.le(zero, low), terms.lt(high, end)], terms.lt(high, low));
    let inside = terms.all(inside);
    let complete = terms.or(inside, empty);
    reader.require(complete);
    Some((BigInt::ZERO, length))
}

fn conjuncts(tree: &Tree, id: ExprId) -> Vec<ExprId> {
    match &tree[id] {
        Expr::Chain(_, rest) if rest[0].0 == Binary::And => tree
            .operands(id)
            .into_iter()
            .flat_map(|it| with_stack(|| conjuncts(tree, it)))
            .collect(),
        _ => vec![id],
    }
}

/// The conditions without which a value of the variables does not count.
fn guards(tree: &Tree, body: ExprId, is_forall: bool) -> Vec<ExprId> {
    match &tree[body] {
        _ if !is_forall => conjuncts(tree, body),
        Expr::Chain(_, rest) if rest[0].0 == Binary::Implies => {
            tree.operands(body)[..rest.len()].iter().flat_map(|&it| conjuncts(tree, it)).collect()
        }
        _ => vec![],
    }
}

fn mentions(tree: &Tree, id: ExprId, wanted: &dyn Fn(&Expr) -> bool) -> bool {
    wanted(&tree[id])
        || tree.operands(id).into_iter().any(|it| with_stack(|| mentions(tree, it, wanted)))
}

/// The least and the greatest values that `guards` allow the first of `variables`.
fn ends(
    reader: &mut Reader,
    tree: &Tree,
    guards: Vec<ExprId>,
    variables: &Variables,
) -> Result<[Vec<Term>; 2], Fault> {
    let is_open =
        |it: &Expr| matches!(it, Expr::Name(name) if variables.iter().any(|it| it.1 == *name));
    let mut ends = [vec![], vec![]];
    for guard in guards {
        let (Expr::Chain(_, links), operands) = (&tree[guard], tree.operands(guard)) else {
            continue;
        };
        let Some(own) = operands.iter().position(|&it| tree.text(it) == variables[0].1) else {
            continue;
        };
        for (position, &other) in
            operands.iter().enumerate().filter(|it| !mentions(tree, *it.1, &is_open))
        {
            let between = &links[position.min(own)..position.max(own)];
            let has = |wanted| between.iter().any(|it| it.0 == Binary::Compare(wanted));
            if between
                .iter()
                .any(|it| !matches!(it.0, Binary::Compare(it) if it != Comparison::Unequal))
            {
                continue;
            }
            let Ok(bound) = reader.under(Term::FALSE, |it| it.integer(tree, other)) else {
                continue;
            };
            let (rises, falls) = (
                has(Comparison::Less) || has(Comparison::AtMost),
                has(Comparison::Greater) || has(Comparison::AtLeast),
            );
            let gap = i8::from(has(Comparison::Less) || has(Comparison::Greater));
            let (is_below, is_above) =
                if position < own { (!falls, !rises) } else { (!rises, !falls) };
            for (side, gap) in [(is_below, 0, gap), (is_above, 1, -gap)]
                .into_iter()
                .filter(|it| it.0)
                .map(|it| (it.1, it.2))
            {
                let gap = reader.terms().int(gap);
                ends[side].push(reader.terms().add(bound, gap));
            }
        }
    }
    Ok(ends)
}

impl Context<'_, '_> {
    /// Notes the bounds that `clause` puts on integers, for the quantifiers that it comes with.
    pub(super) fn learn(&mut self, clause: &Clause, moment: Moment) -> super::Result<()> {
        let (tree, roots) = self.parse(clause)?;
        for conjunct in conjuncts(&tree, roots[0])
            .into_iter()
            .filter(|&it| !mentions(&tree, it, &|it| matches!(it, Expr::Binder(..))))
        {
            let holds = self
                .lower(&tree, conjunct, moment, None)
                .map_err(|it| super::placed(clause, it))?
                .holds;
            let terms = &self.lowerer.program.terms;
            for node in terms.flatten(Op::And, holds).into_iter().map(|it| terms.node(it)) {
                match (node.op, node.operands()) {
                    (_, &[a, _]) if terms.sort(a) != Sort::Int => {}
                    (Op::Le | Op::Lt, &[a, b]) => {
                        self.facts.push((a, b, -i8::from(node.op == Op::Lt)))
                    }
                    (Op::Eq, &[a, b]) => self.facts.extend([(a, b, 0), (b, a, 0)]),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The tightest constant above, or below, any of `bounds`.
    pub(super) fn tightest(&self, bounds: &[Term], above: bool) -> Option<BigInt> {
        best(
            bounds.iter().filter_map(|&it| {
                limit(&self.lowerer.program.terms, &self.facts, it, above, LONGEST_CHAIN)
            }),
            above,
        )
    }
}

fn best(limits: impl Iterator<Item = BigInt>, above: bool) -> Option<BigInt> {
    if above { limits.min() } else { limits.max() }
}

fn limit(
    terms: &Terms,
    facts: &[(Term, Term, i8)],
    term: Term,
    above: bool,
    fuel: usize,
) -> Option<BigInt> {
    let by_type = contract::bounds(terms, term).map(|it| if above { it.1 } else { it.0 });
    let (Some(fuel), None) = (fuel.checked_sub(1), terms.value(term)) else { return by_type };
    let inner = |term, above| limit(terms, facts, term, above, fuel);
    let by_form = match (terms.node(term).op, terms.node(term).operands()) {
        (Op::Add, &[a, b]) => inner(a, above).zip(inner(b, above)).map(|(a, b)| a + b),
        (Op::Sub, &[a, b]) => inner(a, above).zip(inner(b, !above)).map(|(a, b)| a - b),
        _ => None,
    };
    let by_facts = facts.iter().filter_map(|&(low, high, gap)| match above {
        true if low == term => Some(inner(high, above)? + gap),
        false if high == term => Some(inner(low, above)? - gap),
        _ => None,
    });
    best(by_type.into_iter().chain(by_form).chain(by_facts), above)
}
