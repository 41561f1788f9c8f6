//! The functions whose meaning is not written in C.

use tenon_core::program::{Clause, Kind, Statement};
use tenon_core::term::Term;

use super::call::Site;
use super::{Cells, Hazard, Lowerer, Result};
use crate::c::tree::{self, Builtin, ExprId, Form, ObjectId};

const ARGUMENTS: Hazard = Hazard::new("library", "is called as the library allows");

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, id: ObjectId, site: &Site) -> Result<Cells> {
        let (tree, name) = (self.tree, &self.tree.objects[id].name);
        let ty = |position: usize| site.arguments.get(position).map(|&it| tree.expressions[it].ty);
        let condition =
            ty(0).filter(|&it| tree.types.is_scalar(it)).map(|_| self.is_true(&site.values[0]));
        let is_float = matches!(tree.types.kind(site.result), tree::Kind::Float(_));
        match (builtin, condition) {
            (Builtin::Assert | Builtin::Check, Some(condition)) => {
                let text = site.arguments.get(1).and_then(|&it| self.text_at(it));
                let text =
                    text.unwrap_or_else(|| tree.text(tree.expressions[site.arguments[0]].span));
                let parts = self.variables_in(site.arguments[0])?;
                self.emit_check(Clause {
                    parts,
                    ..self.clause(Kind::Assertion, "assertion", text, site.span, condition)
                });
                if builtin == Builtin::Assert {
                    self.push(Statement::Assume(condition));
                }
            }
            (Builtin::Assume, Some(condition)) => self.push(Statement::Assume(condition)),
            (Builtin::Require, Some(condition)) => {
                self.check(ARGUMENTS, site.span, condition, |_| vec![])
            }
            (Builtin::Fail, _) => {
                self.emit_check(self.clause(
                    Kind::Assertion,
                    "assertion",
                    format!("`{name}` is not called"),
                    site.span,
                    Term::FALSE,
                ));
                self.halt();
            }
            (Builtin::Halt, _) => self.halt(),
            (Builtin::Arbitrary, _) => return Ok(self.input(site)),
            (Builtin::Float(op), _)
                if site.values.len() == 1 && ty(0) == Some(site.result) && is_float =>
            {
                return Ok(vec![self.terms().apply(op, &site.values[0])]);
            }
            (Builtin::Distance, _) if site.values.iter().map(Vec::len).eq([2, 2]) => {
                let (a, b, farthest) = (&site.values[0], &site.values[1], self.offset(u64::MAX));
                let terms = self.terms();
                let (related, distance) = (terms.equal(a[0], b[0]), terms.sub(a[1], b[1]));
                return Ok(vec![terms.ite(related, distance, farthest)]);
            }
            _ => {
                return Err(
                    tree.fault(site.span, format!("`{name}` does not take these arguments"))
                );
            }
        }
        let layout = self.layout(site.result, false);
        Ok(self.zeros(layout).cells)
    }

    /// The text of the string that `id` points to.
    fn text_at(&self, id: ExprId) -> Option<String> {
        match self.tree.expressions[id].form {
            Form::Convert(inner) | Form::Address(inner) => self.text_at(inner),
            Form::Object(object) => self.tree.objects[object].text().map(str::to_owned),
            _ => None,
        }
    }
}
