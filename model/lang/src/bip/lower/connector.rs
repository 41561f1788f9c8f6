//! A connector combines the offers of its ports into its own.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tenon_core::network::Role;
use tenon_core::term::Term;

use super::action::{Scope, Slot};
use super::offer::{Binding, Down, Offer, Transfer};
use super::{Lowering, within};
use crate::bip::fault::Fallible;
use crate::bip::resolve::{ConnectorType, Joint, Shape};
use crate::bip::tree::{Expr, Site, Statement};
use crate::syntax::with_stack;

/// The most interactions that are listed for one connector.
const MAX_INTERACTIONS: usize = 4096;

type Offers<'a> = Vec<Rc<Offer<'a>>>;

/// Some ports of a connector, each with one of its offers.
type Choice<'a> = Vec<(usize, Rc<Offer<'a>>)>;

/// An offer of a connector, with its own ports that take part, in rising order.
pub struct Interaction<'a> {
    pub ports: Vec<usize>,
    pub offer: Rc<Offer<'a>>,
}

/// A receiver of a broadcast that takes part whenever it is ready.
struct Listener {
    port: usize,
    role: Role,
    data: Vec<Slot>,
}

/// What one interaction does. Each statement of `down` comes with when it applies.
#[derive(Default)]
struct Code<'a> {
    site: Site,
    guard: Option<Expr>,
    up: Vec<&'a Statement>,
    down: Down<'a>,
}

impl<'a> Lowering<'a, '_> {
    /// The interactions of the connector `name`, which is at `position` in its compound. `ports`
    /// are the offers of its ports.
    pub(super) fn interactions(
        &mut self,
        joint: &Joint<'a>,
        position: usize,
        name: &str,
        mut ports: Vec<Offers<'a>>,
    ) -> Fallible<Vec<Interaction<'a>>> {
        let (ty, link) = (&joint.ty, &joint.tree.name);
        let listeners = self.broadcast(joint, &mut ports);
        let Some(choices) = choices(&ty.define, &ports) else {
            return Err(link.fault("has more than the limit of 4,096 different interactions"));
        };
        let variables = ty.variables.0.iter();
        let variables: Vec<_> =
            variables.map(|(it, &ty)| self.declare(within(name, it), ty)).collect();
        let mut interactions = Vec::with_capacity(choices.len());
        for mut choice in choices {
            choice.sort_by_key(|it| it.0);
            let mut offer = self.union(position, &choice);
            offer.roles.extend(listeners.iter().map(|it| it.role.clone()));
            let mut parts: Vec<_> = offer.roles.iter().map(|it| it.part).collect();
            parts.sort_unstable();
            if let Some(pair) = parts.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(link.fault(format!("reaches `{}` twice", self.parts[pair[0]].name)));
            }
            offer.data.extend(ty.export.iter().flat_map(|it| &it.0).map(|&it| variables[it]));
            let ports: Vec<_> = choice.iter().map(|it| it.0).collect();
            if !variables.is_empty() || ty.clauses.contains_key(&ports) || ty.common.is_some() {
                let data = choice.iter().map(|(port, it)| (*port, it.data.clone()));
                let heard = listeners.iter().map(|it| (it.port, it.data.clone()));
                let mut data: Vec<_> = data.chain(heard).collect();
                data.sort_by_key(|it| it.0);
                let binding = Binding { ty: ty.clone(), variables: variables.clone(), ports: data };
                let code = self.code(ty, &ports, &listeners);
                self.go_up(name, binding, code, &mut offer)?;
            }
            if offer.guard != Term::FALSE {
                interactions.push(Interaction { ports, offer: Rc::new(offer) });
            }
        }
        Ok(interactions)
    }

    /// Where nothing tells the interactions of a broadcast apart, maximal progress takes each atom
    /// along if it is ready. Such receivers leave `ports` and are returned as optional roles, and
    /// such triggers become one offer, so that their subsets are never listed.
    fn broadcast(&mut self, joint: &Joint, ports: &mut [Offers<'a>]) -> Vec<Listener> {
        let (define, mut listeners, mut triggers) = (&joint.ty.define, vec![], vec![]);
        if joint.singled_out || !joint.ty.clauses.is_empty() || !define.iter().any(|it| it.0) {
            return listeners;
        }
        let common = joint.ty.common.iter();
        let guarded = common.clone().flat_map(|it| &it.guard).flat_map(|it| &it.0);
        let read: FxHashSet<_> =
            guarded.chain(common.flat_map(|it| &it.up).flat_map(|it| &it.0)).collect();
        for (trigger, shape) in define {
            if let &Shape::Port(port) = shape
                && !read.contains(&port)
                && let [offer] = &ports[port][..]
                && let Some(role) = offer.lone_role()
            {
                let role = Role { optional: true, ..role.clone() };
                if *trigger {
                    triggers.push((port, role));
                } else {
                    listeners.push(Listener { port, role, data: offer.data.clone() });
                    ports[port].clear();
                }
            }
        }
        if let ([(first, _), _, ..], None) = (&triggers[..], &joint.ty.common) {
            let first = *first;
            let ready: Vec<_> = triggers.iter().map(|it| self.ready(&it.1)).collect();
            triggers.iter().for_each(|it| ports[it.0].clear());
            let (guard, roles) =
                (self.terms().any(ready), triggers.into_iter().map(|it| it.1).collect());
            ports[first].push(Rc::new(Offer { roles, guard, ..Offer::empty() }));
        }
        listeners
    }

    fn union(&mut self, connector: usize, choice: &Choice<'a>) -> Offer<'a> {
        let mut union = Offer::empty();
        for (port, offer) in choice {
            union.roles.extend(offer.roles.iter().cloned());
            union.guard = self.terms().and(union.guard, offer.guard);
            union.extent.extend(offer.extent.iter().copied().chain([(connector, *port)]));
            if let Some(below) = &offer.transfer {
                let transfer = union.transfer.get_or_insert_default();
                transfer.run.include(&below.run);
                transfer.downs.extend(below.downs.iter().cloned());
            }
        }
        union.extent.sort_unstable();
        union
    }

    /// The clause of the interaction of `ports`, or else its share of the common one.
    fn code(
        &mut self,
        ty: &ConnectorType<'a>,
        ports: &[usize],
        listeners: &[Listener],
    ) -> Code<'a> {
        if let Some(&it) = ty.clauses.get(ports) {
            let down = it.down.iter().map(|it| (Term::TRUE, it)).collect();
            return Code {
                site: it.site,
                guard: it.guard.clone(),
                up: it.up.iter().collect(),
                down,
            };
        }
        let Some(common) = &ty.common else { return Code::default() };
        let mut present = vec![Term::FALSE; ty.ports.0.len()];
        ports.iter().for_each(|&it| present[it] = Term::TRUE);
        listeners.iter().for_each(|it| present[it.port] = self.ready(&it.role));
        let mut applies = |named: &[usize]| self.terms().all(named.iter().map(|&it| present[it]));
        let guard = common.guard.iter().filter(|it| applies(&it.0) == Term::TRUE);
        let guard = Some(Expr::all(guard.map(|it| it.1.clone()), common.site));
        let up =
            common.up.iter().filter(|it| applies(&it.0) == Term::TRUE).map(|it| it.1).collect();
        let down = common.down.iter().map(|it| (applies(&it.0), it.1));
        Code { site: common.site, guard, up, down: down.filter(|it| it.0 != Term::FALSE).collect() }
    }

    /// Adds the guard and the `up` of `code` to `offer`, and keeps its `down`.
    fn go_up(
        &mut self,
        name: &str,
        binding: Binding<'a>,
        code: Code<'a>,
        offer: &mut Offer<'a>,
    ) -> Fallible<()> {
        let ty = binding.ty.clone();
        let mut transfer = offer.transfer.take().unwrap_or_default();
        let Transfer { run, downs } = &mut *transfer;
        let shown = |name: &str| binding.field(name).map(Slot::read_only);
        if code.guard.is_some() {
            let earlier = std::mem::take(&mut run.checks);
            let scope = Scope { home: ty.home, local: &shown };
            let guard = self.runner(scope, run).guard(code.guard.as_ref(), code.site)?;
            let checks = std::mem::replace(&mut run.checks, earlier);
            if !checks.is_empty() {
                let offered = self.enabled(offer);
                self.watch(name, offered, checks);
            }
            offer.guard = self.terms().and(offer.guard, guard);
        }
        let local = |name: &str| binding.variable(name).or_else(|| shown(name));
        let mut runner = self.runner(Scope { home: ty.home, local: &local }, run);
        runner.initialise(&ty.tree.data, &binding.variables)?;
        runner.statements(code.up)?;
        // `up` runs whether or not the interaction is then chosen.
        if run.unknowns.is_empty() && !run.checks.is_empty() {
            let enabled = self.enabled(offer);
            self.watch(name, enabled, std::mem::take(&mut run.checks));
        }
        downs.push((Rc::new(binding), code.down));
        offer.transfer = Some(transfer);
        Ok(())
    }

    /// When an interaction with more ports is enabled, for each of `interactions`.
    pub(super) fn outdone(&mut self, interactions: &[Interaction]) -> Vec<Term> {
        if let [_] = interactions {
            return vec![Term::FALSE];
        }
        let enabled: Vec<_> = interactions.iter().map(|it| self.enabled(&it.offer)).collect();
        let outdone = |small: &Interaction| {
            let small = &small.offer.extent;
            let larger = interactions.iter().zip(&enabled).filter(|(large, _)| {
                small.len() < large.offer.extent.len() && is_subset(small, &large.offer.extent)
            });
            self.terms().any(larger.map(|it| *it.1))
        };
        interactions.iter().map(outdone).collect()
    }
}

