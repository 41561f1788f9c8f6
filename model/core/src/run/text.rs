//! Reads values as traces write them.

use std::fmt::Write;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Num, Zero};

use crate::term::{Precision, Sort, Type, Value};

/// The value of `ty` that `text` spells. Bits may be given as signed or as unsigned.
pub fn parse(text: &str, ty: &Type) -> Option<Value> {
    let value = match ty.sort() {
        Sort::Bool => match &*text.to_ascii_lowercase() {
            "true" | "1" => Value::Bool(true),
            "false" | "0" => Value::Bool(false),
            _ => return None,
        },
        Sort::Bits(width) => {
            let number = integer(text)?;
            let value = Value::bits(width, number.clone());
            [value.unsigned(), value.signed()].contains(&Some(number)).then_some(value)?
        }
        Sort::Int => Value::Int(integer(text)?),
        Sort::Real => Value::real(rational(text)?),
        Sort::Float(Precision::Single) => {
            Value::float(Precision::Single, text.parse::<f32>().ok()?.into())
        }
        Sort::Float(Precision::Double) => Value::float(Precision::Double, text.parse().ok()?),
        Sort::Array(element) => {
            let (cells, others) =
                text.strip_prefix('[')?.strip_suffix(']')?.split_once("others: ")?;
            let ty = Type::Any(element.sort());
            let Value::Array(mut array) = Value::filled(element, parse(others, &ty)?) else {
                return None;
            };
            for cell in cells.split_terminator(", ") {
                let (index, value) = cell.split_once(": ")?;
                array.cells.insert_mut(index.parse().ok()?, parse(value, &ty)?);
            }
            Value::Array(array)
        }
    };
    value.is_of(ty).then_some(value)
}

/// A decimal, hexadecimal or binary integer.
pub(crate) fn integer(text: &str) -> Option<BigInt> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text, 10),
    };
    BigInt::from_str_radix(digits, radix).ok()
}

fn rational(text: &str) -> Option<BigRational> {
    if let Some((numerator, denominator)) = text.split_once('/') {
        let denominator = integer(denominator).filter(|it| !it.is_zero())?;
        return Some(BigRational::new(integer(numerator)?, denominator));
    }
    if let Some((digits, exponent)) = text.split_once(['e', 'E']) {
        let exponent: i16 = exponent.parse().ok().filter(|_| !digits.is_empty())?;
        return Some(rational(digits)? * BigRational::from_integer(10.into()).pow(exponent.into()));
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let scale = BigInt::from(10).pow(fraction.len().try_into().ok()?);
    Some(BigRational::new(format!("{whole}{fraction}").parse().ok()?, scale))
}

/// A step on the way into a value.
enum Key<'a> {
    Index(usize),
    Field(&'a str),
}

/// Visits each scalar of a shown value such as `{a: [1, 2], b: true}`, with the way to it, such as
/// `.a[0]`. An array that lists only its exceptions has no fixed parts, and counts as one scalar.
pub fn scalars<'a>(text: &'a str, mut visit: impl FnMut(&str, &'a str)) {
    const MARKS: [char; 6] = ['[', ']', '{', '}', ',', ':'];
    if !text.starts_with(['[', '{']) || is_sparse(text) {
        return visit("", text);
    }
    let (mut way, mut spelling) = (vec![], String::new());
    for token in text.split_inclusive(MARKS) {
        let (word, mark) = (token.trim_end_matches(MARKS).trim(), token.chars().next_back());
        if !word.is_empty() && mark != Some(':') {
            spelling.clear();
            for key in &way {
                _ = match key {
                    Key::Index(index) => write!(spelling, "[{index}]"),
                    Key::Field(name) => write!(spelling, ".{name}"),
                };
            }
            visit(&spelling, word);
        }
        match (mark, way.last_mut()) {
            (Some('['), _) => way.push(Key::Index(0)),
            (Some('{'), _) => way.push(Key::Field("")),
            (Some(':'), Some(key)) => *key = Key::Field(word),
            (Some(','), Some(Key::Index(index))) => *index += 1,
            (Some(']' | '}'), _) => drop(way.pop()),
            _ => {}
        }
    }
}

fn is_sparse(text: &str) -> bool {
    text.split("others: ")
        .skip(1)
        .any(|rest| rest.find([',', '}', ']']).is_some_and(|end| rest[end..].starts_with(']')))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Element;

    #[test]
    fn each_value_is_read_as_it_is_written_and_nothing_wraps() {
        let (byte, real) = (Type::Any(Sort::Bits(8)), Type::Any(Sort::Real));
        for (text, ty) in [
            ("255", &byte),
            ("-7/2", &real),
            ("0.1", &Type::Any(Sort::Float(Precision::Single))),
            ("NaN", &Type::Any(Sort::Float(Precision::Double))),
            ("[3: 1, 9: 2, others: 7]", &Type::Any(Sort::Array(Element::Bits(8)))),
        ] {
            assert_eq!(parse(text, ty).unwrap().to_string(), text);
        }
        assert_eq!(parse("-0.25", &real), parse("-1/4", &real));
        assert_eq!(parse("-1", &byte), parse("0xff", &byte));
        for (text, ty) in [
            ("256", &byte),
            ("-129", &byte),
            ("1/0", &real),
            ("", &real),
            ("4", &Type::between(0, 3)),
        ] {
            assert_eq!(parse(text, ty), None, "{text}");
        }
    }
}
