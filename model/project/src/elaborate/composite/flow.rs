//! Moves data along the feeds while a body is written, and knows which pins have a value.
//!
//! A pin with a single feed is computed where it is used, so that a value which a skipped branch
//! would have needed is never checked. Any other is set as soon as its sources are.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Builder, Statement};
use tenon_core::source::{Diagnostic, Place};
use tenon_core::term::{Term, Var};

use super::feeds::Feed;
use super::pins::{Pins, Source};
use super::structure::{Callee, Structure};
use crate::document::ConnectorKind;
use crate::elaborate::output::Output;

/// A pin, and the connector to whose calls it is limited.
type Slot = (Var, Option<usize>);

/// A connector that control is inside of, with the times at which it and its child were entered.
struct Level {
    connector: usize,
    entered: usize,
    child_entered: usize,
}

/// The flow of data up to the current point of a body.
pub struct Flow<'a> {
    structure: &'a Structure<'a>,
    pins: &'a Pins,
    feeds: &'a [Feed],
    /// For a pin that is computed where it is used, its feed and its value.
    lazy: FxHashMap<Slot, (usize, Term)>,
    /// The other feeds, by what makes them flow; by `None`, at the start.
    eager: FxHashMap<Option<Source>, Vec<usize>>,
    /// The variable of each limited slot, and the connectors that a pin has such slots for.
    copies: FxHashMap<Slot, Var>,
    limits: FxHashMap<Var, Vec<usize>>,
    /// The variables that are sure to have a value, in the order in which they got it.
    pub set: IndexSet<Var>,
    /// When each variable was last given a value by a call, and through which feed.
    latest: FxHashMap<Var, (usize, Option<usize>)>,
    time: usize,
    levels: Vec<Level>,
    fired: FxHashSet<usize>,
    consumed: FxHashSet<Slot>,
    /// They count only if the composite has no other faults.
    pub faults: Vec<Diagnostic>,
}

impl<'a> Flow<'a> {
    /// `watched` are the variables that conditions read.
    pub fn new(
        out: &mut Output,
        structure: &'a Structure<'a>,
        pins: &'a Pins,
        feeds: &'a [Feed],
        watched: &[Var],
    ) -> Self {
        let mut flow = Self {
            structure,
            pins,
            feeds,
            lazy: FxHashMap::default(),
            eager: FxHashMap::default(),
            copies: FxHashMap::default(),
            limits: FxHashMap::default(),
            set: IndexSet::new(),
            latest: FxHashMap::default(),
            time: 0,
            levels: vec![],
            fired: FxHashSet::default(),
            consumed: watched.iter().map(|&var| (var, None)).collect(),
            faults: vec![],
        };
        let mut counts = FxHashMap::<Slot, usize>::default();
        feeds.iter().flat_map(slots).for_each(|slot| *counts.entry(slot).or_default() += 1);
        let defaulted: FxHashSet<_> =
            feeds.iter().filter(|it| it.is_default).flat_map(slots).collect();
        for (index, feed) in feeds.iter().enumerate() {
            let is_sole = |slot: Slot| {
                counts[&slot] == 1
                    && !flow.consumed.contains(&slot)
                    && !defaulted.contains(&(slot.0, None))
            };
            if slots(feed).all(is_sole) {
                flow.lazy.extend(
                    feed.assignments.iter().map(|&(var, value)| ((var, feed.at), (index, value))),
                );
            } else if feed.sources.is_empty() {
                flow.eager.entry(None).or_default().push(index);
            } else {
                feed.sources
                    .iter()
                    .for_each(|&it| flow.eager.entry(Some(it)).or_default().push(index));
            }
            for (var, at) in slots(feed).filter_map(|(var, at)| Some((var, at?))) {
                flow.copies.entry((var, Some(at))).or_insert_with(|| {
                    flow.limits.entry(var).or_default().push(at);
                    let variable = out.terms().variable(var).clone();
                    out.terms().declare(variable.name, variable.ty)
                });
            }
        }
        flow
    }

    /// Sets the defaults, and then lets all flow that waits for no call.
    pub fn start(&mut self, out: &mut Output, body: &mut Builder) {
        let initial = self.eager.remove(&None).unwrap_or_default();
        let (defaults, channels): (Vec<_>, Vec<_>) =
            initial.into_iter().partition(|&it| self.feeds[it].is_default);
        self.fire(out, body, &defaults);
        self.fire(out, body, &channels);
        for (index, feed) in self.feeds.iter().enumerate() {
            let waits = |slot: Slot| {
                !self.lazy.contains_key(&slot) && !self.set.contains(&self.variable(slot))
            };
            if feed.reads.iter().all(|var| self.set.contains(var)) && slots(feed).all(waits) {
                self.fire(out, body, &[index]);
            }
        }
    }

    /// Notes that `source` has set `vars`, and lets what reads them flow.
    pub fn produced(&mut self, out: &mut Output, body: &mut Builder, source: Source, vars: &[Var]) {
        self.time += 1;
        self.set.extend(vars);
        if matches!(source, Source::Call(_)) {
            self.latest.extend(vars.iter().map(|&var| (var, (self.time, None))));
        }
        let mut ready = self.eager.get(&Some(source)).cloned().unwrap_or_default();
        ready.retain(|&index| {
            let feed = &self.feeds[index];
            let unset: Vec<_> = feed.reads.iter().filter(|var| !self.set.contains(*var)).collect();
            // To skip it would be wrong in the runs in which it has all that it reads.
            if !unset.is_empty() && unset.iter().all(|var| self.latest.contains_key(var)) {
                self.unset(out, *unset[0], &feed.place, "this channel reads it");
            }
            unset.is_empty()
        });
        self.fire(out, body, &ready);
    }

