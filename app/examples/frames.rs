//! Measures the CPU time of a frame, from input to triangles, while a project is being worked on:
//! `cargo run --release --example frames -- FILE`. The file is not changed.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use cpu_time::ThreadTime;
use eframe::App;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use tenon::window::{Setup, Window};

const FRAMES: usize = 300;

struct Bench {
    context: Context,
    window: Window,
}

fn main() -> Result<(), Box<dyn Error>> {
    let argument = std::env::args().nth(1).ok_or("name a project")?;
    if argument == tenon_verifier::WORKER_ARGUMENT {
        return Ok(tenon_verifier::serve()?);
    }
    let (context, worker) = (Context::default(), std::env::current_exe()?);
    let setup = Setup { worker, repository: PathBuf::new(), native_dialogs: false };
    let window = Window::new(&context, setup, vec![], Some(argument.into()))?;
    let mut bench = Bench { context, window };
    bench.settle();
    bench.measure("verifying", |frame| Vec::from_iter((frame == 0).then(|| key(Key::F5))));
    let corner = bench.find("Canvas")?.min + vec2(20.0, 20.0);
    bench.drag("panning", corner);
    if let Ok(instance) = bench.find("Instance ") {
        bench.drag("dragging", instance.center());
    }
    bench.measure("zooming", |frame| vec![Event::Zoom([1.02, 1.0 / 1.02][frame / 30 % 2])]);
    bench.dependencies()?;
    if bench.find("Description").is_err() {
        bench.frame(vec![Event::PointerMoved(corner), button(corner, true), button(corner, false)]);
    }
    let field = bench.find("Description")?.center();
    bench.frame(vec![Event::PointerMoved(field), button(field, true), button(field, false)]);
    bench.measure("typing", |_| vec![Event::Text("a".into())]);
    if bench.find("Simulator").is_ok() {
        bench.frame(vec![key(Key::F6)]);
        bench.settle();
        bench.measure("simulating", |_| vec![key(Key::ArrowRight)]);
    }
    // Last, because a trace may open a source in place of the canvas.
    bench.frame(vec![key(Key::F8)]);
    bench.settle();
    bench.measure("stepping", |frame| vec![key([Key::ArrowLeft, Key::ArrowRight][frame / 30 % 2])]);
    if bench.find("Lifeline ").is_ok()
        && let Ok(slider) = bench.find("Step of the ")
    {
        bench.drag("scrubbing", slider.center());
    }
    if let Ok(waves) = bench.find("Waveform") {
        let slider = bench.find("Step of the trace")?;
        bench.drag("scrubbing", slider.center());
        bench.frame(vec![key(Key::F)]);
        bench.drag("whole run", waves.center());
        bench.frame(vec![Event::PointerMoved(waves.center())]);
        bench.measure("wave zoom", |frame| vec![Event::Zoom([1.0 / 0.9, 0.9][frame / 80 % 2])]);
    }
    Ok(())
}

impl Bench {
    fn frame(&mut self, events: Vec<Event>) -> (Duration, egui::PlatformOutput) {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let (started, mut frame) = (ThreadTime::now(), eframe::Frame::_new_kittest());
        let input = RawInput { screen_rect, events, ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| {
            self.window.logic(ui.ctx(), &mut frame);
            self.window.ui(ui, &mut frame);
        });
        output.textures_delta.clear();
        self.context.tessellate(output.shapes, output.pixels_per_point);
        let spent = started.elapsed();
        std::thread::sleep(Duration::from_millis(16).saturating_sub(spent));
        (spent, output.platform_output)
    }

    fn settle(&mut self) {
        self.frame(vec![]);
        while self.window.is_busy() {
            self.frame(vec![]);
        }
    }

    /// The area of the first thing whose spoken name starts with `name`.
    fn find(&mut self, name: &str) -> Result<Rect, String> {
        self.context.enable_accesskit();
        let nodes = self.frame(vec![]).1.accesskit_update.into_iter().flat_map(|it| it.nodes);
        self.context.disable_accesskit();
        let mut named =
            nodes.filter(|(_, node)| node.label().is_some_and(|it| it.starts_with(name)));
        let area =
            named.find_map(|(_, node)| node.bounds()).ok_or(format!("no {name} in sight"))?;
        Ok(Rect::from_min_max(
            pos2(area.x0 as f32, area.y0 as f32),
            pos2(area.x1 as f32, area.y1 as f32),
        ))
    }

    /// Works the dependency view with every check in it, and leaves it again.
    fn dependencies(&mut self) -> Result<(), String> {
        for name in ["Dependencies", "Clauses", "Show folded checks"] {
            let at = self.find(name)?.center();
            self.frame(vec![Event::PointerMoved(at), button(at, true), button(at, false)]);
            self.settle();
        }
        let graph = self.find("Dependency graph")?;
        self.drag("graph pan", graph.min + vec2(4.0, 4.0));
        self.frame(vec![Event::PointerMoved(graph.center())]);
        self.measure("graph zoom", |frame| vec![Event::Zoom([1.02, 1.0 / 1.02][frame / 30 % 2])]);
        self.frame(vec![chord(Modifiers::COMMAND, Key::D)]);
        self.settle();
        Ok(())
    }

    fn drag(&mut self, name: &str, from: Pos2) {
        self.frame(vec![Event::PointerMoved(from), button(from, true)]);
        self.measure(name, |frame| {
            vec![Event::PointerMoved(from + vec2((frame % 50) as f32 * 2.0, 0.0))]
        });
        self.frame(vec![button(from, false)]);
    }

    fn measure(&mut self, name: &str, events: impl Fn(usize) -> Vec<Event>) {
        let mut times: Vec<_> = (0..FRAMES).map(|frame| self.frame(events(frame)).0).collect();
        times.sort();
        let [median, most, worst] =
            [FRAMES / 2, FRAMES * 99 / 100 - 1, FRAMES - 1].map(|it| times[it]);
        println!("{name:10} median {median:8.1?}  99th percentile {most:8.1?}  worst {worst:8.1?}");
        self.settle();
    }
}

fn key(key: Key) -> Event {
    chord(Modifiers::NONE, key)
}

fn chord(modifiers: Modifiers, key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    }
}
