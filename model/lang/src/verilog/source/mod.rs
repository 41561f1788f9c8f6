//! From the user's files to the one text that Yosys reads.

mod assertions;
mod assignments;
mod declarations;
mod indices;
mod lexer;
mod macros;
mod outline;
mod preprocess;
mod property;
mod words;

use std::path::PathBuf;

use num_bigint::BigInt;
use tenon_core::source::{Diagnostic, Position};

pub use assertions::{PROBE, SEEN, Statement, Verb};
pub use property::Stage;

use self::assertions::Lead;
use self::declarations::Declarations;
use self::lexer::{Token, text_at};
use super::Options;

/// The module that is added to hold the one instance of the user's top module.
pub const ROOT: &str = "tenon$root";

/// The text for Yosys. It has a line for each run of tokens that touch, so a line number in one of
/// Yosys's messages or cells gives the user's file, line and column.
#[derive(Debug)]
pub struct Listing {
    pub text: String,
    /// The name of the top module.
    pub top: String,
    /// Where the top module is declared.
    pub top_at: Position,
    pub statements: Vec<Statement>,
    /// The arrays, as named where a part of a word is read, whose bits may not count down to zero.
    odd_reads: Vec<Token>,
    /// Where each line comes from, and whether `default_nettype none` holds there.
    lines: Vec<(Position, bool)>,
    strict: bool,
    /// Whether the next token needs a line of its own.
    ended: bool,
}

impl Listing {
    /// Reads `files`. Without `top`, the top module is the only one that has no instance.
    pub fn read(
        files: &[PathBuf],
        options: &Options,
        top: Option<&str>,
    ) -> Result<Self, Diagnostic> {
        let preprocess::Expanded { mut tokens, strict_from } = preprocess::expand(files, options)?;
        let (mut declarations, mut odd_reads) = (Declarations::default(), vec![]);
        for module in tokens.split_inclusive_mut(|it| &*it.text == "endmodule") {
            declarations.read(module)?;
            odd_reads.extend(words::restate(module, &declarations));
            indices::restate(module, &declarations)?;
            assignments::restate(module, &declarations)?;
        }
        let file = files.first().cloned().unwrap_or_default().into();
        let start = Position { file, line: 1, column: 1 };
        let top = top_module(&tokens, top).map_err(|message| Diagnostic::new(start, message))?;
        let mut listing = Self {
            text: String::new(),
            top: top.text.trim_start_matches('\\').to_owned(),
            top_at: top.at.clone(),
            statements: vec![],
            odd_reads,
            lines: vec![],
            strict: false,
            ended: true,
        };
        listing.root(top, &options.parameters)?;
        listing.body(&tokens, &strict_from)?;
        listing.text.push('\n');
        Ok(listing)
    }

    /// Where line `line` of the text comes from; for one that Yosys did not track, the top module.
    pub fn position(&self, line: u32) -> Position {
        self.line(line).map_or(&self.top_at, |it| &it.0).clone()
    }

    /// Whether `default_nettype none` holds at `line`.
    pub fn is_strict(&self, line: u32) -> bool {
        self.line(line).is_some_and(|it| it.1)
    }

    /// The line at which a part of a word of `array` is read, if its bits may count oddly.
    pub fn odd_read(&self, array: &str) -> Option<u32> {
        let name = array.rsplit(['.', '\\']).next()?;
        let read = self.odd_reads.iter().find(|it| it.text.trim_start_matches('\\') == name)?;
        let is_before = |at: &Position| {
            at.file == read.at.file && at.line == read.at.line && at.column <= read.at.column
        };
        Some(self.lines.iter().rposition(|it| is_before(&it.0)).map_or(0, |it| it as u32 + 1))
    }

    /// The assertion that `line` is part of.
    pub fn statement_at(&self, line: u32) -> Option<usize> {
        let index = self.statements.partition_point(|it| it.lines.end <= line);
        self.statements.get(index).filter(|it| it.lines.contains(&line)).map(|_| index)
    }

    fn line(&self, line: u32) -> Option<&(Position, bool)> {
        self.lines.get((line as usize).min(self.lines.len()).checked_sub(1)?)
    }

