//! Circular arguments: those that prove nothing, and their sound twins.

use serde_json::json;

use crate::support::Verified;
use crate::temporal_support::{Project, breakers, machine, summary};

/// Two members, each with its output wired to the input of the other.
fn ring() -> Project {
    Project::wired(&["a.o -> b.i", "b.o -> a.i"])
}

/// Lets both members assume `assumed` and guarantee `promised`.
fn both(project: Project, assumed: &str, promised: &str) -> Project {
    let add =
        |it: Project, name| it.assumes(name, "given", assumed).guarantees(name, "kept", promised);
    ["A", "B"].into_iter().fold(project, add)
}

#[track_caller]
fn proves_no_contract(verified: &Verified) {
    let mut contracts = verified.checks().iter().filter(|it| it["kind"] == "temporal");
    assert!(contracts.clone().count() >= 4, "{}", summary(verified));
    assert!(contracts.all(|it| it["verdict"] != "proved"), "{}", summary(verified));
}

#[test]
fn false_does_not_follow_from_false() {
    let registers = ring().gate("A", "false -> pre i").gate("B", "false -> pre i");
    for members in [registers, ring().unimplemented("A").unimplemented("B")] {
        let project = both(members, "Always(false)", "Always(false)");
        let verified = project.guarantees("Top", "all", "Always(false)").verify();
        proves_no_contract(&verified);
        assert!(!breakers(&verified).contains(&"delay"));
    }
}

#[test]
fn a_cycle_within_one_step_proves_nothing() {
    let wires = ring().gate("A", "i").gate("B", "i");
    for members in [wires, ring().unimplemented("A").unimplemented("B")] {
        let verified = both(members, "Always(i)", "Always(o)").verify();
        proves_no_contract(&verified);
        assert_eq!((verified.verdict(), breakers(&verified)), ("unknown", vec!["unsound"]));
        let reason = verified.check("Top/a.given")["reason"].as_str().expect("a reason");
        assert!(reason.contains("in the same step"), "{reason}");
    }
}

#[test]
fn a_register_in_the_loop_breaks_the_cycle() {
    let project = both(ring().gate("A", "true -> pre i").gate("B", "i"), "Always(i)", "Always(o)");
    let verified = project.guarantees("Top", "all", "Always(a.o && b.o)").is_proved();
    assert_eq!(breakers(&verified), ["delay"]);
    assert_eq!(verified.0["cycles"][0]["delayed"], json!([["Top.a/kept", "Top/a.given"]]));
}

#[test]
fn a_register_that_starts_wrong_is_not_saved_by_the_cycle() {
    let project = ring().gate("A", "false -> pre i").gate("B", "i");
    proves_no_contract(&both(project, "Always(i)", "Always(o)").verify());
}

#[test]
fn a_stated_delay_is_proved_of_an_implementation_and_believed_of_an_abstract_part() {
    let stated = |it| both(it, "Always(i)", "Always(o)").needs("A", "kept", &["prev(given)"]);
    let register = stated(ring().gate("A", "true -> pre i").gate("B", "i"));
    for sound in [register, stated(ring().unimplemented("A").unimplemented("B"))] {
        assert_eq!(breakers(&sound.is_proved()), ["delay"]);
    }
    let wire = stated(ring().gate("A", "i").gate("B", "i"));
    proves_no_contract(&wire.has(&[("Top.a/kept", "weak")]));
}

#[test]
fn two_that_each_wait_for_the_other_prove_nothing() {
    let messages = json!({"receives": {"i": {}}, "sends": {"o": {}}, "queue": "1"});
    let object = machine(messages, &["Idle | i | | send o(); | Idle"]);
    let objects =
        ring().implemented("A", "machine", object.clone()).implemented("B", "machine", object);
    let registers = ring().gate("A", "false -> pre i").gate("B", "false -> pre i");
    for members in [registers, objects, ring().unimplemented("A").unimplemented("B")] {
        let verified = both(members, "Eventually(i)", "Eventually(o)").verify();
        proves_no_contract(&verified);
        assert_eq!(breakers(&verified), ["unsound"], "{}", summary(&verified));
    }
}

#[test]
fn one_that_moves_by_itself_needs_no_cycle() {
    let project = ring().gate("A", "true -> pre i").gate("B", "false -> pre i");
    assert!(breakers(&both(project, "Eventually(i)", "Eventually(o)").is_proved()).is_empty());
}

#[test]
fn a_guarantee_that_one_of_two_holds_is_a_first_mover() {
    let members = ring().unimplemented("A").unimplemented("B");
    let waiting =
        both(members, "Repeatedly(i)", "Repeatedly(o)").assumes("A", "trivial", "Always(true)");
    // Without `needs`, this one too would be promised only to a partner that has moved.
    let project = waiting.guarantees("A", "first", "Repeatedly(i || o)");
    assert_eq!(breakers(&project.has(&[("Top/a.kept", "unknown")])), ["unsound"]);
    let verified = project.needs("A", "first", &["trivial"]).is_proved();
    assert_eq!(breakers(&verified), ["first_mover"]);
    assert_eq!(verified.0["cycles"][0]["rests_on"], json!(["Top/a.first"]));
}
