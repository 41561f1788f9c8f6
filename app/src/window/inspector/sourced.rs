//! The parts of the inspector for a design that has source files.

use std::path::Path;

use egui::{RichText, Ui};
use egui_phosphor::regular as icons;
use tenon_project::document::{Design, Implementation};
use tenon_project::edit::place;

use super::form::{self, labelled};
use super::picker;
use crate::window::fields;
use crate::window::message::{Build, Go};
use crate::window::view::View;
use crate::window::widgets::{self, action, hint, line, section};

/// The files of the implementation, its other fields, and what can be done with them.
pub fn implementation(ui: &mut Ui, view: &mut View, name: &str, design: &Design) {
    let (language, others) = match &design.implementation {
        Some(Implementation::C(it)) => {
            ("c", vec![("initialiser", ["Initialiser", "none"], &it.initialiser)])
        }
        Some(Implementation::Lustre(it)) => {
            ("lustre", vec![("node", ["Node", "the main node"], &it.node)])
        }
        Some(Implementation::Verilog(it)) => (
            "verilog",
            vec![
                ("module", ["Module", "the only top module"], &it.module),
                ("clock", ["Clock", "any"], &it.clock),
                ("reset", ["Reset", "none; or rst, !rst_n"], &it.reset),
            ],
        ),
        _ => return,
    };
    let place = place::design(name).child("implementation").child(language);
    section(ui, "Implementation", None);
    fields::faults(ui, view, &place);
    labelled(ui, "Sources", |ui| {
        let extensions = match language {
            "c" => &["c", "h"][..],
            "lustre" => &["lus"],
            _ => &["v", "sv", "svh", "vh"],
        };
        let fits = |file: &Path| {
            file.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))
        };
        picker::list(
            ui,
            view,
            (&place.child("sources"), ["Sources", "files"]),
            design.sources(),
            |view| files(view, fits),
        );
    });
    for (key, words, value) in others {
        form::text(ui, view, (&place, key), words, value);
    }
    ui.horizontal_wrapped(|ui| {
        let session = view.session;
        let listed = design.sources().iter().map(|source| session.folder().join(source));
        for file in listed.chain(session.included_files(name).iter().cloned()) {
            let label = format!("Edit {}", file.file_name().unwrap_or_default().display());
            if action(ui, icons::FILE_CODE, &label).clicked() {
                view.send(Go::Source(file));
            }
        }
        if language == "c" {
            let read = action(ui, icons::ARROWS_CLOCKWISE, "Read operations");
            if read.on_hover_text("Takes operations and their ports from the C functions").clicked()
            {
                view.send(Build::ReadOperations(name.to_owned()));
            }
        } else if language == "lustre" && design.is_running() {
            let add = action(ui, icons::PLUGS, "Make callable");
            if add
                .on_hover_text("Adds the operation step, so that a composite can call it")
                .clicked()
            {
                view.send(Build::AddStep(name.to_owned()));
            }
        }
    });
}

/// What `fits` in the folder of the project and in the folders there, by its relative path.
pub fn files(view: &View, fits: impl Fn(&Path) -> bool) -> Vec<String> {
    const MOST: usize = 1000;
    let within = |folder: &Path| {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."))
            .map(|it| it.path())
    };
    let folder = view.session.folder();
    let near: Vec<_> = within(folder).take(MOST).collect();
    let all = near
        .iter()
        .cloned()
        .chain(near.iter().flat_map(|it| within(it)))
        .take(MOST)
        .filter(|it| fits(it));
    let mut found: Vec<_> =
        all.filter_map(|it| Some(it.strip_prefix(folder).ok()?.to_str()?.to_owned())).collect();
    found.sort();
    found
}

/// The inputs and the outputs that the source declares.
pub fn signals(ui: &mut Ui, view: &View, name: &str) {
    let signals = view.session.signals(name).map_or(&[][..], AsRef::as_ref);
    if signals.is_empty() && !view.session.problems().is_empty() {
        section(ui, "Signals", None);
        return hint(ui, "They are listed once the source can be read.");
    }
    for (title, is_input) in [("Inputs", true), ("Outputs", false)] {
        let side: Vec<_> = signals.iter().filter(|it| it.is_input == is_input).collect();
        if !side.is_empty() {
            section(ui, title, None);
        }
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (_, signal) in
                super::pages::of_list(ui, view, &place::design(name).child(title), &side)
            {
                widgets::row(ui, &format!("{}: {}", signal.name, signal.ty), false, |ui| {
                    line(ui, RichText::new(&signal.name).monospace());
                    line(ui, RichText::new(&signal.ty).monospace().weak());
                });
            }
        });
    }
}
