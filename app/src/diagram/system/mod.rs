//! The drawing of a system: blocks for its instances, interactions and ports, and wires between them.

mod block;
mod jack;
mod lanes;
mod layout;
mod wire;

use std::collections::HashMap;

use tenon_project::document::{Design, Document, Instance, System, Table, owner_and_member};
use tenon_project::edit::place::{self, Drawn};
use tenon_project::edit::{Signals, lane_of, terminals};

use self::block::{Block, STATE};
use self::wire::Wire;
use super::legend::{self, Card};
use super::obstacles::Obstacles;
use super::{Diagram, Element};

/// Draws the design `name`, which is this `system`.
pub fn draw(
    document: &Document,
    name: &str,
    design: &Design,
    system: &System,
    signals: &Signals,
) -> Diagram {
    let mut blocks = blocks(document, system);
    let wires = wires(system, &blocks);
    let (stored, mut links) = (document.layout.get(name).map(|it| &it.centres), vec![]);
    if has_lanes(document, system) {
        for (owner, Instance { design: used, .. }) in &system.instances {
            let pins = terminals(document, signals, owner, used);
            let design = document.designs.get(used).map(AsRef::as_ref);
            // An interaction may have taken the name.
            let block = blocks.get_mut(owner).filter(|it| it.is_instance());
            block
                .into_iter()
                .for_each(|it| it.equip(design, lane_of(document, used), pins.clone()));
        }
        links = jack::links(system, &mut blocks);
        lanes::place(&mut blocks, (&wires, &mut links), stored);
    } else {
        block::make_room(&mut blocks, &wires);
        layout::place(&mut blocks, &wires, stored);
    }

    let obstacles = Obstacles::new(blocks.values().map(|it| it.rect).collect());
    let (mut parts, plugs) = wire::route(&blocks, &wires, &obstacles);
    parts.extend(lanes::route(&blocks, &links, &obstacles));
    let middle = super::room::mean(blocks.values().map(|it| it.rect.center())).unwrap_or_default();
    for (index, block) in blocks.values().enumerate() {
        parts.extend(block.parts(middle, |row, side| plugs.get(&(index, row, side)).copied()));
    }
    parts.splice(..0, lanes::bands(&blocks, &parts));
    let invariants = design.invariants.iter().map(|(invariant, holds)| {
        (place::design(name).child("invariants").child(invariant), holds.clone())
    });
    let invariants = Card { title: "Invariants", rows: invariants.collect() };
    legend::add(
        &mut parts,
        [Card::priorities(&place::system(name), &system.priorities), invariants],
    );
    let instances = blocks.values().filter(|it| it.is_instance());
    let floor = instances.map(|it| it.rect.bottom() + STATE).fold(f32::NEG_INFINITY, f32::max);
    let mut diagram = Diagram::new(parts, blocks.into_values().map(|it| (it.element, it.rect)));
    diagram.bounds.max.y = diagram.bounds.max.y.max(floor);
    diagram
}

/// Whether `system` has wires, or an instance that is made for them.
fn has_lanes(document: &Document, system: &System) -> bool {
    let is_wired = |design: &Design| match (design.machine(), design.system()) {
        (Some(it), _) => it.has_messages() || it.data.values().any(|it| it.input),
        (_, Some(it)) => !it.pins.is_empty() || !it.wires.is_empty(),
        _ => design.is_running(),
    };
    let mut used = system.instances.values().filter_map(|it| document.designs.get(&it.design));
    !system.wires.is_empty() || !system.pins.is_empty() || used.any(|it| is_wired(it))
}

/// By their names in the layout, and still at the origin.
fn blocks(document: &Document, system: &System) -> Table<Block> {
    let instances = system.instances.iter().map(|(name, instance)| {
        Block::instance(name, instance, document.designs.get(&instance.design).map(AsRef::as_ref))
    });
    let hubs = system.interactions.iter().map(|(name, it)| Block::interaction(name, it));
    let all = instances.chain(hubs).chain(system.ports.keys().map(|name| Block::export(name)));
    let all = all.chain(system.pins.keys().map(|name| Block::pin(name)));
    all.filter_map(|block| Some((block.element.box_name()?.into_owned(), block))).collect()
}

/// One for each end, and for each inner port that is exported, unless it has no owner.
fn wires(system: &System, blocks: &Table<Block>) -> Vec<Wire> {
    let hubs: HashMap<_, _> = blocks.values().map(|it| &it.element).zip(0..).collect();
    let mut wires = vec![];
    let mut join = |hub: &Element, element, path: &str, is_trigger| {
        let (owner, port) = owner_and_member(path);
        let (block, _, owner) = blocks.get_full(owner)?;
        let row = owner.ports.get_index_of(port);
        wires.push(Wire::new(element, path, (block, row), *hubs.get(hub)?, is_trigger));
        Some(())
    };
    for (name, interaction) in &system.interactions {
        let hub = Element::Drawn(Drawn::Interaction, name.clone());
        let words = interaction.define.split([' ', '(', ')']);
        let quoted: Vec<_> = words.filter_map(|it| it.strip_suffix('\'')).collect();
        for (index, end) in interaction.ends.iter().enumerate() {
            let is_trigger = end.trigger || quoted.contains(&end.name());
            join(&hub, Element::End(name.clone(), index), &end.port, is_trigger);
        }
    }
    for (name, inners) in &system.ports {
        let hub = Element::Drawn(Drawn::Export, name.clone());
        for (index, inner) in inners.iter().enumerate() {
            join(&hub, Element::Inner(name.clone(), index), inner, false);
        }
    }
    wires
}
