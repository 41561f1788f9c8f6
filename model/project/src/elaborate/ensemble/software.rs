//! Machines as members: what can be seen of their state, their ports and their sends.

use rustc_hash::FxHashMap;
use tenon_core::network::{self, Part};
use tenon_core::program::{Builder, Call, Clause, Data, Kind, ProcedureId, Statement};
use tenon_core::source::Place;
use tenon_core::term::{Sort, Term, Terms, Type, Var};
use tenon_lang::contract::event;

use super::member::{Conduct, Member, Turn};
use crate::document::{Machine, Message, Table};
use crate::elaborate::definitions::type_of;
use crate::elaborate::names::Names;
use crate::elaborate::network::{Shape, is_hidden, is_sent, state_of};
use crate::elaborate::output::Output;
use crate::elaborate::types::Ty;

/// What a machine has beyond other members.
pub struct Software {
    /// The position of its part.
    pub part: usize,
    /// The part, with moves that do only what others can see.
    pub free: Part,
    /// Its variables by name, with those that the user has not declared.
    pub variables: Table<Var>,
    /// For each port, also those of messages, whether it fires.
    pub fires: Table<Var>,
    /// Sends any of its messages.
    pub send_any: ProcedureId,
    /// For each of its places and variables, the copy that keeps the value from before the action.
    pub copies: FxHashMap<Var, Term>,
}

