//! Makes machines and systems of BIP files.

mod machine;
mod system;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tenon_core::program::Program;
use tenon_core::source::Diagnostic;
use tenon_lang::bip::tree::{self, Declaration, Expr, Name};
use tenon_lang::bip::{self, Fallible, Names, Unit};
use tenon_lang::syntax::with_stack;

use crate::document::{Design, Document, Implementation, Priority, Table, Variable};
use crate::edit::{fresh_name, replace};

/// A project with the root of `files`, which is chosen as for verification, and the types that it
/// is built from. It has no layout, and does not need the files.
pub fn bip(files: &[PathBuf], top: Option<&str>) -> Result<Document, Vec<Diagnostic>> {
    let unit = Unit::read(files, top).map_err(|fault| vec![fault])?;
    // What follows may then take for granted that names are known and fit together.
    bip::component(&mut Program::default(), &unit.packages, &unit.root, &|it| unit.origin(it))
        .map_err(|fault| vec![fault])?;
    project(&unit).map_err(|it| vec![Diagnostic::new(unit.origin(it.site), it.message)])
}

/// The declarations of all packages, and the project so far.
struct Import<'a> {
    declarations: Table<Vec<&'a Declaration>>,
    document: Document,
}

fn project(unit: &Unit) -> Fallible<Document> {
    let packages: Vec<_> = unit.packages.iter().map(|it| format!("{}.", it.name)).collect();
    let mut unqualify = |name: &mut Name| {
        let own = packages.iter().filter_map(|it| name.text.strip_prefix(it));
        let is_declared = |own: &&str| {
            unit.packages.iter().flat_map(|it| &it.declarations).any(|it| it.name().text == *own)
        };
        if let Some(own) = own.filter(is_declared).map(str::to_owned).next() {
            name.text = own;
        }
    };
    let (mut root, mut all) = (unit.root.clone(), vec![]);
    root.change_names(&mut unqualify);
    for (home, package) in unit.packages.iter().enumerate() {
        let mut declarations = package.declarations.clone();
        declarations.change_names(&mut unqualify);
        all.extend(declarations.into_iter().map(|it| (home, it)));
    }
    uncover(&mut all);
    let (mut import, mut homes) =
        (Import { declarations: Table::new(), document: Document::default() }, Table::new());
    for (home, declaration) in &all {
        let name = declaration.name();
        let namesakes = import.declarations.entry(name.text.clone()).or_default();
        let is_new = namesakes.iter().all(|it| it.to_string() != declaration.to_string());
        if is_new && homes.insert(name.text.clone(), home).is_some_and(|other| other != home) {
            return Err(name.fault("is declared in two packages; rename one to import them"));
        }
        if is_new {
            namesakes.push(declaration);
            import.share(declaration);
        }
    }
    import.design(&root.ty.text);
    let mut document = import.document;
    if let Some(design) = document.designs.get_mut(&root.ty.text).map(Arc::make_mut) {
        let types = import.declarations[&root.ty.text].iter().flat_map(|it| parameters_of(it));
        for ((value, given), parameter) in
            design.parameters.values_mut().zip(&root.arguments).zip(types)
        {
            *value = of_type(given, &parameter.ty.text);
        }
    }
    document.top = root.ty.text;
    Ok(document)
}

/// Renames the parameters of compounds that would hide what connectors name. A connector does not
/// see the parameters around it, but an interaction does.
fn uncover(all: &mut [(usize, Declaration)]) {
    let mut covered = FxHashSet::default();
    for (_, declaration) in &*all {
        match declaration {
            Declaration::Constant(it) => _ = covered.insert(it.name.text.clone()),
            Declaration::Connector(it) => {
                covered.extend(it.data.iter().map(|it| it.name.text.clone()))
            }
            _ => {}
        }
    }
    for (_, declaration) in all {
        let Declaration::Compound(compound) = declaration else { continue };
        for at in 0..compound.parameters.len() {
            let old = compound.parameters[at].name.text.clone();
            let is_other = |name: &str| {
                name != old && compound.parameters.iter().any(|it| it.name.text == name)
            };
            let new = fresh_name(&old, |it| covered.contains(it) || is_other(it));
            let mut follow = |name: &mut Name| replace(&mut name.text, &old, &new);
            follow(&mut compound.parameters[at].name);
            compound.components.iter_mut().for_each(|it| it.arguments.change_names(&mut follow));
            compound.priorities.iter_mut().for_each(|it| it.guard.change_names(&mut follow));
        }
    }
}

