//! Colours for C.

use egui::text::{LayoutJob, TextFormat};

use crate::window::theme::{self, Palette};

const KEYWORDS: &str = "auto bool break case char const continue default do double else enum \
    extern false float for goto if inline int long register restrict return short signed sizeof \
    static struct switch true typedef union unsigned void volatile while _Bool";

/// `text` in the colours of `palette`, without wrapping.
pub fn highlight(text: &str, palette: &Palette) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let until = |end: &str| rest[1..].find(end).map_or(rest.len(), |at| 1 + at + end.len());
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let word_from = |start: usize| rest.len() - rest[start..].trim_start_matches(in_word).len();
        let (length, colour) = match first {
            '/' if rest.starts_with("//") => (until("\n"), palette.weak),
            '/' if rest.starts_with("/*") => (until("*/"), palette.weak),
            '"' | '\'' => (literal_length(rest, first), palette.data),
            '#' => (word_from(1), palette.active),
            '0'..='9' => (word_from(0), palette.data),
            _ if in_word(first) => {
                let word = &rest[..word_from(0)];
                let is_keyword = word.ends_with("_t") || KEYWORDS.split(' ').any(|it| it == word);
                let is_call = rest[word.len()..].starts_with('(');
                let other = if is_call { palette.accent } else { palette.text };
                (word.len(), if is_keyword { palette.keyword } else { other })
            }
            _ => (first.len_utf8(), palette.text),
        };
        let format =
            TextFormat { line_height: Some(18.0), ..TextFormat::simple(theme::code(), colour) };
        job.append(&rest[..length], 0.0, TextFormat { valign: egui::Align::Center, ..format });
        rest = &rest[length..];
    }
    job
}

/// The length of the string or character at the start of `text`, which ends with its line.
fn literal_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let mut letters = text.char_indices().skip(1);
    let end = letters.find(|&(_, letter)| {
        let ends = letter == '\n' || (letter == quote && !escaped);
        escaped = letter == '\\' && !escaped;
        ends
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}
