//! What a BIP package says, whichever dialect or drawing it came from. Names are not resolved.

use std::sync::Arc;

use num_bigint::BigInt;
use tenon_core::program::{Enumeration, Named, ProcedureId};
use tenon_core::term::{Term, Var};

/// Where something was written: a number that only the maker of the tree can turn into a position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site(pub usize);

/// In a drawing, `send m(x)` is a call of this followed by `m`.
pub const SEND: &str = "send ";

/// A name, which may have dots in it.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// Such as `fork` or `left.take`.
    pub text: String,
    /// Where it is.
    pub site: Site,
}

/// A package of BIP2, or a model of BIP1.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// Its name.
    pub name: Name,
    /// The packages whose declarations it sees.
    pub uses: Vec<Name>,
    /// What it declares, in any order.
    pub declarations: Vec<Declaration>,
    /// The system, where the package names one.
    pub root: Option<Instance>,
}

/// A member of a package.
#[derive(Clone, Debug)]
pub enum Declaration {
    /// A named value.
    Constant(Variable),
    /// A type of the host language.
    DataType(Name),
    /// A function or an operator of the host language.
    Function(Function),
    /// A port type, with its fields.
    Port(Name, Vec<Variable>),
    /// An atom type.
    Atom(Atom),
    /// A connector type.
    Connector(Connector),
    /// A compound type.
    Compound(Compound),
}

/// A variable, a constant, a parameter or a field.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// Its name; a function's parameter may have an empty one.
    pub name: Name,
    /// Its type.
    pub ty: Name,
    /// Its first value.
    pub value: Option<Expr>,
    /// Whether it is marked `const`.
    pub constant: bool,
    /// Whether the priorities of compounds may read it.
    pub exported: bool,
    /// Whether it is marked `extern`, as BIP1 allows.
    pub external: bool,
    /// For an integer of a drawn machine, the least and greatest value that it claims to have.
    pub range: Option<Box<[Expr; 2]>>,
    /// For such an integer, the names by which traces show it.
    pub members: Option<Arc<Enumeration>>,
}

/// A function without a body.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name, or the symbol of an operator.
    pub name: Name,
    /// The type of its result, if it has one.
    pub result: Option<Name>,
    /// What it takes.
    pub parameters: Vec<Variable>,
}

/// A Petri net with data and ports.
#[derive(Clone, Debug, Default)]
pub struct Atom {
    /// Its name.
    pub name: Name,
    /// What each instance fixes.
    pub parameters: Vec<Variable>,
    /// Its variables.
    pub data: Vec<Variable>,
    /// Its ports.
    pub ports: Vec<Port>,
    /// Its places.
    pub places: Vec<Name>,
    /// The transition that starts it, which has only `to` and `action`.
    pub initial: Transition,
    /// The others.
    pub transitions: Vec<Transition>,
    /// Among its ports; no side lists ports.
    pub priorities: Vec<Priority>,
    /// What it claims.
    pub invariants: Vec<Invariant>,
    /// The called components that each instance owns.
    pub called: Vec<Called>,
}

/// A called component, which is in the program already.
#[derive(Clone, Debug)]
pub struct Called {
    /// The name of the instance.
    pub name: Name,
    /// The variables that last between calls.
    pub state: Vec<Var>,
    /// The state as traces show it.
    pub shown: Vec<Named>,
    /// Sets up the state.
    pub initialise: Option<ProcedureId>,
    /// What an action can ask of it.
    pub operations: Vec<Callee>,
}

/// An operation of a called component.
#[derive(Clone, Debug)]
pub struct Callee {
    /// Its name.
    pub name: String,
    /// What runs.
    pub procedure: ProcedureId,
    /// The scalars of its inputs.
    pub inputs: Vec<Var>,
    /// That they are of their declared types.
    pub admits: Term,
    /// The scalars of its outputs.
    pub outputs: Vec<Var>,
    /// The state that it may change.
    pub changes: Vec<Var>,
}

/// A port of an atom, or the port that a connector exports.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name.
    pub name: Name,
    /// Its port type.
    pub ty: Name,
    /// The variable behind each field.
    pub data: Vec<Name>,
    /// Its name outside, if it is exported. Ports with the same one are merged.
    pub export: Option<Name>,
}

/// A transition of an atom.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// Where it is.
    pub site: Site,
    /// Its port, unless it is internal.
    pub port: Option<Name>,
    /// The places that it unmarks.
    pub from: Vec<Name>,
    /// The places that it marks.
    pub to: Vec<Name>,
    /// When it may fire.
    pub guard: Option<Expr>,
    /// What it does.
    pub action: Vec<Statement>,
}

/// A claim about an atom.
#[derive(Clone, Debug)]
pub struct Invariant {
    /// Its name.
    pub name: Name,
    /// It applies while all of these are marked.
    pub places: Vec<Name>,
    /// What must hold.
    pub condition: Expr,
}

/// A rule that `low` yields to `high`.
#[derive(Clone, Debug)]
pub struct Priority {
    /// Its name.
    pub name: Name,
    /// What yields; `None` is all that `high` does not name.
    pub low: Option<Side>,
    /// What goes first; `None` is all that `low` does not name.
    pub high: Option<Side>,
    /// When it applies.
    pub guard: Option<Expr>,
}

