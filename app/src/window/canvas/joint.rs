//! What a line that is dragged from one element to another adds to a design.

use tenon_project::document::{Document, TypeDefinition};
use tenon_project::edit::place::Drawn;
use tenon_project::edit::{self, Assembly, Edit, Sketch};

use crate::diagram::Element;
use crate::window::message::Build;

/// How joining two elements would turn out.
#[derive(Clone, PartialEq)]
pub enum Prospect {
    Legal,
    /// It can be drawn, and then has this fault until it is edited.
    Doubtful(String),
    Illegal(String),
}

/// What joining `from` to `to` would add to `design`, or why things of their kinds do not join.
pub fn joint(design: &str, from: &Element, to: &Element) -> Result<Build, &'static str> {
    let assembled = assembly(from, to).map(|it| Build::Edit(Edit::Assemble(design.to_owned(), it)));
    let build = assembled.or_else(|| Some(Build::Sketch(design.to_owned(), sketch(from, to)?)));
    build.ok_or(match (from, to) {
        (Element::Pin(pin), Element::Pin(_)) if pin.is_source() => {
            "both pins give; a channel needs one that takes"
        }
        (Element::Pin(_), Element::Pin(_)) => "both pins take; a channel needs one that gives",
        (Element::Pin(_), _) => "a channel ends at a pin",
        (Element::Handle(_), _) => "a connector calls an instance or another connector",
        (Element::Outlet(_), _) => "a transition leads to a place",
        (Element::Port(_), _) => "a port joins another port, an interaction or an exported port",
        (Element::Terminal(_), _) => {
            "a wire ends at a pin, or at another instance that is to get one"
        }
        _ => "a further target of a transition is a place",
    })
}

/// Tries the joint on a copy of `document`, so that the answer is always that of the edit itself.
pub fn prospect(document: &Document, design: &str, from: &Element, to: &Element) -> Prospect {
    let tried = match joint(design, from, to) {
        Ok(Build::Edit(edit)) => edit::apply(&mut document.clone(), &edit),
        Ok(Build::Sketch(_, sketch)) => {
            edit::sketch(&mut document.clone(), design, &sketch).map(drop)
        }
        Ok(_) => Ok(()),
        Err(reason) => Err(reason.to_owned()),
    };
    match (tried, from, to) {
        (Err(reason), ..) => Prospect::Illegal(reason),
        (_, Element::Pin(a), Element::Pin(b)) if form(document, &a.ty) != form(document, &b.ty) => {
            Prospect::Doubtful(format!(
                "{} is {}, and {} is {}; the channel will need an expression",
                a.spelling, a.ty, b.spelling, b.ty
            ))
        }
        _ => Prospect::Legal,
    }
}

/// What types must have in common for a channel: how deep their arrays nest, and whether their
/// elements are truth values, numbers or records.
fn form<'a>(document: &'a Document, mut ty: &'a str) -> (usize, &'static str) {
    let mut depth = 0;
    // Aliases may go round in a circle.
    for _ in 0..=document.types.len() {
        depth += ty.matches('[').count();
        ty = ty.split('[').next().unwrap_or(ty).trim();
        match document.types.get(ty) {
            Some(TypeDefinition::Alias(other)) => ty = other,
            Some(TypeDefinition::Record(_)) => return (depth, "record"),
            _ => break,
        }
    }
    (depth, if ty == "bool" { "bool" } else { "number" })
}

fn sketch(from: &Element, to: &Element) -> Option<Sketch> {
    use Element::{Outlet, Port, Terminal};
    Some(match (from, to) {
        (Outlet(from), Element::Drawn(Drawn::Place, to)) => {
            Sketch::Transition([from, to].map(String::clone))
        }
        (Outlet(from), Outlet(to)) if from != to => {
            Sketch::Transition([from, to].map(String::clone))
        }
        (Outlet(place), Element::Drawn(Drawn::Transition, index)) => {
            Sketch::From(index.parse().ok()?, place.clone())
        }
        (
            Element::Drawn(Drawn::Transition, index),
            Element::Drawn(Drawn::Place, place) | Outlet(place),
        ) => Sketch::To(index.parse().ok()?, place.clone()),
        (Port(from), Port(to)) if from != to => Sketch::Interaction(vec![from.clone(), to.clone()]),
        (Port(port), Element::Drawn(Drawn::Interaction, name)) => {
            Sketch::End(name.clone(), port.clone())
        }
        (Port(port), Element::Drawn(Drawn::Export, name)) => {
            Sketch::Export(Some(name.clone()), port.clone())
        }
        (Terminal(from), Terminal(to)) if from != to => Sketch::Wire([from.clone(), to.clone()]),
        (Terminal(pin), Element::Drawn(Drawn::Member, owner)) if pin.owner != *owner => {
            Sketch::Attach(pin.clone(), owner.clone())
        }
        _ => return None,
    })
}

fn assembly(from: &Element, to: &Element) -> Option<Assembly> {
    match (from, to) {
        (Element::Pin(a), Element::Pin(b)) if a.is_source() != b.is_source() => {
            let (from, to) = if a.is_source() { (a, b) } else { (b, a) };
            Some(Assembly::Wire { from: from.spelling.clone(), to: to.spelling.clone() })
        }
        (Element::Handle(connector), _) => {
            let target = match to {
                Element::Instance(name) | Element::Connector(name) | Element::Handle(name) => name,
                Element::Pin(pin) => pin.owner.as_ref()?,
                _ => return None,
            };
            (target != connector)
                .then(|| Assembly::Link { connector: connector.clone(), target: target.clone() })
        }
        _ => None,
    }
}
