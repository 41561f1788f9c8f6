//! Running a program: the interpreter, which is its reference meaning, and the traces it leaves.

mod interpreter;
mod script;
mod text;
mod trace;

pub use interpreter::{Chooser, Interpreter, Memory, Stop};
pub use script::{Cue, Script};
pub use text::{parse, scalars};
pub use trace::{Choice, IDLE, Round, Shown, Step, Trace};
