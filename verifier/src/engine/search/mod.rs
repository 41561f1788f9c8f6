//! Engines that run the system on values. They go far deeper than a solver where few choices matter.

mod explicit;
mod random;
mod simulator;
mod stimulus;

pub use explicit::run as explicit;
pub use random::run as random;
pub use simulator::{Cell, Simulator};
pub use stimulus::Stimulus;
