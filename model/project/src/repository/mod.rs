//! Repositories: folders of project files, whose designs can be fetched into any project.

mod clipboard;
mod transfer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use clipboard::{Home, copy, paste};
use rustc_hash::FxHashMap;
use tenon_core::source::Diagnostic;
pub use transfer::{adopt, deposit, fetch};

use crate::document::{Design, Document};
use crate::store;

/// A design on offer.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name of the design.
    pub name: String,
    /// That name, with its folder if the shelf has another design of the name.
    pub title: String,
    document: Arc<Document>,
    folder: PathBuf,
}

impl Entry {
    /// The design.
    pub fn design(&self) -> &Design {
        &self.document.designs[&self.name]
    }
}

/// The designs of some files.
#[derive(Clone, Debug)]
pub struct Shelf {
    /// What to call them.
    pub name: String,
    /// The designs, by title.
    pub entries: Vec<Entry>,
}

/// Shelves of designs, on which each design appears once.
#[derive(Clone, Debug, Default)]
pub struct Repository {
    shelves: Vec<Shelf>,
    faults: Vec<Diagnostic>,
    known: FxHashMap<String, Vec<Arc<Design>>>,
}

impl Repository {
    /// Adds the designs of `files` that are not on offer yet.
    pub fn add_shelf(&mut self, name: &str, files: &[PathBuf]) {
        let mut entries = vec![];
        let mut versions = FxHashMap::<String, usize>::default();
        for file in files {
            let Ok(document) = store::load(file).map(Arc::new).map_err(|it| self.faults.push(it))
            else {
                continue;
            };
            let folder = file.parent().unwrap_or(file);
            for (name, design) in &document.designs {
                let known = self.known.entry(name.clone()).or_default();
                // A design with a file of its own may differ from its namesake in its sources.
                if known.contains(design) && *name != document.top {
                    continue;
                }
                known.push(design.clone());
                let version = versions.entry(name.clone()).or_default();
                *version += 1;
                let title = match (*version, folder.file_name()) {
                    (2.., Some(folder)) => format!("{name} ({})", folder.display()),
                    _ => name.clone(),
                };
                entries.push(Entry {
                    name: name.clone(),
                    title,
                    document: document.clone(),
                    folder: folder.to_owned(),
                });
            }
        }
        entries.sort_by_cached_key(|entry| entry.title.to_lowercase());
        self.shelves.push(Shelf { name: name.to_owned(), entries });
    }

    /// The shelves, in the order in which they were added.
    pub fn shelves(&self) -> &[Shelf] {
        &self.shelves
    }

    /// Why some files could not be read.
    pub fn faults(&self) -> &[Diagnostic] {
        &self.faults
    }
}

/// The project files in `folder` and below it, by name. Hidden folders and links to folders are
/// left out.
pub fn project_files(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (vec![], vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                pending.extend((!is_hidden).then(|| entry.path()));
            } else if entry.path().extension().is_some_and(|it| it == "tenon") {
                files.push(entry.path());
            }
        }
    }
    files.sort_by_cached_key(|file| file.with_extension(""));
    files
}

/// Whether each word of `query` is in the name or description of a design, or in the name of one
/// of its operations, ports or contracts.
pub fn matches(name: &str, design: &Design, query: &str) -> bool {
    query.to_lowercase().split_whitespace().all(|word| {
        let members = design.operations.iter().flat_map(|(name, it)| {
            it.inputs.keys().chain(it.outputs.keys()).chain(it.contracts.keys()).chain([name])
        });
        let mut texts = members.map(String::as_str).chain([name, &design.description]);
        texts.any(|text| text.to_lowercase().contains(word))
    })
}

#[cfg(test)]
mod tests;
