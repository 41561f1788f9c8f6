//! The texts of a drawing. They are BIP's expressions and statements, in which a name may have an
//! index and may stand for a value that is fixed when the drawing is instantiated.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tenon_core::program::Program;

use super::fault::Fallible;
use super::lower;
use super::read::Parser;
use super::resolve::Library;
use super::tree::{Declaration, Expr, Name, Package, Pattern, Side, Site, Statement};

/// The most values that the indices of one `each` may take.
const MAX_VALUATIONS: usize = 4_000_000;
/// The most names that its valuations may hold, all counted together.
const MAX_NAMES: usize = 16_000_000;

/// Names, each with the literal that it stands for. Later ones hide earlier ones.
pub type Values = Vec<(String, Expr)>;

/// Computes what is fixed before a system runs.
pub struct Evaluator<'a> {
    library: Library<'a>,
    program: std::cell::RefCell<Program>,
}

/// A text, with what is known where it is written.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    /// As the user typed it.
    pub text: &'a str,
    /// The site of its first byte.
    pub first: Site,
    /// The parameters and indices around it.
    pub values: &'a [(String, Expr)],
    /// For the constants.
    pub evaluator: &'a Evaluator<'a>,
}

impl<'a> Evaluator<'a> {
    /// An evaluator that knows the constants of the first of `packages`.
    pub fn new(packages: &'a [Package]) -> Fallible<Self> {
        Ok(Self { library: Library::new(packages)?, program: Program::default().into() })
    }

    /// `value` as a literal: of the type named `ty`, if one is given.
    pub fn literal(&self, value: &Expr, ty: Option<&str>, site: Site) -> Fallible<Expr> {
        if let (Expr::Int(_), None | Some("int")) = (value, ty) {
            return Ok(value.clone());
        }
        lower::literal(&mut self.program.borrow_mut(), &self.library, value, ty, site)
    }

    pub(super) fn integer(&self, value: &Expr, site: Site) -> Fallible<BigInt> {
        match self.literal(value, Some("int"), site)? {
            Expr::Int(number) => Ok(number),
            _ => Err(site.fault("this needs an integer")),
        }
    }
}

/// Reads declarations of constants, and of `extern` types and functions.
pub fn externs(text: &str, first: Site) -> Fallible<Vec<Declaration>> {
    let declarations = Parser::new(text, first).declarations()?;
    let is_extern = |it: &&Declaration| {
        matches!(it, Declaration::Constant(_) | Declaration::DataType(_) | Declaration::Function(_))
    };
    match declarations.iter().find(|it| !is_extern(it)) {
        Some(other) => Err(other.name().fault("is neither a constant nor `extern`")),
        None => Ok(declarations),
    }
}

impl<'a> Text<'a> {
    /// The expression that it is.
    pub fn expression(self) -> Fallible<Expr> {
        self.whole(Parser::expression)
    }

    /// The expression that it is, unless it is blank.
    pub fn optional(self) -> Fallible<Option<Expr>> {
        (!self.text.trim().is_empty()).then(|| self.expression()).transpose()
    }

    /// Its value as a literal: of the type named `ty`, if one is given.
    pub fn literal(self, ty: Option<&str>) -> Fallible<Expr> {
        self.evaluator.literal(&self.expression()?, ty, self.first)
    }

    /// Its value, which must be an integer.
    pub fn integer(self) -> Fallible<BigInt> {
        self.evaluator.integer(&self.expression()?, self.first)
    }

    /// The statements that it is. The last needs no semicolon.
    pub fn statements(self) -> Fallible<Vec<Statement>> {
        self.whole(Parser::statements)
    }

    /// A name such as `fork[3].take`, with its indices computed; `[*]` stays.
    pub fn path(self) -> Fallible<Name> {
        self.whole(Parser::path)
    }

    /// The side of a priority; `None` for `*`.
    pub fn side(self) -> Fallible<Option<Side>> {
        self.whole(Parser::side)
    }

    /// The terms of a `define`.
    pub fn patterns(self) -> Fallible<Vec<Pattern>> {
        self.whole(Parser::patterns)
    }

    /// The values of the indices that `i in 0..N-1, j in 0..i where i != j` declares, each with
    /// those around the text before them. A blank text has one valuation, with no index.
    pub fn valuations(self) -> Fallible<Vec<Values>> {
        let mut all = vec![self.values.to_vec()];
        if self.text.trim().is_empty() {
            return Ok(all);
        }
        let (ranges, filter) = self.around("where").map_or((self, None), |it| (it.0, Some(it.1)));
        let mut room = MAX_NAMES;
        for range in ranges.text.split(',').map(|it| ranges.part(it)) {
            all = range.extend(&all, &mut room)?;
        }
        let mut kept = Vec::with_capacity(all.len());
        for values in all {
            let holds = filter.map(|it| Text { values: &values, ..it }.literal(Some("bool")));
            if !matches!(holds.transpose()?, Some(Expr::Bool(false))) {
                kept.push(values);
            }
        }
        Ok(kept)
    }

    /// Each of `all`, with each value of the index that this text declares. The names that this
    /// makes are taken from `room`.
    fn extend(self, all: &[Values], room: &mut usize) -> Fallible<Vec<Values>> {
        let usage = || self.first.fault("write an index as in `i in 0..N-1`");
        let (index, range) = self.around("in").ok_or_else(usage)?;
        let (low, high) = range.text.split_once("..").ok_or_else(usage)?;
        let (index, mut longer) = (index.whole(Parser::name)?, vec![]);
        for values in all {
            let bound = |text| Text { values, ..range.part(text) }.integer();
            let (low, high) = (bound(low)?, bound(high)?);
            let count = (high + 1u8 - &low).max(BigInt::ZERO).to_usize();
            let count = count.filter(|it| it.saturating_add(longer.len()) <= MAX_VALUATIONS);
            let excess = || index.fault("takes more than the limit of 4,000,000 values");
            let count = count.ok_or_else(excess)?;
            let excess = || index.fault("takes too many values beside so many other names");
            *room = room.checked_sub(count.saturating_mul(values.len() + 1)).ok_or_else(excess)?;
            longer.extend((0..count).map(|offset| {
                [&values[..], &[(index.text.clone(), Expr::Int(&low + offset))]].concat()
            }));
        }
        Ok(longer)
    }

    /// What comes before and after the first use of `word`.
    fn around(self, word: &str) -> Option<(Self, Self)> {
        let mut words = self.text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let start = self.part(words.find(|it| *it == word)?).first.0 - self.first.0;
        Some((self.part(&self.text[..start]), self.part(&self.text[start + word.len()..])))
    }

    /// The text `part`, which is a slice of this one.
    fn part(self, part: &'a str) -> Self {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        Self { text: part, first: Site(self.first.0 + offset), ..self }
    }

    fn whole<T>(self, read: impl FnOnce(&mut Parser<'a>) -> Fallible<T>) -> Fallible<T> {
        let mut parser = Parser::drawn(self);
        let read = read(&mut parser)?;
        parser.expect_end().map(|()| read)
    }
}
