//! The node that is lowered for its own sake: as a component, or as part of another.

use rustc_hash::FxHashSet;
use tenon_core::program::{Event, Graph, Note, Procedure, ProcedureId, Statement};
use tenon_core::system::Component;
use tenon_core::term::Term;

use super::call::{Caller, purity, rate_in};
use super::clocks::{Rates, variable_rates};
use super::functions::Narrowing;
use super::scope::{Binding, ScopeId, TypeArgument};
use super::{Context, Lowering, Value};
use crate::lustre::tree::{Fallible, Node, Variable};
use crate::lustre::{Lowered, Parameter, Port, Shape};

impl<'a> Lowering<'a, '_> {
    /// The inputs and the outputs of `node`.
    pub fn header(mut self, node: &'a Node) -> Fallible<(Vec<Parameter>, Vec<Parameter>)> {
        let (scope, _) = self.free_inputs(node, &Rates::default(), Caller::Environment)?;
        let mut describe = |variables: &'a [Variable]| -> Fallible<Vec<Parameter>> {
            let parameter = |it: &'a Variable| {
                let (name, position) = (it.name.text.clone(), self.sources.position(it.name.span));
                Ok(Parameter {
                    name,
                    shape: self.shape(it.ty, scope)?,
                    constant: it.constant,
                    position,
                })
            };
            variables.iter().map(parameter).collect()
        };
        Ok((describe(&node.inputs)?, describe(&node.outputs)?))
    }

    /// Whether `node` has checks, which does not depend on the lengths of its arrays.
    pub fn has_checks(mut self, node: &'a Node) -> Fallible<bool> {
        self.trial_length = Some(1);
        Ok(!self.root(node, Caller::Environment)?.0.checks.is_empty())
    }

    /// `node` for a caller that sets its inputs.
    pub fn embedded(mut self, node: &'a Node) -> Fallible<Lowered> {
        let (lowered, narrowings) = self.root(node, Caller::Known)?;
        match narrowings.first() {
            Some(it) => {
                Err(it.span.unsupported("in a project, a function over numbers that has no body"))
            }
            None => Ok(lowered),
        }
    }

    /// `node` as a component that runs by itself, and the names of the nodes that it inlines.
    pub fn component(mut self, node: &'a Node) -> Fallible<(Component, FxHashSet<&'a str>)> {
        let (lowered, narrowings) = self.root(node, Caller::Environment)?;
        let origin = Some(self.sources.position(node.name.span).into());
        let note = Note { event: Event::Tick, origin, values: lowered.signals(), takers: vec![] };
        let note = Statement::Note(Box::new(note));
        let mut exact = std::mem::take(&mut self.twins.agreements);
        exact.extend(narrowings.iter().map(|it| it.condition));
        let exact_step = (!exact.is_empty()).then(|| {
            let narrowed = exact.into_iter().map(Statement::Assume);
            self.procedure("step", node, lowered.tick(narrowed.chain([note.clone()])))
        });
        let component = Component {
            name: node.name.text.clone(),
            step: Some(self.procedure("step", node, lowered.tick([note]))),
            exact_step,
            initialise: Some(self.procedure("initialise", node, lowered.initialise)),
            state: lowered.state,
            ..Component::default()
        };
        Ok((component, self.inlined))
    }

    fn procedure(&mut self, name: &str, node: &Node, statements: Vec<Statement>) -> ProcedureId {
        let origin = Some(self.sources.position(node.name.span).into());
        self.program.add_procedure(Procedure {
            origin,
            ..Procedure::with_body(name, Graph::straight(statements))
        })
    }

    /// A scope for `node` in which the inputs are free and the type parameters abstract.
    fn free_inputs(
        &mut self,
        node: &'a Node,
        rates: &Rates<'a>,
        caller: Caller,
    ) -> Fallible<(ScopeId, Vec<Value>)> {
        let scope = self.new_scope(ScopeId::GLOBAL);
        for parameter in &node.type_parameters {
            let argument = TypeArgument {
                shape: Shape::Abstract(parameter.text.as_str().into()),
                written: None,
            };
            self.scope_mut(scope).types.insert(&parameter.text, argument);
        }
        // A constant may occur in the type of another input.
        let mut in_order: Vec<_> = node.inputs.iter().enumerate().collect();
        in_order.sort_by_key(|it| !it.1.constant);
        let mut inputs = vec![];
        for (index, input @ Variable { name, constant, .. }) in in_order {
            let shape = self.shape(input.ty, scope)?;
            let port = match caller {
                Caller::Known => {
                    let vars = self.declare(&name.text, &shape, name.span)?;
                    self.read(shape, &vars)
                }
                Caller::Environment if *constant => self.rigid(&name.text, shape, name.span)?,
                Caller::Environment => self.signal(&name.text, shape, name.span)?,
            };
            let binding = match caller {
                _ if !constant => Binding::Flow(port.clone(), rate_in(rates, input)),
                Caller::Environment => Binding::Fixed(port.clone()),
                Caller::Known => {
                    let context = Context::new(scope, purity(node));
                    let first = self.first(context.clock);
                    Binding::Fixed(self.hold(&port, first, Some(&port), name.span, context)?)
                }
            };
            self.bind(scope, name, binding)?;
            inputs.push((index, port));
        }
        inputs.sort_by_key(|it| it.0);
        Ok((scope, inputs.into_iter().map(|it| it.1).collect()))
    }

    fn root(&mut self, node: &'a Node, caller: Caller) -> Fallible<(Lowered, Vec<Narrowing>)> {
        let rates = variable_rates(self.tree, node);
        let (scope, inputs) = self.free_inputs(node, &rates, caller)?;
        let context = Context::new(scope, purity(node));
        let outputs = self.expand(node.name.span, &node.name, |this| {
            this.inline(node, &inputs, &rates, caller, context)
        })?;
        let narrowings = self.finish_functions()?;
        let (inputs, outputs) =
            (self.ports(&node.inputs, inputs), self.ports(&node.outputs, outputs));
        let mut shown = std::mem::take(&mut self.shown);
        let mut seen = FxHashSet::default();
        shown.retain(|(name, data)| seen.insert((name.clone(), data.leaves())));

        let network = &self.network;
        let mut roots: Vec<Term> =
            inputs.iter().chain(&outputs).flat_map(|it| it.data.leaves()).collect();
        roots.extend(shown.iter().flat_map(|it| it.1.leaves()));
        roots.extend(network.assumptions.iter().map(|it| it.1));
        roots.extend(&self.twins.agreements);
        roots.extend(narrowings.iter().map(|it| it.condition));
        for clause in network.checks.iter().map(|&it| &self.program[it]) {
            roots.extend([clause.condition, clause.trigger]);
            roots.extend(clause.parts.iter().flat_map(|it| it.1.leaves()));
        }
        let schedule = network.schedule(&self.program.terms, roots)?;
        let assume = network.assumptions.iter().map(|&(clause, condition)| {
            clause
                .map_or(Statement::Assume(condition), |clause| Statement::Given(clause, condition))
        });
        let lowered = Lowered {
            inputs,
            outputs,
            shown,
            state: schedule.state,
            initialise: schedule.initialise,
            compute: schedule.compute,
            assume: assume.collect(),
            checks: network.checks.clone(),
            expected: network.expected.clone(),
            advance: schedule.advance,
        };
        Ok((lowered, narrowings))
    }

    fn ports(&mut self, variables: &[Variable], values: Vec<Value>) -> Vec<Port> {
        let port = |(variable, value): (&Variable, Value)| {
            let (name, data) = self.named(&variable.name.text, &value);
            Port { name, data, vars: self.vars(&value), shape: value.shape }
        };
        variables.iter().zip(values).map(port).collect()
    }
}
