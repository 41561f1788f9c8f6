//! Which objects each pointer may point into: Andersen's analysis, blind to fields and to order.

mod clashes;
mod effects;
mod escape;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

pub use clashes::{Clashes, Event, MOST_CLASHES, Summaries, is_sequenced};

use super::tree::{Definition, ExprId, Form, Kind, NOWHERE, ObjectId, STATIC, Tree, Type, Update};

/// Objects, each with the type of the part whose address was taken.
pub type Targets = BTreeSet<(ObjectId, Type)>;

/// What is known of the pointers and calls in a part of a program.
#[derive(Default)]
pub struct Flow {
    pub reached: BTreeSet<ObjectId>,
    /// The objects that are used as another type than their own, and so are kept as bytes.
    pub punned: FxHashSet<ObjectId>,
    /// The objects whose addresses become numbers.
    pub exposed: Targets,
    /// The automatic objects to which a pointer may be left when they end.
    pub mortal: FxHashSet<ObjectId>,
    /// The automatic objects whose addresses may reach another activation of their function.
    pub shared: FxHashSet<ObjectId>,
    values: FxHashMap<ExprId, Targets>,
    contents: FxHashMap<ObjectId, Targets>,
    calls: FxHashMap<ObjectId, BTreeSet<ObjectId>>,
    grown: bool,
}

/// `roots`, and all that their definitions and annotations name, directly or not.
pub fn reach(tree: &Tree, roots: impl IntoIterator<Item = ObjectId>) -> BTreeSet<ObjectId> {
    let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        let object = &tree.objects[id];
        if !reached.insert(id) || object.scope != STATIC {
            continue;
        }
        for expression in &tree.expressions[object.expressions.clone()] {
            if let Form::Object(named) | Form::Literal(named) = expression.form {
                pending.push(named);
            }
        }
        let inner = object.function().into_iter().flat_map(|it| &it.annotations);
        pending.extend(
            object
                .contract
                .iter()
                .map(|it| &it.annotations)
                .chain(inner)
                .flat_map(|it| it.objects()),
        );
    }
    reached
}

impl Flow {
    /// Follows the pointers in `reached`, from those that `seeds` put in some objects.
    pub fn new(
        tree: &Tree,
        reached: BTreeSet<ObjectId>,
        seeds: Vec<(ObjectId, Targets)>,
        punned: Vec<ObjectId>,
    ) -> Self {
        let mut flow = Self {
            contents: seeds.into_iter().collect(),
            punned: punned.into_iter().collect(),
            grown: true,
            ..Self::default()
        };
        while std::mem::take(&mut flow.grown) {
            for &id in &reached {
                let object = &tree.objects[id];
                object
                    .expressions
                    .clone()
                    .filter(|_| object.scope == STATIC)
                    .for_each(|it| flow.expression(tree, id, it));
                flow.object(tree, id);
            }
        }
        flow.reached = reached;
        flow.find_escapes(tree);
        flow
    }

    /// The objects that the value of an expression may point into.
    pub fn targets(&self, id: ExprId) -> Vec<ObjectId> {
        objects(self.values.get(&id))
    }

    /// As [`Flow::targets`], but for a place that holds a pointer too.
    pub fn pointed_from(&self, tree: &Tree, id: ExprId) -> Vec<ObjectId> {
        [self.targets(id), self.contents(&self.holders(tree, id))].concat()
    }

    /// The objects that the pointers in `holders` may point into.
    pub fn contents(&self, holders: &[ObjectId]) -> Vec<ObjectId> {
        objects(holders.iter().filter_map(|it| self.contents.get(it)))
    }

