//! Copies of sources in which unsaved text stands in for the files.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tenon_core::source::read_text;

use super::bundle::{reached, resolve};
use crate::document::Document;

/// A folder that takes the place of the root of the file system.
pub struct Shadow<'a> {
    /// That folder.
    pub root: &'a Path,
    /// The unsaved texts, by canonical path.
    pub drafts: &'a HashMap<PathBuf, Arc<String>>,
}

impl Shadow<'_> {
    /// Where the copy of the absolute `path` is.
    pub fn of(&self, path: &Path) -> PathBuf {
        let path = resolve(path, "");
        let inside = path.components().filter(|it| matches!(it, Component::Normal(_)));
        self.root.join(inside.collect::<PathBuf>())
    }

    /// Copies `sources` and all that they bring in.
    pub fn copy(&self, sources: Vec<PathBuf>, include: &[PathBuf]) -> io::Result<()> {
        let draft = |file: &Path| self.drafts.get(&file.canonicalize().ok()?);
        let read = |file: &Path| match draft(file) {
            Some(text) => text.to_string(),
            None => read_text(file).unwrap_or_default(),
        };
        for file in reached(sources, include, read) {
            let copy = self.of(&file);
            fs::create_dir_all(copy.parent().unwrap_or(self.root))?;
            match draft(&file) {
                Some(text) => fs::write(copy, text.as_bytes())?,
                None => fs::write(copy, fs::read(file)?)?,
            }
        }
        Ok(())
    }

    /// Copies the sources of `document`, which lies in `folder`, and returns it with their paths.
    pub fn project(&self, document: &Document, folder: &Path) -> io::Result<Document> {
        let resolved =
            |paths: &[String]| Vec::from_iter(paths.iter().map(|it| resolve(folder, it)));
        let redirect = |path: &mut String| {
            if Path::new(path).is_absolute() {
                *path = self.of(Path::new(path)).to_string_lossy().into_owned();
            }
        };
        let (mut copy, include) = (document.clone(), resolved(&document.settings.include));
        for folder in include.iter().map(PathBuf::as_path).chain([folder]).filter(|it| it.is_dir())
        {
            fs::create_dir_all(self.of(folder))?;
        }
        copy.settings.include.iter_mut().for_each(redirect);
        for design in copy.designs.values_mut().filter(|it| !it.sources().is_empty()) {
            self.copy(resolved(design.sources()), &include)?;
            Arc::make_mut(design).sources_mut().iter_mut().for_each(redirect);
        }
        Ok(copy)
    }
}
