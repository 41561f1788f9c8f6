//! What a design can know of its C files.

use std::path::PathBuf;

use tenon_core::program::Program;
use tenon_core::source::{Diagnostic, Place};

use super::interface::{Constant, Entry, Function, Global, Lowered, Parameter, Passing, Shape};
use super::options::Options;
use super::shape::shape_of;
use super::tree::{Definition, Kind, Length, Linkage, ObjectId, Tree, Type, Types};
use super::{check, lower, text};

/// C files that have been read and linked.
#[derive(Debug)]
pub struct Unit {
    tree: Tree,
}

/// The tree of `files`, which has their macros as constants if `with_macros`.
pub fn read(files: &[PathBuf], options: &Options, with_macros: bool) -> Result<Tree, Diagnostic> {
    if files.is_empty() {
        return Err(Diagnostic::new(Place::default(), "there is no C file to read"));
    }
    check::link(text::read(files, options, with_macros)?, options.target)
}

impl Unit {
    /// Reads `files` as one program.
    pub fn read(files: &[PathBuf], options: &Options) -> Result<Self, Vec<Diagnostic>> {
        read(files, options, true).map(|tree| Self { tree }).map_err(|fault| vec![fault])
    }

    /// The functions that have a body, in order.
    pub fn functions(&self) -> Vec<Function> {
        let (tree, types) = (&self.tree, &self.tree.types);
        let parameter = |&(id, declared): &(ObjectId, Type)| {
            let object = &tree.objects[id];
            let shape =
                port_type(types, object.ty, declared).and_then(|it| shape_of(types, it, None));
            Parameter { name: object.name.clone(), shape, passing: passing(types, object.ty) }
        };
        let functions =
            tree.file_scope().filter(|it| it.1.has_body(types)).map(|(_, object)| Function {
                name: object.name.clone(),
                position: tree.position(object.span),
                private: object.linkage == Linkage::Internal,
                parameters: object.parameters.iter().map(parameter).collect(),
                result: if let Kind::Function(result, _) = types.kind(object.ty) {
                    shape_of(types, result, None)
                } else {
                    None
                },
                contract: object
                    .contract
                    .iter()
                    .flat_map(|it| &it.annotations.clauses)
                    .map(|it| it.annotation.clone())
                    .collect(),
            });
        functions.collect()
    }

    /// The variables at file scope that have a shape, in order.
    pub fn globals(&self) -> Vec<Global> {
        self.numbered_globals().into_iter().map(|it| it.1).collect()
    }

    /// The enumerators at file scope, and the user's macros that stand for numbers.
    pub fn constants(&self) -> Vec<Constant> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.tree.constants.iter().filter(|it| seen.insert(&it.name)).cloned().collect()
    }

    /// The `typedef` names and the tags at file scope that have a shape, which ports may name.
    pub fn types(&self) -> Vec<(String, Shape)> {
        let shaped = |(name, &ty): (&String, &Type)| {
            Some((name.clone(), shape_of(&self.tree.types, ty, None)?))
        };
        self.tree.type_names.iter().filter_map(shaped).collect()
    }

    /// Adds a fresh copy of all that `entries` reach to `program`.
    pub fn lower(
        &self,
        program: &mut Program,
        entries: &[Entry],
    ) -> Result<Lowered, Vec<Diagnostic>> {
        lower::lower(program, self.tree.clone(), entries, self.numbered_globals())
            .map_err(|fault| vec![fault])
    }

    fn numbered_globals(&self) -> Vec<(ObjectId, Global)> {
        let tree = &self.tree;
        let usable =
            tree.file_scope().filter(|it| !matches!(it.1.definition, Definition::Refused(_)));
        let globals = usable.filter_map(|(id, object)| {
            let shape = shape_of(&tree.types, object.ty, None)?;
            Some((
                id,
                Global {
                    name: object.name.clone(),
                    shape,
                    constant: object.ty.constant,
                    position: tree.position(object.span),
                },
            ))
        });
        globals.collect()
    }
}

/// The type of the port for a parameter of type `ty` that was written as `declared`. The members
/// of a union cannot be given values one by one, so it has none.
pub fn port_type(types: &Types, ty: Type, declared: Type) -> Option<Type> {
    let is_array = matches!(types.kind(declared), Kind::Array(_, Length::Fixed(_)));
    Some(if is_array { declared } else { types.pointee(ty).unwrap_or(ty) })
        .filter(|&it| !types.has_union(it))
}

pub fn passing(types: &Types, ty: Type) -> Passing {
    match types.pointee(ty) {
        None => Passing::Value,
        Some(to) if to.constant => Passing::ConstPointer,
        Some(_) => Passing::Pointer,
    }
}
