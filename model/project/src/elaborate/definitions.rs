//! Constants, parameters and types, from their texts.

use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tenon_core::program::{Data, Enumeration};
use tenon_core::source::{MAX_NESTING, Place};
use tenon_core::term::Value;
use tenon_lang::contract::{Lowering, Moment};
use tenon_lang::syntax::{Expr, ExprId, Fault, Tree, did_you_mean};

use super::assist::paths;
use super::names::{Meaning, Names};
use super::order::dependency_order;
use super::output::Output;
use super::reader::{Reader, Sight};
use super::types::{BUILT_IN, MAX_SCALARS, Ty};
use crate::document::{Document, Table, TypeDefinition};

/// The names that all designs share.
pub fn project_names(out: &mut Output, document: &Document) -> Names {
    let mut names = Names::default();
    let (constants, types) = (Place::default().child("constants"), Place::default().child("types"));
    for (name, definition) in &document.types {
        if let TypeDefinition::Enum(members) = definition {
            define_members(out, &mut names, members, &types.child(name).child("enum"));
        }
    }
    for (name, text) in in_order(out, &document.constants, &constants, |text| vec![text]) {
        let value = text.and_then(|text| constant(out, &names, text, &constants.child(name)));
        define_constant(out, &mut names, name, value, &constants.child(name));
    }
    let definitions = in_order(out, &document.types, &types, |definition| match definition {
        TypeDefinition::Alias(text) => vec![text],
        TypeDefinition::Enum(_) => vec![],
        TypeDefinition::Record(fields) => fields.values().collect(),
    });
    for (name, definition) in definitions {
        let place = types.child(name);
        if Ty::built_in(name).is_some() {
            out.error(&place, format!("`{name}` is a built-in type"));
        }
        let ty = definition.and_then(|definition| named_type(out, &names, definition, &place));
        Rc::make_mut(&mut names.project).types.insert(name.clone(), ty.into());
    }
    names
}

/// The entries of `table`, each after those that its texts name. One that is defined in terms of
/// itself is reported, and comes without its definition.
pub fn in_order<'t, T>(
    out: &mut Output,
    table: &'t Table<T>,
    place: &Place,
    texts: impl Fn(&'t T) -> Vec<&'t String>,
) -> Vec<(&'t String, Option<&'t T>)> {
    let named = |text: &'t String| {
        paths(text).into_iter().map(|path| table.get_index_of(&text[path[0].clone()]))
    };
    let edges: Vec<_> =
        table.values().map(|it| texts(it).into_iter().flat_map(named).collect()).collect();
    let order = dependency_order(&edges, 0..table.len());
    let mut entries: Vec<_> = table.iter().map(|(name, it)| (name, Some(it))).collect();
    table.keys().for_each(|name| out.check_name(name, &place.child(name)));
    for (index, _) in order.cycles {
        let name = entries[index].0;
        out.error(&place.child(name), format!("`{name}` is defined in terms of itself"));
        entries[index].1 = None;
    }
    order.nodes.into_iter().map(|index| entries[index]).collect()
}

/// The value of a constant expression.
pub fn constant(out: &mut Output, names: &Names, text: &str, place: &Place) -> Option<Rc<Data>> {
    let text = out.parse(text, place)?;
    let mut none = ();
    let mut reader = Reader::new(out, names, Sight::Constants, &mut none);
    let lowered = reader.read(&text, Moment::Now, |it, tree, id| match it.value(tree, id)? {
        value if value.leaves().len() <= MAX_SCALARS => Ok(value),
        _ => Err(tree.fault(id, format!("a value has at most {MAX_SCALARS} scalars"))),
    });
    reader.constant(&text, lowered).map(Rc::new)
}

/// The value of `text`, if it is an integer that needs no names but `constants`.
pub fn integer_constant(text: &str, constants: &Table<Value>) -> Option<BigInt> {
    let (mut out, mut names) = (Output::default(), Names::default());
    for (name, value) in constants {
        let value = Data::Scalar(out.terms().constant(value.clone()));
        names.parameters.insert(name.clone(), Meaning::Known(Rc::new(value)));
    }
    let Data::Scalar(term) = *constant(&mut out, &names, text, &Place::default())? else {
        return None;
    };
    out.terms().value(term)?.signed()
}

/// The type that `text` spells.
pub fn type_of(out: &mut Output, names: &Names, text: &str, place: &Place) -> Option<Ty> {
    if text.trim().is_empty() {
        out.error(place, "a type is needed here, such as `int32`, `bool` or `0..100`");
        return None;
    }
    // C's `enum Mode` is `Mode`; blanks keep the positions of the rest.
    let tag = ["enum ", "struct ", "union "].into_iter().find(|tag| text.starts_with(tag));
    let text = tag.map_or(text.to_owned(), |tag| text.replacen(tag, &" ".repeat(tag.len()), 1));
    let text = out.parse(&text, place)?;
    let mut none = ();
    let mut reader = Reader::new(out, names, Sight::Constants, &mut none);
    let lowered = reader.read(&text, Moment::Now, spelt);
    let ty = reader.constant(&text, lowered)?;
    within_limits(out, ty, place)
}

