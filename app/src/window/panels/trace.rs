//! A counterexample, step by step.

use egui::{Grid, RichText, Slider, Ui};
use egui_phosphor::regular as icons;
use tenon_core::program::Event;
use tenon_core::run::{Shown, Step};
use tenon_core::source::Origin;

use super::aside;
use crate::diagram::{designs_along, elide};
use crate::session::Status;
use crate::window::command::Command;
use crate::window::focus::{Playback, Tab};
use crate::window::message::{Go, Play};
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, line};

/// The scrubber and its buttons.
pub fn controls(ui: &mut Ui, view: &mut View, playback: &Playback) {
    let last = playback.len() - 1;
    view.tool(ui, icons::SKIP_BACK, Command::FirstStep);
    view.tool(ui, icons::CARET_LEFT, Command::PreviousStep);
    view.tool(
        ui,
        if playback.playing.is_some() { icons::PAUSE } else { icons::PLAY },
        Command::Play,
    );
    view.tool(ui, icons::CARET_RIGHT, Command::NextStep);
    view.tool(ui, icons::SKIP_FORWARD, Command::LastStep);
    let mut step = playback.step;
    ui.spacing_mut().slider_width = (ui.available_width() * 0.3).max(80.0);
    let slider = Slider::new(&mut step, 0..=last).show_value(false).smart_aim(false);
    if widgets::named(ui.add(slider), "Step of the trace").changed() {
        view.send(Go::Step(step));
    }
    // The start of a network is no step.
    let first = usize::from(!playback.is_network());
    ui.label(format!("Step {} of {}", playback.step + first, last + first));
    if playback.has_rows && view.focus.tab == Tab::Trace {
        for (name, is_chart) in [("Waves", false), ("Sequence", true)] {
            if ui.selectable_label(view.focus.prefers_chart == is_chart, name).clicked() {
                view.send(Go::Chart(is_chart));
            }
        }
    }
    let stale = view.session.results().is_some_and(|results| {
        let index = results.plan.obligations().iter().position(|it| it.id == playback.check);
        index.is_none_or(|index| results.statuses[index] == Status::Stale)
    });
    widgets::split(
        ui,
        |ui| view.tool(ui, icons::X, Command::CloseTrace),
        |ui| {
            if stale {
                widgets::badge(ui, Status::Stale, "Trace");
            }
            line(ui, RichText::new(&playback.check).weak());
        },
    );
}

/// The step that the list was last scrolled to.
#[derive(Default)]
pub struct Steps(Option<(String, usize)>);

impl Steps {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let Some(playback) = &view.focus.playback else {
            self.0 = None;
            ui.weak("When a check is refuted or weak, Show trace plays the run that breaks it.");
            return;
        };
        aside(ui, 0.44, |ui| details(ui, view, playback));
        let shown = Some((playback.check.clone(), playback.step));
        let reveal = (self.0 != shown).then_some(playback.step);
        self.0 = shown;
        ui.push_id("steps", |ui| {
            widgets::rows(ui, playback.trace.steps.len(), reveal, |ui, index| {
                if step_row(ui, view, playback, index).clicked() {
                    // The list stays put under the pointer.
                    self.0 = Some((playback.check.clone(), index));
                    view.send(Go::Step(index));
                }
            });
        });
    }
}

fn step_row(ui: &mut Ui, view: &View, playback: &Playback, index: usize) -> egui::Response {
    let step = &playback.trace.steps[index];
    let title = title(view, playback, step);
    let values = step.values.iter().take(12).map(|it| format!("{} = {}", it.name, it.value));
    let values = elide(&values.collect::<Vec<_>>().join(", "), 200);
    widgets::row(ui, &format!("Step {}: {title}", index + 1), index == playback.step, |ui| {
        let time = |ui: &mut Ui| {
            drop(ui.label(RichText::new(format!("t = {}", step.time)).small().weak()))
        };
        if playback.loop_start().is_some_and(|it| it <= index) {
            let edge = ui.max_rect();
            ui.painter().vline(edge.left() - 3.0, edge.y_range(), (3.0, palette(ui).bad));
        }
        widgets::split(ui, time, |ui| {
            ui.label(RichText::new(format!("{:>3}", index + 1)).monospace().weak());
            ui.add_space(12.0 * step.path.len().min(8) as f32);
            let failed = matches!(step.event, Event::Failure(_));
            line(
                ui,
                RichText::new(&title).color(if failed {
                    palette(ui).bad
                } else {
                    palette(ui).text
                }),
            );
            let values = egui::Label::new(RichText::new(values).small().weak());
            ui.add(values.truncate().show_tooltip_when_elided(false));
        });
    })
}

