//! Moving, resizing, aligning and distributing boxes. None of it changes a meaning.

use std::sync::Arc;

use egui::{Align, Pos2, Rangef, Rect, Vec2};
use indexmap::{IndexMap, IndexSet};
use tenon_project::document::Document;

use crate::diagram::Element;

/// The areas of all that can be moved in a drawing.
pub type Boxes = IndexMap<Element, Rect>;

/// New areas for some boxes.
pub struct Arrangement {
    pub design: String,
    /// As they were drawn before.
    pub boxes: Arc<Boxes>,
    /// By the positions of the boxes among those.
    pub areas: Vec<(usize, Rect)>,
}

impl Arrangement {
    /// The boxes of the `selected` elements, still where they are.
    pub fn new(design: &str, boxes: &Boxes, selected: &IndexSet<Element>) -> Self {
        let found = selected.iter().filter_map(|it| boxes.get_full(it));
        let areas = found.map(|(index, _, area)| (index, *area)).collect();
        Self { design: design.to_owned(), boxes: Arc::new(boxes.clone()), areas }
    }

    /// The same boxes, each with the area that `change` gives it.
    pub fn map(&self, mut change: impl FnMut(Rect) -> Rect) -> Self {
        let areas = self.areas.iter().map(|&(index, area)| (index, change(area))).collect();
        Self { design: self.design.clone(), boxes: self.boxes.clone(), areas }
    }

    fn bounds(&self) -> Rect {
        self.areas.iter().fold(Rect::NOTHING, |all, it| all.union(it.1))
    }

    /// Lines up the starts, the middles or the ends along `axis`.
    pub fn aligned(&self, axis: usize, align: Align) -> Self {
        let Rect { min, max } = self.bounds();
        self.map(|area| {
            let span = Rangef::new(min[axis], max[axis]);
            starting_at(area, axis, align.align_size_within_range(area.size()[axis], span).min)
        })
    }

    /// Makes the gaps along `axis` equal. The first and the last box stay.
    pub fn distributed(mut self, axis: usize) -> Self {
        self.areas.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
        let [(_, first), .., (_, last)] = self.areas[..] else { return self };
        let filled: f32 = self.areas.iter().map(|it| it.1.size()[axis]).sum();
        let gap = (last.max[axis] - first.min[axis] - filled) / (self.areas.len() - 1) as f32;
        let mut next = first.min[axis];
        self.map(|area| {
            let moved = starting_at(area, axis, next);
            next += area.size()[axis] + gap;
            moved
        })
    }

    /// Stores it. Once one box has been moved, the others stay where they are too.
    pub fn apply(&self, document: &mut Document) {
        let whole = |it: Vec2| [it.x, it.y].map(|it| it.round() as i32);
        let shift = |at: &mut [i32; 2], by: Vec2| {
            *at = [0, 1].map(|axis| at[axis].saturating_add(whole(by)[axis]))
        };
        let changes = self.areas.iter().filter_map(|&(index, new)| {
            self.boxes.get_index(index).filter(|it| *it.1 != new).map(|it| (it.0, *it.1, new))
        });
        document.lay_out(&self.design, |layout| {
            if changes.clone().any(|it| it.0.box_name().is_some()) {
                for (element, area) in &*self.boxes {
                    let name = element.box_name().filter(|it| !layout.centres.contains_key(&**it));
                    layout
                        .centres
                        .extend(name.map(|it| (it.into(), whole(area.center().to_vec2()))));
                }
            }
            // The drawing may lag behind the document, so only differences are taken from it.
            for (element, old, new) in changes {
                if let Some(centre) = element.box_name().and_then(|it| layout.centres.get_mut(&*it))
                {
                    shift(centre, new.min - old.min);
                } else if let Element::Note(key) = element
                    && let Some(note) = layout.notes.get_mut(key)
                {
                    shift(&mut note.at, new.min - old.min);
                    if whole(new.size()) != whole(old.size()) {
                        note.size = whole(new.size());
                    }
                }
            }
        });
    }
}

fn starting_at(area: Rect, axis: usize, start: f32) -> Rect {
    let mut corner: Pos2 = area.min;
    corner[axis] = start.round();
    Rect::from_min_size(corner, area.size())
}
