//! The terms that nets stand for. A signal of one bit is a Boolean, and a wider one a bit-vector.

use num_bigint::BigUint;
use tenon_core::program::Data;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Var};

use crate::verilog::netlist::{Bit, Driver, Netlist};

pub struct Signals<'a> {
    pub terms: &'a mut Terms,
    pub netlist: &'a Netlist,
    /// The variables that take any value in each step.
    pub free: Vec<Var>,
    /// For each net that has a value: a term, and which of its bits.
    values: Vec<Option<(Term, u32)>>,
}

/// The sort of a signal.
pub fn sort(width: usize) -> Sort {
    if width == 1 { Sort::Bool } else { Sort::Bits(width as u32) }
}

impl<'a> Signals<'a> {
    pub fn new(terms: &'a mut Terms, netlist: &'a Netlist) -> Self {
        Self { terms, netlist, free: vec![], values: vec![None; netlist.drivers.len()] }
    }

    /// A new variable that takes any value in each step.
    pub fn arbitrary(&mut self, name: &str, sort: Sort) -> Term {
        let var = self.terms.declare(name, Type::Any(sort));
        self.free.push(var);
        self.terms.var(var)
    }

    /// Gives `value` to `signal`. A Boolean goes to each of its bits.
    pub fn define(&mut self, signal: &[Bit], mut value: Term) {
        if self.terms.sort(value) == Sort::Bits(1) {
            value = self.bit_of(value, 0);
        }
        let is_bool = self.terms.sort(value) == Sort::Bool;
        for (index, &bit) in signal.iter().enumerate() {
            if let Bit::Net(net) = bit
                && matches!(self.netlist.drivers[net], Driver::Cell(_))
            {
                self.values[net] = Some((value, if is_bool { 0 } else { index as u32 }));
            }
        }
    }

    /// Gives any value to the bits of `signal` that have none yet.
    pub fn leave_open(&mut self, signal: &[Bit], name: &str) {
        let sources = signal.iter().map(|&bit| self.netlist.source(bit));
        let open: Vec<_> =
            sources.filter_map(Bit::net).filter(|&it| self.values[it].is_none()).collect();
        if !open.is_empty() {
            let value = self.arbitrary(name, sort(open.len()));
            open.iter().zip(0..).for_each(|(&net, index)| self.values[net] = Some((value, index)));
        }
    }

    /// The value of `signal`, as a Boolean if it has one bit.
    pub fn value(&mut self, signal: &[Bit]) -> Term {
        match *signal {
            [bit] => self.truth(bit),
            _ => self.word(signal),
        }
    }

    /// Whether `bit` is one.
    pub fn truth(&mut self, bit: Bit) -> Term {
        let (term, index) = self.pieces(&[bit])[0];
        self.bit_of(term, index)
    }

    /// `signal` as a bit-vector; an empty one is zero.
    pub fn word(&mut self, signal: &[Bit]) -> Term {
        let pieces = self.pieces(signal);
        let is_known = |term| term == Term::TRUE || term == Term::FALSE;
        let adjacent = |a: &(Term, u32), b: &(Term, u32)| {
            (a.0, a.1 + 1) == *b || (is_known(a.0) && is_known(b.0))
        };
        let mut word = None;
        for run in pieces.chunk_by(adjacent) {
            let ((term, low), width) = (run[0], run.len() as u32);
            let part = if is_known(term) {
                let mut number = BigUint::ZERO;
                run.iter()
                    .zip(0..)
                    .for_each(|(piece, index)| number.set_bit(index, piece.0 == Term::TRUE));
                self.terms.bits(width, number)
            } else {
                let whole = self.as_bits(term);
                self.terms.apply(Op::Extract { high: low + width - 1, low }, &[whole])
            };
            word = Some(word.map_or(part, |below| self.join(part, below)));
        }
        word.unwrap_or_else(|| self.terms.bits(1, 0))
    }

    /// The value with these bits, and any bits where there are none.
    pub fn partly_known(&mut self, bits: &[Option<Bit>]) -> Term {
        let mut word = None;
        for run in bits.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let part = match run.iter().copied().collect::<Option<Vec<_>>>() {
                Some(known) => self.word(&known),
                None => self.arbitrary("x", Sort::Bits(run.len() as u32)),
            };
            word = Some(word.map_or(part, |below| self.join(part, below)));
        }
        let word = word.unwrap_or(Term::FALSE);
        if bits.len() == 1 { self.bit_of(word, 0) } else { word }
    }

    /// `signal` cut or widened to `width`.
    pub fn resized(&mut self, signal: &[Bit], width: usize, signed: bool) -> Term {
        let word = self.word(&signal[..signal.len().min(width)]);
        self.terms.resize(word, width as u32, signed)
    }

    /// Whether any bit of `signal` is one.
    pub fn any(&mut self, signal: &[Bit]) -> Term {
        let zero = vec![Bit::Known(false); signal.len()];
        let is_zero = self.equal(signal, &zero);
        self.terms.not(is_zero)
    }

    /// Whether two signals of one width are equal. Constant high bits, which Verilog adds to most
    /// operands, are compared at once.
    pub fn equal(&mut self, mut a: &[Bit], mut b: &[Bit]) -> Term {
        while let ([rest_a @ .., top_a], [rest_b @ .., top_b]) = (a, b) {
            match (self.netlist.source(*top_a), self.netlist.source(*top_b)) {
                (x, y) if x == y => (a, b) = (rest_a, rest_b),
                (Bit::Known(_), Bit::Known(_)) => return Term::FALSE,
                _ => break,
            }
        }
        let (a, b) = (self.value(a), self.value(b));
        self.terms.equal(a, b)
    }

    /// Whether all bits of `signal` are one and the same.
    pub fn is_uniform(&mut self, signal: &[Bit]) -> bool {
        self.pieces(signal).windows(2).all(|pair| pair[0] == pair[1])
    }

    /// `term` as a bit-vector.
    pub fn as_bits(&mut self, term: Term) -> Term {
        if self.terms.sort(term) != Sort::Bool {
            return term;
        }
        let (one, zero) = (self.terms.bits(1, 1), self.terms.bits(1, 0));
        self.terms.ite(term, one, zero)
    }

    /// `term` as the user reads it.
    pub fn shown(&mut self, term: Term, signed: bool) -> Data {
        Data::Scalar(match self.terms.sort(term) {
            Sort::Bits(_) => self.terms.to_int(term, signed),
            _ => term,
        })
    }

    fn join(&mut self, high: Term, low: Term) -> Term {
        match (self.terms.sort(high), self.terms.sort(low)) {
            (Sort::Bits(above), Sort::Bits(below)) if high == self.terms.bits(above, 0) => {
                self.terms.resize(low, above + below, false)
            }
            _ => self.terms.apply(Op::Concat, &[high, low]),
        }
    }

    /// Whether bit `index` of `term` is one.
    pub fn bit_of(&mut self, term: Term, index: u32) -> Term {
        if self.terms.sort(term) == Sort::Bool {
            return term;
        }
        let bit = self.terms.apply(Op::Extract { high: index, low: index }, &[term]);
        let one = self.terms.bits(1, 1);
        self.terms.equal(bit, one)
    }

    fn pieces(&mut self, signal: &[Bit]) -> Vec<(Term, u32)> {
        self.leave_open(signal, "x");
        let piece = |&bit: &Bit| match self.netlist.source(bit) {
            Bit::Known(level) => Some((self.terms.bool(level), 0)),
            Bit::Net(net) => self.values[net],
        };
        signal.iter().filter_map(piece).collect()
    }
}
