//! The drawing of a design, as a pure function of the document. The canvas, hit-testing and
//! screen readers all consume its display list.

mod channels;
mod control;
mod element;
mod figure;
mod interface;
mod layout;
mod node;
mod playback;
mod tracks;
mod waves;

pub use element::Element;
pub use figure::{Diagram, Figure, Font, Ink, Part, elide};
pub use interface::draw as draw_interface;
pub use node::{INPUTS, OUTPUTS, connector_shape};
pub use playback::{Glow, Lighting, designs_along};
use tenon_project::document::Document;
use tenon_project::edit::Wiring;
pub use waves::{Change, Form, Stretch, Wave, waves};

/// Draws the composite `design`, with or without its pins and `channels`. Boxes are where the
/// document's layout puts them, and the others are placed automatically.
pub fn draw(document: &Document, design: &str, channels: bool) -> Option<Diagram> {
    let composite = document.designs.get(design)?.composite()?;
    let wiring = Wiring::new(document, design);
    let mut nodes = node::measure(document, design, composite, &wiring);
    layout::place(&mut nodes, composite, document.layout.get(design).map(AsRef::as_ref));
    let centre = |node: &node::Node| {
        [node.rect.center().x, node.rect.center().y].map(|it| it.round() as i32)
    };
    let centres = nodes.iter().map(|(name, node)| (name.clone(), centre(node))).collect();

    let mut parts = vec![];
    if channels {
        parts.extend(channels::route(&nodes, composite, &wiring));
    }
    parts.extend(control::route(&nodes, composite));
    parts.extend(nodes.values().flat_map(|node| node.parts(&wiring, channels)));
    let bounds = parts.iter().map(|part| part.bounds).fold(egui::Rect::NOTHING, egui::Rect::union);
    Some(Diagram { parts, bounds, centres })
}

#[cfg(test)]
mod tests;
