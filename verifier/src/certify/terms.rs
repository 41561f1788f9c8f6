//! Terms and straight-line procedures, as expressions. A truth is 0 or 1.

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use tenon_core::program::{Call, Exit, Graph, ProcedureId, Program, Statement};
use tenon_core::source::MAX_NESTING;
use tenon_core::term::{Op, Sort, Term, Type, Value, Var};

use super::expr::{Cell, Expr, Exprs, Node, ONE, Operator, ZERO};

/// The most nodes of an expression, which Coq gets without sharing.
const GREATEST_SIZE: usize = 200_000;

/// The position of a part, and of a place or a variable in it.
pub type Home = (usize, usize);

/// Where the variables of a program belong.
#[derive(Default)]
pub struct Homes {
    pub places: FxHashMap<Var, Home>,
    pub variables: FxHashMap<Var, Home>,
}

/// What values of `sort` are called in a refusal.
pub fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Float(_) => "floats",
        Sort::Real => "reals",
        Sort::Array(_) => "arrays",
        Sort::Bits(_) => "machine integers",
        Sort::Bool | Sort::Int => "computed data",
    }
}

/// Reads terms of one part, or of the whole network. An error names what is not covered.
pub struct Reader<'a> {
    program: &'a Program,
    homes: &'a Homes,
    exprs: &'a mut Exprs,
    part: Option<usize>,
    /// What has been assigned so far.
    store: IndexMap<Var, Expr>,
    choices: usize,
}

impl<'a> Reader<'a> {
    pub fn new(
        program: &'a Program,
        homes: &'a Homes,
        exprs: &'a mut Exprs,
        part: Option<usize>,
    ) -> Self {
        Self { program, homes, exprs, part, store: IndexMap::new(), choices: 0 }
    }

    /// The data that `procedure` sets, if it runs with the places `left` unmarked. Any other
    /// variable is a temporary, since nothing may read it before setting it.
    pub fn effect(
        mut self,
        left: &[Var],
        procedure: ProcedureId,
    ) -> Result<Vec<(Home, Expr)>, String> {
        self.store.extend(left.iter().map(|&it| (it, ZERO)));
        self.run(procedure, 0)?;
        let mut sets = vec![];
        for (&var, &value) in &self.store {
            if let Some(&home) = self.homes.variables.get(&var) {
                self.cell(var, Some(&home))?;
                sets.push((home, value));
            }
        }
        Ok(sets)
    }

    fn run(&mut self, procedure: ProcedureId, depth: usize) -> Result<(), String> {
        let procedure = &self.program[procedure];
        let block = procedure.body.as_ref().map(|graph| &graph.blocks[Graph::ENTRY.0]);
        let Some(block) = block.filter(|it| matches!(it.exit, Exit::Return) && depth < MAX_NESTING)
        else {
            return Err(format!("the call of `{}`", procedure.name));
        };
        for statement in &block.statements {
            match statement {
                Statement::Assign(assignments) => self.assign(assignments)?,
                Statement::Havoc(var) => {
                    let value = self.choose(&self.program.terms.variable(*var).ty)?;
                    self.store.insert(*var, value);
                }
                Statement::Call(call) => self.call(call, depth)?,
                Statement::Assume(_) | Statement::Given(..) | Statement::Fair(..) => {
                    return Err(format!("the assumptions of `{}`", procedure.name));
                }
                Statement::Check(_) | Statement::Rely(_) | Statement::Note(_) => {}
            }
        }
        Ok(())
    }

    fn call(&mut self, call: &Call, depth: usize) -> Result<(), String> {
        if let Some(instance) = &call.instance {
            let operation = &self.program[call.callee].name;
            return Err(format!("calls of operations, such as `{operation}` of `{instance}`"));
        }
        self.assign(&call.inputs)?;
        self.run(call.callee, depth + 1)?;
        self.assign(&call.outputs)
    }

