//! `tenon simulate`.

use std::thread;

use tenon_core::simulate::{Refusal, Simulator};
use tenon_verifier::Plan;

use super::arguments::Simulate;
use super::verify::READER_STACK;
use super::{Failure, print};
use crate::report::{Locator, simulation};

/// How many actions fire if nothing else is asked for.
const STEPS: usize = 50;

/// Simulates, prints the run, and gives the exit code.
pub fn run(arguments: &Simulate) -> Result<u8, Failure> {
    let mut simulator = thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(READER_STACK);
        let reader = reader.spawn_scoped(scope, || start(arguments));
        reader
            .map_err(|it| Failure::Internal(it.to_string()))?
            .join()
            .map_err(|_| Failure::crash())?
    })?;
    for name in &arguments.fire {
        if simulator.failure().is_none() {
            simulator.fire(named(&simulator, name)?, &[])?;
        }
    }
    for _ in 0..arguments.steps.unwrap_or(if arguments.fire.is_empty() { STEPS } else { 0 }) {
        if simulator.fire_at_random()?.is_none() {
            break;
        }
    }
    let locator = Locator::new(&arguments.files[0]);
    print(&match arguments.json {
        true => simulation::json(&simulator, &locator),
        false => simulation::terminal(&simulator, &locator, arguments.verbose),
    })?;
    Ok(simulator.failure().is_some().into())
}

fn start(arguments: &Simulate) -> Result<Simulator, Failure> {
    let plan = Plan::new(arguments.reading.system(&arguments.files)?, &[]);
    let (systems, file) = (Vec::from_iter(plan.networks()), arguments.files[0].display());
    let top = systems.iter().find(|&&it| arguments.reading.top.as_deref() == Some(it));
    let system = match (top, &systems[..]) {
        (Some(system), _) | (_, [system]) => system,
        (_, []) => return Err(Failure::Usage(format!("{file}: there is no BIP system to run"))),
        _ => {
            let systems = systems.join(", ");
            return Err(Failure::Usage(format!("{file}: name one of {systems} with --top")));
        }
    };
    Ok(plan.simulator(system, arguments.seed).ok_or_else(Failure::crash)??)
}

/// The action with this name; of several, one that is enabled.
fn named(simulator: &Simulator, name: &str) -> Result<usize, Failure> {
    let (actions, enabled) = (&simulator.network().actions, simulator.enabled());
    let mut candidates = enabled.iter().copied().chain(0..actions.len());
    candidates.find(|&it| actions[it].name == name).ok_or_else(|| {
        let enabled = simulation::enabled(simulator, false);
        Failure::Usage(format!("no interaction is named {name}; enabled here: {enabled}"))
    })
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Usage(refusal.0)
    }
}
