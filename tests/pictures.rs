//! Drawings as SVG and PNG files.

use std::fs;

use crate::support::{Folder, in_repository};
use crate::window_canvas::{At, KINDS};

fn export(folder: &Folder, arguments: &[&str], output: &str) -> Vec<u8> {
    let ended = folder.run(&[&["export", "--force", "-o", output], arguments].concat());
    assert_eq!(ended.code, 0, "{ended:?}");
    fs::read(folder.path(output)).expect("the export")
}

fn texts(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let svg = String::from_utf8(export(folder, arguments, "out.svg")).expect("UTF-8");
    let svg = roxmltree::Document::parse(&svg).expect("well-formed XML");
    let texts = svg.descendants().filter(|it| it.has_tag_name("text"));
    texts.filter_map(|it| Some(it.text()?.to_owned())).collect()
}

#[test]
fn the_top_or_a_named_design_is_drawn_with_its_notes_even_if_it_has_faults() {
    let note = r#""[notes]": {"n": {"text": "<a> & b\nnext", "at": [0, 300], "size": [200, 40]}},"#;
    let project = KINDS.replace("TOP", "Composite").replace("a > 0", "a < (");
    let project = project.replace(r#""Machine": {"A""#, &format!(r#""Machine": {{{note} "A""#));
    let folder = Folder::with(&[("a b.tenon", &project)]);
    for (top, wanted) in [
        (&[][..], ["Choice", "1: a < (", "Stage"]),
        (&["--top", "Machine"], ["q", "<a> & b", "next"]),
        (&["--top", "System"], ["meet", "Machine", "p"]),
        (&["--top", "Lanes"], ["Hardware", "Gate · abstract", "o"]),
        (&["--top", "Stage", "--view", "drawing"], ["Stage", "on", "bool"]),
    ] {
        let texts = texts(&folder, &[&["a b.tenon"], top].concat());
        assert!(wanted.iter().all(|it| texts.contains(&it.to_string())), "{texts:?}");
    }
}

#[test]
fn sources_are_drawn() {
    let bip = "package p port type T() atom type Bell() export port T ring() place idle \
        initial to idle on ring from idle to idle end connector type Solo(T a) define a end \
        compound type Tower() component Bell bell() connector Solo toll(bell.ring) end end";
    let folder = Folder::with(&[
        ("tower.bip", bip),
        ("pump.c", "int scale(int level) { return level; }"),
        (
            "two.lus",
            "node A(x: int) returns (y: int); let y = x; tel\n\
            node B(u: int) returns (v: int); let v = A(u); tel",
        ),
        (
            "latch.v",
            "module latch(input clk, input d, output reg q); always @(posedge clk) q <= d; endmodule",
        ),
    ]);
    let sensor = in_repository("samples/sensor/sensor.tenon");
    for (arguments, wanted) in [
        (&["tower.bip"][..], "toll"),
        (&["pump.c"], "level"),
        (&["two.lus"], "u"),
        (&["two.lus", "--top", "A"], "y"),
        (&["latch.v"], "q"),
        (&[sensor.to_str().expect("UTF-8")], "Software"),
    ] {
        let texts = texts(&folder, arguments);
        assert!(texts.contains(&wanted.to_owned()), "{texts:?}");
    }
}

#[test]
fn the_window_exports_what_the_command_line_does() {
    let At { mut user, folder, .. } = At::new("System");
    for (typed, file) in [("shown", "shown.svg"), ("shown.png", "shown.png")] {
        user.click("File");
        user.click("Export the drawing…");
        user.save_as(typed);
        user.sees("Exported the drawing");
        let written = export(&folder, &["kinds.tenon"], &format!("other-{file}"));
        assert!(fs::read(folder.path(file)).expect("an export") == written);
    }
    let graph = export(
        &folder,
        &["kinds.tenon", "--top", "Composite", "--view", "dependencies"],
        "graph.png",
    );
    for png in [graph, fs::read(folder.path("shown.png")).expect("an export")] {
        let picture = eframe::icon_data::from_png_bytes(&png).expect("a PNG");
        assert!(picture.rgba.iter().any(|it| *it < 60), "nothing dark is in it");
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_and_nothing_is_written() {
    let far = KINDS.replace("TOP", "Machine").replace("[500, 100]", "[2000000000, -2000000000]");
    let folder = Folder::with(&[("far.tenon", &far), ("empty.tenon", r#"{"tenon": 1}"#)]);
    for (arguments, cause) in [
        (&["far.tenon", "-o", "new.png"][..], "too large for PNG"),
        (&["far.tenon", "-o", "new.png", "--top", "Gone"], "there is no design `Gone`"),
        (&["far.tenon", "-o", "new.png", "--unfold"], "--view dependencies"),
        (&["far.tenon", "-o", "new.dot", "--view", "drawing"], ".png or .svg"),
        (&["empty.tenon", "-o", "new.png"], "there is no design"),
    ] {
        let ended = folder.run(&[&["export"], arguments].concat());
        assert!(ended.code == 2 && ended.stderr.contains(cause), "{ended:?}");
    }
    assert!(!folder.path("new.png").exists() && !folder.path("new.dot").exists());
    for top in ["Composite", "Machine", "System", "Lanes"] {
        assert!(texts(&folder, &["far.tenon", "--top", top]).contains(&"C".to_owned()));
    }
}
