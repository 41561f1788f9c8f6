//! The source files that go wherever a document goes.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tenon_core::source::read_text;

use crate::document::{Design, Document, Settings};

/// Copies the sources of `document`, and the headers that they include, from the folder `from`
/// into the folder `to`, and returns the document with paths that work there.
///
/// No file is overwritten and none is written outside `to`: if a different file is in the way, all
/// go into a new subfolder named after `spare`. Absolute paths keep naming the same files.
pub fn carry(document: &Document, from: &Path, to: &Path, spare: &str) -> io::Result<Document> {
    carry_edited(document, from, to, spare, &Unsaved::new()).map(|it| it.0)
}

/// Texts that take the place of those in their files, by canonical path.
pub type Unsaved = HashMap<PathBuf, Arc<String>>;

/// As [`carry`], but the copies get the `unsaved` texts, and those in `from` that no design uses go along too. Also returns the files that were copied.
pub fn carry_edited(
    document: &Document,
    from: &Path,
    to: &Path,
    spare: &str,
    unsaved: &Unsaved,
) -> io::Result<(Document, Vec<PathBuf>)> {
    let (from, to) = (from.canonicalize()?, to.canonicalize()?);
    if from == to {
        return Ok((document.clone(), vec![]));
    }
    let (files, base) = gathered(document, &from, unsaved);
    if base.starts_with(&to) {
        return Ok((redirected(document, &from, &base, &relative(&base, &to)), vec![]));
    }
    let subfolder = write_files(&contents(&files, &base, unsaved)?, &to, spare)?;
    let copied = files.iter().filter_map(|it| it.canonicalize().ok()).collect();
    Ok((redirected(document, &from, &base, &subfolder), copied))
}

/// Files by their relative paths.
pub type Contents = Vec<(PathBuf, Vec<u8>)>;

/// The first half of [`carry`]: the files of `document`, and the document with paths among them.
pub fn pack(document: &Document, from: &Path) -> io::Result<(Document, Contents)> {
    let from = from.canonicalize()?;
    let unsaved = Unsaved::new();
    let (files, base) = gathered(document, &from, &unsaved);
    Ok((redirected(document, &from, &base, Path::new("")), contents(&files, &base, &unsaved)?))
}

