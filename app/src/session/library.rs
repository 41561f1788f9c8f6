//! What a user can start from: the samples, and the repositories of designs.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use tempfile::TempDir;
use tenon_project::document::Document;
use tenon_project::repository::{self, Repository};
use tenon_project::store;

use super::files::scratch;

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/repository");
static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../samples");

/// A project that is built into the program.
pub struct Sample {
    /// The name of its file, without the extension.
    pub name: String,
    /// The description of its top design.
    pub description: String,
    /// A copy of its file, which lasts as long as the library.
    pub file: PathBuf,
}

/// The built-in files, unpacked, and the user's own repository.
pub struct Library {
    /// The samples, by name.
    pub samples: Vec<Sample>,
    /// All designs on offer.
    pub repository: Repository,
    own: PathBuf,
    unpacked: TempDir,
}

impl Library {
    /// Reads the built-in designs, and the user's from the folder `own`.
    pub fn open(own: PathBuf) -> Result<Self, String> {
        let unpacked = scratch()?;
        for (name, files) in [("starter", &STARTER), ("samples", &SAMPLES)] {
            let folder = unpacked.path().join(name);
            let written = std::fs::create_dir(&folder).and_then(|()| files.extract(&folder));
            written.map_err(|error| format!("cannot unpack the {name}: {error}"))?;
        }
        let files = repository::project_files(&unpacked.path().join("samples"));
        let sample = |file: PathBuf| {
            let document = store::load(&file).map_err(|fault| fault.message)?;
            let top = document.designs.get(&document.top);
            let description = top.map(|top| top.description.clone()).unwrap_or_default();
            let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Ok(Sample { name, description, file })
        };
        let samples = files.into_iter().map(sample).collect::<Result<_, String>>()?;
        let mut library = Self { samples, repository: Repository::default(), own, unpacked };
        library.rescan();
        Ok(library)
    }

    /// Reads the repositories again.
    pub fn rescan(&mut self) {
        let mut repository = Repository::default();
        repository.add_shelf("My repository", &repository::project_files(&self.own));
        let starter = repository::project_files(&self.unpacked.path().join("starter"));
        repository.add_shelf("Built in", &starter);
        for sample in &self.samples {
            repository
                .add_shelf(&format!("Sample {}", sample.name), std::slice::from_ref(&sample.file));
        }
        self.repository = repository;
    }

    /// Puts a design of the project in `folder` into the user's repository, and returns its file.
    pub fn deposit(
        &mut self,
        document: &Document,
        folder: &Path,
        design: &str,
    ) -> Result<PathBuf, String> {
        let file = repository::deposit(document, folder, design, &self.own)?;
        self.rescan();
        Ok(file)
    }
}
