//! A compound joins its components, ranks its interactions, and exports the maximal ones.

use std::rc::Rc;

use indexmap::IndexMap;
use tenon_core::term::Term;

use super::action::{Scope, Slot};
use super::connector::{Interaction, is_subset};
use super::offer::Offer;
use super::priority::Order;
use super::{Interface, Lowering, atom, within};
use crate::bip::fault::Fallible;
use crate::bip::resolve::{ComponentType, CompoundType, End, Joint, Selection};

/// The instances in a compound.
struct Inside<'s, 'a> {
    ty: &'s CompoundType<'a>,
    components: Vec<Interface<'a>>,
    /// The interactions of each connector.
    connectors: Vec<Vec<Interaction<'a>>>,
}

impl<'a> Inside<'_, 'a> {
    /// All that a port offers within the compound.
    fn offers(&self, end: End) -> Vec<Rc<Offer<'a>>> {
        match end {
            End::Connector(at) => self.connectors[at].iter().map(|it| it.offer.clone()).collect(),
            End::Component(at, port) => match (&self.components[at], &*self.ty.components.0[at]) {
                (Interface::Atom(part, slots), ComponentType::Atom(ty)) => {
                    atom::offers(ty, port, *part, slots)
                }
                (Interface::Compound(ports, _), _) => ports[port].clone(),
                _ => vec![],
            },
        }
    }

    /// The exported variable with a name such as `tank.level`.
    fn variable(&self, name: &str) -> Option<Slot> {
        let (component, name) = name.split_once('.')?;
        let (at, _, ty) = self.ty.components.0.get_full(component)?;
        let (Interface::Atom(_, slots) | Interface::Compound(_, slots)) = &self.components[at];
        let at = match &**ty {
            ComponentType::Atom(ty) => ty.exported_variable(name),
            ComponentType::Compound(ty) => ty.data.0.get_index_of(name),
        };
        Some(slots[at?].read_only())
    }
}

