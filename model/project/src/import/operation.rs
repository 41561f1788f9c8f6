//! An operation from a C function: ports from its signature, contracts from its ACSL.

use indexmap::IndexSet;
use num_traits::ToPrimitive;
use tenon_core::source::Diagnostic;
use tenon_lang::c::{Annotation, Function, Passing, Shape, Unit};
use tenon_lang::syntax::{Binary, Dialect, Expr, parse};

use super::assigns::kept;
use super::translate::{Translator, Vocabulary};
use crate::document::{Contract, Operation, Table};
use crate::elaborate::{Ty, integer_constant};

/// The length given to an array whose length is a variable in C. A `requires` says so.
const ASSUMED_LENGTH: usize = 8;

/// What all functions of a unit share.
pub struct Source {
    types: Vec<(String, Shape)>,
    variables: Vec<String>,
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

    /// The operation, or why there is none.
    pub fn operation(&self, function: &Function) -> Result<Operation, Diagnostic> {
        let refusal = |why: String| {
            let message = format!("`{}` cannot be an operation: {why}", function.name);
            Diagnostic::new(function.position.clone(), message)
        };
        let (mut operation, mut vocabulary) = (Operation::default(), self.vocabulary.clone());
        let mut extents = vec![];
        for clause in function.contract.iter().filter(|it| it.keyword == "requires") {
            extents.extend(valid_ranges(&clause.text));
        }
        for parameter in &function.parameters {
            let name = &parameter.name;
            let shape = parameter.shape.clone();
            let mut shape = shape.ok_or_else(|| refusal(format!("`{name}` cannot be a port")))?;
            let is_array = matches!(shape, Shape::Array(..));
            if let Some((_, last)) = extents.iter().find(|it| it.0 == *name) {
                let length = integer_constant(last, &vocabulary.constants)
                    .and_then(|it| (it + 1u8).to_usize());
                if length.is_none() {
                    let fits = format!("{last} < length({name})");
                    operation.requires.insert(format!("length_{name}"), fits);
                }
                if !is_array {
                    shape = Shape::Array(Box::new(shape), length.unwrap_or(ASSUMED_LENGTH));
                }
            } else if parameter.passing != Passing::Value && !is_array {
                vocabulary.pointers.insert(name.clone());
            }
            vocabulary.shapes.insert(name.clone(), shape);
        }
        vocabulary
            .shapes
            .extend(function.result.clone().map(|shape| ("\\result".to_owned(), shape)));
        if function.result.is_some() && function.parameters.iter().any(|it| it.name == "result") {
            return Err(refusal("a parameter is named `result`".to_owned()));
        }

        let mut translator = Translator::new(&vocabulary);
        for clause in &function.contract {
            self.add(&mut operation, &mut translator, function, clause).ok_or_else(|| {
                let message = format!(
                    "this `{}` cannot be written as a contract; verify the C file directly instead",
                    clause.keyword
                );
                Diagnostic::new(clause.position.clone(), message)
            })?;
        }
        let spelling = |name: &str, shape| {
            self.spelling(shape).ok_or_else(|| refusal(format!("the type of `{name}` has no name")))
        };
        for parameter in &function.parameters {
            let (name, shape) = (&parameter.name, &vocabulary.shapes[&parameter.name]);
            let ty = spelling(name, shape)?;
            let is_output = parameter.passing == Passing::Pointer;
            let only_written =
                !function.contract.is_empty() && !translator.read_at_entry.contains(name);
            let is_scalar = !matches!(shape, Shape::Array(..) | Shape::Record(_));
            operation.inputs.extend(
                (!(is_output && only_written && is_scalar)).then(|| (name.clone(), ty.clone())),
            );
            operation.outputs.extend(is_output.then(|| (name.clone(), ty)));
        }
        if let Some(shape) = &function.result {
            let ty = spelling("result", shape)?;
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
        if clause.keyword == "assumes" {
            let is_placed = !clause.behavior.is_empty();
            return translator.clause(&clause.text, true).filter(|_| is_placed).map(drop);
        }
        let pre = assumed(translator, function, &clause.behavior)?;
        let contract = |post| Contract { pre: pre.clone(), post, ..Contract::default() };
        match clause.keyword.as_str() {
            "requires" => match translator.clause(&clause.text, true)? {
                nothing if nothing == "true" => {}
                text if pre.is_empty() => insert(&mut operation.requires, clause, text),
                text => insert(&mut operation.requires, clause, format!("({pre}) ==> ({text})")),
            },
            "ensures" => {
                let post = translator.clause(&clause.text, false)?;
                insert(&mut operation.contracts, clause, contract(post));
            }
            "assigns" => {
                let post = self.assigns(operation, translator, function, &clause.behavior)?;
                let promise = contract(post);
                let is_new = !operation.contracts.values().any(|it| *it == promise);
                if is_new && !promise.post.is_empty() {
                    insert(&mut operation.contracts, clause, promise);
                }
            }
            "complete" | "disjoint" => {
                let listed = clause.text.strip_prefix("behaviors")?.split(',').map(str::trim);
                let mut names: IndexSet<_> = listed.filter(|it| !it.is_empty()).collect();
                if names.is_empty() {
                    let all = function.contract.iter().map(|it| it.behavior.as_str());
                    names.extend(all.filter(|it| !it.is_empty()));
                }
                let case = |name| {
                    function.contract.iter().find(|it| it.behavior == name)?;
                    let case = assumed(translator, function, name)?;
                    Some(if case.is_empty() { "true".to_owned() } else { case })
                };
                let cases = names.into_iter().map(case).collect::<Option<Vec<_>>>()?.join(", ");
                let relation = if clause.keyword == "complete" { ">=" } else { "<=" };
                let post = format!("old(count(applies in [{cases}], applies)) {relation} 1");
                insert(&mut operation.contracts, clause, contract(post));
            }
            _ => return None,
        }
        Some(())
    }

    /// What the `assigns` of a behavior keep. Outside any behavior, the frame says what it can.
    fn assigns(
        &self,
        operation: &mut Operation,
        translator: &mut Translator<'_>,
        function: &Function,
        behavior: &str,
    ) -> Option<String> {
        let mut locations = vec![];
        for clause in clauses(function, "assigns", behavior) {
            locations.extend(translator.locations(&clause.text)?);
        }
        let shapes = &translator.vocabulary.shapes;
        if !locations.iter().all(|it| shapes.contains_key(&it.variable)) {
            return None;
        }
        let is_parameter = |name: &String| function.parameters.iter().any(|it| it.name == *name);
        let mut globals: Vec<_> = self.variables.iter().filter(|it| !is_parameter(it)).collect();
        if behavior.is_empty() {
            globals.retain(|name| locations.iter().any(|it| it.variable == **name));
            operation.frame = Some(globals.iter().copied().cloned().collect());
        }
        let pointers = function.parameters.iter().filter(|it| it.passing == Passing::Pointer);
        let mut all = vec![];
        for name in globals.into_iter().chain(pointers.map(|it| &it.name)) {
            let condition = kept(name, &shapes[name], &locations)?;
            if !condition.is_empty() {
                translator.read_at_entry.insert(name.clone());
                all.push(condition);
            }
        }
        Some(all.join(" && "))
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

fn clauses<'f>(
    function: &'f Function,
    keyword: &str,
    behavior: &str,
) -> impl Iterator<Item = &'f Annotation> {
    function.contract.iter().filter(move |it| it.keyword == keyword && it.behavior == behavior)
}

/// When a behavior applies; empty if always.
fn assumed(translator: &mut Translator<'_>, function: &Function, behavior: &str) -> Option<String> {
    let all = clauses(function, "assumes", behavior).map(|it| translator.clause(&it.text, true));
    Some(match &all.collect::<Option<Vec<_>>>()?[..] {
        [only] => only.clone(),
        all => all.iter().map(|it| format!("({it})")).collect::<Vec<_>>().join(" && "),
    })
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
