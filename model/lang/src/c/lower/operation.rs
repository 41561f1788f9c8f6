//! Makes a function an operation that is checked on its own.

use tenon_core::program::{Call, Graph, Named, Procedure, Program, Specification, Statement};
use tenon_core::system::Operation;
use tenon_core::term::{self, INDEX_BITS, Op};

use super::acsl::Snapshot;
use super::cells::index;
use super::outside::{Outside, surround};
use super::{Lowerer, Result};
use crate::c::flow::{Flow, reach};
use crate::c::tree::{
    Definition, Form, Function, Kind, Length, Linkage, NOWHERE, ObjectId, Tree, Type,
};

/// A function as an operation.
pub struct Checked {
    pub operation: Operation,
    /// The functions that it may call.
    pub called: Vec<ObjectId>,
    /// The objects that it hands to functions without a body.
    pub handed_over: Vec<ObjectId>,
}

/// Adds `function` to `program`, with a fresh copy of all that it reaches. `main` starts from the
/// initial state, and any other function from any state.
pub fn operation(program: &mut Program, tree: &Tree, id: ObjectId) -> Result<Checked> {
    let object = &tree.objects[id];
    let function = match &object.definition {
        Definition::Function(function) => function,
        Definition::Refused(fault) => return Err(fault.clone()),
        _ => return Err(tree.fault(object.span, format!("`{}` has no body", object.name))),
    };
    if object.name == "main" {
        let flow = Flow::new(tree, reach(tree, [id]), vec![], vec![]);
        return Lowerer::new(program, tree, &flow)
            .operation(id, function, |it| it.start_program(function));
    }
    let mut attempt = |as_arrays: bool| -> Result<(Checked, bool)> {
        let mut tree = tree.clone();
        let Outside { objects, flow } = surround(&mut tree, id, as_arrays);
        let mut lowerer = Lowerer::new(program, &tree, &flow);
        let operation =
            lowerer.operation(id, function, |it| it.start_anywhere(function, &objects))?;
        let is_left =
            |it: &ObjectId| lowerer.indexed.contains(it) || lowerer.bases.contains_key(it);
        Ok((operation, objects.iter().any(|it| is_left(it) && !lowerer.lengths.contains_key(it))))
    };
    match attempt(false)? {
        (operation, false) => Ok(operation),
        _ => Ok(attempt(true)?.0),
    }
}

