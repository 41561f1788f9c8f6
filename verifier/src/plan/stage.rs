//! Closes a component into the program that the simulator runs: implementations wherever there
//! are any, with every contract looking on.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::network::Network;
use tenon_core::program::{
    Builder, CALLED, Call, Clause, ClauseId, Event, Kind, Procedure, ProcedureId, Sense, Standing,
    Statement,
};
use tenon_core::simulate::{
    Contract, Entry, Oracle, Play, Refusal, Role, Simulator, Stage, Stepper,
};
use tenon_core::system::{Component, Model, Operation};
use tenon_core::temporal::{Demand, Method, Temporal};

use super::link::{Linker, Policy};
use crate::reach::{self, Follow};

const POLICY: Policy = Policy::Monitored;

/// A run of the component `name` that has just started. A network with temporal contracts runs in
/// ticks, so that these are monitored, unless it is wanted `as_network`.
pub fn play(
    Model { program, components }: Model,
    (name, as_network): (&str, bool),
    chance: (u64, Option<Box<dyn Oracle>>),
) -> Result<Box<dyn Play>, Refusal> {
    let own = || components.iter().filter(|it| it.name == name);
    let network = own().find_map(|it| it.network.as_ref());
    let temporal = own().find_map(|it| it.temporal.as_ref());
    // The temporal contracts of a called design are a component of their own.
    let calls = temporal.iter().flat_map(|it| reach::body(&program, it.real.step));
    let called: Vec<_> = reach::callees(&Vec::from_iter(calls)).collect();
    let is_called =
        |it: &&Component| it.operations.first().is_some_and(|it| called.contains(&it.prepare));
    let ticked =
        components.iter().find(is_called).or_else(|| own().find(|it| it.network.is_none()));
    let mut staging = Staging::new(Linker::new(program, &components), &components);
    match (network, ticked) {
        (Some(network), _) if as_network || ticked.is_none() => {
            let (network, roots) = staging.linker.linked_network(network, POLICY);
            network.clauses().for_each(|it| staging.monitor(it, name, Role::Guarantee));
            staging.monitor_within(&roots);
            let contracts = staging.contracts.into_values().collect();
            Ok(Box::new(Simulator::new(staging.linker.program, network, contracts, chance)?))
        }
        (_, Some(component)) => {
            Ok(Box::new(Stepper::new(staging.stage(component, temporal, network), chance)?))
        }
        _ => Err(Refusal(format!("there is nothing named {name} to simulate"))),
    }
}

struct Staging<'a> {
    linker: Linker<'a>,
    components: &'a [Component],
    /// Who states the contracts of operations, and the invariants.
    owners: FxHashMap<ClauseId, String>,
    contracts: IndexMap<ClauseId, Contract>,
    fairness: Vec<Contract>,
}

impl<'a> Staging<'a> {
    fn new(linker: Linker<'a>, components: &'a [Component]) -> Self {
        let mut owners = FxHashMap::default();
        for component in components {
            owners.extend(component.invariants.iter().map(|&it| (it, component.name.clone())));
            for &Operation { procedure, .. } in &component.operations {
                let names = [&*component.name, &linker.program[procedure].name];
                let owner = Vec::from_iter(names.into_iter().filter(|it| !it.is_empty())).join(".");
                owners.extend(linker.promises(procedure).into_iter().map(|it| (it, owner.clone())));
            }
        }
        Self { linker, components, owners, contracts: IndexMap::new(), fairness: vec![] }
    }

    fn monitor(&mut self, clause: ClauseId, owner: &str, role: Role) {
        let contract =
            Contract { clause, owner: owner.to_owned(), role, given: vec![], closed: None };
        self.contracts.entry(clause).or_insert(contract);
    }

    /// Monitors what `roots` check, and what their own sources assume.
    fn monitor_within(&mut self, roots: &[ProcedureId]) {
        let program = &self.linker.program;
        let bodies = || roots.iter().flat_map(|&it| reach::body(program, it));
        let all = reach::blocks(program, bodies(), Follow::All);
        let calls = reach::statements(&all).flat_map(|it| match it {
            Statement::Call(call) => &call.preconditions[..],
            _ => &[],
        });
        let preconditions: FxHashSet<_> = calls.copied().collect();
        let role =
            |it| if preconditions.contains(&it) { Role::Obligation } else { Role::Guarantee };
        let checks = reach::checks(&all).into_iter().map(|it| (it, role(it)));
        let checks: Vec<_> = checks.filter(|it| program[it.0].kind != Kind::Sanity).collect();
        for (clause, role) in checks {
            self.monitor(clause, &self.owners.get(&clause).cloned().unwrap_or_default(), role);
        }
    }

    fn procedure(&mut self, name: &str, body: Builder) -> ProcedureId {
        self.linker.program.add_procedure(Procedure::with_body(name, body.graph))
    }

    fn stage(
        mut self,
        component: &Component,
        temporal: Option<&Temporal>,
        network: Option<&Network>,
    ) -> Stage {
        let mut setup = match temporal {
            Some(temporal) if !temporal.is_called => {
                let mut body = Builder::default();
                body.call(Call::plain(self.linker.link(temporal.real.setup, POLICY)));
                body
            }
            _ => self.linker.initial_state(component, POLICY),
        };
        // Every run has a first step to show.
        if component.shown_state.is_empty() && temporal.is_none_or(|it| it.is_called) {
            setup.note(Event::Start, None, vec![]);
        }
        self.linker.checked_invariants(component).for_each(|it| setup.push(Statement::Check(it)));
        let setup = self.procedure("set up", setup);
        let step = match (temporal, component.exact_step.or(component.step)) {
            (Some(temporal), _) => Some(self.watched_step(component, temporal, network)),
            (None, step) => step.map(|it| self.linker.link(it, POLICY)),
        };
        let mut entries: Vec<_> =
            (0..component.operations.len()).map(|at| self.entry(component, at, step)).collect();
        if let Some(step) = step.filter(|_| entries.is_empty()) {
            self.monitor_assumptions(step);
            entries.push(Entry::step(&self.linker.program, step));
        }
        self.monitor_within(&Vec::from_iter(entries.iter().map(|it| it.procedure).chain([setup])));
        let deadlock = network.map(|it| it.deadlock);
        deadlock.into_iter().for_each(|it| self.monitor(it, &component.name, Role::Guarantee));
        let (program, contracts) = (self.linker.program, self.contracts.into_values().collect());
        Stage { program, setup, entries, contracts, fairness: self.fairness, deadlock }
    }

