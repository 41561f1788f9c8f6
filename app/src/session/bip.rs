//! BIP files: opening one as a project, and writing one.

use std::path::{Path, PathBuf};

use tenon_core::source::Diagnostic;
use tenon_project::document::Document;
use tenon_project::store::write_atomically;
use tenon_project::{export, import};

use super::analysis::general;
use super::files::Home;
use super::reading::has_extension;
use super::{Event, Job, Session, Wake};

/// A BIP file that is being made into a project.
pub struct Opening {
    /// The file.
    pub file: PathBuf,
    job: Option<Job<Result<Document, Vec<Diagnostic>>>>,
}

/// A file that is being written, and that gives what the user should be told.
pub type Writing = Job<Result<String, Vec<Diagnostic>>>;

impl Opening {
    /// Starts reading `file`, if it is in BIP.
    pub fn start(file: &Path, wake: &Wake) -> Option<Self> {
        let file = std::path::absolute(file).ok().filter(|it| has_extension(it, "bip"))?;
        let files = [file.clone()];
        Some(Self { file, job: Some(Job::start(wake, move || import::bip(&files, None))) })
    }

    /// The project, once it has been made. It has no file, so saving never touches the source.
    pub fn finish(&mut self, wake: &Wake) -> Option<Result<Session, Vec<Diagnostic>>> {
        let document = Job::finish(&mut self.job)?.map_err(general).flatten();
        Some(document.map(|it| Session::new(it, Home::Beside(self.file.clone()), wake.clone())))
    }
}

impl Session {
    /// A name for its export, which suits a package and is not that of a source beside it.
    pub fn export_name(&self) -> String {
        let name = package_name(&self.name());
        let is_taken = self.folder().join(&name).with_added_extension("bip").exists();
        name + if is_taken { "_export" } else { "" }
    }

    /// Starts writing `design` to `file` as BIP2.
    pub fn export_bip(&mut self, design: String, file: PathBuf) -> Result<(), String> {
        let source = self.opened_file().and_then(|it| it.canonicalize().ok());
        if source.is_some() && source == file.canonicalize().ok() {
            return Err(format!(
                "this project was made from {}; export to another file",
                file.display()
            ));
        }
        let document = self.document().clone();
        self.writing = Some(Job::start(&self.wake, move || {
            let package = package_name(&file.file_stem().unwrap_or_default().to_string_lossy());
            let exported = export::bip(&document, Some(&design), &package)?;
            write_atomically(&file, exported.text.as_bytes())
                .map_err(|error| general(format!("cannot write {}: {error}", file.display())))?;
            let omitted = match exported.omitted.len() {
                0 => String::new(),
                count => format!(
                    "; claims that BIP2 cannot express, and that are comments there: {count}"
                ),
            };
            Ok(format!("exported {design} to {}{omitted}", file.display()))
        }));
        Ok(())
    }

    pub(super) fn finish_writing(&mut self) -> Option<Event> {
        Some(Event::Exported(Job::finish(&mut self.writing)?.map_err(general).flatten()))
    }
}

pub(super) fn package_name(stem: &str) -> String {
    let name = stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    if name.starts_with(|it: char| it.is_ascii_alphabetic()) {
        name
    } else {
        format!("model_{name}")
    }
}