fn spelt(it: &mut Lowering<'_, Reader<'_>>, tree: &Tree, mut id: ExprId) -> Result<Ty, Fault> {
    let integer = |it: &mut Lowering<'_, Reader<'_>>, id| {
        let term = it.integer(tree, id)?;
        Ok(it.terms().value(term).and_then(Value::signed).unwrap_or_default())
    };
    let mut lengths = vec![];
    while let Expr::Index(element, length) = tree[id] {
        let count: BigInt = integer(it, length)?;
        let message = format!("an array has from 1 to {MAX_SCALARS} elements");
        let count = count.to_usize().filter(|count| (1..=MAX_SCALARS).contains(count));
        lengths.push(count.ok_or_else(|| tree.fault(length, message))?);
        id = element;
    }
    let element = match tree[id] {
        Expr::Range(_, Some(high)) if matches!(tree[high], Expr::Index(base, _) if matches!(tree[base], Expr::Integer(_))) =>
        {
            return Err(tree.fault(id, "an array of a range needs parentheses, as in `(0..9)[4]`"));
        }
        Expr::Range(Some(low), Some(high)) => match (integer(it, low)?, integer(it, high)?) {
            (low, high) if low <= high => Ty::Range((low, high)),
            (low, high) => return Err(tree.fault(id, format!("the range {low}..{high} is empty"))),
        },
        Expr::Name(ref name) => {
            let names = it.scope.design();
            let Some(meaning) = names.ty(name) else {
                it.scope.unknown();
                let defined = names.project.types.keys().chain(names.imported.types.keys());
                let hint = did_you_mean(name, defined.map(String::as_str).chain(BUILT_IN));
                return Err(tree.fault(id, format!("unknown type `{name}`{hint}")));
            };
            it.scope.known(name, meaning).map_err(|message| tree.fault(id, message))?
        }
        _ => return Err(tree.fault(id, "expected a type, such as `int32`, `0..100` or `bool[4]`")),
    };
    Ok(lengths.into_iter().fold(element, |element, length| Ty::Array(element.into(), length)))
}

fn within_limits(out: &mut Output, ty: Ty, place: &Place) -> Option<Ty> {
    let message = match ty.extent() {
        (_, 0) => "this type has no values".to_owned(),
        (_, size) if size > MAX_SCALARS => format!("a type has at most {MAX_SCALARS} scalars"),
        (depth, _) if depth > MAX_NESTING => format!("a type nests at most {MAX_NESTING} levels"),
        _ => return Some(ty),
    };
    out.error(place, message);
    None
}

fn named_type(out: &mut Output, names: &Names, it: &TypeDefinition, place: &Place) -> Option<Ty> {
    match it {
        TypeDefinition::Alias(text) => type_of(out, names, text, &place.child("alias")),
        TypeDefinition::Enum(members) if members.is_empty() => {
            out.error(place, "an enumeration needs a member");
            None
        }
        TypeDefinition::Enum(members) => Some(Ty::Enum(enumeration(members))),
        TypeDefinition::Record(fields) => {
            let field = |(name, text): (&String, &String)| {
                let place = place.child("record").child(name);
                out.check_name(name, &place);
                Some((name.clone(), type_of(out, names, text, &place)?))
            };
            let fields: Vec<_> = fields.iter().map(field).collect();
            within_limits(out, Ty::Record(fields.into_iter().collect::<Option<_>>()?), place)
        }
    }
}

fn enumeration(members: &[String]) -> Arc<Enumeration> {
    let members = members.iter().cloned().zip((0usize..).map(BigInt::from)).collect();
    Arc::new(Enumeration { members })
}

fn define_members(out: &mut Output, names: &mut Names, members: &[String], place: &Place) {
    let all = enumeration(members);
    for (index, member) in members.iter().enumerate() {
        out.check_name(member, &place.child(index));
        let value = Rc::new(Data::Enum(out.terms().int(index), all.clone()));
        define_constant(out, names, member, Some(value), &place.child(index));
    }
}

fn define_constant(
    out: &mut Output,
    names: &mut Names,
    name: &str,
    value: Option<Rc<Data>>,
    place: &Place,
) {
    let constants = &mut Rc::make_mut(&mut names.project).constants;
    if constants.insert(name.to_owned(), Meaning::from(value)).is_some() {
        out.error(place, format!("`{name}` is defined twice"));
    }
}
