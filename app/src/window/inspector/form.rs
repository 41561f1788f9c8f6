//! The kinds of row that the inspector is made of.

use egui::{Align, Layout, RichText, Ui, vec2};
use egui_phosphor::regular as icons;
use serde_json::{Value, json};
use tenon_core::source::{Origin, Place};
use tenon_project::document::Table;
use tenon_project::edit::{Edit, fresh_name};

use super::{pages, picker};
use crate::session::Wanted;
use crate::window::fields::{self, Field};
use crate::window::message::Build;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, hint, section};

const BUTTON: f32 = 24.0;

/// The kind of the selected thing, with its verdict, and a button that deletes it.
pub fn title(ui: &mut Ui, view: &mut View, icon: &str, kind: &str, place: &Place) {
    let name = place.keys.last().map_or("", String::as_str);

    let buttons = |ui: &mut Ui| {
        remove(ui, view, place, icons::TRASH, &format!("Delete {name}"));
        if place.keys.len() == 2 {
            verify(ui, view, place, name);
        }
        status(ui, view, place, name);
    };
    widgets::split(ui, buttons, |ui| {
        drop((ui.label(widgets::glyph(icon)), ui.label(widgets::strong(kind))))
    });
    fields::faults(ui, view, place);
}

/// The verdict of all checks at `place`, if they have one.
pub fn status(ui: &mut Ui, view: &View, place: &Place, name: &str) {
    if let Some(status) = view.session.status_at(place) {
        widgets::badge(ui, status, name);
    }
}

/// A button that runs only the checks at `place`.
pub fn verify(ui: &mut Ui, view: &mut View, place: &Place, name: &str) {
    let button = |ui: &mut Ui| widgets::icon(ui, icons::PLAY, &format!("Verify only {name}"));
    if ui.add_enabled_ui(!view.session.is_verifying(), button).inner.clicked() {
        view.send(Build::Verify(Wanted::At(place.clone())));
    }
}

/// A button that removes what is at `place`.
pub fn remove(ui: &mut Ui, view: &mut View, place: &Place, icon: &str, name: &str) {
    if widgets::icon(ui, icon, name).clicked() {
        view.send(Edit::Remove(place.clone()));
    }
}

/// A part of a row, of a fixed width, whose content may grow downwards.
pub fn cell(ui: &mut Ui, width: f32, content: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::Min), |ui| {
        ui.set_width(width);
        content(ui);
    });
}

/// A row with a caption on the left.
pub fn labelled(ui: &mut Ui, caption: &str, content: impl FnOnce(&mut Ui)) {
    ui.horizontal_top(|ui| {
        cell(ui, 72.0, |ui| {
            ui.add_space(3.0);
            widgets::line(ui, RichText::new(caption).weak());
        });
        cell(ui, ui.available_width(), content);
    });
}

/// A row that ends with a button which removes what is at `place`.
pub fn removable(
    ui: &mut Ui,
    view: &mut View,
    (place, name): (&Place, &str),
    content: impl FnOnce(&mut Ui, &mut View),
) {
    ui.horizontal_top(|ui| {
        cell(ui, ui.available_width() - BUTTON - ui.spacing().item_spacing.x, |ui| {
            content(ui, view)
        });
        ui.spacing_mut().interact_size.y = BUTTON;
        remove(ui, view, place, icons::X, &format!("Remove {name}"));
    });
}

/// A captioned field for the text under `key`.
pub fn text(ui: &mut Ui, view: &mut View, at: (&Place, &str), words: [&str; 2], value: &str) {
    let ([caption, empty], place) = (words, at.0.child(at.1));
    labelled(ui, caption, |ui| drop(Field::new(&place, caption).hint(empty).text(ui, view, value)));
}

/// A captioned field for the name of the thing at `place`.
pub fn name(ui: &mut Ui, view: &mut View, place: &Place, label: &str) {
    labelled(ui, "Name", |ui| Field::new(place, label).prose().name(ui, view));
}

/// A table of named things, and how a new one starts.
pub struct Entries<'a> {
    pub place: Place,
    pub title: &'a str,
    /// What one entry is called.
    pub noun: &'a str,
    /// The first name of a new entry.
    pub stem: &'a str,
    pub first_value: Value,
}

