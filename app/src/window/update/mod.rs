//! Applies messages, with one handler for each subject.

mod build;
mod files;
mod go;
mod keeping;
mod play;
mod runs;
mod selection;
mod shell;
mod sketch;

use egui::{Context, Theme, Vec2, ViewportCommand};
use tenon_core::source::Place;
use tenon_project::edit::place::Drawn;
use tenon_project::edit::{Assembly, Edit, Subject, place};

pub use self::selection::Regrouping;
use super::command::Command;
use super::focus::Tab;
use super::message::{Destination, Message, Purpose};
use super::{Notice, Window, certificate};
use crate::session::{Event, Wanted};

/// The seconds that a playing trace stays on a step.
const STEP_SECONDS: f64 = 0.6;

impl Window {
    pub(super) fn apply(&mut self, context: &Context, message: Message) {
        self.dock.heed(&message);
        if self.steer_graph(&message) {
            return;
        }
        let result = match message {
            Message::Command(command) => self.command(context, command),
            Message::Build(build) => self.build(build),
            Message::Shell(shell) => self.shell(context, shell),
            Message::Draw(draw) => self.change_layout(draw),
            Message::Go(go) => self.go(go),
            Message::Play(play) => {
                self.play(play);
                Ok(())
            }
            Message::Look(look) => {
                self.look(look);
                Ok(())
            }
            Message::File(file) => {
                self.file(file);
                Ok(())
            }
        };
        if let Err(reason) = result {
            self.notice = Some(Notice::Failed(reason));
        }
    }

