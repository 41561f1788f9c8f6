//! Random simulation: many short runs, and a few very long ones.

use super::{Cell, Simulator, Stimulus};
use crate::engine::portfolio::{Link, News};
use crate::solver::{Halt, Meter};
use crate::system::System;

/// The length of the shortest runs. Runs of twice a length come half as often.
const SHORTEST: usize = 32;
/// The most values of inputs that are remembered of one run.
const MOST_CELLS: usize = 1 << 22;

/// Simulates until it is stopped.
pub fn run(system: System, link: &mut Link) -> Result<(), Halt> {
    let mut simulator = Simulator::new(&system, &[]);
    let mut stimulus = Stimulus::new(&system, &simulator);
    let longest = MOST_CELLS / (simulator.inputs.len() + 16);
    for number in 1_usize.. {
        stimulus.change_habits();
        let (mut state, mut history) = (simulator.initial.clone(), Vec::<Vec<Cell>>::new());
        while history.len() < (SHORTEST << number.trailing_zeros()).min(longest) {
            let next = stimulus.step(&mut simulator, &state);
            history.push(stimulus.latest.clone());
            for target in link.open().into_iter().filter(|&it| simulator.reaches(it)) {
                link.post(News::Reached(
                    target,
                    history.iter().map(|it| simulator.assignment(it)).collect(),
                ))?;
            }
            link.spend(simulator.take_work())?;
            let Some(next) = next else { break };
            state = next;
        }
    }
    Err(Halt::GaveUp)
}
