//! The source files that are open for editing.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tenon_core::source::read_text;
use tenon_project::store::write_atomically;

/// An open file.
pub struct Source {
    /// What the editor shows. Its lines end in `\n`.
    pub text: String,
    /// Whether another program changed the file while it had unsaved changes here.
    pub conflict: bool,
    saved: String,
    /// Whether the lines of the file end in `\r\n`.
    crlf: bool,
}

impl Source {
    fn read(path: &Path) -> io::Result<Self> {
        let text = read_text(path)?;
        let crlf = text.contains("\r\n") && !text.replace("\r\n", "").contains('\n');
        let text = if crlf { text.replace("\r\n", "\n") } else { text };
        Ok(Self { saved: text.clone(), text, conflict: false, crlf })
    }

    /// Whether it has unsaved changes.
    pub fn is_modified(&self) -> bool {
        self.text != self.saved
    }

    /// Gives, for the index of a line of the saved text, the index that the line has now.
    pub fn moved_lines(&self) -> impl Fn(usize) -> Option<usize> + use<> {
        let [old, new] = [&self.saved, &self.text].map(|it| it.split('\n').collect::<Vec<_>>());
        let same = |(old, new): &(&&str, &&str)| old == new;
        let before = old.iter().zip(&new).take_while(same).count();
        let after =
            old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(same).count();
        let (old, new) = (old.len(), new.len());
        move |line| match line {
            _ if line < before || old == new => Some(line),
            _ if line >= old - after => Some(line + new - old),
            _ => None,
        }
    }
}

/// The open files by canonical path, in the order in which they were opened.
#[derive(Default)]
pub struct Sources(pub(super) IndexMap<PathBuf, Source>);

impl Sources {
    /// All open files.
    pub fn open(&self) -> &IndexMap<PathBuf, Source> {
        &self.0
    }

    /// Whether any has unsaved changes.
    pub fn is_modified(&self) -> bool {
        self.0.values().any(Source::is_modified)
    }

    /// Reads `path` if it is not open, or if `discard` is set. Returns its canonical form.
    pub(super) fn load(&mut self, path: &Path, discard: bool) -> Result<PathBuf, String> {
        let fault = |error| format!("cannot open {}: {error}", path.display());
        let path = path.canonicalize().map_err(fault)?;
        if discard || !self.0.contains_key(&path) {
            self.0.insert(path.clone(), Source::read(&path).map_err(fault)?);
        }
        Ok(path)
    }

    /// Takes up what other programs changed, where nothing would be lost.
    pub(super) fn refresh(&mut self) {
        for (path, source) in &mut self.0 {
            match Source::read(path) {
                Ok(disk) if !source.is_modified() || disk.text == source.text => *source = disk,
                Ok(disk) => source.conflict = disk.text != source.saved,
                Err(error) => source.conflict = error.kind() != io::ErrorKind::NotFound,
            }
        }
    }

    /// Writes one file, unless that would lose an outside change and `overwrite` is not set.
    pub(super) fn save(&mut self, path: &Path, overwrite: bool) -> Result<(), String> {
        self.refresh();
        let Some(source) = self.0.get_mut(path).filter(|it| it.is_modified()) else {
            return Ok(());
        };
        if source.conflict && !overwrite {
            return Err(format!(
                "{} was changed by another program, and is not saved",
                path.display()
            ));
        }
        let text =
            if source.crlf { source.text.replace('\n', "\r\n") } else { source.text.clone() };
        write_atomically(path, text.as_bytes())
            .map_err(|error| format!("cannot save {}: {error}", path.display()))?;
        (source.saved, source.conflict) = (source.text.clone(), false);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_keeps_line_ends_and_never_overwrites_an_outside_change_unasked() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("é b.c");
        std::fs::write(&file, "int a;\r\n").unwrap();
        let mut sources = Sources::default();
        let path = sources.load(&file, false).unwrap();
        sources.0[0].text += "int b;\n";
        sources.save(&path, false).unwrap();
        assert_eq!(read_text(&file).unwrap(), "int a;\r\nint b;\r\n");

        sources.0[0].text = "mine".into();
        std::fs::write(&file, "theirs").unwrap();
        assert!(sources.save(&path, false).unwrap_err().contains("another program"));
        assert_eq!((&*read_text(&file).unwrap(), &*sources.0[0].text), ("theirs", "mine"));
        sources.save(&path, true).unwrap();
        assert_eq!(read_text(&file).unwrap(), "mine");
    }
}
