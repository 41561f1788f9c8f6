//! The interpreter and the system's compiler agree on what C computes.
#![cfg(target_pointer_width = "64")]

use tenon_core::program::Program;
use tenon_core::run::Stop;
use tenon_lang::c::{Entry, Options};

use crate::generate::{DATA, Random};
use crate::support::{Files, interpreter};

/// Runs each of `bodies` from the initial state both ways, and compares what they leave in `out`.
/// Those in which Tenon finds something undefined are left out; it gives how many were compared.
fn compare(prelude: &str, bodies: &[String]) -> usize {
    let functions = bodies
        .iter()
        .enumerate()
        .map(|(number, body)| format!("void f{number}(void) {{ {body} }}\n"));
    let source = format!("{prelude}\n{}", functions.collect::<String>());
    let entries: Vec<_> = (0..bodies.len())
        .map(|it| Entry { function: format!("f{it}"), ..Entry::default() })
        .collect();
    let mut program = Program::default();
    let lowered = Files::new(&[&source]).unit().lower(&mut program, &entries).expect("it lowers");
    let out = lowered
        .globals
        .iter()
        .find(|it| it.global.name == "out")
        .expect("a global `out`")
        .data
        .leaves();

    let (mut calls, mut expected) = (String::new(), vec![]);
    for (number, wrapper) in lowered.entries.iter().enumerate() {
        let mut run = interpreter(&program, &[wrapper.procedure]);
        match run.run(lowered.initialise).and_then(|()| run.run(wrapper.procedure)) {
            Ok(()) => {
                calls += &format!("apart(f{number});");
                expected.push((number, format!("{} {}", run.value(out[0]), run.value(out[1]))));
            }
            Err(stop) => assert!(matches!(stop, Stop::Failed(_)), "{stop:?} in {}", bodies[number]),
        }
    }
    let main = format!(
        "#include <stdio.h>\n#include <unistd.h>\n#include <sys/wait.h>\n{source}
        void apart(void f(void)) {{
            int status;
            if (!fork()) {{ f(); dprintf(1, \"%llu %llu\\n\", out[0], out[1]); _exit(0); }}
            if (wait(&status), status) dprintf(1, \"undefined\\n\");
        }}
        int main(void) {{ {calls} }}"
    );
    let printed = Files::new(&[&main]).run_natively();
    assert_eq!(printed.lines().count(), expected.len());
    for (native, (number, ours)) in printed.lines().zip(&expected) {
        assert_eq!(ours, native, "{}", bodies[*number]);
    }
    expected.len()
}

#[test]
fn random_expressions() {
    for seed in 0..2 {
        let mut random = Random(seed);
        let bodies: Vec<_> = (0..400).map(|_| random.computation()).collect();
        let compared = compare("#include <string.h>\nunsigned long long out[2];", &bodies);
        assert!(compared > 200, "only {compared} were defined");
    }
}

#[test]
fn random_programs() {
    let digest = "unsigned long long out[2];
        static void add(unsigned long long number) { out[0] = out[0] * 1000003 + number; }
        static void digest(void) {
            add(a), add(b), add(word.all), add(flags.a), add(flags.b), add(flags.c), add(flags.d), add(flags.e);
            for (int i = 0; i < 5; i++) {
                struct point p = i < 4 ? points[i] : point;
                add(p.tag), add(p.x), add(p.y[0]), add(p.y[1]), add(p.y[2]), add(raw[i % 4]);
                add(grid[0][i]), add(grid[1][i]), add(grid[2][i]);
            }
            for (int i = 0; i < 200; i++) out[1] = out[1] * 33 + big[i];
        }";
    let mut random = Random(7);
    let bodies: Vec<_> = (0..40).map(|_| random.statements(10, 2) + "digest();").collect();
    assert_eq!(compare(&format!("{DATA}{digest}"), &bodies), bodies.len());
}

#[test]
fn programs_that_assert_what_they_compute() {
    let programs = [
        include_str!("programs/control.c"),
        include_str!("programs/initialisers.c"),
        include_str!("programs/layout.c"),
        include_str!("programs/library.c"),
        include_str!("programs/pointers.c"),
    ];
    for program in programs {
        let files = Files::new(&[program]);
        files.run_natively();
        assert_eq!(files.first_failure(&Options::default()), None, "{}", &program[..60]);
    }
}