/// One side of a priority.
#[derive(Clone, Debug)]
pub struct Side {
    /// A port of an atom, or a connector of a compound.
    pub name: Name,
    /// The ports of one interaction of the connector; with none, all its interactions.
    pub ports: Vec<Name>,
}

/// A way to join ports.
#[derive(Clone, Debug, Default)]
pub struct Connector {
    /// Its name.
    pub name: Name,
    /// The ports that it joins, each with its port type.
    pub ports: Vec<Variable>,
    /// Variables that last from `up` to `down`.
    pub data: Vec<Variable>,
    /// The port that it offers to other connectors.
    pub export: Option<Port>,
    /// Its interactions: some of these with a trigger among them, or all of them.
    pub define: Vec<Pattern>,
    /// The guards and transfers of interactions.
    pub interactions: Vec<Interaction>,
    /// What a drawn connector does in every other interaction. Each conjunct of the guard and each
    /// statement applies where all the ports that it names take part.
    pub common: Option<Interaction>,
}

/// One term of a `define`.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Whether it can go ahead without its neighbours.
    pub trigger: bool,
    /// What it stands for.
    pub ports: Ports,
}

/// What a [`Pattern`] stands for.
#[derive(Clone, Debug)]
pub enum Ports {
    /// A port.
    One(Name),
    /// Terms in brackets.
    Group(Vec<Pattern>),
}

/// What a connector does with exactly one set of its ports.
#[derive(Clone, Debug)]
pub struct Interaction {
    /// Where it is.
    pub site: Site,
    /// The ports.
    pub ports: Vec<Name>,
    /// When it may fire.
    pub guard: Option<Expr>,
    /// Sets the connector's variables.
    pub up: Vec<Statement>,
    /// Sets the data of the ports.
    pub down: Vec<Statement>,
}

/// Components and the connectors between them.
#[derive(Clone, Debug, Default)]
pub struct Compound {
    /// Its name.
    pub name: Name,
    /// What each instance fixes.
    pub parameters: Vec<Variable>,
    /// Its atoms and compounds.
    pub components: Vec<Instance>,
    /// Its connectors.
    pub connectors: Vec<Link>,
    /// Among its connectors.
    pub priorities: Vec<Priority>,
    /// The ports that it exports.
    pub ports: Vec<Export>,
    /// The variables that it exports, each from one source.
    pub data: Vec<Export>,
}

/// An instance of an atom type or a compound type.
#[derive(Clone, Debug)]
pub struct Instance {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Name,
    /// The values of the type's parameters.
    pub arguments: Vec<Expr>,
}

/// An instance of a connector type.
#[derive(Clone, Debug)]
pub struct Link {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Name,
    /// What it joins, such as `fork.take`.
    pub ports: Vec<Name>,
}

/// Something inside a compound that can be seen from outside.
#[derive(Clone, Debug)]
pub struct Export {
    /// Its name outside.
    pub name: Name,
    /// What it stands for, such as `fork.take`.
    pub sources: Vec<Name>,
}

/// A step of an action.
#[derive(Clone, Debug)]
pub enum Statement {
    /// Sets a variable.
    Assign(Name, Expr),
    /// Evaluates an expression, for the calls in it.
    Evaluate(Expr),
    /// Runs the first arm whose condition holds, or else the last statements.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
}

/// An expression.
#[derive(Clone, Debug)]
pub enum Expr {
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(BigInt),
    /// A float.
    Float(f64),
    /// A string, as it stands between its quotes.
    Text(String),
    /// A variable, a constant or a field of a port.
    Name(Name),
    /// A call.
    Call(Name, Vec<Expr>),
    /// One of `-`, `+`, `!` and `~`, with its operand.
    Prefix(Operator, Box<Expr>),
    /// Operators of one precedence, which are applied from left to right.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
}

/// An operator of C.
#[derive(Clone, Copy, Debug)]
pub struct Operator {
    /// Such as `<=`.
    pub symbol: &'static str,
    /// Where it is.
    pub site: Site,
}

impl Declaration {
    /// The name that it declares.
    pub fn name(&self) -> &Name {
        match self {
            Self::Constant(Variable { name, .. })
            | Self::DataType(name)
            | Self::Function(Function { name, .. })
            | Self::Port(name, _)
            | Self::Atom(Atom { name, .. })
            | Self::Connector(Connector { name, .. })
            | Self::Compound(Compound { name, .. }) => name,
        }
    }
}

impl Expr {
    /// The conjunction of `conjuncts`, with its operators at `site`.
    pub fn all(conjuncts: impl IntoIterator<Item = Self>, site: Site) -> Self {
        let mut conjuncts = conjuncts.into_iter();
        let first = conjuncts.next().unwrap_or(Self::Bool(true));
        let rest: Vec<_> = conjuncts.map(|it| (Operator { symbol: "&&", site }, it)).collect();
        if rest.is_empty() { first } else { Self::Chain(Box::new(first), rest) }
    }

    /// What its outermost `&&` join, or else itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Chain(first, rest) if rest.iter().all(|it| it.0.symbol == "&&") => {
                [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).collect()
            }
            _ => vec![self],
        }
    }
}
