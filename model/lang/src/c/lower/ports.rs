//! Wraps functions so that a design can call them on ports, and never sees a pointer.

use tenon_core::program::{Call, Procedure, Program, Statement};
use tenon_core::term::{self, Sort, Term};

use super::cells::{Memory, Slot};
use super::{Lowerer, Result};
use crate::c::arithmetic;
use crate::c::flow::{Flow, reach};
use crate::c::interface::{
    Direction, Entry, Global, Lowered, LoweredGlobal, Passing, Port, Wrapper,
};
use crate::c::shape::{self, shape_of};
use crate::c::text::fault_of;
use crate::c::tree::{
    Definition, Kind, Length, NOWHERE, Object, ObjectId, STATIC, ScopeId, Spot, Tree,
};
use crate::c::unit::{passing, port_type};

/// The most scalars in a port or a global.
const MOST_SCALARS: usize = 1 << 16;

/// How a wrapper calls its function.
struct Caller {
    function: ObjectId,
    /// Holds what the pointer parameters point to.
    scope: ScopeId,
    /// Each parameter, with the object that holds its port.
    ports: Vec<(ObjectId, ObjectId, Direction)>,
}

/// Adds a fresh copy of `globals`, and of all that `entries` reach, to `program`.
pub fn lower(
    program: &mut Program,
    mut tree: Tree,
    entries: &[Entry],
    globals: Vec<(ObjectId, Global)>,
) -> Result<Lowered> {
    let callers = entries.iter().map(|it| caller(&mut tree, it)).collect::<Result<Vec<_>>>()?;
    let pointers = callers.iter().flat_map(|it| &it.ports).filter(|it| it.0 != it.1);
    let seeds = pointers
        .clone()
        .map(|&(parameter, port, _)| (parameter, [(port, tree.objects[port].ty)].into()))
        .collect();
    let roots = callers
        .iter()
        .map(|it| it.function)
        .chain(globals.iter().map(|it| it.0))
        .chain(pointers.map(|it| it.1));
    let flow = Flow::new(&tree, reach(&tree, roots), seeds, vec![]);
    let mut lowerer = Lowerer { checks_promises: true, ..Lowerer::new(program, &tree, &flow) };

    let entries = callers.iter().map(|it| lowerer.wrapper(it)).collect::<Result<Vec<_>>>()?;
    let ((), graph) = lowerer.graph(NOWHERE, Lowerer::initialise_statics)?;
    let initialise = lowerer.program.add_procedure(Procedure::with_body("initialise", graph));
    lowerer.lower_functions()?;
    for wrapper in entries.iter().filter(|_| !lowerer.witnesses.is_empty()) {
        let choices = lowerer.choose_witnesses();
        lowerer.program[wrapper.procedure]
            .body
            .iter_mut()
            .for_each(|it| it.prepend(choices.clone()));
    }
    let mut state = vec![];
    for object in lowerer.statics() {
        state.extend(lowerer.vars_of(object)?);
    }
    state.extend(lowerer.bases.values().chain(lowerer.generations.values()));
    let globals = globals
        .into_iter()
        .filter_map(|(object, global)| lowerer.global(object, global).transpose());
    Ok(Lowered { initialise, state, globals: globals.collect::<Result<_>>()?, entries })
}

fn caller(tree: &mut Tree, entry: &Entry) -> Result<Caller> {
    let missing = || {
        fault_of(
            &tree.sources[0].position(0).file,
            format!("there is no function `{}`", entry.function),
        )
    };
    let function = tree.function_named(&entry.function).ok_or_else(missing)?;
    if let Definition::Refused(fault) = &tree.objects[function].definition {
        return Err(fault.clone());
    }
    let (scope, mut ports) = (tree.add_scope(STATIC, NOWHERE), vec![]);
    for (parameter, declared) in tree.objects[function].parameters.clone() {
        let Object { name, ty, span, .. } = tree.objects[parameter].clone();
        let mut held = port_type(&tree.types, ty, declared);
        if let Some((element, &(_, length))) =
            held.zip(entry.lengths.iter().find(|it| it.0 == name))
        {
            held = (length <= MOST_SCALARS)
                .then(|| tree.types.intern(Kind::Array(element, Length::Fixed(length as u64))));
        }
        let held = held.filter(|&it| {
            shape_of(&tree.types, it, None).is_some_and(|it| it.scalars() <= MOST_SCALARS)
        });
        let held = held.ok_or_else(|| {
            tree.fault(span, format!("`{name}` has a type that cannot be a port"))
        })?;
        let direction = match passing(&tree.types, ty) {
            Passing::Pointer if entry.in_out.contains(&name) => Direction::InOut,
            Passing::Pointer => Direction::Output,
            _ => Direction::Input,
        };
        let is_pointer = tree.types.pointee(ty).is_some();
        let port = if is_pointer {
            tree.add_object(Object { scope, ..Object::new(&name, held, span) })
        } else {
            parameter
        };
        ports.push((parameter, port, direction));
    }
    Ok(Caller { function, scope, ports })
}

