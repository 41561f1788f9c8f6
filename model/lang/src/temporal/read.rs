//! From the text of a temporal contract to its templates.

use std::fmt::Debug;

use super::{Claim, Closing, Opening, Slot, Template};
use crate::syntax::{Dialect, Fault, Parser, did_you_mean};

/// The templates of `text`, which has `;` between them. Each slot is a well-formed expression.
pub fn read(text: &str) -> Result<Vec<Template<Slot>>, Fault> {
    let (mut parser, mut templates) = (Parser::new(text, Dialect::Contract), vec![]);
    let mut outcome = Ok(());
    while outcome.is_ok() && (templates.is_empty() || !parser.at_end()) {
        outcome = template(&mut parser).map(|it| templates.push(it));
        if outcome.is_ok() && !parser.eat(";") && !parser.at_end() {
            outcome = Err(unexpected(&parser, "`;`, `Unless` or `Until`", Closing::ALL));
        }
    }
    let first = parser.finish().1.into_iter().next();
    first.map_or(outcome, Err).map(|()| templates)
}

fn template(parser: &mut Parser<'_>) -> Result<Template<Slot>, Fault> {
    let start = parser.token(0).range.clone();
    let opening = keyword(parser, Opening::ALL).map(|it| (it, slot(parser)));
    // The paper's Fig. 5 has this spelling.
    let claim =
        if parser.eat("Repeated") { Some(Claim::Repeatedly) } else { keyword(parser, Claim::ALL) };
    let wanted = "a template, such as `Always(...)` or `After(...) Eventually(...)`";
    let claim = claim.ok_or_else(|| unexpected(parser, wanted, Claim::ALL))?;
    let steps = (claim == Claim::Within).then(|| slot(parser));
    let condition = slot(parser);
    let closing = keyword(parser, Closing::ALL).map(|it| (it, slot(parser)));
    let template = Template { opening, claim, steps, condition, closing };
    if !claim
        .allows(template.opening.as_ref().map(|it| it.0), template.closing.as_ref().map(|it| it.0))
    {
        let shape = template.try_map(|_| Some("...")).map(|it| it.to_string()).unwrap_or_default();
        return Err(Fault { range: start, message: format!("there is no template `{shape}`") });
    }
    Ok(template)
}

fn keyword<T: Copy + Debug>(parser: &mut Parser<'_>, all: &[T]) -> Option<T> {
    all.iter().copied().find(|it| parser.eat(&format!("{it:?}")))
}

fn slot(parser: &mut Parser<'_>) -> Slot {
    parser.expect("(");
    let start = parser.token(0).range.start;
    parser.expression();
    let end = parser.token(0).range.start;
    parser.expect(")");
    start..end
}

fn unexpected<T: Debug>(parser: &Parser<'_>, what: &str, known: &[T]) -> Fault {
    let words = known
        .iter()
        .map(|it| format!("{it:?}"))
        .chain(Opening::ALL.iter().map(|it| format!("{it:?}")));
    let hint = did_you_mean(parser.peek(0), words);
    Fault { range: parser.token(0).range.clone(), message: format!("expected {what}{hint}") }
}
