//! A small system of bits as decision diagrams: sets of states, and their images under a step.

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Value, Var};

use super::Machine;
use super::ordering::order;
use crate::solver::{Assignment, Bdd, Blaster, Diagrams, Work};

/// Beyond this many bits of state and input, diagrams are not worth a try.
const MOST_BITS: usize = 200;
const MOST_TERMS: usize = 20_000;
/// Parts of the step are joined while they stay below this many nodes.
const CLUSTER: usize = 1500;

/// Some latches of a system, with all that sways them.
pub struct Sets {
    /// The diagrams. Each bit has an even level, and a latch's next value the one below it.
    pub diagrams: Diagrams,
    /// The first state.
    pub initial: Bdd,
    /// The conditions that were asked for, over states and inputs.
    pub conditions: Vec<Bdd>,
    /// The step, as conjuncts. Each has the variables that no later one reads: the inputs and the
    /// state before the step, and then only the inputs.
    step: Vec<(Bdd, [Bdd; 2])>,
    /// For a condition, the pairs of states that a step which meets it joins.
    pairs: FxHashMap<Bdd, Bdd>,
    /// For each bit in order: its variable, its position in that, and whether it is of a latch.
    bits: Vec<(Var, u64, bool)>,
}

impl Sets {
    /// The sets over the latches `cone`, which must have all that sways the constraint and `conditions`.
    pub fn new(
        machine: &Machine,
        cone: &[Term],
        conditions: &[Term],
        allowance: Work,
    ) -> Option<Self> {
        let system = &machine.system;
        let mut cone = cone.to_vec();
        // What was declared together tends to belong together.
        cone.sort_by_key(|it| machine.variables.get(it));
        let (mut terms, mut blaster) = (system.terms.clone(), Blaster::default());
        let nexts = cone.iter().flat_map(|&it| [it, system.latches[&it].next]);
        let words =
            terms.post_order(nexts.chain(conditions.iter().copied()).chain([system.constraint]));
        let is_small = |&it: &Term| matches!(terms.sort(it), Sort::Bool | Sort::Bits(..=64));
        let width =
            |&it: &Term| if let Sort::Bits(width) = terms.sort(it) { width as usize } else { 1 };
        let mut variables: Vec<_> =
            words.iter().filter_map(|&it| Some((it, terms.variable_of(it)?))).collect();
        if words.len() > MOST_TERMS
            || !words.iter().all(is_small)
            || variables.iter().map(|it| width(&it.0)).sum::<usize>() > MOST_BITS
        {
            return None;
        }
        let (mut owners, mut latches) = (FxHashMap::default(), vec![]);
        variables.sort_by_key(|it| cone.iter().position(|&latch| latch == it.0));
        for (term, var) in variables {
            let (own, latch) = (blaster.bits(&mut terms, term)?, system.latches.get(&term));
            owners.extend(own.iter().zip(0..).map(|(&bit, at)| (bit, (var, at, latch.is_some()))));
            if let Some(latch) = latch {
                let (next, first) =
                    (blaster.bits(&mut terms, latch.next)?, system.initial_value(term));
                let first = first.unsigned().unwrap_or(u8::from(first.is_true()).into());
                latches.extend((0..own.len()).map(|at| (own[at], next[at], first.bit(at as u64))));
            }
        }
        let roots = conditions
            .iter()
            .chain([&system.constraint])
            .map(|&it| Some(blaster.bits(&mut terms, it)?[0]));
        let roots = roots.collect::<Option<Vec<_>>>()?;
        let pairs: Vec<_> = latches.iter().map(|it| (it.0, it.1)).collect();
        let ordered = order(&terms, &pairs, &roots);
        let level: FxHashMap<_, _> = ordered.iter().copied().zip((0..).step_by(2)).collect();
        latches.sort_by_key(|it| level[&it.0]);

        let mut diagrams = Diagrams::new(allowance);
        let made = convert(
            &mut diagrams,
            &terms,
            &level,
            latches.iter().map(|it| it.1).chain(roots.clone()),
        )?;
        let mut conditions: Vec<_> = roots.iter().map(|it| made[it]).collect();
        let mut clusters = vec![conditions.pop()?];
        for (bit, next, _) in &latches {
            let after = diagrams.cube([(level[bit] + 1, true)].into_iter());
            let (part, last) = (diagrams.equal(after, made[next]), clusters.pop()?);
            let joined = diagrams.and(last, part);
            clusters.extend(if diagrams.levels(joined).len() > CLUSTER {
                vec![last, part]
            } else {
                vec![joined]
            });
        }
        let initial = diagrams.cube(latches.iter().map(|it| (level[&it.0], it.2)));
        let bits = ordered.iter().map(|it| owners.get(it).copied()).collect::<Option<_>>()?;
        let mut sets =
            Self { diagrams, initial, conditions, step: vec![], pairs: FxHashMap::default(), bits };
        sets.schedule(&clusters);
        Some(sets)
    }

