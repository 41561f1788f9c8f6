//! The run of a network as a sequence chart: a lifeline for each part, and a line for each step or
//! fold. The text of a line is made only when it is asked for.

use std::collections::HashSet;
use std::ops::Range;

use crate::session::{Chronicle, Fold, Row, Sent, Turn};

/// One line of the chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The rows of the run that it stands for.
    pub rows: Range<usize>,
    /// The position of the fold that it is, or that it opens.
    pub fold: Option<usize>,
}

/// What a line says.
pub struct Wording<'a> {
    /// The number of its step, or those of its first and last.
    pub number: String,
    /// The action.
    pub title: String,
    /// Those who take part.
    pub turns: &'a [Turn],
    /// The messages that are sent.
    pub sent: &'a [Sent],
}

/// The lines of `chronicle`, with the folds that start at these rows `unfolded`.
pub fn lines(chronicle: &Chronicle, unfolded: &HashSet<usize>) -> Vec<Line> {
    let single = |row: usize| Line { rows: row..row + 1, fold: None };
    let (mut lines, mut next) = (vec![], 0);
    for (index, Fold { rows, .. }) in chronicle.folds.iter().enumerate() {
        lines.extend((next..rows.start).map(single));
        next = if unfolded.contains(&rows.start) { rows.start + 1 } else { rows.end };
        lines.push(Line { rows: rows.start..next, fold: Some(index) });
    }
    lines.extend((next..chronicle.rows.len()).map(single));
    lines
}

impl Line {
    /// What it says. A fold shows the step at the `cursor` while that is on its way through.
    pub fn wording<'a>(&self, chronicle: &'a Chronicle, cursor: usize) -> Wording<'a> {
        let Range { start, end } = self.rows;
        let of_row = |index: usize, note: String| {
            let Row { action, turns, sent } = &*chronicle.rows[index];
            let title = if index == 0 { "start".to_owned() } else { action.clone() + &note };
            Wording { number: chronicle.number(index).to_string(), title, turns, sent }
        };
        let Some(Fold { round, sum, .. }) =
            self.fold.filter(|_| end > start + 1).map(|it| &chronicle.folds[it])
        else {
            return of_row(start, String::new());
        };
        if (start..end - 1).contains(&cursor) {
            return of_row(cursor, format!("  ({} of {})", cursor - start + 1, end - start));
        }
        let title = match round {
            1 => format!("{} × {}", sum.action, end - start),
            _ => format!("these {round} again × {}", (end - start) / round),
        };
        Wording {
            number: format!("{}–{}", chronicle.number(start), chronicle.number(end - 1)),
            title,
            turns: &sum.turns,
            sent: &sum.sent,
        }
    }
}

/// What a turn has changed, such as `cooling, t = 0`.
pub fn change(turn: &Turn) -> String {
    let [before, after] = &turn.standings;
    let places = after.places.iter().filter(|_| after.places != before.places).cloned();
    let data = turn.changed().map(|(name, value)| format!("{name} = {value}"));
    places.chain(data).take(12).collect::<Vec<_>>().join(", ")
}