    fn assign(&mut self, assignments: &[(Var, Term)]) -> Result<(), String> {
        let values = assignments.iter().map(|&(var, term)| Ok((var, self.read(term)?)));
        let values: Vec<_> = values.collect::<Result<_, String>>()?;
        self.store.extend(values);
        Ok(())
    }

    /// An expression that can have each value of `ty`, and no other.
    fn choose(&mut self, ty: &Type) -> Result<Expr, String> {
        self.choices += 1;
        let mut value = self.exprs.add(Node::Any(self.choices));
        match ty {
            Type::Any(Sort::Bool) => value = self.exprs.op(Operator::Less, ZERO, value),
            Type::Any(Sort::Int) => {}
            Type::Bounded { min, max } => {
                for (bound, is_least) in [(min, true), (max, false)] {
                    let Some(bound) = bound else { continue };
                    let bound = self.number(bound)?;
                    let (low, high) = if is_least { (value, bound) } else { (bound, value) };
                    let is_beyond = self.exprs.op(Operator::Less, low, high);
                    value = self.exprs.ite(is_beyond, bound, value);
                }
            }
            _ => return Err(sort_name(ty.sort()).into()),
        }
        Ok(value)
    }

    pub fn read(&mut self, root: Term) -> Result<Expr, String> {
        let (terms, mut done) = (&self.program.terms, FxHashMap::default());
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let node = terms.node(term);
            let operands = match (node.op, node.sort) {
                (Op::And | Op::Or, Sort::Bool) => terms.flatten(node.op, term),
                _ => node.operands().to_vec(),
            };
            pending.extend(operands.iter().filter(|it| !done.contains_key(*it)));
            if pending.last() == Some(&term) {
                let operands: Vec<_> = operands.iter().map(|it| done[it]).collect();
                done.insert(term, self.apply(term, &operands)?);
                pending.pop();
            }
        }
        let too_large = || format!("an expression of more than {GREATEST_SIZE} operators");
        Some(done[&root]).filter(|&it| self.exprs.size(it) <= GREATEST_SIZE).ok_or_else(too_large)
    }

    /// Bit-vectors occur only inside `&`, `|` and `^`, and are read as signed numbers.
    fn apply(&mut self, term: Term, operands: &[Expr]) -> Result<Expr, String> {
        let (terms, exprs) = (&self.program.terms, &mut *self.exprs);
        let node = terms.node(term);
        let sort = node.operands().last().map_or(node.sort, |&it| terms.sort(it));
        let operator = match (node.op, sort, operands) {
            (Op::Var(var), ..) => return self.variable(var),
            (Op::Constant(_), Sort::Bool, _) => return Ok(exprs.num(term == Term::TRUE)),
            (Op::Constant(_), ..) => {
                return self
                    .number(&terms.value(term).and_then(Value::signed).ok_or(sort_name(sort))?);
            }
            (Op::Ite, _, &[test, a, b]) => return Ok(exprs.ite(test, a, b)),
            (Op::Not, Sort::Bool, &[a]) => return Ok(exprs.not(a)),
            (Op::And, Sort::Bool, _) => return Ok(exprs.all(operands)),
            (Op::Or, Sort::Bool, _) => return Ok(exprs.either(operands)),
            (Op::Eq | Op::Xor, Sort::Bool, &[a, b]) => {
                let other = exprs.not(b);
                let (same, other) = if node.op == Op::Eq { (b, other) } else { (other, b) };
                return Ok(exprs.ite(a, same, other));
            }
            // Whether a remainder is zero does not depend on the way of rounding.
            (Op::Eq, Sort::Int, &[a, ZERO])
                if terms.node(node.operands()[0]).op == Op::Rem
                    && let Node::If(_, _, truncated) = exprs[a] =>
            {
                return Ok(exprs.op(Operator::Equal, truncated, ZERO));
            }
            (Op::Neg, Sort::Int, &[a]) => return Ok(exprs.op(Operator::Minus, ZERO, a)),
            (Op::IntToBits(width @ ..=64), _, &[a]) => return Ok(wrap(exprs, a, width)),
            (Op::SignedToInt, _, &[a]) => return Ok(a),
            (Op::Not, Sort::Bits(_), &[a]) => {
                let ones = exprs.num(-1);
                return Ok(exprs.op(Operator::BitXor, a, ones));
            }
            (Op::And, ..) => Operator::BitAnd,
            (Op::Or, ..) => Operator::BitOr,
            (Op::Xor, ..) => Operator::BitXor,
            (Op::Eq, ..) => Operator::Equal,
            (Op::Lt, Sort::Int, _) | (Op::SignedLt, ..) => Operator::Less,
            (Op::Le, Sort::Int, _) | (Op::SignedLe, ..) => Operator::AtMost,
            (Op::Add, Sort::Int, _) => Operator::Plus,
            (Op::Sub, Sort::Int, _) => Operator::Minus,
            (Op::Mul, Sort::Int, _) => Operator::Times,
            (Op::SignedDiv, Sort::Int, _) => Operator::Quotient,
            (Op::SignedRem, Sort::Int, _) => Operator::Remainder,
            (Op::Div | Op::Rem, Sort::Int, &[a, b]) if matches!(exprs[b], Node::Num(1..)) => {
                let rest = exprs.op(Operator::Remainder, a, b);
                let (truncated, step) = match node.op {
                    Op::Rem => (rest, b),
                    _ => (exprs.op(Operator::Quotient, a, b), exprs.num(-1)),
                };
                let (is_negative, mended) = (
                    exprs.op(Operator::Less, rest, ZERO),
                    exprs.op(Operator::Plus, truncated, step),
                );
                return Ok(exprs.ite(is_negative, mended, truncated));
            }
            (Op::Div | Op::Rem, Sort::Int, _) => {
                return Err("Euclidean division, except by a positive constant".into());
            }
            (_, Sort::Int, _) => return Err(sort_name(node.sort).into()),
            _ => return Err(sort_name(sort).into()),
        };
        Ok(exprs.op(operator, operands[0], operands[1]))
    }

    fn number(&mut self, number: &BigInt) -> Result<Expr, String> {
        let number = i128::try_from(number).map_err(|_| "numbers of more than 127 bits")?;
        Ok(self.exprs.num(number))
    }

    fn variable(&mut self, var: Var) -> Result<Expr, String> {
        if let Some(&value) = self.store.get(&var) {
            return Ok(value);
        }
        if let home @ Some(_) = self.homes.places.get(&var) {
            return Ok(self.exprs.add(Node::Marked(self.cell(var, home)?)));
        }
        let value = self.exprs.add(Node::Value(self.cell(var, self.homes.variables.get(&var))?));
        let is_truth = self.program.terms.variable(var).ty.sort() == Sort::Bool;
        Ok(if is_truth { self.exprs.op(Operator::Less, ZERO, value) } else { value })
    }

    fn cell(&self, var: Var, home: Option<&Home>) -> Result<Cell, String> {
        match (home, self.part) {
            (Some(&(part, at)), None) => Ok(Cell { part: Some(part), at }),
            (Some(&(owner, at)), Some(part)) if owner == part => Ok(Cell { part: None, at }),
            _ => Err(format!("the shared variable `{}`", self.program.terms.variable(var).name)),
        }
    }
}

/// The signed number that the low `width` bits of `number` stand for.
fn wrap(exprs: &mut Exprs, number: Expr, width: u32) -> Expr {
    let (half, whole) = (exprs.num(1_i128 << (width - 1)), exprs.num(1_i128 << width));
    let (shifted, mask) =
        (exprs.op(Operator::Plus, number, half), exprs.op(Operator::Minus, whole, ONE));
    let low = exprs.op(Operator::BitAnd, shifted, mask);
    exprs.op(Operator::Minus, low, half)
}
