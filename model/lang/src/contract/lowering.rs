//! The walk over an expression: literals, logic, and the bookkeeping of definedness.

use std::rc::Rc;

use tenon_core::program::{Data, Named};
use tenon_core::term::{Op, Precision, Sort, Term, Terms, Value};

use super::{Lowered, Moment, Scope, describe};
use crate::syntax::{Binary, Dialect, Expr, ExprId, Fault, Tree, Unary, with_stack};

/// The most nodes that one expression may unfold to.
const MAX_WORK: usize = 2_000_000;
const MAX_PARTS: usize = 40;
const MAX_PART_LENGTH: usize = 120;

/// The state of the lowering of one expression.
pub struct Lowering<'a, S> {
    /// What the names mean.
    pub scope: &'a mut S,
    /// When names are read.
    pub moment: Moment,
    /// The variables of quantifiers and predicates, each with when its value was read. The last of
    /// a name counts.
    pub(super) bound: Vec<(String, Rc<Data>, Moment)>,
    /// The predicates that are being unfolded.
    pub(super) unfolding: Vec<String>,
    /// The length of the longest array that has been indexed.
    pub(super) longest_indexed: usize,
    /// The case in which the current node is evaluated at all.
    guard: Term,
    first_moment: Moment,
    defined: Term,
    parts: Vec<Named>,
    /// How many operations the expression has unfolded to.
    pub(super) work: usize,
}

impl<'a, S: Scope> Lowering<'a, S> {
    /// Starts an expression that reads its names at `moment`.
    pub fn new(scope: &'a mut S, moment: Moment) -> Self {
        Self {
            scope,
            moment,
            bound: vec![],
            unfolding: vec![],
            longest_indexed: 0,
            guard: Term::TRUE,
            first_moment: moment,
            defined: Term::TRUE,
            parts: vec![],
            work: 0,
        }
    }

    /// Ends the expression, whose value is `value`.
    pub fn finish<T>(self, value: T) -> Lowered<T> {
        Lowered { value, defined: self.defined, parts: self.parts }
    }

    /// The arena.
    pub fn terms(&mut self) -> &mut Terms {
        self.scope.terms()
    }

    /// The value of a node.
    pub fn value(&mut self, tree: &Tree, id: ExprId) -> Result<Data, Fault> {
        self.work += 1;
        if self.work > MAX_WORK {
            return Err(tree.fault(id, format!("this unfolds to more than {MAX_WORK} operations")));
        }
        let data = with_stack(|| match S::extend(self, tree, id)? {
            Some(data) => Ok(data),
            None => self.node(tree, id),
        })?;
        self.remember(tree, id, &data);
        Ok(data)
    }

    /// The value of a node that must be a condition.
    pub fn truth(&mut self, tree: &Tree, id: ExprId) -> Result<Term, Fault> {
        let term = self.scalar(tree, id, "a condition")?;
        match self.terms().sort(term) {
            Sort::Bool => Ok(term),
            _ if S::DIALECT == Dialect::Acsl => {
                let zero = self.is_zero(term);
                Ok(self.terms().not(zero))
            }
            _ => Err(self.mismatch(tree, id, "a condition", &Data::Scalar(term))),
        }
    }

    /// The value of a node that must be an integer, a real or a float.
    pub fn number(&mut self, tree: &Tree, id: ExprId) -> Result<Term, Fault> {
        let term = self.scalar(tree, id, "a number")?;
        match self.terms().sort(term) {
            Sort::Bool if S::DIALECT == Dialect::Acsl => Ok(self.one_if(term)),
            Sort::Bool => Err(self.mismatch(tree, id, "a number", &Data::Scalar(term))),
            _ => Ok(term),
        }
    }

    /// The value of a node that must be an integer.
    pub fn integer(&mut self, tree: &Tree, id: ExprId) -> Result<Term, Fault> {
        let term = self.number(tree, id)?;
        match self.terms().sort(term) {
            Sort::Int => Ok(term),
            _ => Err(self.mismatch(tree, id, "an integer", &Data::Scalar(term))),
        }
    }

    /// Makes the expression undefined where the current node is evaluated and `condition` is false.
    pub fn require(&mut self, condition: Term) {
        let terms = self.scope.terms();
        let here = terms.implies(self.guard, condition);
        self.defined = terms.and(self.defined, here);
    }

    /// Lowers something that is evaluated only where `condition` holds.
    pub fn under<T>(&mut self, condition: Term, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard;
        self.guard = self.terms().and(outer, condition);
        let result = lower(self);
        self.guard = outer;
        result
    }

    /// Lowers something in which `name` stands for `value`.
    pub fn with<T>(&mut self, name: &str, value: Data, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push((name.to_owned(), Rc::new(value), self.moment));
        let result = lower(self);
        self.bound.pop();
        result
    }

    /// What a quantifier or a predicate has bound `name` to.
    pub fn binding(&self, name: &str) -> Option<&Rc<Data>> {
        self.bound.iter().rev().find(|it| it.0 == name).map(|it| &it.1)
    }

    pub(super) fn mismatch(&mut self, tree: &Tree, id: ExprId, wanted: &str, got: &Data) -> Fault {
        let got = describe(self.terms(), got);
        tree.fault(id, format!("expected {wanted}, but this is {got}"))
    }

    fn scalar(&mut self, tree: &Tree, id: ExprId, wanted: &str) -> Result<Term, Fault> {
        let value = self.value(tree, id)?;
        super::occurs(&value).ok_or_else(|| self.mismatch(tree, id, wanted, &value))
    }

