//! Callers prove the temporal assumptions of what they call, and use its guarantees.

use serde_json::{Value, json};

use crate::temporal_support::{Project, breakers, machine, summary};

const LOCK: &str = "_Bool held;
void take(void) { held = 1; }
void give(void) { held = 0; }
_Bool use(void) { return held; }";
const TAKEN_FIRST: &str = "Never(called(use)) UnlessAfter(called(take)); \
                           After(called(give)) Never(called(use)) UnlessAfter(called(take))";

/// A lock whose operations have no contracts, so that callers know only its temporal ones.
fn with_lock(top: Value) -> Project {
    let operations = json!({"take": {}, "give": {}, "use": {"outputs": {"result": "bool"}}});
    let lock = json!({"operations": operations, "implementation": {"c": {"sources": ["lock.c"]}}});
    Project::wired(&[]).design("Top", top).design("Lock", lock).file("lock.c", LOCK)
}

/// A composite with instances of `design`, whose operations each make these calls in turn.
fn caller(design: &str, operations: &[(&str, &[&str])]) -> Value {
    let mut top = json!({});
    for (name, calls) in operations {
        let calls = calls.iter().map(|it| it.split_once('.').expect("an instance"));
        let mut children = vec![];
        for (instance, operation) in calls {
            top["implementation"]["composite"]["instances"][instance] = json!({"design": design});
            children.push(json!({"target": instance, "operation": operation}));
        }
        let root = format!("run_{name}");
        top["implementation"]["composite"]["connectors"][&root] =
            json!({"kind": "sequencer", "children": children});
        top["operations"][name] = json!({"root": root});
    }
    top
}

fn ordered(operations: &[(&str, &[&str])]) -> Project {
    with_lock(caller("Lock", operations)).assumes("Lock", "order", TAKEN_FIRST).guarantees(
        "Lock",
        "safe",
        "Always(called(use) ==> use.result)",
    )
}

#[test]
fn a_composite_proves_an_assumption_and_uses_the_guarantee() {
    let verified = ordered(&[("go", &["a.take", "a.use", "a.give"])])
        .guarantees("Top", "all", "Always(a.use.result)")
        .is_proved();
    assert_eq!(verified.0["assumptions"], json!([]));
    assert!(verified.check("Top/all")["rests_on"].to_string().contains("Top.a/safe"));
    assert!(verified.check("Top.a/safe")["rests_on"].to_string().contains("Top/a.order#1"));
}

#[test]
fn the_order_of_calls_within_one_step_counts() {
    ordered(&[("go", &["a.take", "a.give", "a.use", "a.take"])])
        .guarantees("Top", "all", "Always(a.use.result)")
        .has(&[
            ("Top/a.order#1", "proved"),
            ("Top/a.order#2", "refuted"),
            ("Top.a/safe", "conditional"),
            ("Top/all", "refuted"),
        ]);
}

#[test]
fn each_instance_has_its_own_monitors() {
    ordered(&[("go", &["a.take", "b.use", "a.use"])]).has(&[
        ("Top/a.order#1", "proved"),
        ("Top.a/safe", "proved"),
        ("Top/b.order#1", "refuted"),
        ("Top.b/safe", "conditional"),
    ]);
}

#[test]
fn a_guarantee_does_not_hide_the_call_that_breaks_its_assumption() {
    // The guarantee follows from the assumption about the call before.
    let project = with_lock(caller("Lock", &[("go", &["a.use", "a.take"])]))
        .assumes("Lock", "unused", "Never(called(use))")
        .guarantees("Lock", "was_unused", "Never(prev(called(use)))")
        .guarantees("Top", "nothing", "Always(false)");
    project.has(&[("Top/a.unused", "refuted"), ("Top/nothing", "refuted")]);
    let mut unimplemented = project.guarantees("Lock", "all", "Always(false)");
    unimplemented.designs["Lock"].as_object_mut().expect("a design").remove("implementation");
    let verified = unimplemented.verify();
    assert_eq!(verified.check("Top/a.unused")["verdict"], "refuted", "{}", summary(&verified));
}

