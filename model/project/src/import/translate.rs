//! From an ACSL predicate to the text of a contract with the same meaning. The user's spelling is
//! kept wherever the two languages agree.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;
use tenon_core::term::{Sort, Value};
use tenon_lang::c::Shape;
use tenon_lang::syntax::{
    Binary, Comparison, Dialect, Expr, ExprId, Tree, Unary, parse, with_stack,
};

use crate::document::Table;

/// The names that a contract can use.
#[derive(Clone, Default)]
pub struct Vocabulary {
    /// The globals, the parameters and `\result`.
    pub shapes: Table<Shape>,
    /// The parameters that point to one value, and so become that value.
    pub pointers: FxHashSet<String>,
    pub constants: Table<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'a> {
    Truth,
    Number,
    Float,
    Structured(&'a Shape),
}

/// Translates the clauses of one function; `None` stands for what contracts cannot say.
pub struct Translator<'a> {
    /// The names whose values at the call have been read.
    pub read_at_entry: FxHashSet<String>,
    pub vocabulary: &'a Vocabulary,
    pub bound: Vec<String>,
    at_entry: bool,
}

impl<'a> Translator<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { read_at_entry: FxHashSet::default(), vocabulary, bound: vec![], at_entry: false }
    }

    pub fn clause(&mut self, text: &str, at_entry: bool) -> Option<String> {
        let (tree, root, faults) = parse(text, Dialect::Acsl);
        self.at_entry = at_entry;
        // Ports are valid and separate by construction.
        let pointers = &self.vocabulary.pointers;
        let about_memory = |&id: &ExprId| match &tree[id] {
            Expr::Call(name, _) => ["\\valid", "\\valid_read", "\\separated"].contains(&&**name),
            Expr::Chain(left, rest) => {
                let [(Binary::Compare(Comparison::Unequal), right)] = rest[..] else {
                    return false;
                };
                let (left, right) = (tree.text(*left), tree.text(right));
                let is_other = right == "\\null" || (pointers.contains(right) && left != right);
                pointers.contains(left) && is_other
            }
            _ => false,
        };
        let conjuncts = operands_of(&tree, root, Binary::And);
        let text = match conjuncts.iter().any(about_memory) && at_entry {
            true => {
                self.conjunction(&tree, conjuncts.into_iter().filter(|it| !about_memory(it)))?
            }
            false => self.truth(&tree, root)?,
        };
        self.at_entry = false;
        faults
            .is_empty()
            .then(|| text.split_whitespace().filter(|it| *it != "@").collect::<Vec<_>>().join(" "))
    }

    fn conjunction(
        &mut self,
        tree: &Tree,
        conjuncts: impl Iterator<Item = ExprId>,
    ) -> Option<String> {
        let all: Vec<_> = conjuncts.map(|it| self.truth(tree, it)).collect::<Option<_>>()?;
        Some(match &all[..] {
            [] => "true".to_owned(),
            [only] => only.clone(),
            _ => format!("({})", all.join(") && (")),
        })
    }

    pub fn truth(&mut self, tree: &Tree, id: ExprId) -> Option<String> {
        match self.value(tree, id)? {
            (text, Kind::Truth) => Some(text),
            (_, Kind::Structured(_)) => None,
            (text, _) => Some(format!("({} != 0)", enclosed(tree, id, text))),
        }
    }

    /// ACSL computes with reals.
    pub fn number(&mut self, tree: &Tree, id: ExprId) -> Option<String> {
        let (text, kind) = self.value(tree, id)?;
        as_number(tree, id, text, kind)
    }

    fn value(&mut self, tree: &Tree, id: ExprId) -> Option<(String, Kind<'a>)> {
        with_stack(|| self.node(tree, id))
    }

    fn node(&mut self, tree: &Tree, id: ExprId) -> Option<(String, Kind<'a>)> {
        use Binary::{And, Compare, Iff, Implies, Or, Xor};
        let operands = tree.operands(id);
        let each = |it: &mut Self, read: fn(&mut Self, &Tree, ExprId) -> Option<String>| {
            let texts: Vec<_> =
                operands.iter().map(|&operand| read(it, tree, operand)).collect::<Option<_>>()?;
            Some(splice(tree, id, &operands, &texts))
        };
        Some(match &tree[id] {
            Expr::Bool(truth) => (truth.to_string(), Kind::Truth),
            Expr::Integer(_) | Expr::Decimal { single: false, .. } => {
                (tree.text(id).to_owned(), Kind::Number)
            }
            Expr::Name(name) if self.bound.contains(name) => (name.clone(), Kind::Number),
            Expr::Name(name) if self.vocabulary.pointers.contains(name) => return None,
            Expr::Name(name) => self.name(name)?,
            Expr::Unary(Unary::Dereference, pointer) => match &tree[*pointer] {
                Expr::Name(name) if self.vocabulary.pointers.contains(name) => self.name(name)?,
                _ => match self.value(tree, *pointer)? {
                    (text, Kind::Structured(Shape::Array(first, _))) => {
                        (text + "[0]", kind_of(first))
                    }
                    _ => return None,
                },
            },
            Expr::Unary(Unary::Not, _) => (each(self, Self::truth)?, Kind::Truth),
            Expr::Unary(Unary::Negate | Unary::Plus | Unary::Complement, _) => {
                (each(self, Self::number)?, Kind::Number)
            }
            Expr::Chain(_, rest) => match rest[0].0 {
                And | Or | Implies | Iff | Xor => (each(self, Self::truth)?, Kind::Truth),
                Compare(_) => (self.comparisons(tree, id, rest)?, Kind::Truth),
                _ => (each(self, Self::number)?, Kind::Number),
            },
            Expr::Conditional(..) => {
                let is_test = |index: usize| index.is_multiple_of(2) && index + 1 < operands.len();
                let read = |(index, &it): (usize, &ExprId)| {
                    if is_test(index) { self.truth(tree, it) } else { self.number(tree, it) }
                };
                let texts: Vec<_> = operands.iter().enumerate().map(read).collect::<Option<_>>()?;
                (splice(tree, id, &operands, &texts), Kind::Number)
            }
            Expr::Field(record, field) => match self.value(tree, *record)? {
                (text, Kind::Structured(Shape::Record(fields))) => (
                    format!("{text}.{field}"),
                    kind_of(&fields.iter().find(|it| it.0 == *field)?.1),
                ),
                _ => return None,
            },
            Expr::Index(array, index) => match self.value(tree, *array)? {
                (text, Kind::Structured(Shape::Array(element, _))) => {
                    (format!("{text}[{}]", self.number(tree, *index)?), kind_of(element))
                }
                _ => return None,
            },
            Expr::Call(name, arguments) => self.call(tree, name, arguments)?,
            Expr::Binder(keyword, variables, body) => {
                (self.quantifier(tree, keyword, variables, *body)?, Kind::Truth)
            }
            _ => return None,
        })
    }

    fn name(&mut self, name: &str) -> Option<(String, Kind<'a>)> {
        self.read_at_entry.extend(self.at_entry.then(|| name.to_owned()));
        let kind = match (self.vocabulary.shapes.get(name), self.vocabulary.constants.get(name)) {
            (Some(shape), _) => kind_of(shape),
            (_, constant) if constant?.sort() == Sort::Int => Kind::Number,
            _ => Kind::Float,
        };
        Some((name.trim_start_matches('\\').to_owned(), kind))
    }

    fn comparisons(
        &mut self,
        tree: &Tree,
        id: ExprId,
        rest: &[(Binary, ExprId)],
    ) -> Option<String> {
        let is_equality = |it: &&(Binary, _)| {
            matches!(it.0, Binary::Compare(Comparison::Equal | Comparison::Unequal))
        };
        let equalities = rest.iter().filter(is_equality).count();
        let operands = tree.operands(id);
        let values: Vec<_> =
            operands.iter().map(|&it| self.value(tree, it)).collect::<Option<_>>()?;
        let all = |kind: Kind<'_>| values.iter().all(|it| it.1 == kind);
        // Floats compare with each other, and with what a double holds exactly, as they do in ACSL.
        let is_exact = |(&id, value): (&ExprId, &(String, Kind<'_>))| match &tree[id] {
            Expr::Decimal { value, .. } => {
                value.to_f64().and_then(BigRational::from_float).as_ref() == Some(value)
            }
            Expr::Integer(_) => true,
            _ => value.1 == Kind::Float,
        };
        let as_written = operands.iter().zip(&values).all(is_exact)
            || (all(Kind::Truth) && rest.len() == 1 && equalities == 1);
        let text = |(&id, (text, kind)): (&ExprId, (String, Kind<'_>))| {
            if as_written { Some(text) } else { as_number(tree, id, text, kind) }
        };
        let texts: Vec<_> = operands.iter().zip(values).map(text).collect::<Option<_>>()?;
        (equalities == 0 || equalities == rest.len()).then(|| splice(tree, id, &operands, &texts))
    }

    fn call(
        &mut self,
        tree: &Tree,
        name: &str,
        arguments: &[ExprId],
    ) -> Option<(String, Kind<'a>)> {
        Some(match (name, arguments) {
            ("\\old", &[operand]) => self.old(tree, operand)?,
            ("\\at", &[operand, label]) if matches!(tree.text(label), "Pre" | "Old") => {
                self.old(tree, operand)?
            }
            ("\\is_finite", &[operand]) => {
                (format!("isfinite({})", self.value(tree, operand)?.0), Kind::Truth)
            }
            ("\\is_NaN", &[operand]) => {
                (format!("isnan({})", self.value(tree, operand)?.0), Kind::Truth)
            }
            ("\\abs", [_]) | ("\\min" | "\\max", [_, _]) => {
                let texts: Vec<_> =
                    arguments.iter().map(|&it| self.number(tree, it)).collect::<Option<_>>()?;
                (format!("{}({})", &name[1..], texts.join(", ")), Kind::Number)
            }
            _ => return None,
        })
    }

    pub fn old(&mut self, tree: &Tree, operand: ExprId) -> Option<(String, Kind<'a>)> {
        let outer = std::mem::replace(&mut self.at_entry, true);
        let (text, kind) = self.value(tree, operand)?;
        self.at_entry = outer;
        Some((if outer { enclosed(tree, operand, text) } else { format!("old({text})") }, kind))
    }
}

fn kind_of(shape: &Shape) -> Kind<'_> {
    match shape {
        Shape::Bool => Kind::Truth,
        Shape::Float(_) => Kind::Float,
        Shape::Integer { .. } | Shape::Enum { .. } => Kind::Number,
        structured => Kind::Structured(structured),
    }
}

