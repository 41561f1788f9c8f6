//! Makes editable designs from source files: here from C with ACSL contracts.

mod assigns;
mod bip;
mod operation;
mod quantifier;
mod running;
mod translate;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_core::source::{Diagnostic, Place, Position};
use tenon_lang::c::{self, Unit};

pub use bip::bip;
pub use running::{lustre, project_beside, verilog};

use self::operation::Source;
use crate::document::{CSource, Design, Document, Implementation, Operation, Settings, Table};

/// A project in `folder` whose one design is implemented by `files`, and named after the first.
/// A clause that cannot be translated is refused.
pub fn import(
    files: &[PathBuf],
    options: &c::Options,
    folder: &Path,
) -> Result<Document, Vec<Diagnostic>> {
    let (operations, notes) = read(files, options)?;
    let relative = |paths: &[PathBuf]| paths.iter().map(|path| relative(path, folder)).collect();
    let source = CSource { sources: relative(files), ..CSource::default() };
    let implementation = Some(Implementation::C(source));
    let design =
        Design { description: notes.join("\n"), operations, implementation, ..Design::default() };
    let target = Some(options.target).filter(|it| *it != c::Target::default());
    let settings = Settings {
        timeout: String::new(),
        target: target.map(|it| format!("{it:?}").to_lowercase()).unwrap_or_default(),
        include: relative(&options.include),
        defines: options.defines.clone(),
    };
    let top = design_name(&files[0]);
    let designs = Table::from([(top.clone(), Arc::new(design))]);
    Ok(Document { top, settings, designs, ..Document::default() })
}

/// An operation for each function of `files` that has a contract, or else for each that is not
/// `static`.
pub fn operations_from_c(
    files: &[PathBuf],
    options: &c::Options,
) -> Result<Table<Operation>, Vec<Diagnostic>> {
    Ok(read(files, options)?.0)
}

/// The operations, and sentences on how they differ from the source.
fn read(
    files: &[PathBuf],
    options: &c::Options,
) -> Result<(Table<Operation>, Vec<String>), Vec<Diagnostic>> {
    let Some(first) = files.first() else {
        return Err(vec![Diagnostic::new(Place::default(), "there is no file to import")]);
    };
    let unit = Unit::read(files, options)?;
    let (source, mut functions) = (Source::new(&unit), unit.functions());
    let annotated = functions.iter().any(|it| !it.contract.is_empty());
    functions.retain(|it| if annotated { !it.contract.is_empty() } else { !it.private });
    let (mut operations, mut faults) = (Table::new(), vec![]);
    for function in &functions {
        match source.operation(function) {
            Ok(operation) => operations.extend([(function.name.clone(), operation)]),
            Err(fault) => faults.push(fault),
        }
    }
    if functions.is_empty() {
        let start = Position::at_offset(first.as_path().into(), "", 0);
        faults.push(Diagnostic::new(
            start,
            "there is no function with a contract, and none that is not `static`",
        ));
    }
    if operations.is_empty() || (annotated && !faults.is_empty()) {
        return Err(faults);
    }
    let mut notes: Vec<_> = faults.iter().map(|it| format!("{}.", it.message)).collect();
    if functions.iter().flat_map(|it| &it.parameters).any(|it| it.passing != c::Passing::Value) {
        notes.push("Each pointer parameter is a port of its own, so none overlaps another.".into());
    }
    Ok((operations, notes))
}

/// The way to `path` from `folder`.
pub fn relative(path: &Path, folder: &Path) -> String {
    let resolved = |path: &Path| {
        let path = Path::new(".").join(path);
        path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path)
    };
    match pathdiff::diff_paths(resolved(path), resolved(folder)).unwrap_or_else(|| path.into()) {
        same if same.as_os_str().is_empty() => ".".to_owned(),
        other => other.to_string_lossy().into_owned(),
    }
}

/// `fuel_pump.c` gives `FuelPump`.
fn design_name(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.split(|it: char| !it.is_alphanumeric()).map(str::chars);
    let capitalised =
        words.flat_map(|mut word| word.next().into_iter().flat_map(char::to_uppercase).chain(word));
    match capitalised.collect::<String>() {
        name if tenon_lang::syntax::is_name(&name) => name,
        other => format!("Design{other}"),
    }
}
