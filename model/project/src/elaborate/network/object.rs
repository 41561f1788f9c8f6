//! A machine with messages is an atom with more variables, through which its queue and its
//! receivers are reached. No text can name these, except the fields of a received message.

use indexmap::IndexSet;
use tenon_core::source::Place;
use tenon_lang::bip::Fallible;
use tenon_lang::bip::tree::{self, Atom, Expr, Name, Operator, Site, Statement};
use tenon_lang::syntax::with_stack;

use super::translation::{Shape, Translation};
use crate::document::Machine;

/// The port on which an object drops a message that it ignores.
pub const IGNORED: &str = "(ignored)";
/// The port on which it drops a message that cannot happen.
pub const UNEXPECTED: &str = "(cannot happen)";
/// The port of its transitions that take no message.
pub const SPONTANEOUS: &str = "(step)";

/// The variable that says whether `message` is at the head of the queue.
pub fn is_next(message: &str) -> String {
    format!("(next) {message}")
}

/// The variable that says whether an action has sent `message` with its send of this `number`.
pub fn is_sent(number: usize, message: &str) -> String {
    format!("(sent {number}) {message}")
}

/// Whether `name` is a variable that the user has not declared.
pub fn is_hidden(name: &str) -> bool {
    name.contains(['(', '.'])
}

impl<'t, 'd: 't> Translation<'t, 'd> {
    /// Gives `atom`, which has the transitions of `machine`, its messages.
    pub fn messages(
        &mut self,
        atom: &mut Atom,
        shape: &mut Shape<'d>,
        machine: &'d Machine,
        place: &Place,
    ) -> Fallible<()> {
        let site = atom.name.site;
        if let Some((_, message)) = sends(&mut atom.initial.action, machine, &mut 0)?.first() {
            return Err(atom.initial.site.fault(format!(
                "`{message}` cannot be sent at the start; send it in a first transition"
            )));
        }
        for transition in &mut atom.transitions {
            shape.sends.extend(sends(&mut transition.action, machine, &mut 0)?);
        }
        if machine.is_abstract {
            shape.sends.extend(machine.sends.keys().map(|it| (0, it.clone())));
        }
        shape.sends.sort_by_key(|it| (it.0, machine.sends.get_index_of(&it.1)));
        if !machine.has_messages() {
            return Ok(());
        }
        if atom.initial.to.len() > 1
            || atom.transitions.iter().any(|it| it.from.len() + it.to.len() > 2)
        {
            return Err(atom.name.fault("has messages, so it must be in one place at a time"));
        }
        for (table, messages) in [("sends", &machine.sends), ("receives", &machine.receives)] {
            for (message, it) in messages {
                let name = self.declared(&place.child(table), message)?;
                if atom
                    .ports
                    .iter()
                    .map(|it| &it.name)
                    .chain(atom.data.iter().map(|it| &it.name))
                    .any(|it| it.text == *message)
                {
                    return Err(name.fault("is also the name of a port or a variable"));
                }
                if table == "receives" && machine.sends.contains_key(message) {
                    return Err(name.fault("is also the name of a message that it sends"));
                }
                let sent = shape
                    .sends
                    .iter()
                    .filter(|it| it.1 == *message)
                    .map(|it| is_sent(it.0, message));
                let carriers: Vec<_> =
                    if table == "sends" { sent.collect() } else { vec![message.clone()] };
                atom.data.extend(carriers.iter().map(|it| {
                    flag(&if table == "sends" { it.clone() } else { is_next(it) }, site)
                }));
                for (field, ty) in &it.fields {
                    let table_of_fields = place.child(table).child(message).child("fields");
                    let (field, ty) = (
                        self.declared(&table_of_fields, field)?,
                        self.typed(ty, table_of_fields.child(field))?,
                    );
                    if !["int", "bool", "float", "double"].contains(&&*ty.ty.text) {
                        return Err(ty
                            .ty
                            .site
                            .fault("a message carries only integers, `bool` and `double`"));
                    }
                    atom.data.extend(carriers.iter().map(|it| tree::Variable {
                        name: Name { text: format!("{it}.{field}"), ..field },
                        value: Some(Expr::Int(0.into())),
                        constant: table == "receives",
                        range: None,
                        ..ty.clone()
                    }));
                }
            }
        }
        let own = [IGNORED, UNEXPECTED, SPONTANEOUS]
            .into_iter()
            .chain(machine.receives.keys().map(String::as_str));
        let ty = self.port_type(&[].into(), site);
        atom.ports.extend(own.map(|it| tree::Port {
            name: named(it, site),
            ty: ty.clone(),
            data: vec![],
            export: None,
        }));
        self.drops(atom, machine, place)
    }

    /// Lets each transition wait for its message, and adds those that drop the messages which none takes.
    fn drops(&mut self, atom: &mut Atom, machine: &Machine, place: &Place) -> Fallible<()> {
        let site = atom.name.site;
        let waits = |message: &str| Expr::Name(named(&is_next(message), site));
        let mut drops = vec![];
        for (name, it) in &machine.places {
            let ignored =
                self.sites.names(&place.child("places").child(name).child("ignore"), &it.ignore);
            if let Some(other) = ignored.iter().find(|it| !machine.receives.contains_key(&it.text))
            {
                return Err(other.unknown("received message", machine.receives.keys()));
            }
            for (port, is_ignored) in [(IGNORED, true), (UNEXPECTED, false)] {
                let messages = machine
                    .receives
                    .keys()
                    .filter(|message| ignored.iter().any(|it| it.text == **message) == is_ignored);
                let untaken = |message: &String| {
                    let is_taker = |it: &&tree::Transition| {
                        it.from[0].text == *name
                            && it.port.as_ref().is_some_and(|it| it.text == *message)
                    };
                    let refusals = atom
                        .transitions
                        .iter()
                        .filter(is_taker)
                        .map(|it| not(it.guard.clone().unwrap_or(Expr::Bool(true)), site));
                    not(Expr::all([waits(message)].into_iter().chain(refusals), site), site)
                };
                let (guard, here) = (
                    Some(not(Expr::all(messages.map(untaken), site), site)),
                    vec![named(name, site)],
                );
                drops.push(tree::Transition {
                    site,
                    port: Some(named(port, site)),
                    from: here.clone(),
                    to: here,
                    guard,
                    action: vec![],
                });
            }
        }
        for transition in &mut atom.transitions {
            let port = transition.port.get_or_insert(named(SPONTANEOUS, site));
            if machine.receives.contains_key(&port.text) {
                transition.guard = Some(Expr::all(
                    [waits(&port.text)].into_iter().chain(transition.guard.take()),
                    site,
                ));
            }
        }
        atom.transitions.extend(drops);
        Ok(())
    }
}

