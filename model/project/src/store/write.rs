//! From a document to its file.

use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use serde_json::{Value, json};

use crate::document::Document;

/// Replaces the file at `path` with `document`, wholly or not at all.
pub fn save(document: &Document, path: &Path) -> io::Result<()> {
    write_atomically(path, to_text(document).as_bytes())
}

/// Replaces the content of a file, wholly or not at all. Links and permissions are kept.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(content)?;
    file.commit()
}

/// The text of the file: indented JSON, with each pair of coordinates on one line.
pub fn to_text(document: &Document) -> String {
    let mut text = String::new();
    print(&json!(document), 0, &mut text);
    text + "\n"
}

fn print(value: &Value, depth: usize, text: &mut String) {
    let (brackets, entries): (_, Vec<_>) = match value {
        Value::Array(pair) if pair.len() == 2 && pair.iter().all(Value::is_number) => {
            return text.push_str(&format!("[{}, {}]", pair[0], pair[1]));
        }
        Value::Array(elements) if !elements.is_empty() => {
            (['[', ']'], elements.iter().map(|element| (String::new(), element)).collect())
        }
        Value::Object(entries) if !entries.is_empty() => {
            let labelled = entries.iter().map(|(key, value)| (format!("{}: ", json!(key)), value));
            (['{', '}'], labelled.collect())
        }
        _ => return text.push_str(&value.to_string()),
    };
    text.push(brackets[0]);
    for (index, (label, entry)) in entries.iter().enumerate() {
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        text.push_str(&"  ".repeat(depth + 1));
        text.push_str(label);
        print(entry, depth + 1, text);
    }
    text.push('\n');
    text.push_str(&"  ".repeat(depth));
    text.push(brackets[1]);
}
