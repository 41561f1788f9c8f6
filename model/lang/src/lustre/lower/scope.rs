//! What names stand for. A constant is evaluated when it is first used.

use rustc_hash::FxHashMap;
use tenon_core::term::Term;

use super::claims::Duty;
use super::clocks::Rate;
use super::{Context, Lowering, Purity, Value, common};
use crate::lustre::Shape;
use crate::lustre::tree::{Constant, Fallible, Fault, Given, Name, TypeId};
use crate::syntax::did_you_mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
}

#[derive(Clone, Debug)]
pub enum Binding<'a> {
    /// A variable, on its clock.
    Flow(Value, Rate<'a>),
    /// A constant, an index or a bound name, which fits any clock.
    Fixed(Value),
    Unevaluated(&'a Constant),
    Evaluating,
}

/// What a type parameter stands for.
#[derive(Clone, Debug)]
pub struct TypeArgument {
    pub shape: Shape,
    /// The type as it was written, with its scope, for the sake of its refinements.
    pub written: Option<(TypeId, ScopeId)>,
}

#[derive(Debug, Default)]
pub struct Scope<'a> {
    parent: Option<ScopeId>,
    names: FxHashMap<&'a str, Binding<'a>>,
    pub types: FxHashMap<&'a str, TypeArgument>,
    /// In a contract: whether each mode is active, and the scopes of the contracts it imports.
    pub modes: FxHashMap<&'a str, Value>,
    pub imports: Vec<(&'a str, ScopeId)>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0]
    }

    pub(super) fn scope_mut(&mut self, id: ScopeId) -> &mut Scope<'a> {
        &mut self.scopes[id.0]
    }

    /// `scope` and those around it, from the inside.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&id| self.scope(id).parent)
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &'a Name, to: Binding<'a>) -> Fallible<()> {
        match self.scope_mut(scope).names.insert(&name.text, to) {
            None => Ok(()),
            Some(_) => Err(declared_twice(name)),
        }
    }

    pub(super) fn bind_constant(&mut self, scope: ScopeId, constant: &'a Constant) -> Fallible<()> {
        self.bind(scope, &constant.name, Binding::Unevaluated(constant))
    }

    /// `context` with more names that fit any clock.
    pub(super) fn with_fixed(
        &mut self,
        context: Context<'a>,
        names: impl IntoIterator<Item = (&'a Name, Value)>,
    ) -> Context<'a> {
        let scope = self.new_scope(context.scope);
        let bindings = names.into_iter().map(|(name, it)| (&*name.text, Binding::Fixed(it)));
        self.scope_mut(scope).names.extend(bindings);
        Context { scope, ..context }
    }

    /// What `name` stands for, and where it is declared.
    pub(super) fn binding(&self, name: &str, scope: ScopeId) -> Option<(&Binding<'a>, ScopeId)> {
        self.outwards(scope).find_map(|id| Some((self.scope(id).names.get(name)?, id)))
    }

    /// The value of `name`, and its clock if it is a variable.
    pub(super) fn resolve(
        &mut self,
        name: &'a Name,
        scope: ScopeId,
    ) -> Fallible<(Value, Option<Rate<'a>>)> {
        let text = &*name.text;
        match self.binding(text, scope) {
            Some((Binding::Flow(value, rate), _)) => Ok((value.clone(), Some(*rate))),
            Some((Binding::Fixed(value), _)) => Ok((value.clone(), None)),
            Some((Binding::Evaluating, _)) => {
                Err(name.span.fault(format!("`{text}` is defined in terms of itself")))
            }
            Some((&Binding::Unevaluated(constant), home)) => {
                self.scope_mut(home).names.insert(text, Binding::Evaluating);
                let value = self.constant(constant, Context::new(home, Purity::Constant))?;
                self.scope_mut(home).names.insert(text, Binding::Fixed(value.clone()));
                self.constrain_constant(constant, &value, Context::new(home, Purity::Function))?;
                Ok((value, None))
            }
            None => {
                let known = self.outwards(scope).flat_map(|id| self.scope(id).names.keys());
                Err(name
                    .span
                    .fault(format!("`{text}` is not declared{}", did_you_mean(text, known))))
            }
        }
    }

    /// The value of `name` where `context` uses it.
    pub(super) fn variable(&mut self, name: &'a Name, context: Context<'a>) -> Fallible<Value> {
        let (value, rate) = self.resolve(name, context.scope)?;
        if let Some(rate) = rate {
            if context.purity == Purity::Constant {
                return Err(name
                    .span
                    .fault(format!("expected a constant, but `{}` is a variable", name.text)));
            }
            rate.expect(context.rate, name.span)?;
        }
        Ok(value)
    }

    /// Whether the mode at `path` is active.
    pub(super) fn mode(&self, path: &[Name], scope: ScopeId) -> Option<Term> {
        let (mode, imports) = path.split_last()?;
        self.outwards(scope).find_map(|start| {
            let home = imports.iter().try_fold(start, |scope, name| {
                self.scope(scope).imports.iter().find(|it| it.0 == name.text).map(|it| it.1)
            })?;
            Some(self.scope(home).modes.get(&*mode.text)?.leaves[0])
        })
    }

    fn constant(&mut self, constant: &'a Constant, context: Context<'a>) -> Fallible<Value> {
        let Constant { name, value } = constant;
        match *value {
            Given::Free(ty) => {
                let shape = self.shape(ty, context.scope)?;
                let mut known = self.free_constants.get(&name.span).into_iter().flatten();
                if let Some(value) = known.find(|it| it.shape == shape) {
                    return Ok(value.clone());
                }
                let value = self.rigid(&name.text, shape, name.span)?;
                self.free_constants.entry(name.span).or_default().push(value.clone());
                if context.scope == ScopeId::GLOBAL {
                    let named = self.named(&name.text, &value);
                    self.shown.push(named);
                }
                Ok(value)
            }
            Given::Member(ty, index) => {
                Ok(Value::scalar(self.shape(ty, context.scope)?, self.terms().int(index)))
            }
            Given::Defined(expr, None) => self.single(expr, context),
            Given::Defined(expr, Some(ty)) => {
                let (shape, value) = (self.shape(ty, context.scope)?, self.single(expr, context)?);
                common(&shape, &value.shape, self.tree.span(expr))?;
                Ok(Value { shape, ..value })
            }
        }
    }

    fn constrain_constant(
        &mut self,
        constant: &'a Constant,
        value: &Value,
        context: Context<'a>,
    ) -> Fallible<()> {
        let (ty, duty) = match constant.value {
            Given::Free(ty) => (ty, Duty::Chosen(Term::TRUE)),
            Given::Defined(_, Some(ty)) => (ty, Duty::Checked(Term::TRUE)),
            _ => return Ok(()),
        };
        self.constrain(&constant.name, ty, value, duty, context).map(drop)
    }
}

pub fn declared_twice(name: &Name) -> Fault {
    name.span.fault(format!("`{}` is declared twice", name.text))
}
