//! Long repetition in the run of a network.

use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::chronicle::{Row, Turn, without_indices};

/// The longest round that is looked for, in actions.
const LONGEST_ROUND: usize = 32;
/// Fewer rows than this are not worth folding.
const LEAST_ROWS: usize = 6;
/// The same for rows that differ in their indices, which are of more interest.
const LEAST_INDEXED: usize = 12;

/// Rows that repeat one action, or the round of actions just before them.
#[derive(Clone)]
pub struct Fold {
    /// The indices of the rows.
    pub rows: Range<usize>,
    /// How many actions one round has.
    pub round: usize,
    /// What they do in all.
    pub sum: Arc<Row>,
}

/// The folds of `rows`, found greedily from the start.
pub fn folds(rows: &[Arc<Row>]) -> Vec<Fold> {
    let mut names = IndexSet::new();
    let exact: Vec<_> = rows.iter().map(|it| names.insert_full(&it.action).0).collect();
    let stems: Vec<_> = names.iter().map(|it| without_indices(it)).collect();
    let (mut folds, mut at) = (vec![], 1);
    while at < rows.len() {
        let repeated = |round: usize| {
            let later = exact.get(at + round..).unwrap_or_default();
            let more = exact[at..].iter().zip(later).take_while(|(a, b)| a == b).count() / round;
            // One round is left in sight, unless the fold can name its only action.
            let first = if round == 1 { at } else { at + round };
            (more >= 3).then_some((first..at + round * (more + 1), round))
        };
        let alike = exact[at..].iter().take_while(|&&it| stems[it] == stems[exact[at]]).count();
        let indexed = (alike >= LEAST_INDEXED).then_some((at..at + alike, 1));
        let found = (1..=LONGEST_ROUND).filter_map(repeated).filter(|it| it.0.len() >= LEAST_ROWS);
        let Some((range, round)) = found.chain(indexed).rev().max_by_key(|it| it.0.end) else {
            at += 1;
            continue;
        };
        at = range.end;
        folds.push(Fold { sum: Arc::new(sum(&rows[range.clone()])), rows: range, round });
    }
    folds
}

fn sum(rows: &[Arc<Row>]) -> Row {
    let mut turns = IndexMap::<_, Turn>::new();
    for turn in rows.iter().flat_map(|it| &it.turns) {
        let sum = turns.entry(turn.part).or_insert_with(|| turn.clone());
        sum.standings[1] = turn.standings[1].clone();
        if sum.port != turn.port {
            sum.port.clear();
        }
    }
    let first = &rows[0].action;
    let is_uniform = rows.iter().all(|it| it.action == *first);
    let action = if is_uniform { first.clone() } else { without_indices(first) + "[…]" };
    Row { action, turns: turns.into_values().collect(), sent: vec![] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(actions: &str) -> Vec<(Range<usize>, usize)> {
        let row = |action: &str| Arc::new(Row { action: action.into(), ..Row::default() });
        let rows: Vec<_> = [""].into_iter().chain(actions.split_whitespace()).map(row).collect();
        folds(&rows).into_iter().map(|it| (it.rows, it.round)).collect()
    }

    #[test]
    fn runs_of_one_action_rounds_of_several_and_sweeps_over_an_array_are_folded() {
        assert_eq!(folded(&format!("a {} c", "b ".repeat(900))), [(2..902, 1)]);
        assert_eq!(folded(&format!("{} a", "a b c ".repeat(10))), [(4..31, 3)]);
        let sweep: String = (0..20).map(|it| format!("ring.take[{it}] ")).collect();
        assert_eq!(folded(&sweep), [(1..21, 1)]);
        assert_eq!(folded("a a a b a b a b c take[0] take[1]"), []);
    }
}
