//! Runs a component by hand or at random, forwards and backwards.
//!
//! The interpreter runs the same procedures as it does to replay a counterexample. A network is
//! played by a [`Simulator`], in which a step costs what its action touches, and any other
//! component by a [`Stepper`]. Both are a [`Play`].

mod attempt;
mod draw;
mod input;
mod network;
mod play;
mod replay;
mod stage;
mod stepper;

pub use attempt::{Oracle, Question};
pub use input::Input;
pub use network::{Alternatives, PartState, Simulator};
pub use play::{Contract, Monitor, Offer, Play, Refusal, Role, State, Wish};
pub use replay::{Parting, Replayed, replay};
pub use stage::{Entry, Stage};
pub use stepper::Stepper;
