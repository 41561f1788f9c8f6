//! Long tables are shown a page at a time, so that a frame costs the same however long they are.

use std::ops::Range;

use egui::{RichText, Ui};
use egui_phosphor::regular as icons;
use tenon_core::source::{Origin, Place};
use tenon_project::document::Table;

use crate::window::view::View;
use crate::window::widgets;

const PAGE: usize = 24;

/// The entries of the `table` at `place` that are to be drawn.
pub fn of_table<'t, T>(
    ui: &mut Ui,
    view: &View,
    place: &Place,
    table: &'t Table<T>,
) -> impl Iterator<Item = (&'t String, &'t T)> + use<'t, T> {
    table.as_slice()[page(ui, view, place, table.len(), |key| table.get_index_of(key))].iter()
}

/// The elements of the `list` at `place` that are to be drawn, with their indices.
pub fn of_list<'t, T>(
    ui: &mut Ui,
    view: &View,
    place: &Place,
    list: &'t [T],
) -> impl Iterator<Item = (usize, &'t T)> + use<'t, T> {
    page(ui, view, place, list.len(), |key| key.parse().ok()).map(move |it| (it, &list[it]))
}

/// Draws the buttons that turn the pages. It goes to an entry that is new, or that the user is led to.
fn page(
    ui: &mut Ui,
    view: &View,
    place: &Place,
    count: usize,
    index_of: impl Fn(&str) -> Option<usize>,
) -> Range<usize> {
    if count < PAGE {
        return 0..count;
    }
    let (id, last) = (egui::Id::new(("page", &place.keys)), (count - 1) / PAGE);
    let index_in = |it: &Place| index_of(it.keys.strip_prefix(&place.keys[..])?.first()?);
    let selected = view.focus.selection.as_ref().and_then(index_in);
    let (mut page, known, was_selected) =
        ui.data(|data| data.get_temp(id)).unwrap_or((0, count, None));
    let revealed = match &view.focus.reveal {
        Some(Origin::Project(it)) => index_in(it),
        _ => None,
    };
    let wanted = revealed
        .or(selected.filter(|_| selected != was_selected))
        .or((count == known + 1).then_some(known));
    page = wanted.map_or(page, |it| it / PAGE).min(last);
    if last > 0 {
        let name = place.keys.last().map_or("", String::as_str);
        ui.horizontal(|ui| {
            for (icon, word, to) in [
                (icons::CARET_DOUBLE_LEFT, "First", 0),
                (icons::CARET_LEFT, "Previous", page.saturating_sub(1)),
                (icons::CARET_RIGHT, "Next", last.min(page + 1)),
                (icons::CARET_DOUBLE_RIGHT, "Last", last),
            ] {
                let button = ui.add_enabled_ui(to != page, |ui| {
                    widgets::icon(ui, icon, &format!("{word} page of {name}"))
                });
                page = if button.inner.clicked() { to } else { page };
            }
            let shown =
                format!("{} to {} of {count}", page * PAGE + 1, count.min((page + 1) * PAGE));
            widgets::line(ui, RichText::new(shown).small().weak());
        });
    }
    ui.data_mut(|data| data.insert_temp(id, (page, count, selected)));
    page * PAGE..count.min((page + 1) * PAGE)
}
