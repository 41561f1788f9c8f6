//! An interaction becomes a connector type, and a connector for each value of its indices.

use tenon_core::source::Place;
use tenon_lang::bip::tree::{
    self, Compound, Connector, Declaration, Expr, Link, Name, Pattern, Ports,
};
use tenon_lang::bip::{Fallible, Names, Values};

use super::machine::fields;
use super::system::{Arrays, unfold};
use super::translation::{Fields, Shape, Source, Translation};
use crate::document::{Interaction, System, Table, owner_and_member};
use crate::edit::{fresh_name, mentions};

/// The instances and interactions of a system, as ends name them.
#[derive(Default)]
pub struct Nodes {
    pub ports: Table<Table<Fields>>,
    pub arrays: Arrays,
}

impl Nodes {
    /// What the port at `path` carries.
    pub fn fields(&self, path: &Name) -> Fallible<Fields> {
        let (owner, port) = owner_and_member(&path.text);
        let named = |text: &str| Name { text: text.to_owned(), site: path.site };
        let ports = self
            .ports
            .get(owner)
            .ok_or_else(|| named(owner).unknown("instance", self.ports.keys()))?;
        if self.arrays.contains_key(owner) != path.text.contains('[') {
            return Err(named(owner).fault(match self.arrays.contains_key(owner) {
                true => "is an array; name an element, as with `[i]`, or all of it with `[*]`",
                false => "is no array",
            }));
        }
        ports
            .get(port)
            .cloned()
            .ok_or_else(|| named(port).unknown(&format!("port of `{owner}` named"), ports.keys()))
    }
}

/// The names that code has for the ends of an interaction.
#[derive(Default)]
struct Ends {
    /// For each, the names of its ports in the connector type.
    ports: Table<Vec<String>>,
    /// The names that several ends would have.
    ambiguous: Vec<String>,
}