fn as_number(tree: &Tree, id: ExprId, text: String, kind: Kind<'_>) -> Option<String> {
    match kind {
        Kind::Truth => Some(format!("({} ? 1 : 0)", enclosed(tree, id, text))),
        Kind::Number => Some(text),
        Kind::Float => Some(format!("real({text})")),
        Kind::Structured(_) => None,
    }
}

pub fn enclosed(tree: &Tree, id: ExprId, text: String) -> String {
    if matches!(tree[id], Expr::Chain(..) | Expr::Conditional(..)) {
        format!("({text})")
    } else {
        text
    }
}

/// The operands of a node if it is a chain of `op`, and otherwise the node alone.
pub fn operands_of(tree: &Tree, id: ExprId, op: Binary) -> Vec<ExprId> {
    if matches!(&tree[id], Expr::Chain(_, rest) if rest[0].0 == op) {
        tree.operands(id)
    } else {
        vec![id]
    }
}

/// The text of a node with other texts for its operands.
fn splice(tree: &Tree, id: ExprId, operands: &[ExprId], texts: &[String]) -> String {
    let (whole, start) = (tree.text(id), tree.range(id).start);
    let (mut spliced, mut copied) = (String::new(), 0);
    for (&operand, text) in operands.iter().zip(texts) {
        let range = tree.range(operand);
        spliced.extend([&whole[copied..range.start - start], text]);
        copied = range.end - start;
    }
    spliced + &whole[copied..]
}
