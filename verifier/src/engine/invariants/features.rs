//! The terms over a system's state that invariants are made of.

use indexmap::IndexSet;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use tenon_core::term::{Op, Sort, Term};

use crate::solver::{Constraint, Linear, Substitution, rational};
use crate::system::System;

/// Limits on the number of terms, of which the nearest to the targets are kept.
const MOST_ATOMS: usize = 4000;
const MOST_NUMBERS: usize = 60;
const MOST_GUARDS: usize = 10;
/// The most numbers, or words, that are related in pairs.
const MOST_RELATED: usize = 10;
/// The most atoms that are related in pairs, for a SAT solver and for Z3.
const MOST_PAIRED: [usize; 2] = [100, 40];

/// What a system offers.
pub struct Features {
    /// False in the initial state and true ever after, if a latch tells; otherwise true.
    pub started: Term,
    /// The Boolean latches, and the comparisons that the system makes of its state.
    flags: Vec<Term>,
    comparisons: Vec<Term>,
    words: Vec<Term>,
    numbers: Vec<Term>,
    constants: Vec<Term>,
}

/// The terms for one round of guessing.
#[derive(Clone)]
pub struct Stage {
    /// Booleans that may be constant or equal. The first `paired` may also imply each other.
    pub atoms: Vec<Term>,
    pub paired: usize,
    /// Numbers that may have bounds. The first `unknowns` may also meet linear equations.
    pub measures: Vec<Term>,
    pub unknowns: usize,
    /// The bounds that are worth trying, in order.
    pub thresholds: Vec<BigRational>,
    /// Each has bounds and equations of its own. The first is true.
    pub guards: Vec<Term>,
}

impl Features {
    /// The features of `system`.
    pub fn of(system: &mut System) -> Self {
        let parts = system.parts();
        let System { terms, latches, .. } = system;
        let flips = latches.iter().find(|(_, it)| {
            [it.initial, it.next].iter().all(|it| [Term::TRUE, Term::FALSE].contains(it))
                && it.initial != it.next
        });
        let flips = flips.map(|(&term, latch)| (term, latch.next));
        let started = flips.map_or(Term::TRUE, |(term, later)| terms.equal(term, later));

        // What a step says of the next values of latches, the next state says of the latches.
        let computed = latches
            .iter()
            .filter(|it| terms.value(it.1.next).is_none() && !latches.contains_key(&it.1.next));
        let mut views = [
            Substitution::new(computed.map(|(&term, it)| (it.next, term))),
            Substitution::new(flips),
        ];
        let mut on_state = rustc_hash::FxHashMap::default();
        let mut comparisons = IndexSet::new();
        for &part in &parts {
            let node = terms.node(part);
            if node.sort == Sort::Bool
                && node.operands().first().is_some_and(|&it| terms.sort(it) != Sort::Bool)
            {
                for view in &mut views {
                    let atom = view.apply(terms, part);
                    let Ok(is_state) = crate::solver::bottom_up(
                        terms,
                        atom,
                        &mut on_state,
                        |terms, term, operands: &[bool]| {
                            let is_input =
                                terms.variable_of(term).is_some() && !latches.contains_key(&term);
                            Ok::<_, std::convert::Infallible>(
                                !is_input && !operands.contains(&false),
                            )
                        },
                    );
                    comparisons.extend((is_state && terms.value(atom).is_none()).then_some(atom));
                }
            }
        }
        let of_sort = |wanted: fn(Sort) -> bool| {
            latches.keys().copied().filter(|&it| wanted(terms.sort(it))).collect::<Vec<_>>()
        };
        let mut flags = of_sort(|sort| sort == Sort::Bool);
        flags.retain(|&flag| flips.is_none_or(|it| it.0 != flag));
        let initials = latches.values().map(|it| it.initial);
        Self {
            started,
            flags,
            comparisons: comparisons.into_iter().collect(),
            words: of_sort(|sort| matches!(sort, Sort::Bits(_))),
            numbers: of_sort(|sort| matches!(sort, Sort::Int | Sort::Real))
                .into_iter()
                .take(MOST_NUMBERS)
                .collect(),
            constants: parts
                .into_iter()
                .chain(initials)
                .filter(|&it| terms.value(it).is_some())
                .collect(),
        }
    }

    /// That each latch has its initial value until the system has started.
    pub fn at_start(&self, System { terms, latches, .. }: &mut System) -> Vec<Term> {
        let mut facts = vec![];
        for (&term, latch) in latches.iter() {
            if !matches!(terms.sort(term), Sort::Array(_)) {
                let initial = terms.equal(term, latch.initial);
                facts.push(terms.or(self.started, initial));
            }
        }
        facts.retain(|&fact| fact != Term::TRUE);
        facts
    }

