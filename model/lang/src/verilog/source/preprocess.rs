//! Includes, conditionals and macros. Doing these here keeps the position of every token, and
//! keeps file names and defines away from Yosys.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tenon_core::source::{Diagnostic, MAX_NESTING, Position, read_text};

use super::lexer::{Kind, Token, tokens};
use super::macros::Macro;
use crate::verilog::Options;

/// The most tokens that files and macros may yield.
const MAX_TOKENS: usize = 1 << 23;

/// The text that is left to compile.
#[derive(Default)]
pub struct Expanded {
    pub tokens: Vec<Token>,
    /// The tokens from which on `default_nettype none` holds, or holds no longer.
    pub strict_from: Vec<(usize, bool)>,
}

/// An `ifdef` that has not ended.
struct Conditional {
    opening: Token,
    active: bool,
    /// Whether no later branch can be taken.
    decided: bool,
}

#[derive(Default)]
struct Preprocessor<'a> {
    include: &'a [PathBuf],
    macros: FxHashMap<Arc<str>, Macro>,
    conditionals: Vec<Conditional>,
    /// What is still to be read, last first.
    pending: Vec<Token>,
    yielded: usize,
    /// The `translate_off` comment in force.
    hidden_by: Option<Token>,
    out: Expanded,
}

/// Reads `files` in order, as one text.
pub fn expand(files: &[PathBuf], options: &Options) -> Result<Expanded, Diagnostic> {
    let mut reader = Preprocessor { include: &options.include, ..Preprocessor::default() };
    let defines = options.defines.iter().map(String::as_str);
    for define in ["FORMAL", "YOSYS"].into_iter().chain(defines) {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        let mut body = tokens(Path::new(&format!("-D{name}")), value)?;
        body.iter_mut().take(1).for_each(|first| first.spaced = true);
        reader.macros.insert(name.into(), Macro::new(&body));
    }
    for file in files {
        let start = Position { file: file.as_path().into(), line: 1, column: 1 };
        reader.open(file, &start, 0)?;
        while let Some(token) = reader.pending.pop() {
            reader.take(token)?;
        }
        if let Some(open) = reader.conditionals.last() {
            return Err(open.opening.fault("this conditional has no `endif"));
        }
        if let Some(comment) = &reader.hidden_by {
            return Err(comment.fault("this `translate_off` has no `translate_on`"));
        }
    }
    Ok(reader.out)
}

