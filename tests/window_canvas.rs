//! Selecting, moving, aligning, notes, the minimap and menus, on every kind of drawing.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2, vec2};
use egui_kittest::kittest::NodeT;
use tenon_project::store;

use crate::support::Folder;
use crate::window_driver::User;

/// A design of each kind, each with the boxes `A`, `B` and `C` in the same places.
pub const KINDS: &str = r#"{"tenon": 1, "top": "TOP", "designs": {
  "Stage": {"operations": {"run": {"inputs": {"x": "int", "on": "bool"}, "outputs": {"y": "int"},
    "contracts": {"adds": {"post": "y == x + 1"}}}}},
  "Composite": {"operations": {"run": {"inputs": {"a": "int"}, "contracts": {"ends": {"post": "a == a"}}}},
    "implementation": {"composite": {
      "instances": {"A": {"design": "Stage"}, "B": {"design": "Stage"}, "C": {"design": "Stage"}},
      "connectors": {"Main": {"kind": "pipe", "children": [{"target": "A"}, {"target": "Choice"}]},
        "Choice": {"kind": "selector", "children": [{"target": "B", "when": "a > 0"}, {"target": "C"}]}},
      "defaults": {"A.on": "true", "B.on": "true", "C.on": "true"},
      "channels": [{"from": "a", "to": "A.x"}, {"from": "A.y", "to": "B.x"}, {"from": "a", "to": "C.x"}]}}},
  "Machine": {"implementation": {"machine": {"ports": {"p": {}, "q": {}},
    "places": {"A": {"initial": true}, "B": {}, "C": {}},
    "transitions": [{"from": ["A"], "to": ["B"], "on": "p"}, {"from": ["B"], "to": ["A"], "on": "q"}]}}},
  "System": {"implementation": {"system": {
    "instances": {"A": {"design": "Machine"}, "B": {"design": "Machine"}, "C": {"design": "Machine"}},
    "interactions": {"meet": {"ends": [{"port": "A.p"}, {"port": "B.p"}]}}}}},
  "Gate": {"inputs": {"i": "bool"}, "outputs": {"o": "bool"}},
  "Lanes": {"implementation": {"system": {
    "instances": {"A": {"design": "Gate"}, "B": {"design": "Gate"}, "C": {"design": "Gate"}},
    "wires": [{"from": "A.o", "to": "B.i"}]}}}},
 "layout": {
  "Composite": {"A": [0, 0], "B": [200, 40], "C": [500, 100], "Main": [100, -260], "Choice": [350, -150], "(inputs)": [-200, -150]},
  "Machine": {"A": [0, 0], "B": [200, 40], "C": [500, 100]},
  "System": {"A": [0, 0], "B": [200, 40], "C": [500, 100], "meet": [100, -200]},
  "Lanes": {"A": [0, 0], "B": [200, 40], "C": [500, 100]}}}"#;

/// Someone at one drawing of that project.
pub struct At {
    pub user: User,
    pub folder: Folder,
    design: &'static str,
}

impl At {
    pub fn new(design: &'static str) -> Self {
        let folder = Folder::with(&[("kinds.tenon", &KINDS.replace("TOP", design))]);
        Self { user: User::start(&folder, Some("kinds.tenon")), folder, design }
    }

    fn each() -> impl Iterator<Item = Self> {
        ["Composite", "Machine", "System", "Lanes"].into_iter().map(Self::new)
    }

    fn label(&self, name: &str) -> String {
        format!("{} {name}", if self.design == "Machine" { "Place" } else { "Instance" })
    }

    fn area(&self, name: &str) -> Rect {
        self.user.find(&self.label(name)).rect()
    }

    /// A point of a box that is on none of its pins.
    fn head(&self, name: &str) -> Pos2 {
        self.area(name).center_top() + vec2(0.0, 10.0)
    }

    fn zoom(&self) -> f32 {
        let [[a, _], _, [c, _]] = self.centres();
        (self.area("C").center().x - self.area("A").center().x) / (c - a) as f32
    }

    fn centres(&self) -> [[i32; 2]; 3] {
        let document = self.user.document();
        ["A", "B", "C"].map(|it| document.layout[self.design].centres[it])
    }

    fn selected(&self) -> String {
        let is_selected = |name: &&str| {
            self.user.find(&self.label(name)).accesskit_node().is_selected() == Some(true)
        };
        ["A", "B", "C"].into_iter().filter(is_selected).collect()
    }

