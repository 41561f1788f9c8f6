//! The contracts of functions: checked of a body, checked at calls, or followed in place of a body.

use indexmap::IndexMap;
use tenon_core::program::{Clause as Claim, Data, Kind, Standing, Statement};
use tenon_core::term::{Term, Var};

use super::super::Lowerer;
use super::{Condition, Context, Result, Snapshot, Use, claim};
use crate::c::text::Clause;
use crate::c::tree::{Linkage, ObjectId, Span};
use crate::contract::{Moment, Scope};

/// The clauses of a function that is checked on its own.
#[derive(Default)]
pub struct Lowered {
    pub requires: Vec<Claim>,
    /// That the behaviors are complete or disjoint.
    pub coverage: Vec<Claim>,
    pub ensures: Vec<Claim>,
    pub frame: Vec<Claim>,
}

/// The case in which each behavior applies; that without a name always does.
type Behaviors<'c> = IndexMap<&'c str, Term>;

impl<'a> Lowerer<'a> {
    fn contract<'c>(
        &'c mut self,
        id: ObjectId,
        entry: Option<&'c mut Snapshot>,
        used: Use,
    ) -> Option<Context<'c, 'a>> {
        let object = &self.tree.objects[id];
        let (contract, function) = object.contract.as_ref().zip(object.function())?;
        let parameters = contract
            .parameters
            .iter()
            .zip(&function.parameters)
            .map(|(name, it)| (name.as_str(), *it))
            .collect();
        Some(Context { parameters, ..Context::new(self, &contract.annotations, entry, used) })
    }

    /// The contract of `id`, over its parameters and over `entry`.
    pub(in super::super) fn own_contract(
        &mut self,
        id: ObjectId,
        entry: &mut Snapshot,
    ) -> Result<Lowered> {
        let result = self.tree.objects[id].function().and_then(|it| it.result);
        let Some(mut context) = self.contract(id, Some(entry), Use::Assumed) else {
            return Ok(Lowered::default());
        };
        let behaviors = context.behaviors()?;
        let requires = context.guarded("requires", &behaviors, Moment::Entry)?;
        (context.used, context.result) = (Use::Checked, result);
        let (coverage, ensures) =
            (context.coverage(&behaviors)?, context.guarded("ensures", &behaviors, Moment::Now)?);
        let mut frame = vec![];
        for (&behavior, &applies) in &behaviors {
            let clauses: Vec<_> = context
                .clauses("assigns")
                .filter(|it| it.annotation.behavior == behavior)
                .collect();
            let Some(first) = clauses.first() else { continue };
            let regions = context.regions(&clauses, Moment::Entry)?;
            let Some(entry) = context.entry.take() else { continue };
            let Condition { holds, parts } =
                context.unchanged(context.visible(), &regions, entry)?;
            context.entry = Some(entry);
            frame.push(claim(
                first,
                Kind::Contract,
                Condition { holds: context.terms().implies(applies, holds), parts },
            ));
        }
        Ok(Lowered { requires, coverage, ensures, frame })
    }

    /// At the end of the body of `id`, checks what it promises to a call that met its `requires`.
    pub(in super::super) fn check_promises(&mut self, id: ObjectId) -> Result<()> {
        if !self.checks_promises {
            return Ok(());
        }
        let mut entry = std::mem::take(&mut self.frame.entry);
        let Lowered { requires, coverage, ensures, frame } = self.own_contract(id, &mut entry)?;
        self.frame.entry = entry;
        let applies = self.terms().all(requires.iter().map(|it| it.condition));
        for claim in coverage.into_iter().chain(ensures).chain(frame) {
            let name = format!("{}:{}", self.tree.objects[id].name, claim.name);
            let condition = self.terms().implies(applies, claim.condition);
            self.emit_check(Claim { name, condition, ..claim });
        }
        Ok(())
    }

    /// Checks what `id` requires, for a call at `span` that is about to set `inputs`.
    pub(in super::super) fn check_requirements(
        &mut self,
        id: ObjectId,
        inputs: &[(Var, Term)],
        span: Span,
    ) -> Result<()> {
        let Some(mut context) = self.contract(id, None, Use::Checked) else { return Ok(()) };
        let behaviors = context.behaviors()?;
        let (requires, object) =
            (context.guarded("requires", &behaviors, Moment::Entry)?, &self.tree.objects[id]);
        let standing =
            if object.has_body(&self.tree.types) { Standing::Checked } else { Standing::Essential };
        for Claim { name, text, condition, parts, .. } in requires {
            let mut passed = |term| {
                self.program
                    .terms
                    .substitute(term, |_, var| inputs.iter().find(|it| it.0 == var).map(|it| it.1))
            };
            let (condition, parts) = (
                passed(condition),
                parts.into_iter().map(|(name, data)| (name, data.map(&mut passed))).collect(),
            );
            let name =
                format!("call:{}/{}", object.name, name.split('@').next().unwrap_or_default());
            self.emit_check(Claim {
                standing,
                parts,
                ..self.clause(
                    Kind::Contract,
                    &name,
                    format!("{} requires {text}", object.name),
                    span,
                    condition,
                )
            });
        }
        Ok(())
    }

    /// Does anything that the contract of `id`, which has no body, allows.
    pub(in super::super) fn follow_contract(&mut self, id: ObjectId) -> Result<()> {
        let (tree, object) = (self.tree, &self.tree.objects[id]);
        let Some(function) = object.function() else { return Ok(()) };
        if function.result.is_some_and(|it| tree.types.has_pointer(tree.objects[it].ty)) {
            return Err(tree.fault(object.span, "a contract in place of a body is not supported for a function that returns a pointer"));
        }
        self.rely(
            format!("`{}` has no body: it does what its contract allows", object.name),
            object.span,
        );
        let mut entry = Snapshot::default();
        if let Some(mut context) = self.contract(id, Some(&mut entry), Use::Assumed) {
            let behaviors = context.behaviors()?;
            context.change(&behaviors, &function.parameters)?;
            context.result = function.result;
            function.result.into_iter().try_for_each(|it| context.lowerer.scramble(it))?;
            for promise in context.guarded("ensures", &behaviors, Moment::Now)? {
                let (text, condition) =
                    (format!("`{}` ensures {}", object.name, promise.text), promise.condition);
                let clause =
                    self.program.add_clause(Claim { standing: Standing::Open, text, ..promise });
                self.push(Statement::Given(clause, condition));
            }
        }
        self.frame.entry = entry;
        Ok(())
    }
}

