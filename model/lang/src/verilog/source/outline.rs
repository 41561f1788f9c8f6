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
    if !matches!(keyword, "initial" | "always" | "always_ff" | "always_comb" | "always_latch") {
        return None;
    }
    let mut depth = 0;
    (start + 1..=tokens.len()).find(|&next| {
        let text = text_at(tokens, next - 1);
        depth += match text {
            "begin" | "case" | "casex" | "casez" => 1,
            "end" | "endcase" => -1,
            _ => nesting(text),
        };
        let following = if text_at(tokens, next) == ":" { next + 2 } else { next };
        depth <= 0
            && matches!(text, ";" | "end" | "endcase")
            && text_at(tokens, following) != "else"
    })
}

/// Marks each index `[i]` that is not a number, to be written `[+(i)]`. Yosys cuts short the indices
/// of some arrays; this makes it keep a wire with the whole index, which cannot be mistaken for a
/// wire that the user sliced.
pub fn mark_indices(tokens: &mut [Token]) {
    // For each open bracket: where it is, and whether it holds a colon.
    let mut open = vec![];
    for index in 0..tokens.len() {
        match &*tokens[index].text {
            "[" => open.push((index, false)),
            ":" => open.last_mut().into_iter().for_each(|it| it.1 = true),
            "]" => {
                let Some((start, false)) = open.pop() else { continue };
                tokens[start].marks_index = tokens[start..index].iter().any(Token::is_name);
                tokens[index].marks_index = tokens[start].marks_index;
            }
            _ => {}
        }
    }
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
