//! Evidence about the unbounded runs of a system.

use tenon_core::program::{ClauseId, Event};
use tenon_core::run::Interpreter;
use tenon_core::term::Term;

use super::{Counterexample, Proof, Script, replay};
use crate::Fault;
use crate::encode::Subject;
use crate::solver::{Halt, Queries, Unmetered};
use crate::system::{Frames, Inputs, Machine, Role, Start, System};

/// Why facts hold in every step of every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// They hold in this many first steps, and after any so many steps in which they hold.
    Induction(usize),
    /// They hold in this many first steps, and no run has more.
    Exhaustion(usize),
}

/// Proves facts of an unreduced system, and remembers them.
pub struct Checker<'a> {
    /// The system. Its arena may grow.
    pub system: System,
    machine: &'a Machine,
    known: Vec<Term>,
}

impl<'a> Checker<'a> {
    /// A checker for `machine`, with an arena that extends the machine's.
    pub fn new(machine: &'a Machine, terms: tenon_core::term::Terms) -> Self {
        let System { latches, constraint, targets, .. } = &machine.system;
        let system = System {
            terms,
            latches: latches.clone(),
            constraint: *constraint,
            targets: targets.clone(),
        };
        Self { system, machine, known: vec![] }
    }

    /// Accepts that `targets` are never reached, if `argument` shows that together with `facts`.
    pub fn unreachable(
        &mut self,
        targets: &[usize],
        mut facts: Vec<Term>,
        argument: Argument,
    ) -> Result<Proof, Halt> {
        for &target in targets {
            let target = self.system.targets[target];
            if target.role == Role::Refutes {
                return Err(Fault("a proof is about a target that proves nothing".into()).into());
            }
            facts.push(self.system.terms.not(target.reached));
        }
        self.establish(facts, argument)?;
        Ok(Proof {
            given: self.machine.given.clone(),
            relied: self.machine.relied.clone(),
            on_essentials: false,
            strict: vec![],
        })
    }

    /// Accepts `facts`, if `argument` shows them with the help of those accepted before.
    pub fn establish(&mut self, mut facts: Vec<Term>, argument: Argument) -> Result<(), Halt> {
        facts.retain(|&fact| fact != Term::TRUE);
        if facts.is_empty() {
            return Ok(());
        }
        let (Argument::Induction(depth) | Argument::Exhaustion(depth)) = argument;
        let mut base = Frames::new(&self.system, Start::Initial, Queries::FewHard)?;
        for frame in 0..depth {
            self.show(&mut base, &facts, frame, "holds in the first steps")?;
            self.assume(&mut base, &facts, frame)?;
        }
        if argument == Argument::Exhaustion(depth) {
            self.show(&mut base, &[Term::FALSE], depth, "covers every run")?;
        } else {
            let mut step = Frames::new(&self.system, Start::Anywhere, Queries::FewHard)?;
            (0..depth).try_for_each(|frame| self.assume(&mut step, &facts, frame))?;
            self.show(&mut step, &facts, depth, "is inductive")?;
        }
        self.known.extend(facts);
        Ok(())
    }

    fn assume(&self, frames: &mut Frames, facts: &[Term], frame: usize) -> Result<(), Fault> {
        frames.assert(&self.system, &[facts, &[self.system.constraint]].concat(), frame)?;
        frames.assert(&self.system, &self.known, frame)
    }

    fn show(
        &self,
        frames: &mut Frames,
        facts: &[Term],
        frame: usize,
        claim: &str,
    ) -> Result<(), Halt> {
        /// One query for each fact costs calls, and one for all of them is hard.
        const TOGETHER: usize = 16;
        frames.assert(&self.system, &self.known, frame)?;
        let mut denied = frames.denied_at(&self.system, facts, frame)?;
        denied.retain(|&it| it != Term::FALSE);
        for some in denied.chunks(TOGETHER) {
            if frames.session.is_satisfiable(&[], some, &mut Unmetered)? {
                return Err(
                    Fault(format!("an invariant failed the re-check that it {claim}")).into()
                );
            }
        }
        Ok(())
    }
}

/// Accepts the inputs of a run of `machine` if the interpreter, given them, breaks `goal`.
pub fn replay_run(
    subject: &Subject<'_>,
    machine: &Machine,
    inputs: &Inputs,
    goal: ClauseId,
) -> Result<Counterexample, Fault> {
    let Subject { program, harness, excluded, .. } = *subject;
    let choices = machine.choices(inputs);
    let Some(lasso) = machine.lassos.get(&goal) else {
        let steps = if harness.repeats { inputs.len() } else { 1 };
        let run = replay(program, harness, steps, &choices, goal, excluded)?;
        return Ok(Counterexample(run.0, Some(Script { choices, steps, repeats_from: None })));
    };
    let rejected =
        |why| Fault(format!("an endless counterexample to {} {why}", program[goal].name));
    let terms = &machine.system.terms;
    let steps = inputs.len().saturating_sub(1);
    let start = inputs[..steps].iter().position(|it| it.evaluator(terms)(lasso.starts).is_true());
    let start = start.ok_or_else(|| rejected("has no loop"))?;

    let script = Script { choices: choices.clone(), steps, repeats_from: Some(start) };
    let mut choices = choices.into_iter();
    let mut interpreter = Interpreter::new(program, |_: &_| choices.next());
    interpreter.watched.insert(goal);
    interpreter.excluded.extend(excluded);
    let mut stem = [harness.setup].into_iter().chain((0..start).map(|_| harness.step));
    stem.try_for_each(|it| interpreter.run_round(it)).map_err(|_| rejected("failed its replay"))?;
    // Nothing outside the cone can keep the loop from going round again.
    let state: Vec<_> =
        lasso.cone.iter().filter_map(|latch| machine.variables.get(latch)).collect();
    let before: Vec<_> = state.iter().map(|&&var| interpreter.get(var)).collect();
    interpreter.trace.repeats_from = Some(interpreter.trace.steps.len());
    interpreter.seen.clear();
    for _ in start..steps {
        interpreter.run_round(harness.step).map_err(|_| rejected("failed its replay"))?;
        interpreter.seen.remove(&goal).then_some(()).ok_or_else(|| rejected("meets it"))?;
    }
    if !state.iter().map(|&&var| interpreter.get(var)).eq(before) {
        return Err(rejected("does not come round"));
    }
    if !lasso.fairness.iter().all(|clause| interpreter.seen.contains(clause)) {
        return Err(rejected("is not fair"));
    }
    let clause = &program[goal];
    interpreter.note(Event::Failure(clause.text.clone()), Some(clause.origin.clone()), &[]);
    Ok(Counterexample(interpreter.trace, Some(script)))
}
