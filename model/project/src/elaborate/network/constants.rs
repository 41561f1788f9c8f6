//! What all machines and systems of a project can name.

use num_traits::ToPrimitive;
use tenon_core::program::Data;
use tenon_core::source::Place;
use tenon_core::term::{Op, Precision, Value};
use tenon_lang::bip::tree::{Declaration, Expr, Name, Variable};
use tenon_lang::bip::{self, Fallible};

use super::sites::Sites;
use crate::document::Document;
use crate::elaborate::names::{Meaning, Names};
use crate::elaborate::output::Output;

/// The scalar constants and members of enumerations that `project` has, and then the `externs`.
pub fn declarations(
    out: &mut Output,
    document: &Document,
    project: &Names,
    sites: &mut Sites,
) -> Fallible<Vec<Declaration>> {
    let mut declarations = vec![];
    for name in indexmap::IndexSet::<_>::from_iter(
        project.project.constants.keys().chain(project.imported.constants.keys()),
    ) {
        let Some(Meaning::Known(data)) = project.constant(name) else { continue };
        let Some(value) = literal(out, &data) else { continue };
        let name = sites.name(Place::default().child("constants").child(name), name);
        let ty = Name { text: type_name(&value).to_owned(), site: name.site };
        let constant = Variable { name, ty, value: Some(value), ..Variable::default() };
        declarations.push(Declaration::Constant(constant));
    }
    for (at, text) in document.externs.iter().enumerate() {
        let first = sites.of_text(Place::default().child("externs").child(at), text);
        declarations.extend(bip::externs(text, first)?);
    }
    Ok(declarations)
}

fn literal(out: &mut Output, data: &Data) -> Option<Expr> {
    let (&Data::Scalar(term) | &Data::Enum(term, _)) = data else { return None };
    let terms = out.terms();
    let float = match terms.value(term)? {
        Value::Bool(truth) => return Some(Expr::Bool(*truth)),
        Value::Int(number) => return Some(Expr::Int(number.clone())),
        Value::Real(number) => number.to_f64()?,
        _ => {
            let double = terms.apply(Op::ToFloat(Precision::Double), &[term]);
            let &Value::Float(_, bits) = terms.value(double)? else { return None };
            f64::from_bits(bits)
        }
    };
    float.is_finite().then_some(Expr::Float(float))
}

/// The value that contracts see in `literal`.
pub fn data(out: &mut Output, literal: &Expr) -> Option<Data> {
    Some(Data::Scalar(match literal {
        Expr::Bool(truth) => out.terms().bool(*truth),
        Expr::Int(number) => out.terms().int(number.clone()),
        Expr::Float(number) => out.terms().constant(Value::float(Precision::Double, *number)),
        _ => return None,
    }))
}

/// The name in BIP of the type of `literal`.
pub fn type_name(literal: &Expr) -> &'static str {
    match literal {
        Expr::Bool(_) => "bool",
        Expr::Int(_) => "int",
        Expr::Float(_) => "float",
        _ => "string",
    }
}
