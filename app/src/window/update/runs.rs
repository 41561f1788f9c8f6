//! The files of a run: opening a saved one, saving, and exporting.

use std::path::{Path, PathBuf};

use super::files::with_one_of;
use crate::report::run::{Format, Saved};
use crate::window::message::Destination;
use crate::window::playback::Layout;
use crate::window::{Notice, Window, image, panels};

impl Window {
    /// Replays the trace in `file` on the open project; if that lacks its design, on its own.
    pub(super) fn open_run(&mut self, file: PathBuf) {
        let saved = match Saved::read(&file) {
            Ok(saved) => saved,
            Err(fault) if self.starting => return self.refusals = vec![fault],
            Err(fault) => return self.refuse("the trace was not opened", vec![fault]),
        };
        let project =
            saved.sources(&file).into_iter().next().filter(|it| it.is_file() && !is_run(it));
        match (saved.runner_in(self.session.document()), project) {
            (Ok(_), _) => self.replay(saved),
            (Err(_), Some(project)) => {
                self.awaited = Some((project.clone(), saved));
                self.leave(Destination::File(project));
            }
            (Err(reason), None) => {
                self.alert = Some(format!("{reason}; open its project, and then the trace again"));
            }
        }
    }

    /// Replays the trace that has waited for the project which has just been opened.
    pub(super) fn replay_awaited(&mut self) {
        let is_open = |project: &Path| {
            self.session
                .opened_file()
                .is_some_and(|it| it.canonicalize().ok() == project.canonicalize().ok())
        };
        if let Some((_, saved)) = self.awaited.take().filter(|it| is_open(&it.0)) {
            self.replay(saved);
        }
    }

    fn replay(&mut self, saved: Saved) {
        match saved.runner_in(self.session.document()) {
            Ok(runner) => {
                self.simulate(runner, Some(saved.into_lead()), 0);
                (self.notice, self.refusals) = (None, vec![]);
            }
            Err(reason) => self.notice = Some(Notice::Failed(reason)),
        }
    }

    /// Writes the run on show, its values or its chart, in the one of `extensions` that `path` has.
    pub(super) fn write_run(&mut self, path: PathBuf, extensions: &[&str]) -> Result<(), String> {
        let playback = self.focus.playback.as_ref().ok_or("no run is shown")?;
        let (run, file) = (playback.run.clone(), with_one_of(path, extensions)?);
        if let Some(format) = image::Format::of(&file) {
            let charts = playback.charts.clone().ok_or("the chart is still being made")?;
            let (layout, setting) = (playback.layout, self.panels.runs.setting());
            let is_waves =
                layout == Layout::Waves || (layout == Layout::Table && playback.has_ticks());
            let draw =
                move || panels::chart_image(&run, &charts, is_waves, Some(setting)).encode(format);
            self.session.export("the chart", file, draw);
            return Ok(());
        }
        let format = Format::of(&file).unwrap_or(Format::Trace);
        let (sources, own) =
            (Vec::from_iter(self.session.opened_file().map(Path::to_owned)), file.clone());
        self.session.export("the run", file, move || format.encode(&run, &sources, &own));
        Ok(())
    }
}

/// Whether `file` is a saved run, by its name.
pub fn is_run(file: &Path) -> bool {
    Format::of(file) == Some(Format::Trace)
}
