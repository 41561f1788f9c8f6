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
    #[regex(r"[ \t\r\f]+|\\\r?\n")]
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
    #[regex(r#""([^"\\\n]|\\[^\r\n]|\\\r?\n)*""#)]
    Text,
    #[regex(r##"\|->|\|=>|##|``|`"|[^"A-Za-z0-9_$ \t\r\f\n]"##, priority = 0)]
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
    /// Whether it is a bracket around an index that may vary.
    pub marks_index: bool,
}

impl Token {
    /// Whether it is a name or a keyword.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !self.text.starts_with(|it: char| it.is_ascii_digit())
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
    for (kind, span) in Kind::lexer(text).spanned() {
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
                marks_index: false,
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

/// The index of the first token outside brackets that is one of `wanted`.
pub fn find_outside(tokens: &[Token], wanted: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        let found = depth == 0 && wanted.contains(&&*token.text);
        depth += nesting(&token.text);
        found
    })
}

/// The tokens within the parentheses that open at `open`.
pub fn parenthesised(tokens: &[Token], open: usize) -> Option<Range<usize>> {
    let inside = tokens.get(open + 1..).filter(|_| text_at(tokens, open) == "(")?;
    Some(open + 1..open + 1 + find_outside(inside, &[")"])?)
}

/// The tokens on one line.
pub fn spell(tokens: &[Token]) -> String {
    let pieces = tokens.iter().flat_map(|it| [if it.spaced { " " } else { "" }, &it.text]);
    pieces.collect::<String>().trim_start().to_owned()
}
