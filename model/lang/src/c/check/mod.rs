//! Parses preprocessed files, checks their names and types, and links them into one tree.

mod annotation;
mod call;
mod constant;
mod conversion;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initialiser;
mod library;
mod literal;
mod operators;
mod records;
mod specifiers;
mod statement;

use std::collections::BTreeMap;
use std::sync::Arc;

use lang_c::ast::{ExternalDeclaration, TranslationUnit};
use lang_c::driver::{Config, SyntaxError, parse_preprocessed};
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::Diagnostic;
use tenon_core::term::Terms;

use super::options::Target;
use super::text::{Class, Clause, Source, tokens, with_stack};
use super::tree::{ExprId, Kind, ObjectId, STATIC, ScopeId, Span, Symbol, Tree, Type};
use function::Body;

/// The program that `sources` make up. There is at least one.
pub fn link(sources: Vec<Source>, target: Target) -> Result<Tree, Diagnostic> {
    let sources: Arc<[Source]> = sources.into();
    let depth = sources.iter().map(|it| it.depth).max().unwrap_or(0);
    let job = || {
        let parsed = |it: &Source| parse(it.text.clone()).map_err(|error| syntax_fault(it, &error));
        let units = sources.iter().map(parsed).collect::<Result<Vec<_>, _>>()?;
        let mut checker = Checker::new(Tree::new(sources.clone(), target));
        let exported = units.iter().flat_map(function::defined).filter(|it| !it.1);
        let exported: Vec<_> = exported.map(|it| it.0).collect();
        for (source, unit) in units.iter().enumerate() {
            let own = function::defined(unit).map(|it| it.0);
            checker.defined = own.chain(exported.iter().copied()).map(str::to_owned).collect();
            checker.file(source, unit).map_err(|fault| fault.diagnostic)?;
        }
        checker.complete_tentative_arrays();
        Ok(checker.tree)
    };
    let too_deep = |error| {
        Diagnostic::new(sources[0].position(0), format!("this is too deep to read: {error}"))
    };
    with_stack(depth, job).map_err(too_deep)?
}

fn parse(text: String) -> std::result::Result<TranslationUnit, SyntaxError> {
    parse_preprocessed(&Config::with_gcc(), text).map(|it| it.unit)
}

fn syntax_fault(source: &Source, error: &SyntaxError) -> Diagnostic {
    let text = &source.text;
    let offset = text.floor_char_boundary(error.offset);
    let start = text[..offset].rfind([';', '{', '}', '(', ',']).map_or(0, |it| it + 1);
    let near = tokens(&text[start..text.floor_char_boundary(offset + 200)]);
    let at = |token: &str| token.as_ptr().addr() - text.as_ptr().addr();
    let found = near.iter().position(|it| at(it.text) + it.text.len() > offset);
    let is_word = |index: usize| near.get(index).is_some_and(|it| it.class == Class::Word);
    let (offset, message) = match found {
        None => (offset, "the file ends too early".to_owned()),
        Some(1)
            if is_word(0)
                && is_word(1)
                && error.expected.contains("(")
                && error.expected.contains("=") =>
        {
            (at(near[0].text), format!("`{}` is not a known type", near[0].text))
        }
        Some(index) => {
            let hint =
                if error.expected.contains(";") { "; is a `;` missing before it?" } else { "" };
            (at(near[index].text), format!("`{}` is not expected here{hint}", near[index].text))
        }
    };
    Diagnostic::new(source.position(offset), message)
}

/// Why something cannot be read.
struct Fault {
    diagnostic: Diagnostic,
    /// Whether it is valid C that is not supported, which matters only if a check needs it.
    unsupported: bool,
}

type Result<T, E = Fault> = std::result::Result<T, E>;

struct Checker {
    tree: Tree,
    /// For constant expressions.
    terms: Terms,
    source: usize,
    /// Stands for every span while text is read that the user has not written.
    site: Option<Span>,
    /// The names of each open scope. A tag is known with its keyword, as in `struct tank`.
    names: Vec<FxHashMap<String, Symbol>>,
    scope: ScopeId,
    externals: FxHashMap<String, ObjectId>,
    /// The functions that the user has defined and this file can call.
    defined: FxHashSet<String>,
    /// The functions of the library whose addresses are taken.
    addressed: FxHashMap<String, ObjectId>,
    /// Those of this file that nothing has claimed yet.
    annotations: BTreeMap<usize, Vec<Clause>>,
    body: Body,
}

impl Checker {
    fn new(tree: Tree) -> Self {
        Self {
            tree,
            terms: Terms::default(),
            source: 0,
            site: None,
            names: vec![],
            scope: STATIC,
            externals: FxHashMap::default(),
            defined: FxHashSet::default(),
            addressed: FxHashMap::default(),
            annotations: BTreeMap::new(),
            body: Body::default(),
        }
    }

    fn file(&mut self, source: usize, unit: &TranslationUnit) -> Result<()> {
        self.source = source;
        self.annotations = self.tree.sources[source].annotations.clone();
        let list = Symbol::Type(self.tree.types.intern(Kind::Refused("`va_list`", 8)));
        self.names = vec![FxHashMap::from_iter([("__builtin_va_list".to_owned(), list)])];
        for item in &unit.0 {
            match &item.node {
                ExternalDeclaration::Declaration(it) => self.declaration(it, &mut vec![])?,
                ExternalDeclaration::StaticAssert(it) => self.static_assert(it)?,
                ExternalDeclaration::FunctionDefinition(it) => self.definition(it)?,
            }
        }
        self.refuse_unclaimed_annotations()?;
        self.read_macros();
        Ok(())
    }

    fn span(&self, span: lang_c::span::Span) -> Span {
        self.site.unwrap_or_else(|| {
            let text = self.tree.sources[self.source].text.get(span.start..span.end).unwrap_or("");
            let start = if text.is_empty() { 0 } else { span.start };
            Span {
                source: self.source,
                start,
                end: start + text.trim_end().len(),
                focus: span.start,
            }
        })
    }

    fn invalid(&self, span: Span, message: impl Into<String>) -> Fault {
        Fault { diagnostic: self.tree.fault(span, message), unsupported: false }
    }

    fn unsupported(&self, span: Span, what: &str) -> Fault {
        Fault { unsupported: true, ..self.invalid(span, format!("{what} is not supported")) }
    }

    fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.names.iter().rev().find_map(|names| names.get(name))
    }

    /// What `name` means in the innermost scope alone.
    fn declared_here(&self, name: &str) -> Option<&Symbol> {
        self.names.last()?.get(name)
    }

    fn bind(&mut self, name: &str, symbol: Symbol) {
        if let (Symbol::Type(ty), 1, None) = (&symbol, self.names.len(), self.site) {
            let plain = name.rsplit(' ').next().unwrap_or(name);
            self.tree.type_names.entry(plain.to_owned()).or_insert(*ty);
        }
        if let Some(names) = self.names.last_mut() {
            names.insert(name.to_owned(), symbol);
        }
    }

    /// Runs `read` in a new scope of `function`.
    fn scoped<T>(&mut self, function: ObjectId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope;
        self.scope = self.tree.add_scope(outer, function);
        self.names.push(FxHashMap::default());
        let result = read(self);
        self.names.pop();
        self.scope = outer;
        result
    }

    fn ty(&self, id: ExprId) -> Type {
        self.tree.expressions[id].ty
    }

    fn kind(&self, id: ExprId) -> Kind {
        self.tree.types.kind(self.ty(id))
    }

    fn span_of(&self, id: ExprId) -> Span {
        self.tree.expressions[id].span
    }
}
