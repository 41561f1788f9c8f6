//! The samples with temporal contracts.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Folder, Verified, in_repository};

fn sample(name: &str) -> Verified {
    let file = in_repository(&format!("samples/{name}.tenon"));
    Folder::with(&[]).verify(&[file.to_str().expect("UTF-8")])
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// All that the check `id` rests on, directly or not.
fn support<'a>(verified: &'a Verified, id: &'a str) -> BTreeSet<&'a str> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![id]);
    while let Some(id) = pending.pop() {
        pending.extend(texts(&verified.check(id)["rests_on"]).filter(|it| found.insert(*it)));
    }
    found
}

#[test]
fn the_sensor_is_proved_by_parts_with_only_delayed_cycles() {
    let verified = sample("sensor/sensor");
    assert_eq!(verified.verdict(), "proved");
    let cycles = verified.0["cycles"].as_array().expect("cycles");
    assert!(!cycles.is_empty() && cycles.iter().all(|it| it["breaker"] == "delay"), "{cycles:?}");
    let support = support(&verified, "Node/transmits#1");
    for part in ["clock", "converter", "radio", "sensing", "networking", "bridge"] {
        assert!(support.iter().any(|it| it.starts_with(&format!("Node.{part}/"))), "{part}");
    }
}

#[test]
fn a_lost_interrupt_stops_the_whole_sensor() {
    let verified = sample("sensor/sensor-faulty");
    assert_eq!(verified.check("Node.bridge/B2#1")["verdict"], "refuted");
    let transmits = verified.check("Node/transmits#1");
    assert_eq!(transmits["verdict"], "refuted");
    let trace = transmits["trace"].to_string();
    assert!(
        trace.contains("repeats_from")
            && trace.contains("converter.intr_s")
            && trace.contains("sensing.C_Intr")
    );
}

#[test]
fn the_station_rests_on_each_kind_of_part() {
    let verified = sample("station/station");
    assert_eq!(verified.verdict(), "proved");
    let support = support(&verified, "Station/warns");
    for id in [
        "Station.timer/ticks",
        "Station.port/comes",
        "Station.port/follows",
        "ManualRefuel.cycle/cAbortOnOverflow",
    ] {
        assert!(support.contains(id), "{id} is not among {support:?}");
    }
}

#[test]
fn the_battery_opens_in_time_unless_it_waits_one_call_more() {
    assert_eq!(sample("battery/battery").verdict(), "proved");
    let faulty = sample("battery/battery-faulty");
    let refuted: Vec<_> = faulty.checks().iter().filter(|it| it["verdict"] != "proved").collect();
    assert_eq!(refuted.iter().map(|it| &it["id"]).collect::<Vec<_>>(), ["Pack/opensOnFault"]);
    // Precharge, close, the fault, and three calls without an opening.
    let steps = refuted[0]["trace"]["steps"].as_array().expect("steps");
    assert_eq!(steps.iter().filter(|it| it["event"] == "tick").count(), 6);
}

#[test]
fn fixed_priorities_keep_exclusion_and_starve_the_last_client() {
    let verified = sample("manager/manager");
    assert_eq!(verified.check("Pool/exclusive")["verdict"], "proved");
    assert_eq!(verified.check("Pool/lastIsServed")["verdict"], "refuted");
}
