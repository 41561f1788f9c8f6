//! The commands of the canvas, and its changes to the layout.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align, Id, Rect, Vec2};
use tenon_project::document::Note;
use tenon_project::edit::{History, Subject, fresh_name};

use super::arrange::Arrangement;
use super::drawing::signals;
use super::picture::picture;
use super::snap::{GRID, on_grid};
use crate::diagram::Element;
use crate::window::Window;
use crate::window::command::Command::{self, *};
use crate::window::image::Format;
use crate::window::message::{Go, Message};
use crate::window::view::View;

/// A new note and the text that is first typed in it are one undo step.
const WRITING: u64 = 1;
const NEW_NOTE: [i32; 2] = [180, 80];

/// A change to the layout.
pub enum Draw {
    Arrange(Arc<Arrangement>),
    /// Gives the note with this key a text.
    Write(String, String),
}

impl View<'_> {
    /// Whether `command` can do anything now, if it is one of the canvas.
    pub fn canvas_allows(&self, command: Command) -> Option<bool> {
        let (focus, design) = (self.focus, self.document.designs.get(self.focus.design()));
        let is_drawn = design.is_some_and(|it| it.bridge().is_none());
        let elements = || focus.selected().iter().filter_map(|it| Element::at(it, focus.design()));
        let has_boxes = |least: usize| elements().filter(Element::is_box).nth(least - 1).is_some();
        let is_allowed = match command {
            ExportDrawing => return Some(design.is_some()),
            SelectAll | AddNote | Minimap => true,
            FitSelection => elements().next().is_some(),
            Enter => focus.selected().len() == 1 && elements().any(|it| it.instance().is_some()),
            NudgeLeft | NudgeRight | NudgeUp | NudgeDown => has_boxes(1),
            AlignLeft | AlignCentres | AlignRight | AlignTop | AlignMiddles | AlignBottom => {
                has_boxes(2)
            }
            DistributeAcross | DistributeDown => has_boxes(3),
            _ => return None,
        };
        Some(is_allowed && is_drawn && focus.source.is_none() && !focus.shows_graph)
    }
}

impl Window {
    /// Whether the canvas is still to catch up with the project.
    pub fn is_drawing(&self) -> bool {
        self.opening.is_some() || self.canvas.drawing.diagram.is_none() || self.canvas.is_busy()
    }

    pub(in crate::window) fn change_layout(&mut self, draw: Draw) -> Result<(), String> {
        match draw {
            Draw::Arrange(arrangement) => self.arrange(&arrangement, None),
            Draw::Write(key, text) => self.session.change(Some(WRITING), |document, _| {
                let write = |note: &mut Note| note.text = text;
                let written =
                    document.lay_out(self.focus.design(), |it| it.notes.get_mut(&key).map(write));
                written.ok_or("the note is gone".to_owned())
            }),
        }
    }

    /// Carries out a command that [`View::canvas_allows`] knows.
    pub(in crate::window) fn steer_canvas(
        &mut self,
        context: &egui::Context,
        command: Command,
    ) -> Result<(), String> {
        let (design, canvas) = (self.focus.design().to_owned(), &mut self.canvas);
        canvas.selection.follow(&self.focus);
        let Some(diagram) = &canvas.drawing.diagram else { return Ok(()) };
        let selected = &canvas.selection.elements;
        let boxes = || Arrangement::new(&design, &diagram.boxes, selected);
        // Nudges of the same things in a row are one undo step.
        let nudge = |way: Vec2| {
            let gesture = Id::new(self.focus.selected()).value();
            (boxes().map(|it| it.translate(way * GRID)), Some(gesture))
        };
        let (arrangement, gesture) = match command {
            NudgeLeft => nudge(Vec2::LEFT),
            NudgeRight => nudge(Vec2::RIGHT),
            NudgeUp => nudge(Vec2::UP),
            NudgeDown => nudge(Vec2::DOWN),
            AlignLeft => (boxes().aligned(0, Align::Min), None),
            AlignCentres => (boxes().aligned(0, Align::Center), None),
            AlignRight => (boxes().aligned(0, Align::Max), None),
            AlignTop => (boxes().aligned(1, Align::Min), None),
            AlignMiddles => (boxes().aligned(1, Align::Center), None),
            AlignBottom => (boxes().aligned(1, Align::Max), None),
            DistributeAcross => (boxes().distributed(0), None),
            DistributeDown => (boxes().distributed(1), None),
            AddNote => return self.add_note(&design),
            _ => {
                if let Some(go) = self.look_at_canvas(&design, command) {
                    self.apply(context, Message::Go(go));
                }
                return Ok(());
            }
        };
        self.canvas.camera(&design).fits = false;
        self.arrange(&arrangement, gesture)
    }

    /// Carries out a `command` that changes only what is shown.
    fn look_at_canvas(&mut self, design: &str, command: Command) -> Option<Go> {
        let canvas = &mut self.canvas;
        let (diagram, selected) = (canvas.drawing.diagram.as_ref()?, &canvas.selection.elements);
        match command {
            SelectAll => return Some(canvas.selection.set(diagram.boxes.keys().cloned())),
            Enter => return Some(Go::Into(selected.last()?.instance()?.clone())),
            Minimap => canvas.hides_minimap ^= true,
            FitSelection => {
                let parts = diagram.parts.iter().filter(|it| selected.contains(&it.element));
                let area = parts.map(|it| it.bounds).reduce(Rect::union)?;
                canvas.camera(design).frame(area.expand(40.0));
            }
            _ => {}
        }
        None
    }

    fn arrange(&mut self, arrangement: &Arrangement, gesture: Option<u64>) -> Result<(), String> {
        self.session.change(gesture, |document, _| {
            arrangement.apply(document);
            Ok(())
        })
    }

    fn add_note(&mut self, design: &str) -> Result<(), String> {
        let at = on_grid(self.canvas.spot);
        self.session.travel(History::end_gesture);
        let key = self.session.change(Some(WRITING), |document, _| {
            Ok(document.lay_out(design, |layout| {
                let key = fresh_name("note", |it| layout.notes.contains_key(it));
                let note =
                    Note { text: String::new(), at: [at.x as i32, at.y as i32], size: NEW_NOTE };
                layout.notes.insert(key.clone(), note);
                key
            }))
        })?;
        let place = Subject::Note(design, &key).place();
        self.canvas.camera(design).fits = false;
        self.focus.reveal = Some(place.clone().into());
        self.focus.select_all(vec![place]);
        Ok(())
    }

    /// Starts writing the open drawing to `file`, as a PNG or else as an SVG.
    pub(in crate::window) fn export_drawing(&mut self, file: PathBuf) {
        let (document, signals) = (self.session.document().clone(), signals(&self.session));
        let (design, channels) = (self.focus.design().to_owned(), !self.focus.hide_channels);
        let format = Format::of(&file).unwrap_or(Format::Svg);
        self.session.export("the drawing", file, move || {
            let signals = |design: &str| signals.get(design).map(AsRef::as_ref);
            picture(&document, &design, channels, &signals)?.encode(format)
        });
    }
}
