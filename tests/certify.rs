//! Certificates, which the real `coqc` checks.

mod random;
mod window;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use crate::support::{Ended, Folder, TENON, in_repository};

const ACCEPTED: &str = "Closed under the global context";

const PRELUDE: &str = "package p
  port type Plain()
  port type Carrying(int v)
  connector type Two(Plain a, Plain b) define a b end
  connector type Three(Plain a, Plain b, Plain c) define a b c end
  connector type Shout(Plain a, Plain b, Plain c) define a' b c end
  connector type Pass(Carrying a, Carrying b) define a b on a b down { b.v = a.v; } end
";

/// Counts down in twos for ever, so only the parity of `n` keeps it going.
const EVEN: &str = "
  atom type Counter() data int n port Plain down(), turn()
    place even, odd initial to even do { n = 10; }
    on down from even to even provided (n % 2 == 0 && n != 7) do { n = n - 2; }
    on turn from even to odd provided (n == 0) do { n = 1; }
    on down from odd to odd provided (n >= 1) do { n = n + 1; }
  end
  compound type Top() component Counter counter() end";

/// One token goes round two stations, and nothing else keeps them going.
const RING: &str = "
  atom type Holder() export port Plain give(), take()
    place full, empty initial to full on give from full to empty on take from empty to full end
  atom type Waiter() export port Plain give(), take()
    place full, empty initial to empty on give from full to empty on take from empty to full end
  compound type Top() component Holder a() component Waiter b()
    connector Two there(a.give, b.take), back(b.give, a.take) end";

/// What arrives is bounded only by what is sent.
const RELAY: &str = "
  atom type Source() data int n export port Carrying put(n)
    place on_ initial to on_ on put from on_ to on_ do { n = (n + 1) % 5; } end
  atom type Sink() data int last, total export port Carrying get(last) port Plain clear()
    place empty, full initial to empty
    on get from empty to full do { total = total + last; }
    on clear from full to empty provided (last < 5) end
  compound type Top() component Source source() component Sink sink()
    connector Pass pass(source.put, sink.get) end";

/// As [`RELAY`], with no bound on what is sent, so the invariants must follow the transfer.
fn endless_relay() -> String {
    RELAY.replace("(n + 1) % 5", "n + 1").replace("last < 5", "last >= 0")
}

fn bip(body: &str) -> String {
    format!("{PRELUDE}{body}\nend\n")
}

fn certify(body: &str) -> (Folder, Ended) {
    let folder = Folder::with(&[("p.bip", &bip(body))]);
    let ended = folder.run(&["certify", "p.bip", "-o", "out", "--no-check"]);
    (folder, ended)
}

/// The files that depend on the model, as one text which needs only the library.
fn development(folder: &Folder) -> String {
    let read = |name| fs::read_to_string(folder.path("out").join(name)).expect("a written file");
    let text = ["Model.v", "Evidence.v", "Certificate.v"].map(read).concat();
    Vec::from_iter(text.lines().filter(|it| !it.starts_with("Require"))).join("\n")
}

/// The folder of the library, which is compiled once for all tests.
fn library() -> &'static Path {
    static COMPILED: OnceLock<PathBuf> = OnceLock::new();
    COMPILED.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("coq");
        fs::create_dir_all(&folder).expect("a writable folder");
        for name in ["Semantics.v", "Refutation.v", "Invariants.v", "States.v", "Checker.v"] {
            fs::copy(in_repository("assets/coq").join(name), folder.join(name))
                .expect("a library file");
            let output = coqc(&folder, &folder.join(name));
            assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        }
        folder
    })
}

fn coqc(library: &Path, file: &Path) -> Output {
    let mut command = Command::new("coqc");
    // `lia` leaves a cache in the working folder.
    command.current_dir(file.parent().expect("a folder"));
    command.arg("-R").arg(library).arg("Tenon").arg(file).output().expect("coqc is installed")
}

