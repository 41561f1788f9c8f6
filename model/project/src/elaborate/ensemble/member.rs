//! What hardware, software and bridges have in common: pins, and a share in each phase of a step.

use tenon_core::program::{Clause, Data, Named, ProcedureId, Statement};
use tenon_core::temporal::Demand;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Var};
use tenon_lang::contract::event;

use crate::document::{Lane, Table};
use crate::elaborate::types::Ty;

/// An instance that is no system.
pub struct Member {
    /// Its position in the layout.
    pub node: usize,
    /// Its path or, for the root, its design.
    pub name: String,
    /// Goes before the names of its checks.
    pub prefix: String,
    pub lane: Lane,
    pub inputs: Table<Ty>,
    pub outputs: Table<(Ty, Data)>,
    pub sends: Table<Message>,
    /// The names and types of the fields of each message that it receives.
    pub receives: Table<Vec<(String, Ty)>>,
    /// For each input that has a wire, the member and the output at its other end.
    pub sources: Table<(usize, String)>,
    /// For each message that it receives, the members and the messages that are wired to it.
    pub senders: Table<Vec<(usize, String)>>,
    /// Its sends in the order in which a step makes them: whether each is made, and its message.
    pub sites: Vec<(Term, usize)>,
    /// What its contracts can name. All of these keep their values to the end of the step.
    pub fields: Table<Data>,
    /// What a tick shows besides.
    pub shown: Vec<Named>,
    /// The variables that are zero unless the step sets them.
    pub transient: Vec<Var>,
    /// What it does; none if it is abstract.
    pub real: Option<Conduct>,
    /// What it may do for all that others know of it.
    pub free: Conduct,
    /// What it is to be checked for in each step.
    pub checks: Vec<Clause>,
    /// What its machine claims of its data.
    pub invariants: Vec<Clause>,
    /// What its source assumes of inputs that have wires. Only its real conduct sets what these read.
    pub expects: Vec<(Clause, Demand)>,
}

/// A kind of message that a member sends.
#[derive(Clone)]
pub struct Message {
    pub is_sent: Var,
    /// The name, type and variable of each field.
    pub fields: Vec<(String, Ty, Var)>,
}

/// A member's share in each phase.
#[derive(Clone, Default)]
pub struct Conduct {
    pub setup: Vec<Statement>,
    /// Havocs and assignments that give signals their values. Each comes after those that it reads.
    pub settle: Vec<Statement>,
    /// What the scheduler may pick, apart from the actions of the network.
    pub turns: Vec<Turn>,
    /// Says which messages have been sent.
    pub announce: Vec<Statement>,
    /// Moves the state on.
    pub advance: Vec<Statement>,
}

/// Something that the scheduler may pick.
#[derive(Clone, Copy)]
pub struct Turn {
    pub enabled: Term,
    pub run: ProcedureId,
    /// The position of the only message that it sends, if it is so.
    pub message: Option<usize>,
}

impl Member {
    pub fn new(node: usize, name: String, lane: Lane) -> Self {
        let (inputs, outputs, sends, receives, sources, senders, sites) = Default::default();
        let (fields, shown, transient, real, free, checks) = Default::default();
        Self {
            node,
            name,
            prefix: String::new(),
            lane,
            inputs,
            outputs,
            sends,
            receives,
            sources,
            senders,
            sites,
            fields,
            shown,
            transient,
            real,
            free,
            checks,
            invariants: vec![],
            expects: vec![],
        }
    }

    /// Lets contracts name `value` as it is when signals have settled. Gives what sets the copy.
    pub fn observe(&mut self, terms: &mut Terms, name: &str, value: &Data) -> Vec<(Var, Term)> {
        let mut copies = vec![];
        let copy = value.map(&mut |leaf| {
            let (op, source) = match (terms.node(leaf).op, terms.node(leaf).operands()) {
                (op @ (Op::SignedToInt | Op::UnsignedToInt), &[bits]) => (Some(op), bits),
                _ => (None, leaf),
            };
            let var = terms.declare(format!("{}.{name}", self.name), Type::Any(terms.sort(source)));
            copies.push((var, source));
            let copy = terms.var(var);
            op.map_or(copy, |op| terms.apply(op, &[copy]))
        });
        self.fields.insert(name.to_owned(), copy);
        copies
    }

    /// Declares the message `name`, and lets contracts name it.
    pub fn declare_message(
        &mut self,
        terms: &mut Terms,
        name: &str,
        fields: Vec<(String, Ty)>,
    ) -> Message {
        let is_sent = terms.declare(format!("{}.{name}", self.name), Type::BOOL);
        let field = |(field, ty): (String, Ty)| {
            let var = terms.declare(format!("{}.{name}.{field}", self.name), ty.unbounded());
            (field, ty, var)
        };
        let message = Message { is_sent, fields: fields.into_iter().map(field).collect() };
        self.transient.push(is_sent);
        self.fields.insert(name.to_owned(), event(terms.var(is_sent), message.values(terms)));
        self.sends.insert(name.to_owned(), message.clone());
        message
    }
}

impl Message {
    pub fn values(&self, terms: &mut Terms) -> Vec<Named> {
        self.fields
            .iter()
            .map(|(name, ty, var)| (name.clone(), ty.zero(terms).map(&mut |_| terms.var(*var))))
            .collect()
    }
}

/// The width of `ty`, and whether it has a sign, if it is all that so many bits hold.
pub fn width_of(ty: &Ty) -> Option<(u32, bool)> {
    let (Ty::Machine((low, high)) | Ty::Range((low, high))) = ty else { return None };
    let count = high - low + 1u8;
    let (width, signed) = (count.bits() as u32 - 1, *low == -(&count >> 1u8));
    (count.magnitude().count_ones() == 1 && width > 0 && (signed || *low == 0.into()))
        .then_some((width, signed))
}

/// New variables that may take any value of `ty`, with that value. Sized integers are bit-vectors.
pub fn any_of(terms: &mut Terms, name: &str, ty: &Ty) -> (Vec<Var>, Data) {
    let Some((width, signed)) = width_of(ty) else {
        let cell = ty.declare(terms, name, Ty::claimed);
        return (cell.vars, Data::clone(&cell.data));
    };
    let var = terms.declare(name, Type::Any(Sort::Bits(width)));
    let bits = terms.var(var);
    (vec![var], Data::Scalar(terms.to_int(bits, signed)))
}