#[test]
fn assumptions_pass_through_a_composite() {
    let nested = |calls: &[&str]| {
        let middle = caller("Lock", &[("open", &["a.take"]), ("work", &["a.use"])]);
        ordered(&[])
            .design("Top", caller("Middle", &[("go", calls)]))
            .design("Middle", middle)
            .assumes("Middle", "opened", "Never(called(work)) UnlessAfter(called(open))")
            .guarantees("Middle", "works", "Always(called(a.use) ==> a.use.result)")
    };
    assert_eq!(nested(&["m.open", "m.work"]).is_proved().0["assumptions"], json!([]));
    nested(&["m.open", "n.work", "m.work"]).has(&[
        ("Top.m/works", "proved"),
        ("Top/n.opened", "refuted"),
        ("Top.n/a.order#1", "conditional"),
        ("Top.n.a/safe", "conditional"),
        ("Top.n/works", "conditional"),
    ]);
}

#[test]
fn a_contract_does_not_say_which_instances_an_operation_calls() {
    let mut middle = caller("Lock", &[("work", &["a.use"])]);
    middle["operations"]["work"]["contracts"] = json!({"any": {"post": "true"}});
    with_lock(caller("Middle", &[("go", &["m.work"])]))
        .design("Middle", middle)
        .assumes("Middle", "unused", "Never(called(a.use))")
        .has(&[("Top/m.unused", "refuted")]);
}

#[test]
fn liveness_is_about_the_calls_of_the_instance_and_holds_if_they_stop() {
    let with = |operations: &[(&str, &[&str])], holds| {
        with_lock(caller("Lock", operations)).assumes("Lock", "live", holds)
    };
    let returned = "After(called(take)) Eventually(called(give))";
    with(&[("go", &["a.take", "a.use", "a.give"]), ("other", &["b.use"])], returned).is_proved();
    with(&[("go", &["a.give", "a.take"]), ("other", &["b.use"])], returned)
        .has(&[("Top/a.live", "proved"), ("Top/a.live:stops", "refuted")]);
    // Steps without a call do not pay for those with one.
    with(&[("go", &["a.use"]), ("other", &["b.take"])], "Repeatedly(!called(use))")
        .has(&[("Top/a.live", "refuted"), ("Top/a.live:stops", "proved")]);
    // The state that the last call leaves does pay, one step later.
    with(&[("go", &["a.take"]), ("other", &["b.take"])], "After(called(take)) Eventually(held)")
        .has(&[("Top/a.live:stops", "weak")]);
}

#[test]
fn a_liveness_guarantee_says_nothing_of_an_instance_that_is_no_longer_called() {
    let with = |operations: &[(&str, &[&str])]| {
        with_lock(caller("Lock", operations))
            .assumes("Lock", "taken", "IfRepeatedly(called(use)) Repeatedly(called(take))")
            .guarantees("Lock", "held", "IfRepeatedly(called(use)) Repeatedly(held)")
            .guarantees("Top", "held", "Repeatedly(a.held)")
    };
    with(&[("go", &["a.use", "a.take"]), ("other", &["b.give"])])
        .has(&[("Top.a/held", "proved"), ("Top/held", "refuted")]);
}

/// An abstract design whose operation `get` gives `y` for `x`.
fn unimplemented(top: Value) -> Project {
    let operations = json!({"get": {"inputs": {"x": "bool"}, "outputs": {"y": "bool"}}});
    Project::wired(&[]).design("Top", top).design("Part", json!({"operations": operations}))
}

/// Calls `a.get` and then `b.get`, with these inputs.
fn chain(first: &str, second: &str) -> Value {
    let mut top = caller("Part", &[("go", &["a.get", "b.get"])]);
    let composite = &mut top["implementation"]["composite"];
    composite["connectors"]["run_go"]["kind"] = "pipe".into();
    composite["channels"] = json!([{"from": first, "to": "a.x"}, {"from": second, "to": "b.x"}]);
    top
}

#[test]
fn one_instance_meets_the_assumption_of_the_next() {
    let with = |first| {
        unimplemented(chain(first, "a.y"))
            .assumes("Part", "fed", "Repeatedly(get.x); Always(get.x)")
            .guarantees("Part", "feeds", "Repeatedly(get.y); Always(get.y)")
            .guarantees("Top", "all", "Always(b.get.y)")
    };
    let verified = with("true").is_proved();
    assert!(verified.0["assumptions"].to_string().contains("Part has no implementation"));
    assert_eq!(breakers(&verified), [""; 0]);
    with("false").has(&[("Top/a.fed#2", "refuted"), ("Top/b.fed#2", "refuted")]);
}

