//! All that a caller may hand to a function: objects of its own, and any aliasing among them and
//! the globals.

use std::collections::BTreeSet;

use crate::c::flow::{Flow, Targets, reach};
use crate::c::tree::{
    Definition, Form, Kind, Length, Linkage, Object, ObjectId, STATIC, Tree, Type, Types,
};

/// The objects of an arbitrary caller.
pub struct Outside {
    pub objects: Vec<ObjectId>,
    pub flow: Flow,
}

/// The types that the pointers in `ty` point to, once for each member that holds one.
fn pointees(types: &Types, ty: Type) -> Vec<Type> {
    match types.kind(types.innermost(ty)) {
        Kind::Pointer(to) => vec![to.unqualified()],
        Kind::Record(index) if types.has_pointer(ty) => {
            types.records[index].fields.iter().flat_map(|it| pointees(types, it.ty)).collect()
        }
        _ => vec![],
    }
}

/// Whether a pointer to `ty` may point into an object of any type.
fn sees_bytes(types: &Types, ty: Type) -> bool {
    ty == Type::VOID || types.is_byte(ty)
}

/// The objects whose address is taken anywhere.
fn addressed(tree: &Tree) -> BTreeSet<ObjectId> {
    let root = |mut place: usize| loop {
        match tree.expressions[place].form {
            Form::Member(base, ..) | Form::Index(base, _) => place = base,
            Form::Object(object) => return Some(object),
            _ => return None,
        }
    };
    tree.expressions
        .iter()
        .filter_map(|it| if let Form::Address(place) = it.form { root(place) } else { None })
        .collect()
}

/// Adds to `tree` an object for each pointer that `function` may be given. If no pointer moves,
/// and none is found through another, a single value each is enough; otherwise each is an array
/// of any length, which can hold any number of values.
pub fn surround(tree: &mut Tree, function: ObjectId, mut as_arrays: bool) -> Outside {
    let mut reached = reach(tree, [function]);
    let is_static = |it: &ObjectId| {
        tree.objects[*it].scope == STATIC && tree.types.extent(tree.objects[*it].ty) > 0
    };
    let statics: Vec<_> = reached.iter().copied().filter(is_static).collect();
    let is_free = |it: &Object| !it.ty.constant || matches!(it.definition, Definition::None);
    let parameters = tree.objects[function].parameters.iter().map(|it| it.0);
    let mut holders: Vec<_> = parameters
        .chain(statics.iter().copied().filter(|&it| is_free(&tree.objects[it])))
        .collect();

    let mut wanted: Vec<_> = holders
        .iter()
        .flat_map(|&it| {
            pointees(&tree.types, tree.objects[it].ty).into_iter().map(move |to| (it, to))
        })
        .collect();
    as_arrays |= holders.iter().any(|&it| {
        tree.types.has_pointer(tree.objects[it].ty) && !tree.types.is_scalar(tree.objects[it].ty)
    });
    let (mut expanded, mut next) = (BTreeSet::new(), 0);
    while let Some(&(holder, ty)) = wanted.get(next) {
        as_arrays |= ty == Type::VOID || tree.types.has_pointer(ty);
        wanted.extend(
            pointees(&tree.types, ty)
                .into_iter()
                .filter(|_| !expanded.contains(&ty))
                .map(|it| (holder, it)),
        );
        expanded.insert(ty);
        next += 1;
    }
    let mut objects = vec![];
    for (holder, ty) in wanted {
        let element = if tree.types.size(ty).is_some_and(|it| it > 0) { ty } else { Types::BYTE };
        if !tree.types.is_function(ty) {
            let ty = if as_arrays {
                tree.types.intern(Kind::Array(element, Length::Variable))
            } else {
                element
            };
            let object = Object::new(
                &format!("*{}", tree.objects[holder].name),
                ty,
                tree.objects[holder].span,
            );
            objects.push(tree.add_object(object));
        }
    }

    let addressed = addressed(tree);
    let is_known =
        |it: &ObjectId| tree.objects[*it].linkage == Linkage::External || addressed.contains(it);
    let visible: Vec<_> =
        statics.into_iter().filter(is_known).chain(objects.iter().copied()).collect();
    let (mut seeds, mut punned) = (vec![], vec![]);
    let contract = tree.objects[function].contract.as_ref();
    let named_in_contract =
        |id| contract.is_some_and(|it| it.annotations.objects().any(|it| it == id));
    holders.extend(&objects);
    for holder in holders {
        let mut targets = Targets::new();
        for (to, &object) in pointees(&tree.types, tree.objects[holder].ty)
            .into_iter()
            .flat_map(|to| visible.iter().map(move |it| (to, it)))
        {
            let (types, whole) = (&tree.types, tree.objects[object].ty);
            if sees_bytes(types, to)
                || (types.size(to).is_none()
                    && objects.contains(&object)
                    && types.is_byte(types.innermost(whole)))
            {
                punned.extend((!types.is_byte(types.innermost(whole))).then_some(object));
                targets.insert((object, whole));
            } else if !types.occurrences(whole, to).is_empty() {
                targets.insert((object, to));
            }
        }
        if pointees(&tree.types, tree.objects[holder].ty)
            .into_iter()
            .any(|it| tree.types.is_function(it))
        {
            let functions = reached.iter().map(|&it| (it, tree.objects[it].ty));
            targets.extend(
                functions.filter(|it| tree.types.is_function(it.1) && named_in_contract(it.0)),
            );
        }
        seeds.push((holder, targets));
    }
    reached.extend(&objects);
    Outside { objects, flow: Flow::new(tree, reached, seeds, punned) }
}
