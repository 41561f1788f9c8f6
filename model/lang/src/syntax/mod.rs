//! Tokens and expressions, shared by the languages that Tenon reads.

mod lexer;
mod literal;
mod operand;
mod parser;
mod tree;

use std::ops::Range;

pub use lexer::{Token, TokenKind, is_name, tokens};
pub(crate) use literal::number;
pub use parser::Parser;
pub use tree::{Binary, Comparison, Expr, ExprId, Tree, TypeName, Unary};

/// Parses all of `text` as one expression. Where there are faults, the tree holds [`Expr::Error`].
pub fn parse(text: &str, dialect: Dialect) -> (Tree, ExprId, Vec<Fault>) {
    let mut parser = Parser::new(text, dialect);
    let root = parser.expression();
    parser.expect_end();
    let (tree, faults) = parser.finish();
    (tree, root, faults)
}

/// The language that an expression is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Tenon's contracts: Booleans are not numbers, and float arithmetic is IEEE.
    Contract,
    /// ACSL: it has pointers, casts and binders, numbers are truths, and arithmetic is real.
    Acsl,
}

/// What is wrong with a part of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The bytes that are meant.
    pub range: Range<usize>,
    /// The cause, as a sentence without a capital or a full stop.
    pub message: String,
}

/// The end of a message that suggests the candidate nearest to `name`; empty if none is near.
pub fn did_you_mean(name: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let wanted = name.to_lowercase();
    let allowed = wanted.chars().count() / 3;
    let near = candidates.into_iter().filter_map(|candidate| {
        let candidate = candidate.as_ref();
        if candidate == name || candidate.len().abs_diff(name.len()) > 2 * allowed {
            return None;
        }
        let distance = strsim::osa_distance(&wanted, &candidate.to_lowercase());
        (distance <= allowed).then(|| (distance, candidate.to_owned()))
    });
    near.min().map_or_else(String::new, |(_, nearest)| format!("; did you mean `{nearest}`?"))
}

/// Runs one level of a recursion whose depth is limited, on a stack that is large enough for it.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
