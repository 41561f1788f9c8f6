//! Changes to what is shown.

use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use tenon_core::program::{Event, Sense};
use tenon_core::source::{Origin, Place, read_text};
use tenon_project::document::Document;
use tenon_project::edit::{History, Subject, place};

use crate::diagram::designs_along;
use crate::session::Results;
use crate::window::Window;
use crate::window::focus::{Playback, Tab};
use crate::window::message::Go;

impl Window {
    pub(super) fn go(&mut self, go: Go) -> Result<(), String> {
        self.starting = false;
        match go {
            Go::Select(selection) => self.focus.select_all(Vec::from_iter(selection)),
            Go::SelectAll(places) => self.focus.select_all(places),
            Go::Reveal(origin) => self.reveal(origin)?,
            Go::Design(name) => self.open_design(name, false)?,
            Go::Into(instance) => {
                let path = [instance];
                let designs = designs_along(self.session.document(), self.focus.design(), &path);
                if let Some(used) = designs.get(1).map(|&it| it.to_owned()) {
                    self.watch_instance(&path[0], &used);
                    self.open_design(used, true)?;
                }
            }
            Go::Crumb(index) => self.go_to_crumb(index),
            Go::Source(path) => self.open_source(&path)?,
            Go::Contract(place) => self.open_contract(place),
            Go::Tab(Tab::Simulator) if self.session.simulation().is_none() => self.open_simulator(),
            Go::Tab(tab) => self.focus.tab = tab,
            Go::Check(index) => self.select_check(index),
            Go::Trace(index) => self.open_trace(index),
            Go::Step(step) => self.show_step(step, None),
            Go::Chart(wanted) => self.focus.prefers_chart = wanted,
            Go::Watch(design, Some(path)) => drop(self.focus.watched.insert(design, path)),
            Go::Watch(design, None) => drop(self.focus.watched.remove(&design)),
            Go::Part(root, name) => self.open_part(&root, &name),
        }
        Ok(())
    }

    pub(super) fn go_to_crumb(&mut self, index: usize) {
        self.focus.trail.truncate(index + 1);
        (self.focus.selection, self.focus.source) = (None, None);
    }

    pub(super) fn open_source(&mut self, path: &Path) -> Result<(), String> {
        self.focus.source = Some(self.session.open_source(path)?);
        Ok(())
    }

    /// Shows a composite on the canvas, `below` the open one or in its place, a running design
    /// as its interface, and any other as its source.
    pub(super) fn open_design(&mut self, name: String, below: bool) -> Result<(), String> {
        let Some(design) = self.session.document().designs.get(&name).cloned() else {
            return Ok(());
        };
        if design.composite().is_some() || design.is_running() {
            self.show_on_canvas(name, below);
            self.focus.selection = None;
            self.open_source_of_shown();
            return Ok(());
        }
        if !below {
            self.focus.selection = Some(place::design(&name));
        }
        design
            .sources()
            .first()
            .map_or(Ok(()), |it| self.open_source(&self.session.folder().join(it)))
    }

    /// Gives the source of the design on the canvas a tab, if it has one.
    pub(super) fn open_source_of_shown(&mut self) -> Option<PathBuf> {
        let design = self.session.document().designs.get(self.focus.design())?;
        let source = self.session.folder().join(design.sources().first()?);
        // A missing source is among the problems.
        self.session.open_source(&source).ok()
    }

    fn show_on_canvas(&mut self, name: String, below: bool) {
        let trail = &mut self.focus.trail;
        let kept = trail.iter().position(|it| *it == name);
        match kept {
            Some(kept) => trail.truncate(kept),
            None if below => {}
            None => *trail = owners(self.session.document(), &name),
        }
        trail.push(name);
        self.focus.source = None;
    }

    pub(super) fn open_contract(&mut self, place: Place) {
        self.session.travel(History::end_gesture);
        let is_temporal = matches!(Subject::of(&place), Subject::Property(..));
        self.focus.reveal = Some(place.child(if is_temporal { "holds" } else { "post" }).into());
        self.focus.contract = Some(place);
    }

    fn reveal(&mut self, origin: Origin) -> Result<(), String> {
        match &origin {
            Origin::File(position) => self.open_source(&position.file)?,
            Origin::Project(place) => {
                self.select(place);
                self.focus.hide_sides = false;
                if let subject @ (Subject::Contract(..) | Subject::Property(..)) =
                    Subject::of(place)
                {
                    self.open_contract(subject.place());
                }
            }
        }
        self.focus.reveal = Some(origin);
        Ok(())
    }

    /// Selects the thing around `place`, on its own canvas.
    fn select(&mut self, place: &Place) {
        self.focus.selection = Some(match Subject::of(place) {
            Subject::Project => Place::default(),
            Subject::Design(design)
            | Subject::Contract(design, ..)
            | Subject::Property(design, ..) => place::design(design),
            part => {
                self.show_on_canvas(place::design_of(place).unwrap_or_default().to_owned(), false);
                part.place()
            }
        });
    }

