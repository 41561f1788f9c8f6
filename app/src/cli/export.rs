//! `tenon export`.

use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

use tenon_core::program::Kind;
use tenon_project::{export, import, store};
use tenon_verifier::Plan;

use super::arguments::{Export, View};
use super::input::Language;
use super::{Failure, verify};
use crate::diagram::dependency::{Dependencies, Detail};
use crate::session::Results;
use crate::window::image::Format;
use crate::{report, window};

/// Writes the project or its dependency graph, in the format that the output's extension names.
pub fn run(arguments: &Export) -> Result<u8, Failure> {
    let Export { output, force, view, level, unfold, .. } = arguments;
    let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", output.display()));
    if !force && output.symlink_metadata().is_ok() {
        return Err(refuse("the file exists; name another, or replace it with `--force`"));
    }
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let detail = Detail { level: level.unwrap_or_default(), unfolded: *unfold };
    let bytes = match (&*extension, view.unwrap_or(View::Dependencies)) {
        ("bip", _) if view.is_some() || level.is_some() || *unfold => {
            return Err(refuse("--view, --level and --unfold are for .dot and .svg files"));
        }
        ("bip", _) => bip(arguments)?.into_bytes(),
        ("dot", View::Dependencies) => {
            report::dot(&Dependencies::new(&verified(arguments)?, detail)).into_bytes()
        }
        (_, View::Dependencies) => {
            let format = Format::of(output);
            let format =
                format.ok_or_else(|| refuse("Tenon exports .bip, .dot, .png and .svg files"))?;
            let image = window::dependencies_image(verified(arguments)?.into(), detail);
            image.encode(format).map_err(|cause| refuse(&cause))?
        }
    };
    store::write_atomically(output, &bytes)
        .map_err(|error| refuse(&format!("cannot write: {error}")))?;
    Ok(0)
}

/// The results of all checks, whose overall verdict goes to standard error.
fn verified(Export { file, reading, limits, .. }: &Export) -> Result<Results, Failure> {
    let (started, mut options) = (Instant::now(), limits.options()?);
    let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", file.display()));
    let (files, reading) = ([file.clone()], reading.clone());
    let read = move || Ok(Arc::new(Plan::new(reading.model(&files)?, &Kind::ALL)));
    let plan = verify::within(limits.timeout, read)?;
    let plan = plan.ok_or_else(|| refuse("the time ran out while it was read"))?;
    if plan.obligations().is_empty() {
        return Err(refuse("there are no checks"));
    }
    options.timeout = options.timeout.saturating_sub(started.elapsed());
    let report = verify::check(&plan, options)?;
    _ = writeln!(anstream::stderr(), "note: the overall verdict is {}", report.verdict());
    Ok(Results::new(plan.clone(), report, Some(&plan)))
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
