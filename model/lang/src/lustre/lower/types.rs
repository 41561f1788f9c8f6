//! The shapes of types, and what their subranges and refinements say of a value.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tenon_core::program::Enumeration;
use tenon_core::term::Term;

use super::scope::{ScopeId, TypeArgument, declared_twice};
use super::{Context, Lowering, MAX_PARTS, Purity, Value, limited, same_count};
use crate::lustre::Shape;
use crate::lustre::tree::{ExprId, Fallible, Name, TypeExpr, TypeId};
use crate::syntax::{did_you_mean, with_stack};

/// What a type says of a value. Each list is empty if the type has nothing of that kind.
#[derive(Default)]
pub struct Membership {
    pub ranges: Vec<Term>,
    pub refinements: Vec<Term>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn shape(&mut self, ty: TypeId, scope: ScopeId) -> Fallible<Shape> {
        let is_global = scope == ScopeId::GLOBAL;
        if let Some(shape) = self.global_shapes.get(&ty).filter(|_| is_global) {
            return Ok(shape.clone());
        }
        let span = self.tree.types[ty.0].1;
        self.spend(1, span)?;
        let shape = limited(with_stack(|| self.new_shape(ty, scope))?, span)?;
        if is_global {
            self.global_shapes.insert(ty, shape.clone());
        }
        Ok(shape)
    }

    fn new_shape(&mut self, ty: TypeId, scope: ScopeId) -> Fallible<Shape> {
        let (ty, span) = &self.tree.types[ty.0];
        Ok(match ty {
            TypeExpr::Bool => Shape::Bool,
            TypeExpr::Int => Shape::INT,
            TypeExpr::Real => Shape::Real,
            &TypeExpr::Machine { width, signed } => Shape::Machine { width, signed },
            TypeExpr::Subrange(min, max) => {
                let [min, max] = [min, max]
                    .map(|it| it.map(|it| self.fixed(it, scope, "a subrange whose bound")));
                let (min, max) = (min.transpose()?, max.transpose()?);
                if max.is_some() && min > max {
                    return Err(span.fault("this subrange is empty"));
                }
                Shape::Int { min, max }
            }
            TypeExpr::Abstract(name) => Shape::Abstract(name.text.as_str().into()),
            TypeExpr::Enum(name, members) => {
                let members =
                    members.iter().enumerate().map(|(index, it)| (it.text.clone(), index.into()));
                Shape::Enum(
                    name.text.as_str().into(),
                    Arc::new(Enumeration { members: members.collect() }),
                )
            }
            TypeExpr::Named(name, _) if let Some(argument) = self.type_argument(name, scope) => {
                argument.shape
            }
            TypeExpr::Named(name, arguments) => self.unfold(name, arguments, scope, Self::shape)?,
            TypeExpr::Array(element, length) => {
                Shape::Array(self.shape(*element, scope)?.into(), self.length(*length, scope)?)
            }
            TypeExpr::Tuple(components) => {
                let shapes = components.iter().map(|&it| self.shape(it, scope));
                Shape::tuple(shapes.collect::<Fallible<Vec<_>>>()?)
            }
            TypeExpr::Record(fields) => {
                let mut shapes: Vec<(String, Shape)> = vec![];
                for field in fields {
                    if shapes.iter().any(|it| it.0 == field.name.text) {
                        return Err(declared_twice(&field.name));
                    }
                    shapes.push((field.name.text.clone(), self.shape(field.ty, scope)?));
                }
                Shape::Record(shapes.into())
            }
            TypeExpr::Refined { base, .. } => self.shape(*base, scope)?,
        })
    }

    fn type_argument(&self, name: &Name, scope: ScopeId) -> Option<TypeArgument> {
        self.outwards(scope).find_map(|id| self.scope(id).types.get(&*name.text)).cloned()
    }