    fn root(&mut self, top: &Token, parameters: &[(String, BigInt)]) -> Result<(), Diagnostic> {
        let mut overrides = vec![];
        for (name, value) in parameters {
            if name.is_empty() || !name.chars().all(|it| it.is_ascii_graphic()) {
                return Err(top.fault(format!("`{name}` is not the name of a parameter")));
            }
            let width = (value.bits() + 1).max(32);
            let sign = if *value < BigInt::ZERO { "-" } else { "" };
            overrides.push(format!(".\\{name} ({sign}{width}'sd{})", value.magnitude()));
        }
        let overrides = match overrides.is_empty() {
            true => String::new(),
            false => format!("#({})", overrides.join(", ")),
        };
        self.write(&format!("module {ROOT}; {} {overrides} top(); endmodule", top.text), &top.at);
        Ok(())
    }

    fn body(&mut self, tokens: &[Token], strict_from: &[(usize, bool)]) -> Result<(), Diagnostic> {
        let (mut next, mut procedure_end, mut is_initial) = (0, 0, false);
        let mut strict_from = strict_from.iter().peekable();
        while let Some(token) = tokens.get(next) {
            while let Some((_, strict)) = strict_from.next_if(|it| it.0 <= next) {
                self.strict = *strict;
            }
            refuse_unsupported(tokens, next)?;
            let procedural = next < procedure_end;
            if procedural && is_initial && text_at(tokens, next - 1) == ";" && &*token.text == "#" {
                return Err(token.fault(
                    "an `initial` block that waits is not supported; make what it drives an input",
                ));
            }
            let mut keyword = next + usize::from(matches!(&*token.text, "always" | "initial"));
            if !procedural && text_at(tokens, keyword + 1) == ":" && tokens[keyword].is_name() {
                keyword += 2;
            }
            if let Some(assertion) = outline::assertion(tokens, keyword) {
                self.assertion(&Lead { tokens: &tokens[next..keyword], procedural }, &assertion)?;
                next = assertion.extent.end;
                let last = &tokens[next - 1];
                // What is to follow the statement still does.
                if let Some(added) =
                    last.stand_in.as_ref().and_then(|it| it.strip_prefix(&*last.text))
                {
                    self.write(added, &last.at);
                }
                continue;
            }
            if !procedural {
                procedure_end = outline::procedure_end(tokens, next).unwrap_or(0);
                is_initial = &*token.text == "initial";
            }
            self.copy(token);
            next += 1;
        }
        Ok(())
    }

    fn next_line(&self) -> u32 {
        self.lines.len() as u32 + 1
    }

    fn start_line(&mut self, at: &Position) {
        if !self.lines.is_empty() {
            self.text.push('\n');
        }
        self.lines.push((at.clone(), self.strict));
    }

    fn copy(&mut self, token: &Token) {
        if token.spaced || self.ended {
            self.start_line(&token.at);
        }
        self.text.extend(token.written().split("\\\n"));
        self.ended = token.text.starts_with('\\');
    }

    /// Adds a line of our own.
    fn write(&mut self, text: &str, at: &Position) {
        self.start_line(at);
        self.text.push_str(text);
        self.ended = true;
    }
}

fn top_module<'a>(tokens: &'a [Token], name: Option<&str>) -> Result<&'a Token, String> {
    let modules = outline::modules(tokens);
    let fits = |(module, used): &&(&Token, bool)| {
        name.map_or(!used, |name| module.text.trim_start_matches('\\') == name)
    };
    let fitting: Vec<_> = modules.iter().filter(fits).collect();
    let list = |modules: &[&(&Token, bool)]| {
        modules.iter().map(|it| &*it.0.text).collect::<Vec<_>>().join(", ")
    };
    let all = list(&modules.iter().collect::<Vec<_>>());
    match (&fitting[..], name) {
        _ if modules.is_empty() => Err("there is no module".into()),
        ([only], _) | ([only, ..], Some(_)) => Ok(only.0),
        ([], Some(name)) => Err(format!("there is no module `{name}`; the modules are {all}")),
        ([], None) => Err(format!("name the top module with --top: one of {all}")),
        (several, None) => Err(format!("name the top module with --top: one of {}", list(several))),
    }
}

/// Refuses what Yosys would pass over in silence, or report only as a syntax error.
fn refuse_unsupported(tokens: &[Token], index: usize) -> Result<(), Diagnostic> {
    let token = &tokens[index];
    let before_name = tokens.get(index + 1).is_some_and(Token::is_name);
    let what = match &*token.text {
        "bind" => "`bind`",
        "property" if before_name && text_at(tokens, index + 2) != ":" => "a named `property`",
        "endsequence" => "a named `sequence`",
        "endclocking" => "a `clocking` block",
        "default" if text_at(tokens, index + 1) == "disable" => "`default disable iff`",
        "`" => "a backtick without a name",
        _ => return Ok(()),
    };
    Err(token.fault(format!("{what} is not supported")))
}
