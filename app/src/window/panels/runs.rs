//! The panel of a run, be it a trace or the simulator's: its controls, and its three views.

use egui::{Align, Color32, Pos2, RichText, Slider, Ui};
use egui_phosphor::regular as icons;

use super::chart::{self, Chart};
use super::simulator::{self, Inputs};
use super::table::Table;
use super::waveform::{self, Waveform};
use super::{aside, fixed_aside, trace};
use crate::diagram::Font;
use crate::session::{Charts, Fate, Pace, Recording, Status};
use crate::window::command::Command;
use crate::window::focus::Tab;
use crate::window::image::Image;
use crate::window::message::Go;
use crate::window::pen::Pen;
use crate::window::playback::{Layout, Playback};
use crate::window::theme::Palette;
use crate::window::view::View;
use crate::window::widgets::{self, line};

/// What the views of a run remember between frames.
#[derive(Default)]
pub struct Runs {
    pub waveform: Waveform,
    chart: Chart,
    table: Table,
    steps: trace::Steps,
    inputs: Inputs,
}

/// How the user has set up the charts.
pub struct Setting(waveform::Setting, chart::Unfolded);

impl Runs {
    /// The inputs that the user has given to the simulator.
    pub fn inputs(&self) -> Vec<(String, String)> {
        self.inputs.given()
    }

    pub fn forget_inputs(&mut self) {
        self.inputs = Inputs::default();
    }

    pub fn setting(&self) -> Setting {
        Setting(self.waveform.setting(), self.chart.unfolded.clone())
    }

    /// Draws the run of `tab`, which is the one on show if there is any.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, tab: Tab) {
        let playback = view.focus.playback.as_ref();
        let Some(playback) = playback.filter(|it| it.sight.is_some() == (tab == Tab::Simulator))
        else {
            return match tab {
                Tab::Simulator => simulator::absent(ui, view),
                _ => drop(ui.weak(
                    "When a check is refuted or weak, Show trace plays the run that breaks it.",
                )),
            };
        };
        match (&playback.sight, playback.run.pace) {
            (Some(sight), _) => {
                simulator::notes(ui, view, sight);
                fixed_aside(ui, 0.42, |ui| simulator::show(ui, view, sight, &mut self.inputs));
            }
            (None, Pace::Calls) => aside(ui, 0.36, |ui| trace::details(ui, view, playback)),
            (None, Pace::Ticks) => fixed_aside(ui, 0.2, |ui| trace::outcome(ui, view, playback)),
            (None, Pace::Actions) => fixed_aside(ui, 0.34, |ui| trace::outcome(ui, view, playback)),
        }
        match (playback.layout, &playback.charts) {
            (Layout::Table, _) if playback.has_calls() => self.steps.show(ui, view, playback),
            (_, None) => drop(ui.spinner()),
            (Layout::Waves, Some(charts)) => self.waveform.show(ui, view, playback, charts),
            (Layout::Sequence, Some(charts)) => {
                self.chart.show(ui, view, playback, &charts.chronicle)
            }
            (Layout::Table, Some(charts)) => self.table.show(ui, view, playback, charts),
        }
    }
}

