//! ACSL: the shared contract language, extended with C's objects, pointers, casts and binders.

mod binder;
mod contract;
mod frame;
mod inner;
mod location;
mod predicate;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenon_core::program::{Clause as Claim, Data, Kind, Named};
use tenon_core::source::Diagnostic;
use tenon_core::term::{Term, Terms, Var};

use super::cells::Memory;
use super::{Cells, Lowerer, Result};
use crate::c::interface::Annotation;
use crate::c::text::Clause;
use crate::c::tree::{Annotations, ObjectId, Symbol};
use crate::contract::{Lowering, Moment, Scope};
use crate::syntax::{Binary, Dialect, Expr, ExprId, Fault, Parser, Tree, Unary};

/// Copies of objects, as they were at some earlier point.
#[derive(Default)]
pub struct Snapshot {
    memories: FxHashMap<ObjectId, Rc<Memory>>,
    /// What must run at that point.
    pub assignments: Vec<(Var, Term)>,
}

impl Snapshot {
    fn of(&mut self, lowerer: &mut Lowerer, object: ObjectId) -> Result<Rc<Memory>> {
        if let Some(known) = self.memories.get(&object) {
            return Ok(known.clone());
        }
        let mut memory = Memory::clone(&*lowerer.memory(object)?);
        for (cell, var) in memory.cells.iter_mut().zip(lowerer.vars_of(object)?) {
            let variable = lowerer.program.terms.variable(var).clone();
            let copy = lowerer.local(format!("old({})", variable.name), variable.ty);
            self.assignments.push((copy, std::mem::replace(cell, lowerer.terms().var(copy))));
        }
        Ok(self.memories.entry(object).or_insert(Rc::new(memory)).clone())
    }
}

/// What is done with a clause, which decides how its quantifiers can be removed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Checked,
    Assumed,
    /// Checked, and then assumed of the same witnesses.
    Invariant,
}

/// What the names in some annotations mean.
struct Context<'c, 'a> {
    lowerer: &'c mut Lowerer<'a>,
    annotations: &'c Annotations,
    /// In a contract, the parameters, which keep the values that they had at entry.
    parameters: Vec<(&'c str, ObjectId)>,
    result: Option<ObjectId>,
    /// None where the state at entry is the current one.
    entry: Option<&'c mut Snapshot>,
    used: Use,
    /// The nodes that are conditions: positive, negative, or neither.
    signs: FxHashMap<ExprId, Option<bool>>,
    /// How many witnesses the current clause has taken.
    witnesses: usize,
    /// Pairs of integers of which the first is known to be at most the second plus a constant.
    facts: Vec<(Term, Term, i8)>,
    /// What invalid places hold in assumptions, by the case in which they are valid.
    unknown: FxHashMap<(Term, Cells), Cells>,
}

type Reader<'r, 'c, 'a> = Lowering<'r, Context<'c, 'a>>;

impl Scope for Context<'_, '_> {
    const DIALECT: Dialect = Dialect::Acsl;

    fn terms(&mut self) -> &mut Terms {
        self.lowerer.terms()
    }

    fn lookup(&mut self, name: &str, _: Moment) -> Result<Option<Rc<Data>>, String> {
        match self.annotations.names.get(name) {
            Some(Symbol::Enumerator(number, _)) => {
                Ok(Some(Rc::new(Data::Scalar(self.terms().int(number.clone())))))
            }
            _ if name == "\\result" => Err("there is no `\\result` here".into()),
            _ if name.starts_with('\\') => Err(format!("`{name}` is not supported")),
            _ => Ok(None),
        }
    }

    fn names(&self) -> Vec<String> {
        let globals = self.lowerer.tree.file_scope().map(|it| it.1.name.clone());
        globals.chain(self.parameters.iter().map(|it| it.0.to_owned())).collect()
    }

    fn extend(
        reader: &mut Lowering<'_, Self>,
        tree: &Tree,
        id: ExprId,
    ) -> Result<Option<Data>, Fault> {
        predicate::extend(reader, tree, id)
    }
}

/// A lowered condition.
struct Condition {
    holds: Term,
    parts: Vec<Named>,
}

impl<'c, 'a> Context<'c, 'a> {
    fn new(
        lowerer: &'c mut Lowerer<'a>,
        annotations: &'c Annotations,
        entry: Option<&'c mut Snapshot>,
        used: Use,
    ) -> Self {
        let (signs, unknown) = Default::default();
        Self {
            lowerer,
            annotations,
            parameters: vec![],
            result: None,
            entry,
            used,
            signs,
            witnesses: 0,
            facts: vec![],
            unknown,
        }
    }

