//! Decides a goal of a small system of bits on decision diagrams. For liveness, states that cannot reach a step
//! which meets some fairness condition are taken away until none is (Emerson and Lei). If any is
//! left, a lasso leads through them.

use tenon_core::program::ClauseId;
use tenon_core::term::{Term, Value};

use super::Finding;
use crate::Fault;
use crate::check::{self, symbolic::Narrowing};
use crate::encode::Subject;
use crate::solver::{Bdd, Work};
use crate::system::{Inputs, Machine, Sets};

const ALLOWANCE: Work = 1_000_000;
/// Beyond so many steps to the last state, other engines do better.
const DEEPEST: usize = 5000;

/// What can be found of `goal` of `machine`. Runs are replayed on `subject`.
pub fn decide(
    machine: &Machine,
    subject: &Subject<'_>,
    goal: ClauseId,
) -> Result<Option<Finding>, Fault> {
    let system = &machine.system;
    let Some(lasso) = machine.lassos.get(&goal) else { return safety(machine, subject, goal) };
    let fair = if lasso.fair.is_empty() { &[Term::TRUE] } else { &lasso.fair[..] };
    let sets = Sets::new(machine, &lasso.cone, &[&[lasso.broken], fair].concat(), ALLOWANCE);
    let Some(mut sets) = sets else { return Ok(None) };
    let Some((narrowing, left)) = narrow(&mut sets) else { return Ok(None) };
    sets.diagrams.allow(ALLOWANCE);
    if left == Bdd::FALSE {
        return Ok(
            check::symbolic::no_fair_run(machine, &mut sets, &narrowing)?.map(Finding::Holds)
        );
    }
    let mut walk = Walk { state: sets.initial, sets: &mut sets, steps: vec![] };
    let Some(start) = walk.lasso(narrowing.reachable, left) else { return Ok(None) };
    let steps = walk.steps;
    // The last step of a lasso is the first of its loop again.
    let mut inputs: Inputs =
        steps.iter().chain([&steps[start]]).map(|&it| sets.inputs(&system.terms, it)).collect();
    inputs[start]
        .0
        .extend(system.terms.variable_of(lasso.starts).map(|it| (it, Value::Bool(true))));
    check::replay_run(subject, machine, &inputs, goal).map(|run| Some(Finding::Fails(run)))
}

fn safety(
    machine: &Machine,
    subject: &Subject<'_>,
    goal: ClauseId,
) -> Result<Option<Finding>, Fault> {
    let system = &machine.system;
    let Some(target) = system.targets.iter().find(|it| it.goal == goal) else { return Ok(None) };
    let cone = system.cone(&[target.reached, system.constraint]);
    let Some(mut sets) = Sets::new(machine, &cone, &[target.reached], ALLOWANCE) else {
        return Ok(None);
    };
    let (broken, first) = (sets.conditions[0], sets.initial);
    let onwards = |sets: &mut Sets, known| {
        if sets.diagrams.and(known, broken) == Bdd::FALSE { sets.after(known) } else { known }
    };
    let Some(reached) =
        grow(&mut sets, first, Bdd::TRUE, onwards).and_then(|it| it.last().copied())
    else {
        return Ok(None);
    };
    sets.diagrams.allow(ALLOWANCE);
    let failing = sets.diagrams.and(reached, broken);
    if failing == Bdd::FALSE {
        return Ok(check::symbolic::never_met(machine, &mut sets, reached)?.map(Finding::Holds));
    }
    let end = sets.states_of(failing);
    let mut walk = Walk { state: first, sets: &mut sets, steps: vec![] };
    let arrives = walk.sets.diagrams.and(first, end) != Bdd::FALSE
        || walk.go(reached, reached, (reached, end)).is_some();
    let Walk { state, mut steps, .. } = walk;
    steps.push(sets.diagrams.and(state, broken));
    if !arrives || sets.diagrams.is_exhausted() {
        return Ok(None);
    }
    let inputs = steps.into_iter().map(|it| sets.inputs(&system.terms, it)).collect();
    check::replay_run(subject, machine, &inputs, goal).map(|run| Some(Finding::Fails(run)))
}

