//! Statements. Loops, `break`, `continue` and `return` become labels and jumps.

use lang_c::ast::{
    AsmStatement, BlockItem, Expression, ForInitializer, Label, Statement, SwitchStatement,
};
use lang_c::span::Node;
use num_bigint::BigInt;

use super::function::Cases;
use super::{Checker, Result};
use crate::c::tree::{ExprId, Form, LabelId, ListId, Point, Span, Stmt, Type};
use crate::syntax::with_stack;

/// The parts of any of the three loops.
struct Loop<'a> {
    start: usize,
    before: Option<&'a Node<Expression>>,
    body: &'a Node<Statement>,
    step: Option<&'a Node<Expression>>,
    after: Option<&'a Node<Expression>>,
}

impl Checker {
    pub(super) fn statement(
        &mut self,
        statement: &Node<Statement>,
        list: &mut Vec<Stmt>,
    ) -> Result<()> {
        self.annotated(statement.span.start, list);
        with_stack(|| self.plain_statement(statement, list))
    }

    fn plain_statement(&mut self, statement: &Node<Statement>, list: &mut Vec<Stmt>) -> Result<()> {
        let (span, start) = (self.span(statement.span), statement.span.start);
        match &statement.node {
            Statement::Expression(None) => {}
            Statement::Expression(Some(it)) => list.push(Stmt::Expression(self.discarded(it)?)),
            Statement::Compound(items) => {
                list.push(self.block(|checker, list| checker.items(items, span, list))?)
            }
            Statement::If(Node { node, .. }) => {
                let condition = self.condition(&node.condition)?;
                let (mut then, mut otherwise) = (vec![], vec![]);
                self.statement(&node.then_statement, &mut then)?;
                node.else_statement.iter().try_for_each(|it| self.statement(it, &mut otherwise))?;
                list.push(Stmt::If(condition, self.add_list(then), self.add_list(otherwise)));
            }
            Statement::While(Node { node, .. }) => {
                self.repeat(
                    &Loop {
                        start,
                        before: Some(&node.expression),
                        body: &node.statement,
                        step: None,
                        after: None,
                    },
                    list,
                )?;
            }
            Statement::DoWhile(Node { node, .. }) => {
                self.repeat(
                    &Loop {
                        start,
                        before: None,
                        body: &node.statement,
                        step: None,
                        after: Some(&node.expression),
                    },
                    list,
                )?;
            }
            Statement::For(Node { node, .. }) => list.push(self.block(|checker, list| {
                match &node.initializer.node {
                    ForInitializer::Empty => {}
                    ForInitializer::Expression(it) => {
                        list.push(Stmt::Expression(checker.discarded(it)?))
                    }
                    ForInitializer::Declaration(it) => checker.declaration(it, list)?,
                    ForInitializer::StaticAssert(it) => checker.static_assert(it)?,
                }
                let (before, step) = (node.condition.as_deref(), node.step.as_deref());
                checker
                    .repeat(&Loop { start, before, body: &node.statement, step, after: None }, list)
            })?),
            Statement::Switch(it) => self.switch(&it.node, list)?,
            Statement::Labeled(Node { node, .. }) => {
                let label = self.define_label(&node.label)?;
                list.push(self.place_label(label));
                self.statement(&node.statement, list)?;
            }
            Statement::Goto(name) => {
                let fresh = (self.label(), Some(span));
                let label = self.body.labels.entry(name.node.name.clone()).or_insert(fresh).0;
                list.push(self.goto(label));
            }
            Statement::Break | Statement::Continue => {
                let labels = if matches!(statement.node, Statement::Break) {
                    &self.body.breaks
                } else {
                    &self.body.continues
                };
                let label =
                    labels.last().ok_or_else(|| self.invalid(span, "this is outside any loop"))?;
                list.push(self.goto(*label));
            }
            Statement::Return(value) => {
                let value = value.as_ref().map(|it| self.value(it)).transpose()?;
                self.leave(value, span, list)?;
            }
            Statement::Asm(it) if is_barrier(&it.node) => {}
            Statement::Asm(_) => return Err(self.unsupported(span, "inline assembly")),
        }
        Ok(())
    }