    /// Does `work` on the definition of the type `name`.
    fn unfold<T>(
        &mut self,
        name: &'a Name,
        arguments: &[TypeId],
        scope: ScopeId,
        work: impl FnOnce(&mut Self, TypeId, ScopeId) -> Fallible<T>,
    ) -> Fallible<T> {
        let types = &self.tree.named_types;
        let named = types.get(&name.text).ok_or_else(|| {
            name.span.fault(format!(
                "there is no type `{}`{}",
                name.text,
                did_you_mean(&name.text, types.keys())
            ))
        })?;
        let inner = match (&named.parameters[..], arguments) {
            ([], []) => ScopeId::GLOBAL,
            (parameters, _) => self.instantiate(name, parameters, arguments, scope)?,
        };
        // A use is recursive only if it comes back: `Pair<<Pair<<int>>>>` unfolds `Pair` twice.
        self.expand(name.span, name, |this| work(this, named.definition, inner))
    }

    /// A fresh scope for the declaration `name`, with its type parameters bound.
    pub(super) fn instantiate(
        &mut self,
        name: &Name,
        parameters: &'a [Name],
        arguments: &[TypeId],
        caller: ScopeId,
    ) -> Fallible<ScopeId> {
        same_count(parameters.len(), arguments.len(), "type argument", name.span)?;
        let inner = self.new_scope(ScopeId::GLOBAL);
        for (parameter, &ty) in parameters.iter().zip(arguments) {
            let argument =
                TypeArgument { shape: self.shape(ty, caller)?, written: Some((ty, caller)) };
            self.scope_mut(inner).types.insert(&parameter.text, argument);
        }
        Ok(inner)
    }

    /// The value of a constant integer; `what` names its use where it has no fixed value.
    pub(super) fn fixed(&mut self, expr: ExprId, scope: ScopeId, what: &str) -> Fallible<BigInt> {
        let term = self.integer(expr, Context::new(scope, Purity::Constant))?;
        let unfixed = || self.tree.span(expr).unsupported(&format!("{what} is a free constant"));
        self.number(term).ok_or_else(unfixed)
    }

    pub(super) fn length(&mut self, expr: ExprId, scope: ScopeId) -> Fallible<usize> {
        let term = self.integer(expr, Context::new(scope, Purity::Constant))?;
        let length =
            self.number(term).or(self.trial_length.map(BigInt::from)).ok_or_else(|| {
                self.tree.span(expr).unsupported("an array whose length is a free constant")
            })?;
        let message = || format!("the length {length} is not from 0 to the limit of {MAX_PARTS}");
        length
            .to_usize()
            .filter(|&it| it <= MAX_PARTS)
            .ok_or_else(|| self.tree.span(expr).fault(message()))
    }

    /// Adds to `all` what `ty`, as written in the scope of `context`, says of `value`.
    pub(super) fn membership(
        &mut self,
        ty: TypeId,
        value: &Value,
        context: Context<'a>,
        all: &mut Membership,
    ) -> Fallible<()> {
        let (written, span) = &self.tree.types[ty.0];
        self.spend(1, *span)?;
        let within = |scope| Context { scope, ..context };
        let part_types: Vec<TypeId> = match written {
            TypeExpr::Subrange(..) => {
                for (_, bounds) in self.shape(ty, context.scope)?.scalars("") {
                    all.ranges.push(self.terms().is_of(value.leaves[0], &bounds));
                }
                return Ok(());
            }
            TypeExpr::Named(name, _)
                if let Some(argument) = self.type_argument(name, context.scope) =>
            {
                let Some((ty, scope)) = argument.written else { return Ok(()) };
                return with_stack(|| self.membership(ty, value, within(scope), all));
            }
            TypeExpr::Named(name, arguments) => {
                return self.unfold(name, arguments, context.scope, |this, ty, scope| {
                    this.membership(ty, value, within(scope), all)
                });
            }
            TypeExpr::Refined { base, binder, predicate } => {
                with_stack(|| self.membership(*base, value, context, all))?;
                let inner = self.with_fixed(context.unguarded(), [(binder, value.clone())]);
                all.refinements.push(self.condition(*predicate, inner)?);
                return Ok(());
            }
            TypeExpr::Array(element, _) => vec![*element],
            TypeExpr::Tuple(components) => components.clone(),
            TypeExpr::Record(fields) => fields.iter().map(|field| field.ty).collect(),
            _ => return Ok(()),
        };
        (value.parts().iter().zip(part_types.into_iter().cycle()))
            .try_for_each(|(part, ty)| with_stack(|| self.membership(ty, part, context, all)))
    }
}
