//! `tenon export`.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;
use tenon_core::program::Kind;
use tenon_project::{elaborate, export, import, store};
use tenon_verifier::Plan;

use super::arguments::{Export, View};
use super::input::Language;
use super::{Failure, verify};
use crate::diagram::dependency::{Dependencies, Detail};
use crate::report::run;
use crate::session::{Charts, Pace, Results};
use crate::window::image::{Format, Image};
use crate::{report, window};

/// Writes the project, a drawing or the dependency graph, in the format that the output's extension names.
pub fn run(arguments: &Export) -> Result<u8, Failure> {
    let Export { output, force, view, level, unfold, .. } = arguments;
    let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", output.display()));
    if !force && output.symlink_metadata().is_ok() {
        return Err(refuse("the file exists; name another, or replace it with `--force`"));
    }
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let detail = Detail { level: level.unwrap_or_default(), unfolded: *unfold };
    let is_for_graph = level.is_some() || *unfold;
    let is_of_run = arguments.which.is_named()
        || run::Format::of(output).is_some()
        || matches!(view, Some(View::Waves | View::Sequence));
    let bytes = match (&*extension, Format::of(output), view) {
        _ if is_of_run && is_for_graph => Err("--level and --unfold are not for a run".into()),
        _ if is_of_run => of_run(arguments)?,
        ("bip", ..) if view.is_some() || is_for_graph => {
            return Err(refuse("--view, --level and --unfold are for .dot, .png and .svg files"));
        }
        ("bip", ..) => Ok(bip(arguments)?.into_bytes()),
        ("dot", _, Some(View::Drawing)) => Err("a drawing is exported as .png or .svg".into()),
        ("dot", ..) => {
            Ok(report::dot(&Dependencies::new(&verified(arguments)?, detail)).into_bytes())
        }
        (_, None, _) => {
            Err("Tenon exports .bip, .dot, .png and .svg files, and a run as .trace, .vcd or .csv"
                .into())
        }
        (_, Some(format), Some(View::Dependencies)) => {
            window::dependencies_image(verified(arguments)?.into(), detail).encode(format)
        }
        _ if is_for_graph => Err("--level and --unfold need `--view dependencies`".into()),
        (_, Some(format), _) => drawing(arguments)?.encode(format),
    };
    let bytes = bytes.map_err(|cause: String| refuse(&cause))?;
    store::write_atomically(output, &bytes)
        .map_err(|error| refuse(&format!("cannot write: {error}")))?;
    Ok(0)
}

/// A run or its chart, or why the output cannot hold that.
fn of_run(arguments: &Export) -> Result<Result<Vec<u8>, String>, Failure> {
    let Export { file, output, view, which, reading, .. } = arguments;
    let (files, run) =
        (std::slice::from_ref(file), || which.run((file, reading), || verified(arguments)));
    Ok(match (run::Format::of(output), Format::of(output), view) {
        (Some(format), _, None) => format.encode(&*run()?, files, output),
        (_, Some(format), None | Some(View::Waves | View::Sequence)) => {
            let run = run()?;
            let charts = Charts::new(super::simulate::document(files, reading)?.as_ref(), &run);
            let is_waves = view.map_or(run.pace == Pace::Ticks, |it| matches!(it, View::Waves));
            window::chart_image(&run, &charts, is_waves, None).encode(format)
        }
        _ => Err("a run is exported as .trace, .vcd or .csv, and its waves or its sequence as .png or .svg".into()),
    })
}

/// The drawing of the top design. Only the sources that give its boxes their pins are read.
fn drawing(Export { file, reading, .. }: &Export) -> Result<Image, Failure> {
    let refuse = |cause: String| Failure::Usage(format!("{}: {cause}", file.display()));
    let (files, options) = (std::slice::from_ref(file), reading.options(file));
    let document = reading.document(files, &options.folder)?;
    // The other readers have made the named design the top.
    let is_open = matches!(Language::of(files)?, Language::Project | Language::C);
    let named = reading.top.as_ref().filter(|_| is_open);
    let top =
        named.or(document.first_drawn()).ok_or_else(|| refuse("there is no design".into()))?;

    let (mut used, mut signals) = (IndexSet::from([top]), HashMap::new());
    for next in 0.. {
        let Some((name, design)) = used.get_index(next).map(|it| (*it, document.designs.get(*it)))
        else {
            break;
        };
        used.extend(
            design
                .and_then(|it| it.instances())
                .iter()
                .flat_map(|it| it.values())
                .map(|it| &it.design),
        );
        if design.is_some_and(|it| it.has_signals()) {
            let read = elaborate::signals(&document, &options, name);
            signals.insert(name.as_str(), read.map_err(|faults| Failure::in_file(file, faults))?);
        }
    }
    let signals = |design: &str| signals.get(design).map(Vec::as_slice);
    window::drawing_image(&document, top, true, &signals).map_err(refuse)
}

/// The results of all checks, whose overall verdict goes to standard error.
fn verified(Export { file, reading, limits, .. }: &Export) -> Result<Results, Failure> {
    let (started, mut options) = (Instant::now(), limits.options(file)?);
    let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", file.display()));
    let (files, reading) = ([file.clone()], reading.clone());
    let read = move || Ok(Arc::new(Plan::new(reading.model(&files)?, &Kind::ALL)));
    let plan = verify::within(options.timeout, read)?;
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
