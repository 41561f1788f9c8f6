//! Flows on slower clocks: `when`, `merge` and `current`, and which clock a variable is on.

use rustc_hash::FxHashMap;
use tenon_core::term::Term;

use super::memory::Clock;
use super::scope::{Binding, ScopeId};
use super::{Context, Lowering, Value};
use crate::lustre::Shape;
use crate::lustre::tree::{
    Definition, Expr, ExprId, Fallible, Name, Node, Sampler, Selector, Span, Tree, Unary,
};

/// A clock within a node: its own, or the steps in which a variable has a value.
#[derive(Clone, Copy, Debug)]
pub enum Rate<'a> {
    Base,
    On { variable: &'a Name, case: &'a Name },
}

impl PartialEq for Rate<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.spelling() == other.spelling()
    }
}

impl<'a> Rate<'a> {
    fn of(sampler: &'a Sampler) -> Self {
        Self::On { variable: &sampler.variable, case: &sampler.case }
    }

    fn spelling(self) -> Option<(&'a str, &'a str)> {
        let Self::On { variable, case } = self else { return None };
        Some((&variable.text, &case.text))
    }

    /// Checks that what is at `span`, which is on this clock, is on the `expected` one.
    pub fn expect(self, expected: Self, span: Span) -> Fallible<()> {
        let describe = |rate: Self| match rate.spelling() {
            None => "the node's own clock".to_owned(),
            Some((variable, "true")) => format!("the clock `when {variable}`"),
            Some((variable, "false")) => format!("the clock `when not {variable}`"),
            Some((variable, case)) => format!("the clock `when {case}({variable})`"),
        };
        match self == expected {
            true => Ok(()),
            false => Err(span.fault(format!(
                "expected a flow on {}, but this is on {}",
                describe(expected),
                describe(self)
            ))),
        }
    }
}

pub type Rates<'a> = FxHashMap<&'a str, Rate<'a>>;

/// The clocks that the variables of `node` are declared on, or that their equations put them on.
pub fn variable_rates<'a>(tree: &'a Tree, node: &'a Node) -> Rates<'a> {
    let locals = node.body.iter().flat_map(|body| &body.locals);
    let declared = node.inputs.iter().chain(&node.outputs).chain(locals);
    let mut rates: Rates =
        declared.filter_map(|it| Some((&*it.name.text, Rate::of(it.clock.as_ref()?)))).collect();
    let Some(body) = node.body.as_ref().filter(|body| body.sampled) else { return rates };
    for input in node.inputs.iter().filter(|it| !it.constant) {
        rates.entry(&input.name.text).or_insert(Rate::Base);
    }
    loop {
        let known = rates.len();
        for definition in &body.definitions {
            if let Definition::Equation(targets, value) = definition
                && let Some(rate) = infer(tree, *value, &|name| rates.get(name).copied())
            {
                targets.iter().for_each(|it| _ = rates.entry(&it.name.text).or_insert(rate));
            }
        }
        if rates.len() == known {
            return rates;
        }
    }
}

