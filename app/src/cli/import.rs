//! `tenon import`.

use tenon_project::store;

use super::Failure;
use super::arguments::Import;
use super::input::Language;

/// Writes a project for the source files.
pub fn run(arguments: &Import) -> Result<u8, Failure> {
    let Import { files, output, reading } = arguments;
    let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", output.display()));
    if output.symlink_metadata().is_ok() {
        return Err(refuse("the file exists; name another, or delete it first"));
    }
    let folder = output.parent().unwrap_or(output);
    if Language::of(files)? == Language::Project {
        return Err(Failure::Usage("a project needs no importing".into()));
    }
    let document = reading.document(files, folder)?;
    store::save(&document, output).map_err(|error| refuse(&format!("cannot write: {error}")))?;
    Ok(0)
}
