//! Where C leaves the order of evaluation open and it may matter, runs take every order, and
//! accesses that must not meet are checked.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use tenon_core::program::{Exit, Statement};
use tenon_core::term::{self, INDEX_BITS, Sort, Term, Var};

use super::cells::{index, scaled};
use super::place::Place;
use super::{Cells, Hazard, Lowerer, Result};
use crate::c::flow::{Clashes, Event, MOST_CLASHES, is_sequenced};
use crate::c::tree::{ExprId, Form};

const SEQUENCE: Hazard =
    Hazard::new("sequence", "changes nothing that the same expression uses in no fixed order");

/// The most steps of one expression that are taken in every order.
const MOST_STEPS: usize = 16;

/// The width of the number of a bit in memory. Its object stands above its offset.
const POSITION_BITS: u32 = 2 * INDEX_BITS + 3;

/// How far the current expression has come.
#[derive(Default)]
pub struct Order {
    /// Whether the clashes of the current operand have been seen to.
    is_settled: bool,
    /// The values of the steps that have been taken.
    pub taken: FxHashMap<ExprId, Cells>,
    /// For some places, the first bit that was accessed; zero for none.
    positions: FxHashMap<ExprId, Var>,
}

impl Lowerer<'_> {
    /// Runs `evaluate`, which takes `roots` from left to right, as if it took them in any order.
    pub(super) fn in_any_order<T>(
        &mut self,
        roots: &[ExprId],
        evaluate: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let all = &self.tree.expressions;
        let is_open = !matches!(roots, &[only] if is_sequenced(&all[only].form));
        let was_settled = std::mem::replace(&mut self.frame.order.is_settled, is_open);
        let result = if is_open && !was_settled && roots.iter().any(|&it| all[it].effects) {
            let clashes =
                self.flow.clashes(self.tree, self.frame.function, roots, &mut self.summaries);
            self.settle(&clashes, evaluate)
        } else {
            evaluate(self)
        };
        self.frame.order.is_settled = was_settled;
        result
    }

    fn settle<T>(
        &mut self,
        clashes: &Clashes,
        evaluate: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let steps = self.steps(clashes)?;
        let pairs: BTreeSet<_> =
            clashes.unsequenced.iter().map(|&[a, b]| [a.max(b), a.min(b)]).collect();
        let accesses: BTreeSet<_> = pairs.iter().flatten().collect();
        for place in accesses.into_iter().filter_map(|&it| clashes.events[it].place) {
            let known = self.frame.order.positions.get(&place).copied();
            let ty = term::Type::Any(Sort::Bits(POSITION_BITS));
            let var = known.unwrap_or_else(|| self.local("position", ty));
            self.frame.order.positions.insert(place, var);
            let none = self.terms().bits(POSITION_BITS, 0);
            self.frame.body.assign(var, none);
        }
        self.take_steps(&steps)?;
        let result = evaluate(self)?;
        steps.iter().for_each(|it| _ = self.frame.order.taken.remove(&it.step));
        for pairs in Vec::from_iter(pairs).chunk_by(|a, b| a[0] == b[0]) {
            let later = &clashes.events[pairs[0][0]];
            let meetings: Vec<_> =
                pairs.iter().filter_map(|it| self.meet(later, &clashes.events[it[1]])).collect();
            let meets = self.terms().any(meetings);
            let (apart, span) = (self.terms().not(meets), self.tree.expressions[later.id].span);
            self.check(SEQUENCE.when_writing(true), span, apart, |_| vec![]);
        }
        Ok(result)
    }

    /// The events whose order may matter, each of which must be a step of its own.
    fn steps<'c>(&self, clashes: &'c Clashes) -> Result<Vec<&'c Event>> {
        let Clashes { events, unsequenced, unordered } = clashes;
        let involved: BTreeMap<_, _> =
            unordered.iter().flatten().map(|&it| (it, &events[it])).collect();
        let steps: Vec<_> = involved.into_values().collect();
        let shared = steps.windows(2).find(|it| it[0].step == it[1].step).map(|it| it[0]);
        let excess = events.last().filter(|_| unsequenced.len() + unordered.len() >= MOST_CLASHES);
        match shared.or(steps.get(MOST_STEPS).copied()).or(excess) {
            None => Ok(steps),
            Some(event) => Err(self.tree.fault(
                self.tree.expressions[event.step].span,
                "an order of evaluation as open as this is not supported; split the expression into statements",
            )),
        }
    }

    /// A loop that takes one step in each round: any whose operands are ready.
    fn take_steps(&mut self, steps: &[&Event]) -> Result<()> {
        if steps.is_empty() {
            return Ok(());
        }
        let waiting: Vec<_> =
            steps.iter().map(|_| self.local("waiting", term::Type::BOOL)).collect();
        self.assign(waiting.clone(), vec![Term::TRUE; steps.len()]);
        // Counting the rounds shows without a solver that the loop ends.
        let left = self.local("steps", term::Type::Any(Sort::Bits(INDEX_BITS)));
        let defers = self.local("later", term::Type::BOOL);
        let terms = &mut self.program.terms;
        let mut ready = vec![];
        for (number, step) in steps.iter().enumerate() {
            let operands = (0..number).filter(|&it| steps[it].within.start >= step.within.start);
            let operands: Vec<_> = operands.map(|it| terms.var(waiting[it])).collect();
            let (is_blocked, waits) = (terms.any(operands), terms.var(waiting[number]));
            ready.push(terms.ite(is_blocked, Term::FALSE, waits));
        }
        let [all, one, zero] = [steps.len() as u64, 1, 0].map(|it| index(terms, it));
        let count = terms.var(left);
        let (fewer, is_done) = (terms.sub(count, one), terms.equal(count, zero));
        let body = &mut self.frame.body;
        let [head, tail, end] = [(); 3].map(|()| body.block());
        body.assign(left, all);
        body.enter(head);
        for (number, event) in steps.iter().enumerate() {
            self.push(Statement::Havoc(defers));
            let terms = self.terms();
            let (others, wishes) =
                (terms.any(ready[number + 1..].iter().copied()), terms.var(defers));
            let yields = terms.and(others, wishes);
            let is_taken = terms.ite(yields, Term::FALSE, ready[number]);
            let (next, step) =
                (self.frame.body.branch(is_taken), &self.tree.expressions[event.step]);
            let (value, (vars, cells)) =
                (self.value(event.step)?, self.temporaries(step.ty, step.span));
            self.assign(vars, value);
            self.frame.order.taken.insert(event.step, cells);
            self.frame.body.assign(waiting[number], Term::FALSE);
            self.frame.body.finish(Exit::Goto(tail), next);
        }
        self.frame.body.enter(tail);
        self.frame.body.assign(left, fewer);
        self.frame.body.finish(Exit::Branch(is_done, end, head), end);
        Ok(())
    }

    /// Notes where the access to `place`, which is that of `id`, goes, if a check asks for it.
    pub(super) fn note_position(&mut self, id: ExprId, place: &Place) {
        let Some(&var) = self.frame.order.positions.get(&id) else { return };
        let terms = &mut self.program.terms;
        let mut position = terms.var(var);
        for target in &place.targets {
            let base = index(terms, target.slot.base);
            let indices = target.slot.indices.iter();
            let byte = indices.fold(base, |sum, &(at, stride)| scaled(terms, at, stride, sum));
            let (byte, eight) =
                (terms.resize(byte, POSITION_BITS, false), terms.bits(POSITION_BITS, 8));
            let shift = place.bits.map_or(0, |it| it.shift);
            let first = ((target.object as u128) << (INDEX_BITS + 3)) + u128::from(shift);
            let (bit, first) = (terms.mul(byte, eight), terms.bits(POSITION_BITS, first));
            let (here, when) = (terms.add(first, bit), terms.and(self.frame.guard, target.when));
            position = terms.ite(when, here, position);
        }
        self.frame.body.assign(var, position);
    }

    /// That both accesses have happened, and share a bit.
    fn meet(&mut self, a: &Event, b: &Event) -> Option<Term> {
        let mut extent = |event: &Event| {
            let (place, terms) = (&self.tree.expressions[event.place?], &mut self.program.terms);
            let width = match place.form {
                Form::Member(_, _, Some(bits)) => bits.width.into(),
                _ => self.tree.types.extent(place.ty) * 8,
            };
            let start = terms.var(*self.frame.order.positions.get(&event.place?)?);
            let width = terms.bits(POSITION_BITS, width);
            Some((start, terms.add(start, width)))
        };
        let (a, b) = (extent(a)?, extent(b)?);
        let terms = self.terms();
        let none = terms.bits(POSITION_BITS, 0);
        let facts =
            [terms.lt(none, a.0), terms.lt(none, b.0), terms.lt(a.0, b.1), terms.lt(b.0, a.1)];
        Some(terms.all(facts))
    }
}
