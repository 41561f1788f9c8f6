//! The window and the command line of Tenon. This crate holds no semantics.

pub mod cli;
mod diagram;
pub mod infer;
mod report;
pub mod session;
pub mod window;

/// The system's allocator stalls a frame when it tidies up after a large document.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
