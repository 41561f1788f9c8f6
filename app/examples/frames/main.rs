//! Measures the CPU time of a frame, from input to triangles, while a project is being worked on:
//! `cargo run --release --example frames -- FILE`. The file is not changed. With no file, it works
//! on a composite and on a system of 5,000 components; with `--texts`, on a source of 20,000 lines
//! and on a project with 5,000 problems.
//! With `--runs`, it scrubs runs of 100,000 steps.

mod runs;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use eframe::App;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use serde_json::{Map, Value, json};
use tenon::window::{Setup, Window};

const FRAMES: usize = 300;
const COMPONENTS: usize = 5000;

struct Bench {
    context: Context,
    window: Window,
    _data: tempfile::TempDir,
}

fn main() -> Result<(), Box<dyn Error>> {
    match std::env::args().nth(1) {
        Some(it) if it == tenon_verifier::WORKER_ARGUMENT => tenon_verifier::serve()?,
        Some(it) if it == "--texts" => texts()?,
        Some(it) if it == "--runs" => runs::scrub()?,
        Some(file) => {
            let mut bench = Bench::open(file.as_ref())?;
            bench.canvas(&[1.0])?;
            views(bench)?;
        }
        None => {
            let folder = tempfile::tempdir()?;
            for (name, designs) in [("composite", pipeline()), ("system", ring())] {
                println!("A {name} of {COMPONENTS} components");
                let file = folder.path().join(name).with_extension("tenon");
                std::fs::write(
                    &file,
                    format!("{:#}", json!({"tenon": 1, "top": "Top", "designs": designs})),
                )?;
                Bench::open(&file)?.canvas(&[1.0, 3.0, 5.0, 8.0, 20.0])?;
            }
        }
    }
    Ok(())
}

fn table(entry: impl Fn(usize) -> (String, Value)) -> Map<String, Value> {
    (0..COMPONENTS).map(entry).collect()
}

/// A pipe of stages, each of which feeds the next.
fn pipeline() -> Value {
    let operations = |post: &str| {
        let (inputs, outputs) = (json!({"x": "int"}), json!({"y": "int"}));
        json!({"run": {"inputs": inputs, "outputs": outputs, "contracts": {"grows": {"post": post}}}})
    };
    let calls = (0..COMPONENTS).map(|it| json!({"target": format!("stage{it}")}));
    let sources =
        ["x".to_owned()].into_iter().chain((0..COMPONENTS).map(|it| format!("stage{it}.y")));
    let targets = (0..COMPONENTS).map(|it| format!("stage{it}.x")).chain(["y".to_owned()]);
    let channels = sources.zip(targets).map(|(from, to)| json!({"from": from, "to": to}));
    let composite = json!({
        "instances": table(|it| (format!("stage{it}"), json!({"design": "Stage"}))),
        "connectors": {"All": {"kind": "pipe", "children": Vec::from_iter(calls)}},
        "channels": Vec::from_iter(channels),
    });
    json!({
        "Stage": {"operations": operations("y > x")},
        "Top": {"operations": operations("y > x + 9"), "implementation": {"composite": composite}},
    })
}

/// A ring of machines, each of which meets the next.
fn ring() -> Value {
    let transitions = json!([
        {"from": ["even"], "to": ["odd"], "on": "left"}, {"from": ["odd"], "to": ["even"], "on": "right"},
        {"from": ["even"], "to": ["odd"], "on": "right"},
    ]);
    let machine = json!({"ports": {"left": {}, "right": {}},
        "places": {"even": {"initial": true}, "odd": {}}, "transitions": transitions});
    let end = |node: usize, port| json!({"port": format!("node{}.{port}", node % COMPONENTS)});
    let system = json!({
        "instances": table(|it| (format!("node{it}"), json!({"design": "Node"}))),
        "interactions": table(|it| (format!("pass{it}"), json!({"ends": [end(it, "right"), end(it + 1, "left")]}))),
    });
    json!({"Node": {"implementation": {"machine": machine}}, "Top": {"implementation": {"system": system}}})
}

