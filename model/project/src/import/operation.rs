//! An operation from a C function: ports from its signature, contracts from its ACSL.

use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;
use tenon_lang::c::{Annotation, Function, Passing, Shape, Unit};
use tenon_lang::syntax::{Binary, Dialect, Expr, ExprId, Tree, parse};

use super::translate::{Translator, Vocabulary};
use crate::document::{Contract, Operation, Table};
use crate::elaborate::{Ty, integer_constant};

/// The length given to an array whose length is a variable in C. A `requires` says so.
const ASSUMED_LENGTH: usize = 8;

/// What all functions of a unit share.
pub struct Source {
    types: Vec<(String, Shape)>,
    variables: FxHashSet<String>,
    vocabulary: Vocabulary,
}

impl Source {
    pub fn new(unit: &Unit) -> Self {
        let globals = unit.globals();
        let variables =
            globals.iter().filter(|it| !it.constant).map(|it| it.name.clone()).collect();
        let constants = unit.constants().into_iter().map(|it| (it.name, it.value)).collect();
        let shapes = globals.into_iter().map(|it| (it.name, it.shape)).collect();
        let vocabulary = Vocabulary { shapes, constants, ..Vocabulary::default() };
        Self { types: unit.types(), variables, vocabulary }
    }

    /// The operation, or why there is none. Adds a note for each clause that it leaves out.
    pub fn operation(
        &self,
        function: &Function,
        notes: &mut Vec<String>,
    ) -> Result<Operation, String> {
        let (mut operation, mut vocabulary) = (Operation::default(), self.vocabulary.clone());
        let mut extents = vec![];
        for clause in function.contract.iter().filter(|it| it.keyword == "requires") {
            extents.extend(valid_ranges(&clause.text));
        }
        for parameter in &function.parameters {
            let name = &parameter.name;
            let mut shape = parameter.shape.clone().ok_or(format!("`{name}` cannot be a port"))?;
            match extents.iter().find(|it| it.0 == *name) {
                _ if parameter.passing == Passing::Value || matches!(shape, Shape::Array(..)) => {}
                Some((_, last)) => {
                    let length = integer_constant(last, &vocabulary.constants)
                        .and_then(|it| (it + 1u8).to_usize());
                    if length.is_none() {
                        operation
                            .requires
                            .insert(format!("length_{name}"), format!("{last} < length({name})"));
                    }
                    shape = Shape::Array(Box::new(shape), length.unwrap_or(ASSUMED_LENGTH));
                }
                None => vocabulary.pointers.extend([name.clone()]),
            }
            vocabulary.shapes.insert(name.clone(), shape);
        }
        vocabulary
            .shapes
            .extend(function.result.clone().map(|shape| ("\\result".to_owned(), shape)));
        if function.result.is_some() && function.parameters.iter().any(|it| it.name == "result") {
            return Err("a parameter is named `result`".to_owned());
        }

        let mut translator = Translator::new(&vocabulary);
        let mut complete = true;
        for clause in &function.contract {
            if self.add(&mut operation, &mut translator, function, clause).is_none() {
                let Annotation { keyword, text, .. } = clause;
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                notes.push(format!("Left in the source of `{}`: {keyword} {text}", function.name));
                complete = false;
            }
        }
        for parameter in &function.parameters {
            let (name, shape) = (&parameter.name, &vocabulary.shapes[&parameter.name]);
            let ty = self.spelling(shape).ok_or(format!("the type of `{name}` has no name"))?;
            let is_output = parameter.passing == Passing::Pointer;
            let only_written = complete
                && !function.contract.is_empty()
                && !translator.read_at_entry.contains(name);
            let is_scalar = !matches!(shape, Shape::Array(..) | Shape::Record(_));
            operation.inputs.extend(
                (!(is_output && only_written && is_scalar)).then(|| (name.clone(), ty.clone())),
            );
            operation.outputs.extend(is_output.then(|| (name.clone(), ty)));
        }
        if let Some(shape) = &function.result {
            let ty = self.spelling(shape).ok_or("the type of its result has no name")?;
            operation.outputs.insert("result".to_owned(), ty);
        }
        Ok(operation)
    }

