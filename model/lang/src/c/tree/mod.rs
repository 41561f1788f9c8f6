//! A linked program as a typed tree, with every conversion explicit and every loop made of jumps.
//! Nodes lie in tables, so that a long chain is dropped without recursion.

mod code;
mod kind;
mod layout;
mod object;
mod types;

use std::sync::Arc;

use indexmap::IndexMap;
use tenon_core::source::{Diagnostic, Position};

pub use code::{Expr, Form, Operator, Stmt, Update};
pub use kind::{BitField, Field, Integer, Kind, Length, Rank, Record};
pub use layout::{Dimension, Lattice, Member, Spot, Strand};
pub use object::{
    Annotations, Builtin, Contract, Definition, Function, Linkage, Object, Part, Symbol,
};
pub use types::{Type, Types};

use super::interface::Constant;
use super::options::Target;
use super::text::Source;

/// An index into [`Tree::expressions`].
pub type ExprId = usize;
/// An index into [`Tree::objects`].
pub type ObjectId = usize;
/// An index into [`Tree::lists`].
pub type ListId = usize;
/// An index into [`Tree::scopes`].
pub type ScopeId = usize;
/// An index into [`Tree::labels`].
pub type LabelId = usize;

/// Some of the text of one of [`Tree::sources`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub source: usize,
    pub start: usize,
    pub end: usize,
    /// What a check of it points at: the operator, if it has one.
    pub focus: usize,
}

/// The object that null and numeric addresses point into. It has no memory.
pub const NOWHERE: ObjectId = 0;
/// The scope of all that is static.
pub const STATIC: ScopeId = 0;

#[derive(Clone, Debug)]
pub struct Tree {
    pub sources: Arc<[Source]>,
    pub types: Types,
    pub objects: Vec<Object>,
    /// Operands come before their users.
    pub expressions: Vec<Expr>,
    pub lists: Vec<Vec<Stmt>>,
    pub scopes: Vec<Scope>,
    /// Where each label stands.
    pub labels: Vec<Point>,
    pub constants: Vec<Constant>,
    /// The `typedef` names and tags at file scope.
    pub type_names: IndexMap<String, Type>,
}

/// A block, with its automatic variables in order.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub parent: ScopeId,
    pub function: ObjectId,
    pub objects: Vec<ObjectId>,
}

/// A place in a function, as a jump sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub scope: ScopeId,
    /// The objects before this one have been declared.
    pub declared: ObjectId,
}

impl Tree {
    pub fn new(sources: Arc<[Source]>, target: Target) -> Self {
        Self {
            sources,
            types: Types::new(target),
            objects: vec![Object::new("NULL", Type::VOID, Span::default())],
            expressions: vec![],
            lists: vec![],
            scopes: vec![Scope::default()],
            labels: vec![],
            constants: vec![],
            type_names: IndexMap::new(),
        }
    }

    pub fn add_object(&mut self, object: Object) -> ObjectId {
        let id = self.objects.len();
        self.scopes[object.scope].objects.push(id);
        self.objects.push(object);
        id
    }

    pub fn add_scope(&mut self, parent: ScopeId, function: ObjectId) -> ScopeId {
        self.scopes.push(Scope { parent, function, objects: vec![] });
        self.scopes.len() - 1
    }

    /// The variables and functions that the user's files name at file scope.
    pub fn file_scope(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        let named =
            |it: &(_, &Object)| matches!(it.1.linkage, Linkage::Internal | Linkage::External);
        self.objects.iter().enumerate().filter(named)
    }

    /// The function with a body that is called `name`; one that is not `static` comes first.
    pub fn function_named(&self, name: &str) -> Option<ObjectId> {
        let found = self.file_scope().filter(|it| it.1.name == name && it.1.has_body(&self.types));
        found.min_by_key(|it| it.1.linkage != Linkage::External).map(|it| it.0)
    }

    pub fn position(&self, span: Span) -> Position {
        self.sources[span.source].position(span.focus)
    }

    pub fn fault(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.position(span), message)
    }

    /// The text of `span`, shortened if it is long.
    pub fn text(&self, span: Span) -> String {
        let text = &self.sources[span.source].text[span.start..span.end];
        if text.len() <= 100 {
            return text.trim().to_owned();
        }
        let (head, tail) = (text.floor_char_boundary(45), text.ceil_char_boundary(text.len() - 45));
        format!("{} ... {}", &text[..head], &text[tail..])
    }

    /// `scope` and those around it in its function, from the inside out.
    pub fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&it| Some(self.scopes[it].parent))
            .take_while(|&it| it != STATIC)
    }
}
