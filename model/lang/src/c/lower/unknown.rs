//! Calls of functions that have neither a body nor a contract.

use indexmap::IndexMap;
use tenon_core::program::Statement;
use tenon_core::term::{Term, Var};

use super::call::Site;
use super::{Cells, Lowerer, Result};
use crate::c::tree::{ExprId, Form, Kind, ObjectId};

impl Lowerer<'_> {
    pub(super) fn unknown(&mut self, id: ObjectId, site: &Site) -> Result<Cells> {
        let (tree, name) = (self.tree, &self.tree.objects[id].name);
        let text = format!(
            "`{name}` has no body: it returns any value, calls nothing back, and changes only what its non-const pointer arguments point to"
        );
        self.rely(text, tree.objects[id].span);
        let fixed = match tree.types.kind(tree.objects[id].ty) {
            Kind::Function(_, Some(prototype)) => tree.types.parameters[prototype].0.len(),
            _ => 0,
        };
        // What follows the format of `printf` and its kin is only read.
        let writable = if name.ends_with("printf") { fixed } else { usize::MAX };
        let is_writable = |it: &(&ExprId, _)| {
            tree.types.pointee(tree.expressions[*it.0].ty).is_some_and(|it| !it.constant)
        };
        let pointers = site.arguments.iter().zip(site.values).take(writable).filter(is_writable);
        let pointers: Vec<_> = pointers
            .map(|(&it, value)| (self.flow.targets(it), value, self.reach_of(it)))
            .collect();
        self.overwrite_all(pointers)?;
        Ok(self.input(site))
    }

    /// Puts anything behind some pointers, each given with its objects and its reach in bytes.
    pub(super) fn overwrite_all<'c>(
        &mut self,
        pointers: impl IntoIterator<Item = (Vec<ObjectId>, &'c Cells, Option<u64>)>,
    ) -> Result<()> {
        let (tree, mut changes) = (self.tree, IndexMap::new());
        let is_variable = |&it: &ObjectId| {
            tree.types.extent(tree.objects[it].ty) > 0 && !tree.objects[it].ty.constant
        };
        for (objects, pointer, reach) in pointers {
            objects
                .into_iter()
                .filter(is_variable)
                .try_for_each(|it| self.overwrite(it, pointer, reach, &mut changes))?;
        }
        let (vars, cells) = changes.into_iter().unzip();
        self.assign(vars, cells);
        Ok(())
    }

    /// Any result, shown in the trace.
    pub(super) fn input(&mut self, site: &Site) -> Cells {
        let value = self.arbitrary(site.result, site.span);
        let shown = self.named(self.tree.text(site.span), &value, site.result, &[]);
        self.line(site.span, shown);
        value
    }

    /// How many bytes from `pointer` on belong to what it was made from, if its form shows that.
    fn reach_of(&self, mut pointer: ExprId) -> Option<u64> {
        let expressions = &self.tree.expressions;
        while let Form::Convert(inner) = expressions[pointer].form {
            pointer = inner;
        }
        let Form::Address(place) = expressions[pointer].form else { return None };
        self.tree
            .types
            .size(expressions[place].ty)
            .filter(|&it| it > 0 && matches!(expressions[place].form, Form::Member(..)))
    }

    /// Adds the assignments that put anything in `object`, as far as `pointer` leads into it.
    fn overwrite(
        &mut self,
        object: ObjectId,
        pointer: &[Term],
        reach: Option<u64>,
        changes: &mut IndexMap<Var, Term>,
    ) -> Result<()> {
        let (memory, same) = (self.memory(object)?, self.points_into(pointer[0], object));
        let (own, end) = (
            self.vars(&memory.cells),
            reach.map(|it| self.offset(it)).map(|it| self.terms().add(pointer[1], it)),
        );
        for placed in &memory.layout.strands {
            let (lattice, count) = (&placed.strand.lattice, placed.strand.lattice.count());
            for point in 0..if placed.is_array() { 1 } else { count } {
                let [first, last] = [point, if placed.is_array() { count - 1 } else { point }]
                    .map(|it| self.offset(lattice.offset(it)));
                let terms = self.terms();
                let overlaps = end.map_or([Term::TRUE; 2], |end| {
                    [terms.le(pointer[1], last), terms.lt(first, end)]
                });
                let when = terms.all(overlaps.into_iter().chain([same]));
                for var in own[placed.at(point)].iter().copied().filter(|_| when != Term::FALSE) {
                    let variable = self.program.terms.variable(var).clone();
                    let any = self.local(variable.name, variable.ty);
                    self.push(Statement::Havoc(any));
                    // Two arguments may lead to one variable.
                    let terms = self.terms();
                    let old = changes.get(&var).copied().unwrap_or(terms.var(var));
                    let any = terms.var(any);
                    changes.insert(var, terms.ite(when, any, old));
                }
            }
        }
        Ok(())
    }
}
