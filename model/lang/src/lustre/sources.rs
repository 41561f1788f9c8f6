//! The texts that were read, and positions in them.

use std::path::Path;
use std::sync::Arc;

use tenon_core::source::{Diagnostic, Position};

use super::tree::{Fault, Span};

#[derive(Debug)]
struct File {
    path: Arc<Path>,
    text: String,
    line_starts: Vec<usize>,
}

/// The files, by the numbers that spans use.
#[derive(Debug, Default)]
pub struct Sources(Vec<File>);

impl Sources {
    /// Adds a file, and gives its number and its text.
    pub fn add(&mut self, path: &Path, text: String) -> (u32, &str) {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1));
        self.0.push(File { path: path.into(), line_starts: line_starts.collect(), text });
        let number = self.0.len() - 1;
        (number as u32, &self.0[number].text)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| &*file.path)
    }

    pub fn position(&self, span: Span) -> Position {
        let (file, offset) = (&self.0[span.file as usize], span.start as usize);
        let line = file.line_starts.partition_point(|&start| start <= offset);
        let column = file.text[file.line_starts[line - 1]..offset].chars().count() + 1;
        Position { file: file.path.clone(), line: line as u32, column: column as u32 }
    }

    /// The text of `span` on one line, cut short if it is long.
    pub fn quote(&self, span: Span) -> String {
        const LONGEST: usize = 300;
        let text = &self.0[span.file as usize].text[span.start as usize..span.end as usize];
        let code = text.lines().map(|line| line.split_once("--").map_or(line, |it| it.0));
        let mut quoted = String::new();
        for word in code.flat_map(str::split_whitespace) {
            if quoted.len() > LONGEST {
                return quoted + " …";
            }
            quoted.extend([if quoted.is_empty() { "" } else { " " }, word]);
        }
        quoted
    }

    pub fn diagnostic(&self, fault: Fault) -> Diagnostic {
        Diagnostic::new(self.position(fault.span), fault.message)
    }
}