/// The clock of the first part of `root` that has one.
fn infer<'a>(
    tree: &'a Tree,
    root: ExprId,
    rate_of: &impl Fn(&str) -> Option<Rate<'a>>,
) -> Option<Rate<'a>> {
    let mut pending = vec![(root, 0)];
    while let Some((id, currents)) = pending.pop() {
        let (rate, parts) = match tree.expr(id) {
            Expr::Name(name) | Expr::Merge(name, _) => (rate_of(&name.text), vec![]),
            Expr::When(_, sampler) => (Some(Rate::of(sampler)), vec![]),
            Expr::Unary(Unary::Current, operand) => {
                pending.push((*operand, currents + 1));
                continue;
            }
            Expr::Unary(_, part) | Expr::Repeat(part, _) | Expr::Quantified { body: part, .. } => {
                (None, vec![*part])
            }
            Expr::Select(whole, Selector::Index(part)) | Expr::Update(whole, _, part) => {
                (None, vec![*whole, *part])
            }
            Expr::Select(whole, _) => (None, vec![*whole]),
            Expr::Chain(first, rest) => {
                (None, rest.iter().map(|it| it.1).chain([*first]).collect())
            }
            Expr::If(arms, last) => {
                (None, arms.iter().flat_map(|it| [it.0, it.1]).chain([*last]).collect())
            }
            Expr::Group(parts) | Expr::Tuple(parts) | Expr::Array(parts) => (None, parts.clone()),
            Expr::Record(_, fields) => (None, fields.iter().map(|it| it.1).collect()),
            Expr::Call(call) => {
                (None, call.arguments.iter().copied().chain(call.activate).collect())
            }
            Expr::Bool(_) | Expr::Integer(_) | Expr::Real(_) | Expr::Mode(_) | Expr::Any(..) => {
                (None, vec![])
            }
        };
        let faster = |rate: Rate<'a>, _| rate_of(rate.spelling()?.0);
        if let Some(rate) = rate.and_then(|rate| (0..currents).try_fold(rate, faster)) {
            return Some(rate);
        }
        pending.extend(parts.into_iter().map(|part| (part, currents)));
    }
    None
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn rate_of(&self, expr: ExprId, scope: ScopeId) -> Option<Rate<'a>> {
        infer(self.tree, expr, &|name| match self.binding(name, scope)? {
            (Binding::Flow(_, rate), _) => Some(*rate),
            _ => None,
        })
    }

    /// `context` on the clock `rate` of its instance.
    pub(super) fn at_rate(
        &mut self,
        rate: Rate<'a>,
        context: Context<'a>,
    ) -> Fallible<Context<'a>> {
        if rate == context.rate {
            return Ok(context);
        }
        let (mut clock, mut outer, mut seen) = (context.base, rate, vec![]);
        while let Rate::On { variable, case } = outer {
            if seen.contains(&outer) {
                return Err(variable
                    .span
                    .fault(format!("the clock of `{}` depends on itself", variable.text)));
            }
            seen.push(outer);
            let (holds, faster) = self.case(variable, case, context.scope)?;
            clock = self.slower(clock, holds);
            outer = faster;
        }
        Ok(Context { rate, clock, guarded: false, ..context })
    }

    pub(super) fn slower(&mut self, clock: Clock, condition: Term) -> Clock {
        Clock { active: self.terms().and(clock.active, condition), ..clock }
    }

    /// Whether `variable` is `case`, and the clock of `variable`.
    fn case(
        &mut self,
        variable: &'a Name,
        case: &Name,
        scope: ScopeId,
    ) -> Fallible<(Term, Rate<'a>)> {
        let (value, rate) = self.resolve(variable, scope)?;
        let constant = match &value.shape {
            Shape::Bool => case.text.parse().ok().map(|truth| self.terms().bool(truth)),
            Shape::Enum(_, names) => names
                .members
                .iter()
                .position(|it| it.0 == case.text)
                .map(|index| self.terms().int(index)),
            other => {
                return Err(variable.span.fault(format!(
                    "a clock is a `bool` or an enumeration, but this is `{other}`"
                )));
            }
        };
        let foreign =
            || case.span.fault(format!("`{}` is no value of `{}`", case.text, value.shape));
        Ok((
            self.terms().equal(value.leaves[0], constant.ok_or_else(foreign)?),
            rate.unwrap_or(Rate::Base),
        ))
    }

    pub(super) fn when(
        &mut self,
        operand: ExprId,
        sampler: &'a Sampler,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        Rate::of(sampler).expect(context.rate, span)?;
        let (_, faster) = self.case(&sampler.variable, &sampler.case, context.scope)?;
        let inner = self.at_rate(faster, context)?;
        self.flows(operand, inner)
    }

    pub(super) fn current(
        &mut self,
        operand: ExprId,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        let Some(rate @ Rate::On { variable, case }) = self.rate_of(operand, context.scope) else {
            return Err(span.fault("`current` needs a flow that is on a slower clock"));
        };
        let (holds, faster) = self.case(variable, case, context.scope)?;
        faster.expect(context.rate, span)?;
        let inner = self.at_rate(rate, context)?;
        let flows = self.flows(operand, inner)?;
        flows.iter().map(|value| self.hold(value, holds, None, span, context)).collect()
    }

    /// As in Kind 2, an arm need not be sampled, and one that is a call steps only when chosen.
    pub(super) fn merge(
        &mut self,
        variable: &'a Name,
        arms: &'a [(Name, ExprId)],
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        let cases = match self.variable(variable, context)?.shape {
            Shape::Enum(_, names) => names.members.len(),
            _ => 2,
        };
        let mut choices: Vec<(Term, Vec<Value>, Span)> = vec![];
        for (index, (case, arm)) in arms.iter().enumerate() {
            if arms[..index].iter().any(|it| it.0.text == case.text) {
                return Err(case.span.fault(format!("`{}` has two arms", case.text)));
            }
            let (holds, _) = self.case(variable, case, context.scope)?;
            let (rate, arm_span) = (Rate::On { variable, case }, self.tree.span(*arm));
            let flows = match self.tree.expr(*arm) {
                _ if self.rate_of(*arm, context.scope) == Some(rate) => {
                    let inner = self.at_rate(rate, context)?;
                    self.flows(*arm, inner)?
                }
                Expr::Call(call) if call.activate.is_none() => {
                    self.call(call, holds, arm_span, context)?
                }
                _ => self.flows(*arm, context)?,
            };
            choices.push((holds, flows, arm_span));
        }
        super::same_count(cases, choices.len(), "arm", span)?;
        let last = choices.pop().map(|it| it.1).unwrap_or_default();
        self.choose(choices, last)
    }
}
