//! Projects: the document that a user edits, its file, and its meaning as a model.
//!
//! A module imports only those before it: [`document`], [`elaborate`], `import`, [`edit`],
//! [`store`], [`repository`].

pub mod document;
pub mod edit;
pub mod elaborate;
pub mod export;
pub mod import;
pub mod repository;
pub mod store;
