//! The state of a design, and its invariants.

use std::rc::Rc;

use tenon_core::program::{Builder, Clause, ClauseId, Data, Kind, Named, Standing, Statement};
use tenon_core::source::Place;
use tenon_core::term::{Term, Terms, Var};
use tenon_lang::contract::{Lowered, Lowering, Moment};
use tenon_lang::syntax::did_you_mean;

use super::definitions::type_of;
use super::hierarchy::Variant;
use super::names::{Meaning, Names};
use super::output::Output;
use super::reader::{Reader, Sight};
use super::types::{Cell, Ty};
use crate::document::{Implementation, StateVariable, Table};

/// What lasts between the calls of a design.
#[derive(Default)]
pub struct State {
    pub vars: Vec<Var>,
    pub shown: Vec<Named>,
    pub ghosts: Table<Cell>,
    /// Sets all of `vars`.
    pub initialise: Builder,
    pub invariants: Vec<ClauseId>,
    pub inherited: Vec<(ClauseId, Term)>,
}

impl State {
    /// Lets contracts name a part of the state.
    pub fn show(&mut self, names: &mut Names, name: &str, data: Data) {
        names.state.insert(name.to_owned(), Meaning::Known(Rc::new(data.clone())));
        if data != Data::Record(vec![]) {
            self.shown.push((name.to_owned(), data));
        }
    }

    /// Adds the variables and the invariants that the design declares.
    pub fn declare(&mut self, out: &mut Output, names: &mut Names, variant: &Variant<'_>) {
        let standing = standing(variant);
        for (name, variable) in &variant.design.state {
            let place = variant.place.child("state").child(name);
            out.check_name(name, &place);
            let ty = type_of(out, names, &variable.ty, &place.child("type"));
            let declared = ty.and_then(|ty| {
                let data = match &variant.design.implementation {
                    Some(Implementation::C(_) | Implementation::Lustre(_)) if !variable.ghost => {
                        global(out, names, name, variable, &ty, &place)?
                    }
                    _ => self.variable(out, names, variant, name, &ty, &place)?,
                };
                Some((ty, data))
            });
            let Some((ty, data)) = declared else {
                names.state.entry(name.clone()).or_insert(Meaning::Faulty);
                continue;
            };
            let clause = range_clause(name, &ty, &data, &place, ty.claim(out.terms(), &data));
            self.invariants
                .extend(clause.map(|it| out.program.add_clause(Clause { standing, ..it })));
        }
        for (name, text) in &variant.design.invariants {
            let Some(text) = out.parse(text, &variant.place.child("invariants").child(name)) else {
                continue;
            };
            let Some(lowered) = Reader::new(out, names, Sight::State, &mut ()).condition(&text)
            else {
                continue;
            };
            let condition = meaning(out.terms(), &lowered, standing);
            let clause = Clause::new(Kind::Contract, name, text.shown, text.place, condition);
            let clause = Clause { standing, parts: lowered.parts, ..clause };
            self.invariants.push(out.program.add_clause(clause));
        }
    }

    fn variable(
        &mut self,
        out: &mut Output,
        names: &mut Names,
        variant: &Variant<'_>,
        name: &str,
        ty: &Ty,
        place: &Place,
    ) -> Option<Data> {
        let variable = &variant.design.state[name];
        let implemented = variant.design.implementation.is_some();
        if names.state.contains_key(name) || names.parameters.contains_key(name) {
            out.error(place, format!("the name `{name}` is already taken in this design"));
            return None;
        }
        if implemented && !variable.ghost {
            out.error(
                place,
                "a composite keeps its state in its instances; make this a ghost variable",
            );
        } else if implemented && variable.initial.trim().is_empty() {
            out.error(place, format!("the ghost variable `{name}` needs an initial value"));
        }
        // Updates are mathematical, so even a sized type is a claim about a ghost variable.
        let cell =
            ty.declare(out.terms(), name, if variable.ghost { Ty::unbounded } else { Ty::carrier });
        let initial =
            out.parse_optional(&variable.initial, &place.child("initial")).and_then(|text| {
                let mut none = ();
                let mut reader = Reader::new(out, names, Sight::Constants, &mut none);
                let lowered = reader.value_for(&text, &cell.data);
                reader.constant(&text, lowered)
            });
        match initial {
            Some(value) if ty.claim(out.terms(), &value) != Term::TRUE => {
                out.error(&place.child("initial"), format!("this is no value of `{ty}`"));
            }
            Some(value) => self.initialise.push(Statement::Assign(cell.set(&value))),
            None => cell.vars.iter().for_each(|&var| self.initialise.push(Statement::Havoc(var))),
        }
        let data = cell.data.as_ref().clone();
        self.vars.extend(&cell.vars);
        self.show(names, name, data.clone());
        self.ghosts.extend(variable.ghost.then(|| (name.to_owned(), cell)));
        Some(data)
    }
}

/// The C global that a declaration gives a type, laid out as that type.
fn global(
    out: &mut Output,
    names: &Names,
    name: &str,
    variable: &StateVariable,
    ty: &Ty,
    place: &Place,
) -> Option<Data> {
    let Some(Meaning::Known(data)) = names.state.get(name) else {
        if !names.imported.incomplete {
            let hint = did_you_mean(name, names.state.keys());
            out.error(
                place,
                format!("the source has no global `{name}`, and this is no ghost variable{hint}"),
            );
        }
        return None;
    };
    if !variable.initial.trim().is_empty() {
        out.error(
            &place.child("initial"),
            format!("`{name}` gets its first value from the source"),
        );
    }
    let (model, mut none) = (ty.zero(out.terms()), ());
    let mut reader = Reader::new(out, names, Sight::State, &mut none);
    let matched =
        Lowering::new(&mut reader, Moment::Now).zip(&model, data, &mut |it, ours, theirs| {
            if it.terms().sort(ours) == it.terms().sort(theirs) {
                Ok(theirs)
            } else {
                Err(String::new())
            }
        });
    let message = format!("`{ty}` does not match the type of `{name}` in the source");
    matched.map_err(|_| out.error(&place.child("type"), message)).ok()
}

/// The promises of an abstract design are assumptions.
pub fn standing(variant: &Variant<'_>) -> Standing {
    if variant.design.implementation.is_some() { Standing::Checked } else { Standing::Open }
}

/// Where a condition is undefined, it cannot be proved, and to assume it says nothing.
pub fn meaning(terms: &mut Terms, lowered: &Lowered<Term>, standing: Standing) -> Term {
    match standing {
        Standing::Open => terms.implies(lowered.defined, lowered.value),
        _ => lowered.holds(terms),
    }
}

/// The clause that `name` keeps to its declared type, unless `condition` is plainly true.
pub fn range_clause(
    name: &str,
    ty: &Ty,
    data: &Data,
    place: &Place,
    condition: Term,
) -> Option<Clause> {
    (condition != Term::TRUE).then(|| {
        let text = format!("{name} is in {ty}");
        let clause =
            Clause::new(Kind::Range, format!("range:{name}"), text, place.clone(), condition);
        Clause { parts: vec![(name.to_owned(), data.clone())], ..clause }
    })
}
