//! Cuts Lustre into tokens, and tells annotations from comments.

use logos::{Filter, Lexer, Logos};

use crate::lustre::tree::Span;

/// The words that make a comment an annotation, after `%` or `!`, and after `@`. Some are only
/// recognised so that they can be refused.
const DIRECTIVES: &str = "PROPERTY MAIN IVC REALIZABLE";
const SPECIFICATIONS: &str = "contract requires ensures assume assumes guarantee guarantees \
                              require ensure mode import observer var const";

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
#[logos(skip r"//[^\r\n]*")]
pub enum Kind {
    #[regex(r"[A-Za-z_~][A-Za-z0-9_~!]*")]
    Word,
    #[regex(r"\.?[0-9]", rest_of_number)]
    Number,
    #[regex(r#""([^"\\]|\\[^\n]|\\\n)*""#)]
    Text,
    #[regex(r"[-+*/=<>^|!#:;,.(){}\[\]@'?]")]
    #[regex(r"->|=>|<>|<=|>=|<<|>>|&&|\|\||::|:=|\.\.|\.%|\*\)|\*/")]
    Symbol,
    /// The opening of a comment and the mark that makes it an annotation, such as `--%`.
    #[token("--", comment)]
    #[token("(*", comment)]
    #[token("/*", comment)]
    Annotation,
    Invalid,
    End,
}

/// The tokens of `text`, of which the last is [`Kind::End`].
pub fn tokens(text: &str, file: u32) -> Vec<(Kind, Span)> {
    let found = Kind::lexer(text).spanned().map(|(kind, at)| (kind.unwrap_or(Kind::Invalid), at));
    let all = found.chain([(Kind::End, text.len()..text.len())]);
    all.map(|(kind, at)| (kind, Span { file, start: at.start as u32, end: at.end as u32 }))
        .collect()
}

/// A comment that is never closed stays a token, which no rule accepts.
fn comment(lexer: &mut Lexer<Kind>) -> Filter<()> {
    let rest = lexer.remainder();
    if is_annotation(rest) {
        lexer.bump(1);
        return Filter::Emit(());
    }
    let length = match lexer.slice() {
        "--" => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
        "(*" => rest.find("*)").map(|end| end + 2),
        _ => rest.find("*/").map(|end| end + 2),
    };
    lexer.bump(length.unwrap_or(0));
    length.map_or(Filter::Emit(()), |_| Filter::Skip)
}

fn is_annotation(comment: &str) -> bool {
    let Some((mark, rest)) = comment.split_at_checked(1) else { return false };
    let first_word = || {
        let mut words =
            rest.trim_start().split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        words.next().unwrap_or_default()
    };
    match mark {
        "%" => DIRECTIVES.split(' ').any(|known| known.eq_ignore_ascii_case(first_word())),
        "!" => DIRECTIVES.split(' ').any(|known| known == first_word()),
        "@" => SPECIFICATIONS.split(' ').any(|known| known == first_word()),
        _ => false,
    }
}

/// A number ends before `..`, so that `0..3` is a slice.
fn rest_of_number(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder().as_bytes();
    let hexadecimal = lexer.slice() == "0" && rest.first() == Some(&b'x');
    let exponent = if hexadecimal { b'p' } else { b'e' };
    let continues = |at: usize| rest.get(at).is_some_and(|it| b".%".contains(it));
    let belongs = |&at: &usize| match rest[at] {
        b'.' => !continues(at + 1),
        b'+' | b'-' => at > 0 && rest[at - 1].to_ascii_lowercase() == exponent,
        b'x' | b'p' => hexadecimal,
        byte if hexadecimal => byte.is_ascii_hexdigit(),
        b'e' | b'E' => rest.get(at + 1).is_some_and(|it| it.is_ascii_digit() || b"+-".contains(it)),
        byte => byte.is_ascii_digit(),
    };
    lexer.bump((0..rest.len()).take_while(belongs).count());
}
