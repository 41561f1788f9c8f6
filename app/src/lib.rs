//! The window and the command line of Tenon. This crate holds no semantics.

pub mod cli;
mod diagram;
pub mod infer;
mod report;
pub mod session;
pub mod window;

/// Documents and terms make very many small allocations, at which the system's allocator is slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
