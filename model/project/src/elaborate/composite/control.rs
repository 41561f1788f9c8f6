//! Writes the body of a composite's operation, connector by connector.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Builder, Call, Clause, Event, Exit, Kind, Named, Statement};
use tenon_core::source::Place;
use tenon_core::term::{Term, Var};
use tenon_lang::contract::Lowered;

use super::feeds::Wiring;
use super::flow::Flow;
use super::instances::InstanceState;
use super::pins::{Role, Source};
use super::structure::{Callee, Node, Step};
use crate::document::ConnectorKind;
use crate::elaborate::output::{Output, Text, definedness};
use crate::elaborate::ports::variables;

/// The texts of one connector, lowered.
#[derive(Default)]
pub struct Tests {
    whens: Vec<Option<Lowered<Term>>>,
    pub condition: Option<Lowered<Term>>,
    pub bound: Option<Lowered<Term>>,
    pub invariant: Option<Lowered<Term>>,
}

impl Tests {
    pub fn lower(out: &mut Output, wiring: &Wiring<'_>, connector: usize) -> Self {
        let node = &wiring.structure.nodes[connector];
        let (test, invariant) = (Role::Condition(connector), Role::Invariant(connector));
        let mut truth =
            |role, text: &Option<Text>| wiring.read(out, role, |it| it.condition(text.as_ref()?)).0;
        Self {
            whens: node.whens.iter().map(|when| truth(test, when)).collect(),
            condition: truth(test, &node.condition),
            invariant: truth(invariant, &node.invariant),
            bound: wiring.read(out, test, |it| it.integer(node.bound.as_ref()?)).0,
        }
    }

    /// All that they read.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let all =
            self.whens.iter().chain([&self.condition, &self.bound, &self.invariant]).flatten();
        all.flat_map(|it| {
            it.parts.iter().flat_map(|part| part.1.leaves()).chain([it.value, it.defined])
        })
    }
}

/// A body under construction.
pub struct Control<'a> {
    pub out: &'a mut Output,
    pub wiring: &'a Wiring<'a>,
    pub instances: &'a [InstanceState],
    pub tests: &'a FxHashMap<usize, Tests>,
    pub flow: Flow<'a>,
    pub body: Builder,
    /// The state that has been assigned.
    pub written: FxHashSet<Var>,
    /// The instance of each call so far.
    pub called: Vec<usize>,
    /// The variables of all pins, which unlike the state may have no value.
    pub is_pin: &'a FxHashSet<Var>,
}

