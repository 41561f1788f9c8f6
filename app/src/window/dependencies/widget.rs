//! The scene as a graph of `egui_graphs`, which draws it and finds the node under the pointer.

use std::cell::Cell;
use std::rc::Rc;

use egui::emath::TSTransform;
use egui::{Event, Painter, Pos2, Rect, Response, Sense, Shape, Ui, Vec2};
use egui_graphs::{DisplayEdge, DisplayNode, DrawContext, EdgeProps, GraphView, MetadataFrame};
use egui_graphs::{NodeProps, SettingsInteraction, SettingsNavigation};
use petgraph::Directed;
use petgraph::graph::{IndexType, NodeIndex};
use serde::{Deserialize, Serialize};

use super::scene::{Role, Scene};
use crate::window::pen::Screen;

type Node = egui_graphs::Node<Spot, Stretch, Directed, u32, Spot>;

struct Stage {
    scene: Scene,
    /// From the camera, so that panning and zooming are those of the canvas.
    transform: Cell<TSTransform>,
}

impl Stage {
    fn pen<'a>(&self, painter: &'a Painter) -> Screen<'a> {
        Screen { painter, transform: self.transform.get() }
    }
}

/// A scene on the screen.
pub struct Widget {
    stage: Rc<Stage>,
    graph: egui_graphs::Graph<Spot, Stretch, Directed, u32, Spot, Stretch>,
}

impl Widget {
    pub fn new(scene: Scene) -> Self {
        let stage = Rc::new(Stage { scene, transform: Cell::default() });
        let (all, layout) = (&stage.scene.picture.all, &stage.scene.picture.layout);
        let mut graph = egui_graphs::Graph::new();
        for (index, rect) in all.graph.node_indices().zip(&layout.nodes) {
            graph.add_node_with_location(Spot(stage.clone(), index), rect.center());
        }
        let mut ends = vec![Default::default(); layout.segments.len()];
        for (edge, route) in all.graph.raw_edges().iter().zip(&layout.routes) {
            route.iter().for_each(|&it| ends[it] = (edge.source(), edge.target()));
        }
        for &(index, role) in &stage.scene.segments {
            graph.add_edge(ends[index].0, ends[index].1, Stretch(stage.clone(), index, role));
        }
        Self { stage, graph }
    }

    pub fn scene(&self) -> &Scene {
        &self.stage.scene
    }

    /// Fills `ui`, and returns the node under the pointer.
    pub fn show(&mut self, ui: &mut Ui, transform: TSTransform) -> (Response, Option<NodeIndex>) {
        let screen = ui.available_rect_before_wrap();
        let painter = ui.painter_at(screen);
        self.stage.transform.set(transform);
        self.stage.scene.zoom.set(transform.scaling);
        self.stage.scene.ground(&mut self.stage.pen(&painter));
        // `GraphView` asks for another frame whenever it is drawn, so it rests while the pointer does.
        let stirs = |it: &Event| matches!(it, Event::PointerMoved(_) | Event::PointerButton { .. });
        let response = if ui.input(|input| input.events.iter().any(stirs)) {
            let view = GraphView::<Fixed, Fixed>::new()
                .with_navigations(&SettingsNavigation::new().with_fit_to_screen_enabled(false))
                .with_interactions(
                    &SettingsInteraction::new()
                        .with_dragging_enabled(false)
                        .with_hover_enabled(false),
                );
            view.show(ui, &mut self.graph).response
        } else {
            self.stage.scene.graph(&mut self.stage.pen(&painter));
            ui.allocate_painter(ui.available_size(), Sense::click_and_drag()).0
        };
        let mut frame = MetadataFrame::default();
        (frame.zoom, frame.pan) = (transform.scaling, transform.translation);
        let hovered = response.hover_pos().and_then(|it| self.graph.node_by_screen_pos(&frame, it));
        (response, hovered)
    }
}

#[derive(Clone)]
struct Spot(Rc<Stage>, NodeIndex);

impl Spot {
    fn rect(&self) -> Rect {
        self.0.scene.picture.layout.nodes[self.1.index()]
    }
}

impl From<NodeProps<Spot>> for Spot {
    fn from(props: NodeProps<Spot>) -> Self {
        props.payload
    }
}

impl DisplayNode<Spot, Stretch, Directed, u32> for Spot {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.rect().intersects_ray_from_center(direction.normalized())
    }

    fn shapes(&mut self, context: &DrawContext) -> Vec<Shape> {
        self.0.scene.node(&mut self.0.pen(context.painter), self.1);
        vec![]
    }

    fn update(&mut self, _: &NodeProps<Spot>) {}

    fn is_inside(&self, point: Pos2) -> bool {
        self.rect().expand(1.0).contains(point)
    }
}

#[derive(Clone)]
struct Stretch(Rc<Stage>, usize, Role);

impl From<EdgeProps<Stretch>> for Stretch {
    fn from(props: EdgeProps<Stretch>) -> Self {
        props.payload
    }
}

impl DisplayEdge<Spot, Stretch, Directed, u32, Spot> for Stretch {
    fn shapes(&mut self, _: &Node, _: &Node, context: &DrawContext) -> Vec<Shape> {
        self.0.scene.segment(&mut self.0.pen(context.painter), (self.1, self.2));
        vec![]
    }

    fn update(&mut self, _: &EdgeProps<Stretch>) {}

    fn is_inside(&self, _: &Node, _: &Node, _: Pos2) -> bool {
        false
    }
}

/// The layout that leaves each node where it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Fixed;

impl egui_graphs::LayoutState for Fixed {}

impl egui_graphs::Layout<Fixed> for Fixed {
    fn from_state(state: Fixed) -> impl egui_graphs::Layout<Fixed> {
        state
    }

    fn next<N: Clone, E: Clone, Ty: petgraph::EdgeType, Ix: IndexType, Dn, De>(
        &mut self,
        _: &mut egui_graphs::Graph<N, E, Ty, Ix, Dn, De>,
        _: &Ui,
    ) where
        Dn: DisplayNode<N, E, Ty, Ix>,
        De: DisplayEdge<N, E, Ty, Ix, Dn>,
    {
    }

    fn state(&self) -> Fixed {
        Fixed
    }
}
