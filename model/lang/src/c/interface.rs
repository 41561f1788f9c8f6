//! C as a design sees it: names and shapes, with no pointers and no byte layout.

use std::sync::Arc;

use num_bigint::BigInt;
use tenon_core::program::{Data, Enumeration, ProcedureId};
use tenon_core::source::Position;
use tenon_core::term::{Precision, Term, Terms, Value, Var};

/// The values of a C type. [`Data`] of this shape has Boolean, integer and float leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `_Bool`.
    Bool,
    /// An integer type or a bit-field.
    Integer {
        /// Its least value.
        min: BigInt,
        /// Its greatest value.
        max: BigInt,
    },
    /// An enumerated type. C lets it hold any value of its integer type.
    Enum {
        /// Its members.
        names: Arc<Enumeration>,
        /// The least value of its integer type.
        min: BigInt,
        /// The greatest value of its integer type.
        max: BigInt,
    },
    /// `float` or `double`.
    Float(Precision),
    /// An array and its length.
    Array(Box<Shape>, usize),
    /// A struct or a union, without the members that have no shape.
    Record(Vec<(String, Shape)>),
}

/// A function that has a body.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Where it is defined.
    pub position: Position,
    /// Whether it is `static`.
    pub private: bool,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// What it returns; none for `void`, and for a type without a shape.
    pub result: Option<Shape>,
    /// The clauses of its ACSL contract, in order.
    pub contract: Vec<Annotation>,
}

/// A parameter of a [`Function`].
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its values, or those of what it points to: `int *p` is an integer and `int a[4]` an array.
    /// None if it cannot be a port, like a pointer to a pointer.
    pub shape: Option<Shape>,
    /// How it is passed.
    pub passing: Passing,
}

/// How an argument reaches a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As a copy: an input.
    Value,
    /// Through a pointer to `const`: an input.
    ConstPointer,
    /// Through a pointer that the function may write: an output, or both.
    Pointer,
}

/// One clause of an ACSL contract, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    /// `requires`, `ensures`, `assigns`, `assumes`, `complete`, `disjoint`, or one that is refused.
    pub keyword: String,
    /// The behavior that it belongs to; empty outside any.
    pub behavior: String,
    /// Its label, as in `ensures label: ...`; empty without one.
    pub label: String,
    /// What follows the keyword and the label, with macros expanded and without the `;`.
    pub text: String,
    /// Where the keyword is.
    pub position: Position,
}

/// A variable at file scope whose type has a shape.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name.
    pub name: String,
    /// Its values.
    pub shape: Shape,
    /// Whether it is `const`.
    pub constant: bool,
    /// Where it is declared.
    pub position: Position,
}

/// An enumerator, or a macro that stands for a number.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its name.
    pub name: String,
    /// A [`Value::Int`] or a [`Value::Float`].
    pub value: Value,
    /// For an enumerator, its enumeration.
    pub enumeration: Option<Arc<Enumeration>>,
}

/// A function to lower as an operation.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// Its name.
    pub function: String,
    /// Pointer parameters that point to arrays, with their lengths. Any other points to as many
    /// elements as its declarator says, or else to one value.
    pub lengths: Vec<(String, usize)>,
    /// The pointer parameters that are inputs as well as outputs.
    pub in_out: Vec<String>,
}

/// A copy of a source in a program, with variables of its own.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Runs the static initialisers.
    pub initialise: ProcedureId,
    /// All that lasts between calls: the mutable globals and static locals.
    pub state: Vec<Var>,
    /// The globals that have a shape of at most 65,536 scalars, in the order of declaration.
    pub globals: Vec<LoweredGlobal>,
    /// One for each [`Entry`], in order.
    pub entries: Vec<Wrapper>,
}

/// A [`Global`] in a program.
#[derive(Clone, Debug)]
pub struct LoweredGlobal {
    /// Its declaration.
    pub global: Global,
    /// Its current value.
    pub data: Data,
    /// The part of [`Lowered::state`] that holds it; empty for a `const`.
    pub vars: Vec<Var>,
}

/// Calls a C function on ports.
#[derive(Clone, Debug)]
pub struct Wrapper {
    /// Reads the input ports, calls the function and sets the output ports; it leaves pure inputs
    /// as they were. It is named like the function, and its specification is the caller's to fill.
    pub procedure: ProcedureId,
    /// One for each parameter, in order, and then `result` unless the function is `void`.
    pub ports: Vec<Port>,
    /// Whether the function, or one that it may call, states a cost.
    pub has_cost: bool,
}

/// The direction of a [`Port`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Set before the call.
    Input,
    /// Read after the call; what the function leaves unwritten is arbitrary.
    Output,
    /// Set before the call and read after it.
    InOut,
}

/// An input or output of a [`Wrapper`].
#[derive(Clone, Debug)]
pub struct Port {
    /// The parameter's name, or `result`.
    pub name: String,
    /// Which way it goes.
    pub direction: Direction,
    /// Its values.
    pub shape: Shape,
    /// Its current value.
    pub data: Data,
    /// One for each leaf of `data`. A havoc of them gives the port any value of its shape.
    pub vars: Vec<Var>,
}

impl Port {
    /// The assignments that give the port `value`, which has its shape. Integers wrap to fit.
    pub fn set(&self, terms: &mut Terms, value: &Data) -> Vec<(Var, Term)> {
        value.assigned_to(terms, &self.vars)
    }
}
