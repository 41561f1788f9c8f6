//! Taking designs and operations from sources.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_core::source::Diagnostic;
use tenon_lang::{c, verilog};
use tenon_project::document::{Design, Document, Operation, Table};
use tenon_project::elaborate::c_options;
use tenon_project::{import, repository};

use super::analysis::general;
use super::files::welcome;
use super::{Event, Job, Session};

/// What was found in a source.
pub enum Found {
    /// A project, and the folder that it lies in.
    Design(Box<Document>, PathBuf),
    /// The operations of the design of this name.
    Operations(String, Table<Operation>),
}

/// A source that is being read.
pub type Reading = Job<Result<Found, Vec<Diagnostic>>>;

pub fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// A project with the designs of the source `file`, that lies in the same folder.
pub fn designs_of(file: &Path, options: c::Options) -> Result<Document, Vec<Diagnostic>> {
    let (files, folder) = ([file.to_owned()], file.parent().unwrap_or(Path::new(".")));
    if has_extension(file, "lus") {
        import::lustre(&files, None, folder)
    } else if has_extension(file, "bip") {
        import::bip(&files, None)
    } else if verilog::is_source(file) {
        let c::Options { include, defines, .. } = options;
        import::verilog(
            &files,
            &verilog::Options { include, defines, ..Default::default() },
            None,
            folder,
        )
    } else {
        import::import(&files, &options, folder)
    }
}

/// The project that `file` opens as, if it is a source. Verilog and Lustre open even with faults,
/// which can then be mended; and Yosys is too slow to wait for.
pub fn project_around(file: &Path) -> Result<Option<Document>, Vec<Diagnostic>> {
    if has_extension(file, "c") {
        return designs_of(file, c::Options::default()).map(Some);
    }
    let nodes = has_extension(file, "lus").then(|| designs_of(file, c::Options::default()));
    Ok(nodes.and_then(Result::ok).or_else(|| import::project_beside(file)))
}

impl Session {
    /// Starts making designs of the source file `path`.
    pub fn import(&mut self, path: PathBuf) {
        let options = c_options(self.document(), &self.options());
        self.reading = Some(Job::start(&self.wake, move || {
            let folder = path.parent().unwrap_or(Path::new(".")).to_owned();
            let imported = designs_of(&path, options.map_err(|it| vec![it])?)?;
            // The settings that it was read with are those of the project.
            Ok(Found::Design(Document { settings: Default::default(), ..imported }.into(), folder))
        }));
    }

    /// Copies a design of a repository into the project, and returns its name there.
    pub fn fetch(&mut self, entry: &repository::Entry) -> Result<String, String> {
        self.change(None, |document, folder| {
            welcome(document, |it| repository::fetch(entry, it, folder))
        })
    }

    /// Starts taking operations from the functions in the sources of `design`.
    pub fn read_operations(&mut self, design: String) -> Result<(), String> {
        self.save_sources()?;
        let sources = self.document().designs.get(&design).map_or(&[][..], |it| it.sources());
        let files: Vec<_> = sources.iter().map(|source| self.folder().join(source)).collect();
        let options = c_options(self.document(), &self.options());
        self.reading = Some(Job::start(&self.wake, move || {
            let found = import::operations_from_c(&files, &options.map_err(|it| vec![it])?)?;
            Ok(Found::Operations(design, found))
        }));
        Ok(())
    }

    /// Whether a source is being read into the document.
    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// Puts what has been read into the document.
    pub(super) fn finish_reading(&mut self) -> Option<Event> {
        if self.is_moving() {
            return None;
        }
        let found = Job::finish(&mut self.reading)?.map_err(general).flatten();
        Some(Event::Read(found.and_then(|found| {
            let taken = self.change(None, |document, folder| match found {
                Found::Design(incoming, from) => {
                    welcome(document, |it| repository::adopt(&incoming, &from, it, folder))
                }
                Found::Operations(name, operations) => {
                    let design = document.designs.get_mut(&name).ok_or("the design is gone")?;
                    merge(Arc::make_mut(design), operations);
                    Ok(name)
                }
            });
            taken.map_err(general)
        })))
    }
}

/// Adds the operations of new functions, and renews those that say nothing but their ports.
fn merge(design: &mut Design, found: Table<Operation>) {
    for (function, operation) in found {
        let calls =
            |(name, it): &(&String, &Operation)| **name == function || it.function == function;
        let is_bare = |(_, it): (_, &Operation)| {
            *it == Operation {
                inputs: it.inputs.clone(),
                outputs: it.outputs.clone(),
                ..Default::default()
            }
        };
        if design.operations.iter().find(calls).is_none_or(is_bare) {
            design.operations.insert(function, operation);
        }
    }
}
