//! Restates processes that assign one register with both `=` and `<=`.
//!
//! Yosys lets such a `<=` show early, or get lost. So it goes to a copy of the register instead,
//! and the bits that it set are taken over when the process ends.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::Diagnostic;

use super::declarations::Declarations;
use super::lexer::{
    Token, find_outside, last_bare_colon, opening, outside, parenthesised, reference_start,
    restated, text_at,
};
use super::outline::{is_process, procedure_end, statement_end};

/// The tasks and functions of a module, by name.
type Routines<'a> = FxHashMap<&'a str, Range<usize>>;

/// An assignment to one name. Numbers are indices of tokens.
struct Assignment {
    name: usize,
    /// For a `<=`, where that and the `;` are.
    deferred: Option<(usize, usize)>,
    /// Whether the target is the name alone, or bits of it.
    is_plain: bool,
}

/// Restates the processes of one module.
pub fn restate(tokens: &mut [Token], declarations: &Declarations) -> Result<(), Diagnostic> {
    let (mut routines, mut parts, mut next) = (Routines::default(), vec![], 0);
    while let Some(token) = tokens.get(next) {
        let end = procedure_end(tokens, next).unwrap_or(next + 1);
        if is_process(&token.text) {
            parts.extend(exclusive_parts(tokens, body_start(tokens, next)..end));
        } else if let Some(after) = find_outside(&tokens[next..end], &["(", ";"]) {
            routines.insert(text_at(tokens, (next + after).wrapping_sub(1)), next..end);
        }
        next = end;
    }
    let mixed = |part: Range<usize>| Ok((mixed(tokens, &part, &routines, declarations)?, part));
    let parts: Vec<_> = parts.into_iter().map(mixed).collect::<Result<_, Diagnostic>>()?;
    for (assignments, part) in parts.iter().filter(|it| !it.0.is_empty()) {
        defer(tokens, part, assignments);
    }
    Ok(())
}

/// The tokens of a module that name what is assigned.
pub fn targets(tokens: &[Token]) -> FxHashSet<usize> {
    assignments(tokens, 0..tokens.len(), &Routines::default()).iter().map(|it| it.name).collect()
}

/// Where the statement of a process begins, after its events.
fn body_start(tokens: &[Token], keyword: usize) -> usize {
    match text_at(tokens, keyword + 1) {
        "@" => parenthesised(tokens, keyword + 2).map_or(keyword + 3, |it| it.end + 1),
        _ => keyword + 1,
    }
}

/// The statements of which a run of `body` executes one and nothing else: the arms of its
/// outermost `if`s. Yosys needs to see those to find asynchronous resets.
fn exclusive_parts(tokens: &[Token], body: Range<usize>) -> Vec<Range<usize>> {
    let (mut pending, mut parts) = (vec![body], vec![]);
    while let Some(part) = pending.pop() {
        let inner = || match text_at(tokens, part.start) {
            "begin" => {
                let first = part.start + if text_at(tokens, part.start + 1) == ":" { 3 } else { 1 };
                let end = statement_end(tokens, first)?;
                (text_at(tokens, end) == "end" && end < part.end).then_some([first..end, 0..0])
            }
            "if" => {
                let first = parenthesised(tokens, part.start + 1)?.end + 1;
                let end = statement_end(tokens, first).filter(|&it| it <= part.end)?;
                Some([first..end, end + 1..part.end])
            }
            _ => None,
        };
        match inner() {
            _ if part.is_empty() => {}
            Some(inner) => pending.extend(inner),
            None => parts.push(part),
        }
    }
    parts
}

/// Each `<=` of `part` whose register it also assigns with `=`, itself or through what it calls.
fn mixed(
    tokens: &[Token],
    part: &Range<usize>,
    routines: &Routines<'_>,
    declarations: &Declarations,
) -> Result<Vec<Assignment>, Diagnostic> {
    let (mut pending, mut called, mut all) = (vec![part.clone()], FxHashSet::default(), vec![]);
    while let Some(range) = pending.pop() {
        let local: FxHashSet<_> = (range.clone())
            .filter(|&it| range != *part && declarations.declares(it))
            .map(|it| text_at(tokens, it))
            .collect();
        let found = assignments(tokens, range.clone(), routines);
        all.extend(found.into_iter().filter(|it| !local.contains(text_at(tokens, it.name))));
        let calls = range.filter_map(|it| routines.get(text_at(tokens, it)));
        pending.extend(calls.filter(|it| called.insert(it.start)).cloned());
    }
    let at_once = all.iter().filter(|it| it.deferred.is_none());
    let at_once: FxHashSet<_> = at_once.map(|it| &tokens[it.name].text).collect();
    all.retain(|it| it.deferred.is_some() && at_once.contains(&tokens[it.name].text));
    for assignment in &all {
        let name = &tokens[assignment.name];
        let is_local = |it| declarations.declares(it) && tokens[it].text == name.text;
        let place = match () {
            () if declarations.shape(&name.text).dimensions > 0 => "for an array",
            () if !assignment.is_plain => "for a member or a concatenation",
            () if !part.contains(&assignment.name) => "in a task",
            () if part.clone().any(is_local) => "for a local variable",
            () => continue,
        };
        return Err(name.fault(format!(
            "one process assigns `{}` with both `=` and `<=`, which is not supported {place}",
            name.text
        )));
    }
    Ok(all)
}

