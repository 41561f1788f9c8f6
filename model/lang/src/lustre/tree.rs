//! Lustre as it was written.

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_rational::BigRational;

/// Some bytes of one of the files that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The fault that these bytes have.
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { span: self, message: message.into() }
    }

    /// The fault that these bytes hold a construct which Tenon does not read.
    pub fn unsupported(self, construct: &str) -> Fault {
        self.fault(format!("{construct} is not supported"))
    }
}

/// What is wrong with a part of a file.
#[derive(Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
}

pub type Fallible<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// An index into [`Tree::expressions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub usize);

/// An index into [`Tree::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub usize);

/// The declarations of all files. Expressions and types come after their parts.
#[derive(Debug, Default)]
pub struct Tree {
    pub expressions: Vec<(Expr, Span)>,
    pub types: Vec<(TypeExpr, Span)>,
    pub named_types: IndexMap<String, NamedType>,
    pub constants: Vec<Constant>,
    pub nodes: IndexMap<String, Node>,
    pub contracts: IndexMap<String, Node>,
    /// Whether an array type is spelt `T[n]`, so that JKind's rule for indices applies.
    pub has_jkind_arrays: bool,
}

impl Tree {
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.expressions[id.0].0
    }

    pub fn span(&self, id: ExprId) -> Span {
        self.expressions[id.0].1
    }
}

#[derive(Debug)]
pub struct NamedType {
    pub parameters: Vec<Name>,
    pub definition: TypeId,
}

#[derive(Debug)]
pub enum TypeExpr {
    Bool,
    Int,
    Real,
    Machine { width: u32, signed: bool },
    Subrange(Option<ExprId>, Option<ExprId>),
    Abstract(Name),
    Enum(Name, Vec<Name>),
    Named(Name, Vec<TypeId>),
    Array(TypeId, ExprId),
    Tuple(Vec<TypeId>),
    Record(Vec<Variable>),
    Refined { base: TypeId, binder: Name, predicate: ExprId },
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: TypeId,
    pub constant: bool,
    pub clock: Option<Sampler>,
}

/// The steps in which `variable` is `case`: `true`, `false` or a member of an enumeration.
#[derive(Clone, Debug)]
pub struct Sampler {
    pub variable: Name,
    pub case: Name,
}

#[derive(Debug)]
pub struct Constant {
    pub name: Name,
    pub value: Given,
}

#[derive(Clone, Copy, Debug)]
pub enum Given {
    Free(TypeId),
    Defined(ExprId, Option<TypeId>),
    /// The member of an enumeration that has this index.
    Member(TypeId, usize),
}

/// A node, a function or a contract node.
#[derive(Debug)]
pub struct Node {
    pub name: Name,
    pub function: bool,
    pub type_parameters: Vec<Name>,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub contract: Vec<ContractItem>,
    pub body: Option<Body>,
}

#[derive(Debug, Default)]
pub struct Body {
    pub constants: Vec<Constant>,
    pub locals: Vec<Variable>,
    pub definitions: Vec<Definition>,
    pub assertions: Vec<Claim>,
    pub properties: Vec<(Claim, Property)>,
    pub main: bool,
    /// Whether `when` occurs, so that a variable may be on a slower clock.
    pub sampled: bool,
}

#[derive(Debug)]
pub enum Definition {
    Equation(Vec<Target>, ExprId),
    If(Vec<(ExprId, Vec<Definition>)>, Vec<Definition>),
    Frame { variables: Vec<Name>, initial: Vec<Definition>, body: Vec<Definition> },
}

/// What an equation defines. An index that is a bare name ranges over the array.
#[derive(Debug)]
pub struct Target {
    pub name: Name,
    pub selectors: Vec<Selector>,
}

#[derive(Debug)]
pub enum Selector {
    Field(Name),
    Component(usize),
    Index(ExprId),
    Slice(ExprId, ExprId),
}

/// A Boolean expression that is checked or assumed. Its parts begin at `first`.
#[derive(Debug)]
pub struct Claim {
    pub label: Option<String>,
    pub first: ExprId,
    pub expr: ExprId,
}

#[derive(Debug)]
pub enum Property {
    Invariant,
    Provided(Claim),
    Reachable { from: Option<usize>, within: Option<usize> },
}

#[derive(Debug)]
pub enum ContractItem {
    Constant(Constant),
    Ghosts(Vec<Variable>, Definition),
    Assume(Claim),
    Guarantee(Claim),
    Mode { name: Name, requires: Vec<Claim>, ensures: Vec<Claim> },
    Import(Call, Vec<ExprId>),
}

#[derive(Debug)]
pub struct Call {
    pub callee: Name,
    pub types: Vec<TypeId>,
    pub arguments: Vec<ExprId>,
    /// The callee steps only where this is true.
    pub activate: Option<ExprId>,
    /// The outputs until its first step.
    pub defaults: Vec<ExprId>,
    pub restart: Option<ExprId>,
}

#[derive(Debug)]
pub enum Expr {
    Bool(bool),
    Integer(BigInt),
    Real(BigRational),
    Name(Name),
    Mode(Vec<Name>),
    Unary(Unary, ExprId),
    /// Operators of one precedence, each with its right operand.
    Chain(ExprId, Vec<(Binary, ExprId)>),
    If(Vec<(ExprId, ExprId)>, ExprId),
    /// Several flows side by side, or one in parentheses.
    Group(Vec<ExprId>),
    Tuple(Vec<ExprId>),
    Array(Vec<ExprId>),
    Repeat(ExprId, ExprId),
    Record(TypeId, Vec<(Name, ExprId)>),
    Select(ExprId, Selector),
    Update(ExprId, Vec<Selector>, ExprId),
    Call(Box<Call>),
    When(ExprId, Sampler),
    Merge(Name, Vec<(Name, ExprId)>),
    Quantified {
        universal: bool,
        variables: Vec<Variable>,
        body: ExprId,
    },
    Any(TypeId, Option<Claim>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Complement,
    ToInt,
    ToReal,
    ToMachine { width: u32, signed: bool },
    AtMostOne,
    Pre,
    Current,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arrow,
    FollowedBy,
    Implies,
    Or,
    Xor,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    BitOr,
    BitAnd,
    ShiftLeft,
    ShiftRight,
}

impl Binary {
    /// Each operator with its spelling and its precedence, the weakest first.
    pub const ALL: [(Self, &str, u8); 22] = [
        (Self::Arrow, "->", 0),
        (Self::FollowedBy, "fby", 0),
        (Self::Implies, "=>", 1),
        (Self::Or, "or", 2),
        (Self::Xor, "xor", 2),
        (Self::And, "and", 3),
        (Self::Equal, "=", 4),
        (Self::Unequal, "<>", 4),
        (Self::Less, "<", 4),
        (Self::AtMost, "<=", 4),
        (Self::Greater, ">", 4),
        (Self::AtLeast, ">=", 4),
        (Self::Add, "+", 5),
        (Self::Subtract, "-", 5),
        (Self::Multiply, "*", 6),
        (Self::Divide, "/", 6),
        (Self::Quotient, "div", 6),
        (Self::Remainder, "mod", 6),
        (Self::BitOr, "||", 7),
        (Self::BitAnd, "&&", 8),
        (Self::ShiftLeft, "lsh", 9),
        (Self::ShiftRight, "rsh", 9),
    ];

    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn precedence(self) -> u8 {
        Self::ALL[self as usize].2
    }
}
