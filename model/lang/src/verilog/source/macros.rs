//! Text macros: their definitions, and the tokens that a use stands for.

use super::lexer::{Kind, Token, find_outside, nesting, parenthesised, spell, text_at};

/// What follows the name in a `define`.
pub struct Macro {
    /// The names and default values of its parameters, if it has a list of them.
    parameters: Option<Vec<(Token, Option<Vec<Token>>)>>,
    body: Vec<Token>,
}

impl Macro {
    /// The macro that the rest of a line defines.
    pub fn new(line: &[Token]) -> Self {
        let Some(list) = parenthesised(line, 0).filter(|_| !line[0].spaced) else {
            return Self { parameters: None, body: line.to_vec() };
        };
        let parameter = |tokens: &[Token]| {
            let default = (text_at(tokens, 1) == "=").then(|| tokens[2..].to_vec());
            Some((tokens.first()?.clone(), default))
        };
        let body = line[list.end + 1..].to_vec();
        let parameters = split_at_commas(&line[list]).into_iter().filter_map(parameter).collect();
        Self { parameters: Some(parameters), body }
    }

    /// The tokens for `usage`. Its arguments are taken from the end of `pending`.
    pub fn expand(&self, usage: &Token, pending: &mut Vec<Token>) -> Result<Vec<Token>, String> {
        let parameters = self.parameters.as_deref().unwrap_or_default();
        let given = match self.parameters {
            Some(_) => arguments(pending).ok_or("needs its arguments in parentheses")?,
            None => vec![],
        };
        let given = split_at_commas(&given);
        if given.len() > parameters.len().max(1) {
            return Err("has too many arguments".into());
        }
        let mut values = vec![];
        for (index, (name, default)) in parameters.iter().enumerate() {
            values.push(match (given.get(index), default) {
                (None | Some([]), Some(default)) => &default[..],
                (Some(argument), _) => argument,
                (None, None) => return Err(format!("needs an argument for `{}`", name.text)),
            });
        }
        let (mut result, mut quoted) = (Vec::<Token>::new(), None);
        for (index, token) in self.body.iter().enumerate() {
            let start = result.len();
            match (&*token.text, parameters.iter().position(|it| it.0.text == token.text)) {
                ("``", _) => {}
                ("`\"", _) => match quoted.take() {
                    None => quoted = Some(start),
                    Some(start) => {
                        let text = format!("\"{}\"", spell(&result.split_off(start))).into();
                        result.push(Token { kind: Kind::Text, text, ..usage.clone() });
                    }
                },
                (_, Some(parameter)) => result.extend_from_slice(values[parameter]),
                _ => result.push(Token { at: usage.at.clone(), ..token.clone() }),
            }
            if let Some(first) = result.get_mut(start) {
                first.spaced = if index == 0 { usage.spaced } else { token.spaced };
            }
        }
        Ok(result)
    }
}

fn arguments(pending: &mut Vec<Token>) -> Option<Vec<Token>> {
    let popped = std::iter::from_fn(|| pending.pop());
    let mut tokens = popped.filter(|it| !matches!(it.kind, Kind::Newline | Kind::Comment));
    tokens.next().filter(|it| &*it.text == "(")?;
    let (mut inside, mut depth) = (vec![], 0);
    loop {
        let token = tokens.next()?;
        depth += nesting(&token.text);
        if depth < 0 {
            return Some(inside);
        }
        inside.push(token);
    }
}

fn split_at_commas(mut tokens: &[Token]) -> Vec<&[Token]> {
    let mut parts = vec![];
    while let Some(comma) = find_outside(tokens, &[","]) {
        parts.push(&tokens[..comma]);
        tokens = &tokens[comma + 1..];
    }
    parts.push(tokens);
    parts
}
