//! Which designs are used, with which values of their parameters.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenon_core::program::Data;
use tenon_core::source::{MAX_NESTING, Place};
use tenon_core::term::{Term, Terms, Value};
use tenon_lang::syntax::did_you_mean;

use super::definitions::{constant, in_order};
use super::interface::MAX_INSTANCES;
use super::names::{Meaning, Names};
use super::order::{dependency_order, unfolded_sizes};
use super::output::Output;
use crate::document::{Design, Document, Implementation, Instance, Table};

/// A design with its parameters fixed.
pub struct Variant<'a> {
    /// The name of the design.
    pub design_name: &'a str,
    pub design: &'a Design,
    pub place: Place,
    /// Such as `Tank<CAPACITY=500>`.
    pub name: String,
    pub parameters: Table<Meaning<Rc<Data>>>,
    /// For each instance, the position of its variant, which comes earlier.
    pub instances: Vec<Option<usize>>,
    /// Whether it was asked for by name, or else no other design is built from it.
    pub is_root: bool,
}

impl<'a> Variant<'a> {
    /// The variant of a design that has no instances.
    pub fn alone(
        design_name: &'a str,
        design: &'a Design,
        parameters: Table<Meaning<Rc<Data>>>,
    ) -> Self {
        let (place, name) = (design_place(design_name), design_name.to_owned());
        Self { design_name, design, place, name, parameters, instances: vec![], is_root: false }
    }
}

/// The variants that `top` needs, or else all designs; each comes after those of its instances.
pub fn variants<'a>(
    out: &mut Output,
    document: &'a Document,
    project: &Names,
    top: Option<&str>,
) -> Vec<Variant<'a>> {
    let designs = &document.designs;
    let named = top.or(Some(document.top.as_str()).filter(|it| !it.is_empty()));
    if let Some(name) = named.filter(|name| !designs.contains_key(*name)) {
        let place = if top.is_some() { Place::default() } else { Place::default().child("top") };
        out.error(&place, unknown_design(document, name));
    }
    let inner = |design: &Design| {
        let instances = design.instances().into_iter().flat_map(Table::values);
        instances.map(|instance| designs.get_index_of(&instance.design)).collect()
    };
    let mut edges: Vec<Vec<_>> = designs.values().map(|design| inner(design)).collect();
    let roots: Vec<_> = match top {
        Some(top) => designs.get_index_of(top).into_iter().collect(),
        None => (0..designs.len()).collect(),
    };
    if !is_within_limits(out, document, &mut edges, &roots) {
        return vec![];
    }

    let mut used = vec![false; designs.len()];
    edges.iter().flatten().flatten().for_each(|&design| used[design] = true);
    let mut finder =
        Finder { out, document, project, edges, known: FxHashMap::default(), found: vec![] };
    for design in roots {
        if !used[design] || named.is_some_and(|name| designs.get_index_of(name) == Some(design)) {
            let found = finder.variant(design, Table::new());
            found.into_iter().for_each(|it| finder.found[it].is_root = true);
        }
    }
    finder.found
}

/// Reports and cuts the edges that make the hierarchy recursive, and refuses one that is too deep
/// or too large.
fn is_within_limits(
    out: &mut Output,
    document: &Document,
    edges: &mut [Vec<Option<usize>>],
    roots: &[usize],
) -> bool {
    let names: Vec<_> = document.designs.keys().collect();
    let order = dependency_order(edges, roots.iter().copied());
    for &(design, position) in &order.cycles {
        let instances = document.designs[design].instances();
        if let Some((name, instance)) = instances.and_then(|it| it.get_index(position)) {
            let message = format!("`{}` would contain itself", instance.design);
            let place =
                instance_place(&design_place(names[design]), &document.designs[design], name);
            out.error(&place.child("design"), message);
        }
        edges[design][position] = None;
    }
    let sizes = unfolded_sizes(edges, &order);
    let too_large =
        |design: usize| sizes[design].0 > MAX_NESTING || sizes[design].1 > MAX_INSTANCES;
    let Some(design) = order.nodes.into_iter().find(|&design| too_large(design)) else {
        return true;
    };
    let excess = match sizes[design].0 > MAX_NESTING {
        true => format!("nests deeper than the limit of {MAX_NESTING} levels"),
        false => "has more than the limit of 1,000,000 instances".to_owned(),
    };
    out.error(&design_place(names[design]), format!("`{}` {excess}", names[design]));
    false
}

/// The scalars of each parameter that has a value.
type Valuation = Vec<Option<Vec<(String, Term)>>>;

struct Finder<'a, 'o> {
    out: &'o mut Output,
    document: &'a Document,
    project: &'o Names,
    edges: Vec<Vec<Option<usize>>>,
    known: FxHashMap<(usize, Valuation), usize>,
    found: Vec<Variant<'a>>,
}

