//! Calls, by name or through a pointer.

use tenon_core::program::{Call, Event, Exit};
use tenon_core::term::{Op, Term};

use super::{Cells, Hazard, Lowerer, Result};
use crate::c::tree::{Definition, ExprId, Function, Linkage, ObjectId, Span, Type};

const CALLEE: Hazard = Hazard::new("pointer", "calls a function of its type");

/// A call whose arguments have been evaluated.
pub struct Site<'a> {
    pub span: Span,
    /// The type that the caller expects back.
    pub result: Type,
    pub arguments: &'a [ExprId],
    pub values: &'a [Cells],
}

impl Lowerer<'_> {
    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: ExprId,
        arguments: &[ExprId],
    ) -> Result<Cells> {
        let (tree, values) = (self.tree, self.values(&[&[callee], arguments].concat())?);
        let site = Site {
            span: tree.expressions[id].span,
            result: tree.expressions[id].ty,
            arguments,
            values: &values[1..],
        };
        let (candidates, at_start) = (self.flow.targets(callee), self.offset(0));
        let at_start = self.terms().equal(values[0][1], at_start);
        let mut cases = vec![];
        for function in
            candidates.into_iter().filter(|&it| tree.types.is_function(tree.objects[it].ty))
        {
            let same = self.points_into(values[0][0], function);
            match (self.terms().and(same, at_start), self.accepts(function, &site)) {
                (Term::TRUE, true) => return self.apply(function, &site),
                (Term::TRUE, false) => {
                    let message = format!(
                        "this call does not match the definition of `{}`",
                        tree.objects[function].name
                    );
                    return Err(tree.fault(site.span, message));
                }
                (when, accepts) => cases.extend(accepts.then_some((function, when))),
            }
        }
        let valid = self.terms().any(cases.iter().map(|it| it.1));
        self.check(CALLEE.when_writing(true), site.span, valid, |it| {
            it.shown([(callee, &values[0])])
        });
        let ((vars, cells), end) =
            (self.temporaries(site.result, site.span), self.frame.body.block());
        for (function, when) in cases {
            let next = self.frame.body.branch(when);
            self.apply(function, &site).map(|value| self.assign(vars.clone(), value))?;
            self.frame.body.finish(Exit::Goto(end), next);
        }
        self.frame.body.finish(Exit::Halt, end);
        Ok(cells)
    }

    /// Whether the arguments and the result can be converted, which they need without a prototype.
    fn accepts(&self, id: ObjectId, site: &Site) -> bool {
        let (tree, types) = (self.tree, &self.tree.types);
        let Some(function) = tree.objects[id].function() else { return true };
        let converts =
            |a, b| types.alike(a, b) || (types.is_arithmetic(a) && types.is_arithmetic(b));
        let passes = |(parameter, &argument): (&ObjectId, &ExprId)| {
            converts(tree.expressions[argument].ty, tree.objects[*parameter].ty)
        };
        site.arguments.len() >= function.parameters.len()
            && function.parameters.iter().zip(site.arguments).all(passes)
            && function.result.is_none_or(|it| {
                site.result == Type::VOID || converts(tree.objects[it].ty, site.result)
            })
    }

    fn apply(&mut self, id: ObjectId, site: &Site) -> Result<Cells> {
        let object = &self.tree.objects[id];
        if !object.has_body(&self.tree.types)
            && !matches!(object.definition, Definition::Builtin(_))
        {
            let given = site.arguments.iter().flat_map(|&it| self.flow.targets(it));
            self.handed_over.extend(self.flow.with_contents(given));
        }
        let value = match &object.definition {
            Definition::Refused(fault) => return Err(fault.clone()),
            Definition::Builtin(builtin) => self.builtin(*builtin, id, site)?,
            Definition::Function(function) => self.invoke(id, function, site)?,
            _ => self.unknown(id, site)?,
        };
        if object.noreturn && !object.has_body(&self.tree.types) {
            self.halt();
        }
        Ok(value)
    }

    pub(super) fn halt(&mut self) {
        let after = self.frame.body.block();
        self.frame.body.finish(Exit::Halt, after);
    }

    fn invoke(&mut self, id: ObjectId, function: &Function, site: &Site) -> Result<Cells> {
        let (tree, object) = (self.tree, &self.tree.objects[id]);
        let mut call = Call {
            origin: Some(tree.position(site.span).into()),
            ..Call::plain(self.procedure(id))
        };
        let mut shown = vec![];
        for ((&parameter, &argument), value) in
            function.parameters.iter().zip(site.arguments).zip(site.values)
        {
            let (place, written) = (self.whole(parameter), &tree.expressions[argument]);
            let value = self.convert(value.clone(), written.ty, place.ty, written.span);
            let (vars, cells) = self.assignments(&place, &value)?;
            call.inputs.extend(
                vars.into_iter()
                    .zip(cells)
                    .filter(|&(var, cell)| self.program.terms.node(cell).op != Op::Var(var)),
            );
            shown.extend(self.named(
                tree.objects[parameter].name.clone(),
                &value,
                place.ty,
                &self.flow.targets(argument),
            ));
        }
        let is_shown = object.linkage != Linkage::Library;
        if is_shown {
            self.note(Event::Call(object.name.clone()), site.span, shown);
        }
        self.check_requirements(id, &call.inputs, site.span)?;
        let (mut value, mut shown) = (None, None);
        if let Some(result) = function.result {
            let place = self.whole(result);
            let ((vars, cells), returned) =
                (self.temporaries(place.ty, site.span), self.read(&place, Self::memory)?);
            call.outputs = vars.into_iter().zip(returned).collect();
            shown = self.named("result".into(), &cells, place.ty, &self.flow.contents(&[result]));
            value = Some((cells, place.ty));
        }
        self.frame.body.call(call);
        if is_shown {
            self.note(Event::Return(object.name.clone()), site.span, shown.into_iter().collect());
        }
        Ok(match value {
            Some((cells, ty)) => self.convert(cells, ty, site.result, site.span),
            None => self.arbitrary(site.result, site.span),
        })
    }
}
