//! Import and export keep the states and the steps of seeded random systems.

mod drawn;
mod written;

use std::collections::BTreeSet;

use fastrand::Rng;
use tenon_core::system::Model;
use tenon_project::document::Document;
use tenon_project::{elaborate, export, import, store};

use crate::states::Space;
use crate::support::Folder;

const SEEDS: u64 = 60;

/// A state space, in the names that an export would give it.
#[derive(Debug, PartialEq)]
struct Graph {
    variables: Vec<String>,
    starts: BTreeSet<String>,
    steps: BTreeSet<(String, String, String)>,
}

impl Graph {
    fn of(model: Model) -> Self {
        let space = Space::of(model);
        let states = Vec::from_iter(space.states.iter().map(|it| format!("{it:?}")));
        // A broadcast may be one action or one for each set of ports, so these are left out.
        let actions = space.actions.iter().flat_map(|it| it.split('(').next());
        let actions = Vec::from_iter(actions.map(plain));
        let steps = space.steps.iter();
        Self {
            variables: space.variables.iter().map(|it| plain(it)).collect(),
            starts: states[..space.starts].iter().cloned().collect(),
            steps: steps
                .map(|it| {
                    (states[it.from].clone(), actions[it.action].clone(), states[it.to].clone())
                })
                .collect(),
        }
    }

    fn of_file(folder: &Folder, name: &str) -> Self {
        Self::of(tenon_lang::bip::model(&[folder.path(name)], None).expect("a package"))
    }

    fn of_project(document: &Document) -> Self {
        let options = elaborate::Options { top: Some(document.top.clone()), ..<_>::default() };
        Self::of(elaborate::elaborate(document, &options).expect("a project"))
    }
}

/// `name` without what an export changes: `c[1]` becomes `c_1`, and a keyword gets a `_`.
fn plain(name: &str) -> String {
    name.replace(['[', ']', '_'], "")
}

/// The project that is imported from the file `name`, once it has been saved and opened.
fn imported(folder: &Folder, name: &str) -> Document {
    let document = import::bip(&[folder.path(name)], None).expect("an import");
    store::parse(&store::to_text(&document), "p.tenon".as_ref()).expect("a project")
}

/// Exports `document` and imports it again. `source` is what it was made from.
fn assert_survives(document: &Document, expected: &Graph, source: &str) {
    let text = export::bip(document, None, "out").expect("an export").text;
    let folder = Folder::with(&[("out.bip", &text)]);
    assert!(Graph::of_file(&folder, "out.bip") == *expected, "{source}\nis exported as\n{text}");
    let again = Graph::of_project(&imported(&folder, "out.bip"));
    assert!(again == *expected, "{source}\nchanges when this is imported:\n{text}");
}

/// Checks that the systems were not all trivial.
fn assert_lively(steps: &[usize]) {
    assert!(steps.iter().filter(|&&it| it > 30).count() > steps.len() / 3, "{steps:?}");
}

#[test]
fn a_bip_file_keeps_its_states_through_import_and_export() {
    let steps = (0..SEEDS).map(|seed| {
        let text = written::package(&mut Rng::with_seed(seed));
        let folder = Folder::with(&[("p.bip", &text)]);
        let (expected, document) = (Graph::of_file(&folder, "p.bip"), imported(&folder, "p.bip"));
        assert!(Graph::of_project(&document) == expected, "{text}\nchanges when it is imported");
        assert_survives(&document, &expected, &text);
        expected.steps.len()
    });
    assert_lively(&Vec::from_iter(steps));
}

#[test]
fn a_drawing_keeps_its_states_through_export_and_import() {
    let steps = (0..SEEDS).map(|seed| {
        let text = drawn::project(&mut Rng::with_seed(seed)).to_string();
        let document = store::parse(&text, "p.tenon".as_ref()).expect("a project");
        let expected = Graph::of_project(&document);
        assert_survives(&document, &expected, &text);
        expected.steps.len()
    });
    assert_lively(&Vec::from_iter(steps));
}