fn title(view: &View, playback: &Playback, step: &Step) -> String {
    let owner = if step.path.is_empty() { playback.design.clone() } else { step.path.join(".") };
    match &step.event {
        Event::Start => "Initial state".to_owned(),
        Event::Action(name) => format!("Fire {name}"),
        Event::Tick => "After the call".to_owned(),
        Event::Call(operation) => format!("Call {owner}.{operation}"),
        Event::Return(operation) => format!("{owner}.{operation} returns"),
        Event::Connector { name, child } => {
            let design = designs_along(view.document, &playback.design, &step.path).pop();
            let composite =
                design.and_then(|design| view.document.designs.get(design)?.composite());
            let link = composite.and_then(|it| it.connectors.get(name)?.children.get((*child)?));
            link.map_or(name.clone(), |link| format!("{name} → {}", link.target))
        }
        Event::Line => step.origin.as_ref().map_or(owner, widgets::origin_text),
        Event::Failure(_) => {
            let verb = if playback.is_witness { "is reached" } else { "fails" };
            format!("{} {verb}", playback.check.rsplit('/').next().unwrap_or_default())
        }
    }
}

fn details(ui: &mut Ui, view: &mut View, playback: &Playback) {
    let step = playback.current();
    let heading = title(view, playback, step);
    widgets::split(ui, |ui| link(ui, view, step), |ui| drop(line(ui, widgets::strong(heading))));
    if let Some(first) = playback.loop_start() {
        widgets::hint(ui, &format!("The steps from {} on repeat for ever.", first + 1));
    }
    if let Event::Failure(clause) = &step.event {
        claim(ui, playback, clause);
    } else if let Some(text) = &playback.line_text {
        ui.label(RichText::new(text).monospace().background_color(palette(ui).active_wash));
    }
    values(ui, step);
}

/// How a run of ticks ends.
pub fn ending(ui: &mut Ui, view: &mut View, playback: &Playback) {
    let (step, last) = (playback.end(), playback.len());
    let when = match playback.loop_start() {
        Some(first) if first + 1 == last => format!(": step {last} repeats for ever"),
        Some(first) => format!(": steps {} to {last} repeat for ever", first + 1),
        None => format!(" in step {last}"),
    };
    ui.label(widgets::strong(title(view, playback, step) + &when));
    if let Event::Failure(clause) = &step.event {
        claim(ui, playback, clause);
    }
    link(ui, view, step);
    values(ui, step);
}

/// How the run of a network ends.
pub fn outcome(ui: &mut Ui, view: &mut View, playback: &Playback) {
    let (step, blocked) = (playback.end(), &playback.trace.blocked);
    let is_dead = !blocked.is_empty() && playback.trace.stuck.is_empty();
    let what = if is_dead { "Deadlock".to_owned() } else { title(view, playback, step) };
    let heading = format!("{what} after step {}", playback.len() - 1);
    let colour = if playback.is_witness { palette(ui).good } else { palette(ui).bad };
    let go_on = |ui: &mut Ui| {
        let button = widgets::action(ui, icons::DICE_FIVE, "Simulate from here");
        if button.on_hover_text("Goes on by hand from the step that is shown").clicked() {
            view.send(Play::Continue);
        }
    };
    widgets::split(ui, go_on, |ui| drop(line(ui, widgets::strong(heading).color(colour))));
    if !playback.trace.stuck.is_empty() {
        let names: Vec<_> = playback.trace.stuck.iter().take(40).map(String::as_str).collect();
        let count = playback.trace.stuck.len();
        widgets::hint(
            ui,
            &format!("{count} can never move again: {}", elide(&names.join(", "), 120)),
        );
    }
    if !blocked.is_empty() {
        return super::simulator::blockers(ui, blocked);
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if let Event::Failure(clause) = &step.event {
            claim(ui, playback, clause);
        }
        link(ui, view, step);
        values(ui, step);
    });
}

fn link(ui: &mut Ui, view: &mut View, step: &Step) {
    let Some(origin) = &step.origin else { return };
    let name = if matches!(origin, Origin::File(_)) { "Show the line" } else { "Go to it" };
    if ui.link(name).clicked() {
        view.send(Go::Reveal(origin.clone()));
    }
}

fn claim(ui: &mut Ui, playback: &Playback, clause: &str) {
    let colour = if playback.is_witness { palette(ui).good } else { palette(ui).bad };
    ui.label(RichText::new(clause).monospace().color(colour));
}

fn values(ui: &mut Ui, step: &Step) {
    let width = ui.available_width();
    Grid::new("values").spacing([16.0, 2.0]).min_row_height(18.0).max_col_width(width * 0.62).show(
        ui,
        |ui| {
            for Shown { name, value, arbitrary } in &step.values {
                ui.label(RichText::new(name).monospace().weak());
                ui.monospace(elide(value, 2000));
                if *arbitrary {
                    ui.label(RichText::new("arbitrary").small().color(palette(ui).doubt))
                        .on_hover_text("Chosen freely, not computed");
                }
                ui.end_row();
            }
        },
    );
}
