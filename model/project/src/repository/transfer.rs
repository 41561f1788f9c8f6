//! Taking a design, with all that it needs, from one project to another.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::json;
use tenon_core::source::{Place, read_text};

use super::Entry;
use crate::document::{Design, Document, Table, TypeDefinition, owner_and_member};
use crate::edit::reach::{parts_of, reach};
use crate::edit::references::texts;
use crate::edit::{self, Edit, fresh_name, mentions, names_in_use};
use crate::store;

/// Brings `entry` into `project`, which lies in `folder`, and returns its name there.
pub fn fetch(entry: &Entry, project: &mut Document, folder: &Path) -> Result<String, String> {
    adopt(&extract(&entry.document, &entry.name), &entry.folder, project, folder)
}

/// Writes `design` of the project in `folder` into the folder `repository`, and returns its file.
/// An earlier version is kept beside it.
pub fn deposit(
    document: &Document,
    folder: &Path,
    design: &str,
    repository: &Path,
) -> Result<PathBuf, String> {
    let fault = |error| format!("cannot deposit {design} in {}: {error}", repository.display());
    let stem = design.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let home =
        repository.join(fresh_name(&stem, |name| repository.join(name).symlink_metadata().is_ok()));
    std::fs::create_dir_all(&home).map_err(fault)?;
    let carried = store::carry(&extract(document, design), folder, &home, &stem).map_err(fault)?;
    let file = home.join(format!("{stem}.tenon"));
    store::save(&carried, &file).map_err(fault)?;
    Ok(file)
}

/// Adds all of `incoming`, which lies in the folder `from`, to `project` in the folder `to`, and
/// returns the name that its top design has there. What the project has already is shared, and
/// what differs from its namesake gets a new name.
pub fn adopt(
    incoming: &Document,
    from: &Path,
    project: &mut Document,
    to: &Path,
) -> Result<String, String> {
    admit_macros(incoming, project)?;
    let incoming = store::carry(incoming, from, to, &incoming.top)
        .map_err(|error| format!("cannot copy the sources: {error}"))?;
    absorb(incoming, project, to)
}

/// Whether no macro of `incoming` has another value in `project`.
pub fn admit_macros(incoming: &Document, project: &Document) -> Result<(), String> {
    let macro_name = |define: &str| define.split('=').next().map(str::to_owned);
    for define in &incoming.settings.defines {
        let mut own = project.settings.defines.iter();
        if let Some(own) = own.find(|own| *own != define && macro_name(own) == macro_name(define)) {
            return Err(format!("it needs the macro `{define}`, but this project defines `{own}`"));
        }
    }
    Ok(())
}

/// As [`adopt`], for a document whose paths already work in the `folder` of `project`.
pub fn absorb(
    mut incoming: Document,
    project: &mut Document,
    folder: &Path,
) -> Result<String, String> {
    keeps_meaning(&incoming, project, folder)?;
    keeps_meaning(project, &incoming, folder)?;
    // A new name changes the things that mention it, which may then differ in their turn.
    for _ in 0..MOST_RENAMINGS {
        let clash =
            first_clash(&incoming, project).or_else(|| first_enumerator(&incoming, project));
        let Some(rename) = clash else {
            return Ok(merge(incoming, project));
        };
        edit::apply(&mut incoming, &rename)?;
    }
    Err("too many of its names are in use in this project".into())
}

/// Whether the sources of `own` would read the same with the macros and the include folders of `other` too.
fn keeps_meaning(own: &Document, other: &Document, folder: &Path) -> Result<(), String> {
    let (files, mut joined) = (store::used_files(own, folder), own.clone());
    let name = |file: &Path| file.strip_prefix(folder).unwrap_or(file).display().to_string();
    joined.settings.include.extend(other.settings.include.clone());
    if let Some(file) = store::used_files(&joined, folder).difference(&files).next() {
        return Err(format!(
            "include folders hold for the whole project, and `{}` could take the place of another header",
            name(file)
        ));
    }
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    for define in other.settings.defines.iter().filter(|it| !own.settings.defines.contains(it)) {
        let word = define.split(|it| !is_in_word(it)).next().unwrap_or_default();
        let uses = |file: &&PathBuf| {
            read_text(file).is_ok_and(|text| text.split(|it| !is_in_word(it)).any(|it| it == word))
        };
        if let Some(file) = files.iter().find(uses) {
            return Err(format!(
                "macros hold for the whole project, and `{define}` would change `{}`",
                name(file)
            ));
        }
    }
    Ok(())
}

