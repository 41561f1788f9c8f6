//! Removes arrays: a read is pushed through writes and choices, and the reads of an arbitrary array
//! become variables that agree wherever their indices do.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value, Var, evaluate};

use super::Assignment;
use super::rewrite::{bottom_up, rebuild};

/// The reads that have been resolved.
#[derive(Default)]
pub struct Reads {
    scalars: FxHashMap<Term, Term>,
    resolved: FxHashMap<(Term, Term), Term>,
    /// For each arbitrary array, its indices with the elements there, earliest first.
    cells: FxHashMap<Var, Vec<(Term, Term)>>,
}

impl Reads {
    /// `formula` without arrays.
    pub fn eliminate(&mut self, terms: &mut Terms, formula: Term) -> Term {
        let mut scalars = std::mem::take(&mut self.scalars);
        let Ok(scalar) = bottom_up(terms, formula, &mut scalars, |terms, term, operands| {
            Ok::<_, Infallible>(match terms.node(term).op {
                Op::Select => self.read(terms, operands[0], operands[1]),
                _ => rebuild(terms, term, operands),
            })
        });
        self.scalars = scalars;
        scalar
    }

    /// The indices and elements of `array` that have been read.
    pub fn cells_of(&self, array: Var) -> impl Iterator<Item = Term> {
        self.cells.get(&array).into_iter().flatten().flat_map(|&cell| <[Term; 2]>::from(cell))
    }

    /// A value for `array` that has the reads which `model` gives.
    pub fn array(&self, terms: &Terms, array: Var, model: &Assignment) -> Value {
        let mut value = model.evaluator(terms);
        let store = |array, &(index, element): &(Term, Term)| {
            evaluate(Op::Store, &[&array, &value(index), &value(element)])
        };
        self.cells
            .get(&array)
            .into_iter()
            .flatten()
            .fold(Value::simplest(&terms.variable(array).ty), store)
    }

    /// Adds to `model` the arrays whose reads it gives.
    pub fn rebuild_arrays(&self, terms: &Terms, model: &mut Assignment) {
        let arrays = self.cells.keys().map(|&var| (var, self.array(terms, var, model)));
        model.0.extend(arrays.collect::<Vec<_>>());
    }

    fn read(&mut self, terms: &mut Terms, array: Term, index: Term) -> Term {
        let mut pending = vec![array];
        while let Some(&top) = pending.last() {
            match self.step(terms, top, index) {
                Ok(element) => {
                    self.resolved.insert((top, index), element);
                    pending.pop();
                }
                Err(older) => pending.push(older),
            }
        }
        self.resolved[&(array, index)]
    }

    /// The element of `array` at `index`, or an array that must be read first.
    fn step(&mut self, terms: &mut Terms, array: Term, index: Term) -> Result<Term, Term> {
        let known = |array| self.resolved.get(&(array, index)).copied().ok_or(array);
        if let Ok(element) = known(array) {
            return Ok(element);
        }
        let direct = terms.select(array, index);
        let read = terms.node(direct);
        if read.op != Op::Select {
            return Ok(direct);
        }
        let node = terms.node(read.operands()[0]);
        Ok(match (node.op, node.operands(), node.sort) {
            _ if read.operands()[0] != array => known(read.operands()[0])?,
            (Op::Store, &[older, written, element], _) => {
                let (same, before) = (terms.equal(written, index), known(older)?);
                terms.ite(same, element, before)
            }
            (Op::Ite, &[condition, a, b], _) => terms.ite(condition, known(a)?, known(b)?),
            (Op::Var(var), _, Sort::Array(held)) => {
                self.read_arbitrary(terms, var, held.sort(), index)
            }
            _ => direct,
        })
    }

    fn read_arbitrary(&mut self, terms: &mut Terms, array: Var, sort: Sort, index: Term) -> Term {
        let cells = self.cells.entry(array).or_default();
        let mut element = terms.fresh("element", Type::Any(sort));
        for &(other, earlier) in cells.iter() {
            if terms.value(other).and(terms.value(index)).is_none() {
                let same = terms.equal(other, index);
                element = terms.ite(same, earlier, element);
            }
        }
        cells.push((index, element));
        element
    }
}
