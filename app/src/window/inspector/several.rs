//! The inspector of a selection of several things.

use egui::Ui;
use egui_phosphor::regular as icons;

use super::shared;
use crate::window::command::Command;
use crate::window::view::View;
use crate::window::widgets::{self, action, section};

pub fn show(ui: &mut Ui, view: &mut View) {
    let selected = view.focus.selected();
    let title = widgets::strong(format!("{} things selected", selected.len()));
    ui.horizontal(|ui| (ui.label(widgets::glyph(icons::SELECTION_ALL)), ui.label(title)));
    ui.horizontal_wrapped(|ui| {
        for (icon, name, command) in [
            (icons::BOUNDING_BOX, "Group them", Command::Group),
            (icons::COPY, "Duplicate them", Command::Duplicate),
            (icons::TRASH, "Delete them", Command::Delete),
        ] {
            if view.allows(command)
                && action(ui, icon, name).on_hover_text(command.shortcut_text(ui.ctx())).clicked()
            {
                view.send(command);
            }
        }
    });
    section(ui, "Click one to edit it", None);
    shared::links(ui, view, (selected.len(), "selected"), |index| {
        let place = &selected[index];
        let own = tenon_core::source::Place {
            keys: place.keys.iter().skip(2).cloned().collect(),
            range: None,
        };
        (place.clone(), widgets::origin_text(&own.into()))
    });
}
