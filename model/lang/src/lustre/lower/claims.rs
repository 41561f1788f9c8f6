//! What is checked and what is assumed: properties, assertions, declared types and `any`.

use tenon_core::program::{Clause, Kind, Named, Sense, Standing};
use tenon_core::term::{Term, Type};

use super::scope::Binding;
use super::types::Membership;
use super::{Context, Lowering, Value};
use crate::lustre::tree::{Claim, Expr, Fallible, Name, Property, Span, TypeId};

/// What becomes of a claim, in the steps where the premise holds.
#[derive(Clone, Copy)]
pub enum Duty {
    Checked(Term),
    Assumed(Term),
    /// Assumed of a value that was chosen within its subranges.
    Chosen(Term),
}

impl<'a> Lowering<'a, '_> {
    /// A clause for what is written at `span`. It is called `label`, or else by its position.
    pub(super) fn clause(
        &self,
        kind: Kind,
        word: &str,
        label: Option<&str>,
        span: Span,
        condition: Term,
    ) -> Clause {
        let position = self.sources.position(span);
        let name = label.map_or_else(|| format!("{word}@{}", position.short()), str::to_owned);
        Clause::new(kind, name, self.sources.quote(span), position, condition)
    }

    /// The clause that `claim` is true, and `context` on its clock.
    pub(super) fn claim(
        &mut self,
        kind: Kind,
        word: &str,
        claim: &'a Claim,
        context: Context<'a>,
    ) -> Fallible<(Clause, Context<'a>)> {
        let rate = self.rate_of(claim.expr, context.scope).unwrap_or(context.rate);
        let context = self.at_rate(rate, context.unguarded())?;
        let condition = self.condition(claim.expr, context)?;
        let label = match self.tree.expr(claim.expr) {
            Expr::Name(name) if kind != Kind::Contract && word != "assert" => Some(&*name.text),
            _ => None,
        };
        let label = claim.label.as_deref().or(label);
        let clause = self.clause(kind, word, label, self.tree.span(claim.expr), condition);
        Ok((Clause { parts: self.mentioned(claim, context), ..clause }, context))
    }

    /// The variables in `claim`, whose values explain a failure.
    fn mentioned(&mut self, claim: &Claim, context: Context<'a>) -> Vec<Named> {
        const MOST: usize = 32;
        let mut parts: Vec<Named> = vec![];
        for (expr, _) in &self.tree.expressions[claim.first.0..=claim.expr.0] {
            if let Expr::Name(name) = expr
                && parts.len() < MOST
                && parts.iter().all(|it| it.0 != name.text)
                && let Some((Binding::Flow(value, _), _)) = self.binding(&name.text, context.scope)
            {
                parts.push(self.named(&name.text, &value.clone()));
            }
        }
        parts
    }

    /// Checks or assumes `clause` in the steps of `context`.
    pub(super) fn state(&mut self, mut clause: Clause, duty: Duty, context: Context<'a>) {
        let (Duty::Checked(premise) | Duty::Assumed(premise) | Duty::Chosen(premise)) = duty;
        let terms = self.terms();
        let applies = terms.and(context.clock.active, premise);
        clause.condition = terms.implies(applies, clause.condition);
        if clause.trigger != Term::TRUE {
            clause.trigger = terms.and(applies, clause.trigger);
        }
        clause.name = self.unique_name(&clause.name, context.instance);
        let condition = clause.condition;
        if matches!(duty, Duty::Checked(_)) {
            let id = self.program.add_clause(clause);
            self.network.checks.push(id);
        } else {
            let id = self.program.add_clause(Clause {
                standing: Standing::Open,
                parts: vec![],
                ..clause
            });
            self.network.assumptions.push((Some(id), condition));
        }
    }

    /// `name` after the calls that lead to `instance`, with a number if it has been used.
    fn unique_name(&mut self, name: &str, mut instance: usize) -> String {
        let mut path = vec![name];
        while instance != 0 {
            path.push(&self.instances[instance].1);
            instance = self.instances[instance].0;
        }
        path.reverse();
        let whole = path.join(".");
        let uses = self.clause_names.entry(whole.clone()).or_default();
        *uses += 1;
        if *uses == 1 { whole } else { format!("{whole}#{uses}") }
    }

    /// States that `value`, which is called `name`, is of its type; gives whether it is.
    pub(super) fn constrain(
        &mut self,
        name: &Name,
        ty: TypeId,
        value: &Value,
        duty: Duty,
        context: Context<'a>,
    ) -> Fallible<Term> {
        let mut membership = Membership::default();
        self.membership(ty, value, context, &mut membership)?;
        let Membership { mut ranges, refinements } = membership;
        ranges.retain(|_| !matches!(duty, Duty::Chosen(_)));
        ranges.extend(refinements);
        if ranges.is_empty() {
            return Ok(Term::TRUE);
        }
        let holds = self.terms().all(ranges);
        let label = format!("range:{}", name.text);
        let mut clause = self.clause(Kind::Range, "range", Some(&label), name.span, holds);
        clause.text = format!("{}: {}", name.text, self.sources.quote(self.tree.types[ty.0].1));
        clause.parts = vec![self.named(&name.text, value)];
        self.state(clause, duty, context);
        Ok(holds)
    }

    pub(super) fn assertion(&mut self, claim: &'a Claim, context: Context<'a>) -> Fallible<()> {
        let (clause, context) = self.claim(Kind::Assertion, "assert", claim, context)?;
        self.state(clause, Duty::Assumed(Term::TRUE), context);
        Ok(())
    }

    pub(super) fn property(
        &mut self,
        claim: &'a Claim,
        property: &'a Property,
        context: Context<'a>,
    ) -> Fallible<()> {
        let (always, reachable) =
            (Duty::Checked(Term::TRUE), matches!(property, Property::Reachable { .. }));
        let (kind, word) =
            if reachable { (Kind::Temporal, "reachable") } else { (Kind::Assertion, "property") };
        let (clause, context) = self.with_witnesses(claim.expr, !reachable, |this| {
            this.claim(kind, word, claim, context)
        })?;
        match property {
            Property::Invariant => self.state(clause, always, context),
            // Kind 2 makes it part of the property that its case occurs.
            Property::Provided(case) => {
                let (case, _) = self.claim(kind, "provided", case, context)?;
                let text = format!("{} provided {}", clause.text, case.text);
                let name = format!("{}:provided", clause.name);
                self.state(Clause { text, ..clause }, Duty::Checked(case.condition), context);
                self.reachable(Clause { name, ..case }, Term::TRUE, context);
            }
            Property::Reachable { from, within } => {
                let window = self.window(*from, *within, context);
                self.reachable(clause, window, context);
            }
        }
        Ok(())
    }

    /// Checks that `goal` holds in some run, in a step where `window` does.
    pub(super) fn reachable(&mut self, goal: Clause, window: Term, context: Context<'a>) {
        let (condition, text) =
            (self.terms().not(goal.condition), format!("reachable {}", goal.text));
        self.state(
            Clause { condition, text, sense: Sense::Violable, ..goal },
            Duty::Checked(window),
            context,
        );
    }

    /// Whether this step's number is from `from` to `within`. The count stops past them.
    fn window(&mut self, from: Option<usize>, within: Option<usize>, context: Context<'a>) -> Term {
        let Some(last) = from.max(within) else { return Term::TRUE };
        let (clock, zero, one) = (context.clock, self.terms().int(0), self.terms().int(1));
        let mut step = zero;
        self.memory("step", Type::between(0, last as u128 + 1), Some(zero), |this, count| {
            let terms = this.terms();
            step = terms.ite(clock.reset, zero, count);
            let (counting, next) = (terms.within(step, 0, last), terms.add(step, one));
            let moves = terms.and(clock.active, counting);
            terms.ite(moves, next, step)
        });
        let bounds = Type::Bounded { min: from.map(Into::into), max: within.map(Into::into) };
        self.terms().is_of(step, &bounds)
    }

    /// Any value of `ty`, in each step up to which `assuming` has held.
    pub(super) fn any(
        &mut self,
        ty: TypeId,
        assuming: Option<&'a Claim>,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        Self::needs_time("`any`", span, context)?;
        let mut premise = Term::TRUE;
        if let Some(claim) = assuming {
            let (clause, context) = self.claim(Kind::Contract, "assuming", claim, context)?;
            premise = self.so_far(clause.condition, context.clock);
            self.state(clause, Duty::Checked(Term::TRUE), context);
        }
        let name = Name { text: format!("any@{}", self.sources.position(span).short()), span };
        let shape = self.shape(ty, context.scope)?;
        let value = self.signal(&name.text, shape, span)?;
        self.constrain(&name, ty, &value, Duty::Chosen(premise), context)?;
        Ok(value)
    }
}