/// Where the interactions of one connector are in an [`Order`].
struct Ranks<'s> {
    /// Below them all, for rules that put them all above something.
    bottom: usize,
    /// Above them all, for rules that put them all below something.
    top: usize,
    /// The sets of ports that rules name.
    named: IndexMap<&'s [usize], usize>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn compound(
        &mut self,
        ty: &CompoundType<'a>,
        name: &str,
        arguments: &[Slot],
    ) -> Fallible<Interface<'a>> {
        let parameter = |name: &str| ty.parameters.0.get_index_of(name).map(|at| arguments[at]);
        let mut inside = Inside { ty, components: vec![], connectors: vec![] };
        for (instance, inner) in ty.tree.components.iter().zip(ty.components.0.values()) {
            let (name, scope) =
                (within(name, &instance.name.text), Scope { home: ty.home, local: &parameter });
            inside.components.push(self.instance(inner, instance, name, scope)?);
        }
        inside.connectors.resize_with(ty.order.len(), Vec::new);
        for &at in &ty.order {
            let joint = &ty.connectors.0[at];
            let ports = joint.ends.iter().map(|&end| inside.offers(end)).collect();
            inside.connectors[at] =
                self.interactions(joint, at, &within(name, &joint.tree.name.text), ports)?;
        }

        let mut hidden: Vec<_> = inside.connectors.iter().map(|it| self.outdone(it)).collect();
        let local = |name: &str| parameter(name).or_else(|| inside.variable(name));
        self.rank(name, &inside, Scope { home: ty.home, local: &local }, &mut hidden)?;

        for (at, joint) in
            ty.connectors.0.values().enumerate().filter(|it| it.1.ty.export.is_none())
        {
            for (interaction, &unless) in inside.connectors[at].iter().zip(&hidden[at]) {
                let label = label(joint, interaction, hidden[at].len() > 1);
                self.fire(within(name, &label), &interaction.offer, unless)?;
            }
        }
        let ports = ty.exports.0.values().map(|(_, ends)| {
            ends.iter().flat_map(|&end| self.exported(&inside, end, &hidden)).collect()
        });
        let data = ty.data.0.values().map(|source| {
            inside.variable(&source.text).ok_or_else(|| source.fault("is no exported variable"))
        });
        Ok(Interface::Compound(ports.collect(), data.collect::<Fallible<_>>()?))
    }

    /// What a port offers outside the compound: of a connector, only what is maximal.
    fn exported(
        &mut self,
        inside: &Inside<'_, 'a>,
        end: End,
        hidden: &[Vec<Term>],
    ) -> Vec<Rc<Offer<'a>>> {
        let End::Connector(at) = end else { return inside.offers(end) };
        let maximal = |(Interaction { offer, .. }, &hidden): (&Interaction<'a>, _)| {
            let shown = self.terms().not(hidden);
            let guard = self.terms().and(offer.guard, shown);
            (guard != Term::FALSE)
                .then(|| Rc::new(Offer { guard, extent: vec![], ..Offer::clone(offer) }))
        };
        inside.connectors[at].iter().zip(&hidden[at]).filter_map(maximal).collect()
    }

    /// Adds to `hidden` what the priorities hide, in their closure with maximal progress.
    fn rank(
        &mut self,
        name: &str,
        inside: &Inside,
        scope: Scope,
        hidden: &mut [Vec<Term>],
    ) -> Fallible<()> {
        let Some(first) = inside.ty.priorities.first() else { return Ok(()) };
        let (mut order, mut ranks) = (Order::default(), IndexMap::new());
        for rule in &inside.ty.priorities {
            let [low, high] = [(&rule.low, true), (&rule.high, false)].map(|(side, low)| {
                let place = |it| self.place(inside, &mut order, &mut ranks, it, low);
                side.iter().map(place).collect::<Vec<_>>()
            });
            order.rule(&low, &high, self.active(name, scope, rule)?);
        }
        let beaten = self.close(name, &order, first.name.site)?;
        for (connector, ranks) in ranks {
            for (interaction, hidden) in
                inside.connectors[connector].iter().zip(&mut hidden[connector])
            {
                let above = ranks.named.iter().filter(|it| is_subset(&interaction.ports, it.0));
                let above = above.map(|it| beaten[*it.1]);
                *hidden = self.terms().any(above.chain([beaten[ranks.top], *hidden]));
            }
        }
        Ok(())
    }

    /// The position in `order` of a rule's `side`, which is its `low` or its high one.
    fn place<'s>(
        &mut self,
        inside: &Inside,
        order: &mut Order,
        ranks: &mut IndexMap<usize, Ranks<'s>>,
        side: &'s Selection,
        low: bool,
    ) -> usize {
        let mut enabled_with = |ports: &[usize]| {
            let large =
                inside.connectors[side.connector].iter().filter(|it| is_subset(ports, &it.ports));
            let enabled: Vec<_> = large.map(|it| self.enabled(&it.offer)).collect();
            self.terms().any(enabled)
        };
        let Ranks { bottom, top, named } = ranks.entry(side.connector).or_insert_with(|| {
            let (bottom, top) = (order.add(enabled_with(&[])), order.add(Term::FALSE));
            order.pass(bottom, top);
            Ranks { bottom, top, named: IndexMap::new() }
        });
        let Some(ports) = side.ports.as_deref() else { return if low { *top } else { *bottom } };
        if let Some(&known) = named.get(ports) {
            return known;
        }
        let new = order.add(enabled_with(ports));
        order.pass(*bottom, new);
        order.pass(new, *top);
        for (others, &other) in &*named {
            if is_subset(others, ports) {
                order.pass(other, new);
            } else if is_subset(ports, others) {
                order.pass(new, other);
            }
        }
        named.insert(ports, new);
        new
    }
}

/// The name of an interaction, with its ports if the connector has `several`.
fn label(joint: &Joint, interaction: &Interaction, several: bool) -> String {
    if !several {
        return joint.tree.name.text.clone();
    }
    let ports: Vec<_> = interaction.ports.iter().map(|&it| &*joint.tree.ports[it].text).collect();
    format!("{}({})", joint.tree.name, ports.join(", "))
}
