//! Each part by itself, as formulas. Its partners always agree, and a variable that another part
//! may change has any value. Parts whose formulas are the same share one shape, and so do
//! transfers, whose variables are those of the parts that they join.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tenon_core::network::{Action, Move, Network, Part};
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
    /// If this is a transfer, the positions of the shapes whose variables, one after the other, its
    /// own stand for. It then has one change, which is no first move.
    pub sides: Vec<usize>,
}

/// A part that has some shape.
#[derive(Clone)]
pub struct Member {
    /// Its position; `None` for a transfer.
    pub part: Option<usize>,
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
    /// The variables that are not one part's own.
    shared: FxHashSet<Var>,
    /// The others, each with the positions of its part's shape and of the part among the members.
    homes: FxHashMap<Var, (usize, usize)>,
    allowance: Work,
    /// The shapes of the parts whose data changes, and then those of the transfers.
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
        let (pool, shared, shapes, uncovered, homes) = Default::default();
        let mut shaper =
            Self { program, terms, pool, used: 0, shared, homes, allowance, shapes, uncovered };
        let transfers = network.actions.iter().filter(|it| it.transfer.is_some());
        let transfers: Vec<_> =
            transfers.map(|it| (it, Footprint::of(program, it.transfer))).collect();
        let mut received = Received::default();
        for (action, footprint) in &transfers {
            received.variables.extend(&footprint.writes);
            for role in &action.roles {
                let data = data(program, &network.parts[role.part]);
                for var in data.filter(|it| footprint.writes.contains(it)) {
                    received.before.extend(role.moves.iter().map(|&it| (role.part, it, var)));
                }
            }
        }
        let mut parts = vec![];
        let mut writers = FxHashMap::default();
        for (at, part) in network.parts.iter().enumerate() {
            let mut written: Vec<_> =
                data(program, part).filter(|it| received.variables.contains(it)).collect();
            if !written.is_empty() || moves(part).any(|it| it.effect.is_some()) {
                let footprints: Vec<_> =
                    moves(part).map(|it| Footprint::of(program, it.effect)).collect();
                let effects = footprints.iter().flat_map(|it| &it.writes);
                // What a transfer writes is followed only as the data of a part.
                shaper.shared.extend(
                    effects
                        .clone()
                        .filter(|it| received.variables.contains(it) && !written.contains(it)),
                );
                written.extend(effects);
                shaper
                    .shared
                    .extend(written.iter().filter(|&&it| *writers.entry(it).or_insert(at) != at));
                parts.push((at, written, footprints));
            }
        }
        for (at, written, footprints) in parts {
            shaper.add((at, &network.parts[at]), &written, &footprints, &received);
        }
        transfers.iter().for_each(|(action, footprint)| shaper.link(network, action, footprint));
        shaper
    }

    fn add(
        &mut self,
        (position, part): (usize, &Part),
        written: &[Var],
        footprints: &[Footprint],
        received: &Received,
    ) {
        let checks: Vec<_> = footprints.iter().flat_map(|it| &it.checks).copied().collect();
        let data = written.iter().filter(|it| !self.shared.contains(it));
        let own: IndexSet<_, FxBuildHasher> = part.places.iter().chain(data).copied().collect();
        self.used = 0;
        let now: Values = own.iter().map(|&var| (var, self.free(var))).collect();
        let zeros =
            now.iter().map(|(&var, &it)| (var, self.terms.zero(self.terms.sort(it)))).collect();
        let from = [&zeros].into_iter().chain(std::iter::repeat(&now));
        let changes = moves(part).zip(footprints).zip(from).enumerate();
        let changes = changes.map(|(at, ((made, footprint), from))| {
            // A transfer runs after the guard is read, so the guard says nothing of what it sets.
            let mut read = from.clone();
            read.retain(|&var, _| at == 0 || !received.before.contains(&(position, at - 1, var)));
            let enabled = if at == 0 { Term::TRUE } else { self.enabled(made, &mut read) };
            self.change(made, enabled, footprint, from.clone())
        });
        let Some(changes) = changes.collect() else { return self.uncovered.extend(checks) };
        let (variables, places): (Vec<_>, _) = (now.into_values().collect(), part.places.len());
        let known = self.known(part, &variables);
        let entry = self.shapes.entry(Shape { variables, places, known, changes, sides: vec![] });
        let (shape, members) = (entry.index(), entry.or_default());
        self.homes.extend(own.iter().map(|&var| (var, (shape, members.len()))));
        members.push(Member { part: Some(position), variables: own.into_iter().collect(), checks });
    }

    /// Adds the shape of the transfer of `action`, as a step of its own before the moves.
    fn link(&mut self, network: &Network, action: &Action, footprint: &Footprint) {
        let is_followed = |var| self.homes.contains_key(var);
        if footprint.checks.is_empty() && !footprint.writes.iter().any(is_followed) {
            return;
        }
        let touched = footprint.reads.iter().chain(&footprint.writes);
        let homes: IndexSet<_, FxBuildHasher> =
            touched.filter_map(|it| self.homes.get(it).copied()).collect();
        let (mut now, mut known, mut parts) = (Values::default(), Term::TRUE, FxHashSet::default());
        self.used = 0;
        for &(shape, member) in &homes {
            let Member { part, variables, .. } = self.shapes[shape][member].clone();
            let own: Vec<_> = variables.iter().map(|&it| self.free(it)).collect();
            let places = part.map_or(Term::TRUE, |at| self.known(&network.parts[at], &own));
            known = self.terms.and(known, places);
            now.extend(variables.into_iter().zip(own));
            parts.extend(part);
        }
        let mut read = now.clone();
        let mut enabled =
            self.enabled(&Move { guard: Some(action.guard), ..Move::default() }, &mut read);
        for role in action.roles.iter().filter(|it| !it.optional && parts.contains(&it.part)) {
            let ready: Vec<_> = network.moves(role).map(|it| self.enabled(it, &mut read)).collect();
            let ready = self.terms.any(ready);
            enabled = self.terms.and(enabled, ready);
        }
        let transfer = Move { effect: action.transfer, ..Move::default() };
        let mut checks = Vec::from_iter(footprint.checks.iter().copied());
        let change = self.change(&transfer, enabled, footprint, now.clone()).unwrap_or_else(|| {
            self.uncovered.extend(checks.drain(..));
            let next = |(var, &it): (&Var, _)| {
                if footprint.writes.contains(var) { self.free(*var) } else { it }
            };
            Change { enabled, next: now.iter().map(next).collect(), failures: vec![] }
        });
        let (variables, sides) =
            (now.into_values().collect(), homes.iter().map(|it| it.0).collect());
        let shape = Shape { variables, places: 0, known, changes: vec![change], sides };
        self.shapes.entry(shape).or_default().push(Member {
            part: None,
            variables: vec![],
            checks,
        });
    }

    /// What holds of the places of `part`, which `variables` begin with.
    fn known(&mut self, part: &Part, variables: &[Term]) -> Term {
        let places = &variables[..part.places.len()];
        let clauses = if part.is_sequential() { one_place(self.terms, places) } else { vec![] };
        let clauses: Vec<_> = clauses.into_iter().map(|it| self.terms.any(it)).collect();
        self.terms.all(clauses)
    }

    /// Where `made` is enabled. `values` gets a free one for each other variable of the guard.
    fn enabled(&mut self, made: &Move, values: &mut Values) -> Term {
        let (source, guard) = (&self.program.terms, made.guard.unwrap_or(Term::TRUE));
        for var in source.variables_in([guard]) {
            values.entry(var).or_insert_with(|| self.free(var));
        }
        let guard = copy(source, guard, self.terms, |_, var| values[&var]);
        self.terms.all(made.from.iter().filter_map(|it| values.get(it).copied()).chain([guard]))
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
        // These may change after the guard is read, so they are not the guard's variables.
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

/// What transfers write.
#[derive(Default)]
struct Received {
    variables: FxHashSet<Var>,
    /// Each part and move with the data of that part that may be written just before the move.
    before: FxHashSet<(usize, usize, Var)>,
}

fn data(program: &Program, part: &Part) -> impl Iterator<Item = Var> + use<> {
    program.terms.variables_in(part.data.iter().flat_map(|it| it.1.leaves())).into_iter()
}

type Values = IndexMap<Var, Term, FxBuildHasher>;

fn moves(part: &Part) -> impl Iterator<Item = &Move> {
    [&part.initial].into_iter().chain(part.later_moves())
}
