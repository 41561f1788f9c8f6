//! The panel of designs and connectors to build from.

use std::collections::HashSet;

use egui::{Response, RichText, ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icons;
use tenon_project::document::{ConnectorKind, Design};
use tenon_project::edit::place;
use tenon_project::repository::{Repository, matches};

use crate::window::command::Command;
use crate::window::message::{Build, Go, NewDesign, Part};
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, hint, line, row, section};
use crate::window::{canvas, fields};

/// How many rows beyond those in sight are drawn, so that keys can reach them.
const NEAR: usize = 30;

/// The search, and which shelves are folded.
#[derive(Default)]
pub struct Shelves {
    query: String,
    folded: HashSet<String>,
}

impl Shelves {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, repository: &Repository) {
        let search = TextEdit::singleline(&mut self.query).margin(egui::vec2(6.0, 4.0));
        let search = search
            .prefix(widgets::glyph(icons::MAGNIFYING_GLASS).weak())
            .hint_text("Search designs");
        widgets::named(ui.add(search.desired_width(f32::INFINITY)), "Search designs");
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 0.0);
        ui.add_space(5.0);
        shapes(ui, view);
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.add_space(6.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.project(ui, view);
            for shelf in repository.shelves() {
                let entries = shelf.entries.iter();
                let found: Vec<_> =
                    entries.filter(|it| matches(&it.name, it.design(), &self.query)).collect();
                if found.is_empty() || !self.heading(ui, &shelf.name) {
                    continue;
                }
                for entry in found {
                    let name = format!("{} from {}", entry.title, shelf.name);
                    let response =
                        design_row(ui, &name, (&entry.title, entry.design()), false, |_| ());
                    offer(&response, view, || Part::Stocked(entry.clone()), |_, _| ());
                    if response.double_clicked() {
                        view.send(Build::Drop(Part::Stocked(entry.clone()), None));
                    }
                }
            }
            for fault in repository.faults() {
                let place = widgets::origin_text(&fault.origin);
                fields::fault_line(ui, &format!("{place}: {}", fault.message));
            }
            ui.add_space(8.0);
            hint(ui, "Drag a design to the canvas.");
        });
    }

    /// Returns whether the shelf is open.
    fn heading(&mut self, ui: &mut Ui, name: &str) -> bool {
        let open = !self.query.is_empty() || !self.folded.contains(name);
        ui.add_space(6.0);
        if widgets::folder(ui, name, open, palette(ui).weak).clicked() && !self.folded.remove(name)
        {
            self.folded.insert(name.to_owned());
        }
        open
    }

    fn project(&self, ui: &mut Ui, view: &mut View) {
        let buttons = |ui: &mut Ui| {
            egui::Popup::menu(&widgets::icon(ui, icons::PLUS, "New design")).show(|ui| {
                for (label, kind) in [
                    ("New design in C", NewDesign::C),
                    ("New design in Lustre", NewDesign::Lustre),
                    ("New abstract design", NewDesign::Abstract),
                    ("New composite", NewDesign::Composite),
                    ("New state machine", NewDesign::Machine),
                    ("New system", NewDesign::System),
                    ("New design in Verilog", NewDesign::Verilog),
                    ("New abstract hardware", NewDesign::Hardware),
                    ("New bridge", NewDesign::Bridge),
                ] {
                    if ui.button(label).clicked() {
                        view.send(Build::NewDesign(kind));
                    }
                }
                view.menu_item(ui, Command::Import);
            });
            view.tool(ui, icons::GEAR_SIX, Command::Settings);
        };
        widgets::split(ui, buttons, |ui| {
            drop(line(ui, widgets::strong("This project").size(12.0).weak()))
        });
        let found: Vec<_> =
            view.document.designs.iter().filter(|it| matches(it.0, it.1, &self.query)).collect();
        // Far down a long list, the rows that are out of sight only keep their room.
        let first = ((ui.clip_rect().top() - ui.cursor().top()) / widgets::ROW) as usize;
        let first = first.saturating_sub(NEAR).min(found.len());
        let end =
            found.len().min(first + 2 * NEAR + (ui.clip_rect().height() / widgets::ROW) as usize);
        ui.add_space(first as f32 * widgets::ROW);
        ui.skip_ahead_auto_ids(first);
        for &(name, design) in &found[first..end] {
            let place = place::design(name);
            let selected = view.focus.selection.as_ref() == Some(&place);
            let response =
                design_row(ui, &format!("Design {name}"), (name, design), selected, |ui| {
                    if view.session.problems_within(&place).next().is_some() {
                        ui.colored_label(palette(ui).bad, widgets::glyph(icons::WARNING_CIRCLE));
                    } else if let Some(status) = view.session.status_at(&place) {
                        widgets::badge(ui, status, name);
                    }
                });
            offer(
                &response,
                view,
                || Part::Own(name.clone()),
                |ui, view| {
                    if ui.button("Open").clicked() {
                        view.send(Go::Design(name.clone()));
                    }
                    for command in
                        [Command::Cut, Command::Copy, Command::Duplicate, Command::Delete]
                    {
                        if ui.button(command.declaration().label).clicked() {
                            view.send(Go::Select(Some(place.clone())));
                            view.send(command);
                        }
                    }
                    if ui.button("Deposit in my repository").clicked() {
                        view.send(Build::Deposit(name.clone()));
                    }
                },
            );
            if response.double_clicked() {
                view.send(Go::Design(name.clone()));
            } else if response.clicked() {
                view.send(Go::Select(Some(place)));
            }
        }
        ui.add_space((found.len() - end) as f32 * widgets::ROW);
    }
}

