use std::path::Path;

use tenon_core::source::{Origin, Place};

use super::*;
use crate::document::Document;

const SMALL: &str = r#"{
  "tenon": 1,
  "constants": {
    "Z": "1",
    "A": "\"é\" + oops"
  },
  "designs": {
    "Top": {
      "implementation": {
        "composite": {}
      }
    }
  },
  "layout": {
    "Top": {
      "T": [10, -20]
    }
  }
}
"#;

fn small() -> Document {
    parse(SMALL, Path::new("p.tenon")).unwrap()
}

#[test]
fn reading_then_writing_gives_the_same_bytes() {
    assert_eq!(to_text(&small()), SMALL);
}

#[test]
fn faults_have_a_position_and_a_cause() {
    let deep = format!("{{\"tenon\": 1, \"top\": {}", "[".repeat(100_000));
    for (text, expected) in [
        ("", "1:1: broken JSON: the file ends"),
        ("{\"tenon\": 1,\r\n \"top\": \"é\",}", "2:13: broken JSON: trailing comma"),
        ("{\"tenon\": 1,\n \"desings\": {}}", "2:10: unknown key `desings`, expected one of"),
        (
            "{\"tenon\": 1, \"constants\": {\n\"A\": \"1\",\n\"A\": \"2\"}}",
            "3:3: the key `A` appears",
        ),
        ("{\"machines\": {},\n \"tenon\": 7}", "2:11: format version 7 needs a newer Tenon"),
        ("[1]", "1:1: a project is a JSON object"),
        ("{\"tenon\": 1, \"constants\": {\"A\": 5}}", "1:33: invalid type: integer `5`"),
        (&deep, "the JSON is nested too deeply"),
    ] {
        let fault = parse(text, Path::new("p.tenon")).unwrap_err();
        let Origin::File(position) = fault.origin else { panic!("no position") };
        let shown = format!("{position}: {}", fault.message);
        assert!(shown.starts_with("p.tenon:") && shown.contains(expected), "{shown}");
    }
}

#[test]
fn places_are_found_through_escapes_or_at_the_nearest_parent() {
    let at = |text: &str, keys: &[&str], range| {
        let keys = keys.iter().map(ToString::to_string).collect();
        let position = Places::new(text.into(), Path::new("p")).locate(&Place { keys, range });
        (position.line, position.column)
    };
    assert_eq!(at(SMALL, &["constants", "A"], Some(7..11)), (5, 19));
    assert_eq!(at(SMALL, &["layout", "Top", "T", "1"], None), (16, 17));
    assert_eq!(at(SMALL, &["designs", "Top", "state", "x"], Some(1..2)), (8, 12));
    assert_eq!(at(r#"["\u00e9\ud83d\ude00x"]"#, &["0"], Some(6..7)), (1, 21));
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("a b.tenon"), folder.path().join("link.tenon"));
    std::fs::write(&file, format!("\u{feff}{SMALL}")).unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    save(&load(&link).unwrap(), &link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), SMALL);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/tenon.schema.json");
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Document)).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, &schema).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap();
    assert!(published == schema, "run this test with UPDATE_SCHEMA=1");
}
