//! The annotations inside a function: assertions, costs, and those of loops.

use tenon_core::program::{Clause as Claim, Data, Kind, Standing, Statement};
use tenon_core::term::{self, Term, Value};

use super::super::Lowerer;
use super::{Condition, Context, Result, Snapshot, Use, claim, placed};
use crate::c::text::Clause;
use crate::c::tree::{Annotations, LabelId};
use crate::contract::{Lowering, Moment, Scope};
use crate::syntax::Expr;

impl<'a> Lowerer<'a> {
    fn within_body<T>(
        &mut self,
        annotations: &Annotations,
        used: Use,
        read: impl FnOnce(&mut Context<'_, 'a>) -> T,
    ) -> T {
        let mut entry = std::mem::take(&mut self.frame.entry);
        let result = read(&mut Context::new(self, annotations, Some(&mut entry), used));
        self.frame.entry = entry;
        result
    }

    pub(in super::super) fn annotated(&mut self, annotations: &Annotations) -> Result<()> {
        self.within_body(annotations, Use::Checked, |context| {
            for clause in &annotations.clauses {
                if clause.annotation.keyword == "cost" {
                    context.cost(clause)?;
                } else {
                    let condition = context.condition(clause, Moment::Now, Some(true))?;
                    context.lowerer.emit_check(claim(clause, Kind::Assertion, condition));
                }
            }
            Ok(())
        })
    }

    pub(in super::super) fn loop_head(
        &mut self,
        label: LabelId,
        annotations: &Annotations,
    ) -> Result<()> {
        let (tree, head) = (self.tree, self.block_of(label));
        self.within_body(annotations, Use::Invariant, |context| {
            context.clauses("loop invariant").try_for_each(|it| context.learn(it, Moment::Now))?;
            let mut claims = vec![];
            for clause in context.clauses("loop invariant") {
                claims.push(claim(
                    clause,
                    Kind::Contract,
                    context.condition(clause, Moment::Now, Some(true))?,
                ));
            }
            let (has_invariant, assigns) =
                (!claims.is_empty(), context.clauses("loop assigns").collect::<Vec<_>>());
            if let Some(first) = assigns.first() {
                let (point, mut before) = (tree.labels[label], Snapshot::default());
                let locals = tree
                    .enclosing(point.scope)
                    .flat_map(|it| &tree.scopes[it].objects)
                    .filter(|&&it| it < point.declared);
                let (objects, regions) = (
                    context.visible().into_iter().chain(locals.copied()).collect(),
                    context.regions(&assigns, Moment::Now)?,
                );
                claims.push(claim(
                    first,
                    Kind::Contract,
                    context.unchanged(objects, &regions, &mut before)?,
                ));
                context.lowerer.push(Statement::Assign(before.assignments));
            }
            context.lowerer.frame.body.enter(head);
            for claim in claims {
                // Without an invariant, the loop is better unwound than cut.
                if has_invariant {
                    let clause = context.lowerer.program.add_clause(claim);
                    context.lowerer.frame.body.graph.blocks[head.0].invariants.push(clause);
                } else {
                    context.lowerer.emit_check(claim);
                }
            }
            context.clauses("loop variant").try_for_each(|it| context.variant(it, label))
        })
    }
}

impl Context<'_, '_> {
    /// The integer of `clause`, or both ends of its range, and where they are defined.
    fn integers(&mut self, clause: &Clause) -> Result<([Term; 2], Term)> {
        let (tree, roots) = self.parse(clause)?;
        let is_cost = clause.annotation.keyword == "cost";
        let ends = if let (Expr::Range(Some(low), Some(high)), true) = (&tree[roots[0]], is_cost) {
            [*low, *high]
        } else {
            [roots[0]; 2]
        };
        self.signs.clear();
        let mut reader = Lowering::new(self, Moment::Now);
        let [low, high] =
            ends.map(|it| reader.integer(&tree, it).map_err(|fault| placed(clause, fault)));
        Ok(([low?, high?], reader.finish(()).defined))
    }

    fn cost(&mut self, clause: &Clause) -> Result<()> {
        let (ends, defined) = self.integers(clause)?;
        let [Some(least), Some(most)] = ends.map(|it| {
            self.terms().value(it).and_then(Value::signed).filter(|_| defined == Term::TRUE)
        }) else {
            return Err(clause.fault("a cost must be constant"));
        };
        if least < 0.into() || most < least {
            return Err(clause
                .fault("a cost runs from a number that is not negative to one that is no less"));
        }
        let lowerer = &mut *self.lowerer;
        let (duration, clock) =
            (lowerer.local("cost", term::Type::between(least, most)), lowerer.program.clock);
        let text = format!(
            "`{}` costs {}",
            lowerer.tree.objects[lowerer.frame.function].name, clause.annotation.text
        );
        let stated = claim(clause, Kind::Contract, Condition { holds: Term::TRUE, parts: vec![] });
        let stated = lowerer.program.add_clause(Claim { standing: Standing::Open, text, ..stated });
        let terms = lowerer.terms();
        let (now, passed) = (terms.var(clock), terms.var(duration));
        let later = terms.add(now, passed);
        [
            Statement::Rely(stated),
            Statement::Havoc(duration),
            Statement::Assign(vec![(clock, later)]),
        ]
        .into_iter()
        .for_each(|it| lowerer.push(it));
        Ok(())
    }

    /// A variant is not negative before a round, and is less after it.
    fn variant(&mut self, clause: &Clause, label: LabelId) -> Result<()> {
        let ([value, _], defined) = self.integers(clause)?;
        let lowerer = &mut *self.lowerer;
        let var = lowerer.local("variant", term::Type::INT);
        lowerer.frame.body.assign(var, value);
        let terms = lowerer.terms();
        let (before, zero) = (terms.var(var), terms.int(0));
        let facts = [defined, terms.le(zero, before), terms.lt(value, before)];
        let parts = vec![
            ("before the round".into(), Data::Scalar(before)),
            ("after it".into(), Data::Scalar(value)),
        ];
        let claim = claim(clause, Kind::Contract, Condition { holds: terms.all(facts), parts });
        let clause = lowerer.program.add_clause(claim);
        lowerer.frame.variants.entry(label).or_default().push(clause);
        Ok(())
    }
}
