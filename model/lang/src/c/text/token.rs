//! Cuts C into tokens, finely enough to expand macros and to find positions.

/// The kinds of token. An operator is as many tokens as it has characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    Quoted,
    Comment,
    Directive,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    /// Whether white space comes before it.
    pub spaced: bool,
    pub line: u32,
    pub column: u32,
}

/// The tokens of `text`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut found = vec![];
    let (mut rest, mut line, mut column, mut spaced, mut first) = (text, 1, 1, false, true);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        if next.is_whitespace() {
            spaced = true;
            first |= next == '\n';
        } else {
            let class;
            (class, length) = measure(rest, next, first);
            found.push(Token { class, text: &rest[..length], spaced, line, column });
            (spaced, first) = (class == Class::Comment, false);
        }
        for passed in rest[..length].chars() {
            (line, column) = if passed == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        rest = &rest[length..];
    }
    found
}

fn measure(rest: &str, next: char, starts_line: bool) -> (Class, usize) {
    let bytes = rest.as_bytes();
    let line = || rest.find('\n').unwrap_or(rest.len());
    let in_word = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    match (next, bytes.get(1)) {
        ('#', _) if starts_line => (Class::Directive, line()),
        ('/', Some(b'/')) => (Class::Comment, line()),
        ('/', Some(b'*')) => (Class::Comment, rest[2..].find("*/").map_or(rest.len(), |n| n + 4)),
        ('.', Some(b'.')) => (Class::Mark, if rest.starts_with("...") { 3 } else { 2 }),
        ('0'..='9', _) | ('.', Some(b'0'..=b'9')) => (Class::Number, number(bytes)),
        ('"' | '\'', _) => quoted(bytes).map_or((Class::Mark, 1), |n| (Class::Quoted, n)),
        _ if in_word(next) || next == '\\' => {
            let mut others = rest.char_indices().skip(1);
            (Class::Word, others.find(|it| !in_word(it.1)).map_or(rest.len(), |it| it.0))
        }
        _ => (Class::Mark, next.len_utf8()),
    }
}

fn number(bytes: &[u8]) -> usize {
    let goes_on = |at: usize| match bytes[at] {
        b'.' => bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => b"eEpP".contains(&bytes[at - 1]),
        other => other.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len())
}

fn quoted(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            quote if quote == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += nesting(tokens[at].text);
        depth <= 0
    })
}

/// 1 for a bracket that opens, and -1 for one that closes.
pub fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}