/// What Coq prints for `texts`, each in a module of its own; or its complaint.
fn coq(texts: &[String]) -> Result<String, String> {
    let module = |(at, text)| format!("Module M{at}.\n{text}\nEnd M{at}.\n");
    let modules: String = texts.iter().enumerate().map(module).collect();
    let text = format!("Require Import Semantics Refutation Invariants States Checker.\n{modules}");
    let folder = Folder::with(&[("All.v", &text)]);
    let output = coqc(library(), &folder.path("All.v"));
    let [said, complaint] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).expect("UTF-8"));
    if output.status.success() { Ok(said) } else { Err(complaint) }
}

#[test]
fn coq_accepts_the_safe_temperature_control_with_no_assumptions() {
    let (folder, sample) =
        (Folder::with(&[]), in_repository("samples/temperature/temperature-safe.tenon"));
    let ended = folder.run(&["certify", sample.to_str().unwrap(), "-o", "a proof/of it"]);
    assert!(ended.code == 0 && ended.stdout.contains("7211 searched states"), "{ended:?}");
    assert!(ended.stdout.contains("Coq accepted"));
    let project = fs::read_to_string(folder.path("a proof/of it/_CoqProject")).unwrap();
    assert_eq!(project.lines().last(), Some("Certificate.v"));
    for name in project.lines().skip(1) {
        let text = fs::read_to_string(folder.path("a proof/of it").join(name)).unwrap();
        assert!(!["Admitted", "Axiom", "Parameter"].iter().any(|it| text.contains(it)), "{name}");
    }
}

#[test]
fn each_kind_of_evidence_is_found_and_accepted() {
    let forks = "
      atom type Fork() port Plain split(), join(), step()
        place whole, left, right, done initial to whole
        on split from whole to left, right on step from left to done
        on join from done, right to whole end
      compound type Top() component Fork fork() end";
    let looping = "
      atom type Adder() data int i, sum port Plain go()
        place idle, busy initial to busy
        on go from idle to busy provided (sum == 6) do { i = 0; sum = 0; }
        internal from busy to busy provided (i < 3) do { i = i + 1; sum = sum + i; }
        internal from busy to idle provided (i >= 3) end
      compound type Top() component Adder adder() end";
    let unknowns = "
      extern function bool coin()
      atom type Player() data int n data bool heads port Plain toss(), win(), lose()
        place start, tossed initial to start
        on toss from start to tossed do { n = rand(); heads = coin(); }
        on win from tossed to start provided (heads && n >= 0)
        on lose from tossed to start provided (!heads) end
      compound type Top() component Player player() end";
    let bits = "
      atom type Mixer() data int n port Plain mix()
        place s initial to s do { n = -3; }
        on mix from s to s provided ((n | 8) != 100 && n / 2 != 9) do { n = (n ^ -6) & -2; } end
      compound type Top() component Mixer mixer() end";
    let names = "
      atom type Num() data int Qed, x_1, x__1 export port Plain model(), found()
        place Admit, in_, _in initial to Admit
        on model from Admit to in_ on found from in_ to _in on found from _in to Admit
        on model from in_ to _in on model from _in to Admit end
      compound type Inner() component Num b() export port b.model as model end
      compound type Top() component Inner a() component Num a_b()
        connector Two check(a.model, a_b.model) end";
    let cases = [
        (EVEN, "component invariant"),
        (RING, "linear invariant"),
        (RELAY, "searched states"),
        (&endless_relay(), "component invariants"),
        (forks, "trap"),
        (looping, "searched state"),
        (unknowns, "component invariant"),
        (bits, "searched states"),
        (names, "linear invariant"),
    ];
    let mut texts = vec![];
    for (body, evidence) in cases {
        let (folder, ended) = certify(body);
        assert!(ended.code == 0 && ended.stdout.contains(evidence), "{body}\n{ended:?}");
        texts.push(development(&folder));
    }
    let (folder, sample) =
        (Folder::with(&[]), in_repository("samples/philosophers/philosophers.tenon"));
    assert_eq!(
        folder.run(&["certify", sample.to_str().unwrap(), "-o", "out", "--no-check"]).code,
        0
    );
    texts.push(development(&folder));
    assert_eq!(coq(&texts).unwrap().matches(ACCEPTED).count(), texts.len());
}

