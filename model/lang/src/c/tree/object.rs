//! Variables and functions, with their definitions and annotations.

use std::ops::Range;

use indexmap::IndexMap;
use num_bigint::BigInt;
use tenon_core::source::Diagnostic;
use tenon_core::term::Op;

use super::{ExprId, ListId, ObjectId, STATIC, ScopeId, Span, Spot, Type, Types};
use crate::c::text::Clause;

/// A variable, a literal or a function.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    /// The scope that an automatic variable lives in.
    pub scope: ScopeId,
    pub linkage: Linkage,
    pub definition: Definition,
    /// The expressions in its definition.
    pub expressions: Range<ExprId>,
    /// A function's ACSL contract, over the parameters of the declaration that bears it.
    pub contract: Option<Contract>,
    /// A function's parameters, each with its type before arrays became pointers.
    pub parameters: Vec<(ObjectId, Type)>,
    /// Whether a function's body has annotations that must be checked.
    pub makes_claims: bool,
    pub noreturn: bool,
    pub weak: bool,
}

impl Object {
    /// A static object that has no definition yet.
    pub fn new(name: &str, ty: Type, span: Span) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            span,
            scope: STATIC,
            linkage: Linkage::None,
            definition: Definition::None,
            expressions: 0..0,
            contract: None,
            parameters: vec![],
            makes_claims: false,
            noreturn: false,
            weak: false,
        }
    }

    pub fn has_body(&self, types: &Types) -> bool {
        let refused = matches!(self.definition, Definition::Refused(_));
        types.is_function(self.ty)
            && (refused || self.function().is_some_and(|it| it.body.is_some()))
    }

    /// The text of a string literal.
    pub fn text(&self) -> Option<&str> {
        self.name.strip_prefix('"')?.strip_suffix('"')
    }

    pub fn function(&self) -> Option<&Function> {
        if let Definition::Function(function) = &self.definition { Some(function) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    None,
    Internal,
    External,
    Library,
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// A variable with any value, or a function without a body.
    None,
    /// A variable that holds these parts, and zeros elsewhere.
    Value(Vec<Part>),
    /// An array with this many elements, of any value.
    Sized(ExprId),
    Function(Function),
    Builtin(Builtin),
    /// A definition that uses what is not supported, which is a fault once it is needed.
    Refused(Diagnostic),
}

/// A function whose meaning is not written in C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// Checks its argument, and ends the run if that is false.
    Assert,
    /// Checks its argument, and goes on.
    Check,
    Assume,
    /// Fails an assertion.
    Fail,
    /// Checks what a function of the library needs.
    Require,
    Halt,
    /// Returns any value, and does nothing else.
    Arbitrary,
    Float(Op),
    /// How far the first pointer lies after the second; as far as can be if in another object.
    Distance,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<ObjectId>,
    pub result: Option<ObjectId>,
    /// The scope of the parameters.
    pub scope: ScopeId,
    /// None for a declaration that bears a contract.
    pub body: Option<ListId>,
    /// The annotations in its body.
    pub annotations: Vec<Annotations>,
}

/// A part of an initialiser.
#[derive(Clone, Debug)]
pub struct Part {
    pub spot: Spot,
    pub value: ExprId,
}

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Symbol {
    /// With the type that this declaration gives it.
    Object(ObjectId, Type),
    Type(Type),
    Enumerator(BigInt, Type),
}

/// ACSL clauses, with what their names stood for where they were written.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    pub clauses: Vec<Clause>,
    pub names: IndexMap<String, Symbol>,
}

impl Annotations {
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.names
            .values()
            .filter_map(|it| if let Symbol::Object(id, _) = it { Some(*id) } else { None })
    }
}

#[derive(Clone, Debug)]
pub struct Contract {
    pub annotations: Annotations,
    /// The names that it has for the parameters.
    pub parameters: Vec<String>,
}
