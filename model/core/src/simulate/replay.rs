//! Makes the run of a script again, on a model that need not be the one that it was made on.

use super::{Play, Refusal, State, Wish};
use crate::program::{ClauseId, MOVES};
use crate::run::{Cue, Script, parse};
use crate::term::{Sort, Type};

/// How often the values that a script leaves open are drawn, to get what it expects.
const TRIES: usize = 48;

/// The first place where a run is not as its script says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parting {
    /// The position of the cue; the run agrees with all before it.
    pub position: usize,
    /// Such as `speed is 3, not 4`.
    pub reason: String,
}

/// What came of a script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replayed {
    /// Where the run parts from it. It still goes on with the same inputs and actions, while it can.
    pub parting: Option<Parting>,
    /// The index of the step at which the goal fails or is reached, if that happens.
    pub goal: Option<usize>,
    /// Whether the goal is among the monitored contracts.
    pub has_goal: bool,
}

/// Starts `play` again, and takes the steps of `script`. `goal` has the name and the text of the
/// clause that the script is meant to break.
pub fn replay(play: &mut dyn Play, script: &Script, goal: Option<(&str, &str)>) -> Replayed {
    let goals = goal.map(|it| clauses(play, it)).unwrap_or_default();
    play.pursue(goal.map(|_| &goals[..]));
    let mut parting = None;
    for (position, cue) in script.cues.iter().enumerate() {
        let tries = if parting.is_none() { TRIES } else { 0 };
        let (reason, is_stuck) = match follow(play, position, cue, tries) {
            Ok(difference) => (difference, false),
            Err(refusal) => (Some(refusal.0), true),
        };
        parting = parting.or(reason.map(|reason| Parting { position, reason }));
        if is_stuck {
            break;
        }
    }
    if let Some(position) = script.repeats_from.filter(|_| play.length() + 1 == script.cues.len()) {
        play.close_loop(position, &goals);
    }
    play.pursue(None);
    let monitors = play.monitors().into_iter().filter(|it| goals.contains(&it.contract.clause));
    let steps = monitors.filter_map(|it| match it.state {
        State::Broken(step) | State::Reached(step) => Some(step),
        _ => None,
    });
    Replayed { parting, goal: steps.max(), has_goal: !goals.is_empty() }
}

/// The monitored clauses of this name; of several, those with this text.
fn clauses(play: &dyn Play, (name, text): (&str, &str)) -> Vec<ClauseId> {
    let (program, monitors) = (play.program(), play.monitors());
    let all = monitors.iter().map(|it| it.contract.clause);
    let named: Vec<_> = all.filter(|&it| program[it].name == name).collect();
    let same: Vec<_> = named.iter().copied().filter(|&it| program[it].text == text).collect();
    if same.is_empty() { named } else { same }
}

/// Takes the step of `cue`, and says how it differs if none of so many more `tries` agrees with it.
fn follow(
    play: &mut dyn Play,
    position: usize,
    cue: &Cue,
    tries: usize,
) -> Result<Option<String>, Refusal> {
    let is_own =
        |operation: &str| [operation, &cue.action].contains(&"") || operation == cue.action;
    let inputs = play.inputs().into_iter().filter(|it| is_own(it.0)).map(|it| &it.1.name);
    let inputs = inputs.filter_map(|it| Some((it.clone(), cue.values.get(it)?.clone())));
    let exact = Wish {
        action: Some(cue.action.clone()).filter(|it| !it.is_empty()),
        inputs: inputs.collect(),
        choices: cue.choices.clone(),
        position: None,
    };
    let mut take = |wish: &Wish| {
        match position.checked_sub(1) {
            Some(before) => {
                play.go_to(before);
                play.take(wish)?;
            }
            None => play.restart(&wish.choices)?,
        }
        let first = position.checked_sub(1).map_or(0, |it| play.end_of(it));
        let found = Cue::seen_in(&play.trace().steps[first..play.end_of(position)]);
        Ok::<_, Refusal>(difference(cue, &found, &wish.inputs))
    };
    let first = take(&exact);
    if first == Ok(None) || tries == 0 {
        return first;
    }
    // In a run by contracts, a part moves without saying how.
    let is_vague = first.is_err() && cue.action.ends_with(MOVES);
    let action = exact.action.clone().filter(|_| !is_vague);
    let loose = Wish { action, choices: vec![], ..exact.clone() };
    for number in 0..if first.is_err() && !is_vague { 2 } else { tries } {
        if take(if number % 2 == 0 { &loose } else { &exact }) == Ok(None) {
            return Ok(None);
        }
    }
    let last = take(&exact).or_else(|refusal| take(&loose).map_err(|_| refusal));
    if last.is_err() {
        play.go_to(position.saturating_sub(1));
    }
    last
}

/// The first value that is not as expected. `inputs` may have been spelt in other ways.
fn difference(expected: &Cue, found: &Cue, inputs: &[(String, String)]) -> Option<String> {
    // A spreadsheet writes truths in capitals, and numbers in its own way.
    let number = |text| parse(text, &Type::Any(Sort::Real));
    let differs = |a, b| match b {
        "true" | "false" => !b.eq_ignore_ascii_case(a),
        _ => a != b && (number(a).is_none() || number(a) != number(b)),
    };
    expected.values.iter().find_map(|(name, value)| {
        let actual = found.values.get(name).filter(|it| differs(value, it))?;
        let is_input = inputs.iter().any(|it| it.0 == *name);
        (!is_input).then(|| format!("{name} is {actual}, not {value}"))
    })
}
