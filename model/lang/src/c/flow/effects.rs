//! What an access or a call may read and write.

use std::collections::BTreeSet;

use super::Flow;
use crate::c::tree::{
    BitField, Builtin, Definition, ExprId, Form, Linkage, ObjectId, STATIC, Tree, Update,
};

/// An object, with the first bit of a scalar member in its innermost struct if only such members
/// are meant.
type Part = (ObjectId, Option<u64>);

/// The parts of objects that something may touch.
#[derive(Clone, Default)]
pub struct Effects {
    /// Those that it may read or write.
    touched: BTreeSet<Part>,
    written: BTreeSet<Part>,
    /// Whether it may end the run with no failure, and so hide one that comes later.
    pub halts: bool,
}

impl Effects {
    pub fn writes(&self) -> bool {
        !self.written.is_empty()
    }

    /// Whether it may matter which of the two comes first.
    pub fn clash(&self, other: &Self) -> bool {
        let meets = |written: &BTreeSet<Part>, touched: &BTreeSet<Part>| {
            written.iter().any(|&(object, member)| {
                let mut same = touched.range((object, None)..=(object, Some(u64::MAX)));
                same.any(|it| it.1.zip(member).is_none_or(|(a, b)| a == b))
            })
        };
        meets(&self.written, &other.touched) || meets(&other.written, &self.touched)
    }

    pub fn include(&mut self, other: &Self) {
        self.touched.extend(&other.touched);
        self.written.extend(&other.written);
        self.halts |= other.halts;
    }

    fn add(&mut self, parts: impl IntoIterator<Item = Part>, writes: bool) {
        for part in parts {
            self.touched.insert(part);
            self.written.extend(writes.then_some(part));
        }
    }
}

impl Flow {
    /// What expression `id` does itself, without its operands and the bodies that it calls.
    pub fn own_effects(&self, tree: &Tree, id: ExprId) -> Effects {
        let mut effects = Effects::default();
        match tree.expressions[id].form {
            Form::Load(place) => effects.add(self.parts(tree, place), false),
            Form::Assign(place, _) | Form::Update(Update { target: place, .. }) => {
                effects.add(self.parts(tree, place), true)
            }
            Form::Call(callee, ref arguments) => {
                let is_unknown = |&it: &ObjectId| {
                    let object = &tree.objects[it];
                    matches!(object.definition, Definition::None)
                        || object.function().is_some_and(|it| it.body.is_none())
                };
                effects.halts = self.targets(callee).into_iter().any(|it| {
                    let object = &tree.objects[it];
                    match object.definition {
                        Definition::Builtin(it) => matches!(it, Builtin::Halt | Builtin::Assume),
                        _ => object.noreturn,
                    }
                });
                let any_unknown = self.targets(callee).iter().any(is_unknown);
                for &argument in arguments.iter().filter(|_| any_unknown) {
                    let to = tree.types.pointee(tree.expressions[argument].ty);
                    let writes = to.is_some_and(|it| !it.constant);
                    effects.add(variables(tree, self.targets(argument)), writes);
                }
            }
            _ => {}
        }
        effects
    }

    /// What a call of `function` may do to objects that outlast it, as `caller` sees it.
    pub fn call_effects(&self, tree: &Tree, function: ObjectId, caller: ObjectId) -> Effects {
        let (mut effects, mut running) = (Effects::default(), self.callees(function));
        running.insert(function);
        for &id in &running {
            let object = &tree.objects[id];
            object.expressions.clone().for_each(|it| effects.include(&self.own_effects(tree, it)));
            self.add_annotations(tree, id, &mut effects);
        }
        // Its own automatic objects end with it, unless their function is running already.
        let outlasts = |it: &Part| {
            let scope = tree.objects[it.0].scope;
            let owner = tree.scopes[scope].function;
            let is_shared = || owner != caller && self.callees(owner).contains(&caller);
            scope == STATIC || !running.contains(&owner) || is_shared()
        };
        effects.touched.retain(outlasts);
        effects.written.retain(outlasts);
        effects
    }

    /// Annotations read all that they can name, and a contract in place of a body may write it.
    fn add_annotations(&self, tree: &Tree, id: ObjectId, effects: &mut Effects) {
        let object = &tree.objects[id];
        let Some(function) = object.function() else { return };
        let all = object.contract.iter().map(|it| &it.annotations).chain(&function.annotations);
        let mut named: Vec<_> = all.flat_map(|it| it.objects()).collect();
        named.extend(function.parameters.iter().filter(|_| object.contract.is_some()));
        let clauses = object.contract.iter().flat_map(|it| &it.annotations.clauses);
        let assigns: Vec<_> =
            clauses.map(|it| &it.annotation).filter(|it| it.keyword == "assigns").collect();
        let is_open = assigns.iter().all(|it| !it.behavior.is_empty());
        let writes =
            function.body.is_none() && (is_open || assigns.iter().any(|it| it.text != "\\nothing"));
        let exported =
            self.reached.iter().filter(|&&it| tree.objects[it].linkage == Linkage::External);
        named.extend(exported.filter(|_| writes && is_open));
        effects.add(variables(tree, self.with_contents(named)), writes);
    }

    fn parts(&self, tree: &Tree, place: ExprId) -> impl Iterator<Item = Part> {
        let mut inner = place;
        while let Form::Index(base, _) = tree.expressions[inner].form {
            inner = base;
        }
        let member = match tree.expressions[inner].form {
            Form::Member(_, offset, bits) if tree.types.is_scalar(tree.expressions[place].ty) => {
                Some(offset * 8 + bits.map_or(0, |BitField { shift, .. }| shift.into()))
            }
            _ => None,
        };
        variables(tree, self.holders(tree, place)).map(move |(object, _)| {
            let is_bytes =
                self.punned.contains(&object) || tree.types.has_union(tree.objects[object].ty);
            (object, member.filter(|_| !is_bytes))
        })
    }
}

/// All of each of `objects` that can change.
fn variables(
    tree: &Tree,
    objects: impl IntoIterator<Item = ObjectId>,
) -> impl Iterator<Item = Part> {
    let can_change = |&it: &ObjectId| {
        let ty = tree.objects[it].ty;
        !ty.constant && tree.types.extent(ty) > 0
    };
    objects.into_iter().filter(can_change).map(|it| (it, None))
}
