//! The behaviour that the tables of a bridge stand for.

use num_bigint::BigInt;
use tenon_core::program::{Builder, Clause, Kind, Statement};
use tenon_core::source::Place;
use tenon_core::term::{Term, Terms, Type, Value, Var};
use tenon_lang::contract::occurs;

use super::member::{Conduct, Member, Turn, any_of, width_of};
use crate::document::{Bridge, Interrupt, Table, Trigger};
use crate::elaborate::definitions::{constant, type_of};
use crate::elaborate::names::Names;
use crate::elaborate::output::Output;
use crate::elaborate::types::Ty;

/// What is known of a bridge before it is wired.
pub struct Tables {
    /// For each register, its variables and its type.
    registers: Vec<(Vec<Var>, Ty)>,
    /// The priority of each interrupt.
    priorities: Vec<BigInt>,
}

/// Gives `member` the pins of `bridge`, whose tables are at `place`.
pub fn pins(
    out: &mut Output,
    member: &mut Member,
    bridge: &Bridge,
    names: &Names,
    place: &Place,
) -> Tables {
    let (mut tables, mut real) =
        (Tables { registers: vec![], priorities: vec![] }, Conduct::default());
    for (name, row) in &bridge.interrupts {
        let place = place.child("interrupts").child(name);
        out.check_name(name, &place);
        for (key, pin) in [("source", &row.source), ("mask", &row.mask), ("until", &row.until)] {
            if key == "source" || !pin.trim().is_empty() {
                out.check_name(pin.trim(), &place.child(key));
            }
        }
        let stated = (!row.priority.trim().is_empty())
            .then(|| constant(out, names, &row.priority, &place.child("priority")));
        let number = stated
            .as_ref()
            .map(|it| out.terms().value(*it.as_ref()?.leaves().first()?).and_then(Value::signed));
        if matches!((&stated, &number), (Some(Some(_)), Some(None))) {
            out.error(&place.child("priority"), "a priority is an integer");
        }
        tables.priorities.push(number.flatten().unwrap_or_default());
        let asking =
            [&row.source, &row.mask].map(|it| it.trim()).into_iter().filter(|it| !it.is_empty());
        member.inputs.extend(asking.map(|it| (it.to_owned(), Ty::Bool)));
        send_alone(out, member, name, vec![]);
    }
    member.receives = bridge.returns().into_iter().map(|it| (it.to_owned(), vec![])).collect();
    for (key, table) in [("to_hardware", &bridge.to_hardware), ("to_software", &bridge.to_software)]
    {
        for (name, row) in table {
            let (place, from) = (place.child(key).child(name), row.from.trim());
            out.check_name(name, &place);
            out.check_name(from, &place.child("from"));
            let stated = (!row.ty.trim().is_empty())
                .then(|| type_of(out, names, &row.ty, &place.child("type")));
            let ty = stated.flatten().unwrap_or(Ty::Bool);
            if ty != Ty::Bool && width_of(&ty).is_none() {
                out.error(
                    &place.child("type"),
                    "a register is a `bool`, a sized integer, or a range such as `0..15`",
                );
            }
            let read = if ty == Ty::Bool { Ty::Bool } else { Ty::Int };
            if *member.inputs.entry(from.to_owned()).or_insert(read.clone()) != read {
                out.error(
                    &place.child("from"),
                    format!("`{from}` is used both as a condition and as a number"),
                );
            }
            let (vars, value) = any_of(out.terms(), &format!("{}.{name}", member.name), &ty);
            let copies = member.observe(out.terms(), name, &value);
            member.free.settle.extend(copies.iter().map(|it| Statement::Havoc(it.0)));
            real.settle.push(Statement::Assign(copies));
            member.outputs.insert(name.clone(), (ty.clone(), member.fields[name].clone()));
            tables.registers.push((vars, ty));
        }
    }
    let mut seen = Table::new();
    let all = bridge.inputs().into_iter().chain(bridge.returns()).chain(
        bridge.interrupts.keys().chain(bridge.registers().map(|it| it.0)).map(String::as_str),
    );
    for name in all.filter(|it| seen.insert(it.to_string(), ()).is_some()) {
        out.error(place, format!("`{name}` is the name of two pins"));
    }
    member.real = Some(real);
    tables
}

/// Declares a message that `member` sends in a turn of its own, with any values in its `fields`.
pub fn send_alone(out: &mut Output, member: &mut Member, name: &str, fields: Vec<(String, Ty)>) {
    let message = member.declare_message(out.terms(), name, fields);
    let (at, mut body) = (member.sites.len(), Builder::default());
    member.sites.push((out.terms().var(message.is_sent), at));
    body.assign(message.is_sent, Term::TRUE);
    for (field, ty, var) in &message.fields {
        let (vars, value) = any_of(out.terms(), &format!("{}.{name}.{field}", member.name), ty);
        vars.into_iter().for_each(|it| body.push(Statement::Havoc(it)));
        body.push(Statement::Assign(value.assigned_to(out.terms(), &[*var])));
    }
    let may = out.terms().declare("may send", Type::BOOL);
    member.free.settle.push(Statement::Havoc(may));
    let turn =
        Turn { enabled: out.terms().var(may), run: out.procedure(name, body), message: Some(at) };
    member.free.turns.push(turn);
}

