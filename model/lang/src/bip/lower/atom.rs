//! An atom becomes a part.

use std::rc::Rc;

use tenon_core::network::{Move, Part, Role};
use tenon_core::program::{Clause, Data, Kind, Standing};
use tenon_core::term::{Term, Type, Var};

use super::action::{Hazard, Run, Scope, Slot};
use super::offer::Offer;
use super::priority::Order;
use super::{Interface, Lowering, within};
use crate::bip::fault::Fallible;
use crate::bip::resolve::{Arcs, AtomType};
use crate::bip::tree::Variable;

const MARKING: Hazard = Hazard::runtime("marking", "no place is marked twice", Standing::Essential);

/// An atom that is being lowered.
#[derive(Clone, Copy)]
struct Instance<'s, 'a> {
    ty: &'s AtomType<'a>,
    name: &'s str,
    places: &'s [Var],
    scope: Scope<'s>,
}

impl<'a> Lowering<'a, '_> {
    /// Adds an instance of `ty`. `slots` are its arguments.
    pub(super) fn atom(
        &mut self,
        ty: &AtomType<'a>,
        name: String,
        mut slots: Vec<Slot>,
    ) -> Fallible<Interface<'a>> {
        let (tree, mut data) = (ty.tree, vec![]);
        for variable in &tree.data {
            if variable.external {
                let text = "each instance has its own `extern data`, which no other code changes";
                self.assume(text.to_owned(), variable.name.site);
            }
            let slot =
                self.declare(within(&name, &variable.name.text), ty.variables.0[slots.len()]);
            if let Slot::Variable(var) = slot {
                let given = |name: &str| slots.get(ty.variables.0.get_index_of(name)?).copied();
                let shown =
                    self.shown(&name, Scope { home: ty.home, local: &given }, variable, var)?;
                data.push((variable.name.text.clone(), shown));
            }
            slots.push(if variable.constant { slot.read_only() } else { slot });
        }
        let places: Vec<_> =
            tree.places.iter().map(|it| self.terms().declare(&it.text, Type::BOOL)).collect();
        let local = |name: &str| ty.variables.0.get_index_of(name).map(|at| slots[at]);
        let atom = Instance {
            ty,
            name: &name,
            places: &places,
            scope: Scope { home: ty.home, local: &local },
        };

        let mut start = Run::default();
        let (owned, states): (Vec<_>, Vec<_>) =
            tree.called.iter().map(|it| self.own(&name, it, &mut start)).unzip();
        self.owned = owned.into();
        data.extend(states.into_iter().filter(|it| !it.1.leaves().is_empty()));
        self.runner(atom.scope, &mut start)
            .initialise(&tree.data, &slots[tree.parameters.len()..])?;
        let initial = self.transition(atom, &ty.initial, start)?;
        let (mut moves, internal) =
            (self.transitions(atom, &ty.moves)?, self.transitions(atom, &ty.internal)?);
        self.rank_ports(atom, &mut moves)?;
        self.claims(atom)?;
        let owned = std::mem::take(&mut self.owned).iter().map(|it| it.state()).collect();

        let part = self.parts.len();
        self.parts.push(Part { name, places, data, owned, initial, moves, internal });
        for (name, port) in ty.ports.0.iter().filter(|it| !it.1.exported && !it.1.moves.is_empty())
        {
            let offer =
                Offer::of(Role { part, moves: port.moves.clone(), optional: false }, vec![]);
            self.fire(within(&self.parts[part].name, name), &offer, Term::FALSE)?;
        }
        Ok(Interface::Atom(part, slots))
    }

    /// `variable` as traces show it. Its range, if it has one, becomes an invariant.
    fn shown(
        &mut self,
        owner: &str,
        scope: Scope,
        variable: &Variable,
        var: Var,
    ) -> Fallible<Data> {
        let (name, term) = (within(owner, &variable.name.text), self.terms().var(var));
        let data = variable.members.clone().map_or(Data::Scalar(term), |it| Data::Enum(term, it));
        if let Some(ends) = variable.range.as_deref() {
            let [low, high] = ends.each_ref().map(|it| self.integer(scope, it, variable.name.site));
            let (low, high) = (low?, high?);
            let (id, text) = (format!("range:{name}"), format!("{name} is in {low}..{high}"));
            let inside = self.terms().within(term, low, high);
            let clause =
                Clause::new(Kind::Range, id, text, self.origin(variable.name.site), inside);
            let clause = Clause { parts: vec![(name, data.clone())], ..clause };
            self.invariants.push(self.program.add_clause(clause));
        }
        Ok(data)
    }

    fn transitions(&mut self, atom: Instance, all: &[Arcs]) -> Fallible<Vec<Move>> {
        let mut moves = Vec::with_capacity(all.len());
        for arcs in all {
            moves.push(self.transition(atom, arcs, Run::default())?);
        }
        Ok(moves)
    }

    fn transition(&mut self, atom: Instance, arcs: &Arcs, mut run: Run) -> Fallible<Move> {
        let places = |all: &[usize]| all.iter().map(|&it| atom.places[it]).collect::<Vec<_>>();
        let (tree, from, to) = (arcs.tree, places(&arcs.from), places(&arcs.to));
        let (mut guard, checks) = self.guard(atom.scope, tree.guard.as_ref(), tree.site)?;
        if tree.port.is_none() {
            // Nothing sees the state before an internal move, so a faulty guard lets it run and fail.
            for check in &checks {
                guard = self.terms().implies(check.condition, guard);
            }
            run.checks.extend(checks);
        } else if !checks.is_empty() {
            let marked = self.marked(atom, &arcs.from);
            self.watch(atom.name, marked, checks);
        }
        self.runner(atom.scope, &mut run).statements(&tree.action)?;
        run.unset.values().for_each(|it| self.assume_zero(it));
        if !atom.ty.sequential && !from.is_empty() {
            let entered = to.iter().filter(|it| !from.contains(it));
            let entered: Vec<_> = entered.map(|&it| self.terms().var(it)).collect();
            let taken = self.terms().any(entered);
            let free = self.terms().not(taken);
            self.runner(atom.scope, &mut run).check(&MARKING, tree.site, free);
        }
        Ok(Move {
            label: tree.port.as_ref().map(|it| it.text.clone()).unwrap_or_default(),
            guard: Some(guard).filter(|&it| it != Term::TRUE),
            outranked: None,
            effect: self.procedure(atom.name, run, |_| true),
            from,
            to,
        })
    }

    fn marked(&mut self, atom: Instance, places: &[usize]) -> Term {
        let places: Vec<_> = places.iter().map(|&it| self.terms().var(atom.places[it])).collect();
        self.terms().all(places)
    }

    /// Adds to the guard of each move that no enabled port is above its own.
    fn rank_ports(&mut self, atom: Instance, moves: &mut [Move]) -> Fallible<()> {
        let Some(first) = atom.ty.priorities.first() else { return Ok(()) };
        let (ports, mut order) = (&atom.ty.ports.0, Order::default());
        for port in ports.values() {
            let enabled: Vec<_> =
                port.moves.iter().map(|&it| moves[it].enabled(self.terms())).collect();
            order.add(self.terms().any(enabled));
        }
        for rule in &atom.ty.priorities {
            let active = self.active(atom.name, atom.scope, rule)?;
            order.rule(&rule.low, &rule.high, active);
        }
        let hidden = self.close(atom.name, &order, first.name.site)?;
        for (port, hidden) in ports.values().zip(hidden).filter(|it| it.1 != Term::FALSE) {
            let shown = self.terms().not(hidden);
            for &at in &port.moves {
                moves[at].outranked = Some(hidden);
                moves[at].guard =
                    Some(self.terms().and(moves[at].guard.unwrap_or(Term::TRUE), shown));
            }
        }
        Ok(())
    }

    fn claims(&mut self, atom: Instance) -> Fallible<()> {
        for (claim, places) in atom.ty.tree.invariants.iter().zip(&atom.ty.invariants) {
            let (holds, checks) =
                self.guard(atom.scope, Some(&claim.condition), claim.name.site)?;
            let marked = self.marked(atom, places);
            self.watch(atom.name, marked, checks);
            let (origin, condition) =
                (self.origin(claim.name.site), self.terms().implies(marked, holds));
            let at: Vec<_> = claim.places.iter().map(|it| &*it.text).collect();
            let at = if at.is_empty() { String::new() } else { format!(" at {}", at.join(", ")) };
            let (name, text) =
                (within(atom.name, &claim.name.text), format!("{}{at}", claim.condition));
            let clause = Clause::new(Kind::Assertion, name, text, origin, condition);
            self.invariants.push(self.program.add_clause(clause));
        }
        Ok(())
    }
}

/// The offers of the exported port `export` of `part`, which has the variables `slots`. Merged
/// ports that carry the same variables make one offer.
pub fn offers<'a>(ty: &AtomType, export: usize, part: usize, slots: &[Slot]) -> Vec<Rc<Offer<'a>>> {
    let mut offers = Vec::<Offer>::with_capacity(1);
    for port in ty.exports.0[export].1.iter().map(|&it| &ty.ports.0[it]) {
        let data: Vec<_> = port.data.iter().map(|&it| slots[it]).collect();
        match offers.iter_mut().find(|it| it.data == data) {
            Some(same) => same.roles[0].moves.extend(&port.moves),
            None if port.moves.is_empty() => {}
            None => offers
                .push(Offer::of(Role { part, moves: port.moves.clone(), optional: false }, data)),
        }
    }
    offers.into_iter().map(Rc::new).collect()
}
