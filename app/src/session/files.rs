//! Where a project lives, and opening one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tempfile::TempDir;
use tenon_core::source::{Diagnostic, Position};
use tenon_project::document::Implementation::Lustre;
use tenon_project::document::{Design, Document};
use tenon_project::edit::{self, Edit, place};
use tenon_project::store;

use super::reading::project_around;
use super::sources::read_exactly;
use super::{Session, Wake};

/// The folder that the paths of a document start from.
pub enum Home {
    /// A project that has no file yet, with a name to propose for it.
    Scratch(Arc<TempDir>, String),
    /// A project that has no file yet, made for this source file and lying beside it.
    Beside(PathBuf),
    /// A project file, with its text as it was last read or written.
    File(PathBuf, Arc<String>),
}

impl Session {
    /// A project with one empty composite.
    pub fn blank(wake: Wake) -> Result<Self, String> {
        Ok(Self::new(blank()?, Home::Scratch(scratch()?.into(), "untitled".into()), wake))
    }

    /// The project in the file `path`, or a new project around the source in it.
    pub fn open(path: &Path, wake: Wake) -> Result<Self, Vec<Diagnostic>> {
        let unreadable = |error| {
            let start = Position::at_offset(path.into(), "", 0);
            vec![Diagnostic::new(start, format!("cannot read the file: {error}"))]
        };
        let text = read_exactly(path).map_err(unreadable)?;
        let file = std::path::absolute(path).map_err(unreadable)?;
        if let Some(document) = project_around(&file)? {
            return Ok(Self::new(document, Home::Beside(file), wake));
        }
        let document = parse(&text, &file).map_err(|fault| vec![fault])?;
        Ok(Self::new(document, Home::File(file, text), wake))
    }

    /// A project that starts as a copy of the one in the file `path`.
    pub fn copy_of(path: &Path, wake: Wake) -> Result<Self, String> {
        let document = store::load(path).map_err(|fault| fault.message)?;
        let (folder, name) = (scratch()?, stem(path));
        let document = store::carry(&document, folder_of(path), folder.path(), &name)
            .map_err(|error| format!("cannot copy the sources: {error}"))?;
        Ok(Self::new(document, Home::Scratch(folder.into(), name), wake))
    }

    /// Its file, once it has one.
    pub fn file(&self) -> Option<&Path> {
        match &self.home {
            Home::Scratch(..) | Home::Beside(_) => None,
            Home::File(file, _) => Some(file),
        }
    }

    /// The file that it was opened from, which is its own or a source.
    pub fn opened_file(&self) -> Option<&Path> {
        match &self.home {
            Home::Scratch(..) => None,
            Home::File(file, _) | Home::Beside(file) => Some(file),
        }
    }

    /// Whether it was opened from a source, and only sources have changed since.
    pub fn is_only_sources(&self) -> bool {
        matches!(self.home, Home::Beside(_)) && !self.is_edited() && self.is_dirty()
    }

    /// The name of its file, without the extension.
    pub fn name(&self) -> String {
        match &self.home {
            Home::Scratch(_, name) => name.clone(),
            Home::File(file, _) | Home::Beside(file) => stem(file),
        }
    }

    /// The folder of its sources.
    pub fn folder(&self) -> &Path {
        match &self.home {
            Home::Scratch(folder, _) => folder.path(),
            Home::File(file, _) | Home::Beside(file) => folder_of(file),
        }
    }
}

fn blank() -> Result<Document, String> {
    let mut document = Document { top: "System".into(), ..Document::default() };
    let system = json!({"operations": {"run": {}}, "implementation": {"composite": {}}});
    edit::apply(&mut document, &Edit::Set(place::design("System"), system))?;
    Ok(document)
}

/// What is read of `document`. While the composite of a new project is still empty, it does not
/// keep the designs that are being written for it from being verified.
pub fn without_blank(document: &Arc<Document>) -> Arc<Document> {
    let top = &document.top;
    let is_blank = blank().is_ok_and(|it| it.designs.get(&it.top) == document.designs.get(top));
    let instances = document.designs.values().filter_map(|it| it.instances());
    let is_used = || instances.flat_map(|it| it.values()).any(|it| it.design == *top);
    match document.designs.keys().find(|it| *it != top) {
        Some(other) if is_blank && !is_used() => {
            let mut rest = Document { top: other.clone(), ..Document::clone(document) };
            rest.designs.shift_remove(top);
            rest.into()
        }
        _ => document.clone(),
    }
}

/// Adds a design by `add`, which returns its name. One that can only run takes the place of
/// the empty composite of a new project, which could not use it.
/// A system becomes the top design in place of one that it could contain.
pub fn welcome(
    document: &mut Document,
    add: impl FnOnce(&mut Document) -> Result<String, String>,
) -> Result<String, String> {
    let (was_blank, name) = (*document == blank()?, add(document)?);
    let [top, new] = [&document.top, &name].map(|it| document.designs.get(it));
    // Lustre can be called too.
    let only_runs =
        |it: &Arc<Design>| it.is_running() && !matches!(it.implementation, Some(Lustre(_)));
    if was_blank && new.is_some_and(only_runs) {
        let empty = std::mem::replace(&mut document.top, name.clone());
        document.designs.shift_remove(&empty);
    } else if top.is_some_and(|it| it.lane().is_some())
        && new.is_some_and(|it| it.system().is_some())
    {
        document.top.clone_from(&name);
    }
    Ok(name)
}

/// A folder that is removed when it is dropped.
pub fn scratch() -> Result<TempDir, String> {
    TempDir::with_prefix("tenon-").map_err(|error| format!("cannot make a scratch folder: {error}"))
}

/// Reads the text of the project `file`, which may start with a byte-order mark.
pub fn parse(text: &str, file: &Path) -> Result<Document, Diagnostic> {
    store::parse(text.strip_prefix('\u{feff}').unwrap_or(text), file)
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