    fn hold(&mut self, modifiers: Modifiers) {
        self.user.0.event(Event::ModifiersChanged(modifiers));
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        let modifiers = self.user.0.ctx.input(|it| it.modifiers);
        self.user.0.event(Event::PointerMoved(pos));
        self.user.0.event(Event::PointerButton { pos, button, pressed, modifiers });
        self.user.wait();
    }

    /// Starts a drag, and keeps the button down.
    pub fn pull(&mut self, from: Pos2, to: Pos2) {
        self.button(from, PointerButton::Primary, true);
        self.hover(from.lerp(to, 0.5));
        self.hover(to);
    }

    pub fn hover(&mut self, at: Pos2) {
        self.user.0.event(Event::PointerMoved(at));
        self.user.wait();
    }

    pub fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false);
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pull(from, to);
        self.release(to);
    }

    fn drag_box(&mut self, name: &str, by: impl Into<Vec2>) {
        self.drag(self.head(name), self.head(name) + by.into() * self.zoom());
    }

    fn click_with(&mut self, modifiers: Modifiers, name: &str) {
        self.hold(modifiers);
        self.user.click_at(self.head(name));
        self.hold(Modifiers::NONE);
        self.user.0.run_steps(4);
    }

    fn select(&mut self, names: &[&str]) {
        names.iter().for_each(|it| self.click_with(Modifiers::SHIFT, it));
    }

    fn open_menu(&mut self, pos: Pos2) {
        self.user.0.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            let (button, modifiers) = (PointerButton::Secondary, Modifiers::NONE);
            self.user.0.event(Event::PointerButton { pos, button, pressed, modifiers });
        }
        self.user.wait();
    }

    fn choose(&mut self, menu: &str, item: &str) {
        self.user.click(menu);
        self.user.click(item);
    }

    fn background(&self) -> Pos2 {
        self.user.find("Canvas").rect().left_top() + vec2(8.0, 8.0)
    }
}

#[test]
fn a_frame_and_clicks_select_several() {
    for mut at in At::each() {
        at.drag(at.area("A").left_bottom() + vec2(-12.0, 60.0), at.area("B").center_top());
        assert_eq!(at.selected(), "AB", "{}", at.design);
        at.click_with(Modifiers::SHIFT, "C");
        at.click_with(Modifiers::COMMAND, "A");
        assert_eq!(at.selected(), "BC");
        at.user.click_at(at.background());
        assert_eq!(at.selected(), "");
        at.user.control(Key::A);
        assert_eq!(at.selected(), "ABC");
        at.click_with(Modifiers::NONE, "B");
        assert_eq!(at.selected(), "B");
    }
}

#[test]
fn several_move_as_one_undo_step_and_no_meaning_changes() {
    for mut at in At::each() {
        let before = at.user.document();
        at.select(&["A", "B"]);
        at.drag_box("A", (62.0, 203.0));
        assert_eq!(at.centres(), [[60, 200], [260, 240], [500, 100]], "{}", at.design);
        assert_eq!(
            (at.selected(), at.user.document().designs),
            ("AB".into(), before.designs.clone())
        );
        at.user.control(Key::Z);
        assert_eq!(at.user.document(), before);
    }
}

#[test]
fn selecting_all_takes_the_ports_of_a_composite_along() {
    let mut at = At::new("Composite");
    let before = at.user.document();
    at.user.control(Key::A);
    [Key::ArrowRight, Key::ArrowRight, Key::ArrowUp].into_iter().for_each(|it| at.user.press(it));
    for (name, [x, y]) in &before.layout["Composite"].centres {
        assert_eq!(at.user.document().layout["Composite"].centres[name], [x + 20, y - 10]);
    }
    at.user.control(Key::Z);
    assert_eq!(at.user.document(), before);
}

#[test]
fn escape_cancels_a_move_a_frame_and_a_line() {
    let mut at = At::new("Composite");
    let (before, area) = (at.user.document(), at.area("C"));
    let pins = ["Pin B.y: int", "Pin C.x: int"].map(|it| at.user.centre(it));
    for [from, to] in
        [[at.background(), at.head("A")], pins, [at.head("C"), at.head("C") - vec2(0.0, 90.0)]]
    {
        at.pull(from, to);
        at.user.press(Key::Escape);
        at.hover(to + vec2(1.0, 0.0));
        at.release(to);
        assert_eq!((at.user.document(), at.area("C")), (before.clone(), area));
        assert!(!at.selected().contains('A') && !at.user.0.state().session().history().can_undo());
    }
}

