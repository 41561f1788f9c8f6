//! Terms as Z3 expressions, and Z3's values as ours.

use std::ffi::{CStr, CString};
use std::sync::Once;

use num_bigint::BigInt;
use num_rational::BigRational;
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Precision, Rounding, Sort, Term, Terms, Type, Value, evaluate};
use z3::Context;
use z3::ast::{Ast, Bool, Dynamic};
use z3_sys::*;

use super::rewrite::bottom_up;
use crate::Fault;

type Built = Result<Dynamic, Fault>;

/// Calls a constructor of Z3's, with the context as its first argument.
macro_rules! make {
    ($this:expr, $function:ident($($argument:expr),*)) => {{
        // SAFETY: the context and every argument outlive the call, and `wrap` checks its result.
        $this.wrap(unsafe { $function($this.context.get_z3_context() $(, $argument.raw())*) })
    }};
}

/// What may be passed to Z3.
trait Raw {
    type Output;
    fn raw(&self) -> Self::Output;
}

impl Raw for Dynamic {
    type Output = Z3_ast;
    fn raw(&self) -> Z3_ast {
        self.get_z3_ast()
    }
}

impl Raw for z3::Sort {
    type Output = Z3_sort;
    fn raw(&self) -> Z3_sort {
        self.get_z3_sort()
    }
}

impl Raw for CString {
    type Output = Z3_string;
    fn raw(&self) -> Z3_string {
        self.as_ptr()
    }
}

impl Raw for [Z3_ast; 2] {
    type Output = *const Z3_ast;
    fn raw(&self) -> *const Z3_ast {
        self.as_ptr()
    }
}

impl Raw for u32 {
    type Output = u32;
    fn raw(&self) -> u32 {
        *self
    }
}

impl Raw for bool {
    type Output = bool;
    fn raw(&self) -> bool {
        *self
    }
}

/// The Z3 expressions of some terms, in this thread's context.
pub struct Translator {
    /// The bounds of the variables that have been met. They are to be asserted.
    pub bounds: Vec<Bool>,
    context: Context,
    built: FxHashMap<Term, Dynamic>,
}

impl Default for Translator {
    fn default() -> Self {
        // Conversions of NaN are guarded in the translation, so any fixed result will do for Z3's.
        static CONFIGURED: Once = Once::new();
        CONFIGURED.call_once(|| z3::set_global_param("rewriter.hi_fp_unspecified", "true"));
        Self { bounds: vec![], context: Context::thread_local(), built: FxHashMap::default() }
    }
}

impl Translator {
    /// The expression for `formula`.
    pub fn formula(&mut self, terms: &mut Terms, formula: Term) -> Result<Bool, Fault> {
        let boolean = |it: Dynamic| it.as_bool().ok_or_else(|| Fault("not a formula".into()));
        let mut known = std::mem::take(&mut self.built);
        let root = bottom_up(terms, formula, &mut known, |terms, term, operands| {
            let built = self.build(terms, term, operands)?;
            if let Op::Var(var) = terms.node(term).op
                && let Type::Bounded { min, max } = &terms.variable(var).ty
            {
                if let Some(min) = min {
                    let min = self.numeral(min, Sort::Int)?;
                    self.bounds.push(boolean(make!(self, Z3_mk_le(min, built))?)?);
                }
                if let Some(max) = max {
                    let max = self.numeral(max, Sort::Int)?;
                    self.bounds.push(boolean(make!(self, Z3_mk_le(built, max))?)?);
                }
            }
            Ok(built)
        });
        self.built = known;
        boolean(root?)
    }

    /// How many terms have expressions.
    pub fn size(&self) -> usize {
        self.built.len()
    }