/// The scrubber, its buttons, and the choice of the view.
pub fn controls(ui: &mut Ui, view: &mut View) {
    let Some(playback) = &view.focus.playback else { return };
    let is_live = playback.sight.is_some();
    ui.separator();
    ui.spacing_mut().item_spacing.x = 3.0;
    if is_live {
        view.tool(ui, icons::ARROW_COUNTER_CLOCKWISE, Command::Restart);
    }
    view.tool(ui, icons::SKIP_BACK, Command::FirstStep);
    view.tool(ui, icons::CARET_LEFT, Command::PreviousStep);
    let is_playing = playback.playing.or(view.focus.wandering).is_some();
    view.tool(ui, if is_playing { icons::PAUSE } else { icons::PLAY }, Command::Play);
    view.tool(ui, icons::CARET_RIGHT, Command::NextStep);
    view.tool(ui, icons::SKIP_FORWARD, Command::LastStep);
    if is_live {
        view.tool(ui, icons::FAST_FORWARD, Command::Leap);
    }
    let (mut step, last) = (playback.step, playback.len() - 1);
    ui.spacing_mut().slider_width = (ui.available_width() * 0.22).max(60.0);
    let slider = Slider::new(&mut step, 0..=last).show_value(false).smart_aim(false);
    let name = if is_live { "Step of the run" } else { "Step of the trace" };
    if widgets::named(ui.add_enabled(last > 0, slider), name).changed() {
        view.send(Go::Step(step));
    }
    ui.add_space(4.0);
    ui.label(format!("Step {} of {}", playback.number(), playback.last_number()));
    let is_stale = is_stale(view, playback);
    let right = |ui: &mut Ui| {
        view.tool(ui, icons::X, Command::CloseTrace);
        let files = ui.menu_button(widgets::glyph(icons::EXPORT), |ui| {
            [Command::SaveRun, Command::ExportRun, Command::ExportChart]
                .into_iter()
                .for_each(|it| view.menu_item(ui, it));
        });
        widgets::named(files.response, "Save or export the run")
            .on_hover_text("Save or export the run");
        for layout in [Layout::Table, Layout::Sequence, Layout::Waves] {
            if ui.selectable_label(playback.layout == layout, format!("{layout:?}")).clicked() {
                view.send(Go::Chart(layout));
            }
        }
    };
    widgets::split(ui, right, |ui| {
        ui.add_space(4.0);
        if is_stale {
            widgets::badge(ui, Status::Stale, "Trace");
        }
        line(ui, RichText::new(playback.check().filter(|_| !is_live).unwrap_or_default()).weak());
    });
}

fn is_stale(view: &View, playback: &Playback) -> bool {
    view.session.results().filter(|_| playback.sight.is_none()).is_some_and(|results| {
        let index =
            results.plan.obligations().iter().position(|it| Some(&*it.id) == playback.check());
        index.is_none_or(|index| results.statuses[index] == Status::Stale)
    })
}

/// The whole waveform of `run`, or else its sequence chart, as its panel draws it.
pub fn chart_image(
    run: &Recording,
    charts: &Charts,
    is_waves: bool,
    setting: Option<Setting>,
) -> Image {
    let (waves, unfolded) = setting.map(|it| (it.0, it.1)).unzip();
    match is_waves {
        true => waveform::image(run, charts, waves),
        false => chart::image(run, &charts.chronicle, &unfolded.unwrap_or_default()),
    }
}

/// What a picture of `run` is called.
pub fn title(run: &Recording) -> &str {
    run.goal.as_ref().map_or(&run.runner.component, |it| &it.id)
}

pub fn colour(palette: &Palette, fate: Fate) -> Color32 {
    match fate {
        Fate::Fails => palette.bad,
        Fate::Unmet => palette.doubt,
        Fate::Reached => palette.good,
    }
}

/// `text` on one line, cut short where it would be wider than `room`.
pub fn fitted(text: &str, font: Font, room: f32) -> String {
    let (mut line, mut width) = (String::new(), 0.0);
    for letter in text.chars().map(|it| if it.is_whitespace() { ' ' } else { it }) {
        width += font.width(letter.encode_utf8(&mut [0; 4]));
        if width > room {
            let left = line.chars().count().saturating_sub(2);
            return if left == 0 {
                String::new()
            } else {
                line.chars().take(left).chain(['…']).collect()
            };
        }
        line.push(letter);
    }
    line
}

/// Draws as much of `text` as fits into `room`.
pub fn write(
    pen: &mut dyn Pen,
    at: (Pos2, Align),
    (font, ink): (Font, Color32),
    text: &str,
    room: f32,
) {
    pen.text(at, font, ink, &fitted(text, font, room));
}

/// A small triangle that points down if something `is_open`, and otherwise right.
pub fn caret(pen: &mut dyn Pen, at: Pos2, is_open: bool, ink: Color32) {
    let corners = [(-2.5, -4.0), (3.0, 0.0), (-2.5, 4.0)];
    let turned =
        |(x, y): (f32, f32)| at + if is_open { egui::vec2(-y, x) } else { egui::vec2(x, y) };
    pen.shape(egui::Shape::convex_polygon(corners.map(turned).to_vec(), ink, egui::Stroke::NONE));
}