    /// The rounds of guessing, the cheapest first.
    pub fn stages(&self, system: &mut System) -> Vec<Stage> {
        let (narrow, wide) = self.word_atoms(system);
        let atoms = [&self.flags[..], &self.comparisons, &narrow, &wide].concat();
        let atoms: Vec<_> =
            atoms.into_iter().collect::<IndexSet<_>>().into_iter().take(MOST_ATOMS).collect();
        let paired = (atoms.len().saturating_sub(wide.len()))
            .min(MOST_PAIRED[usize::from(!system.is_bit_level())]);
        let (sums, thresholds) = self.compared_sums(system);
        let measures = self.numbers.iter().copied().chain(sums).collect::<IndexSet<_>>();
        let measures = measures.into_iter().take(2 * MOST_NUMBERS).collect();
        let plain = Stage {
            atoms,
            paired: 0,
            measures,
            unknowns: self.numbers.len(),
            thresholds,
            guards: vec![Term::TRUE],
        };

        let mut guarded = Stage { paired, ..plain.clone() };
        for &flag in self.flags.iter().take(if self.numbers.is_empty() { 0 } else { MOST_GUARDS }) {
            guarded.guards.extend([flag, system.terms.not(flag)]);
        }
        let mut related = guarded.clone();
        for (a, b) in alike_pairs(system, &self.numbers) {
            related.measures.extend([system.terms.sub(a, b), system.terms.add(a, b)]);
        }
        let is_new = related.measures.len() > guarded.measures.len();
        [plain, guarded].into_iter().chain(is_new.then_some(related)).collect()
    }

    /// The bits of narrow words and the order between words; then other bits, and bounds.
    fn word_atoms(&self, system: &mut System) -> (Vec<Term>, Vec<Term>) {
        let (mut narrow, mut wide) = (vec![], vec![]);
        let pairs = alike_pairs(system, &self.words);
        let terms = &mut system.terms;
        for &word in &self.words {
            let Sort::Bits(width) = terms.sort(word) else { continue };
            if width <= 4 { &mut narrow } else { &mut wide }
                .extend((0..width).map(|at| terms.bit(word, at)));
            let bounds = self
                .constants
                .iter()
                .filter(|&&it| width > 1 && terms.sort(it) == Sort::Bits(width));
            for bound in bounds.copied().take(MOST_RELATED).collect::<Vec<_>>() {
                wide.extend([Op::Lt, Op::Le].map(|op| terms.apply(op, &[word, bound])));
            }
        }
        for (a, b) in pairs {
            narrow.extend([terms.le(a, b), terms.le(b, a)]);
        }
        (narrow, wide)
    }

    /// The sums that the system compares with constants, and the numbers near its constants.
    fn compared_sums(&self, System { terms, .. }: &mut System) -> (Vec<Term>, Vec<BigRational>) {
        let mut centres: Vec<_> =
            self.constants.iter().filter_map(|&it| rational(terms.value(it)?)).collect();
        let mut sums = vec![];
        for constraint in
            self.comparisons.iter().filter_map(|&it| Constraint::of(terms, it)).collect::<Vec<_>>()
        {
            let Linear { factors, constant } = constraint.sum;
            if factors.keys().all(|&it| terms.variable_of(it).is_some()) {
                let sign = factors.values().next().map_or(BigRational::one(), Signed::signum);
                sums.push(
                    Linear { factors, ..Linear::default() }
                        .times(&sign)
                        .term(terms, constraint.sort),
                );
                centres.push(constant);
            }
        }
        let one = BigRational::one();
        let near = |centre: BigRational| [&centre - &one, &centre + &one, centre];
        let all = centres
            .into_iter()
            .chain([BigRational::zero()])
            .flat_map(near)
            .flat_map(|it| [-&it, it]);
        (sums, all.collect::<std::collections::BTreeSet<_>>().into_iter().collect())
    }
}

/// The pairs of one sort among the first of `latches`, but for single bits.
fn alike_pairs(system: &System, latches: &[Term]) -> Vec<(Term, Term)> {
    let sort = |latch| system.terms.sort(latch);
    let first: Vec<_> = latches
        .iter()
        .copied()
        .filter(|&it| sort(it) != Sort::Bits(1))
        .take(MOST_RELATED)
        .collect();
    let pairs = (0..first.len())
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .map(|(a, b)| (first[a], first[b]));
    pairs.filter(|&(a, b)| sort(a) == sort(b)).collect()
}
