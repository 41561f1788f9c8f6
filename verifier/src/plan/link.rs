//! Resolves each call to a contract or to a body, by making a copy of the program for each policy.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{
    Builder, Call, Clause, ClauseId, Event, Exit, Graph, Procedure, ProcedureId, Program, Standing,
    Statement,
};
use tenon_core::source::Origin;
use tenon_core::system::{Component, Operation};
use tenon_core::term::{Term, Var};

use super::loops;
use crate::reach::{self, Follow};

/// What the copy of a procedure is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// Instances are their contracts, and loops their invariants.
    Proof,
    /// Everything runs as implemented.
    Real,
    /// As `Real`, for code whose checks belong to another claim.
    Unchecked,
    /// As `Real`, and each operation checks its own contracts too, for the simulator.
    Monitored,
}

/// Adds resolved copies of procedures to a program.
pub struct Linker<'a> {
    /// The program so far.
    pub program: Program,
    /// The copies that allow runs which no implementation has.
    pub inexact: FxHashSet<ProcedureId>,
    operations: FxHashMap<ProcedureId, (&'a Component, &'a Operation)>,
    copies: FxHashMap<(ProcedureId, Policy), ProcedureId>,
    entries: FxHashMap<(ProcedureId, Policy), ProcedureId>,
    unfilled: Vec<(ProcedureId, Policy)>,
    /// The preconditions of each call, by procedure, block and position.
    sites: FxHashMap<(ProcedureId, usize, usize), Vec<ClauseId>>,
    called: FxHashSet<ProcedureId>,
}

impl<'a> Linker<'a> {
    /// A linker for the program of `components`.
    pub fn new(program: Program, components: &'a [Component]) -> Self {
        let operations = components.iter().flat_map(|component| {
            component.operations.iter().map(move |it| (it.procedure, (component, it)))
        });
        Self {
            program,
            inexact: FxHashSet::default(),
            operations: operations.collect(),
            copies: FxHashMap::default(),
            entries: FxHashMap::default(),
            unfilled: vec![],
            sites: FxHashMap::default(),
            called: FxHashSet::default(),
        }
    }

    /// The program without its original bodies, and the procedures whose callers are checked.
    pub fn finish(mut self) -> (Program, FxHashSet<ProcedureId>) {
        for &(original, _) in self.copies.keys() {
            self.program[original].body = None;
        }
        (self.program, self.called)
    }

    /// The copy of `procedure`, with copies of all that it calls.
    pub fn link(&mut self, procedure: ProcedureId, policy: Policy) -> ProcedureId {
        // Resolving an instance's call links its operation in turn, which must not finish ours.
        let outer = std::mem::take(&mut self.unfilled);
        let linked = self.copy_of(procedure, policy);
        let mut filled = vec![];
        while let Some((original, policy)) = self.unfilled.pop() {
            let copy = self.copies[&(original, policy)];
            self.program[copy].body = self.resolved_body(original, policy);
            filled.extend((policy == Policy::Proof).then_some(copy));
        }
        for copy in filled {
            if loops::cut(&mut self.program, copy) {
                self.inexact.insert(copy);
            }
        }
        self.unfilled = outer;
        linked
    }

    /// What a caller of `operation` runs.
    pub fn entry(
        &mut self,
        component: &Component,
        operation: &Operation,
        policy: Policy,
    ) -> ProcedureId {
        if let Some(&entry) = self.entries.get(&(operation.procedure, policy)) {
            return entry;
        }
        let is_abstract = self.program[operation.procedure].body.is_none();
        let by_contract = policy == Policy::Proof && !operation.transparent;
        let mut body = Builder::default();
        self.begin(&mut body, operation);
        if policy == Policy::Proof {
            self.assume_invariants(&mut body, component, |_| true);
        }
        if is_abstract || by_contract {
            self.follow_contract(&mut body, operation);
        } else {
            body.call(Call::plain(self.link(operation.procedure, policy)));
            let ensures = self.program[operation.procedure].specification.ensures.clone();
            let open =
                ensures.into_iter().filter(|&it| self.program[it].standing == Standing::Open);
            open.for_each(|it| body.push(Statement::Given(it, self.program[it].condition)));
        }
        if is_abstract || policy == Policy::Proof {
            self.assume_invariants(&mut body, component, |_| true);
        }
        self.end(&mut body, component, operation);
        if policy == Policy::Monitored && !is_abstract {
            self.check_contracts(&mut body, component, operation);
        }
        let entry = self.program.add_procedure(Procedure::with_body("entry", body.graph));
        if policy == Policy::Proof {
            self.inexact.insert(entry);
        }
        self.entries.insert((operation.procedure, policy), entry);
        entry
    }

