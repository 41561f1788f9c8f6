//! Equations, and the `if` and `frame` blocks around them.

use indexmap::IndexMap;
use tenon_core::term::{Op, Term, Type, Var};

use super::compound::{array_of, element_at};
use super::{Context, Lowering, Value, common, same_count};
use crate::lustre::Shape;
use crate::lustre::tree::{Definition, Expr, ExprId, Fallible, Name, Selector, Span, Target};
use crate::syntax::with_stack;

/// The value of each scalar that is defined, with where that is written.
type Defined = IndexMap<Var, (Term, Span)>;

/// Inside a `frame` block: the type of each scalar that keeps its value unless it is set, and
/// whether it has an initial one.
type Frame = IndexMap<Var, (Type, bool)>;

impl<'a> Lowering<'a, '_> {
    /// Gives each signal that `definitions` define its equation; only those of `own` may be.
    pub(super) fn define(
        &mut self,
        definitions: &'a [Definition],
        own: &[Var],
        context: Context<'a>,
    ) -> Fallible<()> {
        for (var, (term, span)) in self.block(definitions, &Frame::default(), context)? {
            if own.binary_search(&var).is_err() {
                let name = &self.program.terms.variable(var).name;
                return Err(span
                    .fault(format!("`{name}` is an input or a constant, so it has no equation")));
            }
            let signal = &mut self.network.signals[&var];
            (signal.definition, signal.span) = (Some(term), span);
        }
        Ok(())
    }

    fn block(
        &mut self,
        definitions: &'a [Definition],
        frame: &Frame,
        context: Context<'a>,
    ) -> Fallible<Defined> {
        let mut all = Defined::default();
        for definition in definitions {
            let defined = with_stack(|| match definition {
                Definition::Equation(targets, value) => {
                    self.equation(targets, *value, frame, context)
                }
                Definition::If(arms, otherwise) => self.if_block(arms, otherwise, frame, context),
                Definition::Frame { variables, initial, body } => {
                    self.frame_block(variables, initial, body, context)
                }
            })?;
            defined.into_iter().try_for_each(|(var, value)| self.add_once(&mut all, var, value))?;
        }
        Ok(all)
    }

    fn add_once(&self, all: &mut Defined, var: Var, value: (Term, Span)) -> Fallible<()> {
        match all.insert(var, value) {
            None => Ok(()),
            Some(_) => Err(value
                .1
                .fault(format!("`{}` is defined twice", self.program.terms.variable(var).name))),
        }
    }

    fn if_block(
        &mut self,
        arms: &'a [(ExprId, Vec<Definition>)],
        otherwise: &'a [Definition],
        frame: &Frame,
        context: Context<'a>,
    ) -> Fallible<Defined> {
        let mut branches = vec![];
        for (condition, definitions) in arms {
            branches.push((
                self.condition(*condition, context)?,
                self.block(definitions, frame, context)?,
            ));
        }
        branches.push((Term::TRUE, self.block(otherwise, frame, context)?));
        let mut all: Defined = branches.iter().flat_map(|it| it.1.clone()).collect();
        for (&var, (value, span)) in &mut all {
            self.spend(branches.len(), *span)?;
            if branches.iter().any(|it| !it.1.contains_key(&var)) {
                *value = self.unset(var, frame, *span, context);
            }
            let unset = *value;
            for (condition, defined) in branches.iter().rev() {
                *value = self.terms().ite(
                    *condition,
                    defined.get(&var).map_or(unset, |it| it.0),
                    *value,
                );
            }
        }
        Ok(all)
    }

    /// The value of `var` in a step that does not set it.
    fn unset(&mut self, var: Var, frame: &Frame, span: Span, context: Context<'a>) -> Term {
        let (now, variable) = (self.terms().var(var), self.terms().variable(var).clone());
        match frame.get(&var) {
            Some((ty, guarded)) => {
                let scalar = (format!("pre {}", variable.name), ty.clone());
                self.previous_scalar(now, scalar, span, Context { guarded: *guarded, ..context })
            }
            None => self.open_scalar(variable.name, variable.ty, span),
        }
    }

    fn frame_block(
        &mut self,
        variables: &'a [Name],
        initial: &'a [Definition],
        body: &'a [Definition],
        context: Context<'a>,
    ) -> Fallible<Defined> {
        let (mut frame, mut all) = (Frame::default(), Defined::default());
        let initial = self.block(initial, &frame, context)?;
        for name in variables {
            Self::needs_time("a `frame` block", name.span, context)?;
            let value = self.variable(name, context)?;
            for (var, (_, ty)) in
                self.targets(&value, name)?.into_iter().zip(value.shape.scalars(""))
            {
                frame.insert(var, (ty, initial.contains_key(&var)));
                all.insert(var, (Term::TRUE, name.span));
            }
        }
        let set = self.block(body, &frame, context)?;
        if let Some((&var, (_, span))) =
            initial.iter().chain(&set).find(|it| !frame.contains_key(it.0))
        {
            let name = &self.program.terms.variable(var).name;
            return Err(span.fault(format!("`{name}` is not listed after `frame`")));
        }
        for (&var, (value, span)) in &mut all {
            let later =
                set.get(&var).map_or_else(|| self.unset(var, &frame, *span, context), |it| it.0);
            *value = initial.get(&var).map_or(later, |it| self.arrow(it.0, later, context.clock));
        }
        Ok(all)
    }

    /// The variables that an equation for `value`, a part of `name`, sets.
    fn targets(&self, value: &Value, name: &Name) -> Fallible<Vec<Var>> {
        let is_variable = |&leaf: &Term| matches!(self.program.terms.node(leaf).op, Op::Var(_));
        match value.leaves.iter().all(is_variable) {
            true => Ok(self.vars(value)),
            false => Err(name.span.fault(format!(
                "`{}` is an input or a constant, so it has no equation",
                name.text
            ))),
        }
    }

    /// The right side is evaluated once for each value of the indices that the left side names.
    fn equation(
        &mut self,
        targets: &'a [Target],
        value: ExprId,
        frame: &Frame,
        context: Context<'a>,
    ) -> Fallible<Defined> {
        let rate = match targets.first() {
            Some(target) => self.resolve(&target.name, context.scope)?.1,
            None => self.rate_of(value, context.scope),
        };
        let mut context = self.at_rate(rate.unwrap_or(context.rate), context)?;
        let mut indices = Indices::default();
        // In a frame block, an initial value hides the first one that an equation gives.
        context.guarded = !frame.is_empty();
        for target in targets {
            self.locate(target, &mut indices, context)?;
            let whole = self.variable(&target.name, context)?;
            context.guarded = context.guarded
                && self.vars(&whole).iter().all(|var| frame.get(var).is_some_and(|it| it.1));
        }
        let (mut all, span) = (Defined::default(), self.tree.span(value));
        while indices.values().all(|index| index.length > 0) {
            let bound: Vec<_> = (indices.values())
                .map(|it| (it.name, Value::scalar(Shape::INT, self.terms().int(it.at))))
                .collect();
            let inner = if bound.is_empty() { context } else { self.with_fixed(context, bound) };
            let flows = self.flows(value, inner)?;
            same_count(targets.len(), flows.len(), "flow", span)?;
            let is_start = indices.values().all(|index| index.at == 0);
            for (target, flow) in targets.iter().zip(flows) {
                let part = self.locate(target, &mut indices, context)?;
                common(&part.shape, &flow.shape, span)?;
                for (var, &term) in
                    self.targets(&part, &target.name)?.into_iter().zip(&*flow.leaves)
                {
                    // A target that lacks one of the indices comes up again.
                    if is_start || !all.contains_key(&var) {
                        self.add_once(&mut all, var, (term, target.name.span))?;
                    }
                }
            }
            if !indices.values_mut().rev().any(Index::advance) {
                break;
            }
        }
        Ok(all)
    }

    /// The part of a variable that `target` names at `indices`, to which it adds its own.
    fn locate(
        &mut self,
        target: &'a Target,
        indices: &mut Indices<'a>,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let (mut value, span) = (self.variable(&target.name, context)?, target.name.span);
        for selector in &target.selectors {
            let part = match selector {
                Selector::Index(index) if let Expr::Name(name) = self.tree.expr(*index) => {
                    let (element, length) = array_of(&value.shape, span)?;
                    let index = indices.entry(&name.text).or_insert(Index { name, length, at: 0 });
                    same_count(index.length, length, "element", span)?;
                    if length == 0 {
                        return Ok(value);
                    }
                    element_at(element, index.at)
                }
                _ => self.fixed_part(&value.shape, selector, span, context.scope)?,
            };
            value = value.part(part);
        }
        Ok(value)
    }
}

type Indices<'a> = IndexMap<&'a str, Index<'a>>;

struct Index<'a> {
    name: &'a Name,
    length: usize,
    at: usize,
}

impl Index<'_> {
    /// Goes on to the next element, or back to the first; says whether there was a next.
    fn advance(&mut self) -> bool {
        self.at = (self.at + 1) % self.length;
        self.at > 0
    }
}
