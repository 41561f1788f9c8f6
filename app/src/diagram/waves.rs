//! The signals of a run, each as the list of its changes. A tick is a stop of the run.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexMap;
use tenon_core::program::Event;
use tenon_core::run::{Step, scalars};

use crate::session::{Fate, Pace, Recording, is_of_parts};

/// The names of the signals that say what happens, and when.
const ACTION: &str = "(action)";
const TIME: &str = "(time)";

/// A value, from a tick on.
#[derive(Clone, Debug)]
pub struct Change {
    /// The first tick that has it, counted from 0.
    pub tick: usize,
    /// The value as the trace has it; empty until it has one.
    pub text: Box<str>,
    /// The nearest float, or NaN if it is no number. Booleans are 0 and 1.
    pub number: f64,
    /// Whether the run chose it freely.
    pub arbitrary: bool,
}

/// What the values of a signal are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// True or false.
    Level,
    /// Numbers, from the least to the greatest.
    Number(f64, f64),
    /// Anything else.
    Word,
}

/// One signal.
#[derive(Clone, Debug)]
pub struct Wave {
    /// Such as `speed` or `driver.brake`.
    pub name: String,
    /// What its values are.
    pub form: Form,
    /// In order, from tick 0 on.
    pub changes: Vec<Change>,
    /// The scalars of a record or an array.
    pub parts: Vec<Wave>,
    /// Whether the check names it.
    pub is_named: bool,
}

/// Some ticks of a wave that are drawn as one.
#[derive(Debug)]
pub struct Stretch<'a> {
    /// The ticks.
    pub ticks: Range<usize>,
    /// Their value, or several if these are too short to be told apart.
    pub changes: &'a [Change],
}

impl Change {
    /// Whether the run has given the signal a value yet.
    pub fn is_known(&self) -> bool {
        !self.text.is_empty()
    }
}

/// The signals of a run, by name.
#[derive(Default)]
struct Signals(IndexMap<String, Wave>);

impl Signals {
    fn record(&mut self, name: &str, tick: usize, text: &str, arbitrary: bool) {
        let at = self.0.get_index_of(name);
        let at =
            at.unwrap_or_else(|| self.0.insert_full(name.to_owned(), Wave::new(name.to_owned())).0);
        self.0[at].record(tick, text, arbitrary);
    }

    /// What a `step` of a called design shows, under the names of its instances. `active` has the
    /// operations that are running.
    fn of_call(&mut self, tick: usize, step: &Step, active: &mut Vec<String>) {
        let prefix: String = step.path.iter().map(|it| format!("{it}.")).collect();
        if let Event::Call(name) = &step.event {
            active.push(format!("{prefix}{name}"));
        }
        self.record(ACTION, tick, active.last().map_or("", |it| it), false);
        if let Event::Return(_) = step.event {
            active.pop();
        }
        if step.time != "0" || self.0.contains_key(TIME) {
            self.record(TIME, tick, &step.time, false);
        }
        // A line also shows the expressions that it tests.
        let is_variable =
            |name: &str| name.chars().all(|it| it.is_alphanumeric() || "_.[]*".contains(it));
        let has_signals = !matches!(step.event, Event::Failure(_) | Event::Tick);
        for shown in step.values.iter().filter(|it| has_signals && is_variable(&it.name)) {
            self.record(&format!("{prefix}{}", shown.name), tick, &shown.value, shown.arbitrary);
        }
    }
}

/// The signals of `run`. Those that its checks name are first, and in the counterexample of a
/// system those that never change are last.
pub fn waves(run: &Recording) -> Vec<Wave> {
    let (mut signals, mut active, trace) = (Signals::default(), vec![], &run.trace);
    for tick in 0..run.stops.len() {
        let step = run.step(tick);
        if run.pace == Pace::Calls {
            signals.of_call(tick, step, &mut active);
            continue;
        }
        if !run.action(tick).is_empty() {
            signals.record(ACTION, tick, run.action(tick), false);
        }
        for shown in
            step.values.iter().filter(|_| run.pace == Pace::Actions || step.event == Event::Tick)
        {
            signals.record(&shown.name, tick, &shown.value, shown.arbitrary);
        }
    }
    let mut waves: Vec<_> =
        signals.0.into_values().filter(|it| it.changes.iter().any(Change::is_known)).collect();
    let flags = run.flags.iter().filter(|it| run.goal.is_some() || it.fate != Fate::Reached);
    let claims = flags.filter_map(|it| match &trace.steps[it.step].event {
        Event::Failure(claim) => Some(claim.as_str()),
        _ => None,
    });
    let claim = &Vec::from_iter(claims).join(" ");
    let names = |more: &'static str| {
        claim.split(move |it: char| !it.is_alphanumeric() && !more.contains(it))
    };
    let words: HashSet<_> = names("_").chain(names("_.")).chain(names("_.[]")).collect();
    // The contract of an instance names its pins without it.
    let is_plain =
        !waves.iter().any(|it| words.contains(it.name.as_str()) && it.name.contains('.'));
    let is_system = run.pace != Pace::Ticks || is_of_parts(&trace.steps);
    for wave in &mut waves {
        wave.is_named = words.contains(wave.name.as_str())
            || (is_system
                && is_plain
                && wave.name.rsplit('.').next().is_some_and(|it| words.contains(it)));
        wave.split();
    }
    waves.sort_by_key(|wave| {
        let is_quiet = is_system && run.goal.is_some() && wave.changes.len() == 1;
        (wave.name != ACTION, !wave.is_named, is_quiet)
    });
    waves
}

