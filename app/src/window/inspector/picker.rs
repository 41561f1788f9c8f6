//! Lists to pick from, which stay usable with thousands of entries.

use egui::{Button, ComboBox, Popup, PopupCloseBehavior, ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::{Origin, Place};
use tenon_project::edit::Edit;

use super::form::{cell, labelled};
use crate::window::fields::{self, Field};
use crate::window::view::View;
use crate::window::widgets::{self, hint};

/// A longer list has a field to search it.
const SHORT: usize = 14;
const TYPES: [&str; 14] = [
    "bool", "0..100", "int", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32",
    "uint64", "float", "double", "real",
];

/// A list to choose from. Returns the choice, if it is a new one.
pub fn choice<'a>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    options: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    opened_choice(ui, (name, false), current, options)
}

/// As [`choice`], which opens by itself if the user has been led to `place`.
pub fn choice_at<'a>(
    ui: &mut Ui,
    view: &View,
    (place, name): (&Place, &str),
    current: &str,
    options: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let is_revealed =
        matches!(&view.focus.reveal, Some(Origin::Project(it)) if it.keys == place.keys);
    let chosen = opened_choice(ui, (name, is_revealed), current, options);
    fields::faults(ui, view, place);
    chosen
}

fn opened_choice<'a>(
    ui: &mut Ui,
    (name, opens): (&str, bool),
    current: &str,
    options: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let list = ComboBox::from_id_salt((name, ui.next_auto_id())).width(ui.available_width());
    let list = list
        .truncate()
        .height(f32::INFINITY)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let list = list.selected_text(shown(current)).show_ui(ui, |ui| {
        let options = Vec::from_iter(options);
        entries(ui, &options, |it| it == current).map(|it| options[it])
    });
    if opens {
        list.response.scroll_to_me(None);
        Popup::open_id(ui.ctx(), list.response.id.with("popup"));
        ui.ctx().request_repaint();
    }
    widgets::named(list.response, name);
    list.inner.flatten().filter(|option| *option != current)
}

/// A list to choose the text at `place` from.
pub fn pick<'a>(
    ui: &mut Ui,
    view: &mut View,
    at: (&Place, &str),
    current: &str,
    options: impl IntoIterator<Item = &'a str>,
) {
    if let Some(option) = choice_at(ui, view, at, current, options) {
        view.send(Edit::Set(at.0.clone(), json!(option)));
    }
}

/// A `field` with a button beside it, which lists the `options` and marks those that are `chosen`.
pub fn beside(
    ui: &mut Ui,
    view: &mut View,
    (name, chosen): (&str, &[String]),
    options: impl FnOnce(&View) -> Vec<String>,
    field: impl FnOnce(&mut Ui, &mut View),
) -> Option<String> {
    let row = ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        cell(ui, ui.available_width() - 22.0, |ui| field(ui, view));
        let button = widgets::icon(ui, icons::CARET_DOWN, &format!("Choose for {name}"));
        let menu = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        menu.show(|ui| {
            let mut options = options(view);
            entries(ui, &options, |it| chosen.iter().any(|own| own == it))
                .map(|it| options.swap_remove(it))
        })
    });
    row.inner?.inner
}

/// A field for the text at `place`, with the `options` beside it.
pub fn text(
    ui: &mut Ui,
    view: &mut View,
    (place, [name, empty]): (&Place, [&str; 2]),
    value: &String,
    options: impl FnOnce(&View) -> Vec<String>,
) {
    let field = |ui: &mut Ui, view: &mut View| {
        drop(Field::new(place, name).hint(empty).text(ui, view, value))
    };
    if let Some(option) = beside(ui, view, (name, std::slice::from_ref(value)), options, field) {
        view.send(Edit::Set(place.clone(), json!(option)));
    }
}

/// A captioned field for the text under `key`, with the `options` beside it.
pub fn captioned(
    ui: &mut Ui,
    view: &mut View,
    (at, words): ((&Place, &str), [&str; 2]),
    value: &String,
    options: impl FnOnce(&View) -> Vec<String>,
) {
    labelled(ui, words[0], |ui| text(ui, view, (&at.0.child(at.1), words), value, options));
}

/// A field for the list at `place`. Picking one of the `options` adds it, or takes it out.
pub fn list(
    ui: &mut Ui,
    view: &mut View,
    (place, [name, empty]): (&Place, [&str; 2]),
    items: &[String],
    options: impl FnOnce(&View) -> Vec<String>,
) {
    let field =
        |ui: &mut Ui, view: &mut View| Field::new(place, name).hint(empty).list(ui, view, items);
    if let Some(option) = beside(ui, view, (name, items), options, field) {
        let added = (!items.contains(&option)).then_some(&option);
        let items: Vec<_> = items.iter().filter(|it| **it != option).chain(added).collect();
        view.send(Edit::Set(place.clone(), json!(items)));
    }
}

/// A captioned field for the list under `key`, whose items are some of `names`.
pub fn names<'a>(
    ui: &mut Ui,
    view: &mut View,
    (at, words): ((&Place, &str), [&str; 2]),
    items: &[String],
    names: impl IntoIterator<Item = &'a String>,
) {
    let options = |_: &View| names.into_iter().cloned().collect();
    labelled(ui, words[0], |ui| list(ui, view, (&at.0.child(at.1), words), items, options));
}

/// The types of the project, and then those that are built in.
pub fn types(view: &View) -> Vec<String> {
    view.document.types.keys().cloned().chain(TYPES.map(String::from)).collect()
}

fn shown(option: &str) -> &str {
    if option.is_empty() { "automatic" } else { option }
}

/// The rows of an open list. Returns the index of the one that is picked, and then closes the list.
fn entries(
    ui: &mut Ui,
    options: &[impl AsRef<str>],
    is_chosen: impl Fn(&str) -> bool,
) -> Option<usize> {
    let id = ui.id().with("search");
    let mut query: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let mut is_entered = false;
    if options.len() > SHORT {
        ui.set_width(ui.min_rect().width().max(220.0));
        let search =
            TextEdit::singleline(&mut query).hint_text("Search").desired_width(f32::INFINITY);
        let search = widgets::named(ui.add(search), "Search the list");
        is_entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        search.request_focus();
    }
    let words = query.to_lowercase();
    let matches = |&index: &usize| {
        words.is_empty() || options[index].as_ref().to_lowercase().contains(&words)
    };
    let found: Vec<_> = (0..options.len()).filter(matches).collect();
    let mut picked = found.first().copied().filter(|_| is_entered);
    if found.is_empty() {
        hint(ui, "There is nothing to choose.");
    }
    let height = ui.spacing().interact_size.y;
    ui.spacing_mut().item_spacing.y = 0.0;
    let full = height * found.len().min(SHORT) as f32;
    ScrollArea::vertical().max_height(full).min_scrolled_height(full).show_rows(
        ui,
        height,
        found.len(),
        |ui, rows| {
            for &index in &found[rows] {
                let option = options[index].as_ref();
                let button = Button::selectable(is_chosen(option), shown(option))
                    .wrap_mode(egui::TextWrapMode::Extend);
                picked = picked.or(ui.add(button).clicked().then_some(index));
            }
        },
    );
    match picked {
        Some(_) => ui.close(),
        None => _ = ui.data_mut(|data| data.insert_temp(id, query)),
    }
    picked
}