/// The second half of [`carry`]. The `contents` may come from anywhere, so their paths are checked.
pub fn unpack(
    document: &Document,
    contents: &Contents,
    to: &Path,
    spare: &str,
) -> io::Result<Document> {
    let is_plain =
        |it| matches!(it, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    for (index, (file, _)) in contents.iter().enumerate() {
        let overlaps = |it: &(PathBuf, _)| it.0.starts_with(file) || file.starts_with(&it.0);
        if file.file_name().is_none()
            || !file.components().all(is_plain)
            || contents[..index].iter().any(overlaps)
        {
            return Err(io::Error::other(format!(
                "`{}` is no path for a source in the project's folder",
                file.display()
            )));
        }
    }
    let to = to.canonicalize()?;
    Ok(redirected(document, &to, &to, &write_files(contents, &to, spare)?))
}

/// The files of `document`, which lies in `from`, and the nearest folder that holds them and it.
fn gathered(document: &Document, from: &Path, unsaved: &Unsaved) -> (BTreeSet<PathBuf>, PathBuf) {
    let needed = |design: &Arc<Design>| needed_files(design, &document.settings, from, unsaved);
    let unused = unsaved.keys().filter(|it| it.starts_with(from)).cloned();
    let files: BTreeSet<_> = document.designs.values().flat_map(needed).chain(unused).collect();
    let base = from.ancestors().find(|base| files.iter().all(|file| file.starts_with(base)));
    (files, base.unwrap_or(from).to_owned())
}

fn contents(files: &BTreeSet<PathBuf>, base: &Path, unsaved: &Unsaved) -> io::Result<Contents> {
    let read = |file| edited(file, unsaved).map_or_else(|| std::fs::read(file), |it| Ok(it.into()));
    files.iter().map(|file| Ok((relative(file, base), read(file)?))).collect()
}

fn edited(file: &Path, unsaved: &Unsaved) -> Option<String> {
    unsaved.get(&file.canonicalize().ok()?).map(|it| it.to_string())
}

/// `document`, which lies in `from`, once what is in `base` has gone to `subfolder`.
fn redirected(document: &Document, from: &Path, base: &Path, subfolder: &Path) -> Document {
    let mut carried = document.clone();
    let redirect = |path: &mut String| {
        let old = resolve(from, path);
        if Path::new(path).is_relative() {
            let new =
                if old.starts_with(base) { subfolder.join(relative(&old, base)) } else { old };
            let new = new.components().collect::<PathBuf>().to_string_lossy().into_owned();
            *path = if new.is_empty() { ".".to_owned() } else { new };
        }
    };
    carried.settings.include.iter_mut().for_each(redirect);
    for design in carried.designs.values_mut().filter(|design| !design.sources().is_empty()) {
        Arc::make_mut(design).sources_mut().iter_mut().for_each(redirect);
    }
    carried
}

/// All files that the designs of `document`, which lies in `folder`, may read.
pub fn used_files(document: &Document, folder: &Path) -> BTreeSet<PathBuf> {
    gathered(document, folder, &Unsaved::new()).0
}

/// The files that the sources of `design` bring in, and that it does not list itself.
pub fn included_files(design: &Design, settings: &Settings, folder: &Path) -> Vec<PathBuf> {
    let is_listed = |file: &PathBuf| design.sources().iter().any(|it| resolve(folder, it) == *file);
    needed_files(design, settings, folder, &Unsaved::new())
        .into_iter()
        .filter(|file| !is_listed(file))
        .collect()
}

/// The existing sources and what they bring in, as far as these are named by relative paths.
fn needed_files(
    design: &Design,
    settings: &Settings,
    folder: &Path,
    unsaved: &Unsaved,
) -> BTreeSet<PathBuf> {
    let local = |paths: &[String]| -> Vec<_> {
        let relative = paths.iter().filter(|path| Path::new(path).is_relative());
        relative.map(|path| resolve(folder, path)).collect()
    };
    reached(local(design.sources()), &local(&settings.include), |it| {
        edited(it, unsaved).unwrap_or_else(|| read_text(it).unwrap_or_default())
    })
}

/// The existing files among `pending` and what they bring in, given how to `read` one.
pub(super) fn reached(
    mut pending: Vec<PathBuf>,
    include: &[PathBuf],
    read: impl Fn(&Path) -> String,
) -> BTreeSet<PathBuf> {
    let first = pending.first().and_then(|it| it.parent()).map(Path::to_owned);
    let (mut files, mut macros, mut computed) = (BTreeSet::new(), vec![], vec![]);
    while let Some(file) = pending.pop() {
        if !file.is_file() || !files.insert(file.clone()) {
            continue;
        }
        let text = read(&file);
        if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("bip")) {
            let words: Vec<_> = text.split_whitespace().collect();
            for used in words.windows(2).filter(|it| it[0] == "use") {
                let package = format!("{}.bip", used[1].replace('.', "/"));
                pending.extend(file.ancestors().skip(1).map(|it| resolve(it, &package)));
            }
        }
        let mut seek = |includer: &Path, header: &str| {
            let folders = includer.parent().into_iter().chain(include.iter().map(PathBuf::as_path));
            pending.extend(folders.map(|folder| resolve(folder, header)));
        };
        for header in named_after(&text, "include") {
            // A name in quotes is first sought beside the file.
            let beside = file.parent().map(|it| resolve(it, header)).filter(|it| it.is_file());
            match beside.filter(|_| !text.contains(&format!("<{header}>"))) {
                Some(beside) => seek(&file, &beside.to_string_lossy()),
                None => seek(&file, header),
            }
        }
        // A header may be named by a macro of any file.
        for line in text.lines().filter_map(|it| it.trim_start().strip_prefix('#')) {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["include", name, ..] if !name.starts_with(['"', '<']) => {
                    computed.push((name.to_owned(), file.clone()))
                }
                ["define", name, ..] => macros
                    .extend(named_after(line, name).map(|it| (name.to_owned(), it.to_owned()))),
                _ => {}
            }
        }
        for (name, includer) in &computed {
            macros.iter().filter(|it| it.0 == *name).for_each(|it| seek(includer, &it.1));
        }
        let memories = named_after(&text, "$readmemh").chain(named_after(&text, "$readmemb"));
        pending.extend(memories.filter_map(|name| Some(resolve(first.as_ref()?, name))));
    }
    files
}

/// The relative paths that follow `word` in C, Verilog or Lustre.
fn named_after<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(word).filter_map(move |(at, _)| {
        let operand =
            text[at + word.len()..].trim_start_matches(|it: char| it.is_whitespace() || it == '(');
        let path = operand.strip_prefix(['"', '<'])?.split(['"', '>', '\n']).next()?;
        Path::new(path).is_relative().then_some(path)
    })
}

/// Returns the subfolder of `to` that took the files, which is empty if `to` itself did.
fn write_files(contents: &Contents, to: &Path, spare: &str) -> io::Result<PathBuf> {
    let spare = spare.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let mut subfolder = PathBuf::new();
    let mut attempt = 0;
    while !contents.iter().all(|(file, content)| fits(to, &subfolder.join(file), content))
        || shadows(contents, &to.join(&subfolder))
    {
        attempt += 1;
        subfolder = if attempt == 1 { spare.clone() } else { format!("{spare}{attempt}") }.into();
    }
    for (file, content) in contents {
        let target = to.join(&subfolder).join(file);
        if !target.exists() {
            std::fs::create_dir_all(target.parent().unwrap_or(to))?;
            super::write_atomically(&target, content)?;
        }
    }
    Ok(subfolder)
}

