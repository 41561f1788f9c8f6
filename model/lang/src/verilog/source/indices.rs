//! Restates indices, so that Yosys takes each for the number that it is in Verilog.
//!
//! Left alone, Yosys cuts an index to the width of an address, widens the operators within it,
//! ignores its sign, lets it run on into the next row of an array, and adds words below the lowest.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::Diagnostic;

use super::declarations::Declarations;
use super::lexer::{
    Token, brackets_from, last_bare_colon, parenthesised, reference_start, restated, text_at,
};

/// The most bytes in an index that is written out several times.
const MAX_LENGTH: usize = 1 << 16;

/// Restates the indices of one module. Each becomes `0|...`: a wire of at least 32 bits, which
/// stays whole where Yosys cuts the index short.
pub fn restate(tokens: &mut [Token], declarations: &Declarations) -> Result<(), Diagnostic> {
    let in_words: FxHashSet<_> = (0..tokens.len())
        .filter(|&it| !declarations.shape(&tokens[it].text).has_odd_bits)
        .filter_map(|it| declarations.part_of_word(tokens, it))
        .collect();
    let guarded = guarded(tokens, declarations);
    let mut open = vec![];
    for index in 0..tokens.len() {
        match &*tokens[index].text {
            "[" => open.push(index),
            "$bits" | "$left" | "$right" => query(tokens, index, declarations)?,
            "]" => {
                let Some(start) = open.pop() else { continue };
                let end = match last_bare_colon(&tokens[start + 1..index]) {
                    None => index,
                    Some(length) if matches!(text_at(tokens, start + length), "+" | "-") => {
                        start + length
                    }
                    Some(_) => continue,
                };
                let array = guarded.get(&start);
                let array = array.map(|(name, place)| (restated(&tokens[name.clone()]), *place));
                if let Some([before, after]) = enclosure(&tokens[start + 1..end], array)? {
                    // Yosys fails on a write to a part of a word if its index is signed.
                    let cast = if in_words.contains(&start) { "$unsigned" } else { "" };
                    tokens[start].follow(&format!("{cast}({before}"));
                    tokens[end].precede(&(after + ")"));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Yosys's `$bits` overlooks the indices of its argument, and its `$left` and `$right` the direction
/// of an array.
fn query(tokens: &mut [Token], name: usize, declarations: &Declarations) -> Result<(), Diagnostic> {
    let Some(argument) = parenthesised(tokens, name + 1) else { return Ok(()) };
    let function = &tokens[name];
    if &*function.text != "$bits" {
        if declarations.shape(text_at(tokens, argument.start)).dimensions > 0 {
            let message = "of an array is not supported; use `$low` or `$high`";
            return Err(function.fault(format!("`{}` {message}", function.text)));
        }
    } else if text_at(tokens, argument.end - 1) == "]" {
        tokens[name + 1].follow("{");
        tokens[argument.end].precede("}");
    }
    Ok(())
}

/// For each `[` whose index needs a test of its range: the array, and which dimension it is.
fn guarded(
    tokens: &[Token],
    declarations: &Declarations,
) -> FxHashMap<usize, (Range<usize>, usize)> {
    let mut guarded = FxHashMap::default();
    for (index, token) in tokens.iter().enumerate() {
        let shape = declarations.shape(&token.text);
        if (shape.dimensions > 1 || shape.is_offset) && !declarations.declares(index) {
            let name = reference_start(tokens, index).unwrap_or(index)..index + 1;
            let indices = brackets_from(tokens, index + 1);
            for (inside, dimension) in indices.iter().zip(1..=shape.dimensions) {
                guarded.insert(inside.start - 1, (name.clone(), dimension));
            }
        }
    }
    guarded
}

/// What to write before and after `index`, if anything.
fn enclosure(
    index: &[Token],
    array: Option<(String, usize)>,
) -> Result<Option<[String; 2]>, Diagnostic> {
    let Some(first) = index.first() else { return Ok(None) };
    if array.is_none() && !index.iter().any(Token::is_name) {
        return Ok(None);
    }
    if array.is_none() && reference_start(index, index.len() - 1) == Some(0) {
        return Ok(Some(["0|".into(), String::new()]));
    }
    let text = restated(index);
    if text.len() > MAX_LENGTH {
        return Err(first.fault("this index is too long, or has too many indices within it"));
    }
    // The test is a constant: whether the index is signed. Both arms keep its own width.
    let before = format!("((1?1'sb1:({text}))<0?$signed({text}):$signed({{1'b0,");
    let Some((array, dimension)) = array else {
        return Ok(Some([format!("0|{before}"), "}))".into()]));
    };
    let ask = |what: &str, dimension: usize| format!("$signed(${what}({array},{dimension}))");
    let (low, size) = (ask("low", dimension), ask("size", dimension));
    // This many words on, the address lies beyond the array, whatever the other indices are.
    let beyond: Vec<_> = (1..=dimension).map(|outer| ask("size", outer)).collect();
    Ok(Some([
        format!("0|($unsigned({before}{text}}}))-{low})<{size}?{before}"),
        format!("}})):{low}+{})", beyond.join("*")),
    ]))
}