impl<'t, 'd: 't> Translation<'t, 'd> {
    /// Adds the connectors of `system`, whose interactions are at `table`, to `compound`.
    pub fn interactions(
        &mut self,
        compound: &mut Compound,
        nodes: &mut Nodes,
        shape: &Shape<'d>,
        system: &'d System,
        table: &Place,
    ) -> Fallible<()> {
        // An end may name an interaction that comes later.
        let mut begun = vec![];
        for (key, interaction) in &system.interactions {
            let (name, place) = (self.declared(table, key)?, table.child(key));
            let each = self.source(place.child("each"), &interaction.each);
            let valuations = self.read(each, &shape.values).valuations()?;
            self.grow(valuations.len(), name.site)?;
            let element = |values: &Values| {
                let indices = values[shape.values.len()..].iter();
                indices.fold(key.clone(), |name, it| format!("{name}[{}]", it.1))
            };
            let elements: Vec<_> = valuations.iter().map(element).collect();
            let (connector, port) = self.header(name, interaction, &place)?;
            if nodes.ports.insert(key.clone(), port).is_some() {
                return Err(connector.name.fault("is also the name of an instance"));
            }
            if !each.text.trim().is_empty() {
                nodes.arrays.insert(key.clone(), elements.clone());
            }
            begun.push((connector, valuations, elements));
        }
        for ((key, it), (header, valuations, elements)) in system.interactions.iter().zip(begun) {
            let (place, site, mut ty) = (table.child(key), header.name.site, None);
            let ends = it.ends.iter().enumerate();
            let ends = ends.map(|(at, end)| {
                self.source(place.child("ends").child(at).child("port"), &end.port)
            });
            let ends: Vec<Source> = ends.collect();
            let indices = valuations.first().map_or(&[][..], |it| &it[shape.values.len()..]);
            let varies = it
                .code()
                .flat_map(|it| mentions(it))
                .any(|name| indices.iter().any(|it| it.0 == name));
            for (values, element) in valuations.iter().zip(elements) {
                let paths = ends.iter().map(|&end| self.read(end, values).path());
                let paths = paths.collect::<Fallible<Vec<_>>>()?;
                let ports: Vec<_> =
                    paths.iter().flat_map(|it| unfold(&nodes.arrays, it.clone())).collect();
                // Each value of the indices has as many ports as the first.
                if ty.is_none() {
                    self.grow((ports.len() / 4).saturating_mul(valuations.len()), site)?;
                }
                let ty = match ty.take().filter(|_| !varies) {
                    Some(same) => ty.insert(same),
                    None => {
                        let mut connector = header.clone();
                        connector.name.text = self.type_name(&format!("{}_{key}", shape.ty));
                        let ends = self.ends(&mut connector, nodes, it, &paths)?;
                        self.code(&mut connector, &ends, it, &place, values)?;
                        let ty = ty.insert(connector.name.clone());
                        self.declarations.push(Declaration::Connector(connector));
                        ty
                    }
                };
                compound.connectors.push(Link {
                    name: Name { text: element, site },
                    ty: ty.clone(),
                    ports,
                });
            }
        }
        Ok(())
    }

    /// The connector type with its variables and the port that it offers.
    fn header(
        &mut self,
        name: Name,
        it: &'d Interaction,
        place: &Place,
    ) -> Fallible<(Connector, Table<Fields>)> {
        if it.ends.is_empty() {
            return Err(name.fault("needs a port to join"));
        }
        let data = self.variables(&place.child("data"), &it.data)?;
        if let Some(ranged) = data.iter().find(|it| it.range.is_some()) {
            return Err(ranged.name.fault("lasts for one step only, and can have no range"));
        }
        let (mut connector, mut offered) =
            (Connector { name, data, ..Connector::default() }, Table::new());
        if let Some(export) = &it.export {
            let name = self.sites.name(place.child("export").child("port"), &export.port);
            let data = self.sites.names(&place.child("export").child("data"), &export.data);
            let fields = fields(&data, connector.data.iter())?;
            let ty = self.port_type(&fields, name.site);
            offered.insert(name.text.clone(), fields);
            connector.export = Some(tree::Port { export: Some(name.clone()), name, ty, data });
        }
        Ok((connector, offered))
    }

    /// Gives `connector` a port for each element of `paths`.
    fn ends(
        &mut self,
        connector: &mut Connector,
        nodes: &Nodes,
        it: &Interaction,
        paths: &[Name],
    ) -> Fallible<Ends> {
        let mut ends = Ends::default();
        for (end, path) in it.ends.iter().zip(paths) {
            let ty = self.port_type(&nodes.fields(path)?, path.site);
            let alias = fresh_name(end.name(), |name| ends.ports.contains_key(name));
            ends.ambiguous.extend((alias != end.name()).then(|| end.name().to_owned()));
            let ports: Vec<_> = match path.text.contains("[*]") {
                true => (0..unfold(&nodes.arrays, path.clone()).len())
                    .map(|at| format!("{alias}[{at}]"))
                    .collect(),
                false => vec![alias.clone()],
            };
            for text in &ports {
                let name = Name { text: text.clone(), site: path.site };
                connector
                    .define
                    .push(Pattern { trigger: end.trigger, ports: Ports::One(name.clone()) });
                connector.ports.push(tree::Variable { name, ty: ty.clone(), ..<_>::default() });
            }
            ends.ports.insert(alias, ports);
        }
        Ok(ends)
    }

    /// Gives `connector` its guards and transfers, and its `define` if one is stated.
    fn code(
        &mut self,
        connector: &mut Connector,
        ends: &Ends,
        it: &'d Interaction,
        place: &Place,
        values: &[(String, Expr)],
    ) -> Fallible<()> {
        if !it.define.trim().is_empty() {
            let source = self.source(place.child("define"), &it.define);
            connector.define = self.read(source, values).patterns()?;
        }
        for (variable, (name, it)) in connector.data.iter_mut().zip(&it.data) {
            if values.iter().any(|it| it.0 == *name) {
                return Err(variable.name.fault("is also the name of a parameter or an index"));
            }
            let source = self.source(place.child("data").child(name).child("initial"), &it.initial);
            variable.value = self.read(source, values).optional()?;
        }
        let common = self.clause(ends, [&it.guard, &it.up, &it.transfer], place, values)?;
        let is_empty = common.guard.is_none() && common.up.is_empty() && common.down.is_empty();
        connector.common = Some(common).filter(|_| !is_empty);
        for (at, case) in it.cases.iter().enumerate() {
            let place = place.child("cases").child(at);
            let clause =
                self.clause(ends, [&case.guard, &case.up, &case.transfer], &place, values)?;
            let named = self.sites.names(&place.child("ends"), &case.ends);
            let ports = named.into_iter().flat_map(|it| unfold(&ends.ports, it)).collect();
            connector.interactions.push(tree::Interaction { ports, ..clause });
        }
        Ok(())
    }

    fn clause(
        &mut self,
        ends: &Ends,
        [guard, up, down]: [&'d String; 3],
        place: &Place,
        values: &[(String, Expr)],
    ) -> Fallible<tree::Interaction> {
        let texts = [("guard", guard), ("up", up), ("transfer", down)];
        let sources = texts.map(|(key, text)| self.source(place.child(key), text));
        let [guard, up, down] = sources.map(|it| self.read(it, values));
        let conjuncts =
            guard.optional()?.map(|it| ends.repeat(it.conjuncts().into_iter().cloned()));
        Ok(tree::Interaction {
            site: self.sites.of(place.clone()),
            ports: vec![],
            guard: conjuncts.transpose()?.map(|it| Expr::all(it, guard.first)),
            up: ends.repeat(up.statements()?)?,
            down: ends.repeat(down.statements()?)?,
        })
    }
}

impl Ends {
    /// `pieces`, with one that names a whole array repeated for each of its elements.
    fn repeat<T: Names + Clone>(&self, pieces: impl IntoIterator<Item = T>) -> Fallible<Vec<T>> {
        let mut repeated = vec![];
        for mut piece in pieces {
            let (mut count, mut fault) = (1, None);
            piece.change_names(&mut |name| match self.named(name) {
                Some((end, _)) if self.ambiguous.iter().any(|it| it == end) => {
                    fault = Some(name.site.fault(format!(
                        "two ends are named `{end}`; give one another name with `as`"
                    )));
                }
                Some((end, ports)) if ports[..] == [end] => {}
                Some((_, ports)) if count == 1 || count == ports.len() => count = ports.len(),
                Some(_) => fault = Some(name.site.fault("these arrays have different lengths")),
                None => {}
            });
            fault.map_or(Ok(()), Err)?;
            repeated.extend((0..count).map(|at| {
                let mut piece = piece.clone();
                piece.change_names(&mut |name| {
                    let Some((end, ports)) = self.named(name) else { return };
                    name.text.replace_range(
                        ..end.len(),
                        ports.get(at).or(ports.first()).map_or(end, |it| it),
                    );
                });
                piece
            }));
        }
        Ok(repeated)
    }

    /// The end whose data `name` is, with its ports.
    fn named(&self, name: &Name) -> Option<(&str, &Vec<String>)> {
        self.ports.get_key_value(name.text.split_once('.')?.0).map(|it| (it.0.as_str(), it.1))
    }
}
