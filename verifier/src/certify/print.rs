//! `Model.v` and `Evidence.v`. The user's names appear only as the tails of identifiers, reduced to
//! letters, digits and underscores.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evidence;
use super::expr::{Cell, Expr, Exprs, Literal, Node, ONE, ZERO};
use super::invariants::Interaction;
use super::model::{Action, Assignments, Behaviour, Model, Move};
use super::refute::{Cut, Lesson, Reason, Refutation};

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

    pub fn model(&self) -> String {
        let mut lines = vec!["Require Import Semantics.".to_owned()];
        for (at, (names, behaviour)) in self.names.iter().zip(&self.model.behaviours).enumerate() {
            lines.push(format!("\nModule {}.", names.module));
            for all in [&names.places, &names.variables, &names.ports] {
                lines.extend(numbering(all).map(|it| format!("  {it}")));
            }
            let by_port = |(port, it): &(usize, Move)| {
                format!("({}, {})", names.ports[*port], self.transition(at, it))
            };
            lines.extend([
                "  Definition behaves := {|".into(),
                format!("    initial := {};", self.transition(at, &behaviour.initial)),
                format!("    moves := {};", column(6, behaviour.moves.iter().map(by_port))),
                format!(
                    "    internal := {} |}}.",
                    column(6, behaviour.internal.iter().map(|it| self.transition(at, it)))
                ),
                format!("End {}.", names.module),
            ]);
        }
        lines.push(String::new());
        lines.extend(numbering(&self.parts));
        let actions = identifiers("do", self.model.actions.iter().map(|it| &it.name));
        let definition = |(name, it)| format!("\nDefinition {name} := {}.", self.action(it));
        lines.extend(actions.iter().zip(&self.model.actions).map(definition));
        let parts =
            (0..self.parts.len()).map(|it| self.of(it, format!("{}.behaves", self.own(it).module)));
        let (parts, actions) = (column(4, parts), column(4, actions.clone()));
        lines.push(format!(
            "\nDefinition model := {{|\n  parts := {parts};\n  actions := {actions} |}}.\n"
        ));
        lines.join("\n")
    }

    fn transition(&self, behaviour: usize, made: &Move) -> String {
        let names = &self.names[behaviour];
        let [from, to] =
            [&made.from, &made.to].map(|it| list(it.iter().map(|&it| names.places[it].clone())));
        let guard = self.expr(Some(behaviour), made.guard);
        let effect =
            self.assignments(Some(behaviour), &made.effect, |it| names.variables[it].clone());
        format!("{{| from := {from}; to := {to}; guard := {guard}; effect := {effect} |}}")
    }

    fn action(&self, action: &Action) -> String {
        let roles = list(action.roles.iter().map(|role| {
            let ports =
                role.ports.iter().map(|&it| self.member(role.part, |names| &names.ports[it]));
            self.of(
                role.part,
                format!("{} {}", if role.optional { "May" } else { "Must" }, list(ports)),
            )
        }));
        let transfer = list(action.transfer.iter().map(|(part, sets)| {
            self.of(*part, self.assignments(None, sets, |it| self.variable(*part, it)))
        }));
        let [provided, unless] = [action.provided, action.unless].map(|it| self.expr(None, it));
        format!(
            "{{|\n  roles := {roles};\n  provided := {provided}; unless := {unless}; transfer := {transfer} |}}"
        )
    }

    fn assignments(
        &self,
        scope: Scope,
        sets: &Assignments,
        name: impl Fn(usize) -> String,
    ) -> String {
        list(sets.iter().map(|&(at, value)| format!("({}, {})", name(at), self.expr(scope, value))))
    }

    pub fn evidence(&self, evidence: &Evidence) -> String {
        let mut lines =
            vec!["Require Import Semantics Refutation Invariants Checker Model.".to_owned()];
        let mut components = vec![];
        for (component, parts, proofs) in &evidence.components {
            let (names, scope) = (&self.names[component.behaviour], Some(component.behaviour));
            let module = format!("about_{}", self.parts[parts[0]]);
            lines.extend([
                format!(
                    "\nModule {module}.\n  Import {}.\n  Definition invariant := {{|",
                    names.module
                ),
                format!(
                    "    inputs := {};",
                    list(component.inputs.iter().map(|&it| names.variables[it].clone()))
                ),
                format!(
                    "    lemmas := {};",
                    column(6, component.lemmas.iter().map(|&it| self.expr(scope, it)))
                ),
                format!(
                    "    proofs := {} |}}.",
                    column(6, proofs.iter().map(|it| column(8, self.lessons(scope, it))))
                ),
                format!("End {module}."),
            ]);
            components.extend(parts.iter().map(|&it| self.of(it, format!("{module}.invariant"))));
        }
        let (mut traps, mut balances) = (vec![], vec![]);
        for interaction in &evidence.interactions {
            match interaction {
                Interaction::Trap(places) => {
                    traps.push(list(places.iter().map(|(&part, places)| {
                        self.of(part, list(places.iter().map(|&it| self.place(part, it))))
                    })))
                }
                Interaction::Balance(weights, total) => {
                    let weights = list(weights.iter().map(|(&part, weights)| {
                        let weight =
                            |it: &(_, _)| format!("({}, {})", self.place(part, it.0), it.1);
                        self.of(part, list(weights.iter().map(weight)))
                    }));
                    balances.push(format!("Balance {weights} {}", number(*total)));
                }
            }
        }
        let watched = evidence.closure.focus.iter().map(|(&part, variables)| {
            let places = list((0..self.own(part).places.len()).map(|it| self.place(part, it)));
            let variables = list(variables.iter().map(|&it| self.variable(part, it)));
            self.of(part, format!("({places}, {variables})"))
        });
        let (views, moves) = (evidence.closure.views.max(1), evidence.closure.moves + 1);
        lines.extend([
            "\nDefinition found := {|".into(),
            format!("  components := {};", column(4, components)),
            format!("  traps := {};", column(4, traps)),
            format!("  balances := {};", column(4, balances)),
            format!("  watched := {};", column(4, watched)),
            format!("  most_views := {views}; most_moves := {moves};"),
            format!(
                "  refutation := {} |}}.\n",
                column(4, self.lessons(None, &evidence.refutation))
            ),
        ]);
        lines.join("\n")
    }

    fn lessons(&self, scope: Scope, (given, proof): &(Vec<Expr>, Refutation)) -> Vec<String> {
        let all: Vec<_> =
            given.iter().copied().chain(proof.0.iter().filter_map(|it| it.clause)).collect();
        let positions: FxHashMap<_, _> =
            all.iter().enumerate().rev().map(|(at, it)| (it, at + 1)).collect();
        let literal = |&(atom, truth): &Literal| format!("({}, {truth})", self.expr(scope, atom));
        let reason = |reason: &Reason| match reason {
            Reason::Given(expr) => format!("Given {}", positions[expr]),
            Reason::Order(a, b) => {
                format!("Order ({}) ({})", self.expr(scope, *a), self.expr(scope, *b))
            }
            Reason::Division(a, by) => {
                format!("Division ({}) {}", self.expr(scope, *a), number(*by))
            }
            Reason::Arithmetic(cut) => format!("Arithmetic ({})", self.cut(scope, cut)),
        };
        let lesson = |Lesson { absurd, steps, last, .. }: &Lesson| {
            let steps =
                list(steps.iter().map(|it| format!("({}, {})", literal(&it.0), reason(&it.1))));
            format!("Learn {} {steps} ({})", list(absurd.iter().map(literal)), reason(last))
        };
        proof.0.iter().map(lesson).collect()
    }

    fn cut(&self, scope: Scope, cut: &Cut) -> String {
        match cut {
            Cut::Fact(atom, reversed) => format!("Fact ({}) {reversed}", self.expr(scope, *atom)),
            Cut::Mix(j, a, k, b) => {
                format!("Mix {j} ({}) {k} ({})", self.cut(scope, a), self.cut(scope, b))
            }
        }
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

fn numbering(names: &[String]) -> impl Iterator<Item = String> {
    names
        .iter()
        .zip(1..)
        .map(|(name, at): (_, usize)| format!("Definition {name} : name := {at}%positive."))
}