    /// The value of `term` in `model`, unless it has no expression or is irrational.
    pub fn value(
        &self,
        terms: &Terms,
        term: Term,
        model: &dyn Fn(&Dynamic) -> Option<Dynamic>,
    ) -> Option<Value> {
        let found = model(self.built.get(&term)?)?;
        let digits = |number: &Dynamic| {
            let context = self.context.get_z3_context();
            // SAFETY: Z3 returns a C string for a numeral, which is copied before the next call.
            unsafe {
                let text = || CStr::from_ptr(Z3_get_numeral_string(context, number.raw()));
                Z3_is_numeral_ast(context, number.raw())
                    .then(|| text().to_string_lossy().into_owned())
            }
        };
        Some(match terms.sort(term) {
            Sort::Bool => Value::Bool(found.as_bool()?.as_bool()?),
            Sort::Bits(width) => Value::bits(width, digits(&found)?.parse::<BigInt>().ok()?),
            Sort::Int => Value::Int(digits(&found)?.parse().ok()?),
            Sort::Real => Value::real(digits(&found)?.parse::<BigRational>().ok()?),
            Sort::Float(precision) => {
                let bits = model(&self.float_to_bits(&found, precision).ok()?)?;
                let bits = Value::bits(precision.width(), digits(&bits)?.parse::<BigInt>().ok()?);
                evaluate(Op::FloatFromBits, &[&bits])
            }
            Sort::Array(_) => return None,
        })
    }

    /// Fails if the last call of Z3 did.
    pub fn check_error(&self) -> Result<(), Fault> {
        // SAFETY: the context is alive.
        match unsafe { Z3_get_error_code(self.context.get_z3_context()) } {
            ErrorCode::Ok => Ok(()),
            code => Err(Fault(format!("Z3 reports {code:?}"))),
        }
    }

    fn wrap(&self, ast: Option<Z3_ast>) -> Built {
        self.check_error()?;
        let ast = ast.ok_or_else(|| Fault("Z3 built no expression".into()))?;
        // SAFETY: Z3 has just made `ast` in this context.
        Ok(unsafe { Dynamic::wrap(&self.context, ast) })
    }

    fn build(&self, terms: &Terms, term: Term, operands: &[Dynamic]) -> Built {
        let node = terms.node(term);
        if let Some(value) = terms.value(term) {
            return self.constant(value);
        }
        let from = node.operands().first().map(|&operand| terms.sort(operand));
        match (node.op, operands, from) {
            (Op::Var(var), ..) => Ok(Dynamic::new_const(var.index() as u32, &sort(node.sort))),
            (Op::Ite, [c, a, b], _) => make!(self, Z3_mk_ite(c, a, b)),
            (Op::Eq, [a, b], _) => make!(self, Z3_mk_eq(a, b)),
            (op, [a], Some(Sort::Float(precision))) => self.on_float(op, a, precision),
            (op, [a], Some(from)) => self.on_one(op, a, from),
            (op, [a, b], Some(Sort::Bits(_))) => self.on_two_bits(op, a, b),
            (op, [a, b], Some(Sort::Float(_))) => self.on_two_floats(op, a, b),
            (op, [a, b], Some(from)) => self.on_two_others(op, a, b, from),
            (op, ..) => Err(untranslatable(op)),
        }
    }

    fn numeral(&self, number: &impl ToString, of: Sort) -> Built {
        let (text, of) = (CString::new(number.to_string()).unwrap_or_default(), sort(of));
        make!(self, Z3_mk_numeral(text, of))
    }

    fn constant(&self, value: &Value) -> Built {
        match value {
            Value::Bool(truth) => Ok(Bool::from_bool(*truth).into()),
            Value::Float(..) => {
                let bits = evaluate(Op::FloatToBits, &[value]);
                self.on_one(Op::FloatFromBits, &self.constant(&bits)?, bits.sort())
            }
            _ => self.numeral(value, value.sort()),
        }
    }

    fn on_one(&self, op: Op, a: &Dynamic, from: Sort) -> Built {
        let to = sort(op.result(&[from]).ok_or_else(|| untranslatable(op))?);
        match (op, from) {
            (Op::Not, Sort::Bool) => make!(self, Z3_mk_not(a)),
            (Op::Not, _) => make!(self, Z3_mk_bvnot(a)),
            (Op::Neg, Sort::Bits(_)) => make!(self, Z3_mk_bvneg(a)),
            (Op::Neg, _) => make!(self, Z3_mk_unary_minus(a)),
            (Op::Extract { high, low }, _) => make!(self, Z3_mk_extract(high, low, a)),
            (Op::ZeroExtend(to), Sort::Bits(from)) => make!(self, Z3_mk_zero_ext(to - from, a)),
            (Op::SignExtend(to), Sort::Bits(from)) => make!(self, Z3_mk_sign_ext(to - from, a)),
            (Op::UnsignedToInt, _) => make!(self, Z3_mk_bv2int(a, false)),
            (Op::SignedToInt, _) => make!(self, Z3_mk_bv2int(a, true)),
            (Op::IntToBits(width), _) => make!(self, Z3_mk_int2bv(width, a)),
            (Op::ToReal, _) => make!(self, Z3_mk_int2real(a)),
            (Op::Floor, _) => make!(self, Z3_mk_real2int(a)),
            (Op::FloatFromBits, _) => make!(self, Z3_mk_fpa_to_fp_bv(a, to)),
            (Op::ToFloat(_), _) => {
                let nearest = self.rounding(Rounding::NearestEven)?;
                if from != Sort::Int {
                    return make!(self, Z3_mk_fpa_to_fp_signed(nearest, a, to));
                }
                let real = make!(self, Z3_mk_int2real(a))?;
                make!(self, Z3_mk_fpa_to_fp_real(nearest, real, to))
            }
            _ => Err(untranslatable(op)),
        }
    }