/// Gives `atom`, which has no places, one in which it offers whichever ports it likes.
pub fn offer_anything(atom: &mut Atom) {
    let site = atom.name.site;
    atom.places = vec![named("any", site)];
    atom.initial.to.clone_from(&atom.places);
    for port in &atom.ports {
        let offers = flag(&format!("(offers) {}", port.name), site);
        let (from, to, guard) =
            (atom.places.clone(), atom.places.clone(), Some(Expr::Name(offers.name.clone())));
        atom.transitions.push(tree::Transition {
            site,
            port: Some(port.name.clone()),
            from,
            to,
            guard,
            action: vec![],
        });
        atom.data.push(offers);
    }
    atom.data.iter_mut().for_each(|it| _ = it.value.get_or_insert(Expr::Int(0.into())));
}

/// Makes assignments of the sends in `action`, which are numbered from `count`. Gives each number with its message.
fn sends(
    action: &mut Vec<Statement>,
    machine: &Machine,
    count: &mut usize,
) -> Fallible<IndexSet<(usize, String)>> {
    let mut all = IndexSet::<(usize, String)>::new();
    for mut statement in std::mem::take(action) {
        let (mut own, mut site) = (IndexSet::new(), Site::default());
        match &mut statement {
            Statement::Evaluate(Expr::Call(call, arguments))
                if call.text.starts_with(tree::SEND) =>
            {
                let message = named(&call.text[tree::SEND.len()..], call.site);
                let kind = machine
                    .sends
                    .get(&message.text)
                    .ok_or_else(|| message.unknown("sent message", machine.sends.keys()))?;
                message.takes("argument", kind.fields.len(), arguments.len())?;
                let sent = is_sent(*count, &message.text);
                let fields = kind.fields.keys().map(|it| named(&format!("{sent}.{it}"), call.site));
                action.extend(
                    fields.zip(arguments.drain(..)).map(|it| Statement::Assign(it.0, it.1)),
                );
                (site, _) = (call.site, own.insert((*count, message.text)));
                statement = Statement::Assign(named(&sent, site), Expr::Bool(true));
                *count += 1;
            }
            Statement::If(arms, otherwise) => {
                for body in arms.iter_mut().map(|it| &mut it.1).chain([otherwise]) {
                    own.extend(with_stack(|| sends(body, machine, count))?);
                }
            }
            _ => {}
        }
        if let Some((_, message)) = own.iter().find(|it| all.iter().any(|other| other.1 == it.1)) {
            return Err(site.fault(format!("`{message}` may be sent twice in one step")));
        }
        all.extend(own);
        action.push(statement);
    }
    Ok(all)
}

fn named(text: &str, site: Site) -> Name {
    Name { text: text.to_owned(), site }
}

fn flag(text: &str, site: Site) -> tree::Variable {
    tree::Variable {
        name: named(text, site),
        ty: named("bool", site),
        value: Some(Expr::Bool(false)),
        ..<_>::default()
    }
}

fn not(inner: Expr, site: Site) -> Expr {
    Expr::Prefix(Operator { symbol: "!", site }, Box::new(inner))
}
