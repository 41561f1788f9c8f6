//! From files to packages, and the choice of the root.

mod atom;
mod code;
mod composition;
mod declarations;
mod parser;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tenon_core::source::{Diagnostic, Origin, Position, read_text};

use super::fault::{Fallible, Fault};
use super::tree::{Declaration, Instance, Name, Package, Site};
pub(super) use parser::Parser;

/// BIP files that have been read, with the packages that they use.
#[derive(Debug)]
pub struct Unit {
    /// The packages; the first sees the type of the root.
    pub packages: Vec<Package>,
    /// The system.
    pub root: Instance,
    sources: Sources,
}

impl Unit {
    /// Reads `files`, and picks the root as [`model`](super::model) does.
    pub fn read(files: &[PathBuf], top: Option<&str>) -> Result<Self, Diagnostic> {
        let mut sources = Sources::default();
        let mut packages = vec![];
        for file in files {
            let start = || Position { file: file.as_path().into(), line: 1, column: 1 };
            let text = read_text(file).map_err(|it| Diagnostic::new(start(), it.to_string()))?;
            packages.push(sources.parse(file, text).map_err(|it| sources.diagnostic(it))?);
        }
        let root = sources.add_used(&mut packages).and_then(|()| {
            let (package, root) = root(&packages[..files.len()], top)?;
            packages.swap(0, package);
            Ok(root)
        });
        Ok(Self { root: root.map_err(|it| sources.diagnostic(it))?, packages, sources })
    }

    /// Where `site` is.
    pub fn origin(&self, site: Site) -> Origin {
        self.sources.position(site).into()
    }
}

/// The root, and the position of the package that it is found in.
fn root(packages: &[Package], top: Option<&str>) -> Fallible<(usize, Instance)> {
    let start = packages.first().map_or(Site(0), |it| it.name.site);
    let declarations = || {
        let numbered = packages.iter().enumerate();
        numbered.flat_map(|(at, package)| package.declarations.iter().map(move |it| (at, it)))
    };
    if let Some(top) = top {
        let root = Parser::aside(top, start).root();
        let root =
            root.map_err(|it| start.fault(format!("in the root `{top}`: {}", it.message)))?;
        let home = declarations().find(|it| it.1.name().text == root.ty.text);
        return Ok((home.map_or(0, |it| it.0), root));
    }
    let named = packages.iter().enumerate().filter_map(|(at, it)| Some((at, it.root.clone()?)));
    let mut candidates: Vec<_> = named.collect();
    if candidates.is_empty() {
        let compounds = declarations().filter_map(|it| match it.1 {
            Declaration::Compound(compound) => Some(compound),
            _ => None,
        });
        let flat = compounds.clone().next().is_none();
        let inner = compounds.flat_map(|it| &it.components);
        let inner: FxHashSet<_> = inner.filter_map(|it| it.ty.text.rsplit('.').next()).collect();
        let outer = declarations().filter(|(_, it)| match it {
            Declaration::Compound(compound) => !inner.contains(&*compound.name.text),
            Declaration::Atom(_) => flat,
            _ => false,
        });
        let instance = |ty: &Name| Instance { name: ty.clone(), ty: ty.clone(), arguments: vec![] };
        candidates.extend(outer.map(|(at, it)| (at, instance(it.name()))));
    }
    if candidates.len() > 1 {
        let names: Vec<_> = candidates.iter().map(|it| format!("`{}`", it.1.ty.text)).collect();
        let names = names.join(", ");
        return Err(start.fault(format!("choose the root with `--top`: it could be {names}")));
    }
    candidates.pop().ok_or_else(|| start.fault("there is no compound type that could be the root"))
}

#[derive(Debug)]
struct File {
    path: Arc<Path>,
    text: String,
    /// The site of its first byte.
    first: usize,
    line_starts: Vec<usize>,
}

/// The texts that were read. Sites count their bytes, one file after another.
#[derive(Debug, Default)]
struct Sources(Vec<File>);

impl Sources {
    fn parse(&mut self, path: &Path, text: String) -> Fallible<Package> {
        let first = self.0.last().map_or(0, |last| last.first + last.text.len() + 1);
        let package = Parser::new(&text, Site(first)).package();
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1));
        self.0.push(File { path: path.into(), first, line_starts: line_starts.collect(), text });
        package
    }

    /// Reads the packages that are used and missing. `a.b` is the file `a/b.bip`, beside the file
    /// that uses it or in the folder that its own dotted name starts from.
    fn add_used(&mut self, packages: &mut Vec<Package>) -> Fallible<()> {
        let mut next = 0;
        while let Some(user) = packages.get(next) {
            let (file, depth) = (self.0[next].path.clone(), user.name.text.matches('.').count());
            for used in user.uses.clone() {
                if packages.iter().any(|it| it.name.text == used.text) {
                    continue;
                }
                let relative = format!("{}.bip", used.text.replace('.', "/"));
                let beside = file.with_file_name(&relative);
                let from_root = file.with_file_name("../".repeat(depth) + &relative);
                let path = if beside.exists() { beside } else { from_root };
                let text = read_text(&path).map_err(|error| {
                    used.fault(format!("cannot be read from {}: {error}", path.display()))
                })?;
                let package = self.parse(&path, text)?;
                if package.name.text != used.text {
                    return Err(package.name.fault(format!("is used as `{}`", used.text)));
                }
                packages.push(package);
            }
            next += 1;
        }
        Ok(())
    }

    fn position(&self, Site(site): Site) -> Position {
        let Some(file) = self.0.iter().rfind(|it| it.first <= site) else {
            return Position { file: Path::new("").into(), line: 1, column: 1 };
        };
        let offset = file.text.floor_char_boundary(site - file.first);
        let line = file.line_starts.partition_point(|&start| start <= offset);
        let column = file.text[file.line_starts[line - 1]..offset].chars().count() + 1;
        Position { file: file.path.clone(), line: line as u32, column: column as u32 }
    }

    fn diagnostic(&self, fault: Fault) -> Diagnostic {
        Diagnostic::new(self.position(fault.site), fault.message)
    }
}
