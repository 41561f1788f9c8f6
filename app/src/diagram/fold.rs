//! Folding a long and thin layout into strips that lie side by side, so that it suits a window.

use egui::emath::{Rangef, Rect};

/// A layout that is no longer than this is left as it is.
pub const LONGEST: f32 = 3600.0;
/// The width of a window for each unit of its height.
pub const ASPECT: f32 = 1.6;

/// How to fold.
pub struct Fold {
    /// 0 cuts a wide layout into rows, and 1 cuts a tall one into columns.
    pub axis: usize,
    /// The room between strips.
    pub gap: f32,
    /// Whether every other strip runs backwards, so that it starts where the last one ended.
    pub winds: bool,
}

impl Fold {
    /// Moves the `areas` by whole units. Those with one centre along the axis stay together.
    pub fn apply(&self, areas: &mut [Rect]) {
        let (along, across) = (self.axis, 1 - self.axis);
        let bounds = areas.iter().copied().fold(Rect::NOTHING, Rect::union);
        let (length, thickness) = (bounds.size()[along], bounds.size()[across] + self.gap);
        let count = (length / thickness / [ASPECT, 1.0 / ASPECT][along]).sqrt().round();
        if length <= LONGEST || count < 2.0 {
            return;
        }
        let each = (length / count).ceil();
        let distance = |area: &Rect| area.center()[along] - bounds.min[along];
        let strip = |area: &Rect| ((distance(area) / each) as usize).min(count as usize - 1);
        let mut spans = vec![Rangef::NOTHING; count as usize];
        for area in &*areas {
            let span = &mut spans[strip(area)];
            *span = Rangef::new(span.min.min(area.min[across]), span.max.max(area.max[across]));
        }
        let mut next = 0.0;
        let mut shift = |span: Rangef| {
            let start = next;
            next += (span.span() + self.gap).max(0.0);
            (start - span.min).round()
        };
        let shifts: Vec<_> = spans.into_iter().map(&mut shift).collect();
        for area in areas {
            let (strip, mut centre) = (strip(area), area.center());
            let into = (distance(area) - each * strip as f32).round();
            centre[along] = if self.winds && strip % 2 == 1 { each - into } else { into };
            centre[across] += shifts[strip];
            area.set_center(centre);
        }
    }
}
