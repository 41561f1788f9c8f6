//! `tenon verify`.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tenon_core::program::Kind;
use tenon_core::system::Model;
use tenon_verifier::{Options, Plan, Report, Run, Verdict};

use super::arguments::Verify;
use super::{Failure, print};
use crate::report::{self, Finished, Locator};

/// How often the progress bar moves. A run that is shorter shows none.
const TICK: Duration = Duration::from_millis(100);
/// Enough for input that nests as deep as it may.
pub const READER_STACK: usize = 256 << 20;

/// Verifies, prints the result, and gives the exit code.
pub fn run(arguments: &Verify) -> Result<u8, Failure> {
    let started = Instant::now();
    let mut options = arguments.limits.options(&arguments.files[0])?;
    let planned = plan(arguments, options.timeout)?;
    let in_time = planned.is_some();
    let plan = Arc::new(planned.unwrap_or_default());
    options.timeout = options.timeout.saturating_sub(started.elapsed());
    let report = check(&plan, options)?;
    let finished = Finished {
        plan: &plan,
        report: &report,
        verdict: if in_time { report.verdict() } else { Verdict::Unknown },
        reason: if in_time { "" } else { "the time ran out while the input was read" },
        seconds: started.elapsed().as_secs_f64(),
        locator: Locator::new(&arguments.files[0]),
    };
    print(&match arguments.json {
        true => report::json(&finished),
        false => report::terminal(&finished, arguments.verbose, arguments.invariants),
    })?;
    if let Some(folder) = &arguments.traces {
        super::traces::save(folder, (&arguments.files, &arguments.reading), (&plan, &report))?;
    }
    Ok(match finished.verdict {
        Verdict::Proved => 0,
        Verdict::Refuted => 1,
        _ => 3,
    })
}

/// The checks of the input, unless reading it takes longer than the whole run may.
fn plan(arguments: &Verify, timeout: Duration) -> Result<Option<Plan>, Failure> {
    let (files, reading) = (arguments.files.clone(), arguments.reading.clone());
    let kinds = if arguments.kind.is_empty() { Kind::ALL.into() } else { arguments.kind.clone() };
    let (progress, strict) = (arguments.progress, arguments.strict);
    let read =
        move || demanding(reading.model(&files)?, progress, strict).map(|it| Plan::new(it, &kinds));
    let Some(plan) = within(timeout, read)? else { return Ok(None) };
    let may_be_absent = |kind: &Kind| matches!(kind, Kind::Overflow | Kind::Range | Kind::Runtime);
    if plan.obligations().is_empty() && !arguments.kind.iter().any(may_be_absent) {
        let of_kind = if arguments.kind.is_empty() { "" } else { " of the selected kinds" };
        let file = arguments.files[0].display();
        return Err(Failure::Usage(format!("{file}: there are no checks{of_kind}")));
    }
    Ok(Some(plan))
}

/// What `read` gives on a stack that is deep enough, unless it takes longer than `timeout`.
pub fn within<T: Send + 'static>(
    timeout: Duration,
    read: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<Option<T>, Failure> {
    let (sender, result) = mpsc::channel();
    thread::Builder::new()
        .stack_size(READER_STACK)
        .spawn(move || _ = sender.send(read()))
        .map_err(|error| Failure::Internal(error.to_string()))?;
    match result.recv_timeout(timeout) {
        Ok(result) => result.map(Some),
        Err(mpsc::RecvTimeoutError::Timeout) => Ok(None),
        Err(mpsc::RecvTimeoutError::Disconnected) => Err(Failure::crash()),
    }
}

/// `model`, with these further checks of each network.
fn demanding(mut model: Model, progress: bool, strict: bool) -> Result<Model, Failure> {
    if (progress || strict) && model.components.iter().all(|it| it.network.is_none()) {
        return Err(Failure::Usage("--progress and --strict need a BIP system".into()));
    }
    for network in model.components.iter_mut().filter_map(|it| it.network.as_mut()) {
        if progress {
            network.require_progress(&mut model.program);
        }
        if strict {
            network.require_change(&mut model.program);
        }
    }
    Ok(model)
}

/// Runs `plan` to its end, and shows the progress on a terminal.
pub fn check(plan: &Arc<Plan>, options: Options) -> Result<Arc<Report>, Failure> {
    let run = Run::start(plan.clone(), options, || {});
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} checks, {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()));
    while !run.wait(TICK) {
        if !bar.is_hidden() {
            let report = run.report();
            bar.set_length(report.checks.len() as u64);
            bar.set_position(report.checks.iter().flatten().count() as u64);
        }
    }
    bar.finish_and_clear();
    let report = run.report();
    report.error.clone().map_or(Ok(report), |error| Err(Failure::Internal(error)))
}
