//! `Model.v`.

use super::{Printer, Scope, column, identifiers, list};
use crate::certify::model::{Action, Assignments, Move};

impl Printer<'_> {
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
}

fn numbering(names: &[String]) -> impl Iterator<Item = String> {
    names
        .iter()
        .zip(1..)
        .map(|(name, at): (_, usize)| format!("Definition {name} : name := {at}%positive."))
}
