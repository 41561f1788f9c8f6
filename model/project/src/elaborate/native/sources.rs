//! Reads the C of all designs, on all cores.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tenon_core::program::Data;
use tenon_core::source::{Diagnostic, Place};
use tenon_core::term::{Terms, Value};
use tenon_lang::c::{self, Unit};

use crate::document::{CSource, Implementation};
use crate::elaborate::hierarchy::Variant;
use crate::elaborate::names::Meaning;
use crate::elaborate::output::Output;

/// For each variant, its source if that is C and can be read.
pub fn read_sources(
    out: &mut Output,
    variants: &[Variant<'_>],
    folder: &Path,
    options: &c::Options,
) -> Vec<Option<Unit>> {
    let job = |variant: &Variant<'_>| {
        let Some(Implementation::C(source)) = &variant.design.implementation else { return None };
        let mut options = options.clone();
        for (name, value) in &variant.parameters {
            let Meaning::Known(value) = value else { return None };
            match macro_text(out.terms(), value) {
                Some(text) => options.defines.push(format!("{name}={text}")),
                None => out.error(
                    &variant.place.child("parameters").child(name),
                    "C cannot have this value as a macro",
                ),
            }
        }
        Some((files(out, source, folder, &c_place(&variant.place))?, options))
    };
    let jobs: Vec<_> = variants.iter().map(job).collect();
    let read =
        jobs.into_par_iter().map(|job| job.map(|(files, options)| Unit::read(&files, &options)));
    let units: Vec<Option<Result<Unit, Vec<Diagnostic>>>> = read.collect();
    units
        .into_iter()
        .map(|unit| unit?.map_err(|faults| out.diagnostics.extend(faults)).ok())
        .collect()
}

/// Where the C implementation of a design is described.
pub fn c_place(design: &Place) -> Place {
    design.child("implementation").child("c")
}

fn files(out: &mut Output, source: &CSource, folder: &Path, place: &Place) -> Option<Vec<PathBuf>> {
    if source.sources.is_empty() {
        out.error(place, "an implementation in C needs a source file");
        return None;
    }
    let mut files = existing_files(out, &source.sources, folder, place)?;
    // Headers are listed so that they travel with the design; the other files include them.
    let is_header = |file: &PathBuf| file.extension().is_some_and(|it| it == "h");
    if !files.iter().all(is_header) {
        files.retain(|file| !is_header(file));
    }
    Some(files)
}

/// The `sources` of the implementation at `place`, unless one is missing.
pub fn existing_files(
    out: &mut Output,
    sources: &[String],
    folder: &Path,
    place: &Place,
) -> Option<Vec<PathBuf>> {
    let existing = |(index, name): (usize, &String)| {
        let file = Some(folder.join(name)).filter(|file| file.is_file());
        if file.is_none() {
            out.error(
                &place.child("sources").child(index),
                format!("the source file `{name}` is missing"),
            );
        }
        file
    };
    let files: Vec<_> = sources.iter().enumerate().map(existing).collect();
    files.into_iter().collect()
}

/// An array or a record becomes an initialiser.
fn macro_text(terms: &Terms, data: &Data) -> Option<String> {
    let parts: Option<Vec<_>> = match data {
        Data::Array(elements) => elements.iter().map(|it| macro_text(terms, it)).collect(),
        Data::Record(fields) => fields
            .iter()
            .map(|it| Some(format!(".{} = {}", it.0, macro_text(terms, &it.1)?)))
            .collect(),
        Data::Scalar(term) | Data::Enum(term, _) => {
            let finite = |number: f64| number.is_finite().then(|| format!("{number:?}"));
            let text = match terms.value(*term)? {
                Value::Bool(truth) => u8::from(*truth).to_string(),
                Value::Real(number) => finite(num_traits::ToPrimitive::to_f64(&**number)?)?,
                Value::Float(precision, bits) => {
                    finite(f64::from_bits(*bits))? + if precision.width() == 32 { "f" } else { "" }
                }
                integer => integer.to_string(),
            };
            return Some(if text.starts_with('-') { format!("({text})") } else { text });
        }
    };
    Some(format!("{{{}}}", parts?.join(", ")))
}
