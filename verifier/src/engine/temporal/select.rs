//! Finds which premises a proof needs: a least set that rules out every short counterexample. One
//! solver has them all, each behind a switch, and its cores say which are on for nothing.

use rustc_hash::FxHashSet;
use tenon_core::program::{ClauseId, Standing};
use tenon_core::temporal::{Premise, Watch};
use tenon_core::term::{Term, Var};

use crate::Fault;
use crate::encode::Subject;
use crate::engine::Job;
use crate::solver::{Allowance, Halt, Queries};
use crate::system::{Frames, Machine, Question, Role, Start};

/// So few premises are tried all at once.
const FEW: usize = 40;

/// Those of `usable` that a proof may have, given that the user has `stated` some.
pub fn permitted(question: &Question<'_>, stated: &[Premise], usable: &[Premise]) -> Vec<Premise> {
    let permit = |it: &Premise| match stated.iter().find(|other| other.watch == it.watch) {
        Some(other) => Some(Premise { delayed: it.delayed || other.delayed, ..*it }),
        None => {
            let is_open = question.program[question.temporal.watches[it.watch].clause].standing
                == Standing::Open;
            (stated.is_empty() || is_open).then_some(*it)
        }
    };
    usable.iter().filter_map(permit).collect()
}

/// Some of `usable` under which no run of `depth` steps breaks the goal, and none of which can be
/// dropped or delayed. There are none if all do not suffice, or if the solver gives up.
pub fn sufficient(
    question: &Question<'_>,
    usable: &[Premise],
    depth: usize,
    job: &Job,
) -> Result<Option<Vec<Premise>>, Fault> {
    let mut meter = Allowance(job.effort.work().min(1 << 24));
    // Fairness closes no cycle, and to leave some out would only make failures longer.
    let is_fairness = |it: &Premise| question.temporal.watches[it.watch].owner.is_empty();
    let (fairness, usable): (Vec<_>, Vec<_>) = usable.iter().partition(|it| is_fairness(it));
    for ring in rings(question, &usable).into_iter().filter(|it| !it.is_empty()) {
        match least(question, &ring, &fairness, depth, &job.excluded, &mut meter) {
            Ok(None) => {}
            Ok(found) => return Ok(found),
            Err(Halt::Fault(fault)) => return Err(fault),
            Err(Halt::Stopped | Halt::GaveUp) => break,
        }
    }
    Ok(None)
}

/// Ever larger shares of `usable`, by how many shared variables lie between each and the goal.
fn rings(question: &Question<'_>, usable: &[Premise]) -> Vec<Vec<Premise>> {
    if usable.len() <= FEW {
        return vec![usable.to_vec()];
    }
    let read = |watch: &Watch| -> Vec<Var> {
        let terms = watch.demand.terms().into_iter().chain(watch.moves.iter().map(|it| it.1));
        question.program.terms.variables_in(terms)
    };
    let mut seen: FxHashSet<_> = question.watches().flat_map(read).collect();
    let mut far: Vec<_> =
        usable.iter().map(|it| (*it, read(&question.temporal.watches[it.watch]))).collect();
    let (mut rings, mut near) = (Vec::<Vec<_>>::new(), vec![]);
    loop {
        let next: Vec<_> =
            far.extract_if(.., |it| it.1.iter().any(|var| seen.contains(var))).collect();
        near.extend(next.iter().map(|it| it.0));
        seen.extend(next.iter().flat_map(|it| &it.1));
        let before = rings.last().map_or(0, Vec::len);
        if near.len() > if next.is_empty() { before } else { 2 * before } {
            rings.push(near.clone());
        }
        if next.is_empty() {
            rings.extend((!far.is_empty()).then(|| usable.to_vec()));
            return rings;
        }
    }
}

/// What it costs to assume a premise: the less, the fewer cycles it can close.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Price {
    Delayed,
    Open,
    SameStep,
    Liveness,
}

