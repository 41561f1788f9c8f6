//! End-to-end tests of the binary, the window and the samples, in one test binary.

mod bad_input;
mod bip;
mod c;
mod certify;
mod command_line;
mod dependencies;
mod engines;
mod inference;
mod lustre;
mod machines;
mod running;
mod simulate;
mod support;
mod verilog;
mod window_binary;
mod window_bridges;
mod window_dependencies;
mod window_driver;
mod window_files;
mod window_networks;
mod window_running;
mod window_sources;
mod window_waveform;
mod window_workflow;
mod xman;
