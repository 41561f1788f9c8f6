//! The window around the drawing: panels, sources, and the safety of files.

mod editor;
mod finding;
mod outside;
mod panels;
mod recovery;
mod start;

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers};

use crate::support::Folder;
use crate::window_driver::{HANG, User};

const PUMP: &str = r#"{"tenon": 1, "top": "Pump", "designs": {"Pump": {"description": "Moves fuel",
  "operations": {"run": {"inputs": {"level": "0..100"}, "outputs": {"flow": "int32"},
    "contracts": {"capped": {"post": "flow <= 50"}}}},
  "implementation": {"c": {"sources": ["pump.c"]}}}}}"#;
const PUMP_C: &str = "#include \"pump.h\"\nvoid run(int level, int *flow)\n{\n    *flow = level < MOST ? level : MOST;\n}\n";
const PUMP_H: &str = "#define MOST 50\n";

fn pump() -> Folder {
    Folder::with(&[("pump.tenon", PUMP), ("pump.c", PUMP_C), ("pump.h", PUMP_H)])
}

/// A user who has the source of the pump in front.
fn at_pump(folder: &Folder) -> User {
    let mut user = User::start(folder, Some("pump.tenon"));
    user.click("pump.c");
    user
}

fn read(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).expect(name)
}

impl User {
    fn source(&self) -> String {
        self.find("Source text").value().expect("a text")
    }

    fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.wait();
    }

    /// Types at the end of the source in front.
    fn append(&mut self, text: &str) {
        self.click("Source text");
        self.control(Key::End);
        self.0.event(Event::Paste(text.into()));
        self.wait();
    }

    /// Waits for something that comes without the user doing anything.
    #[track_caller]
    fn awaits(&mut self, text: &str) {
        let started = Instant::now();
        while !self.labels().iter().any(|it| it.contains(text)) && started.elapsed() < HANG / 5 {
            std::thread::sleep(Duration::from_millis(10));
            self.0.step();
        }
        self.wait();
        self.sees(text);
    }

    /// Takes the best offer of the command palette.
    fn command(&mut self, query: &str) {
        self.control(Key::P);
        self.write(query);
        self.press(Key::Enter);
    }

    fn is_dirty(&self) -> bool {
        self.0.state().session().is_dirty()
    }
}
