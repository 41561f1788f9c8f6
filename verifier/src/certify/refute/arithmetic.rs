//! Contradictions among comparisons, by Fourier-Motzkin elimination with rounding. Whatever is not
//! linear counts as a variable.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_integer::Integer;

use super::search::Conflict;
use super::{Cut, Reason, Truths};
use crate::certify::expr::{Expr, Exprs, Node, Operator};

/// Elimination gives up beyond this many inequalities.
const MOST_ROWS: usize = 2000;

/// Multiples of expressions, none of them zero.
type Sum = BTreeMap<Expr, i128>;

/// That a sum plus `constant` is not negative.
#[derive(Clone)]
struct Row {
    constant: i128,
    cut: Rc<Cut>,
    /// The atoms that it follows from.
    atoms: Vec<Expr>,
}

/// The strongest inequality that is known of each sum.
type Rows = BTreeMap<Sum, Row>;

/// A contradiction among those of `comparisons` that have a truth.
pub fn conflict(exprs: &Exprs, truths: &mut Truths, comparisons: &[Expr]) -> Option<Conflict> {
    let mut rows = Rows::new();
    for &atom in comparisons {
        let (Some(&truth), Node::Op(operator, a, b)) = (truths.atoms.get(&atom), exprs[atom])
        else {
            continue;
        };
        let gaps: &[_] = match (operator, truth) {
            (Operator::Less, true) => &[(a, b, -1)],
            (Operator::Less, false) => &[(b, a, 0)],
            (Operator::AtMost, true) => &[(a, b, 0)],
            (Operator::AtMost, false) => &[(b, a, -1)],
            (_, true) => &[(a, b, 0), (b, a, 0)],
            (_, false) => &[],
        };
        for (at, &(low, high, constant)) in gaps.iter().enumerate() {
            let cut = Rc::new(Cut::Fact(atom, at > 0));
            let (mut sum, mut row) = (Sum::new(), Row { constant, cut, atoms: vec![atom] });
            linear(exprs, truths, (-1, low), &mut sum, &mut row)?;
            linear(exprs, truths, (1, high), &mut sum, &mut row)?;
            keep(&mut rows, sum, row)?;
        }
    }
    loop {
        truths.work += 10 * rows.len() as u64;
        if let Some(row) = rows.remove(&Sum::new()).filter(|it| it.constant < 0) {
            return Some((Reason::Arithmetic(row.cut), row.atoms));
        }
        rows = eliminate(&rows)?;
    }
}

/// `linear` of `Refutation.v`. Gives nothing on overflow, as do the functions below.
fn linear(
    exprs: &Exprs,
    truths: &mut Truths,
    (factor, expr): (i128, Expr),
    sum: &mut Sum,
    row: &mut Row,
) -> Option<()> {
    truths.work += 10;
    let parts = match exprs[expr] {
        Node::Num(number) => {
            row.constant = row.constant.checked_add(factor.checked_mul(number)?)?;
            vec![]
        }
        Node::Op(Operator::Plus, a, b) => vec![(factor, a), (factor, b)],
        Node::Op(Operator::Minus, a, b) => vec![(factor, a), (factor.checked_neg()?, b)],
        Node::Op(Operator::Times, a, b) if let Node::Num(number) = exprs[b] => {
            vec![(factor.checked_mul(number)?, a)]
        }
        Node::If(test, a, b) if let Some(truth) = truths.truth(exprs, test) => {
            truths.blame(exprs, test, !truth, &mut row.atoms);
            vec![(factor, if truth { a } else { b })]
        }
        _ => return add(sum, expr, factor),
    };
    parts.into_iter().try_for_each(|part| linear(exprs, truths, part, sum, row))
}

fn add(sum: &mut Sum, expr: Expr, factor: i128) -> Option<()> {
    match sum.get(&expr).unwrap_or(&0).checked_add(factor).filter(|&it| it != i128::MIN)? {
        0 => sum.remove(&expr),
        total => sum.insert(expr, total),
    };
    Some(())
}

/// Rounds an inequality, and keeps it if it is the strongest of its sum.
fn keep(rows: &mut Rows, mut sum: Sum, mut row: Row) -> Option<()> {
    let divisor = sum.values().fold(0, |all, it| it.gcd(&all)).max(1);
    sum.values_mut().for_each(|it| *it /= divisor);
    row.constant = row.constant.div_euclid(divisor);
    if rows.get(&sum).is_none_or(|it| row.constant < it.constant) {
        rows.insert(sum, row);
    }
    (rows.len() <= MOST_ROWS).then_some(())
}

/// What follows without one variable, if there is any. Unit factors go first, since they lose
/// nothing over the integers.
fn eliminate(rows: &Rows) -> Option<Rows> {
    let is_equation = |(sum, row): &(&Sum, &Row)| {
        let opposite = rows.get(&sum.iter().map(|(&expr, factor)| (expr, -factor)).collect());
        opposite.is_some_and(|it| it.constant.checked_add(row.constant) == Some(0))
    };
    let mut costs = BTreeMap::<Expr, (i128, [usize; 2])>::new();
    for (&expr, factor) in rows.keys().flatten() {
        let cost = costs.entry(expr).or_default();
        cost.0 = cost.0.max(factor.abs());
        cost.1[usize::from(*factor > 0)] += 1;
    }
    let unit = |(sum, _): (&Sum, _)| {
        let (&expr, _) = sum.iter().find(|it| it.1.abs() == 1)?;
        Some((expr, sum.clone()))
    };
    let equation = rows.iter().filter(is_equation).find_map(unit);
    let cheapest = || costs.iter().min_by_key(|(_, it)| (it.0 > 1, it.1[0] * it.1[1]));
    let variable = equation.as_ref().map(|it| it.0).or_else(|| Some(*cheapest()?.0))?;
    let defines = |sum: &Sum| {
        equation.as_ref().is_none_or(|(_, it)| {
            let sign = it[&variable] * sum[&variable].signum();
            it.len() == sum.len() && it.iter().all(|(expr, k)| sum.get(expr) == Some(&(k * sign)))
        })
    };
    let with =
        |sign| rows.iter().filter(move |it| it.0.get(&variable).unwrap_or(&0).signum() == sign);
    let mut next: Rows = with(0).map(|(sum, row)| (sum.clone(), row.clone())).collect();
    for lower in with(1) {
        for upper in with(-1).filter(|upper| defines(lower.0) || defines(upper.0)) {
            let (j, k) = (-upper.0[&variable], lower.0[&variable]);
            let (mut sum, mut constant) = (Sum::new(), 0_i128);
            for (times, (terms, row)) in [(j, lower), (k, upper)] {
                terms
                    .iter()
                    .try_for_each(|(&expr, it)| add(&mut sum, expr, it.checked_mul(times)?))?;
                constant = constant.checked_add(row.constant.checked_mul(times)?)?;
            }
            let mut atoms = [&lower.1.atoms[..], &upper.1.atoms].concat();
            atoms.sort_unstable();
            atoms.dedup();
            let cut = Rc::new(Cut::Mix(j, lower.1.cut.clone(), k, upper.1.cut.clone()));
            keep(&mut next, sum, Row { constant, cut, atoms })?;
        }
    }
    Some(next)
}