impl Lowerer<'_> {
    fn operation(
        &mut self,
        id: ObjectId,
        function: &Function,
        start: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Checked> {
        let (object, callee) = (&self.tree.objects[id], self.procedure(id));
        let mut entry = Snapshot::default();
        let (mut contract, mut prepare) = self.graph(NOWHERE, |it| {
            start(it)?;
            let contract = it.own_contract(id, &mut entry)?;
            it.push(Statement::Assign(std::mem::take(&mut entry.assignments)));
            Ok(contract)
        })?;
        let (inputs, outputs) = self.interface(function)?;
        self.lower_functions()?;
        prepare.prepend(self.choose_witnesses());
        let mut add = |clauses: &mut Vec<_>| {
            clauses.drain(..).map(|it| self.program.add_clause(it)).collect::<Vec<_>>()
        };
        let (requires, ensures, frame) =
            (add(&mut contract.requires), add(&mut contract.ensures), add(&mut contract.frame));
        let checks = add(&mut contract.coverage).into_iter().map(Statement::Check);
        let body = Graph::straight(
            checks.chain([Statement::Call(Box::new(Call::plain(callee)))]).collect(),
        );
        let specification = Specification { requires, ensures, frame, ..Specification::default() };
        let origin = Some(self.tree.position(object.span).into());
        let procedure = self.program.add_procedure(Procedure {
            origin,
            specification,
            ..Procedure::with_body(&object.name, body)
        });
        let prepare = self.program.add_procedure(Procedure::with_body("prepare", prepare));
        Ok(Checked {
            operation: Operation {
                procedure,
                prepare,
                inputs,
                outputs,
                transparent: false,
                monitoring: None,
            },
            called: self.procedures.keys().copied().collect(),
            handed_over: std::mem::take(&mut self.handed_over),
        })
    }

    fn start_program(&mut self, main: &Function) -> Result<()> {
        self.initialise_statics()?;
        for &id in &main.parameters {
            let parameter = &self.tree.objects[id];
            self.scramble(id)?;
            if self.tree.types.as_integer(parameter.ty).is_some_and(|it| it.signed) {
                let count = self.load(&self.whole(id))?[0];
                let terms = self.terms();
                let zero = terms.zero(terms.sort(count));
                let is_count = terms.apply(Op::SignedLe, &[zero, count]);
                self.push(Statement::Assume(is_count));
            } else if self.tree.types.has_pointer(parameter.ty) && is_used(self.tree, id) {
                return Err(self.tree.fault(
                    parameter.span,
                    format!(
                        "reading the command line through `{}` is not supported",
                        parameter.name
                    ),
                ));
            }
        }
        Ok(())
    }

    fn start_anywhere(&mut self, function: &Function, outside: &[ObjectId]) -> Result<()> {
        for &object in outside {
            let writable = self.variable_of(object, ".writable", term::Type::BOOL);
            self.push(Statement::Havoc(writable));
            self.writable.insert(object, self.program.terms.var(writable));

            let (Some(length), Kind::Array(element, _)) =
                (self.length(object), self.tree.types.kind(self.tree.objects[object].ty))
            else {
                continue;
            };
            let terms = &mut self.program.terms;
            let (count, most) = (
                terms.var(length),
                index(terms, self.tree.types.capacity(element, Length::Variable)),
            );
            let fits = terms.le(count, most);
            self.push(Statement::Havoc(length));
            self.push(Statement::Assume(fits));
        }
        self.choose_bases();
        function
            .parameters
            .iter()
            .copied()
            .chain(self.statics())
            .try_for_each(|it| self.scramble(it))?;
        function.parameters.iter().try_for_each(|&it| self.narrow(it))
    }

    /// Where no address becomes a number, all offsets that no object has are alike. Without the
    /// wide ones, solvers can see that pointer arithmetic does not wrap.
    fn narrow(&mut self, parameter: ObjectId) -> Result<()> {
        let (types, object) = (&self.tree.types, &self.tree.objects[parameter]);
        let width = types.target.pointer_bits();
        if let ([_, offset], Some(_)) = (&self.vars_of(parameter)?[..], types.pointee(object.ty))
            && self.bases.is_empty()
            && width > INDEX_BITS
        {
            let narrow = self.variable_of(parameter, ".offset", term::Type::Signed(INDEX_BITS));
            self.push(Statement::Havoc(narrow));
            let narrow = self.terms().var(narrow);
            let wide = self.terms().resize(narrow, width, true);
            self.frame.body.assign(*offset, wide);
        }
        Ok(())
    }

    /// What traces show at the call and at the return.
    fn interface(&mut self, function: &Function) -> Result<(Vec<Named>, Vec<Named>)> {
        let (mut inputs, mut outputs) = (vec![], vec![]);
        outputs.extend(function.result.map(|it| self.shown_object(it)).transpose()?.flatten());
        for &parameter in &function.parameters {
            inputs.extend(self.shown_object(parameter)?);
            let object = &self.tree.objects[parameter];
            let Some(to) = self.tree.types.pointee(object.ty) else { continue };
            let pointer = self.read(&self.whole(parameter), Self::memory)?;
            let place =
                self.resolve(&pointer, &self.flow.contents(&[parameter]), to, object.span, false)?;
            inputs.extend(self.shown_place(format!("*{}", object.name), &place)?);
        }
        for global in
            self.statics().into_iter().filter(|&it| self.tree.objects[it].linkage != Linkage::None)
        {
            let shown = self.shown_object(global)?;
            inputs.extend(shown.clone());
            outputs.extend(shown);
        }
        Ok((inputs, outputs))
    }
}

/// Whether `variable` is named other than to be cast to `void`.
fn is_used(tree: &Tree, variable: ObjectId) -> bool {
    let is_it =
        |id: usize| matches!(tree.expressions[id].form, Form::Object(named) if named == variable);
    let drops = tree.expressions.iter().filter(|it| match it.form {
        Form::Convert(value) if it.ty == Type::VOID => {
            matches!(tree.expressions[value].form, Form::Load(place) if is_it(place))
        }
        _ => false,
    });
    (0..tree.expressions.len()).filter(|&it| is_it(it)).count() > drops.count()
}
