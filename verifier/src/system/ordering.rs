//! An order of variables that keeps decision diagrams small. Variables that sway the same
//! function draw each other close, and inputs that sway most functions come first.

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Term, Terms};

const PASSES: usize = 6;
/// How many words of random values are tried.
const WORDS: usize = 16;

/// The variables under `roots` and `latches`, which are pairs of a bit and its next value.
pub fn order(terms: &Terms, latches: &[(Term, Term)], roots: &[Term]) -> Vec<Term> {
    let gates =
        terms.post_order(roots.iter().copied().chain(latches.iter().flat_map(|it| [it.1, it.0])));
    let mut variables: Vec<_> =
        gates.iter().copied().filter(|&it| terms.variable_of(it).is_some()).collect();
    variables.sort_by_key(|&bit| latches.iter().position(|it| it.0 == bit));
    let count = variables.len();
    let conjuncts = roots.iter().flat_map(|&it| terms.flatten(Op::And, it)).map(|it| (it, it));
    let functions: Vec<_> = latches.iter().copied().chain(conjuncts).collect();
    let influences = influences(terms, &gates, &variables, &functions);
    let (mut pulls, mut readers) = (vec![vec![0.0; count]; count], vec![0; count]);
    for (&(bit, next), mut weights) in functions.iter().zip(influences) {
        weights.iter().zip(&mut readers).for_each(|it| *it.1 += usize::from(*it.0 > 0.0));
        weights
            .iter_mut()
            .zip(&variables)
            .filter(|it| *it.1 == bit && bit != next)
            .for_each(|it| *it.0 = 1.0);
        let total = weights.iter().sum::<f32>();
        let weights: Vec<_> = weights.into_iter().enumerate().filter(|it| it.1 > 0.0).collect();
        weights
            .iter()
            .for_each(|a| weights.iter().for_each(|b| pulls[a.0][b.0] += a.1 * b.1 / total));
    }
    let is_input = |at: usize| latches.iter().all(|it| it.0 != variables[at]);
    let (steering, mut rest): (Vec<_>, Vec<_>) =
        (0..count).partition(|&it| is_input(it) && 3 * readers[it] > latches.len());
    rest.clone()
        .into_iter()
        .filter(|&it| is_input(it))
        .for_each(|it| move_to_best(&mut rest, it, &pulls));
    for _ in 0..PASSES {
        rest.clone().into_iter().for_each(|it| move_to_best(&mut rest, it, &pulls));
    }
    steering.into_iter().chain(rest).map(|it| variables[it]).collect()
}

/// For each of `functions` and each of `variables`, a measure of how often a change of the one changes the other.
fn influences(
    terms: &Terms,
    gates: &[Term],
    variables: &[Term],
    functions: &[(Term, Term)],
) -> Vec<Vec<f32>> {
    let index: FxHashMap<_, _> = gates.iter().copied().zip(0..).collect();
    let operands: Vec<Vec<usize>> = gates
        .iter()
        .map(|&it| terms.node(it).operands().iter().map(|it| index[it]).collect())
        .collect();
    let simulate = |flipped: Option<Term>| {
        let (mut values, mut random) =
            (Vec::<[u64; WORDS]>::with_capacity(gates.len()), fastrand::Rng::with_seed(0));
        for (&gate, operands) in gates.iter().zip(&operands) {
            let mask = if Some(gate) == flipped || gate == Term::TRUE { u64::MAX } else { 0 };
            let operand = |at: usize| values[operands[at]];
            let pairwise = |join: fn(u64, u64) -> u64| {
                std::array::from_fn(|it| join(operand(0)[it], operand(1)[it]))
            };
            let value = match terms.node(gate).op {
                Op::Var(_) => std::array::from_fn(|_| random.u64(..) ^ mask),
                Op::Not => operand(0).map(|it| !it),
                Op::And => pairwise(|a, b| a & b),
                Op::Or => pairwise(|a, b| a | b),
                Op::Xor => pairwise(|a, b| a ^ b),
                Op::Eq => pairwise(|a, b| !(a ^ b)),
                Op::Ite => std::array::from_fn(|it| {
                    (operand(0)[it] & operand(1)[it]) | (!operand(0)[it] & operand(2)[it])
                }),
                _ => [mask; WORDS],
            };
            values.push(value);
        }
        functions.iter().map(|it| values[index[&it.1]]).collect::<Vec<_>>()
    };
    let (plain, mut influences) = (simulate(None), vec![vec![]; functions.len()]);
    for &variable in variables {
        for ((own, plain), changed) in
            influences.iter_mut().zip(&plain).zip(simulate(Some(variable)))
        {
            let changes: u32 = plain.iter().zip(changed).map(|it| (it.0 ^ it.1).count_ones()).sum();
            own.push((changes as f32 / (64 * WORDS) as f32).sqrt());
        }
    }
    influences
}

/// Moves `moved` to where the sum of all pulls times their distances is least.
fn move_to_best(sequence: &mut Vec<usize>, moved: usize, pulls: &[Vec<f32>]) {
    let from = sequence.iter().position(|&it| it == moved).unwrap_or_default();
    sequence.remove(from);
    // From the first position, it passes the others one by one.
    let mut ahead: f32 = sequence.iter().map(|&it| pulls[moved][it]).sum();
    let (mut behind, mut costs) = (0.0, vec![0.0]);
    for (at, &passed) in sequence.iter().enumerate() {
        let pull = |others: &[usize]| others.iter().map(|&it| pulls[passed][it]).sum::<f32>();
        ahead -= pulls[moved][passed];
        costs.push(costs[at] + behind - ahead + pull(&sequence[at + 1..]) - pull(&sequence[..at]));
        behind += pulls[moved][passed];
    }
    let best = (0..costs.len())
        .fold(from, |best, it| if costs[it] < costs[best] - 1e-6 { it } else { best });
    sequence.insert(best, moved);
}