impl<'c> Context<'c, '_> {
    fn behaviors(&mut self) -> Result<Behaviors<'c>> {
        let is_general = |it: &&Clause| it.annotation.behavior.is_empty();
        self.clauses("requires")
            .filter(is_general)
            .try_for_each(|it| self.learn(it, Moment::Entry))?;
        let names = self.annotations.clauses.iter().map(|it| it.annotation.behavior.as_str());
        let mut behaviors: Behaviors = names.chain([""]).map(|it| (it, Term::TRUE)).collect();
        for clause in self.clauses("assumes") {
            if is_general(&clause) {
                return Err(clause.fault("`assumes` belongs in a behavior"));
            }
            let (holds, behavior) = (
                self.condition(clause, Moment::Entry, None)?.holds,
                clause.annotation.behavior.as_str(),
            );
            behaviors[behavior] = self.terms().and(behaviors[behavior], holds);
        }
        Ok(behaviors)
    }

    /// The clauses with `keyword`, each in the case of its behavior.
    fn guarded(
        &mut self,
        keyword: &'c str,
        behaviors: &Behaviors,
        moment: Moment,
    ) -> Result<Vec<Claim>> {
        let clauses = self.clauses(keyword);
        let lower = |clause: &Clause| {
            let (Condition { holds, parts }, trigger) = (
                self.condition(clause, moment, Some(true))?,
                behaviors[clause.annotation.behavior.as_str()],
            );
            Ok(Claim {
                trigger,
                ..claim(
                    clause,
                    Kind::Contract,
                    Condition { holds: self.terms().implies(trigger, holds), parts },
                )
            })
        };
        clauses.map(lower).collect()
    }

    fn coverage(&mut self, behaviors: &Behaviors) -> Result<Vec<Claim>> {
        let mut claims = vec![];
        for clause in self.clauses("complete").chain(self.clauses("disjoint")) {
            let listed = clause
                .annotation
                .text
                .strip_prefix("behaviors")
                .ok_or_else(|| clause.fault("expected `behaviors`"))?;
            let mut names: Vec<_> =
                listed.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
            if names.is_empty() {
                names.extend(behaviors.keys().filter(|it| !it.is_empty()));
            }
            let (mut any, mut several, mut parts) = (Term::FALSE, Term::FALSE, vec![]);
            for name in names {
                let applies = *behaviors
                    .get(name)
                    .ok_or_else(|| clause.fault(format!("there is no behavior `{name}`")))?;
                let terms = self.terms();
                let again = terms.and(any, applies);
                (any, several) = (terms.or(any, applies), terms.or(several, again));
                parts.push((name.to_owned(), Data::Scalar(applies)));
            }
            let holds = if clause.annotation.keyword == "complete" {
                any
            } else {
                self.terms().not(several)
            };
            claims.push(claim(clause, Kind::Contract, Condition { holds, parts }));
        }
        Ok(claims)
    }

    /// Changes what the contract assigns. Where it does not say, that is all that it can reach.
    fn change(&mut self, behaviors: &Behaviors, parameters: &[ObjectId]) -> Result<()> {
        let assigns: Vec<_> = self.clauses("assigns").collect();
        let mut unstated = Term::TRUE;
        for clause in assigns.iter().filter(|it| !it.annotation.behavior.is_empty()) {
            let applies = behaviors[clause.annotation.behavior.as_str()];
            self.scramble(clause, applies)?;
            unstated = self.terms().ite(applies, Term::FALSE, unstated);
        }
        let general: Vec<_> =
            assigns.iter().filter(|it| it.annotation.behavior.is_empty()).collect();
        general.iter().try_for_each(|it| self.scramble(it, unstated))?;
        if !general.is_empty() {
            return Ok(());
        }
        let lowerer = &mut *self.lowerer;
        let (tree, end) = (lowerer.tree, lowerer.frame.body.branch(unstated));
        for &parameter in parameters
            .iter()
            .filter(|&&it| tree.types.pointee(tree.objects[it].ty).is_some_and(|it| !it.constant))
        {
            let pointer = lowerer.load(&lowerer.whole(parameter))?;
            lowerer.overwrite_all([(lowerer.flow.contents(&[parameter]), &pointer, None)])?;
        }
        let is_global = |&it: &ObjectId| {
            tree.objects[it].linkage != Linkage::None
                && !tree.objects[it].ty.constant
                && !tree.types.is_function(tree.objects[it].ty)
        };
        let exported = lowerer
            .statics()
            .into_iter()
            .filter(|&it| tree.objects[it].linkage == Linkage::External);
        exported
            .chain(self.annotations.objects())
            .filter(is_global)
            .try_for_each(|it| lowerer.scramble(it))?;
        lowerer.frame.body.enter(end);
        Ok(())
    }
}
