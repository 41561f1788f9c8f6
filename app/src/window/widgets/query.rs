//! The field and the switches of a search.

use egui::text::{CCursor, CCursorRange};
use egui::{Response, TextEdit, Ui};
use egui_phosphor::regular as icons;

use super::{glyph, named};
use crate::session::Pattern;

/// A field for something to look for, which Enter does not leave. With `take_focus` it gets the
/// keyboard, and its text is selected.
pub fn query(ui: &mut Ui, text: &mut String, name: &str, width: f32, take_focus: bool) -> Response {
    let id = ui.id().with(name);
    if take_focus {
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        state.cursor.set_char_range(Some(all));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let field = TextEdit::singleline(text).id(id).return_key(None).margin(egui::vec2(6.0, 4.0));
    let field = field.prefix(glyph(icons::MAGNIFYING_GLASS).weak()).hint_text(name);
    named(ui.add(field.desired_width(width)), name)
}

/// The switches for capitals and for whole words.
pub fn pattern_switches(ui: &mut Ui, pattern: &mut Pattern) {
    for (is_on, text, name) in [
        (&mut pattern.exact_case, "Aa", "Match capitals"),
        (&mut pattern.whole_word, "Word", "Whole words"),
    ] {
        *is_on ^= named(ui.selectable_label(*is_on, text), name).on_hover_text(name).clicked();
    }
}
