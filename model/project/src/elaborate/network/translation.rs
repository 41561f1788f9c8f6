//! A translation under way: the types that it has made, and how it reads texts.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tenon_core::source::Place;
use tenon_lang::bip::tree::{self, Declaration, Expr, Name, Site};
use tenon_lang::bip::{Evaluator, Fallible, Text, Values};
use tenon_lang::syntax::{is_name, with_stack};

use super::constants::type_name;
use super::sites::Sites;
use crate::document::{Design, Document, Table};
use crate::edit::place;
use crate::elaborate::names::Names;
use crate::elaborate::output::Output;

/// For a machine and the position of one of its instances, that called component without its name.
pub type Owned<'a> = &'a dyn Fn(&mut Output, &str, usize) -> Option<tree::Called>;

/// The names and types of what a port carries.
pub type Fields = Rc<[(String, String)]>;

/// A machine, or a system with its parameters fixed, as those around it see it.
pub struct Shape<'d> {
    pub name: &'d str,
    pub design: &'d Design,
    /// The name of its type in BIP.
    pub ty: String,
    pub ports: Table<Fields>,
    /// Its parameters, unless it is a machine, whose instances share one type.
    pub values: Values,
    /// For a system, its instances.
    pub members: Table<Member<'d>>,
    /// How many instances it has, at every depth.
    pub size: usize,
    /// For a system, the two ends of each wire.
    pub wires: Vec<(Name, Name)>,
    /// For a system, the inner pin behind each of its own.
    pub pins: Table<Name>,
    /// For a machine, the sends that an action may make: how many come before each, and its message.
    pub sends: IndexSet<(usize, String)>,
}

/// An instance of a system.
pub struct Member<'d> {
    pub is_array: bool,
    pub elements: Vec<Element<'d>>,
}

/// One instance, which may be an element of an array.
pub struct Element<'d> {
    pub shape: Rc<Shape<'d>>,
    /// Its parameters.
    pub values: Values,
}

impl Shape<'_> {
    /// Whether it has nothing that BIP has not.
    pub fn is_plain(&self) -> bool {
        match self.design.machine() {
            Some(it) => {
                !it.has_messages() && !it.is_abstract && it.data.values().all(|it| !it.input)
            }
            None => self.design.system().is_some_and(|it| it.wires.is_empty()),
        }
    }
}

/// The name, type and default of each parameter of a design.
type Parameters<'d> = Rc<[(&'d str, &'static str, Source<'d>)]>;

/// A text of the document that has been given its sites.
#[derive(Clone, Copy)]
pub struct Source<'d> {
    pub text: &'d str,
    pub first: Site,
}

pub struct Translation<'t, 'd> {
    pub out: &'t mut Output,
    pub document: &'d Document,
    pub project: &'t Names,
    evaluator: &'t Evaluator<'t>,
    pub owned: Owned<'t>,
    pub sites: Sites,
    pub declarations: Vec<Declaration>,
    /// How many instances and interactions have been made.
    pub size: usize,
    /// By the design and, for a system, the values of its parameters.
    shapes: FxHashMap<(&'d str, String), Rc<Shape<'d>>>,
    parameters: FxHashMap<&'d str, Parameters<'d>>,
    port_types: FxHashMap<Fields, String>,
    /// For each name of a type, how many have been derived from it.
    type_names: FxHashMap<String, usize>,
}

impl<'t, 'd: 't> Translation<'t, 'd> {
    pub fn new(
        out: &'t mut Output,
        document: &'d Document,
        project: &'t Names,
        evaluator: &'t Evaluator<'t>,
        owned: Owned<'t>,
        sites: Sites,
    ) -> Self {
        let (declarations, size, shapes, parameters, port_types, type_names) = Default::default();
        Self {
            out,
            document,
            project,
            evaluator,
            owned,
            sites,
            declarations,
            size,
            shapes,
            parameters,
            port_types,
            type_names,
        }
    }

