//! Bounds how deep a syntax tree can be, before a recursive parser sees the text.

use tenon_core::source::MAX_NESTING;

use super::token::{Class, Token, nesting};

/// The longest chain of operators or `else if` arms.
const LONGEST_CHAIN: usize = 500_000;

/// What lies between one pair of brackets.
#[derive(Default)]
struct Level {
    operators: usize,
    arms: usize,
    longest: usize,
    inner: usize,
}

/// Follows the tokens of a file.
#[derive(Default)]
pub struct Gauge {
    outer: Vec<Level>,
    level: Level,
    ended: bool,
}

impl Gauge {
    /// Takes in the next token, or says which limit it passes.
    pub fn pass(&mut self, token: &Token) -> Result<(), String> {
        let level = &mut self.level;
        if std::mem::replace(&mut self.ended, matches!(token.text, ";" | "}")) {
            level.operators = 0;
            level.arms = if token.text == "else" { level.arms + 1 } else { 0 };
        }
        let keyword = matches!(token.text, "if" | "do" | "while" | "for" | "switch" | "sizeof");
        if token.text == "," {
            level.operators = 0;
        } else if keyword || token.class == Class::Mark {
            level.operators += 1;
        }
        level.longest = level.longest.max(level.operators + level.arms);
        if level.longest + level.inner > LONGEST_CHAIN {
            return Err("this chain is longer than the limit of 500,000 operators".into());
        }
        if nesting(token.text) > 0 {
            self.outer.push(std::mem::take(level));
        } else if let Some(outer) = self.outer.pop_if(|_| nesting(token.text) < 0) {
            self.level = Level { inner: outer.inner.max(self.depth()), ..outer };
        }
        if self.outer.len() > MAX_NESTING {
            return Err(format!("this nests deeper than the limit of {MAX_NESTING} levels"));
        }
        Ok(())
    }

    /// At least the depth of the tree.
    pub fn depth(&self) -> usize {
        self.level.longest + self.level.inner
    }

    /// [`Gauge::depth`] of a text that may leave brackets open.
    pub fn finish(self) -> usize {
        self.depth() + self.outer.iter().map(|it| it.longest + it.inner).sum::<usize>()
    }
}

/// Runs `job`, which recurses over trees of `depth`, on a stack that is large enough.
pub fn with_stack<T: Send>(depth: usize, job: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    let frame = if cfg!(debug_assertions) { 12 << 10 } else { 4 << 10 };
    let thread = std::thread::Builder::new().stack_size((64 << 20) + depth * frame);
    std::thread::scope(|scope| {
        let outcome = thread.spawn_scoped(scope, job)?.join();
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