/// The assignments among the statements in `range`. Any argument of a task may be one.
fn assignments(tokens: &[Token], range: Range<usize>, routines: &Routines<'_>) -> Vec<Assignment> {
    let at_once = |name| Assignment { name, deferred: None, is_plain: true };
    let (mut found, mut start) = (vec![], range.start);
    for index in range.clone() {
        let Some(inside) = parenthesised(tokens, index + 1).filter(|_| tokens[index].is_name())
        else {
            continue;
        };
        let word = text_at(tokens, index);
        if word == "for" {
            found.push(at_once(inside.start));
        } else if routines.get(word).is_some_and(|it| text_at(tokens, it.start) == "task") {
            found.extend(names_in(tokens, inside).map(at_once));
        }
    }
    while let Some(length) = find_outside(&tokens[start..range.end], &[";"]) {
        let (head, end) = (start, start + length);
        start = end + 1;
        if find_outside(&tokens[head..end], &["assert", "assume", "cover", "restrict"]).is_some() {
            continue;
        }
        let head = head + last_bare_colon(&tokens[head..end]).map_or(0, |it| it + 1);
        let is_step = |index: usize| {
            matches!(
                [index, index + 1].map(|it| text_at(tokens, head + it)),
                ["+", "+"] | ["-", "-"]
            )
        };
        let Some((sign, _)) = outside(&tokens[head..end]).find(|it| it.1 == "=" || is_step(it.0))
        else {
            continue;
        };
        let is_operand = |it: &Token| it.is_name() || matches!(&*it.text, "]" | "}");
        let sign = head + sign;
        if is_step(sign - head) && sign + 2 < end {
            found.push(at_once(sign + 2));
        }
        let Some(last) = tokens[..sign].iter().rposition(is_operand) else { continue };
        let deferred =
            (last + 2 == sign && text_at(tokens, last + 1) == "<").then_some((last + 1, end));
        if text_at(tokens, last) == "}" {
            let names = names_in(tokens, opening(tokens, last).map_or(last, |it| it + 1)..last);
            found.extend(names.map(|name| Assignment { name, deferred, is_plain: false }));
        } else if let Some(name) = reference_start(tokens, last) {
            let is_plain = find_outside(&tokens[name..last], &["."]).is_none();
            found.push(Assignment { name, deferred, is_plain });
        }
    }
    found
}

/// The names in `range` that are in no index.
fn names_in(tokens: &[Token], range: Range<usize>) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    range.filter(move |&index| {
        depth +=
            isize::from(text_at(tokens, index) == "[") - isize::from(text_at(tokens, index) == "]");
        depth == 0 && tokens[index].is_name()
    })
}

/// Sends `assignments` to copies of their registers, which are taken over at the end of `part`.
fn defer(tokens: &mut [Token], part: &Range<usize>, assignments: &[Assignment]) {
    let names: BTreeSet<_> = assignments.iter().map(|it| tokens[it.name].text.clone()).collect();
    let block = |name: &str| {
        format!(
            "tenon$late${}${}",
            part.start,
            names.iter().take_while(|it| &***it != name).count()
        )
    };
    for &Assignment { name, deferred, .. } in assignments {
        let Some((sign, end)) = deferred else { continue };
        let (block, bits) = (block(&tokens[name].text), restated(&tokens[name + 1..sign]));
        tokens[name].stand_in =
            Some(format!(" begin {block}.tenon$set{bits} = -1; {block}.tenon$value ").into());
        tokens[sign].stand_in = Some(" ".into());
        tokens[end].follow("end");
    }
    let (mut before, mut after) = ("begin".to_owned(), String::new());
    for name in &names {
        let block = block(name);
        before += &format!(
            " begin : {block} (* nosync *) reg [$left({name} ):$right({name} )] tenon$set, tenon$value; \
             tenon$set = 0; tenon$value = 0; end"
        );
        after += &format!(
            "begin : {block}$end (* nosync *) integer tenon$bit; \
             for (tenon$bit = $low({name} ); tenon$bit <= $signed($high({name} )); tenon$bit = tenon$bit + 1) \
             if ({block}.tenon$set[tenon$bit]) {name} [tenon$bit] = {block}.tenon$value[tenon$bit]; end "
        );
    }
    tokens[part.start].precede(&before);
    tokens[part.end - 1].follow(&(after + "end"));
}
