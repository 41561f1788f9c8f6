//! Some parts of a drawing as a design of their own, which can be added to another drawing.

mod cut;
mod insert;
mod position;

use rustc_hash::FxHashSet;
use tenon_core::source::Place;

pub use self::cut::{cut_out, keep_needed};
pub use self::insert::{admit, insert, make_room, merge};
pub use self::position::take_layout;
use super::Subject;
use super::place::{self, Drawn};
use super::rename::box_name;

/// The name under which a fragment stands among the designs while it is worked on.
pub const LOOSE: &str = "(selection)";

/// The selected parts of one drawing.
#[derive(Default)]
pub struct Picked<'a> {
    pub design: &'a str,
    /// Instances, connectors, interactions and places.
    pub nodes: FxHashSet<&'a str>,
    /// Channels, wires and transitions.
    pub lines: FxHashSet<usize>,
    pub links: FxHashSet<(&'a str, usize)>,
    /// The boxes of the ports and pins of a system.
    pub borders: FxHashSet<String>,
    pub notes: FxHashSet<&'a str>,
}

impl<'a> Picked<'a> {
    pub fn of(places: &'a [Place]) -> Result<Self, String> {
        let design = places.first().and_then(place::design_of).ok_or("select something first")?;
        let mut picked = Self { design, ..Self::default() };
        for place in places {
            match Subject::of(place) {
                _ if place::design_of(place) != Some(design) => {
                    return Err("select whole designs, or parts of one drawing".into());
                }
                Subject::Channel(_, index) => picked.lines.extend([index]),
                Subject::Link(_, name, index) => picked.links.extend([(name, index)]),
                Subject::Note(_, key) => picked.notes.extend([key]),
                Subject::Drawn(_, Drawn::Transition | Drawn::Wire, key) => {
                    picked.lines.extend(key.parse::<usize>());
                }
                Subject::Drawn(_, Drawn::Export, name) => {
                    picked.borders.extend(box_name("ports", name))
                }
                Subject::Drawn(_, Drawn::Pin, name) => {
                    picked.borders.extend(box_name("pins", name))
                }
                Subject::Instance(_, name)
                | Subject::Connector(_, name)
                | Subject::Drawn(_, _, name) => {
                    picked.nodes.extend([name]);
                }
                Subject::End(..) => {}
                _ => return Err("select whole designs, or parts of one drawing".into()),
            }
        }
        Ok(picked)
    }
}