/// Whether `large` has all of `small`. Both are in rising order.
pub fn is_subset<T: Ord>(small: &[T], large: &[T]) -> bool {
    small.iter().all(|it| large.binary_search(it).is_ok())
}

/// The ways to pick a trigger and any other `terms`, or all of them; `None` if there are too many.
fn choices<'a>(terms: &[(bool, Shape)], ports: &[Offers<'a>]) -> Option<Vec<Choice<'a>>> {
    let has_trigger = terms.iter().any(|it| it.0);
    let mut found = vec![Choice::new()];
    // The triggers come first, so that the choice without any can be dropped before the rest.
    for triggers in [true, false] {
        for (_, shape) in terms.iter().filter(|it| it.0 == triggers) {
            let options = match shape {
                &Shape::Port(port) => {
                    ports[port].iter().map(|it| vec![(port, it.clone())]).collect()
                }
                Shape::Group(group) => with_stack(|| choices(group, ports))?,
            };
            if found.len() * (options.len() + usize::from(has_trigger)) > MAX_INTERACTIONS {
                return None;
            }
            if let ([only], false) = (&options[..], has_trigger) {
                found.iter_mut().for_each(|it| it.extend(only.iter().cloned()));
                continue;
            }
            let longer =
                found.iter().flat_map(|it| options.iter().map(|more| [&it[..], more].concat()));
            let longer: Vec<_> = longer.collect();
            found.retain(|_| has_trigger);
            found.extend(longer);
        }
        found.retain(|it| !has_trigger || !it.is_empty());
    }
    Some(found)
}
