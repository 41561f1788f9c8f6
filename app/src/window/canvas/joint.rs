//! What a line that is dragged from one element to another adds to a design.

use tenon_project::edit::place::Drawn;
use tenon_project::edit::{Assembly, Edit, Sketch, refusal};

use crate::diagram::Element;
use crate::window::message::Build;

/// What joining `from` to `to` would add to `design`, if they can be joined.
pub fn joint(design: &str, from: &Element, to: &Element) -> Option<Build> {
    let assembled = assembly(from, to).map(|it| Build::Edit(Edit::Assemble(design.to_owned(), it)));
    assembled.or_else(|| Some(Build::Sketch(design.to_owned(), sketch(from, to)?)))
}

/// Why `from` cannot be joined to `to`, if these are pins.
pub fn objection(from: &Element, to: &Element) -> Option<String> {
    let (Element::Terminal(from), Element::Terminal(to)) = (from, to) else { return None };
    refusal(from, to).filter(|_| from != to)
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
