//! The steps of a run of calls, and what a counterexample says beside its views.

use egui::{Grid, RichText, Ui};
use egui_phosphor::regular as icons;
use tenon_core::program::Event;
use tenon_core::run::{Shown, Step};
use tenon_core::source::Origin;

use super::runs::colour;
use crate::diagram::{designs_along, elide};
use crate::session::{Evidence, Fate, Pace};
use crate::window::message::{Go, Play};
use crate::window::playback::Playback;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, line};

/// The run, by its address, and the step that the list was last scrolled to.
#[derive(Default)]
pub struct Steps(Option<(usize, usize)>);

impl Steps {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, playback: &Playback) {
        let run = std::sync::Arc::as_ptr(&playback.run).addr();
        let reveal = (self.0.replace((run, playback.step)) != self.0).then_some(playback.step);
        ui.push_id("steps", |ui| {
            widgets::rows(ui, playback.len(), reveal, |ui, index| {
                if step_row(ui, view, playback, index).clicked() {
                    // The list stays put under the pointer.
                    self.0 = Some((run, index));
                    view.send(Go::Step(index));
                }
            });
        });
    }
}

fn step_row(ui: &mut Ui, view: &View, playback: &Playback, index: usize) -> egui::Response {
    let (step, title) = (&playback.trace.steps[index], title(view, playback, index));
    let row = widgets::row(
        ui,
        &format!("Step {}: {title}", index + playback.run.first),
        index == playback.step,
        |ui| {
            let time = |ui: &mut Ui| {
                drop(ui.label(RichText::new(format!("t = {}", step.time)).small().weak()))
            };
            if playback.run.loop_start().is_some_and(|it| it <= index) {
                let edge = ui.max_rect();
                ui.painter().vline(edge.left() - 3.0, edge.y_range(), (3.0, palette(ui).bad));
            }
            widgets::split(ui, time, |ui| {
                ui.label(
                    RichText::new(format!("{:>3}", index + playback.run.first)).monospace().weak(),
                );
                ui.add_space(12.0 * step.path.len().min(8) as f32);
                line(ui, RichText::new(&title).color(ink(ui, playback, index)));
                let mut job = egui::text::LayoutJob::default();
                for (at, Shown { name, value, arbitrary }) in
                    step.values.iter().take(12).enumerate()
                {
                    let colour = if *arbitrary { palette(ui).doubt } else { palette(ui).weak };
                    let text =
                        format!("{}{name} = {}", if at > 0 { ", " } else { "" }, elide(value, 80));
                    job.append(
                        &text,
                        0.0,
                        egui::TextFormat::simple(egui::FontId::proportional(11.5), colour),
                    );
                }
                ui.add(egui::Label::new(job).truncate().show_tooltip_when_elided(false));
            });
        },
    );
    if step.values.is_empty() { row } else { row.on_hover_ui(|ui| values(ui, step)) }
}

/// The colour of the step with this index.
fn ink(ui: &Ui, playback: &Playback, index: usize) -> egui::Color32 {
    let is_failure = matches!(playback.trace.steps[index].event, Event::Failure(_));
    let fate = playback.run.flag(index).map(|it| it.fate).or(is_failure.then_some(Fate::Fails));
    fate.map_or(palette(ui).text, |it| colour(palette(ui), it))
}

fn title(view: &View, playback: &Playback, index: usize) -> String {
    let step = &playback.trace.steps[index];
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
        Event::Failure(text) => match playback.run.flag(index) {
            Some(flag) => {
                format!("{} {}", flag.name.rsplit('/').next().unwrap_or_default(), flag.fate.verb())
            }
            None => format!("{} fails", elide(text, 60)),
        },
    }
}

/// The step of a run of calls that is shown.
pub fn details(ui: &mut Ui, view: &mut View, playback: &Playback) {
    let (step, heading) = (playback.current(), title(view, playback, playback.step));
    line(ui, widgets::strong(heading).color(ink(ui, playback, playback.step)));
    ways_on(ui, view, playback, step);
    if let Some(first) = playback.run.loop_start() {
        widgets::hint(
            ui,
            &format!("The steps from {} on repeat for ever.", first + playback.run.first),
        );
    }
    let source = playback.line().zip(playback.charts.as_ref()).and_then(|it| it.1.line(it.0));
    if let Some(text) = source.filter(|_| step.event == Event::Line) {
        ui.label(RichText::new(text).monospace().background_color(palette(ui).active_wash));
    }
    claim(ui, playback, playback.step);
    values(ui, step);
}

/// How a run of ticks or of actions ends.
pub fn outcome(ui: &mut Ui, view: &mut View, playback: &Playback) {
    let (trace, last) = (&playback.trace, playback.last_number());
    let end = trace.steps.len() - 1;
    let is_dead = !trace.blocked.is_empty() && trace.stuck.is_empty();
    let what = if is_dead { "Deadlock".to_owned() } else { title(view, playback, end) };
    let when =
        match (playback.run.loop_start().map(|it| it + playback.run.first), playback.run.pace) {
            (Some(first), _) if first == last => format!(": step {last} repeats for ever"),
            (Some(first), _) => format!(": steps {first} to {last} repeat for ever"),
            (None, Pace::Actions) => format!(" after step {last}"),
            (None, _) => format!(" in step {last}"),
        };
    ui.label(widgets::strong(what + &when).color(ink(ui, playback, end)));
    ways_on(ui, view, playback, &trace.steps[end]);
    if !trace.stuck.is_empty() {
        let names: Vec<_> = trace.stuck.iter().take(40).map(String::as_str).collect();
        let names = elide(&names.join(", "), 120);
        widgets::hint(ui, &format!("{} can never move again: {names}", trace.stuck.len()));
    }
    if !trace.blocked.is_empty() {
        return super::simulator::blockers(ui, &trace.blocked);
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        claim(ui, playback, end);
        values(ui, &trace.steps[end]);
    });
}

/// The ways into the simulator, and to where `step` was written.
fn ways_on(ui: &mut Ui, view: &mut View, playback: &Playback, step: &Step) {
    ui.horizontal_wrapped(|ui| {
        let button = widgets::action(ui, icons::DICE_FIVE, "Simulate from here");
        if button.on_hover_text("Goes on by hand from the step that is shown").clicked() {
            view.send(Play::Continue);
        }
        let Some(origin) = &step.origin else { return };
        let name = if matches!(origin, Origin::File(_)) { "Show the line" } else { "Go to it" };
        if ui.link(name).clicked() {
            view.send(Go::Reveal(origin.clone()));
        }
    });
    if playback.run.goal.as_ref().is_some_and(|it| it.shows == Evidence::Weak) {
        widgets::hint(
            ui,
            "The contracts allow this run. The simulator shows how far the implementations follow it.",
        );
    }
}

fn claim(ui: &mut Ui, playback: &Playback, index: usize) {
    if let Event::Failure(clause) = &playback.trace.steps[index].event {
        ui.label(RichText::new(clause).monospace().color(ink(ui, playback, index)));
    }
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
