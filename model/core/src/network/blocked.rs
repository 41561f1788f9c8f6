//! Why an action cannot fire.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A sentence names at most this many blockers.
const NAMED: usize = 4;

/// An action that is not enabled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocked {
    /// Its name.
    pub action: String,
    /// The parts that are not ready, or else its guard, or else a priority.
    pub blockers: Vec<Blocker>,
}

/// One thing that keeps an action from firing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocker {
    /// What is in the way.
    pub cause: Cause,
    /// The part that is not ready; `None` if the cause lies with the action itself.
    pub part: Option<Unready>,
}

/// A part that cannot use a port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unready {
    /// The name of the part.
    pub name: String,
    /// The port.
    pub port: String,
    /// The places that it has marked.
    pub places: Vec<String>,
}

/// What keeps a move or an action from being enabled, in the order in which that is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The part has no such transition where it is.
    Place,
    /// A guard is false.
    Guard,
    /// A priority hides it, or maximal progress does.
    Priority,
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Unready { name, port, places }) = &self.part else {
            return f.write_str(match self.cause {
                Cause::Priority => "a priority or a larger interaction hides it",
                _ => "its guard is false",
            });
        };
        let places = if places.is_empty() { "no place".to_owned() } else { places.join(", ") };
        match self.cause {
            Cause::Place => write!(f, "{name} is at {places} and has no {port} there"),
            Cause::Guard => write!(f, "{name} is at {places} and its guard on {port} is false"),
            Cause::Priority => write!(f, "{name} is at {places} and its priorities hide {port}"),
        }
    }
}

impl Blocked {
    /// The blockers, as a sentence without a full stop.
    pub fn reason(&self) -> String {
        let mut named: Vec<_> = self.blockers.iter().take(NAMED).map(Blocker::to_string).collect();
        let more = self.blockers.len() - named.len();
        named.extend((more > 0).then(|| format!("{more} more are not ready")));
        named.join("; ")
    }
}

impl fmt::Display for Blocked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cannot fire: {}", self.action, self.reason())
    }
}
