//! The runs of designs in Lustre and Verilog, as waves.

use egui::{Event, Key, Modifiers, MouseWheelUnit, TouchPhase, pos2, vec2};

use crate::support::Folder;
use crate::window_driver::User;

fn at_trace(file: &str, source: &str) -> (Folder, User) {
    let folder = Folder::with(&[(file, source)]);
    let mut user = User::start(&folder, Some(file));
    user.press(Key::F5);
    user.press(Key::F8);
    (folder, user)
}

fn counter(limit: usize) -> String {
    format!(
        "type Pair = struct {{ odd: bool; half: int }};
         node count(go: bool) returns (n: int; pair: Pair);
         let
           assert go;
           n = 0 -> pre n + 1;
           pair = Pair {{ odd = n mod 2 = 1; half = n div 2 }};
           check \"low\" n < {limit};
         tel"
    )
}

fn scroll(user: &mut User, x: f32, y: f32) {
    user.0.hover_at(user.centre("Waveform"));
    let (unit, phase) = (MouseWheelUnit::Point, TouchPhase::Move);
    user.0.event(Event::MouseWheel { unit, phase, delta: vec2(x, y), modifiers: Modifiers::NONE });
    user.0.run_steps(10);
}

#[test]
fn the_cursor_follows_the_keys_and_the_pointer_and_gives_each_value() {
    let (_folder, mut user) = at_trace("count.lus", &counter(11));
    for text in ["low fails in step 12", "Step 12 of 12", "Input go = true", "Output n = 11"] {
        user.sees(text);
    }
    user.press(Key::ArrowLeft);
    user.sees("Output n = 10");
    user.sees("Output pair.odd = false");
    user.click("Change the radix");
    user.sees("Output n = 0xa");
    user.click("Change the radix");
    let waves = user.find("Waveform").rect();
    user.click_at(pos2(waves.left() + waves.width() * 3.5 / 12.0, waves.center().y));
    user.sees("Step 4 of 12");
    user.sees("Output n = 0b0011");

    let bus = user.find("Output n = 0b0011").rect().height();
    user.click("Output n = 0b0011");
    assert!(user.find("Output n = 0b0011").rect().height() > 2.0 * bus);
    user.click("Output pair = {odd: true, half: 1}");
    user.misses("pair.odd");
    user.fill("Filter signals", "ODD go");
    user.sees("Output pair.odd = true");
    user.sees("Input go");
    user.misses("Output n =");
}

#[test]
fn a_long_run_is_zoomed_and_scrolled() {
    let (_folder, mut user) = at_trace("count.lus", &counter(99));
    user.sees(" to 100");
    user.misses("Ruler of steps 1 to");
    user.press(Key::F);
    user.sees("Ruler of steps 1 to 100");
    user.press(Key::Home);
    user.press(Key::Plus);
    user.sees("Ruler of steps 1 to 5");
    scroll(&mut user, -5000.0, 0.0);
    user.sees("Ruler of steps 51 to 100");
    user.press(Key::ArrowRight);
    user.sees("Ruler of steps 2 to 51");
}

#[test]
fn only_the_signals_in_sight_are_drawn() {
    let names: Vec<_> = (0..300).map(|index| format!("s{index}")).collect();
    let equations: String = (0..300).map(|index| format!("s{index} = {index};")).collect();
    let source = format!(
        "node wide(x: bool) returns ({}: int); let {equations} check x; tel",
        names.join(", ")
    );
    let (_folder, mut user) = at_trace("wide.lus", &source);
    user.sees("Output s0 = 0");
    user.misses("Output s40 = ");
    scroll(&mut user, 0.0, -50_000.0);
    user.sees("Output s299 = 299");
    user.misses("Output s0 = ");
}

#[test]
fn loops_and_witnesses_are_told_apart_from_failures() {
    let source = "module ring(input clk, output reg [2:0] n = 0);
        always @(posedge clk) n <= n == 4 ? 2 : n + 1;
        three: cover property (n == 3);
        seven: cover property (n == 7);
        home: assert property (@(posedge clk) n == 1 |-> s_eventually n == 0);
    endmodule";
    let (_folder, mut user) = at_trace("ring.sv", source);
    user.sees("home fails: steps 3 to 5 repeat for ever");
    user.press(Key::F8);
    user.sees("home fails");
    user.click("Verification");
    user.sees("Ring/seven is refuted");
    user.misses("of Ring/seven");
    user.click("Show witness of Ring/three");
    user.sees("three is reached in step 4");
    user.sees("Output n = 3");
    user.click("Show the line");
    user.sees("Line 3: proved");
    user.sees("Line 4: refuted");
}