    /// Takes up what has happened outside the frame.
    pub(super) fn poll(&mut self, context: &Context) {
        if let Some(opened) = self.opening.as_mut().and_then(|it| it.finish(&self.wake)) {
            self.opening = None;
            self.enter(opened);
        }
        for event in self.session.poll() {
            self.hear(event);
        }
        if context.input(|input| input.events.contains(&egui::Event::WindowFocused(true)))
            && !self.session.is_saving()
        {
            self.keeper.rescan();
            self.session.reread();
            self.library.rescan();
        }
        if super::frame::is_closed_while_typing(context) && !self.quitting {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
        } else if context.input(|input| input.viewport().close_requested())
            && !self.quitting
            && (self.session.is_dirty() || self.session.is_saving())
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(Destination::Quit);
        }
        self.poll_keeper(context);
        self.poll_tour();
        self.poll_run(context);
        self.poll_regrouping();
        let now = context.input(|input| input.time);
        if let Some(playback) = &mut self.focus.playback
            && let Some(since) = playback.playing
        {
            context.request_repaint_after_secs((since + STEP_SECONDS - now).max(0.0) as f32);
            if now >= since + STEP_SECONDS {
                let next = playback.step + 1;
                self.show_step(next, Some(now));
            }
        }
    }

    fn hear(&mut self, event: Event) {
        match event {
            Event::Refused => {
                self.focus.tab = Tab::Problems;
                self.notice = Some(Notice::Failed("mend the problems, then verify".into()));
            }
            Event::NothingToCheck => {
                self.notice = Some(Notice::Failed("nothing is checked there".into()))
            }
            Event::Saved(saved) => {
                self.after_saving(saved);
                self.settle();
            }
            Event::Reloaded(file) => {
                self.settle();
                let name = file.file_name().unwrap_or_default().display();
                self.notice = Some(Notice::Done(format!("reloaded {name}")));
            }
            Event::Finished => {
                let tally = self.session.results().into_iter().flat_map(|results| &results.tally);
                let counts: Vec<_> =
                    tally.map(|(status, count)| format!("{count} {status}")).collect();
                let summary = if counts.is_empty() {
                    "nothing to check".to_owned()
                } else {
                    counts.join(", ")
                };
                self.notice = Some(Notice::Done(format!("verification has ended: {summary}")));
            }
            Event::Read(Ok(design)) => {
                (self.starting, self.refusals) = (false, vec![]);
                self.focus.selection = Some(place::design(&design));
                self.settle();
                self.open_source_of_shown();
                self.notice = Some(Notice::Done(format!("{design} has been read from its source")));
            }
            Event::Exported(Ok(told)) => {
                (self.notice, self.refusals) = (Some(Notice::Done(told)), vec![])
            }
            Event::Exported(Err(mut faults)) => {
                faults.retain(|it| !self.session.problems().contains(it));
                self.refuse("nothing was exported", faults);
            }
            Event::Certified(mut faults) => {
                if !faults.is_empty() {
                    self.focus.tab = Tab::Problems;
                }
                faults.retain(|it| !self.session.problems().contains(it));
                self.refusals = faults;
                self.notice = self.session.certification().map(certificate::notice);
            }
            Event::Read(Err(faults)) => self.refuse("the source was not read", faults),
        }
    }

    fn command(&mut self, context: &Context, command: Command) -> Result<(), String> {
        let design = self.focus.design().to_owned();
        let (step, playing) =
            self.focus.playback.as_ref().map_or((0, false), |it| (it.step, it.playing.is_some()));
        let has_waves = self.focus.shows_waves();
        self.notice = None;
        if self.steer_simulator(context, command).is_some() {
            return Ok(());
        }
        match command {
            Command::New => self.leave(Destination::New),
            Command::Open => self.pick(Purpose::Open),
            Command::Start => {
                self.starting = true;
                self.keeper.rescan();
            }
            Command::Import => self.pick(Purpose::Import),
            Command::Export => self.pick(Purpose::Export),
            Command::Certify => self.pick(Purpose::Certify),
            Command::ExportDrawing => self.pick(Purpose::ExportDrawing),
            Command::SelectAll
            | Command::AddNote
            | Command::Minimap
            | Command::FitSelection
            | Command::Enter
            | Command::NudgeLeft
            | Command::NudgeRight
            | Command::NudgeUp
            | Command::NudgeDown
            | Command::AlignLeft
            | Command::AlignCentres
            | Command::AlignRight
            | Command::AlignTop
            | Command::AlignMiddles
            | Command::AlignBottom
            | Command::DistributeAcross
            | Command::DistributeDown => self.steer_canvas(context, command)?,
            Command::ExportGraph => self.pick(Purpose::ExportGraph),
            Command::Dependencies => self.focus.shows_graph ^= true,
            Command::Save => self.save(),
            Command::SaveAs => self.pick(Purpose::SaveAs),
            Command::Quit => self.leave(Destination::Quit),
            Command::Undo => self.travel(false),
            Command::Redo => self.travel(true),
            Command::Rename => {
                let name = self.focus.selection.as_ref().map(|it| match Subject::of(it) {
                    Subject::Drawn(_, Drawn::Transition, _) => it.child("on"),
                    _ => it.clone(),
                });
                (self.focus.reveal, self.focus.hide_sides) = (name.map(Into::into), false);
            }
            Command::Delete
            | Command::Cut
            | Command::Copy
            | Command::Paste
            | Command::Duplicate
            | Command::Group
            | Command::Ungroup
            | Command::Replace => self.steer_selection(context, command)?,
            Command::Arrange => {
                self.canvas.camera(&design).fits = true;
                self.edit(&Edit::Assemble(design, Assembly::Arrange(Default::default())), None)?;
            }
            Command::Settings => {
                (self.focus.selection, self.focus.hide_sides) = (Some(Place::default()), false)
            }
            Command::ZoomIn if has_waves => self.panels.runs.waveform.zoom(2.0),
            Command::ZoomOut if has_waves => self.panels.runs.waveform.zoom(0.5),
            Command::Fit => {
                self.canvas.camera(&design).fits = true;
                if has_waves {
                    self.panels.runs.waveform.zoom(0.0);
                }
            }
            Command::ZoomIn => self.canvas.camera(&design).zoom(1.25, Vec2::ZERO),
            Command::ZoomOut => self.canvas.camera(&design).zoom(0.8, Vec2::ZERO),
            Command::Channels => self.focus.hide_channels ^= true,
            Command::Up => self.go_to_crumb(self.focus.trail.len().saturating_sub(2)),
            Command::Find
            | Command::FindNext
            | Command::FindReplace
            | Command::GoToLine
            | Command::Search
            | Command::Palette
            | Command::Tour
            | Command::Outline
            | Command::Beside
            | Command::ResetPanels
            | Command::Shortcuts => self.shell_command(command)?,
            Command::Sides => self.focus.hide_sides ^= true,
            Command::Theme => {
                context.set_theme(Theme::from_dark_mode(context.theme() == Theme::Light))
            }
            Command::Verify => {
                self.session.verify(self.verifier.clone(), None)?;
                (self.focus.tab, self.focus.playback, self.focus.parked) =
                    (Tab::Verification, None, None);
                (self.focus.check, self.refusals) = (None, vec![]);
            }
            Command::VerifyOne => {
                self.verify_only(Wanted::Check(self.focus.check.clone().unwrap_or_default()))?
            }
            Command::Stop => self.session.stop(),
            Command::NextFailure => self.next_failure()?,
            Command::Simulate => self.open_simulator(),
            Command::SaveRun => self.pick(Purpose::SaveRun),
            Command::ExportRun => self.pick(Purpose::ExportRun),
            Command::ExportChart => self.pick(Purpose::ExportChart),
            Command::Restart | Command::Leap => {}
            Command::Play => {
                let at_end = self.focus.playback.as_ref().is_some_and(|it| step + 1 == it.len());
                self.show_step(
                    if at_end { 0 } else { step },
                    (!playing).then(|| context.input(|it| it.time)),
                );
            }
            Command::FirstStep => self.show_step(0, None),
            Command::PreviousStep => self.show_step(step.saturating_sub(1), None),
            Command::NextStep => self.show_step(step + 1, None),
            Command::LastStep => self.show_step(usize::MAX, None),
            Command::CloseTrace => {
                (self.focus.playback, self.focus.tab) = (None, Tab::Verification)
            }
        }
        Ok(())
    }

    /// Lets go of whatever is in focus and no longer exists.
    pub(super) fn settle(&mut self) {
        let (document, focus) = (self.session.document(), &mut self.focus);
        focus.trail.retain(|design| document.designs.contains_key(design));
        if focus.trail.is_empty() {
            focus.trail.extend(document.first_drawn().cloned());
        }
        focus.watched.retain(|design, _| document.designs.contains_key(design));
        let mut selected = std::mem::take(&mut focus.several);
        if selected.last() != focus.selection.as_ref() {
            selected = Vec::from_iter(focus.selection.take());
        }
        selected.retain(|it| Subject::of(it).exists_in(document));
        focus.select_all(selected);
        focus.contract.take_if(|it| !Subject::of(it).exists_in(document));
        focus.source.take_if(|path| !self.session.sources().open().contains_key(path));
        if self
            .session
            .simulation()
            .is_some_and(|it| !document.designs.contains_key(&it.runner.design))
        {
            self.session.close_simulation();
            if self.focus.tab == Tab::Simulator {
                self.open_simulator();
            }
        }
        self.settle_run();
    }

    /// Keeps what is in focus there when the thing at `old` gets a new name.
    fn follow_rename(&mut self, old: &Place, new: &str) {
        let focus = &mut self.focus;
        for place in focus.selection.iter_mut().chain(&mut focus.several).chain(&mut focus.contract)
        {
            if place.keys.starts_with(&old.keys) {
                new.clone_into(&mut place.keys[old.keys.len() - 1]);
            }
        }
        if let ["designs", old] = place::keys(old)[..] {
            focus.trail.iter_mut().filter(|it| *it == old).for_each(|it| new.clone_into(it));
        }
    }
}
