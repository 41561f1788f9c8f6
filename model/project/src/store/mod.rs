//! The `.tenon` file: reading it, writing it, and finding places in its text.

mod bundle;
mod locate;
mod read;
mod shadow;
mod write;

pub use bundle::{Unsaved, carry, carry_edited, included_files, used_files};
pub(crate) use bundle::{pack, unpack};
pub use locate::Places;
pub use read::{load, parse};
pub use shadow::Shadow;
pub use write::{save, to_text, write_atomically};

#[cfg(test)]
mod tests;
