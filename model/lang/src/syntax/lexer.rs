//! Cuts a text into tokens.

use std::ops::Range;

use logos::{Lexer, Logos};

/// The sort of a token.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
#[logos(skip r"//[^\n]*")]
pub enum TokenKind {
    /// An identifier or a keyword; ACSL's begin with a backslash.
    #[regex(r"\\?[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    /// A number as C writes it.
    #[regex(r"\.?[0-9]", rest_of_number)]
    Number,
    /// A character in single quotes.
    #[regex(r"'([^'\\\n]|\\[^\n])+'")]
    Character,
    /// A text in double quotes.
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    /// An operator or a punctuation mark.
    #[regex(r"[-+*/%&|^~!<>=?:;,.(){}\[\]@≤≥≠∧∨¬⇒⇔]")]
    #[regex(r"==|!=|<=|>=|<<|>>|&&|\|\||\^\^|->|\.\.")]
    #[token("==>")]
    #[token("<==>")]
    Symbol,
    /// A comment between `/*` and `*/`; [`tokens`] leaves these out.
    #[token("/*", rest_of_comment)]
    Comment,
    /// Something that no language has.
    Invalid,
    /// The end of the text.
    End,
}

/// A word of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Its sort.
    pub kind: TokenKind,
    /// Its bytes.
    pub range: Range<usize>,
}

/// The tokens of `text`, of which the last is [`TokenKind::End`].
pub fn tokens(text: &str) -> Vec<Token> {
    let found = TokenKind::lexer(text).spanned();
    found
        .map(|(kind, range)| Token { kind: kind.unwrap_or(TokenKind::Invalid), range })
        .filter(|token| token.kind != TokenKind::Comment)
        .chain([Token { kind: TokenKind::End, range: text.len()..text.len() }])
        .collect()
}

/// Whether all of `text` is one identifier that an expression can use.
pub fn is_name(text: &str) -> bool {
    let mut lexer = TokenKind::lexer(text);
    lexer.next() == Some(Ok(TokenKind::Name))
        && lexer.slice() == text
        && !text.starts_with('\\')
        && !matches!(text, "true" | "false")
}

/// A number ends before `..`, so that `0..3` is a range.
fn rest_of_number(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder().as_bytes();
    let exponent = if matches!(rest.first(), Some(b'x' | b'X')) { b'p' } else { b'e' };
    let belongs = |&at: &usize| match rest[at] {
        b'.' => rest.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => at > 0 && rest[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    lexer.bump((0..rest.len()).take_while(belongs).count());
}

fn rest_of_comment(lexer: &mut Lexer<TokenKind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}