/// The sets on the way to the states from which a fair run breaks the goal for ever, and those.
fn narrow(sets: &mut Sets) -> Option<(Narrowing, Bdd)> {
    let reachable = *grow(sets, sets.initial, Bdd::TRUE, |sets, it| sets.after(it))?.last()?;
    let (broken, count) =
        (sets.diagrams.and(sets.conditions[0], reachable), sets.conditions.len() - 1);
    let (mut narrowing, mut left, mut unchanged) =
        (Narrowing { reachable, sets: vec![] }, reachable, 0);
    for fairness in (0..count).cycle().take(DEEPEST) {
        if left == Bdd::FALSE || unchanged == count {
            return (!sets.diagrams.is_exhausted()).then_some((narrowing, left));
        }
        let fair = sets.diagrams.and(broken, sets.conditions[1 + fairness]);
        let kept = *towards(sets, left, broken, (fair, left), Bdd::FALSE)?.last()?;
        unchanged = if kept == left { unchanged + 1 } else { 0 };
        narrowing.sets.extend((kept != left).then_some((kept, fairness)));
        left = kept;
    }
    None
}

/// The states of `within` that are ever more steps from one that meets `last` and leads into `end`.
/// The steps before that meet `condition`. It looks no further than the first states of `until`.
fn towards(
    sets: &mut Sets,
    within: Bdd,
    condition: Bdd,
    (last, end): (Bdd, Bdd),
    until: Bdd,
) -> Option<Vec<Bdd>> {
    let nearest = sets.before(end, last);
    let nearest = sets.diagrams.and(nearest, within);
    grow(sets, nearest, within, |sets, it| {
        if sets.diagrams.and(it, until) == Bdd::FALSE { sets.before(it, condition) } else { it }
    })
}

/// `first`, and each larger share of `within` that `image` leads to.
fn grow(
    sets: &mut Sets,
    first: Bdd,
    within: Bdd,
    image: impl Fn(&mut Sets, Bdd) -> Bdd,
) -> Option<Vec<Bdd>> {
    let mut rings = vec![first];
    while rings.len() < DEEPEST && !sets.diagrams.is_exhausted() {
        let known = *rings.last()?;
        let more = if known == within { known } else { image(sets, known) };
        let more = sets.diagrams.and(more, within);
        match sets.diagrams.or(known, more) {
            same if same == known => return Some(rings),
            larger => rings.push(larger),
        }
    }
    None
}

/// A run that is being made.
struct Walk<'a> {
    sets: &'a mut Sets,
    state: Bdd,
    /// The values of each step.
    steps: Vec<Bdd>,
}

impl Walk<'_> {
    /// Goes into `fair`, and round a fair loop there. Gives the position of the loop's first step.
    fn lasso(&mut self, reachable: Bdd, fair: Bdd) -> Option<usize> {
        self.go(reachable, reachable, (reachable, fair))?;
        let (broken, conditions) = (
            self.sets.diagrams.and(self.sets.conditions[0], reachable),
            self.sets.conditions[1..].to_vec(),
        );
        // A loop that cannot be closed has led to states from which fewer can be reached.
        while !self.sets.diagrams.is_exhausted() && self.steps.len() < DEEPEST {
            let (start, first) = (self.steps.len(), self.state);
            for &condition in &conditions {
                if self.steps[start..]
                    .iter()
                    .all(|&it| self.sets.diagrams.and(it, condition) == Bdd::FALSE)
                {
                    let last = self.sets.diagrams.and(broken, condition);
                    self.go(fair, broken, (last, fair))?;
                }
            }
            if self.state == first || self.go(fair, broken, (broken, first)).is_some() {
                return (!self.sets.diagrams.is_exhausted() && start < self.steps.len())
                    .then_some(start);
            }
        }
        None
    }

    /// Takes a shortest way that [`towards`] allows, if there is one.
    fn go(&mut self, within: Bdd, condition: Bdd, last: (Bdd, Bdd)) -> Option<()> {
        let rings = towards(self.sets, within, condition, last, self.state)?;
        let distance =
            rings.iter().position(|&it| self.sets.diagrams.and(it, self.state) != Bdd::FALSE)?;
        for (condition, states) in
            rings[..distance].iter().rev().map(|&it| (condition, it)).chain([last])
        {
            let values;
            (values, self.state) = self.sets.one_step(self.state, states, condition);
            self.steps.push(values);
        }
        Some(())
    }
}
