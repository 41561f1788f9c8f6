//! Writing a file that is made from the results.

use std::path::PathBuf;

use tenon_project::store::write_atomically;

use super::analysis::general;
use super::{Job, Session};

impl Session {
    /// Starts making the `bytes` that show `what`, and writing them to `file`.
    pub fn export(
        &mut self,
        what: &'static str,
        file: PathBuf,
        bytes: impl FnOnce() -> Result<Vec<u8>, String> + Send + 'static,
    ) {
        self.writing = Some(Job::start(&self.wake, move || {
            write_atomically(&file, &bytes().map_err(general)?)
                .map_err(|error| general(format!("cannot write {}: {error}", file.display())))?;
            Ok(format!("exported {what} to {}", file.display()))
        }));
    }
}
