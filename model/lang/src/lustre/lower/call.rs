//! Inlines a node.

use tenon_core::term::Term;

use super::claims::Duty;
use super::clocks::{Rate, Rates, variable_rates};
use super::memory::Clock;
use super::scope::{Binding, ScopeId, declared_twice};
use super::{Context, Lowering, MAX_PARTS, Purity, Value, common, leaves, same_count};
use crate::lustre::tree::{Body, Call, Fallible, Node, Span, Variable};
use crate::syntax::did_you_mean;

/// Who answers for the inputs of a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// They are free within what the node assumes.
    Environment,
    /// What the node assumes is checked.
    Known,
}

impl<'a> Lowering<'a, '_> {
    /// The outputs of `call`, which steps only where `chosen` holds.
    pub(super) fn call(
        &mut self,
        call: &'a Call,
        chosen: Term,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        let (name, nodes, context) = (&call.callee, &self.tree.nodes, context.unguarded());
        let node = nodes.get(&name.text).ok_or_else(|| {
            name.span.fault(format!(
                "there is no node `{}`{}",
                name.text,
                did_you_mean(&name.text, nodes.keys())
            ))
        })?;
        if node.function && call.activate.is_none() {
            Self::needs_flow("a call", span, context)?;
        } else {
            Self::needs_time("a call of a node", span, context)?;
        }
        let rates = variable_rates(self.tree, node);
        if node.inputs.iter().chain(&node.outputs).any(|it| rate_in(&rates, it) != Rate::Base) {
            return Err(
                span.unsupported("a call of a node whose inputs or outputs are on slower clocks")
            );
        }
        let active = call.activate.map_or(Ok(chosen), |it| self.condition(it, context))?;
        let restart = call.restart.map_or(Ok(Term::FALSE), |it| self.condition(it, context))?;
        let clock = self.slower(context.clock, active);
        let restart = self.terms().and(clock.active, restart);
        let clock = Clock { reset: self.terms().or(clock.reset, restart), ..clock };

        let arguments = self.all_flows(&call.arguments, context)?;
        let scope = self.instantiate(name, &node.type_parameters, &call.types, context.scope)?;
        let inputs = self.pass(&node.inputs, arguments, scope, span)?;
        let position = self.sources.position(name.span);
        let instance = self.new_instance(
            format!("{}@{}:{}", name.text, position.line, position.column),
            span,
            context,
        )?;
        let inner = Context { instance, base: clock, clock, ..Context::new(scope, purity(node)) };
        let outputs = self.expand(node.name.span, name, |this| {
            this.inline(node, &inputs, &rates, Caller::Known, inner)
        })?;
        if node.body.is_none() && !node.function {
            self.apply_imported(node, context.instance, clock, &inputs, &outputs);
        }
        if call.activate.is_none() {
            return Ok(outputs);
        }
        let defaults = self.all_flows(&call.defaults, context)?;
        if !defaults.is_empty() {
            same_count(outputs.len(), defaults.len(), "default value", span)?;
        }
        let held = outputs.iter().enumerate();
        held.map(|(index, it)| self.hold(it, active, defaults.get(index), span, context)).collect()
    }

    pub(super) fn new_instance(
        &mut self,
        label: String,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<usize> {
        if self.instances.len() > MAX_PARTS {
            return Err(
                span.fault(format!("there are more than the limit of {MAX_PARTS} instances"))
            );
        }
        self.instances.push((context.instance, label));
        Ok(self.instances.len() - 1)
    }

    /// Binds `parameters` to `arguments`, and gives these with the parameters' shapes.
    pub(super) fn pass(
        &mut self,
        parameters: &'a [Variable],
        arguments: Vec<Value>,
        scope: ScopeId,
        span: Span,
    ) -> Fallible<Vec<Value>> {
        same_count(parameters.len(), arguments.len(), "argument", span)?;
        let mut passed = arguments;
        // A constant may give the length of another parameter.
        for constant in [true, false] {
            for (parameter, value) in
                parameters.iter().zip(&mut passed).filter(|it| it.0.constant == constant)
            {
                let shape = self.shape(parameter.ty, scope)?;
                common(&shape, &value.shape, span).map_err(|fault| {
                    span.fault(format!("for `{}`, {}", parameter.name.text, fault.message))
                })?;
                value.shape = shape;
                let binding = if constant {
                    Binding::Fixed(value.clone())
                } else {
                    Binding::Flow(value.clone(), Rate::Base)
                };
                self.bind(scope, &parameter.name, binding)?;
            }
        }
        Ok(passed)
    }

    /// Gives each of `variables` its signals. Their subranges are to be proved, so one that has
    /// no equation may leave them.
    pub(super) fn declare_variables(
        &mut self,
        variables: &'a [Variable],
        rates: &Rates<'a>,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        let (scope, instance) = (context.scope, self.instances[context.instance].1.clone());
        let dot = if instance.is_empty() { "" } else { "." };
        let declare = |variable: &'a Variable| {
            let (name, shape) = (&variable.name, self.shape(variable.ty, scope)?);
            let signal =
                self.signal(&format!("{instance}{dot}{}", name.text), shape.widened(), name.span)?;
            let value = Value { shape, ..signal };
            self.bind(scope, name, Binding::Flow(value.clone(), rate_in(rates, variable)))?;
            Ok(value)
        };
        variables.iter().map(declare).collect()
    }

    pub(super) fn constrain_variable(
        &mut self,
        variable: &'a Variable,
        duty: Duty,
        context: Context<'a>,
    ) -> Fallible<Term> {
        let (value, rate) = self.resolve(&variable.name, context.scope)?;
        let context = self.at_rate(rate.unwrap_or(Rate::Base), context)?;
        self.constrain(&variable.name, variable.ty, &value, duty, context)
    }

    /// Adds an instance of `node`, whose `inputs` are bound in `context`, and gives its outputs.
    pub(super) fn inline(
        &mut self,
        node: &'a Node,
        inputs: &[Value],
        rates: &Rates<'a>,
        caller: Caller,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        self.inlined.insert(&node.name.text);
        let outputs = self.declare_variables(&node.outputs, rates, context)?;
        let mut contract = self.contract(node, context)?;
        let (of_inputs, of_contract) = match caller {
            Caller::Environment => (Duty::Chosen(Term::TRUE), Duty::Assumed(Term::TRUE)),
            Caller::Known => (Duty::Checked(Term::TRUE), Duty::Checked(Term::TRUE)),
        };
        let mut assumed = vec![self.assume(&mut contract, of_contract)?];
        for input in &node.inputs {
            assumed.push(self.constrain_variable(input, of_inputs, context)?);
        }
        let premise = match (caller, self.terms().all(assumed)) {
            (Caller::Environment, _) => Term::TRUE,
            (_, now) if node.function => now,
            (_, now) => self.so_far(now, context.clock),
        };
        let mut own = outputs.clone();
        match &node.body {
            Some(body) => own.extend(self.body(body, &outputs, rates, context)?),
            None => self.leave_open(inputs, &outputs),
        }
        if node.function {
            self.apply_function(node, inputs, &own)?;
        }
        if context.instance == 0 {
            self.check_modes(&contract, premise, context);
        }
        contract.outputs.extend(node.outputs.iter().map(|it| (it, context)));
        self.guarantee(contract, premise)?;
        Ok(outputs)
    }

    /// Every output of a node without a body may depend on every input.
    fn leave_open(&mut self, inputs: &[Value], outputs: &[Value]) {
        for var in outputs.iter().flat_map(|it| self.vars(it)).collect::<Vec<_>>() {
            self.network.signals[&var].after = leaves(inputs);
        }
    }

    /// Adds the equations and claims of `body`, and gives its locals.
    fn body(
        &mut self,
        body: &'a Body,
        outputs: &[Value],
        rates: &Rates<'a>,
        outer: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        let names =
            body.constants.iter().map(|it| &it.name).chain(body.locals.iter().map(|it| &it.name));
        for name in names {
            if self.binding(&name.text, outer.scope).is_some_and(|it| it.1 == outer.scope) {
                return Err(declared_twice(name));
            }
        }
        let context = Context { scope: self.new_scope(outer.scope), ..outer };
        body.constants.iter().try_for_each(|it| self.bind_constant(context.scope, it))?;
        let locals = self.declare_variables(&body.locals, rates, context)?;
        let mut shown: Vec<_> = body.locals.iter().map(|it| &it.name).zip(locals.clone()).collect();
        for constant in &body.constants {
            shown.push((&constant.name, self.resolve(&constant.name, context.scope)?.0));
        }
        if context.instance == 0 {
            let shown: Vec<_> = shown.iter().map(|(name, it)| self.named(&name.text, it)).collect();
            self.shown.splice(..0, shown);
        }
        let own: Vec<_> = outputs.iter().chain(&locals).flat_map(|it| self.vars(it)).collect();
        self.define(&body.definitions, &own, context)?;
        body.assertions.iter().try_for_each(|it| self.assertion(it, context))?;
        body.properties.iter().try_for_each(|(claim, kind)| self.property(claim, kind, context))?;
        for local in &body.locals {
            self.constrain_variable(local, Duty::Checked(Term::TRUE), context)?;
        }
        Ok(locals)
    }
}

pub fn rate_in<'a>(rates: &Rates<'a>, variable: &Variable) -> Rate<'a> {
    rates.get(&*variable.name.text).copied().unwrap_or(Rate::Base)
}

pub fn purity(node: &Node) -> Purity {
    if node.function { Purity::Function } else { Purity::Node }
}
