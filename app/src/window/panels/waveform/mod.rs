//! A run with one row for each signal. Only what is in sight is drawn.

mod axis;
mod lane;
mod rows;
mod ruler;

use std::ops::Range;
use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{
    Align, Layout, Pos2, Rangef, Rect, Response, ScrollArea, Sense, TextEdit, Ui, UiBuilder,
};
use egui::{WidgetInfo, WidgetType, vec2};
use egui_phosphor::regular as icons;

use self::axis::Axis;
use self::lane::{Lane, Radix};
use self::rows::{INDENT, Row, Rows, Selection};
use self::ruler::{RULER, Ruler};
use crate::diagram::{Font, Wave, elide};
use crate::session::{Charts, Recording, Runner};
use crate::window::command::Command;
use crate::window::image::Image;
use crate::window::message::Go;
use crate::window::pen::{Pen, Screen, Svg};
use crate::window::playback::Playback;
use crate::window::theme::{LIGHT, Palette, palette};
use crate::window::view::View;
use crate::window::widgets;

const SCROLL_BAR: f32 = 10.0;
/// In a file, the width of a tick, and the least and the greatest of all together.
const EXPORTED: (f32, [f32; 2]) = (72.0, [480.0, 2400.0]);

/// How the user has set up the waveform.
#[derive(Clone, Default)]
pub struct Setting {
    selection: Selection,
    radix: Radix,
    /// The ticks that have been zoomed in on.
    ticks: Option<Range<usize>>,
}

/// What the waveform remembers between frames.
pub struct Waveform {
    /// What runs, and the check; a longer run of the same keeps the setting.
    subject: Option<(Runner, Option<String>)>,
    rows: Rows,
    selection: Selection,
    axis: Axis,
    /// The step that was last brought into sight.
    revealed: Option<usize>,
    radix: Radix,
}

impl Default for Waveform {
    fn default() -> Self {
        let (subject, rows, selection, revealed, radix) = Default::default();
        Self { subject, rows, selection, axis: Axis::new(1), revealed, radix }
    }
}

/// The waveform of `run`. With no `setting`, the numbers that its check names are plotted.
pub fn image(run: &Recording, charts: &Charts, setting: Option<Setting>) -> Image {
    let Setting { selection, radix, ticks } = setting.unwrap_or_else(|| {
        let named = charts
            .waves
            .iter()
            .filter(|it| it.is_named && it.parts.is_empty() && it.changes.len() > 2);
        let toggled = named.map(|it| it.name.clone()).collect();
        Setting { selection: Selection { toggled, ..Selection::default() }, ..Setting::default() }
    });
    let (rows, count) = (Rows::new(charts.waves.clone(), &selection), run.stops.len());
    let ticks = ticks.filter(|it| !it.is_empty() && it.end <= count).unwrap_or(0..count);
    let widths = rows.between(0.0..f32::MAX).map(|it| Font::FineStrong.width(&it.1.name));
    let names = INDENT + 30.0 + widths.fold(0.0, f32::max).min(480.0);
    let width = (EXPORTED.0 * ticks.len() as f32).clamp(EXPORTED.1[0], EXPORTED.1[1]);
    let whole = Rect::from_min_size(Pos2::ZERO, vec2(names + width, RULER + rows.height() + 2.0));
    let (area, palette, mut pen) = (whole.with_min_x(names), &LIGHT, Svg::default());
    let axis = &Axis::over(count, ticks, area.x_range());
    Ruler { area, axis, run, palette }.paint(&mut pen, None);
    for (row, wave) in rows.between(0.0..f32::MAX) {
        let heights = Rangef::new(RULER + row.top, RULER + row.top + row.height);
        row.heading(&mut pen, palette, Rect::from_x_y_ranges(0.0..=names, heights), wave, "");
        paint(&mut pen, (palette, axis, radix), (row, wave), heights);
    }
    Image::new(pen, super::runs::title(run), whole.expand(12.0), palette.panel)
}

fn paint(
    pen: &mut dyn Pen,
    (palette, axis, radix): (&Palette, &Axis, Radix),
    (row, wave): (&Row, &Wave),
    heights: Rangef,
) {
    if !row.is_open {
        let heights = Rangef::new((heights.min + 3.0).round(), (heights.max - 4.0).round());
        Lane { palette, axis, radix, heights, is_input: row.is_input == Some(true) }.paint(
            pen,
            wave,
            row.is_plotted,
        );
    }
}

impl Waveform {
    pub fn setting(&self) -> Setting {
        let ticks = self.axis.is_zoomed().then(|| self.axis.visible());
        Setting { selection: self.selection.clone(), radix: self.radix, ticks }
    }

