//! Designs that are implemented in C.

mod binding;
mod mirror;
mod sources;

use std::rc::Rc;

use tenon_core::program::{Builder, Call, Data, Statement};
use tenon_core::term::{Sort, Term, Terms};
use tenon_lang::c::{Entry, Function, Lowered, Unit};
use tenon_lang::syntax::did_you_mean;

pub use sources::{existing_files, read_sources};

use self::binding::{Binding, Target, bind};
use self::mirror::{Mirrors, store, written};
use self::sources::c_place;
use super::effects::Draft;
use super::hierarchy::Variant;
use super::names::{Definitions, Meaning, Names};
use super::output::Output;
use super::ports::Ports;
use super::promises::Site;
use super::state::State;
use super::types::{Cell, Ty, type_holding};
use crate::document::{CSource, Table};

/// The lowered source of one design.
#[derive(Default)]
pub struct Native {
    lowered: Option<Lowered>,
    /// In the order of the lowered entries.
    bindings: Table<Binding>,
    globals: Table<Data>,
    mirrors: Mirrors,
}

impl Native {
    /// The constants and types of a source.
    pub fn definitions(
        out: &mut Output,
        variant: &Variant<'_>,
        unit: Option<&Unit>,
    ) -> Definitions {
        let Some(unit) = unit else {
            return Definitions { incomplete: true, ..Definitions::default() };
        };
        let own =
            unit.constants().into_iter().filter(|it| !variant.parameters.contains_key(&it.name));
        let constants = own.map(|constant| {
            let value = out.terms().constant(constant.value);
            let data =
                constant.enumeration.map_or(Data::Scalar(value), |names| Data::Enum(value, names));
            (constant.name, Meaning::Known(Rc::new(data)))
        });
        let types = unit
            .types()
            .into_iter()
            .map(|(name, shape)| (name, Meaning::Known(Ty::of_shape(&shape))));
        Definitions { constants: constants.collect(), types: types.collect(), incomplete: false }
    }

    /// Lowers the functions that the operations need, and makes the globals the state.
    pub fn lower(
        out: &mut Output,
        names: &mut Names,
        state: &mut State,
        variant: &Variant<'_>,
        source: &CSource,
        unit: Option<&Unit>,
        ports: &mut Table<Ports>,
    ) -> Self {
        let Some(unit) = unit else { return Self::default() };
        let (bindings, initialiser) = bindings(out, variant, source, unit, ports);
        let has_initialiser = initialiser.is_some();
        let entries: Vec<_> =
            bindings.values().map(|it| it.entry.clone()).chain(initialiser).collect();
        let lowered = match unit.lower(&mut out.program, &entries) {
            Ok(lowered) => lowered,
            Err(faults) => {
                out.diagnostics.extend(faults);
                names.state.extend(unit.globals().into_iter().map(|it| (it.name, Meaning::Faulty)));
                Rc::make_mut(&mut names.imported).incomplete = true;
                return Self::default();
            }
        };
        let terms = out.terms();
        let mirrors = Mirrors::new(terms, &lowered);
        state.vars.extend(lowered.state.iter().map(|&var| mirrors.keeper(var)));
        for global in &lowered.globals {
            let (name, data) = (&global.global.name, mirrors.kept(terms, &global.data));
            if terms.variables_in(data.leaves()).is_empty() {
                Rc::make_mut(&mut names.imported)
                    .constants
                    .insert(name.clone(), Meaning::Known(Rc::new(data)));
            } else {
                state.show(names, name, data);
            }
        }
        // An earlier instance has used the same variables.
        let zeros =
            lowered.state.iter().map(|&var| (var, terms.zero(terms.variable(var).ty.sort())));
        let zeros: Vec<_> = zeros.collect();
        if has_initialiser || !zeros.is_empty() {
            state.initialise.push(Statement::Assign(zeros));
            state.initialise.call(Call::plain(lowered.initialise));
            let initialiser = lowered.entries.last().filter(|_| has_initialiser);
            initialiser.into_iter().for_each(|it| state.initialise.call(Call::plain(it.procedure)));
            state.initialise.push(mirrors.keep(|_| true));
        }
        let globals =
            lowered.globals.iter().map(|it| (it.global.name.clone(), it.data.clone())).collect();
        let native = Self { lowered: Some(lowered), bindings, globals, mirrors };
        ports.iter_mut().for_each(|(name, ports)| native.retype_outputs(terms, name, ports));
        native
    }

    /// An output holds what its C type holds; its declared type is a claim.
    fn retype_outputs(&self, terms: &mut Terms, operation: &str, ports: &mut Ports) {
        let Some(binding) = self.bindings.get(operation) else { return };
        for ((name, port), target) in ports.outputs.iter_mut().zip(&binding.outputs) {
            if let Some(data) = self.data(operation, target) {
                let value = adapt(terms, &port.cell.data, data);
                port.cell =
                    Cell::like(terms, name, &value, |terms, _, leaf| type_holding(terms, leaf));
            }
        }
    }

    fn data(&self, operation: &str, target: &Target) -> Option<&Data> {
        let wrapper = &self.lowered.as_ref()?.entries[self.bindings.get_index_of(operation)?];
        match target {
            Target::Slot(slot) => Some(&wrapper.ports.get(*slot)?.data),
            Target::Global(name) => self.globals.get(name),
        }
    }

