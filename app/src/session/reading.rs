//! Taking designs and operations from C, in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_core::source::Diagnostic;
use tenon_project::document::{Design, Document, Operation, Table};
use tenon_project::elaborate::c_options;
use tenon_project::{import, repository};

use super::analysis::general;
use super::{Event, Job, Session};

/// What was found in C.
pub enum Found {
    /// A project of one design, and the folder that it lies in.
    Design(Box<Document>, PathBuf),
    /// The operations of the design of this name.
    Operations(String, Table<Operation>),
}

/// C that is being read.
pub type Reading = Job<Result<Found, Vec<Diagnostic>>>;

impl Session {
    /// Starts making a design of the C file `path`.
    pub fn import(&mut self, path: PathBuf) {
        let options = c_options(self.document(), &self.options());
        self.reading = Some(Job::start(&self.wake, move || {
            let folder = path.parent().unwrap_or(Path::new(".")).to_owned();
            let imported = import::import(&[path], &options.map_err(|it| vec![it])?, &folder)?;
            // The settings that it was read with are those of the project.
            Ok(Found::Design(Document { settings: Default::default(), ..imported }.into(), folder))
        }));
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

    /// Puts what has been read into the document.
    pub(super) fn finish_reading(&mut self) -> Option<Event> {
        let found = Job::finish(&mut self.reading)?.map_err(general).flatten();
        Some(Event::Read(found.and_then(|found| {
            let taken = self.change(None, |document, folder| match found {
                Found::Design(incoming, from) => {
                    repository::adopt(&incoming, &from, document, folder)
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
