//! What keys and the pointer do to the text of a source.

use std::ops::Range;

use super::buffer::Buffer;
use super::languages::Language;
use super::search::Pattern;

/// A way for the cursor to go. A flag says whether forwards.
#[derive(Clone, Copy, Debug)]
pub enum Motion {
    /// By one character.
    Letter(bool),
    /// By one word.
    Word(bool),
    /// To an end of the line.
    Edge(bool),
    /// By this many lines.
    Lines(isize),
    /// To this byte, or the last.
    To(usize),
}

/// One thing that is done in the editor.
#[derive(Clone, Debug)]
pub enum Stroke {
    /// Moves the cursor; the flag says whether the selection grows with it.
    Move(Motion, bool),
    /// Selects these bytes.
    Select(Range<usize>),
    /// Selects the word at this byte.
    SelectWord(usize),
    /// Puts the cursor at a line and a column, both counted from 1.
    GoTo(u32, u32),
    /// Letters from the keyboard.
    Type(String),
    /// Text from the clipboard.
    Paste(String),
    /// Starts a line.
    Break,
    /// Deletes the selection, or else as far as the motion goes.
    Erase(Motion),
    /// Indents the selected lines further, or less.
    Indent(bool),
    /// Turns the selected lines into comments, or back.
    Comment,
    /// Undoes; with the flag, redoes.
    Travel(bool),
    /// Selects the match after the selection, or that before it.
    Find(Pattern, bool),
    /// Selects the first match from the start of the selection on.
    Seek(Pattern),
    /// Replaces the selected match, and selects the next.
    Replace(Pattern, String),
    /// Replaces every match, in one undo step.
    ReplaceAll(Pattern, String),
}