impl Lowerer<'_> {
    pub(super) fn initialise_statics(&mut self) -> Result<()> {
        self.choose_bases();
        self.statics().into_iter().try_for_each(|it| self.initialise(it))
    }

    fn global(&mut self, object: ObjectId, global: Global) -> Result<Option<LoweredGlobal>> {
        let (memory, vars) = (self.memory(object)?, self.vars_of(object)?);
        Ok(self
            .data(&memory, self.tree.objects[object].ty, MOST_SCALARS)
            .map(|data| LoweredGlobal { global, data, vars }))
    }

    fn wrapper(&mut self, caller: &Caller) -> Result<Wrapper> {
        let (tree, object) = (self.tree, &self.tree.objects[caller.function]);
        let result = object.function().and_then(|it| it.result).map(|it| (it, Direction::Output));
        let held: Vec<_> = caller.ports.iter().map(|it| (it.1, it.2)).chain(result).collect();
        let (ports, graph) = self.graph(NOWHERE, |it| {
            let ports: Vec<_> =
                held.iter().map_while(|&(object, direction)| it.port(object, direction)).collect();
            it.assume_bases();
            for (&(parameter, object, _), port) in caller.ports.iter().zip(&ports) {
                it.fill(object, port)?;
                if parameter != object {
                    let pointer = it.pointer_to(object);
                    it.store(&it.whole(parameter), &pointer)?;
                }
            }
            it.check_requirements(caller.function, &[], object.span)?;
            let callee = it.procedure(caller.function);
            it.frame.body.call(Call::plain(callee));
            held.iter()
                .zip(&ports)
                .filter(|it| it.1.direction != Direction::Input)
                .try_for_each(|(held, port)| it.drain(held.0, port))?;
            it.leave(caller.scope);
            Ok(ports)
        })?;
        let origin = Some(tree.position(object.span).into());
        let procedure = self
            .program
            .add_procedure(Procedure { origin, ..Procedure::with_body(&object.name, graph) });
        let called = self.flow.callees(caller.function).into_iter().chain([caller.function]);
        let annotations =
            called.filter_map(|it| tree.objects[it].function()).flat_map(|it| &it.annotations);
        let has_cost =
            annotations.flat_map(|it| &it.clauses).any(|it| it.annotation.keyword == "cost");
        Ok(Wrapper { procedure, ports, has_cost })
    }

    fn port(&mut self, object: ObjectId, direction: Direction) -> Option<Port> {
        let (types, Object { name, ty, .. }) = (&self.tree.types, &self.tree.objects[object]);
        let shape = shape_of(types, *ty, None).filter(|it| it.scalars() <= MOST_SCALARS)?;
        let names = shape.data(&mut std::iter::empty()).named_leaves(name);
        let (mut vars, mut leaves) = (vec![], vec![]);
        for (spot, (name, _)) in shape::leaves(types, Spot::whole(*ty)).into_iter().zip(names) {
            let integer = types.as_integer(spot.ty);
            let width = spot.bits.map(|it| it.width).or(integer.map(|it| it.bits));
            let ty = match integer.zip(width) {
                Some((integer, _)) if integer.bits == 1 => term::Type::BOOL,
                Some((integer, width)) if integer.signed => term::Type::Signed(width),
                Some((_, width)) => term::Type::Any(Sort::Bits(width)),
                None => self.layout(spot.ty, false).cells[0].1.clone(),
            };
            let (is_truth, var) = (ty == term::Type::BOOL, self.terms().declare(name, ty));
            let cell = self.terms().var(var);
            leaves.push(if is_truth { cell } else { self.leaf(cell, spot.ty) });
            vars.push(var);
        }
        Some(Port {
            name: name.clone(),
            direction,
            data: shape.data(&mut leaves.into_iter()),
            shape,
            vars,
        })
    }

    /// Gives `object` the value of `port` if that is an input, and any value besides.
    fn fill(&mut self, object: ObjectId, port: &Port) -> Result<()> {
        let (types, place) = (&self.tree.types, self.whole(object));
        let (old, vars) = (self.memory(object)?, self.vars_of(object)?);
        let mut memory = Memory::clone(&old);
        let spots = shape::leaves(types, Spot::whole(place.ty));
        for (spot, &var) in
            spots.iter().zip(&port.vars).filter(|_| port.direction != Direction::Output)
        {
            let terms = self.terms();
            let (slot, value) = (Slot::of(terms, spot), terms.var(var));
            let cell = match types.as_integer(spot.ty) {
                Some(integer) if integer.bits == 1 => arithmetic::from_truth(terms, value, 1),
                Some(integer) => terms.resize(value, integer.bits, integer.signed),
                None => value,
            };
            self.insert(&mut memory, &slot, (spot.ty, spot.bits), &[cell], place.span)?;
        }
        let is_needed = |var: &term::Var| vars.contains(var);
        let unset: Vec<_> = self
            .program
            .terms
            .variables_in(memory.cells.iter().copied())
            .into_iter()
            .filter(is_needed)
            .collect();
        unset.into_iter().for_each(|var| self.push(Statement::Havoc(var)));
        self.assign(vars, memory.cells);
        Ok(())
    }

    /// Gives `port` the value of `object`.
    fn drain(&mut self, object: ObjectId, port: &Port) -> Result<()> {
        let memory = self.memory(object)?;
        if let Some(value) = self.data(&memory, self.tree.objects[object].ty, MOST_SCALARS) {
            let (vars, cells): (_, Vec<Term>) = port.set(self.terms(), &value).into_iter().unzip();
            self.assign(vars, cells);
        }
        Ok(())
    }
}