impl Wave {
    fn new(name: String) -> Self {
        Self { name, form: Form::Word, changes: vec![], parts: vec![], is_named: false }
    }

    fn record(&mut self, tick: usize, text: &str, arbitrary: bool) {
        if self.changes.last().is_some_and(|it| &*it.text == text && it.arbitrary == arbitrary) {
            return;
        }
        if self.changes.is_empty() && tick > 0 {
            self.record(0, "", false);
        }
        self.changes.pop_if(|it| it.tick == tick);
        let parse = |text: &str| text.parse().unwrap_or(f64::NAN);
        let number = match (text, text.split_once('/')) {
            ("false", _) => 0.0,
            ("true", _) => 1.0,
            (_, Some((numerator, denominator))) => parse(numerator) / parse(denominator),
            _ => parse(text),
        };
        self.form = match self.form {
            other if text.is_empty() => other,
            _ if matches!(text, "false" | "true") => Form::Level,
            _ if !number.is_finite() => Form::Word,
            _ if self.changes.len() <= 1 && !self.changes.iter().any(Change::is_known) => {
                Form::Number(number, number)
            }
            Form::Number(least, most) => Form::Number(least.min(number), most.max(number)),
            other => other,
        };
        self.changes.push(Change { tick, text: text.into(), number, arbitrary });
    }

    fn split(&mut self) {
        let mut parts = Signals::default();
        for change in &self.changes {
            scalars(&change.text, |way, text| {
                if !way.is_empty() {
                    parts.record(
                        &format!("{}{way}", self.name),
                        change.tick,
                        text,
                        change.arbitrary,
                    );
                }
            });
        }
        self.parts = parts.0.into_values().collect();
    }

    /// The value in `tick`.
    pub fn at(&self, tick: usize) -> &Change {
        &self.changes[self.index_at(tick)]
    }

    fn index_at(&self, tick: usize) -> usize {
        self.changes.partition_point(|it| it.tick <= tick).saturating_sub(1)
    }

    /// Cuts `ticks` into stretches. Values that last less than `least` ticks are taken together,
    /// so the work depends on the room on the screen and not on the length of the run.
    pub fn stretches(
        &self,
        ticks: Range<usize>,
        least: usize,
    ) -> impl Iterator<Item = Stretch<'_>> {
        let (mut start, mut first) = (ticks.start, self.index_at(ticks.start));
        std::iter::from_fn(move || {
            let rest = self.changes.get(first..).filter(|_| start < ticks.end)?;
            let near = &rest[..rest.len().min(least + 1)];
            let count = (near.partition_point(|it| it.tick <= start + least) - 1).max(1);
            let end = rest.get(count).map_or(ticks.end, |next| next.tick.min(ticks.end));
            let stretch = Stretch { ticks: start..end, changes: &rest[..count] };
            (start, first) = (end, first + count);
            Some(stretch)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave<T: AsRef<str>>(values: impl IntoIterator<Item = T>) -> Wave {
        let mut wave = Wave::new("x".into());
        (0..).zip(values).for_each(|(tick, text)| wave.record(tick, text.as_ref(), false));
        wave.split();
        wave
    }

    #[test]
    fn records_and_arrays_are_split_into_their_scalars() {
        let whole =
            wave(["{others: [1, -3/2], on: true, m: Off}", "{others: [1, 4], on: false, m: On}"]);
        let parts: Vec<_> =
            whole.parts.iter().map(|it| (&*it.name, it.form, it.changes.len())).collect();
        let expected = [
            ("x.others[0]", Form::Number(1.0, 1.0), 1),
            ("x.others[1]", Form::Number(-1.5, 4.0), 2),
            ("x.on", Form::Level, 2),
            ("x.m", Form::Word, 2),
        ];
        assert_eq!(parts, expected);
        assert!(wave(["[others: 0]", "[3: 1, others: 0]"]).parts.is_empty());
    }

    #[test]
    fn stretches_are_few_and_hide_no_change() {
        let busy = |tick: usize| if (30_000..60_000).contains(&tick) { 0 } else { tick % 7 };
        let wave =
            wave((0..100_000).map(|tick| (busy(tick) + usize::from(tick == 45_000)).to_string()));
        for (ticks, least) in [(0..100_000, 250), (44_990..45_020, 1), (29_000..61_000, 80)] {
            let stretches: Vec<_> = wave.stretches(ticks.clone(), least).collect();
            assert!(stretches.len() <= 2 * ticks.len() / least + 1);
            assert!(stretches.iter().flat_map(|it| it.ticks.clone()).eq(ticks));
            for Stretch { ticks, changes } in stretches {
                assert!(changes.len() == 1 || ticks.len() <= least);
                assert!(
                    ticks
                        .into_iter()
                        .all(|at| changes.iter().any(|it| it.tick == wave.at(at).tick))
                );
            }
        }
    }
}