/// Whether, with `contents` in `folder`, an `include` could find a file of the other side.
fn shadows(contents: &Contents, folder: &Path) -> bool {
    let own: BTreeSet<_> = contents.iter().map(|it| folder.join(&it.0)).collect();
    let folders: BTreeSet<_> = own.iter().filter_map(|it| it.parent()).collect();
    let finds_theirs = contents.iter().any(|(_, content)| {
        let text = String::from_utf8_lossy(content);
        let mut sought = named_after(&text, "include")
            .flat_map(|it| folders.iter().map(move |folder| resolve(folder, it)));
        sought.any(|it| it.starts_with(folder) && !own.contains(&it) && it.is_file())
    });
    let neighbours = folders
        .iter()
        .flat_map(|it| it.read_dir().into_iter().flatten().flatten())
        .map(|it| it.path());
    let is_source = |it: &PathBuf| {
        it.extension()
            .is_some_and(|it| INCLUDERS.iter().any(|known| it.eq_ignore_ascii_case(known)))
    };
    finds_theirs
        || neighbours.filter(|it| is_source(it) && !own.contains(it)).any(|file| {
            let (text, parent) =
                (read_text(&file).unwrap_or_default(), file.parent().unwrap_or(folder));
            named_after(&text, "include")
                .map(|it| resolve(parent, it))
                .any(|it| own.contains(&it) && !it.exists())
        })
}

/// The extensions of the files that can include others.
const INCLUDERS: [&str; 7] = ["c", "h", "v", "vh", "sv", "svh", "lus"];

/// Whether `file` already holds `content`, or can be created without following a link out of `to`.
fn fits(to: &Path, file: &Path, content: &[u8]) -> bool {
    let is_free = |path: &Path| to.join(path).symlink_metadata().is_err();
    let is_folder = |path: &Path| {
        path.as_os_str().is_empty() || to.join(path).symlink_metadata().is_ok_and(|it| it.is_dir())
    };
    if is_free(file) {
        file.ancestors().all(|path| is_free(path) || is_folder(path))
    } else {
        to.join(file).is_file() && std::fs::read(to.join(file)).is_ok_and(|old| old == content)
    }
}

fn relative(path: &Path, base: &Path) -> PathBuf {
    path.components().skip(base.components().count()).collect()
}

/// `path` as seen from `folder`, without `.` and `..`.
pub(super) fn resolve(folder: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in folder.join(path).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;

    fn project(root: &Path, source: &str) -> Document {
        for folder in ["old/project/inc", "old/lib", "new"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        let text = "#include <stdint.h>\r\n # include \"a.h\"\r\n";
        fs::write(root.join("old/project").join(source), text).unwrap();
        fs::write(root.join("old/project/inc/a.h"), "#include \"a.h\"").unwrap();
        let design = json!({"implementation": {"c": {"sources": [source]}}});
        let file = json!({"tenon": 1, "settings": {"include": ["inc"]}, "designs": {"A": design}});
        serde_json::from_value(file).unwrap()
    }

    #[test]
    fn a_different_file_is_never_overwritten() {
        let root = tempfile::tempdir().unwrap();
        let (from, to) = (root.path().join("old/project"), root.path().join("new"));
        let document = project(root.path(), "a.c");
        assert_eq!(carry(&document, &from, &to, "x").unwrap(), document);
        assert_eq!(carry(&document, &from, &to, "x").unwrap(), document);
        fs::write(to.join("inc/a.h"), "mine").unwrap();
        let carried = carry(&document, &from, &to, "../x").unwrap();
        assert_eq!(carried.designs["A"].sources(), ["___x/a.c"]);
        assert_eq!(carried.settings.include, ["___x/inc"]);
        assert!(to.join("___x/inc/a.h").is_file());
        assert_eq!(fs::read_to_string(to.join("inc/a.h")).unwrap(), "mine");
    }

    #[test]
    fn sources_above_the_project_land_inside_the_new_folder() {
        let root = tempfile::tempdir().unwrap();
        let (from, to) = (root.path().join("old/project"), root.path().join("new"));
        let carried = carry(&project(root.path(), "../lib/a.c"), &from, &to, "x").unwrap();
        assert_eq!(carried.designs["A"].sources(), ["lib/a.c"]);
        assert!(to.join("lib/a.c").is_file() && to.join("project/inc/a.h").is_file());
        assert!(!root.path().join("lib").exists());
    }
}
