//! Instantiates the root, and flattens it into a network.
//!
//! Components are lowered from the leaves up. An exported port becomes the *offers* that it can
//! make, a connector combines offers, and an offer that nothing more can be added to is an action.

mod action;
mod atom;
mod call;
mod called;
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
    Builder, Call, Clause, ClauseId, Graph, Kind, Procedure, ProcedureId, Program, Standing,
    Statement,
};
use tenon_core::source::{Origin, Place};
use tenon_core::term::{Precision, Term, Terms, Var};

use super::fault::Fallible;
use super::resolve::{ComponentType, Library};
use super::tree::{Expr, Instance, Site};
use crate::syntax::with_stack;
use action::{Check, Run, Scope, Slot};
use offer::Offer;

const DOUBLE: Precision = Precision::Double;

/// The network of `root`, which has the type `ty`.
pub fn network<'a>(
    program: &mut Program,
    library: &Library<'a>,
    ty: &ComponentType<'a>,
    root: &Instance,
    locate: &dyn Fn(Site) -> Origin,
) -> Fallible<Network> {
    let mut lowering = Lowering::new(program, library, locate);
    let name = if matches!(ty, ComponentType::Atom(_)) { &root.name.text } else { "" };
    lowering.instance(ty, root, name.to_owned(), Scope::of_package(0))?;
    Ok(lowering.finish(root.ty.site))
}

/// The constant `value` as a literal: of the type named `ty`, if one is given.
pub fn literal(
    program: &mut Program,
    library: &Library,
    value: &Expr,
    ty: Option<&str>,
    site: Site,
) -> Fallible<Expr> {
    Lowering::new(program, library, &|_| Place::default().into()).literal(value, ty, site)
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
    /// The called components of the atom that is being lowered.
    owned: Rc<[called::Owned<'a>]>,
}

/// What an instance shows to the compound around it.
enum Interface<'a> {
    /// The position of the part, and its variables.
    Atom(usize, Vec<Slot>),
    /// The offers of each exported port, and each exported variable.
    Compound(Vec<Vec<Rc<Offer<'a>>>>, Vec<Slot>),
}

impl<'a, 'p> Lowering<'a, 'p> {
    fn new(
        program: &'p mut Program,
        library: &'p Library<'a>,
        locate: &'p dyn Fn(Site) -> Origin,
    ) -> Self {
        let (parts, actions, invariants, assumptions) = Default::default();
        let (constants, origins, uses, depth, owned) = Default::default();
        Self {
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
            depth,
            owned,
        }
    }

    fn is_drawn(&mut self, site: Site) -> bool {
        matches!(self.origin(site), Origin::Project(_))
    }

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
            // Such as `transitions.2.guard`, without the way to the design.
            Origin::Project(place) => place.keys.get(4..).unwrap_or(&place.keys).join("."),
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
        let changes: Vec<_> = run.store.into_iter().filter(|it| lasts(it.0)).collect();
        if run.unknowns.len() + run.checks.len() + run.calls.len() + changes.len() == 0 {
            return None;
        }
        let (mut body, mut calls) = (Builder::default(), run.calls.into_iter().peekable());
        run.unknowns.iter().for_each(|it| body.push(Statement::Havoc(it.0)));
        for at in 0..=run.checks.len() {
            while let Some(it) = calls.next_if(|it| it.checked == at) {
                let next = (it.path != Term::TRUE).then(|| body.branch(it.path));
                body.call(it.call);
                next.into_iter().for_each(|next| body.enter(next));
            }
            let check = run.checks.get(at).map(|it| self.clause(owner, it));
            check.into_iter().for_each(|it| body.push(Statement::Check(it)));
        }
        if !changes.is_empty() {
            body.push(Statement::Assign(changes));
        }
        Some(self.program.add_procedure(Procedure::with_body(owner, body.graph)))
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
