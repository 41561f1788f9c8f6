//! Writes the loop adapter, with its bound and its invariant.

use indexmap::IndexSet;
use tenon_core::program::{Clause, Exit, Kind, Standing, Statement};
use tenon_core::term::{Term, Type};

use super::control::{Control, Tests, parts_of};
use super::pins::Source;
use super::structure::Node;

impl Control<'_> {
    /// Adds the loop at `index` among the connectors.
    pub fn repeat(&mut self, index: usize, node: &Node<'_>, tests: &Tests) {
        let (name, counter) = (node.name, &self.wiring.pins.rounds[&index]);
        let (round, zero) = (self.out.terms().var(counter.vars[0]), self.out.terms().int(0));
        self.body.assign(counter.vars[0], zero);
        self.flow.set.extend(&counter.vars);
        let limit = tests.bound.is_some().then(|| self.limit(node, tests));
        let within = limit.map_or(Term::TRUE, |limit| self.out.terms().lt(round, limit));
        let head = self.body.block();
        self.body.enter(head);
        let (before, first_call) = (self.flow.set.len(), self.called.len());
        let mut invariants = vec![];
        if let (Some(text), Some(test)) = (&node.invariant, &tests.invariant) {
            self.needs_values(text, test);
            let terms = self.out.terms();
            let counted = limit.map_or(Term::TRUE, |limit| terms.le(round, limit));
            let holds = test.holds(terms);
            let condition = terms.and(holds, counted);
            let clause = Clause::new(
                Kind::Contract,
                format!("invariant:{name}"),
                &text.shown,
                text.place.clone(),
                condition,
            );
            invariants
                .push(self.out.program.add_clause(Clause { parts: test.parts.clone(), ..clause }));
        }
        let goes_on = match tests.condition {
            Some(_) => self.test(name, &node.condition, &tests.condition, Term::TRUE),
            None => within,
        };
        let exit = self.body.branch(goes_on);
        let mut values = vec![("round".to_owned(), counter.data.as_ref().clone())];
        values.extend(parts_of(&tests.condition).into_iter().filter(|it| it.0 != "round"));
        if let (Some(bound), Some(_)) = (&node.bound, &tests.condition) {
            let text = format!("{name} ends within {} rounds", bound.shown);
            let clause = Clause::new(
                Kind::Contract,
                format!("bound:{name}"),
                text,
                bound.place.clone(),
                within,
            );
            let clause = self.out.program.add_clause(Clause {
                standing: Standing::Essential,
                parts: values.clone(),
                ..clause
            });
            self.body.push(Statement::Check(clause));
            let beyond = self.body.branch(within);
            self.body.graph.blocks[beyond.0].exit = Exit::Halt;
        }
        if tests.condition.is_some() {
            self.reachable(node, 0, goes_on);
        }
        self.flow.produced(self.out, &mut self.body, Source::Round(index), &[]);
        node.steps.iter().take(1).for_each(|step| self.child(node, 0, step, values.clone()));
        let one = self.out.terms().int(1);
        self.body.assign(counter.vars[0], self.out.terms().add(round, one));
        self.body.finish(Exit::Goto(head), exit);
        self.note(node, None, values);

        let surely_runs = limit.is_some_and(|limit| self.out.terms().lt(zero, limit) == Term::TRUE);
        if tests.condition.is_some() || !surely_runs {
            self.flow.set.truncate(before);
        }
        if !invariants.is_empty() {
            // A proof forgets the state at the head, but the instances still keep their invariants.
            let called: IndexSet<_> = self.called[first_call..].iter().collect();
            let kept = called.into_iter().flat_map(|&it| &self.instances[it].invariants);
            let head = &mut self.body.graph.blocks[head.0];
            head.statements.splice(..0, kept.map(|&(clause, term)| Statement::Given(clause, term)));
            head.invariants = invariants;
        }
    }

    /// The bound of a loop as it is when the loop starts, and at least 0.
    fn limit(&mut self, node: &Node<'_>, tests: &Tests) -> Term {
        let bound =
            self.test(&format!("{}.bound", node.name), &node.bound, &tests.bound, Term::TRUE);
        let terms = self.out.terms();
        let zero = terms.int(0);
        let negative = terms.lt(bound, zero);
        let bound = terms.ite(negative, zero, bound);
        if terms.value(bound).is_some() {
            return bound;
        }
        let limit = terms.declare(format!("{}.bound", node.name), Type::natural());
        self.body.assign(limit, bound);
        terms.var(limit)
    }
}
