//! What ports offer, and the actions that offers end as.

use std::rc::Rc;

use tenon_core::network::{Action, Role};
use tenon_core::term::Term;

use super::Lowering;
use super::action::{Run, Scope, Slot};
use crate::bip::fault::Fallible;
use crate::bip::resolve::ConnectorType;
use crate::bip::tree::Statement;

/// One way in which a port can take part in a step.
#[derive(Clone)]
pub struct Offer<'a> {
    pub roles: Vec<Role>,
    /// The guards of the connectors below, and the priorities of the compounds that it has left.
    pub guard: Term,
    /// What is behind each field of the port.
    pub data: Vec<Slot>,
    /// The ports that it has in the connectors of this compound, as pairs of connector and port in
    /// rising order. Maximal progress compares these.
    pub extent: Vec<(usize, usize)>,
    /// There is none if no connector below has data or code.
    pub transfer: Option<Box<Transfer<'a>>>,
}

/// The data of the connectors in an offer.
#[derive(Clone, Default)]
pub struct Transfer<'a> {
    /// What their `up` has done.
    pub run: Run,
    /// Their `down`, from the leaves to the top.
    pub downs: Vec<(Rc<Binding<'a>>, Down<'a>)>,
}

/// Statements, each with when it applies.
pub type Down<'a> = Vec<(Term, &'a Statement)>;

/// What the names of a connector stand for in one interaction.
pub struct Binding<'a> {
    pub ty: Rc<ConnectorType<'a>>,
    pub variables: Vec<Slot>,
    /// The data of the ports that take part, in their order.
    pub ports: Vec<(usize, Vec<Slot>)>,
}

impl Binding<'_> {
    pub fn variable(&self, name: &str) -> Option<Slot> {
        self.ty.variables.0.get_index_of(name).map(|at| self.variables[at])
    }

    /// What is behind a name such as `port.field`.
    pub fn field(&self, name: &str) -> Option<Slot> {
        let (port, field) = name.split_once('.')?;
        let (port, _, fields) = self.ty.ports.0.get_full(port)?;
        let at = self.ports.binary_search_by_key(&port, |it| it.0).ok()?;
        self.ports[at].1.get(fields.0.get_index_of(field)?).copied()
    }
}

impl Offer<'_> {
    /// The offer of nothing, to which others are added.
    pub fn empty() -> Self {
        Self { roles: vec![], guard: Term::TRUE, data: vec![], extent: vec![], transfer: None }
    }

    /// The offer of one atom.
    pub fn of(role: Role, data: Vec<Slot>) -> Self {
        Self { roles: vec![role], data, ..Self::empty() }
    }

    /// Its role, if it is no more than that one atom takes part.
    pub fn lone_role(&self) -> Option<&Role> {
        let plain = self.guard == Term::TRUE && self.transfer.is_none();
        self.roles.first().filter(|it| plain && self.roles.len() == 1 && !it.optional)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn ready(&mut self, role: &Role) -> Term {
        let (terms, part) = (&mut self.program.terms, &self.parts[role.part]);
        let moves: Vec<_> = role.moves.iter().map(|&it| part.moves[it].enabled(terms)).collect();
        terms.any(moves)
    }

    pub(super) fn enabled(&mut self, offer: &Offer) -> Term {
        offer.roles.iter().filter(|it| !it.optional).fold(offer.guard, |all, role| {
            let ready = self.ready(role);
            self.terms().and(all, ready)
        })
    }

    /// Makes `offer` an action.
    pub(super) fn fire(&mut self, name: String, offer: &Offer, unless: Term) -> Fallible<()> {
        let mut transfer = None;
        if let Some(Transfer { run, downs }) = offer.transfer.as_deref() {
            // The connectors' own variables have all been given values, and end with the step.
            let (passing, mut run) = (&run.store, run.clone());
            for (binding, down) in downs.iter().rev() {
                let local = |name: &str| binding.variable(name).or_else(|| binding.field(name));
                let scope = Scope { home: binding.ty.home, local: &local };
                let mut runner = self.runner(scope, &mut run);
                for &(applies, statement) in down {
                    runner.path = applies;
                    runner.statements([statement])?;
                }
            }
            transfer = self.procedure(&name, run, |var| !passing.contains_key(&var));
        }
        let (roles, guard) = (offer.roles.clone(), offer.guard);
        self.actions.push(Action { name, roles, guard, unless, transfer });
        Ok(())
    }
}
