//! The values of expressions. A term reads its variables when it is used, so a value is copied
//! before anything with a side effect runs.

use tenon_core::program::{Exit, Kind as Family, Named};
use tenon_core::term::{Op, Term};

use super::cells::choose;
use super::place::Place;
use super::{Cells, Hazard, Lowerer, Result};
use crate::c::arithmetic::{self, Outcome};
use crate::c::tree::{Expr, ExprId, Form, Kind, Operator, Span, Type, Update};
use crate::syntax::with_stack;

const OVERFLOW: Hazard =
    Hazard { kind: Family::Overflow, ..Hazard::new("overflow", "does not overflow") };
const DIVISOR: Hazard = Hazard::new("divisor", "does not divide by zero");
const SHIFT: Hazard = Hazard::new("shift", "shifts by less than the width of its type");
const CONVERSION: Hazard =
    Hazard::new("conversion", "fits the integer type that it is converted to");

impl Lowerer<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Result<Cells> {
        if let Some(known) = self.frame.order.taken.get(&id) {
            return Ok(known.clone());
        }
        with_stack(|| self.in_any_order(&[id], |it| it.compute(id)))
    }

    /// The value of `id`, to be used after `later` has been evaluated.
    pub(super) fn value_before(&mut self, id: ExprId, later: ExprId) -> Result<Cells> {
        let (value, Expr { ty, span, .. }) = (self.value(id)?, &self.tree.expressions[id]);
        Ok(if self.tree.expressions[later].effects { self.kept(value, *ty, *span) } else { value })
    }

    /// The values of `all`, from left to right.
    pub(super) fn values(&mut self, all: &[ExprId]) -> Result<Vec<Cells>> {
        let last = all.iter().rposition(|&it| self.tree.expressions[it].effects).unwrap_or(0);
        let value = |(at, &id): (usize, &ExprId)| {
            if at < last { self.value_before(id, all[last]) } else { self.value(id) }
        };
        all.iter().enumerate().map(value).collect()
    }

    pub(super) fn truth(&mut self, id: ExprId) -> Result<Term> {
        self.value(id).map(|value| self.is_true(&value))
    }

    /// Whether a number is not zero, or a pointer not null.
    pub(super) fn is_true(&mut self, value: &[Term]) -> Term {
        let each: Vec<_> = value.iter().map(|&it| arithmetic::truth(self.terms(), it)).collect();
        self.terms().any(each)
    }

    pub(super) fn one_if(&mut self, truth: Term) -> Cells {
        vec![arithmetic::from_truth(
            &mut self.program.terms,
            truth,
            self.tree.types.target.int_bits(),
        )]
    }

    /// Runs `id` for its effects.
    pub(super) fn perform(&mut self, id: ExprId) -> Result<()> {
        match self.tree.expressions[id].form {
            Form::Update(update) => self.in_any_order(&[id], |it| {
                it.update(id, Update { yields_old: false, ..update }).map(drop)
            }),
            _ => self.value(id).map(drop),
        }
    }

    fn compute(&mut self, id: ExprId) -> Result<Cells> {
        let (tree, expression) = (self.tree, &self.tree.expressions[id]);
        let (ty, span) = (expression.ty, expression.span);
        Ok(match &expression.form {
            Form::Constant(value) => vec![self.terms().constant(value.clone())],
            Form::Object(_)
            | Form::Literal(_)
            | Form::Deref(_)
            | Form::Member(..)
            | Form::Index(..) => self.place(id, false).and_then(|it| self.load(&it))?,
            Form::Load(place) => self.value(*place)?,
            Form::Address(place) => self.address(*place)?,
            Form::Convert(operand) => self
                .value(*operand)
                .map(|value| self.convert(value, tree.expressions[*operand].ty, ty, span))?,
            Form::Negate(operand) => {
                let value = self.value(*operand)?;
                let outcome = arithmetic::negate(self.terms(), value[0], tree.types.kind(ty));
                self.checked(outcome, OVERFLOW, ty, span, |it| it.shown([(*operand, &value)]))
            }
            Form::Complement(operand) => {
                self.value(*operand).map(|it| vec![self.terms().apply(Op::Not, &it)])?
            }
            Form::Not(operand) => {
                let truth = self.truth(*operand).map(|it| self.terms().not(it))?;
                self.one_if(truth)
            }
            &Form::Binary(operator, a, b) => {
                let (left, right) = (self.value_before(a, b)?, self.value(b)?);
                match tree.types.pointee(tree.expressions[b].ty) {
                    Some(_) => self.relate(id, operator, (a, &left), (b, &right)),
                    None => self.operate(
                        operator,
                        tree.expressions[a].ty,
                        (a, &left),
                        (b, &right),
                        span,
                    ),
                }
            }
            &Form::And(a, b) | &Form::Or(a, b) => {
                let (first, is_and) = (self.truth(a)?, matches!(expression.form, Form::And(..)));
                let goes_on = if is_and { first } else { self.terms().not(first) };
                let decided = self.one_if(self.program.terms.bool(!is_and));
                if tree.expressions[b].effects {
                    return self.fork(
                        id,
                        goes_on,
                        |it| it.truth(b).map(|truth| it.one_if(truth)),
                        |_| Ok(decided),
                    );
                }
                let second = self.under(goes_on, |it| it.truth(b))?;
                let truth =
                    self.terms().apply(if is_and { Op::And } else { Op::Or }, &[first, second]);
                self.one_if(truth)
            }
            &Form::Conditional(test, a, b) => {
                let test = self.truth(test)?;
                if tree.expressions[a].effects || tree.expressions[b].effects {
                    return self.fork(id, test, |it| it.value(a), |it| it.value(b));
                }
                let opposite = self.terms().not(test);
                let (then, otherwise) =
                    (self.under(test, |it| it.value(a))?, self.under(opposite, |it| it.value(b))?);
                choose(self.terms(), test, &then, &otherwise)
            }
            Form::Sequence(all) => all.iter().try_fold(vec![], |_, &it| self.value(it))?,
            &Form::Assign(target, value) => {
                let value = self.value_before(value, target)?;
                let place = self.place(target, true)?;
                self.write(target, &place, value)?
            }
            Form::Update(update) => self.update(id, *update)?,
            Form::Call(callee, arguments) => self.call(id, *callee, arguments)?,
            Form::Statements(list) => self.statements(*list).map(|()| vec![])?,
            Form::SizeOf(array) => vec![self.size(*array)],
        })
    }

    /// Evaluates something without side effects that runs only where `condition` holds.
    fn under<T>(&mut self, condition: Term, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.guard;
        self.frame.guard = self.terms().and(outer, condition);
        let result = evaluate(self);
        self.frame.guard = outer;
        result
    }

    /// The value of `id`, which is that of one of two branches.
    pub(super) fn fork(
        &mut self,
        id: ExprId,
        test: Term,
        then: impl FnOnce(&mut Self) -> Result<Cells>,
        otherwise: impl FnOnce(&mut Self) -> Result<Cells>,
    ) -> Result<Cells> {
        let (vars, cells) =
            self.temporaries(self.tree.expressions[id].ty, self.tree.expressions[id].span);
        let (other, end) = (self.frame.body.branch(test), self.frame.body.block());
        then(self).map(|value| self.assign(vars.clone(), value))?;
        self.frame.body.finish(Exit::Goto(end), other);
        otherwise(self).map(|value| self.assign(vars, value))?;
        self.frame.body.enter(end);
        Ok(cells)
    }

    pub(super) fn convert(&mut self, value: Cells, from: Type, to: Type, span: Span) -> Cells {
        let types = &self.tree.types;
        let address = types.pointer_sized(false);
        match (types.kind(from), types.kind(to)) {
            (_, Kind::Void) => vec![],
            (Kind::Pointer(_), Kind::Integer(integer)) if integer.bits == 1 => {
                let truth = self.is_true(&value);
                vec![arithmetic::from_truth(self.terms(), truth, 1)]
            }
            (Kind::Pointer(_), Kind::Integer(_)) => {
                let number = self.address_of(&value);
                self.convert(vec![number], types.pointer_sized(true), to, span)
            }
            (Kind::Integer(_), Kind::Pointer(_)) => {
                let number = self.convert(value, from, address, span);
                self.pointer_at(number[0])
            }
            (own @ (Kind::Integer(_) | Kind::Float(_)), wanted) => {
                let outcome = arithmetic::convert(self.terms(), value[0], own, wanted);
                self.checked(outcome, CONVERSION, to, span, |it| {
                    it.named(it.tree.text(span), &value, from, &[]).into_iter().collect()
                })
            }
            _ => value,
        }
    }

    /// Applies `operator` in the type `working`.
    fn operate(
        &mut self,
        operator: Operator,
        working: Type,
        a: (ExprId, &Cells),
        b: (ExprId, &Cells),
        span: Span,
    ) -> Cells {
        let kind = self.tree.types.kind(working);
        if let Kind::Pointer(element) = kind {
            self.indexed.extend(self.flow.pointed_from(self.tree, a.0));
            return self.moved(a.1, operator, b, element, span);
        }
        let outcome = arithmetic::binary(self.terms(), operator, a.1[0], b.1[0], kind);
        if operator.compares() {
            return self.one_if(outcome.value);
        }
        let hazard =
            if matches!(operator, Operator::Div | Operator::Rem) { DIVISOR } else { SHIFT };
        self.checked(outcome, hazard, working, span, |it| {
            let left = it.named(it.tree.text(it.tree.expressions[a.0].span), a.1, working, &[]);
            left.filter(|_| it.program.terms.value(a.1[0]).is_none())
                .into_iter()
                .chain(it.shown([b]))
                .collect()
        })
    }

    fn checked(
        &mut self,
        outcome: Outcome,
        undefined: Hazard,
        ty: Type,
        span: Span,
        parts: impl Fn(&mut Self) -> Vec<Named>,
    ) -> Cells {
        self.check(undefined, span, outcome.defined, &parts);
        self.check(OVERFLOW, span, outcome.fits, &parts);
        self.or_arbitrary(outcome.defined, vec![outcome.value], ty, span)
    }

    fn update(&mut self, id: ExprId, update: Update) -> Result<Cells> {
        let Update { target, operator, operand, working, yields_old } = update;
        let (span, right) = (self.tree.expressions[id].span, self.value_before(operand, target)?);
        let place = self.place(target, true)?;
        let old = self.load(&place)?;
        let old = if yields_old { self.kept(old, place.ty, place.span) } else { old };
        let left = self.convert(old.clone(), place.ty, working, span);
        let new = self.operate(operator, working, (target, &left), (operand, &right), span);
        let new = self.convert(new, working, place.ty, span);
        let new = self.write(target, &place, new)?;
        Ok(if yields_old { old } else { new })
    }

    /// Stores `value` at `place`, which is that of `target`, and gives the value that is now there.
    fn write(&mut self, target: ExprId, place: &Place, mut value: Cells) -> Result<Cells> {
        if let Some((bits, integer)) = place.bits.zip(self.tree.types.as_integer(place.ty)) {
            let cut = self.terms().resize(value[0], bits.width, false);
            value = vec![self.terms().resize(cut, integer.bits, integer.signed)];
        }
        let (name, is_variable) = match self.tree.expressions[target].form {
            Form::Object(object) => {
                (self.tree.objects[object].name.clone(), !self.flow.punned.contains(&object))
            }
            _ => (self.tree.text(place.span), false),
        };
        if !is_variable {
            value = self.kept(value, place.ty, place.span);
        }
        self.store(place, &value)?;
        if is_variable {
            value = self.read(place, Self::memory)?;
        }
        let shown = self.named(name, &value, place.ty, &self.flow.pointed_from(self.tree, target));
        self.line(place.span, shown);
        Ok(value)
    }
}
