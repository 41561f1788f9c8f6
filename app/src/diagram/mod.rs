//! The drawing of a design, as a pure function of the document. The canvas, hit-testing and
//! screen readers all consume its display list.

mod channels;
mod control;
pub mod dependency;
mod element;
mod figure;
mod interface;
mod layout;
mod legend;
mod machine;
mod node;
mod playback;
mod room;
mod sequence;
mod system;
mod ticks;
mod tokens;
mod tracks;
mod waves;

pub use element::Element;
pub use figure::{Diagram, Figure, Font, Ink, Part, elide, wrap};
pub use interface::draw as draw_interface;
pub use machine::transition_text;
pub use node::{INPUTS, OUTPUTS, connector_shape};
pub use playback::{Glow, Lighting, designs_along};
pub use sequence::{Line, Wording, change, lines};
use tenon_project::document::{Document, Implementation};
use tenon_project::edit::{Signals, Wiring};
pub use tokens::{Snapshot, Tokens};
pub use waves::{Change, Form, Stretch, Wave, waves};

/// Draws a machine, a system, or a composite with or without its pins and `channels`. Boxes are
/// where the document's layout puts them, and the others are placed automatically.
pub fn draw(
    document: &Document,
    design: &str,
    channels: bool,
    signals: &Signals,
) -> Option<Diagram> {
    let (drawn, stored) = (document.designs.get(design)?, document.layout.get(design));
    let stored = stored.map(|it| &it.centres);
    let composite = match drawn.implementation.as_ref()? {
        Implementation::Composite(composite) => composite,
        Implementation::Machine(it) => return Some(machine::draw(design, it, stored)),
        Implementation::System(it) => {
            return Some(system::draw(document, design, drawn, it, signals));
        }
        _ => return None,
    };
    let wiring = Wiring::new(document, design);
    let mut nodes = node::measure(document, design, composite, &wiring);
    layout::place(&mut nodes, composite, stored);

    let mut parts = vec![];
    if channels {
        parts.extend(channels::route(&nodes, composite, &wiring));
    }
    parts.extend(control::route(&nodes, composite));
    parts.extend(nodes.values().flat_map(|node| node.parts(&wiring, channels)));
    Some(Diagram::new(parts, nodes.into_iter().map(|(name, node)| (name, node.rect))))
}

#[cfg(test)]
mod network_tests;
#[cfg(test)]
mod tests;
