//! The runs of checks as files: those that `tenon verify` saves, and the charts of `tenon export`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use tenon_verifier::{Plan, Report};

use super::Failure;
use super::arguments::Reading;
use super::simulate::{document, on_deep_stack, start, write};
use crate::report::plain;
use crate::report::run::{EXTENSION, Format};
use crate::session::{Evidence, Recording, Results};

/// A file's name has at most this many letters of the id of its check.
const LONGEST_NAME: usize = 120;

/// Which run is exported.
#[derive(Debug, Args)]
pub struct Which {
    /// Export the run of the check with this id [default: the first that fails]
    #[arg(long, value_name = "ID")]
    pub check: Option<String>,
    /// Export this saved run, as the model repeats it
    #[arg(long, value_name = "FILE.trace", conflicts_with = "check")]
    pub trace: Option<PathBuf>,
}

/// Writes the run of each check that has one into `folder`.
pub fn save(
    folder: &Path,
    (files, reading): (&[PathBuf], &Reading),
    (plan, report): (&Plan, &Report),
) -> Result<(), Failure> {
    let refuse = |error| Failure::Usage(format!("{}: cannot write: {error}", folder.display()));
    std::fs::create_dir_all(folder).map_err(refuse)?;
    let (document, mut taken) = (document(files, reading)?, HashSet::new());
    for (obligation, outcome) in plan.obligations().iter().zip(&report.checks) {
        let of_check =
            |it| Recording::of_check(document.as_ref(), reading.top.clone(), (obligation, it));
        let Some(run) = outcome.as_ref().and_then(of_check) else { continue };
        let safe =
            |it: char| if it.is_ascii_alphanumeric() || "_.".contains(it) { it } else { '-' };
        let stem: String = obligation.id.chars().map(safe).take(LONGEST_NAME).collect();
        let stem = stem.trim_start_matches(['-', '.']);
        let mut names =
            (1..).map(|it| if it == 1 { stem.to_owned() } else { format!("{stem}-{it}") });
        let name = names.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default();
        let file = folder.join(format!("{name}.{EXTENSION}"));
        write(&file, Format::Trace.encode(&run, files, &file))?;
    }
    Ok(())
}

impl Which {
    /// Whether any run is asked for.
    pub fn is_named(&self) -> bool {
        self.check.is_some() || self.trace.is_some()
    }

    /// The run of `file`: the saved one, or else one of those that it has once it is `verified`.
    pub fn run(
        &self,
        (file, reading): (&Path, &Reading),
        verified: impl FnOnce() -> Result<Results, Failure>,
    ) -> Result<Arc<Recording>, Failure> {
        let files = [file.to_owned()];
        if let Some(trace) = &self.trace {
            let moment = on_deep_stack(|| Ok(start(&files, reading, Some(trace), 0)?.moment()))?;
            let told = moment.followed.map(|it| plain(&it.told)).unwrap_or_default();
            _ = writeln!(anstream::stderr(), "note: {told}");
            return Ok(moment.run);
        }
        let (results, document) = (verified()?, document(&files, reading)?);
        let runs = (0..results.statuses.len()).filter_map(|index| {
            let (obligation, outcome) = results.check(index);
            let run = Recording::of_check(
                document.as_ref(),
                reading.top.clone(),
                (obligation, outcome?),
            )?;
            Some((&*obligation.id, run))
        });
        let mut runs: Vec<_> = runs.collect();
        runs.sort_by_key(|it| it.1.goal.as_ref().is_some_and(|it| it.shows == Evidence::Witness));
        let ids = Vec::from_iter(runs.iter().map(|it| it.0)).join(", ");
        let wanted = runs.into_iter().find(|it| self.check.as_ref().is_none_or(|id| id == it.0));
        wanted.map(|it| Arc::new(it.1)).ok_or_else(|| {
            Failure::Usage(match &self.check {
                Some(id) if !ids.is_empty() => format!("{id} has no run; these have one: {ids}"),
                _ => "no check has a run; make one with `tenon simulate -o`, and name it with --trace".into(),
            })
        })
    }
}
