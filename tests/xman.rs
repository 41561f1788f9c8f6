//! Called components. Each project in `xman/cases` has a `.verdicts` file with a verdict and a
//! check on each line; every check that it does not list must be proved.

mod import;
mod limits;
mod samples;

use std::collections::BTreeMap;

use crate::support::{Folder, Verified, in_repository};

fn verify(project: &str) -> Verified {
    Folder::with(&[]).verify(&[&in_repository(project).to_string_lossy()])
}

/// Compares all verdicts with the lines of `expected`.
fn expect(verified: &Verified, expected: &str) {
    let lines = expected.lines().filter_map(|line| line.trim().split_once(' '));
    let mut expected: BTreeMap<_, _> = lines.map(|(verdict, id)| (id, verdict)).collect();
    let mut wrong = vec![];
    for check in verified.checks() {
        let id = check["id"].as_str().expect("an id");
        let wanted = expected.remove(id).unwrap_or("proved");
        if check["verdict"] != wanted {
            wrong.push(format!("{id} is {}, not {wanted}; {}", check["verdict"], check["reason"]));
        }
    }
    wrong.extend(expected.keys().map(|id| format!("{id} is not checked")));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

macro_rules! cases {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let verified = verify(concat!("tests/xman/cases/", stringify!($name), ".tenon"));
            expect(&verified, include_str!(concat!("xman/cases/", stringify!($name), ".verdicts")));
        }
    )*};
}

cases!(pipe sequencer selector aggregator guard loops channels nesting parameters state);
cases!(vacuity expressions c_ports c_state c_memory c_timing);

#[test]
fn a_weak_check_names_the_contracts_to_strengthen() {
    let verified = verify("tests/xman/cases/nesting.tenon");
    let reason = verified.check("OverVague.run/cFour")["reason"].to_string();
    assert!(reason.contains("strengthen the contracts of A.run, B.run"), "{reason}");
}

#[test]
fn timing_without_a_cost_is_listed_as_an_assumption() {
    let verified = verify("tests/xman/cases/c_timing.tenon");
    let listed = verified.check("OverAssumed.run/cTime")["assumptions"].to_string();
    assert!(listed.contains("the timing is assumed in: postTime <= preTime + 5"), "{listed}");
}
