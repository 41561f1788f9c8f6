//! The values of numbers and characters, as C writes them.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::Expr;

const MAX_LENGTH: usize = 2000;
const MAX_EXPONENT: u32 = 5000;

/// The value of a number token, if it is well formed.
pub(crate) fn number(text: &str) -> Option<Expr> {
    let text = Some(text).filter(|text| text.len() <= MAX_LENGTH)?.to_ascii_lowercase();
    let (radix, marker, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, 'p', digits),
        Some(("0b", digits)) => (2, 'p', digits),
        _ => (10, 'e', text.as_str()),
    };
    if !digits.contains(['.', marker]) {
        let digits = digits.trim_end_matches(['u', 'l']);
        let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
        return BigInt::parse_bytes(digits.as_bytes(), radix).map(Expr::Integer);
    }
    let single = digits.ends_with('f');
    let digits = digits.strip_suffix(['f', 'l']).unwrap_or(digits);
    let (mantissa, exponent) = digits.split_once(marker).unwrap_or((digits, "0"));
    let exponent = exponent.parse::<i32>().ok().filter(|it| it.unsigned_abs() <= MAX_EXPONENT)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let numerator = BigInt::parse_bytes(format!("{whole}{fraction}").as_bytes(), radix)?;
    let denominator = BigInt::from(radix).pow(fraction.replace('_', "").len() as u32);
    let scale = BigRational::from(BigInt::from(if radix == 10 { 10 } else { 2 })).pow(exponent);
    Some(Expr::Decimal { value: BigRational::new(numerator, denominator) * scale, single })
}

/// The value of a character token, if it is one ASCII character.
pub(super) fn character(text: &str) -> Option<Expr> {
    let inner = &text[1..text.len() - 1];
    let code = match inner.as_bytes() {
        [plain] | [b'\\', plain @ (b'\\' | b'\'' | b'"' | b'?')] => *plain,
        [b'\\', b'x', ..] => u8::from_str_radix(&inner[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inner[1..], 8).ok()?,
        [b'\\', letter] => 7 + b"abtnvfr".iter().position(|it| it == letter)? as u8,
        _ => return None,
    };
    code.is_ascii().then(|| Expr::Integer(code.into()))
}
