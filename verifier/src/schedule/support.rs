//! Which proofs stand, given all that they rest on.
//!
//! Most premises are used only for what happened earlier in a run, so a cycle of them is an
//! induction. A *strict* premise is used for the same step, or for the whole run, and a cycle of
//! those proves nothing: unless its clauses are about liveness and it has a *first mover*, a proof
//! that on each run one of them holds.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;
use tenon_core::program::{ClauseId, Sense, Standing};

use super::board::{Board, Knowledge};
use crate::check::Proof;
use crate::plan::Plan;

/// The most steps of the search for the cycles among some liveness clauses.
const MOST_SEARCH: usize = 100_000;
const MOST_CYCLES: usize = 64;

/// What has been tried for one cycle of liveness clauses.
#[derive(Clone, Debug)]
pub struct Mover {
    /// Its obligations, in rising order.
    pub cycle: Vec<usize>,
    /// That on each run one of them holds.
    pub proof: Option<Proof>,
}

/// What stands.
pub struct Support<'a> {
    /// For each obligation, a proof of it whose premises are all established in turn.
    pub established: Vec<Option<&'a Proof>>,
    /// The cycles that lack only a first mover.
    pub unmoved: Vec<Vec<usize>>,
}

/// A proof, with the obligations that it rests on.
struct Attempt<'a> {
    owner: usize,
    proof: &'a Proof,
    needs: Vec<usize>,
    strict: Vec<usize>,
}

impl<'a> Support<'a> {
    pub fn of(plan: &Plan, board: &'a Board) -> Self {
        let mut attempts = vec![];
        for (owner, entry) in board.entries.iter().enumerate() {
            let Knowledge::Holds(proofs) = &entry.knowledge else { continue };
            attempts.extend(proofs.iter().filter_map(|proof| {
                let needs = all_needs(plan, proof.premises(), owner)?;
                Some(Attempt {
                    owner,
                    proof,
                    needs,
                    strict: all_needs(plan, proof.strict(), owner)?,
                })
            }));
        }
        let mut unmoved = vec![];
        loop {
            keep_supported(plan, &mut attempts);
            let mut founding = Founding::new(plan, board, &attempts);
            founding.run(&mut unmoved);
            let (established, before) = (founding.established, attempts.len());
            attempts.retain(|it| established[it.owner].is_some());
            if attempts.len() == before {
                return Self { established, unmoved };
            }
        }
    }
}

/// Keeps the greatest set of `attempts` in which all that one needs has another.
fn keep_supported(plan: &Plan, attempts: &mut Vec<Attempt<'_>>) {
    let count = plan.obligations().len();
    let (mut users, mut standing) = (vec![vec![]; count], vec![0; count]);
    let mut users_of_essentials = vec![vec![]; plan.problem.claims.len()];
    for (at, attempt) in attempts.iter().enumerate() {
        attempt.needs.iter().for_each(|&needed| users[needed].push(at));
        if attempt.proof.rests_on_essentials() {
            users_of_essentials[plan.obligations()[attempt.owner].claim].push(at);
        }
        standing[attempt.owner] += 1;
    }
    let mut stands = vec![true; attempts.len()];
    let mut fallen: Vec<_> = (0..count).filter(|&index| standing[index] == 0).collect();
    while let Some(index) = fallen.pop() {
        if plan.is_essential(index) {
            users[index].append(&mut users_of_essentials[plan.obligations()[index].claim]);
        }
        for &user in users[index].iter().filter(|&&it| std::mem::take(&mut stands[it])) {
            let owner = attempts[user].owner;
            standing[owner] -= 1;
            fallen.extend((standing[owner] == 0).then_some(owner));
        }
    }
    let mut stands = stands.into_iter();
    attempts.retain(|_| stands.next() == Some(true));
}

/// Builds the least set of obligations whose strict premises come before them.
struct Founding<'f, 'a> {
    plan: &'f Plan,
    board: &'f Board,
    attempts: &'f [Attempt<'a>],
    established: Vec<Option<&'a Proof>>,
    /// For each attempt, how many of its strict premises are missing.
    missing: Vec<usize>,
    users: Vec<Vec<usize>>,
}