    fn schedule(&mut self, clusters: &[Bdd]) {
        let mut last = vec![0; 2 * self.bits.len()];
        for (at, &cluster) in clusters.iter().enumerate() {
            self.diagrams.levels(cluster).into_iter().for_each(|level| last[level as usize] = at);
        }
        for (at, &cluster) in clusters.iter().enumerate() {
            let ending = (0..last.len()).filter(|&level| last[level] == at);
            let hidden = [true, false].map(|with_state| {
                let is_hidden = |&level: &usize| {
                    !self.bits[level / 2].2 || (with_state && level.is_multiple_of(2))
                };
                self.diagrams.cube(ending.clone().filter(is_hidden).map(|it| (it as u32, true)))
            });
            self.step.push((cluster, hidden));
        }
    }

    /// The states in which some inputs meet `condition`.
    pub fn states_of(&mut self, condition: Bdd) -> Bdd {
        let inputs =
            self.bits.iter().enumerate().filter(|it| !it.1.2).map(|it| (2 * it.0 as u32, true));
        let inputs = self.diagrams.cube(inputs);
        self.diagrams.product(condition, Bdd::TRUE, inputs)
    }

    /// The states that a step leads to from `states`.
    pub fn after(&mut self, states: Bdd) -> Bdd {
        let next =
            self.step.iter().fold(states, |all, it| self.diagrams.product(all, it.0, it.1[0]));
        self.diagrams.shifted(next, false)
    }

    /// The states from which a step that meets `condition` leads into `states`. It is far cheaper if
    /// the condition allows only reachable states, and has been used before.
    pub fn before(&mut self, states: Bdd, condition: Bdd) -> Bdd {
        let next = self.diagrams.shifted(states, true);
        let join = || {
            self.step.iter().fold(condition, |all, it| self.diagrams.product(all, it.0, it.1[1]))
        };
        let pairs = *self.pairs.entry(condition).or_insert_with(join);
        let later = self.diagrams.cube((0..self.bits.len() as u32).map(|it| (2 * it + 1, true)));
        self.diagrams.product(pairs, next, later)
    }

    /// One such step from the single state `from`: its values, and the state that it leads to.
    pub fn one_step(&mut self, from: Bdd, states: Bdd, condition: Bdd) -> (Bdd, Bdd) {
        let next = self.diagrams.shifted(states, true);
        let parts = [condition, next].into_iter().chain(self.step.iter().map(|it| it.0));
        let steps = parts.fold(from, |all, it| self.diagrams.and(all, it));
        let (set, levels) = (
            self.diagrams.model(steps),
            (0..).step_by(2).take(self.bits.len()).collect::<Vec<u32>>(),
        );
        let values = self.diagrams.cube(levels.iter().map(|&it| (it, set.contains(&it))));
        let latches = levels.iter().zip(&self.bits).filter(|it| it.1.2);
        (values, self.diagrams.cube(latches.map(|it| (*it.0, set.contains(&(it.0 + 1))))))
    }

    /// The inputs among the `values` of a step.
    pub fn inputs(&self, terms: &Terms, values: Bdd) -> Assignment {
        let (set, mut numbers) = (self.diagrams.model(values), FxHashMap::<Var, u64>::default());
        for (&(var, at, _), level) in self.bits.iter().zip((0..).step_by(2)).filter(|it| !it.0.2) {
            *numbers.entry(var).or_default() |= u64::from(set.contains(&level)) << at;
        }
        let value = |(var, number)| match terms.variable(var).ty.sort() {
            Sort::Bits(width) => (var, Value::bits(width, number)),
            _ => (var, Value::Bool(number == 1)),
        };
        Assignment(numbers.into_iter().map(value).collect())
    }
}

/// The diagram of each Boolean term under `roots`.
fn convert(
    diagrams: &mut Diagrams,
    terms: &Terms,
    level: &FxHashMap<Term, u32>,
    roots: impl Iterator<Item = Term>,
) -> Option<FxHashMap<Term, Bdd>> {
    let mut made = FxHashMap::from_iter([(Term::FALSE, Bdd::FALSE), (Term::TRUE, Bdd::TRUE)]);
    for term in terms.post_order(roots) {
        let node = terms.node(term);
        let operands: Vec<_> = node.operands().iter().map(|it| made[it]).collect();
        let diagram = match (node.op, &operands[..]) {
            (Op::Constant(_), _) => *made.get(&term)?,
            (Op::Var(_), _) => diagrams.cube([(*level.get(&term)?, true)].into_iter()),
            (Op::Not, &[a]) => diagrams.not(a),
            (Op::And, &[a, b]) => diagrams.and(a, b),
            (Op::Or, &[a, b]) => diagrams.or(a, b),
            (Op::Eq, &[a, b]) => diagrams.equal(a, b),
            (Op::Xor, &[a, b]) => {
                let same = diagrams.equal(a, b);
                diagrams.not(same)
            }
            (Op::Ite, &[test, a, b]) => diagrams.ite(test, a, b),
            _ => return None,
        };
        made.insert(term, diagram);
    }
    Some(made)
}
