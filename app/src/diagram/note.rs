//! Notes: text that is stuck on a drawing, in front of all else.

use egui::emath::{Align, Pos2, Rect, Vec2, vec2};
use tenon_project::document::{Note, Table};

use super::{Diagram, Element, Figure, Font, Ink, Part, elide};

/// The room around the text.
pub const INSET: f32 = 10.0;
const LINE: f32 = 18.0;
/// The size of the smallest note.
pub const LEAST: Vec2 = vec2(70.0, 2.0 * INSET + LINE);
const CORNER: f32 = 12.0;

/// Adds the `notes` to `diagram`.
pub fn add(diagram: &mut Diagram, notes: &Table<Note>) {
    for (key, note) in notes {
        let size = Vec2::from(note.size.map(|it| it as f32)).max(LEAST);
        let lines = lines(&note.text, size.x - 2.0 * INSET);
        let size = size.max(vec2(0.0, 2.0 * INSET + LINE * lines.len() as f32));
        let rect = Rect::from_min_size(Pos2::from(note.at.map(|it| it as f32)), size);
        let mut figures = vec![Figure::Box(rect, 3.0)];
        for (row, line) in lines.iter().enumerate() {
            let at = rect.min + vec2(INSET, INSET + LINE * (row as f32 + 0.5));
            figures.push(Figure::text(at, Align::Min, Font::Detail, line));
        }
        let (element, name) = (Element::Note(key.clone()), elide(&note.text, 200));
        let corner = [Vec2::ZERO, Vec2::LEFT, Vec2::UP].map(|it| rect.max + it * CORNER);
        diagram.parts.extend([
            Part::new(element.clone(), format!("Note: {name}"), Ink::Note, figures, rect.center()),
            Part::new(
                Element::Corner(key.clone()),
                format!("Corner of the note: {name}"),
                Ink::Note,
                vec![Figure::Polygon(corner.into())],
                rect.max - Vec2::splat(CORNER / 3.0),
            ),
        ]);
        diagram.boxes.insert(element, rect);
        diagram.bounds |= rect;
    }
}

/// `text` in lines of at most this `width`, broken at spaces where there are any.
fn lines(text: &str, width: f32) -> Vec<String> {
    let mut lines = vec![];
    for paragraph in text.lines() {
        let (mut line, mut used) = (String::new(), 0.0);
        for letter in paragraph.chars().map(|it| if it.is_control() { ' ' } else { it }) {
            let own = Font::Detail.width(letter.encode_utf8(&mut [0; 4]));
            if letter != ' ' && used + own > width {
                let rest = line.split_off(line.rfind(' ').map_or(line.len(), |it| it + 1));
                lines.push(std::mem::replace(&mut line, rest).trim_end().to_owned());
                used = Font::Detail.width(&line);
            }
            line.push(letter);
            used += own;
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_breaks_at_spaces_and_within_long_words_and_loses_no_letter() {
        let width = Font::Detail.width("aaaaa") + 1.0;
        assert_eq!(lines("aa aa aaaaaaa\r\n\r\n a", width), ["aa aa", "aaaaa", "aa", "", " a"]);
    }
}
