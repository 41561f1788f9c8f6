//! Bad input gets exit code 2 and one message with its file, position and cause.

use crate::support::Folder;

const PROJECT: &str = r#"{
  "tenon": 1,
  "top": "System",
  "types": {"Level": {"alias": "0..TOP"}},
  "constants": {"TOP": "100"},
  "designs": {
    "Step": {
      "parameters": {"BY": "1"},
      "state": {"calls": {"type": "int", "initial": "0"}},
      "operations": {"step": {
        "inputs": {"x": "int32"}, "outputs": {"y": "int32"}, "frame": ["calls"],
        "contracts": {"cSame": {"pre": "x > 0", "post": "y == x"}}}}
    },
    "System": {
      "operations": {"run": {"inputs": {"a": "Level"}, "outputs": {"b": "int32"}}},
      "implementation": {"composite": {
        "instances": {"A": {"design": "Step", "parameters": {"BY": "2"}}, "B": {"design": "Step"}},
        "connectors": {
          "P": {"kind": "pipe", "children": [{"target": "A"}, {"target": "G"}]},
          "G": {"kind": "guard", "condition": "a > 1", "children": [{"target": "B"}]}},
        "channels": [
          {"from": "a", "to": "A.x"}, {"from": "A.y", "to": "B.x"}, {"from": "B.y", "to": "b"}],
        "defaults": {"B.y": "0"}}}
    }
  }
}"#;

const IN_C: &str = r#"{"tenon": 1, "designs": {"Half": {
  "operations": {"half": {"inputs": {"x": "0..9"}, "outputs": {"y": "int32"},
    "contracts": {"cLess": {"post": "y <= x"}}}},
  "implementation": {"c": {"sources": ["half.c"]}}}}}"#;

const SOURCE: &str = "int half(int x)\n{\n    return x / 2;\n}\n";

