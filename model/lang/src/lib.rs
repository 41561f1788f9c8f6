//! Readers that lower source languages to the core. They share `syntax`, and nothing else.

pub mod bip;
pub mod c;
pub mod contract;
pub mod lustre;
pub mod syntax;
pub mod temporal;
pub mod verilog;
