//! Changes to the dependency view, and its export.

use std::path::PathBuf;

use egui::Vec2;

use super::{Circled, image};
use crate::diagram::dependency::{Dependencies, Detail, Level};
use crate::report::dot;
use crate::window::Window;
use crate::window::command::Command;
use crate::window::image::Format;
use crate::window::message::{Build, Go, Message};

/// Something for the dependency view.
pub enum Look {
    Detail(Detail),
    /// Makes a cycle of the picture stand out, or nothing.
    Outline(Option<usize>),
    /// Opens the view on a cycle of the report.
    Cycle(usize),
}

impl Window {
    pub(in crate::window) fn look(&mut self, look: Look) {
        let (focus, graph) = (&mut self.focus, &mut self.graph);
        match look {
            Look::Detail(detail) => (focus.detail, graph.camera.fits) = (detail, true),
            Look::Outline(index) => {
                (focus.check, graph.circled) = (None, index.map(Circled::Outline))
            }
            Look::Cycle(index) => {
                (focus.check, graph.circled) = (None, Some(Circled::Reported(index)));
                (focus.shows_graph, focus.detail.level, graph.camera.fits) =
                    (true, Level::Clauses, true);
            }
        }
    }

    /// Lets the open view take a message about zooming, or give way to one that shows something
    /// else. Returns whether the message has been dealt with.
    pub(in crate::window) fn steer_graph(&mut self, message: &Message) -> bool {
        use Command::{Arrange, NextFailure, Simulate, Up};
        let camera = &mut self.graph.camera;
        match message {
            _ if !self.focus.shows_graph => return false,
            Message::Command(Command::Fit) => camera.fits = true,
            Message::Command(Command::ZoomIn) => camera.zoom(1.25, Vec2::ZERO),
            Message::Command(Command::ZoomOut) => camera.zoom(0.8, Vec2::ZERO),
            Message::Command(Arrange | NextFailure | Simulate | Up)
            | Message::Build(Build::NewDesign(_) | Build::Drop(..))
            | Message::Go(
                Go::Select(_) | Go::SelectAll(_) | Go::Reveal(_) | Go::Design(_) | Go::Crumb(_),
            )
            | Message::Go(Go::Source(_) | Go::Trace(_) | Go::Part(..)) => {
                self.focus.shows_graph = false;
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Starts writing the graph as it is shown, as a picture or else in DOT.
    pub(in crate::window) fn export_graph(&mut self, file: PathBuf) {
        let (results, detail) = (self.session.results().cloned(), self.focus.detail);
        let Some(results) = results else { return };
        let format = Format::of(&file);
        self.session.export("the dependency graph", file, move || match format {
            None => Ok(dot(&Dependencies::new(&results, detail)).into_bytes()),
            Some(format) => image(results, detail).encode(format),
        });
    }
}