const MOST_RENAMINGS: usize = 10_000;

fn first_clash(incoming: &Document, project: &Document) -> Option<Edit> {
    // Tables are equal in any order, but the order of ports and fields has meaning.
    let text = |document: &Document, table: &str, name: &str| match table {
        "designs" => document.designs.get(name).map(|it| json!(it).to_string()),
        _ => (document.types.get(name).map(|it| json!(it).to_string()))
            .or(document.constants.get(name).cloned()),
    };
    let mut names = (incoming.constants.keys().map(|name| ("constants", name)))
        .chain(incoming.types.keys().map(|name| ("types", name)))
        .chain(incoming.designs.keys().map(|name| ("designs", name)));
    names.find_map(|(table, name)| {
        let ours = text(incoming, table, name);
        let differs = |name: &str| text(project, table, name).is_some_and(|it| Some(it) != ours);
        let new = || fresh_name(name, |it| differs(it) || text(incoming, table, it).is_some());
        differs(name).then(|| Edit::Rename(Place::default().child(table).child(name), new()))
    })
}

/// A new name for a member of a new enumeration, if `project` has something else of its name.
fn first_enumerator(incoming: &Document, project: &Document) -> Option<Edit> {
    let [theirs, ours] = [incoming, project].map(|it| names_in_use(it, &Design::default()));
    incoming.types.iter().filter(|it| !project.types.contains_key(it.0)).find_map(|(name, it)| {
        let TypeDefinition::Enum(members) = it else { return None };
        let index = members.iter().position(|it| ours.contains(it))?;
        let new = fresh_name(&members[index], |it| ours.contains(it) || theirs.contains(it));
        Some(Edit::Rename(
            Place::default().child("types").child(name).child("enum").child(index),
            new,
        ))
    })
}

fn merge(incoming: Document, project: &mut Document) -> String {
    project.constants.extend(incoming.constants);
    project.types.extend(incoming.types);
    for (name, design) in incoming.designs {
        if !project.designs.contains_key(&name) {
            project.layout.extend(incoming.layout.get(&name).map(|it| (name.clone(), it.clone())));
            project.designs.insert(name, design);
        }
    }
    for (own, new) in [
        (&mut project.settings.include, incoming.settings.include),
        (&mut project.settings.defines, incoming.settings.defines),
        (&mut project.externs, incoming.externs),
    ] {
        let missing: Vec<_> = new.into_iter().filter(|it| !own.contains(it)).collect();
        own.extend(missing);
    }
    incoming.top
}

/// A project of `design` and the designs, types and constants that it needs.
pub fn extract(document: &Document, design: &str) -> Document {
    let parts = parts_of(document, design);
    let mut extract = Document { top: design.to_owned(), ..document.clone() };
    extract.designs.retain(|name, _| parts.contains(name.as_str()));
    extract.layout.retain(|name, _| parts.contains(name.as_str()));
    extract.settings.timeout.clear();
    if extract.designs.values().all(|design| design.sources().is_empty()) {
        extract.settings = Default::default();
    }
    if !extract.designs.values().any(|design| design.has_ports()) {
        extract.externs.clear();
    }
    let named = |mut document: Document| {
        let mut paths = vec![];
        texts(&mut document, |_, scope, text| {
            paths.extend((!scope.role.is_bare()).then(|| mentions(text)).into_iter().flatten());
        });
        paths.into_iter().map(|it| owner_and_member(&it).0.to_owned())
    };
    let own = Document { types: Table::new(), constants: Table::new(), ..extract.clone() };
    let used: FxHashSet<_> = reach(named(own), |name| {
        let mut definition = Document::default();
        definition
            .constants
            .extend(document.constants.get(&name).map(|it| (name.clone(), it.clone())));
        definition.types.extend(document.types.get(&name).map(|it| (name.clone(), it.clone())));
        named(definition)
    });
    extract.constants.retain(|name, _| used.contains(name));
    extract.types.retain(|name, definition| {
        used.contains(name) || matches!(definition, TypeDefinition::Enum(members) if members.iter().any(|it| used.contains(it)))
    });
    extract
}