    fn clauses(&self, keyword: &'c str) -> impl Iterator<Item = &'c Clause> + use<'c> {
        self.annotations.clauses.iter().filter(move |it| it.annotation.keyword == keyword)
    }

    /// The expressions of `clause`, which commas separate.
    fn parse(&self, clause: &Clause) -> Result<(Tree, Vec<ExprId>)> {
        let is_type =
            |name: &str| matches!(self.annotations.names.get(name), Some(Symbol::Type(_)));
        let mut parser = Parser::new(&clause.annotation.text, Dialect::Acsl).with_types(&is_type);
        let mut roots = vec![parser.expression()];
        while clause.annotation.keyword.ends_with("assigns") && parser.eat(",") {
            roots.push(parser.expression());
        }
        if parser.peek(0) == "\\from" {
            parser.fail("`\\from` is not supported");
        }
        parser.expect_end();
        match parser.finish() {
            (tree, faults) if faults.is_empty() => Ok((tree, roots)),
            (_, mut faults) => Err(placed(clause, faults.swap_remove(0))),
        }
    }

    /// That `clause` is defined and true. `sign` is none if it is used both ways.
    fn condition(
        &mut self,
        clause: &Clause,
        moment: Moment,
        sign: Option<bool>,
    ) -> Result<Condition> {
        let (tree, roots) = self.parse(clause)?;
        self.lower(&tree, roots[0], moment, sign).map_err(|fault| placed(clause, fault))
    }

    fn lower(
        &mut self,
        tree: &Tree,
        root: ExprId,
        moment: Moment,
        sign: Option<bool>,
    ) -> Result<Condition, Fault> {
        (self.signs, self.witnesses) = (signs(tree, root, sign), 0);
        let mut reader = Lowering::new(self, moment);
        let truth = reader.truth(tree, root)?;
        let lowered = reader.finish(truth);
        Ok(Condition { holds: lowered.holds(self.terms()), parts: lowered.parts })
    }
}

/// The nodes under `root` that are conditions, each with the way in which it counts.
fn signs(tree: &Tree, root: ExprId, sign: Option<bool>) -> FxHashMap<ExprId, Option<bool>> {
    let mut signs = FxHashMap::from_iter([(root, sign)]);
    for id in tree.ids().rev() {
        let (own, operands) = (signs.get(&id).copied(), tree.operands(id));
        let (same, opposite) = (own.flatten(), own.flatten().map(|it| !it));
        for (position, &operand) in operands.iter().enumerate() {
            let is_last = position + 1 == operands.len();
            let sign = match &tree[id] {
                Expr::Unary(Unary::Not, _) => opposite,
                Expr::Binder(..) => same,
                Expr::Let(..) if is_last && own.is_some() => same,
                Expr::Conditional(..) if position % 2 == 0 && !is_last => None,
                Expr::Conditional(..) if own.is_some() => same,
                Expr::Chain(_, rest) => match rest[0].0 {
                    Binary::Implies if !is_last => opposite,
                    Binary::And | Binary::Or | Binary::Implies => same,
                    Binary::Iff | Binary::Xor => None,
                    _ => continue,
                },
                _ => continue,
            };
            signs.insert(operand, sign);
        }
    }
    signs
}

fn placed(clause: &Clause, fault: Fault) -> Diagnostic {
    Diagnostic::new(clause.position(fault.range.start), fault.message)
}

/// The check of `clause`, named by its label or else by its position.
fn claim(clause: &Clause, kind: Kind, condition: Condition) -> Claim {
    let Annotation { keyword, behavior, label, text, position } = &clause.annotation;
    let own = if label.is_empty() {
        format!("{}@{}", keyword.replace(' ', "-"), position.short())
    } else {
        label.clone()
    };
    let name = if behavior.is_empty() { own } else { format!("{behavior}:{own}") };
    let is_condition =
        matches!(&**keyword, "requires" | "ensures" | "assert" | "check" | "loop invariant");
    let text = if is_condition { text.clone() } else { format!("{keyword} {text}") };
    Claim {
        parts: condition.parts,
        ..Claim::new(kind, name, text, position.clone(), condition.holds)
    }
}