    pub fn source(&mut self, place: Place, text: &'d str) -> Source<'d> {
        Source { text, first: self.sites.of_text(place, text) }
    }

    /// `source`, to be read where `values` are known.
    pub fn read<'v>(&self, source: Source<'v>, values: &'v [(String, Expr)]) -> Text<'v>
    where
        't: 'v,
    {
        Text { text: source.text, first: source.first, values, evaluator: self.evaluator }
    }

    /// The text at `place`, to be read once and without values.
    pub fn text(&mut self, place: Place, text: &'d str) -> Text<'t> {
        let source = self.source(place, text);
        self.read(source, &[])
    }

    /// The name that the key `text` of the table at `table` declares.
    pub fn declared(&mut self, table: &Place, text: &str) -> Fallible<Name> {
        let name = self.sites.name(table.child(text), text);
        let rule = "is no valid name; use letters, digits and `_`, and do not start with a digit";
        if is_name(text) && text.is_ascii() { Ok(name) } else { Err(name.fault(rule)) }
    }

    /// The instance `name` of `design`, whose parameters are `given` by texts that see `values`.
    pub fn component(
        &mut self,
        design: &Name,
        name: Name,
        given: &[(Name, Source<'d>)],
        values: &[(String, Expr)],
    ) -> Fallible<(tree::Instance, Element<'d>)> {
        let designs = &self.document.designs;
        let Some((key, found)) = designs.get_key_value(&design.text) else {
            return Err(design.unknown("design", designs.keys()));
        };
        let parameters = self.parameters(key, found)?;
        if let Some((name, _)) = given.iter().find(|it| !found.parameters.contains_key(&it.0.text))
        {
            return Err(name.unknown("parameter", found.parameters.keys()));
        }
        let mut own = Values::new();
        for &(name, ty, default) in &*parameters {
            let given = given.iter().find(|it| it.0.text == name);
            let text = given.map_or(self.read(default, &own), |it| self.read(it.1, values));
            own.push((name.to_owned(), text.literal(Some(ty))?));
        }
        let (fixed, arguments) = match found.machine() {
            None => (own.clone(), vec![]),
            Some(_) => (vec![], own.iter().map(|it| it.1.clone()).collect()),
        };
        let variant = (key.as_str(), fixed.iter().map(|it| format!("{},", it.1)).collect());
        let shape = match self.shapes.get(&variant) {
            Some(known) => known.clone(),
            None => {
                let shape = Rc::new(with_stack(|| self.shape(design, (key, found), fixed))?);
                self.shapes.insert(variant, shape.clone());
                shape
            }
        };
        let ty = Name { text: shape.ty.clone(), site: design.site };
        Ok((tree::Instance { name, ty, arguments }, Element { shape, values: own }))
    }

    fn shape(
        &mut self,
        used: &Name,
        (name, design): (&'d str, &'d Design),
        values: Values,
    ) -> Fallible<Shape<'d>> {
        let place = place::design(name);
        let present = [
            ("operations", !design.operations.is_empty()),
            ("state", !design.state.is_empty()),
            ("invariants", !design.invariants.is_empty() && design.system().is_none()),
        ];
        let (ty, (ports, members, wires, pins, sends)) = (self.type_name(name), Default::default());
        let mut shape =
            Shape { name, design, ty, ports, values, members, size: 0, wires, pins, sends };
        let refused = present.into_iter().find(|it| it.1);
        match (design.machine(), design.system(), refused) {
            _ if !design.is_running() => {
                return Err(used.fault(
                    "does not run by itself; let a machine own it, and call it in an action",
                ));
            }
            (.., Some((key, _))) => {
                let message = format!("this design runs by itself, and can have no `{key}` here");
                return Err(self.sites.of(place.child(key)).fault(message));
            }
            (Some(machine), ..) => self.machine(&mut shape, machine)?,
            (_, Some(system), _) => self.system(&mut shape, system)?,
            _ => {}
        }
        Ok(shape)
    }

    /// The parameters of a design. Each has the type of its default.
    pub fn parameters(&mut self, name: &'d str, design: &'d Design) -> Fallible<Parameters<'d>> {
        if let Some(known) = self.parameters.get(name) {
            return Ok(known.clone());
        }
        let (table, mut values, mut found) =
            (place::design(name).child("parameters"), vec![], vec![]);
        for (name, text) in &design.parameters {
            self.declared(&table, name)?;
            let source = self.source(table.child(name), text);
            let value = self.read(source, &values).literal(None)?;
            found.push((name.as_str(), type_name(&value), source));
            values.push((name.clone(), value));
        }
        Ok(self.parameters.entry(name).or_insert(found.into()).clone())
    }

    /// The port type that carries `fields`.
    pub fn port_type(&mut self, fields: &Fields, site: Site) -> Name {
        let name = |text: &String| Name { text: text.clone(), site };
        if let Some(known) = self.port_types.get(fields) {
            return name(known);
        }
        let stem: String = fields.iter().flat_map(|it| ["_", &it.0]).collect();
        let text = self.type_name(&format!("Port{stem}"));
        let field =
            |it: &(_, _)| tree::Variable { name: name(&it.0), ty: name(&it.1), ..<_>::default() };
        self.declarations.push(Declaration::Port(name(&text), fields.iter().map(field).collect()));
        name(self.port_types.entry(fields.clone()).or_insert(text))
    }

    /// `stem`, with a number if another type has that name.
    pub fn type_name(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.type_names.contains_key(&name) {
            let uses = self.type_names.entry(stem.to_owned()).or_default();
            *uses += 1;
            name = format!("{stem}_{}", *uses + 1);
        }
        self.type_names.insert(name.clone(), 0);
        name
    }
}
