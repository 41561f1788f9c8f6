//! Hardware, software and bridges that run together, under one clock and one scheduler.
//!
//! Each member has a real conduct, and a free one in which it does anything that its pins allow. A
//! behaviour is put together from one of the two for each member. All behaviours set the same
//! variables for what contracts can name, so that one monitor serves in each of them.

mod bridge;
mod claims;
mod hardware;
mod member;
mod queue;
mod settle;
mod shares;
mod software;
mod stated;
mod step;
mod wiring;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenon_core::network::Network;
use tenon_core::program::{Data, Statement};
use tenon_core::source::Place;
use tenon_core::term::{Term, Type, Var};
use tenon_lang::bip::Fallible;
use tenon_lang::contract::event;

use self::member::{Member, any_of};
use self::queue::Arrival;
use self::shares::Share;
use self::software::Software;
use super::hierarchy::Variant;
use super::names::Names;
use super::network::{Layout, Shape};
use super::output::Output;
use super::ports::Built;
use super::running::Reading;
use crate::document::{Design, Lane, Table};
use crate::edit::place;

/// What an ensemble is made with.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub project: &'a Names,
    pub reading: Reading<'a>,
    /// For each machine, the designs of the instances that it calls.
    pub called: &'a FxHashMap<&'a str, Vec<Option<&'a Built>>>,
    /// Whether the root is one member, which any environment may drive.
    pub is_open: bool,
    /// Whether the root offers ports and has yet to be used.
    pub is_part: bool,
    /// Whether the network is checked by itself, for deadlock and all that is not temporal.
    pub is_plain: bool,
}

/// The members of a root.
pub struct Ensemble<'e, 'd> {
    layout: &'e Layout<'e, 'd>,
    surroundings: Surroundings<'e>,
    members: Vec<Member>,
    /// By the positions of their members.
    software: BTreeMap<usize, Software>,
    /// For each member, the variables of its inputs that have no wire.
    unwired: Vec<Vec<Var>>,
    network: Network,
    /// What the machines take for granted.
    relied: Vec<Statement>,
    shares: Vec<Share>,
    share_of_action: Vec<usize>,
    /// By member, for objects and bridges.
    share_of_object: FxHashMap<usize, usize>,
    /// Whether the scheduler has anything to pick.
    is_live: Var,
    /// Whether the signals that depend on themselves have values that fit.
    is_settled: Var,
    is_clocked: bool,
    /// The position of the member that sends the messages which come from outside the root.
    environment: Option<usize>,
}

/// What a member needs once its wires are known.
enum Unfinished {
    Hardware(hardware::Sockets),
    Bridge(bridge::Tables),
    Software,
}

impl<'e, 'd> Ensemble<'e, 'd> {
    /// The members of `layout`, whose machines are the parts of `network`. There are none after a
    /// fault that `out` has been told of.
    pub fn new(
        out: &mut Output,
        layout: &'e Layout<'e, 'd>,
        network: Network,
        surroundings: Surroundings<'e>,
    ) -> Fallible<Option<Self>> {
        let first =
            network.parts.first().and_then(|it| out.program[it.initial.effect?].body.as_ref());
        let relied = first
            .iter()
            .flat_map(|it| it.statements())
            .filter(|it| matches!(it, Statement::Rely(_)))
            .cloned()
            .collect();
        let [is_live, is_settled] =
            ["live", "settled"].map(|it| out.terms().declare(it, Type::BOOL));
        let (members, software, unwired, shares, share_of_action, share_of_object) =
            Default::default();
        let mut ensemble = Self {
            layout,
            surroundings,
            members,
            software,
            unwired,
            network,
            relied,
            shares,
            share_of_action,
            share_of_object,
            is_live,
            is_settled,
            is_clocked: false,
            environment: None,
        };
        let before = out.reported;
        let Some(unfinished) = ensemble.gather(out).filter(|_| out.reported == before) else {
            return Ok(None);
        };
        let mut pins = wiring::connect(layout, &mut ensemble.members)?;
        ensemble.is_clocked = ensemble.members.iter().any(|it| it.lane != Lane::Software);
        if surroundings.is_open {
            pins.extend(
                ensemble.members[0].receives.keys().map(|it| (it.clone(), (0, it.clone()))),
            );
        }
        ensemble.add_environment(out, pins);
        ensemble.unwired.resize(ensemble.members.len(), vec![]);
        unfinished.iter().enumerate().for_each(|(at, it)| ensemble.finish(out, at, it));
        ensemble.share_out(out);
        if !surroundings.is_plain {
            ensemble.hand_out_invariants(out);
        }
        Ok(Some(ensemble))
    }

