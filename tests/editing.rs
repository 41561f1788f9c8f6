//! Edits of whole projects, without the window: what they keep, and what they refuse.

mod clipboard;
mod grouping;
mod random;
mod renaming;

use std::path::PathBuf;

use serde_json::Value;
use tenon_core::program::Kind;
use tenon_core::source::Place;
use tenon_project::document::Document;
use tenon_project::elaborate::{Options, elaborate};
use tenon_project::{repository, store};
use tenon_verifier::Plan;

use crate::support::in_repository;

/// A project, and how to read it.
#[derive(Clone)]
pub struct Project {
    pub document: Document,
    pub options: Options,
}

impl Project {
    pub fn at(file: &std::path::Path) -> Self {
        let folder = file.parent().expect("a folder").to_owned();
        Self {
            document: store::load(file).expect("a project file"),
            options: Options { folder, ..Options::default() },
        }
    }

    pub fn sample(name: &str) -> Self {
        Self::at(&in_repository(&format!("samples/{name}/{name}.tenon")))
    }

    pub fn of(json: Value) -> Self {
        Self {
            document: serde_json::from_value(json).expect("a project"),
            options: Options::default(),
        }
    }

    /// The keys of its checks, in no order, or its first problem.
    pub fn keys(&self) -> Result<Vec<String>, String> {
        let model =
            elaborate(&self.document, &self.options).map_err(|it| format!("{:?}", it[0]))?;
        let plan = Plan::new(model, &Kind::ALL);
        let mut keys: Vec<_> =
            plan.obligations().iter().map(|it| format!("{:?}", it.key)).collect();
        keys.sort();
        Ok(keys)
    }
}

/// The samples without their faulty twins, and the cases of composites.
pub fn projects() -> Vec<PathBuf> {
    let all = ["samples", "tests/xman/cases"]
        .map(|it| repository::project_files(&in_repository(it)))
        .concat();
    all.into_iter().filter(|it| !it.to_string_lossy().ends_with("-faulty.tenon")).collect()
}

/// The place at `path`, in which `@` stands for `implementation`.
pub fn at(path: &str) -> Place {
    Place {
        keys: path.replace('@', "implementation").split('/').map(str::to_owned).collect(),
        range: None,
    }
}

/// The places of the boxes with these `names` in `design`.
pub fn boxes(document: &Document, design: &str, names: &[&str]) -> Vec<Place> {
    let own = &document.designs[design];
    let kind = own.implementation.as_ref().expect("a drawn design").key();
    let table = |name: &str| match kind {
        "machine" => "places",
        _ if own.instances().expect("a design with instances").contains_key(name) => "instances",
        "system" => "interactions",
        _ => "connectors",
    };
    names
        .iter()
        .map(|name| at(&format!("designs/{design}/@/{kind}/{}/{name}", table(name))))
        .collect()
}
