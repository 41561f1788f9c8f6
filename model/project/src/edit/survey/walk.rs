//! Follows the names of one text, which need not be well formed, from left to right.

use tenon_lang::syntax::{TokenKind, tokens};

use super::lookup::Lookup;
use super::{Mention, Thing};
use crate::edit::references::{Role, Scope};

/// What an operand may be. An array counts as its elements.
type Things<'a> = Vec<Thing<'a>>;

/// An open bracket.
#[derive(Default)]
struct Bracket<'a, 't> {
    /// What its finished operands may be.
    operands: Things<'a>,
    /// For an index, the array.
    array: Option<Things<'a>>,
    /// For a call, the predicate, and how many arguments are finished.
    call: Option<(Thing<'a>, usize)>,
    /// For `at(`, the machines.
    machines: Option<Vec<&'a str>>,
    /// The variable of a quantifier and, once the body has begun, what it ranges over.
    variable: Option<(&'t str, Option<Things<'a>>)>,
    /// For a record, the positions of its labels among the mentions.
    labels: Vec<usize>,
}

/// The names in `text`.
pub fn mentions<'a>(
    lookup: &mut Lookup<'a>,
    design: &'a str,
    scope: Scope<'_>,
    text: &str,
) -> Vec<Mention<'a>> {
    let name = text.trim();
    if name.is_empty() || name == "*" {
        return vec![];
    } else if scope.role.is_bare() {
        let start = text.len() - text.trim_start().len();
        let things = lookup.bare(design, scope, name);
        return vec![Mention { range: start..start + name.len(), things }];
    }
    let tokens = tokens(text);
    let word = |at: usize| tokens.get(at).map_or("", |it| &text[it.range.clone()]);
    let (mut found, mut current) = (Vec::<Mention<'a>>::new(), Things::new());
    let (mut open, mut around) = (Bracket::default(), Vec::<Bracket<'a, '_>>::new());
    for (at, token) in tokens.iter().enumerate() {
        let (before, name, after) = (word(at.wrapping_sub(1)), word(at), word(at + 1));
        let follows_name = at > 0 && tokens[at - 1].kind == TokenKind::Name && before != "in";
        match name {
            "." => {}
            "at" if after == "(" => {}
            "in" => {}
            "(" | "[" | "{" => {
                let mut inner = Bracket::default();
                if name == "[" && (follows_name || matches!(before, "]" | ")")) {
                    inner.array = Some(current.clone());
                } else if (before, name) == ("at", "(") {
                    let is_own = word(at.wrapping_sub(2)) != ".";
                    let used = current.iter().filter_map(|&it| lookup.design_of(it));
                    inner.machines = Some(if is_own { vec![design] } else { used.collect() });
                } else if follows_name {
                    let predicate = current.iter().find(|it| it.kind == "predicates");
                    inner.call = predicate.map(|&it| (it, 0));
                }
                current.clear();
                around.push(std::mem::replace(&mut open, inner));
            }
            "," => open.end_argument(lookup, &mut current),
            ")" | "]" | "}" => {
                open.end_argument(lookup, &mut current);
                let closed = std::mem::replace(&mut open, around.pop().unwrap_or_default());
                let labels = closed.labels.iter().map(|&it| &text[found[it].range.clone()]);
                let records = lookup.records_with(&labels.collect::<Vec<_>>());
                for &label in &closed.labels {
                    let name = &text[found[label].range.clone()];
                    found[label].things = lookup.members(&records, scope.role, name);
                }
                current = match closed {
                    Bracket { array: Some(array), .. } => array,
                    Bracket { call: Some((predicate, _)), .. } => vec![predicate],
                    Bracket { operands, .. } if name != "}" => operands,
                    _ => records,
                };
            }
            _ if token.kind != TokenKind::Name => {
                add(&mut open.operands, std::mem::take(&mut current));
                if name == "?" {
                    open.operands.clear();
                }
            }
            _ => {
                let bound =
                    around.iter().chain([&open]).rev().find_map(|it| it.ranges_over(name)).cloned();
                let things = if before == "." {
                    current = lookup.members(&current, scope.role, name);
                    current.clone()
                } else if let Some(machines) = &open.machines {
                    machines.iter().filter_map(|it| lookup.own(it, "places", "", name)).collect()
                } else if (before, after) == ("(", "in") {
                    open.variable = Some((name, None));
                    vec![Lookup::LOCAL]
                } else if matches!(before, "{" | ",") && after == ":" {
                    open.labels.push(found.len());
                    vec![]
                } else if let Some(elements) = bound {
                    current = elements;
                    vec![Lookup::LOCAL]
                } else {
                    let is_called = after == "(" && before != "send";
                    current = lookup.first(design, scope, name, is_called);
                    current.clone()
                };
                found.push(Mention { range: token.range.clone(), things });
            }
        }
    }
    let holder = match scope.role {
        Role::Predicate => lookup.own(design, "predicates", "", scope.owner),
        _ => None,
    };
    holder.into_iter().for_each(|it| lookup.learn(it, &open.operands));
    found
}

impl<'a> Bracket<'a, '_> {
    fn end_argument(&mut self, lookup: &mut Lookup<'a>, current: &mut Things<'a>) {
        add(&mut self.operands, std::mem::take(current));
        if let Some((_, elements @ None)) = &mut self.variable {
            *elements = Some(std::mem::take(&mut self.operands));
        } else if let Some((predicate, index)) = &mut self.call {
            let given = std::mem::take(&mut self.operands);
            lookup.argument(*predicate, *index).into_iter().for_each(|it| lookup.learn(it, &given));
            *index += 1;
        }
    }

    fn ranges_over(&self, name: &str) -> Option<&Things<'a>> {
        self.variable.as_ref().filter(|it| it.0 == name)?.1.as_ref()
    }
}

/// An operand matters only for its members, so the same one is not kept twice in a row.
fn add<'a>(operands: &mut Things<'a>, more: Things<'a>) {
    if !operands.ends_with(&more) {
        operands.extend(more);
    }
}
