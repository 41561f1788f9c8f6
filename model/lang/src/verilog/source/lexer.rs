//! Cuts Verilog into tokens, only as finely as macros and assertions need. Tokens that touch are
//! printed touching, so numbers and operators need not be recognised.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use logos::Logos;
use tenon_core::source::{Diagnostic, Position};

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
pub enum Kind {
    #[regex(r"[ \t\f]+|\\\n")]
    Space,
    #[token("\n")]
    Newline,
    #[regex(r"//[^\n]*")]
    #[token("/*", |lexer| lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)))]
    Comment,
    #[regex(r"[A-Za-z0-9_$]+|\\[!-~]+")]
    Word,
    #[regex(r"`[A-Za-z_][A-Za-z0-9_$]*")]
    Directive,
    #[regex(r#""([^"\\\n]|\\.|\\\n)*""#)]
    Text,
    #[regex(r##"\|->|\|=>|##|``|`"|[^"A-Za-z0-9_$ \t\f\n]"##, priority = 0)]
    Symbol,
}

/// A piece of source.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Arc<str>,
    pub at: Position,
    /// Whether it does not touch the token before it.
    pub spaced: bool,
    /// How many macros and includes it came through.
    pub depth: usize,
    /// What Yosys is given in its place, if not its text.
    pub stand_in: Option<Arc<str>>,
}

impl Token {
    /// Whether it is a name or a keyword.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !self.text.starts_with(|it: char| it.is_ascii_digit())
    }

    /// What Yosys is given for it.
    pub fn written(&self) -> &str {
        self.stand_in.as_ref().unwrap_or(&self.text)
    }

    /// Gives Yosys `text` before it.
    pub fn precede(&mut self, text: &str) {
        self.stand_in = Some(format!(" {text} {}", self.written()).into());
    }

    /// Gives Yosys `text` after it.
    pub fn follow(&mut self, text: &str) {
        self.stand_in = Some(format!("{} {text} ", self.written()).into());
    }

    /// A fault here.
    pub fn fault(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.at.clone(), message)
    }
}

/// The tokens of `text`, without spaces.
pub fn tokens(file: &Path, text: &str) -> Result<Vec<Token>, Diagnostic> {
    let mut at = Position { file: file.into(), line: 1, column: 1 };
    let (mut tokens, mut spaced) = (vec![], true);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (kind, span) in Kind::lexer(&text).spanned() {
        let text = &text[span];
        let what = if text.starts_with('/') { "comment" } else { "string" };
        let kind =
            kind.map_err(|()| Diagnostic::new(at.clone(), format!("this {what} never ends")))?;
        if kind != Kind::Space {
            tokens.push(Token {
                kind,
                text: text.into(),
                at: at.clone(),
                spaced,
                depth: 0,
                stand_in: None,
            });
        }
        spaced = matches!(kind, Kind::Space | Kind::Newline | Kind::Comment);
        for character in text.chars() {
            (at.line, at.column) =
                if character == '\n' { (at.line + 1, 1) } else { (at.line, at.column + 1) };
        }
    }
    Ok(tokens)
}

/// The text of the token at `index`; empty beyond the end.
pub fn text_at(tokens: &[Token], index: usize) -> &str {
    tokens.get(index).map_or("", |token| &token.text)
}

/// How `text` changes the depth of brackets.
pub fn nesting(text: &str) -> isize {
    match text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// The tokens outside brackets, with their indices. An opening bracket is outside itself.
pub fn outside(tokens: &[Token]) -> impl Iterator<Item = (usize, &str)> {
    let mut depth = 0;
    tokens.iter().map(|token| &*token.text).enumerate().filter(move |(_, text)| {
        let is_outside = depth == 0;
        depth += nesting(text);
        is_outside
    })
}

/// The index of the first token outside brackets that is one of `wanted`.
pub fn find_outside(tokens: &[Token], wanted: &[&str]) -> Option<usize> {
    outside(tokens).find(|it| wanted.contains(&it.1)).map(|it| it.0)
}

/// The last `:` outside brackets that belongs to neither a `?` nor a `::`.
pub fn last_bare_colon(tokens: &[Token]) -> Option<usize> {
    let (mut questions, mut found) = (0, None);
    for (index, text) in outside(tokens) {
        let beside = [index.wrapping_sub(1), index + 1].map(|it| text_at(tokens, it));
        match text {
            // In a number, it is a digit.
            "?" if is_digit(tokens, index) => {}
            "?" => questions += 1,
            ":" if beside.contains(&":") => {}
            ":" if questions > 0 => questions -= 1,
            ":" => found = Some(index),
            _ => {}
        }
    }
    found
}

/// Whether the token at `index` goes on a number such as `4'b1?0?`.
fn is_digit(tokens: &[Token], index: usize) -> bool {
    let mut before = tokens[..=index].iter().rev();
    let start = before.find(|it| it.spaced || !(it.kind == Kind::Word || &*it.text == "?"));
    start.is_some_and(|it| &*it.text == "'") && text_at(tokens, index + 1) != "("
}

/// The tokens within the parentheses that open at `open`.
pub fn parenthesised(tokens: &[Token], open: usize) -> Option<Range<usize>> {
    within(tokens, open, ["(", ")"])
}

/// The tokens within each of the square brackets that follow one another from `open` on.
pub fn brackets_from(tokens: &[Token], open: usize) -> Vec<Range<usize>> {
    let square = |open| within(tokens, open, ["[", "]"]);
    std::iter::successors(square(open), |last| square(last.end + 1)).collect()
}

fn within(tokens: &[Token], open: usize, pair: [&str; 2]) -> Option<Range<usize>> {
    let inside = tokens.get(open + 1..).filter(|_| text_at(tokens, open) == pair[0])?;
    Some(open + 1..open + 1 + find_outside(inside, &pair[1..])?)
}

/// The opening bracket of the one that closes at `close`.
pub fn opening(tokens: &[Token], close: usize) -> Option<usize> {
    let mut depth = 0;
    tokens[..=close].iter().rposition(|token| {
        depth += nesting(&token.text);
        depth == 0
    })
}

/// The first name of a reference such as `a[1].b[2][3]`, if one ends at `last`.
pub fn reference_start(tokens: &[Token], mut last: usize) -> Option<usize> {
    loop {
        last = match text_at(tokens, last) {
            "]" => opening(tokens, last)?.checked_sub(1)?,
            _ if !tokens.get(last)?.is_name() => return None,
            _ if last >= 2 && text_at(tokens, last - 1) == "." => last - 2,
            _ => return Some(last),
        };
    }
}

/// The tokens on one line, as the user wrote them.
pub fn spell(tokens: &[Token]) -> String {
    joined(tokens, |it| &it.text).trim_start().to_owned()
}

/// The tokens on one line, as Yosys is given them. A space ends any escaped name.
pub fn restated(tokens: &[Token]) -> String {
    joined(tokens, Token::written) + " "
}

fn joined(tokens: &[Token], text: fn(&Token) -> &str) -> String {
    tokens.iter().flat_map(|it| [if it.spaced { " " } else { "" }, text(it)]).collect()
}
