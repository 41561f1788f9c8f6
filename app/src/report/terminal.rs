//! The result of a run, for people.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use tenon_core::program::{Event, Kind};
use tenon_core::run::{Step, Trace};
use tenon_core::source::Origin;
use tenon_verifier::{Obligation, Outcome, Phase, Verdict};

use super::{Finished, plain};
use crate::diagram::wrap;
use crate::session::{Fate, Flag, Pace, cycle_condition, cycle_title, cycle_verdict};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// Lines up with the id after the longest verdict.
const DETAIL: &str = "               ";
/// A longer trace shows only this many steps at each end, unless all is asked for.
const TRACE_END: usize = 30;

/// The checks by phase, the open assumptions, the `invariants` if wanted, and the overall verdict.
pub fn terminal(run: &Finished<'_>, verbose: bool, invariants: bool) -> String {
    let mut lines = vec![];
    for phase in [Phase::Vertical, Phase::Horizontal] {
        let mut checks: Vec<_> = run.checks().filter(|(it, _)| it.phase == phase).collect();
        if checks.is_empty() {
            continue;
        }
        lines.push(format!("{BOLD}{phase:?}{BOLD:#}"));
        let routine = checks.extract_if(.., |(it, outcome)| !verbose && is_routine(it, outcome));
        let routine = counted(routine.map(|(it, _)| it.kind), Kind::name);
        for (obligation, outcome) in checks {
            check(run, obligation, outcome, verbose, &mut lines);
        }
        if !routine.is_empty() {
            lines.push(format!("  {}  built-in checks: {routine}", badge(Verdict::Proved, 11)));
        }
        lines.push(String::new());
    }
    lines.extend(cycles(run));
    if !run.plan.assumptions().is_empty() {
        lines.push(format!("{BOLD}Open assumptions{BOLD:#}"));
        lines.extend(run.plan.assumptions().iter().map(|it| format!("  {}", plain(&it.text))));
        lines.push(String::new());
    }
    for (component, all) in run.invariants().into_iter().filter(|_| invariants) {
        lines.push(format!("{BOLD}Invariants of {}{BOLD:#}", plain(component)));
        lines.extend(super::invariants::lines(all).iter().map(|it| format!("  {}", plain(it))));
        lines.push(String::new());
    }
    let summary = match counted(run.checks().map(|it| it.1.verdict), |it| it.to_string()) {
        _ if !run.reason.is_empty() => run.reason.to_owned(),
        none if none.is_empty() => "nothing can fail".to_owned(),
        counts => counts,
    };
    lines.push(format!("{}: {summary} ({:.2} s)", badge(run.verdict, 0), run.seconds));
    lines.join("\n")
}

/// Each cycle among temporal checks, as the condition that must break it.
fn cycles(run: &Finished<'_>) -> Vec<String> {
    let mut lines = vec![];
    for cycle in &run.report.cycles {
        let condition = cycle_condition(run.plan, cycle);
        if !condition.is_empty() {
            let (verdict, title) = (cycle_verdict(run.report, cycle), cycle_title(run.plan, cycle));
            lines.push(row(verdict, &title, condition));
            lines.extend(wrap(&plain(&cycle.reason), 85).iter().map(|it| format!("{DETAIL}{it}")));
        }
    }
    if !lines.is_empty() {
        lines.insert(0, format!("{BOLD}Cycles{BOLD:#}"));
        lines.push(String::new());
    }
    lines
}

fn row(verdict: Verdict, name: &str, condition: &str) -> String {
    let condition =
        if condition.is_empty() { "".into() } else { format!("  {DIM}{condition}{DIM:#}") };
    format!("  {}  {}{condition}", badge(verdict, 11), plain(name))
}

fn is_routine(obligation: &Obligation, outcome: &Outcome) -> bool {
    use Kind::{Overflow, Range, Runtime, Sanity};
    outcome.verdict == Verdict::Proved
        && matches!(obligation.kind, Overflow | Range | Runtime | Sanity)
}

/// Such as `2 refuted, 40 proved`.
fn counted<T: Ord>(items: impl Iterator<Item = T>, name: impl Fn(T) -> String) -> String {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let counts = counts.into_iter().map(|(item, count)| format!("{count} {}", name(item)));
    counts.collect::<Vec<_>>().join(", ")
}

fn badge(verdict: Verdict, width: usize) -> String {
    let colour = match verdict {
        Verdict::Proved => AnsiColor::Green,
        Verdict::Refuted => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    };
    let style = colour.on_default().bold();
    format!("{style}{verdict:<width$}{style:#}")
}

fn check(
    run: &Finished<'_>,
    obligation: &Obligation,
    outcome: &Outcome,
    verbose: bool,
    lines: &mut Vec<String>,
) {
    lines.push(row(outcome.verdict, &obligation.id, &obligation.condition));
    if outcome.verdict == Verdict::Proved {
        return;
    }
    let position = run.locator.position(&obligation.origin);
    let claim = format!("{position}: {}", obligation.text);
    let details = [&claim, &outcome.reason].into_iter().filter(|it| !it.is_empty());
    lines.extend(details.map(|it| format!("{DETAIL}{}", plain(it))));
    lines.extend(outcome.trace.iter().flat_map(|it| trace((it, &[]), verbose, DETAIL)));
}

