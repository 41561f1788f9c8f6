//! A simulator, with a worker process for the choices that it cannot guess.

use std::io;
use std::path::PathBuf;

use tenon_core::program::Program;
use tenon_core::run::Choice;
use tenon_core::simulate::{Oracle, Play, Question, Refusal};
use tenon_core::system::Model;

use super::worker::{self, Process, Reply, Request, Worker};
use crate::claim::Problem;
use crate::plan;

/// A run of the `component` of `model` that has just started. A network with temporal contracts
/// runs in ticks, so that these are monitored, unless it is wanted `as_network`. `seed` decides all
/// that is left to chance, and `worker` is started once a solver is needed.
pub fn simulate(
    model: Model,
    (component, as_network): (&str, bool),
    seed: u64,
    worker: PathBuf,
) -> Result<Box<dyn Play>, Refusal> {
    plan::play(
        model,
        (component, as_network),
        (seed, Some(Box::new(Adviser { worker, open: None }))),
    )
}

struct Adviser {
    worker: PathBuf,
    /// The worker that runs, and how many procedures its program has.
    open: Option<(Worker, Process, usize)>,
}

impl Adviser {
    fn ask(&mut self, program: &Program, question: Question) -> io::Result<Reply> {
        // A network gets the procedure of an action when that first fires.
        let mut open = match self.open.take().filter(|it| it.2 == program.procedure_count()) {
            Some(open) => open,
            None => {
                let (mut worker, process) = Worker::spawn(&self.worker)?;
                worker
                    .send(&worker::frame(&Problem { program: program.clone(), claims: vec![] }))?;
                (worker, process, program.procedure_count())
            }
        };
        let reply = open.0.ask(&Request::Choose(question))?;
        self.open = Some(open);
        Ok(reply)
    }
}

impl Oracle for Adviser {
    fn answer(&mut self, program: &Program, question: Question) -> Option<Vec<Choice>> {
        match self.ask(program, question) {
            Ok(Reply::Chosen(choices)) => choices,
            // A solver that has run out of memory has found no values, which the simulator says.
            _ => None,
        }
    }
}