/// Works the editor of sources, the palette, the search and the list of problems.
fn texts() -> Result<(), Box<dyn Error>> {
    let (folder, control) = (tempfile::tempdir()?, |key| chord(Modifiers::COMMAND, key));
    let (file, letter) = (folder.path().join("texts.tenon"), || Event::Text("a".into()));
    let function = |it| {
        format!(
            "/* Step {it}. */\nint step{it}(int level)\n{{\n    return level > {it} ? level / 2 : level;\n}}\n"
        )
    };
    let source: String = (0..4000).map(function).collect();
    std::fs::write(folder.path().join("long.c"), source + "void run(void) {}\n")?;
    let long = json!({"operations": {"run": {}}, "implementation": {"c": {"sources": ["long.c"]}}});
    std::fs::write(&file, json!({"tenon": 1, "designs": {"Long": long}}).to_string())?;
    let mut bench = Bench::open(&file)?;
    for name in ["long.c", "Source text"] {
        let at = bench.find(name)?.center();
        bench.click(at);
    }
    bench.measure("paging", |_| vec![key(Key::PageDown)]);
    bench.measure("typing", |frame| vec![if frame % 40 == 0 { key(Key::Enter) } else { letter() }]);
    bench.measure("end to end", |frame| vec![control([Key::End, Key::Home][frame % 2])]);
    bench.measure("saving", |frame| vec![if frame % 10 == 9 { control(Key::S) } else { letter() }]);
    let retype = |frame: usize| {
        vec![if frame.is_multiple_of(2) { Event::Text("e".into()) } else { key(Key::Backspace) }]
    };
    bench.frame(vec![control(Key::F)]);
    bench.measure("finding", retype);

    let mut designs = pipeline();
    designs["Top"]["implementation"]["composite"]["channels"] = (0..COMPONENTS)
        .map(|it| json!({"from": format!("nothing{it}"), "to": format!("stage{it}.x")}))
        .collect();
    std::fs::write(&file, json!({"tenon": 1, "top": "Top", "designs": designs}).to_string())?;
    let mut bench = Bench::open(&file)?;
    let tab = bench.find("Problems")?.center();
    bench.click(tab);
    bench.frame(vec![Event::PointerMoved(tab + vec2(0.0, 80.0))]);
    println!("{} problems", bench.window.session().problems().len());
    let (unit, phase) = (egui::MouseWheelUnit::Line, egui::TouchPhase::Move);
    let wheel =
        Event::MouseWheel { unit, phase, delta: vec2(0.0, -3.0), modifiers: Modifiers::NONE };
    bench.measure("problems", |_| vec![wheel.clone()]);
    bench.measure("saving", |frame| {
        Vec::from_iter(frame.is_multiple_of(30).then(|| control(Key::S)))
    });
    bench.frame(vec![chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::F)]);
    bench.measure("searching", retype);
    bench.frame(vec![control(Key::P)]);
    bench.measure("palette", retype);
    Ok(())
}

