//! Tests of the C reader that need no solver: its programs run on the core's interpreter.

mod against_gcc;
mod faults;
mod generate;
mod run_time;
mod support;
mod unit;
