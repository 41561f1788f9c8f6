//! Finding the faults of unsaved text. The readers take files, so they are given copies of the
//! sources in a scratch folder, and the user's files are not touched.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tenon_core::source::{Diagnostic, Origin};
use tenon_project::document::Document;
use tenon_project::elaborate::{Options, c_options, elaborate};
use tenon_project::store::{self, Shadow};

use super::analysis::general;
use super::files::{scratch, without_blank};
use super::reading::{designs_of, has_extension};
use super::{Language, Session};

/// Faults are shown once the typing pauses for this long.
const PAUSE: Duration = Duration::from_millis(150);

/// The faults of the open sources as the editor has them.
#[derive(Default)]
pub struct Drafted {
    /// Those of the whole project, if any of its sources has unsaved changes.
    pub project: Option<Vec<Diagnostic>>,
    /// Those of the open files that no design uses.
    pub loose: Vec<Diagnostic>,
}

impl Session {
    /// Asks for the open sources to be read as they stand in the editor.
    pub(super) fn check_drafts(&mut self) {
        let open = self.sources.open();
        let modified = open.iter().filter(|it| it.1.is_modified());
        let drafts: HashMap<_, _> =
            modified.map(|(path, it)| (path.clone(), it.buffer.text().clone())).collect();
        let files: Vec<_> = self.files().into_iter().collect();
        let (document, options) = (without_blank(self.document()), self.options());
        let open: Vec<_> = open.keys().cloned().collect();
        self.analysis.generation += 1;
        self.analysis.has_news = true;
        self.analysis.drafting.request(move || {
            let own: BTreeSet<_> = files.iter().filter_map(|it| it.canonicalize().ok()).collect();
            // A project is made from BIP, and does not use it.
            let is_used = |it: &PathBuf| own.contains(it) && !has_extension(it, "bip");
            let is_whole = |it: &PathBuf| Language::is_source(it) || has_extension(it, "tenon");
            let loose = open.into_iter().filter(|it| {
                is_whole(it) && !is_used(it) && (drafts.contains_key(it) || !own.contains(it))
            });
            let loose: Vec<_> = loose.collect();
            let has_changed = drafts.keys().any(|it| !loose.contains(it));
            if !has_changed && loose.is_empty() {
                return Drafted::default();
            }
            std::thread::sleep(PAUSE);
            let checked = check(&document, &options, &drafts, has_changed, &loose);
            checked.unwrap_or_else(|reason| Drafted { project: None, loose: general(reason) })
        });
        (self.wake)();
    }
}

fn check(
    document: &Document,
    options: &Options,
    drafts: &HashMap<PathBuf, Arc<String>>,
    has_changed: bool,
    loose: &[PathBuf],
) -> Result<Drafted, String> {
    let (root, fault) = (scratch()?, |error| format!("cannot check the unsaved text: {error}"));
    let root_path = root.path().canonicalize().map_err(fault)?;
    let shadow = Shadow { root: &root_path, drafts };
    let folder = options.folder.canonicalize().map_err(fault)?;
    let mut drafted = Drafted::default();
    if has_changed {
        let copy = shadow.project(document, &folder).map_err(fault)?;
        // A header that a macro names has not been copied.
        let mut include = vec![folder.clone()];
        include.extend(document.settings.include.iter().map(|it| folder.join(it)));
        let options = Options { folder: shadow.of(&folder), include, ..options.clone() };
        drafted.project = Some(elaborate(&copy, &options).err().unwrap_or_default());
    }
    let reading = c_options(document, options).unwrap_or_default();
    for file in loose {
        shadow.copy(vec![file.clone()], &[]).map_err(fault)?;
        drafted.loose.extend(match has_extension(file, "tenon") {
            true => Vec::from_iter(store::load(&shadow.of(file)).err()),
            false => designs_of(&shadow.of(file), reading.clone()).err().unwrap_or_default(),
        });
    }
    for fault in drafted.project.iter_mut().flatten().chain(&mut drafted.loose) {
        fault.message = fault.message.replace(&*root_path.to_string_lossy(), "");
        if let Origin::File(position) = &mut fault.origin
            && let Ok(inside) = position.file.strip_prefix(&root_path)
        {
            position.file = Path::new("/").join(inside).into();
        }
    }
    Ok(drafted)
}
