//! Machines and systems. They are translated to a BIP package, with their arrays unfolded, and so
//! have the meaning of BIP.

mod constants;
mod interaction;
mod machine;
mod sites;
mod system;
mod translation;
mod view;

use tenon_core::program::{Clause, Kind};
use tenon_core::source::{Diagnostic, Place};
use tenon_core::system::Component;
use tenon_lang::bip::{self, Evaluator, tree};

use self::sites::Sites;
use self::translation::{Owned, Shape, Translation};
use super::hierarchy::Variant;
use super::names::Names;
use super::output::Output;
use super::ports::{Built, Service, variables};
use super::reader::{Reader, Sight};
use crate::document::Document;
use crate::edit::place;

/// The machines and systems that are checked as a whole: `top`, and each that offers no port and is
/// part of no other. The rest are only searched for faults. `built` has an entry for each variant.
pub fn roots(
    out: &mut Output,
    document: &Document,
    project: &Names,
    top: &str,
    variants: &[Variant<'_>],
    built: &[Built],
) -> Vec<Component> {
    // Translation follows instances, so it must not meet a design that contains itself.
    if !out.diagnostics.is_empty() {
        return vec![];
    }
    let owned = |out: &mut Output, machine: &str, at: usize| {
        let variant = variants.iter().find(|it| it.design_name == machine)?;
        Some(called(out, &built[variant.instances[at]?]))
    };
    let mut components = vec![];
    for root in variants.iter().filter(|it| it.is_root && it.design.has_ports()) {
        let is_whole = root.design_name == top || root.design.port_names().is_empty();
        match lower(out, document, project, root.design_name, &owned) {
            Ok(component) => components.extend(is_whole.then_some(component)),
            Err(fault) => drop(out.diagnostics.insert(fault)),
        }
    }
    components
}

/// `design` as the package `name` of BIP2. Its root takes no arguments.
pub fn package(
    out: &mut Output,
    document: &Document,
    project: &Names,
    design: &str,
    name: &str,
) -> Result<tree::Package, Diagnostic> {
    let unbuilt = |out: &mut Output, _: &str, _| Some(called(out, &Built::default()));
    let Translated { mut package, root, sites, .. } =
        translate(out, document, project, design, &unbuilt)?;
    if !root.arguments.is_empty() {
        let name = tree::Name { text: format!("{}_root", root.ty), ..root.name };
        let whole = tree::Compound { name, components: vec![root.clone()], ..<_>::default() };
        package.declarations.push(tree::Declaration::Compound(whole));
    }
    let mut standard = package.clone();
    name.clone_into(&mut standard.name.text);
    bip::standardise(&mut standard).map_err(|it| sites.diagnostic(it))?;
    bip::component(&mut out.program, &[package], &root, &|it| sites.origin(it))?;
    Ok(standard)
}

/// `built`, as a machine calls it.
fn called(out: &mut Output, built: &Built) -> tree::Called {
    let callee = |(name, service): (&String, &Service)| {
        let (terms, inputs) = (out.terms(), service.ports.inputs.values());
        let admitted: Vec<_> =
            inputs.map(|it| it.ty.admits(terms, &it.cell.data, |_, _, _| false)).collect();
        tree::Callee {
            name: name.clone(),
            procedure: service.procedure,
            inputs: variables(&service.ports.inputs).collect(),
            admits: terms.all(admitted),
            outputs: variables(&service.ports.outputs).collect(),
            changes: service.changes.clone(),
        }
    };
    tree::Called {
        name: tree::Name::default(),
        state: built.state.clone(),
        shown: built.shown_state.clone(),
        initialise: built.initialise,
        operations: built.operations.iter().map(callee).collect(),
    }
}

/// A machine or a system as BIP.
struct Translated<'d> {
    package: tree::Package,
    root: tree::Instance,
    shape: std::rc::Rc<Shape<'d>>,
    sites: Sites,
}

/// Translates `design`, with its default parameters. `owned` gives the called components of machines.
fn translate<'d>(
    out: &mut Output,
    document: &'d Document,
    project: &Names,
    design: &str,
    owned: Owned<'_>,
) -> Result<Translated<'d>, Diagnostic> {
    let mut sites = Sites::new(place::design(design));
    let name = sites.name(place::design(design), design);
    let declarations = constants::declarations(out, document, project, &mut sites);
    let declarations = declarations.map_err(|it| sites.diagnostic(it))?;
    let shared = [tree::Package { name: name.clone(), declarations, ..tree::Package::default() }];
    let evaluator = Evaluator::new(&shared).map_err(|it| sites.diagnostic(it))?;
    let mut translation = Translation::new(out, document, project, &evaluator, owned, sites);
    let made = translation.component(&name, name.clone(), &[], &[]);
    let Translation { sites, declarations, .. } = translation;
    let (root, shape) = made.map_err(|it| sites.diagnostic(it))?;
    let mut package = shared[0].clone();
    package.declarations.extend(declarations);
    Ok(Translated { package, root, shape, sites })
}

/// The component that `design` is as a whole system.
fn lower(
    out: &mut Output,
    document: &Document,
    project: &Names,
    design: &str,
    owned: Owned<'_>,
) -> Result<Component, Diagnostic> {
    let Translated { package, root, shape, sites } =
        translate(out, document, project, design, owned)?;
    let mut component =
        bip::component(&mut out.program, &[package], &root, &|it| sites.origin(it))?;
    (component.name, component.design) = (design.to_owned(), design.to_owned());
    component.composite = shape.design.system().is_some();
    if let Some(network) = &mut component.network {
        let checks = shape.design.system().map(|it| it.checks).unwrap_or_default();
        if checks.progress {
            network.require_progress(&mut out.program);
        }
        if checks.strict {
            network.require_change(&mut out.program);
        }
        for scope in view::scopes(out, project, &shape, &network.parts) {
            let place = place::design(scope.shape.name).child("invariants");
            for (name, text) in &scope.shape.design.invariants {
                let id = if scope.path.is_empty() {
                    name.clone()
                } else {
                    format!("{}.{name}", scope.path)
                };
                let clause = invariant(out, &scope.names, id, text, &place.child(name));
                network.invariants.extend(clause.map(|it| out.program.add_clause(it)));
            }
        }
    }
    Ok(component)
}

fn invariant(
    out: &mut Output,
    names: &Names,
    id: String,
    text: &str,
    place: &Place,
) -> Option<Clause> {
    let text = out.parse(text, place)?;
    let lowered = Reader::new(out, names, Sight::State, &mut ()).condition(&text)?;
    let clause =
        Clause::new(Kind::Contract, id, text.shown, text.place, lowered.holds(out.terms()));
    Some(Clause { parts: lowered.parts, ..clause })
}
