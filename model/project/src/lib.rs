//! Projects: the document that a user edits, its file, and its meaning as a model.
//!
//! A module imports only those before it: [`document`], `edit`, `store`, [`elaborate`], `import`.

pub mod document;
pub mod elaborate;
pub mod store;
