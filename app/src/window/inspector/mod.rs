//! The panel that edits whatever is selected.

mod assembly;
mod bridge;
mod contracts;
mod design;
pub mod form;
mod interaction;
mod machine;
mod object;
mod operation;
mod pages;
pub mod picker;
mod project;
mod several;
mod shared;
mod sourced;
mod system;
mod wiring;

use egui::{ScrollArea, Ui};
use tenon_core::source::Place;
use tenon_project::edit::Subject;
use tenon_project::edit::place::{self, Drawn};

pub use self::bridge::tables as bridge_tables;
use super::view::View;

/// Draws the inspector.
pub fn show(ui: &mut Ui, view: &mut View) {
    let selection = view.focus.selection.clone();
    let selection = selection.unwrap_or_else(|| place::design(view.focus.design()));
    ScrollArea::vertical().id_salt(&selection.keys).auto_shrink(false).show(ui, |ui| {
        egui::Frame::new().inner_margin(egui::Margin::symmetric(12, 8)).show(ui, |ui| {
            if view.focus.selected().len() > 1 {
                several::show(ui, view);
            } else if selected(ui, view, &selection).is_none() {
                project::show(ui, view);
            }
        });
    });
}

/// Draws nothing unless the selection is a design or a part of one.
fn selected(ui: &mut Ui, view: &mut View, selection: &Place) -> Option<()> {
    let (name, design) = view.document.designs.get_key_value(place::design_of(selection)?)?;
    match Subject::of(selection) {
        Subject::Instance(_, instance) => {
            assembly::instance(ui, view, name, instance)?;
            let used = &design.composite()?.instances.get(instance)?.design;
            if let Some(design) = view.document.designs.get(used) {
                ui.add_space(6.0);
                ui.separator();
                design::show(ui, view, used, design);
            }
            Some(())
        }
        Subject::Connector(_, connector) | Subject::Link(_, connector, _) => {
            assembly::connector(ui, view, name, connector)
        }
        Subject::Channel(_, index) => assembly::one_channel(ui, view, name, index),
        Subject::Drawn(_, Drawn::Place, key) => {
            machine::place(ui, view, name, design.machine()?, key)
        }
        Subject::Drawn(_, Drawn::Transition, key) => {
            machine::transition(ui, view, name, design.machine()?, key.parse().ok()?)
        }
        Subject::Drawn(_, Drawn::Member, key) => {
            system::member(ui, view, name, design.system()?, key)
        }
        Subject::Drawn(_, Drawn::Wire, key) => wiring::wire(ui, view, name, design.system()?, key),
        Subject::Drawn(_, Drawn::Pin, key) => wiring::pin(ui, view, name, design.system()?, key),
        Subject::Drawn(_, Drawn::Export, key) => {
            system::export(ui, view, name, design.system()?, key)
        }
        Subject::Drawn(_, Drawn::Interaction, key) | Subject::End(_, key, _) => {
            interaction::show(ui, view, name, design.system()?, key)
        }
        _ => {
            design::show(ui, view, name, design);
            Some(())
        }
    }
}
