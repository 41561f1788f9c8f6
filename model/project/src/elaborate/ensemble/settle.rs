//! Puts the statements that give signals their values in an order in which each reads only what is set.

use rustc_hash::FxHashMap;
use tenon_core::program::Statement;
use tenon_core::term::{Terms, Var};

use crate::elaborate::order::dependency_order;

/// `statements` in order. A signal that depends on itself is guessed first, and `is_settled` then
/// says whether all guesses were right; the second result names one such signal.
pub fn in_order(
    terms: &mut Terms,
    statements: Vec<Statement>,
    is_settled: Var,
) -> (Vec<Statement>, Option<Var>) {
    let single = statements.into_iter().flat_map(|it| match it {
        Statement::Assign(all) => all.into_iter().map(|it| Statement::Assign(vec![it])).collect(),
        other => vec![other],
    });
    let statements: Vec<_> = single.collect();
    let sets = |statement: &Statement| match statement {
        Statement::Assign(only) => Some(only[0].0),
        Statement::Havoc(var) => Some(*var),
        _ => None,
    };
    let setters: FxHashMap<_, _> =
        statements.iter().enumerate().filter_map(|(at, it)| Some((sets(it)?, at))).collect();
    let reads = |statement: &Statement| match statement {
        Statement::Assign(only) => {
            terms.variables_in([only[0].1]).iter().map(|it| setters.get(it).copied()).collect()
        }
        _ => vec![],
    };
    let edges: Vec<Vec<_>> = statements.iter().map(reads).collect();
    let order = dependency_order(&edges, 0..statements.len());
    let guessed: indexmap::IndexSet<_> =
        order.cycles.iter().filter_map(|&(node, edge)| edges[node][edge]).collect();
    let mut ordered: Vec<_> =
        guessed.iter().filter_map(|&it| sets(&statements[it])).map(Statement::Havoc).collect();
    let mut is_right = vec![];
    for at in order.nodes {
        match &statements[at] {
            Statement::Assign(only) if guessed.contains(&at) => {
                let guess = terms.var(only[0].0);
                is_right.push(terms.equal(guess, only[0].1));
            }
            other => ordered.push(other.clone()),
        }
    }
    if !is_right.is_empty() {
        ordered.push(Statement::Assign(vec![(is_settled, terms.all(is_right))]));
    }
    (ordered, guessed.first().and_then(|&it| sets(&statements[it])))
}