/// Whether `letter` can be part of a name.
pub fn in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl Buffer {
    /// Carries out `stroke` in a text of this `language`.
    pub fn strike(&mut self, stroke: Stroke, language: &Language) {
        let selected = self.selected();
        match stroke {
            Stroke::Move(motion, extend) => self.go(motion, extend),
            Stroke::Select(range) => self.select(range.start, range.end),
            Stroke::SelectWord(at) => {
                let (before, after) = self.text().split_at(self.text().floor_char_boundary(at));
                let end = self.text().len() - after.trim_start_matches(in_word).len();
                self.select(before.trim_end_matches(in_word).len(), end);
            }
            Stroke::GoTo(line, column) => {
                let [line, column] = [line, column].map(|it| it.saturating_sub(1) as usize);
                self.go(Motion::To(self.at(line, column)), false);
            }
            Stroke::Type(text) => self.enter(&text),
            Stroke::Paste(text) => {
                let text = text.replace("\r\n", "\n").replace('\n', self.line_ending());
                self.replace(selected, &text, false);
            }
            Stroke::Break => self.break_line(language),
            Stroke::Erase(motion) if selected.is_empty() => {
                let other = self.reach(motion);
                self.replace(other.min(selected.start)..other.max(selected.end), "", false);
            }
            Stroke::Erase(_) => self.replace(selected, "", false),
            Stroke::Indent(true) if self.line_at(selected.start) == self.line_at(selected.end) => {
                self.replace(selected, &self.unit(), true);
            }
            Stroke::Indent(further) => {
                let unit = self.unit();
                self.rewrite_lines(|line| match further {
                    true if line.trim().is_empty() => line.to_owned(),
                    true => format!("{unit}{line}"),
                    false => line[outdent(line, &unit)..].to_owned(),
                });
            }
            Stroke::Comment => language.remark.into_iter().for_each(|mark| self.comment(mark)),
            Stroke::Travel(redo) => self.travel(redo),
            Stroke::Find(pattern, true) => self.find(&pattern, selected.end, true),
            Stroke::Find(pattern, false) => self.find(&pattern, selected.start, false),
            Stroke::Seek(pattern) => self.find(&pattern, selected.start, true),
            Stroke::Replace(pattern, new) => {
                if pattern.matches(self.text()).contains(&selected) {
                    self.replace(selected, &new, false);
                }
                self.find(&pattern, self.selected().start, true);
            }
            Stroke::ReplaceAll(pattern, new) => {
                let (old, mut text, mut done) = (self.text().clone(), String::new(), 0);
                for found in pattern.matches(&old) {
                    text.extend([&old[done..found.start], &new]);
                    done = found.end;
                }
                self.set_text(&(text + &old[done..]));
            }
        }
    }

    fn go(&mut self, motion: Motion, extend: bool) {
        let (selected, column) = (self.selected(), self.column);
        let column = column.unwrap_or_else(|| self.column_at(self.cursor()));
        let to = match motion {
            Motion::Letter(true) if !extend && !selected.is_empty() => selected.end,
            Motion::Letter(false) if !extend && !selected.is_empty() => selected.start,
            _ => self.reach(motion),
        };
        self.select(if extend { self.anchor() } else { to }, to);
        self.column = matches!(motion, Motion::Lines(_)).then_some(column);
    }

    /// Where `motion` takes the cursor.
    fn reach(&self, motion: Motion) -> usize {
        use Motion::*;
        let (at, text) = (self.cursor(), self.text());
        let index = self.line_at(at);
        let line = self.line(index);
        let (before, after) = (&text[line.start..at], &text[at..line.end]);
        let like = |first: Option<char>| {
            move |it: char| !it.is_whitespace() && first.map(in_word) == Some(in_word(it))
        };
        match motion {
            Letter(true) | Word(true) if after.is_empty() => self.line(index + 1).start.max(at),
            Letter(false) | Word(false) if before.is_empty() => {
                index.checked_sub(1).map_or(at, |above| self.line(above).end)
            }
            Letter(true) => text.ceil_char_boundary(at + 1),
            Letter(false) => text.floor_char_boundary(at - 1),
            Word(true) => {
                let rest = after.trim_start();
                line.end - rest.trim_start_matches(like(rest.chars().next())).len()
            }
            Word(false) => {
                let rest = before.trim_end();
                line.start + rest.trim_end_matches(like(rest.chars().next_back())).len()
            }
            Edge(true) => line.end,
            Edge(false) => {
                let first = line.start + indentation(&text[line.clone()]).len();
                if at == first { line.start } else { first }
            }
            Lines(count) => {
                let column = self.column.unwrap_or_else(|| self.column_at(at));
                self.at(index.saturating_add_signed(count), column)
            }
            To(at) => at.min(text.len()),
        }
    }

    /// One level of indentation, as the file has it.
    fn unit(&self) -> String {
        let mut found = self.text().lines().take(1000).map(indentation);
        // A single space is that of a boxed comment.
        match found.find(|it| it.starts_with('\t') || it.len() > 1) {
            Some(tabs) if tabs.starts_with('\t') => "\t".into(),
            Some(spaces) if spaces.len() <= 4 => spaces.into(),
            _ => "    ".into(),
        }
    }

    /// The part of its line that is before the selection.
    fn lead(&self) -> &str {
        let start = self.selected().start;
        &self.text()[self.line(self.line_at(start)).start..start]
    }

    fn enter(&mut self, text: &str) {
        let (mut range, lead) = (self.selected(), self.lead());
        if text == "}" && lead == indentation(lead) {
            range.start -= outdent(lead, &self.unit());
        }
        self.replace(range, text, true);
    }

    fn break_line(&mut self, language: &Language) {
        let lead = self.lead().trim_end();
        let word = &lead[lead.trim_end_matches(in_word).len()..];
        let opens = lead.ends_with(['{', '(', '[']) || language.openers.contains(&word);
        let further = if opens { self.unit() } else { String::new() };
        let new = [self.line_ending(), indentation(self.lead()), &further].concat();
        self.replace(self.selected(), &new, false);
    }

    /// The whole lines that the selection touches.
    fn selected_lines(&self) -> Range<usize> {
        let Range { start, end } = self.selected();
        let last = self.line_at(end.saturating_sub(1).max(start));
        self.line(self.line_at(start)).start..self.line(last).end
    }

    fn rewrite_lines(&mut self, rewrite: impl Fn(&str) -> String) {
        let (lines, selected) = (self.selected_lines(), self.selected());
        let old = &self.text()[lines.clone()];
        let new: String = old.split_inclusive('\n').map(rewrite).collect();
        if new == old {
            return;
        }
        self.replace(lines.clone(), &new, false);
        if selected.is_empty() {
            let at = (selected.start + new.len()).saturating_sub(lines.len()).max(lines.start);
            self.select(at, at);
        } else {
            self.select(lines.start, lines.start + new.len());
        }
    }

    fn comment(&mut self, mark: &str) {
        let mut lines = self.text()[self.selected_lines()].lines().map(str::trim);
        let are_comments = lines.all(|it| it.is_empty() || it.starts_with(mark));
        self.rewrite_lines(|line| {
            let (lead, rest) = line.split_at(indentation(line).len());
            match rest.strip_prefix(mark).filter(|_| are_comments) {
                Some(rest) => format!("{lead}{}", rest.strip_prefix(' ').unwrap_or(rest)),
                None if rest.trim().is_empty() => line.to_owned(),
                None => format!("{lead}{mark} {rest}"),
            }
        });
    }

    /// Selects the nearest match in one direction from `at`, going round the ends of the text.
    fn find(&mut self, pattern: &Pattern, at: usize, forwards: bool) {
        let all = pattern.matches(self.text());
        let (before, after) = all.split_at(all.partition_point(|it| it.start < at));
        let found =
            if forwards { after.first().or(all.first()) } else { before.last().or(all.last()) };
        if let Some(found) = found {
            self.select(found.start, found.end);
        }
    }
}

