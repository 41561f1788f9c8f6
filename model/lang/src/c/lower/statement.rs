//! Statements and jumps.

use num_bigint::BigInt;
use tenon_core::program::{BlockId, Data, Exit, Statement};
use tenon_core::term::Term;

use super::{Lowerer, Result};
use crate::c::arithmetic;
use crate::c::tree::{Definition, ExprId, LabelId, ListId, ObjectId, Operator, Point, Stmt};
use crate::syntax::with_stack;

impl Lowerer<'_> {
    pub(super) fn function_body(&mut self, id: ObjectId) -> Result<()> {
        match self.tree.objects[id].function().and_then(|it| it.body) {
            Some(body) => self.statements(body).and_then(|()| self.check_promises(id)),
            None => self.follow_contract(id),
        }
    }

    pub(super) fn statements(&mut self, list: ListId) -> Result<()> {
        with_stack(|| self.tree.lists[list].iter().try_for_each(|it| self.statement(it)))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<()> {
        match statement {
            Stmt::Expression(id) => self.perform(*id)?,
            Stmt::Declare(object) => {
                self.initialise(*object)?;
                let (shown, object) = (self.shown_object(*object)?, &self.tree.objects[*object]);
                if !matches!(object.definition, Definition::None) {
                    self.line(object.span, shown);
                }
            }
            Stmt::Block(scope, list) => self.statements(*list).map(|()| self.leave(*scope))?,
            Stmt::If(test, then, otherwise) => {
                let (truth, span) = (self.truth(*test)?, self.tree.expressions[*test].span);
                self.line(span, Some((self.tree.text(span), Data::Scalar(truth))));
                let (other, end) = (self.frame.body.branch(truth), self.frame.body.block());
                self.statements(*then)?;
                self.frame.body.finish(Exit::Goto(end), other);
                self.statements(*otherwise)?;
                self.frame.body.enter(end);
            }
            Stmt::Switch(value, cases, otherwise, point) => {
                self.switch(*value, cases, *otherwise, *point)?
            }
            Stmt::Label(label) => {
                let block = self.block_of(*label);
                self.frame.body.enter(block);
            }
            Stmt::Head(label, annotations) => self.loop_head(*label, annotations)?,
            Stmt::Goto(label, point) => {
                let after = self.frame.body.block();
                self.jump(*label, *point, after)?;
            }
            Stmt::Annotated(annotations) => self.annotated(annotations)?,
        }
        Ok(())
    }

    fn switch(
        &mut self,
        id: ExprId,
        cases: &[(BigInt, BigInt, LabelId)],
        otherwise: LabelId,
        point: Point,
    ) -> Result<()> {
        let (expression, value) = (&self.tree.expressions[id], self.value(id)?);
        let Some(integer) = self.tree.types.as_integer(expression.ty) else { return Ok(()) };
        let shown = self.shown([(id, &value)]).pop();
        self.line(expression.span, shown);
        for (low, high, label) in cases {
            let terms = self.terms();
            let [low, high] = [low, high].map(|it| terms.bits(integer.bits, it.clone()));
            let mut at_most =
                |a: Term, b| arithmetic::compare(terms, Operator::AtMost, a, b, integer.signed);
            let limits = [at_most(low, value[0]), at_most(value[0], high)];
            let matches = if low == high { terms.equal(value[0], low) } else { terms.all(limits) };
            let next = self.frame.body.branch(matches);
            self.jump(*label, point, next)?;
        }
        let after = self.frame.body.block();
        self.jump(otherwise, point, after)
    }

    pub(super) fn block_of(&mut self, label: LabelId) -> BlockId {
        *self.frame.labels.entry(label).or_insert_with(|| self.frame.body.block())
    }

    /// Ends the scopes that the jump leaves, and starts the variables whose declarations it skips.
    fn jump(&mut self, label: LabelId, from: Point, next: BlockId) -> Result<()> {
        let (tree, to) = (self.tree, self.tree.labels[label]);
        let [left, entered] = [from, to].map(|it| tree.enclosing(it.scope).collect::<Vec<_>>());
        let common =
            left.iter().rev().zip(entered.iter().rev()).take_while(|(a, b)| a == b).count();
        left[..left.len() - common].iter().for_each(|&scope| self.leave(scope));
        for (depth, &scope) in entered.iter().rev().enumerate() {
            let (objects, first) =
                (&tree.scopes[scope].objects, if depth < common { from.declared } else { 0 });
            let skipped = objects[objects.partition_point(|&it| it < first)..]
                .iter()
                .take_while(|&&it| it < to.declared);
            skipped.into_iter().try_for_each(|&it| self.scramble(it))?;
        }
        self.frame
            .variants
            .get(&label)
            .cloned()
            .into_iter()
            .flatten()
            .for_each(|it| self.push(Statement::Check(it)));
        let block = self.block_of(label);
        self.frame.body.finish(Exit::Goto(block), next);
        Ok(())
    }
}
