//! Assumptions, guarantees and modes, with the contracts that they import.

use tenon_core::program::{Clause, Kind};
use tenon_core::term::Term;

use super::claims::Duty;
use super::clocks::Rates;
use super::scope::{ScopeId, declared_twice};
use super::{Context, Lowering, Value, same_count};
use crate::lustre::Shape;
use crate::lustre::tree::{Call, Claim, ContractItem, ExprId, Fallible, Name, Node, Variable};
use crate::syntax::did_you_mean;

/// The clauses of a contract and of all that it imports.
#[derive(Default)]
pub struct Contract<'a> {
    pub assumptions: Vec<(Clause, Context<'a>)>,
    pub guarantees: Vec<(Clause, Context<'a>)>,
    /// The variables whose types are assumptions, and those whose types are guarantees.
    pub inputs: Vec<(&'a Variable, Context<'a>)>,
    pub outputs: Vec<(&'a Variable, Context<'a>)>,
    /// Each mode, with whether it is active.
    pub modes: Vec<(&'a Name, Term, Context<'a>)>,
    /// Whether the guarantees are to be checked, because there is a body.
    pub checked: bool,
}

impl<'a> Lowering<'a, '_> {
    /// The contract of `node`, whose inputs and outputs are in the scope of `context`.
    pub(super) fn contract(
        &mut self,
        node: &'a Node,
        context: Context<'a>,
    ) -> Fallible<Contract<'a>> {
        let mut contract = Contract { checked: node.body.is_some(), ..Contract::default() };
        let scope = self.new_scope(context.scope);
        self.declare_modes(&node.contract, scope)?;
        self.gather(&node.contract, Context { scope, ..context }, &mut contract)?;
        Ok(contract)
    }

    /// States the assumptions as `duty` says, and gives whether they have always held.
    pub(super) fn assume(&mut self, contract: &mut Contract<'a>, duty: Duty) -> Fallible<Term> {
        let mut all = vec![];
        for (variable, context) in std::mem::take(&mut contract.inputs) {
            all.push(self.constrain_variable(variable, duty, context)?);
        }
        for (clause, context) in std::mem::take(&mut contract.assumptions) {
            all.push(clause.condition);
            self.state(clause, duty, context);
            if context.instance == 0 && matches!(duty, Duty::Checked(_)) {
                self.network.expected.extend(self.network.checks.last());
            }
        }
        Ok(self.terms().all(all))
    }

    /// States the guarantees, for the steps where `premise` holds. A range that is checked does
    /// not wait for the premise, since a value outside it is a fault whoever is to blame.
    pub(super) fn guarantee(&mut self, contract: Contract<'a>, premise: Term) -> Fallible<()> {
        let (of_types, of_clauses) = match contract.checked {
            true => (Duty::Checked(Term::TRUE), Duty::Checked(premise)),
            false => (Duty::Assumed(premise), Duty::Assumed(premise)),
        };
        for (clause, context) in contract.guarantees {
            self.state(clause, of_clauses, context);
        }
        (contract.outputs.into_iter())
            .try_for_each(|(it, context)| self.constrain_variable(it, of_types, context).map(drop))
    }

    /// Checks, as Kind 2 does, that some mode is active in each step, and each mode in some run.
    pub(super) fn check_modes(
        &mut self,
        contract: &Contract<'a>,
        premise: Term,
        context: Context<'a>,
    ) {
        let Some((first, ..)) = contract.modes.first() else { return };
        let some = self.terms().any(contract.modes.iter().map(|it| it.1));
        let clause = self.clause(Kind::Contract, "", Some("modes"), first.span, some);
        let text = "some mode is active".to_owned();
        self.state(Clause { text, ..clause }, Duty::Checked(premise), context);
        for &(name, active, context) in &contract.modes {
            let label = format!("mode:{}", name.text);
            let clause = self.clause(Kind::Contract, "", Some(&label), name.span, active);
            self.reachable(clause, Term::TRUE, context);
        }
    }

    /// Any item may refer to any mode, so all of them have their signals before one is evaluated.
    fn declare_modes(&mut self, items: &'a [ContractItem], scope: ScopeId) -> Fallible<()> {
        for item in items {
            match item {
                ContractItem::Mode { name, .. } => {
                    let active =
                        self.signal(&format!("::{}", name.text), Shape::Bool, name.span)?;
                    if self.scope_mut(scope).modes.insert(&name.text, active).is_some() {
                        return Err(declared_twice(name));
                    }
                }
                ContractItem::Import(call, _) => {
                    let imported = self.imported(&call.callee)?;
                    self.spend(20, call.callee.span)?;
                    let inner = self.new_scope(ScopeId::GLOBAL);
                    self.scope_mut(scope).imports.push((&call.callee.text, inner));
                    self.expand(imported.name.span, &call.callee, |this| {
                        this.declare_modes(&imported.contract, inner)
                    })?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn imported(&self, name: &Name) -> Fallible<&'a Node> {
        let contracts = &self.tree.contracts;
        contracts.get(&name.text).ok_or_else(|| {
            name.span.fault(format!(
                "there is no contract `{}`{}",
                name.text,
                did_you_mean(&name.text, contracts.keys())
            ))
        })
    }

    fn gather(
        &mut self,
        items: &'a [ContractItem],
        context: Context<'a>,
        all: &mut Contract<'a>,
    ) -> Fallible<()> {
        for item in items {
            if let ContractItem::Constant(constant) = item {
                self.bind_constant(context.scope, constant)?;
            }
        }
        let mut own = vec![];
        for item in items {
            if let ContractItem::Ghosts(variables, _) = item {
                let values = self.declare_variables(variables, &Rates::default(), context)?;
                own.extend(values.iter().flat_map(|it| self.vars(it)));
                all.outputs.extend(variables.iter().map(|it| (it, context)));
            }
        }
        let mut imports = self.scope(context.scope).imports.clone().into_iter();
        for item in items {
            match item {
                ContractItem::Constant(constant) => {
                    _ = self.resolve(&constant.name, context.scope)?
                }
                ContractItem::Ghosts(_, equation) => {
                    self.define(std::slice::from_ref(equation), &own, context)?
                }
                ContractItem::Assume(claim) => {
                    all.assumptions.push(self.claim(Kind::Contract, "assume", claim, context)?)
                }
                ContractItem::Guarantee(claim) => {
                    all.guarantees.push(self.promise("guarantee", claim, all.checked, context)?)
                }
                ContractItem::Mode { name, requires, ensures } => {
                    self.gather_mode(name, requires, ensures, context, all)?
                }
                ContractItem::Import(call, outputs) => {
                    if let Some((_, inner)) = imports.next() {
                        self.gather_import(call, outputs, inner, context, all)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn promise(
        &mut self,
        word: &str,
        claim: &'a Claim,
        checked: bool,
        context: Context<'a>,
    ) -> Fallible<(Clause, Context<'a>)> {
        let work = |this: &mut Self| this.claim(Kind::Contract, word, claim, context);
        if checked { self.with_witnesses(claim.expr, true, work) } else { work(self) }
    }

    fn gather_mode(
        &mut self,
        name: &'a Name,
        requires: &'a [Claim],
        ensures: &'a [Claim],
        context: Context<'a>,
        all: &mut Contract<'a>,
    ) -> Fallible<()> {
        let conditions: Vec<_> =
            requires.iter().map(|it| self.condition(it.expr, context)).collect::<Fallible<_>>()?;
        let signal: Value = self.scope(context.scope).modes[&*name.text].clone();
        let (active, var) = (signal.leaves[0], self.vars(&signal)[0]);
        self.network.signals[&var].definition = Some(self.terms().all(conditions));
        all.modes.push((name, active, context));
        for claim in ensures {
            let (mut clause, context) = self.promise("ensure", claim, all.checked, context)?;
            clause.name = format!("{}.{}", name.text, clause.name);
            clause.text = format!("in mode {}: {}", name.text, clause.text);
            (clause.trigger, clause.condition) =
                (active, self.terms().implies(active, clause.condition));
            all.guarantees.push((clause, context));
        }
        Ok(())
    }

    fn gather_import(
        &mut self,
        call: &'a Call,
        outputs: &'a [ExprId],
        scope: ScopeId,
        context: Context<'a>,
        all: &mut Contract<'a>,
    ) -> Fallible<()> {
        let (imported, span) = (self.imported(&call.callee)?, call.callee.span);
        let typed =
            self.instantiate(&call.callee, &imported.type_parameters, &call.types, context.scope)?;
        self.scope_mut(scope).types = self.scope(typed).types.clone();
        let (inputs, outputs) =
            (self.all_flows(&call.arguments, context)?, self.all_flows(outputs, context)?);
        same_count(imported.outputs.len(), outputs.len(), "output", span)?;
        self.pass(&imported.inputs, inputs, scope, span)?;
        self.pass(&imported.outputs, outputs, scope, span)?;
        let instance = self.new_instance(call.callee.text.clone(), span, context)?;
        let inner = Context { scope, instance, ..context };
        all.inputs.extend(imported.inputs.iter().map(|it| (it, inner)));
        all.outputs.extend(imported.outputs.iter().map(|it| (it, inner)));
        self.expand(imported.name.span, &call.callee, |this| {
            this.gather(&imported.contract, inner, all)
        })
    }
}
