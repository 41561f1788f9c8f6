//! Finds the parts of an expression whose order C leaves open, and may matter.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Flow;
use super::effects::Effects;
use crate::c::tree::{Definition, ExprId, Form, ListId, ObjectId, STATIC, Stmt, Tree, Update};
use crate::syntax::with_stack;

/// A read, a write, a call, or an operand that may fail.
pub struct Event {
    pub id: ExprId,
    /// The place of a read or a write.
    pub place: Option<ExprId>,
    /// The outermost expression around it that orders its own operands, or else itself.
    pub step: ExprId,
    /// The events in its step.
    pub within: Range<usize>,
    effects: Effects,
    /// Whether it is a write that no sequence point has followed.
    pending: bool,
}

/// The events of an expression, operands first, and the pairs of them that may clash.
#[derive(Default)]
pub struct Clashes {
    pub events: Vec<Event>,
    /// Those that are undefined if they touch the same bits.
    pub unsequenced: Vec<[usize; 2]>,
    /// Those that run one after the other, in either order.
    pub unordered: Vec<[usize; 2]>,
}

/// What calls do, by callee and caller.
pub type Summaries = FxHashMap<(ObjectId, ObjectId), Effects>;

/// The search ends after this many clashes.
pub const MOST_CLASHES: usize = 4096;

/// Whether `form` gives its operands an order.
pub fn is_sequenced(form: &Form) -> bool {
    use Form::*;
    matches!(form, And(..) | Or(..) | Conditional(..) | Sequence(_) | Statements(_))
}

impl Flow {
    /// The clashes in an expression of `function`, or among the values of an initialiser.
    pub fn clashes(
        &self,
        tree: &Tree,
        function: ObjectId,
        roots: &[ExprId],
        summaries: &mut Summaries,
    ) -> Clashes {
        let (found, writers, halters) = Default::default();
        let mut search = Search {
            flow: self,
            tree,
            function,
            summaries,
            found,
            writers,
            halters,
            is_ordered: false,
        };
        search.in_any_order(roots, true);
        search.found
    }
}

struct Search<'a> {
    flow: &'a Flow,
    tree: &'a Tree,
    function: ObjectId,
    summaries: &'a mut Summaries,
    found: Clashes,
    /// The events that may write, in order.
    writers: Vec<usize>,
    /// The events that may end the run, in order.
    halters: Vec<usize>,
    /// Within an expression that orders its operands, each of which gets a search of its own.
    is_ordered: bool,
}

