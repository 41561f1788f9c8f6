//! The worker process, and the pipe to it. It gets a problem, then requests, one at a time.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tenon_core::run::Choice;
use tenon_core::simulate::Question;

use crate::Fault;
use crate::certify::{self, Certificate};
use crate::claim::Problem;
use crate::engine::choices::choices;
use crate::engine::{self, Job, Update};
use crate::infer::{self, Inference, Obstacle};

/// The argument that makes the `tenon` binary a worker.
pub const WORKER_ARGUMENT: &str = "--solver-worker";
/// The most address space that a worker may use.
const MEMORY_CAP: u64 = 8 << 30;
/// Z3 recurses on deep formulas.
const STACK: usize = 1 << 30;

/// What a worker can be asked.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gets any number of updates, then `Done`. The job may use this many cores.
    Verify(Job, usize),
    /// Gets the inference for this claim.
    Infer(usize),
    /// Gets the certificate for this claim, which is about a network.
    Certify(usize),
    /// Gets choices for the simulator.
    Choose(Question),
}

/// What a worker answers.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// News of a goal.
    Update(Update),
    /// The job is over.
    Done,
    /// The result of inference.
    Inferred(Result<Box<Inference>, String>),
    /// The certificate, if evidence was found.
    Certified(Option<Certificate>),
    /// The choices, if any were found.
    Chosen(Option<Vec<Choice>>),
    /// An internal error.
    Fault(Fault),
}

/// The pipes to a worker.
pub struct Worker {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

/// A worker's life; dropping it ends that.
pub struct Process(Child);

impl Process {
    /// Ends the worker now.
    pub fn kill(&mut self) {
        // It fails only if the worker is gone already.
        _ = self.0.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        _ = self.0.wait();
    }
}

impl Worker {
    /// Starts `program` as a worker.
    pub fn spawn(program: &Path) -> io::Result<(Self, Process)> {
        let mut command = Command::new(program);
        let mut child =
            command.arg(WORKER_ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| io::Error::other("the worker has no pipes"))?;
        Ok((Self { input, output: BufReader::new(output) }, Process(child)))
    }

    /// Sends a message made by [`frame`].
    pub fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        self.input.write_all(frame)
    }

    /// Sends a request, and waits for the first reply.
    pub fn ask(&mut self, request: &Request) -> io::Result<Reply> {
        self.send(&frame(request))?;
        self.receive()
    }

    /// Waits for the next reply.
    pub fn receive(&mut self) -> io::Result<Reply> {
        read_frame(&mut self.output)
    }
}

/// A message with its length in front.
pub fn frame(message: &impl Serialize) -> Vec<u8> {
    // Writing to memory cannot fail, and the reader would reject an empty message.
    let bytes = postcard::to_stdvec(message).unwrap_or_default();
    [&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat()
}

fn read_frame<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let mut bytes = vec![];
    input.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// Serves requests from standard input. It returns as soon as that closes, even in the middle of a
/// job, so a worker never outlives its parent.
pub fn serve() -> io::Result<()> {
    limit_memory();
    let mut input = io::stdin().lock();
    let problem: Problem = read_frame(&mut input)?;
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for request in requests {
            // A thread of its own gives each job a new Z3 context, so earlier jobs cannot sway it.
            let finished = thread::scope(|scope| {
                let job = thread::Builder::new().stack_size(STACK);
                job.spawn_scoped(scope, || reply(&answer(&problem, request)))
                    .is_ok_and(|it| it.join().is_ok())
            });
            if !finished {
                reply(&Reply::Fault(Fault("a worker panicked".into())));
            }
        }
    });
    while let Ok(request) = read_frame(&mut input) {
        sender.send(request).map_err(io::Error::other)?;
    }
    Ok(())
}

fn answer(problem: &Problem, request: Request) -> Reply {
    let answer = match request {
        Request::Verify(job, cores) => {
            engine::work(problem, &job, cores, &mut |update| reply(&Reply::Update(update)))
                .map(|()| Reply::Done)
        }
        Request::Certify(claim) => (problem.claims[claim].network.as_ref())
            .map_or(Ok(None), |linked| certify::build(&problem.program, linked))
            .map(Reply::Certified),
        Request::Choose(question) => choices(&problem.program, &question).map(Reply::Chosen),
        Request::Infer(claim) => match infer::infer(problem, &problem.claims[claim]) {
            Ok(inference) => Ok(Reply::Inferred(Ok(Box::new(inference)))),
            Err(Obstacle::Limit(reason)) => Ok(Reply::Inferred(Err(reason.into()))),
            Err(Obstacle::Fault(fault)) => Err(fault),
        },
    };
    answer.unwrap_or_else(Reply::Fault)
}

fn reply(reply: &Reply) {
    let mut output = io::stdout().lock();
    // If the parent is gone, standard input closes too, and that ends the worker.
    _ = output.write_all(&frame(reply)).and_then(|()| output.flush());
}

fn limit_memory() {
    #[cfg(unix)]
    {
        let limit = libc::rlimit { rlim_cur: MEMORY_CAP, rlim_max: MEMORY_CAP };
        // SAFETY: `limit` is valid for the call. It fails only where a lower limit is in force.
        unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) };
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only tune the allocator. Keeping freed pages makes a new Z3 context cheap.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
    }
}
