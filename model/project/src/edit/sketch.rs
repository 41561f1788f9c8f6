//! Drawing a state machine or a system: what one gesture adds.

use std::sync::Arc;

use tenon_core::source::Place;

use super::indexing::{add_end, recount, spread};
use super::join::{attach, follow_counts, follow_pin, join};
use super::labels::label;
use super::place::{self, Drawn};
use super::reach::parts_of;
use super::rename::names_in_use;
use super::tree::{self, GONE};
use super::{Subject, Terminal, fresh_name};
use crate::document::{
    Document, Instance, Interaction, Machine, MachinePlace, Port, System, Transition,
};

/// A port of an instance, or the one that an interaction offers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Socket {
    /// The instance or the interaction.
    pub owner: String,
    /// Its port.
    pub port: String,
}

/// A change to a state machine or to a system.
#[derive(Clone, Debug)]
pub enum Sketch {
    /// Adds a place. The first is initial.
    Place,
    /// Adds a transition from one place to another, with a port of its own unless the machine has messages.
    Transition([String; 2]),
    /// Makes the transition of this index unmark one more place.
    From(usize, String),
    /// Makes it mark one more place.
    To(usize, String),
    /// Gives it the port of this name, which need not exist yet. With no name it is internal.
    Label(usize, String),
    /// Adds an instance of this design: to a system, or to those that a machine calls.
    /// What takes in the top design becomes the top.
    Instance(String),
    /// Makes an instance an array of so many, or no array, and keeps its ends in step.
    Count(String, String),
    /// Adds an interaction of these ports.
    Interaction(Vec<Socket>),
    /// Adds a port to the interaction of this name.
    End(String, Socket),
    /// Makes its end of this index stand for a whole array at once, or for each element in turn.
    Whole(String, usize, bool),
    /// Lets the system's port of this name, or a new one, stand for an inner port.
    Export(Option<String>, Socket),
    /// Adds a wire between two pins; between hardware and software, a row of a bridge with its wires.
    Wire([Terminal; 2]),
    /// Gives the instance of this name a pin that matches another, and joins the two.
    Attach(Terminal, String),
    /// Adds a pin of the system that stands for an inner one.
    Expose(Terminal),
    /// In a bridge, changes the input that is named at this place. Its wires follow.
    Input(Place, [String; 2]),
}

/// Applies `sketch` to the design `name`, and returns the place of what it has added or changed.
pub fn sketch(document: &mut Document, name: &str, sketch: &Sketch) -> Result<Place, String> {
    let before = document.clone();
    let design = before.designs.get(name).ok_or(GONE)?;
    let in_use = names_in_use(&before, design);
    let is_taken = |it: &str| in_use.contains(it);
    let drawn = |kind, key: &str| Subject::Drawn(name, kind, key).place();
    let transition = |index: usize| drawn(Drawn::Transition, &index.to_string());
    Ok(match sketch {
        Sketch::Place => {
            let places = &mut machine(document, name)?.places;
            let new = fresh_name("state", |it| places.contains_key(it) || is_taken(it));
            let initial = !places.values().any(|it| it.initial);
            places.insert(new.clone(), MachinePlace { initial, ..MachinePlace::default() });
            drawn(Drawn::Place, &new)
        }
        Sketch::Transition(ends) => {
            let Machine { ports, transitions, .. } = machine(document, name)?;
            let mut on = String::new();
            if !design.machine().is_some_and(Machine::has_messages) {
                on = fresh_name("step", |it| ports.contains_key(it) || is_taken(it));
                ports.insert(on.clone(), Port::default());
            }
            let [from, to] = ends.clone().map(|it| vec![it]);
            transitions.push(Transition { from, to, on, ..Transition::default() });
            transition(transitions.len() - 1)
        }
        Sketch::From(index, place) | Sketch::To(index, place) => {
            let Transition { from, to, .. } =
                machine(document, name)?.transitions.get_mut(*index).ok_or(GONE)?;
            let places = if matches!(sketch, Sketch::From(..)) { from } else { to };
            if places.contains(place) {
                return Err(format!("the transition has {place} there already"));
            }
            places.push(place.clone());
            transition(*index)
        }
        Sketch::Label(index, port) => {
            label(document, name, *index, port)?;
            transition(*index)
        }
        Sketch::Instance(used) => {
            admit(&before, name, used)?;
            if document.top == *used {
                name.clone_into(&mut document.top);
            }
            let new = add_instance(document, name, used)?;
            match design.system() {
                Some(_) => drawn(Drawn::Member, &new),
                None => place::design(name),
            }
        }
        Sketch::Count(instance, count) => {
            recount(system(document, name)?, instance, count.trim())?;
            follow_counts(document, name, design.system().ok_or(GONE)?)?;
            drawn(Drawn::Member, instance)
        }
        Sketch::Interaction(sockets) => {
            let system = system(document, name)?;
            let stem = &sockets.first().ok_or(GONE)?.port;
            let new = fresh_name(stem, |it| system.has(it) || is_taken(it));
            system.interactions.insert(new.clone(), Interaction::default());
            sockets.iter().try_for_each(|it| add_end(&before, system, &new, it))?;
            drawn(Drawn::Interaction, &new)
        }
        Sketch::End(interaction, socket) => {
            add_end(&before, system(document, name)?, interaction, socket)?;
            drawn(Drawn::Interaction, interaction)
        }
        Sketch::Whole(interaction, end, is_whole) => {
            spread(system(document, name)?, interaction, *end, *is_whole).ok_or(GONE)?;
            drawn(Drawn::Interaction, interaction)
        }
        Sketch::Export(outer, Socket { owner, port }) => {
            let System { instances, ports, .. } = system(document, name)?;
            let outer = outer.clone().unwrap_or(fresh_name(port, |it| ports.contains_key(it)));
            let is_array = instances.get(owner).is_some_and(|it| !it.count.is_empty());
            let inner = format!("{owner}{}.{port}", if is_array { "[0]" } else { "" });
            let inners = ports.entry(outer.clone()).or_default();
            if inners.contains(&inner) {
                return Err(format!("{outer} stands for {inner} already"));
            }
            inners.push(inner);
            drawn(Drawn::Export, &outer)
        }
        Sketch::Wire([a, b]) => {
            join(document, name, [a, b])?;
            last_wire(document, name)?
        }
        Sketch::Attach(pin, owner) => {
            attach(document, name, pin, owner)?;
            last_wire(document, name)?
        }
        Sketch::Expose(Terminal { owner, name: pin, .. }) => {
            let System { instances, pins, .. } = system(document, name)?;
            let outer = fresh_name(pin, |it| pins.contains_key(it) || is_taken(it));
            let is_array = instances.get(owner).is_some_and(|it| !it.count.is_empty());
            pins.insert(
                outer.clone(),
                format!("{owner}{}.{pin}", if is_array { "[0]" } else { "" }),
            );
            drawn(Drawn::Pin, &outer)
        }
        Sketch::Input(place, [old, new]) => {
            tree::set(document, place, new.as_str().into())?;
            follow_pin(document, &before, name, [old.trim(), new]);
            place.clone()
        }
    })
}

