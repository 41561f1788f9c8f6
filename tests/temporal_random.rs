//! Random rings of members with random contracts. What is proved by parts holds of the whole, and
//! what is refuted of the system does not.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};
use tenon_core::temporal::Watch;
use tenon_lang::temporal::{Claim, Closing, Opening, Template};
use tenon_project::elaborate::{Options, elaborate};

use crate::support::Verified;
use crate::temporal_search::Steps;
use crate::temporal_support::{FILE, Project, breakers, machine, summary};

const MOST_STATES: usize = 120;

/// What a member passes on from its input to its output, with `#` for either. Each member assumes
/// it of the one and guarantees it of the other, which closes a cycle.
const PASSED: &[&str] = &[
    "Never(#)",
    "Never(#) Unless(prev(#))",
    "Always(#)",
    "Repeatedly(#)",
    "Eventually(#)",
    "Repeatedly(!#)",
    "EventuallyAlways(!#)",
    "After(#) Always(#)",
    "After(#) Never(#)",
];

/// A member's design, with the pins that are in the ring, and all else that its contracts may name.
struct Link(&'static str, [&'static str; 2], &'static [&'static str]);

struct Generator {
    random: Rng,
    /// Whether most members stay silent until they hear something, and say so.
    is_quiet: bool,
}

