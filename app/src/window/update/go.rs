//! Changes to what is shown.

use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use tenon_core::program::Sense;
use tenon_core::source::{Origin, Place};
use tenon_project::document::Document;
use tenon_project::edit::{History, Subject, place};

use crate::diagram::designs_along;
use crate::session::{Charts, Job, Order, Recording};
use crate::window::Window;
use crate::window::focus::Tab;
use crate::window::message::Go;
use crate::window::playback::Playback;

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
            Go::Chart(layout) => self.focus.playback.iter_mut().for_each(|it| it.layout = layout),
            Go::Watch(design, Some(path)) => drop(self.focus.watched.insert(design, path)),
            Go::Watch(design, None) => drop(self.focus.watched.remove(&design)),
            Go::Part(root, name) => self.open_part(&root, &name)?,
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

    pub(super) fn show_on_canvas(&mut self, name: String, below: bool) {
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
        let open = self.focus.playback.as_ref().and_then(Playback::check);
        let next = failures
            .iter()
            .position(|&it| Some(&*results.check(it).0.id) == open)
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
        let document = self.session.document().clone();
        let Some(run) = Recording::of_check(Some(&document), None, (obligation, outcome)) else {
            return;
        };
        let mut playback = Playback::new(Arc::new(run));
        let run = playback.run.clone();
        playback.chronicling =
            Some(Job::start(&self.wake, move || Charts::new(Some(&document), &run)));
        let source = self.focus.source.take();
        if !playback.has_calls() {
            self.show_on_canvas(playback.design.clone(), false);
            if let Some(line) = source.and(playback.line()) {
                // A source that has gone since the run leaves the trace to the other views.
                self.reveal(line.clone().into()).unwrap_or_default();
            }
        }
        self.focus.tab = Tab::Trace;
        self.settle_run();
        self.focus.playback = Some(playback);
        self.show_step(usize::MAX, None);
    }

    /// Puts the cursor of the run on show, and of the simulator if that makes it, on a step.
    pub(super) fn show_step(&mut self, step: usize, playing: Option<f64>) {
        let Some(playback) = &mut self.focus.playback else { return };
        let last = playback.len() - 1;
        (playback.step, playback.playing) = (step.min(last), playing.filter(|_| step < last));
        if playback.sight.is_some() {
            self.session.play(Order::GoTo(playback.step));
        }
        self.follow_cursor();
    }

    /// Shows where a run of calls is: on the canvas of the composite that it is in, or in its source
    /// if that is open or the run is of a design in C.
    pub(super) fn follow_cursor(&mut self) {
        let Some(playback) = self.focus.playback.as_ref().filter(|it| it.has_calls()) else {
            return;
        };
        let line = playback.line().cloned();
        let document = self.session.document();
        let designs = designs_along(document, &playback.design, &playback.current().path);
        let is_composite =
            |name: &&str| document.designs.get(*name).is_some_and(|it| it.composite().is_some());
        let trail: Vec<_> = designs.into_iter().filter(is_composite).map(str::to_owned).collect();
        let in_source =
            trail.is_empty() || self.focus.source.is_some() || self.dock.has_source_beside();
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
