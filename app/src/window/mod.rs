//! The window. Each frame draws the state and collects messages; `update` then applies them.

mod canvas;
mod certificate;
mod command;
mod conflict;
mod dependencies;
mod dialogs;
mod dock;
mod entries;
mod fields;
mod focus;
mod frame;
pub(crate) mod image;
mod inspector;
mod keeper;
mod menus;
mod message;
mod palette;
mod panels;
mod pen;
mod picker;
mod playback;
mod recovered;
mod run;
mod source;
mod temporal;
mod theme;
mod tour;
mod update;
mod view;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Ui, ViewportCommand};
use tenon_core::source::Diagnostic;

use self::canvas::Canvas;
pub(crate) use self::canvas::picture as drawing_image;
pub(crate) use self::dependencies::image as dependencies_image;
use self::dock::{Dock, Pane};
use self::focus::Focus;
use self::message::Destination;
use self::panels::Panels;
pub(crate) use self::panels::chart_image;
use self::picker::Picker;
use crate::report::run::Saved;
use crate::session::{Library, Opening, Session, Wake};

const RECENT_KEY: &str = "recent";
const PANELS_KEY: &str = "panels";

/// Opens the window on `file`, or on the first-run screen, and returns when it is closed.
pub fn run(file: Option<PathBuf>) -> Result<(), String> {
    let folders =
        directories::ProjectDirs::from("", "", "tenon").ok_or("there is no home folder")?;
    let worker = std::env::current_exe().map_err(|error| error.to_string())?;
    let setup = Setup {
        worker,
        data: folders.data_dir().to_owned(),
        native_dialogs: picker::has_native_dialogs(),
    };
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png"));
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("tenon")
        .with_icon(icon.map_err(|error| error.to_string())?)
        .with_inner_size([1600.0, 1000.0])
        .with_min_inner_size([900.0, 560.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |creation: &eframe::CreationContext| {
        let recent = creation.storage.and_then(|storage| eframe::get_value(storage, RECENT_KEY));
        let mut window = Window::new(&creation.egui_ctx, setup, recent.unwrap_or_default(), file)?;
        creation.storage.into_iter().for_each(|storage| window.recall(storage));
        Ok(Box::new(window) as Box<dyn eframe::App>)
    };
    let shown = eframe::run_native("Tenon", options, Box::new(create));
    shown.map_err(|error| format!("cannot open the window: {error}"))
}

/// What the window takes from the machine.
pub struct Setup {
    /// The `tenon` binary, which runs the solvers.
    pub worker: PathBuf,
    /// The user's folder for this program, with their own repository and their unsaved changes.
    pub data: PathBuf,
    /// Whether files are picked with the desktop's dialogs.
    pub native_dialogs: bool,
}

/// A line for the status bar.
enum Notice {
    Done(String),
    Failed(String),
}

/// The whole state of the window.
pub struct Window {
    session: Session,
    library: Library,
    verifier: tenon_verifier::Options,
    wake: Wake,
    focus: Focus,
    canvas: Canvas,
    graph: dependencies::Graph,
    panels: Panels,
    dock: Dock,
    editors: source::Editors,
    keeper: keeper::Keeper,
    /// The index of the stop that the tour is at.
    tour: Option<usize>,
    overlay: Option<frame::Overlay>,
    picker: Picker,
    recent: Vec<PathBuf>,
    /// Whether the first-run screen is shown.
    starting: bool,
    notice: Option<Notice>,
    /// A failure that must be acknowledged.
    alert: Option<String>,
    /// Why the last file could not be opened or imported.
    refusals: Vec<Diagnostic>,
    /// Where to go once it is settled what happens to the unsaved changes.
    leaving: Option<Destination>,
    /// The file that will take the place of the project once it has been read.
    opening: Option<Opening>,
    regrouping: Option<update::Regrouping>,
    /// A saved run, with the project that is being opened for it.
    awaited: Option<(PathBuf, Saved)>,
    quitting: bool,
    title: String,
}

impl Window {
    /// A window on `file`, or on the first-run screen with its `recent` files.
    pub fn new(
        context: &Context,
        setup: Setup,
        recent: Vec<PathBuf>,
        file: Option<PathBuf>,
    ) -> Result<Self, String> {
        theme::install(context);
        let repainted = context.clone();
        let wake: Wake = Arc::new(move || repainted.request_repaint());
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        let timeout = crate::session::TIME_LIMIT;
        let mut window = Self {
            session: Session::blank(wake.clone())?,
            library: Library::open(setup.data.join("repository"))?,
            keeper: keeper::Keeper::new(setup.data.join("recovery"), &wake)?,
            editors: Default::default(),
            tour: None,
            verifier: tenon_verifier::Options { worker: setup.worker, jobs, timeout },
            picker: Picker::new(setup.native_dialogs, wake.clone()),
            wake,
            focus: Focus::default(),
            canvas: Canvas::default(),
            graph: Default::default(),
            panels: Panels::default(),
            dock: Dock::default(),
            overlay: None,
            recent,
            starting: true,
            notice: None,
            alert: None,
            refusals: vec![],
            leaving: None,
            opening: None,
            regrouping: None,
            awaited: None,
            quitting: false,
            title: String::new(),
        };
        if let Some(file) = file {
            window.leave(Destination::File(file));
        }
        window.settle();
        Ok(window)
    }

    /// Puts the panels where an earlier run left them, unless what it stored is damaged.
    pub fn recall(&mut self, storage: &dyn eframe::Storage) {
        let stored = storage.get_string(PANELS_KEY);
        self.dock = stored.and_then(|text| Dock::from_text(&text)).unwrap_or_default();
    }

    /// The open project.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Whether anything that it shows is still being worked out.
    pub fn is_busy(&self) -> bool {
        let drawing = self.canvas.is_busy() && self.dock.shows(&Pane::Canvas)
            || self.graph.is_busy() && self.dock.shows(&Pane::Dependencies);
        let drawing = drawing && !self.starting;
        let rows = self.focus.playback.as_ref().is_some_and(|it| it.chronicling.is_some());
        let finding = matches!(&self.overlay, Some(frame::Overlay::Palette(it)) if it.is_busy())
            || self.panels.search.is_busy() && self.dock.shows(&Pane::Search) && !self.starting;
        drawing
            || finding
            || self.keeper.is_busy()
            || rows
            || self.opening.is_some()
            || self.regrouping.is_some()
            || self.session.is_busy()
    }

    fn set_title(&mut self, context: &Context) {
        let mark = if self.session.is_dirty() { "*" } else { "" };
        let title = format!("{}{mark} - Tenon", self.session.name());
        let title = if self.starting && mark.is_empty() { "Tenon".to_owned() } else { title };
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for Window {
    /// This also runs while the window is hidden, when it can still be asked to close.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.poll(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let messages = self.draw(ui);
        self.focus.reveal = None;
        if !messages.is_empty() {
            messages.into_iter().for_each(|message| self.apply(ui.ctx(), message));
            self.settle();
            self.keep();
            self.poll_tour();
            ui.ctx().request_repaint();
        }
        if self.quitting {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        self.set_title(ui.ctx());
    }

    /// So that a crash costs little of the settings. An idle window is not woken for this.
    fn auto_save_interval(&self) -> Duration {
        Duration::from_secs(5)
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, RECENT_KEY, &self.recent);
        storage.set_string(PANELS_KEY, self.dock.to_text());
    }
}
