//! The text of an open source, with its selection and its undo steps.
//!
//! It holds the very bytes of the file. A byte-order mark lies before the first line, and a line
//! ends before its `\r\n` or `\n`, so the cursor never meets either and a save keeps them.

use std::ops::Range;
use std::sync::Arc;

const MOST_STEPS: usize = 10_000;

/// One replacement, which can be made in both directions.
struct Step {
    start: usize,
    /// What is there now, and what undo or redo puts there.
    present: usize,
    other: String,
    selection: (usize, usize),
}

/// An editable text. All positions count bytes.
pub struct Buffer {
    text: Arc<String>,
    starts: Vec<usize>,
    /// Where the selection began, and where the cursor is.
    selection: (usize, usize),
    /// The column that the cursor returns to while it moves up and down.
    pub(super) column: Option<usize>,
    past: Vec<Step>,
    future: Vec<Step>,
    /// Whether the next letter belongs to the last undo step.
    is_typing: bool,
}

impl Buffer {
    /// A buffer with the cursor at the start of `text`.
    pub fn new(text: Arc<String>) -> Self {
        let (past, future, starts) = (vec![], vec![], vec![]);
        let mut buffer =
            Self { text, starts, selection: (0, 0), column: None, past, future, is_typing: false };
        buffer.index();
        buffer.select(0, 0);
        buffer
    }

    /// The content of the file.
    pub fn text(&self) -> &Arc<String> {
        &self.text
    }

    /// How many lines there are; at least one.
    pub fn lines(&self) -> usize {
        self.starts.len()
    }

    /// The line of this index, or else the last, without its ending.
    pub fn line(&self, index: usize) -> Range<usize> {
        let start = self.starts[index.min(self.lines() - 1)];
        let Some(&next) = self.starts.get(index.saturating_add(1)) else {
            return start..self.text.len();
        };
        start..next - if self.text[start..next].ends_with("\r\n") { 2 } else { 1 }
    }

    /// The index of the line around `at`.
    pub fn line_at(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at).saturating_sub(1)
    }

    /// How many characters stand before `at` in its line.
    pub fn column_at(&self, at: usize) -> usize {
        self.text[self.line(self.line_at(at)).start..at].chars().count()
    }

    /// The position in a line after this many characters, or else the end of that line.
    pub fn at(&self, line: usize, column: usize) -> usize {
        let line = self.line(line);
        self.text[line.clone()].char_indices().nth(column).map_or(line.end, |it| line.start + it.0)
    }

    /// What the first line ends in, and so every new one.
    pub fn line_ending(&self) -> &'static str {
        if self.text[self.line(0).end..].starts_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// Where the cursor is.
    pub fn cursor(&self) -> usize {
        self.selection.1
    }

    /// Where the selection began.
    pub fn anchor(&self) -> usize {
        self.selection.0
    }

    /// What is selected.
    pub fn selected(&self) -> Range<usize> {
        self.anchor().min(self.cursor())..self.anchor().max(self.cursor())
    }

    /// Selects from `anchor` to `cursor`, or as near to them as a cursor can stand.
    pub fn select(&mut self, anchor: usize, cursor: usize) {
        let allowed = |at: usize| {
            let line = self.line(self.line_at(at));
            self.text.floor_char_boundary(at.clamp(line.start, line.end))
        };
        self.selection = (allowed(anchor), allowed(cursor));
        (self.is_typing, self.column) = (false, None);
    }

    /// Puts `new` in the place of `range` and the cursor after it. Letters that are `typed` in a
    /// row are one undo step.
    pub fn replace(&mut self, range: Range<usize>, new: &str, typed: bool) {
        if range.is_empty() && new.is_empty() {
            return;
        }
        let goes_on = typed && self.is_typing && range.is_empty();
        let step = self.swap(Step {
            start: range.start,
            present: range.len(),
            other: new.to_owned(),
            selection: (range.start + new.len(), range.start + new.len()),
        });
        match self.past.last_mut().filter(|_| goes_on) {
            Some(last) => last.present += new.len(),
            None => self.past.push(step),
        }
        if self.past.len() > MOST_STEPS {
            self.past.remove(0);
        }
        self.future.clear();
        self.is_typing = typed;
    }

    /// Makes the text `new` in one undo step. The cursor stays by the text that it was at.
    pub fn set_text(&mut self, new: &str) {
        let ((before, after), old) = (shared_ends(&self.text, new), self.text.len());
        let moved = |at| if at > before && at >= old - after { at + new.len() - old } else { at };
        let (anchor, cursor) = (moved(self.anchor()), moved(self.cursor()));
        self.replace(before..old - after, &new[before..new.len() - after], false);
        self.select(anchor, cursor);
    }

    /// Whether there is a step to undo, or else to `redo`.
    pub fn can_travel(&self, redo: bool) -> bool {
        !if redo { &self.future } else { &self.past }.is_empty()
    }

    /// Takes back the last step, or makes it again.
    pub fn travel(&mut self, redo: bool) {
        if let Some(step) = if redo { self.future.pop() } else { self.past.pop() } {
            let reverse = self.swap(step);
            if redo { &mut self.past } else { &mut self.future }.push(reverse);
        }
    }

    /// Carries out `step`, and returns its reverse.
    fn swap(&mut self, Step { start, present, other, selection }: Step) -> Step {
        let (range, before) = (start..start + present, self.selection);
        let removed = self.text[range.clone()].to_owned();
        Arc::make_mut(&mut self.text).replace_range(range, &other);
        self.index();
        self.select(selection.0, selection.1);
        Step { start, present: other.len(), other: removed, selection: before }
    }

    fn index(&mut self) {
        self.starts.clear();
        self.starts.push(if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
        self.starts.extend(self.text.match_indices('\n').map(|it| it.0 + 1));
    }
}

/// How many bytes two texts have in common at their start, and then at their end.
pub fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    const BLOCK: usize = 1024;
    fn same<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).count()
    }
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let blocks = BLOCK * same(a.chunks_exact(BLOCK), b.chunks_exact(BLOCK));
    let before = old.floor_char_boundary(blocks + same(a[blocks..].iter(), b[blocks..].iter()));
    let (a, b) = (&a[before..], &b[before..]);
    let blocks = BLOCK * same(a.rchunks_exact(BLOCK), b.rchunks_exact(BLOCK));
    let after = blocks + same(a.iter().rev().skip(blocks), b.iter().rev().skip(blocks));
    (before, old.len() - old.ceil_char_boundary(old.len() - after))
}