/// Completes the behaviour of `member`, whose inputs and received messages are now among its fields.
pub fn behave(
    out: &mut Output,
    member: &mut Member,
    bridge: &Bridge,
    tables: &Tables,
    place: &Place,
) {
    let (terms, mut moves) = (out.terms(), vec![]);
    for ((name, row), (vars, ty)) in bridge.registers().zip(&tables.registers) {
        let Some(value) = member.fields.get(row.from.trim()) else { continue };
        moves.extend(value.assigned_to(terms, vars));
        let (fits, text) = (
            ty.claim(terms, value),
            format!("`{}` fits `{name}`, which is in {ty}", row.from.trim()),
        );
        let clause = Clause::new(Kind::Range, format!("range:{name}"), text, place.clone(), fits);
        member.checks.extend(
            (fits != Term::TRUE)
                .then(|| Clause { parts: vec![(row.from.clone(), value.clone())], ..clause }),
        );
    }
    let read = |name: &str| member.fields.get(name.trim()).and_then(occurs).unwrap_or(Term::FALSE);
    let rows: Vec<_> = bridge.interrupts.iter().map(|(name, row)| (row, read(name))).collect();
    let mut is_busy = Term::FALSE;
    for message in bridge.returns() {
        let starts =
            terms.any(rows.iter().filter(|it| it.0.until.trim() == message).map(|it| it.1));
        let runs = register(terms, &mut moves, "runs", |terms, runs| {
            let goes_on = terms.ite(read(message), Term::FALSE, runs);
            terms.or(starts, goes_on)
        });
        is_busy = terms.or(is_busy, runs);
    }
    let asks: Vec<_> = rows
        .iter()
        .map(|&(row, sent)| {
            asks(terms, &mut moves, row, [read(&row.source), read(&row.mask), sent])
        })
        .collect();
    let mut levels = tables.priorities.clone();
    levels.sort_by(|a, b| b.cmp(a));
    levels.dedup();
    let mut turns = member.free.turns.clone();
    for level in levels {
        let equals: Vec<_> = (0..rows.len()).filter(|&it| tables.priorities[it] == level).collect();
        let pairs: Vec<_> = equals.iter().map(|&it| (asks[it], rows[it].1)).collect();
        for (&at, is_next) in equals.iter().zip(in_turn(terms, &mut moves, &pairs)) {
            turns[at].enabled = terms.ite(is_busy, Term::FALSE, is_next);
        }
        is_busy = terms.any(pairs.iter().map(|it| it.0).chain([is_busy]));
    }
    if let Some(real) = &mut member.real {
        (real.turns, real.advance) = (turns, vec![Statement::Assign(moves)]);
    }
}

/// Whether an interrupt asks to be sent. An edge in the step that sends it is served by that message.
fn asks(
    terms: &mut Terms,
    moves: &mut Vec<(Var, Term)>,
    row: &Interrupt,
    [source, mask, sent]: [Term; 3],
) -> Term {
    let low = terms.not(source);
    let wants = match row.trigger {
        Trigger::High => source,
        Trigger::Low => low,
        Trigger::Rising | Trigger::Falling => {
            let was = register(terms, moves, "was", |_, _| source);
            let (if_was, otherwise) = if row.trigger == Trigger::Rising {
                (Term::FALSE, source)
            } else {
                (low, Term::FALSE)
            };
            let edge = terms.ite(was, if_was, otherwise);
            register(terms, moves, "pending", |terms, pending| {
                let waits = terms.or(pending, edge);
                terms.ite(sent, Term::FALSE, waits)
            })
        }
    };
    terms.ite(mask, Term::FALSE, wants)
}

/// For pairs of whether one asks and whether it is sent: whether each is the first that asks after
/// the one that was last sent.
fn in_turn(terms: &mut Terms, moves: &mut Vec<(Var, Term)>, rows: &[(Term, Term)]) -> Vec<Term> {
    let any_sent = terms.any(rows.iter().map(|it| it.1));
    let (mut earlier_sent, mut later) = (Term::FALSE, vec![Term::FALSE]);
    for pair in rows.windows(2) {
        earlier_sent = terms.or(earlier_sent, pair[0].1);
        let is_later =
            register(terms, moves, "later", |terms, it| terms.ite(any_sent, earlier_sent, it));
        later.push(terms.and(is_later, pair[1].0));
    }
    let (any_later, mut is_taken) = (terms.any(later.clone()), Term::FALSE);
    let first = |(row, later): (&(Term, Term), Term)| {
        let competes = terms.ite(any_later, later, row.0);
        let is_first = terms.ite(is_taken, Term::FALSE, competes);
        is_taken = terms.or(is_taken, competes);
        is_first
    };
    rows.iter().zip(later).map(first).collect()
}

fn register(
    terms: &mut Terms,
    moves: &mut Vec<(Var, Term)>,
    name: &str,
    next: impl FnOnce(&mut Terms, Term) -> Term,
) -> Term {
    let var = terms.declare(name, Type::BOOL);
    let now = terms.var(var);
    moves.push((var, next(terms, now)));
    now
}

/// The type that an input without a wire has: that of the first register which reads it.
pub fn free_type(bridge: &Bridge, tables: &Tables, input: &str) -> Option<Ty> {
    let mut rows = bridge.registers().zip(&tables.registers);
    rows.find(|it| it.0.1.from.trim() == input).map(|it| it.1.1.clone())
}
