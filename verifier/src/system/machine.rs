//! The transition system of a harness, and the way back from it to the harness's program.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tenon_core::program::{ClauseId, ProcedureId, Sense};
use tenon_core::term::{Node, Op, Sort, Term, Terms, Type, Value, Var};

use super::liveness::{Lasso, monitor};
use super::{Inputs, Latch, Role, System, Target};
use crate::Fault;
use crate::encode::{Depth, Subject, Unrolling, execute};
use crate::solver::{Answer, Assignment, Budget, Integers, Solver};

/// The most rounds of a loop within one step.
const MOST_ROUNDS: u32 = 1024;

/// A harness that repeats its step, as a system.
pub struct Machine {
    /// The system, unreduced.
    pub system: System,
    /// For each latch, the program's variable.
    pub variables: FxHashMap<Term, Var>,
    /// For each recurring goal, how to read a run that refutes it.
    pub lassos: FxHashMap<ClauseId, Lasso>,
    /// The clauses that the system assumes.
    pub given: Vec<ClauseId>,
    /// The clauses that it relies on.
    pub relied: Vec<ClauseId>,
    /// The havocs of the set-up and of a step: where each runs, and its value.
    choices: [Vec<(Term, Term)>; 2],
}

impl Machine {
    /// The system of `subject`, in which `state` are all the variables that ever change. There is
    /// none if the set-up or a step may not end.
    pub fn new(subject: &Subject<'_>, state: &[Var]) -> Result<Option<Self>, Fault> {
        let (program, mut solver) = (subject.program, Solver::default());
        let terms = &mut solver.terms;
        let sort = |var| program.terms.variable(var).ty.sort();
        let zeros: Vec<_> = state.iter().map(|&var| (var, terms.zero(sort(var)))).collect();
        let Some(setup) = completely(subject, subject.harness.setup, &zeros, &mut solver)? else {
            return Ok(None);
        };

        // What the set-up picks becomes an input of the first step, so one state is initial.
        let terms = &mut solver.terms;
        let first = terms.fresh("first", Type::BOOL);
        let (mut latches, mut start) = (vec![], vec![]);
        for (&(var, zero), &initial) in zeros.iter().zip(&setup.state) {
            let variable = program.terms.variable(var);
            let latch = terms.fresh(&variable.name, unbounded(&variable.ty));
            let is_fixed =
                terms.value(initial).is_some() || terms.variables_in([initial]).is_empty();
            latches.push((latch, if is_fixed { initial } else { zero }));
            start.push((var, if is_fixed { latch } else { terms.ite(first, initial, latch) }));
        }
        let Some(step) = completely(subject, subject.harness.step, &start, &mut solver)? else {
            return Ok(None);
        };

        let mut terms = solver.terms;
        let set_up = setup.completion(&mut terms);
        let set_up = terms.implies(first, set_up);
        let stepped = step.completion(&mut terms);
        let variables = latches.iter().map(|it| it.0).zip(state.iter().copied()).collect();
        let latches = latches.into_iter().zip(&step.state);
        let latches = latches.map(|((latch, initial), &next)| (latch, Latch { initial, next }));
        let first = (first, Latch { initial: Term::TRUE, next: Term::FALSE });
        let (constraint, latches) = (terms.and(set_up, stepped), latches.chain([first]).collect());
        let mut system = System { terms, latches, constraint, targets: vec![] };

        let mut lassos = FxHashMap::default();
        for &goal in subject.goals {
            let broken = step.violation(&mut system.terms, &[goal]);
            let reached = system.terms.and(set_up, broken);
            if program[goal].sense == Sense::Recurring {
                let fairness = step.fairness(&mut system.terms);
                lassos.insert(goal, monitor(&mut system, goal, reached, &fairness));
            } else {
                system.targets.push(Target { reached, goal, role: Role::Decides });
            }
        }
        let (given, relied) =
            ([setup.given, step.given].concat(), [setup.relied, step.relied].concat());
        let read = |choices: Vec<_>| {
            choices.into_iter().map(|(guard, var)| (guard, system.terms.var(var))).collect()
        };
        let choices = [setup.choices, step.choices].map(read);
        Ok(Some(Self { system, variables, lassos, given, relied, choices }))
    }