#[test]
fn a_box_snaps_to_a_neighbour_unless_alt_is_held() {
    let mut at = At::new("Machine");
    at.hold(Modifiers::ALT);
    at.drag_box("C", (3.0, -57.0));
    assert_eq!(at.centres()[2], [503, 43]);
    at.hold(Modifiers::NONE);
    at.drag_box("A", (301.0, 124.0));
    at.drag_box("A", (199.0, 100.0));
    assert_eq!(at.centres()[0], [503, 220]);
}

#[test]
fn boxes_are_aligned_and_distributed() {
    for mut at in At::each() {
        at.select(&["A", "B", "C"]);
        at.choose("Layout", "Distribute horizontally");
        assert_eq!(at.centres(), [[0, 0], [250, 40], [500, 100]], "{}", at.design);
        at.choose("Layout", "Align bottom edges");
        assert_eq!([at.centres()[0][0], at.centres()[2][1]], [0, 100]);
        assert!(
            ["A", "B"].iter().all(|it| (at.area(it).bottom() - at.area("C").bottom()).abs() < 0.1)
        );
        at.user.control(Key::Z);
        at.open_menu(at.head("B"));
        at.choose("Align", "Align centres in a row");
        assert_eq!(at.centres(), [[0, 50], [250, 50], [500, 50]]);
    }
}

#[test]
fn the_other_buttons_and_the_space_bar_pan() {
    let mut at = At::new("System");
    let (before, start, by) = (at.user.document(), at.area("A"), vec2(20.0, 30.0));
    for button in [PointerButton::Middle, PointerButton::Secondary, PointerButton::Primary] {
        if button == PointerButton::Primary {
            at.user.0.key_down(Key::Space);
        }
        let from = at.head("B");
        at.button(from, button, true);
        at.hover(from + by);
        at.button(from + by, button, false);
    }
    assert!((at.area("A").min - start.min - by * 3.0).length() < 0.1);
    assert_eq!(at.user.document(), before);
}

#[test]
fn the_minimap_appears_when_something_is_out_of_sight_and_leads_there() {
    for mut at in At::each() {
        at.user.misses("Minimap");
        at.select(&["A"]);
        at.user.0.key_press_modifiers(Modifiers::SHIFT, Key::F);
        (0..4).for_each(|_| at.user.press(Key::Plus));
        assert!(at.area("A").center().distance(at.user.centre("Canvas")) < 50.0, "{}", at.design);
        at.user.misses(&at.label("C"));
        let map = at.user.find("Minimap").rect();
        // The software lane is empty, and takes the right of its drawing.
        let across = if at.design == "Lanes" { 0.65 } else { 0.9 };
        at.drag(map.center(), map.lerp_inside([across, 0.7]));
        at.user.sees(&at.label("C"));
        at.user.misses(&at.label("A"));
        at.user.press(Key::M);
        at.user.misses("Minimap");
    }
}

#[test]
fn menus_offer_what_suits_the_thing_under_the_pointer() {
    let mut at = At::new("Composite");
    at.open_menu(at.background());
    at.user.sees("Add a note");
    at.user.press(Key::Escape);
    at.open_menu(at.user.centre("Channel a → C.x"));
    ["Open its design", "Add a note", "Align"].into_iter().for_each(|it| at.user.misses(it));
    at.user.click("Delete");
    at.user.misses("Channel a → C.x");

    let mut at = At::new("System");
    at.open_menu(at.head("B"));
    ["Cut", "Group into a new design", "Replace its design…"]
        .into_iter()
        .for_each(|it| at.user.sees(it));
    at.user.click("Duplicate");
    assert_eq!(at.user.document().designs["System"].instances().unwrap().len(), 4);
    at.user.control(Key::Z);
    at.open_menu(at.head("B"));
    at.user.click("Open its design");
    at.user.sees("Place A");
}