impl Generator {
    /// One of `all`, of which the first `quiet` make nothing happen by itself.
    fn mostly<T: Copy>(&mut self, quiet: usize, all: &[T]) -> T {
        let is_quiet = self.is_quiet && self.random.u8(..10) > 0;
        self.pick(if is_quiet { &all[..quiet] } else { all })
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    fn condition(&mut self, names: &[String]) -> String {
        let literal = |it: &mut Self| {
            format!("{}{}", it.pick(&["", "", "!"]), names[it.random.usize(..names.len())])
        };
        match self.random.u8(..8) {
            0 | 1 => {
                format!("{} {} {}", literal(self), self.pick(&["&&", "||", "=="]), literal(self))
            }
            2 => format!("{}({})", self.pick(&["prev", "rose"]), literal(self)),
            _ => literal(self),
        }
    }

    fn template(&mut self, names: &[String], may_reach: bool) -> String {
        loop {
            let claim = self.pick(Claim::ALL);
            let opening = self.random.bool().then(|| self.pick(Opening::ALL));
            let closing = self.random.bool().then(|| self.pick(Closing::ALL));
            if claim.allows(opening, closing) && (may_reach || claim != Claim::Reachable) {
                let template = Template {
                    opening: opening.map(|it| (it, self.condition(names))),
                    claim,
                    steps: (claim == Claim::Within).then(|| self.random.u8(1..4).to_string()),
                    condition: self.condition(names),
                    closing: closing.map(|it| (it, self.condition(names))),
                };
                return template.to_string();
            }
        }
    }

    fn hardware(&mut self, project: Project, name: &str, is_registered: bool) -> Project {
        let value = self.mostly(
            5,
            &["i", "i", "i and e", "i or p", "i xor p", "i or e", "not i", "i or not p"],
        );
        let (first, inputs) =
            (self.mostly(1, &[false, true]), if value.contains('e') { "i, e" } else { "i" });
        let output =
            if is_registered { format!("{first} -> pre ({value})") } else { value.to_owned() };
        let node = format!(
            "node N({inputs}: bool) returns (o: bool); var p: bool; let p = false -> pre o; o = {output}; tel"
        );
        project.node(name, &node)
    }

    /// An object that mostly answers `i` with `o`, and may use the port `p`.
    fn object(&mut self, has_port: bool) -> Value {
        let actions = [
            "",
            "if (v) then send o(); fi",
            "send o();",
            "send o();",
            "send o(); v = !v;",
            "v = true;",
        ];
        let mut moves = vec![];
        for (from, on) in
            [("S", "i"), ("T", "i"), ("S", if has_port { "p" } else { "" }), ("T", "")]
        {
            if on == "p" || moves.is_empty() || self.random.u8(..3) < 1 + u8::from(on == "i") {
                let guard = self.pick(&["", "", "", "v", "!v"]);
                moves.push(format!(
                    "{from} | {on} | {guard} | {} | {}",
                    self.mostly(if on == "i" { 6 } else { 1 }, &actions),
                    self.pick(&["S", "T"])
                ));
            }
        }
        let mut rest = json!({
            "data": {"v": {"type": "bool", "initial": "false", "exported": true}},
            "receives": {"i": {}}, "sends": {"o": {}}, "queue": self.pick(&["1", "1", "2"]),
            "places": {"S": {"ignore": ["i"]}},
        });
        if has_port {
            rest["ports"] = json!({"p": {}});
        }
        machine(rest, &Vec::from_iter(moves.iter().map(String::as_str)))
    }

    fn ring(&mut self, kind: u64) -> (Project, Vec<Link>) {
        const PINS: [&str; 2] = ["i", "o"];
        let pair = Project::wired(&["a.o -> b.i", "b.o -> a.i"]);
        if kind == 0 {
            let (project, is_registered) = (self.hardware(pair, "A", true), self.random.bool());
            return (
                self.hardware(project, "B", is_registered),
                vec![Link("A", PINS, &[]), Link("B", PINS, &[])],
            );
        }
        if kind == 1 {
            let has_port = self.random.bool();
            let mut project = pair.implemented("A", "machine", self.object(has_port)).implemented(
                "B",
                "machine",
                self.object(has_port),
            );
            if has_port {
                let ends = json!([{"port": "a.p", "trigger": self.random.bool()}, {"port": "b.p"}]);
                project = project.with("interactions", json!({"meet": {"ends": ends}}));
            }
            let more: &[_] = if has_port { &["v", "at(S)", "p"] } else { &["v", "at(S)"] };
            return (project, vec![Link("A", PINS, more), Link("B", PINS, more)]);
        }
        let (trigger, until) =
            (self.mostly(3, &["rising", "falling", "high", "low"]), self.pick(&["", "done"]));
        let wires = ["h.o -> b.i", "b.o -> a.i", "a.v -> b.v", "b.w -> h.i", "a.o -> b.done"];
        let tables = json!({
            "interrupts": {"o": {"source": "i", "trigger": trigger, "until": until}},
            "to_hardware": {"w": {"from": "v"}},
        });
        let project = Project::wired(&wires[..wires.len() - usize::from(until.is_empty())]);
        let project = project.implemented("B", "bridge", tables).implemented(
            "A",
            "machine",
            self.object(false),
        );
        let links = vec![
            Link("H", PINS, &[]),
            Link("B", PINS, &[]),
            Link("A", ["i", "v"], &["o", "at(S)"]),
            Link("B", ["v", "w"], &[]),
        ];
        (self.hardware(project, "H", false), links)
    }

    fn project(&mut self, kind: u64) -> Project {
        let ((mut project, links), passed, mut all) =
            (self.ring(kind), self.mostly(2, PASSED), vec![]);
        for (at, Link(design, pins, more)) in links.into_iter().enumerate() {
            let names: Vec<_> = pins.iter().chain(more).map(|it| it.to_string()).collect();
            all.extend(names.iter().map(|it| format!("{}.{it}", design.to_lowercase())));
            // Now and then one is known to the others by its implementation.
            if self.random.u8(..6) == 0 {
                continue;
            }
            let [given, kept] = pins.map(|it| passed.replace('#', it));
            project = project
                .assumes(design, &format!("given{at}"), &given)
                .guarantees(design, &format!("kept{at}"), &kept)
                .guarantees(design, &format!("any{at}"), &self.template(&names, true));
            if self.random.u8(..4) == 0 {
                project =
                    project.assumes(design, &format!("hoped{at}"), &self.template(&names, false));
            }
            if self.random.u8(..4) == 0 {
                let need = self.pick(&["given#", "prev(given#)"]).replace('#', &at.to_string());
                project = project.needs(design, &format!("kept{at}"), &[&need]);
            }
        }
        if self.random.u8(..5) == 0 {
            project = project.assumes("Top", "world", &self.template(&all, false));
        }
        let fairness = self.pick(&["none", "weak", "weak", "strong"]);
        project
            .guarantees("Top", "passed", &passed.replace('#', &all[1]))
            .guarantees("Top", "first", &self.template(&all, true))
            .guarantees("Top", "second", &self.template(&all, true))
            .with("checks", json!({"fairness": fairness}))
    }
}

/// Verifies `project` and compares each verdict with a search, unless it has too many states for one.
fn compared(project: &Project) -> Option<Verified> {
    let folder = project.folder();
    let document = tenon_project::store::load(&folder.path(FILE)).expect("a project");
    let options = Options { folder: folder.path(""), ..Options::default() };
    let model =
        elaborate(&document, &options).unwrap_or_else(|it| panic!("{it:?} in {project:#?}"));
    let mut goals = vec![];
    for component in &model.components {
        let temporal = component.temporal.as_ref().expect("temporal checks");
        goals.extend(temporal.goals.iter().map(|it| (component, &temporal.watches[it.0])));
    }
    let whole = model.components.last()?.temporal.as_ref()?;
    let assumed: Vec<&Watch> = whole.environment.iter().map(|&it| &whole.watches[it]).collect();
    let watches: Vec<_> = goals.iter().map(|it| it.1).chain(assumed.clone()).collect();
    let steps = Steps::of(&model.program, whole.real, &watches, MOST_STATES)?;
    let verified = folder.verify(&["--no-cache", FILE]);
    for (component, watch) in goals {
        let id = format!("{}/{}", component.name, model.program[watch.clause].name);
        let holds = match verified.check(&id)["verdict"].as_str() {
            Some("proved") => true,
            Some("refuted") if component.composite => false,
            _ => continue,
        };
        assert_eq!(
            steps.meet(watch, &assumed),
            holds,
            "{id} in\n{}{project:?}",
            summary(&verified)
        );
    }
    Some(verified)
}

#[test]
fn verdicts_by_parts_agree_with_a_search_of_the_whole() {
    let mut counts = BTreeMap::<String, usize>::new();
    for seed in 7..21 {
        let mut generator = Generator { random: Rng::with_seed(seed), is_quiet: seed % 2 == 0 };
        let Some(verified) = compared(&generator.project(seed % 3)) else { continue };
        let verdicts = verified.checks().iter().filter(|it| it["kind"] == "temporal");
        let cycles = verified.0["cycles"].as_array().into_iter().flatten().zip(breakers(&verified));
        let cycles = cycles.map(|(it, breaker)| {
            format!("{breaker} {}", it["verdict"].as_str().unwrap_or_default())
        });
        let all = verdicts.map(|it| it["verdict"].as_str().unwrap_or_default().to_owned());
        all.chain(cycles).for_each(|it| *counts.entry(it).or_default() += 1);
    }
    for (what, least) in
        [("proved", 50), ("refuted", 20), ("delay proved", 3), ("unsound unknown", 1)]
    {
        assert!(counts.get(what) >= Some(&least), "too few of {what}: {counts:?}");
    }
}
