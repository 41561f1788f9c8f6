//! Expressions in an arena. A run of operators of one precedence is a single node, so the depth of
//! a tree is its nesting and not its length.

use std::ops::Range;

use num_bigint::BigInt;
use num_rational::BigRational;

use super::Fault;

/// A handle to an [`Expr`] of one [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(usize);

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `-`
    Negate,
    /// `+`
    Plus,
    /// `!`
    Not,
    /// `~`
    Complement,
    /// `*`; `p->f` is read as `(*p).f`.
    Dereference,
    /// `&`
    Address,
    /// `sizeof` of an expression.
    SizeOf,
}

/// An operator that compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

/// An infix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `<==>`
    Iff,
    /// `==>`, which groups to the right.
    Implies,
    /// `||`
    Or,
    /// `^^`
    Xor,
    /// `&&`
    And,
    /// `|`
    BitOr,
    /// `^`
    BitXor,
    /// `&`
    BitAnd,
    /// A comparison; a run of them compares each operand with the next.
    Compare(Comparison),
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
}

/// A type in a cast or a binder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeName {
    /// Such as `unsigned`, `char`.
    pub words: Vec<String>,
    /// How many stars follow them.
    pub pointers: usize,
}

/// One node of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// What could not be read; a fault has been reported.
    Error,
    /// `true` or `false`; in ACSL also with a backslash.
    Bool(bool),
    /// A whole number or a character.
    Integer(BigInt),
    /// A number with a point or an exponent.
    Decimal {
        /// Its exact value.
        value: BigRational,
        /// Whether it has the suffix `f`.
        single: bool,
    },
    /// An identifier, with its backslash if it has one.
    Name(String),
    /// A prefix operator and its operand.
    Unary(Unary, ExprId),
    /// The first operand, then each operator with the operand after it; all of one precedence.
    Chain(ExprId, Vec<(Binary, ExprId)>),
    /// `a ? b : c ? d : e`: each condition with its value, then the value where none holds.
    Conditional(Vec<(ExprId, ExprId)>, ExprId),
    /// `record.field`
    Field(ExprId, String),
    /// `array[index]`
    Index(ExprId, ExprId),
    /// `name(arguments)`
    Call(String, Vec<ExprId>),
    /// `low..high`, both included. Only ACSL may leave one out.
    Range(Option<ExprId>, Option<ExprId>),
    /// `name in domain`, as an argument.
    In(String, ExprId),
    /// `[a, b]`
    Array(Vec<ExprId>),
    /// `{mass: a, open: b}`
    Record(Vec<(String, ExprId)>),
    /// ACSL's `(type) operand`.
    Cast(TypeName, ExprId),
    /// ACSL's `sizeof(type)`.
    SizeOf(TypeName),
    /// ACSL's `\forall`, `\exists` or `\lambda`: that keyword, the variables and the body.
    Binder(String, Vec<(TypeName, String)>, ExprId),
    /// ACSL's `\let name = value; body`.
    Let(String, ExprId, ExprId),
}

/// A text with the expressions in it.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    source: String,
    nodes: Vec<(Expr, Range<usize>)>,
}

impl Tree {
    pub(super) fn new(source: &str) -> Self {
        Self { source: source.to_owned(), nodes: vec![] }
    }

    pub(super) fn add(&mut self, expr: Expr, range: Range<usize>) -> ExprId {
        self.nodes.push((expr, range));
        ExprId(self.nodes.len() - 1)
    }

    /// Every node, with operands before their users.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        (0..self.nodes.len()).map(ExprId)
    }

    /// The bytes of a node, without parentheses around the whole of it.
    pub fn range(&self, id: ExprId) -> Range<usize> {
        self.nodes[id.0].1.clone()
    }

    /// The text of a node.
    pub fn text(&self, id: ExprId) -> &str {
        &self.source[self.range(id)]
    }

    /// A fault at a node.
    pub fn fault(&self, id: ExprId, message: impl Into<String>) -> Fault {
        Fault { range: self.range(id), message: message.into() }
    }

    /// The names of `a.b.c`, if the node is nothing but that.
    pub fn path(&self, mut id: ExprId) -> Option<Vec<&str>> {
        let mut names = vec![];
        while let Expr::Field(record, field) = &self[id] {
            names.push(field.as_str());
            id = *record;
        }
        let Expr::Name(first) = &self[id] else { return None };
        names.push(first);
        names.reverse();
        Some(names)
    }

    /// The operands of a node, from left to right.
    pub fn operands(&self, id: ExprId) -> Vec<ExprId> {
        use Expr::*;
        match &self[id] {
            Error | Bool(_) | Integer(_) | Decimal { .. } | Name(_) | SizeOf(_) => vec![],
            Unary(_, a) | Field(a, _) | In(_, a) | Cast(_, a) | Binder(_, _, a) => vec![*a],
            Index(a, b) | Let(_, a, b) => vec![*a, *b],
            Chain(first, rest) => [*first].into_iter().chain(rest.iter().map(|it| it.1)).collect(),
            Conditional(arms, last) => {
                arms.iter().flat_map(|&(a, b)| [a, b]).chain([*last]).collect()
            }
            Call(_, all) | Array(all) => all.clone(),
            Range(low, high) => low.iter().chain(high).copied().collect(),
            Record(fields) => fields.iter().map(|it| it.1).collect(),
        }
    }
}

impl std::ops::Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id.0].0
    }
}
