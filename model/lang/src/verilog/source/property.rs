//! The concurrent assertions that Yosys cannot read: clocks, `disable iff`, implications, delays.

use tenon_core::source::{Diagnostic, MAX_NESTING};

use super::lexer::{Token, find_outside, parenthesised, text_at};

/// The longest delay, in clock ticks.
const MAX_DELAY: u32 = 4096;
const OPERATORS: &[&str] = &[
    "|->",
    "|=>",
    "##",
    "@",
    "accept_on",
    "always",
    "and",
    "case",
    "disable",
    "eventually",
    "first_match",
    "if",
    "iff",
    "implies",
    "intersect",
    "nexttime",
    "not",
    "or",
    "reject_on",
    "s_always",
    "s_eventually",
    "s_nexttime",
    "s_until",
    "s_until_with",
    "strong",
    "sync_accept_on",
    "sync_reject_on",
    "throughout",
    "until",
    "until_with",
    "weak",
    "within",
];

/// A stage that each attempt of a property goes through. Numbers name Boolean expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Goes on after each number of ticks from the first to the second.
    Wait(u32, u32),
    /// Goes on now and at every later tick.
    Always,
    /// Ends quietly unless the expression holds.
    If(usize),
    /// Fails unless the expression holds now, or within this many ticks.
    Then(usize, u32),
    /// Fails.
    Never,
    /// The expression must hold now or at some later tick.
    Eventually(usize),
}

/// A property as a line of stages.
#[derive(Debug, Default)]
pub struct Property<'a> {
    /// What stands within `@( )`.
    pub clock: Option<&'a [Token]>,
    /// What stands within `disable iff ( )`.
    pub disable: Option<&'a [Token]>,
    pub expressions: Vec<&'a [Token]>,
    pub stages: Vec<Stage>,
}

/// The first operator of sequences or properties among `tokens`.
fn temporal_operator(tokens: &[Token]) -> Option<(&Token, String)> {
    tokens.iter().enumerate().find_map(|(index, token)| {
        match (&*token.text, text_at(tokens, index + 1), text_at(tokens, index + 2)) {
            ("[", next @ ("*" | "="), _) | ("[", next @ "+", "]") => Some(format!("[{next}")),
            ("[", "-", ">") => Some("[->".into()),
            (text, ..) => OPERATORS.contains(&text).then(|| text.to_owned()),
        }
        .map(|name| (token, name))
    })
}

impl<'a> Property<'a> {
    /// Reads the property of the statement that begins with `keyword`.
    pub fn parse(keyword: &Token, mut tokens: &'a [Token]) -> Result<Self, Diagnostic> {
        let mut property = Self::default();
        tokens = unwrapped(tokens);
        if let ("@", Some(clock)) = (text_at(tokens, 0), parenthesised(tokens, 1)) {
            let is_edge = matches!(text_at(tokens, 2), "posedge" | "negedge");
            if !is_edge || find_outside(&tokens[clock.clone()], &["or", ",", "iff"]).is_some() {
                return Err(
                    tokens[0].fault("a property's clock must be one `posedge` or `negedge`")
                );
            }
            (property.clock, tokens) = (Some(&tokens[clock.clone()]), &tokens[clock.end + 1..]);
        }
        if let ("disable", Some(test)) = (text_at(tokens, 0), parenthesised(tokens, 2)) {
            (property.disable, tokens) = (Some(&tokens[test.clone()]), &tokens[test.end + 1..]);
        }
        match &*keyword.text {
            "cover" => {
                property.sequence(keyword, tokens, 0).map(|()| property.stages.push(Stage::Never))
            }
            _ => property.body(keyword, tokens),
        }?;
        Ok(property)
    }