impl<'f, 'a> Founding<'f, 'a> {
    fn new(plan: &'f Plan, board: &'f Board, attempts: &'f [Attempt<'a>]) -> Self {
        let count = plan.obligations().len();
        let mut users = vec![vec![]; count];
        for (at, attempt) in attempts.iter().enumerate() {
            attempt.strict.iter().for_each(|&needed| users[needed].push(at));
        }
        let missing = attempts.iter().map(|it| it.strict.len()).collect();
        Self { plan, board, attempts, established: vec![None; count], missing, users }
    }

    fn run(&mut self, unmoved: &mut Vec<Vec<usize>>) {
        let mut ready: Vec<_> =
            (0..self.attempts.len()).filter(|&it| self.missing[it] == 0).collect();
        loop {
            while let Some(at) = ready.pop() {
                ready.extend(self.establish(at));
            }
            // The attempts of a cycle stand together, before any other for the same clauses.
            for at in self.moved_cycle(unmoved) {
                ready.extend(self.establish(at));
                ready.push(at);
            }
            if ready.is_empty() {
                return;
            }
        }
    }

    /// Takes the attempt `at`, and returns those that then lack nothing.
    fn establish(&mut self, at: usize) -> Vec<usize> {
        let Attempt { owner, proof, .. } = self.attempts[at];
        if self.established[owner].is_some() {
            return vec![];
        }
        self.established[owner] = Some(proof);
        let is_complete = |&user: &usize| {
            self.missing[user] -= 1;
            self.missing[user] == 0
        };
        self.users[owner].iter().copied().filter(is_complete).collect()
    }

    /// The attempts of some liveness clauses that lack only each other, if each cycle among them
    /// has a first mover. Cycles without one are added to `unmoved`.
    fn moved_cycle(&self, unmoved: &mut Vec<Vec<usize>>) -> Vec<usize> {
        let is_open = |&it: &usize| self.established[it].is_none();
        let (mut first, mut graph) = (FxHashMap::default(), DiGraphMap::<usize, ()>::new());
        for (at, attempt) in self.attempts.iter().enumerate().filter(|it| is_open(&it.1.owner)) {
            if *first.entry(attempt.owner).or_insert(at) == at {
                graph.extend(
                    attempt.strict.iter().copied().filter(is_open).map(|it| (attempt.owner, it)),
                );
            }
        }
        for group in tarjan_scc(&graph) {
            let is_liveness = |&it: &usize| self.plan.obligations()[it].sense == Sense::Recurring;
            let is_closed = |&it: &usize| {
                first.contains_key(&it) && graph.neighbors(it).all(|next| group.contains(&next))
            };
            let Some(cycles) = group
                .iter()
                .all(|it| is_liveness(it) && is_closed(it))
                .then(|| cycles(&graph, &group))
                .flatten()
            else {
                continue;
            };
            let lacking: Vec<_> = cycles.into_iter().filter(|it| !self.has_mover(it)).collect();
            if lacking.is_empty() {
                return group.iter().map(|it| first[it]).collect();
            }
            unmoved.extend(lacking);
        }
        vec![]
    }

    fn has_mover(&self, cycle: &[usize]) -> bool {
        let proofs =
            self.board.movers.iter().filter(|it| it.cycle == cycle).flat_map(|it| &it.proof);
        let mut needs = proofs.filter_map(|it| all_needs(self.plan, it.premises(), cycle[0]));
        needs.any(|all| all.iter().all(|&it| self.established[it].is_some()))
    }
}

/// The nodes of each elementary cycle within `group`, in rising order, unless there are too many.
fn cycles(graph: &DiGraphMap<usize, ()>, group: &[usize]) -> Option<Vec<Vec<usize>>> {
    let mut found = vec![];
    let mut paths: Vec<_> = group.iter().map(|&it| vec![it]).collect();
    for _ in 0..MOST_SEARCH {
        let Some(path) = paths.pop() else { return (found.len() <= MOST_CYCLES).then_some(found) };
        for next in graph.neighbors(path[path.len() - 1]) {
            if next == path[0] {
                found.push(
                    std::collections::BTreeSet::from_iter(path.clone()).into_iter().collect(),
                );
            } else if next > path[0] && !path.contains(&next) {
                paths.push([&path[..], &[next]].concat());
            }
        }
    }
    None
}

/// The obligations that `premise` stands for in a proof of the one at `index`: none for an open
/// assumption, and `None` if nothing establishes it.
pub fn needs(plan: &Plan, premise: ClauseId, index: usize) -> Option<Vec<usize>> {
    let all = plan.establishing(premise, plan.obligations()[index].claim);
    (!all.is_empty() || plan.problem.program[premise].standing == Standing::Open).then_some(all)
}

/// [`needs`] of each of `premises`.
pub fn all_needs(
    plan: &Plan,
    premises: impl Iterator<Item = ClauseId>,
    index: usize,
) -> Option<Vec<usize>> {
    let each = premises.map(|it| needs(plan, it, index)).collect::<Option<Vec<_>>>()?;
    Some(each.concat())
}