    /// The values of the pins `vars`, for the call or return at `place` that `when` describes.
    pub fn consume(
        &mut self,
        out: &mut Output,
        body: &mut Builder,
        vars: &[Var],
        place: &Place,
        when: &str,
    ) -> Vec<Term> {
        let (mut computed, mut complete) = (FxHashSet::default(), true);
        let value = |&var: &Var| {
            let mut around = self.levels.iter().rev().map(|it| (var, Some(it.connector)));
            let limited =
                self.limits.get(&var).and_then(|_| around.find(|it| self.copies.contains_key(it)));
            let slot = limited.unwrap_or((var, None));
            self.consumed.insert(slot);
            let Some(&(index, value)) = self.lazy.get(&slot) else {
                let var = self.variable(slot);
                complete = complete && self.read(out, &[var], place, when);
                return out.terms().var(var);
            };
            if computed.insert(index) {
                let feed = &self.feeds[index];
                self.fired.insert(index);
                self.read(out, &feed.reads, &feed.place, when);
                feed.check(out, body);
            }
            value
        };
        vars.iter().map(value).collect()
    }

    /// Whether all of `vars` have a value here, which no sequencer has had to pass on.
    pub fn read(&mut self, out: &Output, vars: &[Var], place: &Place, when: &str) -> bool {
        if let Some(&unset) = vars.iter().find(|var| !self.set.contains(*var)) {
            self.unset(out, unset, place, when);
            return false;
        }
        for &(time, feed) in vars.iter().filter_map(|var| self.latest.get(var)) {
            let shared = self.levels[..self.levels.partition_point(|it| it.entered < time)].last();
            let crossed = shared
                .filter(|it| time <= it.child_entered)
                .map(|it| &self.structure.nodes[it.connector]);
            if let Some(node) = crossed.filter(|node| node.kind == ConnectorKind::Sequencer) {
                let message = format!(
                    "the sequencer `{}` passes no data between its children; make it a pipe",
                    node.name
                );
                self.faults.push(Diagnostic::new(
                    feed.map_or(place, |it| &self.feeds[it].place).clone(),
                    message,
                ));
            }
        }
        true
    }

    pub fn enter(&mut self, connector: usize) {
        self.levels.push(Level { connector, entered: self.time, child_entered: self.time });
    }

    pub fn next_child(&mut self) {
        self.levels.last_mut().into_iter().for_each(|level| level.child_entered = self.time);
    }

    pub fn leave(&mut self) {
        self.levels.pop();
    }

    /// The wires that have given something a value.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        let has_effect =
            |feed: &&Feed| feed.is_default || slots(feed).any(|it| self.consumed.contains(&it));
        self.fired
            .iter()
            .map(|&index| &self.feeds[index])
            .filter(has_effect)
            .filter_map(|it| it.wire)
    }

    fn variable(&self, slot: Slot) -> Var {
        self.copies.get(&slot).copied().unwrap_or(slot.0)
    }

    fn fire(&mut self, out: &mut Output, body: &mut Builder, indices: &[usize]) {
        let (mut assignments, mut targets) = (vec![], FxHashSet::default());
        for &index in indices {
            let feed = &self.feeds[index];
            self.fired.insert(index);
            feed.check(out, body);
            let time =
                feed.reads.iter().filter_map(|var| self.latest.get(var)).map(|it| it.0).max();
            for &(pin, value) in &feed.assignments {
                let limits =
                    self.limits.get(&pin).into_iter().flatten().filter(|_| feed.is_default);
                for at in limits.map(|&at| Some(at)).chain([feed.at]) {
                    let var = self.variable((pin, at));
                    if !targets.insert(var) {
                        let name = &out.program.terms.variable(pin).name;
                        let message = format!("`{name}` would get two values at the same moment");
                        self.faults.push(Diagnostic::new(feed.place.clone(), message));
                    }
                    self.latest.extend(time.map(|time| (var, (time, Some(index)))));
                    self.set.insert(var);
                    assignments.push((var, value));
                }
            }
        }
        if !assignments.is_empty() {
            body.push(Statement::Assign(assignments));
        }
    }

    fn unset(&mut self, out: &Output, var: Var, place: &Place, when: &str) {
        let name = &out.program.terms.variable(var).name;
        let called = |callee: &Callee| self.structure.service(*callee).map(|it| it.0);
        let advice = match self.pins.producers.get(&var).and_then(called) {
            Some(instance) => format!("call `{instance}` first"),
            None => "draw a channel to it".to_owned(),
        };
        let message = format!(
            "`{name}` may have no value when {when}; {advice}, or state a default in `defaults`"
        );
        self.faults.push(Diagnostic::new(place.clone(), message));
    }
}

fn slots(feed: &Feed) -> impl Iterator<Item = Slot> {
    feed.assignments.iter().map(|it| (it.0, feed.at))
}
