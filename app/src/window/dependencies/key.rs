//! What explains a dependency graph: beside it in the window, and under it in SVG.

use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{Align, Label, Pos2, Rect, RichText, ScrollArea, Sense, Ui, pos2, vec2};
use egui_phosphor::regular as icons;

use super::scene::{Pick, Picture, Role, Scene, arrowhead, stroke};
use super::{Graph, Look};
use crate::diagram::dependency::{Detail, Level};
use crate::diagram::{Font, wrap};
use crate::session::{Results, Status, counted};
use crate::window::command::Command;
use crate::window::image::Image;
use crate::window::pen::{Pen, Screen, Svg};
use crate::window::theme::{LIGHT, Palette, palette};
use crate::window::view::View;
use crate::window::widgets::{self, badge, hint, section, sentence};

/// The kinds of line. The first two show when nothing is picked.
const LINES: [(Role, bool, &str); 4] = [
    (Role::Plain, false, "rests on"),
    (Role::Plain, true, "rests on, up to the previous step"),
    (Role::Premise, false, "what the selection rests on"),
    (Role::Dependant, false, "what rests on the selection"),
];
const SAMPLE: f32 = 34.0;
/// Further cycles are explained by their tooltips.
const MOST_CYCLES: usize = 50;

fn sample(pen: &mut impl Pen, palette: &Palette, from: Pos2, role: Role, delayed: bool) {
    let (to, stroke) = (from + vec2(SAMPLE, 0.0), stroke(palette, role, delayed));
    pen.line(&[from, to], stroke, delayed);
    pen.shape(arrowhead(from, to, stroke.color));
}

impl Graph {
    /// Draws the panel that takes the place of the inspector.
    pub fn explain(&self, ui: &mut Ui, view: &mut View) {
        let content = |ui: &mut Ui| {
            ui.heading("Dependencies");
            let Some(scene) = self.scene() else {
                return hint(
                    ui,
                    "What each proof rests on, and why each cycle is sound or is not.",
                );
            };
            summary(ui, view, scene);
            cycles(ui, view, scene);
            section(ui, "Lines", None);
            for (role, delayed, meaning) in LINES {
                ui.horizontal(|ui| {
                    let (rect, _) =
                        ui.allocate_exact_size(vec2(SAMPLE + 2.0, 14.0), Sense::hover());
                    let pen =
                        &mut Screen { painter: ui.painter(), transform: TSTransform::IDENTITY };
                    sample(pen, palette(ui), rect.left_center(), role, delayed);
                    ui.label(RichText::new(meaning).small());
                });
            }
            hint(
                ui,
                match scene.picture.all.level {
                    Level::Components => {
                        "Click a component to trace its lines, and double-click it to see its contracts."
                    }
                    _ => {
                        "Click a check to trace its lines. Double-click it for its counterexample, or else for its clause."
                    }
                },
            );
            ui.add_space(4.0);
            if widgets::action(ui, icons::EXPORT, "Export…").clicked() {
                view.send(Command::ExportGraph);
            }
        };
        let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(12, 8));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| frame.show(ui, content));
    }
}

fn summary(ui: &mut Ui, view: &mut View, scene: &Scene) {
    let (all, detail) = (&scene.picture.all, view.focus.detail);
    let thing = match all.level {
        Level::Components => "component",
        Level::Contracts => "contract",
        Level::Clauses => "clause",
    };
    ui.weak(format!(
        "{}, {}",
        counted(all.graph.node_count(), thing),
        counted(all.graph.edge_count(), "edge")
    ));
    if view.session.results().is_some_and(|it| it.tally.iter().any(|it| it.0 == Status::Stale)) {
        ui.horizontal(|ui| {
            badge(ui, Status::Stale, "Dependencies");
            ui.label("The project has changed. Verify again.");
        });
    }
    if all.level != Level::Components {
        let mut unfolded = detail.unfolded;
        let what = "Proved built-in checks, and proved assumptions that restate one guarantee";
        if ui.checkbox(&mut unfolded, "Show folded checks").on_hover_text(what).changed() {
            view.send(Look::Detail(Detail { unfolded, ..detail }));
        }
    }
}

fn cycles(ui: &mut Ui, view: &mut View, scene: &Scene) {
    let cycles = &scene.picture.all.cycles;
    section(ui, &format!("Cycles ({})", cycles.len()), None);
    if view.session.is_verifying() {
        hint(ui, "Cycles are judged when verification ends.");
    } else if cycles.is_empty() {
        hint(ui, "Nothing that is shown here lies on a cycle.");
    }
    for (index, cycle) in cycles.iter().enumerate().take(MOST_CYCLES) {
        let is_picked = scene.pick == Some(Pick::Cycle(index));
        let row =
            widgets::row(ui, &format!("{} is {}", cycle.title, cycle.status), is_picked, |ui| {
                badge(ui, cycle.status, "Cycle");
                widgets::line(ui, widgets::strong(&cycle.title));
            });
        if row.clicked() {
            view.send(Look::Outline(Some(index).filter(|_| !is_picked)));
        }
        ui.add(Label::new(RichText::new(sentence(&cycle.sentence) + ".").small()).wrap());
    }
    if cycles.len() > MOST_CYCLES {
        hint(ui, "Point at the title of any further cycle for its reason.");
    }
}

/// The graph of `results` as a picture, with its key and the sentence of each cycle.
pub fn image(results: Arc<Results>, detail: Detail) -> Image {
    const LINE: f32 = 20.0;
    let scene = Scene::new(Arc::new(Picture::new(results.clone(), detail)), &LIGHT, None);
    let (mut pen, mut area) = (Svg::default(), scene.picture.layout.bounds);
    scene.ground(&mut pen);
    scene.graph(&mut pen);

    let (left, mut y) = (area.left() + 6.0, area.bottom() + LINE / 2.0);
    let letters = (area.width() / 8.0).clamp(70.0, 140.0) as usize;
    let mut write = |pen: &mut Svg, indent: f32, font: Font, text: &str| {
        y += LINE;
        pen.text((pos2(left + indent, y), Align::Min), font, LIGHT.text, text);
        area |= Rect::from_center_size(pos2(left + indent + font.width(text), y), vec2(0.0, LINE));
        pos2(left, y)
    };
    for &(role, delayed, meaning) in &LINES[..2] {
        let at = write(&mut pen, SAMPLE + 8.0, Font::Detail, meaning);
        sample(&mut pen, &LIGHT, at, role, delayed);
    }
    for &(status, count) in &results.tally {
        let at = write(&mut pen, SAMPLE + 8.0, Font::Detail, &format!("{count} {status}"));
        scene.badge(&mut pen, at + vec2(SAMPLE / 2.0, 0.0), 7.0, status);
    }
    for cycle in &scene.picture.all.cycles {
        write(&mut pen, 0.0, Font::Detail, "");
        let at = write(&mut pen, 22.0, Font::Heading, &cycle.title);
        scene.badge(&mut pen, at + vec2(7.0, 0.0), 7.0, cycle.status);
        for line in wrap(&(sentence(&cycle.sentence) + "."), letters) {
            write(&mut pen, 22.0, Font::Detail, &line);
        }
    }
    Image::new(pen, "Dependencies", area.expand(16.0), LIGHT.canvas)
}