/// How many bytes `line` loses at its start when it is indented by one `unit` less.
fn outdent(line: &str, unit: &str) -> usize {
    if line.starts_with('\t') { 1 } else { indentation(line).len().min(unit.len()) }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn struck(text: &str, strokes: impl IntoIterator<Item = Stroke>) -> Buffer {
        let mut buffer = Buffer::new(text.to_owned().into());
        strokes.into_iter().for_each(|it| buffer.strike(it, Language::of(Path::new("a.c"))));
        buffer
    }

    #[test]
    fn new_lines_are_indented_and_end_as_the_file_has_it() {
        let typed = |text: &str| Stroke::Type(text.into());
        let end = Stroke::Move(Motion::To(usize::MAX), false);
        let strokes = [end, Stroke::Break, typed("a;"), Stroke::Break, typed("}")];
        let buffer = struck("f() {\r\n\tif (é) {", strokes);
        assert_eq!(**buffer.text(), "f() {\r\n\tif (é) {\r\n\t\ta;\r\n\t}");
    }

    #[test]
    fn lines_are_indented_and_commented_together() {
        let all = || Stroke::Select(0..usize::MAX);
        let text = "a;\r\n\r\n  b;\n";
        assert_eq!(**struck(text, [all(), Stroke::Indent(true)]).text(), "  a;\r\n\r\n    b;\n");
        assert_eq!(**struck(text, [all(), Stroke::Indent(false)]).text(), "a;\r\n\r\nb;\n");
        assert_eq!(**struck(text, [all(), Stroke::Comment]).text(), "// a;\r\n\r\n  // b;\n");
        assert_eq!(**struck(text, [all(), Stroke::Comment, Stroke::Comment]).text(), text);
    }

    #[test]
    fn random_strokes_keep_the_mark_and_the_line_ends_and_can_all_be_undone() {
        let original = "\u{feff}int é;\r\n\t{ 漢字 = a_b;\r\n\r\n  }";
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let stroke = |_| {
                let (flag, at) = (random.bool(), random.usize(..50));
                let motions = [Motion::Letter(flag), Motion::Word(flag), Motion::Edge(flag)];
                let motions = [&motions[..], &[Motion::Lines(at as isize % 5 - 2)]].concat();
                let motion = motions[random.usize(..4)];
                let text = ["é", "}", " ", "{", "a"][random.usize(..5)].to_owned();
                let pattern =
                    Pattern { text: text.clone(), exact_case: flag, whole_word: at % 2 == 0 };
                match random.u8(..13) {
                    0 | 1 => Stroke::Move(motion, random.bool()),
                    2 => Stroke::Select(at..random.usize(..50)),
                    3 => Stroke::SelectWord(at),
                    4 => Stroke::Type(text),
                    5 => Stroke::Paste(format!("{text}\nb\r\n")),
                    6 => Stroke::Break,
                    7 => Stroke::Erase(motion),
                    8 => Stroke::Indent(flag),
                    9 => Stroke::Comment,
                    10 => Stroke::Travel(flag),
                    11 => Stroke::Replace(pattern, "ü".into()),
                    _ => Stroke::ReplaceAll(pattern, "è".into()),
                }
            };
            let mut buffer = struck(original, (0..40).map(stroke));
            let text = buffer.text().clone();
            assert!(text.starts_with('\u{feff}'), "seed {seed}");
            assert_eq!(text.matches('\r').count(), text.matches("\r\n").count(), "seed {seed}");
            let mut steps = 0;
            while buffer.can_travel(false) {
                buffer.travel(false);
                steps += 1;
            }
            assert_eq!(**buffer.text(), original, "seed {seed}");
            (0..steps).for_each(|_| buffer.travel(true));
            assert_eq!(*buffer.text(), text, "seed {seed}");
        }
    }
}