    /// [`Self::entry`], with the monitors that an instance has, for a call with these `outputs`.
    fn monitored_entry(
        &mut self,
        (component, operation): (&Component, &Operation),
        policy: Policy,
        outputs: &[(Var, Term)],
    ) -> ProcedureId {
        let entry = self.entry(component, operation, policy);
        let Some([before, after]) = operation.monitoring.clone() else { return entry };
        let mut body = Builder::default();
        before.into_iter().for_each(|it| body.push(it));
        // The caller learns of a broken assumption even if the call never returns.
        let set = reach::written(&Vec::from_iter(&body.graph.blocks));
        let is_set = |it: &&(Var, Term)| {
            self.program.terms.variable_of(it.1).is_some_and(|it| set.contains(&it))
        };
        body.push(Statement::Assign(outputs.iter().filter(is_set).copied().collect()));
        body.call(Call::plain(entry));
        after.into_iter().for_each(|it| body.push(it));
        let monitored = self.program.add_procedure(Procedure::with_body("entry", body.graph));
        if self.inexact.contains(&entry) {
            self.inexact.insert(monitored);
        }
        monitored
    }

    /// Notes the call, and takes the snapshots.
    pub fn begin(&self, body: &mut Builder, operation: &Operation) {
        let procedure = &self.program[operation.procedure];
        let call = Event::Call(procedure.name.clone());
        body.note(call, procedure.origin.clone(), operation.inputs.clone());
        self.snapshots(operation.procedure).for_each(|statement| body.push(statement));
    }

    /// Checks what `operation` promises, and the invariants of its `component`.
    pub fn check_contracts(
        &self,
        body: &mut Builder,
        component: &Component,
        operation: &Operation,
    ) {
        let promises = self.promises(operation.procedure).into_iter();
        promises
            .chain(self.checked_invariants(component))
            .for_each(|it| body.push(Statement::Check(it)));
    }

    /// Notes the return.
    pub fn end(&self, body: &mut Builder, component: &Component, operation: &Operation) {
        let procedure = &self.program[operation.procedure];
        let values = [&operation.outputs[..], &component.shown_state].concat();
        body.note(Event::Return(procedure.name.clone()), procedure.origin.clone(), values);
    }

    /// Assumes those invariants of `component` and of its instances whose standing is `wanted`.
    pub fn assume_invariants(
        &self,
        body: &mut Builder,
        component: &Component,
        wanted: fn(Standing) -> bool,
    ) {
        let own = component.invariants.iter().map(|&it| (it, self.program[it].condition));
        for (clause, condition) in own.chain(component.inherited.iter().copied()) {
            if wanted(self.program[clause].standing) {
                body.push(Statement::Given(clause, condition));
            }
        }
    }

    /// Does anything that the contracts of `operation` allow.
    pub fn follow_contract(&mut self, body: &mut Builder, operation: &Operation) {
        let specification = self.program[operation.procedure].specification.clone();
        let implementation = self.link(operation.procedure, Policy::Proof);
        let inside =
            reach::blocks(&self.program, reach::body(&self.program, implementation), Follow::All);
        let supports = reach::supports(&self.program, &inside);
        supports.iter().chain(&specification.frame).for_each(|&it| body.push(Statement::Rely(it)));
        specification.writes.iter().for_each(|&var| body.push(Statement::Havoc(var)));
        loops::elapse(&mut self.program).into_iter().for_each(|statement| body.push(statement));
        for clause in specification.ensures {
            body.push(Statement::Given(clause, self.program[clause].condition));
        }
    }

    /// The checks of a procedure's own promises, to run at its return.
    pub fn promises(&self, procedure: ProcedureId) -> Vec<ClauseId> {
        let specification = &self.program[procedure].specification;
        let clauses = specification.ensures.iter().chain(&specification.frame).copied();
        clauses.filter(|&clause| self.program[clause].standing != Standing::Open).collect()
    }

