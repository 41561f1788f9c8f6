//! What an operation does besides computing its outputs: its frame, ghost updates and cost.

use rustc_hash::FxHashSet;
use tenon_core::program::{Builder, Clause, Data, Kind, Specification, Standing, Statement};
use tenon_core::term::{Term, Type, Var};
use tenon_lang::contract::{Lowered, Moment};
use tenon_lang::syntax::{Expr, did_you_mean};

use super::output::{Output, definedness};
use super::promises::Site;
use super::reader::{Reader, Sight};
use super::state::{State, meaning};

/// An operation under construction.
#[derive(Default)]
pub struct Draft {
    /// None for an abstract design.
    pub body: Option<Builder>,
    pub specification: Specification,
    /// The state that the body may assign.
    pub written: FxHashSet<Var>,
    /// Scalars of the state that are in every frame, because they are ports.
    pub ported: Vec<Term>,
    /// Further terms that the body reads, and that may need snapshots.
    pub reads: Vec<Term>,
    /// Whether the body accounts for the time that it takes.
    pub timed: bool,
}

impl Site<'_> {
    /// Adds the stated cost, or any time at all where the body accounts for none.
    pub fn cost(&self, out: &mut Output, draft: &mut Draft) {
        let place = self.place.child("cost");
        let stated = self.operation.cost.as_ref().and_then(|cost| {
            let least = if cost.min.trim().is_empty() { "0" } else { &cost.min };
            let [min, max] = [("min", least), ("max", &cost.max)].map(|(key, text)| {
                let text = out.parse(text, &place.child(key))?;
                Some((
                    self.read(out, Sight::Return, |it| {
                        it.read(&text, Moment::Entry, |it, tree, id| it.integer(tree, id))
                    })?,
                    text.shown,
                ))
            });
            min.zip(max)
        });
        let (clock, now) = (out.program.clock, out.now());
        let Some(((min, least), (max, greatest))) = stated else {
            if let Some(body) = draft.body.as_mut().filter(|_| !draft.timed) {
                elapse(out, body, clock);
            }
            return;
        };
        let (start, text) = (out.old(now), format!("a call takes from {least} to {greatest}"));
        let terms = out.terms();
        let zero = terms.int(0);
        let sensible =
            [min.defined, max.defined, terms.le(zero, min.value), terms.le(min.value, max.value)];
        let sensible = terms.all(sensible);
        if sensible == Term::FALSE {
            out.error(&place, "a cost needs 0 <= min <= max");
        }
        let within = |out: &mut Output, duration| {
            let terms = out.terms();
            let (above, below) = (terms.le(min.value, duration), terms.le(duration, max.value));
            let value = terms.and(above, below);
            terms.implies(sensible, value)
        };
        let elapsed = out.terms().sub(now, start);
        let whole = within(out, elapsed);
        let clause = Clause::new(Kind::Contract, "cost", text, place.clone(), whole);
        let clause = out.program.add_clause(Clause { standing: Standing::Open, ..clause });
        if draft.body.is_none() || !draft.timed {
            draft.specification.ensures.push(clause);
        }
        if let Some(body) = &mut draft.body {
            let text = format!("the cost is defined, and 0 <= {least} <= {greatest}");
            out.essential(body, Clause::new(Kind::Runtime, "defined:cost", text, place, sensible));
            let duration = elapse(out, body, clock);
            body.push(Statement::Assume(within(out, duration)));
            body.push(Statement::Rely(clause));
            draft.reads.push(whole);
        }
        draft.timed = true;
    }

    /// Sets the ghost variables, all at once, at the end of the call.
    pub fn updates(&self, out: &mut Output, state: &State, draft: &mut Draft) {
        let mut assignments = vec![];
        for (name, text) in &self.operation.updates {
            let place = self.place.child("updates").child(name);
            let Some(text) = out.parse(text, &place) else { continue };
            let Some(ghost) = state.ghosts.get(name) else {
                let hint = did_you_mean(name, state.ghosts.keys());
                out.error(&place, format!("`{name}` is no ghost variable{hint}"));
                continue;
            };
            let Some(lowered) =
                self.read(out, Sight::Return, |it| it.value_for(&text, &ghost.data))
            else {
                continue;
            };
            draft.written.extend(&ghost.vars);
            draft.ported.extend(ghost.data.leaves());
            let Lowered { value, defined, parts } = lowered;
            if let Some(body) = &mut draft.body {
                out.essential(body, Clause { parts, ..definedness(name, &text, defined) });
                draft.reads.extend(value.leaves().into_iter().chain([defined]));
                assignments.extend(ghost.set(&value));
            }
            // Callers learn the update as a promise, in which ghost variables have their old values.
            let mut before = |term| self.before_updates(out, state, term);
            let (value, defined) = (value.map(&mut before), before(defined));
            let terms = out.terms();
            let pairs = ghost.data.leaves().into_iter().zip(value.leaves());
            let equal: Vec<_> = pairs.map(|(ghost, value)| terms.equal(ghost, value)).collect();
            let promise = Lowered { value: terms.all(equal), defined, parts: vec![] };
            let condition = meaning(terms, &promise, self.standing);
            let text = format!("{name} becomes {}", text.shown);
            let clause =
                Clause::new(Kind::Contract, format!("update:{name}"), text, place, condition);
            let clause = out.program.add_clause(Clause { standing: self.standing, ..clause });
            draft.specification.ensures.push(clause);
        }
        if let Some(body) = draft.body.as_mut().filter(|_| !assignments.is_empty()) {
            body.push(Statement::Assign(assignments));
        }
    }

    fn before_updates(&self, out: &mut Output, state: &State, term: Term) -> Term {
        let mut old = rustc_hash::FxHashMap::default();
        for &var in state.ghosts.values().flat_map(|ghost| &ghost.vars) {
            let now = out.terms().var(var);
            old.insert(var, out.old(now));
        }
        out.terms().substitute(term, |_, var| old.get(&var).copied())
    }

    /// Adds the state in the frame to what the operation writes, and claims that the rest is kept.
    pub fn frame(&self, out: &mut Output, state: &State, draft: &mut Draft) {
        let Some(frame) = &self.operation.frame else {
            let ghosts: FxHashSet<_> = state.ghosts.values().flat_map(|it| &it.vars).collect();
            let changes = |var: &&Var| !ghosts.contains(var) || draft.written.contains(var);
            draft.specification.writes.extend(state.vars.iter().filter(changes));
            return;
        };
        let place = self.place.child("frame");
        let mut framed: FxHashSet<_> = draft.ported.iter().copied().collect();
        for (index, text) in frame.iter().enumerate() {
            framed
                .extend(self.framed(out, text, &place.child(index)).iter().flat_map(Data::leaves));
        }
        let terms = out.terms();
        let open: FxHashSet<_> = terms.variables_in(framed.iter().copied()).into_iter().collect();
        let nameable = terms.variables_in(state.shown.iter().flat_map(|it| it.1.leaves()));
        let nameable: FxHashSet<_> = nameable.into_iter().collect();
        // What no contract can name, such as a static local, is in every frame.
        let changes = |var: &&Var| {
            open.contains(var) || (!nameable.contains(var) && draft.written.contains(var))
        };
        draft.specification.writes.extend(state.vars.iter().filter(changes));

        for (name, data) in &state.shown {
            let (mut kept, mut shares_variable) = (Term::TRUE, false);
            for leaf in data.leaves().into_iter().filter(|leaf| !framed.contains(leaf)) {
                let vars = out.terms().variables_in([leaf]);
                if vars.iter().any(|var| draft.written.contains(var) || open.contains(var)) {
                    shares_variable |= vars.iter().any(|var| open.contains(var));
                    let old = out.old(leaf);
                    let same = out.terms().equal(leaf, old);
                    kept = out.terms().and(kept, same);
                }
            }
            if kept != Term::TRUE {
                let text = format!("{name} does not change outside the frame");
                let old = data.map(&mut |leaf| out.old(leaf));
                let parts = vec![(format!("old({name})"), old), (name.clone(), data.clone())];
                let clause =
                    Clause::new(Kind::Contract, format!("frame:{name}"), text, place.clone(), kept);
                let clause = out.program.add_clause(Clause { parts, ..clause });
                // Callers forget all of an array that is partly in the frame, so must be told.
                let specification = &mut draft.specification;
                if shares_variable { &mut specification.ensures } else { &mut specification.frame }
                    .push(clause);
            }
        }
    }

    fn framed(
        &self,
        out: &mut Output,
        text: &str,
        place: &tenon_core::source::Place,
    ) -> Option<Data> {
        let text = out.parse(text, place)?;
        let lowered = Reader::new(out, self.names, Sight::State, &mut ()).read(
            &text,
            Moment::Now,
            |it, tree, id| {
                let value = it.value(tree, id)?;
                let mut part = id;
                while let Expr::Field(whole, _) | Expr::Index(whole, _) = tree[part] {
                    part = whole;
                }
                match &tree[part] {
                    Expr::Name(name) if self.names.state.contains_key(name) => Ok(value),
                    _ => Err(tree.fault(id, "a frame lists state variables, or parts of them")),
                }
            },
        )?;
        if lowered.defined != Term::TRUE {
            out.error(place, "an index in a frame must be a constant within the array");
        }
        Some(lowered.value)
    }
}

/// Advances the clock by an arbitrary duration, and gives that.
fn elapse(out: &mut Output, body: &mut Builder, clock: Var) -> Term {
    let terms = out.terms();
    let chosen = terms.declare("duration", Type::natural());
    let (now, duration) = (terms.var(clock), terms.var(chosen));
    body.push(Statement::Havoc(chosen));
    body.assign(clock, terms.add(now, duration));
    duration
}
