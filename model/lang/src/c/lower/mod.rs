//! Lowers a tree to procedures. A value is a list of cells, each a term; an object is a list of
//! variables; and an access through a pointer is a choice among the objects that it may reach.

mod acsl;
mod address;
mod builtin;
mod call;
mod cells;
mod expression;
mod memory;
mod operation;
mod order;
mod outside;
mod parts;
mod place;
mod pointer;
mod ports;
mod resolve;
mod show;
mod statement;
mod unknown;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tenon_core::program::{
    BlockId, Builder, Clause, ClauseId, Graph, Kind, Named, Procedure, ProcedureId, Program,
    Standing, Statement,
};
use tenon_core::source::Diagnostic;
use tenon_core::term::{self, Term, Terms, Var};

pub use operation::operation;
pub use ports::lower;

use super::flow::{Flow, Summaries};
use super::tree::{LabelId, NOWHERE, ObjectId, Span, Tree, Type};
use acsl::Snapshot;
use cells::{Layout, Memory};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// The value of an expression, laid out as an object of its type would be.
type Cells = Vec<Term>;

struct Lowerer<'a> {
    program: &'a mut Program,
    tree: &'a Tree,
    flow: &'a Flow,
    frame: Frame,
    /// By type, and by whether it is kept as bytes.
    layouts: FxHashMap<(Type, bool), Rc<Layout>>,
    memories: FxHashMap<ObjectId, Rc<Memory>>,
    /// The lengths of the arrays whose length varies.
    lengths: FxHashMap<ObjectId, Var>,
    /// Whether each object of an arbitrary caller may be written.
    writable: FxHashMap<ObjectId, Term>,
    /// How often each mortal object has ended; a pointer to it carries that number.
    generations: IndexMap<ObjectId, Var>,
    /// The addresses of the exposed objects.
    bases: IndexMap<ObjectId, Var>,
    /// Arbitrary for a whole run, so that what is checked with them holds for all their values.
    witnesses: IndexMap<(usize, term::Type), Var>,
    procedures: IndexMap<ObjectId, ProcedureId>,
    locals: FxHashMap<ObjectId, Vec<Var>>,
    /// The open assumptions, by their text.
    assumptions: FxHashMap<String, ClauseId>,
    /// The objects whose neighbouring elements some pointer may move to.
    indexed: Vec<ObjectId>,
    summaries: Summaries,
    /// The functions that are handed to one without a body, which may call them in any way.
    handed_over: Vec<ObjectId>,
    /// Whether each call checks all of its function's contract, which has no operation of its own.
    checks_promises: bool,
}

/// The procedure that is being written.
struct Frame {
    function: ObjectId,
    body: Builder,
    /// The case in which the current operand is evaluated, where that needs no branch.
    guard: Term,
    labels: FxHashMap<LabelId, BlockId>,
    /// What is checked on the way back to the head of a loop.
    variants: FxHashMap<LabelId, Vec<ClauseId>>,
    /// The state at entry, as far as annotations ask for it.
    entry: Snapshot,
    order: order::Order,
}

impl Frame {
    fn new(function: ObjectId) -> Self {
        let (labels, variants, order) = Default::default();
        Self {
            function,
            body: Builder::default(),
            guard: Term::TRUE,
            labels,
            variants,
            order,
            entry: Snapshot::default(),
        }
    }
}

/// What can go wrong as C runs.
#[derive(Clone, Copy)]
struct Hazard {
    name: &'static str,
    /// What is claimed of an expression.
    claim: &'static str,
    kind: Kind,
    standing: Standing,
}

impl Hazard {
    const fn new(name: &'static str, claim: &'static str) -> Self {
        Self { name, claim, kind: Kind::Runtime, standing: Standing::Checked }
    }

    /// Anything may happen after a stray write.
    fn when_writing(self, writes: bool) -> Self {
        Self { standing: if writes { Standing::Essential } else { self.standing }, ..self }
    }
}

