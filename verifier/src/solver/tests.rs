//! Seeded tests: the simplifier and both encodings agree with the interpreter on every operator.

use fastrand::Rng;
use num_bigint::BigInt;
use num_rational::BigRational;
use tenon_core::term::{Element, Precision, Rounding, Type, evaluate};

use super::*;

const BUDGET: Budget = Budget(200_000_000);
const SINGLE: Sort = Sort::Float(Precision::Single);
const DOUBLE: Sort = Sort::Float(Precision::Double);
const SORTS: [Sort; 11] = [
    Sort::Bool,
    Sort::Bits(1),
    Sort::Bits(4),
    Sort::Bits(8),
    Sort::Bits(32),
    Sort::Bits(64),
    Sort::Int,
    Sort::Real,
    SINGLE,
    DOUBLE,
    Sort::Array(Element::Bits(8)),
];

/// Every operator with every choice of sorts that it takes.
fn signatures() -> Vec<(Op, Vec<Sort>)> {
    use Op::*;
    use Rounding::*;
    let mut operators = vec![Not, And, Or, Xor, Ite, Eq, Lt, Le, SignedLt, SignedLe, Neg, Add, Sub];
    operators.extend([
        Mul,
        Div,
        Rem,
        SignedDiv,
        SignedRem,
        ShiftLeft,
        ShiftRight,
        SignedShiftRight,
    ]);
    operators.extend([Concat, Extract { high: 3, low: 0 }, Extract { high: 7, low: 4 }]);
    operators.extend([ZeroExtend(8), ZeroExtend(32), SignExtend(8), SignExtend(32), IntToBits(4)]);
    operators.extend([
        UnsignedToInt,
        SignedToInt,
        IntToBits(8),
        ToReal,
        Floor,
        FloatFromBits,
        FloatToBits,
    ]);
    operators.extend([ToFloat(Precision::Single), ToFloat(Precision::Double), FloatEq, Abs, Sqrt]);
    operators.extend([FloatToSigned(8), FloatToSigned(32), Fill, Select, Store]);
    operators.extend([Down, Up, TowardZero, NearestAway, NearestEven].map(Round));
    let mut signatures = vec![];
    for op in operators {
        let longer = |lists: Vec<Vec<Sort>>, _| {
            lists.iter().flat_map(|list| SORTS.map(|sort| [&list[..], &[sort]].concat())).collect()
        };
        let lists = (0..op.arity()).fold(vec![vec![]], longer);
        signatures
            .extend(lists.into_iter().filter(|it| op.result(it).is_some()).map(|it| (op, it)));
    }
    signatures
}

fn random_value(rng: &mut Rng, sort: Sort) -> Value {
    let small = rng.i64(-9..10);
    match sort {
        Sort::Bool => Value::Bool(rng.bool()),
        Sort::Bits(width) if rng.bool() => Value::bits(width, small),
        Sort::Bits(width) if rng.bool() => {
            Value::bits(width, (1_i128 << (width - 1)) - i128::from(rng.bool()))
        }
        Sort::Bits(width) => Value::bits(width, rng.u64(..)),
        Sort::Int => Value::Int(if rng.bool() { small } else { rng.i64(-300..300) }.into()),
        Sort::Real => Value::real(BigRational::new(small.into(), rng.i64(1..4).into())),
        Sort::Float(precision) => {
            let special = [f64::NAN, f64::INFINITY, -0.0, 0.0, 1e-40, 127.9, -128.9, 2147483648.0];
            let ordinary =
                [small as f64 / 2.0, (rng.f64() - 0.5) * 1e3, f64::from_bits(rng.u64(..))];
            let pool = if rng.bool() { &special[..] } else { &ordinary };
            Value::float(precision, pool[rng.usize(..pool.len())])
        }
        Sort::Array(held) => (0..3).fold(Value::zero(sort), |array, index| {
            evaluate(Op::Store, &[&array, &Value::bits(32, index), &random_value(rng, held.sort())])
        }),
    }
}

/// Builds terms while computing their values without the simplifier.
struct Case {
    rng: Rng,
    solver: Solver,
    /// Fixes each variable at its value.
    pinned: Vec<Term>,
    values: Assignment,
}

impl Case {
    fn new(seed: u64) -> Self {
        let (solver, values) = (Solver::default(), Assignment::default());
        Self { rng: Rng::with_seed(seed), solver, pinned: vec![], values }
    }

    fn leaf(&mut self, sort: Sort, constant: bool) -> (Term, Value) {
        let value = random_value(&mut self.rng, sort);
        let terms = &mut self.solver.terms;
        if let Value::Array(array) = &value {
            let zeros = terms.zero(sort);
            let store = |older, (index, element): (&u32, &Value)| {
                let operands = [older, terms.bits(32, *index), terms.constant(element.clone())];
                terms.apply(Op::Store, &operands)
            };
            return (array.cells.iter().fold(zeros, store), value);
        }
        let fixed = terms.constant(value.clone());
        if constant {
            return (fixed, value);
        }
        let ty = match (&value, sort) {
            (Value::Int(n), _) => Type::between(n - self.rng.u8(..), n + self.rng.u8(..)),
            (_, Sort::Bits(width)) if self.rng.bool() => Type::Signed(width),
            _ => Type::Any(sort),
        };
        let var = terms.declare("x", ty);
        let term = terms.var(var);
        self.pinned.push(terms.equal(term, fixed));
        self.values.0.insert(var, value.clone());
        (term, value)
    }

