//! Rewrites assertions for Yosys. One that is in no process becomes a *probe*: a process that
//! only samples its Boolean expressions, for a monitor to watch.

use std::ops::Range;

use tenon_core::source::{Diagnostic, Position};

use super::Listing;
use super::lexer::{Token, spell, text_at};
use super::outline::Assertion;
use super::property::{Property, Stage};

/// Begins the name of a probe's block; the index of its statement follows. Its register holds a
/// one, the `disable iff` condition, and then the expressions.
pub const PROBE: &str = "tenon$probe$";
/// The name of that register, which must hide none of the user's.
pub const SEEN: &str = "tenon$seen";

/// What a statement does with its condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Assert,
    Assume,
    Cover,
}

/// An assertion as the user wrote it.
#[derive(Debug)]
pub struct Statement {
    pub verb: Verb,
    /// Its label, unless Yosys was given that.
    pub label: Option<String>,
    pub text: String,
    pub at: Position,
    /// Its lines in the listing.
    pub lines: Range<u32>,
    /// For a probe, what its monitor does.
    pub stages: Vec<Stage>,
    /// Whether only one attempt is made, at the first tick.
    pub once: bool,
    /// Whether it speaks of several ticks without naming a clock.
    pub lacks_clock: bool,
}

/// What stands before an assertion and belongs to it.
pub struct Lead<'a> {
    /// An `always` or `initial` whose only statement it is, and its label.
    pub tokens: &'a [Token],
    /// Whether all this is inside a process.
    pub procedural: bool,
}

impl Listing {
    /// Writes `assertion` in a form that Yosys reads.
    pub(super) fn assertion(
        &mut self,
        lead: &Lead<'_>,
        assertion: &Assertion<'_>,
    ) -> Result<(), Diagnostic> {
        let Assertion { keyword, name, condition, .. } = *assertion;
        let (verb, word) = match &*keyword.text {
            "assert" => (Verb::Assert, "assert"),
            "cover" => (Verb::Cover, "cover"),
            _ => (Verb::Assume, "assume"),
        };
        let mut statement = Statement {
            verb,
            label: name.map(|it| it.text.to_string()),
            text: spell(condition),
            at: keyword.at.clone(),
            lines: self.next_line()..0,
            stages: vec![],
            once: text_at(lead.tokens, 0) == "initial",
            lacks_clock: false,
        };
        let property = Property::parse(keyword, condition)?;
        let samples = condition
            .iter()
            .any(|it| matches!(&*it.text, "$past" | "$stable" | "$changed" | "$rose" | "$fell"));
        if lead.procedural {
            lead.tokens.iter().for_each(|token| self.copy(token));
            self.write(&format!("{word} property ("), &keyword.at);
            self.immediate(keyword, &property)?;
            self.write(");", &keyword.at);
        } else {
            if let [.., label, _colon] = lead.tokens {
                statement.label = Some(label.text.to_string());
            }
            self.probe(&keyword.at, &property);
            let waits = property.stages.iter().any(|it| matches!(it, Stage::Wait(..)));
            statement.lacks_clock = property.clock.is_none() && (samples || waits);
            statement.stages = property.stages;
        }
        statement.lines.end = self.next_line();
        self.statements.push(statement);
        Ok(())
    }

    /// Writes a property that needs no monitor as one expression.
    fn immediate(&mut self, keyword: &Token, property: &Property<'_>) -> Result<(), Diagnostic> {
        let refusal = || {
            keyword
                .fault("this property is not supported inside a process; move it out to the module")
        };
        if property.clock.is_some() || property.disable.is_some() {
            return Err(refusal());
        }
        let (last, premises) = match &property.stages[..] {
            [Stage::If(covered), Stage::Never] if &*keyword.text == "cover" => (covered, &[][..]),
            [Stage::Eventually(goal)] => {
                self.write("s_eventually", &keyword.at);
                (goal, &[][..])
            }
            [premises @ .., Stage::Then(last, 0)] => (last, premises),
            _ => return Err(refusal()),
        };
        for premise in premises {
            let Stage::If(premise) = premise else { return Err(refusal()) };
            self.enclose("!(", property.expressions[*premise], ") ||", &keyword.at);
        }
        self.enclose("(", property.expressions[*last], ")", &keyword.at);
        Ok(())
    }

    fn probe(&mut self, at: &Position, property: &Property<'_>) {
        match property.clock {
            Some(clock) => self.enclose("always @(", clock, ")", at),
            // Some versions of Yosys overlook `$global_clock` in a generate block.
            None => self.write("always @(posedge 1'bx)", at),
        }
        let (index, top) = (self.statements.len(), property.expressions.len() + 1);
        self.write(&format!("begin : {PROBE}{index} reg [{top}:0] {SEEN}; {SEEN} <= {{"), at);
        for expression in property.expressions.iter().rev() {
            self.enclose("|(", expression, "),", at);
        }
        match property.disable {
            Some(condition) => self.enclose("|(", condition, "),", at),
            None => self.write("1'b0,", at),
        }
        self.write("1'b1}; end", at);
    }

    fn enclose(&mut self, before: &str, tokens: &[Token], after: &str, at: &Position) {
        self.write(before, at);
        tokens.iter().for_each(|token| self.copy(token));
        self.write(after, at);
    }
}