    pub(super) fn block(
        &mut self,
        read: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<Stmt> {
        self.scoped(self.body.function, |checker| {
            let mut list = vec![];
            read(checker, &mut list)?;
            Ok(Stmt::Block(checker.scope, checker.add_list(list)))
        })
    }

    /// The items of the block at `span`.
    pub(super) fn items(
        &mut self,
        items: &[Node<BlockItem>],
        span: Span,
        list: &mut Vec<Stmt>,
    ) -> Result<()> {
        for item in items {
            self.annotated(item.span.start, list);
            match &item.node {
                BlockItem::Declaration(it) => self.declaration(it, list)?,
                BlockItem::StaticAssert(it) => self.static_assert(it)?,
                BlockItem::Statement(it) => self.statement(it, list)?,
            }
        }
        self.annotated(span.end.saturating_sub(1), list);
        Ok(())
    }

    /// Returns `value`; without one, the result is arbitrary.
    pub(super) fn leave(
        &mut self,
        value: Option<ExprId>,
        span: Span,
        list: &mut Vec<Stmt>,
    ) -> Result<()> {
        match (value, self.body.result) {
            (Some(value), Some(result)) => {
                let ty = self.tree.objects[result].ty;
                let (place, value) =
                    (self.node(Form::Object(result), ty, span)?, self.assigned(value, ty)?);
                list.push(Stmt::Expression(self.node(Form::Assign(place, value), ty, span)?));
            }
            (Some(value), None) => {
                list.push(Stmt::Expression(self.cast(value, Type::VOID, span)?))
            }
            (None, result) => list.extend(result.map(Stmt::Declare)),
        }
        list.push(self.goto(self.body.end));
        Ok(())
    }

    fn repeat(&mut self, parts: &Loop, list: &mut Vec<Stmt>) -> Result<()> {
        let (head, next, end) = (self.label(), self.label(), self.label());
        let annotations =
            self.claim_in_body(parts.start, |it| it.annotation.keyword.starts_with("loop"));
        list.push(Stmt::Head(head, annotations));
        self.leave_unless(parts.before, end, list)?;
        self.body.breaks.push(end);
        self.body.continues.push(next);
        self.statement(parts.body, list)?;
        self.body.breaks.pop();
        self.body.continues.pop();
        list.push(Stmt::Label(next));
        list.extend(parts.step.map(|it| self.discarded(it)).transpose()?.map(Stmt::Expression));
        self.leave_unless(parts.after, end, list)?;
        list.extend([self.goto(head), Stmt::Label(end)]);
        Ok(())
    }

    fn leave_unless(
        &mut self,
        test: Option<&Node<Expression>>,
        end: LabelId,
        list: &mut Vec<Stmt>,
    ) -> Result<()> {
        let Some(test) = test else { return Ok(()) };
        let (test, leave) = (self.condition(test)?, vec![self.goto(end)]);
        list.push(Stmt::If(test, self.add_list(vec![]), self.add_list(leave)));
        Ok(())
    }

    fn switch(&mut self, switch: &SwitchStatement, list: &mut Vec<Stmt>) -> Result<()> {
        let value = self.integer(&switch.expression)?;
        let value = self.promote(value)?;
        let (point, end, mut body) = (self.point(), self.label(), vec![]);
        self.body.switches.push(Cases { ty: self.ty(value), ranges: vec![], default: None });
        self.body.breaks.push(end);
        self.statement(&switch.statement, &mut body)?;
        self.body.breaks.pop();
        if let Some(mut cases) = self.body.switches.pop() {
            cases.ranges.sort();
            if let Some(pair) = cases.ranges.windows(2).find(|pair| pair[1].0 <= pair[0].1) {
                return Err(self.invalid(
                    self.span_of(value),
                    format!("this `switch` has two cases for {}", pair[1].0),
                ));
            }
            list.push(Stmt::Switch(value, cases.ranges, cases.default.unwrap_or(end), point));
        }
        list.extend(body.into_iter().chain([Stmt::Label(end)]));
        Ok(())
    }

    fn define_label(&mut self, written: &Node<Label>) -> Result<LabelId> {
        let (span, fresh) = (self.span(written.span), self.label());
        let range = match &written.node {
            Label::Identifier(name) => {
                let (label, used) =
                    self.body.labels.entry(name.node.name.clone()).or_insert((fresh, Some(span)));
                let label = used.take().map(|_| *label);
                return label.ok_or_else(|| {
                    self.invalid(span, format!("there are two labels `{}`", name.node.name))
                });
            }
            Label::Case(value) => Some((self.case(value)?, self.case(value)?)),
            Label::CaseRange(range) => {
                Some((self.case(&range.node.low)?, self.case(&range.node.high)?))
            }
            Label::Default => None,
        };
        match (self.body.switches.last_mut(), range) {
            (Some(cases), Some((low, high))) => {
                cases.ranges.extend((low <= high).then_some((low, high, fresh)))
            }
            (Some(cases @ Cases { default: None, .. }), None) => cases.default = Some(fresh),
            _ => return Err(self.invalid(span, "no `switch` can take this label")),
        }
        Ok(fresh)
    }

    fn case(&mut self, value: &Node<Expression>) -> Result<BigInt> {
        let value = self.integer(value)?;
        let value =
            self.converted(value, self.body.switches.last().map_or(self.ty(value), |it| it.ty))?;
        self.required_number(value)
    }

    fn point(&self) -> Point {
        Point { scope: self.scope, declared: self.tree.objects.len() }
    }

    /// A label that stands here, unless it is placed later.
    pub(super) fn label(&mut self) -> LabelId {
        self.tree.labels.push(self.point());
        self.tree.labels.len() - 1
    }

    fn place_label(&mut self, label: LabelId) -> Stmt {
        self.tree.labels[label] = self.point();
        Stmt::Label(label)
    }

    fn goto(&self, label: LabelId) -> Stmt {
        Stmt::Goto(label, self.point())
    }

    pub(super) fn add_list(&mut self, list: Vec<Stmt>) -> ListId {
        self.tree.lists.push(list);
        self.tree.lists.len() - 1
    }
}

/// Whether this has no instructions and no operands, so that it speaks only to the compiler.
fn is_barrier(assembly: &AsmStatement) -> bool {
    let template = match assembly {
        AsmStatement::GnuBasic(template) => template,
        AsmStatement::GnuExtended(it) if it.outputs.is_empty() && it.inputs.is_empty() => {
            &it.template
        }
        AsmStatement::GnuExtended(_) => return false,
    };
    template.node.iter().all(|it| it == "\"\"")
}
