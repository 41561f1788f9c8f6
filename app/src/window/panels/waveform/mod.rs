//! A run in ticks, with one row for each signal. Only what is in sight is drawn.

mod axis;
mod lane;
mod rows;
mod ruler;

use std::sync::{Arc, Weak};

use egui::{Align, Layout, Rect, Response, ScrollArea, Sense, TextEdit, Ui, UiBuilder};
use egui::{WidgetInfo, WidgetType, vec2};
use egui_phosphor::regular as icons;
use tenon_core::run::Trace;
use tenon_project::elaborate::Signal;

use self::axis::Axis;
use self::lane::{Lane, Radix};
use self::rows::Rows;
use self::ruler::RULER;
use crate::diagram::{self, Wave, elide};
use crate::session::{Job, Wake};
use crate::window::command::Command;
use crate::window::focus::Playback;
use crate::window::message::Go;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets;

const SCROLL_BAR: f32 = 10.0;

/// What the waveform remembers between frames.
pub struct Waveform {
    trace: Weak<Trace>,
    job: Option<Job<Vec<Wave>>>,
    rows: Rows,
    /// The inputs and outputs that the rows were marked by.
    ports: Option<Arc<[Signal]>>,
    axis: Axis,
    /// The step that was last brought into sight.
    revealed: Option<usize>,
    filter: String,
    radix: Radix,
}

impl Default for Waveform {
    fn default() -> Self {
        let (trace, rows, filter, radix) = Default::default();
        Self {
            trace,
            job: None,
            rows,
            ports: None,
            axis: Axis::new(1),
            revealed: None,
            filter,
            radix,
        }
    }
}

impl Waveform {
    /// Whether the signals are still being read from the trace.
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Zooms about the cursor.
    pub fn zoom(&mut self, factor: f32) {
        let step = self.revealed.unwrap_or_default();
        self.axis.zoom(factor, (self.axis.x(step) + self.axis.x(step + 1)) / 2.0);
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View, playback: &Playback, wake: &Wake) {
        let mut changed = self.refresh(playback, wake);
        let whole = ui.available_rect_before_wrap();
        let names = (whole.width() * 0.28).clamp(270.0, 420.0);
        let (left, right) = whole.split_left_right_at_x(whole.left() + names);
        let area = Rect::from_min_max(right.min, right.max - vec2(SCROLL_BAR + 6.0, SCROLL_BAR));
        self.axis.screen = area.x_range();
        self.steer(ui, area, view, playback);
        ruler::scroll_bar(
            ui,
            area.with_min_y(area.bottom()).with_max_y(whole.bottom()),
            &mut self.axis,
        );
        ruler::paint(ui, area, &self.axis, playback);

        let tools = left.with_max_y(left.top() + RULER - 6.0).with_max_x(left.right() - 6.0);
        changed |= self.tools(&mut ui.new_child(UiBuilder::new().max_rect(tools)), view);
        let ports = view.session.signals(&playback.design);
        changed |= ports.map(Arc::as_ptr) != self.ports.as_ref().map(Arc::as_ptr);
        self.ports = ports.cloned();
        let ports = ports.map_or(&[][..], AsRef::as_ref);
        if changed {
            self.rows.list(&self.filter, ports);
        }
        let list = Rect::from_x_y_ranges(whole.x_range(), area.top() + RULER..=area.bottom());
        let mut list = ui.new_child(UiBuilder::new().max_rect(list));
        if self.rows.height() == 0.0 && !self.is_busy() {
            list.weak("No signal has such a name.");
        }
        let scroll =
            ScrollArea::vertical().id_salt((&playback.check, &self.filter)).auto_shrink(false);
        let toggled =
            scroll.show_viewport(&mut list, |ui, sight| self.lanes(ui, view, playback, sight));
        if let Some(depth) = toggled.inner {
            self.rows.toggle(depth);
            self.rows.list(&self.filter, ports);
            ui.ctx().request_repaint();
        }
    }

    /// Catches up with the trace. Returns whether the signals are new.
    fn refresh(&mut self, playback: &Playback, wake: &Wake) -> bool {
        if self.trace.as_ptr() != Arc::as_ptr(&playback.trace) {
            let trace = playback.trace.clone();
            *self = Self {
                trace: Arc::downgrade(&trace),
                job: Some(Job::start(wake, move || diagram::waves(&trace))),
                axis: Axis::new(playback.len()),
                radix: self.radix,
                ..Self::default()
            };
        }
        let waves = Job::finish(&mut self.job);
        waves.map(|waves| self.rows = Rows::new(waves.unwrap_or_default())).is_some()
    }