    /// The same machine over integers, if it has wide arithmetic and nothing that needs bits.
    /// Sums and bounds are far easier to find there.
    pub fn over_integers(&self) -> Option<Self> {
        let old = &self.system;
        let mut roots = old.roots();
        roots.extend(self.choices.iter().flatten().map(|it| it.0));
        let cone = old.cone(&roots);
        let parts = old
            .terms
            .post_order(cone.iter().flat_map(|&it| [it, old.latches[&it].next]).chain(roots));
        let nodes = || parts.iter().map(|&it| old.terms.node(it));
        let is_sum = |it: Node| matches!((it.op, it.sort), (Op::Add | Op::Sub, Sort::Bits(16..)));
        let is_unfit = |it: Node| matches!(it.sort, Sort::Array(_) | Sort::Float(_));
        if !self.lassos.is_empty() || !nodes().any(is_sum) || nodes().any(is_unfit) {
            return None;
        }
        let (mut terms, mut integers) = (old.terms.clone(), Integers::default());
        let mut latches = IndexMap::default();
        for latch in cone {
            let ty = terms.variable(terms.variable_of(latch)?).ty.clone();
            let Latch { initial, next } = old.latches[&latch];
            let [latch, initial, next] =
                [latch, initial, next].map(|it| integers.value(&mut terms, it, &ty));
            latches.insert(latch?, Latch { initial: initial?, next: next? });
        }
        let (mut targets, mut choices) = (old.targets.clone(), self.choices.clone());
        for target in &mut targets {
            target.reached = integers.term(&mut terms, target.reached)?;
        }
        for (guard, choice) in choices.iter_mut().flatten() {
            *guard = integers.term(&mut terms, *guard)?;
            if let Sort::Bits(width) = terms.sort(*choice) {
                let number = integers.term(&mut terms, *choice)?;
                *choice = terms.apply(Op::IntToBits(width), &[number]);
            }
        }
        let constraint = integers.term(&mut terms, old.constraint)?;
        let (given, relied, (variables, lassos)) =
            (self.given.clone(), self.relied.clone(), Default::default());
        Some(Self {
            system: System { terms, latches, constraint, targets },
            variables,
            lassos,
            given,
            relied,
            choices,
        })
    }

    /// The values of the havocs that the program meets on the run with these `inputs`.
    pub fn choices(&self, inputs: &Inputs) -> Vec<Value> {
        let System { terms, latches, .. } = &self.system;
        let guards: Vec<_> = self.choices.iter().flatten().map(|it| it.0).collect();
        let cone = self.system.cone(&guards);
        let var = |latch: &Term| terms.variable_of(*latch);
        let initial = |latch| Some((var(latch)?, self.system.initial_value(*latch)));
        let mut state: Vec<_> = cone.iter().filter_map(initial).collect();
        let mut values = vec![];
        for (number, inputs) in inputs.iter().enumerate() {
            let now = Assignment(inputs.0.clone().into_iter().chain(state).collect());
            let mut value = now.evaluator(terms);
            let met = self.choices[usize::from(number > 0)..].iter().flatten();
            for &(guard, choice) in met {
                values.extend(value(guard).is_true().then(|| value(choice)));
            }
            state =
                cone.iter().filter_map(|it| Some((var(it)?, value(latches[it].next)))).collect();
        }
        values
    }
}

/// The bounds of a variable limit its havocs, but not what is assigned to it.
fn unbounded(ty: &Type) -> Type {
    if let Type::Bounded { .. } = ty { Type::INT } else { ty.clone() }
}

/// All runs of `procedure` from `start`, unless some are too long.
fn completely(
    subject: &Subject<'_>,
    procedure: ProcedureId,
    start: &[(Var, Term)],
    solver: &mut Solver,
) -> Result<Option<Unrolling>, Fault> {
    for rounds in (0..=MOST_ROUNDS.ilog2()).map(|power| 1 << power) {
        let depth = Depth { steps: 1, rounds, statements: 1 << 22 };
        let terms: &mut Terms = &mut solver.terms;
        let unrolling = execute(subject, [procedure], start, depth, terms);
        let leaves = unrolling.incompleteness(terms);
        if let Answer::Unsatisfiable = solver.check(leaves, Budget(8_000_000))? {
            return Ok(Some(unrolling));
        }
    }
    Ok(None)
}
