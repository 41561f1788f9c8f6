//! What a system is and means. This crate knows no language, no solver and no window.
//!
//! A module imports only those before it: [`source`], [`term`], [`program`], [`network`],
//! [`temporal`], [`system`], [`run`], [`simulate`].

pub mod network;
pub mod program;
pub mod run;
pub mod simulate;
pub mod source;
pub mod system;
pub mod temporal;
pub mod term;