impl Search<'_> {
    fn visit(&mut self, id: ExprId) {
        let (tree, start) = (self.tree, self.found.events.len());
        let form = &tree.expressions[id].form;
        let outer = self.is_ordered;
        self.is_ordered |= is_sequenced(form);
        with_stack(|| match *form {
            Form::Object(_) | Form::Constant(_) | Form::SizeOf(_) => {}
            Form::Literal(object) => self.initialiser(object),
            Form::Deref(a)
            | Form::Member(a, ..)
            | Form::Address(a)
            | Form::Convert(a)
            | Form::Negate(a)
            | Form::Complement(a)
            | Form::Not(a) => self.visit(a),
            Form::Index(b, a) | Form::Binary(_, a, b) => self.in_any_order(&[a, b], false),
            Form::Load(place) => {
                self.visit(place);
                self.add(id, Some(place), start);
            }
            Form::Assign(target, operand) | Form::Update(Update { target, operand, .. }) => {
                self.in_any_order(&[operand, target], false);
                self.add(id, Some(target), start);
            }
            Form::Call(callee, ref arguments) => {
                self.in_any_order(&[&[callee], &arguments[..]].concat(), false);
                self.complete(start);
                self.add(id, None, start);
            }
            Form::And(a, b) | Form::Or(a, b) => self.in_order(&[a], &[b]),
            Form::Conditional(test, a, b) => self.in_order(&[test], &[a, b]),
            Form::Sequence(ref all) => {
                let (first, last) = all.split_at(all.len().saturating_sub(1));
                self.in_order(first, last);
            }
            Form::Statements(list) => {
                self.statements(list);
                self.complete(start);
            }
        });
        if std::mem::replace(&mut self.is_ordered, outer) != outer {
            let within = start..self.found.events.len();
            for event in &mut self.found.events[within.clone()] {
                (event.step, event.within) = (id, within.clone());
            }
        }
    }

    fn in_order(&mut self, first: &[ExprId], last: &[ExprId]) {
        let start = self.found.events.len();
        first.iter().for_each(|&it| self.visit(it));
        self.complete(start);
        last.iter().for_each(|&it| self.visit(it));
    }

    /// Visits `operands`, which do not interleave if they are `whole`.
    fn in_any_order(&mut self, operands: &[ExprId], whole: bool) {
        let start = self.found.events.len();
        for &operand in operands {
            let middle = self.found.events.len();
            self.visit(operand);
            let (earlier, later) = (start..middle, middle..self.found.events.len());
            for (writers, others) in [(earlier.clone(), later.clone()), (later, earlier)] {
                for writer in self.writers_in(writers).filter(|_| !others.is_empty()) {
                    let writer = self.writers[writer];
                    others.clone().for_each(|other| self.compare([writer, other], whole));
                }
            }
            self.overtake(operand, start..middle, middle);
        }
    }

    /// Lets `operand`, whose events begin at `start`, run before those of `earlier` that may end
    /// the run, unless it cannot fail.
    fn overtake(&mut self, operand: ExprId, earlier: Range<usize>, start: usize) {
        let from = self.halters.partition_point(|&it| it < earlier.start);
        let halters = self.halters[from..].iter().take_while(|&&it| it < earlier.end);
        let halters: Vec<_> = halters.copied().filter(|_| !self.is_ordered).collect();
        let (all, mut inner) = (&self.tree.expressions, operand);
        while let Form::Load(it) | Form::Address(it) | Form::Member(it, ..) = all[inner].form {
            inner = it;
        }
        if halters.is_empty() || matches!(all[inner].form, Form::Object(_) | Form::Constant(_)) {
            return;
        }
        // A place has no value to keep, and the store to it comes last in any case.
        let step = match (&all[operand].form, &all[inner].form) {
            (
                Form::Deref(_) | Form::Member(..) | Form::Index(..),
                &Form::Deref(it) | &Form::Index(_, it),
            ) => it,
            (Form::Member(..) | Form::Literal(_), _) => return,
            _ => operand,
        };
        let Clashes { events, unordered, .. } = &mut self.found;
        let known = (start..events.len()).rfind(|&it| events[it].step == step);
        let number = known.unwrap_or(events.len());
        if known.is_none() {
            let (within, effects) = (start..number + 1, Effects::default());
            events.push(Event { id: step, place: None, step, within, effects, pending: false });
        }
        unordered.extend(
            halters
                .into_iter()
                .take(MOST_CLASHES.saturating_sub(unordered.len()))
                .map(|it| [it, number]),
        );
    }

    /// Where in `writers` those among `events` are.
    fn writers_in(&self, events: Range<usize>) -> Range<usize> {
        let at = |event| self.writers.partition_point(|&it| it < event);
        at(events.start)..at(events.end)
    }

    fn compare(&mut self, pair: [usize; 2], whole: bool) {
        let Clashes { events, unsequenced, unordered } = &mut self.found;
        let [a, b] = pair.map(|it| &events[it]);
        if !self.is_ordered
            && unsequenced.len() + unordered.len() < MOST_CLASHES
            && a.effects.clash(&b.effects)
        {
            let are_accesses = a.place.and(b.place).is_some();
            if are_accesses && !whole { unsequenced } else { unordered }.push(pair);
        }
    }

    /// A sequence point follows the events from `start` on.
    fn complete(&mut self, start: usize) {
        for writer in self.writers_in(start..self.found.events.len()) {
            self.found.events[self.writers[writer]].pending = false;
        }
    }

    fn add(&mut self, id: ExprId, place: Option<ExprId>, start: usize) {
        let (flow, tree, number) = (self.flow, self.tree, self.found.events.len());
        let mut effects = flow.own_effects(tree, id);
        if let Form::Call(callee, _) = tree.expressions[id].form {
            for callee in flow.targets(callee) {
                let summary = || flow.call_effects(tree, callee, self.function);
                effects
                    .include(self.summaries.entry((callee, self.function)).or_insert_with(summary));
            }
        }
        let writes = effects.writes();
        self.halters.extend(effects.halts.then_some(number));
        let (within, pending) = (start..number + 1, writes && place.is_some());
        self.found.events.push(Event { id, place, step: id, within, effects, pending });
        // A store follows the values of its operands, but not their side effects.
        for writer in self.writers_in(start..number).filter(|_| pending) {
            if self.found.events[self.writers[writer]].pending {
                self.compare([self.writers[writer], number], false);
            }
        }
        self.writers.extend(writes.then_some(number));
    }

    fn initialiser(&mut self, object: ObjectId) {
        let (object, start) = (&self.tree.objects[object], self.found.events.len());
        match &object.definition {
            _ if object.scope == STATIC => {}
            Definition::Value(parts) => {
                self.in_any_order(&parts.iter().map(|it| it.value).collect::<Vec<_>>(), true)
            }
            Definition::Sized(length) => self.visit(*length),
            _ => {}
        }
        self.complete(start);
    }

    fn statements(&mut self, list: ListId) {
        for statement in &self.tree.lists[list] {
            with_stack(|| match *statement {
                Stmt::Expression(id) | Stmt::Switch(id, ..) => self.visit(id),
                Stmt::Declare(object) => self.initialiser(object),
                Stmt::Block(_, list) => self.statements(list),
                Stmt::If(test, then, otherwise) => {
                    self.visit(test);
                    self.statements(then);
                    self.statements(otherwise);
                }
                Stmt::Label(_) | Stmt::Head(..) | Stmt::Goto(..) | Stmt::Annotated(_) => {}
            });
        }
    }
}
