//! The signals of a run in ticks, each as the list of its changes.

use std::collections::HashSet;
use std::ops::Range;

use tenon_core::program::Event;
use tenon_core::run::Trace;

/// A value, from a tick on.
#[derive(Clone, Debug)]
pub struct Change {
    /// The first tick that has it, counted from 0.
    pub tick: usize,
    /// The value as the trace has it.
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

/// The signals of `trace`, every tick of which shows the same. Those that the check names are first,
/// and in a system those that never change are last.
pub fn waves(trace: &Trace) -> Vec<Wave> {
    let mut waves: Vec<Wave> = vec![];
    let ticks = trace.steps.iter().filter(|step| step.event == Event::Tick);
    for (tick, step) in ticks.enumerate() {
        if tick == 0 {
            waves.extend(step.values.iter().map(|shown| Wave::new(shown.name.clone())));
        }
        for (wave, shown) in waves.iter_mut().zip(&step.values) {
            wave.record(tick, &shown.value, shown.arbitrary);
        }
    }
    let claim = match trace.steps.last().map(|step| &step.event) {
        Some(Event::Failure(claim)) => claim.as_str(),
        _ => "",
    };
    let names = |more: &'static str| {
        claim.split(move |it: char| !it.is_alphanumeric() && !more.contains(it))
    };
    let words: HashSet<_> = names("_").chain(names("_.")).chain(names("_.[]")).collect();
    // The contract of an instance names its pins without it.
    let is_plain =
        !waves.iter().any(|it| words.contains(it.name.as_str()) && it.name.contains('.'));
    let is_system = crate::session::is_of_parts(&trace.steps);
    for wave in &mut waves {
        wave.is_named = words.contains(wave.name.as_str())
            || (is_system
                && is_plain
                && wave.name.rsplit('.').next().is_some_and(|it| words.contains(it)));
        wave.split();
    }
    waves.sort_by_key(|wave| {
        let is_quiet = |it: &Wave| is_system && it.changes.len() == 1;
        (!wave.is_named, is_quiet(wave))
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
        let parse = |text: &str| text.parse().unwrap_or(f64::NAN);
        let number = match (text, text.split_once('/')) {
            ("false", _) => 0.0,
            ("true", _) => 1.0,
            (_, Some((numerator, denominator))) => parse(numerator) / parse(denominator),
            _ => parse(text),
        };
        self.form = match self.form {
            _ if matches!(text, "false" | "true") => Form::Level,
            _ if !number.is_finite() => Form::Word,
            _ if self.changes.is_empty() => Form::Number(number, number),
            Form::Number(least, most) => Form::Number(least.min(number), most.max(number)),
            other => other,
        };
        self.changes.push(Change { tick, text: text.into(), number, arbitrary });
    }

    fn split(&mut self) {
        // An array that lists only its exceptions has no fixed parts.
        let has_parts = |text: &str| text.starts_with(['[', '{']) && !is_sparse(text);
        for change in self.changes.iter().take_while(|it| has_parts(&it.text)) {
            let mut index = 0;
            scalars(&change.text, |way, text| {
                if index == self.parts.len() {
                    let way: String = way.iter().map(Key::spelling).collect();
                    self.parts.push(Self::new(format!("{}{way}", self.name)));
                }
                self.parts[index].record(change.tick, text, false);
                index += 1;
            });
        }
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

fn is_sparse(text: &str) -> bool {
    text.split("others: ")
        .skip(1)
        .any(|rest| rest.find([',', '}', ']']).is_some_and(|end| rest[end..].starts_with(']')))
}

/// A step on the way into a value.
enum Key<'a> {
    Index(usize),
    Field(&'a str),
}

impl Key<'_> {
    fn spelling(&self) -> String {
        match self {
            Self::Index(index) => format!("[{index}]"),
            Self::Field(name) => format!(".{name}"),
        }
    }
}

/// Visits each scalar of a text such as `{a: [1, 2], b: true}`, with the way to it.
fn scalars<'a>(text: &'a str, mut visit: impl FnMut(&[Key<'a>], &'a str)) {
    const MARKS: [char; 6] = ['[', ']', '{', '}', ',', ':'];
    let mut way = vec![];
    for token in text.split_inclusive(MARKS) {
        let (word, mark) = (token.trim_end_matches(MARKS).trim(), token.chars().next_back());
        if !word.is_empty() && mark != Some(':') {
            visit(&way, word);
        }
        match (mark, way.last_mut()) {
            (Some('['), _) => way.push(Key::Index(0)),
            (Some('{'), _) => way.push(Key::Field("")),
            (Some(':'), Some(key)) => *key = Key::Field(word),
            (Some(','), Some(Key::Index(index))) => *index += 1,
            (Some(']' | '}'), _) => drop(way.pop()),
            _ => {}
        }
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