impl Preprocessor<'_> {
    fn open(&mut self, file: &Path, from: &Position, depth: usize) -> Result<(), Diagnostic> {
        let text = read_text(file).map_err(|error| {
            Diagnostic::new(from.clone(), format!("cannot read {}: {error}", file.display()))
        })?;
        self.push(tokens(file, &(text + "\n"))?, from, depth)
    }

    fn push(&mut self, new: Vec<Token>, from: &Position, depth: usize) -> Result<(), Diagnostic> {
        self.yielded += new.len();
        let limit = match depth > MAX_NESTING {
            true => format!("macros and includes nest more than {MAX_NESTING} deep"),
            false if self.yielded > MAX_TOKENS => format!("the source exceeds {MAX_TOKENS} tokens"),
            false => {
                self.pending.extend(new.into_iter().rev().map(|it| Token { depth, ..it }));
                return Ok(());
            }
        };
        Err(Diagnostic::new(from.clone(), limit))
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|it| it.active)
    }

    fn take(&mut self, token: Token) -> Result<(), Diagnostic> {
        match (token.kind, &*token.text) {
            (_, "`ifdef" | "`ifndef" | "`elsif" | "`else" | "`endif") => self.branch(token)?,
            _ if !self.is_active() => {}
            (Kind::Newline, _) => {}
            (Kind::Comment, text) => {
                let mut words = text.split([' ', '\t', '/', '*']).filter(|it| !it.is_empty());
                match (words.next(), words.next()) {
                    (Some("synopsys" | "synthesis"), Some("translate_on")) => self.hidden_by = None,
                    (Some("synopsys" | "synthesis"), Some("translate_off")) => {
                        self.hidden_by = Some(token);
                    }
                    _ => {}
                }
            }
            (Kind::Directive, _) => self.directive(&token)?,
            (_, "assert" | "assume" | "cover" | "restrict") if self.hidden_by.is_some() => {
                return Err(token.fault(format!(
                    "`translate_off` hides this `{}`; put it under `ifdef FORMAL instead",
                    token.text
                )));
            }
            _ if self.hidden_by.is_some() => {}
            _ => match self.out.tokens.last_mut() {
                // Macros can join two words into one.
                Some(last) if !token.spaced && [last.kind, token.kind] == [Kind::Word; 2] => {
                    last.text = format!("{}{}", last.text, token.text).into();
                }
                _ => self.out.tokens.push(token),
            },
        }
        Ok(())
    }

    fn branch(&mut self, token: Token) -> Result<(), Diagnostic> {
        let holds = match &*token.text {
            "`else" | "`endif" => true,
            text => {
                let name = self.name_after(&token)?;
                self.macros.contains_key(&name) != (text == "`ifndef")
            }
        };
        let decided = match token.text.starts_with("`if") {
            true => !self.is_active(),
            false => {
                self.conditionals.pop().ok_or_else(|| token.fault("no `ifdef is open"))?.decided
            }
        };
        if &*token.text != "`endif" {
            let (active, decided) = (holds && !decided, holds || decided);
            self.conditionals.push(Conditional { opening: token, active, decided });
        }
        Ok(())
    }

    fn directive(&mut self, token: &Token) -> Result<(), Diagnostic> {
        match &token.text[1..] {
            "define" => {
                let (name, line) = (self.name_after(token)?, self.rest_of_line());
                self.macros.insert(name, Macro::new(&line));
            }
            "undef" => {
                let name = self.name_after(token)?;
                self.macros.remove(&name);
            }
            "undefineall" => self.macros.clear(),
            "include" => self.include(token)?,
            "default_nettype" => {
                let strict = &*self.name_after(token)? == "none";
                self.out.strict_from.push((self.out.tokens.len(), strict));
            }
            "resetall" => self.out.strict_from.push((self.out.tokens.len(), false)),
            "timescale" | "line" => _ = self.rest_of_line(),
            "celldefine" | "endcelldefine" => {}
            name => {
                let body = match (name, self.macros.get(name)) {
                    ("__LINE__", _) => {
                        tokens(&token.at.file, &token.at.line.to_string()).map_err(|it| it.message)
                    }
                    ("__FILE__", _) => tokens(&token.at.file, &format!("{:?}", token.at.file))
                        .map_err(|it| it.message),
                    (_, Some(known)) => known.expand(token, &mut self.pending),
                    (_, None) => Err("is neither a macro nor a directive that Tenon knows".into()),
                };
                let body = body.map_err(|cause| token.fault(format!("`{name}` {cause}")))?;
                if let Some(next) = self.pending.last_mut().filter(|_| body.is_empty()) {
                    next.spaced |= token.spaced;
                }
                self.push(body, &token.at, token.depth + 1)?;
            }
        }
        Ok(())
    }

    fn include(&mut self, token: &Token) -> Result<(), Diagnostic> {
        let is_macro = |macros: &FxHashMap<_, _>, it: &Token| {
            it.text.strip_prefix('`').is_some_and(|name| macros.contains_key(name))
        };
        while let Some(usage) =
            self.pending.pop_if(|it| is_macro(&self.macros, it) && it.text != token.text)
        {
            self.directive(&usage)?;
        }
        let name = self.pending.pop().filter(|it| it.kind == Kind::Text);
        let name = name.ok_or_else(|| token.fault("expected a file name in quotes"))?;
        let name = name.text.trim_matches('"');
        let beside = token.at.file.parent();
        let folders = beside.into_iter().chain(self.include.iter().map(PathBuf::as_path));
        let file = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        let missing = || token.fault(format!("cannot find `{name}`; name its folder with -I"));
        self.open(&file.ok_or_else(missing)?, &token.at, token.depth + 1)
    }

    fn name_after(&mut self, token: &Token) -> Result<Arc<str>, Diagnostic> {
        let name = self.pending.pop().filter(|it| it.kind == Kind::Word).map(|it| it.text);
        name.ok_or_else(|| token.fault(format!("expected a name after {}", token.text)))
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = vec![];
        while let Some(token) = self.pending.pop_if(|it| it.kind != Kind::Newline) {
            match token.kind {
                Kind::Comment if token.text.trim_end().ends_with('\\') => _ = self.pending.pop(),
                Kind::Comment => {}
                _ => line.push(token),
            }
        }
        line
    }
}
