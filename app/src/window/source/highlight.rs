//! Colours for the lines that are in sight.

use std::sync::Arc;

use egui::Color32;
use egui::text::{LayoutJob, TextFormat};

use crate::session::{Buffer, Language, in_word, shared_ends};
use crate::window::theme::{self, Palette};

/// What ends the comment that a line starts in, if it does.
type Open = Option<&'static str>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Plain,
    Comment,
    Directive,
    Literal,
    Word,
}

/// How the first lines of a text start. It grows only as far as the user scrolls.
#[derive(Default)]
pub struct Highlighter {
    text: Arc<String>,
    starts: Vec<Open>,
}

impl Highlighter {
    /// The line of this `index` in the colours of `palette`.
    pub fn line(
        &mut self,
        buffer: &Buffer,
        index: usize,
        language: &Language,
        palette: &Palette,
    ) -> LayoutJob {
        let (mut job, text) = (LayoutJob::default(), &buffer.text()[buffer.line(index)]);
        let (mut open, mut rest) = (self.start(buffer, index, language), text);
        while !rest.is_empty() {
            let (length, class) = token(language, rest, &mut open);
            let (word, after) = rest.split_at(length);
            job.append(
                word,
                0.0,
                TextFormat::simple(theme::code(), colour(class, word, after, language, palette)),
            );
            rest = after;
        }
        job
    }

    fn start(&mut self, buffer: &Buffer, index: usize, language: &Language) -> Open {
        if !Arc::ptr_eq(&self.text, buffer.text()) {
            self.starts.truncate(buffer.line_at(shared_ends(&self.text, buffer.text()).0) + 1);
            self.text = buffer.text().clone();
        }
        while self.starts.len() <= index {
            let mut open = self.starts.last().copied().flatten();
            let above = self.starts.len().checked_sub(1);
            let mut rest = above.map_or("", |it| &buffer.text()[buffer.line(it)]);
            let matters = open.is_some() || language.comments.iter().any(|it| rest.contains(it.0));
            while matters && !rest.is_empty() {
                rest = &rest[token(language, rest, &mut open).0..];
            }
            self.starts.push(open);
        }
        self.starts[index]
    }
}

fn colour(
    class: Class,
    word: &str,
    after: &str,
    language: &Language,
    palette: &Palette,
) -> Color32 {
    let is_keyword = || word.ends_with("_t") || language.keywords.split(' ').any(|it| it == word);
    match class {
        Class::Comment => palette.weak,
        Class::Directive => palette.active,
        Class::Literal => palette.data,
        Class::Word if is_keyword() => palette.keyword,
        Class::Word if after.starts_with('(') => palette.accent,
        Class::Word | Class::Plain => palette.text,
    }
}

/// The length and the class of what the `rest` of a line starts with.
fn token(language: &Language, rest: &str, open: &mut Open) -> (usize, Class) {
    let word_from = |start: usize| rest.len() - rest[start..].trim_start_matches(in_word).len();
    if let Some(end) = *open {
        let found = rest.find(end);
        open.take_if(|_| found.is_some());
        return (found.map_or(rest.len(), |it| it + end.len()), Class::Comment);
    }
    if let Some(mark) = language.directives.iter().find(|mark| rest.starts_with(**mark)) {
        return (word_from(mark.len()), Class::Directive);
    }
    if language.remark.is_some_and(|it| rest.starts_with(it)) {
        return (rest.len(), Class::Comment);
    }
    if let Some((start, end)) = language.comments.iter().find(|it| rest.starts_with(it.0)) {
        *open = Some(end);
        return (start.len(), Class::Comment);
    }
    match rest.chars().next().unwrap_or_default() {
        quote if language.quotes.contains(&quote) => (literal_length(rest, quote), Class::Literal),
        // Where it is no quote, the apostrophe gives the base of a number.
        '0'..='9' | '\'' => (word_from(1), Class::Literal),
        first if in_word(first) => (word_from(0), Class::Word),
        first => (first.len_utf8(), Class::Plain),
    }
}

/// The length of the string or character at the start of `text`.
fn literal_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let end = text.char_indices().skip(1).find(|&(_, letter)| {
        let ends = letter == quote && !escaped;
        escaped = letter == '\\' && !escaped;
        ends
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::window::theme::DARK;

    fn colour_of(highlighter: &mut Highlighter, file: &str, text: &str, word: &str) -> Color32 {
        let (buffer, at) = (Buffer::new(text.to_owned().into()), text.find(word).unwrap());
        let index = buffer.line_at(at);
        let job = highlighter.line(&buffer, index, Language::of(Path::new(file)), &DARK);
        assert_eq!(job.text, text[buffer.line(index)]);
        let at = at - buffer.line(index).start;
        job.sections.iter().find(|it| usize::from(it.byte_range.end) > at).unwrap().format.color
    }

    #[test]
    fn each_language_has_its_own_comments_and_annotations_are_code() {
        let cases = [
            ("a.lus", "x = 1; -- pre x", "pre", DARK.weak),
            ("a.lus", "--%PROPERTY pre x;", "pre", DARK.keyword),
            ("a.LUS", "(*@contract guarantee x; *)", "guarantee", DARK.keyword),
            ("a.lus", "(* é *) node", "node", DARK.keyword),
            ("a.sv", "x = 4'b10; wire y;", "wire", DARK.keyword),
            ("a.svh", "i--; $past(x)", "past", DARK.active),
            ("a.c", "i--; 'w' node", "node", DARK.text),
            ("a.h", "s = \"/*\"; // /*\nint", "int", DARK.keyword),
            ("a.bip", "/* a\r\n*/ atom type", "atom", DARK.keyword),
        ];
        for (file, text, word, colour) in cases {
            assert_eq!(colour_of(&mut Highlighter::default(), file, text, word), colour, "{text}");
        }
    }

    #[test]
    fn a_comment_that_is_opened_further_up_colours_the_lines_below() {
        let highlighter = &mut Highlighter::default();
        assert_eq!(colour_of(highlighter, "a.c", "a;\nb;\nint", "int"), DARK.keyword);
        assert_eq!(colour_of(highlighter, "a.c", "a; /*\nb;\nint", "int"), DARK.weak);
        assert_eq!(colour_of(highlighter, "a.c", "a; /*\nb;*/\nint", "int"), DARK.keyword);
    }
}
