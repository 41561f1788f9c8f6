//! Linear place invariants, by sparse Gaussian elimination.
//!
//! A row is a weighted sum of places, with what it leaves unbalanced in each equation. The
//! smallest row cancels an equation in all others and is dropped, so hubs are only ever added to
//! and supports stay small. A row that is left with no equation is an invariant.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use num_integer::Integer;
use rustc_hash::FxHashMap;
use tenon_core::term::Var;

use crate::check::network::{Fact, Net};
use crate::solver::Work;

#[derive(Default)]
struct Row {
    weights: FxHashMap<Var, i64>,
    equations: FxHashMap<usize, i64>,
}

/// Independent invariants: all of them, unless that takes more than `allowance` additions.
pub fn invariants(net: &Net<'_>, mut allowance: Work) -> Vec<Fact> {
    // Each part is in one place, so its first place can do without a weight.
    let places = net.places().filter(|&it| net[it].is_safe && !net[it].is_initial);
    let mut rows: Vec<_> = places.map(|place| Row::of(net, place)).collect();
    let mut users = vec![vec![]; net.equations];
    for (at, row) in rows.iter().enumerate() {
        row.equations.keys().for_each(|&equation| users[equation].push(at));
    }
    let mut queue: BinaryHeap<_> = rows.iter().map(Row::size).zip(0..).map(Reverse).collect();
    while let Some(Reverse((size, at))) = queue.pop() {
        if size != rows[at].size() {
            continue;
        }
        let rank = |&(&equation, factor): &(&usize, &i64)| {
            (factor.unsigned_abs(), users[equation].len(), equation)
        };
        let Some((&equation, _)) = rows[at].equations.iter().min_by_key(rank) else { continue };
        let pivot = std::mem::take(&mut rows[at]);
        for other in std::mem::take(&mut users[equation]) {
            let row = &mut rows[other];
            if !row.equations.contains_key(&equation) {
                continue;
            }
            let new = pivot.equations.keys().filter(|it| !row.equations.contains_key(it));
            new.for_each(|&it| users[it].push(other));
            if row.cancel(equation, &pivot, &mut allowance).is_none() {
                *row = Row::default();
            }
            queue.push(Reverse((row.size(), other)));
        }
    }
    rows.into_iter().filter_map(Row::into_fact).collect()
}

impl Row {
    fn of(net: &Net<'_>, place: Var) -> Self {
        let mut equations = FxHashMap::default();
        net[place].balances.iter().for_each(|it| *equations.entry(it.0).or_default() += it.1);
        equations.retain(|_, factor| *factor != 0);
        Self { weights: [(place, 1)].into_iter().collect(), equations }
    }

    fn size(&self) -> usize {
        self.weights.len() + self.equations.len()
    }

    /// Gives nothing if a number overflows or the allowance runs out.
    fn cancel(&mut self, equation: usize, pivot: &Self, allowance: &mut Work) -> Option<()> {
        let (own, theirs) = (self.equations[&equation], pivot.equations[&equation]);
        let divisor = own.checked_abs()?.gcd(&theirs.checked_abs()?) * theirs.signum();
        let (scale, factor) = (theirs / divisor, -own / divisor);
        if scale != 1 {
            *allowance = allowance.checked_sub(self.size() as Work)?;
            for number in self.weights.values_mut().chain(self.equations.values_mut()) {
                *number = number.checked_mul(scale)?;
            }
        }
        *allowance = allowance.checked_sub(pivot.size() as Work)?;
        add(&mut self.weights, &pivot.weights, factor)?;
        add(&mut self.equations, &pivot.equations, factor)
    }

    fn into_fact(self) -> Option<Fact> {
        let divisor =
            self.weights.values().try_fold(0, |all, it| Some(it.checked_abs()?.gcd(&all)));
        let divisor = divisor.filter(|&it| it != 0)?;
        let mut weights: Vec<_> = self.weights.iter().map(|it| (*it.0, it.1 / divisor)).collect();
        weights.sort_unstable();
        Some(Fact::Linear(weights))
    }
}

fn add<Key: Copy + Eq + Hash>(
    sum: &mut FxHashMap<Key, i64>,
    other: &FxHashMap<Key, i64>,
    factor: i64,
) -> Option<()> {
    for (&key, number) in other {
        match number.checked_mul(factor)?.checked_add(sum.get(&key).copied().unwrap_or(0))? {
            0 => sum.remove(&key),
            total => sum.insert(key, total),
        };
    }
    Some(())
}
