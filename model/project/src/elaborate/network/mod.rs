//! Machines and systems. They are translated to a BIP package, with their arrays unfolded, and so
//! have the meaning of BIP.

mod constants;
mod interaction;
mod layout;
mod machine;
mod object;
mod partners;
mod sites;
mod system;
mod translation;

use tenon_core::program::{Clause, Kind};
use tenon_core::source::{Diagnostic, Place};
use tenon_lang::bip::{self, Evaluator, tree};

pub use self::layout::{Layout, state_of};
pub use self::object::{IGNORED, SPONTANEOUS, UNEXPECTED, is_hidden, is_next, is_sent};
pub use self::translation::{Owned, Shape};

use self::sites::Sites;
use self::translation::{Element, Translation};
use super::names::Names;
use super::output::Output;
use super::ports::{Built, Service, variables};
use super::reader::{Reader, Sight};
use crate::document::Document;
use crate::edit::place;

/// `design` as the package `name` of BIP2. Its root takes no arguments.
pub fn package(
    out: &mut Output,
    document: &Document,
    project: &Names,
    design: &str,
    name: &str,
) -> Result<tree::Package, Diagnostic> {
    let unbuilt = |out: &mut Output, _: &str, _| Some(called(out, &Built::default()));
    let Translated { mut package, root, sites, element } =
        translate(out, document, project, (design, true), &unbuilt)?;
    if let Some(node) = Layout::new(&element).0.iter().find(|it| !it.shape().is_plain()) {
        let message = "BIP2 cannot express hardware, bridges, wires, messages or abstract machines";
        return Err(Diagnostic::new(place::design(node.shape().name), message));
    }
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
pub fn called(out: &mut Output, built: &Built) -> tree::Called {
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
pub struct Translated<'d> {
    pub package: tree::Package,
    pub root: tree::Instance,
    pub element: Element<'d>,
    pub sites: Sites,
}

/// Translates `design`, with its default parameters. `owned` gives the called components of machines.
/// The ports of a system have partners unless it `is_top`.
pub fn translate<'d>(
    out: &mut Output,
    document: &'d Document,
    project: &Names,
    (design, is_top): (&str, bool),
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
    let (mut root, element) = made.map_err(|it| translation.sites.diagnostic(it))?;
    if !is_top && element.shape.design.system().is_some() && !element.shape.ports.is_empty() {
        root = translation.with_partners(root, &element.shape);
    }
    let Translation { sites, declarations, .. } = translation;
    let mut package = shared[0].clone();
    package.declarations.extend(declarations);
    Ok(Translated { package, root, element, sites })
}

/// The invariant `text` of a system.
pub fn invariant(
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