impl Entries<'_> {
    /// The heading, with a button that adds an entry.
    pub fn heading<T>(&self, ui: &mut Ui, view: &mut View, table: &Table<T>) {
        if section(ui, self.title, Some(&format!("Add {}", self.noun))) {
            let name = fresh_name(self.stem, |name| table.contains_key(name));
            view.send(Edit::Set(self.place.child(name), self.first_value.clone()));
        }
        fields::faults(ui, view, &self.place);
    }

    /// The name of an entry, with its verdict and a button that removes it.
    pub fn name(&self, ui: &mut Ui, view: &mut View, name: &str) {
        let (place, label) = (self.place.child(name), format!("{} {name}", self.noun));
        removable(ui, view, (&place, &label), |ui, view| {
            let size = vec2(ui.available_width(), 22.0);
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                if self.place.keys.last().is_some_and(|it| it == "invariants" || it == "operations")
                {
                    verify(ui, view, &place, name);
                }
                status(ui, view, &place, name);
                Field::new(&place, &format!("Name of {label}")).prose().name(ui, view);
            });
        });
    }

    /// The heading, and for each entry a card with its name and the `content` for its place.
    pub fn cards<T>(
        &self,
        ui: &mut Ui,
        view: &mut View,
        table: &Table<T>,
        content: impl Fn(&mut Ui, &mut View, &Place, &T),
    ) {
        self.heading(ui, view, table);
        for (name, entry) in pages::of_table(ui, view, &self.place, table) {
            widgets::card(ui, |ui| {
                let place = self.place.child(name);
                self.name(ui, view, name);
                fields::faults(ui, view, &place);
                content(ui, view, &place, entry);
            });
        }
    }

    /// Names with short values, side by side.
    pub fn pairs(&self, ui: &mut Ui, view: &mut View, table: &Table<String>) {
        self.columns(ui, view, table, |ui, view, (place, label), value| {
            drop(Field::new(place, label).text(ui, view, value))
        });
    }

    /// Names with their types, side by side.
    pub fn typed(&self, ui: &mut Ui, view: &mut View, table: &Table<String>) {
        self.columns(ui, view, table, |ui, view, (place, label), ty| {
            picker::text(ui, view, (place, [label, "type"]), ty, picker::types)
        });
    }

    /// Names, each with the `field` for its place and its label beside it.
    pub fn columns(
        &self,
        ui: &mut Ui,
        view: &mut View,
        table: &Table<String>,
        field: impl Fn(&mut Ui, &mut View, (&Place, &str), &String),
    ) {
        self.heading(ui, view, table);
        for (name, value) in pages::of_table(ui, view, &self.place, table) {
            let (place, label) = (self.place.child(name), format!("{} {name}", self.noun));
            removable(ui, view, (&place, &label), |ui, view| {
                ui.horizontal_top(|ui| {
                    cell(ui, ui.available_width() * 0.42, |ui| {
                        Field::new(&place, &format!("Name of {label}")).name(ui, view);
                    });
                    cell(ui, ui.available_width(), |ui| field(ui, view, (&place, &label), value));
                });
            });
        }
    }

    /// Names with a condition below each.
    pub fn clauses(&self, ui: &mut Ui, view: &mut View, table: &Table<String>) {
        self.heading(ui, view, table);
        for (name, value) in pages::of_table(ui, view, &self.place, table) {
            self.name(ui, view, name);
            let label = format!("{} {name}", self.noun);
            Field::new(&self.place.child(name), &label).text(ui, view, value);
        }
    }
}

/// A group that is folded until it is opened, or something in it is jumped to.
pub fn fold(
    ui: &mut Ui,
    view: &mut View,
    (title, open): (&str, bool),
    places: &[Place],
    content: impl FnOnce(&mut Ui, &mut View),
) {
    let inside = |origin: &Origin| {
        let Origin::Project(it) = origin else { return false };
        places.iter().any(|place| it.keys.starts_with(&place.keys))
    };
    let id = egui::Id::new(("fold", places.first().map(|place| &place.keys)));
    let wanted = view.focus.reveal.as_ref().is_some_and(inside);
    let faulty = places.iter().any(|it| view.session.problems_within(it).next().is_some());
    let mut open = ui.data_mut(|data| *data.get_temp_mut_or(id, open)) || wanted;
    let colour = if faulty { palette(ui).bad } else { palette(ui).weak };
    open ^= widgets::folder(ui, title, open, colour).clicked();
    ui.data_mut(|data| data.insert_temp(id, open));
    if open {
        content(ui, view);
    }
}

/// Says `text` if `table` is empty.
pub fn when_empty<T>(ui: &mut Ui, table: &Table<T>, text: &str) {
    if table.is_empty() {
        hint(ui, text);
    }
}

/// A box to tick for the truth under `key`, with its caption and what it means.
pub fn flag(ui: &mut Ui, view: &mut View, at: (&Place, &str), words: [&str; 2], mut value: bool) {
    let place = at.0.child(at.1);
    if ui.checkbox(&mut value, words[0]).on_hover_text(words[1]).changed() {
        view.send(Edit::Set(place.clone(), json!(value)));
    }
    fields::faults(ui, view, &place);
}
