//! Running a program: the interpreter, which is its reference meaning, and the traces it leaves.

mod interpreter;
mod trace;

pub use interpreter::{Interpreter, Memory, Stop};
pub use trace::{Shown, Step, Trace};
