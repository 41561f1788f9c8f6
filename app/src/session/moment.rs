//! What can be seen in one state of the simulator.

use std::sync::Arc;

use tenon_core::network::Blocked;
use tenon_core::program::Kind;
use tenon_core::simulate::{Input, Offer, Role, State};
use tenon_core::source::Origin;

use super::Recording;

/// A contract, as it stands at the cursor.
pub struct Watched {
    /// Its name, after that of its owner.
    pub name: String,
    /// What it claims.
    pub text: String,
    /// Its family.
    pub kind: Kind,
    /// Where it was written.
    pub origin: Origin,
    /// Whose it is to keep.
    pub role: Role,
    /// Whether it asks for a witness.
    pub is_wish: bool,
    /// How it stands.
    pub state: State,
}

/// What came of following a run.
#[derive(Clone)]
pub struct Followed {
    /// Whether each step came out the same, and so did the check.
    pub agrees: bool,
    /// The same for people, without a capital or a full stop.
    pub told: String,
}

/// A state of the game.
pub struct Moment {
    /// The whole run, with what lies ahead after going back.
    pub run: Arc<Recording>,
    /// The stop that it is at.
    pub cursor: usize,
    /// What can happen next.
    pub offers: Vec<Offer>,
    /// The inputs, each with the operation that has it, if any.
    pub inputs: Vec<(String, Input)>,
    /// What cannot fire, and why.
    pub blocked: Vec<Blocked>,
    /// The contracts, and the built-in checks that have failed; first those that are broken.
    pub contracts: Vec<Watched>,
    /// Why nothing more can happen.
    pub ending: Option<String>,
    /// What came of the run that it has followed, until it takes a step of its own.
    pub followed: Option<Followed>,
}

impl Watched {
    /// Such as `broken in step 4`.
    pub fn standing(&self, run: &Recording) -> String {
        match self.state {
            State::Holding => "holding".to_owned(),
            State::Waiting if self.is_wish => "not reached".to_owned(),
            State::Waiting => "waiting".to_owned(),
            State::Broken(step)
                if run.loop_start().is_some() && step + 1 == run.trace.steps.len() =>
            {
                "broken by the loop".to_owned()
            }
            State::Broken(step) => format!("broken in step {}", run.number_of(step)),
            State::Reached(step) => format!("reached in step {}", run.number_of(step)),
        }
    }

    /// What it is to the user.
    pub fn title(&self) -> &'static str {
        match self.role {
            Role::Guarantee if matches!(self.kind, Kind::Contract | Kind::Temporal) => "guarantee",
            Role::Guarantee => "check",
            Role::Obligation => "assumption of a part",
            Role::Assumption => "assumption",
        }
    }
}
