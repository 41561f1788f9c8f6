//! What the simulator can do next, with which inputs, and how its contracts stand.

use std::collections::HashMap;

use egui::text::LayoutJob;
use egui::{ComboBox, DragValue, RichText, TextEdit, Ui};
use egui_phosphor::regular as icons;
use tenon_core::network::Blocked;
use tenon_core::simulate::{Input, Offer, Role, State};

use crate::session::{Moment, Pace, Sight, Watched};
use crate::window::command::Command;
use crate::window::message::{Go, Play};
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, action, hint, line};

const RANDOM: &str = "random";
const FIELD: f32 = 104.0;

/// What the user has typed or chosen, by the name of the input.
#[derive(Default)]
pub struct Inputs(HashMap<String, String>);

impl Inputs {
    /// Those that are not left to chance.
    pub fn given(&self) -> Vec<(String, String)> {
        self.0.clone().into_iter().filter(|it| !it.1.trim().is_empty()).collect()
    }
}

/// A line of the list of what can happen.
enum Item<'a> {
    Offer(&'a Offer),
    Input(&'a Input),
    Blocked(&'a Blocked),
}

/// The panel while there is no run.
pub fn absent(ui: &mut Ui, view: &mut View) {
    let Some(simulation) = view.session.simulation() else {
        ui.weak(
            "Run a design one step at a time, with the inputs and the actions that you choose.",
        );
        if view.allows(Command::Simulate)
            && action(ui, icons::PLAY, "Start the simulator").clicked()
        {
            view.send(Command::Simulate);
        }
        return;
    };
    match &simulation.fault {
        Some(fault) => ui.colored_label(palette(ui).bad, widgets::sentence(fault)),
        None if view.session.problems().is_empty() => ui.spinner(),
        None => ui.weak("The simulator starts once the problems are mended."),
    };
    ui.horizontal(|ui| design(ui, view));
}

/// What has come of the last order, above the views.
pub fn notes(ui: &mut Ui, view: &View, Sight { moment, refusal, .. }: &Sight) {
    let palette = palette(ui);
    let (text, colour) = match (refusal, &moment.followed) {
        _ if !view.session.problems().is_empty() => {
            ("the run goes on once the problems are mended", palette.weak)
        }
        (Some(refusal), _) => (&**refusal, palette.doubt),
        (_, Some(it)) if !it.agrees => (&*it.told, palette.doubt),
        (_, Some(it)) if moment.run.goal.is_some() => (&*it.told, palette.weak),
        _ => return,
    };
    // A name keeps its spelling.
    let is_name = refusal.as_ref().is_some_and(|it| !it.starts_with("the"));
    let text = if is_name { format!("{text}.") } else { widgets::sentence(text) };
    ui.add(egui::Label::new(RichText::new(text).color(colour)).wrap());
}

pub fn show(ui: &mut Ui, view: &mut View, Sight { moment, .. }: &Sight, inputs: &mut Inputs) {
    ui.horizontal(|ui| design(ui, view));
    // Interactions need room to say who blocks them.
    let share = if moment.run.pace == Pace::Actions { 0.33 } else { 0.5 };
    ui.push_id("next", |ui| {
        super::fixed_aside(ui, share, |ui| contracts(ui, view, moment));
        next(ui, view, moment, inputs);
    });
}

/// The choice of the design and of the seed.
fn design(ui: &mut Ui, view: &mut View) {
    let Some(simulation) = view.session.simulation() else { return };
    let runner = &simulation.runner;
    let list = ComboBox::from_id_salt("simulated")
        .width(170.0)
        .truncate()
        .selected_text(&runner.component);
    let list = list.show_ui(ui, |ui| {
        for name in view.document.designs.keys() {
            let entry = ui.selectable_label(*name == runner.component, name);
            if widgets::named(entry, &format!("Simulate {name}")).clicked() {
                view.send(Play::Design(name.clone()));
            }
        }
    });
    widgets::named(list.response, &format!("Simulated design: {}", runner.component));
    ui.weak("Seed");
    let mut seed = simulation.seed;
    let field = ui.add(DragValue::new(&mut seed).speed(0.0).update_while_editing(false));
    let field = widgets::named(field, "Seed")
        .on_hover_text("The same seed gives the same run. A new one restarts it.");
    if field.changed() && seed != simulation.seed {
        view.send(Play::Seed(seed));
    }
}

fn next(ui: &mut Ui, view: &mut View, moment: &Moment, inputs: &mut Inputs) {
    let Moment { offers, blocked, run, .. } = moment;
    if let Some(ending) = &moment.ending {
        let is_dead = offers.is_empty() && !run.trace.blocked.is_empty();
        line(
            ui,
            widgets::strong(if is_dead { "Deadlock" } else { "The run has ended" })
                .color(palette(ui).bad),
        );
        return match is_dead {
            true => blockers(ui, blocked),
            false => hint(
                ui,
                &format!("{} Step back, or restart.", widgets::sentence(&format!("here {ending}"))),
            ),
        };
    }
    let heading = match run.pace {
        Pace::Actions => format!("Click one to fire it ({} enabled)", offers.len()),
        Pace::Ticks => "Next step".to_owned(),
        Pace::Calls => "Next call".to_owned(),
    };
    line(ui, widgets::strong(heading).color(palette(ui).weak));
    let of = |operation: &'_ str| {
        Vec::from_iter(
            moment.inputs.iter().filter(|it| it.0 == operation).map(|it| Item::Input(&it.1)),
        )
    };
    let mut items = vec![];
    for offer in offers {
        items.push(Item::Offer(offer));
        items.extend(if run.pace == Pace::Calls { of(&offer.name) } else { vec![] });
    }
    items.extend(of("").into_iter().chain(blocked.iter().map(Item::Blocked)));
    widgets::rows(ui, items.len(), None, |ui, index| match items[index] {
        Item::Offer(it) => offer(ui, view, run.pace, it),
        Item::Input(it) => ui.push_id(index, |ui| input(ui, it, inputs)).inner,
        Item::Blocked(it) => {
            let row = widgets::row(ui, &it.to_string(), false, |ui| {
                ui.weak(widgets::glyph(icons::PROHIBIT));
                ui.add(
                    egui::Label::new(RichText::new(&it.action).weak())
                        .truncate()
                        .show_tooltip_when_elided(false),
                );
                ui.add(egui::Label::new(RichText::new(it.reason()).small().weak()).truncate());
            });
            drop(row);
        }
    });
}

fn offer(ui: &mut Ui, view: &mut View, pace: Pace, Offer { name, detail, wish }: &Offer) {
    let (spoken, name) = match pace {
        Pace::Actions => (format!("Fire {name}: {detail}"), &**name),
        Pace::Calls => (format!("Call {name}"), &**name),
        Pace::Ticks if name.is_empty() => ("Take a step".to_owned(), "Take a step"),
        Pace::Ticks => (format!("Take a step with {name}"), &**name),
    };
    let row = widgets::row(ui, &spoken, false, |ui| {
        ui.colored_label(palette(ui).accent, widgets::glyph(icons::PLAY));
        line(ui, widgets::strong(name));
        if !detail.is_empty() && ui.available_width() > 30.0 {
            let requires = if pace == Pace::Calls { "requires " } else { "" };
            line(ui, RichText::new(format!("{requires}{detail}")).small().weak());
        }
    });
    if row.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() && view.session.can_play() {
        view.send(Play::Take(wish.clone()));
    }
}

fn input(ui: &mut Ui, input: &Input, inputs: &mut Inputs) {
    let (text, spoken) =
        (inputs.0.entry(input.name.clone()).or_default(), format!("Value of {}", input.name));
    let fault = input.read(text).err().filter(|_| !text.trim().is_empty());
    let size = egui::vec2(ui.available_width() - 12.0, widgets::ROW);
    let (rect, _) = ui.allocate_exact_size(size, egui::Sense::hover());
    let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(rect.shrink2(egui::vec2(0.0, 1.0))));
    ui.spacing_mut().interact_size.y = widgets::ROW - 3.0;
    ui.spacing_mut().button_padding.y = 1.0;
    let field = |ui: &mut Ui| {
        let response = if input.options().is_empty() {
            let field = TextEdit::singleline(text)
                .hint_text(RANDOM)
                .desired_width(FIELD)
                .margin(egui::vec2(5.0, 2.0));
            ui.add(field.text_color_opt(fault.is_some().then_some(palette(ui).bad)))
        } else {
            let shown =
                if text.is_empty() { RichText::new(RANDOM).weak() } else { RichText::new(&*text) };
            let list = ComboBox::from_id_salt("value").width(FIELD).truncate().selected_text(shown);
            let entries = |ui: &mut Ui| {
                ui.selectable_value(text, String::new(), RANDOM);
                input
                    .options()
                    .into_iter()
                    .for_each(|it| drop(ui.selectable_value(text, it.to_owned(), it)));
            };
            list.show_ui(ui, entries).response
        };
        widgets::named(response, &spoken)
            .on_hover_text(fault.clone().unwrap_or_else(|| input.range()));
    };
    widgets::split(&mut ui, field, |ui| {
        ui.add_space(26.0);
        line(ui, RichText::new(&input.name).size(12.5));
    });
}

