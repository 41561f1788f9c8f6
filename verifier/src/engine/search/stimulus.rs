//! Seeded inputs for a simulator. In each run, an input keeps to one habit, so that rare
//! combinations last long enough to matter (swarm testing, after Groce and others).

use fastrand::Rng;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use tenon_core::term::{Sort, Term, Type, Value};

use super::{Cell, Simulator};
use crate::system::System;

/// How often a step that breaks the constraint is tried again.
const RETRIES: usize = 12;

#[derive(Clone, Copy)]
enum Habit {
    Free,
    /// It mostly has this one of its likely values.
    Prefers(usize),
    /// It mostly keeps its last value.
    Steady,
}

struct Input {
    ty: Type,
    /// All its values if they are few, and otherwise those near the system's constants.
    likely: Vec<Cell>,
    is_small: bool,
    habit: Habit,
}

/// A source of inputs.
pub struct Stimulus {
    rng: Rng,
    inputs: Vec<Input>,
    /// In this run, an input breaks its habit once in so many steps.
    patience: u32,
    /// The inputs of the latest step.
    pub latest: Vec<Cell>,
}

impl Stimulus {
    /// Inputs for `simulator`, which runs `system`.
    pub fn new(system: &System, simulator: &Simulator) -> Self {
        let parts = system.parts();
        let mut likely = FxHashMap::default();
        let input = |&var| {
            let ty = system.terms.variable(var).ty.clone();
            let (likely, is_small) = likely
                .entry(ty.clone())
                .or_insert_with(|| likely_values(system, &parts, &ty))
                .clone();
            Input { ty, likely, is_small, habit: Habit::Free }
        };
        let inputs: Vec<_> = simulator.inputs.iter().map(input).collect();
        Self {
            rng: Rng::with_seed(1),
            patience: 1,
            latest: inputs.iter().map(|it| it.likely[0].clone()).collect(),
            inputs,
        }
    }

    /// Every combination of likely values if there are at most `most`, and otherwise some.
    pub fn choices(&mut self, most: usize) -> Vec<Vec<Cell>> {
        let count =
            self.inputs.iter().try_fold(1_usize, |count, it| count.checked_mul(it.likely.len()));
        match count.filter(|&count| count <= most) {
            Some(count) => (0..count).map(|number| self.combination(number)).collect(),
            None => (0..most / 8).map(|_| self.fresh_choice()).collect(),
        }
    }

    fn combination(&self, mut number: usize) -> Vec<Cell> {
        let digit = |input: &Input| {
            let cell = input.likely[number % input.likely.len()].clone();
            number /= input.likely.len();
            cell
        };
        self.inputs.iter().map(digit).collect()
    }

    fn fresh_choice(&mut self) -> Vec<Cell> {
        self.change_habits();
        self.draw();
        self.latest.clone()
    }

    /// Starts a new kind of run.
    pub fn change_habits(&mut self) {
        self.patience = 16 << (4 * self.rng.u32(..4));
        let mostly_zero = self.rng.u8(..3) == 0;
        for (input, latest) in self.inputs.iter_mut().zip(&mut self.latest) {
            input.habit = match self.rng.u8(..4) {
                1.. if mostly_zero => Habit::Prefers(0),
                0 => Habit::Free,
                1 => Habit::Steady,
                _ => Habit::Prefers(self.rng.usize(..input.likely.len())),
            };
            *latest = input.any_value(&mut self.rng);
        }
    }

    fn draw(&mut self) {
        for (input, cell) in self.inputs.iter().zip(&mut self.latest) {
            match (input.habit, self.rng.u32(..self.patience)) {
                (Habit::Steady, 1..) => {}
                (Habit::Prefers(at), 1..) => cell.clone_from(&input.likely[at]),
                _ => *cell = input.any_value(&mut self.rng),
            }
        }
    }

    /// Takes a step from `state`, and gives the next state if it finds inputs that lead on.
    pub fn step(&mut self, simulator: &mut Simulator, state: &[Cell]) -> Option<Vec<Cell>> {
        (0..RETRIES).find_map(|retry| {
            if retry > 1 {
                self.change_habits();
            }
            self.draw();
            simulator.step(state, &self.latest);
            simulator.next()
        })
    }
}

impl Input {
    fn any_value(&self, rng: &mut Rng) -> Cell {
        let wide = match self.ty.sort() {
            _ if self.is_small || rng.bool() => None,
            Sort::Bits(width) => Some(Value::bits(width, rng.i64(..))),
            Sort::Int => Some(Value::Int(rng.i64(-20..100).into())),
            _ => None,
        };
        let likely = || self.likely[rng.usize(..self.likely.len())].clone();
        wide.filter(|it| it.is_of(&self.ty)).map_or_else(likely, Cell::new)
    }
}

/// The simplest value first, and whether there are no others.
fn likely_values(system: &System, parts: &[Term], ty: &Type) -> (Vec<Cell>, bool) {
    let constants =
        parts.iter().filter_map(|&it| system.terms.value(it)).filter(|it| it.sort() == ty.sort());
    let near = |centres: Vec<BigInt>| centres.into_iter().flat_map(|it| [&it - 1, &it + 1, it]);
    let numbers =
        || near(constants.clone().filter_map(Value::unsigned).chain([BigInt::ZERO]).collect());
    let (values, is_small): (Vec<_>, _) = match ty {
        Type::Any(Sort::Bool) => (vec![Value::Bool(true)], true),
        Type::Bounded { min, max } => {
            let ends = near(min.iter().chain(max).cloned().collect());
            (numbers().chain(ends).map(Value::Int).collect(), false)
        }
        _ => match ty.sort() {
            Sort::Bits(width @ ..5) => {
                ((0..1 << width).map(|it| Value::bits(width, it)).collect(), true)
            }
            Sort::Bits(width) => (numbers().map(|it| Value::bits(width, it)).collect(), false),
            Sort::Int => (numbers().map(Value::Int).collect(), false),
            Sort::Real => (
                constants
                    .cloned()
                    .chain(near(vec![BigInt::ZERO]).map(|it| Value::real(it.into())))
                    .collect(),
                false,
            ),
            _ => (constants.cloned().collect(), false),
        },
    };
    let values = [Value::simplest(ty)].into_iter().chain(values).filter(|it| it.is_of(ty));
    (values.map(Cell::new).collect::<indexmap::IndexSet<_>>().into_iter().collect(), is_small)
}