    fn snapshots(&self, procedure: ProcedureId) -> impl Iterator<Item = Statement> {
        let specification = &self.program[procedure].specification;
        let universals = specification.universals.iter().map(|&var| Statement::Havoc(var));
        universals.chain(specification.snapshots.iter().map(|&it| Statement::Assign(vec![it])))
    }

    fn copy_of(&mut self, procedure: ProcedureId, policy: Policy) -> ProcedureId {
        *self.copies.entry((procedure, policy)).or_insert_with(|| {
            let original = &self.program[procedure];
            let specification = &original.specification;
            let snapshots = specification.snapshots.iter().map(|&(var, _)| var);
            let locals =
                original.locals.iter().chain(&specification.universals).copied().chain(snapshots);
            let copy = Procedure { locals: locals.collect(), ..Procedure::new(&original.name) };
            self.unfilled.push((procedure, policy));
            self.program.add_procedure(copy)
        })
    }

    fn resolved_body(&mut self, original: ProcedureId, policy: Policy) -> Option<Graph> {
        let mut graph = self.program[original].body.clone()?;
        if !self.operations.contains_key(&original) {
            self.check_promises_in_context(original, &mut graph);
        }
        for (number, block) in graph.blocks.iter_mut().enumerate() {
            for (position, statement) in block.statements.iter_mut().enumerate() {
                let Statement::Call(call) = statement else { continue };
                // A call that is written nowhere plays the environment, and assumes what is required.
                if policy != Policy::Unchecked && call.origin.is_some() {
                    call.preconditions = self.preconditions((original, number, position), call);
                }
                call.callee = match self.operations.get(&call.callee) {
                    Some(&(component, operation)) if call.instance.is_some() => {
                        let inner = if policy == Policy::Real { Policy::Unchecked } else { policy };
                        self.monitored_entry((component, operation), inner, &call.outputs)
                    }
                    Some(&(component, operation)) if policy == Policy::Monitored => {
                        let mut body = Builder::default();
                        body.call(Call::plain(self.copy_of(call.callee, policy)));
                        self.check_contracts(&mut body, component, operation);
                        self.program.add_procedure(Procedure::with_body("entry", body.graph))
                    }
                    _ => self.copy_of(call.callee, policy),
                };
            }
            if policy == Policy::Unchecked {
                block.invariants.clear();
                block.statements.retain(|statement| !matches!(statement, Statement::Check(_)));
            }
        }
        Some(graph)
    }

    /// A function that is no operation has no claim of its own, so each call checks its contract.
    fn check_promises_in_context(&self, procedure: ProcedureId, graph: &mut Graph) {
        let promises = self.promises(procedure);
        if promises.is_empty() {
            return;
        }
        for block in graph.blocks.iter_mut().filter(|it| matches!(it.exit, Exit::Return)) {
            block.statements.extend(promises.iter().map(|&clause| Statement::Check(clause)));
        }
        graph.prepend(self.snapshots(procedure).collect());
    }

    fn preconditions(&mut self, site: (ProcedureId, usize, usize), call: &Call) -> Vec<ClauseId> {
        if let Some(known) = self.sites.get(&site) {
            return known.clone();
        }
        self.called.insert(call.callee);
        let callee = &self.program[call.callee];
        let name = match &call.instance {
            Some(instance) => format!("{instance}.{}", callee.name),
            None => callee.name.clone(),
        };
        let place = match &call.origin {
            Some(Origin::File(at)) => format!("@{}", at.short()),
            _ => String::new(),
        };
        // A body that is inlined means the same whether or not its precondition holds.
        let is_given = |statement: &Statement| matches!(statement, Statement::Given(..));
        let inlined = call.instance.is_none()
            && callee.body.as_ref().is_some_and(|body| !body.statements().any(is_given));
        let at_site = |&clause: &ClauseId| {
            let clause = self.program[clause].clone();
            Clause {
                name: format!("call:{name}/{}{place}", clause.name),
                text: format!("{name} requires {}", clause.text),
                standing: if inlined { Standing::Checked } else { Standing::Essential },
                origin: call.origin.clone().unwrap_or(clause.origin),
                ..clause
            }
        };
        let clauses: Vec<_> = callee.specification.requires.iter().map(at_site).collect();
        let clauses: Vec<_> = clauses.into_iter().map(|it| self.program.add_clause(it)).collect();
        self.sites.insert(site, clauses.clone());
        clauses
    }
}
