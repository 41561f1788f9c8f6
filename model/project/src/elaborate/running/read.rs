//! Reads the source of a design in Verilog or Lustre.

use std::path::{Path, PathBuf};

use num_bigint::BigInt;
use tenon_core::program::Data;
use tenon_core::source::Place;
use tenon_core::term::Value;
use tenon_lang::{lustre, verilog};

use crate::document::{Implementation, LustreSource, VerilogSource};
use crate::elaborate::hierarchy::Variant;
use crate::elaborate::names::Meaning;
use crate::elaborate::native::existing_files;
use crate::elaborate::output::Output;
use crate::elaborate::types::Ty;

/// Where sources are, and how Verilog is preprocessed.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub folder: &'a Path,
    pub include: &'a [PathBuf],
    pub defines: &'a [String],
}

/// A source that has been read.
pub enum Source {
    Verilog(Box<verilog::Unit>),
    Lustre(Box<lustre::Unit>, lustre::Node),
}

impl Reading<'_> {
    /// The source of `variant`, if that is Verilog or Lustre and can be read.
    pub fn source(self, out: &mut Output, variant: &Variant<'_>) -> Option<Source> {
        let place = variant.place.child("implementation");
        match variant.design.implementation.as_ref()? {
            Implementation::Verilog(source) => {
                self.verilog(out, variant, source, &place.child("verilog"))
            }
            Implementation::Lustre(source) => self.lustre(out, source, &place.child("lustre")),
            _ => None,
        }
    }

    fn verilog(
        self,
        out: &mut Output,
        variant: &Variant<'_>,
        source: &VerilogSource,
        place: &Place,
    ) -> Option<Source> {
        // Included files and the contents of memories are listed so that they travel with it.
        let mut files = existing_files(out, &source.sources, self.folder, place)?;
        files.retain(|file| verilog::is_source(file));
        if files.is_empty() {
            out.error(place, "an implementation in Verilog needs a `.v` or `.sv` file");
            return None;
        }
        let mut parameters = vec![];
        for (name, value) in &variant.parameters {
            let Meaning::Known(data) = value else { return None };
            let value = match &**data {
                Data::Scalar(term) | Data::Enum(term, _) => out.terms().value(*term),
                _ => None,
            };
            let number = value.and_then(|it| match it {
                Value::Bool(truth) => Some(u8::from(*truth).into()),
                other => other.signed(),
            });
            let Some(number) = number else {
                out.error(
                    &variant.place.child("parameters").child(name),
                    "a parameter of Verilog must be an integer or a Boolean",
                );
                return None;
            };
            parameters.push((name.clone(), number));
        }
        let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let (include, defines) = (self.include.to_vec(), self.defines.to_vec());
        let options = verilog::Options {
            include,
            defines,
            parameters,
            clock: given(&source.clock),
            reset: given(&source.reset),
        };
        let unit = verilog::Unit::read(&files, &options, given(&source.module).as_deref());
        unit.map(|unit| Source::Verilog(unit.into()))
            .map_err(|faults| out.diagnostics.extend(faults))
            .ok()
    }

    fn lustre(self, out: &mut Output, source: &LustreSource, place: &Place) -> Option<Source> {
        let files = existing_files(out, &source.sources, self.folder, place)?;
        if files.is_empty() {
            out.error(place, "an implementation in Lustre needs a source file");
            return None;
        }
        let unit =
            lustre::Unit::read(&files).map_err(|faults| out.diagnostics.extend(faults)).ok()?;
        let name = match (source.node.trim(), &unit.roots()[..]) {
            ("", [only]) => *only,
            ("", roots) => {
                let names = if roots.is_empty() {
                    "the source has none".into()
                } else {
                    format!("one of {}", roots.join(", "))
                };
                out.error(&place.child("node"), format!("name the node: {names}"));
                return None;
            }
            (name, _) => name,
        };
        let node = unit.node(name).map_err(|faults| out.diagnostics.extend(faults)).ok()?;
        Some(Source::Lustre(unit.into(), node))
    }
}

/// The type of a port of a module.
pub fn type_of_port(port: &verilog::Port) -> Ty {
    if port.width == 1 { Ty::Bool } else { sized(port.width, port.signed) }
}

/// The type of a variable of a node.
pub fn type_of_shape(shape: &lustre::Shape) -> Ty {
    use lustre::Shape;
    match shape {
        Shape::Bool => Ty::Bool,
        Shape::Int { min: Some(min), max: Some(max) } => Ty::Range((min.clone(), max.clone())),
        Shape::Int { .. } | Shape::Abstract(_) => Ty::Int,
        Shape::Real => Ty::Real,
        Shape::Machine { width, signed } => sized(*width as usize, *signed),
        Shape::Enum(_, names) => Ty::Enum(names.clone()),
        Shape::Array(element, length) => Ty::Array(type_of_shape(element).into(), *length),
        Shape::Record(fields) => {
            Ty::Record(fields.iter().map(|(name, it)| (name.clone(), type_of_shape(it))).collect())
        }
    }
}

fn sized(width: usize, signed: bool) -> Ty {
    let count = BigInt::from(1) << width;
    let min = if signed { -(&count >> 1u8) } else { BigInt::ZERO };
    Ty::Machine((min.clone(), min + count - 1))
}
