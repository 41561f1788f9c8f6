//! The drawing of a design, as a pure function of the document. The canvas, hit-testing and
//! screen readers all consume its display list.

mod channels;
mod control;
pub mod dependency;
mod detour;
mod element;
mod figure;
mod fold;
mod interface;
mod layout;
mod legend;
mod machine;
mod node;
pub mod note;
mod obstacles;
mod playback;
mod room;
mod sequence;
mod system;
mod ticks;
mod tokens;
mod tracks;
mod waves;

pub use element::Element;
pub use figure::{Diagram, Figure, Font, Ink, Part, elide, rounded, wrap};
pub use machine::transition_text;
pub use node::{INPUTS, OUTPUTS, connector_shape};
pub use playback::{Glow, Lighting, designs_along};
pub use sequence::{Line, Wording, change, lines};
use tenon_project::document::{Composite, Document, Implementation, Table};
use tenon_project::edit::{Signals, Wiring};
pub use tokens::{Snapshot, Tokens};
pub use waves::{Change, Form, Stretch, Wave, waves};

use self::obstacles::Obstacles;

/// Draws `design` with its notes: a machine, a system, a composite with or without its pins and
/// `channels`, or else the interface. Boxes are where the document's layout puts them, and the
/// others are placed automatically.
pub fn draw(
    document: &Document,
    design: &str,
    channels: bool,
    signals: &Signals,
) -> Option<Diagram> {
    let (drawn, layout) = (document.designs.get(design)?, document.layout.get(design));
    let stored = layout.map(|it| &it.centres);
    let mut diagram = match &drawn.implementation {
        Some(Implementation::Composite(it)) => composite(document, design, it, stored, channels),
        Some(Implementation::Machine(it)) => machine::draw(design, it, stored),
        Some(Implementation::System(it)) => system::draw(document, design, drawn, it, signals),
        _ => interface::draw(design, drawn, signals(design).unwrap_or_default()),
    };
    layout.into_iter().for_each(|it| note::add(&mut diagram, &it.notes));
    Some(diagram)
}

fn composite(
    document: &Document,
    design: &str,
    composite: &Composite,
    stored: Option<&Table<[i32; 2]>>,
    channels: bool,
) -> Diagram {
    let wiring = Wiring::new(document, design);
    let mut nodes = node::measure(document, design, composite, &wiring);
    layout::place(&mut nodes, composite, stored);

    let areas = nodes.values().map(|it| it.rect).chain(control::tags(&nodes));
    let (mut parts, obstacles) = (vec![], Obstacles::new(areas.collect()));
    if channels {
        parts.extend(channels::route(&nodes, composite, &wiring, &obstacles));
    }
    parts.extend(control::route(&nodes, composite, &obstacles));
    parts.extend(nodes.values().flat_map(|node| node.parts(&wiring, channels)));
    Diagram::new(parts, nodes.into_values().map(|node| (node.element, node.rect)))
}

#[cfg(test)]
mod layout_tests;
#[cfg(test)]
mod network_tests;
#[cfg(test)]
mod tests;
