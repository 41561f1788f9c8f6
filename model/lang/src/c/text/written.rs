//! Compares the preprocessor's output with the files as they were written.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tenon_core::source::{Diagnostic, Position};

use super::token::{Class, Token, tokens};
use super::{annotation, columns};

/// Restores the columns, and refuses the annotations that the preprocessor has dropped.
pub fn compare_with_files(
    all: &mut [Token],
    markers: &[(usize, Arc<Path>)],
    headers: &Path,
) -> Result<(), Diagnostic> {
    let mut texts = FxHashMap::default();
    // `#line` may name anything, so only plain files are opened.
    for (_, file) in markers.iter().filter(|it| !it.1.starts_with(headers) && it.1.is_file()) {
        let read =
            || String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
        texts.entry(file).or_insert_with(read);
    }
    let written: FxHashMap<_, _> = texts
        .iter()
        .map(|(file, text)| (file, tokens(text.trim_start_matches('\u{feff}'))))
        .collect();
    for (index, (start, file)) in markers.iter().enumerate() {
        let Some(written) = written.get(&file) else { continue };
        let end = markers.get(index + 1).map_or(all.len(), |next| next.0);
        for line in all[*start..end].chunk_by_mut(|a, b| a.line == b.line) {
            let rest = &written[written.partition_point(|it| it.line < line[0].line)..];
            if line[0].text.starts_with("#define ") {
                refuse_annotated_macro(rest, file)?;
            }
            columns::restore(line, &rest[..rest.partition_point(|it| it.line == line[0].line)]);
        }
    }
    Ok(())
}

/// `written` starts with the definition of a macro.
fn refuse_annotated_macro(written: &[Token], file: &Arc<Path>) -> Result<(), Diagnostic> {
    let Some(first) = written.first().filter(|it| it.class == Class::Directive) else {
        return Ok(());
    };
    let head = tokens(&first.text[1..]);
    let is_continued =
        |it: &[Token]| it[0].text.trim_end().ends_with('\\') || it[0].line == it[1].line;
    let rest = written.windows(2).take_while(|it| is_continued(it)).map(|it| &it[1]);
    // A comment that goes on in the next line is not closed within the first.
    let is_annotation = |it: &Token| {
        let closed = format!("{}*/", it.text.trim_end_matches("*/"));
        it.class == Class::Comment && annotation::words(&Token { text: &closed, ..*it }).is_some()
    };
    if head.iter().chain(rest).any(is_annotation) {
        let position = Position { file: file.clone(), line: first.line, column: first.column };
        return Err(Diagnostic::new(position, "an annotation in a macro is not supported"));
    }
    Ok(())
}