    fn node(&mut self, tree: &Tree, id: ExprId) -> Result<Data, Fault> {
        Ok(Data::Scalar(match &tree[id] {
            Expr::Bool(truth) => self.terms().bool(*truth),
            Expr::Integer(number) => self.terms().int(number.clone()),
            Expr::Decimal { value, single } => {
                let exact = self.terms().constant(Value::real(value.clone()));
                if *single { self.rounded(exact, Precision::Single) } else { exact }
            }
            Expr::Name(_) | Expr::Field(..) | Expr::Index(..) => return self.access(tree, id),
            Expr::Call(name, arguments) => return self.call(tree, id, name, arguments),
            Expr::Unary(Unary::Not, operand) => {
                let operand = self.truth(tree, *operand)?;
                self.terms().not(operand)
            }
            Expr::Unary(Unary::Plus, operand) => self.number(tree, *operand)?,
            Expr::Unary(Unary::Negate, operand) => {
                let operand = self.number(tree, *operand)?;
                self.terms().apply(Op::Neg, &[operand])
            }
            Expr::Unary(Unary::Complement, operand) => {
                let (operand, minus_one) = (self.integer(tree, *operand)?, self.terms().int(-1));
                self.terms().sub(minus_one, operand)
            }
            Expr::Chain(first, rest) => self.chain(tree, id, *first, rest)?,
            Expr::Conditional(arms, last) => return self.conditional(tree, arms, *last),
            Expr::Array(elements) => {
                let elements = elements.iter().map(|&element| self.value(tree, element));
                return elements.collect::<Result<_, _>>().map(Data::Array);
            }
            Expr::Record(fields) => {
                let mut record = indexmap::IndexMap::new();
                for (name, value) in fields {
                    if record.insert(name.clone(), self.value(tree, *value)?).is_some() {
                        return Err(tree.fault(*value, format!("`{name}` is given twice")));
                    }
                }
                return Ok(Data::Record(record.into_iter().collect()));
            }
            Expr::Let(name, value, body) => {
                let value = self.value(tree, *value)?;
                return self.with(name, value, |it| it.value(tree, *body));
            }
            Expr::Range(..) | Expr::In(..) => {
                let message =
                    "a range belongs in a quantifier, as in `forall(i in 0..3, a[i] > 0)`";
                return Err(tree.fault(id, message));
            }
            Expr::Error => return Err(tree.fault(id, "expected a value")),
            Expr::Unary(..) | Expr::Cast(..) | Expr::SizeOf(_) | Expr::Binder(..) => {
                return Err(tree.fault(id, format!("`{}` is not supported here", tree.text(id))));
            }
        }))
    }

    fn chain(
        &mut self,
        tree: &Tree,
        id: ExprId,
        first: ExprId,
        rest: &[(Binary, ExprId)],
    ) -> Result<Term, Fault> {
        use Binary::*;
        match rest[0].0 {
            And | Or | Implies => self.short_circuit(tree, rest[0].0, &tree.operands(id)),
            Compare(_) => self.comparisons(tree, id, first, rest),
            Iff | Xor => rest.iter().try_fold(self.truth(tree, first)?, |left, &(op, right)| {
                let right = self.truth(tree, right)?;
                Ok(self.terms().apply(if op == Iff { Op::Eq } else { Op::Xor }, &[left, right]))
            }),
            _ => rest.iter().try_fold(self.number(tree, first)?, |left, &(op, operand)| {
                let right = self.number(tree, operand)?;
                self.arithmetic(op, left, right).map_err(|message| tree.fault(id, message))
            }),
        }
    }

    fn short_circuit(&mut self, tree: &Tree, op: Binary, all: &[ExprId]) -> Result<Term, Fault> {
        // Each of the three is a conjunction, with some operands and perhaps the result negated.
        let mut undecided = Term::TRUE;
        for (index, &operand) in all.iter().enumerate() {
            let truth = self.under(undecided, |it| it.truth(tree, operand))?;
            let negated = op == Binary::Or || (op == Binary::Implies && index + 1 == all.len());
            let goes_on = if negated { self.terms().not(truth) } else { truth };
            undecided = self.terms().and(undecided, goes_on);
        }
        Ok(if op == Binary::And { undecided } else { self.terms().not(undecided) })
    }

    fn conditional(
        &mut self,
        tree: &Tree,
        arms: &[(ExprId, ExprId)],
        last: ExprId,
    ) -> Result<Data, Fault> {
        let mut undecided = Term::TRUE;
        let mut lowered = vec![];
        for &(condition, value) in arms {
            let truth = self.under(undecided, |it| it.truth(tree, condition))?;
            let (taken, passed) = (self.terms().and(undecided, truth), self.terms().not(truth));
            lowered.push((truth, self.under(taken, |it| it.value(tree, value))?, value));
            undecided = self.terms().and(undecided, passed);
        }
        let otherwise = self.under(undecided, |it| it.value(tree, last))?;
        lowered.iter().rev().try_fold(otherwise, |otherwise, (truth, then, id)| {
            self.choose(*truth, then, &otherwise).map_err(|message| tree.fault(*id, message))
        })
    }

    /// Keeps a subexpression for traces, unless it is constant or has no single value.
    fn remember(&mut self, tree: &Tree, id: ExprId, data: &Data) {
        let plain = self.bound.is_empty() && self.unfolding.is_empty();
        let text = tree.text(id);
        if !plain || self.parts.len() >= MAX_PARTS || text.len() > MAX_PART_LENGTH {
            return;
        }
        let terms = self.scope.terms();
        let is_new = |(name, _): &Named| name != text;
        if self.moment == self.first_moment
            && self.parts.iter().all(is_new)
            && data.leaves().into_iter().any(|leaf| terms.value(leaf).is_none())
        {
            self.parts.push((text.split_whitespace().collect::<Vec<_>>().join(" "), data.clone()));
        }
    }
}
