//! The drawing of a design that has no parts: one box, with its inputs and outputs.

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};
use tenon_project::document::{Design, Implementation};
use tenon_project::elaborate::Signal;

use super::node::HEADER;
use super::{Diagram, Element, Figure, Font, Ink, Part, elide};

const ROW: f32 = 26.0;
const INSET: f32 = 12.0;
const WIRE: f32 = 30.0;
/// The room beyond the wires, for the values of a trace.
const VALUE: f32 = 190.0;

/// Draws the design `name` with the `signals` of its source, or else with its ports.
pub fn draw(name: &str, design: &Design, signals: &[Signal]) -> Diagram {
    let ports = ports(design);
    let signals = if signals.is_empty() { &ports } else { signals };
    let sides = [true, false]
        .map(|side| signals.iter().filter(|it| it.is_input == side).collect::<Vec<_>>());
    let widest = |side: &[&Signal], index: usize| {
        side.iter().map(|it| Font::Detail.width(&texts(it)[index])).fold(0.0, f32::max)
    };
    let names = sides.each_ref().map(|side| widest(side, 0) + INSET);
    let types = sides.each_ref().map(|side| widest(side, 1) + 2.0 * INSET);
    let columns: f32 = names.iter().chain(&types).sum();
    let (title, caption) = (elide(name, 40), elide(&caption(design), 48));
    let heading = Font::Title.width(&title).max(Font::Caption.width(&caption)) + 4.0 * INSET;
    let rows = sides[0].len().max(sides[1].len()) as f32;
    let body = if signals.is_empty() { 0.0 } else { rows * ROW + INSET };
    let size = vec2(columns.max(heading).ceil(), HEADER + body);
    let rect = Rect::from_min_size(Pos2::ZERO, size);

    let line =
        |depth, font, text| Figure::text(pos2(rect.center().x, depth), Align::Center, font, text);
    let mut figures = vec![
        Figure::Box(rect, 7.0),
        line(19.0, Font::Title, &title),
        line(39.0, Font::Caption, &caption),
    ];
    figures.extend((body > 0.0).then(|| Figure::Rule([0.0, size.x].map(|x| pos2(x, HEADER)))));
    let (label, corner) = (format!("Interface of {name}"), rect.right_top() + vec2(-2.0, 2.0));
    let mut parts = vec![Part::new(Element::Design, label, Ink::Component, figures, corner)];
    for (side, names) in sides.iter().zip(names) {
        parts.extend(side.iter().enumerate().map(|(row, signal)| pin(signal, rect, row, names)));
    }
    let bounds = rect.expand2(vec2(WIRE + VALUE, 8.0));
    Diagram { bounds, ..Diagram::new(parts, std::iter::empty()) }
}

fn ports(design: &Design) -> Vec<Signal> {
    let mut ports = vec![];
    for (table, is_input) in [(&design.inputs, true), (&design.outputs, false)] {
        ports.extend(table.iter().map(|(name, ty)| Signal {
            name: name.clone(),
            is_input,
            ty: ty.clone(),
        }));
    }
    let rows = design.bridge().map(|_| design.pins()).unwrap_or_default();
    ports.extend(rows.into_iter().map(|(name, kind)| Signal {
        name: name.to_owned(),
        is_input: !kind.is_source(),
        ty: if kind.is_message() { "message" } else { "" }.to_owned(),
    }));
    for (name, operation) in &design.operations {
        let prefix = if design.operations.len() > 1 { format!("{name}.") } else { String::new() };
        for (table, is_input) in [(&operation.inputs, true), (&operation.outputs, false)] {
            ports.extend(table.iter().map(|(port, ty)| Signal {
                name: format!("{prefix}{port}"),
                is_input,
                ty: ty.clone(),
            }));
        }
    }
    ports
}

fn caption(design: &Design) -> String {
    let file = design.sources().first().map_or("", |it| it.rsplit('/').next().unwrap_or(it));
    match &design.implementation {
        Some(Implementation::Lustre(it)) if !it.node.is_empty() => {
            format!("node {} in {file}", it.node)
        }
        Some(Implementation::Verilog(it)) if !it.module.is_empty() => {
            format!("module {} in {file}", it.module)
        }
        Some(Implementation::Bridge(_)) => "bridge".to_owned(),
        Some(_) => file.to_owned(),
        None => "abstract".to_owned(),
    }
}

fn texts(signal: &Signal) -> [String; 2] {
    [elide(&signal.name, 32), elide(&signal.ty, 18)]
}

/// A signal on its side of `rect`, with its type beyond the column of `names`. Its anchor is the
/// far end of its wire.
fn pin(signal: &Signal, rect: Rect, row: usize, names: f32) -> Part {
    let (edge, inwards, align, side) = if signal.is_input {
        (rect.left(), Vec2::RIGHT, Align::Min, "Input")
    } else {
        (rect.right(), Vec2::LEFT, Align::Max, "Output")
    };
    let at = pos2(edge, HEADER + INSET / 2.0 + ROW * (row as f32 + 0.5));
    let (end, [name, ty]) = (at - inwards * WIRE, texts(signal));
    let figures = vec![
        Figure::Line(vec![end, at]),
        Figure::Arrow(if signal.is_input { at } else { end }, Vec2::RIGHT),
        Figure::text(at + inwards * INSET, align, Font::Detail, &name),
        Figure::text(at + inwards * (INSET + names), align, Font::Caption, &ty),
    ];
    let element = Element::Signal { name: signal.name.clone(), is_input: signal.is_input };
    Part::new(element, format!("{side} {}: {}", signal.name, signal.ty), Ink::Data, figures, end)
}
