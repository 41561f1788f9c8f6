//! `Model.v` and `Evidence.v`. The user's names appear only as the tails of identifiers, reduced to
//! letters, digits and underscores.

mod evidence;
mod model;

use rustc_hash::FxHashSet;

use super::expr::{Cell, Expr, Exprs, Node, ONE, ZERO};
use super::model::{Behaviour, Model};

/// Distinct identifiers for `names`. The library has none that starts with one of our prefixes.
fn identifiers<'a>(prefix: &str, names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let identifier = |(at, name): (usize, &String)| {
        let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let plain = format!("{prefix}_{}", Vec::from_iter(words).join("_"));
        if taken.insert(plain.clone()) { plain } else { format!("{plain}'{}", at + 1) }
    };
    names.into_iter().enumerate().map(identifier).collect()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join("; "))
}

/// A list with one item on each line.
fn column(indent: usize, items: impl IntoIterator<Item = String>) -> String {
    let items = items.into_iter().map(|it| format!("\n{:indent$}{it}", ""));
    format!("[{}]", Vec::from_iter(items).join(";"))
}

fn number(number: impl Into<i128>) -> String {
    let number = number.into();
    if number < 0 { format!("({number})") } else { number.to_string() }
}

/// The identifiers of one behaviour, which has a module of its own.
struct Names {
    module: String,
    places: Vec<String>,
    variables: Vec<String>,
    ports: Vec<String>,
}

pub struct Printer<'a> {
    exprs: &'a Exprs,
    model: &'a Model,
    parts: Vec<String>,
    names: Vec<Names>,
}

/// The behaviour whose module is open.
type Scope = Option<usize>;

impl<'a> Printer<'a> {
    pub fn new(exprs: &'a Exprs, model: &'a Model) -> Self {
        let first = |at| model.parts.iter().find(|it| it.behaviour == at).map(|it| &it.name);
        let modules = identifiers("like", (0..model.behaviours.len()).filter_map(first));
        let names = |(module, it): (String, &Behaviour)| Names {
            module,
            places: identifiers("in", &it.places),
            variables: identifiers("var", &it.variables),
            ports: identifiers("on", &it.ports),
        };
        let names = modules.into_iter().zip(&model.behaviours).map(names).collect();
        let parts = identifiers("the", model.parts.iter().map(|it| &it.name));
        Self { exprs, model, parts, names }
    }

    fn expr(&self, scope: Scope, expr: Expr) -> String {
        let cell = |cell: Cell, name: &dyn Fn(&Names) -> &String| match cell.part {
            Some(part) => self.of(part, self.member(part, name)),
            None => scope.map(|it| name(&self.names[it]).clone()).unwrap_or_default(),
        };
        let all = |items: Vec<Expr>| list(items.into_iter().map(|it| self.expr(scope, it)));
        match self.exprs[expr] {
            Node::Num(value) => format!("Num {}", number(value)),
            Node::Marked(it) => format!("Marked {}", cell(it, &|names| &names.places[it.at])),
            Node::Value(it) => format!("Value {}", cell(it, &|names| &names.variables[it.at])),
            Node::Any(choice) => format!("Any {choice}"),
            Node::If(test, ZERO, ONE) => format!("Not ({})", self.expr(scope, test)),
            _ if let Some(items) = self.chain(expr, true) => format!("All {}", all(items)),
            _ if let Some(items) = self.chain(expr, false) => format!("Either {}", all(items)),
            node => {
                let head = if let Node::Op(operator, ..) = node {
                    format!("Op {operator:?}")
                } else {
                    "If".into()
                };
                node.operands().fold(head, |text, it| format!("{text} ({})", self.expr(scope, it)))
            }
        }
    }

    /// The items of `expr`, if it is an `All`, or else an `Either`.
    fn chain(&self, mut expr: Expr, is_all: bool) -> Option<Vec<Expr>> {
        let mut items = vec![];
        while expr != if is_all { ONE } else { ZERO } {
            let item;
            (item, expr) = match (self.exprs[expr], is_all) {
                (Node::If(item, rest, ZERO), true) | (Node::If(item, ONE, rest), false) => {
                    (item, rest)
                }
                _ => return None,
            };
            items.push(item);
        }
        Some(items)
    }

    fn own(&self, part: usize) -> &Names {
        &self.names[self.model.parts[part].behaviour]
    }

    fn member(&self, part: usize, name: impl Fn(&Names) -> &String) -> String {
        format!("{}.{}", self.own(part).module, name(self.own(part)))
    }

    fn place(&self, part: usize, at: usize) -> String {
        self.member(part, |names| &names.places[at])
    }

    fn variable(&self, part: usize, at: usize) -> String {
        self.member(part, |names| &names.variables[at])
    }

    /// The pair of a part and `text`.
    fn of(&self, part: usize, text: String) -> String {
        format!("({}, {text})", self.parts[part])
    }
}
