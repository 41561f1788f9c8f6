//! A selection as text, with the designs, types, constants and files that it needs elsewhere.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_core::source::Place;

use super::transfer::{absorb, admit_macros, extract};
use crate::document::{Composite, Design, Document, FORMAT_VERSION, Implementation, Instance};
use crate::edit::fragment::{self, LOOSE, Picked};
use crate::edit::{fresh_name, place};
use crate::store;

/// Where a project lies.
#[derive(Clone, Copy, Hash)]
pub struct Home<'a> {
    /// The folder that its paths are relative to.
    pub folder: &'a Path,
    /// What tells it from other projects there.
    pub name: &'a str,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Clip {
    #[serde(rename = "tenon-clipboard")]
    version: u32,
    /// Stands for the project that it was copied from.
    origin: String,
    /// Whether the instances of [`LOOSE`] only list whole designs.
    whole: bool,
    project: Document,
    files: Vec<(PathBuf, Content)>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl Home<'_> {
    /// The clipboard may be pasted anywhere, so it does not tell the path.
    fn mark(self) -> String {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }
}

/// The text that [`paste`] makes copies of `places` from: parts of one drawing, or whole designs.
pub fn copy(document: &Document, home: Home<'_>, places: &[Place]) -> Result<String, String> {
    let mut document = document.clone();
    let designs = places.iter().map(|it| match place::keys(it)[..] {
        ["designs", name] => Some(name.to_owned()),
        _ => None,
    });
    let designs: Option<Vec<_>> = designs.collect();
    let whole = designs.is_some();
    if let Some(designs) = designs {
        let listed = |design: String| (design.clone(), Instance { design, ..Instance::default() });
        let instances = designs.into_iter().map(listed).collect();
        let list = Implementation::Composite(Composite { instances, ..Composite::default() });
        let list = Design { implementation: Some(list), ..Design::default() };
        document.designs.insert(LOOSE.to_owned(), list.into());
    } else {
        fragment::cut_out(&mut document, &Picked::of(places)?)?;
    }
    let (project, files) = store::pack(&extract(&document, LOOSE), home.folder)
        .map_err(|error| format!("cannot read the sources: {error}"))?;
    let content = |bytes| {
        String::from_utf8(bytes).map_or_else(|it| Content::Bytes(it.into_bytes()), Content::Text)
    };
    let files = files.into_iter().map(|(path, bytes)| (path, content(bytes))).collect();
    let clip = Clip { version: FORMAT_VERSION, origin: home.mark(), whole, project, files };
    serde_json::to_string(&clip).map_err(|error| format!("cannot copy it: {error}"))
}

/// Adds what `text` holds to the drawing of `design`, or to the project, and returns its places.
pub fn paste(
    document: &mut Document,
    home: Home<'_>,
    design: &str,
    text: &str,
) -> Result<Vec<Place>, String> {
    let Clip { origin, whole, mut project, mut files, .. } = read(text)?;
    let loose = project.designs.get(LOOSE).filter(|_| project.top == LOOSE);
    let loose = loose.ok_or("what is on the clipboard is damaged: it has no selection")?;
    if !whole {
        fragment::admit(document, design, loose)?;
    }
    // Within one project a name means the same design, even if that has changed since the copy.
    // A design that was itself copied comes as it was.
    if origin == home.mark() {
        let listed = loose.instances().filter(|_| whole).cloned().unwrap_or_default();
        project
            .designs
            .retain(|name, _| listed.contains_key(name) || !document.designs.contains_key(name));
        project.types.retain(|name, _| !document.types.contains_key(name));
        project.constants.retain(|name, _| !document.constants.contains_key(name));
        project.externs.clear();
        if project.designs.values().all(|it| it.sources().is_empty()) {
            (project.settings, files) = Default::default();
        }
    }
    admit_macros(&project, document)?;
    let bytes = |content| match content {
        Content::Text(text) => text.into_bytes(),
        Content::Bytes(bytes) => bytes,
    };
    let files = files.into_iter().map(|(path, content)| (path, bytes(content))).collect();
    let project = store::unpack(&project, &files, home.folder, "pasted")
        .map_err(|error| format!("cannot paste the sources: {error}"))?;
    let before = document.clone();
    let loose = absorb(project, document, home.folder)?;
    if !whole {
        return fragment::insert(document, &loose, design);
    }
    let list = document.designs.shift_remove(&loose).unwrap_or_default();
    let names = list.instances().into_iter().flat_map(|it| it.values()).map(|it| &it.design);
    let pasted = |name: &String| match before.designs.get(name) {
        None => place::design(name),
        Some(original) => {
            let new = fresh_name(name, |it| document.designs.contains_key(it));
            document.designs.insert(new.clone(), original.clone());
            document.layout.extend(before.layout.get(name).map(|it| (new.clone(), it.clone())));
            place::design(&new)
        }
    };
    Ok(names.map(pasted).collect())
}

fn read(text: &str) -> Result<Clip, String> {
    let text = text.trim_start_matches('\u{feff}');
    let outline = serde_json::from_str(text).unwrap_or(json!(null));
    match outline.get("tenon-clipboard") {
        Some(version) if *version == FORMAT_VERSION => serde_json::from_str(text)
            .map_err(|error| format!("what is on the clipboard is damaged: {error}")),
        Some(_) => Err("what is on the clipboard was copied in another version of Tenon".into()),
        None => Err("the clipboard holds nothing that was copied in Tenon".into()),
    }
}