    fn on_two_bits(&self, op: Op, a: &Dynamic, b: &Dynamic) -> Built {
        let function = match op {
            Op::And => Z3_mk_bvand,
            Op::Or => Z3_mk_bvor,
            Op::Xor => Z3_mk_bvxor,
            Op::Lt => Z3_mk_bvult,
            Op::Le => Z3_mk_bvule,
            Op::SignedLt => Z3_mk_bvslt,
            Op::SignedLe => Z3_mk_bvsle,
            Op::Add => Z3_mk_bvadd,
            Op::Sub => Z3_mk_bvsub,
            Op::Mul => Z3_mk_bvmul,
            Op::Div => Z3_mk_bvudiv,
            Op::Rem => Z3_mk_bvurem,
            Op::SignedDiv => Z3_mk_bvsdiv,
            Op::SignedRem => Z3_mk_bvsrem,
            Op::ShiftLeft => Z3_mk_bvshl,
            Op::ShiftRight => Z3_mk_bvlshr,
            Op::SignedShiftRight => Z3_mk_bvashr,
            Op::Concat => Z3_mk_concat,
            _ => return Err(untranslatable(op)),
        };
        make!(self, function(a, b))
    }

    /// On Booleans, integers and reals.
    fn on_two_others(&self, op: Op, a: &Dynamic, b: &Dynamic, from: Sort) -> Built {
        let function = match op {
            Op::And => Z3_mk_and,
            Op::Or => Z3_mk_or,
            Op::Add => Z3_mk_add,
            Op::Sub => Z3_mk_sub,
            Op::Mul => Z3_mk_mul,
            Op::Lt => return make!(self, Z3_mk_lt(a, b)),
            Op::Le => return make!(self, Z3_mk_le(a, b)),
            _ => return self.divide(op, a, b, from),
        };
        let both = [a.raw(), b.raw()];
        make!(self, function(2_u32, both))
    }

    /// Z3 divides as Euclid does, and leaves a zero divisor open.
    fn divide(&self, op: Op, a: &Dynamic, b: &Dynamic, from: Sort) -> Built {
        let zero = self.numeral(&0, from)?;
        let is_quotient = matches!(op, Op::Div | Op::SignedDiv);
        let function = if is_quotient { Z3_mk_div } else { Z3_mk_mod };
        let mut result = make!(self, function(a, b))?;
        if matches!(op, Op::SignedDiv | Op::SignedRem) {
            let magnitude = make!(self, Z3_mk_unary_minus(a))?;
            let mirrored = make!(self, function(magnitude, b))?;
            let mirrored = make!(self, Z3_mk_unary_minus(mirrored))?;
            let negative = make!(self, Z3_mk_lt(a, zero))?;
            result = make!(self, Z3_mk_ite(negative, mirrored, result))?;
        }
        let (by_zero, fixed) =
            (make!(self, Z3_mk_eq(b, zero))?, if is_quotient { &zero } else { a });
        make!(self, Z3_mk_ite(by_zero, fixed, result))
    }

    fn rounding(&self, rounding: Rounding) -> Built {
        let function = match rounding {
            Rounding::Down => Z3_mk_fpa_rtn,
            Rounding::Up => Z3_mk_fpa_rtp,
            Rounding::TowardZero => Z3_mk_fpa_rtz,
            Rounding::NearestAway => Z3_mk_fpa_rna,
            Rounding::NearestEven => Z3_mk_fpa_rne,
        };
        make!(self, function())
    }

