//! Drawing a state machine or a system: what one gesture adds.

use std::sync::Arc;

use tenon_core::source::Place;

use super::indexing::{add_end, recount, spread};
use super::labels::label;
use super::place::{self, Drawn};
use super::reach::parts_of;
use super::rename::{declares, is_shared};
use super::tree::GONE;
use super::{Subject, fresh_name};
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
    /// Adds a transition from one place to another, with a port of its own.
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
}

/// Applies `sketch` to the design `name`, and returns the place of what it has added or changed.
pub fn sketch(document: &mut Document, name: &str, sketch: &Sketch) -> Result<Place, String> {
    let before = document.clone();
    let design = before.designs.get(name).ok_or(GONE)?;
    let is_taken = |it: &str| declares(design, it) || is_shared(&before, it);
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
            let on = fresh_name("step", |it| ports.contains_key(it) || is_taken(it));
            ports.insert(on.clone(), Port::default());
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
            let design = Arc::make_mut(&mut document.designs[name]);
            let mut letters = used.chars();
            let stem: String =
                letters.next().iter().flat_map(|it| it.to_lowercase()).chain(letters).collect();
            let new = fresh_name(&stem, |it| {
                is_taken(it) || design.system().is_some_and(|system| system.has(it))
            });
            let instance = Instance { design: used.clone(), ..Instance::default() };
            design.instances_mut().ok_or(GONE)?.insert(new.clone(), instance);
            match design.system() {
                Some(_) => drawn(Drawn::Member, &new),
                None => place::design(name),
            }
        }
        Sketch::Count(instance, count) => {
            recount(system(document, name)?, instance, count.trim())?;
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
    })
}

pub(super) fn machine<'a>(
    document: &'a mut Document,
    name: &str,
) -> Result<&'a mut Machine, String> {
    let design = Arc::make_mut(document.designs.get_mut(name).ok_or(GONE)?);
    design.machine_mut().ok_or_else(|| format!("{name} is not a state machine"))
}

fn system<'a>(document: &'a mut Document, name: &str) -> Result<&'a mut System, String> {
    let design = Arc::make_mut(document.designs.get_mut(name).ok_or(GONE)?);
    design.system_mut().ok_or_else(|| format!("{name} is not a system"))
}

/// Whether the machine or system `name` may have an instance of `used`.
fn admit(document: &Document, name: &str, used: &str) -> Result<(), String> {
    let [outer, inner] = [name, used].map(|it| document.designs.get(it).ok_or(GONE));
    let (is_system, inner) = (outer?.system().is_some(), inner?);
    if parts_of(document, used).contains(name) {
        Err(format!("{name} cannot contain {used}, which is or contains {name}"))
    } else if is_system && !inner.has_ports() {
        Err(format!("{used} has no ports; drop it on a state machine, whose actions can call it"))
    } else if !is_system && inner.is_running() {
        Err(format!("{used} runs by itself, so {name} cannot call it; join them in a system"))
    } else {
        Ok(())
    }
}
