//! Verification and inference for the open project.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tenon_core::source::Place;
use tenon_verifier::{Options, Plan, Report, Run};

use super::marks::{Marks, marks};
use super::{Event, Job, Marked, Results, Session, Status, Wanted, partial};
use crate::infer::{Inferred, infer};

/// The contracts that are inferred for one operation. Dropping it stops the work.
pub struct Inference {
    /// The composite.
    pub design: String,
    /// Its operation.
    pub operation: String,
    /// The contracts, or why there are none; absent while the work goes on.
    pub result: Option<Result<Vec<Inferred>, String>>,
    job: Option<Job<Result<Vec<Inferred>, String>>>,
    cancel: Arc<AtomicBool>,
}

impl Drop for Inference {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub struct Verification {
    /// A run that waits for the project to be read.
    wanted: Option<(Options, Option<Wanted>)>,
    run: Option<Run>,
    /// Its latest report, and what stays beside that if the run is for only some checks.
    report: Arc<Report>,
    kept: Option<Report>,
    results: Option<Arc<Results>>,
    marks: Marks,
    inference: Option<Inference>,
}

impl Session {
    /// Saves the sources, reads everything afresh, and then verifies all of it, or `only` some checks.
    pub fn verify(&mut self, options: Options, only: Option<Wanted>) -> Result<(), String> {
        self.save_sources()?;
        self.reread();
        self.verification.wanted = Some((self.limited(options), only));
        Ok(())
    }

    /// `options` with the project's time limit, if it has one.
    pub fn limited(&self, options: Options) -> Options {
        let limit = self.document().settings.time_limit().ok().flatten();
        Options { timeout: limit.unwrap_or(options.timeout), ..options }
    }

    /// Ends verification; what is undecided becomes unknown.
    pub fn stop(&mut self) {
        self.verification.wanted = None;
        self.stop_certifying();
        self.verification.run.iter().for_each(Run::stop);
    }

    /// Whether verification has been asked for and has not ended.
    pub fn is_verifying(&self) -> bool {
        self.verification.wanted.is_some() || self.verification.run.is_some()
    }

    /// Whether any work is going on in the background.
    pub fn is_busy(&self) -> bool {
        let inferring = self.inference().is_some_and(|inference| inference.result.is_none());
        self.simulation().is_some_and(|it| it.is_busy())
            || self.analysis.is_busy()
            || self.reading.is_some()
            || self.writing.is_some()
            || self.is_saving()
            || self.is_verifying()
            || self.is_certifying()
            || inferring
    }

    /// The results of the last run.
    pub fn results(&self) -> Option<&Arc<Results>> {
        self.verification.results.as_ref()
    }

    /// The overall status of the checks at `place` or inside it.
    pub fn status_at(&self, place: &Place) -> Option<Status> {
        self.results()?.status_at(place)
    }

    /// The checks on each line of the saved text of the open source `path`.
    pub fn checks_in(&self, path: &Path) -> impl Iterator<Item = (&u32, &Vec<Marked>)> {
        self.verification.marks.get(path).into_iter().flatten()
    }

    /// Starts inferring the contracts of an operation of a composite.
    pub fn infer(
        &mut self,
        design: String,
        operation: String,
        options: Options,
    ) -> Result<(), String> {
        self.save_sources()?;
        let (options, cancel) = (self.limited(options), Arc::new(AtomicBool::new(false)));
        let work = (
            self.document().clone(),
            self.options(),
            design.clone(),
            operation.clone(),
            cancel.clone(),
        );
        let job = Some(Job::start(&self.wake, move || {
            let (document, reading, design, operation, cancel) = work;
            infer(&document, &reading, &design, &operation, &options, &cancel)
        }));
        self.verification.inference =
            Some(Inference { design, operation, result: None, job, cancel });
        Ok(())
    }

    /// The inference that was last asked for.
    pub fn inference(&self) -> Option<&Inference> {
        self.verification.inference.as_ref()
    }

    /// Stops or forgets it.
    pub fn close_inference(&mut self) {
        self.verification.inference = None;
    }

    /// Takes up what the background has done. Call it whenever the session wakes its owner.
    pub fn poll(&mut self) -> Vec<Event> {
        let events = [self.finish_reading(), self.finish_writing(), self.poll_verification()];
        let filed = self.poll_files();
        self.poll_simulation();
        events.into_iter().chain([self.finish_certifying()]).flatten().chain(filed).collect()
    }

    fn poll_verification(&mut self) -> Option<Event> {
        if let Some(inference) = &mut self.verification.inference
            && let Some(result) = Job::finish(&mut inference.job)
        {
            inference.result = Some(result.flatten());
        }
        if self.analysis.poll(&self.wake) {
            self.judge();
            if let Some((options, only)) = self.verification.wanted.take() {
                let Some(plan) = self.analysis.plan.clone() else { return Some(Event::Refused) };
                let all = || (0..plan.obligations().len()).collect();
                let wanted: Vec<_> = only.as_ref().map_or_else(all, |it| it.among(&plan));
                if only.is_some() && wanted.is_empty() {
                    return Some(Event::NothingToCheck);
                }
                let (wake, earlier) = (self.wake.clone(), self.results().map(Arc::as_ref));
                self.verification.kept = only.map(|_| partial::standing(earlier, &plan));
                let run = Run::start_some(plan.clone(), wanted, options, move || wake());
                self.take_report(plan, run.report());
                self.verification.run = Some(run);
            }
        }
        let (run, results) = (self.verification.run.as_ref()?, self.results()?);
        let (finished, report) = (run.is_finished(), run.report());
        if !Arc::ptr_eq(&report, &self.verification.report) {
            self.take_report(results.plan.clone(), report);
        }
        self.verification.run.take_if(|_| finished).map(|_| Event::Finished)
    }

    fn take_report(&mut self, plan: Arc<Plan>, report: Arc<Report>) {
        let merged =
            self.verification.kept.as_ref().map(|it| Arc::new(partial::merged(&report, it)));
        self.set_results(plan, merged.unwrap_or_else(|| report.clone()));
        self.verification.report = report;
    }

    /// Works out afresh which results are stale.
    pub(super) fn judge(&mut self) {
        if let Some(results) = self.results() {
            self.set_results(results.plan.clone(), results.report.clone());
        }
    }

    fn set_results(&mut self, plan: Arc<Plan>, report: Arc<Report>) {
        let newest = self.analysis.plan.as_deref().filter(|_| !self.sources.is_modified());
        let results = Results::new(plan, report, newest);
        self.verification.marks =
            marks(&results, self.analysis.plan.as_ref().unwrap_or(&results.plan));
        self.verification.results = Some(Arc::new(results));
    }
}
