//! The claim about a network. Its step is not built here, because most proofs do without it.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::network::{Move, Network};
use tenon_core::program::{
    Block, Exit, Procedure, ProcedureId, Program, Region, Standing, Statement,
};
use tenon_core::system::Component;
use tenon_core::term::Var;

use super::Plan;
use super::harness::Drafted;
use super::link::{Linker, Policy};
use crate::claim::{Claim, Harness, Linked};
use crate::reach::{self, Follow};

impl Plan {
    /// The components that are networks.
    pub fn networks(&self) -> impl Iterator<Item = &str> {
        let claims = self.subjects.iter().zip(&self.problem.claims);
        claims.filter(|it| it.1.network.is_some()).map(|(subject, _)| &*subject.0)
    }
}

impl Linker<'_> {
    /// The claim about all runs of `network`.
    pub(super) fn network_claim<'c>(
        &mut self,
        component: &'c Component,
        network: &Network,
    ) -> Drafted<'c> {
        let (real, roots) = self.linked_network(network, Policy::Real);
        let returns = self.terminations(&roots);
        let mut draft = self.draft_network(component, real, &roots);
        let bodies = roots.iter().flat_map(|&it| reach::body(&self.program, it));
        let own = reach::blocks(&self.program, bodies, Follow::Own);
        if reach::statements(&own)
            .any(|it| matches!(it, Statement::Call(call) if call.instance.is_some()))
        {
            let (network, roots) = self.linked_network(network, Policy::Proof);
            let real = draft.claim.network;
            let state = draft.claim.state;
            draft = self.draft_network(component, network, &roots);
            draft.claim.real_network = real;
            draft.claim.state = reach::distinct(draft.claim.state.into_iter().chain(state));
            draft.claim.network.iter_mut().for_each(|it| it.relied.extend(&returns));
            draft.premises.extend(returns);
        }
        draft
    }

    /// `network` with its calls resolved, and its effects and transfers.
    pub(super) fn linked_network(
        &mut self,
        network: &Network,
        policy: Policy,
    ) -> (Network, Vec<ProcedureId>) {
        let mut network = network.clone();
        let mut roots = vec![];
        let moves = network.parts.iter_mut().flat_map(|part| {
            [&mut part.initial].into_iter().chain(&mut part.moves).chain(&mut part.internal)
        });
        let transfers = network.actions.iter_mut().map(|action| &mut action.transfer);
        for procedure in moves.map(|it| &mut it.effect).chain(transfers).flatten() {
            *procedure = self.link(*procedure, policy);
            roots.push(*procedure);
        }
        (network, reach::distinct(roots))
    }

    fn draft_network<'c>(
        &mut self,
        component: &'c Component,
        network: Network,
        roots: &[ProcedureId],
    ) -> Drafted<'c> {
        let unbuilt = self.program.add_procedure(Procedure::new("network"));
        let program = &self.program;

        let statements = network.clauses().chain(network.progress).map(Statement::Check).collect();
        let inspection = Block { statements, ..Block::default() };
        let blocks = |follow| {
            let bodies = roots.iter().flat_map(|&it| reach::body(program, it));
            reach::blocks(program, bodies.chain([&inspection]), follow)
        };
        let (mut goals, all) = (reach::checks(&blocks(Follow::Own)), blocks(Follow::All));
        goals.sort_by_key(|&goal| program[goal].kind);
        let callees = reach::callees(&all);
        let places = network.parts.iter().flat_map(|part| &part.places).copied();
        let state = reach::distinct(places.clone().chain(reach::written(&all)));
        let data = network.parts.iter().flat_map(|part| &part.data).flat_map(|it| it.1.leaves());
        let data = program.terms.variables_in(data);
        let own: FxHashSet<_> =
            goals.iter().filter(|&&it| program[it].standing == Standing::Essential).collect();
        let premises = reach::premises(program, &all);
        let linked = Linked {
            has_loops: roots.iter().copied().chain(callees).any(|it| has_loop(program, it)),
            checks_set_up: checks_set_up(program, &network),
            given: reach::given(&all),
            relied: reach::supports(program, &all)
                .into_iter()
                .filter(|it| !own.contains(it))
                .collect(),
            may_stop: all.iter().any(|it| may_stop(it)),
            lasting: places.chain(data).chain(carried(program, &blocks(Follow::Own))).collect(),
            network,
        };
        let proof = Harness { setup: unbuilt, step: unbuilt, repeats: true };
        let claim = Claim { goals, state, network: Some(linked), ..Claim::of(proof) };
        let (operation, sanity) = (String::new(), FxHashMap::default());
        Drafted { claim, component, operation, procedure: None, premises, entered: None, sanity }
    }
}

/// Whether a call of `procedure` may run for ever, end the run, or do what only a contract describes.
pub fn may_not_return(program: &Program, procedure: ProcedureId) -> bool {
    let blocks = reach::blocks(program, reach::body(program, procedure), Follow::All);
    let mut all = reach::callees(&blocks).chain([procedure]);
    let recurs = |it| {
        reach::callees(&reach::blocks(program, reach::body(program, it), Follow::All))
            .any(|other| other == it)
    };
    blocks.iter().any(|it| may_stop(it)) || all.any(|it| has_loop(program, it) || recurs(it))
}

/// The variables that calls of instances take in and give back: their state, shown or not.
fn carried(program: &Program, blocks: &[&Block]) -> Vec<Var> {
    let mut carried = vec![];
    for statement in reach::statements(blocks) {
        if let Statement::Call(call) = statement
            && call.instance.is_some()
        {
            let read = program.terms.variables_in(call.inputs.iter().map(|it| it.1));
            let read = FxHashSet::from_iter(read);
            carried.extend(call.outputs.iter().map(|it| it.0).filter(|it| read.contains(it)));
        }
    }
    carried
}

fn has_loop(program: &Program, procedure: ProcedureId) -> bool {
    let is_loop = |region: &Region| matches!(region, Region::Loop(..));
    program[procedure].body.as_ref().is_none_or(|graph| graph.regions().iter().any(is_loop))
}

fn may_stop(block: &Block) -> bool {
    let assumes = |it: &Statement| matches!(it, Statement::Assume(_) | Statement::Given(..));
    matches!(block.exit, Exit::Halt) || block.statements.iter().any(assumes)
}

fn checks_set_up(program: &Program, network: &Network) -> bool {
    let moves = network.parts.iter().flat_map(|it| it.internal.iter().chain([&it.initial]));
    let bodies = moves.filter_map(|it: &Move| it.effect).flat_map(|it| reach::body(program, it));
    !reach::checks(&reach::blocks(program, bodies, Follow::All)).is_empty()
}
