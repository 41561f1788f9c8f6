//! Each part by itself, as formulas. Its partners always agree, and a variable that anyone else
//! may change has any value. Parts whose formulas are the same share one shape.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tenon_core::network::{Move, Network, Part};
use tenon_core::program::{ClauseId, ProcedureId, Program};
use tenon_core::term::{Sort, Term, Terms, Type, Var};

use super::facts::one_place;
use super::footprint::Footprint;
use crate::claim::Harness;
use crate::encode::{Depth, Subject, execute};
use crate::solver::{Work, copy};

/// A move, over the variables of its shape and over others that are free.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Change {
    /// Where it can be made.
    pub enabled: Term,
    /// The values of the shape's variables after it.
    pub next: Vec<Term>,
    /// For each of its checks, where that fails.
    pub failures: Vec<Term>,
}

/// What some parts do.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The places, then the data that only the part changes.
    pub variables: Vec<Term>,
    /// How many of them are places.
    pub places: usize,
    /// What is known of the places between moves.
    pub known: Term,
    /// The first move, which reads none of `variables`, and then the others.
    pub changes: Vec<Change>,
}

/// A part that has some shape.
pub struct Member {
    /// What the shape's variables stand for.
    pub variables: Vec<Var>,
    /// What its failures stand for, in order.
    pub checks: Vec<ClauseId>,
}

/// Makes the shapes of a network.
pub struct Shaper<'a> {
    program: &'a Program,
    terms: &'a mut Terms,
    /// Variables are reused by number, so that like parts get equal terms.
    pool: FxHashMap<(usize, Sort), Term>,
    used: usize,
    /// The variables that a transfer may change, or more than one part.
    shared: FxHashSet<Var>,
    allowance: Work,
    /// The shapes of the parts that have effects. A transfer with checks is a part without places.
    pub shapes: IndexMap<Shape, Vec<Member>, FxBuildHasher>,
    /// The checks of those that got no shape, because they have loops or the work ran out.
    pub uncovered: FxHashSet<ClauseId>,
}

impl<'a> Shaper<'a> {
    /// Writes the shapes of `network` into `terms`.
    pub fn run(
        program: &'a Program,
        network: &Network,
        terms: &'a mut Terms,
        allowance: Work,
    ) -> Self {
        let (pool, shared, shapes, uncovered) = Default::default();
        let mut shaper =
            Self { program, terms, pool, used: 0, shared, allowance, shapes, uncovered };
        let footprints = |part| moves(part).map(|it| Footprint::of(program, it.effect)).collect();
        let parts: Vec<(_, Vec<_>)> = (network.parts.iter())
            .filter(|part| moves(part).any(|it| it.effect.is_some()))
            .map(|part| (part, footprints(part)))
            .collect();
        let mut writers = FxHashMap::default();
        for (at, (_, footprints)) in parts.iter().enumerate() {
            let written = footprints.iter().flat_map(|it| &it.writes);
            shaper.shared.extend(written.filter(|&&it| *writers.entry(it).or_insert(at) != at));
        }
        for transfer in network.actions.iter().filter_map(|it| it.transfer) {
            let footprint = Footprint::of(program, Some(transfer));
            shaper.shared.extend(&footprint.writes);
            if !footprint.checks.is_empty() {
                let initial = Move { effect: Some(transfer), ..Move::default() };
                shaper.add(&Part { initial, ..Part::default() }, &[footprint]);
            }
        }
        parts.iter().for_each(|(part, footprints)| shaper.add(part, footprints));
        shaper
    }

