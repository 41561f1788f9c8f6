//! What is done to a whole selection: the clipboard, deleting, grouping and replacing.

use std::sync::Arc;

use egui::{Context, Event, ViewportCommand};
use tenon_core::source::Place;
use tenon_project::document::Document;
use tenon_project::edit::place::{self, Drawn};
use tenon_project::edit::{self, Regrouped, Subject};
use tenon_project::repository::{self, Home};

use crate::session::{Job, counted};
use crate::window::command::Command::{self, *};
use crate::window::view::View;
use crate::window::{Notice, Window};

/// A grouping or an ungrouping, which reads the whole project to check its result.
pub struct Regrouping {
    before: Arc<Document>,
    job: Option<Job<Result<(Document, Regrouped), String>>>,
}

impl View<'_> {
    /// Whether `command` can do anything now, if it is one for the selection.
    pub fn selection_allows(&self, command: Command) -> Option<bool> {
        let selected = self.focus.selected();
        let subjects = || selected.iter().map(Subject::of);
        let used = |subject| match subject {
            Subject::Instance(host, name) | Subject::Drawn(host, Drawn::Member, name) => {
                Some(&self.document.designs.get(host)?.instances()?.get(name)?.design)
            }
            _ => None,
        };
        let only = || subjects().next().filter(|_| selected.len() == 1).and_then(used);
        let can_copy = |place: &Place| match Subject::of(place) {
            Subject::Design(_) => place.keys.len() == 2,
            Subject::Project | Subject::Contract(..) | Subject::Property(..) => false,
            _ => true,
        };
        let is_allowed = match command {
            Paste => true,
            Cut | Copy | Duplicate => selected.last().is_some_and(can_copy),
            Group => {
                subjects().any(|it| used(it).is_some() || matches!(it, Subject::Connector(..)))
            }
            Ungroup => (only().and_then(|it| self.document.designs.get(it)))
                .is_some_and(|it| it.composite().is_some() || it.system().is_some()),
            Replace => only().is_some(),
            _ => return None,
        };
        Some(is_allowed && self.focus.source.is_none() && !self.focus.shows_graph)
    }
}

impl Window {
    /// Carries out a command that [`View::selection_allows`] knows, or `Delete`.
    pub(super) fn steer_selection(
        &mut self,
        context: &Context,
        command: Command,
    ) -> Result<(), String> {
        let places = self.selected_wholes();
        match command {
            Copy | Cut => {
                context.copy_text(self.copy(&places)?);
                if command == Cut {
                    self.delete(&places)?;
                }
                let verb = if command == Cut { "cut" } else { "copied" };
                self.notice =
                    Some(Notice::Done(format!("{} {verb}", counted(places.len(), "thing"))));
            }
            Paste => {
                let text = |event: &Event| {
                    if let Event::Paste(text) = event { Some(text.clone()) } else { None }
                };
                match context.input(|input| input.events.iter().find_map(text)) {
                    Some(text) => self.paste(&text, self.focus.design().to_owned())?,
                    // The text comes in a later frame, as if the keys had been pressed.
                    None => context.send_viewport_cmd(ViewportCommand::RequestPaste),
                }
            }
            Duplicate => {
                let design =
                    places.last().and_then(place::design_of).unwrap_or_default().to_owned();
                let text = self.copy(&places)?;
                self.paste(&text, design)?;
            }
            Group | Ungroup => {
                let (mut document, options) = (self.as_drawn(), self.session.options());
                let work = move || {
                    let done = match &places[..] {
                        [only] if command == Ungroup => {
                            edit::ungroup(&mut document, &options, only)
                        }
                        _ => edit::group(&mut document, &options, &places),
                    };
                    done.map(|it| (document, it))
                };
                let (before, job) =
                    (self.session.document().clone(), Some(Job::start(&self.wake, work)));
                self.regrouping = Some(Regrouping { before, job });
            }
            Replace => {
                self.focus.reveal = places.last().map(|it| it.child("design").into());
                self.focus.hide_sides = false;
                self.dock.raise(&crate::window::dock::Pane::Inspector);
            }
            _ => self.delete(&places)?,
        }
        Ok(())
    }

