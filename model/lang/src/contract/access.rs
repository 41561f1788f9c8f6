//! Names, fields and elements. A large array is not copied to read one element of it.

use std::rc::Rc;

use num_traits::ToPrimitive;
use tenon_core::program::Data;
use tenon_core::term::Value;

use super::{Lowering, Moment, Scope};
use crate::syntax::{Expr, ExprId, Fault, Tree, did_you_mean, with_stack};

/// A part of a value: the whole, and the positions that lead to the part.
struct Part(Rc<Data>, Vec<usize>);

impl Part {
    fn whole(data: impl Into<Rc<Data>>) -> Self {
        Self(data.into(), vec![])
    }

    fn get(&self) -> &Data {
        self.1.iter().fold(&self.0, |data, &position| match data {
            Data::Array(elements) => &elements[position],
            Data::Record(fields) => &fields[position].1,
            scalar => scalar,
        })
    }

    fn at(mut self, position: usize) -> Self {
        self.1.push(position);
        self
    }
}

impl<S: Scope> Lowering<'_, S> {
    pub(super) fn access(&mut self, tree: &Tree, id: ExprId) -> Result<Data, Fault> {
        Ok(self.part(tree, id)?.get().clone())
    }

    fn base(&mut self, tree: &Tree, id: ExprId) -> Result<Part, Fault> {
        if !matches!(tree[id], Expr::Name(_) | Expr::Field(..) | Expr::Index(..)) {
            return self.value(tree, id).map(Part::whole);
        }
        with_stack(|| match S::extend(self, tree, id)? {
            Some(data) => Ok(Part::whole(data)),
            None => self.part(tree, id),
        })
    }

    fn part(&mut self, tree: &Tree, id: ExprId) -> Result<Part, Fault> {
        match &tree[id] {
            Expr::Name(name) => self.name(tree, id, name).map(Part::whole),
            Expr::Field(record, field) => {
                let base = self.base(tree, *record)?;
                let Data::Record(fields) = base.get() else {
                    return Err(self.mismatch(tree, *record, "a record", base.get()));
                };
                let Some(position) = fields.iter().position(|it| it.0 == *field) else {
                    let hint = did_you_mean(field, fields.iter().map(|it| &it.0));
                    let end = tree.range(id).end - usize::from(tree.text(id).ends_with(')'));
                    let message = format!("`{}` has no `{field}`{hint}", tree.text(*record));
                    return Err(Fault { range: end - field.len()..end, message });
                };
                Ok(base.at(position))
            }
            Expr::Index(array, index) => self.element(tree, *array, *index),
            _ => self.base(tree, id),
        }
    }

    fn name(&mut self, tree: &Tree, id: ExprId, name: &str) -> Result<Rc<Data>, Fault> {
        if let Some((_, value, read)) = self.bound.iter().rev().find(|it| it.0 == name) {
            if (*read, self.moment) != (Moment::Now, Moment::Entry) {
                return Ok(value.clone());
            }
            let message = || format!("`{name}` stands for something that has no value at the call");
            return self.scope.at_entry(value).ok_or_else(|| tree.fault(id, message()));
        }
        match self.scope.lookup(name, self.moment) {
            Ok(Some(data)) => Ok(data),
            Ok(None) if self.scope.predicate(name).is_some() => {
                self.call(tree, id, name, &[]).map(Rc::new)
            }
            Ok(None) => {
                let bound = self.bound.iter().map(|it| it.0.clone());
                let hint = did_you_mean(name, bound.chain(self.scope.names()));
                Err(tree.fault(id, format!("unknown name `{name}`{hint}")))
            }
            Err(message) => Err(tree.fault(id, message)),
        }
    }

    fn element(&mut self, tree: &Tree, array: ExprId, index_id: ExprId) -> Result<Part, Fault> {
        let base = self.base(tree, array)?;
        let elements = match base.get() {
            Data::Array(elements) if !elements.is_empty() => elements,
            other => return Err(self.mismatch(tree, array, "an array with elements", other)),
        };
        let last = elements.len() - 1;
        let index = self.integer(tree, index_id)?;
        self.longest_indexed = self.longest_indexed.max(elements.len());
        let inside = self.terms().within(index, 0, last);
        self.require(inside);
        if let Some(constant) = self.terms().value(index).and_then(Value::signed) {
            let position = constant.to_usize().filter(|&position| position <= last);
            if position.is_none() && matches!(tree[index_id], Expr::Integer(_)) {
                let message = format!("`{}` has the indices 0 to {last}", tree.text(array));
                return Err(tree.fault(index_id, message));
            }
            return Ok(base.at(position.unwrap_or(0)));
        }
        let mut chosen = elements[last].clone();
        for (position, element) in elements[..last].iter().enumerate().rev() {
            let position = self.terms().int(position);
            let here = self.terms().equal(index, position);
            chosen = self.choose(here, element, &chosen).map_err(|why| tree.fault(array, why))?;
        }
        Ok(Part::whole(chosen))
    }
}