fn least(
    question: &Question<'_>,
    usable: &[Premise],
    fixed: &[Premise],
    depth: usize,
    excluded: &[ClauseId],
    meter: &mut Allowance,
) -> Result<Option<Vec<Premise>>, Halt> {
    let mut offers = vec![];
    for &premise in usable {
        let watch = &question.temporal.watches[premise.watch];
        if question.program[watch.clause].standing == Standing::Open {
            offers.push((Price::Open, premise));
        } else if watch.demand.is_liveness() {
            offers.push((Price::Liveness, premise));
        } else {
            offers.push((Price::Delayed, Premise { delayed: true, ..premise }));
            offers.extend((!premise.delayed).then_some((Price::SameStep, premise)));
        }
    }
    offers.sort_by_key(|it| it.0);
    let premises: Vec<_> = offers.iter().map(|it| it.1).collect();
    let (mut frames, switches) =
        short_failures(question, &[&premises, fixed].concat(), depth, excluded)?;
    switches[premises.len()..].iter().try_for_each(|&it| frames.session.add_clause(&[it]))?;
    let mut core = |on: &[usize]| -> Result<Option<Vec<usize>>, Halt> {
        let assumed: Vec<_> = on.iter().map(|&it| switches[it]).collect();
        let fails = frames.session.is_satisfiable(&assumed, &[], meter)?;
        let needed = |&it: &usize| frames.session.was_needed(switches[it]);
        Ok((!fails).then(|| on.iter().copied().filter(needed).collect()))
    };
    let mut ends: Vec<_> = [Price::Delayed, Price::Open, Price::SameStep, Price::Liveness]
        .map(|price| offers.partition_point(|it| it.0 <= price))
        .into();
    ends.dedup();
    let enough = ends.iter().find_map(|&end| core(&Vec::from_iter(0..end)).transpose());
    let Some(mut kept) = enough.transpose()? else { return Ok(None) };
    // The dearest goes first. Any delayed premise may stand in for one of the same step.
    let (delayed, mut untried) =
        (offers.partition_point(|it| it.0 == Price::Delayed), offers.len());
    while let Some(&last) = kept.iter().rfind(|&&it| it < untried) {
        let spare = if offers[last].0 == Price::SameStep { delayed } else { 0 };
        let rest = kept.iter().copied().filter(|&it| it >= spare && it != last);
        kept = core(&Vec::from_iter((0..spare).chain(rest)))?.unwrap_or(kept);
        untried = last;
    }
    let is_early = |watch| kept.iter().any(|&it| premises[it] == Premise { watch, delayed: false });
    let chosen =
        kept.iter().map(|&it| premises[it]).filter(|it| !it.delayed || !is_early(it.watch));
    Ok(Some(chosen.chain(fixed.iter().copied()).collect()))
}

/// A solver whose models are the runs of up to `depth` steps that break the goal, with the switch
/// of each of `premises`.
fn short_failures(
    question: &Question<'_>,
    premises: &[Premise],
    depth: usize,
    excluded: &[ClauseId],
) -> Result<(Frames, Vec<Term>), Halt> {
    let watched = question.under(premises, true);
    let (program, harness, goals) = (&watched.program, watched.harness, &question.goals[..1]);
    let subject = Subject { program, harness, goals, excluded, results: &[] };
    let Machine { mut system, variables, .. } =
        Machine::new(&subject, &watched.state)?.ok_or(Halt::GaveUp)?;
    system.targets.retain(|it| it.role != Role::Proves);
    let target = system.targets.first().ok_or(Halt::GaveUp)?.reached;
    let mut frames = Frames::new(&system, Start::Initial, Queries::ManySmall)?;
    let (mut alive, mut broken) = (Term::TRUE, vec![]);
    for frame in 0..depth {
        let (reached, goes_on) =
            (frames.at(&system, target, frame)?, frames.at(&system, system.constraint, frame)?);
        broken.push(frames.session.terms.and(alive, reached));
        alive = frames.session.terms.and(alive, goes_on);
    }
    frames.session.add_clause(&broken)?;
    let latches: rustc_hash::FxHashMap<_, _> =
        variables.into_iter().map(|it| (it.1, it.0)).collect();
    let switches: Vec<_> =
        watched.switches.iter().map(|it| system.latches[&latches[it]].next).collect();
    let switches = frames.all_at(&system, &switches, 0)?;
    Ok((frames, switches))
}