    fn shape(&self, member: usize) -> &'e Shape<'d> {
        &self.layout.0[self.members[member].node].element.shape
    }

    fn design(&self, member: usize) -> &'d Design {
        self.shape(member).design
    }

    /// The constants that the design of the instance at `node` can name.
    fn constants(&self, out: &mut Output, node: usize) -> Names {
        Names {
            parameters: self.layout.0[node].parameters(out).collect(),
            ..self.surroundings.project.clone()
        }
    }

    /// Makes the members, with their pins.
    fn gather(&mut self, out: &mut Output) -> Option<Vec<Unfinished>> {
        let (mut unfinished, mut sources) = (vec![], FxHashMap::default());
        for (at, node) in self.layout.0.iter().enumerate() {
            let (shape, design) = (&node.element.shape, node.shape().design);
            let Some(lane) = design.lane() else { continue };
            let name = if node.path.is_empty() { shape.name.to_owned() } else { node.path.clone() };
            let (mut member, names) = (Member::new(at, name, lane), self.constants(out, at));
            member.prefix = if self.is_contracted(at) { String::new() } else { node.within("") };
            let (place, inner) = (place::design(shape.name), implementation(shape));
            unfinished.push(if let Some(machine) = design.machine() {
                let position = self.software.len();
                let part = (position, &mut self.network.parts[position]);
                let software =
                    software::join(out, &mut member, part, (shape, machine), &names, &inner);
                self.software.insert(self.members.len(), software);
                Unfinished::Software
            } else if let Some(bridge) = design.bridge() {
                Unfinished::Bridge(bridge::pins(out, &mut member, bridge, &names, &inner))
            } else if design.implementation.is_none() {
                hardware::declared(out, &mut member, design, &names, &place);
                Unfinished::Hardware(vec![])
            } else {
                let variant = Variant::alone(shape.name, design, names.parameters);
                let source = sources
                    .entry(Rc::as_ptr(shape))
                    .or_insert_with(|| self.surroundings.reading.source(out, &variant));
                Unfinished::Hardware(hardware::implemented(
                    out,
                    &mut member,
                    design,
                    source.as_ref()?,
                    &inner,
                )?)
            });
            self.members.push(member);
        }
        Some(unfinished)
    }

    /// Adds a member that may send to those of the `pins` of the root that receive, to one in a step.
    fn add_environment(&mut self, out: &mut Output, pins: Table<(usize, String)>) {
        let (at, mut environment) =
            (self.members.len(), Member::new(0, "(environment)".to_owned(), Lane::Bridge));
        for (name, (receiver, message)) in pins {
            let receiver = &mut self.members[receiver];
            let Some(fields) = receiver.receives.get(&message) else { continue };
            bridge::send_alone(out, &mut environment, &name, fields.clone());
            receiver.senders.entry(message).or_default().push((at, name));
        }
        if !environment.sends.is_empty() {
            self.members.push(environment);
            self.environment = Some(at);
        }
    }

    /// Lets the member at `at` read its inputs and receive its messages.
    fn finish(&mut self, out: &mut Output, at: usize, unfinished: &Unfinished) {
        let (design, place) = (self.design(at), implementation(self.shape(at)));
        for (position, (name, ty)) in self.members[at].inputs.clone().into_iter().enumerate() {
            let value = match self.members[at].sources.get(&name) {
                Some((from, output)) => self.members[*from].outputs[output].1.clone(),
                None => {
                    let narrower = match (unfinished, design.bridge()) {
                        (Unfinished::Bridge(tables), Some(bridge)) => {
                            bridge::free_type(bridge, tables, &name)
                        }
                        _ => self.declared_range(out, at, &name),
                    };
                    let (vars, value) = any_of(
                        out.terms(),
                        &format!("{}.{name}", self.members[at].name),
                        &narrower.unwrap_or(ty),
                    );
                    self.unwired[at].extend(vars);
                    value
                }
            };
            let socket = match unfinished {
                Unfinished::Hardware(sockets) => sockets.get(position).cloned(),
                _ => self.software.get(&at).map(|it| vec![it.variables[&name]]),
            };
            let set = socket.map(|it| Statement::Assign(value.assigned_to(out.terms(), &it)));
            self.members[at].real.iter_mut().for_each(|it| it.settle.extend(set.clone()));
            self.members[at].fields.insert(name, value);
        }
        let arrivals = self.arrivals(out, at);
        let names = self.constants(out, self.members[at].node);
        match (unfinished, design.bridge(), design.machine()) {
            (Unfinished::Hardware(sockets), ..) => {
                hardware::expect_of_wires(out, &mut self.members[at], sockets)
            }
            (Unfinished::Bridge(tables), Some(bridge), _) => {
                bridge::behave(out, &mut self.members[at], bridge, tables, &place)
            }
            (_, _, Some(machine)) if !machine.receives.is_empty() && !machine.is_abstract => {
                queue::add(
                    out,
                    (&mut self.members[at], &self.software[&at]),
                    machine,
                    &arrivals,
                    &names,
                    &place,
                );
            }
            _ => {}
        }
    }

    /// The range that the machine at `at` declares for its input `name`.
    fn declared_range(&self, out: &mut Output, at: usize, name: &str) -> Option<super::types::Ty> {
        let (text, names) = (
            &self.design(at).machine()?.data.get(name)?.ty,
            self.constants(out, self.members[at].node),
        );
        let place = implementation(self.shape(at)).child("data").child(name).child("type");
        (!text.trim().is_empty()).then(|| super::definitions::type_of(out, &names, text, &place))?
    }

    /// The sends that reach the member at `at`, in their order. Its contracts can then name its received messages.
    fn arrivals(&mut self, out: &mut Output, at: usize) -> Vec<Arrival> {
        let (terms, mut arrivals) = (out.terms(), vec![]);
        for (message, (name, fields)) in self.members[at].receives.clone().into_iter().enumerate() {
            let (mut comes, mut values) =
                (Term::FALSE, Vec::from_iter(fields.iter().map(|it| it.1.zero(terms).leaves()[0])));
            for (from, sent) in self.members[at].senders.get(&name).into_iter().flatten() {
                let Some((position, _, sent)) = self.members[*from].sends.get_full(sent) else {
                    continue;
                };
                let (is_sent, own) = (
                    terms.var(sent.is_sent),
                    Vec::from_iter(sent.fields.iter().map(|it| terms.var(it.2))),
                );
                let is_first = if comes == Term::FALSE { Term::TRUE } else { is_sent };
                values = own
                    .iter()
                    .zip(values)
                    .map(|(&own, other)| terms.ite(is_first, own, other))
                    .collect();
                comes = terms.or(comes, is_sent);
                let sites =
                    self.members[*from].sites.iter().enumerate().filter(|it| it.1.1 == position);
                arrivals.extend(sites.map(|(order, it)| {
                    ((*from, order), Arrival { is_made: it.0, message, values: own.clone() })
                }));
            }
            let shown =
                |((name, ty), value): ((String, super::types::Ty), Term)| -> (String, Data) {
                    (name, ty.zero(terms).map(&mut |_| value))
                };
            let fields = fields.into_iter().zip(values).map(shown).collect();
            self.members[at].fields.entry(name).or_insert(event(comes, fields));
        }
        arrivals.sort_by_key(|it| it.0);
        arrivals.into_iter().map(|it| it.1).collect()
    }
}

fn implementation(shape: &Shape<'_>) -> Place {
    let key = shape.design.implementation.as_ref().map_or("", |it| it.key());
    place::design(shape.name).child("implementation").child(key)
}
