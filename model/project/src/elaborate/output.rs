//! What elaboration produces: a program and the faults found on the way.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Builder, Clause, Data, Kind, Procedure, ProcedureId, Program};
use tenon_core::program::{Standing, Statement};
use tenon_core::source::{Diagnostic, Place};
use tenon_core::term::{Term, Terms, Var};
use tenon_lang::syntax::{self, Dialect, ExprId, Fault, Tree, is_name};

/// The program so far, and each fault once.
#[derive(Default)]
pub struct Output {
    pub program: Program,
    pub diagnostics: IndexSet<Diagnostic>,
    /// How many times a fault has been met, even one that was known.
    pub reported: usize,
    /// The state and the inputs of the designs so far.
    pub set_at_entry: FxHashSet<Var>,
    /// For a variable, the one that keeps its value at the entry of an operation.
    snapshots: FxHashMap<Var, Var>,
    originals: FxHashMap<Var, Var>,
    /// The values already moved to the entry, each kept alive so that its address stays its own.
    at_entry: FxHashMap<*const Data, (Rc<Data>, Rc<Data>)>,
}

/// An expression that is well formed, with where it was written.
pub struct Text {
    pub tree: Rc<Tree>,
    pub root: ExprId,
    pub place: Place,
    /// As the user typed it, on one line.
    pub shown: String,
}

impl Output {
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.program.terms
    }

    pub fn now(&mut self) -> Term {
        self.program.terms.var(self.program.clock)
    }

    pub fn error(&mut self, place: &Place, message: impl Into<String>) {
        self.reported += 1;
        self.diagnostics.insert(Diagnostic::new(place.clone(), message));
    }

    pub fn fault(&mut self, place: &Place, fault: Fault) {
        self.error(&place.within(fault.range), fault.message);
    }

    pub fn parse(&mut self, text: &str, place: &Place) -> Option<Text> {
        if text.trim().is_empty() {
            self.error(place, format!("`{}` is empty", place.keys.last().map_or("", |it| it)));
            return None;
        }
        let (tree, root, faults) = syntax::parse(text, Dialect::Contract);
        let sound = faults.is_empty();
        faults.into_iter().for_each(|fault| self.fault(place, fault));
        let shown = text.split_whitespace().collect::<Vec<_>>().join(" ");
        sound.then(|| Text { tree: Rc::new(tree), root, place: place.clone(), shown })
    }

    /// Parses a text that may be left out.
    pub fn parse_optional(&mut self, text: &str, place: &Place) -> Option<Text> {
        if text.trim().is_empty() { None } else { self.parse(text, place) }
    }

    /// Refuses a name that expressions could not use.
    pub fn check_name(&mut self, name: &str, place: &Place) {
        if matches!(name, "preTime" | "postTime" | "true" | "false") {
            self.error(place, format!("the name `{name}` is reserved"));
        } else if !is_name(name) {
            let rule = "use letters, digits and `_`, and do not start with a digit";
            self.error(place, format!("`{name}` is no valid name; {rule}"));
        }
    }

    pub fn procedure(&mut self, name: &str, body: Builder) -> ProcedureId {
        self.program.add_procedure(Procedure::with_body(name, body.graph))
    }

    /// Adds a check after whose failure the run means nothing, unless it cannot fail.
    pub fn essential(&mut self, body: &mut Builder, clause: Clause) {
        if clause.condition != Term::TRUE {
            let clause =
                self.program.add_clause(Clause { standing: Standing::Essential, ..clause });
            body.push(Statement::Check(clause));
        }
    }

    /// Starts an operation. It needs snapshots of its own, or a call within it would overwrite them.
    pub fn begin_operation(&mut self) {
        (self.snapshots, self.at_entry) = Default::default();
    }

    /// The value that `term` had at the entry of the operation.
    pub fn old(&mut self, term: Term) -> Term {
        self.program.terms.substitute(term, |terms, var| {
            if self.originals.contains_key(&var) {
                return None;
            }
            let snapshot = *self.snapshots.entry(var).or_insert_with(|| {
                let variable = terms.variable(var).clone();
                terms.declare(format!("old({})", variable.name), variable.ty)
            });
            self.originals.insert(snapshot, var);
            Some(terms.var(snapshot))
        })
    }

    /// Whether `data` reads no output, pin or time of the running operation.
    pub fn exists_at_entry(&self, data: &Data) -> bool {
        let read = self.program.terms.variables_in(data.leaves());
        read.iter().all(|var| self.set_at_entry.contains(var) || self.originals.contains_key(var))
    }

    pub fn old_data(&mut self, data: &Rc<Data>) -> Rc<Data> {
        if let Some((_, old)) = self.at_entry.get(&Rc::as_ptr(data)) {
            return old.clone();
        }
        let old = Rc::new(data.map(&mut |leaf| self.old(leaf)));
        self.at_entry.insert(Rc::as_ptr(data), (data.clone(), old.clone()));
        old
    }

    /// The snapshots that `readers` need.
    pub fn snapshots_for(&mut self, readers: impl IntoIterator<Item = Term>) -> Vec<(Var, Term)> {
        let terms = &mut self.program.terms;
        let read = terms.variables_in(readers).into_iter();
        read.filter_map(|var| Some((var, terms.var(*self.originals.get(&var)?)))).collect()
    }
}

/// The check that the expression `text` has a value.
pub fn definedness(name: &str, text: &Text, condition: Term) -> Clause {
    let claim =
        format!("`{}` is defined: no divisor is zero and no index is out of range", text.shown);
    Clause::new(Kind::Runtime, format!("defined:{name}"), claim, text.place.clone(), condition)
}
