//! The text of a temporal contract with its slots, which stay known while they are half typed.

use tenon_lang::temporal::{self, Claim, Closing, Opening, Slot, Template};

/// A text, and where the slots of its templates are.
#[derive(Clone)]
pub struct Draft {
    pub text: String,
    pub templates: Vec<Template<Slot>>,
}

/// A choice for one part of a template.
#[derive(Clone, Copy)]
pub enum Word {
    Opening(Option<Opening>),
    Claim(Claim),
    Closing(Option<Closing>),
}

impl Draft {
    /// The draft of `text`, if it can be read. An empty one has a blank template.
    pub fn read(text: &str) -> Option<Self> {
        let templates = match text.trim() {
            "" => vec![blank().try_map(|_| Some(0..0))?],
            _ => temporal::read(text).ok()?,
        };
        Some(Self { text: text.to_owned(), templates })
    }

    /// The draft that has each of `templates` on a line.
    pub fn write(templates: &[Template<String>]) -> Self {
        let mut text = String::new();
        let write = |template: &Template<String>| {
            text += if text.is_empty() { "" } else { ";\n" };
            let shape = template.try_map(|_| Some('_'))?.to_string();
            let mut pieces = shape.split('_');
            let slots = template.try_map(|slot| {
                text += pieces.next()?;
                text += slot;
                Some(text.len() - slot.len()..text.len())
            });
            text.extend(pieces);
            slots
        };
        let templates = templates.iter().filter_map(write).collect();
        Self { text, templates }
    }

    /// Its templates, with the text of each slot.
    pub fn filled(&self) -> Vec<Template<String>> {
        let text = |slot: &Slot| self.text.get(slot.clone()).map(str::to_owned);
        self.templates.iter().filter_map(|it| it.try_map(text)).collect()
    }
}

/// The template that a form starts as.
pub fn blank() -> Template<String> {
    let (claim, condition) = (Claim::Always, String::new());
    Template { opening: None, claim, steps: None, condition, closing: None }
}

/// Puts `word` into `template`. The other parts give way as far as no such template exists.
pub fn choose(template: &mut Template<String>, word: Word) {
    fn replace<T>(part: &mut Option<(T, String)>, word: Option<T>) {
        let slot = part.take().map(|it| it.1).unwrap_or_default();
        *part = word.map(|it| (it, slot));
    }
    let Template { opening, claim, steps, closing, .. } = template;
    match word {
        Word::Opening(word) => replace(opening, word),
        Word::Claim(word) => *claim = word,
        Word::Closing(word) => replace(closing, word),
    }
    if !claim.allows(opening.as_ref().map(|it| it.0), None) {
        match word {
            Word::Claim(Claim::Reachable) => *opening = None,
            Word::Claim(_) => replace(opening, Some(Opening::After)),
            _ => *claim = Claim::Eventually,
        }
    }
    closing.take_if(|it| !claim.allows(opening.as_ref().map(|it| it.0), Some(it.0)));
    *steps = (*claim == Claim::Within).then(|| steps.take().unwrap_or_default());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_three_choices_give_a_template_that_reads_back_with_the_same_slots() {
        let openings = Opening::ALL.iter().map(|&it| Word::Opening(Some(it)));
        let claims = Claim::ALL.iter().map(|&it| Word::Claim(it));
        let words: Vec<_> = openings.chain(claims).chain([Word::Opening(None)]).collect();
        for (first, second) in words.iter().flat_map(|a| words.iter().map(move |b| (*a, *b))) {
            for &closing in Closing::ALL {
                let mut template = blank();
                for word in [Word::Closing(Some(closing)), first, second] {
                    choose(&mut template, word);
                }
                let template = template.try_map(|_| Some("rose(a_b)".to_owned())).unwrap();
                let written = Draft::write(&[template.clone(), template.clone()]);
                assert_eq!(written.filled(), [template.clone(), template]);
                assert_eq!(Draft::read(&written.text).unwrap().templates, written.templates);
            }
        }
    }
}