impl Finder<'_, '_> {
    fn variant(&mut self, index: usize, given: Table<Meaning<Rc<Data>>>) -> Option<usize> {
        let (design_name, design) = self.document.designs.get_index(index)?;
        let place = design_place(design_name);
        let names = self.with_parameters(design, &place, &given);
        let key = names.parameters.values().map(|value| match value {
            Meaning::Known(data) => Some(data.named_leaves("")),
            _ => None,
        });
        let key = (index, key.collect());
        if let Some(&known) = self.known.get(&key) {
            return Some(known);
        }
        let instances = design.instances().into_iter().flatten();
        let instances = instances.enumerate().map(|(position, (name, instance))| {
            let place = instance_place(&place, design, name);
            let given = match design.system() {
                // A system's own translation gives its instances their parameters.
                Some(_) => Table::new(),
                None => self.arguments(&names, instance, &place)?,
            };
            self.variant(self.edges[index][position]?, given)
        });
        let instances = instances.collect();

        let defaults = self.with_parameters(design, &place, &Table::new()).parameters;
        let changed =
            design.parameters.keys().filter_map(|name| match names.parameters.get(name)? {
                value @ Meaning::Known(data) if *value != defaults[name] => {
                    Some(format!("{name}={}", shown(self.out.terms(), data)))
                }
                _ => None,
            });
        let name = match changed.collect::<Vec<_>>().join(",") {
            changed if changed.is_empty() => design_name.clone(),
            changed => format!("{design_name}<{changed}>"),
        };
        let parameters = names.parameters;
        self.found.push(Variant {
            design_name,
            design,
            place,
            name,
            parameters,
            instances,
            is_root: false,
        });
        self.known.insert(key, self.found.len() - 1);
        Some(self.found.len() - 1)
    }

    fn with_parameters(
        &mut self,
        design: &Design,
        place: &Place,
        given: &Table<Meaning<Rc<Data>>>,
    ) -> Names {
        let mut names = self.project.clone();
        if design.has_ports() {
            let hidden = design.parameters.keys().map(|it| (it.clone(), Meaning::Unfixed));
            return Names { parameters: hidden.collect(), ..names };
        }
        let place = place.child("parameters");
        // A default that repeats its own name means the project's constant.
        let texts = |text| {
            if names.project.constants.contains_key::<String>(text) { vec![] } else { vec![text] }
        };
        for (name, text) in in_order(self.out, &design.parameters, &place, texts) {
            let value = given.get(name).cloned().unwrap_or_else(|| {
                text.and_then(|text| constant(self.out, &names, text, &place.child(name))).into()
            });
            names.parameters.insert(name.clone(), value);
        }
        names
    }

    fn arguments(
        &mut self,
        names: &Names,
        instance: &Instance,
        place: &Place,
    ) -> Option<Table<Meaning<Rc<Data>>>> {
        let Some(design) = self.document.designs.get(&instance.design) else {
            self.out.error(&place.child("design"), unknown_design(self.document, &instance.design));
            return None;
        };
        if !instance.count.trim().is_empty() {
            self.out.error(&place.child("count"), "only a system has arrays of instances");
        }
        let mut given = Table::new();
        for (name, text) in &instance.parameters {
            let place = place.child("parameters").child(name);
            if !design.parameters.contains_key(name) {
                let hint = did_you_mean(name, design.parameters.keys());
                self.out.error(
                    &place,
                    format!("`{}` has no parameter `{name}`{hint}", instance.design),
                );
            }
            let value = constant(self.out, names, text, &place);
            given.extend(value.map(|value| (name.clone(), Meaning::Known(value))));
        }
        Some(given)
    }
}

/// A constant as the user would write it.
fn shown(terms: &Terms, data: &Data) -> String {
    match data {
        Data::Scalar(term) => terms.value(*term).map(Value::to_string).unwrap_or_default(),
        Data::Enum(term, names) => {
            let value = terms.value(*term).and_then(Value::signed);
            let member = names.members.iter().find(|it| Some(&it.1) == value.as_ref());
            member.map(|it| it.0.clone()).unwrap_or_default()
        }
        Data::Array(elements) => {
            format!(
                "[{}]",
                elements.iter().map(|it| shown(terms, it)).collect::<Vec<_>>().join(",")
            )
        }
        Data::Record(fields) => {
            let fields = fields.iter().map(|(name, it)| format!("{name}:{}", shown(terms, it)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
    }
}

fn unknown_design(document: &Document, name: &str) -> String {
    format!("unknown design `{name}`{}", did_you_mean(name, document.designs.keys()))
}

fn design_place(name: &str) -> Place {
    Place::default().child("designs").child(name)
}

/// Where the instances, connectors and channels of a design are.
pub fn composite_place(design: &Place) -> Place {
    design.child("implementation").child("composite")
}

/// Where the instance `name` is in `design`, which is at `place`.
pub fn instance_place(place: &Place, design: &Design, name: &str) -> Place {
    let kind = design.implementation.as_ref().map_or("", Implementation::key);
    place.child("implementation").child(kind).child("instances").child(name)
}
