//! The window and the command line of Tenon. This crate holds no semantics.

pub mod cli;
pub mod infer;
mod report;