/// Each line of `cases` is `good => bad => cause`. It spoils the first file, where `^` marks the
/// position of the fault.
fn refuses(files: &[(&str, &str)], cases: &str) {
    let (folder, (name, text)) = (Folder::with(files), files[0]);
    assert_eq!(folder.verify(&["p.tenon"]).verdict(), "proved");
    let mut wrong = vec![];
    for case in cases.trim().lines() {
        let parts: Vec<_> = case.trim().split(" => ").collect();
        let marked = text.replacen(parts[0], parts[1], 1);
        let (before, after) = marked.split_once('^').expect("a marked position");
        let column = 1 + before.chars().rev().take_while(|&it| it != '\n').count();
        let position = format!("{name}:{}:{column}", before.split('\n').count());
        let spoilt = [before, after].concat();
        folder.write(name, &spoilt);
        let ended = folder.run(&["verify", "p.tenon"]);
        let errors = ended.stderr.lines().filter(|it| it.starts_with("error")).count();
        let is_there = ended.stderr.contains(&format!("{position}: "));
        if (ended.code, errors, is_there) != (2, 1, true) || !ended.stderr.contains(parts[2]) {
            wrong.push(format!("{case}\nat {position} gave {}: {}", ended.code, ended.stderr));
        }
        assert_eq!(std::fs::read_to_string(folder.path(name)).ok(), Some(spoilt));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn broken_json() {
    let cases = r#"
        "top": "System", => "top": "System" ^"x", => expected `,` or `}`
        "frame" => "frames^" => unknown key `frames`
        "kind": "pipe" => "kind": "tube^" => unknown variant `tube`"#;
    refuses(&[("p.tenon", PROJECT)], cases);
}

#[test]
fn unknown_names() {
    let cases = r#"
        "top": "System" => "top": ^"Systen" => unknown design `Systen`; did you mean `System`?
        y == x => y == x + ^cals => unknown name `cals`; did you mean `calls`?
        y == x => y /* \u00e9 é */ ==\t^z => unknown name `z`
        y == x => y == ^mux(x, 1) => unknown function `mux`
        "a": "Level" => "a": "^Levl[2]" => unknown type `Levl`
        0..TOP => 0..^TIP => unknown name `TIP`
        "B": {"design": "Step"} => "B": {"design": ^"Stop"} => unknown design `Stop`
        {"BY": "2"} => {"BYE": ^"2"} => `Step` has no parameter `BYE`
        {"target": "B"} => {"target": "B", "operation": ^"jump"} => `B` offers no operation `jump`
        {"target": "A"} => {"target": "A"}, {"target": ^"C"} => no instance or connector `C`
        "from": "A.y" => "from": "1 + ^A.z" => `A` has no port `z`
        "to": "B.x" => "to": "B.x", "at": ^"Q" => there is no connector `Q`
        ["calls"] => ["^x"] => unknown name `x`"#;
    refuses(&[("p.tenon", PROJECT)], cases);
}

#[test]
fn faults_of_syntax_and_type() {
    let cases = r#"
        y == x => y ^= x => equality is `==`
        y == x => (y == x^ => expected `)`
        y == x => y == x && ^y + 1 => expected a condition, but this is an integer
        y == x => y == 1 + (^x > 0) => expected a number, but this is a condition
        y == x => ^y[0] == x => expected an array
        x > 0 => x > ^y => `y` is an output, and has no value at the call
        y == x => forall(v in [y], v == old(^v)) => `v` stands for something that has no value
        x > 0 => ^postTime > 0 => `postTime` is not known at the call
        a > 1 => old(^a) > 1 => `old` belongs in postconditions
        0..TOP => ^TOP..0 => the range 100..0 is empty
        "TOP": "100" => "TOP": ^"TOP + 1" => `TOP` is defined in terms of itself
        "TOP": "100" => "TOP": ^"1 / 0" => divides by zero
        "initial": "0" => "initial": "^true" => expected an integer, but this is a condition
        "from": "A.y" => "from": "^A.y * 0.5" => expected an integer, but this is a real"#;
    refuses(&[("p.tenon", PROJECT)], cases);
}

#[test]
fn faults_of_structure_and_flow() {
    let cases = r#"
        "B": {"design": "Step"} => "B": {"design": ^"System"} => `System` would contain itself
        {"target": "B"} => {"target": ^"P"} => `P` would call itself
        "B": {"design": "Step"} => "B": {"design": "Step"}, "C": ^{"design": "Step"} => nothing calls `C`
        {"kind": "guard", "condition": "a > 1", => ^{"kind": "guard", => a guard needs a condition
        {"kind": "guard" => ^{"kind": "loop" => a loop needs a bound or an invariant
        {"target": "A"} => {"target": "A", "when": ^"a > 0"} => `when` has no meaning in this pipe
        "from": "A.y" => "from": "^A.x" => `A.x` is an input
        "from": "A.y" => "from": "^A.calls" => `A` has no port `calls`
        {"from": "a", "to": "A.x"} => {"from": "a", "to": "A.x"}, ^{"from": "1", "to": "A.x"} => two values
        {"from": "a", "to": "A.x"} => {"from": "a", "to": "A.x"}, {"from": "1", "to": ^"a"} => nothing can set"#;
    refuses(&[("p.tenon", PROJECT)], cases);
}

#[test]
fn data_that_cannot_arrive() {
    let marking = |good: &str, bad: &str, at: &str, cause: &str| {
        let whole = PROJECT.replace('\n', " ");
        let spoilt = whole.replacen(good, bad, 1).replacen(at, &format!("^{at}"), 1);
        refuses(&[("p.tenon", &whole)], &format!("{whole} => {spoilt} => {cause}"));
    };
    marking(r#""B.y": "0""#, "", r#"{"from": "B.y""#, "`B.y` may have no value when `run` returns");
    marking(r#"{"from": "a", "to": "A.x"},"#, "", r#"{"target": "A"}"#, "`A.x` may have no value");
    marking("pipe", "sequencer", r#"{"from": "A.y""#, "the sequencer `P` passes no data");
}

#[test]
fn a_design_that_does_not_match_its_source() {
    let cases = r#"
        "half.c" => ^"halve.c" => the source file `halve.c` is missing
        "half": { => "halt": ^{ => the source defines no function `halt`; did you mean `half`?
        "x": "0..9" => "x": ^"int64" => `x` is `int64` here and `int32` in C
        "y": "int32" => "y": ^"float" => `y` is `float` here and `int32` in C
        "x": "0..9" => "x": "0..9", "z": ^"bool" => `half` has no parameter `z`"#;
    refuses(&[("p.tenon", IN_C), ("half.c", SOURCE)], cases);
}

#[test]
fn bad_or_unsupported_c() {
    let cases = r#"
        x / 2 => x / ^two => `two`
        x / 2 => x / ^; => expected
        return => ^__asm__("nop"); return => assembly"#;
    refuses(&[("half.c", SOURCE), ("p.tenon", IN_C)], cases);
}

#[test]
fn a_project_as_windows_saves_it_means_the_same() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    let (project, source) = (saved(IN_C), saved(SOURCE));
    let folder = Folder::with(&[("my work/p.tenon", &project), ("my work/half.c", &source)]);
    assert_eq!(folder.verify(&["my work/p.tenon"]).check("Half.half/cLess")["verdict"], "proved");
}
