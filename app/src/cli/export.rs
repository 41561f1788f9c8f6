//! `tenon export`.

use std::io::Write;

use tenon_project::{export, import, store};

use super::Failure;
use super::arguments::Export;
use super::input::Language;

/// Writes the project in the format that the output's extension names.
pub fn run(arguments: &Export) -> Result<u8, Failure> {
    let Export { output, force, .. } = arguments;
    let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", output.display()));
    if !force && output.symlink_metadata().is_ok() {
        return Err(refuse("the file exists; name another, or replace it with `--force`"));
    }
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = match &*extension {
        "bip" => bip(arguments)?,
        _ => return Err(refuse("Tenon exports .bip files")),
    };
    store::write_atomically(output, text.as_bytes())
        .map_err(|error| refuse(&format!("cannot write: {error}")))?;
    Ok(0)
}

fn bip(Export { file, output, reading, .. }: &Export) -> Result<String, Failure> {
    let (files, faulty) = (std::slice::from_ref(file), |faults| Failure::in_file(file, faults));
    let (document, top) = match Language::of(files)? {
        Language::Project => (reading.project(file)?.0, reading.top.as_deref()),
        Language::Bip => (import::bip(files, reading.top.as_deref()).map_err(faulty)?, None),
        _ => return Err(Failure::Usage("only a project or a BIP file exports to BIP2".into())),
    };
    let package = output.file_stem().unwrap_or_default().to_string_lossy();
    let exported = export::bip(&document, top, &package).map_err(faulty)?;
    for claim in &exported.omitted {
        _ = writeln!(anstream::stderr(), "note: BIP2 has this only as a comment: {claim}");
    }
    Ok(exported.text)
}