#[test]
fn no_counterexample_breaks_the_guarantee_of_an_abstract_part() {
    let mut middle = chain("true", "true");
    middle["operations"]["go"]["outputs"] = json!({"y": "bool"});
    middle["implementation"]["composite"]["channels"]
        .as_array_mut()
        .expect("channels")
        .push(json!({"from": "a.y", "to": "y"}));
    let verified = unimplemented(caller("Middle", &[("go", &["m.go"])]))
        .design("Middle", middle)
        .guarantees("Part", "first", "Within(2) (get.y); Repeatedly(get.y)")
        .guarantees("Top", "soon", "Within(2) (m.go.y)")
        .guarantees("Top", "at_once", "Within(1) (m.go.y)")
        .guarantees("Top", "often", "Repeatedly(m.go.y)")
        .has(&[("Top/soon", "proved"), ("Top/at_once", "refuted")]);
    assert_ne!(verified.check("Top/often")["verdict"], "refuted");
}

#[test]
fn a_machine_proves_the_assumptions_of_what_it_calls() {
    let with = |rest: Value, last: &str| {
        let mut rest = rest;
        rest["instances"] = json!({"l": {"design": "Lock"}});
        rest["data"] = json!({"ok": {"type": "bool", "initial": "true"}});
        let last = format!("Using | | | l.use(ok); l.give(); | {last}");
        let user = machine(rest, &["Idle | | | l.take(); | Using", &last]);
        ordered(&[])
            .design("Top", json!({"implementation": {"system": {"instances": {}}}}))
            .implemented("User", "machine", user)
    };
    let object = json!({"sends": {"o": {}}});
    with(object.clone(), "Idle").guarantees("Top", "ok", "Always(user.ok)").is_proved();
    with(object.clone(), "Idle").guarantees("User", "ok", "Always(ok)").is_proved();
    with(object.clone(), "Using").has(&[("Top/user.l.order#2", "refuted")]);
    with(object, "Using")
        .guarantees("User", "ok", "Always(ok)")
        .has(&[("Top.user/user.l.order#2", "refuted"), ("Top.user/ok", "refuted")]);
}

#[test]
fn an_atom_proves_the_assumptions_of_what_it_calls() {
    let with = |last: &str| {
        let rest = json!({
            "instances": {"l": {"design": "Lock"}},
            "data": {"ok": {"type": "bool", "initial": "true"}},
            "ports": {"p": {"private": true}},
        });
        let last = format!("Using | p | | l.use(ok); l.give(); | {last}");
        let user = machine(rest, &["Idle | p | | l.take(); | Using", &last]);
        ordered(&[])
            .design("Top", json!({"implementation": {"system": {"instances": {}}}}))
            .implemented("User", "machine", user)
    };
    with("Idle").is_proved().check("Top/user.l.order#2");
    with("Using").has(&[("Top/user.l.order#2", "refuted")]);
}

