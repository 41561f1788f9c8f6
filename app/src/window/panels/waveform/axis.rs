//! Which ticks are in sight, and where.

use std::ops::Range;

use egui::Rangef;

/// The widths of a tick, in points, between which a run is first shown.
const READABLE: [f64; 2] = [42.0, 170.0];
const WIDEST: f64 = 480.0;

/// The horizontal axis of a run.
#[derive(Clone, Copy)]
pub struct Axis {
    /// How many ticks the run has.
    pub ticks: usize,
    /// Where they are drawn.
    pub screen: Rangef,
    /// The tick at the left edge.
    start: f64,
    /// The width of a tick that the user has chosen.
    chosen: Option<f64>,
}

impl Axis {
    pub fn new(ticks: usize) -> Self {
        Self { ticks, screen: Rangef::new(0.0, 1.0), start: 0.0, chosen: None }
    }

    /// An axis on which just `ticks` fill `screen`, of a run that has `count`.
    pub fn over(count: usize, ticks: Range<usize>, screen: Rangef) -> Self {
        let chosen = Some(f64::from(screen.span()) / ticks.len() as f64);
        Self { ticks: count, screen, start: ticks.start as f64, chosen }
    }

    /// Whether the user has zoomed.
    pub fn is_zoomed(&self) -> bool {
        self.chosen.is_some()
    }

    /// The width of a tick.
    pub fn scale(&self) -> f64 {
        let whole = f64::from(self.screen.span().max(1.0)) / self.ticks as f64;
        let wanted = self.chosen.unwrap_or(whole.clamp(READABLE[0], READABLE[1]));
        wanted.clamp(whole.min(READABLE[1]), WIDEST)
    }

    fn span(&self) -> f64 {
        f64::from(self.screen.span()) / self.scale()
    }

    /// Where `tick` starts.
    pub fn x(&self, tick: usize) -> f32 {
        self.screen.min + ((tick as f64 - self.start) * self.scale()) as f32
    }

    /// The tick at `x`, or the nearest one.
    pub fn tick_at(&self, x: f32) -> usize {
        let tick = self.start + f64::from(x - self.screen.min) / self.scale();
        (tick as usize).min(self.ticks - 1)
    }

    /// The ticks that are wholly or partly in sight.
    pub fn visible(&self) -> Range<usize> {
        // The margin keeps rounding from adding a tick.
        let end = (self.start + self.span() - 1e-6).ceil() as usize;
        self.tick_at(self.screen.min)..end.min(self.ticks)
    }

    /// The part of the run that is in sight, from 0 to 1.
    pub fn share(&self) -> Rangef {
        let [min, max] = [self.start, self.start + self.span()].map(|it| it / self.ticks as f64);
        Rangef::new(min as f32, max as f32)
    }

    /// Moves the waves by `points` to the right, as far as the run goes.
    pub fn pan(&mut self, points: f64) {
        let most = self.ticks as f64 - self.span();
        self.start = (self.start - points / self.scale()).min(most).max(0.0);
    }

    /// Zooms about the point `x`.
    pub fn zoom(&mut self, factor: f32, x: f32) {
        let offset = f64::from(self.screen.clamp(x) - self.screen.min);
        self.start += offset / self.scale();
        self.chosen = Some(self.scale() * f64::from(factor));
        self.pan(offset);
    }

    /// Scrolls as little as brings `tick` into sight.
    pub fn reveal(&mut self, tick: usize) {
        self.start = self.start.max(tick as f64 + 1.0 - self.span()).min(tick as f64);
        self.pan(0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tick_can_be_brought_into_sight_at_every_zoom() {
        for (ticks, factor) in
            [(1, 0.0), (3, 9.0), (100_000, 0.0), (100_000, 0.01), (5_000_000, 50.0)]
        {
            let mut axis = Axis { screen: Rangef::new(363.0, 1257.0), ..Axis::new(ticks) };
            axis.zoom(factor, 500.0);
            for tick in [ticks - 1, 0, ticks / 2] {
                axis.reveal(tick);
                assert!(axis.visible().contains(&tick), "{tick} of {ticks}");
                assert!(axis.screen.expand(0.1).contains(axis.x(tick + 1)));
            }
        }
    }
}
