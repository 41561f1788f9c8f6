//! Runs a plan on worker processes, so that stopping always works and a solver's crash loses nothing.

mod board;
mod certify;
mod cycles;
mod demand;
mod report;
mod retry;
mod simulate;
mod support;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::infer::Inference;
use crate::plan::Plan;
use board::Board;
pub use certify::certify;
pub use cycles::{Breaker, Cycle};
pub use report::{Outcome, Report, Verdict};
pub use simulate::simulate;
use worker::{Process, Reply, Request, Worker};
pub use worker::{WORKER_ARGUMENT, serve};

/// How often a wait looks whether it has been cancelled.
const POLL: Duration = Duration::from_millis(20);

/// How to run a plan.
#[derive(Clone, Debug)]
pub struct Options {
    /// A program that calls [`serve`] when given [`WORKER_ARGUMENT`].
    pub worker: PathBuf,
    /// The most workers at once.
    pub jobs: usize,
    /// The limit on the whole run.
    pub timeout: Duration,
}

/// A verification under way. Dropping it stops it.
pub struct Run(Arc<Shared>);

struct Shared {
    plan: Arc<Plan>,
    state: Mutex<State>,
    changed: Condvar,
    wake: Box<dyn Fn() + Send + Sync>,
}

struct State {
    board: Board,
    processes: Vec<Process>,
    /// The report, until the board changes.
    report: Option<Arc<Report>>,
}

impl Run {
    /// Starts verifying. `wake` is called, from any thread, whenever the report has changed.
    pub fn start(
        plan: Arc<Plan>,
        options: Options,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let all = (0..plan.obligations().len()).collect();
        Self::start_some(plan, all, options, wake)
    }

    /// As [`Self::start`], for only the obligations that are `wanted` and what their proofs rest on.
    pub fn start_some(
        plan: Arc<Plan>,
        wanted: Vec<usize>,
        options: Options,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let board = Board::new(&plan, wanted);
        let may_follow = board.entries.iter().filter(|it| !it.asked).count();
        let workers = options.jobs.max(1).min(board.queued() + may_follow);
        let state = Mutex::new(State { board, processes: vec![], report: None });
        let shared =
            Arc::new(Shared { plan, state, changed: Condvar::new(), wake: Box::new(wake) });
        let supervised = shared.clone();
        thread::spawn(move || supervised.supervise(&options, workers));
        Self(shared)
    }

    /// Ends all work at once; what is undecided becomes unknown.
    pub fn stop(&self) {
        self.0.change(|board| board.end("cancelled"));
    }

    /// Whether the report is final.
    pub fn is_finished(&self) -> bool {
        self.0.lock().board.is_finished()
    }

    /// Waits until the report is final, but no longer than `patience`; says whether it is.
    pub fn wait(&self, patience: Duration) -> bool {
        self.0.wait(patience).board.is_finished()
    }

    /// The results so far.
    pub fn report(&self) -> Arc<Report> {
        let state = &mut *self.0.lock();
        state.report.get_or_insert_with(|| Arc::new(Report::of(&self.0.plan, &state.board))).clone()
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self, patience: Duration) -> MutexGuard<'_, State> {
        let waited =
            self.changed.wait_timeout_while(self.lock(), patience, |it| !it.board.is_finished());
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn change(&self, change: impl FnOnce(&mut Board)) {
        let mut state = self.lock();
        if state.board.is_finished() {
            return;
        }
        change(&mut state.board);
        state.report = None;
        if state.board.is_finished() {
            state.processes.iter_mut().for_each(Process::kill);
        }
        drop(state);
        self.changed.notify_all();
        (self.wake)();
    }

    fn supervise(&self, options: &Options, workers: usize) {
        let started = Instant::now();
        let problem = worker::frame(&self.plan.problem);
        thread::scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|| self.drive(options, &problem));
            }
            drop(self.wait(options.timeout.saturating_sub(started.elapsed())));
            self.change(|board| board.end("the time ran out"));
        });
        let processes = std::mem::take(&mut self.lock().processes);
        drop(processes);
    }

    /// Feeds one worker with jobs, and starts another if it dies.
    fn drive(&self, options: &Options, problem: &[u8]) {
        let mut idle = None;
        while let Some(job) = self.next_job() {
            let worker = idle.take().map_or_else(|| self.hire(options, problem), Ok);
            let mut worker = match worker {
                Ok(worker) => worker,
                Err(error) => {
                    return self.change(|it| it.fail(format!("no worker started: {error}")));
                }
            };
            let mut clock = Instant::now();
            let cores = options.jobs / self.lock().board.rivals(&job);
            let mut reply = worker.ask(&Request::Verify(job.clone(), cores));
            while let Ok(Reply::Update(update)) = reply {
                let spent = std::mem::replace(&mut clock, Instant::now()).elapsed();
                self.change(|board| board.record(&job, update, spent));
                reply = worker.receive();
            }
            self.change(|board| match reply {
                Ok(Reply::Fault(fault)) => board.fail(fault.0),
                Ok(_) => {
                    idle = Some(worker);
                    board.complete(&self.plan, job, clock.elapsed());
                }
                Err(_) => board.abandon(&self.plan, job, "the solver ran out of memory or crashed"),
            });
        }
    }

    fn hire(&self, options: &Options, problem: &[u8]) -> std::io::Result<Worker> {
        let (mut worker, process) = Worker::spawn(&options.worker)?;
        let mut state = self.lock();
        if !state.board.is_finished() {
            state.processes.push(process);
        }
        drop(state);
        worker.send(problem)?;
        Ok(worker)
    }

    fn next_job(&self) -> Option<crate::engine::Job> {
        let is_idle = |state: &mut State| !state.board.is_finished() && state.board.queued() == 0;
        let waited = self.changed.wait_while(self.lock(), is_idle);
        waited.unwrap_or_else(PoisonError::into_inner).board.take()
    }
}

/// Infers what the contracts of a composite's parts imply about one of its operations.
pub fn infer(
    plan: &Plan,
    component: &str,
    operation: &str,
    options: &Options,
    cancel: &AtomicBool,
) -> Result<Inference, String> {
    let claim = plan.claim_of(component, operation);
    let claim = claim.ok_or_else(|| format!("{component} has no operation {operation}"))?;
    match consult(plan, Request::Infer(claim), options, cancel)? {
        Reply::Inferred(inference) => inference.map(|it| *it),
        Reply::Fault(fault) => Err(format!("internal error: {}", fault.0)),
        _ => Err("internal error: the worker gave no inference".into()),
    }
}

/// The reply of a new worker to one request, or why there is none.
fn consult(
    plan: &Plan,
    request: Request,
    options: &Options,
    cancel: &AtomicBool,
) -> Result<Reply, String> {
    let (mut worker, mut process) = Worker::spawn(&options.worker).map_err(|it| it.to_string())?;
    let (started, (sender, answer)) = (Instant::now(), mpsc::channel());
    let problem = worker::frame(&plan.problem);
    thread::spawn(move || {
        _ = sender.send(worker.send(&problem).and_then(|()| worker.ask(&request)))
    });
    let reply = loop {
        match answer.recv_timeout(POLL) {
            Ok(reply) => break reply.map_err(|_| "the solver ran out of memory or crashed"),
            Err(_) if cancel.load(Ordering::Relaxed) => break Err("cancelled"),
            Err(_) if started.elapsed() > options.timeout => break Err("the time ran out"),
            Err(_) => {}
        }
    };
    process.kill();
    Ok(reply?)
}
