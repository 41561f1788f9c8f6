//! Colours for C, Lustre and Verilog.

use std::collections::HashSet;
use std::path::Path;

use egui::Color32;
use egui::text::{LayoutJob, TextFormat};

use crate::window::theme::{self, Palette};

/// How a language is spelt.
pub struct Language {
    keywords: &'static str,
    /// How each kind of comment starts and ends.
    comments: &'static [(&'static str, &'static str)],
    /// What starts a directive, or ends one. These go before comments.
    directives: &'static [&'static str],
    quotes: &'static [char],
}

const C: Language = Language {
    keywords: "auto bool break case char const continue default do double else enum extern false \
        float for goto if inline int long register restrict return short signed sizeof static \
        struct switch true typedef union unsigned void volatile while _Bool",
    comments: &[("//", "\n"), ("/*", "*/")],
    directives: &["#"],
    quotes: &['"', '\''],
};

const LUSTRE: Language = Language {
    keywords: "activate and any assert assume bool check condact const contract current default \
        div else elsif ensure enum every exists extern false fby fi forall frame function guarantee \
        if import imported include initial int int8 int16 int32 int64 let merge mod mode node not of \
        or pre provided reachable real require restart returns struct subrange subtype tel then \
        true type uint8 uint16 uint32 uint64 var when with xor",
    comments: &[("--", "\n"), ("(*", "*)"), ("/*", "*/")],
    directives: &["--%", "--!", "--@", "(*@", "(*%", "/*@", "*)", "*/"],
    quotes: &['"'],
};

const VERILOG: Language = Language {
    keywords: "always always_comb always_ff always_latch and assert assign assume automatic begin \
        bit case casex casez cover default defparam disable else end endcase endfunction \
        endgenerate endmodule endpackage endtask enum for function generate genvar if iff import \
        initial inout input int integer localparam logic module negedge nexttime not or output \
        package packed parameter posedge priority property reg repeat restrict return s_eventually \
        signed struct task typedef unique unsigned while wire",
    comments: &[("//", "\n"), ("/*", "*/")],
    directives: &["`", "$"],
    quotes: &['"'],
};

impl Language {
    /// The language of the file `path`.
    pub fn of(path: &Path) -> &'static Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("lus") => &LUSTRE,
            Some("v" | "sv" | "vh" | "svh") => &VERILOG,
            _ => &C,
        }
    }

    /// `text` in the colours of `palette`, without wrapping.
    pub fn highlight(&self, text: &str, palette: &Palette) -> LayoutJob {
        let keywords: HashSet<_> = self.keywords.split(' ').collect();
        let (mut job, mut rest) = (LayoutJob::default(), text);
        while let Some(first) = rest.chars().next() {
            let (length, colour) = self.token(rest, first, &keywords, palette);
            let format =
                TextFormat { line_height: Some(18.0), ..TextFormat::simple(theme::code(), colour) };
            job.append(&rest[..length], 0.0, TextFormat { valign: egui::Align::Center, ..format });
            rest = &rest[length..];
        }
        job
    }

    /// The length and the colour of what `rest` starts with.
    fn token(
        &self,
        rest: &str,
        first: char,
        keywords: &HashSet<&str>,
        palette: &Palette,
    ) -> (usize, Color32) {
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let word_from = |start: usize| rest.len() - rest[start..].trim_start_matches(in_word).len();
        if let Some(mark) = self.directives.iter().find(|mark| rest.starts_with(**mark)) {
            return (word_from(mark.len()), palette.active);
        }
        if let Some((start, end)) = self.comments.iter().find(|it| rest.starts_with(it.0)) {
            let inside = rest[start.len()..].find(end);
            return (inside.map_or(rest.len(), |it| start.len() + it + end.len()), palette.weak);
        }
        match first {
            _ if self.quotes.contains(&first) => (literal_length(rest, first), palette.data),
            // Where it is no quote, the apostrophe gives the base of a number.
            '0'..='9' | '\'' => (word_from(1), palette.data),
            _ if in_word(first) => {
                let word = &rest[..word_from(0)];
                let is_keyword = word.ends_with("_t") || keywords.contains(word);
                let is_call = rest[word.len()..].starts_with('(');
                let other = if is_call { palette.accent } else { palette.text };
                (word.len(), if is_keyword { palette.keyword } else { other })
            }
            _ => (first.len_utf8(), palette.text),
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::theme::DARK;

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
        ];
        for (file, text, word, colour) in cases {
            let job = Language::of(Path::new(file)).highlight(text, &DARK);
            let at = text.find(word).unwrap();
            let section =
                job.sections.iter().find(|it| usize::from(it.byte_range.end) > at).unwrap();
            assert_eq!((&*job.text, section.format.color), (text, colour));
        }
    }
}
