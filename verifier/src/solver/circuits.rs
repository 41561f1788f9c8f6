//! Arithmetic on words of Boolean terms, lowest bit first.

use tenon_core::term::{Op, Term, Terms};

/// `op` on each pair of bits.
pub fn bitwise(terms: &mut Terms, op: Op, a: &[Term], b: &[Term]) -> Vec<Term> {
    a.iter().zip(b).map(|(&a, &b)| terms.apply(op, &[a, b])).collect()
}

/// Each bit negated.
pub fn inverted(terms: &mut Terms, a: &[Term]) -> Vec<Term> {
    a.iter().map(|&bit| terms.not(bit)).collect()
}

/// `a` where `test` holds, and elsewhere `b`.
pub fn choice(terms: &mut Terms, test: Term, a: &[Term], b: &[Term]) -> Vec<Term> {
    a.iter().zip(b).map(|(&a, &b)| terms.ite(test, a, b)).collect()
}

/// The sum, and the carry out of it.
pub fn add(terms: &mut Terms, a: &[Term], b: &[Term], mut carry: Term) -> (Vec<Term>, Term) {
    let column = |(&a, &b): (&Term, &Term)| {
        let same = terms.equal(a, b);
        let digit = terms.equal(same, carry);
        carry = match (a, b) {
            (Term::FALSE, other) | (other, Term::FALSE) => terms.and(other, carry),
            (Term::TRUE, other) | (other, Term::TRUE) => terms.or(other, carry),
            _ => terms.ite(same, a.min(b), carry),
        };
        digit
    };
    (a.iter().zip(b).map(column).collect(), carry)
}

/// The difference, and whether `a` is at least `b`.
pub fn subtract(terms: &mut Terms, a: &[Term], b: &[Term]) -> (Vec<Term>, Term) {
    let b = inverted(terms, b);
    add(terms, a, &b, Term::TRUE)
}

/// The two's complement of `a` where `test` holds, and elsewhere `a`.
pub fn negated_if(terms: &mut Terms, test: Term, a: &[Term]) -> Vec<Term> {
    let flipped = bitwise(terms, Op::Xor, a, &vec![test; a.len()]);
    add(terms, &flipped, &vec![Term::FALSE; a.len()], test).0
}

/// Whether `a` is below `b`; if they are equal, `tie`.
pub fn less(terms: &mut Terms, a: &[Term], b: &[Term], signed: bool, tie: Term) -> Term {
    (0..a.len()).fold(tie, |lower, at| {
        let (low, high) = if signed && at + 1 == a.len() { (b[at], a[at]) } else { (a[at], b[at]) };
        let clear = terms.not(low);
        let (either, both) = (terms.or(clear, high), terms.and(clear, high));
        let kept = terms.and(either, lower);
        terms.or(both, kept)
    })
}

/// The low half of the product.
pub fn multiply(terms: &mut Terms, a: &[Term], b: &[Term]) -> Vec<Term> {
    let ones = |word: &[Term]| word.iter().filter(|&&bit| bit == Term::TRUE).count();
    if 2 * ones(b) > b.len() + 2 && b.iter().all(|&bit| terms.value(bit).is_some()) {
        let opposite = negated_if(terms, Term::TRUE, b);
        let product = multiply(terms, a, &opposite);
        return negated_if(terms, Term::TRUE, &product);
    }
    let mut product = vec![Term::FALSE; a.len()];
    for (shift, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != Term::FALSE) {
        let row = bitwise(terms, Op::And, a, &vec![bit; a.len() - shift]);
        let (sum, _) = add(terms, &product[shift..], &row, Term::FALSE);
        product[shift..].copy_from_slice(&sum);
    }
    product
}

/// The unsigned quotient and remainder, by long division.
pub fn divide(terms: &mut Terms, a: &[Term], b: &[Term]) -> (Vec<Term>, Vec<Term>) {
    // A remainder is below a divisor that is not zero, so it needs no more bits.
    let widest = match b.contains(&Term::TRUE) {
        true => b.iter().rposition(|&bit| bit != Term::FALSE).map_or(0, |top| top + 1),
        false => b.len(),
    };
    let (mut quotient, mut remainder) = (vec![Term::FALSE; a.len()], vec![]);
    for at in (0..a.len()).rev() {
        remainder.insert(0, a[at]);
        let (low, high) = b.split_at(remainder.len());
        let (difference, enough) = subtract(terms, &remainder, low);
        let high = inverted(terms, high);
        quotient[at] = terms.all(high.into_iter().rev().chain([enough]));
        remainder = choice(terms, quotient[at], &difference, &remainder);
        remainder.truncate(widest);
    }
    remainder.resize(a.len(), Term::FALSE);
    (quotient, remainder)
}

/// `a` moved down by `distance` places, with `fill` coming in.
pub fn shift_down(terms: &mut Terms, a: &[Term], distance: &[Term], fill: Term) -> Vec<Term> {
    let mut word = a.to_vec();
    let (near, far) = distance.split_at(distance.len().min(a.len().ilog2() as usize + 1));
    for (power, &bit) in near.iter().enumerate() {
        let from = |at: usize| word.get(at + (1 << power)).copied().unwrap_or(fill);
        word = choice(terms, bit, &(0..a.len()).map(from).collect::<Vec<_>>(), &word);
    }
    let beyond = terms.any(far.iter().copied());
    choice(terms, beyond, &vec![fill; a.len()], &word)
}