    fn select_check(&mut self, index: Option<usize>) {
        let check = index
            .zip(self.session.results())
            .map(|(index, results)| results.check(index).0.clone());
        self.focus.check = check.as_ref().map(|check| check.id.clone());
        match check.map(|check| (check.origin, check.design)) {
            Some((Origin::Project(place), _)) => self.select(&place),
            Some((line @ Origin::File(_), design)) => {
                self.select(&place::design(&design));
                self.focus.reveal = Some(line);
            }
            None => {}
        }
    }

    pub(super) fn next_failure(&mut self) -> Result<(), String> {
        let results = self.session.results().ok_or("verify first")?;
        let has_trace = |&index: &usize| {
            let (obligation, outcome) = results.check(index);
            obligation.sense != Sense::Violable && outcome.is_some_and(|it| it.trace.is_some())
        };
        let failures: Vec<_> = (0..results.statuses.len()).filter(has_trace).collect();
        let open = self.focus.playback.as_ref().map(|playback| &playback.check);
        let next = failures
            .iter()
            .position(|&it| Some(&results.check(it).0.id) == open)
            .map_or(0, |it| it + 1);
        self.open_trace(
            *failures.get(next).or(failures.first()).ok_or("no check has a counterexample")?,
        );
        Ok(())
    }

    fn open_trace(&mut self, index: usize) {
        self.select_check(Some(index));
        let Some((obligation, Some(outcome))) = self.session.results().map(|it| it.check(index))
        else {
            return;
        };
        let Some(trace) = outcome.trace.clone().filter(|trace| !trace.steps.is_empty()) else {
            return;
        };
        let is_network =
            |it: &Arc<Results>| it.plan.networks().any(|it| it == obligation.component);
        let playback = Playback::new(
            self.session.document(),
            obligation,
            trace,
            self.session.results().is_some_and(is_network),
        );
        let source = self.focus.source.take();
        if !playback.has_calls() {
            self.show_on_canvas(playback.design.clone(), false);
            if let Some(line) = source.and(playback.line()) {
                // A source that has gone since the run leaves the trace to the other views.
                self.reveal(line.clone().into()).unwrap_or_default();
            }
        }
        (self.focus.tab, self.focus.playback) = (Tab::Trace, Some(playback));
        self.chronicle_trace();
        self.show_step(usize::MAX, None);
    }

    /// Shows a step of the trace: on the canvas of the composite that it is in, or in its source
    /// if that is open or the trace is of a design in C.
    pub(super) fn show_step(&mut self, step: usize, playing: Option<f64>) {
        let Some(playback) = &mut self.focus.playback else { return };
        let last = playback.len() - 1;
        (playback.step, playback.playing) = (step.min(last), playing.filter(|_| step < last));
        if !playback.has_calls() {
            return;
        }
        let line = playback.line().cloned();
        playback.line_text =
            line.as_ref().filter(|_| playback.current().event == Event::Line).and_then(|line| {
                Some(
                    read_text(&line.file)
                        .ok()?
                        .lines()
                        .nth((line.line as usize).checked_sub(1)?)?
                        .trim()
                        .to_owned(),
                )
            });

        let document = self.session.document();
        let designs = designs_along(document, &playback.design, &playback.current().path);
        let is_composite =
            |name: &&str| document.designs.get(*name).is_some_and(|it| it.composite().is_some());
        let trail: Vec<_> = designs.into_iter().filter(is_composite).map(str::to_owned).collect();
        let in_source = trail.is_empty() || self.focus.source.is_some();
        if let Some(checked) = trail.first() {
            let source = self.focus.source.take();
            self.show_on_canvas(checked.clone(), false);
            self.focus.trail.extend(trail.into_iter().skip(1));
            self.focus.source = source;
        }
        if let Some(line) = line.filter(|_| in_source) {
            // A source that has gone since the run leaves the trace to the other views.
            self.reveal(line.into()).unwrap_or_default();
        }
    }
}

/// The designs on a way from the top design down to `design`, if there is one.
fn owners(document: &Document, design: &str) -> Vec<String> {
    let mut reached = IndexMap::from([(document.top.as_str(), None)]);
    let mut next = 0;
    while let Some((&name, _)) = reached.get_index(next) {
        let instances = document.designs.get(name).and_then(|it| it.instances());
        for instance in instances.iter().flat_map(|it| it.values()) {
            reached.entry(&instance.design).or_insert(Some(name));
        }
        next += 1;
    }
    let owner = |name: &str| reached.get(name).copied().flatten();
    let mut owners: Vec<_> =
        successors(owner(design), |name| owner(name)).map(str::to_owned).collect();
    owners.reverse();
    owners
}
