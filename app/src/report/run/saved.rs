//! The trace file. It says what to do and what to expect; whoever opens it runs the model again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tenon_core::run::{Cue, Script};
use tenon_core::source::{Diagnostic, Position, read_text};
use tenon_project::document::{Design, Document};
use tenon_project::import::relative;

use crate::session::{Goal, Lead, Recording, Runner, is_alike};

/// The newest version of the format.
const VERSION: u32 = 1;

/// What a trace file holds.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    tenon_trace: u32,
    /// The model, from the folder of the trace file.
    #[serde(default)]
    files: Vec<String>,
    /// What runs.
    pub of: Runner,
    #[serde(default)]
    check: Option<Goal>,
    #[serde(default)]
    repeats_from: Option<usize>,
    steps: Vec<Cue>,
}

#[derive(Deserialize)]
struct Version {
    tenon_trace: u32,
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

impl Saved {
    /// `run`, of the model in `sources`, to be written to `file`.
    pub(super) fn of(run: &Recording, sources: &[PathBuf], file: &Path) -> Self {
        let (Script { cues, repeats_from }, _) = Script::of(&run.trace);
        let way = |it: &PathBuf| relative(it, folder(file)).replace(std::path::MAIN_SEPARATOR, "/");
        let (files, of, check) =
            (sources.iter().map(way).collect(), run.runner.clone(), run.goal.clone());
        Self { tenon_trace: VERSION, files, of, check, repeats_from, steps: cues }
    }

    /// JSON, with a line for each step.
    pub(super) fn encode(mut self) -> serde_json::Result<Vec<u8>> {
        let steps = std::mem::take(&mut self.steps);
        let lines = steps.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        let head = serde_json::to_string_pretty(&self)?;
        let head = head.trim_end_matches([']', '}', '\n']);
        Ok(format!("{head}\n    {}\n  ]\n}}\n", lines.join(",\n    ")).into_bytes())
    }

    /// Reads `file`.
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        let fault = |line: usize, column: usize, message: String| {
            let (line, column) = (line.max(1) as u32, column.max(1) as u32);
            Diagnostic::new(Position { file: file.into(), line, column }, message)
        };
        let damaged = |error: serde_json::Error| {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |it| it.0);
            fault(
                error.line(),
                error.column(),
                format!("this is no trace file, or a damaged one: {cause}"),
            )
        };
        let text =
            read_text(file).map_err(|it| fault(1, 1, format!("cannot read the file: {it}")))?;
        let Version { tenon_trace } = serde_json::from_str(&text).map_err(damaged)?;
        if tenon_trace != VERSION {
            let message = format!(
                "this trace file has version {tenon_trace}, and this Tenon reads version {VERSION}"
            );
            return Err(fault(1, 1, message));
        }
        let saved: Self = serde_json::from_str(&text).map_err(damaged)?;
        let count = saved.steps.len();
        if count == 0 || saved.repeats_from.is_some_and(|it| !(1..count).contains(&it)) {
            let message =
                "this trace file is damaged: it has no start, or repeats from a step that it lacks";
            return Err(fault(1, 1, message.to_owned()));
        }
        Ok(saved)
    }

    /// The files of its model, if it was read from `file`.
    pub fn sources(&self, file: &Path) -> Vec<PathBuf> {
        self.files.iter().map(|it| folder(file).join(it)).collect()
    }

    /// What it is a run of in `document`, which may have been made from its source files.
    pub fn runner_in(&self, document: &Document) -> Result<Runner, String> {
        let Runner { design, component, top, network } = &self.of;
        let has = |name: &String| document.designs.contains_key(name);
        if has(design) {
            return Ok(Runner { top: top.clone().filter(has), ..self.of.clone() });
        }
        let name = component.split('(').next().unwrap_or_default();
        let operation = self.steps.get(1).map_or("", |it| &it.action);
        let is_it = |it: &(&String, &Arc<Design>)| match name {
            "" => it.1.operations.contains_key(operation),
            _ => is_alike(it.0, name),
        };
        // A design may be named after its file instead.
        let file = self.files.first().and_then(|it| Path::new(it).file_name());
        let has_file = |it: &(&String, &Arc<Design>)| {
            it.1.sources().iter().any(|it| Path::new(it).file_name() == file)
        };
        let all = || document.designs.iter().filter(|_| design.is_empty());
        let found = all().find(is_it).or_else(|| all().find(has_file));
        let missing = [design, name, operation].into_iter().find(|it| !it.is_empty());
        let refusal = || {
            format!("the trace is of {}, which the project lacks", missing.unwrap_or("a program"))
        };
        Ok(Runner { network: *network, ..Runner::of(found.ok_or_else(refusal)?.0.clone()) })
    }

    /// What a simulator is to follow.
    pub fn into_lead(self) -> Lead {
        Lead::Saved(Script { cues: self.steps, repeats_from: self.repeats_from }, self.check)
    }
}
