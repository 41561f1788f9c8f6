//! Writes C to files, and runs it with Tenon or with the system's compiler.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use tenon_core::program::{ProcedureId, Program, Statement};
use tenon_core::run::{Interpreter, Stop};
use tenon_core::source::{Diagnostic, Origin};
use tenon_core::term::{Value, Variable};
use tenon_lang::c::{self, Options, Unit};

/// C files in a temporary folder.
pub struct Files {
    folder: TempDir,
    pub paths: Vec<PathBuf>,
}

impl Files {
    /// The first is `a.c`, the next `b.c`.
    pub fn new(texts: &[&str]) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let paths: Vec<_> =
            ('a'..).take(texts.len()).map(|it| folder.path().join(format!("{it}.c"))).collect();
        paths
            .iter()
            .zip(texts)
            .for_each(|(path, text)| std::fs::write(path, text).expect("a writable file"));
        Self { folder, paths }
    }

    pub fn unit(&self) -> Unit {
        Unit::read(&self.paths, &Options::default())
            .unwrap_or_else(|it| panic!("{}", describe(&it[0])))
    }

    /// The name of the first check that a run of `main` fails, where all that is arbitrary is zero.
    pub fn first_failure(&self, options: &Options) -> Option<String> {
        let model = c::model(&self.paths, options, Some("main"))
            .unwrap_or_else(|it| panic!("{}", describe(&it[0])));
        let main = &model.components[0].operations[0];
        let mut run = interpreter(&model.program, &[main.prepare, main.procedure]);
        match run.run(main.prepare).and_then(|()| run.run(main.procedure)) {
            Ok(()) => None,
            Err(Stop::Failed(clause)) => Some(model.program[clause].name.clone()),
            Err(other) => Some(format!("{other:?}")),
        }
    }

    /// What the compiled program prints. It must end well, and do nothing undefined.
    pub fn run_natively(&self) -> String {
        let binary = self.folder.path().join("program");
        let mut compiler = Command::new("cc");
        compiler.args(["-w", "-fsigned-char", "-ffp-contract=off", "-fsanitize=shift,integer-divide-by-zero,signed-integer-overflow,float-cast-overflow,bounds", "-fsanitize-undefined-trap-on-error"]);
        let built = compiler
            .args(&self.paths)
            .arg("-lm")
            .arg("-o")
            .arg(&binary)
            .output()
            .expect("cc starts");
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let ran = Command::new(binary).output().expect("the program starts");
        let [printed, errors] =
            [&ran.stdout, &ran.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        assert!(ran.status.success(), "{}: {errors}", ran.status);
        printed
    }
}

/// An interpreter that watches all that `roots` check. Addresses are spread out, and any other
/// arbitrary value is zero.
pub fn interpreter<'a>(
    program: &'a Program,
    roots: &[ProcedureId],
) -> Interpreter<'a, impl FnMut(&Variable) -> Option<Value> + use<>> {
    let mut address = 0;
    let choose = move |variable: &Variable| match variable.ty.sort() {
        tenon_core::term::Sort::Bits(width) if variable.name.starts_with('&') => {
            address += 1024;
            Some(Value::bits(width, address))
        }
        _ => Some(Value::simplest(&variable.ty)),
    };
    let mut run = Interpreter::new(program, choose);
    let (mut pending, mut seen) = (roots.to_vec(), vec![]);
    while let Some(procedure) = pending.pop() {
        for statement in program[procedure].body.iter().flat_map(|it| it.statements()) {
            match statement {
                Statement::Check(clause) => _ = run.watched.insert(*clause),
                Statement::Call(call) if !seen.contains(&call.callee) => {
                    seen.push(call.callee);
                    pending.push(call.callee);
                }
                _ => {}
            }
        }
    }
    run
}

/// Such as `a.c:1:2: message`.
pub fn describe(fault: &Diagnostic) -> String {
    match &fault.origin {
        Origin::File(position) => format!("{}: {}", position.short(), fault.message),
        Origin::Project(_) => fault.message.clone(),
    }
}
