//! Expressions and statements.

use num_bigint::BigInt;
use tenon_core::term::Value;

use super::{Annotations, BitField, ExprId, LabelId, ListId, ObjectId, Point, ScopeId, Span, Type};

#[derive(Clone, Debug)]
pub struct Expr {
    pub form: Form,
    pub ty: Type,
    pub span: Span,
    /// Whether it may change a variable or call a function.
    pub effects: bool,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A place: an object.
    Object(ObjectId),
    /// A place: an object that is initialised here.
    Literal(ObjectId),
    /// A place: what a pointer points to.
    Deref(ExprId),
    /// A place: a member of a place, by its offset.
    Member(ExprId, u64, Option<BitField>),
    /// A place: an element of a place that is an array.
    Index(ExprId, ExprId),
    Constant(Value),
    Load(ExprId),
    Address(ExprId),
    Convert(ExprId),
    Negate(ExprId),
    Complement(ExprId),
    Not(ExprId),
    /// The operands have one type, but in shifts and where a pointer on the left is moved.
    Binary(Operator, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    /// The value is that of the last.
    Sequence(Vec<ExprId>),
    Assign(ExprId, ExprId),
    Update(Update),
    /// A pointer to a function, and the arguments.
    Call(ExprId, Vec<ExprId>),
    Statements(ListId),
    /// The size of an array of variable length.
    SizeOf(ObjectId),
}

/// A compound assignment, an increment or a decrement.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub target: ExprId,
    pub operator: Operator,
    pub operand: ExprId,
    /// The type that the operation is done in.
    pub working: Type,
    pub yields_old: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    pub fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Expression(ExprId),
    Declare(ObjectId),
    Block(ScopeId, ListId),
    If(ExprId, ListId, ListId),
    /// Jumps to the label of the first range that holds the value, or else to the last label.
    Switch(ExprId, Vec<(BigInt, BigInt, LabelId)>, LabelId, Point),
    Label(LabelId),
    /// The label at the head of a loop, with the loop's annotations.
    Head(LabelId, Annotations),
    Goto(LabelId, Point),
    Annotated(Annotations),
}