impl<'a> Lowerer<'a> {
    fn new(program: &'a mut Program, tree: &'a Tree, flow: &'a Flow) -> Self {
        let mut lowerer = Self {
            program,
            tree,
            flow,
            frame: Frame::new(NOWHERE),
            layouts: FxHashMap::default(),
            memories: FxHashMap::default(),
            lengths: FxHashMap::default(),
            writable: FxHashMap::default(),
            generations: IndexMap::new(),
            bases: IndexMap::new(),
            witnesses: IndexMap::new(),
            procedures: IndexMap::new(),
            locals: FxHashMap::default(),
            assumptions: FxHashMap::default(),
            indexed: vec![],
            summaries: Summaries::default(),
            handed_over: vec![],
            checks_promises: false,
        };
        lowerer.declare_bases();
        lowerer
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.program.terms
    }

    fn push(&mut self, statement: Statement) {
        self.frame.body.push(statement);
    }

    /// The procedure of `function`, whose body [`Lowerer::lower_functions`] writes.
    fn procedure(&mut self, function: ObjectId) -> ProcedureId {
        let object = &self.tree.objects[function];
        let procedure = || Procedure {
            origin: Some(self.tree.position(object.span).into()),
            ..Procedure::new(&object.name)
        };
        *self.procedures.entry(function).or_insert_with(|| self.program.add_procedure(procedure()))
    }

    /// Writes the bodies of all functions that are called, directly or not.
    fn lower_functions(&mut self) -> Result<()> {
        let mut done = 0;
        while let Some((&function, &procedure)) = self.procedures.get_index(done) {
            let ((), graph) = self.graph(function, |it| it.function_body(function))?;
            self.program[procedure].body = Some(graph);
            done += 1;
        }
        for (function, &procedure) in &self.procedures {
            self.program[procedure].locals = self.locals.remove(function).unwrap_or_default();
        }
        Ok(())
    }

    /// The graph of what `write` emits on behalf of `function`.
    fn graph<T>(
        &mut self,
        function: ObjectId,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Graph)> {
        let outer = std::mem::replace(&mut self.frame, Frame::new(function));
        let result = write(self);
        let Frame { mut body, entry, .. } = std::mem::replace(&mut self.frame, outer);
        if !entry.assignments.is_empty() {
            body.graph.prepend(vec![Statement::Assign(entry.assignments)]);
        }
        Ok((result?, body.graph))
    }

    /// A variable of the current function.
    fn local(&mut self, name: impl Into<String>, ty: term::Type) -> Var {
        let var = self.terms().declare(name, ty);
        self.locals.entry(self.frame.function).or_default().push(var);
        var
    }

    fn witness(&mut self, number: usize, ty: term::Type) -> Term {
        let declare = || self.program.terms.declare("any", ty.clone());
        let var = *self.witnesses.entry((number, ty.clone())).or_insert_with(declare);
        self.terms().var(var)
    }

    fn choose_witnesses(&self) -> Vec<Statement> {
        self.witnesses.values().map(|&it| Statement::Havoc(it)).collect()
    }

    /// Checks that `condition` holds of the expression at `span`, unless it plainly does.
    fn check(
        &mut self,
        hazard: Hazard,
        span: Span,
        condition: Term,
        parts: impl FnOnce(&mut Self) -> Vec<Named>,
    ) {
        let condition = self.program.terms.implies(self.frame.guard, condition);
        if condition != Term::TRUE {
            let text = format!("`{}` {}", self.tree.text(span), hazard.claim);
            let clause = self.clause(hazard.kind, hazard.name, text, span, condition);
            let parts = parts(self);
            self.emit_check(Clause { standing: hazard.standing, parts, ..clause });
        }
    }

    fn clause(&self, kind: Kind, name: &str, text: String, span: Span, condition: Term) -> Clause {
        let position = self.tree.position(span);
        Clause::new(kind, format!("{name}@{}", position.short()), text, position, condition)
    }

    fn emit_check(&mut self, clause: Clause) {
        let clause = self.program.add_clause(clause);
        self.push(Statement::Check(clause));
    }

    /// Makes what follows rest on an open assumption.
    fn rely(&mut self, text: String, span: Span) {
        let clause = Clause {
            standing: Standing::Open,
            ..self.clause(Kind::Contract, "assumption", text.clone(), span, Term::TRUE)
        };
        let clause =
            *self.assumptions.entry(text).or_insert_with(|| self.program.add_clause(clause));
        self.push(Statement::Rely(clause));
    }
}