    fn add(
        &self,
        operation: &mut Operation,
        translator: &mut Translator<'_>,
        function: &Function,
        clause: &Annotation,
    ) -> Option<()> {
        let assumes = function
            .contract
            .iter()
            .filter(|it| it.keyword == "assumes" && it.behavior == clause.behavior);
        let assumes: Vec<_> =
            assumes.map(|it| translator.clause(&it.text, true)).collect::<Option<_>>()?;
        let pre = match &assumes[..] {
            [only] => only.clone(),
            all => all.iter().map(|it| format!("({it})")).collect::<Vec<_>>().join(" && "),
        };
        match clause.keyword.as_str() {
            "requires" => match translator.clause(&clause.text, true)? {
                nothing if nothing == "true" => {}
                text if pre.is_empty() => insert(&mut operation.requires, clause, text),
                text => insert(&mut operation.requires, clause, format!("({pre}) ==> ({text})")),
            },
            "ensures" => {
                let post = translator.clause(&clause.text, false)?;
                insert(
                    &mut operation.contracts,
                    clause,
                    Contract { pre, post, ..Contract::default() },
                );
            }
            "assigns" if clause.behavior.is_empty() => {
                let places = clause.text.split("\\from").next()?;
                let (tree, root, faults) = parse(&format!("[{places}]"), Dialect::Acsl);
                let names = tree.operands(root).into_iter().map(|place| first_name(&tree, place));
                let names: Vec<_> = names.collect::<Option<_>>().filter(|_| faults.is_empty())?;
                let is_state = |name: &&str| {
                    self.variables.contains(*name)
                        && !function.parameters.iter().any(|it| it.name == *name)
                };
                let frame = operation.frame.get_or_insert_default();
                frame.extend(names.into_iter().filter(is_state).map(str::to_owned));
            }
            "assumes" => {}
            _ => return None,
        }
        Some(())
    }

    fn spelling(&self, shape: &Shape) -> Option<String> {
        let (mut element, mut lengths) = (shape, String::new());
        while let Shape::Array(inner, length) = element {
            (element, lengths) = (inner, format!("{lengths}[{length}]"));
        }
        let named = || self.types.iter().find(|it| it.1 == *element).map(|it| it.0.clone());
        let name = match element {
            Shape::Record(_) => named()?,
            Shape::Enum { min, max, .. } => {
                named().unwrap_or_else(|| Ty::Machine((min.clone(), max.clone())).to_string())
            }
            scalar => Ty::of_shape(scalar).to_string(),
        };
        Some(name + &lengths)
    }
}

/// Adds an item under the clause's label, its behavior or its keyword, numbered if that is taken.
fn insert<T>(table: &mut Table<T>, clause: &Annotation, item: T) {
    let stem = [&clause.label, &clause.behavior]
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or(&clause.keyword);
    let mut names =
        std::iter::once(stem.clone()).chain((table.len() + 1..).map(|it| format!("{stem}{it}")));
    let name = names.find(|name| !table.contains_key(name)).unwrap_or_default();
    table.insert(name, item);
}

/// The pointer and the last index of each `\valid(p + (0..last))` or `\valid(&p[0..last])`.
fn valid_ranges(text: &str) -> Vec<(String, String)> {
    let (tree, ..) = parse(text, Dialect::Acsl);
    let extent = |id| {
        let (pointer, range) = match &tree[id] {
            Expr::Chain(pointer, rest) if rest[0].0 == Binary::Add => (*pointer, rest[0].1),
            Expr::Index(pointer, range) => (*pointer, *range),
            _ => return None,
        };
        let (Expr::Name(name), Expr::Range(_, Some(last))) = (&tree[pointer], &tree[range]) else {
            return None;
        };
        Some((name.clone(), tree.text(*last).to_owned()))
    };
    tree.ids().filter_map(extent).collect()
}

fn first_name(tree: &Tree, mut place: ExprId) -> Option<&str> {
    loop {
        match &tree[place] {
            Expr::Name(name) => return Some(name),
            _ => place = *tree.operands(place).first()?,
        }
    }
}