    /// Follows the cursor, the wheel, and drags of the ruler.
    fn steer(&mut self, ui: &Ui, area: Rect, view: &mut View, playback: &Playback) {
        let ruler = area.with_max_y(area.top() + RULER);
        let ruler = ui.interact(ruler, ui.id().with("ruler"), Sense::click_and_drag());
        let mut sideways = ruler.drag_delta().x;
        if let Some(pointer) =
            ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(area))
        {
            let (scroll, zoom) =
                ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            sideways += scroll.x + if ruler.contains_pointer() { scroll.y } else { 0.0 };
            if zoom != 1.0 {
                self.axis.zoom(zoom, pointer.x);
            }
        }
        self.axis.pan(sideways.into());
        if self.revealed.replace(playback.step) != Some(playback.step) {
            self.axis.reveal(playback.step);
        }
        if ruler.clicked() {
            self.point(&ruler, view, playback);
        }
        let ticks = self.axis.visible();
        ruler.on_hover_cursor(egui::CursorIcon::Grab).widget_info(|| {
            let name = format!("Ruler of steps {} to {}", ticks.start + 1, ticks.end);
            WidgetInfo::labeled(WidgetType::Image, true, name)
        });
    }

    /// Puts the cursor where the pointer is pressed.
    fn point(&self, response: &Response, view: &mut View, playback: &Playback) {
        let tick = response.interact_pointer_pos().map(|at| self.axis.tick_at(at.x));
        if let Some(tick) = tick.filter(|&tick| tick != playback.step) {
            view.send(Go::Step(tick));
        }
    }

    /// Returns whether the filter has changed.
    fn tools(&mut self, ui: &mut Ui, view: &mut View) -> bool {
        let row = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            view.tool(ui, icons::ARROWS_OUT_LINE_HORIZONTAL, Command::Fit);
            view.tool(ui, icons::MAGNIFYING_GLASS_PLUS, Command::ZoomIn);
            view.tool(ui, icons::MAGNIFYING_GLASS_MINUS, Command::ZoomOut);
            let radix =
                egui::Button::new(egui::RichText::new(self.radix.name()).monospace().weak());
            let radix =
                widgets::named(ui.add(radix.frame_when_inactive(false)), "Change the radix");
            if radix.on_hover_text("Decimal, hexadecimal or binary").clicked() {
                self.radix = self.radix.next();
            }
            let filter = TextEdit::singleline(&mut self.filter).margin(vec2(6.0, 3.0));
            let filter = filter.hint_text("Filter signals").desired_width(f32::INFINITY);
            widgets::named(ui.add(filter), "Filter signals").changed()
        });
        row.inner
    }

    /// Draws the rows in `sight`, and returns the depth of the one that is to be toggled.
    fn lanes(&self, ui: &mut Ui, view: &mut View, playback: &Playback, sight: Rect) -> Option<f32> {
        let (origin, axis) = (ui.max_rect().min, &self.axis);
        ui.set_height(self.rows.height());
        let area = Rect::from_x_y_ranges(axis.screen, sight.translate(origin.to_vec2()).y_range());
        let response = ui.interact(area, ui.id().with("waves"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Panel, true, "Waveform"));
        self.point(&response, view, playback);

        let (painter, palette, mut toggled) = (ui.painter_at(area), palette(ui), None);
        for (row, wave) in self.rows.between(sight.top()..sight.bottom()) {
            let heights = egui::Rangef::new(origin.y + row.top, origin.y + row.top + row.height);
            let heading = Rect::from_x_y_ranges(origin.x..=area.left() - 2.0, heights);
            if row.heading(ui, heading, wave, &self.radix.spell(wave, wave.at(playback.step))) {
                toggled = Some(row.top);
            }
            if row.is_open {
                continue;
            }
            let (radix, is_input) = (self.radix, row.is_input == Some(true));
            let inner = egui::Rangef::new((heights.min + 3.0).round(), (heights.max - 4.0).round());
            Lane { painter: &painter, palette, axis, radix, heights: inner, is_input }
                .paint(wave, row.is_plotted);
            let pointer = response.hover_pos().filter(|at| heights.contains(at.y));
            if let Some(at) = pointer.filter(|at| at.x < axis.x(axis.ticks)) {
                self.explain(&response, wave, axis.tick_at(at.x));
            }
        }
        toggled
    }

    fn explain(&self, response: &Response, wave: &Wave, tick: usize) {
        response.clone().on_hover_ui_at_pointer(|ui| {
            let change = wave.at(tick);
            ui.set_max_width(420.0);
            ui.monospace(format!(
                "{} = {}",
                wave.name,
                elide(&self.radix.spell(wave, change), 2000)
            ));
            let note = if change.arbitrary { ", chosen freely" } else { "" };
            ui.weak(format!("Step {}{note}", tick + 1));
        });
    }
}
