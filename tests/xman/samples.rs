//! The fuel system and the starter repository.

use serde_json::Value;

use super::{expect, verify};
use crate::support::{Folder, in_repository};

fn steps(check: &Value) -> &[Value] {
    check["trace"]["steps"].as_array().expect("a trace")
}

fn time(step: &Value) -> i64 {
    step["time"].as_str().and_then(|it| it.parse().ok()).expect("a time")
}

#[test]
fn the_fuel_system_is_proved() {
    let verified = verify("samples/fuel/fuel.tenon");
    expect(
        &verified,
        "proved Controller.balance/cFuelConservation
         proved Tank.update/cMassRange
         proved Tank<CAPACITY=500>.update/cTankTiming
         proved ManualRefuel.cycle/cAbortOnOverflow
         proved ManualRefuel.cycle/cFailedValves
         proved ManualRefuel.cycle/cDeadline",
    );
    let deadline = verified.check("ManualRefuel.cycle/cDeadline");
    assert!(deadline["text"].to_string().contains("postTime < preTime + 55"));
    assert_eq!(deadline["phase"], "horizontal");
}

#[test]
fn the_lost_remainder_and_the_short_deadline_are_refuted() {
    let verified = verify("samples/fuel/fuel-faulty.tenon");
    expect(
        &verified,
        "refuted Controller.balance/cFuelConservation
         conditional In_Process.transfer/cFuelAccounted
         refuted ManualRefuel.cycle/cDeadline",
    );

    let vertical = steps(verified.check("Controller.balance/cFuelConservation"));
    let call = vertical.iter().find(|it| it["event"] == "call").unwrap();
    let masses: Vec<i64> = serde_json::from_str(call["values"]["iMass"].as_str().unwrap()).unwrap();
    assert!(masses[1] < 60 && masses[1] % 2 == 1, "only an odd supply has a remainder: {masses:?}");
    let source =
        std::fs::read_to_string(in_repository("samples/fuel/controller-faulty.c")).unwrap();
    let halving = 1 + source.lines().position(|it| it.contains("to_left = supply /")).unwrap();
    let at = |step: &&Value| step["event"] == "line" && step["position"]["line"] == halving;
    let step = vertical.iter().find(at).expect("the line that loses the remainder");
    assert!(step["position"]["file"].as_str().unwrap().ends_with("controller-faulty.c"));

    let horizontal = steps(verified.check("ManualRefuel.cycle/cDeadline"));
    let of = |event: &str, instance: &str| -> Vec<_> {
        let is_operation = |it: &&Value| it["name"] != "max_mass" && it["name"] != "pumped_from";
        let all = horizontal.iter().filter(is_operation);
        all.filter(|it| it["event"] == event && it["instance"] == instance).collect()
    };
    for (instance, count, input, output) in [
        ("EV", 1, "iRequested", "oMode"),
        ("Process.CTRL", 1, "iMass", "oAddedMass"),
        ("Process.LTank", 2, "iAddedMass", "oMass"),
        ("Process.STank", 2, "iAddedMass", "oMass"),
    ] {
        let (calls, returns) = (of("call", instance), of("return", instance));
        assert_eq!((calls.len(), returns.len()), (count, count), "{instance}");
        assert!(calls[0]["values"][input].is_string() && returns[0]["values"][output].is_string());
        assert!(time(calls[0]) < time(returns[0]));
    }
    assert!((50..=52).contains(&(time(of("return", "")[0]) - time(of("call", "")[0]))));
}

#[test]
fn the_report_shows_every_call_of_the_late_cycle() {
    let project = in_repository("samples/fuel/fuel-faulty.tenon");
    let report = Folder::with(&[]).run(&["verify", &project.to_string_lossy()]).stdout;
    assert_eq!(report.matches("Tank.update  [iAddedMass").count(), 8, "{report}");
    assert!(report.contains("return from Process.CTRL.balance  [oAddedMass"), "{report}");
    assert!(report.contains("controller-faulty.c:22:9  [to_left = "), "{report}");
}

#[test]
fn each_design_of_the_starter_repository_is_proved() {
    let folders = std::fs::read_dir(in_repository("assets/repository")).unwrap();
    let names: Vec<_> = folders.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    assert!(!names.is_empty());
    for name in names {
        let verified = verify(&format!("assets/repository/{name}/{name}.tenon"));
        expect(&verified, "");
        assert!(verified.checks().iter().any(|it| it["kind"] == "contract"), "{name}");
    }
}
