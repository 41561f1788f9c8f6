//! The run of a network, as rows: the start, and then each action with what it did to its parts.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use tenon_core::program::Event;
use tenon_core::run::{Shown, Step};

use super::Recording;
use super::folds::{Fold, folds};

/// With more parts than this, they are listed in the order in which they first move.
const FEW_PARTS: usize = 12;

/// Where a part is, and its data.
#[derive(Debug, Default, PartialEq)]
pub struct Standing {
    /// Its marked places.
    pub places: Vec<String>,
    /// Its variables with their values.
    pub data: Vec<(String, String)>,
}

/// The share of one part in a row.
#[derive(Clone)]
pub struct Turn {
    /// The position of the part.
    pub part: usize,
    /// The port that it used.
    pub port: String,
    /// The position of its transition, among those that have a port.
    pub made: Option<usize>,
    /// How it stood before, and how it stands after.
    pub standings: [Arc<Standing>; 2],
}

/// The start, or one action.
#[derive(Default)]
pub struct Row {
    /// The name of the action; empty for the start.
    pub action: String,
    /// Those who took part.
    pub turns: Vec<Turn>,
    /// The messages that were sent.
    pub sent: Vec<Sent>,
}

/// A message on its way.
pub struct Sent {
    /// The positions of its sender and its receiver.
    pub ends: [usize; 2],
    /// What its sender calls it.
    pub message: String,
    /// Whether it is the return from a call.
    pub is_reply: bool,
}

/// A run.
#[derive(Default)]
pub struct Chronicle {
    /// The names of the parts, such as `ring.fork[3]`.
    pub parts: IndexSet<String>,
    /// The start, and then the actions.
    pub rows: Vec<Arc<Row>>,
    /// Where it repeats itself, in order.
    pub folds: Vec<Fold>,
    /// For each part, its position from left to right.
    pub lanes: Vec<usize>,
    /// The number of the step of each row; empty if that is its index.
    pub numbers: Vec<usize>,
}

impl Turn {
    /// The variables that it has changed, with their new values.
    pub fn changed(&self) -> impl Iterator<Item = &(String, String)> {
        let [before, after] = &self.standings;
        after
            .data
            .iter()
            .enumerate()
            .filter(|(at, it)| before.data.get(*at) != Some(it))
            .map(|it| it.1)
    }
}

impl Chronicle {
    /// These `rows`, with their `parts` from left to right.
    pub fn of_rows(parts: IndexSet<String>, rows: Vec<Arc<Row>>) -> Self {
        Self {
            lanes: (0..parts.len()).collect(),
            folds: folds(&rows),
            parts,
            rows,
            numbers: vec![],
        }
    }

    /// The `run` of a network.
    pub fn of_actions(run: &Recording) -> Self {
        let parts = part_names(run.trace.steps.iter().find(|it| it.event == Event::Start));
        let mut standings = vec![Arc::default(); parts.len()];
        let rows =
            (0..run.stops.len()).map(|it| Arc::new(row(&parts, run.step(it), &mut standings)));
        let rows: Vec<_> = rows.collect();
        let movers = rows.iter().skip(1).flat_map(|it| &it.turns).map(|it| it.part);
        let movers = movers.take_while(|_| parts.len() > FEW_PARTS);
        let order: IndexSet<_> = movers.chain(0..parts.len()).collect();
        let lanes = (0..order.len()).filter_map(|it| order.get_index_of(&it)).collect();
        Self { lanes, ..Self::of_rows(parts, rows) }
    }

    /// The number of the step of `row`.
    pub fn number(&self, row: usize) -> usize {
        self.numbers.get(row).copied().unwrap_or(row)
    }

    /// The last row up to the step of this `number`.
    pub fn row_of(&self, number: usize) -> usize {
        match self.numbers.is_empty() {
            true => number.min(self.rows.len().saturating_sub(1)),
            false => self.numbers.partition_point(|&it| it <= number).saturating_sub(1),
        }
    }

    /// How each part stands after the row of this index.
    pub fn standings(&self, row: usize) -> Vec<Arc<Standing>> {
        let mut latest = vec![None; self.parts.len()];
        for turn in self.rows.iter().take(row + 1).flat_map(|it| &it.turns) {
            latest[turn.part] = Some(&turn.standings[1]);
        }
        latest.into_iter().map(|it| it.cloned().unwrap_or_default()).collect()
    }
}

/// A step shows each part under its name, followed by its variables under that name and a dot.
fn part_names(start: Option<&Step>) -> IndexSet<String> {
    let mut parts = IndexSet::<String>::new();
    for Shown { name, .. } in start.iter().flat_map(|it| &it.values) {
        if parts.last().and_then(|part| variable(part, name)).is_none() {
            parts.insert(name.clone());
        }
    }
    parts
}

fn variable<'a>(part: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(part)?.strip_prefix('.')
}

fn row(parts: &IndexSet<String>, step: &Step, standings: &mut [Arc<Standing>]) -> Row {
    let mut shown = IndexMap::<usize, Standing>::new();
    for Shown { name, value, .. } in &step.values {
        if let Some(part) = parts.get_index_of(name) {
            shown.insert(part, Standing { places: marked(value), data: vec![] });
        } else if let Some((&part, standing)) = shown.last_mut() {
            standing.data.extend(variable(&parts[part], name).map(|it| (it.into(), value.clone())));
        }
    }
    let takers: Vec<_> = match step.event {
        Event::Start => shown.keys().map(|&part| (part, String::new(), None)).collect(),
        _ => (step.takers.iter())
            .filter_map(|it| Some((parts.get_index_of(&it.part)?, it.port.clone(), Some(it.made))))
            .collect(),
    };
    let turn = |(part, port, made): (usize, _, _)| {
        let after = shown.swap_remove(&part).map_or_else(|| standings[part].clone(), Arc::new);
        let before = std::mem::replace(&mut standings[part], after.clone());
        Turn { part, port, made, standings: [before, after] }
    };
    let action = if let Event::Action(name) = &step.event { name.clone() } else { String::new() };
    Row { action, turns: takers.into_iter().map(turn).collect(), sent: vec![] }
}

/// A marking is shown as its only place, or as a record such as `{a: true, b: false}`.
pub fn marked(marking: &str) -> Vec<String> {
    let Some(fields) = marking.strip_prefix('{') else { return vec![marking.to_owned()] };
    let fields = fields.trim_end_matches('}').split(", ");
    fields.filter_map(|it| it.strip_suffix(": true")).map(str::to_owned).collect()
}

/// `name` with nothing between its square brackets, and without those.
pub fn without_indices(name: &str) -> String {
    name.split('[').map(|piece| piece.split_once(']').map_or(piece, |it| it.1)).collect()
}
