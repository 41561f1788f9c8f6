//! Cuts ACSL comments into clauses.

use std::path::Path;
use std::sync::Arc;

use tenon_core::source::{Diagnostic, Position};

use super::macros::Macros;
use super::token::{Class, Token, nesting, tokens};
use crate::c::interface::Annotation;

const OF_CONTRACTS: [&str; 6] =
    ["requires", "ensures", "assigns", "assumes", "complete", "disjoint"];
const OTHERS: [&str; 6] =
    ["assert", "check", "cost", "loop invariant", "loop assigns", "loop variant"];
const UNSUPPORTED: [&str; 23] = [
    "loop",
    "behavior",
    "admit",
    "allocates",
    "axiom",
    "axiomatic",
    "breaks",
    "continues",
    "decreases",
    "exits",
    "for",
    "frees",
    "ghost",
    "global",
    "inductive",
    "invariant",
    "lemma",
    "logic",
    "predicate",
    "returns",
    "terminates",
    "type",
    "volatile",
];

/// An annotation that knows where its parts were written.
#[derive(Clone, Debug)]
pub struct Clause {
    pub annotation: Annotation,
    /// The offset in the text, the line and the column of each token.
    marks: Vec<(usize, u32, u32)>,
}

impl Clause {
    /// Where byte `offset` of the text was written.
    pub fn position(&self, offset: usize) -> Position {
        let keyword = self.annotation.position.clone();
        let before = self.marks.partition_point(|mark| mark.0 <= offset);
        match self.marks[..before].last() {
            Some(&(_, line, column)) => Position { line, column, ..keyword },
            None => keyword,
        }
    }

    pub fn is_of_contract(&self) -> bool {
        OF_CONTRACTS.contains(&self.annotation.keyword.as_str())
    }

    /// A fault at its keyword.
    pub fn fault(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.annotation.position.clone(), message)
    }
}

/// The tokens of `comment` if it is an annotation. Doxygen's `//@{` and Splint's `/*@null@*/` are not.
pub fn words<'a>(comment: &Token<'a>) -> Option<Vec<Token<'a>>> {
    let block = comment.text.strip_prefix("/*@").and_then(|rest| rest.strip_suffix("*/"));
    let mut words = tokens(block.or(comment.text.strip_prefix("//@"))?);
    let first = words.first()?;
    let known =
        [&OF_CONTRACTS[..], &OTHERS, &UNSUPPORTED].iter().any(|it| it.contains(&first.text));
    let is_lint_mark = !first.spaced && !words.iter().any(|it| it.text == ";");
    if !known && (is_lint_mark || matches!(first.text, "{" | "}")) {
        return None;
    }
    words.retain(|it| it.class != Class::Comment && it.text != "@");
    for word in &mut words {
        word.column += if word.line == 1 { comment.column + 2 } else { 0 };
        word.line += comment.line - 1;
    }
    words.iter_mut().take(1).for_each(|first| first.spaced = true);
    Some(words)
}

/// The clauses that `words` spell.
pub fn clauses<'a>(
    mut words: &[Token<'a>],
    file: &Arc<Path>,
    macros: &Macros<'a>,
) -> Result<Vec<Clause>, Diagnostic> {
    let (mut found, mut behavior) = (vec![], "");
    while let [first, rest @ ..] = words {
        let position = Position { file: file.clone(), line: first.line, column: first.column };
        let fault = |message: String| Diagnostic::new(position.clone(), message);
        let (keyword, rest) = match (first.text, rest) {
            ("behavior", [name, colon, rest @ ..]) if colon.text == ":" => {
                (behavior, words) = (name.text, rest);
                continue;
            }
            ("loop", [second, rest @ ..]) => (format!("loop {}", second.text), rest),
            (keyword, _) => (keyword.to_owned(), rest),
        };
        if !OF_CONTRACTS.contains(&&*keyword) && !OTHERS.contains(&&*keyword) {
            return Err(fault(format!("the ACSL clause `{keyword}` is not supported")));
        }
        let end = end_of_clause(rest).ok_or_else(|| fault(format!("`{keyword}` lacks its `;`")))?;
        let (label, body) = match &rest[..end] {
            [label, colon, body @ ..] if colon.text == ":" => (label.text, body),
            body => ("", body),
        };
        let (mut text, mut marks) = (String::new(), vec![]);
        for token in macros.expand(body).map_err(fault)? {
            text.extend((token.spaced && !text.is_empty()).then_some(' '));
            marks.push((text.len(), token.line, token.column));
            text.push_str(token.text);
        }
        if matches!(&*keyword, "complete" | "disjoint") {
            behavior = "";
        }
        let (behavior, label) = (behavior.to_owned(), label.to_owned());
        found.push(Clause {
            annotation: Annotation { keyword, behavior, label, text, position },
            marks,
        });
        words = &rest[end + 1..];
    }
    Ok(found)
}

/// The first `;` that belongs to no binder.
fn end_of_clause(words: &[Token]) -> Option<usize> {
    let (mut depth, mut binders) = (0, 0);
    words.iter().position(|word| {
        depth += nesting(word.text);
        match word.text {
            _ if depth > 0 => {}
            "\\forall" | "\\exists" | "\\let" => binders += 1,
            ";" => binders -= 1,
            _ => {}
        }
        binders < 0
    })
}
