//! Decides liveness of a small system of bits on decision diagrams. States that cannot reach a step
//! which meets some fairness condition are taken away until none is (Emerson and Lei). If any is
//! left, a lasso leads through them.

use tenon_core::program::ClauseId;
use tenon_core::term::{Term, Value};

use super::Finding;
use crate::Fault;
use crate::check::{self, fair::Narrowing};
use crate::encode::Subject;
use crate::solver::{Bdd, Work};
use crate::system::{Inputs, Machine, Sets};

const ALLOWANCE: Work = 1_500_000;
/// Beyond so many steps to the last state, other engines do better.
const DEEPEST: usize = 5000;

/// What can be found of the recurring `goal` of `machine`. Runs are replayed on `subject`.
pub fn decide(
    machine: &Machine,
    subject: &Subject<'_>,
    goal: ClauseId,
) -> Result<Option<Finding>, Fault> {
    let (system, lasso) = (&machine.system, &machine.lassos[&goal]);
    let fair = if lasso.fair.is_empty() { &[Term::TRUE] } else { &lasso.fair[..] };
    let sets = Sets::new(system, &lasso.cone, &[&[lasso.broken], fair].concat(), ALLOWANCE);
    let Some(mut sets) = sets else { return Ok(None) };
    let Some((narrowing, left)) = narrow(&mut sets) else { return Ok(None) };
    sets.diagrams.allow(ALLOWANCE);
    if left == Bdd::FALSE {
        return Ok(check::fair::no_fair_run(machine, &mut sets, &narrowing)?.map(Finding::Holds));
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

/// The sets on the way to the states from which a fair run breaks the goal for ever, and those.
fn narrow(sets: &mut Sets) -> Option<(Narrowing, Bdd)> {
    let reachable = *grow(sets, sets.initial, Bdd::TRUE, |sets, it| sets.after(it))?.last()?;
    let (broken, count) = (sets.conditions[0], sets.conditions.len() - 1);
    let (mut narrowing, mut left, mut unchanged) =
        (Narrowing { reachable, sets: vec![] }, reachable, 0);
    for fairness in (0..count).cycle().take(DEEPEST) {
        if left == Bdd::FALSE || unchanged == count {
            return (!sets.diagrams.is_exhausted()).then_some((narrowing, left));
        }
        let fair = sets.diagrams.and(broken, sets.conditions[1 + fairness]);
        let kept = *towards(sets, left, broken, (fair, left))?.last()?;
        unchanged = if kept == left { unchanged + 1 } else { 0 };
        narrowing.sets.extend((kept != left).then_some((kept, fairness)));
        left = kept;
    }
    None
}

/// The states of `within` that are ever more steps from one that meets `last` and leads into `end`.
/// The steps before that meet `condition`.
fn towards(
    sets: &mut Sets,
    within: Bdd,
    condition: Bdd,
    (last, end): (Bdd, Bdd),
) -> Option<Vec<Bdd>> {
    let nearest = sets.before(end, last);
    let nearest = sets.diagrams.and(nearest, within);
    grow(sets, nearest, within, |sets, it| sets.before(it, condition))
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
        self.go(reachable, Bdd::TRUE, (Bdd::TRUE, fair))?;
        let (broken, conditions) = (self.sets.conditions[0], self.sets.conditions[1..].to_vec());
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
        let rings = towards(self.sets, within, condition, last)?;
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