    /// `roots`, and all that pointers in them may lead to, directly or not.
    pub fn with_contents(&self, roots: impl IntoIterator<Item = ObjectId>) -> BTreeSet<ObjectId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(self.contents(&[next]));
            }
        }
        found
    }

    fn object(&mut self, tree: &Tree, id: ObjectId) {
        let object = &tree.objects[id];
        if let Definition::Value(parts) = &object.definition {
            parts.iter().for_each(|part| self.store(id, &self.of(part.value)));
        }
        let own = object
            .function()
            .into_iter()
            .flat_map(|it| it.parameters.iter().copied().chain(it.result));
        for holder in own.chain([id]) {
            let ty = tree.objects[holder].ty;
            if self.punned.contains(&holder) || tree.types.hides_pointer(ty) {
                self.expose(self.contents.get(&holder).cloned().unwrap_or_default());
                self.store(holder, &self.addresses());
            }
            // A contract can speak of what `void *` points to only as bytes.
            if object.contract.is_some()
                && tree.types.pointee(ty).is_some_and(|it| it.unqualified() == Type::VOID)
            {
                self.contents(&[holder]).into_iter().for_each(|it| self.pun(tree, it));
            }
        }
    }

    fn expression(&mut self, tree: &Tree, owner: ObjectId, id: ExprId) {
        let expression = &tree.expressions[id];
        let found = match &expression.form {
            Form::Call(callee, arguments) => self.call(tree, owner, *callee, arguments),
            Form::Convert(operand) => self.convert(tree, *operand, expression.ty),
            _ if !tree.types.has_pointer(expression.ty) => return,
            Form::Address(place) => {
                let part = tree.expressions[*place].ty.unqualified();
                self.holders(tree, *place).into_iter().map(|it| (it, part)).collect()
            }
            Form::Load(place) | Form::Update(Update { target: place, .. }) => self
                .holders(tree, *place)
                .iter()
                .filter_map(|it| self.contents.get(it))
                .flatten()
                .copied()
                .collect(),
            Form::Assign(place, value) => {
                let value = self.of(*value);
                self.holders(tree, *place).into_iter().for_each(|it| self.store(it, &value));
                value
            }
            Form::Binary(_, pointer, _) => self.of(*pointer),
            Form::Conditional(_, a, b) => &self.of(*a) | &self.of(*b),
            Form::Sequence(all) => all.last().map(|&it| self.of(it)).unwrap_or_default(),
            _ => return,
        };
        if !found.is_empty() {
            self.grown |= grow(self.values.entry(id).or_default(), &found);
        }
    }

    fn call(
        &mut self,
        tree: &Tree,
        owner: ObjectId,
        callee: ExprId,
        arguments: &[ExprId],
    ) -> Targets {
        let mut returned = Targets::new();
        for id in self.targets(callee) {
            let Some(function) = tree.objects[id].function() else { continue };
            self.calls.entry(owner).or_default().insert(id);
            for (parameter, &argument) in function.parameters.iter().zip(arguments) {
                self.store(*parameter, &self.of(argument));
            }
            returned.extend(
                function.result.and_then(|it| self.contents.get(&it)).into_iter().flatten(),
            );
        }
        returned
    }

    fn convert(&mut self, tree: &Tree, operand: ExprId, to: Type) -> Targets {
        let (types, from) = (&tree.types, &tree.expressions[operand]);
        let found = match (&from.form, types.kind(from.ty), types.kind(to)) {
            (Form::Constant(address), _, Kind::Pointer(_)) => {
                return address
                    .unsigned()
                    .filter(|it| it.bits() != 0)
                    .map(|_| (NOWHERE, Type::VOID))
                    .into_iter()
                    .collect();
            }
            (_, Kind::Integer(_), Kind::Pointer(_)) => self.addresses(),
            (_, Kind::Pointer(_), Kind::Integer(integer)) if integer.bits > 1 => {
                self.expose(self.of(operand));
                return Targets::new();
            }
            _ if types.has_pointer(to) => self.of(operand),
            _ => return Targets::new(),
        };
        let before = types.pointee(from.ty);
        let is_new = |it: &Type| {
            it.unqualified() != Type::VOID && before.is_none_or(|before| !types.alike(before, *it))
        };
        if let Some(wanted) = types.pointee(to).filter(is_new) {
            for &(object, part) in &found {
                let whole = tree.objects[object].ty;
                let fits = match types.kind(wanted) {
                    _ if types.is_byte(wanted) => types.is_byte(types.innermost(whole)),
                    Kind::Record(_) => {
                        types.size(wanted).is_none() || !types.occurrences(whole, wanted).is_empty()
                    }
                    _ => types.alike(part, wanted) || types.alike(types.innermost(part), wanted),
                };
                if !fits {
                    self.pun(tree, object);
                }
            }
        }
        found
    }

    /// The objects that a place may lie in.
    fn holders(&self, tree: &Tree, mut place: ExprId) -> Vec<ObjectId> {
        loop {
            match tree.expressions[place].form {
                Form::Member(base, ..) | Form::Index(base, _) => place = base,
                Form::Object(object) | Form::Literal(object) => return vec![object],
                Form::Deref(pointer) => return self.targets(pointer),
                _ => return vec![],
            }
        }
    }

    fn of(&self, id: ExprId) -> Targets {
        self.values.get(&id).cloned().unwrap_or_default()
    }

    /// What a number may point into.
    fn addresses(&self) -> Targets {
        self.exposed.iter().copied().chain([(NOWHERE, Type::VOID)]).collect()
    }

    fn store(&mut self, holder: ObjectId, targets: &Targets) {
        if !targets.is_empty() {
            self.grown |= grow(self.contents.entry(holder).or_default(), targets);
        }
    }

    fn expose(&mut self, mut targets: Targets) {
        targets.retain(|it| it.0 != NOWHERE);
        self.grown |= grow(&mut self.exposed, &targets);
    }

    fn pun(&mut self, tree: &Tree, object: ObjectId) {
        if tree.types.extent(tree.objects[object].ty) > 0 {
            self.grown |= self.punned.insert(object);
        }
    }
}

fn grow(set: &mut Targets, more: &Targets) -> bool {
    let before = set.len();
    set.extend(more);
    set.len() > before
}

fn objects<'a>(sets: impl IntoIterator<Item = &'a Targets>) -> Vec<ObjectId> {
    let distinct: BTreeSet<_> = sets.into_iter().flatten().map(|it| it.0).collect();
    distinct.into_iter().collect()
}
