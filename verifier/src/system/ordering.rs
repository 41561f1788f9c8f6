//! An order of variables that keeps decision diagrams small. Each gate is drawn towards those that
//! it is joined to (FORCE, by Aloul, Markov and Sakallah), and inputs that sway most gates come first.

use rustc_hash::FxHashMap;
use tenon_core::term::{Term, Terms};

const ROUNDS: usize = 40;

/// The variables under `roots` and `latches`, which are pairs of a bit and its next value.
pub fn order(terms: &Terms, latches: &[(Term, Term)], roots: &[Term]) -> Vec<Term> {
    let all = roots.iter().copied().chain(latches.iter().flat_map(|it| [it.1, it.0]));
    let gates: Vec<_> =
        terms.post_order(all).into_iter().filter(|&it| terms.value(it).is_none()).collect();
    let index: FxHashMap<_, _> = gates.iter().copied().zip(0..).collect();
    // A net is a gate with all that read it.
    let mut nets: Vec<Vec<usize>> = (0..gates.len()).map(|it| vec![it]).collect();
    for (at, &gate) in gates.iter().enumerate() {
        terms
            .node(gate)
            .operands()
            .iter()
            .filter_map(|it| index.get(it))
            .for_each(|&it| nets[it].push(at));
    }
    latches
        .iter()
        .filter_map(|it| Some((index[&it.0], *index.get(&it.1)?)))
        .for_each(|(bit, next)| nets[next].push(bit));
    let (mut sequence, mut position): (Vec<_>, Vec<_>) =
        (0..gates.len()).map(|it| (it, it as f64)).unzip();
    for _ in 0..ROUNDS {
        let mut pulls = vec![(0.0, 0.0); gates.len()];
        for net in &nets {
            let weight = 1.0 / net.len() as f64;
            let centre = net.iter().map(|&it| position[it]).sum::<f64>() * weight;
            net.iter()
                .for_each(|&it| pulls[it] = (pulls[it].0 + centre * weight, pulls[it].1 + weight));
        }
        sequence.sort_by(|&a, &b| (pulls[a].0 / pulls[a].1).total_cmp(&(pulls[b].0 / pulls[b].1)));
        sequence.iter().enumerate().for_each(|(at, &gate)| position[gate] = at as f64);
    }
    let mut readers = FxHashMap::<_, usize>::default();
    latches
        .iter()
        .flat_map(|it| terms.variables_in([it.1]))
        .for_each(|var| *readers.entry(var).or_default() += 1);
    let mut variables: Vec<_> = sequence
        .into_iter()
        .filter_map(|it| Some((gates[it], terms.variable_of(gates[it])?)))
        .collect();
    let steers = |&(bit, var): &(Term, _)| {
        latches.iter().all(|it| it.0 != bit)
            && readers.get(&var).is_some_and(|&it| 3 * it > latches.len())
    };
    variables.sort_by_key(|it| !steers(it));
    variables.into_iter().map(|it| it.0).collect()
}