/// Works the views of results and traces.
fn views(mut bench: Bench) -> Result<(), Box<dyn Error>> {
    bench.frame(vec![key(Key::F5)]);
    bench.settle();
    bench.dependencies()?;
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
    fn open(file: &Path) -> Result<Self, Box<dyn Error>> {
        let (started, spent) = (Instant::now(), ProcessTime::now());
        let (context, worker) = (Context::default(), std::env::current_exe()?);
        let data = tempfile::tempdir()?;
        let setup = Setup { worker, data: data.path().into(), native_dialogs: false };
        let window = Window::new(&context, setup, vec![], Some(file.into()))?;
        let mut bench = Self { context, window, _data: data };
        while bench.window.is_busy() && bench.window.is_drawing() {
            bench.frame(vec![]);
        }
        bench.frame(vec![]);
        println!("opening    {:.2?}, and {:.2?} of CPU time", started.elapsed(), spent.elapsed());
        bench.settle();
        Ok(bench)
    }

    /// Works the canvas while the project is verified, at these multiples of the zoom that fits.
    fn canvas(&mut self, zooms: &[f32]) -> Result<(), String> {
        let canvas = self.find("Canvas")?;
        let corner = canvas.min + vec2(4.0, 4.0);
        self.frame(vec![Event::PointerMoved(canvas.center())]);
        let most = zooms.iter().fold(2.0, |most, it| it.max(most));
        let step = most.powf(2.0 / FRAMES as f32);
        self.verify();
        self.measure("zooming", |frame| vec![Event::Zoom([step, 1.0 / step][2 * frame / FRAMES])]);
        for &zoom in zooms {
            self.frame(vec![Event::PointerMoved(canvas.center()), key(Key::F)]);
            self.frame(vec![]);
            self.frame(vec![Event::Zoom(zoom)]);
            self.verify();
            self.drag_with(PointerButton::Middle, &format!("panning at {zoom}x"), canvas.center());
            let grabbed = ["Instance ", "Place "]
                .into_iter()
                .find_map(|it| self.find_in(it, canvas.shrink(100.0)).ok());
            if let Some(area) = grabbed {
                self.verify();
                self.drag(&format!("dragging at {zoom}x"), area.lerp_inside([0.5, 0.2]));
            }
            self.deselect()?;
            self.verify();
            let field = self.find("Description")?.center();
            self.click(field);
            self.measure(&format!("typing at {zoom}x"), |_| vec![Event::Text("a".into())]);
            self.click(corner);
        }
        self.frame(vec![key(Key::F), chord(Modifiers::COMMAND, Key::A)]);
        self.frame(vec![]);
        if let Ok(area) = self.find_in("Instance ", canvas) {
            self.verify();
            self.drag("dragging all", area.lerp_inside([0.5, 0.2]));
        }
        self.click(corner);
        Ok(())
    }

    /// Lets the inspector show the design again.
    fn deselect(&mut self) -> Result<(), String> {
        let crumb = self.find(&format!("Show {}", self.window.session().document().top))?;
        self.click(crumb.center());
        Ok(())
    }

    /// Starts verification, which the next measurement stops.
    fn verify(&mut self) {
        self.frame(vec![key(Key::F5)]);
        self.frame(vec![]);
    }

    fn click(&mut self, at: Pos2) {
        let press = |pressed| button(PointerButton::Primary, at, pressed);
        self.frame(vec![Event::PointerMoved(at), press(true), press(false)]);
        self.frame(vec![]);
    }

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
        self.find_in(name, Rect::EVERYTHING)
    }

    fn find_in(&mut self, name: &str, within: Rect) -> Result<Rect, String> {
        self.context.enable_accesskit();
        let nodes = self.frame(vec![]).1.accesskit_update.into_iter().flat_map(|it| it.nodes);
        self.context.disable_accesskit();
        let named = nodes.filter(|(_, node)| node.label().is_some_and(|it| it.starts_with(name)));
        let areas = named.filter_map(|(_, node)| node.bounds());
        let corner = |x: f64, y: f64| pos2(x as f32, y as f32);
        let mut areas =
            areas.map(|it| Rect::from_min_max(corner(it.x0, it.y0), corner(it.x1, it.y1)));
        areas.find(|it| within.contains_rect(*it)).ok_or(format!("no {name} in sight"))
    }

    /// Works the dependency view with every check in it, and leaves it again.
    fn dependencies(&mut self) -> Result<(), String> {
        for name in ["Dependencies", "Clauses", "Show folded checks"] {
            let at = self.find(name)?.center();
            self.click(at);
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
        self.drag_with(PointerButton::Primary, name, from);
    }

    fn drag_with(&mut self, held: PointerButton, name: &str, from: Pos2) {
        self.frame(vec![Event::PointerMoved(from), button(held, from, true)]);
        self.measure(name, |frame| match frame + 2 {
            FRAMES => vec![button(held, from + vec2(20.0, 0.0), false)],
            _ => vec![Event::PointerMoved(from + vec2((frame % 50) as f32 * 2.0, 0.0))],
        });
    }

    fn measure(&mut self, name: &str, events: impl Fn(usize) -> Vec<Event>) {
        let (mut times, mut verifying) = (vec![], 0);
        for frame in 0..FRAMES {
            let mut events = events(frame);
            let has_ended = verifying > 0 && !self.window.session().is_verifying();
            events.extend(has_ended.then(|| key(Key::F5)));
            times.push(self.frame(events).0);
            verifying += usize::from(self.window.session().is_verifying());
        }
        times.sort();
        let [median, most, worst] =
            [FRAMES / 2, FRAMES * 99 / 100 - 1, FRAMES - 1].map(|it| times[it]);
        print!("{name:16} median {median:7.1?}  99th percentile {most:7.1?}  worst {worst:7.1?}");
        println!("  verifying in {verifying} of {FRAMES} frames");
        self.frame(vec![chord(Modifiers::SHIFT, Key::F5)]);
        self.settle();
    }
}

fn key(key: Key) -> Event {
    chord(Modifiers::NONE, key)
}

fn chord(modifiers: Modifiers, key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn button(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}
