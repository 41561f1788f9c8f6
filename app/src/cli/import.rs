//! `tenon import`.

use tenon_project::{import, store};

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
    let document = match Language::of(files)? {
        Language::Project => return Err(Failure::Usage("a project needs no importing".into())),
        Language::Bip => import::bip(files, reading.top.as_deref()),
        Language::Verilog => {
            import::verilog(files, &reading.verilog_options(), reading.top.as_deref(), folder)
        }
        Language::Lustre => import::lustre(files, reading.top.as_deref(), folder),
        Language::C => import::import(files, &reading.c_options()?, folder),
    };
    let document = document.map_err(|faults| Failure::in_file(&files[0], faults))?;
    store::save(&document, output).map_err(|error| refuse(&format!("cannot write: {error}")))?;
    Ok(0)
}
