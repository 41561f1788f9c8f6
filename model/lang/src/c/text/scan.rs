//! Takes the preprocessor's output apart into plain C, annotations and positions.

use std::path::Path;
use std::sync::Arc;

use tenon_core::source::{Diagnostic, Position};

use super::depth::Gauge;
use super::macros::Macros;
use super::token::{Class, Token, closing, nesting, tokens};
use super::written::compare_with_files;
use super::{Source, annotation};

/// The attributes that say nothing about what a program does.
const HARMLESS: &str = "access alloc_align cdecl stdcall fastcall alloc_size always_inline artificial cold const \
    deprecated error externally_visible fallthrough flatten format format_arg gnu_inline hot \
    interrupt leaf malloc may_alias naked no_instrument_function noclone noinline noipa nonnull \
    nonstring nothrow optimize pure returns_nonnull section sentinel signal unused used \
    visibility warn_unused_result warning";

/// Whether the attribute `name` can be ignored.
pub fn is_harmless(name: &str) -> bool {
    HARMLESS.split(' ').any(|it| it == name.trim_matches('_'))
}

/// `output` is what the preprocessor made of `file`, with Tenon's headers in `headers`.
pub fn scan(
    output: &str,
    file: &Path,
    headers: &Path,
    with_macros: bool,
) -> Result<Source, Diagnostic> {
    let mut all = tokens(output);
    let markers = follow_markers(&mut all, file);
    compare_with_files(&mut all, &markers, headers)?;
    let mut scanner = Scanner::default();
    for (index, (start, file)) in markers.iter().enumerate() {
        let end = markers.get(index + 1).map_or(all.len(), |next| next.0);
        let own = file.strip_prefix(headers).ok();
        let shown = own.map(|name| Path::new(&format!("<{}>", name.display())).into());
        scanner.source.files.push((scanner.source.text.len(), shown.unwrap_or(file.clone())));
        scanner.read(&all[*start..end], own.is_none() && **file != *Path::new("<built-in>"))?;
    }
    let macros = if with_macros { scanner.macros.plain() } else { vec![] };
    Ok(Source { macros, depth: scanner.gauge.finish(), ..scanner.source })
}

/// Gives the tokens their true lines, and finds the index at which each stretch of a file starts.
fn follow_markers(all: &mut [Token], file: &Path) -> Vec<(usize, Arc<Path>)> {
    let (mut markers, mut shift) = (vec![(0, Arc::from(file))], 0_u32);
    for (index, token) in all.iter_mut().enumerate() {
        let marker = token.text.strip_prefix("# ").filter(|_| token.class == Class::Directive);
        if let Some((line, rest)) = marker.and_then(|it| it.split_once(" \""))
            && let (Ok(line), Some((name, _))) = (line.parse::<u32>(), rest.rsplit_once('"'))
        {
            shift = line.wrapping_sub(token.line + 1);
            let name = name.replace("\\\"", "\"").replace("\\\\", "\\");
            if markers.last().is_none_or(|last| *last.1 != *Path::new(&name)) {
                markers.push((index, Path::new(&name).into()));
            }
        }
        token.line = token.line.wrapping_add(shift);
    }
    markers
}

#[derive(Default)]
struct Scanner<'a> {
    source: Source,
    macros: Macros<'a>,
    gauge: Gauge,
    /// The annotations since the last token of code.
    words: Vec<Token<'a>>,
    /// Attributes from before a struct's body, each with its depth. The parser wants them after it.
    postponed: Vec<(i32, Vec<Token<'a>>)>,
    packings: Vec<Option<u64>>,
    /// For each open parenthesis, whether it starts an operand.
    parentheses: Vec<bool>,
    /// Whether the last tokens are such parentheses, and at most a `{`.
    may_be_literal: bool,
    previous: &'a str,
    depth: i32,
}

