//! Writes small systems with temporal contracts, and verifies them.

use serde_json::{Map, Value, json};

use crate::support::{Ended, Folder, Verified};

/// The name of the project's file.
pub const FILE: &str = "project.tenon";

/// A project whose top is the system `Top`. Each design has one instance, named in lower case.
#[derive(Clone, Debug)]
pub struct Project {
    pub designs: Map<String, Value>,
    files: Vec<(String, String)>,
}

impl Project {
    /// A system with these `wires`, each written as `from -> to`.
    pub fn wired(wires: &[&str]) -> Self {
        let ends = wires.iter().map(|it| it.split_once(" -> ").expect("two ends"));
        let wires: Vec<_> = ends.map(|(from, to)| json!({"from": from, "to": to})).collect();
        let top = json!({"implementation": {"system": {"instances": {}, "wires": wires}}});
        Self { designs: Map::from_iter([("Top".to_owned(), top)]), files: vec![] }
    }

    /// Adds a design that the system has no instance of.
    pub fn design(mut self, name: &str, design: Value) -> Self {
        self.designs.insert(name.to_owned(), design);
        self
    }

    /// Adds a design and its instance.
    pub fn member(mut self, name: &str, design: Value) -> Self {
        self.designs["Top"]["implementation"]["system"]["instances"][name.to_lowercase()] =
            json!({"design": name});
        self.design(name, design)
    }

    /// Adds a member whose implementation is of this `kind`.
    pub fn implemented(self, name: &str, kind: &str, implementation: Value) -> Self {
        self.member(name, json!({"implementation": {kind: implementation}}))
    }

    /// Adds a source file.
    pub fn file(mut self, name: &str, text: &str) -> Self {
        self.files.push((name.to_owned(), text.to_owned()));
        self
    }

    /// Adds a member that is the Lustre `node`.
    pub fn node(self, name: &str, node: &str) -> Self {
        let file = format!("{name}.lus");
        self.file(&file, node).implemented(name, "lustre", json!({"sources": [file]}))
    }

    /// Adds a Lustre member with the input `i` and the output `o`, which is `value`.
    pub fn gate(self, name: &str, value: &str) -> Self {
        self.node(name, &format!("node N(i: bool) returns (o: bool); let o = {value}; tel"))
    }

    /// Adds a member with the input `i`, the output `o` and no implementation.
    pub fn unimplemented(self, name: &str) -> Self {
        self.member(name, json!({"inputs": {"i": "bool"}, "outputs": {"o": "bool"}}))
    }

    /// Sets `key` of the system.
    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.designs["Top"]["implementation"]["system"][key] = value;
        self
    }

    pub fn assumes(mut self, design: &str, name: &str, holds: &str) -> Self {
        self.designs[design]["assumptions"][name] = json!({"holds": holds});
        self
    }

    pub fn guarantees(mut self, design: &str, name: &str, holds: &str) -> Self {
        self.designs[design]["guarantees"][name] = json!({"holds": holds});
        self
    }

    /// States what the guarantee `name` of `design` needs.
    pub fn needs(mut self, design: &str, name: &str, needs: &[&str]) -> Self {
        self.designs[design]["guarantees"][name]["needs"] = json!(needs);
        self
    }

    /// A folder with its files.
    pub fn folder(&self) -> Folder {
        let document = json!({"tenon": 1, "top": "Top", "designs": self.designs});
        let folder = Folder::with(&[(FILE, &format!("{document:#}"))]);
        self.files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn verify(&self) -> Verified {
        self.folder().verify(&["--no-cache", FILE])
    }

    /// Asserts that each check has the verdict beside its id.
    #[track_caller]
    pub fn has(&self, verdicts: &[(&str, &str)]) -> Verified {
        let verified = self.verify();
        for (id, verdict) in verdicts {
            assert_eq!(verified.check(id)["verdict"], *verdict, "{id} in\n{}", summary(&verified));
        }
        verified
    }

    /// Asserts that all its checks are proved.
    #[track_caller]
    pub fn is_proved(&self) -> Verified {
        let verified = self.verify();
        assert_eq!(verified.verdict(), "proved", "{}", summary(&verified));
        verified
    }

    /// Asserts that, as guarantees of the system, each of `holding` is proved and each of `failing` refuted.
    #[track_caller]
    pub fn decides(&self, holding: &[&str], failing: &[&str]) -> Verified {
        let all = holding.iter().map(|it| (it, "proved"));
        let all: Vec<_> = all.chain(failing.iter().map(|it| (it, "refuted"))).collect();
        let add =
            |project: Self, at: usize| project.guarantees("Top", &format!("p{at}"), all[at].0);
        let verified = (0..all.len()).fold(self.clone(), add).verify();
        for (at, (text, verdict)) in all.iter().enumerate() {
            assert_eq!(verified.check(&format!("Top/p{at}"))["verdict"], *verdict, "{text}");
        }
        verified
    }

    /// Asserts that it is bad input, and that the error has `message` and a position.
    #[track_caller]
    pub fn is_refused(&self, message: &str) {
        let Ended { code, stderr, .. } = self.folder().run(&["verify", FILE]);
        let is_clear = stderr.contains(message) && stderr.contains(&format!("{FILE}:"));
        assert!(code == 2 && is_clear, "{message}: exit {code}, {stderr}");
    }
}

/// A machine that starts in the first place of `transitions`, which are written as
/// `from | on | guard | action | to`. `rest` has its other keys.
pub fn machine(mut rest: Value, transitions: &[&str]) -> Value {
    let mut all = vec![];
    for text in transitions {
        let [from, on, guard, action, to] = text.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{text} has not five parts")
        };
        rest["places"][from]["initial"] =
            json!(all.first().is_none_or(|it: &Value| it["from"][0] == from));
        rest["places"][to]["initial"] = json!(rest["places"][to]["initial"] == true);
        all.push(json!({"from": [from], "on": on, "guard": guard, "action": action, "to": [to]}));
    }
    rest["transitions"] = all.into();
    rest
}

/// One line for each check.
pub fn summary(verified: &Verified) -> String {
    let line = |it: &Value| format!("{} {} {}\n", it["id"], it["verdict"], it["reason"]);
    verified.checks().iter().map(line).collect()
}

/// What breaks each cycle.
pub fn breakers(verified: &Verified) -> Vec<&str> {
    let cycles = verified.0["cycles"].as_array().expect("cycles");
    cycles.iter().map(|it| it["breaker"].as_str().expect("a breaker")).collect()
}
