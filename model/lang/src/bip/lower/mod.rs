//! Instantiates the root, and flattens it into a network.
//!
//! Components are lowered from the leaves up. An exported port becomes the *offers* that it can
//! make, a connector combines offers, and an offer that nothing more can be added to is an action.

mod action;
mod atom;
mod call;
mod compound;
mod connector;
mod expression;
mod offer;
mod priority;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tenon_core::network::{Action, Network, Part};
use tenon_core::program::{
    Call, Clause, ClauseId, Graph, Kind, Procedure, ProcedureId, Program, Standing, Statement,
};
use tenon_core::source::Origin;
use tenon_core::term::{Term, Terms, Var};

use super::fault::Fallible;
use super::resolve::{ComponentType, Library};
use super::tree::{Instance, Site};
use crate::syntax::with_stack;
use action::{Check, Run, Scope, Slot};
use offer::Offer;

/// The network of `root`, which has the type `ty`.
pub fn network<'a>(
    program: &mut Program,
    library: &Library<'a>,
    ty: &ComponentType<'a>,
    root: &Instance,
    locate: &dyn Fn(Site) -> Origin,
) -> Fallible<Network> {
    let (parts, actions, invariants, assumptions, constants, origins, uses) = Default::default();
    let mut lowering = Lowering {
        program,
        library,
        locate,
        parts,
        actions,
        invariants,
        assumptions,
        constants,
        origins,
        uses,
        depth: 0,
    };
    let name = if matches!(ty, ComponentType::Atom(_)) { &root.name.text } else { "" };
    lowering.instance(ty, root, name.to_owned(), Scope::of_package(0))?;
    Ok(lowering.finish(root.ty.site))
}

struct Lowering<'a, 'p> {
    program: &'p mut Program,
    library: &'p Library<'a>,
    locate: &'p dyn Fn(Site) -> Origin,
    parts: Vec<Part>,
    actions: Vec<Action>,
    invariants: Vec<ClauseId>,
    /// By their texts.
    assumptions: IndexMap<String, Site, FxBuildHasher>,
    /// By home and name; `None` while one is being evaluated.
    constants: FxHashMap<(usize, &'a str), Option<Slot>>,
    origins: FxHashMap<Site, Origin>,
    /// How many clauses have each name: one expression can be part of many interactions.
    uses: FxHashMap<String, usize>,
    /// How many constants are being evaluated.
    depth: usize,
}

/// What an instance shows to the compound around it.
enum Interface<'a> {
    /// The position of the part, and its variables.
    Atom(usize, Vec<Slot>),
    /// The offers of each exported port, and each exported variable.
    Compound(Vec<Vec<Rc<Offer<'a>>>>, Vec<Slot>),
}

impl<'a> Lowering<'a, '_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.program.terms
    }

    fn instance(
        &mut self,
        ty: &ComponentType<'a>,
        instance: &Instance,
        name: String,
        outside: Scope,
    ) -> Fallible<Interface<'a>> {
        let (home, parameters) = ty.header();
        let mut arguments = vec![];
        for (parameter, value) in parameters.iter().zip(&instance.arguments) {
            let ty = self.library.data_type(home, &parameter.ty)?;
            arguments.push(self.fixed(outside, value, ty, instance.name.site)?);
        }
        with_stack(|| match ty {
            ComponentType::Atom(ty) => self.atom(ty, name, arguments),
            ComponentType::Compound(ty) => self.compound(ty, &name, &arguments),
        })
    }

    fn origin(&mut self, site: Site) -> Origin {
        self.origins.entry(site).or_insert_with(|| (self.locate)(site)).clone()
    }

    /// The clause for `check`, in the instance `owner`.
    fn clause(&mut self, owner: &str, check: &Check) -> ClauseId {
        let (origin, hazard) = (self.origin(check.site), check.hazard);
        let at = match &origin {
            Origin::File(position) => position.short(),
            Origin::Project(place) => place.keys.join("."),
        };
        let name = within(owner, &format!("{}@{at}", hazard.name));
        let count = *self.uses.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1);
        let name = if count == 1 { name } else { format!("{name}#{count}") };
        let clause = Clause::new(hazard.kind, name, hazard.claim, origin, check.condition);
        self.program.add_clause(Clause { standing: hazard.standing, ..clause })
    }

    /// Makes `checks` in every state in which `premise` holds.
    fn watch(&mut self, owner: &str, premise: Term, checks: Vec<Check>) {
        for check in checks {
            let condition = self.terms().implies(premise, check.condition);
            let clause = self.clause(owner, &Check { condition, ..check });
            self.invariants.push(clause);
        }
    }

    /// What `run` does to the variables that `lasts` accepts, if it does anything.
    fn procedure(
        &mut self,
        owner: &str,
        run: Run,
        lasts: impl Fn(Var) -> bool,
    ) -> Option<ProcedureId> {
        let mut body: Vec<_> = run.unknowns.iter().map(|it| Statement::Havoc(it.0)).collect();
        body.extend(run.checks.iter().map(|it| Statement::Check(self.clause(owner, it))));
        let changes: Vec<_> = run.store.into_iter().filter(|it| lasts(it.0)).collect();
        if !changes.is_empty() {
            body.push(Statement::Assign(changes));
        }
        let procedure =
            (!body.is_empty()).then(|| Procedure::with_body(owner, Graph::straight(body)));
        procedure.map(|it| self.program.add_procedure(it))
    }

    fn assume(&mut self, text: String, site: Site) {
        self.assumptions.entry(text).or_insert(site);
    }

    fn finish(mut self, root: Site) -> Network {
        let mut start = vec![];
        for (at, (text, site)) in std::mem::take(&mut self.assumptions).into_iter().enumerate() {
            let name = format!("assumption{}", at + 1);
            let clause = Clause::new(Kind::Contract, name, text, self.origin(site), Term::TRUE);
            let clause = Clause { standing: Standing::Open, ..clause };
            start.push(Statement::Rely(self.program.add_clause(clause)));
        }
        // They come before all else, so that every check rests on them.
        if let Some(first) = self.parts.first_mut().filter(|_| !start.is_empty()) {
            start.extend(first.initial.effect.map(|it| Statement::Call(Box::new(Call::plain(it)))));
            let start = Procedure::with_body(&first.name, Graph::straight(start));
            first.initial.effect = Some(self.program.add_procedure(start));
        }
        let (text, origin) = ("some interaction is always enabled", self.origin(root));
        let deadlock = Clause::new(Kind::Deadlock, "deadlock", text, origin, Term::TRUE);
        let deadlock = self.program.add_clause(deadlock);
        Network::new(self.parts, self.actions, self.invariants, deadlock)
    }
}

/// The name of a member of the instance `owner`; the root's own name is empty.
fn within(owner: &str, member: &str) -> String {
    if owner.is_empty() { member.to_owned() } else { [owner, member].join(".") }
}
