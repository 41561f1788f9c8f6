//! Shorthands for building terms.

use num_bigint::BigInt;

use super::{Op, Sort, Term, Terms, Type, Value};

macro_rules! binary {
    ($($name:ident $op:ident),*) => {$(
        #[doc = concat!("[`Op::", stringify!($op), "`] of `a` and `b`.")]
        pub fn $name(&mut self, a: Term, b: Term) -> Term {
            self.apply(Op::$op, &[a, b])
        }
    )*};
}

impl Terms {
    binary!(and And, or Or, equal Eq, lt Lt, le Le, add Add, sub Sub, mul Mul, select Select);

    /// `true` or `false`.
    pub fn bool(&self, truth: bool) -> Term {
        if truth { Term::TRUE } else { Term::FALSE }
    }

    /// An integer.
    pub fn int(&mut self, number: impl Into<BigInt>) -> Term {
        self.constant(Value::Int(number.into()))
    }

    /// The low `width` bits of `number`.
    pub fn bits(&mut self, width: u32, number: impl Into<BigInt>) -> Term {
        self.constant(Value::bits(width, number))
    }

    /// The term for [`Value::zero`].
    pub fn zero(&mut self, sort: Sort) -> Term {
        match sort {
            Sort::Array(element) => {
                let zero = self.zero(element.sort());
                self.apply(Op::Fill, &[zero])
            }
            _ => self.constant(Value::zero(sort)),
        }
    }

    /// Declares a variable and reads it.
    pub fn fresh(&mut self, name: impl Into<String>, ty: Type) -> Term {
        let var = self.declare(name, ty);
        self.var(var)
    }

    /// [`Op::Not`] of `a`.
    pub fn not(&mut self, a: Term) -> Term {
        self.apply(Op::Not, &[a])
    }

    /// If `premise`, then `conclusion`.
    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let absent = self.not(premise);
        self.or(absent, conclusion)
    }

    /// `then` where `condition` holds, and elsewhere `otherwise`.
    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.apply(Op::Ite, &[condition, then, otherwise])
    }

    /// The conjunction of Booleans.
    pub fn all(&mut self, conjuncts: impl IntoIterator<Item = Term>) -> Term {
        conjuncts.into_iter().fold(Term::TRUE, |all, next| self.and(all, next))
    }

    /// The disjunction of Booleans.
    pub fn any(&mut self, disjuncts: impl IntoIterator<Item = Term>) -> Term {
        disjuncts.into_iter().fold(Term::FALSE, |any, next| self.or(any, next))
    }

    /// Whether the integer `number` lies from `min` to `max`.
    pub fn within(&mut self, number: Term, min: impl Into<BigInt>, max: impl Into<BigInt>) -> Term {
        self.is_of(number, &Type::between(min, max))
    }

    /// Whether `term` meets the bounds of `ty`.
    pub fn is_of(&mut self, term: Term, ty: &Type) -> Term {
        let Type::Bounded { min, max } = ty else { return Term::TRUE };
        let min = min.clone().map(|min| self.int(min));
        let max = max.clone().map(|max| self.int(max));
        let above = min.map_or(Term::TRUE, |min| self.le(min, term));
        let below = max.map_or(Term::TRUE, |max| self.le(term, max));
        self.and(above, below)
    }

    /// The integer that a bit-vector stands for.
    pub fn to_int(&mut self, bits: Term, signed: bool) -> Term {
        self.apply(if signed { Op::SignedToInt } else { Op::UnsignedToInt }, &[bits])
    }

    /// Whether bit `at` of a bit-vector is set.
    pub fn bit(&mut self, bits: Term, at: u32) -> Term {
        let (bit, one) = (self.apply(Op::Extract { high: at, low: at }, &[bits]), self.bits(1, 1));
        self.equal(bit, one)
    }

    /// A bit-vector cut or widened to `width`.
    pub fn resize(&mut self, bits: Term, width: u32, signed: bool) -> Term {
        let op = match self.sort(bits) {
            Sort::Bits(from) if from > width => Op::Extract { high: width - 1, low: 0 },
            _ if signed => Op::SignExtend(width),
            _ => Op::ZeroExtend(width),
        };
        self.apply(op, &[bits])
    }

    /// The operands of a tree of `op`, from left to right, each once.
    pub fn flatten(&self, op: Op, root: Term) -> Vec<Term> {
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut leaves, mut pending) = (vec![], vec![root]);
        while let Some(term) = pending.pop() {
            match self.node(term) {
                _ if !seen.insert(term) => {}
                node if node.op == op => pending.extend(node.operands().iter().rev()),
                _ => leaves.push(term),
            }
        }
        leaves
    }
}
