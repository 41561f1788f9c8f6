//! The run of a network, as rows: the start, and then each action with what it did to its parts.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use tenon_core::program::Event;
use tenon_core::run::{Shown, Step};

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
}

/// A run. Its rows are shared, so that a longer one is cheap to make.
#[derive(Clone, Default)]
pub struct Chronicle {
    /// The names of the parts, such as `ring.fork[3]`.
    pub parts: Arc<IndexSet<String>>,
    /// The start, and then the actions.
    pub rows: Vec<Arc<Row>>,
    /// Where it repeats itself, in order.
    pub folds: Vec<Fold>,
    /// For each part, its position from left to right.
    pub lanes: Vec<usize>,
}

impl Chronicle {
    /// The indices of those `steps` that are rows. The last may be an action that failed half-way.
    pub fn row_steps(steps: &[Step]) -> Vec<usize> {
        let last = steps.iter().rposition(|it| matches!(it.event, Event::Action(_)));
        (0..steps.len()).filter(|&it| steps[it].settles() || Some(it) == last).collect()
    }

    /// The first `kept` rows of this one, and then those of `steps`.
    pub fn continued(&self, kept: usize, steps: &[Step]) -> Self {
        let rows = self.rows.iter().take(kept).cloned().collect();
        let mut next = Self { parts: self.parts.clone(), rows, ..Self::default() };
        if kept == 0 {
            next.parts = Arc::new(part_names(steps.iter().find(|it| it.event == Event::Start)));
        }
        let mut standings = next.standings(kept.saturating_sub(1));
        for index in Self::row_steps(steps) {
            next.rows.push(Arc::new(row(&next.parts, &steps[index], &mut standings)));
        }
        next.folds = folds(&next.rows);
        let movers = next.rows.iter().skip(1).flat_map(|it| &it.turns).map(|it| it.part);
        let movers = movers.take_while(|_| next.parts.len() > FEW_PARTS);
        let order: IndexSet<_> = movers.chain(0..next.parts.len()).collect();
        next.lanes = (0..order.len()).filter_map(|it| order.get_index_of(&it)).collect();
        next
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
