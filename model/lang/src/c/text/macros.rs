//! Expands macros where the preprocessor does not: in annotations, and to find constants.

use indexmap::IndexMap;
use tenon_core::source::MAX_NESTING;

use super::token::{Class, Token, closing, nesting, tokens};
use crate::syntax::with_stack;

/// How many tokens one expansion may handle.
const FUEL: usize = 1 << 21;

struct Macro<'a> {
    /// All that follows the name.
    definition: &'a str,
    by_user: bool,
}

/// The macros that are defined at some point of a file.
#[derive(Default)]
pub struct Macros<'a> {
    defined: IndexMap<&'a str, Option<Macro<'a>>>,
}

impl<'a> Macros<'a> {
    /// Takes in what follows `#define`.
    pub fn define(&mut self, line: &'a str, by_user: bool) {
        let (name, definition) = line.split_at(line.find([' ', '(']).unwrap_or(line.len()));
        self.defined.insert(name, Some(Macro { definition, by_user }));
    }

    pub fn undefine(&mut self, name: &'a str) {
        self.defined.insert(name, None);
    }

    /// The user's macros without parameters, each with what it expands to.
    pub fn plain(&self) -> Vec<(String, String)> {
        let expand = |(name, found): (&&'a str, &Option<Macro>)| {
            found.as_ref().filter(|it| it.by_user && !it.definition.starts_with('('))?;
            let expanded = self.expand(&tokens(name)).ok()?;
            let spelling =
                expanded.iter().flat_map(|it| [if it.spaced { " " } else { "" }, it.text]);
            Some(((*name).to_owned(), spelling.collect()))
        };
        self.defined.iter().filter_map(expand).collect()
    }

    /// `input` with its macros replaced. New tokens get the position of the macro's name.
    pub fn expand(&self, input: &[Token<'a>]) -> Result<Vec<Token<'a>>, String> {
        self.expand_within(input, &mut vec![], 0, &mut { FUEL })
    }

    fn expand_within(
        &self,
        input: &[Token<'a>],
        active: &mut Vec<&'a str>,
        depth: usize,
        fuel: &mut usize,
    ) -> Result<Vec<Token<'a>>, String> {
        *fuel = (fuel.checked_sub(input.len()).filter(|_| depth <= MAX_NESTING))
            .ok_or("its macros expand too far")?;
        let (mut output, mut at, mut after_macro) = (vec![], 0, false);
        while let Some(&name) = input.get(at) {
            at += 1;
            let found = self.defined.get(name.text).and_then(Option::as_ref);
            let called = input.get(at).is_some_and(|it| it.text == "(");
            let usable = |it: &&Macro| called || !it.definition.starts_with('(');
            let Some(found) = found.filter(usable).filter(|_| !active.contains(&name.text)) else {
                output.push(Token { spaced: name.spaced || after_macro, ..name });
                after_macro = false;
                continue;
            };
            let mut body = tokens(found.definition);
            if body.iter().any(|it| it.text.starts_with('#') || it.text == "...") {
                return Err(format!("`{}` uses `#` or `...`, which is not supported", name.text));
            }
            body.iter_mut().for_each(|it| (it.line, it.column) = (name.line, name.column));
            if found.definition.starts_with('(') {
                let unclosed = || format!("the arguments of `{}` are not closed", name.text);
                let end = closing(input, at).ok_or_else(unclosed)?;
                let arguments = split(&input[at + 1..end])
                    .map(|argument| {
                        with_stack(|| self.expand_within(argument, active, depth + 1, fuel))
                    })
                    .collect::<Result<Vec<_>, _>>()?;
                body = substitute(&body, &arguments)
                    .ok_or_else(|| format!("`{}` takes other arguments", name.text))?;
                at = end + 1;
            }
            active.push(name.text);
            let mut expanded = with_stack(|| self.expand_within(&body, active, depth + 1, fuel))?;
            active.pop();
            expanded.iter_mut().take(1).for_each(|first| first.spaced = true);
            output.extend(expanded);
            after_macro = true;
        }
        Ok(output)
    }
}

fn split<'t, 'a>(arguments: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    arguments.split(move |token| {
        depth += nesting(token.text);
        depth == 0 && token.text == ","
    })
}

/// `definition` starts with its list of parameters.
fn substitute<'a>(
    definition: &[Token<'a>],
    arguments: &[Vec<Token<'a>>],
) -> Option<Vec<Token<'a>>> {
    let (list, body) = definition.split_at(closing(definition, 0)? + 1);
    let parameters: Vec<_> = list.iter().filter(|it| it.class == Class::Word).collect();
    if parameters.len().max(1) != arguments.len() {
        return None;
    }
    let (mut result, mut after_argument) = (vec![], false);
    for token in body {
        let start = result.len();
        let parameter = parameters.iter().position(|it| it.text == token.text);
        result.extend(parameter.map_or(std::slice::from_ref(token), |index| &arguments[index]));
        if let Some(Token { spaced, .. }) = result.get_mut(start) {
            *spaced |= after_argument || parameter.is_some();
        }
        after_argument = parameter.is_some();
    }
    Some(result)
}