fn contracts(ui: &mut Ui, view: &mut View, Moment { contracts, run, .. }: &Moment) {
    let broken = contracts.partition_point(|it| matches!(it.state, State::Broken(_)));
    let heading =
        if broken == 0 { "Contracts".to_owned() } else { format!("Contracts ({broken} broken)") };
    line(ui, widgets::strong(heading).color(palette(ui).weak));
    if contracts.is_empty() {
        return hint(ui, "There are none, and no built-in check has failed.");
    }
    widgets::rows(ui, contracts.len(), None, |ui, index| {
        let (contract @ Watched { name, text, state, role, .. }, palette) =
            (&contracts[index], palette(ui));
        let (icon, colour, brief) = match (*state, role) {
            (State::Holding, _) => (icons::CHECK, palette.weak, String::new()),
            (State::Waiting, _) => {
                (icons::HOURGLASS_MEDIUM, palette.accent, contract.standing(run))
            }
            (State::Reached(step), _) => {
                (icons::FLAG, palette.good, format!("step {}", run.number_of(step)))
            }
            (State::Broken(step), Role::Assumption) => {
                (icons::WARNING, palette.doubt, format!("step {}", run.number_of(step)))
            }
            (State::Broken(step), _) => {
                (icons::X_CIRCLE, palette.bad, format!("step {}", run.number_of(step)))
            }
        };
        let spoken = format!("The {} {name} is {}", contract.title(), contract.standing(run));
        let row = widgets::row(ui, &spoken, false, |ui| {
            let right = |ui: &mut Ui| {
                ui.label(RichText::new(brief).small().color(colour));
                if *role != Role::Guarantee {
                    ui.label(RichText::new("assumed").small().weak());
                }
            };
            widgets::split(ui, right, |ui| {
                ui.colored_label(colour, widgets::glyph(icon));
                let inner = name
                    .strip_prefix(&run.runner.component)
                    .and_then(|it| it.strip_prefix(['.', '/']));
                let name = inner.unwrap_or(name);
                ui.add(
                    egui::Label::new(RichText::new(name).size(12.0))
                        .truncate()
                        .show_tooltip_when_elided(false),
                );
            });
        });
        let row = row.on_hover_ui(|ui| {
            ui.label(&spoken);
            ui.monospace(text);
        });
        match (row.clicked(), *state) {
            (true, State::Broken(step) | State::Reached(step)) => {
                view.send(Go::Step(run.stop_of(step)))
            }
            (true, _) => view.send(Go::Reveal(contract.origin.clone())),
            _ => {}
        }
    });
}

/// For each interaction, who blocks it.
pub fn blockers(ui: &mut Ui, blocked: &[Blocked]) {
    let rows = if blocked.iter().any(|it| it.blockers.len() > 1) { 2 } else { 1 };
    let height = 22.0 + 14.0 * rows as f32;
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = egui::ScrollArea::vertical().id_salt("blockers").auto_shrink(false);
    area.show_rows(ui, height, blocked.len(), |ui, visible| {
        for blocked in &blocked[visible] {
            let (rect, response) = ui.allocate_exact_size(
                egui::vec2(ui.available_width(), height),
                egui::Sense::hover(),
            );
            response
                .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, blocked));
            let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
            line(ui, widgets::strong(&blocked.action).size(12.0));
            let font = egui::TextStyle::Small.resolve(ui.style());
            let mut reason = LayoutJob::simple(blocked.reason(), font, palette(ui).weak, 0.0);
            reason.wrap.max_rows = rows;
            ui.add(egui::Label::new(reason).wrap());
        }
    });
}
