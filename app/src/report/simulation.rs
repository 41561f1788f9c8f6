//! A simulated run, for people and for scripts.

use serde_json::{Value, json};
use tenon_core::program::Kind;
use tenon_core::simulate::{Role, State};

use super::{Locator, plain};
use crate::session::{Moment, Pace, Watched, counted};

/// Only this many enabled actions or holding contracts are named, unless all is asked for.
const NAMED: usize = 12;

/// A run of the simulator that has come to its end.
pub struct Simulated<'a> {
    /// Its last state.
    pub moment: &'a Moment,
    /// How many actions, ticks or calls it has.
    pub length: usize,
    pub locator: &'a Locator,
}

impl Simulated<'_> {
    /// The contract that broke first. Within a step, an assumption comes before a guarantee.
    fn failure(&self) -> Option<&Watched> {
        let broken = self.moment.contracts.iter().filter_map(|it| match it.state {
            State::Broken(step) => {
                Some(((self.moment.run.stop_of(step), it.role != Role::Assumption), it))
            }
            _ => None,
        });
        broken.min_by_key(|it| it.0).map(|it| it.1)
    }

    /// How it has ended, in a word, and as an exit code.
    pub fn outcome(&self) -> (&'static str, u8) {
        let has_parted = self.moment.followed.as_ref().is_some_and(|it| !it.agrees);
        match self.failure() {
            Some(it) if it.role == Role::Assumption => ("assumption", 3),
            Some(it) if it.kind == Kind::Deadlock => ("deadlock", 1),
            Some(_) => ("failed", 1),
            None if has_parted => ("parted", 3),
            None if self.moment.ending.is_some() => ("ended", 0),
            None => ("running", 0),
        }
    }

    fn enabled(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.moment.offers.iter().map(|it| &*it.name).collect();
        names.dedup();
        names.retain(|it| !it.is_empty());
        names
    }

    /// The steps, the contracts, and how the run ends.
    pub fn terminal(&self, verbose: bool) -> String {
        let Moment { run, contracts, followed, ending, .. } = self.moment;
        let mut lines = super::terminal::trace((&run.trace, &run.flags), verbose, "");
        let is_brief = !verbose && contracts.len() > NAMED;
        let listed = contracts.iter().filter(|it| !is_brief || it.state != State::Holding);
        let rows: Vec<_> = listed.map(|it| (it.standing(run), it.title(), &it.name)).collect();
        let widths = rows.iter().fold([0; 2], |[a, b], it| [a.max(it.0.len()), b.max(it.1.len())]);
        lines.push(String::new());
        lines.extend(rows.iter().map(|(standing, role, name)| {
            plain(&format!("  {standing:0$}  {role:1$}  {name}", widths[0], widths[1]))
        }));
        if let more @ 1.. = contracts.len() - rows.len() {
            lines.push(format!("  holding: {}; --verbose names them", counted(more, "contract")));
        }
        lines.extend((!contracts.is_empty()).then(String::new));
        lines.extend(followed.iter().map(|it| plain(&it.told)));
        let unit = match run.pace {
            Pace::Actions => "interaction",
            Pace::Ticks => "step",
            Pace::Calls => "call",
        };
        let after = format!("after {}", counted(self.length, unit));
        let enabled = self.enabled();
        let enabled =
            match enabled.split_at_checked(NAMED).filter(|it| !verbose && !it.1.is_empty()) {
                Some((first, rest)) => {
                    format!("; enabled: {} and {} more", first.join(", "), rest.len())
                }
                None if enabled.is_empty() => String::new(),
                None => format!("; enabled: {}", enabled.join(", ")),
            };
        lines.push(plain(&match (self.failure(), ending) {
            (Some(it), _) if it.kind == Kind::Deadlock => format!("deadlock {after}"),
            (Some(it), _) => {
                let position = self.locator.position(&it.origin);
                format!("{position}: the {} {} is {}", it.title(), it.name, it.standing(run))
            }
            (None, Some(ending)) => format!("ended {after}: {ending}"),
            (None, None) => format!("running {after}{enabled}"),
        }));
        lines.join("\n")
    }

    fn contract(&self, contract: &Watched) -> Value {
        let (state, step) = match contract.state {
            State::Holding => ("holding", None),
            State::Waiting => ("waiting", None),
            State::Broken(step) => ("broken", Some(step)),
            State::Reached(step) => ("reached", Some(step)),
        };
        json!({
            "name": contract.name,
            "kind": contract.kind,
            "role": contract.role,
            "text": contract.text,
            "position": super::json::position(self.locator, &contract.origin),
            "state": state,
            "step": step.map(|it| self.moment.run.number_of(it)),
        })
    }

    /// The run as one object, on one line.
    pub fn json(&self) -> String {
        let Moment { run, contracts, followed, ending, inputs, .. } = self.moment;
        let input = |(operation, it): &(String, tenon_core::simulate::Input)| json!({"operation": operation, "name": it.name, "takes": it.range()});
        let object = json!({
            "version": super::json::VERSION,
            "outcome": self.outcome().0,
            "fired": self.length,
            "failure": self.failure().map(|it| self.contract(it)),
            "ending": ending,
            "followed": followed.as_ref().map(|it| json!({"agrees": it.agrees, "text": it.told})),
            "contracts": Vec::from_iter(contracts.iter().map(|it| self.contract(it))),
            "enabled": self.enabled(),
            "inputs": Vec::from_iter(inputs.iter().map(input)),
            "trace": super::json::trace(self.locator, &run.trace),
        });
        object.to_string()
    }
}