/// What can be drawn in the open design, other than instances.
fn shapes(ui: &mut Ui, view: &mut View) {
    let open = view.document.designs.get(view.focus.design());
    let top = ui.cursor().top();
    if open.is_some_and(|it| it.machine().is_some()) {
        section(ui, "Shapes", None);
        let response = row(ui, "New place", false, |ui| {
            ui.colored_label(palette(ui).accent, widgets::glyph(icons::CIRCLE));
            ui.add_space(5.0);
            line(ui, RichText::new("Place").size(12.0));
        });
        offer(&response, view, || Part::Place, |_, _| ());
        if response.double_clicked() {
            view.send(Build::Drop(Part::Place, None));
        }
        hint(ui, "Drag from the dot under a place to draw a transition.");
    } else if open.is_some_and(|it| it.system().is_some()) {
        section(ui, "Interactions and wires", None);
        hint(
            ui,
            "Drag from port to port for an interaction, and from pin to pin for a wire. Hardware meets software in a bridge.",
        );
    } else {
        section(ui, "Connectors", None);
        for pair in ConnectorKind::ALL.chunks(2) {
            ui.columns(2, |columns| {
                columns.iter_mut().zip(pair).for_each(|(ui, &kind)| connector(ui, view, kind));
            });
        }
    }
    // The designs below stay where they are, whatever is opened.
    ui.add_space((top + 4.25 * widgets::ROW - ui.cursor().top()).max(0.0));
}

fn connector(ui: &mut Ui, view: &mut View, kind: ConnectorKind) {
    let response = row(ui, &format!("New {}", kind.name()), false, |ui| {
        canvas::connector_icon(ui, kind);
        ui.add_space(5.0);
        line(ui, RichText::new(widgets::sentence(kind.name())).size(12.0));
    });
    let response = response.on_hover_text(widgets::purpose_of(kind));
    offer(&response, view, || Part::Connector(kind), |_, _| ());
    if response.double_clicked() {
        view.send(Build::Drop(Part::Connector(kind), None));
    }
}

fn design_row(
    ui: &mut Ui,
    label: &str,
    (name, design): (&str, &Design),
    selected: bool,
    mark: impl FnOnce(&mut Ui),
) -> Response {
    let (icon, kind) = widgets::kind_of(design);
    let response = row(ui, label, selected, |ui| {
        widgets::split(ui, mark, |ui| drop((ui.weak(widgets::glyph(icon)), line(ui, name))));
    });
    response.on_hover_ui(|ui| {
        ui.label(widgets::strong(name));
        ui.weak(if design.description.is_empty() { kind } else { &design.description });
        if design.has_ports() {
            ui.monospace(Vec::from_iter(design.port_names()).join(", "));
        }
        for (name, operation) in &design.operations {
            let [inputs, outputs] = [&operation.inputs, &operation.outputs]
                .map(|ports| ports.keys().cloned().collect::<Vec<_>>().join(", "));
            ui.monospace(format!("{name}({inputs}) → {outputs}"));
        }
    })
}

/// Lets a row be dragged to the canvas, and gives it a menu with `more` entries.
fn offer(
    response: &Response,
    view: &mut View,
    part: impl Fn() -> Part,
    more: impl FnOnce(&mut Ui, &mut View),
) {
    if response.drag_started() {
        egui::DragAndDrop::set_payload(&response.ctx, part());
    }
    response.context_menu(|ui| {
        if ui.button("Add to the canvas").clicked() {
            view.send(Build::Drop(part(), None));
        }
        more(ui, view);
    });
}
