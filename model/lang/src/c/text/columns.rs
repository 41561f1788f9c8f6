//! Recovers the columns that preprocessing loses, by matching each line with what the user wrote.

use super::token::{Class, Token};

/// The largest table that is worth filling for one line.
const MOST_PAIRS: usize = 1 << 16;

/// Gives each token of `output` the column of its twin in `written`, or else of its macro.
pub fn restore(output: &mut [Token], written: &[Token]) {
    let prefix = output.iter().zip(written).take_while(|(a, b)| same(a, b)).count();
    let ends = output[prefix..].iter().rev().zip(written[prefix..].iter().rev());
    let suffix = ends.take_while(|(a, b)| same(a, b)).count();
    let (output_end, written_end) = (output.len() - suffix, written.len() - suffix);
    let middle = common(&output[prefix..output_end], &written[prefix..written_end]);
    let mut pairs = (0..prefix)
        .map(|at| (at, at))
        .chain(middle.into_iter().map(|(a, b)| (a + prefix, b + prefix)))
        .chain((0..suffix).map(|at| (output_end + at, written_end + at)))
        .peekable();
    let (mut next, mut name) = (0, None);
    for (at, token) in output.iter_mut().enumerate() {
        // A word that has no twin is the name of a macro.
        let skipped = &written[next..pairs.peek().map_or(written.len(), |pair| pair.1)];
        name = skipped.iter().find(|it| it.class == Class::Word).or(name);
        let twin = pairs.next_if(|pair| pair.0 == at).map(|pair| pair.1);
        if let Some(source) = twin.map(|it| &written[it]).or(name).or(written.last()) {
            token.column = source.column;
        }
        next = twin.map_or(next, |twin| twin + 1);
    }
}

fn same(a: &Token, b: &Token) -> bool {
    a.text == b.text || (a.class, b.class) == (Class::Comment, Class::Comment)
}

/// The index pairs of a longest common subsequence.
fn common(a: &[Token], b: &[Token]) -> Vec<(usize, usize)> {
    if a.is_empty() || b.is_empty() || a.len() * b.len() > MOST_PAIRS {
        return vec![];
    }
    let mut longest = vec![vec![0_u32; b.len() + 1]; a.len() + 1];
    for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
        let matched = if same(&a[i], &b[j]) { longest[i][j] + 1 } else { 0 };
        longest[i + 1][j + 1] = matched.max(longest[i][j + 1]).max(longest[i + 1][j]);
    }
    let (mut i, mut j, mut pairs) = (a.len(), b.len(), vec![]);
    while i > 0 && j > 0 {
        if same(&a[i - 1], &b[j - 1]) {
            (i, j) = (i - 1, j - 1);
            pairs.push((i, j));
        } else if longest[i - 1][j] >= longest[i][j - 1] {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    pairs.reverse();
    pairs
}