    /// Zooms about the cursor.
    pub fn zoom(&mut self, factor: f32) {
        let step = self.revealed.unwrap_or_default();
        self.axis.zoom(factor, (self.axis.x(step) + self.axis.x(step + 1)) / 2.0);
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View, playback: &Playback, charts: &Charts) {
        let check = playback.check().filter(|_| playback.sight.is_none()).map(str::to_owned);
        let subject = Some((playback.run.runner.clone(), check));
        if self.subject != subject {
            *self = Self { subject, radix: self.radix, ..Self::default() };
        }
        if std::mem::replace(&mut self.axis.ticks, playback.len()) != playback.len() {
            self.revealed = None;
        }
        let whole = ui.available_rect_before_wrap();
        let names = (whole.width() * 0.28).clamp(250.0, 420.0).min(whole.width() * 0.6);
        let (left, right) = whole.split_left_right_at_x(whole.left() + names);
        let area = Rect::from_min_max(right.min, right.max - vec2(SCROLL_BAR + 6.0, SCROLL_BAR));
        self.axis.screen = area.x_range();
        self.steer(ui, area, view, playback);
        ruler::scroll_bar(
            ui,
            area.with_min_y(area.bottom()).with_max_y(whole.bottom()),
            &mut self.axis,
        );
        let mut pen = Screen { painter: &ui.painter_at(area), transform: TSTransform::IDENTITY };
        Ruler { area, axis: &self.axis, run: &playback.run, palette: palette(ui) }
            .paint(&mut pen, Some(playback.step));

        let tools = left.with_max_y(left.top() + RULER - 6.0).with_max_x(left.right() - 6.0);
        let is_filtered = self.tools(&mut ui.new_child(UiBuilder::new().max_rect(tools)), view);
        let ports = view.session.signals(&playback.design).cloned();
        let earlier = std::mem::replace(&mut self.selection.ports, ports);
        let has_other_ports =
            earlier.as_ref().map(Arc::as_ptr) != self.selection.ports.as_ref().map(Arc::as_ptr);
        if is_filtered || has_other_ports || !self.rows.is_of(&charts.waves) {
            self.rows = Rows::new(charts.waves.clone(), &self.selection);
        }
        let list = Rect::from_x_y_ranges(whole.x_range(), area.top() + RULER..=area.bottom());
        let mut list = ui.new_child(UiBuilder::new().max_rect(list));
        if self.rows.height() == 0.0 {
            list.set_max_width(names);
            list.weak(if charts.waves.is_empty() {
                "The signals come with the first step."
            } else {
                "No signal has such a name."
            });
            return;
        }
        let salt = (self.subject.as_ref().map(|it| &it.1), &self.selection.filter);
        let scroll = ScrollArea::vertical().id_salt(salt).auto_shrink(false);
        let toggled =
            scroll.show_viewport(&mut list, |ui, sight| self.lanes(ui, view, playback, sight));
        if let Some(name) = toggled.inner {
            if !self.selection.toggled.remove(&name) {
                self.selection.toggled.insert(name);
            }
            self.rows = Rows::new(charts.waves.clone(), &self.selection);
            ui.ctx().request_repaint();
        }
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
        let (ticks, first) = (self.axis.visible(), playback.run.first);
        ruler.on_hover_cursor(egui::CursorIcon::Grab).widget_info(|| {
            let name =
                format!("Ruler of steps {} to {}", ticks.start + first, ticks.end + first - 1);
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
            let filter = TextEdit::singleline(&mut self.selection.filter).margin(vec2(6.0, 3.0));
            let filter = filter.hint_text("Filter signals").desired_width(f32::INFINITY);
            widgets::named(ui.add(filter), "Filter signals").changed()
        });
        row.inner
    }

    /// Draws the rows in `sight`, and returns the name of the one that is to be toggled.
    fn lanes(
        &self,
        ui: &mut Ui,
        view: &mut View,
        playback: &Playback,
        sight: Rect,
    ) -> Option<String> {
        let (origin, axis) = (ui.max_rect().min, &self.axis);
        ui.set_height(self.rows.height());
        let area = Rect::from_x_y_ranges(axis.screen, sight.translate(origin.to_vec2()).y_range());
        let response = ui.interact(area, ui.id().with("waves"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Panel, true, "Waveform"));
        self.point(&response, view, playback);

        let (palette, transform, mut toggled) = (palette(ui), TSTransform::IDENTITY, None);
        let painters = [ui.painter().clone(), ui.painter_at(area)];
        let [mut names, mut waves] =
            painters.each_ref().map(|painter| Screen { painter, transform });
        for (row, wave) in self.rows.between(sight.top()..sight.bottom()) {
            let heights = Rangef::new(origin.y + row.top, origin.y + row.top + row.height);
            let heading = Rect::from_x_y_ranges(origin.x..=area.left() - 2.0, heights);
            let value = self.radix.spell(wave, wave.at(playback.step));
            if row.interact(ui, heading, wave, &value) {
                toggled = Some(wave.name.clone());
            }
            row.heading(&mut names, palette, heading, wave, &value);
            paint(&mut waves, (palette, axis, self.radix), (row, wave), heights);
            let pointer = response.hover_pos().filter(|at| heights.contains(at.y));
            if let Some(at) = pointer.filter(|at| at.x < axis.x(axis.ticks)) {
                self.explain(&response, wave, axis.tick_at(at.x), playback.run.first);
            }
        }
        toggled
    }

    fn explain(&self, response: &Response, wave: &Wave, tick: usize, first: usize) {
        response.clone().on_hover_ui_at_pointer(|ui| {
            let change = wave.at(tick);
            ui.set_max_width(420.0);
            ui.monospace(format!(
                "{} = {}",
                wave.name,
                elide(&self.radix.spell(wave, change), 2000)
            ));
            let note = if change.arbitrary { ", chosen freely" } else { "" };
            ui.weak(format!("Step {}{note}", tick + first));
        });
    }
}
