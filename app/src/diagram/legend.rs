//! Cards under a machine or a system, for what has no shape: data, priorities and invariants.

use egui::emath::{Align, Pos2, Rect, pos2, vec2};
use tenon_core::source::Place;
use tenon_project::document::{Priority, Table};

use super::{Element, Figure, Font, Ink, Part, elide};

const ROW: f32 = 21.0;
const INSET: f32 = 12.0;
/// The room after a card, for the values of a run.
const GAP: f32 = 76.0;
const MOST_ROWS: usize = 12;

/// A title, and lines that each stand for a field of the document.
pub struct Card {
    pub title: &'static str,
    pub rows: Vec<(Place, String)>,
}

impl Card {
    /// The priorities of the machine or the system at `owner`.
    pub fn priorities(owner: &Place, priorities: &Table<Priority>) -> Self {
        let row = |(name, Priority { each, low, high, guard }): (&String, &Priority)| {
            let notes = [("if", guard), ("for", each)].into_iter().filter(|it| !it.1.is_empty());
            let text = notes.fold(format!("{low} < {high}"), |text, (word, note)| {
                format!("{text}  {word} {note}")
            });
            (owner.child("priorities").child(name).child("low"), text)
        };
        Self { title: "Priorities", rows: priorities.iter().map(row).collect() }
    }

    fn parts(&self, corner: Pos2) -> Vec<Part> {
        let more = self.rows.len().saturating_sub(MOST_ROWS);
        let title = match more {
            0 => self.title.to_owned(),
            _ => format!("{}: these, and {more} more", self.title),
        };
        let rows: Vec<_> = self.rows.iter().take(MOST_ROWS).map(|it| elide(&it.1, 72)).collect();
        let widths = rows.iter().chain([&title]).map(|it| Font::Detail.width(it));
        let size = vec2(widths.fold(0.0, f32::max), ROW * rows.len() as f32);
        let rect = Rect::from_min_size(corner, size + vec2(2.0 * INSET, ROW + INSET));
        let start = |row: usize| corner + vec2(INSET, INSET / 2.0 + ROW * (row as f32 + 0.5));
        let heading = Figure::text(start(0), Align::Min, Font::Heading, &title);
        let (element, figures) = (Element::Card(self.title), vec![Figure::Box(rect, 7.0), heading]);
        let mut parts = vec![Part::new(element, title, Ink::Boundary, figures, corner)];
        for (row, (line, (place, text))) in rows.iter().zip(&self.rows).enumerate() {
            let at = start(row + 1);
            let plate = Rect::from_min_size(at - vec2(5.0, 10.0), vec2(size.x + 10.0, 20.0));
            let figures =
                vec![Figure::Plate(plate), Figure::text(at, Align::Min, Font::Detail, line)];
            let (element, label) =
                (Element::Field(place.clone()), format!("{}: {text}", self.title));
            parts.push(Part::new(element, label, Ink::Boundary, figures, pos2(rect.right(), at.y)));
        }
        parts
    }
}

/// Adds those `cards` that have rows, side by side under the `parts`.
pub fn add(parts: &mut Vec<Part>, cards: impl IntoIterator<Item = Card>) {
    let bounds = parts.iter().map(|it| it.bounds).reduce(Rect::union);
    let mut corner = bounds.map_or(Pos2::ZERO, |it| it.left_bottom() + vec2(0.0, 56.0)).round();
    for card in cards.into_iter().filter(|it| !it.rows.is_empty()) {
        let added = card.parts(corner);
        corner.x = (added[0].bounds.right() + GAP).round();
        parts.extend(added);
    }
}
