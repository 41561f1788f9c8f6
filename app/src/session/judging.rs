//! Turns the reports of a run into results in the background, as there may be very many checks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tenon_verifier::{Options, Plan, Report, Run};

use super::job::discard;
use super::marks::{Marks, marks};
use super::{Job, Results, Status, Wake, partial};

/// A run, and what stays beside its report if it is for only some checks.
struct Running {
    run: Run,
    plan: Arc<Plan>,
    kept: Option<Report>,
}

struct Judged {
    results: Results,
    marks: Marks,
    /// Whether the run had ended.
    is_final: bool,
}

/// The latest run and its results.
#[derive(Default)]
pub struct Judging {
    running: Option<Arc<Running>>,
    /// Set when the report or the project has changed since the last job began.
    has_news: Arc<AtomicBool>,
    job: Option<Job<Judged>>,
    /// Whether the project has been edited since that job began.
    is_overtaken: bool,
    pub results: Option<Arc<Results>>,
    pub marks: Marks,
}

impl Judging {
    /// Starts verifying the `wanted` checks of `plan`. With none given, all are wanted.
    pub fn start(
        &mut self,
        plan: Arc<Plan>,
        wanted: Option<Vec<usize>>,
        options: Options,
        wake: &Wake,
    ) {
        let earlier = self.results.as_ref().filter(|_| wanted.is_some());
        let earlier =
            earlier.map(|it| Results::new(it.plan.clone(), it.report.clone(), Some(&plan)));
        let kept = wanted.as_ref().map(|_| partial::standing(earlier.as_ref(), &plan));
        let wanted = wanted.unwrap_or_else(|| (0..plan.obligations().len()).collect());
        let (has_news, wake) = (self.has_news.clone(), wake.clone());
        let run = Run::start_some(plan.clone(), wanted, options, move || {
            has_news.store(true, Ordering::Release);
            wake();
        });
        (self.running, self.job) = (Some(Arc::new(Running { run, plan, kept })), None);
        self.renew();
    }

    /// Ends the run; what is undecided becomes unknown.
    pub fn stop(&self) {
        self.running.iter().for_each(|it| it.run.stop());
    }

    /// Whether there is a run whose last report has not been taken up.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether the results are still to change.
    pub fn is_busy(&self) -> bool {
        self.is_running() || self.job.is_some() || self.has_news.load(Ordering::Acquire)
    }

    /// Asks for the results to be judged again.
    pub fn renew(&self) {
        self.has_news.store(true, Ordering::Release);
    }

    /// Makes all results stale, at once.
    pub fn outdate(&mut self) {
        self.is_overtaken = true;
        if let Some(stale) = self.results.as_ref().and_then(|it| it.outdated()) {
            discard(self.results.replace(Arc::new(stale)));
            let all = self.marks.values_mut().flat_map(|it| it.values_mut()).flatten();
            all.for_each(|it| it.status = Status::Stale);
        }
    }

    /// Moves the work on. The project now has the plan `newest`, which `is_current` unless sources
    /// have unsaved changes. Returns whether the last report of a run has just been taken up.
    pub fn poll(&mut self, newest: Option<&Arc<Plan>>, is_current: bool, wake: &Wake) -> bool {
        let mut has_ended = false;
        match Job::finish(&mut self.job) {
            Some(Ok(Judged { results, marks, is_final })) => {
                discard((
                    self.results.replace(Arc::new(results)),
                    std::mem::replace(&mut self.marks, marks),
                ));
                if self.is_overtaken {
                    self.outdate();
                }
                has_ended = self.running.take_if(|_| is_final).is_some();
            }
            Some(Err(_)) => (self.running, self.results, self.marks) = Default::default(),
            None => {}
        }
        if self.job.is_none() && self.has_news.swap(false, Ordering::AcqRel) {
            let (running, earlier, newest) =
                (self.running.clone(), self.results.clone(), newest.cloned());
            self.is_overtaken = false;
            self.job = (running.is_some() || earlier.is_some()).then(|| {
                Job::start(wake, move || {
                    let is_final = running.as_ref().is_some_and(|it| it.run.is_finished());
                    let known = earlier.map(|it| (it.plan.clone(), it.report.clone()));
                    let (plan, report) = running
                        .map(|it| (it.plan.clone(), it.report()))
                        .or(known)
                        .unwrap_or_default();
                    let results =
                        Results::new(plan, report, newest.as_deref().filter(|_| is_current));
                    let marks = marks(&results, newest.as_ref().unwrap_or(&results.plan));
                    Judged { results, marks, is_final }
                })
            });
        }
        has_ended
    }
}

impl Drop for Judging {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Running {
    fn report(&self) -> Arc<Report> {
        let report = self.run.report();
        self.kept.as_ref().map(|it| Arc::new(partial::merged(&report, it))).unwrap_or(report)
    }
}
