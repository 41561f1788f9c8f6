//! What stands before a declarator: the basic type, qualifiers, storage class and attributes.

use lang_c::ast::{
    AlignmentSpecifier, DeclarationSpecifier, Expression, Extension, FunctionSpecifier,
    SpecifierQualifier, StorageClassSpecifier, TypeOf, TypeQualifier, TypeSpecifier,
};
use lang_c::span::Node;

use super::{Checker, Result};
use crate::c::text::is_harmless;
use crate::c::tree::{Kind, Rank, Span, Symbol, Type};

/// The attributes that matter.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub packed: bool,
    pub aligned: u64,
    pub noreturn: bool,
    pub weak: bool,
    pub inline: bool,
    /// The width that `mode` gives an integer.
    pub mode: Option<u32>,
}

pub struct Specifiers {
    pub ty: Type,
    pub storage: Option<StorageClassSpecifier>,
    pub attributes: Attributes,
}

/// A specifier that both declarations and type names can have.
#[derive(Clone, Copy)]
enum Word<'a> {
    Type(&'a Node<TypeSpecifier>),
    Qualifier(&'a Node<TypeQualifier>),
    Attributes(&'a [Node<Extension>]),
}

impl Checker {
    pub(super) fn specifiers(&mut self, all: &[Node<DeclarationSpecifier>]) -> Result<Specifiers> {
        let (mut words, mut storage, mut attributes) = (vec![], None, Attributes::default());
        for specifier in all {
            let span = self.span(specifier.span);
            match &specifier.node {
                DeclarationSpecifier::TypeSpecifier(it) => words.push(Word::Type(it)),
                DeclarationSpecifier::TypeQualifier(it) => words.push(Word::Qualifier(it)),
                DeclarationSpecifier::Extension(it) => words.push(Word::Attributes(it)),
                DeclarationSpecifier::StorageClass(it)
                    if it.node == StorageClassSpecifier::ThreadLocal =>
                {
                    return Err(self.unsupported(span, "thread-local storage"));
                }
                DeclarationSpecifier::StorageClass(it) => storage = Some(it.node.clone()),
                DeclarationSpecifier::Function(it) if it.node == FunctionSpecifier::Inline => {
                    attributes.inline = true
                }
                DeclarationSpecifier::Function(_) => attributes.noreturn = true,
                DeclarationSpecifier::Alignment(it) => {
                    attributes.aligned = match &it.node {
                        AlignmentSpecifier::Constant(bytes) => self.alignment(bytes)?,
                        AlignmentSpecifier::Type(name) => {
                            let ty = self.type_name(name)?;
                            self.tree.types.align(ty)
                        }
                    };
                }
            }
        }
        Ok(Specifiers { storage, ..self.words(&words, attributes)? })
    }

    pub(super) fn member_specifiers(
        &mut self,
        all: &[Node<SpecifierQualifier>],
    ) -> Result<Specifiers> {
        let words = all.iter().map(|it| match &it.node {
            SpecifierQualifier::TypeSpecifier(it) => Word::Type(it),
            SpecifierQualifier::TypeQualifier(it) => Word::Qualifier(it),
            SpecifierQualifier::Extension(it) => Word::Attributes(it),
        });
        self.words(&words.collect::<Vec<_>>(), Attributes::default())
    }

    fn words(&mut self, mut words: &[Word], mut attributes: Attributes) -> Result<Specifiers> {
        let (mut keywords, mut named, mut qualifiers, mut span) =
            (vec![], None, vec![], Span::default());
        while let [word, rest @ ..] = words {
            words = rest;
            match *word {
                Word::Qualifier(it) => qualifiers.push(it),
                Word::Attributes(it) => self.attributes(it, &mut attributes)?,
                Word::Type(it) => {
                    span = self.span(it.span);
                    match keyword(&it.node) {
                        Some(keyword) => keywords.push(keyword),
                        None => named = Some(self.named_type(it, &mut words)?),
                    }
                }
            }
        }
        let types = &mut self.tree.types;
        let has = |word| keywords.contains(&word);
        let ty = match named {
            Some(ty) => Some(ty),
            None if has("_Complex") => Some(types.intern(Kind::Refused("`_Complex`", 16))),
            None if has("long") && has("double") => {
                Some(types.intern(Kind::Refused("`long double`", 16)))
            }
            None => types.spelled(&keywords),
        };
        let ty = ty
            .ok_or_else(|| self.invalid(span, format!("`{}` is not a type", keywords.join(" "))))?;
        let ty = qualifiers.into_iter().fold(ty, |ty, it| self.qualify(ty, &it.node));
        Ok(Specifiers { ty, storage: None, attributes })
    }

    /// The attributes right after the body of a struct, union or enum belong to it.
    fn named_type(&mut self, specifier: &Node<TypeSpecifier>, rest: &mut &[Word]) -> Result<Type> {
        let has_body = match &specifier.node {
            TypeSpecifier::Struct(it) => it.node.declarations.is_some(),
            TypeSpecifier::Enum(it) => !it.node.enumerators.is_empty(),
            _ => false,
        };
        let mut own = Attributes::default();
        while let ([Word::Attributes(it), later @ ..], true) = (*rest, has_body) {
            self.attributes(it, &mut own)?;
            *rest = later;
        }
        match &specifier.node {
            TypeSpecifier::Struct(it) => self.record(it, own),
            TypeSpecifier::Enum(it) => self.enumeration(it, own),
            TypeSpecifier::TypedefName(name) => match self.lookup(&name.node.name) {
                Some(Symbol::Type(ty)) => Ok(*ty),
                _ => Err(self
                    .invalid(self.span(name.span), format!("`{}` is not a type", name.node.name))),
            },
            TypeSpecifier::TypeOf(it) => match &it.node {
                TypeOf::Type(name) => self.type_name(name),
                TypeOf::Expression(it) => {
                    self.unevaluated(|checker| checker.expression(it).map(|it| checker.ty(it)))
                }
            },
            TypeSpecifier::Atomic(_) => Ok(self.qualify(Type::VOID, &TypeQualifier::Atomic)),
            _ => Ok(self.tree.types.intern(Kind::Refused("`_FloatN`", 16))),
        }
    }

    pub(super) fn qualify(&mut self, mut ty: Type, qualifier: &TypeQualifier) -> Type {
        match qualifier {
            TypeQualifier::Const => ty.constant = true,
            TypeQualifier::Volatile => ty.volatile = true,
            TypeQualifier::Atomic => return self.refused(ty, "`_Atomic`"),
            _ => {}
        }
        ty
    }

    /// A type of the size of `ty` that cannot be used.
    pub(super) fn refused(&mut self, ty: Type, what: &'static str) -> Type {
        self.tree.types.intern(Kind::Refused(what, self.tree.types.stride(ty)))
    }

    pub(super) fn attributes(
        &mut self,
        all: &[Node<Extension>],
        found: &mut Attributes,
    ) -> Result<()> {
        for extension in all {
            let Extension::Attribute(attribute) = &extension.node else { continue };
            let argument = attribute.arguments.first();
            match (attribute.name.node.trim_matches('_'), argument) {
                ("packed", _) => found.packed = true,
                ("noreturn", _) => found.noreturn = true,
                ("weak", _) => found.weak = true,
                ("aligned", Some(bytes)) => {
                    found.aligned = found.aligned.max(self.alignment(bytes)?)
                }
                ("aligned", None) => found.aligned = 16,
                ("mode", Some(Node { node: Expression::Identifier(mode), span })) => {
                    found.mode = Some(match mode.node.name.trim_matches('_') {
                        "QI" | "byte" => 8,
                        "HI" => 16,
                        "SI" => 32,
                        "DI" => 64,
                        "word" | "pointer" => self.tree.types.target.pointer_bits(),
                        other => {
                            return Err(
                                self.unsupported(self.span(*span), &format!("the mode `{other}`"))
                            );
                        }
                    });
                }
                (name, _) if is_harmless(name) => {}
                (name, _) => {
                    return Err(self.unsupported(
                        self.span(extension.span),
                        &format!("the attribute `{name}`"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn alignment(&mut self, bytes: &Node<Expression>) -> Result<u64> {
        let number = u64::try_from(self.integer_constant(bytes)?).ok();
        let valid = number.filter(|&it| it == 0 || (it.is_power_of_two() && it <= 1 << 28));
        valid.ok_or_else(|| {
            self.invalid(self.span(bytes.span), "an alignment must be a power of two")
        })
    }

    /// The integer type of this width, with the sign of `like`.
    pub(super) fn with_width(&self, like: Type, bits: u32) -> Type {
        let types = &self.tree.types;
        let Some(integer) = types.as_integer(like) else { return like };
        let all = [Rank::Int, Rank::Char, Rank::Short, Rank::Long, Rank::LongLong]
            .map(|it| types.integer(it, integer.signed));
        all.into_iter()
            .find(|&it| types.stride(it) * 8 == u64::from(bits))
            .unwrap_or(like)
            .qualified_like(like)
    }
}

fn keyword(specifier: &TypeSpecifier) -> Option<&'static str> {
    Some(match specifier {
        TypeSpecifier::Void => "void",
        TypeSpecifier::Char => "char",
        TypeSpecifier::Short => "short",
        TypeSpecifier::Int => "int",
        TypeSpecifier::Long => "long",
        TypeSpecifier::Float => "float",
        TypeSpecifier::Double => "double",
        TypeSpecifier::Signed => "signed",
        TypeSpecifier::Unsigned => "unsigned",
        TypeSpecifier::Bool => "_Bool",
        TypeSpecifier::Complex => "_Complex",
        _ => return None,
    })
}
