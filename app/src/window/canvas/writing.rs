//! Writing in a note, where it is on the canvas.

use egui::emath::TSTransform;
use egui::{FontId, Frame, Rect, TextEdit, Ui, UiBuilder, vec2};

use super::update::Draw;
use crate::diagram::{Diagram, Element, Font, note};
use crate::window::message::Build;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets;

/// The note that is being written in.
pub struct Writing {
    key: String,
    has_begun: bool,
}

impl Writing {
    pub fn new(key: String) -> Self {
        Self { key, has_begun: false }
    }

    /// Shows the field over the note, and returns whether the writing goes on.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        diagram: &Diagram,
        (screen, transform): (Rect, TSTransform),
    ) -> bool {
        let Some(note) = view.document.note(view.focus.design(), &self.key) else { return false };
        let drawn = diagram.boxes.get(&Element::Note(self.key.clone())).copied();
        let [at, size] = [note.at, note.size].map(|it| it.map(|it| it as f32));
        let area = transform * drawn.unwrap_or(Rect::from_min_size(at.into(), size.into()));
        // Far out, the field is larger than its note, so that it can be read.
        let zoom = transform.scaling.max(0.85);
        let size = (area.size() * zoom / transform.scaling).min(vec2(screen.width(), f32::MAX));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(Rect::from_min_size(area.min, size)));
        ui.set_clip_rect(screen);

        let (palette, mut text) = (palette(&ui), note.text.clone());
        let frame = Frame::new().fill(palette.note).stroke((1.5, palette.accent)).corner_radius(3);
        let field = TextEdit::multiline(&mut text)
            .id_salt(("note", view.focus.design(), &self.key))
            .font(FontId::proportional((Font::Detail.size() * zoom).round()))
            .frame(frame.inner_margin(note::INSET * zoom - 1.5))
            .hint_text("Write a note")
            .desired_rows(1)
            .desired_width(size.x)
            .min_size(size);
        let response = widgets::named(ui.add(field), "Text of the note");
        if response.changed() {
            view.send(Draw::Write(self.key.clone(), text));
        }
        if !std::mem::replace(&mut self.has_begun, true) {
            response.request_focus();
        } else if !ui.memory(|memory| memory.has_focus(response.id)) {
            view.send(Build::EndGesture);
            return false;
        }
        true
    }
}