impl<'a> Scanner<'a> {
    fn read(&mut self, stretch: &[Token<'a>], by_user: bool) -> Result<(), Diagnostic> {
        let mut at = 0;
        while let Some(token) = stretch.get(at) {
            at += 1;
            if token.class == Class::Comment {
                self.words.extend(annotation::words(token).unwrap_or_default());
                continue;
            }
            self.end_annotation()?;
            match token.text {
                _ if token.class == Class::Directive => self.directive(token, by_user)?,
                "__extension__" => self.space(),
                "__attribute__" | "__attribute" => {
                    let end = closing(stretch, at).map_or(stretch.len(), |end| end + 1);
                    self.attribute(&stretch[at - 1..end])?;
                    at = end;
                }
                _ => self.emit(token)?,
            }
        }
        self.end_annotation()
    }

    fn file(&self) -> &Arc<Path> {
        &self.source.files[self.source.files.len() - 1].1
    }

    fn fault(&self, token: &Token, message: impl Into<String>) -> Diagnostic {
        let position =
            Position { file: self.file().clone(), line: token.line, column: token.column };
        Diagnostic::new(position, message)
    }

    fn end_annotation(&mut self) -> Result<(), Diagnostic> {
        if !self.words.is_empty() {
            let clauses = annotation::clauses(&self.words, self.file(), &self.macros)?;
            self.space();
            self.source.annotations.entry(self.source.text.len()).or_default().extend(clauses);
            self.words.clear();
        }
        Ok(())
    }

    fn space(&mut self) {
        if !self.source.text.ends_with(' ') {
            self.source.text.push(' ');
        }
    }

    fn emit(&mut self, token: &Token<'a>) -> Result<(), Diagnostic> {
        self.gauge.pass(token).map_err(|message| self.fault(token, message))?;
        if token.text == "#" {
            return Err(self.fault(token, "nothing may stand before a directive on its line"));
        }
        if token.text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.fault(token, "this text is not in UTF-8"));
        }
        // GCC takes a label at the end of a block.
        if (self.previous, token.text) == (":", "}") {
            self.source.text.push(';');
        }
        if (self.previous, token.text) == ("?", ":") {
            return Err(self.fault(token, "`?:` without a middle operand is not supported"));
        }
        self.fill_empty_literal(token.text);
        if token.spaced {
            self.space();
        }
        self.source.marks.push((self.source.text.len(), token.line, token.column));
        self.source.text.push_str(token.text);
        self.previous = token.text;
        self.depth += nesting(token.text);
        let ends = |it: &mut (i32, _)| it.0 == self.depth && matches!(token.text, "}" | ";");
        if let Some((_, attributes)) = self.postponed.pop_if(ends).filter(|_| token.text == "}") {
            attributes.iter().try_for_each(|it| self.emit(it))?;
        }
        Ok(())
    }

    /// The parser takes no `(T){}`, which means `(T){0}`.
    fn fill_empty_literal(&mut self, next: &str) {
        let is_operand = match self.previous {
            "=" | "&" | "return" | "sizeof" | "else" | "do" => true,
            other => {
                self.depth > 0 && !other.starts_with(|it: char| it.is_alphabetic() || it == '_')
            }
        };
        match (self.previous, next) {
            (_, "(") => self.parentheses.push(is_operand),
            (_, ")") => self.may_be_literal = self.parentheses.pop() == Some(true),
            (")", "{") => {}
            ("{", "}") if std::mem::take(&mut self.may_be_literal) => self.source.text.push('0'),
            _ => self.may_be_literal = false,
        }
    }

    fn attribute(&mut self, group: &[Token<'a>]) -> Result<(), Diagnostic> {
        let mut depth = 0;
        let mut names = group.iter().filter(|it| {
            depth += nesting(it.text);
            depth == 2 && it.class == Class::Word
        });
        let code = group.iter().filter(|it| !matches!(it.class, Class::Comment | Class::Directive));
        if names.all(|name| is_harmless(name.text)) {
            self.space();
        } else if matches!(self.previous, "struct" | "union" | "enum") {
            let earlier = self.postponed.pop_if(|it| it.0 == self.depth).unwrap_or_default().1;
            self.postponed.push((self.depth, earlier.into_iter().chain(code.copied()).collect()));
        } else {
            return code.into_iter().try_for_each(|it| self.emit(it));
        }
        Ok(())
    }

    fn directive(&mut self, token: &Token<'a>, by_user: bool) -> Result<(), Diagnostic> {
        if let Some(line) = token.text.strip_prefix("#define ") {
            self.macros.define(line, by_user && !line.starts_with("__"));
        } else if let Some(name) = token.text.strip_prefix("#undef ") {
            self.macros.undefine(name.trim());
        } else if let [
            "#pragma",
            name @ ("scalar_storage_order" | "weak" | "redefine_extname" | "omp"),
            ..,
        ] = token.text.split(' ').collect::<Vec<_>>()[..]
        {
            return Err(self.fault(token, format!("`#pragma {name}` is not supported")));
        } else if let Some(rest) = token.text.strip_prefix("#pragma pack") {
            let mut limit = self.source.packing.last().and_then(|it| it.1);
            for word in rest.split(['(', ',', ')']).skip(1).map(str::trim) {
                match (word, word.parse::<u64>()) {
                    ("push", _) => self.packings.push(limit),
                    ("pop", _) => limit = self.packings.pop().flatten(),
                    ("", _) if rest.contains(char::is_alphanumeric) => {}
                    ("", _) => limit = None,
                    (_, Ok(bytes)) if bytes.is_power_of_two() => limit = Some(bytes),
                    _ => return Err(self.fault(token, "this `#pragma pack` is not supported")),
                }
            }
            self.source.packing.push((self.source.text.len(), limit));
        }
        Ok(())
    }
}
