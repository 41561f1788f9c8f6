//! Seeded tests of projection against the solver.

use fastrand::Rng;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value};

use super::{Answer, Budget, Otherwise, Solver, project};

fn number(terms: &mut Terms, sort: Sort, number: i32) -> Term {
    let whole = terms.int(number);
    if sort == Sort::Int { whole } else { terms.apply(Op::ToReal, &[whole]) }
}

fn sum(terms: &mut Terms, rng: &mut Rng, unknowns: &[Term]) -> Term {
    let sort = terms.sort(unknowns[0]);
    let mut sum = number(terms, sort, rng.i32(-4..=4));
    for _ in 0..rng.usize(1..=2) {
        let factor = number(terms, sort, rng.i32(-3..=3));
        let part = terms.mul(unknowns[rng.usize(..unknowns.len())], factor);
        sum = terms.add(sum, part);
    }
    if sort == Sort::Int && rng.u8(..5) == 0 {
        let divisor = terms.int([-2, 2, 3][rng.usize(..3)]);
        sum = terms.apply(
            [Op::Div, Op::Rem, Op::SignedDiv, Op::SignedRem][rng.usize(..4)],
            &[sum, divisor],
        );
    }
    sum
}

fn formula(terms: &mut Terms, rng: &mut Rng, unknowns: &[Term], depth: u32) -> Term {
    let inner = if depth == 0 {
        let (mut a, b) = (sum(terms, rng, unknowns), sum(terms, rng, unknowns));
        if rng.u8(..6) == 0 {
            let test = formula(terms, rng, unknowns, 0);
            a = terms.ite(test, a, unknowns[0]);
        }
        terms.apply([Op::Eq, Op::Lt, Op::Le, Op::Le][rng.usize(..4)], &[a, b])
    } else {
        let operands = [(); 2].map(|()| formula(terms, rng, unknowns, depth - 1));
        terms.apply(if rng.u8(..4) == 0 { Op::Or } else { Op::And }, &operands)
    };
    if depth == 0 && rng.u8(..3) == 0 { terms.not(inner) } else { inner }
}

#[test]
fn a_projection_holds_in_its_model_and_each_of_its_points_extends_to_one() {
    let (budget, mut points) = (Budget(5_000_000), 0);
    for seed in 0..300 {
        let (mut rng, mut solver) = (Rng::with_seed(seed), Solver::default());
        let ty = Type::Any(if seed % 3 == 0 { Sort::Real } else { Sort::Int });
        let vars = ["a", "b", "x", "y"].map(|name| solver.terms.declare(name, ty.clone()));
        let unknowns = vars.map(|var| solver.terms.var(var));
        let whole = formula(&mut solver.terms, &mut rng, &unknowns, 2);
        let Answer::Satisfiable(model) = solver.check(whole, budget).unwrap() else { continue };
        let kept = |var| vars[..2].contains(&var);
        let projection = project(&mut solver.terms, &[whole], &model, &kept, Otherwise::Fix);
        let cube = solver.terms.all(projection.literals);
        assert!(projection.exact, "seed {seed}");
        assert!(solver.terms.variables_in([cube]).into_iter().all(kept), "seed {seed}");
        assert_eq!(model.evaluator(&solver.terms)(cube), Value::Bool(true), "seed {seed}");
        for _ in 0..8 {
            let point = [(); 2].map(|()| number(&mut solver.terms, ty.sort(), rng.i32(-6..=6)));
            let [cube, whole] = [cube, whole]
                .map(|it| solver.terms.substitute(it, |_, var| point.get(var.index()).copied()));
            if cube == Term::TRUE {
                let answer = solver.check(whole, budget).unwrap();
                assert!(!matches!(answer, Answer::Unsatisfiable), "seed {seed}");
                points += 1;
            }
        }
    }
    assert!(points > 300, "only {points} points were tried");
}
