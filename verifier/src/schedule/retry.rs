//! What is worth a try once no job is left: other proofs, and first movers.

use rustc_hash::FxHashMap;
use tenon_core::program::{ClauseId, Sense};

use super::board::{Board, Knowledge};
use super::cycles;
use super::support::{Mover, Support, needs};
use crate::engine::Job;
use crate::plan::{Phase, Plan};

/// The premises that an attempt does without, and those that it assumes only of earlier steps.
pub type Limits = (Vec<ClauseId>, Vec<ClauseId>);

/// A proof may use contracts that are not proved, or that close a cycle, and yet not need them.
/// These are the jobs that find out.
pub fn other_proofs(plan: &Plan, board: &Board) -> Vec<Job> {
    let support = Support::of(plan, board);
    let graph = cycles::graph(plan, board, &support);
    let [loose, strict] = [false, true].map(|only_strict| -> FxHashMap<_, _> {
        let groups = cycles::groups(&graph, only_strict).into_iter().enumerate();
        groups.flat_map(|(number, all)| all.into_iter().map(move |it| (it, number))).collect()
    });
    let mut jobs: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, (entry, obligation)) in board.entries.iter().zip(plan.obligations()).enumerate() {
        let (Knowledge::Holds(proofs), None) = (&entry.knowledge, support.established[index])
        else {
            continue;
        };
        let is_temporal = plan.problem.claims[obligation.claim].temporal.is_some();
        // A temporal retry mends its latest proof. Any other starts from the first, as more may be established by now.
        let mut limits = if is_temporal { entry.limits.clone() } else { Limits::default() };
        let latest = &proofs[if is_temporal { proofs.len() - 1 } else { 0 }];
        for &premise in latest.given() {
            let needed = needs(plan, premise, index);
            let open: Vec<_> =
                needed.iter().flatten().filter(|&&it| support.established[it].is_none()).collect();
            let is_with = |groups: &FxHashMap<_, _>| {
                is_temporal
                    && groups
                        .get(&index)
                        .is_some_and(|own| open.iter().all(|it| groups.get(*it) == Some(own)))
            };
            let is_safety = plan.problem.program[premise].sense != Sense::Recurring;
            let list = match (needed.is_some() && open.is_empty(), is_with(&strict)) {
                (true, _) => continue,
                (_, true) if is_safety => &mut limits.1,
                (_, false) if is_with(&loose) => continue,
                _ => &mut limits.0,
            };
            list.extend((!list.contains(&premise)).then_some(premise));
        }
        if limits != entry.limits && limits != Limits::default() {
            let apart = is_temporal.then_some(index);
            jobs.entry((obligation.claim, limits, apart)).or_default().push(obligation.clause);
        }
    }
    // Once a cycle is broken, what rests on it needs no other proof. A part by itself is the cheapest place to try.
    let urgency = |apart: Option<usize>| {
        apart
            .filter(|it| strict.contains_key(it))
            .map(|it| plan.obligations()[it].phase == Phase::Vertical)
    };
    let most = jobs.keys().map(|it| urgency(it.2)).max();
    jobs.retain(|it, _| Some(urgency(it.2)) == most);
    let job = |((claim, (excluded, delayed), _), goals)| Job {
        claim,
        goals,
        excluded,
        delayed,
        ..Job::default()
    };
    jobs.into_iter().map(job).collect()
}

/// The cycles for which no first mover has been sought yet, and the jobs that seek them: in each
/// claim that watches one of its clauses, from what is established.
pub fn first_movers(plan: &Plan, board: &Board) -> (Vec<Mover>, Vec<Job>) {
    let Support { established, unmoved } = Support::of(plan, board);
    let open = plan.obligations().iter().zip(&established).filter(|it| it.1.is_none());
    let excluded: Vec<_> = open.map(|it| it.0.clause).collect();
    let (mut movers, mut jobs) = (Vec::<Mover>::new(), vec![]);
    for cycle in unmoved {
        if board.movers.iter().chain(&movers).any(|it| it.cycle == cycle) {
            continue;
        }
        let clauses: Vec<_> = cycle.iter().map(|&it| plan.obligations()[it].clause).collect();
        for claim in crate::reach::distinct(cycle.iter().map(|&it| plan.obligations()[it].claim)) {
            let watches = plan.problem.claims[claim].temporal.iter().flat_map(|it| &it.watches);
            let goals: Vec<_> =
                watches.map(|it| it.clause).filter(|it| clauses.contains(it)).collect();
            let (excluded, cycle) = (excluded.clone(), Some(board.movers.len() + movers.len()));
            jobs.extend((!goals.is_empty()).then(|| Job {
                claim,
                goals,
                excluded,
                cycle,
                ..Job::default()
            }));
        }
        movers.push(Mover { cycle, proof: None });
    }
    (movers, jobs)
}
