//! The functions that Tenon provides. Each call gets a copy of its own, so that its checks point
//! at that call and its pointers are not mixed with those of other calls.

use lang_c::ast::{ExternalDeclaration, TranslationUnit};
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Rounding};

use super::{Checker, Result, parse};
use crate::c::tree::{Builtin, Definition, Kind, Linkage, Object, ObjectId, Span, Type};

const LIBRARY: &str = include_str!("../../../../../assets/include/library.c");
const PRELUDE: &str = "typedef __typeof__(sizeof 0) size_t; typedef unsigned char byte;";

impl Checker {
    /// What Tenon has for `name`, unless the user gives it a body or a contract.
    pub(super) fn provided(
        &mut self,
        name: &str,
        declared: Option<(ObjectId, Type)>,
        span: Span,
        is_called: bool,
    ) -> Result<Option<ObjectId>> {
        let has_contract = declared.is_some_and(|it| self.tree.objects[it.0].contract.is_some());
        let by_user = self.site.is_none() && (has_contract || self.defined.contains(name));
        if by_user && !matches!(name, "reach_error" | "__VERIFIER_error") {
            return Ok(None);
        }
        if let Some(&known) = self.addressed.get(name).filter(|_| !is_called) {
            return Ok(Some(known));
        }
        let plain = name.strip_prefix("__builtin_").unwrap_or(name);
        if let Some(feature) = refusal(plain) {
            return Err(self.unsupported(span, &format!("{feature} (`{name}`)")));
        }
        let builtin = builtin(plain);
        let keeps_its_type = builtin == Some(Builtin::Arbitrary) && declared.is_some();
        let object = match (text_of(name).or(text_of(plain)).filter(|_| !keeps_its_type), builtin) {
            (Some(text), _) => self.instantiate(name, text, span)?,
            (None, Some(_)) => {
                let implicit = self.tree.types.intern(Kind::Function(self.tree.types.int(), None));
                self.add_provided(name, declared.map_or(implicit, |it| it.1), span)
            }
            (None, None) if plain != name => {
                return Err(self.unsupported(span, &format!("`{name}`")));
            }
            (None, None) => return Ok(None),
        };
        if let Some(builtin) = builtin {
            self.tree.objects[object].definition = Definition::Builtin(builtin);
        }
        self.addressed.extend((!is_called).then(|| (name.to_owned(), object)));
        Ok(Some(object))
    }

    fn add_provided(&mut self, name: &str, ty: Type, span: Span) -> ObjectId {
        self.tree.add_object(Object { linkage: Linkage::Library, ..Object::new(name, ty, span) })
    }

    fn instantiate(&mut self, name: &str, text: &str, span: Span) -> Result<ObjectId> {
        let unit = parse(format!("{PRELUDE}{text}"))
            .map_err(|error| self.invalid(span, error.to_string()))?;
        let site = self.site.replace(span);
        let names = std::mem::replace(&mut self.names, vec![FxHashMap::default()]);
        let object = self.read_provided(name, &unit, span);
        (self.site, self.names) = (site, names);
        object
    }

    fn read_provided(
        &mut self,
        name: &str,
        unit: &TranslationUnit,
        span: Span,
    ) -> Result<ObjectId> {
        let (last, types) = unit.0.split_last().ok_or_else(|| self.unsupported(span, name))?;
        for item in types {
            if let ExternalDeclaration::Declaration(it) = &item.node {
                self.declaration(it, &mut vec![])?;
            }
        }
        let (specifiers, declarator, definition) = match &last.node {
            ExternalDeclaration::FunctionDefinition(it) => {
                (&it.node.specifiers, Some(&it.node.declarator), Some(it))
            }
            ExternalDeclaration::Declaration(it) => (
                &it.node.specifiers,
                it.node.declarators.first().map(|it| &it.node.declarator),
                None,
            ),
            ExternalDeclaration::StaticAssert(_) => return Err(self.unsupported(span, name)),
        };
        let specifiers = self.specifiers(specifiers)?;
        let declared = self.declarator(&specifiers, declarator, span)?;
        let object = self.add_provided(name, declared.ty, span);
        definition.map_or(Ok(()), |it| self.function(object, &declared, Some(it))).map(|()| object)
    }
}

/// The text of the library's function `name`: its first line, and those that carry it on.
fn text_of(name: &str) -> Option<&'static str> {
    let heads = |line: &&str| {
        let head = line.split(['{', ';']).next().unwrap_or_default();
        line.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && [' ', '*'].iter().any(|before| head.contains(&format!("{before}{name}(")))
    };
    let first = LIBRARY.lines().find(heads)?;
    let rest = &LIBRARY[first.as_ptr().addr() - LIBRARY.as_ptr().addr()..];
    Some(if first.ends_with('{') { &rest[..rest.find("\n}")? + 2] } else { first })
}

fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "__tenon_assert" | "assert" | "__VERIFIER_assert" => Builtin::Assert,
        "__CPROVER_assert" => Builtin::Check,
        "__VERIFIER_assume" | "__CPROVER_assume" => Builtin::Assume,
        "reach_error" | "__VERIFIER_error" | "__assert_fail" | "__assert" | "__assert_func" => {
            Builtin::Fail
        }
        "abort" | "exit" | "_Exit" | "_exit" | "trap" => Builtin::Halt,
        "__tenon_require" => Builtin::Require,
        "__tenon_distance" => Builtin::Distance,
        _ if name.starts_with("__VERIFIER_nondet_") => Builtin::Arbitrary,
        _ => Builtin::Float(match name.strip_suffix('f').unwrap_or(name) {
            "fabs" => Op::Abs,
            "sqrt" => Op::Sqrt,
            "floor" => Op::Round(Rounding::Down),
            "ceil" => Op::Round(Rounding::Up),
            "trunc" => Op::Round(Rounding::TowardZero),
            "round" => Op::Round(Rounding::NearestAway),
            "rint" | "nearbyint" => Op::Round(Rounding::NearestEven),
            _ => return None,
        }),
    })
}

/// The feature that `name` belongs to, if it cannot pass for a function that returns any value.
fn refusal(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it));
    Some(match name {
        "malloc" | "calloc" | "realloc" | "free" | "aligned_alloc" | "posix_memalign"
        | "strdup" | "strndup" | "alloca" => "dynamic memory",
        "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" | "longjmp" | "_longjmp"
        | "siglongjmp" => "a non-local jump",
        "va_start" | "va_end" | "va_copy" => "a variable list of arguments",
        "signal" | "sigaction" | "atexit" => "a handler that the library calls",
        "fesetround" | "fesetenv" => "a change of the rounding mode",
        "fork" => "concurrency",
        _ if starts(&[
            "pthread_",
            "thrd_",
            "mtx_",
            "__sync_",
            "__atomic_",
            "__VERIFIER_atomic",
        ]) =>
        {
            "concurrency"
        }
        _ if starts(&["__CPROVER_"]) && builtin(name).is_none() => "this function of CBMC",
        _ => return None,
    })
}
