//! Works the window as a user does, with pointer and keys, and finds things by their spoken names.

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2};
use egui_kittest::kittest::{NodeT, Queryable, by};
use egui_kittest::{Harness, Node};
use tenon::window::{Setup, Window};
use tenon_project::document::Document;

use crate::support::{Folder, TENON};

/// Only a window that hangs takes this long.
pub const HANG: Duration = Duration::from_secs(300);

/// Someone at the window.
pub struct User(pub Harness<'static, Window>);

impl User {
    /// Starts the window on a `file` of `folder`, in which the user's data lies too.
    pub fn start(folder: &Folder, file: Option<&str>) -> Self {
        let setup = Setup { worker: TENON.into(), data: folder.path(""), native_dialogs: false };
        // File dialogs open in the folder of the latest file.
        let (recent, file) = (vec![folder.path("earlier.tenon")], file.map(|it| folder.path(it)));
        let builder = Harness::builder().with_size([1600.0, 1000.0]);
        let mut user = Self(builder.build_eframe(|creation| {
            Window::new(&creation.egui_ctx, setup, recent, file).expect("a window")
        }));
        user.wait();
        user
    }

    /// Waits until all that the window shows is up to date.
    pub fn wait(&mut self) {
        self.wait_until(|window| !window.is_busy());
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Window) -> bool) {
        let started = Instant::now();
        self.0.run_steps(2);
        while !holds(self.0.state()) {
            assert!(started.elapsed() < HANG, "the window stays busy");
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
        self.0.run_steps(2);
    }

    pub fn document(&self) -> Document {
        Document::clone(self.0.state().session().document())
    }

    /// The names of all that is on the screen.
    pub fn labels(&self) -> Vec<String> {
        let nodes = self.0.query_all(by()).map(|node| node.accesskit_node());
        nodes.filter_map(|node| node.label().or(node.value())).collect()
    }

    /// Checks that the name of something on the screen contains `text`.
    #[track_caller]
    pub fn sees(&self, text: &str) {
        let labels = self.labels();
        assert!(labels.iter().any(|it| it.contains(text)), "no `{text}` in {labels:#?}");
    }

    /// Checks that nothing on the screen has `text` in its name.
    #[track_caller]
    pub fn misses(&self, text: &str) {
        let labels = self.labels();
        assert!(!labels.iter().any(|it| it.contains(text)), "`{text}` in {labels:#?}");
    }

    /// The last thing with this name; dialogs come after what they cover.
    #[track_caller]
    pub fn find<'a>(&'a self, name: &'a str) -> Node<'a> {
        let found = self.0.query_all_by_label(name).last();
        found.unwrap_or_else(|| panic!("no `{name}` in {:#?}", self.labels()))
    }

    #[track_caller]
    pub fn centre(&self, name: &str) -> Pos2 {
        self.find(name).rect().center()
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.find(name).scroll_to_me();
        self.0.run_steps(3);
        self.find(name).click();
        self.wait();
    }

    pub fn click_at(&mut self, at: Pos2) {
        for event in [Event::PointerMoved(at), button(at, true), button(at, false)] {
            self.0.event(event);
        }
        self.wait();
    }

    #[track_caller]
    pub fn double_click(&mut self, name: &str) {
        self.double_click_at(self.centre(name));
    }

    pub fn double_click_at(&mut self, at: Pos2) {
        self.0.hover_at(at);
        self.0.run_steps(4);
        self.0.input_mut().events.extend([true, false, true, false].map(|down| button(at, down)));
        self.wait();
    }

    /// Drags the thing called `name` to `to`.
    #[track_caller]
    pub fn drag(&mut self, name: &str, to: Pos2) {
        let from = self.centre(name);
        let [start, middle, end] = [from, from.lerp(to, 0.5), to].map(Event::PointerMoved);
        for event in [start, button(from, true), middle, end, button(to, false)] {
            self.0.event(event);
        }
        self.wait();
    }

    /// Drags the thing called `name` to the canvas, at an offset from its middle.
    #[track_caller]
    pub fn place(&mut self, name: &str, offset: impl Into<Vec2>) {
        self.drag(name, self.centre("Canvas") + offset.into());
    }

    #[track_caller]
    pub fn join(&mut self, from: &str, to: &str) {
        self.drag(from, self.centre(to));
    }

    /// Replaces the text of a field, and stays in it.
    #[track_caller]
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.control(Key::A);
        self.write(text);
    }

    /// Replaces the text of a field, and ends the typing.
    #[track_caller]
    pub fn enter(&mut self, field: &str, text: &str) {
        self.fill(field, text);
        self.press(Key::Enter);
    }

    pub fn write(&mut self, text: &str) {
        self.0.event(Event::Text(text.to_owned()));
        self.wait();
    }

    pub fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.wait();
    }

    pub fn control(&mut self, key: Key) {
        self.0.key_press_modifiers(Modifiers::COMMAND, key);
        self.wait();
    }

    /// Answers the dialog that asks where to save.
    pub fn save_as(&mut self, name: &str) {
        self.control(Key::A);
        self.write(name);
        self.click("Save");
    }

    /// Answers the dialog that asks for a file, which lists each after an icon.
    pub fn pick(&mut self, name: &str) {
        self.0.get_by_label_contains(&format!(" {name}")).click();
        self.wait();
        self.click("Open");
    }
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    }
}
