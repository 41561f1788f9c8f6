//! The transform from a drawing to the screen.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Vec2};

const LEAST_ZOOM: f32 = 0.002;
const MOST_ZOOM: f32 = 3.0;

/// What part of one drawing is in sight.
#[derive(Clone, Copy)]
pub struct Camera {
    centre: Pos2,
    zoom: f32,
    /// The room that the drawing last had on the screen.
    room: Vec2,
    /// Whether it keeps the whole drawing in sight, as it does until the user takes over.
    pub fits: bool,
    /// Whether the drawing had boxes for its inputs and its outputs when it was last seen.
    pub ports: [bool; 2],
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Pos2::ZERO, zoom: 0.8, room: Vec2::ZERO, fits: true, ports: [false; 2] }
    }
}

impl Camera {
    /// The transform for showing a drawing with these `bounds` in `screen`.
    pub fn transform(&mut self, screen: Rect, bounds: Rect) -> TSTransform {
        self.room = screen.size() - Vec2::splat(32.0);
        if self.fits && bounds.is_positive() {
            self.frame(bounds);
            self.fits = true;
        }
        TSTransform::new(screen.center().to_vec2() - self.centre.to_vec2() * self.zoom, self.zoom)
    }

    /// Moves the drawing by `delta` on the screen.
    pub fn pan(&mut self, delta: Vec2) {
        self.centre -= delta / self.zoom;
        self.fits = false;
    }

    /// Zooms about the point that is `offset` from the middle of the screen.
    pub fn zoom(&mut self, factor: f32, offset: Vec2) {
        self.pan(-offset);
        self.zoom = (self.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        self.pan(offset);
    }

    /// Puts a point of the drawing in the middle.
    pub fn look_at(&mut self, point: Pos2) {
        (self.centre, self.fits) = (point, false);
    }

    /// Fills the screen with `area`, up to its natural size.
    pub fn frame(&mut self, area: Rect) {
        self.look_at(area.center());
        self.zoom = (self.room / area.size()).min_elem().clamp(LEAST_ZOOM, 1.0);
    }
}
