//! The token game: what can fire, who blocks the rest, and the run so far.

use egui::{RichText, Slider, Ui};
use egui_phosphor::regular as icons;
use tenon_core::network::Blocked;

use super::chart::Chart;
use super::fixed_aside;
use crate::session::{Choice, Moment, Order};
use crate::window::command::Command;
use crate::window::message::Play;
use crate::window::run::Run;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, action, hint, line};

/// The buttons and the scrubber.
pub fn controls(ui: &mut Ui, view: &mut View) {
    let Some(simulation) = view.session.simulation() else { return };
    ui.separator();
    view.tool(ui, icons::ARROW_COUNTER_CLOCKWISE, Command::Restart);
    view.tool(ui, icons::CARET_LEFT, Command::PreviousStep);
    view.tool(
        ui,
        if view.focus.wandering.is_some() { icons::PAUSE } else { icons::PLAY },
        Command::Play,
    );
    view.tool(ui, icons::CARET_RIGHT, Command::NextStep);
    view.tool(ui, icons::FAST_FORWARD, Command::Leap);
    if let Some(moment) = &simulation.moment {
        let (mut position, last) = (moment.position, moment.chronicle.rows.len().saturating_sub(1));
        ui.spacing_mut().slider_width = (ui.available_width() * 0.3).max(80.0);
        let slider = Slider::new(&mut position, 0..=last).show_value(false).smart_aim(false);
        if widgets::named(ui.add_enabled(last > 0, slider), "Step of the run").changed() {
            view.send(Play::Order(Order::GoTo(position)));
        }
        ui.label(format!("Step {} of {last}", moment.position));
    }
    let close = |ui: &mut Ui| view.tool(ui, icons::X, Command::CloseTrace);
    widgets::split(ui, close, |ui| drop(line(ui, RichText::new(&simulation.design).weak())));
}

pub fn show(ui: &mut Ui, view: &mut View, chart: &mut Chart) {
    let Some(simulation) = view.session.simulation() else {
        ui.weak("Open a system, and play it one interaction at a time.");
        if view.allows(Command::Simulate)
            && action(ui, icons::PLAY, "Start the simulator").clicked()
        {
            view.send(Command::Simulate);
        }
        return;
    };
    let (Some(moment), Some(run)) = (&simulation.moment, Run::of(view)) else {
        match &simulation.fault {
            Some(fault) => ui.colored_label(palette(ui).bad, widgets::sentence(fault)),
            None if view.session.problems().is_empty() => ui.spinner(),
            None => ui.weak("The simulator starts once the problems are mended."),
        };
        return;
    };
    fixed_aside(ui, 0.34, |ui| interactions(ui, view, moment));
    if let Some(row) = chart.show(ui, view, &run).filter(|_| view.session.can_play()) {
        view.send(Play::Order(Order::GoTo(row)));
    }
}

fn interactions(ui: &mut Ui, view: &mut View, moment: &Moment) {
    let Moment { choices, blocked, .. } = moment;
    let (heading, colour) = match &moment.failure {
        Some(_) if moment.is_dead => ("Deadlock".to_owned(), palette(ui).bad),
        Some(claim) => (format!("A check fails: {claim}"), palette(ui).bad),
        None => (format!("Click one to fire it ({} enabled)", choices.len()), palette(ui).weak),
    };
    ui.label(widgets::strong(heading).color(colour));
    if !view.session.problems().is_empty() {
        hint(ui, "The run goes on once the problems are mended.");
    } else if let Some(refusal) = &moment.refusal {
        ui.colored_label(palette(ui).doubt, widgets::sentence(refusal));
    }
    if choices.is_empty() {
        return blockers(ui, blocked);
    }
    widgets::rows(ui, choices.len() + blocked.len(), None, |ui, index| {
        let Some(choice @ Choice { name, detail, .. }) = choices.get(index) else {
            let blocked = &blocked[index - choices.len()];
            let row = widgets::row(ui, &blocked.to_string(), false, |ui| {
                ui.weak(widgets::glyph(icons::PROHIBIT));
                line(ui, RichText::new(&blocked.action).weak());
                ui.add(egui::Label::new(RichText::new(blocked.reason()).small().weak()).truncate());
            });
            return drop(row);
        };
        let row = widgets::row(ui, &format!("Fire {name}: {detail}"), false, |ui| {
            ui.colored_label(palette(ui).accent, widgets::glyph(icons::PLAY));
            line(ui, widgets::strong(name));
            line(ui, RichText::new(detail).small().weak());
        });
        if row.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() && view.session.can_play()
        {
            view.send(Play::Order(Order::Fire(choice.clone())));
        }
    });
}

/// For each interaction, who blocks it.
pub fn blockers(ui: &mut Ui, blocked: &[Blocked]) {
    const HEIGHT: f32 = 36.0;
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = egui::ScrollArea::vertical().id_salt("blockers").auto_shrink(false);
    area.show_rows(ui, HEIGHT, blocked.len(), |ui, visible| {
        for blocked in &blocked[visible] {
            let (rect, response) = ui.allocate_exact_size(
                egui::vec2(ui.available_width(), HEIGHT),
                egui::Sense::hover(),
            );
            response
                .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, blocked));
            let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
            line(ui, widgets::strong(&blocked.action).size(12.0));
            line(ui, RichText::new(blocked.reason()).small().weak());
        }
    });
}
