//! The list of names that drops down while an expression is typed.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::{TextEditOutput, TextEditState};
use egui::{Area, Button, EventFilter, Frame, Id, Key, Modifiers, Order, Pos2, RichText, Ui};

const MOST: usize = 8;

#[derive(Clone, Default)]
struct Offer {
    names: Vec<String>,
    chosen: usize,
    /// The bytes that a name would replace.
    word: Range<usize>,
    corner: Pos2,
}

/// The names in scope, each in small letters and as it is.
#[derive(Clone, Default)]
struct Names(Arc<[[String; 2]]>);

/// The completion of one field during one frame.
pub struct Completion {
    field: Id,
    offer: Option<Offer>,
    accepted: bool,
    asked: bool,
}

impl Completion {
    /// Shows the open list and takes its keys, before the field sees them.
    pub fn before(ui: &Ui, field: Id, text: &mut String) -> Self {
        let pressed = |modifiers, key| {
            ui.memory(|memory| memory.has_focus(field))
                && ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        let asked = pressed(Modifiers::CTRL, Key::Space);
        let pressed = |key| pressed(Modifiers::NONE, key);
        let offer = ui.data_mut(|data| data.remove_temp::<Offer>(field));
        let offer = offer.filter(|it| text.get(it.word.clone()).is_some() && !pressed(Key::Escape));
        let Some(mut offer) = offer else {
            return Self { field, offer: None, accepted: false, asked };
        };
        let count = offer.names.len();
        offer.chosen += usize::from(pressed(Key::ArrowDown));
        offer.chosen = (offer.chosen + count - usize::from(pressed(Key::ArrowUp))) % count;
        let accepted = offer.show(ui, field) || pressed(Key::Enter) || pressed(Key::Tab);
        if accepted {
            let name = &offer.names[offer.chosen];
            text.replace_range(offer.word.clone(), name);
            let cursor = CCursor::new(text[..offer.word.start + name.len()].chars().count());
            let mut state = TextEditState::load(ui.ctx(), field).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            state.store(ui.ctx(), field);
        }
        Self { field, offer: (!accepted).then_some(offer), accepted, asked }
    }

    /// The keys that must not move the focus.
    pub fn event_filter(&self) -> EventFilter {
        let open = self.offer.is_some();
        EventFilter { tab: open, escape: open, horizontal_arrows: true, vertical_arrows: true }
    }

    /// Decides what the next frame offers.
    pub fn after(
        self,
        ui: &Ui,
        output: &TextEditOutput,
        text: &str,
        names: impl Fn() -> Vec<String>,
    ) {
        if self.accepted {
            return output.response.request_focus();
        }
        // A large design has very many names, so they are gathered once while the field has the focus.
        let known = ui.data_mut(|data| data.remove_temp::<Names>(self.field));
        let Some(cursor) = output.cursor_range.filter(|_| output.response.has_focus()) else {
            return;
        };
        let gather = || Names(names().into_iter().map(|it| [it.to_lowercase(), it]).collect());
        let names = known.filter(|_| !output.response.gained_focus()).unwrap_or_else(gather);
        ui.data_mut(|data| data.insert_temp(self.field, names.clone()));
        let end = text.char_indices().nth(cursor.primary.index.0).map_or(text.len(), |it| it.0);
        let in_name = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let word = text[..end].trim_end_matches(in_name).len()..end;
        let offer = if self.asked || (output.response.changed() && !word.is_empty()) {
            let names = matching(&names, &text[word.clone()]);
            let caret = output.galley.pos_from_cursor(cursor.primary).left_bottom();
            let corner = output.galley_pos + caret.to_vec2() + egui::vec2(-16.0, 6.0);
            ui.ctx().request_repaint();
            Some(Offer { names, chosen: 0, word, corner })
        } else {
            self.offer.filter(|offer| offer.word == word)
        };
        if let Some(offer) = offer.filter(|offer| !offer.names.is_empty()) {
            ui.data_mut(|data| data.insert_temp(self.field, offer));
        }
    }
}

/// Names that start with `word` come before those that only contain it. A whole name needs none.
fn matching(Names(names): &Names, word: &str) -> Vec<String> {
    if word.starts_with(|letter: char| letter.is_ascii_digit())
        || names.iter().any(|it| it[1] == word)
    {
        return vec![];
    }
    let word = word.to_lowercase();
    let starting = names.iter().filter(|it| it[0].starts_with(&word));
    let containing = names.iter().filter(|it| it[0].find(&word).is_some_and(|at| at > 0));
    starting.chain(containing).take(MOST).map(|it| it[1].clone()).collect()
}

impl Offer {
    /// Returns whether a name was picked with the pointer.
    fn show(&mut self, ui: &Ui, field: Id) -> bool {
        let mut picked = false;
        let area = Area::new(field.with("names")).order(Order::Tooltip).fixed_pos(self.corner);
        area.show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(4).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, name) in self.names.iter().enumerate() {
                    let text = RichText::new(name).monospace();
                    let button = Button::selectable(index == self.chosen, text);
                    let response = ui.add(button.wrap_mode(egui::TextWrapMode::Extend));
                    if response.is_pointer_button_down_on() || response.clicked() {
                        (self.chosen, picked) = (index, true);
                    }
                }
            });
        });
        picked
    }
}