    fn body(&mut self, keyword: &Token, mut tokens: &'a [Token]) -> Result<(), Diagnostic> {
        loop {
            tokens = unwrapped(tokens);
            let mut next = 1;
            match (text_at(tokens, 0), find_outside(tokens, &["|->", "|=>"])) {
                ("always", _) => self.stages.push(Stage::Always),
                ("s_eventually" | "eventually", _) => {
                    let goal = self.expression(keyword, &tokens[1..])?;
                    self.stages.push(Stage::Eventually(goal));
                    return Ok(());
                }
                (_, Some(arrow)) => {
                    self.sequence(keyword, &tokens[..arrow], 0)?;
                    if text_at(tokens, arrow) == "|=>" {
                        self.stages.push(Stage::Wait(1, 1));
                    }
                    next = arrow + 1;
                }
                ("nexttime" | "s_nexttime", _) => self.stages.push(Stage::Wait(1, 1)),
                ("not", _) => {
                    self.sequence(keyword, &tokens[1..], 0)?;
                    self.stages.push(Stage::Never);
                    return Ok(());
                }
                _ => return self.demand(keyword, tokens),
            }
            tokens = &tokens[next..];
        }
    }

    /// Adds a sequence that must match.
    fn demand(&mut self, keyword: &Token, tokens: &'a [Token]) -> Result<(), Diagnostic> {
        let start = self.stages.len();
        self.sequence(keyword, tokens, 0)?;
        let (mut stages, mut slack) = (&mut self.stages[start..], 0);
        while let [stage, rest @ ..] = stages {
            match *stage {
                Stage::Wait(min, max) if min < max && rest.len() > 1 => {
                    let message =
                        "in a sequence that must match, only the last delay can be a range";
                    return Err(keyword.fault(message));
                }
                Stage::Wait(min, max) => (*stage, slack) = (Stage::Wait(min, min), max - min),
                Stage::If(expression) => *stage = Stage::Then(expression, slack),
                _ => {}
            }
            stages = rest;
        }
        Ok(())
    }

    fn sequence(
        &mut self,
        keyword: &Token,
        tokens: &'a [Token],
        depth: usize,
    ) -> Result<(), Diagnostic> {
        if depth > MAX_NESTING {
            return Err(keyword.fault(format!("sequences nest more than {MAX_NESTING} deep")));
        }
        let mut rest = unwrapped(tokens);
        if find_outside(rest, &["##"]).is_none() {
            let expression = self.expression(keyword, rest)?;
            self.stages.push(Stage::If(expression));
            return Ok(());
        }
        while let Some(hashes) = find_outside(rest, &["##"]) {
            if hashes > 0 {
                self.sequence(keyword, &rest[..hashes], depth + 1)?;
            }
            let (wait, length) = delay(&rest[hashes + 1..]).ok_or_else(|| {
                rest[hashes]
                    .fault(format!("a delay is `##n` or `##[m:n]`, in digits up to {MAX_DELAY}"))
            })?;
            self.stages.push(wait);
            rest = &rest[hashes + 1 + length..];
        }
        self.sequence(keyword, rest, depth + 1)
    }

    fn expression(&mut self, keyword: &Token, tokens: &'a [Token]) -> Result<usize, Diagnostic> {
        if let Some((token, name)) = temporal_operator(tokens) {
            return Err(
                token.fault(format!("`{name}` is not supported at this place in a property"))
            );
        }
        if tokens.is_empty() {
            return Err(keyword.fault("an expression is missing in this property"));
        }
        self.expressions.push(tokens);
        Ok(self.expressions.len() - 1)
    }
}

/// The delay that follows `##`, and how many tokens it has.
fn delay(tokens: &[Token]) -> Option<(Stage, usize)> {
    let number = |index| text_at(tokens, index).parse().ok().filter(|&it: &u32| it <= MAX_DELAY);
    let (min, max, length) = match [0, 2, 4].map(|index| text_at(tokens, index)) {
        ["[", ":", "]"] => (number(1)?, number(3)?, 5),
        _ => (number(0)?, number(0)?, 1),
    };
    (min <= max).then_some((Stage::Wait(min, max), length))
}

fn unwrapped(mut tokens: &[Token]) -> &[Token] {
    for _ in 0..MAX_NESTING {
        match parenthesised(tokens, 0) {
            Some(inside) if inside.end + 1 == tokens.len() => tokens = &tokens[inside],
            _ => break,
        }
    }
    tokens
}