impl<'a> Import<'a> {
    /// Keeps a constant or what is `extern`.
    fn share(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Constant(tree::Variable { name, ty, value: Some(value), .. })
                if (ty.text == "int" && self.is_arithmetic(value))
                    && !matches!(&*name.text, "preTime" | "postTime") =>
            {
                self.document.constants.insert(name.text.clone(), value.to_string());
            }
            Declaration::Constant(_) | Declaration::DataType(_) | Declaration::Function(_) => {
                self.document.externs.push(declaration.to_string());
            }
            _ => {}
        }
    }

    /// Whether `value` means the same as a constant of the project.
    fn is_arithmetic(&self, value: &Expr) -> bool {
        with_stack(|| match value {
            Expr::Int(_) => true,
            Expr::Name(name) => self.document.constants.contains_key(&name.text),
            Expr::Prefix(operator, inner) => operator.symbol == "-" && self.is_arithmetic(inner),
            Expr::Chain(first, rest) => {
                self.is_arithmetic(first)
                    && rest
                        .iter()
                        .all(|it| "+-*".contains(it.0.symbol) && self.is_arithmetic(&it.1))
            }
            _ => false,
        })
    }

    /// The declarations with this name.
    fn named(&self, name: &str) -> impl Iterator<Item = &'a Declaration> {
        self.declarations.get(name).into_iter().flatten().copied()
    }

    /// Adds the component type `name`, after those that it is built from.
    fn design(&mut self, name: &str) {
        let is_component =
            |it: &&Declaration| matches!(it, Declaration::Atom(_) | Declaration::Compound(_));
        let is_new = !self.document.designs.contains_key(name);
        let Some(declaration) = self.named(name).find(is_component).filter(|_| is_new) else {
            return;
        };
        let implementation = match declaration {
            Declaration::Atom(atom) => Implementation::Machine(machine::machine(atom)),
            Declaration::Compound(compound) => {
                with_stack(|| compound.components.iter().for_each(|it| self.design(&it.ty.text)));
                Implementation::System(self.system(compound))
            }
            _ => return,
        };
        let default = |it: &tree::Variable| {
            (it.name.text.clone(), of_type(&Expr::Int(0.into()), &it.ty.text))
        };
        let parameters = parameters_of(declaration).iter().map(default).collect();
        let design =
            Design { parameters, implementation: Some(implementation), ..Design::default() };
        self.document.designs.insert(name.to_owned(), Arc::new(design));
    }
}

fn parameters_of(declaration: &Declaration) -> &[tree::Variable] {
    match declaration {
        Declaration::Atom(it) => &it.parameters,
        Declaration::Compound(it) => &it.parameters,
        _ => &[],
    }
}

/// `value`, written so that it has the type `ty`: a parameter has the type of its default.
fn of_type(value: &Expr, ty: &str) -> String {
    match (ty, value) {
        ("int", Expr::Int(_)) | ("bool", Expr::Bool(_)) | (_, Expr::Float(_) | Expr::Text(_)) => {
            value.to_string()
        }
        ("int", _) => format!("0 + ({value})"),
        ("bool", Expr::Int(number)) => (*number != 0.into()).to_string(),
        ("bool", _) => format!("({value}) != 0"),
        ("float" | "double", Expr::Int(number)) => format!("{number}.0"),
        ("float" | "double", _) => format!("1.0 * ({value})"),
        _ => "\"\"".to_owned(),
    }
}

fn texts(names: &[Name]) -> Vec<String> {
    names.iter().map(|it| it.text.clone()).collect()
}

fn optional(value: &Option<Expr>) -> String {
    value.as_ref().map(Expr::to_string).unwrap_or_default()
}

fn code(statements: &[tree::Statement]) -> String {
    statements.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

fn variables(data: &[tree::Variable]) -> Table<Variable> {
    let variable = |it: &tree::Variable| Variable {
        ty: if it.ty.text == "float" { "double".to_owned() } else { it.ty.text.clone() },
        initial: optional(&it.value),
        exported: it.exported,
        constant: it.constant,
        input: false,
    };
    data.iter().map(|it| (it.name.text.clone(), variable(it))).collect()
}

fn priorities(rules: &[tree::Priority]) -> Table<Priority> {
    let side = |side: &Option<tree::Side>| match side {
        None => "*".to_owned(),
        Some(side) if side.ports.is_empty() => side.name.text.clone(),
        Some(side) => format!("{}: {}", side.name, texts(&side.ports).join(", ")),
    };
    table(rules.iter().map(|it| {
        let (low, high, guard) = (side(&it.low), side(&it.high), optional(&it.guard));
        (&it.name, Priority { each: String::new(), low, high, guard })
    }))
}

/// A table of things whose names BIP lets repeat.
fn table<'n, T>(things: impl Iterator<Item = (&'n Name, T)>) -> Table<T> {
    let mut taken = FxHashSet::default();
    things
        .map(|(name, it)| (fresh_name(&name.text, |it| !taken.insert(it.to_owned())), it))
        .collect()
}
