//! Verification and inference for the open project.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tenon_core::source::Place;
use tenon_verifier::Options;

use super::judging::Judging;
use super::{Event, Job, Marked, Results, Session, Status, Wanted};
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
    judging: Judging,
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
        self.verification.judging.stop();
    }

    /// Whether verification has been asked for and has not ended.
    pub fn is_verifying(&self) -> bool {
        self.verification.wanted.is_some() || self.verification.judging.is_running()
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
            || self.verification.judging.is_busy()
            || self.is_certifying()
            || inferring
    }

    /// The results of the last run.
    pub fn results(&self) -> Option<&Arc<Results>> {
        self.verification.judging.results.as_ref()
    }

    /// The overall status of the checks at `place` or inside it.
    pub fn status_at(&self, place: &Place) -> Option<Status> {
        self.results()?.status_at(place)
    }

    /// The checks on each line of the saved text of the open source `path`.
    pub fn checks_in(&self, path: &Path) -> impl Iterator<Item = (&u32, &Vec<Marked>)> {
        self.verification.judging.marks.get(path).into_iter().flatten()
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
                let wanted = only.map(|it| it.among(&plan));
                if wanted.as_ref().is_some_and(Vec::is_empty) {
                    (self.wake)();
                    return Some(Event::NothingToCheck);
                }
                self.verification.judging.start(plan, wanted, options, &self.wake);
            }
        }
        let (newest, is_current) = (self.analysis.plan.as_ref(), !self.sources.is_modified());
        self.verification.judging.poll(newest, is_current, &self.wake).then_some(Event::Finished)
    }

    /// Works out afresh which results are stale. With no plan to judge by, all are, and at once.
    pub(super) fn judge(&mut self) {
        if self.analysis.plan.is_none() || self.sources.is_modified() {
            self.verification.judging.outdate();
        } else {
            self.verification.judging.renew();
            (self.wake)();
        }
    }
}