#[test]
fn coq_rejects_a_model_that_has_been_changed_to_deadlock() {
    let changes = [
        (RELAY, "Op Less (Value var_last) (Num 5)", "Op Less (Value var_last) (Num 4)"),
        (&endless_relay(), "Value (the_source, like_source.var_n)", "Num (-1)"),
        (RING, "do_there;\n    do_back]", "do_there]"),
        (RING, "from := []; to := [in_full]", "from := []; to := [in_empty]"),
        (RING, "unless := Num 0", "unless := Num 1"),
        (RING, "internal := []", "internal := [Move [in_empty] [in_empty] (Num 1) []]"),
        (EVEN, "(var_n, Num 10)", "(var_n, Num 11)"),
    ];
    for (body, old, new) in changes {
        let text = development(&certify(body).0);
        assert!(text.contains(old), "{old} is not in {text}");
        let complaint = coq(&[text.replacen(old, new, 1)]).unwrap_err();
        assert!(complaint.contains("check model found = true"), "{old}: {complaint}");
    }
}

#[test]
fn nothing_is_written_without_a_proof() {
    let float = RELAY.replace("data int last, total", "data int last data float total");
    let cases = [
        (RING.replace("initial to empty", "initial to full"), 1, "Top/deadlock is refuted"),
        (RELAY.replace("full to empty", "full to empty, full"), 1, "marking@p.bip"),
        (float, 2, "cannot cover floats, such as `sink.total`"),
    ];
    for (body, code, said) in cases {
        let (folder, ended) = certify(&body);
        assert!(ended.code == code && (ended.stdout + &ended.stderr).contains(said), "{said}");
        assert!(!folder.path("out").exists());
    }
    let folder = Folder::with(&[("p.bip", &bip(RING)), ("f.c", "int main(void) { return 0; }")]);
    let ended = folder.run(&["certify", "f.c", "-o", "out"]);
    assert!(ended.code == 2 && ended.stderr.contains("no system of state machines"));
    assert_eq!(folder.run(&["certify", "p.bip", "-o", "out", "--timeout", "0.000001"]).code, 3);
    assert!(!folder.path("out").exists());
}

#[test]
fn only_an_earlier_certificate_is_replaced() {
    let (folder, _) = certify(RING);
    let read = |name: &str| fs::read_to_string(folder.path(name)).unwrap();
    folder.write("p.bip", &bip(RELAY));
    folder.write("out/Notes.v", "mine");
    assert_eq!(folder.run(&["certify", "p.bip", "-o", "out", "--no-check"]).code, 0);
    assert!(read("out/Model.v").contains("the_sink") && read("out/Notes.v") == "mine");
    for (own, name) in [("a", "Model.v"), ("b", "_CoqProject")] {
        folder.write(&format!("{own}/{name}"), "mine");
        let ended = folder.run(&["certify", "p.bip", "-o", own]);
        assert!(ended.code == 2 && ended.stderr.contains(name), "{ended:?}");
        assert_eq!(read(&format!("{own}/{name}")), "mine");
        assert_eq!(fs::read_dir(folder.path(own)).unwrap().count(), 1);
    }
    assert_eq!(folder.run(&["certify", "p.bip", "-o", "p.bip"]).code, 2);
    assert_eq!(read("p.bip"), bip(RELAY));
}

#[test]
fn without_coq_the_certificate_is_written_and_not_called_accepted() {
    let folder = Folder::with(&[("p.bip", &bip(RING))]);
    let mut command = Command::new(TENON);
    command.args(["certify", "p.bip", "-o", "out"]).current_dir(folder.path("")).env("PATH", "");
    let output = command.output().unwrap();
    assert!(output.status.success() && folder.path("out/Certificate.v").is_file());
    assert!(
        String::from_utf8(output.stdout).unwrap().contains("not checked: coqc is not installed")
    );
}
