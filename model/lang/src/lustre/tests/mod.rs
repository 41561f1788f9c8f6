//! Runs Lustre in the interpreter, against values that follow from the language's rules.

mod claims;
mod faults;
mod flows;

use rustc_hash::FxHashMap;
use tenon_core::program::{Event, Graph, Procedure, Program, Statement};
use tenon_core::run::{Interpreter, Stop};
use tenon_core::source::{Diagnostic, Origin};
use tenon_core::system::Model;
use tenon_core::term::{Sort, Value, Variable};

use super::{Shape, Unit};

fn read(text: &str) -> Result<Unit, Vec<Diagnostic>> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.lus");
    std::fs::write(&file, text).unwrap();
    Unit::read(&[file])
}

fn model(text: &str) -> Model {
    read(text).and_then(|unit| unit.model(None)).unwrap()
}

/// The fault of `text`, as `line:column: message`.
fn fault(text: &str) -> String {
    let faults = read(text).and_then(|unit| unit.model(None)).map(drop).unwrap_err();
    let Origin::File(position) = &faults[0].origin else { panic!("no position") };
    format!("{}:{}: {}", position.line, position.column, faults[0].message)
}

/// What some steps of the last component showed, and how they ended.
#[derive(Debug)]
struct Run {
    /// For each signal, its values with spaces between them.
    signals: FxHashMap<String, String>,
    /// `ok`, or the step with the check that failed or with `discarded`.
    end: String,
}

/// Runs `steps` steps. `choices` gives, by name, what each havoc picks in turn; the rest are zero.
fn run(text: &str, steps: usize, choices: &[(&str, &[i64])]) -> Run {
    let Model { program, components } = model(text);
    let component = components.last().unwrap();
    let mut choices: FxHashMap<_, _> = choices.iter().map(|it| (it.0, it.1.iter())).collect();
    let choose = |variable: &Variable| {
        let given = choices.get_mut(&*variable.name).and_then(Iterator::next);
        Some(given.map_or(Value::simplest(&variable.ty), |&number| match variable.ty.sort() {
            Sort::Bool => Value::Bool(number != 0),
            Sort::Bits(width) => Value::bits(width, number),
            Sort::Real => Value::real(num_bigint::BigInt::from(number).into()),
            _ => Value::Int(number.into()),
        }))
    };
    let mut interpreter = Interpreter::new(&program, choose);
    let step = component.step.unwrap();
    for statement in program[step].body.as_ref().unwrap().statements() {
        if let Statement::Check(clause) = statement
            && !program[*clause].name.contains("mode:")
        {
            interpreter.watched.insert(*clause);
        }
    }
    interpreter.run(component.initialise.unwrap()).unwrap();
    let end = (0..steps).find_map(|index| match interpreter.run(step).err()? {
        Stop::Failed(clause) => Some(format!("{index}: {}", program[clause].name)),
        Stop::Discarded => Some(format!("{index}: discarded")),
        other => Some(format!("{index}: {other:?}")),
    });
    let mut signals = FxHashMap::<_, Vec<_>>::default();
    for step in interpreter.trace.steps.into_iter().filter(|it| it.event == Event::Tick) {
        for shown in step.values {
            let mark = if shown.arbitrary && shown.name.starts_with("pre") { "?" } else { "" };
            signals.entry(shown.name).or_default().push(shown.value + mark);
        }
    }
    let signals = signals.into_iter().map(|(name, values)| (name, values.join(" "))).collect();
    Run { signals, end: end.unwrap_or("ok".into()) }
}

#[test]
fn a_header_is_reflected() {
    let unit = read(
        "const N = 2; type level = subrange [0, N + 1] of int;
         node inner() returns (); let tel
         node outer(const gain: real; a: level^N) returns (p: [bool, uint8]); let () = inner(); tel",
    )
    .unwrap();
    assert_eq!(unit.names().collect::<Vec<_>>(), ["inner", "outer"]);
    let node = unit.node("outer").unwrap();
    let ports = node.inputs.iter().chain(&node.outputs);
    let ports: Vec<_> =
        ports.map(|it| format!("{} {} {}", it.name, it.constant, it.shape)).collect();
    assert_eq!(
        ports,
        ["gain true real", "a false subrange [0, 3] of int^2", "p false [bool, uint8]"]
    );
    assert_eq!(
        (node.position.line, node.called, unit.node("inner").unwrap().called),
        (3, false, true)
    );
    assert!(unit.node("outter").unwrap_err()[0].message.contains("did you mean `outer`"));
}

#[test]
fn an_embedded_node_ticks_on_the_inputs_it_is_given() {
    let unit = read(
        "node sum(const gain: int; x: int) returns (total: int);
         (*@contract assume \"positive\" x > 0; *)
         let total = gain * x + (0 -> pre total); tel",
    )
    .unwrap();
    let mut program = Program::default();
    let lowered = unit.lower(&mut program, "sum").unwrap();
    assert_eq!(lowered.outputs[0].shape, Shape::INT);
    let [initialise, tick] = [lowered.initialise.clone(), lowered.tick([])]
        .map(|body| program.add_procedure(Procedure::with_body("", Graph::straight(body))));
    let mut interpreter = Interpreter::new(&program, |_: &Variable| None);
    interpreter.watched.extend(&lowered.checks);
    interpreter.run(initialise).unwrap();
    let mut step = |inputs: [i32; 2]| {
        for (port, value) in lowered.inputs.iter().zip(inputs) {
            interpreter.set(port.vars[0], Value::Int(value.into()));
        }
        interpreter.run(tick).map(|()| interpreter.get(lowered.outputs[0].vars[0]).to_string())
    };
    assert_eq!(step([10, 1]).unwrap(), "10");
    assert_eq!(step([7, 2]).unwrap(), "30", "a constant keeps its first value");
    assert_eq!(step([10, 0]), Err(Stop::Failed(lowered.checks[0])));
}

#[test]
fn each_file_is_included_once_from_the_folder_of_its_user() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("my lib")).unwrap();
    for (name, text) in [
        (
            "a.lus",
            "include \"my lib/b.lus\"\ninclude \"my lib/c.lus\"\nnode a() returns (x: int); let x = B; tel",
        ),
        ("my lib/b.lus", "include \"c.lus\" const B = C + 1;"),
        ("my lib/c.lus", "include \"../a.lus\" const C = 1;"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let unit = Unit::read(&[folder.path().join("a.lus")]).unwrap();
    assert_eq!((unit.files().count(), unit.model(None).unwrap().components.len()), (3, 1));
    assert!(fault("\ninclude \"missing.lus\"").starts_with("2:1: cannot read"));
}

#[test]
fn the_main_nodes_are_checked_or_else_the_uncalled_ones() {
    let names = |main: &str| {
        let text = format!(
            "node a() returns (x: bool); let x = true; {main} tel
             node b() returns (x: bool); let x = a(); tel
             node c() returns (x: bool); let x = true; --!MAIN: false;\n tel
             node d() returns (x: bool); let x = true; tel
             contract unused() returns (); let guarantee d(); tel
             node any_length(const n: int; x: int^n) returns (y: int); let y = x[n - 1]; tel"
        );
        model(&text).components.into_iter().map(|it| it.name).collect::<Vec<_>>()
    };
    assert_eq!(names(""), ["b", "c", "d"]);
    for main in ["--%MAIN\n", "--%MAIN;\n", "--!MAIN : true;\n", "(*%MAIN; *)", "/*!MAIN: true */"]
    {
        assert_eq!(names(main), ["a"]);
    }
}
