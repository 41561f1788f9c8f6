//! A machine becomes an atom type.

use tenon_core::source::Place;
use tenon_core::term::Precision;
use tenon_lang::bip::Fallible;
use tenon_lang::bip::tree::{self, Atom, Declaration, Expr, Name};

use super::translation::{Fields, Shape, Source, Translation};
use crate::document::{Machine, Table, Transition, Variable, field_names};
use crate::edit::place;
use crate::elaborate::definitions::type_of;
use crate::elaborate::types::Ty;

impl<'t, 'd: 't> Translation<'t, 'd> {
    /// Declares the type of `machine`, and completes its `shape`.
    pub fn machine(&mut self, shape: &mut Shape<'d>, machine: &'d Machine) -> Fallible<()> {
        let place = place::design(shape.name).child("implementation").child("machine");
        let name = self.sites.name(place::design(shape.name), &shape.ty);
        let data = self.variables(&place.child("data"), &machine.data)?;
        let mut atom = Atom { name, data, ..Atom::default() };
        for &(name, ty, default) in &*self.parameters(shape.name, shape.design)? {
            let [name, ty] = [name, ty].map(|it| Name { text: it.to_owned(), site: default.first });
            atom.parameters.push(tree::Variable { name, ty, ..tree::Variable::default() });
        }
        for (at, name) in machine.instances.keys().enumerate() {
            let name = self.declared(&place.child("instances"), name)?;
            let called = (self.owned)(self.out, shape.name, at);
            let called =
                called.ok_or_else(|| name.fault("is no component that can be called here"))?;
            atom.called.push(tree::Called { name, ..called });
        }
        self.ports(&mut atom, shape, machine, &place.child("ports"))?;
        for (name, it) in &machine.places {
            let name = self.declared(&place.child("places"), name)?;
            atom.initial.to.extend(it.initial.then(|| name.clone()));
            atom.places.push(name);
        }
        if machine.is_abstract {
            if !machine.places.is_empty() || !machine.invariants.is_empty() {
                return Err(atom
                    .name
                    .fault("is abstract, and can have no places and no invariants"));
            }
            super::object::offer_anything(&mut atom);
        }
        if atom.initial.to.is_empty() {
            return Err(atom.name.fault("needs a place that is marked as initial"));
        }
        let start = self.text(place.child("start"), &machine.start);
        (atom.initial.site, atom.initial.action) = (start.first, start.statements()?);
        for (at, transition) in machine.transitions.iter().enumerate() {
            atom.transitions
                .push(self.transition(transition, &place.child("transitions").child(at))?);
        }
        for (name, it) in &machine.places {
            let entry = self
                .text(place.child("places").child(name).child("entry"), &it.entry)
                .statements()?;
            let all = atom.transitions.iter_mut().chain([&mut atom.initial]);
            all.filter(|it| it.to.iter().any(|it| it.text == *name))
                .for_each(|it| it.action.extend(entry.clone()));
        }
        self.messages(&mut atom, shape, machine, &place)?;
        for (name, rule) in &machine.priorities {
            let table = place.child("priorities");
            if !rule.each.trim().is_empty() {
                let site = self.sites.of(table.child(name).child("each"));
                return Err(site.fault("only a priority of a system has indices"));
            }
            atom.priorities.extend(self.priorities(&table, name, rule, &[], &Table::new())?);
        }
        for (name, invariant) in &machine.invariants {
            let table = place.child("invariants");
            atom.invariants.push(tree::Invariant {
                name: self.declared(&table, name)?,
                places: self.sites.names(&table.child(name).child("at"), &invariant.at),
                condition: self
                    .text(table.child(name).child("holds"), &invariant.holds)
                    .expression()?,
            });
        }
        self.declarations.push(Declaration::Atom(atom));
        Ok(())
    }

    fn ports(
        &mut self,
        atom: &mut Atom,
        shape: &mut Shape<'d>,
        machine: &'d Machine,
        table: &Place,
    ) -> Fallible<()> {
        for (own, port) in &machine.ports {
            let name = self.declared(table, own)?;
            let data = self.sites.names(&table.child(own).child("data"), &port.data);
            let mut fields = fields(&data, atom.parameters.iter().chain(&atom.data))?;
            let outside = port.name_outside(own);
            let export = (!port.private).then(|| self.sites.name(table.child(own), outside));
            if !port.private {
                fields = shape.ports.entry(outside.to_owned()).or_insert(fields).clone();
            }
            atom.ports.push(tree::Port {
                ty: self.port_type(&fields, name.site),
                name,
                data,
                export,
            });
        }
        Ok(())
    }

    fn transition(&mut self, it: &'d Transition, place: &Place) -> Fallible<tree::Transition> {
        let site = self.sites.of(place.clone());
        if it.from.is_empty() || it.to.is_empty() {
            return Err(site.fault("a transition needs a place to come from and one to go to"));
        }
        Ok(tree::Transition {
            site,
            port: (!it.on.trim().is_empty()).then(|| self.sites.name(place.child("on"), &it.on)),
            from: self.sites.names(&place.child("from"), &it.from),
            to: self.sites.names(&place.child("to"), &it.to),
            guard: self.text(place.child("guard"), &it.guard).optional()?,
            action: self.text(place.child("action"), &it.action).statements()?,
        })
    }

    /// The variables of the table at `table`.
    pub fn variables(
        &mut self,
        table: &Place,
        variables: &'d Table<Variable>,
    ) -> Fallible<Vec<tree::Variable>> {
        let variable = |(name, it): (&String, &'d Variable)| {
            let place = table.child(name);
            let typed = self.typed(&it.ty, place.child("type"))?;
            Ok(tree::Variable {
                name: self.declared(table, name)?,
                value: self
                    .text(place.child("initial"), &it.initial)
                    .optional()?
                    .or(it.input.then(|| Expr::Int(0.into()))),
                exported: it.exported,
                constant: it.constant || it.input,
                ..typed
            })
        };
        variables.iter().map(variable).collect()
    }

    /// A variable without a name, of the type that `text` spells.
    pub fn typed(&mut self, text: &'d str, place: Place) -> Fallible<tree::Variable> {
        let site = self.sites.of_text(place.clone(), text);
        let of =
            |ty: &str| tree::Variable { ty: Name { text: ty.to_owned(), site }, ..<_>::default() };
        if let Some((low, high)) = text.split_once("..") {
            let after = tree::Site(site.0 + low.len() + 2);
            let [low, high] =
                [Source { text: low, first: site }, Source { text: high, first: after }]
                    .map(|it| self.read(it, &[]).expression());
            return Ok(tree::Variable { range: Some([low?, high?].into()), ..of("int") });
        }
        let text = Some(text.trim()).filter(|it| !it.is_empty()).unwrap_or("int");
        if self.project.ty(text).is_none() && !text.contains('[') {
            return Ok(of(text));
        }
        let ty = type_of(self.out, self.project, text, &place);
        let range = ty.as_ref().and_then(Ty::bounds).map(|it| [it.0, it.1].map(Expr::Int).into());
        Ok(match ty {
            Some(Ty::Bool) => of("bool"),
            Some(Ty::Float(Precision::Double)) => of("float"),
            Some(Ty::Enum(members)) => {
                tree::Variable { range, members: Some(members), ..of("int") }
            }
            Some(Ty::Int | Ty::Machine(_) | Ty::Range(_)) | None => {
                tree::Variable { range, ..of("int") }
            }
            Some(_) => return Err(site.fault("a machine holds only integers, `bool` and `double`")),
        })
    }
}

/// The fields of a port that carries `data`, which are among `variables`.
pub fn fields<'v>(
    data: &[Name],
    variables: impl Iterator<Item = &'v tree::Variable> + Clone,
) -> Fallible<Fields> {
    let field = |(name, field): (&Name, String)| {
        let found = variables.clone().find(|it| it.name.text == name.text);
        let unknown = || name.unknown("variable", variables.clone().map(|it| &it.name.text));
        Ok((field, found.ok_or_else(unknown)?.ty.text.clone()))
    };
    data.iter().zip(field_names(data.iter().map(|it| &*it.text))).map(field).collect()
}