impl Control<'_> {
    /// Adds a step, which the link or root at `place` asks for.
    pub fn step(&mut self, step: &Step, place: &Place) {
        let (&Step::Connector(index) | &Step::Aggregate(index, ..)) = step else {
            if let Step::Call(callee) = step {
                self.call(*callee, place);
            }
            return;
        };
        let (node, tests) = (&self.wiring.structure.nodes[index], &self.tests[&index]);
        self.flow.enter(index);
        match (step, node.kind) {
            (Step::Aggregate(_, child, next), _) => self.child(node, *child, next, vec![]),
            (_, ConnectorKind::Selector) => self.selector(node, tests),
            (_, ConnectorKind::Guard) => self.guard(node, tests),
            (_, ConnectorKind::Loop) => self.repeat(index, node, tests),
            _ => node
                .steps
                .iter()
                .enumerate()
                .for_each(|(child, it)| self.child(node, child, it, vec![])),
        }
        self.flow.leave();
    }

    pub fn child(&mut self, node: &Node<'_>, child: usize, step: &Step, values: Vec<Named>) {
        self.note(node, Some(child), values);
        self.flow.next_child();
        self.step(step, &link_place(node, child));
    }

    pub fn note(&mut self, node: &Node<'_>, child: Option<usize>, values: Vec<Named>) {
        let event = Event::Connector { name: node.name.to_owned(), child };
        self.body.note(event, Some(node.place.clone().into()), values);
    }

    fn call(&mut self, callee: Callee, place: &Place) {
        let Some((name, _, service)) = self.wiring.structure.service(callee) else { return };
        let (pins, state) = (&self.wiring.pins.calls[&callee], &self.instances[callee.instance]);
        let when = format!("`{name}` is called");
        let mut values = vec![];
        for pin in pins.inputs.values() {
            values.extend(self.flow.consume(self.out, &mut self.body, &pin.vars, place, &when));
        }
        let terms = self.out.terms();
        let copies = state.copies.iter().map(|(&var, &copy)| (var, terms.var(copy)));
        let inputs = variables(&service.ports.inputs).zip(values).chain(copies).collect();
        let mut outputs = state.copy_out(terms, &service.changes);
        self.written.extend(outputs.iter().map(|it| it.0));
        let results: Vec<_> =
            pins.outputs.values().flat_map(|pin| pin.vars.iter().copied()).collect();
        outputs.extend(
            results.iter().copied().zip(variables(&service.ports.outputs).map(|it| terms.var(it))),
        );
        let (instance, origin) = (Some(name.clone()), Some(place.clone().into()));
        self.body.call(Call {
            inputs,
            outputs,
            instance,
            origin,
            ..Call::plain(service.procedure)
        });
        self.called.push(callee.instance);
        self.flow.produced(self.out, &mut self.body, Source::Call(callee), &results);
    }

    /// The value of a test, which must be defined where `evaluated` holds; true without one.
    pub fn test(
        &mut self,
        name: &str,
        text: &Option<Text>,
        test: &Option<Lowered<Term>>,
        evaluated: Term,
    ) -> Term {
        let (Some(text), Some(test)) = (text, test) else { return Term::TRUE };
        self.needs_values(text, test);
        let defined = self.out.terms().implies(evaluated, test.defined);
        if defined != Term::TRUE {
            self.out.essential(
                &mut self.body,
                Clause { parts: test.parts.clone(), ..definedness(name, text, defined) },
            );
        }
        test.value
    }

    pub fn needs_values(&mut self, text: &Text, test: &Lowered<Term>) {
        let mut read = self.out.terms().variables_in([test.value, test.defined]);
        read.retain(|var| self.is_pin.contains(var));
        self.flow.read(self.out, &read, &text.place, "this is evaluated");
    }

    fn selector(&mut self, node: &Node<'_>, tests: &Tests) {
        let (mut undecided, mut truths) = (Term::TRUE, vec![]);
        for (child, (text, when)) in node.whens.iter().zip(&tests.whens).enumerate() {
            let truth = self.test(&format!("{}.{}", node.name, child + 1), text, when, undecided);
            let passed = self.out.terms().not(truth);
            undecided = self.out.terms().and(undecided, passed);
            truths.push(truth);
        }
        let mut seen = FxHashSet::default();
        let parts =
            tests.whens.iter().flatten().flat_map(|it| &it.parts).filter(|it| seen.insert(&it.0));
        let (text, some) =
            (format!("some branch of {} is true", node.name), self.out.terms().not(undecided));
        let complete = Clause::new(
            Kind::Contract,
            format!("complete:{}", node.name),
            text,
            node.place.clone(),
            some,
        );
        self.out.essential(
            &mut self.body,
            Clause { parts: parts.take(MAX_PARTS).cloned().collect(), ..complete },
        );

        let (join, before) = (self.body.block(), self.flow.set.len());
        let mut in_all: Option<IndexSet<Var>> = None;
        for (child, (step, truth)) in node.steps.iter().zip(truths).enumerate() {
            let otherwise = self.body.branch(truth);
            let is_fallback = child + 1 == node.steps.len() && truth == Term::TRUE;
            if !is_fallback {
                self.reachable(node, child, truth);
            }
            self.child(node, child, step, parts_of(&tests.whens[child]));
            self.body.finish(Exit::Goto(join), otherwise);
            let mut added = self.flow.set.split_off(before);
            added.retain(|var| in_all.as_ref().is_none_or(|so_far| so_far.contains(var)));
            in_all = Some(added);
        }
        self.body.finish(Exit::Halt, join);
        self.flow.set.extend(in_all.unwrap_or_default());
    }

    /// Checks that some run gets to a child, unless a constant `condition` has switched it off.
    pub fn reachable(&mut self, node: &Node<'_>, child: usize, condition: Term) {
        let (name, number) = (node.name, child + 1);
        let (name, text) = match node.kind {
            _ if condition == Term::FALSE => return,
            ConnectorKind::Selector => (
                format!("sanity:{name}.{number}"),
                format!("branch {number} of {name} can be taken"),
            ),
            _ => (format!("sanity:{name}"), format!("{name} can call its child")),
        };
        // A sanity goal fails, as it should, where it is reached.
        let goal = Clause::new(Kind::Sanity, name, text, link_place(node, child), Term::FALSE);
        self.body.push(Statement::Check(self.out.program.add_clause(goal)));
    }

    fn guard(&mut self, node: &Node<'_>, tests: &Tests) {
        let holds = self.test(node.name, &node.condition, &tests.condition, Term::TRUE);
        let (otherwise, join, before) =
            (self.body.branch(holds), self.body.block(), self.flow.set.len());
        self.reachable(node, 0, holds);
        node.steps
            .iter()
            .take(1)
            .for_each(|step| self.child(node, 0, step, parts_of(&tests.condition)));
        self.flow.set.truncate(before);
        self.body.finish(Exit::Goto(join), otherwise);
        self.note(node, None, parts_of(&tests.condition));
        self.body.enter(join);
    }
}

const MAX_PARTS: usize = 40;

fn link_place(node: &Node<'_>, child: usize) -> Place {
    node.place.child("children").child(child)
}

pub fn parts_of(test: &Option<Lowered<Term>>) -> Vec<Named> {
    test.iter().flat_map(|it| it.parts.clone()).collect()
}