/// With one call in each step, an instance's sequence of calls is that of its caller.
#[test]
fn an_assumption_means_what_the_same_guarantee_of_the_caller_does() {
    let conditions = ["called(@take)", "called(@give)", "@held", "!@held", "prev(@held)", "true"];
    let templates = [
        "After(E) Always(F) Unless(D)",
        "Never(F) UnlessAfter(D)",
        "After(E) Within(2) (F)",
        "After(E) Eventually(F)",
        "IfRepeatedly(E) Repeatedly(F)",
        "IfEventuallyAlways(E) EventuallyAlways(F)",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let operations = [("one", &["a.take"][..]), ("two", &["a.give"])];
    let mut project = with_lock(caller("Lock", &operations));
    for (name, held) in [("take", "held"), ("give", "!held")] {
        project.designs["Lock"]["operations"][name]["contracts"] = json!({"c": {"post": held}});
    }
    for at in 0..30 {
        let mut text = templates[at % templates.len()].to_owned();
        for slot in ["(E)", "(F)", "(D)"] {
            text =
                text.replace(slot, &format!("({})", conditions[random.usize(..conditions.len())]));
        }
        project = project.assumes("Lock", &format!("p{at}"), &text.replace('@', "")).guarantees(
            "Top",
            &format!("p{at}"),
            &text.replace('@', "a."),
        );
    }
    let verified = project.verify();
    let verdict = |id: String| verified.check(&id)["verdict"].as_str().expect("a verdict");
    let own: Vec<_> = (0..30).map(|at| verdict(format!("Top/p{at}"))).collect();
    let assumed: Vec<_> = (0..30).map(|at| verdict(format!("Top/a.p{at}"))).collect();
    assert_eq!(own, assumed);
    assert!(own.contains(&"proved") && own.contains(&"refuted"), "{own:?}");
}

#[test]
fn a_call_that_never_returns_does_not_hide_a_broken_assumption() {
    let with = |operation: &str, post: &str, calls: &[&str], source: &str| {
        let top = caller("Lock", &[("go", calls), ("other", &["a.take", "a.give"])]);
        let mut project = with_lock(top).file("lock.c", source);
        project.designs["Lock"]["operations"][operation]["contracts"] =
            json!({"c": {"post": post}});
        project
    };
    let aborts = LOCK.replace("{ held = 0; }", "{ if (!held) __builtin_trap(); held = 0; }");
    with("give", "old(held)", &["a.use", "a.give"], &aborts)
        .assumes("Lock", "used", "Never(called(use))")
        .has(&[("Top/a.used", "refuted")]);
    let refuses = LOCK.replace("{ held = 1; }", "{ if (held) __builtin_trap(); held = 1; }");
    with("take", "!old(held) && held", &["a.take", "a.take", "a.give"], &refuses)
        .assumes("Lock", "once", "After(called(take)) Never(called(take)) Unless(called(give))")
        .has(&[("Top/a.once", "refuted")]);
}

#[test]
fn an_instance_is_no_longer_called_once_the_composite_around_it_is_not() {
    let with = |calls: &[&str]| {
        with_lock(caller("Middle", &[("go", &["m.work"]), ("other", &["n.work"])]))
            .design("Middle", caller("Lock", &[("work", calls)]))
            .assumes("Lock", "back", "After(called(take)) Eventually(called(give))")
    };
    with(&["a.take", "a.give"]).is_proved();
    with(&["a.give", "a.take"])
        .has(&[("Middle/a.back:stops", "proved"), ("Top/m.a.back:stops", "refuted")]);
}

#[test]
fn each_instance_keeps_its_own_liveness() {
    unimplemented(chain("true", "true")).guarantees("Part", "often", "Repeatedly(get.y)").decides(
        &["Repeatedly(a.get.y)", "Repeatedly(b.get.y)"],
        &["Repeatedly(a.get.y && b.get.y)"],
    );
}

#[test]
fn liveness_that_an_abstract_part_cannot_keep_makes_its_caller_vacuous() {
    let rest = json!({"instances": {"a": {"design": "Part"}}, "data": {"x": {"type": "bool"}}, "sends": {"o": {}}});
    let top =
        json!({"implementation": {"machine": machine(rest, &["P | | | a.get(true, x); | P"])}});
    let mut project = unimplemented(top)
        .guarantees("Part", "often", "Repeatedly(get.y)")
        .guarantees("Top", "never", "Repeatedly(false)");
    project.designs["Part"]["operations"]["get"]["contracts"] = json!({"no": {"post": "!y"}});
    project.has(&[("Top/never", "vacuous")]);
}

#[test]
fn two_instances_that_break_an_assumption_are_both_refuted() {
    with_lock(caller("Lock", &[("go", &["a.use", "b.use"])]))
        .assumes("Lock", "safe", "Never(called(use))")
        .assumes("Lock", "live", "Repeatedly(called(take))")
        .has(&["Top/a.safe", "Top/b.safe", "Top/a.live", "Top/b.live"].map(|it| (it, "refuted")));
}

#[test]
fn what_an_instance_can_reach_is_asked_of_the_outermost_caller() {
    with_lock(caller("Middle", &[("go", &["m.open", "n.work"])]))
        .design("Middle", caller("Lock", &[("open", &["a.take"]), ("work", &["a.use"])]))
        .guarantees("Lock", "taken", "Reachable(called(take))")
        .has(&[("Top/m.a.taken", "proved"), ("Top/n.a.taken", "refuted")]);
}
