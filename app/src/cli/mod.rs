//! The command line.

mod arguments;
mod certify;
mod export;
mod import;
mod infer;
mod input;
mod simulate;
mod traces;
mod verify;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::{env, panic, thread};

use clap::Parser;
use tenon_core::source::Diagnostic;
use tenon_verifier::WORKER_ARGUMENT;

use crate::report::{self, Locator};
use arguments::{Arguments, Command, Limits};

/// Why a command gave no result.
enum Failure {
    /// Faults at positions of the input.
    Input(Vec<Diagnostic>, Locator),
    /// A request that cannot be met.
    Usage(String),
    /// A fault of Tenon itself.
    Internal(String),
}

/// Does what the arguments of the process ask.
pub fn main() -> ExitCode {
    if env::args_os().nth(1).is_some_and(|it| it == WORKER_ARGUMENT) {
        return tenon_verifier::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let arguments = Arguments::parse();
    let outcome = panic::catch_unwind(|| run(arguments));
    let (message, code) = match outcome.unwrap_or_else(|_| Err(Failure::crash())) {
        Ok(code) => return ExitCode::from(code),
        Err(Failure::Input(faults, locator)) => (report::diagnostics(&faults, &locator), 2),
        Err(Failure::Usage(message)) => (report::error(&message), 2),
        Err(Failure::Internal(cause)) => (report::error(&format!("internal error: {cause}")), 4),
    };
    _ = writeln!(anstream::stderr(), "{message}");
    ExitCode::from(code)
}

fn run(arguments: Arguments) -> Result<u8, Failure> {
    match arguments.command {
        Some(Command::Verify(arguments)) => verify::run(&arguments),
        Some(Command::Simulate(arguments)) => simulate::run(&arguments),
        Some(Command::Certify(arguments)) => certify::run(&arguments),
        Some(Command::Infer(arguments)) => infer::run(&arguments),
        Some(Command::Import(arguments)) => import::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        None => crate::window::run(arguments.file).map(|()| 0).map_err(Failure::Usage),
    }
}

impl Failure {
    fn crash() -> Self {
        Self::Internal("Tenon crashed".into())
    }
}

impl Limits {
    /// What a run on `file` may use. A fault in a project is reported when that is read for its checks.
    fn options(&self, file: &std::path::Path) -> Result<tenon_verifier::Options, Failure> {
        let worker = env::current_exe().map_err(|error| Failure::Internal(error.to_string()))?;
        let jobs = self.jobs.or(thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get);
        let is_project =
            input::Language::of(&[file.to_owned()]).is_ok_and(|it| it == input::Language::Project);
        let own = || tenon_project::store::load(file).ok()?.settings.time_limit().ok()?;
        let timeout =
            self.timeout.or_else(|| is_project.then(own)?).unwrap_or(crate::session::TIME_LIMIT);
        Ok(tenon_verifier::Options { worker, jobs, timeout })
    }
}

/// Writes a result to standard output. A reader that has seen enough and left is no failure.
fn print(text: &str) -> Result<(), Failure> {
    match writeln!(anstream::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Internal(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}