/// The lines of `trace`, each after `margin`. A failure without one of the `flags` is that of a check.
pub fn trace((trace, flags): (&Trace, &[Flag]), verbose: bool, margin: &str) -> Vec<String> {
    let is_timed = trace.steps.iter().any(|step| step.time != "0");
    // The steps have the numbers that the window gives them.
    let numbered = match Pace::of(trace) {
        Pace::Actions => trace.actions().into_iter().zip(0..).collect(),
        Pace::Ticks => (0..trace.steps.len())
            .filter(|&it| trace.steps[it].event == Event::Tick)
            .zip(1..)
            .collect(),
        Pace::Calls => Vec::from_iter((0..trace.steps.len()).zip(Pace::Calls.first(trace)..)),
    };
    let repeats_from =
        trace.repeats_from.and_then(|step| numbered.iter().find(|it| it.0 >= step).map(|it| it.1));
    let numbers: BTreeMap<_, usize> = numbered.into_iter().collect();
    let told = |index: usize, step: &Step| match flags.iter().find(|it| it.step == index) {
        Some(flag) if flag.fate != Fate::Fails => format!("{} {}", flag.name, flag.fate.verb()),
        _ => described(step),
    };
    let line = |(index, step): (usize, &Step)| {
        let time = if is_timed { format!(" t={:<4}", step.time) } else { String::new() };
        let indent = "  ".repeat(step.path.len());
        let number = numbers.get(&index).map_or(String::new(), usize::to_string);
        format!("{margin}{DIM}{number:>3}{time}{DIM:#} {indent}{}", plain(&told(index, step)))
    };
    // In a long run, the calls of instances matter more than the code inside them.
    let is_long = !verbose && trace.steps.len() > 3 * TRACE_END;
    let is_inside = |it: &Step| !it.path.is_empty() && matches!(it.origin, Some(Origin::File(_)));
    let shown = trace.steps.iter().enumerate().filter(|it| !(is_long && is_inside(it.1)));
    let is_blank =
        |it: &Step| it.event == Event::Start && it.values.is_empty() && !trace.is_of_network();
    let is_ticked = Pace::of(trace) == Pace::Ticks;
    let mut inside = trace.steps.len() - shown.clone().count();
    let mut lines: Vec<_> = shown.filter(|it| !(is_ticked && is_blank(it.1))).map(line).collect();
    if let Some(steps) = super::ticks::changes(trace).filter(|_| !verbose) {
        let line = |(text, number): (&String, usize)| {
            format!("{margin}{DIM}{number:>3}{DIM:#} {}", plain(text))
        };
        (lines, inside) = (steps.iter().zip(1..).map(line).collect(), 0);
        let end = trace.steps.last().filter(|it| matches!(it.event, Event::Failure(_)));
        lines.extend(
            end.map(|it| format!("{margin}    {}", plain(&told(trace.steps.len() - 1, it)))),
        );
    }
    if !verbose && lines.len() > 3 * TRACE_END {
        let middle = TRACE_END..lines.len() - TRACE_END;
        let gap = format!("{margin}    {DIM}{} steps; --verbose shows them{DIM:#}", middle.len());
        lines.splice(middle, [gap]);
    }
    if inside > 0 {
        let note = format!("{inside} steps inside instances; --verbose shows them");
        lines.push(format!("{margin}    {DIM}{note}{DIM:#}"));
    }
    lines.extend(repeats_from.map(|at| format!("{margin}    and again from {at}, for ever")));
    let blocked =
        &trace.blocked[..if verbose { usize::MAX } else { TRACE_END }.min(trace.blocked.len())];
    lines.extend(blocked.iter().map(|it| format!("{margin}    {}", plain(&it.to_string()))));
    if let more @ 1.. = trace.blocked.len() - blocked.len() {
        lines
            .push(format!("{margin}    {DIM}{more} more cannot fire; --verbose shows them{DIM:#}"));
    }
    lines
}

fn described(step: &Step) -> String {
    let qualified = |name: &String| [&step.path[..], std::slice::from_ref(name)].concat().join(".");
    let event = match (&step.event, &step.origin) {
        (Event::Start, _) => "start".to_owned(),
        (Event::Call(operation), _) => format!("call {}", qualified(operation)),
        (Event::Return(operation), _) => format!("return from {}", qualified(operation)),
        (Event::Connector { name, .. }, _) => format!("at {}", qualified(name)),
        (Event::Line, Some(Origin::File(position))) => position.short(),
        (Event::Action(name), _) => {
            let ports = step.takers.iter().map(|it| format!("{}.{}", it.part, it.port));
            match ports.collect::<Vec<_>>().join(", ") {
                ports if ports == *name => format!("fire {name}"),
                ports => format!("fire {name}: {ports}"),
            }
        }
        (Event::Tick, _) => "step".to_owned(),
        (Event::Line, _) => "then".to_owned(),
        (Event::Failure(text), _) => format!("fails: {text}"),
    };
    let values: Vec<_> =
        step.values.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    if values.is_empty() { event } else { format!("{event}  [{}]", values.join(", ")) }
}
