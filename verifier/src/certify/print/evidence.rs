//! `Evidence.v`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Printer, Scope, column, list, number};
use crate::certify::Evidence;
use crate::certify::expr::{Expr, Literal};
use crate::certify::invariants::Interaction;
use crate::certify::refute::{Cut, Lesson, Reason, Refutation};

impl Printer<'_> {
    pub fn evidence(&self, evidence: &Evidence) -> String {
        let mut lines =
            vec!["Require Import Semantics Refutation Invariants Checker Model.".to_owned()];
        let mut components = BTreeMap::new();
        for (component, (parts, proofs)) in &evidence.components {
            let (names, scope) = (&self.names[component.behaviour], Some(component.behaviour));
            let inputs = |(&port, variables): (&usize, &BTreeSet<usize>)| {
                let variables = list(variables.iter().map(|&it| names.variables[it].clone()));
                format!("({}, {variables})", names.ports[port])
            };
            let module = format!("about_{}", self.parts[parts[0]]);
            lines.extend([
                format!(
                    "\nModule {module}.\n  Import {}.\n  Definition invariant := {{|",
                    names.module
                ),
                format!("    inputs := {};", list(component.inputs.iter().map(inputs))),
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
            components
                .extend(parts.iter().map(|&it| (it, self.of(it, format!("{module}.invariant")))));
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
        let transfers = evidence.transfers.iter().map(|it| column(6, self.lessons(None, it)));
        let (views, moves) = (evidence.closure.views.max(1), evidence.closure.moves + 1);
        lines.extend([
            "\nDefinition found := {|".into(),
            format!("  components := {};", column(4, components.into_values())),
            format!("  transfers := {};", column(4, transfers)),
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
}
