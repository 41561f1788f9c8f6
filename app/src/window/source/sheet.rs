//! The lines of a source that are in sight, laid out for one frame.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, LayoutJob};
use egui::{Galley, Pos2, Rect, Ui, pos2, vec2};

use super::highlight::Highlighter;
use crate::session::{Buffer, Language};
use crate::window::theme::{self, palette};

/// The height of a line.
pub const LINE: f32 = 18.0;
/// Of a line with more bytes than this, only the part in sight is laid out, and without colours.
const LONG: usize = 1000;

/// One line.
pub struct Row {
    pub index: usize,
    /// The bytes of the text that it shows.
    bytes: Range<usize>,
    pub rect: Rect,
    galley: Arc<Galley>,
}

impl Row {
    /// Where the byte `at` is drawn, or else the nearest that is.
    pub fn x(&self, at: usize) -> f32 {
        let at = at.clamp(self.bytes.start, self.bytes.end) - self.bytes.start;
        let text = self.galley.text();
        let letters = text[..text.floor_char_boundary(at)].chars().count();
        self.rect.left() + self.galley.pos_from_cursor(CCursor::new(letters)).left()
    }

    /// The room of some bytes.
    pub fn span(&self, bytes: Range<usize>) -> Rect {
        Rect::from_x_y_ranges(self.x(bytes.start)..=self.x(bytes.end), self.rect.y_range())
    }

    /// The byte that is nearest to `x`.
    pub fn byte(&self, x: f32) -> usize {
        let letters =
            usize::from(self.galley.cursor_from_pos(vec2(x - self.rect.left(), 1.0)).index);
        let found = self.galley.text().char_indices().nth(letters);
        found.map_or(self.bytes.end, |it| self.bytes.start + it.0)
    }

    pub fn paint(&self, ui: &Ui) {
        let at =
            pos2(self.rect.left(), (self.rect.center().y - self.galley.size().y / 2.0).round());
        ui.painter().galley(at, self.galley.clone(), palette(ui).text);
    }
}

/// Lays out lines, given where the first one starts.
pub struct Sheet<'a> {
    pub buffer: &'a Buffer,
    pub language: &'a Language,
    pub highlighter: &'a mut Highlighter,
    pub corner: Pos2,
}

/// The width of a character.
pub fn letter_width(ui: &Ui) -> f32 {
    ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0'))
}

impl Sheet<'_> {
    /// The index of the line that is nearest to `y`.
    pub fn index_at(&self, y: f32) -> usize {
        (((y - self.corner.y) / LINE) as usize).min(self.buffer.lines() - 1)
    }

    /// The line of this `index`. A long one starts a little before `left`.
    pub fn row(&mut self, ui: &Ui, index: usize, left: f32) -> Row {
        let (buffer, mut corner) = (self.buffer, self.corner + vec2(0.0, index as f32 * LINE));
        let mut bytes = buffer.line(index);
        let job = if bytes.len() <= LONG {
            self.highlighter.line(buffer, index, self.language, palette(ui))
        } else {
            let skipped = ((left - corner.x) / letter_width(ui)) as usize;
            corner.x += skipped as f32 * letter_width(ui);
            bytes = buffer.at(index, skipped)..buffer.at(index, skipped + LONG);
            let text = buffer.text()[bytes.clone()].to_owned();
            LayoutJob::simple_singleline(text, theme::code(), palette(ui).text)
        };
        let galley = ui.fonts_mut(|fonts| fonts.layout_job(job));
        Row { index, bytes, rect: Rect::from_min_size(corner, vec2(galley.size().x, LINE)), galley }
    }

    /// Where the cursor would stand at the byte `at`, in sight or not.
    pub fn caret(&mut self, ui: &Ui, at: usize) -> Rect {
        let left = self.corner.x + self.buffer.column_at(at) as f32 * letter_width(ui);
        self.row(ui, self.buffer.line_at(at), left).span(at..at)
    }
}