    fn on_two_floats(&self, op: Op, a: &Dynamic, b: &Dynamic) -> Built {
        let function = match op {
            Op::Add => Z3_mk_fpa_add,
            Op::Sub => Z3_mk_fpa_sub,
            Op::Mul => Z3_mk_fpa_mul,
            Op::Div => Z3_mk_fpa_div,
            Op::Lt => return make!(self, Z3_mk_fpa_lt(a, b)),
            Op::Le => return make!(self, Z3_mk_fpa_leq(a, b)),
            Op::FloatEq => return make!(self, Z3_mk_fpa_eq(a, b)),
            _ => return Err(untranslatable(op)),
        };
        let nearest = self.rounding(Rounding::NearestEven)?;
        make!(self, function(nearest, a, b))
    }

    fn on_float(&self, op: Op, a: &Dynamic, precision: Precision) -> Built {
        let rounding = self.rounding(match op {
            Op::Round(rounding) => rounding,
            _ => Rounding::NearestEven,
        })?;
        match op {
            Op::Neg => make!(self, Z3_mk_fpa_neg(a)),
            Op::Abs => make!(self, Z3_mk_fpa_abs(a)),
            Op::Sqrt => make!(self, Z3_mk_fpa_sqrt(rounding, a)),
            Op::Round(_) => make!(self, Z3_mk_fpa_round_to_integral(rounding, a)),
            Op::ToFloat(to) => {
                let to = sort(Sort::Float(to));
                make!(self, Z3_mk_fpa_to_fp_float(rounding, a, to))
            }
            Op::FloatToBits => self.float_to_bits(a, precision),
            Op::FloatToSigned(width) => self.float_to_signed(a, precision, width),
            Op::ToReal => {
                let infinity = self.constant(&Value::float(precision, f64::INFINITY))?;
                let finite =
                    self.on_two_floats(Op::Lt, &make!(self, Z3_mk_fpa_abs(a))?, &infinity)?;
                let (real, zero) =
                    (make!(self, Z3_mk_fpa_to_real(a))?, self.numeral(&0, Sort::Real)?);
                make!(self, Z3_mk_ite(finite, real, zero))
            }
            _ => Err(untranslatable(op)),
        }
    }

    fn float_to_bits(&self, a: &Dynamic, precision: Precision) -> Built {
        let nan =
            self.constant(&evaluate(Op::FloatToBits, &[&Value::float(precision, f64::NAN)]))?;
        let (is_nan, bits) =
            (make!(self, Z3_mk_fpa_is_nan(a))?, make!(self, Z3_mk_fpa_to_ieee_bv(a))?);
        make!(self, Z3_mk_ite(is_nan, nan, bits))
    }

    fn float_to_signed(&self, a: &Dynamic, precision: Precision, width: u32) -> Built {
        let limit = 2_f64.powi(width as i32 - 1);
        let inward = self.rounding(Rounding::TowardZero)?;
        let whole = make!(self, Z3_mk_fpa_round_to_integral(inward, a))?;
        let above =
            self.on_two_floats(Op::Le, &self.constant(&Value::float(precision, -limit))?, &whole)?;
        let below =
            self.on_two_floats(Op::Lt, a, &self.constant(&Value::float(precision, limit))?)?;
        let fits = self.on_two_others(Op::And, &above, &below, Sort::Bool)?;
        let bits = make!(self, Z3_mk_fpa_to_sbv(inward, a, width))?;
        let zero = self.numeral(&0, Sort::Bits(width))?;
        make!(self, Z3_mk_ite(fits, bits, zero))
    }
}

fn sort(of: Sort) -> z3::Sort {
    match of {
        Sort::Bool => z3::Sort::bool(),
        Sort::Bits(width) => z3::Sort::bitvector(width),
        Sort::Int => z3::Sort::int(),
        Sort::Real => z3::Sort::real(),
        Sort::Float(Precision::Single) => z3::Sort::float32(),
        Sort::Float(Precision::Double) => z3::Sort::double(),
        Sort::Array(held) => {
            z3::Sort::array(&sort(Sort::Bits(tenon_core::term::INDEX_BITS)), &sort(held.sort()))
        }
    }
}

fn untranslatable(op: Op) -> Fault {
    Fault(format!("{op:?} has no counterpart in Z3"))
}