/// Makes a member of the machine that `part`, at `position`, was lowered from. The moves of `part`
/// then say that they fire.
pub fn join(
    out: &mut Output,
    member: &mut Member,
    (position, part): (usize, &mut Part),
    (shape, machine): (&Shape<'_>, &Machine),
    names: &Names,
    place: &Place,
) -> Software {
    let terms = out.terms();
    let scalars = part
        .data
        .iter()
        .filter_map(|(name, it)| Some((name.clone(), terms.variable_of(*it.leaves().first()?)?)));
    let variables: Table<_> = scalars.collect();
    let all =
        [part.places.clone(), terms.variables_in(part.data.iter().flat_map(|it| it.1.leaves()))]
            .concat();
    part.data.retain(|it| !is_hidden(&it.0));
    let copies = observe(terms, member, part, machine);
    let sent = |name: &String| name.starts_with("(sent");
    member.transient.extend(variables.iter().filter(|it| sent(it.0)).map(|it| it.1));
    let fixed =
        machine.data.iter().filter(|it| machine.is_abstract && it.1.constant && !it.1.input);
    let fixed: Vec<_> = fixed.filter_map(|it| variables.get(it.0)).collect();
    let lasting =
        all.into_iter().filter(|it| !member.transient.contains(it) && !fixed.contains(&it));
    let one_of = if part.is_sequential() { &part.places[..] } else { &[] };
    member.free.settle.extend(lasting.filter(|it| !one_of.contains(it)).map(Statement::Havoc));
    member.free.settle.extend(mark_one(terms, one_of));
    let snapshot = copies.iter().filter_map(|(&var, &copy)| Some((terms.variable_of(copy)?, var)));
    let mut snapshot: Vec<_> = snapshot.collect();
    snapshot.sort_unstable();
    let snapshot: Vec<_> = snapshot
        .into_iter()
        .map(|(copy, var)| Statement::Assign(vec![(copy, terms.var(var))]))
        .collect();
    member.free.settle.extend(snapshot.clone());

    for (name, it) in &machine.receives {
        member
            .receives
            .insert(name.clone(), fields(out, names, it, &place.child("receives").child(name)));
    }
    let announce = sends(out, member, &variables, (shape, machine), names, place);
    member.free.announce.extend(announce.clone());
    member.real = (!machine.is_abstract).then(|| Conduct {
        settle: snapshot,
        announce,
        ..Conduct::default()
    });
    let send_any = send_any(out, member, &variables, shape);
    if machine.has_messages() {
        let may = out.terms().declare("may move", Type::BOOL);
        member.free.settle.push(Statement::Havoc(may));
        member.free.turns.push(Turn {
            enabled: out.terms().var(may),
            run: send_any,
            message: None,
        });
    }
    let mut free = Part { internal: vec![], ..part.clone() };
    free.initial.effect = free.initial.effect.filter(|_| machine.is_abstract);
    let fires = report_moves(out, member, machine, (part, &mut free), send_any);
    Software { part: position, free, variables, fires, send_any, copies }
}

/// Lets contracts and wires read the state of `part`.
fn observe(
    terms: &mut Terms,
    member: &mut Member,
    part: &Part,
    machine: &Machine,
) -> FxHashMap<Var, Term> {
    let (state, mut copies) = (state_of(terms, part), FxHashMap::default());
    for var in terms.variables_in(state.iter().flat_map(|it| it.1.leaves())) {
        let variable = terms.variable(var).clone();
        copies.insert(var, terms.fresh(variable.name, variable.ty));
    }
    let copied = |terms: &mut Terms, data: &Data| {
        data.map(&mut |leaf| terms.substitute(leaf, |_, var| copies.get(&var).copied()))
    };
    member.fields.extend(state.iter().map(|it| (it.0.clone(), copied(terms, &it.1))));
    member.shown.extend(
        network::shown(terms, part).first().map(|it| (member.name.clone(), copied(terms, &it.1))),
    );
    for (name, variable) in &machine.data {
        let Some(data) = member.fields.get(name) else { continue };
        let ty = match (data, terms.sort(data.leaves()[0])) {
            (_, Sort::Bool) => Ty::Bool,
            (_, Sort::Float(precision)) => Ty::Float(precision),
            _ => Ty::Int,
        };
        if variable.input {
            member.inputs.insert(name.clone(), ty);
        } else if variable.exported {
            member.outputs.insert(name.clone(), (ty, data.clone()));
        }
    }
    copies
}

fn fields(out: &mut Output, names: &Names, message: &Message, place: &Place) -> Vec<(String, Ty)> {
    let field = |(name, text): (&String, &String)| {
        let stated = (!text.trim().is_empty())
            .then(|| type_of(out, names, text, &place.child("fields").child(name)));
        (name.clone(), stated.flatten().unwrap_or(Ty::Int))
    };
    message.fields.iter().map(field).collect()
}

/// Declares the messages that it sends, and gives the statements that announce them. A value that
/// does not fit its field fails a check, and is sent as the least that does.
fn sends(
    out: &mut Output,
    member: &mut Member,
    variables: &Table<Var>,
    (shape, machine): (&Shape<'_>, &Machine),
    names: &Names,
    place: &Place,
) -> Vec<Statement> {
    let mut announced = vec![];
    for (name, kind) in &machine.sends {
        let place = place.child("sends").child(name);
        let fields = fields(out, names, kind, &place);
        let (message, terms) = (member.declare_message(out.terms(), name, fields), out.terms());
        let sites: Vec<_> =
            shape.sends.iter().filter(|it| it.1 == *name).map(|it| is_sent(it.0, name)).collect();
        let made: Vec<_> = sites.iter().map(|it| terms.var(variables[it])).collect();
        let any_made = terms.any(made.clone());
        announced.push((message.is_sent, any_made));
        for (field, ty, var) in &message.fields {
            let least = ty.bounds().map_or(ty.zero(terms).leaves()[0], |it| terms.int(it.0));
            let value = sites.iter().zip(&made).fold(least, |other, (site, &made)| {
                let own = terms.var(variables[&format!("{site}.{field}")]);
                terms.ite(made, own, other)
            });
            let fits = terms.is_of(value, &ty.claimed());
            announced.push((*var, terms.ite(fits, value, least)));
            let (id, text) =
                (format!("range:{name}.{field}"), format!("`{name}.{field}` is in {ty}"));
            member.checks.extend(
                (fits != Term::TRUE)
                    .then(|| Clause::new(Kind::Range, id, text, place.clone(), fits)),
            );
        }
    }
    let position = |name: &String| machine.sends.get_index_of(name).unwrap_or_default();
    member.sites = shape
        .sends
        .iter()
        .map(|it| (out.terms().var(variables[&is_sent(it.0, &it.1)]), position(&it.1)))
        .collect();
    vec![Statement::Assign(announced)]
}

/// What makes any sends, though each message at most once.
fn send_any(
    out: &mut Output,
    member: &Member,
    variables: &Table<Var>,
    shape: &Shape<'_>,
) -> ProcedureId {
    let (mut body, terms) = (Builder::default(), out.terms());
    let mut earlier = vec![Term::FALSE; member.sends.len()];
    for ((number, name), &(made, at)) in shape.sends.iter().zip(&member.sites) {
        let site = is_sent(*number, name);
        body.push(Statement::Havoc(variables[&site]));
        body.assign(variables[&site], terms.ite(earlier[at], Term::FALSE, made));
        earlier[at] = terms.or(earlier[at], made);
        member.sends[at]
            .fields
            .iter()
            .for_each(|it| body.push(Statement::Havoc(variables[&format!("{site}.{}", it.0)])));
    }
    out.procedure("send", body)
}

/// Lets each move of `real` and of `free` set a flag of its port, and keep the data that the port carries.
fn report_moves(
    out: &mut Output,
    member: &mut Member,
    machine: &Machine,
    (real, free): (&mut Part, &mut Part),
    send_any: ProcedureId,
) -> Table<Var> {
    let (mut fires, mut reports) = (Table::new(), Table::new());
    let labels = machine.ports.keys().chain(real.moves.iter().map(|it| &it.label));
    for label in indexmap::IndexSet::<_>::from_iter(labels) {
        let flag = out.terms().declare(format!("{}.{label}", member.name), Type::BOOL);
        let mut report = vec![(flag, Term::TRUE)];
        if let Some(port) = machine.ports.get(label) {
            let carried =
                real.data.iter().filter(|it| port.data.contains(&it.0)).cloned().collect();
            let taken = member.fields.get(label).cloned();
            report.extend(member.observe(out.terms(), label, &Data::Record(carried)));
            if let Some(Data::Record(fields)) = member.fields.get(label).cloned() {
                member.fields[label] = taken.unwrap_or(event(out.terms().var(flag), fields));
            }
        }
        member.transient.extend(report.iter().map(|it| it.0));
        fires.insert(label.clone(), flag);
        reports.insert(label.clone(), report);
    }
    for (real, free) in real.moves.iter_mut().zip(&mut free.moves) {
        [real.effect, free.effect] = [real.effect, Some(send_any)].map(|rest| {
            let mut body = Builder::default();
            body.push(Statement::Assign(reports[&real.label].clone()));
            rest.into_iter().for_each(|it| body.call(Call::plain(it)));
            Some(out.procedure(&real.label, body))
        });
    }
    fires
}

/// The statements that mark any one of `places`.
fn mark_one(terms: &mut Terms, places: &[Var]) -> Vec<Statement> {
    let (mut statements, mut none_yet) = (vec![], Term::TRUE);
    for (at, &place) in places.iter().enumerate() {
        let choice = terms.declare("here", Type::BOOL);
        let wanted = if at + 1 == places.len() { Term::TRUE } else { terms.var(choice) };
        let marked = Statement::Assign(vec![(place, terms.and(none_yet, wanted))]);
        statements.extend([Statement::Havoc(choice), marked]);
        none_yet = terms.ite(wanted, Term::FALSE, none_yet);
    }
    statements
}
