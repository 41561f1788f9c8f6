//! Faults of the input, each with its position and its line.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use tenon_core::source::{Diagnostic, Position, read_text};

use super::{Locator, plain};

/// The faults after these are only counted.
const MOST_SHOWN: usize = 50;

/// A fault that has no position.
pub fn error(message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(plain(message)))])
}

/// The faults, each under a first line that says it all.
pub fn diagnostics(faults: &[Diagnostic], locator: &Locator) -> String {
    let mut texts = HashMap::new();
    let mut shown: Vec<_> = (faults.iter().take(MOST_SHOWN))
        .map(|fault| {
            let position = locator.position(&fault.origin);
            let read = || read_text(&position.file).unwrap_or_default();
            with_line(fault, &position, texts.entry(position.file.clone()).or_insert_with(read))
        })
        .collect();
    if faults.len() > MOST_SHOWN {
        shown.push(error(&format!("and {} more", faults.len() - MOST_SHOWN)));
    }
    shown.join("\n")
}

fn with_line(fault: &Diagnostic, position: &Position, text: &str) -> String {
    let title = format!("{position}: {}", fault.message);
    let Some(line) = text.lines().nth(position.line.saturating_sub(1) as usize).map(plain) else {
        return error(&title);
    };
    let marked = line.char_indices().nth(position.column.saturating_sub(1) as usize);
    let span = marked.map_or(line.len()..line.len(), |(at, it)| at..at + it.len_utf8());
    let snippet = Snippet::source(&line)
        .line_start(position.line as usize)
        .annotation(AnnotationKind::Primary.span(span));
    Renderer::styled().render(&[Level::ERROR.primary_title(plain(&title)).element(snippet)])
}
