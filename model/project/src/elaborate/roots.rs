//! The running designs that are verified for their own sake, and which checks each gets.

use rustc_hash::FxHashMap;
use tenon_core::network::Network;
use tenon_core::program::{Clause, Kind};
use tenon_core::source::Diagnostic;
use tenon_core::system::Component;
use tenon_core::term::Term;
use tenon_lang::bip;

use super::ensemble::{Ensemble, Surroundings};
use super::hierarchy::Variant;
use super::names::{Definitions, Names};
use super::network::{self, Layout, Owned, Translated};
use super::output::Output;
use super::ports::Built;
use super::running::Reading;
use crate::document::Document;
use crate::edit::place;

/// Whether `variant` is lowered here, or within a root that is. That leaves called designs, and
/// Verilog and Lustre that are roots and have no contracts but those in their sources.
pub fn is_translated(variant: &Variant<'_>) -> bool {
    let design = variant.design;
    design.is_running()
        && (!design.has_signals() || design.has_temporal_contracts() || !variant.is_root)
}

/// The components of all roots that are translated. `built` has an entry for each variant.
pub fn all(
    out: &mut Output,
    document: &Document,
    (project, reading): (&Names, Reading<'_>),
    top: &str,
    variants: &[Variant<'_>],
    built: &[Built],
) -> Vec<Component> {
    // Translation follows instances, so it must not meet a design that contains itself.
    if !out.diagnostics.is_empty() {
        return vec![];
    }
    let machines = variants.iter().filter(|it| it.design.machine().is_some());
    let designs = |it: &Variant<'_>| it.instances.iter().map(|&it| Some(&built[it?])).collect();
    let called: &FxHashMap<_, Vec<_>> =
        &machines.clone().rev().map(|it| (it.design_name, designs(it))).collect();
    let owned = |out: &mut Output, machine: &str, at: usize| {
        Some(network::called(out, called.get(machine)?[at]?))
    };
    // Machines can name the constants of the sources of their called components.
    let (mut project, mut imported) = (project.clone(), Definitions::default());
    machines
        .flat_map(|it| it.instances.iter().flatten())
        .for_each(|&it| imported.merge(&built[it].definitions));
    project.imported = imported.into();
    let project = &project;
    let mut components = vec![];
    for root in variants.iter().filter(|it| it.is_root && is_translated(it)) {
        let surroundings = Surroundings {
            project,
            reading,
            called,
            is_open: false,
            is_part: false,
            is_plain: false,
        };
        match lower(
            out,
            document,
            surroundings,
            (root.design_name, root.design_name == top),
            &owned,
        ) {
            Ok(own) => components.extend(own),
            Err(fault) => drop(out.diagnostics.insert(fault)),
        }
    }
    components
}

fn lower(
    out: &mut Output,
    document: &Document,
    surroundings: Surroundings<'_>,
    (name, is_top): (&str, bool),
    owned: Owned<'_>,
) -> Result<Vec<Component>, Diagnostic> {
    let Translated { package, root, element, sites } =
        network::translate(out, document, surroundings.project, (name, is_top), owned)?;
    let (design, layout) = (element.shape.design, Layout::new(&element));
    let lowered = design
        .has_ports()
        .then(|| bip::component(&mut out.program, &[package], &root, &|it| sites.origin(it)));
    let mut network = lowered.transpose()?.and_then(|it| it.network).unwrap_or_else(|| {
        let never = Clause::new(Kind::Deadlock, "deadlock", "", place::design(name), Term::TRUE);
        Network::new(vec![], vec![], vec![], out.program.add_clause(never))
    });
    let has_contracts = layout.0.iter().any(|it| it.shape().design.has_temporal_contracts());
    let called = layout.0.iter().filter_map(|it| surroundings.called.get(it.shape().name));
    let has_callee_claims =
        called.flatten().flatten().any(|it| it.protocol.asks() || it.protocol.is_for_each());
    // What offers ports and is not the top is a part that has yet to be used.
    let is_part = !design.port_names().is_empty() && !is_top;
    if is_part && design.system().is_some() {
        out.program[network.deadlock].text += ", if its partners are always ready";
    }
    let is_pure = layout.0.iter().all(|it| it.shape().is_plain());
    let is_open = design.system().is_none()
        && (!is_pure || is_part || (has_contracts && !design.port_names().is_empty()));
    let is_plain = is_pure && !is_open;
    let checks = design.system().map(|it| it.checks).unwrap_or_default();
    if !is_plain && (checks.progress || checks.strict) {
        let message =
            "`progress` and `strict` are for systems that have only machines and interactions";
        return Err(Diagnostic::new(
            place::design(name).child("implementation").child("system").child("checks"),
            message,
        ));
    }

    let mut components = vec![];
    if has_contracts || has_callee_claims || !is_plain {
        let surroundings = Surroundings { is_open, is_part, is_plain, ..surroundings };
        let ensemble = Ensemble::new(out, &layout, network.clone(), surroundings)
            .map_err(|it| sites.diagnostic(it))?;
        components.extend(ensemble.into_iter().flat_map(|it| it.claims(out)));
    }
    if is_plain {
        add_invariants(out, surroundings.project, &layout, &mut network);
        if checks.progress {
            network.require_progress(&mut out.program);
        }
        if checks.strict {
            network.require_change(&mut out.program);
        }
        let (composite, network) = (design.system().is_some(), Some(network));
        components.insert(
            0,
            Component {
                name: name.to_owned(),
                design: name.to_owned(),
                composite,
                network,
                ..Component::default()
            },
        );
    }
    let claims_nothing =
        design.invariants.is_empty() && !design.has_temporal_contracts() && !has_callee_claims;
    components.retain(|_| !(is_part && design.system().is_some() && claims_nothing));
    Ok(components)
}

fn add_invariants(
    out: &mut Output,
    project: &Names,
    layout: &Layout<'_, '_>,
    network: &mut Network,
) {
    let stating =
        || layout.0.iter().enumerate().filter(|it| !it.1.shape().design.invariants.is_empty());
    if stating().next().is_none() {
        return;
    }
    let machines = layout.0.iter().enumerate().filter(|it| it.1.shape().design.machine().is_some());
    let states: FxHashMap<_, _> = machines
        .zip(&network.parts)
        .map(|(it, part)| (it.0, network::state_of(out.terms(), part)))
        .collect();
    for (at, node) in stating() {
        let names = layout.names(out, project, at, &|it| states[&it].clone());
        let place = place::design(node.shape().name).child("invariants");
        for (name, text) in &node.shape().design.invariants {
            let clause =
                network::invariant(out, &names, node.within(name), text, &place.child(name));
            network.invariants.extend(clause.map(|it| out.program.add_clause(it)));
        }
    }
}
