//! What can be told from tokens without parsing them: modules, and where statements end.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lexer::{Token, find_outside, nesting, parenthesised, text_at};

/// The names of the modules, each with whether another one has an instance of it.
pub fn modules(tokens: &[Token]) -> Vec<(&Token, bool)> {
    let (mut declared, mut used) = (Vec::<&Token>::new(), FxHashSet::default());
    for window in tokens.windows(3) {
        let [before, name, after] = window else { continue };
        match &*before.text {
            "module" | "macromodule" => declared.push(name),
            ":" | "." => {}
            _ if declared.last().is_some_and(|own| own.text == name.text) => {}
            _ if &*after.text == "#" || after.is_name() => _ = used.insert(&name.text),
            _ => {}
        }
    }
    declared.into_iter().map(|name| (name, used.contains(&name.text))).collect()
}

/// The index after the process, task or function that begins at `start`, if one does.
pub fn procedure_end(tokens: &[Token], start: usize) -> Option<usize> {
    let keyword = text_at(tokens, start);
    if matches!(keyword, "task" | "function") {
        let end =
            tokens[start..].iter().position(|it| it.text.strip_prefix("end") == Some(keyword));
        return end.map(|end| start + end);
    }
    is_process(keyword).then(|| statement_end(tokens, start))?
}

/// Whether a process begins with `keyword`.
pub fn is_process(keyword: &str) -> bool {
    matches!(keyword, "initial" | "always" | "always_ff" | "always_comb" | "always_latch")
}

/// The index after the statement that begins at `start`, with each `else` that an `if` in it has.
pub fn statement_end(tokens: &[Token], start: usize) -> Option<usize> {
    let (mut depth, mut open_ifs) = (0, 0);
    for (index, token) in tokens.iter().enumerate().skip(start) {
        let text = &*token.text;
        depth += match text {
            "begin" | "case" | "casex" | "casez" => 1,
            "end" | "endcase" => -1,
            _ => nesting(text),
        };
        let has_action = || assertion(tokens, index).is_some_and(|it| it.has_else(tokens));
        match text {
            _ if depth > 0 => {}
            "else" => open_ifs -= 1,
            _ if text == "if" || has_action() => open_ifs += 1,
            ";" | "end" | "endcase" => {
                let is_labelled = text == "end" && text_at(tokens, index + 1) == ":";
                let end = index + if is_labelled { 3 } else { 1 };
                if open_ifs <= 0 || text_at(tokens, end) != "else" {
                    return Some(end.min(tokens.len()));
                }
            }
            _ => {}
        }
    }
    None
}

/// The parts of an `assert`, `assume`, `restrict` or `cover`.
pub struct Assertion<'a> {
    pub keyword: &'a Token,
    /// The name in the form `assert name: condition;`.
    pub name: Option<&'a Token>,
    pub condition: &'a [Token],
    /// Its tokens, with any action block that only prints.
    pub extent: Range<usize>,
}

impl Assertion<'_> {
    fn has_else(&self, tokens: &[Token]) -> bool {
        tokens[self.extent.clone()].iter().any(|it| &*it.text == "else")
    }
}

/// The assertion that begins at `start`, if one does.
pub fn assertion(tokens: &[Token], start: usize) -> Option<Assertion<'_>> {
    let keyword = tokens.get(start)?;
    if !matches!(&*keyword.text, "assert" | "assume" | "restrict" | "cover") {
        return None;
    }
    let open = match (text_at(tokens, start + 1), text_at(tokens, start + 2)) {
        ("property" | "final", _) => start + 2,
        ("#", "0") => start + 3,
        _ => start + 1,
    };
    let (name, condition, end) = if text_at(tokens, open + 1) == ":" {
        let end = open + 2 + find_outside(&tokens[open + 2..], &[";"])?;
        (Some(&tokens[open]), open + 2..end, end + 1)
    } else {
        let inside = parenthesised(tokens, open)?;
        let after = inside.end + 1;
        let mut end = match text_at(tokens, after) {
            "else" => after,
            ";" => {
                return Some(Assertion {
                    keyword,
                    name: None,
                    condition: &tokens[inside],
                    extent: start..after + 1,
                });
            }
            _ => messages_end(tokens, after)?,
        };
        if text_at(tokens, end) == "else" {
            end = messages_end(tokens, end + 1)?;
        }
        (None, inside, end)
    };
    Some(Assertion { keyword, name, condition: &tokens[condition], extent: start..end })
}

/// The index after a statement that only reports something.
fn messages_end(tokens: &[Token], start: usize) -> Option<usize> {
    const TASKS: &[&str] =
        &["$display", "$write", "$info", "$warning", "$error", "$fatal", "$stop", "$finish"];
    let call_end = |start: usize| {
        TASKS.contains(&text_at(tokens, start)).then_some(())?;
        Some(start + find_outside(&tokens[start..], &[";"])? + 1)
    };
    if text_at(tokens, start) != "begin" {
        return call_end(start);
    }
    let end = std::iter::successors(Some(start + 1), |&next| call_end(next)).last()?;
    (text_at(tokens, end) == "end").then_some(end + 1)
}
