//! From a document to a model: names, types, and diagnostics with their places.

mod assist;
mod composite;
mod definitions;
mod design;
mod effects;
mod ensemble;
mod hierarchy;
mod interface;
mod names;
mod native;
mod network;
mod order;
mod output;
mod ports;
mod promises;
mod propose;
mod reader;
mod roots;
mod running;
mod state;
mod temporal;
#[cfg(test)]
mod tests;
mod timeless;
mod types;

use std::path::PathBuf;

use tenon_core::source::{Diagnostic, Place};
use tenon_core::system::Model;
use tenon_lang::bip::tree::Package;
use tenon_lang::c;

pub use assist::{
    Direction, Pin, channel_sources, names_in_scope, pins, rename_in_expression, temporal_names,
};
pub(crate) use interface::Interfaces;
pub use interface::{Offered, offered_operations};
pub use network::SPONTANEOUS;
pub use propose::propose_channels;
pub use running::{Signal, signals};
pub(crate) use {definitions::integer_constant, types::Ty};

use self::design::Context;

use self::output::Output;
use crate::document::Document;

/// Enough stack for values, connectors and designs that all nest as deep as they may.
const STACK_BYTES: usize = 64 << 20;

/// What the command line may change about how a project is read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder that the paths in the document are relative to.
    pub folder: PathBuf,
    /// Only this design and what it is built from; by default all designs.
    pub top: Option<String>,
    /// Replaces the project's target.
    pub target: Option<String>,
    /// Further folders to search for headers.
    pub include: Vec<PathBuf>,
    /// Further macros.
    pub defines: Vec<String>,
}

/// The meaning of `document`, or all that is wrong with it.
pub fn elaborate(document: &Document, options: &Options) -> Result<Model, Vec<Diagnostic>> {
    stacker::grow(STACK_BYTES, || {
        let mut out = Output::default();
        let c_options = c_options(document, options)
            .map_err(|fault| out.diagnostics.insert(fault))
            .unwrap_or_default();
        if let Err(cause) = document.settings.time_limit() {
            out.error(&Place::default().child("settings").child("timeout"), cause);
        }
        let project = definitions::project_names(&mut out, document);
        let variants = hierarchy::variants(&mut out, document, &project, options.top.as_deref());
        let units = native::read_sources(&mut out, &variants, &options.folder, &c_options);
        running::refuse_instances(&mut out, &variants);
        running::refuse_signals(&mut out, &variants);
        let c::Options { include, defines, .. } = &c_options;
        let reading = running::Reading { folder: &options.folder, include, defines };
        let mut interfaces = Interfaces::new(document);
        let (mut components, mut built) = (vec![], vec![]);
        for (variant, unit) in variants.iter().zip(units) {
            if roots::is_translated(variant) {
                built.push(ports::Built::default());
                continue;
            }
            let context = Context {
                project: &project,
                interfaces: &mut interfaces,
                built: &built,
                unit: unit.as_ref(),
                reading,
            };
            let (own, lowered) = design::lower(&mut out, variant, context);
            components.extend(own);
            built.push(lowered);
        }
        let top = options.top.as_deref().unwrap_or(&document.top);
        components.extend(roots::all(
            &mut out,
            document,
            (&project, reading),
            top,
            &variants,
            &built,
        ));
        match out.diagnostics.is_empty() {
            true => Ok(Model { program: out.program, components }),
            false => Err(out.diagnostics.into_iter().collect()),
        }
    })
}

/// The machine or system `design` as the package `name` of BIP2.
pub(crate) fn bip_package(
    document: &Document,
    design: &str,
    name: &str,
) -> Result<Package, Vec<Diagnostic>> {
    stacker::grow(STACK_BYTES, || {
        let mut out = Output::default();
        let project = definitions::project_names(&mut out, document);
        hierarchy::variants(&mut out, document, &project, Some(design));
        let package = out
            .diagnostics
            .is_empty()
            .then(|| network::package(&mut out, document, &project, design, name));
        match package {
            Some(Ok(package)) if out.diagnostics.is_empty() => Ok(package),
            other => Err(out.diagnostics.into_iter().chain(other.and_then(Result::err)).collect()),
        }
    })
}

/// How the C of a project is read: by its settings, and then by `options`.
pub fn c_options(document: &Document, options: &Options) -> Result<c::Options, Diagnostic> {
    let settings = &document.settings;
    let place = Place::default().child("settings").child("target");
    let target = match options.target.as_deref().unwrap_or(&settings.target) {
        "" => c::Target::default(),
        named => named.parse().map_err(|message: String| Diagnostic::new(place, message))?,
    };
    let own = settings.include.iter().map(|folder| options.folder.join(folder));
    let include = options.include.iter().cloned().chain(own).collect();
    Ok(c::Options { target, include, defines: [&settings.defines[..], &options.defines].concat() })
}
