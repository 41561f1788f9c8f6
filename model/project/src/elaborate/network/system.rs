//! A system, with its parameters fixed, becomes a compound type.

use num_traits::ToPrimitive;
use tenon_core::source::Place;
use tenon_lang::bip::Fallible;
use tenon_lang::bip::tree::{self, Compound, Declaration, Expr, Name, Side, Site};

use super::interaction::Nodes;
use super::translation::{Element, Member, Shape, Translation};
use crate::document::{Instance, Priority, System, Table};
use crate::edit::place;

/// The most instances, interactions and rules that the arrays of a system may unfold to.
const MAX_SIZE: usize = 8_000_000;
const MAX_COUNT: usize = 1_000_000;

/// For each instance or interaction that is an array, the names of its elements.
pub type Arrays = Table<Vec<String>>;

impl<'t, 'd: 't> Translation<'t, 'd> {
    /// Declares the type of `system`, and completes its `shape`.
    pub fn system(&mut self, shape: &mut Shape<'d>, system: &'d System) -> Fallible<()> {
        let place = place::design(shape.name).child("implementation").child("system");
        let name = self.sites.name(place::design(shape.name), &shape.ty);
        if system.instances.is_empty() {
            return Err(name.fault("needs an instance"));
        }
        let (mut compound, mut nodes) =
            (Compound { name, ..Compound::default() }, Nodes::default());
        for (name, instance) in &system.instances {
            let name = self.declared(&place.child("instances"), name)?;
            let place = place.child("instances").child(&name);
            let shapes = self.elements(&mut compound, &name, instance, &place, &shape.values)?;
            shape.size += shapes.iter().map(|it| 1 + it.shape.size).sum::<usize>();
            if shape.size > MAX_COUNT {
                return Err(compound.name.fault("has more than the limit of 1,000,000 instances"));
            }
            let is_array = !instance.count.trim().is_empty();
            if is_array {
                let elements = (0..shapes.len()).map(|it| format!("{name}[{it}]"));
                nodes.arrays.insert(name.text.clone(), elements.collect());
            }
            let ports = shapes.first().map(|it| it.shape.ports.clone());
            nodes.ports.insert(name.text.clone(), ports.unwrap_or_default());
            shape.members.insert(name.text, Member { is_array, elements: shapes });
        }
        self.interactions(&mut compound, &mut nodes, shape, system, &place.child("interactions"))?;
        for (name, rule) in &system.priorities {
            let table = place.child("priorities");
            let rules = self.priorities(&table, name, rule, &shape.values, &nodes.arrays)?;
            compound.priorities.extend(rules);
        }
        for (name, texts) in &system.ports {
            let (name, mut sources) = (self.declared(&place.child("ports"), name)?, vec![]);
            for (at, text) in texts.iter().enumerate() {
                let source = self.source(place.child("ports").child(&name).child(at), text);
                let path = self.read(source, &shape.values).path()?;
                shape.ports.entry(name.text.clone()).or_insert(nodes.fields(&path)?);
                sources.extend(unfold(&nodes.arrays, path));
            }
            if sources.is_empty() {
                return Err(name.fault("needs an inner port to stand for"));
            }
            compound.ports.push(tree::Export { name, sources });
        }
        for (name, text) in &system.data {
            let source = self.source(place.child("data").child(name), text);
            let sources = vec![self.read(source, &shape.values).path()?];
            compound
                .data
                .push(tree::Export { name: self.declared(&place.child("data"), name)?, sources });
        }
        self.declarations.push(Declaration::Compound(compound));
        self.wires(shape, system, &nodes.arrays, &place)
    }

    fn wires(
        &mut self,
        shape: &mut Shape<'d>,
        system: &'d System,
        arrays: &Arrays,
        place: &Place,
    ) -> Fallible<()> {
        for (at, wire) in system.wires.iter().enumerate() {
            let texts = [("each", &wire.each), ("from", &wire.from), ("to", &wire.to)];
            let [each, from, to] = texts
                .map(|(key, text)| self.source(place.child("wires").child(at).child(key), text));
            for values in self.read(each, &shape.values).valuations()? {
                let [from, to] =
                    [from, to].map(|it| self.read(it, &values).path().map(|it| unfold(arrays, it)));
                let (from, to) = (from?, to?);
                self.grow(from.len() * to.len(), each.first)?;
                shape.wires.extend(
                    from.iter().flat_map(|from| to.iter().map(|to| (from.clone(), to.clone()))),
                );
            }
        }
        for (name, text) in &system.pins {
            let source = self.source(place.child("pins").child(name), text);
            let inner = self.read(source, &shape.values).path()?;
            shape.pins.insert(self.declared(&place.child("pins"), name)?.text, inner);
        }
        Ok(())
    }

    /// Adds `instance` to `compound`: each of its elements, if it is an array.
    fn elements(
        &mut self,
        compound: &mut Compound,
        name: &Name,
        instance: &'d Instance,
        place: &Place,
        values: &[(String, Expr)],
    ) -> Fallible<Vec<Element<'d>>> {
        let design = self.sites.name(place.child("design"), &instance.design);
        let given = instance.parameters.iter().map(|(name, text)| {
            let place = place.child("parameters").child(name);
            (self.sites.name(place.clone(), name), self.source(place, text))
        });
        let given: Vec<_> = given.collect();
        let mut count = None;
        if !instance.count.trim().is_empty() {
            let source = self.source(place.child("count"), &instance.count);
            let number = self.read(source, values).integer()?.to_usize();
            let fault = || source.first.fault("an array has from 1 to 1,000,000 instances");
            count = Some(number.filter(|it| (1..=MAX_COUNT).contains(it)).ok_or_else(fault)?);
        }
        self.grow(count.unwrap_or(1), name.site)?;
        let mut shapes = vec![];
        for index in 0..count.unwrap_or(1) {
            let (mut name, mut values) = (name.clone(), values.to_vec());
            if count.is_some() {
                name.text = format!("{name}[{index}]");
                values.push(("i".to_owned(), Expr::Int(index.into())));
            }
            let (component, element) = self.component(&design, name, &given, &values)?;
            compound.components.extend(element.shape.design.has_ports().then_some(component));
            shapes.push(element);
        }
        Ok(shapes)
    }

    /// The rules that the priority `name` of `table` unfolds to.
    pub fn priorities(
        &mut self,
        table: &Place,
        name: &str,
        rule: &'d Priority,
        values: &[(String, Expr)],
        arrays: &Arrays,
    ) -> Fallible<Vec<tree::Priority>> {
        let (place, name, mut rules) = (table.child(name), self.declared(table, name)?, vec![]);
        let texts = [
            ("each", &rule.each),
            ("low", &rule.low),
            ("high", &rule.high),
            ("guard", &rule.guard),
        ];
        let [each, low, high, guard] = texts.map(|(key, text)| self.source(place.child(key), text));
        for values in self.read(each, values).valuations()? {
            let [low, high] = [low, high].map(|source| {
                let Some(Side { name, ports }) = self.read(source, &values).side()? else {
                    return Ok(vec![None]);
                };
                let side = |name| Some(Side { name, ports: ports.clone() });
                Ok(unfold(arrays, name).into_iter().map(side).collect())
            });
            let (low, high, guard) = (low?, high?, self.read(guard, &values).optional()?);
            self.grow(low.len() * high.len(), name.site)?;
            for (low, high) in low.iter().flat_map(|low| high.iter().map(move |high| (low, high))) {
                let (low, high, guard) = (low.clone(), high.clone(), guard.clone());
                rules.push(tree::Priority { name: name.clone(), low, high, guard });
            }
        }
        if rules.len() > 1 {
            rules.iter_mut().enumerate().for_each(|(at, it)| it.name.text += &format!("[{at}]"));
        }
        Ok(rules)
    }

    /// Counts `more` instances, interactions or rules, which what is at `site` asks for.
    pub fn grow(&mut self, more: usize, site: Site) -> Fallible<()> {
        self.size = self.size.saturating_add(more);
        match self.size > MAX_SIZE {
            true => Err(site.fault("the arrays unfold to more than the limit of 8,000,000 things")),
            false => Ok(()),
        }
    }
}

/// The elements that `path` names: all of an array if it has `[*]` or no index, else itself.
pub fn unfold(arrays: &Arrays, path: Name) -> Vec<Name> {
    let (owner, rest) = path.text.split_at(path.text.find('.').unwrap_or(path.text.len()));
    let Some(elements) = arrays.get(owner.trim_end_matches("[*]")) else { return vec![path] };
    elements.iter().map(|it| Name { text: format!("{it}{rest}"), site: path.site }).collect()
}