    /// The body that hands the inputs to C, calls the function and takes the outputs.
    pub fn draft(&self, out: &mut Output, site: &Site<'_>) -> Draft {
        let mut body = Builder::default();
        let (Some(lowered), Some((index, _, binding))) =
            (&self.lowered, self.bindings.get_full(site.name))
        else {
            return Draft { body: Some(body), ..Draft::default() };
        };
        let wrapper = &lowered.entries[index];
        let mut changed = written(&out.program, wrapper.procedure);
        let (mut call, mut ported) = (Call::plain(wrapper.procedure), vec![]);
        body.push(self.mirrors.restore());
        for ((name, port), target) in site.ports.inputs.iter().zip(&binding.inputs) {
            let terms = out.terms();
            let Some(data) = self.data(site.name, target) else { continue };
            let value = adapt(terms, data, &port.cell.data);
            if let Target::Slot(slot) = target {
                call.inputs.extend(wrapper.ports[*slot].set(terms, &value));
                continue;
            }
            let pairs = data.leaves().into_iter().zip(value.leaves());
            match pairs.map(|(leaf, value)| store(terms, leaf, value)).collect::<Option<Vec<_>>>() {
                Some(stores) => stores.into_iter().for_each(|(var, value)| {
                    changed.insert(var);
                    body.assign(var, value);
                }),
                None => out.error(
                    &port.place,
                    format!("the global `{name}` cannot be an input, since its bytes are shared"),
                ),
            }
        }
        for (port, target) in site.ports.outputs.values().zip(&binding.outputs) {
            let value =
                self.data(site.name, target).map(|data| adapt(out.terms(), &port.cell.data, data));
            call.outputs.extend(value.iter().flat_map(|value| port.cell.set(value)));
        }
        for target in binding.inputs.iter().chain(&binding.outputs) {
            if let (Target::Global(_), Some(data)) = (target, self.data(site.name, target)) {
                ported.extend(self.mirrors.kept(out.terms(), data).leaves());
            }
        }
        body.call(call);
        body.push(self.mirrors.keep(|var| changed.contains(var)));
        let written = changed.into_iter().map(|var| self.mirrors.keeper(var)).collect();
        Draft { body: Some(body), written, ported, timed: wrapper.has_cost, ..Draft::default() }
    }
}

/// The operations that match their functions, and the initialiser.
fn bindings(
    out: &mut Output,
    variant: &Variant<'_>,
    source: &CSource,
    unit: &Unit,
    ports: &Table<Ports>,
) -> (Table<Binding>, Option<Entry>) {
    let functions: Table<Function> =
        unit.functions().into_iter().map(|it| (it.name.clone(), it)).collect();
    let globals = unit.globals().into_iter().map(|it| (it.name.clone(), it)).collect();
    let find = |out: &mut Output, name: &str, place| {
        if !functions.contains_key(name) {
            let hint = did_you_mean(name, functions.keys());
            out.error(&place, format!("the source defines no function `{name}`{hint}"));
        }
        functions.get(name)
    };
    let mut bindings = Table::new();
    for (name, operation) in &variant.design.operations {
        let place = variant.place.child("operations").child(name);
        let function = match operation.function.as_str() {
            "" => find(out, name, place.clone()),
            other => find(out, other, place.child("function")),
        };
        let binding = function.and_then(|it| bind(out, &ports[name], it, &globals, &place));
        bindings.extend(binding.map(|binding| (name.clone(), binding)));
    }
    let place = c_place(&variant.place).child("initialiser");
    let named = Some(&source.initialiser).filter(|name| !name.is_empty());
    let initialiser = named.and_then(|name| find(out, name, place.clone())).and_then(|function| {
        if !function.parameters.is_empty() {
            out.error(&place, "an initialiser takes no parameters");
            return None;
        }
        Some(Entry { function: function.name.clone(), ..Entry::default() })
    });
    (bindings, initialiser)
}

/// `value` laid out as `model`, which it has been matched with. C's integers serve as truths.
fn adapt(terms: &mut Terms, model: &Data, value: &Data) -> Data {
    match (model, value) {
        (Data::Array(models), Data::Array(values)) => Data::Array(
            models.iter().zip(values).map(|(it, value)| adapt(terms, it, value)).collect(),
        ),
        (Data::Record(models), Data::Record(values)) => {
            let field = |(name, model): &(String, Data)| {
                let value = values.iter().find(|it| it.0 == *name)?;
                Some((name.clone(), adapt(terms, model, &value.1)))
            };
            Data::Record(models.iter().filter_map(field).collect())
        }
        (_, Data::Scalar(value) | Data::Enum(value, _)) => {
            model.map(&mut |leaf| adapt_scalar(terms, leaf, *value))
        }
        _ => model.clone(),
    }
}

fn adapt_scalar(terms: &mut Terms, model: Term, value: Term) -> Term {
    let (zero, one) = (terms.int(0), terms.int(1));
    match (terms.sort(model), terms.sort(value)) {
        (Sort::Int, Sort::Bool) => terms.ite(value, one, zero),
        (Sort::Bool, Sort::Int) => {
            let is_zero = terms.equal(value, zero);
            terms.not(is_zero)
        }
        _ => value,
    }
}