    fn apply(&mut self, op: Op, operands: Vec<(Term, Value)>) -> (Term, Value) {
        let (terms, values): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        (self.solver.terms.apply(op, &terms), evaluate(op, &values.iter().collect::<Vec<_>>()))
    }

    fn tree(&mut self, signatures: &[(Op, Vec<Sort>)], sort: Sort, depth: u32) -> (Term, Value) {
        let fitting: Vec<_> =
            signatures.iter().filter(|it| it.0.result(&it.1) == Some(sort)).collect();
        if depth == 0 || self.rng.u8(..6) == 0 {
            let constant = self.rng.bool();
            return self.leaf(sort, constant);
        }
        let (op, sorts) = fitting[self.rng.usize(..fitting.len())];
        let mut operands: Vec<_> =
            sorts.iter().map(|&it| self.tree(signatures, it, depth - 1)).collect();
        if sorts.len() == 2 && sorts[0] == sorts[1] && self.rng.u8(..8) == 0 {
            operands[1] = operands[0].clone();
        }
        self.apply(*op, operands)
    }

    /// Checks that `term` has `value` and no other; returns how many encodings could say so.
    fn confirm(&mut self, (mut term, mut value): (Term, Value), about: &str) -> usize {
        if let Sort::Array(_) = value.sort() {
            let index = self.leaf(Sort::Bits(32), false);
            (term, value) = self.apply(Op::Select, vec![(term, value), index]);
        }
        assert_eq!(self.values.evaluator(&self.solver.terms)(term), value, "simplified {about}");
        let terms = &mut self.solver.terms;
        let (pinned, expected) = (terms.all(self.pinned.clone()), terms.constant(value));
        let same = terms.equal(term, expected);
        let other = terms.not(same);
        let (right, wrong) = (terms.and(pinned, same), terms.and(pinned, other));
        let agrees = |&encoding: &Encoding| {
            let mut ask = |formula| self.solver.check_as(encoding, formula, BUDGET).unwrap();
            match (ask(right), ask(wrong)) {
                (Answer::Satisfiable(_), Answer::Unsatisfiable) => true,
                (Answer::Unknown, Answer::Unknown | Answer::Unsatisfiable) => false,
                answers => panic!("{encoding:?} {about}: {answers:?}"),
            }
        };
        [Encoding::Bits, Encoding::Integers].into_iter().filter(agrees).count()
    }
}

#[test]
fn encodings_agree_with_the_interpreter_on_every_operator() {
    for (index, (op, sorts)) in signatures().into_iter().enumerate() {
        for round in 0..6 {
            let seed = (index * 100 + round) as u64;
            let mut case = Case::new(seed);
            let leaf = |(at, &sort)| case.leaf(sort, at == 1 && round % 2 == 1);
            let operands = sorts.iter().enumerate().map(leaf).collect();
            let result = case.apply(op, operands);
            let about = format!("{op:?} on {sorts:?}, seed {seed}");
            assert!(case.confirm(result, &about) > 0, "no encoding decides {about}");
        }
    }
}

#[test]
fn encodings_agree_with_the_interpreter_on_nested_terms() {
    let is_quick = |sort: &Sort| !matches!(sort, Sort::Float(_) | Sort::Real | Sort::Bits(64));
    let mut signatures = signatures();
    signatures.retain(|(_, sorts)| sorts.iter().all(is_quick));
    let mut by_both = 0;
    for seed in 0..1500 {
        let mut case = Case::new(seed);
        let sort = [Sort::Bool, Sort::Bits(8), Sort::Int, Sort::Bits(4)][seed as usize % 4];
        let tree = case.tree(&signatures, sort, 4);
        by_both += usize::from(case.confirm(tree, &format!("seed {seed}")) == 2);
    }
    assert!(by_both > 500, "only {by_both} cases reached both encodings");
}

#[test]
fn reads_of_an_arbitrary_array_agree_at_equal_indices() {
    let mut solver = Solver::default();
    let terms = &mut solver.terms;
    let array = terms.fresh("a", Type::Any(Sort::Array(Element::Bits(8))));
    let [i, j] = ["i", "j"].map(|name| terms.fresh(name, Type::Any(Sort::Bits(32))));
    let (at_i, at_j) = (terms.select(array, i), terms.select(array, j));
    let (differ, same_index) = (terms.lt(at_i, at_j), terms.equal(i, j));
    let both = terms.and(differ, same_index);
    assert!(matches!(solver.check(differ, BUDGET), Ok(Answer::Satisfiable(_))));
    assert!(matches!(solver.check(both, BUDGET), Ok(Answer::Unsatisfiable)));
}

#[test]
fn an_unbounded_integer_is_never_cut_to_bits() {
    let mut solver = Solver::default();
    let terms = &mut solver.terms;
    let (time, cost) = (terms.fresh("t", Type::natural()), terms.fresh("c", Type::between(1, 5)));
    let (later, huge) = (terms.add(time, cost), terms.int(BigInt::from(1) << 200));
    let formula = terms.lt(huge, later);
    assert!(matches!(solver.check_as(Encoding::Bits, formula, BUDGET), Ok(Answer::Satisfiable(_))));
}
