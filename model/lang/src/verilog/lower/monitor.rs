//! Watches a concurrent assertion. Each attempt is a one that moves along shift registers, so any
//! number of attempts can be under way at once.

use tenon_core::term::{Sort, Term};

use super::Lowering;
use crate::verilog::source::Stage;

/// What an assertion says of one step.
pub struct Claim {
    /// False where it fails or, for an eventuality, while it waits.
    pub holds: Term,
    /// Where it demands something.
    pub trigger: Term,
    pub eventual: bool,
}

/// The clock of a monitor, and what cancels its attempts.
#[derive(Clone, Copy)]
pub struct Pace {
    pub tick: Term,
    pub enabled: Term,
}

impl Lowering<'_> {
    /// The claim of attempts that begin where `active` holds, and go through `stages`.
    pub fn monitor(
        &mut self,
        stages: &[Stage],
        expressions: &[Term],
        pace: Pace,
        mut active: Term,
    ) -> Claim {
        let (mut fails, mut trigger) = (vec![], None);
        active = self.signals.terms.all([active, pace.tick, pace.enabled]);
        for &stage in stages {
            if matches!(stage, Stage::Then(..) | Stage::Eventually(_)) {
                trigger.get_or_insert(active);
            }
            match stage {
                Stage::Wait(min, max) => {
                    let mut late = (0..min).fold(active, |it, _| self.delayed(it, pace));
                    active = late;
                    for _ in min..max {
                        late = self.delayed(late, pace);
                        active = self.signals.terms.or(active, late);
                    }
                }
                Stage::Always => {
                    let open = self.pending(active, Term::FALSE, pace);
                    active = self.signals.terms.and(open, pace.tick);
                }
                Stage::If(test) => active = self.signals.terms.and(active, expressions[test]),
                Stage::Then(goal, ticks) => {
                    let missed = self.signals.terms.not(expressions[goal]);
                    let mut waiting = self.signals.terms.and(active, missed);
                    for _ in 0..ticks {
                        waiting = self.delayed(waiting, pace);
                        waiting = self.signals.terms.and(waiting, missed);
                    }
                    fails.push(waiting);
                    active = self.signals.terms.and(active, expressions[goal]);
                }
                Stage::Never => fails.push(active),
                Stage::Eventually(goal) => {
                    fails.push(self.pending(active, expressions[goal], pace))
                }
            }
        }
        let fails = self.signals.terms.any(fails);
        let eventual = matches!(stages.last(), Some(Stage::Eventually(_)));
        Claim {
            holds: self.signals.terms.not(fails),
            trigger: trigger.unwrap_or(Term::TRUE),
            eventual,
        }
    }

    /// Whether `opens` has held, in this step or before, and `closes` has not held since.
    pub fn pending(&mut self, opens: Term, closes: Term, pace: Pace) -> Term {
        let stays = self.signals.terms.not(closes);
        if opens == Term::TRUE {
            return stays;
        }
        let (var, before) = self.variable("pending", Sort::Bool);
        let open = self.signals.terms.or(before, opens);
        let pending = self.signals.terms.all([open, stays, pace.enabled]);
        self.state.moves.push((var, pending));
        pending
    }

    /// At a tick, whether `value` held at the tick before.
    fn delayed(&mut self, value: Term, pace: Pace) -> Term {
        let (var, before) = self.variable("attempt", Sort::Bool);
        let terms = &mut *self.signals.terms;
        let next = terms.ite(pace.tick, value, before);
        self.state.moves.push((var, terms.and(next, pace.enabled)));
        terms.all([before, pace.tick, pace.enabled])
    }
}
