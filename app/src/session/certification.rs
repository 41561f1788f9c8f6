//! The Coq certificate of a system: it is made, written and checked in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tenon_core::source::Diagnostic;
use tenon_project::document::Document;
use tenon_project::{edit, elaborate};
use tenon_verifier::{Acceptance, Options, Refusal, certify};

use super::bip::package_name;
use super::{Event, Job, Session};

/// Why there is no certificate, and the faults of the project that are behind that.
type Failure = (String, Vec<Diagnostic>);

/// The certificate that was last asked for. Dropping it stops the work.
pub struct Certification {
    /// The system.
    pub design: String,
    /// Where its files go.
    pub folder: PathBuf,
    /// What Coq has said, or why there is nothing to ask it; absent while the work goes on.
    pub result: Option<Result<Acceptance, String>>,
    /// Whether the meaning of the project has changed since it was asked for.
    pub is_stale: bool,
    document: Arc<Document>,
    job: Option<Job<Result<Acceptance, Failure>>>,
    cancel: Arc<AtomicBool>,
}

impl Drop for Certification {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

impl Session {
    /// Starts certifying `design`, in a folder of its own within `parent`.
    pub fn certify(&mut self, design: String, parent: &Path, options: Options) {
        let folder = parent.join(format!("{}-certificate", package_name(&design)));
        let (document, cancel) = (self.document().clone(), Arc::new(AtomicBool::new(false)));
        let reading = elaborate::Options { top: Some(design.clone()), ..self.options() };
        let work = (document.clone(), folder.clone(), cancel.clone());
        let job = Some(Job::start(&self.wake, move || {
            let (document, folder, cancel) = work;
            make(&document, &reading, &folder, &options, &cancel)
        }));
        self.certification = Some(Certification {
            design,
            folder,
            result: None,
            is_stale: false,
            document,
            job,
            cancel,
        });
    }

    /// The certificate that was last asked for.
    pub fn certification(&self) -> Option<&Certification> {
        self.certification.as_ref()
    }

    /// Whether a certificate is being made or checked.
    pub fn is_certifying(&self) -> bool {
        self.certification().is_some_and(|it| it.result.is_none())
    }

    pub(super) fn stop_certifying(&mut self) {
        self.certification.take_if(|it| it.result.is_none());
    }

    pub(super) fn judge_certificate(&mut self) {
        if let Some(certification) = &mut self.certification {
            certification.is_stale =
                !edit::same_meaning(&certification.document, self.history.current());
        }
    }

    pub(super) fn finish_certifying(&mut self) -> Option<Event> {
        let certification = self.certification.as_mut()?;
        let result = Job::finish(&mut certification.job)?.map_err(|it| (it, vec![])).flatten();
        certification.result = Some(result.clone().map_err(|it| it.0));
        Some(Event::Certified(result.err().map(|it| it.1).unwrap_or_default()))
    }
}

fn make(
    document: &Document,
    reading: &elaborate::Options,
    folder: &Path,
    options: &Options,
    cancel: &AtomicBool,
) -> Result<Acceptance, Failure> {
    let plain = |reason| (reason, vec![]);
    let model = elaborate::elaborate(document, reading);
    let model = model.map_err(|faults| ("the project has problems".to_owned(), faults))?;
    let certificate =
        certify(model, reading.top.as_deref(), options, cancel).map_err(|it| match it {
            Refusal::Unsupported(fault) => (fault.message.clone(), vec![fault]),
            Refusal::NoSubject(why) | Refusal::Refuted(why) | Refusal::Undecided(why) => plain(why),
            Refusal::Internal(cause) => plain(format!("internal error: {cause}")),
        })?;
    let unwritten = |error| plain(format!("cannot write to {}: {error}", folder.display()));
    certificate.write(folder).map_err(unwritten)?;
    certificate
        .check(options.timeout, cancel)
        .map_err(|error| plain(format!("cannot run coqc: {error}")))
}