#[test]
fn a_note_is_written_moved_resized_saved_and_deleted_on_any_drawing() {
    const TEXT: &str = "Ask <Ann> & \"Bo\"";
    for design in ["Composite", "Machine", "System", "Lanes", "Gate"] {
        let mut at = At::new(design);
        let notes = |at: &At| {
            at.user.document().layout.get(design).map(|it| it.notes.clone()).unwrap_or_default()
        };
        let before = at.user.document();
        at.open_menu(at.background());
        at.user.click("Add a note");
        at.user.write("Ask <Ann>");
        at.user.press(Key::Escape);
        at.user.double_click("Note: Ask <Ann>");
        at.user.write(" & \"Bo\"");
        at.user.press(Key::Escape);
        let (written, name) = (notes(&at)[0].clone(), format!("Note: {TEXT}"));
        assert_eq!(written.text, TEXT, "{design}");

        at.user.drag(&name, at.user.centre(&name) + vec2(60.0, 40.0));
        let corner = format!("Corner of the note: {TEXT}");
        at.user.drag(&corner, at.user.centre(&corner) + vec2(50.0, 30.0));
        let changed = notes(&at)[0].clone();
        assert!(
            (0..2).all(|it| changed.at[it] > written.at[it] && changed.size[it] > written.size[it])
        );
        at.user.control(Key::S);
        assert_eq!(store::load(&at.folder.path("kinds.tenon")), Ok(at.user.document()));

        at.user.press(Key::Delete);
        assert_eq!(at.user.document(), before);
        at.user.control(Key::Z);
        assert_eq!(notes(&at)[0], changed);
        (0..4).for_each(|_| at.user.control(Key::Z));
        assert!(at.user.document() == before && !at.user.0.state().session().history().can_undo());
    }
}

#[test]
fn notes_and_moves_leave_results_fresh_and_notes_follow_a_renamed_design() {
    let mut at = At::new("Composite");
    at.user.press(Key::F5);
    at.user.sees("Connector Main");
    at.user.sees("Summary: proved");
    at.hover(at.background());
    at.user.press(Key::N);
    at.user.write("n for note");
    at.drag_box("B", (0.0, 120.0));
    at.user.sees("Summary: proved");
    at.user.misses("stale");
    at.user.click_at(at.user.find("Canvas").rect().right_top() + vec2(-8.0, 8.0));
    at.user.enter("Design name", "Plant");
    at.user.sees("Note: n for note");
    assert_eq!(at.user.document().layout["Plant"].notes.len(), 1);
}

#[test]
fn a_selector_and_its_label_dragged_off_the_canvas_keep_their_branch() {
    let mut at = At::new("Composite");
    let before = at.user.document();
    for name in ["Choice calls B a > 0", "Connector Choice"] {
        let area = at.user.find(name).rect();
        at.drag(area.center() + vec2(-10.0, 6.0), Pos2::new(-300.0, 2000.0));
        at.user.press(Key::F);
        at.user.sees("Choice calls B a > 0");
    }
    at.user.control(Key::S);
    let saved = store::load(&at.folder.path("kinds.tenon")).unwrap();
    assert!(saved.designs == before.designs && saved.layout != before.layout);
}

#[test]
fn legal_targets_light_up_and_an_illegal_one_says_why() {
    for (design, from, legal, refusals) in [
        (
            "Composite",
            "Pin A.y: int",
            "Pin C.x: int",
            &[
                ("Pin B.y: int", "Both pins give"),
                ("Pin B.x: int", "already feeds"),
                ("Pin B.on: bool", "will need an expression"),
                ("Connector Main", "ends at a pin"),
            ][..],
        ),
        (
            "Composite",
            "Handle of Choice",
            "Instance A",
            &[("Connector Main", "round in a circle"), ("Pin a: int", "calls an instance")],
        ),
        ("Machine", "Handle of A", "Place C", &[("Transition A → B on p", "there already")]),
        (
            "Machine",
            "Transition A → B on p",
            "Place C",
            &[("Place B", "there already"), ("Transition B → A on q", "is a place")],
        ),
        (
            "System",
            "Port A.q",
            "Port C.p",
            &[("Port A.p", "only once"), ("Interaction meet", "only once")],
        ),
        (
            "Lanes",
            "Output C.o",
            "Input A.i",
            &[("Output A.o", "both give"), ("Input B.i", "has a wire from A.o already")],
        ),
    ] {
        let mut at = At::new(design);
        let (before, start) = (at.user.document(), at.user.centre(from));
        at.pull(start, start + vec2(20.0, 20.0));
        at.user.sees(&format!("{legal}: can be joined"));
        for (target, reason) in refusals {
            at.user.misses(&format!("{target}: can be joined"));
            at.hover(at.user.centre(target));
            at.user.sees(reason);
        }
        assert_eq!(at.user.document(), before);
        at.release(at.user.centre(legal));
        assert_ne!(at.user.document().designs, before.designs, "from {from}");
    }
}

#[test]
fn an_idle_window_does_not_repaint() {
    for mut at in At::each() {
        at.user.press(Key::F5);
        at.drag_box("C", (0.0, 50.0));
        (0..4).for_each(|_| at.user.press(Key::Plus));
        at.user.press(Key::N);
        at.user.0.run_steps(20);
        let context = &at.user.0.ctx;
        assert!(!context.has_requested_repaint(), "{:?}", context.repaint_causes());
    }
}
