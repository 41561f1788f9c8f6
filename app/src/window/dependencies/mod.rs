//! The dependency view, which takes the place of the canvas.

mod key;
mod scene;
mod update;
mod widget;

use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{CursorIcon, Pos2, Rect, Response, RichText, Sense, Ui, WidgetInfo, WidgetType};
pub use key::image;
use petgraph::graph::NodeIndex;
use tenon_core::program::Sense as Claim;
pub use update::Look;

use self::scene::{Pick, Picture, Role, Scene};
use self::widget::Widget;
use super::canvas::{Camera, advise, steer};
use super::command::Command;
use super::focus::Tab;
use super::message::Go;
use super::theme::palette;
use super::view::View;
use super::widgets::{self, sentence};
use crate::diagram::dependency::{Detail, Level};
use crate::diagram::elide;
use crate::session::{Latest, Results, Wake};

/// A larger graph would not be drawn within a frame.
const MOST_FIGURES: usize = 20_000;

/// A cycle that stands out.
#[derive(Clone, Copy)]
enum Circled {
    /// By its position in the picture.
    Outline(usize),
    /// By its position in the report.
    Reported(usize),
}

/// What the view remembers between frames.
#[derive(Default)]
pub struct Graph {
    pub camera: Camera,
    asked: Option<(Arc<Results>, Detail)>,
    making: Latest<Arc<Picture>>,
    /// The latest picture, or why it could not be made.
    made: Option<Result<Arc<Picture>, String>>,
    widget: Option<Widget>,
    circled: Option<Circled>,
    /// The place of a node that has just been picked, which must come into sight.
    sought: Option<Pos2>,
}

impl Graph {
    /// Whether a newer picture is being made.
    pub fn is_busy(&self) -> bool {
        self.making.is_busy()
    }

    fn scene(&self) -> Option<&Scene> {
        self.widget.as_ref().map(Widget::scene)
    }

    /// Catches up with `view`, as far as that can be done without waiting.
    pub fn refresh(&mut self, ui: &Ui, view: &View, wake: &Wake) {
        let Some(results) = view.session.results() else { return };
        let detail = view.focus.detail;
        if !self.asked.as_ref().is_some_and(|it| Arc::ptr_eq(&it.0, results) && it.1 == detail) {
            self.asked = Some((results.clone(), detail));
            let results = results.clone();
            self.making.request(move || Picture::new(results, detail).into());
        }
        if let Some(made) = self.making.poll(wake) {
            self.made = Some(made);
            self.circled.take_if(|it| matches!(it, Circled::Outline(_)));
        }
        let Some(Ok(picture)) = &self.made else { return self.widget = None };
        if picture.layout.nodes.len() + picture.layout.segments.len() > MOST_FIGURES {
            return self.widget = None;
        }
        let (all, checks) = (&picture.all, picture.results.plan.obligations());
        let check =
            view.focus.check.as_ref().and_then(|id| checks.iter().position(|it| it.id == *id));
        self.circled.take_if(|_| check.is_some());
        let cycle = self.circled.and_then(|circled| match circled {
            Circled::Outline(index) => Some(index),
            Circled::Reported(index) => all.cycles.iter().position(|it| it.within.contains(&index)),
        });
        let pick = check.and_then(|it| all.node_of[it]).map(Pick::Node).or(cycle.map(Pick::Cycle));
        let is_current = |it: &Scene| {
            Arc::ptr_eq(&it.picture, picture)
                && it.pick == pick
                && it.palette.canvas == palette(ui).canvas
        };
        if let Some(Pick::Node(node)) =
            pick.filter(|_| self.scene().is_some_and(|it| it.pick != pick))
        {
            self.sought = Some(picture.layout.nodes[node.index()].center());
        }
        if !self.scene().is_some_and(is_current) {
            self.widget = Some(Widget::new(Scene::new(picture.clone(), palette(ui), pick)));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let screen = ui.available_rect_before_wrap();
        let widget = match (&mut self.widget, &self.made) {
            (Some(widget), _) if !widget.scene().picture.all.owners.is_empty() => widget,
            (Some(_), _) => {
                return say(
                    ui,
                    "There is nothing to check yet.\nGive a design a contract, and verify.",
                );
            }
            (_, Some(Ok(_))) => {
                return say(
                    ui,
                    "This graph is too large to draw here.\nChoose a coarser level, or export it from the File menu.",
                );
            }
            (_, Some(Err(reason))) => return say(ui, reason),
            _ if view.session.is_verifying() || view.session.results().is_some() => {
                return say(ui, "The graph is being drawn…");
            }
            _ => {
                return say(
                    ui,
                    "This shows what each proof rests on.\nPress Verify (F5) to find that out.",
                );
            }
        };
        let bounds = widget.scene().picture.layout.bounds;
        let in_sight = self.camera.transform(screen, bounds).inverse() * screen;
        if let Some(point) = self.sought.take().filter(|it| !in_sight.contains(*it)) {
            self.camera.look_at(point);
        }
        let transform = self.camera.transform(screen, bounds);
        let (response, hovered) = widget.show(ui, transform);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Panel, true, "Dependency graph"));
        steer(&response, &mut self.camera);
        if response.dragged() {
            self.camera.pan(response.drag_delta());
        }
        let scene = widget.scene();
        describe(ui, &response, scene, transform);
        let Picture { all, layout, .. } = &*scene.picture;
        let pointer = response.hover_pos().map(|it| transform.inverse() * it);
        let is_under = |area: &Rect| pointer.is_some_and(|it| area.contains(it));
        if let Some(node) = hovered {
            touch(response, view, scene, node);
        } else if let Some(cycle) = layout.headings.iter().position(is_under) {
            let text = sentence(&all.cycles[cycle].sentence) + ".";
            if response.on_hover_text_at_pointer(text).clicked() {
                view.send(Look::Outline(Some(cycle)));
            }
        } else if layout.panels.iter().filter_map(|it| it.footer.as_ref()).any(is_under) {
            if response.on_hover_text_at_pointer("Click to show the folded checks").clicked() {
                view.send(Look::Detail(Detail { unfolded: true, ..view.focus.detail }));
            }
        } else if response.clicked() {
            view.send(Look::Outline(None));
        }
    }
}

