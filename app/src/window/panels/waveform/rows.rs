//! Which signals are listed, and the name and the value before each.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use egui::{Align, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2};
use tenon_project::elaborate::Signal;

use crate::diagram::{Font, Form, Wave, elide};
use crate::window::panels::runs::{caret, fitted, write};
use crate::window::pen::Pen;
use crate::window::theme::{Palette, palette};

const HEIGHT: f32 = 22.0;
const PLOT_HEIGHT: f32 = 66.0;
/// What stands before a name.
pub const INDENT: f32 = 46.0;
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

/// What the user has chosen to see.
#[derive(Clone, Default)]
pub struct Selection {
    /// Only the signals whose names contain any of its words are listed.
    pub filter: String,
    /// The groups that have been folded or unfolded, and the numbers that are plotted.
    pub toggled: HashSet<String>,
    /// The inputs and outputs that the rows are marked by.
    pub ports: Option<Arc<[Signal]>>,
}

/// The list of the signals of one run.
#[derive(Default)]
pub struct Rows {
    waves: Arc<[Wave]>,
    rows: Vec<Row>,
}

impl Rows {
    pub fn new(waves: Arc<[Wave]>, Selection { filter, toggled, ports }: &Selection) -> Self {
        let ports: HashMap<_, _> =
            ports.iter().flat_map(|it| &it[..]).map(|it| (&it.name, it.is_input)).collect();
        let filter = filter.to_lowercase();
        let words: Vec<_> = filter.split([' ', ',']).filter(|it| !it.is_empty()).collect();
        let passes = |wave: &Wave| {
            words.is_empty() || words.iter().any(|word| wave.name.to_lowercase().contains(word))
        };
        let (mut rows, mut top) = (vec![], 2.0);
        for (index, wave) in waves.iter().enumerate() {
            let mut push = |part, wave: &Wave, is_open| {
                let is_plotted =
                    matches!(wave.form, Form::Number(..)) && toggled.contains(&wave.name);
                let height = if is_plotted { PLOT_HEIGHT } else { HEIGHT };
                let is_input = ports.get(&waves[index].name).copied();
                rows.push(Row { key: (index, part), top, height, is_input, is_open, is_plotted });
                top += height;
            };
            let is_open = (wave.parts.len() <= FEW) ^ toggled.contains(&wave.name);
            if passes(wave) {
                push(None, wave, is_open && !wave.parts.is_empty());
            }
            if is_open || !passes(wave) {
                let parts = wave.parts.iter().enumerate().filter(|(_, part)| passes(part));
                parts.for_each(|(part, wave)| push(Some(part), wave, false));
            }
        }
        Self { waves, rows }
    }

    /// Whether it lists these very `waves`.
    pub fn is_of(&self, waves: &Arc<[Wave]>) -> bool {
        Arc::ptr_eq(&self.waves, waves)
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
}

impl Row {
    /// Lets the heading in `area` be read out and clicked. Returns whether it is to be toggled.
    pub fn interact(&self, ui: &mut Ui, area: Rect, wave: &Wave, value: &str) -> bool {
        let side = self.is_input.map_or("Signal", |it| if it { "Input" } else { "Output" });
        let (is_group, is_number) = (!wave.parts.is_empty(), matches!(wave.form, Form::Number(..)));
        let sense = if is_group || is_number { Sense::click() } else { Sense::hover() };
        let response = ui.interact(area, ui.id().with(self.key), sense);
        let spoken = || format!("{side} {} = {}", wave.name, elide(value, 2000));
        let role = if sense.senses_click() { WidgetType::Button } else { WidgetType::Image };
        response.widget_info(|| {
            WidgetInfo::selected(role, true, self.is_open || self.is_plotted, spoken())
        });
        if response.contains_pointer() || response.has_focus() {
            ui.painter().rect_filled(area, 4, palette(ui).hover);
        }
        let response = response.on_hover_ui(|ui| {
            ui.monospace(spoken());
            if is_number {
                ui.weak(if self.is_plotted { "Click to show the values" } else { "Click to plot" });
            }
        });
        response.clicked()
    }

    /// Draws the name and the `value` in `area`.
    pub fn heading(
        &self,
        pen: &mut dyn Pen,
        palette: &Palette,
        area: Rect,
        wave: &Wave,
        value: &str,
    ) {
        let at = |x: f32| pos2(area.left() + x, area.top() + HEIGHT / 2.0);
        if let Some(is_input) = self.is_input.filter(|_| self.key.1.is_none()) {
            let (tag, ink) = if is_input { ("in", palette.accent) } else { ("out", palette.data) };
            pen.text((at(24.0), Align::Max), Font::Fine, ink, tag);
        }
        if !wave.parts.is_empty() {
            caret(pen, at(35.0), self.is_open, palette.weak);
        } else if let Form::Number(..) = wave.form {
            let sign = [(-5.0, 3.0), (-2.0, -1.5), (1.0, 1.5), (5.0, -3.5)]
                .map(|(x, y)| at(35.0) + vec2(x, y));
            pen.line(
                &sign,
                Stroke::new(1.2, if self.is_plotted { palette.accent } else { palette.outline }),
                false,
            );
        }
        let left = INDENT + if self.key.1.is_some() { 10.0 } else { 0.0 };
        let (font, room) =
            (if wave.is_named { Font::FineStrong } else { Font::Fine }, area.width() - left - 6.0);
        // The value gets what the name leaves, and at least a third.
        let value = fitted(
            if self.is_open { "" } else { value },
            Font::Fine,
            (room - font.width(&wave.name) - 8.0).max(room / 3.0),
        );
        write(
            pen,
            (at(left), Align::Min),
            (font, palette.text),
            &wave.name,
            room - Font::Fine.width(&value) - 7.0,
        );
        pen.text((at(area.width() - 6.0), Align::Max), Font::Fine, palette.active, &value);
    }
}