    fn add(&mut self, part: &Part, footprints: &[Footprint]) {
        let checks: Vec<_> = footprints.iter().flat_map(|it| &it.checks).copied().collect();
        let data =
            footprints.iter().flat_map(|it| &it.writes).filter(|it| !self.shared.contains(it));
        let own: IndexSet<_, FxBuildHasher> = part.places.iter().chain(data).copied().collect();
        self.used = 0;
        let now: Values = own.iter().map(|&var| (var, self.free(var))).collect();
        let zeros =
            now.iter().map(|(&var, &it)| (var, self.terms.zero(self.terms.sort(it)))).collect();
        let from = [&zeros].into_iter().chain(std::iter::repeat(&now));
        let changes = moves(part).zip(footprints).zip(from).enumerate();
        let changes = changes.map(|(at, ((made, footprint), from))| {
            let enabled = if at == 0 { Term::TRUE } else { self.enabled(made, from) };
            self.change(made, enabled, footprint, from.clone())
        });
        let Some(changes) = changes.collect() else { return self.uncovered.extend(checks) };
        let (variables, places): (Vec<_>, _) = (now.into_values().collect(), part.places.len());
        let clauses =
            if part.is_sequential() { one_place(self.terms, &variables[..places]) } else { vec![] };
        let clauses: Vec<_> = clauses.into_iter().map(|it| self.terms.any(it)).collect();
        let shape = Shape { variables, places, known: self.terms.all(clauses), changes };
        self.shapes
            .entry(shape)
            .or_default()
            .push(Member { variables: own.into_iter().collect(), checks });
    }

    fn enabled(&mut self, made: &Move, own: &Values) -> Term {
        let (source, guard) = (&self.program.terms, made.guard.unwrap_or(Term::TRUE));
        let value = |var| (var, own.get(&var).copied().unwrap_or_else(|| self.free(var)));
        let read: Values = source.variables_in([guard]).into_iter().map(value).collect();
        let guard = copy(source, guard, self.terms, |_, var| read[&var]);
        self.terms.all(made.from.iter().filter_map(|it| own.get(it).copied()).chain([guard]))
    }

    fn change(
        &mut self,
        made: &Move,
        enabled: Term,
        footprint: &Footprint,
        mut values: Values,
    ) -> Option<Change> {
        let own = values.len();
        values.extend(made.from.iter().map(|&it| (it, Term::FALSE)));
        // A transfer runs after the guard is read, so these are not the guard's variables.
        footprint
            .reads
            .iter()
            .for_each(|&it| _ = values.entry(it).or_insert_with(|| self.free(it)));
        let failures = match made.effect {
            Some(effect) => self.execute(effect, footprint, &mut values)?,
            None => vec![],
        };
        values.extend(made.to.iter().map(|&it| (it, Term::TRUE)));
        Some(Change { enabled, next: values.into_values().take(own).collect(), failures })
    }

    /// Runs `effect` on `values`, with no clause assumed. Returns where each of its checks fails.
    fn execute(
        &mut self,
        effect: ProcedureId,
        footprint: &Footprint,
        values: &mut Values,
    ) -> Option<Vec<Term>> {
        // The executor clears tables of the size of the program.
        self.allowance =
            self.allowance.checked_sub(10 + self.program.terms.size() as Work / 10_000)?;
        let [goals, excluded] =
            [&footprint.checks, &footprint.given].map(|it| Vec::from_iter(it.clone()));
        let harness = Harness { setup: effect, step: effect, repeats: false };
        let subject = Subject {
            program: self.program,
            harness,
            goals: &goals,
            excluded: &excluded,
            results: &[],
        };
        let start: Vec<_> = values.iter().map(|(&var, &it)| (var, it)).collect();
        let depth = Depth { steps: 1, rounds: 1, statements: 1 << 14 };
        let unrolling = execute(&subject, [effect], &start, depth, self.terms);
        values.values_mut().zip(&unrolling.state).for_each(|(value, &new)| *value = new);
        let failures = goals.iter().map(|&it| unrolling.violation(self.terms, &[it])).collect();
        (unrolling.incompleteness(self.terms) == Term::FALSE).then_some(failures)
    }

    /// A variable for `var` that the current part has not used yet.
    fn free(&mut self, var: Var) -> Term {
        let sort = self.program.terms.variable(var).ty.sort();
        self.used += 1;
        *self.pool.entry((self.used, sort)).or_insert_with(|| self.terms.fresh("", Type::Any(sort)))
    }
}

type Values = IndexMap<Var, Term, FxBuildHasher>;

fn moves(part: &Part) -> impl Iterator<Item = &Move> {
    [&part.initial].into_iter().chain(part.later_moves())
}