    /// Monitors what Verilog and Lustre assume in `step`.
    fn monitor_assumptions(&mut self, step: ProcedureId) {
        let program = &self.linker.program;
        let given = reach::given(&reach::blocks(program, reach::body(program, step), Follow::Own));
        let premises = self.fairness.iter().chain(self.contracts.values());
        let own: FxHashSet<_> =
            premises.flat_map(|it| it.given.iter().chain([&it.clause])).collect();
        let is_open = |it: &ClauseId| program[*it].standing == Standing::Open && !own.contains(it);
        for clause in Vec::from_iter(given.into_iter().filter(is_open)) {
            self.monitor(clause, "", Role::Assumption);
        }
    }

    /// The operation at `at`. With temporal contracts, it is called within their `step`.
    fn entry(&mut self, component: &Component, at: usize, step: Option<ProcedureId>) -> Entry {
        let operation = &component.operations[at];
        let prepare = self.linker.link(operation.prepare, POLICY);
        let program = &self.linker.program;
        let inputs = Entry::inputs(program, prepare, &operation.inputs);
        let Procedure { name, specification, .. } = &program[operation.procedure];
        let (name, requires) = (name.clone(), specification.requires.clone());
        if let Some(procedure) = step {
            let way = (0..=at).map(|it| (CALLED.to_owned(), (it == at).to_string())).collect();
            return Entry { name, procedure, way, requires, inputs };
        }
        let mut body = Builder::default();
        self.linker.prepare(&mut body, operation, POLICY);
        body.call(Call::plain(self.linker.entry(component, operation, POLICY)));
        Entry { procedure: self.procedure(&name, body), name, way: vec![], requires, inputs }
    }

    /// A real step of `temporal`, and then the monitors of `component` and of the parts in it.
    fn watched_step(
        &mut self,
        component: &Component,
        temporal: &Temporal,
        network: Option<&Network>,
    ) -> ProcedureId {
        let mut body = Builder::default();
        body.call(Call::plain(self.linker.link(temporal.real.step, POLICY)));
        let prefix = format!("{}.", component.name);
        let parts = self.components.iter().filter(|it| it.name.starts_with(&prefix));
        let parts = parts.filter_map(|it| it.temporal.as_ref().filter(|it| !it.is_called));
        let goals = parts
            .flat_map(|part| part.goals.iter().map(|it| (&part.watches[it.0], Role::Guarantee)));
        let role = |(at, method): &(usize, Method)| {
            let is_of_instance =
                temporal.is_called && temporal.watches[*at].owner != temporal.owner;
            if is_of_instance || matches!(method, Method::FromOthers | Method::AtCalls) {
                Role::Obligation
            } else {
                Role::Guarantee
            }
        };
        let own = temporal.goals.iter().map(|it| (&temporal.watches[it.0], role(it)));
        let promised = temporal.premises.iter().map(|&it| (&temporal.watches[it], Role::Guarantee));
        let goals = goals.chain(promised.filter(|_| temporal.is_called));
        let assumed =
            temporal.environment.iter().map(|&it| (&temporal.watches[it], Role::Assumption));
        let (mut known, mut moves) = (FxHashSet::default(), IndexMap::new());
        for (watch, role) in assumed.chain(own).chain(goals).filter(|it| known.insert(it.0.clause))
        {
            let (program, clause) = (&mut self.linker.program, watch.clause);
            let (condition, given) = match &watch.demand {
                Demand::Safe(holds) => (*holds, &[][..]),
                Demand::Reach(wanted) => (program.terms.not(*wanted), &[][..]),
                Demand::Live { given, then } => (*then, &given[..]),
            };
            let standing =
                if role == Role::Assumption { Standing::Open } else { program[clause].standing };
            program[clause] = Clause { condition, standing, ..program[clause].clone() };
            let premise = |&condition| {
                let premise = program.add_clause(program[clause].clone());
                body.push(Statement::Fair(premise, condition));
                premise
            };
            let given = given.iter().map(premise).collect();
            body.push(match (role, program[clause].sense) {
                (Role::Assumption, Sense::Recurring) => Statement::Fair(clause, condition),
                (Role::Assumption, _) => Statement::Given(clause, condition),
                _ => Statement::Check(clause),
            });
            moves.extend(watch.moves.iter().copied());
            let is_register = |var: &_| watch.moves.iter().any(|it| it.0 == *var);
            let closed = program
                .terms
                .variables_in([condition])
                .iter()
                .all(is_register)
                .then_some(condition);
            let contract = Contract { clause, owner: watch.owner.clone(), role, given, closed };
            match watch.owner.is_empty() {
                true => self.fairness.push(contract),
                false => drop(self.contracts.insert(clause, contract)),
            }
        }
        network
            .iter()
            .flat_map(|it| &it.invariants)
            .for_each(|&it| body.push(Statement::Check(it)));
        body.push(Statement::Assign(moves.into_iter().collect()));
        self.procedure("step", body)
    }
}
