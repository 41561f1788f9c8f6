//! Which signals are listed, and the name and the value before each.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use egui::{Align, Layout, Rect, RichText, Sense, Ui, UiBuilder, WidgetInfo, WidgetType};
use egui_phosphor::regular as icons;
use tenon_project::elaborate::Signal;

use crate::diagram::{Form, Wave, elide};
use crate::window::theme::palette;
use crate::window::widgets;

const HEIGHT: f32 = 22.0;
const PLOT_HEIGHT: f32 = 66.0;
const VALUE_WIDTH: f32 = 96.0;
/// A record or an array with more parts starts folded.
const FEW: usize = 8;

/// The index of a wave, and of one of its parts.
type Key = (usize, Option<usize>);

/// A signal in the list.
pub struct Row {
    key: Key,
    pub top: f32,
    pub height: f32,
    /// Whether it is an input or an output, if it is either.
    pub is_input: Option<bool>,
    /// Whether its parts are listed below it.
    pub is_open: bool,
    pub is_plotted: bool,
}

/// The list of the signals of one run.
#[derive(Default)]
pub struct Rows {
    waves: Vec<Wave>,
    rows: Vec<Row>,
    /// The groups that the user has folded or unfolded, and the numbers that are plotted.
    toggled: HashSet<Key>,
}

impl Rows {
    pub fn new(waves: Vec<Wave>) -> Self {
        Self { waves, ..Self::default() }
    }

    /// Lists the signals whose names contain any word of `filter`.
    pub fn list(&mut self, filter: &str, ports: &[Signal]) {
        let ports: HashMap<_, _> = ports.iter().map(|it| (&it.name, it.is_input)).collect();
        let filter = filter.to_lowercase();
        let words: Vec<_> = filter.split([' ', ',']).filter(|it| !it.is_empty()).collect();
        let passes = |wave: &Wave| {
            words.is_empty() || words.iter().any(|word| wave.name.to_lowercase().contains(word))
        };
        let (mut rows, mut top) = (vec![], 2.0);
        for (index, wave) in self.waves.iter().enumerate() {
            let mut push = |part, wave: &Wave, is_open| {
                let key = (index, part);
                let is_plotted = wave.parts.is_empty() && self.toggled.contains(&key);
                let height = if is_plotted { PLOT_HEIGHT } else { HEIGHT };
                let is_input = ports.get(&self.waves[index].name).copied();
                rows.push(Row { key, top, height, is_input, is_open, is_plotted });
                top += height;
            };
            let is_open = (wave.parts.len() <= FEW) ^ self.toggled.contains(&(index, None));
            if passes(wave) {
                push(None, wave, is_open && !wave.parts.is_empty());
            }
            if is_open || !passes(wave) {
                let parts = wave.parts.iter().enumerate().filter(|(_, part)| passes(part));
                parts.for_each(|(part, wave)| push(Some(part), wave, false));
            }
        }
        self.rows = rows;
    }

    /// The height of the whole list.
    pub fn height(&self) -> f32 {
        self.rows.last().map_or(0.0, |row| row.top + row.height)
    }

    /// The rows between two depths, each with its wave.
    pub fn between(&self, depths: Range<f32>) -> impl Iterator<Item = (&Row, &Wave)> {
        let first = self.rows.partition_point(|row| row.top + row.height <= depths.start);
        self.rows[first..].iter().take_while(move |row| row.top < depths.end).map(|row| {
            let wave = &self.waves[row.key.0];
            (row, row.key.1.map_or(wave, |part| &wave.parts[part]))
        })
    }

    /// Folds or unfolds the row at `depth`, or draws it as a plot or as a bus.
    pub fn toggle(&mut self, depth: f32) {
        let key = self.between(depth..depth + 1.0).next().map(|(row, _)| row.key);
        if let Some(key) = key.filter(|key| !self.toggled.remove(key)) {
            self.toggled.insert(key);
        }
    }
}

impl Row {
    /// Draws the name and the `value` in `area`. Returns whether it is to be toggled.
    pub fn heading(&self, ui: &mut Ui, area: Rect, wave: &Wave, value: &str) -> bool {
        let palette = palette(ui);
        let (side, tag, ink) = match self.is_input {
            Some(true) => ("Input", "in", palette.accent),
            Some(false) => ("Output", "out", palette.data),
            None => ("Signal", "", palette.weak),
        };
        let (is_group, is_number) = (!wave.parts.is_empty(), matches!(wave.form, Form::Number(..)));
        let id = ui.id().with(self.key);
        let sense = if is_group || is_number { Sense::click() } else { Sense::hover() };
        let response = ui.interact(area, id, sense);
        let spoken = format!("{side} {} = {}", wave.name, elide(value, 2000));
        let role = if sense.senses_click() { WidgetType::Button } else { WidgetType::Image };
        let is_on = self.is_open || self.is_plotted;
        response.widget_info(|| WidgetInfo::selected(role, true, is_on, &spoken));
        if response.contains_pointer() || response.has_focus() {
            ui.painter().rect_filled(area, 4, palette.hover);
        }

        let line = area.with_max_y(area.top() + HEIGHT);
        let (names, values) = line.split_left_right_at_x(line.right() - VALUE_WIDTH);
        let mut cell = |area: Rect, align: Layout, text: RichText| {
            let mut ui = ui.new_child(UiBuilder::new().max_rect(area).layout(align));
            ui.add(egui::Label::new(text).truncate().show_tooltip_when_elided(false));
        };
        let (from_left, from_right) =
            (Layout::left_to_right(Align::Center), Layout::right_to_left(Align::Center));
        if self.key.1.is_none() {
            cell(
                names.with_max_x(names.left() + 24.0),
                from_right,
                RichText::new(tag).size(10.5).color(ink),
            );
        }
        let sign = names.with_min_x(names.left() + 28.0).with_max_x(names.left() + 46.0);
        if is_group {
            cell(sign, from_left, widgets::caret(self.is_open).weak());
        } else if is_number {
            let shown = self.is_plotted || response.contains_pointer();
            let colour = if shown { palette.accent } else { palette.outline };
            cell(sign, from_left, widgets::glyph(icons::CHART_LINE).size(12.0).color(colour));
        }
        let name =
            if wave.is_named { widgets::strong(&wave.name) } else { RichText::new(&wave.name) };
        let indent = if self.key.1.is_some() { 10.0 } else { 0.0 };
        cell(names.with_min_x(sign.right() + indent), from_left, name.size(12.5));
        if !self.is_open {
            let value =
                RichText::new(elide(value, 40)).monospace().size(11.0).color(palette.active);
            cell(values.shrink2(egui::vec2(6.0, 0.0)), from_right, value);
        }
        let response = response.on_hover_ui(|ui| {
            ui.monospace(&spoken);
            if is_number {
                ui.weak(if self.is_plotted { "Click to show the values" } else { "Click to plot" });
            }
        });
        response.clicked()
    }
}