    /// Takes up a grouping that has been worked out.
    pub(super) fn poll_regrouping(&mut self) -> Option<()> {
        let done = Job::finish(&mut self.regrouping.as_mut()?.job)?.flatten();
        let before = self.regrouping.take()?.before;
        self.notice = Some(match done {
            _ if !Arc::ptr_eq(&before, self.session.document()) => {
                Notice::Failed("the project changed meanwhile, so nothing was regrouped".into())
            }
            Ok((document, Regrouped { places, remark })) => {
                self.session.travel(|history| history.commit(document, None));
                self.focus.select_all(places);
                self.settle();
                Notice::Done(remark)
            }
            Err(reason) => Notice::Failed(reason),
        });
        Some(())
    }

    /// Makes the instance at `place` one of `design`, and says what did not fit.
    pub(super) fn replace(&mut self, place: Place, design: &str) -> Result<(), String> {
        let mut document = Document::clone(self.session.document());
        let signals = |name: &str| self.session.signals(name).map(AsRef::as_ref);
        let lost = edit::replace_design(&mut document, &signals, &place, design)?;
        self.session.travel(|history| history.commit(document, None));
        self.notice = Some(Notice::Done(match lost.len() {
            0 => format!("all of its connections fit {design}"),
            count => format!(
                "{} did not fit {design}; the inspector lists what was removed",
                counted(count, "thing")
            ),
        }));
        self.focus.unfit = Some((Arc::downgrade(self.session.document()), place, lost));
        Ok(())
    }

    /// What is selected. A field of a thing stands for the thing.
    fn selected_wholes(&self) -> Vec<Place> {
        let whole = |place: &Place| match Subject::of(place) {
            Subject::Project | Subject::Design(_) => place.clone(),
            other => other.place(),
        };
        self.focus.selected().iter().map(whole).collect()
    }

    /// The document, with a position for each box that the canvas has placed by itself.
    fn as_drawn(&self) -> Document {
        let mut document = Document::clone(self.session.document());
        document.lay_out(self.focus.design(), |layout| {
            for (name, at) in self.canvas.centres() {
                layout.centres.entry(name).or_insert(at);
            }
        });
        document
    }

    fn copy(&self, places: &[Place]) -> Result<String, String> {
        let home = Home { folder: self.session.folder(), name: &self.session.name() };
        repository::copy(&self.as_drawn(), home, places)
    }

    fn paste(&mut self, text: &str, design: String) -> Result<(), String> {
        let (mut document, name) = (self.as_drawn(), self.session.name());
        let home = Home { folder: self.session.folder(), name: &name };
        let places = repository::paste(&mut document, home, &design, text)?;
        let new_design = places.last().filter(|it| it.keys.len() == 2).map(|it| it.keys[1].clone());
        if new_design.is_some() {
            // Nothing has come to the open drawing, so it goes on being laid out as it was.
            let old = self
                .session
                .document()
                .layout
                .get(self.focus.design())
                .cloned()
                .unwrap_or_default();
            document.lay_out(self.focus.design(), |layout| *layout = Arc::unwrap_or_clone(old));
        }
        self.session.travel(|history| history.commit(document, None));
        self.starting = false;
        new_design.map(|it| self.open_design(it, false)).transpose()?;
        self.notice = Some(Notice::Done(format!("{} added", counted(places.len(), "thing"))));
        self.focus.select_all(places);
        Ok(())
    }

    fn delete(&mut self, places: &[Place]) -> Result<(), String> {
        if let [only] = places {
            return self.edit(&edit::Edit::Remove(only.clone()), None);
        }
        self.session.change(None, |document, _| edit::remove(document, places))?;
        self.focus.select_all(vec![]);
        Ok(())
    }
}
