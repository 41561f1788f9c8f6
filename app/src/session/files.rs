//! Where a project lives, and getting it there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tempfile::TempDir;
use tenon_core::source::{Diagnostic, Position, read_text};
use tenon_project::document::Implementation::Lustre;
use tenon_project::document::{Design, Document};
use tenon_project::edit::{self, Edit, History, place};
use tenon_project::store;

use super::reading::project_around;
use super::{Session, Sources, Wake};

/// The folder that the paths of a document start from.
pub enum Home {
    /// A project that has no file yet, with a name to propose for it.
    Scratch(TempDir, String),
    /// A project that has no file yet, made for this source file and lying beside it.
    Beside(PathBuf),
    /// A project file, with its text as it was last read or written.
    File(PathBuf, String),
}

impl Session {
    /// A project with one empty composite.
    pub fn blank(wake: Wake) -> Result<Self, String> {
        Ok(Self::new(blank()?, Home::Scratch(scratch()?, "untitled".into()), wake))
    }

    /// The project in the file `path`, or a new project around the source in it.
    pub fn open(path: &Path, wake: Wake) -> Result<Self, Vec<Diagnostic>> {
        let unreadable = |error| {
            let start = Position::at_offset(path.into(), "", 0);
            vec![Diagnostic::new(start, format!("cannot read the file: {error}"))]
        };
        let text = read_text(path).map_err(unreadable)?;
        let file = std::path::absolute(path).map_err(unreadable)?;
        if let Some(document) = project_around(&file)? {
            return Ok(Self::new(document, Home::Beside(file), wake));
        }
        let document = store::parse(&text, &file).map_err(|fault| vec![fault])?;
        Ok(Self::new(document, Home::File(file, text), wake))
    }

    /// A project that starts as a copy of the one in the file `path`.
    pub fn copy_of(path: &Path, wake: Wake) -> Result<Self, String> {
        let document = store::load(path).map_err(|fault| fault.message)?;
        let (folder, name) = (scratch()?, stem(path));
        let document = store::carry(&document, folder_of(path), folder.path(), &name)
            .map_err(|error| format!("cannot copy the sources: {error}"))?;
        Ok(Self::new(document, Home::Scratch(folder, name), wake))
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
        matches!(self.home, Home::Beside(_)) && !self.is_edited() && self.sources.is_modified()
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

    /// Saves the project and its sources in place, unless another program has changed them.
    pub fn save(&mut self) -> Result<(), String> {
        let Home::File(file, known) = &self.home else { return Err("it has no file yet".into()) };
        if read_text(file).is_ok_and(|text| text != *known) {
            return Err(format!(
                "{} was changed by another program; use Save as to keep both, or to replace it",
                file.display()
            ));
        }
        self.save_as(&file.clone())
    }

    /// Saves the project as `file`, with copies of its sources if that is in another folder.
    pub fn save_as(&mut self, file: &Path) -> Result<(), String> {
        let fault = |error| format!("cannot save {}: {error}", file.display());
        let file = std::path::absolute(file).map_err(fault)?;
        self.save_sources()?;
        let moves = folder_of(&file).canonicalize().ok() != self.folder().canonicalize().ok();
        let document = store::carry(self.document(), self.folder(), folder_of(&file), &stem(&file));
        let document = document.map_err(fault)?;
        store::save(&document, &file).map_err(fault)?;
        self.home = Home::File(file, store::to_text(&document));
        if moves {
            // Undo must not bring back paths that lead nowhere from the new folder.
            let paths = |it: &Document| {
                let sources = it.designs.values().flat_map(|design| design.sources());
                sources.chain(&it.settings.include).cloned().collect::<Vec<_>>()
            };
            let carried = paths(&document);
            if !self.history.states().flat_map(paths).all(|path| carried.contains(&path)) {
                self.history = History::new(document);
            }
            self.sources = Sources::default();
            self.reread();
        }
        self.history.end_gesture();
        self.saved = Some(self.document().clone());
        Ok(())
    }

    /// Saves one open source; `overwrite` says whether even over an outside change.
    pub fn save_source(&mut self, path: &Path, overwrite: bool) -> Result<(), String> {
        self.sources.save(path, overwrite)?;
        if matches!(self.home, Home::Scratch(..)) {
            self.saved = None;
        }
        self.invalidate();
        Ok(())
    }

    /// Saves every source that has unsaved changes.
    pub fn save_sources(&mut self) -> Result<(), String> {
        let modified = self.sources.open().iter().filter(|(_, source)| source.is_modified());
        let paths: Vec<_> = modified.map(|(path, _)| path.clone()).collect();
        paths.iter().try_for_each(|path| self.save_source(path, false))
    }
}

fn blank() -> Result<Document, String> {
    let mut document = Document { top: "System".into(), ..Document::default() };
    let system = json!({"operations": {"run": {}}, "implementation": {"composite": {}}});
    edit::apply(&mut document, &Edit::Set(place::design("System"), system))?;
    Ok(document)
}

/// Adds a design by `add`, which returns its name. One that can only run takes the place of
/// the empty composite of a new project, which could not use it and would keep it from being verified.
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

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
