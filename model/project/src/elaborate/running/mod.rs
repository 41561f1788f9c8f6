//! Designs in Verilog and Lustre. Their signals and their checks are those of their sources.

mod read;
mod stepped;

use tenon_core::source::Diagnostic;
use tenon_core::system::Component;
use tenon_lang::c;

pub use read::{Reading, Source, type_of_port, type_of_shape};
pub use stepped::Stepped;

use super::hierarchy::{self, Variant, instance_place};
use super::output::Output;
use super::{Options, definitions};
use crate::document::{Document, Table};

/// An input or an output of a design in Verilog or Lustre.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Its name in the source.
    pub name: String,
    /// Whether the design reads it.
    pub is_input: bool,
    /// Its type, such as `bool`, `uint8` or `0..15`.
    pub ty: String,
}

/// The inputs and then the outputs that the source of `design` has with its default parameters.
/// A design in neither Verilog nor Lustre has none.
pub fn signals(
    document: &Document,
    options: &Options,
    design: &str,
) -> Result<Vec<Signal>, Vec<Diagnostic>> {
    stacker::grow(super::STACK_BYTES, || {
        let mut out = Output::default();
        let c::Options { include, defines, .. } =
            super::c_options(document, options).map_err(|fault| vec![fault])?;
        let project = definitions::project_names(&mut out, document);
        let variants = hierarchy::variants(&mut out, document, &project, Some(design));
        let reading = Reading { folder: &options.folder, include: &include, defines: &defines };
        let signals = match variants.last().and_then(|variant| reading.source(&mut out, variant)) {
            None if out.diagnostics.is_empty() => vec![],
            None => return Err(out.diagnostics.into_iter().collect()),
            Some(Source::Verilog(unit)) => (unit.ports().into_iter())
                .map(|it| Signal {
                    ty: type_of_port(&it).to_string(),
                    name: it.name,
                    is_input: it.is_input,
                })
                .collect(),
            Some(Source::Lustre(_, node)) => {
                let ports = node
                    .inputs
                    .iter()
                    .map(|it| (it, true))
                    .chain(node.outputs.iter().map(|it| (it, false)));
                ports
                    .map(|(it, is_input)| Signal {
                        name: it.name.clone(),
                        is_input,
                        ty: type_of_shape(&it.shape).to_string(),
                    })
                    .collect()
            }
        };
        Ok(signals)
    })
}

/// The component that a running variant is.
pub fn lower(out: &mut Output, variant: &Variant<'_>, reading: Reading<'_>) -> Component {
    let design = variant.design;
    let source = reading.source(out, variant);
    let present = [
        ("operations", !design.operations.is_empty()),
        ("state", !design.state.is_empty()),
        ("invariants", !design.invariants.is_empty()),
        ("predicates", !design.predicates.is_empty()),
        ("parameters", !design.parameters.is_empty() && matches!(source, Some(Source::Lustre(..)))),
    ];
    for (key, _) in present.into_iter().filter(|it| it.1) {
        out.error(
            &variant.place.child(key),
            format!("this design runs by itself, and can have no `{key}`"),
        );
    }
    let lowered = source.map(|source| match source {
        Source::Verilog(unit) => unit.lower(&mut out.program),
        Source::Lustre(unit, node) => unit.component(&mut out.program, &node.name),
    });
    let component = lowered.and_then(|it| it.map_err(|faults| out.diagnostics.extend(faults)).ok());
    Component {
        name: variant.name.clone(),
        design: variant.design_name.to_owned(),
        ..component.unwrap_or_default()
    }
}

/// Refuses instances of running designs, which no connector can call.
pub fn refuse_instances(out: &mut Output, variants: &[Variant<'_>]) {
    for variant in variants.iter().filter(|it| it.design.system().is_none()) {
        let names = variant.design.instances().into_iter().flat_map(Table::keys);
        for (name, inner) in names.zip(&variant.instances) {
            let Some(inner) =
                inner.map(|index| &variants[index]).filter(|it| it.design.is_running())
            else {
                continue;
            };
            let place = instance_place(&variant.place, variant.design, name).child("design");
            let remedy = "only a design in Lustre with the operation `step` can be called";
            out.error(&place, format!("`{}` runs by itself; {remedy}", inner.design_name));
        }
    }
}

/// Refuses the declared signals of designs that have an implementation or operations.
pub fn refuse_signals(out: &mut Output, variants: &[Variant<'_>]) {
    for Variant { design, place, .. } in variants {
        let declared = [("inputs", &design.inputs), ("outputs", &design.outputs)];
        for (key, _) in
            declared.into_iter().filter(|it| !it.1.is_empty() && design.implementation.is_some())
        {
            out.error(&place.child(key), format!("only an abstract design declares its `{key}`"));
        }
    }
}
