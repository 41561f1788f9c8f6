//! From the files on the command line to a model.

use std::path::{Path, PathBuf};

use tenon_core::source::Diagnostic;
use tenon_core::system::Model;
use tenon_lang::{bip, c, lustre, verilog};
use tenon_project::document::Document;
use tenon_project::{elaborate, import, store};

use super::Failure;
use super::arguments::Reading;
use crate::report::Locator;

/// What kind of input some files are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Project,
    C,
    Bip,
    Lustre,
    Verilog,
}

impl Language {
    const EXTENSIONS: &[(&str, Self)] = &[
        ("tenon", Self::Project),
        ("c", Self::C),
        ("i", Self::C),
        ("bip", Self::Bip),
        ("lus", Self::Lustre),
        ("v", Self::Verilog),
        ("sv", Self::Verilog),
    ];

    /// The language that all of `files` are in.
    pub fn of(files: &[PathBuf]) -> Result<Self, Failure> {
        let languages = files.iter().map(|it| Self::of_one(it)).collect::<Result<Vec<_>, _>>()?;
        match languages[..] {
            [only] => Ok(only),
            [first, ..] if first != Self::Project && languages.iter().all(|&it| it == first) => {
                Ok(first)
            }
            _ => Err(Failure::Usage("give one project, or source files of one language".into())),
        }
    }

    fn of_one(file: &Path) -> Result<Self, Failure> {
        let extension = file.extension().unwrap_or_default();
        let known = Self::EXTENSIONS.iter().find(|it| extension.eq_ignore_ascii_case(it.0));
        known.map(|it| it.1).ok_or_else(|| {
            let all: Vec<_> = Self::EXTENSIONS.iter().map(|it| format!(".{}", it.0)).collect();
            Failure::Usage(format!("{}: Tenon reads {} files", file.display(), all.join(", ")))
        })
    }
}

impl Reading {
    /// The meaning of `files`.
    pub fn model(&self, files: &[PathBuf]) -> Result<Model, Failure> {
        let model = match Language::of(files)? {
            Language::Project => {
                let (document, options) = self.project(&files[0])?;
                elaborate::elaborate(&document, &options)
            }
            Language::C => c::model(files, &self.c_options()?, self.top.as_deref()),
            Language::Bip => bip::model(files, self.top.as_deref()),
            Language::Lustre => lustre::model(files, self.top.as_deref()),
            Language::Verilog => {
                verilog::model(files, &self.verilog_options(), self.top.as_deref())
            }
        };
        model.map_err(|faults| Failure::in_file(&files[0], faults))
    }

    /// As [`Self::model`], for a command that works on one system. A project's own top is meant if
    /// that runs and no other is named.
    pub fn system(&self, files: &[PathBuf]) -> Result<Model, Failure> {
        if Language::of(files)? != Language::Project {
            return self.model(files);
        }
        let (document, mut options) = self.project(&files[0])?;
        if document.designs.get(&document.top).is_some_and(|it| it.has_ports()) {
            options.top.get_or_insert(document.top.clone());
        }
        elaborate::elaborate(&document, &options).map_err(|it| Failure::in_file(&files[0], it))
    }

    /// The project in `files`, or one that is made of these sources and lies in `folder`.
    pub fn document(&self, files: &[PathBuf], folder: &Path) -> Result<Document, Failure> {
        let top = self.top.as_deref();
        let document = match Language::of(files)? {
            Language::Project => return Ok(self.project(&files[0])?.0),
            Language::Bip => import::bip(files, top),
            Language::Verilog => import::verilog(files, &self.verilog_options(), top, folder),
            Language::Lustre => import::lustre(files, top, folder),
            Language::C => import::import(files, &self.c_options()?, folder),
        };
        document.map_err(|faults| Failure::in_file(&files[0], faults))
    }

    /// How to elaborate the project that is, or lies beside, `file`.
    pub fn options(&self, file: &Path) -> elaborate::Options {
        let Self { top, target, include, defines } = self.clone();
        let folder = file.parent().unwrap_or(file).to_owned();
        elaborate::Options { folder, top, target, include, defines }
    }

    /// The project in `file`, and how to elaborate it.
    pub fn project(&self, file: &Path) -> Result<(Document, elaborate::Options), Failure> {
        let document = store::load(file).map_err(|fault| Failure::in_file(file, vec![fault]))?;
        Ok((document, self.options(file)))
    }

    /// How to read Verilog that is in no project.
    pub fn verilog_options(&self) -> verilog::Options {
        let (include, defines) = (self.include.clone(), self.defines.clone());
        verilog::Options { include, defines, ..verilog::Options::default() }
    }

    /// How to read C that is in no project.
    pub fn c_options(&self) -> Result<c::Options, Failure> {
        let target = self.target.as_deref().map(str::parse).transpose().map_err(Failure::Usage)?;
        let (include, defines) = (self.include.clone(), self.defines.clone());
        Ok(c::Options { target: target.unwrap_or_default(), include, defines })
    }
}

impl Failure {
    /// Faults that were found by reading `file`.
    pub fn in_file(file: &Path, faults: Vec<Diagnostic>) -> Self {
        Self::Input(faults, Locator::new(file))
    }
}
