//! Parts of the words of arrays whose bits do not count down to zero, as in `reg [0:7] m [0:3]`.
//!
//! Yosys writes such a part rightly only if it makes registers of the array. It then reads one
//! rightly only at a constant address.

use rustc_hash::FxHashSet;

use super::assignments;
use super::declarations::Declarations;
use super::lexer::Token;

/// Has Yosys make registers where parts are written. The result is each read of a part.
pub fn restate(tokens: &mut [Token], declarations: &Declarations) -> Vec<Token> {
    let is_odd = |&index: &usize| declarations.shape(&tokens[index].text).has_odd_bits;
    let is_cut = |&index: &usize| declarations.part_of_word(tokens, index).is_some();
    let targets = assignments::targets(tokens);
    let (writes, reads): (Vec<_>, Vec<_>) =
        (0..tokens.len()).filter(is_odd).filter(is_cut).partition(|it| targets.contains(it));
    let written: FxHashSet<_> = writes.iter().map(|&it| &tokens[it].text).collect();
    let places = (0..tokens.len()).filter(|&it| written.contains(&tokens[it].text));
    for start in places.filter_map(|it| declarations.start_of(it)).collect::<FxHashSet<_>>() {
        tokens[start].precede("(* mem2reg *)");
    }
    reads.iter().map(|&it| tokens[it].clone()).collect()
}