/// Answers the pointer on a node.
fn touch(response: Response, view: &mut View, scene: &Scene, index: NodeIndex) {
    let Picture { all, results, .. } = &*scene.picture;
    let node = &all.graph[index];
    let (check, (obligation, outcome)) = (node.checks[0], results.check(node.checks[0]));
    let response =
        response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui_at_pointer(|ui| {
            ui.label(widgets::strong(format!("{} is {}", node.name, node.status)));
            if node.checks.len() == 1 {
                ui.label(RichText::new(elide(&obligation.text, 300)).monospace());
            }
        });
    // The picture of an earlier run has other indices.
    if !view.session.results().is_some_and(|it| Arc::ptr_eq(&it.plan, &results.plan)) {
        return;
    }
    if !response.double_clicked() {
        if response.clicked() {
            view.send(Go::Check(Some(check)));
            view.send(Go::Tab(Tab::Verification));
        }
    } else if all.level == Level::Components {
        view.send(Look::Detail(Detail { level: Level::Contracts, ..view.focus.detail }));
    } else if obligation.sense != Claim::Violable && outcome.is_some_and(|it| it.trace.is_some()) {
        view.send(Go::Trace(check));
    } else {
        view.send(Go::Reveal(obligation.origin.clone()));
    }
}

fn say(ui: &mut Ui, text: &str) {
    let (screen, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, text));
    advise(ui, screen, text);
}

/// Tells a screen reader, if one is listening, what is in sight.
fn describe(ui: &Ui, graph: &Response, scene: &Scene, transform: TSTransform) {
    if ui.ctx().accesskit_node_builder(graph.id, |_| ()).is_none() {
        return;
    }
    let Picture { all, layout, .. } = &*scene.picture;
    for (index, node) in all.graph.node_weights().enumerate() {
        let area = transform * layout.nodes[index];
        if !graph.rect.intersects(area) {
            continue;
        }
        let cycle = node.cycle.map(|it| format!(", on cycle {}", it + 1)).unwrap_or_default();
        let role = match scene.roles[index] {
            Role::Picked => ", selected",
            Role::Premise => ", which the selection rests on",
            Role::Dependant => ", which rests on the selection",
            Role::Plain | Role::Unrelated => "",
        };
        let label = format!("Node {}: {}{cycle}{role}", node.name, node.status);
        let response = ui.interact(area, graph.id.with(("node", index)), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &label));
    }
}

/// Its tools, from right to left.
pub fn tools(ui: &mut Ui, view: &mut View) {
    view.tool(ui, egui_phosphor::regular::CORNERS_OUT, Command::Fit);
    ui.spacing_mut().item_spacing.x = 2.0;
    let detail = view.focus.detail;
    for level in [Level::Clauses, Level::Contracts, Level::Components] {
        if ui.selectable_label(detail.level == level, format!("{level:?}")).clicked() {
            view.send(Look::Detail(Detail { level, ..detail }));
        }
    }
    ui.spacing_mut().item_spacing.x = ui.ctx().global_style().spacing.item_spacing.x;
    ui.separator();
}