fn last_wire(document: &mut Document, name: &str) -> Result<Place, String> {
    let index = system(document, name)?.wires.len().saturating_sub(1);
    Ok(Subject::Drawn(name, Drawn::Wire, &index.to_string()).place())
}

/// Adds an instance of `used` to the design `name`, and returns what it is called.
pub(super) fn add_instance(
    document: &mut Document,
    name: &str,
    used: &str,
) -> Result<String, String> {
    let design = document.designs.get(name).ok_or(GONE)?;
    let mut letters = used.chars();
    let stem: String =
        letters.next().iter().flat_map(|it| it.to_lowercase()).chain(letters).collect();
    let in_use = names_in_use(document, design);
    let new = fresh_name(&stem, |it| in_use.contains(it));
    let instance = Instance { design: used.to_owned(), ..Instance::default() };
    Arc::make_mut(&mut document.designs[name])
        .instances_mut()
        .ok_or(GONE)?
        .insert(new.clone(), instance);
    Ok(new)
}

pub(super) fn machine<'a>(
    document: &'a mut Document,
    name: &str,
) -> Result<&'a mut Machine, String> {
    let design = Arc::make_mut(document.designs.get_mut(name).ok_or(GONE)?);
    design.machine_mut().ok_or_else(|| format!("{name} is not a state machine"))
}

pub(super) fn system<'a>(document: &'a mut Document, name: &str) -> Result<&'a mut System, String> {
    let design = Arc::make_mut(document.designs.get_mut(name).ok_or(GONE)?);
    design.system_mut().ok_or_else(|| format!("{name} is not a system"))
}

/// Whether the machine or system `name` may have an instance of `used`.
pub(super) fn admit(document: &Document, name: &str, used: &str) -> Result<(), String> {
    let [outer, inner] = [name, used].map(|it| document.designs.get(it).ok_or(GONE));
    let (is_system, inner) = (outer?.system().is_some(), inner?);
    if parts_of(document, used).contains(name) {
        Err(format!("{name} cannot contain {used}, which is or contains {name}"))
    } else if is_system && !inner.is_running() {
        Err(format!(
            "{used} does not run by itself; drop it on a state machine, whose actions can call it"
        ))
    } else if !is_system && inner.is_running() {
        Err(format!("{used} runs by itself, so {name} cannot call it; join them in a system"))
    } else {
        Ok(())
    }
}
