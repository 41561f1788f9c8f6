//! Keys: a hash of all that can decide a goal, and of no name, position or unrelated clause.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use tenon_core::network::{Move, Network};
use tenon_core::program::{Block, ClauseId, Exit, ProcedureId, Program, Standing, Statement};
use tenon_core::temporal::{Method, Temporal};
use tenon_core::term::{Op, Term, Var};

use crate::claim::Claim;
use crate::reach;

/// Equal keys mean equal verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

/// The key of each goal of `claim`.
pub fn keys(program: &Program, claim: &Claim) -> Vec<Key> {
    if claim.goals.is_empty() {
        return vec![];
    }
    let mut writer =
        Writer { program, bytes: Bytes::default(), names: Names::default(), sites: vec![] };
    env!("CARGO_PKG_VERSION").hash(&mut writer.bytes);
    for harness in [Some(claim.proof), claim.real].into_iter().flatten() {
        harness.repeats.hash(&mut writer.bytes);
        writer.procedure(harness.setup);
        writer.procedure(harness.step);
    }
    claim.network.iter().chain(&claim.real_network).for_each(|it| writer.network(&it.network));
    claim.temporal.iter().for_each(|temporal| writer.temporal(temporal));
    let mut next = 0;
    while let Some(&procedure) = writer.names.procedures.get_index(next) {
        program[procedure].locals.iter().for_each(|&var| writer.variable(var));
        reach::body(program, procedure).for_each(|block| writer.block(block));
        writer.bytes.write_u8(b'.');
        next += 1;
    }
    let shared = blake3::hash(&writer.bytes.0);
    let mut sites: FxHashMap<_, Vec<_>> = FxHashMap::default();
    writer
        .sites
        .drain(..)
        .for_each(|(clause, offset)| sites.entry(clause).or_default().push(offset));

    let known = (writer.names.terms.len(), writer.names.variables.len());
    let key = |&goal: &ClauseId| {
        writer.bytes = Bytes(shared.as_bytes().to_vec());
        (sites.get(&goal), program[goal].sense).hash(&mut writer.bytes);
        writer.term(program[goal].condition);
        writer.term(program[goal].trigger);
        writer.names.terms.truncate(known.0);
        writer.names.variables.truncate(known.1);
        Key(blake3::hash(&writer.bytes.0).into())
    };
    claim.goals.iter().map(key).collect()
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

type Numbering<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// Handles are numbered as they are met, so the rest of the program does not show in them.
#[derive(Default)]
struct Names {
    procedures: Numbering<ProcedureId>,
    variables: Numbering<Var>,
    terms: Numbering<Term>,
}

struct Writer<'a> {
    program: &'a Program,
    bytes: Bytes,
    names: Names,
    /// Where in the bytes each clause is checked.
    sites: Vec<(ClauseId, usize)>,
}

impl Writer<'_> {
    fn procedure(&mut self, procedure: ProcedureId) {
        self.names.procedures.insert_full(procedure).0.hash(&mut self.bytes);
    }

    fn variable(&mut self, var: Var) {
        let (number, is_new) = self.names.variables.insert_full(var);
        (number, is_new.then(|| &self.program.terms.variable(var).ty)).hash(&mut self.bytes);
    }

    fn term(&mut self, root: Term) {
        let terms = &self.program.terms;
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            let (number, is_new) = self.names.terms.insert_full(term);
            number.hash(&mut self.bytes);
            let node = terms.node(term);
            match node.op {
                _ if !is_new => {}
                Op::Constant(_) => ('c', terms.value(term)).hash(&mut self.bytes),
                Op::Var(var) => {
                    'v'.hash(&mut self.bytes);
                    self.variable(var);
                }
                op => {
                    ('o', op).hash(&mut self.bytes);
                    pending.extend(node.operands());
                }
            }
        }
    }

    fn assignments(&mut self, assignments: &[(Var, Term)]) {
        assignments.len().hash(&mut self.bytes);
        for &(var, term) in assignments {
            self.variable(var);
            self.term(term);
        }
    }

    fn check(&mut self, clause: ClauseId) {
        self.sites.push((clause, self.bytes.0.len()));
        if self.program[clause].standing == Standing::Essential {
            self.term(self.program[clause].condition);
        }
    }

    fn network(&mut self, network: &Network) {
        (network.parts.len(), network.actions.len(), network.strict).hash(&mut self.bytes);
        for part in &network.parts {
            (part.moves.len(), part.internal.len()).hash(&mut self.bytes);
            part.later_moves().chain([&part.initial]).for_each(|it| self.transition(it));
        }
        for action in &network.actions {
            (action.roles.len(), action.transfer.is_some()).hash(&mut self.bytes);
            action
                .roles
                .iter()
                .for_each(|it| (it.part, &it.moves, it.optional).hash(&mut self.bytes));
            self.term(action.guard);
            self.term(action.unless);
            action.transfer.into_iter().for_each(|it| self.procedure(it));
        }
        network.invariants.iter().for_each(|&clause| self.check(clause));
        self.bytes.write_u8(b'.');
        self.check(network.deadlock);
    }

    fn temporal(&mut self, temporal: &Temporal) {
        (&temporal.goals.len(), &temporal.premises, &temporal.environment, temporal.is_called)
            .hash(&mut self.bytes);
        for watch in &temporal.watches {
            self.check(watch.clause);
            let standing = self.program[watch.clause].standing;
            (std::mem::discriminant(&watch.demand), watch.demand.terms().len(), standing)
                .hash(&mut self.bytes);
            watch.demand.terms().into_iter().for_each(|it| self.term(it));
            self.assignments(&watch.moves);
        }
        for (at, method) in &temporal.goals {
            (at, std::mem::discriminant(method)).hash(&mut self.bytes);
            if let Method::Stated(premises) | Method::Granted(_, premises) = method {
                premises.iter().for_each(|it| (it.watch, it.delayed).hash(&mut self.bytes));
            }
        }
    }

    fn transition(&mut self, made: &Move) {
        (made.from.len(), made.to.len(), made.effect.is_some()).hash(&mut self.bytes);
        made.from.iter().chain(&made.to).for_each(|&place| self.variable(place));
        self.term(made.guard.unwrap_or(Term::TRUE));
        made.effect.into_iter().for_each(|it| self.procedure(it));
    }

    fn block(&mut self, block: &Block) {
        block.invariants.iter().for_each(|&clause| self.check(clause));
        for statement in &block.statements {
            if !matches!(statement, Statement::Note(_) | Statement::Check(_)) {
                std::mem::discriminant(statement).hash(&mut self.bytes);
            }
            match statement {
                Statement::Assign(assignments) => self.assignments(assignments),
                Statement::Havoc(var) => self.variable(*var),
                Statement::Assume(condition) => self.term(*condition),
                Statement::Given(clause, condition) | Statement::Fair(clause, condition) => {
                    self.program[*clause].standing.hash(&mut self.bytes);
                    self.term(*condition);
                }
                Statement::Rely(clause) => self.term(self.program[*clause].condition),
                Statement::Check(clause) => self.check(*clause),
                Statement::Call(call) => {
                    self.procedure(call.callee);
                    self.assignments(&call.inputs);
                    call.preconditions.iter().for_each(|&clause| self.check(clause));
                    self.assignments(&call.outputs);
                }
                Statement::Note(_) => {}
            }
        }
        (';', std::mem::discriminant(&block.exit)).hash(&mut self.bytes);
        block.exit.successors().for_each(|next| next.hash(&mut self.bytes));
        if let Exit::Branch(condition, ..) = block.exit {
            self.term(condition);
        }
    }
}
