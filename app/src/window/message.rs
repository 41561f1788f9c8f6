//! What drawing asks for. Messages are applied after the frame is drawn.

use std::path::PathBuf;

use tenon_core::simulate::Wish;
use tenon_core::source::{Origin, Place};
use tenon_project::document::ConnectorKind;
use tenon_project::edit::{Edit, Sketch};
use tenon_project::repository::Entry;

use super::canvas::Draw;
use super::command::Command;
use super::dependencies::Look;
use super::dock::Pane;
use super::focus::Tab;
use super::frame::Loss;
use super::playback::Layout;
use crate::session::{Orphan, Stroke};

/// A request, by subject.
pub enum Message {
    Command(Command),
    Build(Build),
    Draw(Draw),
    Go(Go),
    File(File),
    Play(Play),
    Look(Look),
    Shell(Shell),
}

/// A change to the project.
pub enum Build {
    /// An undo step of its own.
    Edit(Edit),
    /// A part of the undo step that the gesture of this widget makes.
    Gesture(egui::Id, Edit),
    /// The next gesture is a new undo step, even in the same widget.
    EndGesture,
    /// Adds a part to the open design, at a position or wherever there is room.
    Drop(Part, Option<[i32; 2]>),
    /// Changes the machine or the system of this name, and selects what is new.
    Sketch(String, Sketch),
    /// Gives the instance at this place another design.
    Replace(Place, String),
    /// Runs only these checks.
    Verify(crate::session::Wanted),
    NewDesign(NewDesign),
    Deposit(String),
    WriteInC(String),
    ReadOperations(String),
    /// Gives a design in Lustre the operation `step`.
    AddStep(String),
    /// Opens the dialog on a new contract of the operation at this place.
    NewContract(Place),
    /// Opens the dialog on a new entry of the assumptions or the guarantees at this place.
    NewProperty(Place),
    /// Adds the contracts that follow from the tables of this bridge.
    ProposeContracts(String),
    CloseContract {
        keep: bool,
    },
    Infer {
        design: String,
        operation: String,
    },
    /// Adopts an inferred contract, by its index.
    Adopt(usize),
    CloseInference,
}

/// What can be dragged to the canvas.
#[derive(Clone)]
pub enum Part {
    Own(String),
    Stocked(Entry),
    Connector(ConnectorKind),
    Place,
}

/// The kinds of design that a user can start.
#[derive(Clone, Copy)]
pub enum NewDesign {
    Abstract,
    Composite,
    C,
    Lustre,
    Machine,
    System,
    Verilog,
    Hardware,
    Bridge,
}

/// A change to what is shown.
pub enum Go {
    Select(Option<Place>),
    /// Selects all of these, and nothing else.
    SelectAll(Vec<Place>),
    /// Shows where something was written.
    Reveal(Origin),
    /// Opens a design by itself.
    Design(String),
    /// Opens the design of an instance, below the open one.
    Into(String),
    /// Goes back to the breadcrumb of this index.
    Crumb(usize),
    Source(PathBuf),
    Contract(Place),
    Tab(Tab),
    Check(Option<usize>),
    Trace(usize),
    Step(usize),
    /// Shows the run in this way.
    Chart(Layout),
    /// Shows one instance of a design in its drawing, or all.
    Watch(String, Option<String>),
    /// Opens the machine of a part, in a run of the design that is named first.
    Part(String, String),
}

/// Something for the simulator.
pub enum Play {
    /// Takes this step, with the inputs that the user has given.
    Take(Wish),
    /// Starts it on this design.
    Design(String),
    /// Starts it again, with this seed.
    Seed(u64),
    /// Starts it at the shown step of the trace.
    Continue,
}

/// A change to the panels, or to what lies over them.
pub enum Shell {
    /// Makes this the panel in use.
    Enter(Pane),
    /// Shows where something was written, with the cursor there.
    Visit(Origin),
    Source(PathBuf, Typing),
    /// Asks whether to drop some work.
    Confirm(Loss),
    Lose(Loss),
    /// Puts off the question about a conflict, or asks it again.
    Postpone(bool),
    /// Goes to the stop of this index, or leaves the tour.
    Tour(Option<usize>),
    CloseOverlay,
}

/// Something for the text of a source.
pub enum Typing {
    Strike(Stroke),
    Copy { cut: bool },
}

/// Something that touches files.
pub enum File {
    /// Leaves this project, asking first if work would be lost.
    Leave(Destination),
    Answer(Answer),
    DismissAlert,
    CancelOpening,
    Picked(Purpose, Option<PathBuf>),
    SaveSource(PathBuf),
    /// Ends the conflict about a file.
    Settle {
        path: PathBuf,
        keep_mine: bool,
    },
    CloseSource(PathBuf),
}

/// What takes the place of the open project.
#[derive(Clone)]
pub enum Destination {
    New,
    File(PathBuf),
    Sample(PathBuf),
    /// A sample, with the tour of it.
    Tour(PathBuf),
    Recovered(Orphan),
    Quit,
}

/// A reply to the question about unsaved changes.
#[derive(Clone, Copy)]
pub enum Answer {
    Save,
    Discard,
    Cancel,
}

/// What a file is picked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    SaveAs,
    Import,
    Export,
    ExportDrawing,
    ExportGraph,
    SaveRun,
    ExportRun,
    ExportChart,
    Certify,
}

macro_rules! subjects {
    ($($subject:ident),*) => {$(
        impl From<$subject> for Message {
            fn from(message: $subject) -> Self {
                Self::$subject(message)
            }
        }
    )*};
}

subjects!(Command, Shell, Build, Go, File, Play, Look, Draw);

impl From<Edit> for Message {
    fn from(edit: Edit) -> Self {
        Build::Edit(edit).into()
    }
}
