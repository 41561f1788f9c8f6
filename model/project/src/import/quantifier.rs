//! From ACSL's quantifiers over all integers to those over the ranges that their guards give.

use tenon_lang::syntax::{Binary, Comparison, Expr, ExprId, TokenKind, Tree, TypeName, tokens};

use super::translate::{Translator, enclosed, operands_of};

impl Translator<'_> {
    /// `\forall integer i; low <= i < high ==> ...`, or `\exists` with `&&`. The guard stays in the
    /// body, so a range only has to cover it.
    pub fn quantifier(
        &mut self,
        tree: &Tree,
        keyword: &str,
        variables: &[(TypeName, String)],
        body: ExprId,
    ) -> Option<String> {
        let premises = match keyword {
            "\\forall" => operands_of(tree, body, Binary::Implies).split_last()?.1.to_vec(),
            "\\exists" => vec![body],
            _ => return None,
        };
        let guards: Vec<_> =
            premises.into_iter().flat_map(|it| operands_of(tree, it, Binary::And)).collect();
        let (mut text, outer) = (String::new(), self.bound.len());
        for (position, (ty, name)) in variables.iter().enumerate() {
            if ty.pointers > 0 || (ty.words != ["integer"] && ty.words != ["int"]) {
                return None;
            }
            let [low, high] = [false, true].map(|above| {
                let unbound = &variables[position..];
                let (end, strict) = guards.iter().find_map(|&it| end(tree, it, unbound, above))?;
                let step = if !strict {
                    ""
                } else if above {
                    " - 1"
                } else {
                    " + 1"
                };
                Some(enclosed(tree, end, self.number(tree, end)?) + step)
            });
            text += &format!("{}({name} in {}..{}, ", &keyword[1..], low?, high?);
            self.bound.push(name.clone());
        }
        text += &self.truth(tree, body)?;
        self.bound.truncate(outer);
        Some(text + &")".repeat(variables.len()))
    }
}

/// What `guard` puts above or below the first of `unbound`, without naming any of them, and
/// whether it does so strictly.
fn end(
    tree: &Tree,
    guard: ExprId,
    unbound: &[(TypeName, String)],
    above: bool,
) -> Option<(ExprId, bool)> {
    use Comparison::{AtLeast, AtMost, Greater, Less};
    let Expr::Chain(_, links) = &tree[guard] else { return None };
    let operands = tree.operands(guard);
    let mut at = operands.iter().position(|&it| tree.text(it) == unbound[0].1)?;
    let rightwards = above == matches!(links[0].0, Binary::Compare(Less | AtMost));
    let wanted = if above == rightwards { [Less, AtMost] } else { [Greater, AtLeast] };
    let mut strict = false;
    loop {
        let next = if rightwards { at + 1 } else { at.checked_sub(1)? };
        let link = links.get(at.min(next))?.0;
        strict |= wanted.iter().position(|&it| link == Binary::Compare(it))? == 0;
        at = next;
        let text = tree.text(operands[at]);
        let mut names = tokens(text).into_iter().filter(|it| it.kind == TokenKind::Name);
        if !names.any(|name| unbound.iter().any(|it| it.1 == text[name.range.clone()])) {
            return Some((operands[at], strict));
        }
    }
}
