//! The queue of an object. A message that finds it full fails a check, and is lost.

use num_traits::ToPrimitive;
use tenon_core::program::{Clause, Data, Kind, Statement};
use tenon_core::source::Place;
use tenon_core::term::{Sort, Term, Terms, Type, Value, Var};

use super::member::Member;
use super::software::Software;
use crate::document::Machine;
use crate::elaborate::definitions::constant;
use crate::elaborate::names::Names;
use crate::elaborate::network::{IGNORED, UNEXPECTED, is_next};
use crate::elaborate::output::Output;

const DEFAULT_LENGTH: usize = 4;
const MAX_LENGTH: usize = 256;

/// A send that ends in a queue.
pub struct Arrival {
    pub is_made: Term,
    /// The position of its message among those that the object receives.
    pub message: usize,
    pub values: Vec<Term>,
}

/// Gives the object `member` its queue, which gets `arrivals` in that order.
pub fn add(
    out: &mut Output,
    (member, software): (&mut Member, &Software),
    machine: &Machine,
    arrivals: &[Arrival],
    names: &Names,
    place: &Place,
) {
    let (length, terms) = (length(out, machine, names, &place.child("queue")), out.terms());
    // A slot holds the number of its message, from 1, and then the fields of all kinds of message.
    let width = (member.receives.len() + 1).next_power_of_two().ilog2();
    let fields: Vec<_> = member
        .receives
        .iter()
        .enumerate()
        .flat_map(|(at, it)| it.1.iter().enumerate().map(move |field| (at, it.0, field)))
        .collect();
    let types = [Type::Any(Sort::Bits(width))]
        .into_iter()
        .chain(fields.iter().map(|it| it.2.1.1.unbounded()));
    let slot = |terms: &mut Terms| -> Vec<Var> {
        types.clone().map(|ty| terms.declare("queued", ty)).collect()
    };
    let slots: Vec<_> = (0..length).map(|_| slot(terms)).collect();
    let mut queue: Vec<Vec<_>> =
        slots.iter().map(|it| it.iter().map(|&var| terms.var(var)).collect()).collect();
    let empty: Vec<_> = queue[0].iter().map(|&it| terms.zero(terms.sort(it))).collect();

    let mut head = vec![];
    for (at, name) in member.receives.keys().enumerate() {
        let number = terms.bits(width, at + 1);
        head.push((software.variables[&is_next(name)], terms.equal(queue[0][0], number)));
    }
    let carriers = fields
        .iter()
        .map(|(_, message, (_, field))| software.variables[&format!("{message}.{}", field.0)]);
    head.extend(carriers.zip(queue[0][1..].iter().copied()));

    let fires = |terms: &mut Terms, port: &str| {
        software.fires.get(port).map_or(Term::FALSE, |&it| terms.var(it))
    };
    let takers = member.receives.keys().map(String::as_str).chain([IGNORED, UNEXPECTED]);
    let takers: Vec<_> = takers.map(|it| fires(terms, it)).collect();
    let takes = terms.any(takers);
    queue = (0..length)
        .map(|at| choose(terms, takes, queue.get(at + 1).unwrap_or(&empty), &queue[at]))
        .collect();
    let mut overflows = Term::FALSE;
    for arrival in arrivals {
        let own = fields
            .iter()
            .zip(&empty[1..])
            .map(|(it, &zero)| if it.0 == arrival.message { arrival.values[it.2.0] } else { zero });
        let new: Vec<_> = [terms.bits(width, arrival.message + 1)].into_iter().chain(own).collect();
        let mut waits = arrival.is_made;
        for slot in &mut queue {
            let is_free = terms.equal(slot[0], empty[0]);
            let fills = terms.and(waits, is_free);
            (*slot, waits) =
                (choose(terms, fills, &new, slot), terms.ite(is_free, Term::FALSE, waits));
        }
        overflows = terms.or(overflows, waits);
    }

    let (overflowed, shown) = (
        terms.declare("overflow", Type::BOOL),
        terms.declare("queue", Type::Any(Sort::Bits(width))),
    );
    let moves = slots
        .iter()
        .flatten()
        .copied()
        .zip(queue.into_iter().flatten())
        .chain([(overflowed, overflows)])
        .collect();
    head.push((shown, terms.var(slots[0][0])));
    let members = ["(none)".to_owned()]
        .into_iter()
        .chain(member.receives.keys().cloned())
        .zip((0usize..).map(Into::into));
    let next = terms.var(shown);
    let next = Data::Enum(
        terms.to_int(next, false),
        tenon_core::program::Enumeration { members: members.collect() }.into(),
    );
    let [fits, is_expected] =
        [terms.var(overflowed), fires(terms, UNEXPECTED)].map(|it| terms.not(it));
    let text = format!("the queue never holds more than {length} messages");
    member.checks.push(Clause::new(Kind::Runtime, "queue", text, place.child("queue"), fits));
    let clause = Clause::new(
        Kind::Runtime,
        "cannot-happen",
        "no message comes where it cannot happen",
        place.child("receives"),
        is_expected,
    );
    member.checks.push(Clause {
        parts: [vec![("the message".to_owned(), next)], member.shown.clone()].concat(),
        ..clause
    });
    if let Some(real) = &mut member.real {
        real.settle.push(Statement::Assign(head));
        real.advance.push(Statement::Assign(moves));
    }
}

fn length(out: &mut Output, machine: &Machine, names: &Names, place: &Place) -> usize {
    let Some(Some(stated)) =
        (!machine.queue.trim().is_empty()).then(|| constant(out, names, &machine.queue, place))
    else {
        return DEFAULT_LENGTH;
    };
    let number = stated
        .leaves()
        .first()
        .and_then(|&it| out.terms().value(it).and_then(Value::signed)?.to_usize());
    number.filter(|it| (1..=MAX_LENGTH).contains(it)).unwrap_or_else(|| {
        out.error(place, format!("a queue holds from 1 to {MAX_LENGTH} messages"));
        DEFAULT_LENGTH
    })
}

fn choose(terms: &mut Terms, condition: Term, then: &[Term], otherwise: &[Term]) -> Vec<Term> {
    then.iter()
        .zip(otherwise)
        .map(|(&then, &otherwise)| terms.ite(condition, then, otherwise))
        .collect()
}
