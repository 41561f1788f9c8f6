//! Scrubs a run of at least 100,000 steps of each kind, in each of its views.

use std::error::Error;
use std::path::Path;

use egui::{Event, Key, PointerButton};
use serde_json::json;

use super::{Bench, button, key};

/// A sample, its top, and how many interactions, ticks or calls make so many steps.
const RUNS: [(&str, &str, usize); 4] = [
    ("cruise", "Cruise", 100_000),
    ("philosophers", "Table", 100_000),
    ("battery", "Pack", 6_000),
    ("sensor", "Node", 100_000),
];

pub fn scrub() -> Result<(), Box<dyn Error>> {
    let (folder, samples) =
        (tempfile::tempdir()?, Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples"));
    for (sample, top, count) in RUNS {
        // A step that says nothing is left to chance.
        let trace = json!({
            "tenon_trace": 1,
            "files": [samples.join(sample).join(sample).with_extension("tenon")],
            "of": {"design": top, "component": top},
            "steps": vec![json!({}); count + 1],
        });
        let file = folder.path().join(sample).with_extension("trace");
        std::fs::write(&file, trace.to_string())?;
        let mut bench = Bench::open(&file)?;
        let sight = bench.window.session().simulation().and_then(|it| it.sight.as_ref());
        println!(
            "{sample}: {} steps",
            sight.ok_or("the trace was not replayed")?.moment.run.stops.len()
        );
        for view in ["Sequence", "Table", "Waves"] {
            let row = bench.find("Step of the run")?.expand2(egui::vec2(f32::INFINITY, 20.0));
            let at = bench.find_in(view, row)?.center();
            bench.click(at);
            bench.sweep(view)?;
        }
        bench.frame(vec![key(Key::F)]);
        bench.sweep("Whole waves")?;
    }
    Ok(())
}

impl Bench {
    /// Drags the scrubber over the whole run.
    fn sweep(&mut self, name: &str) -> Result<(), String> {
        let slider = self.find("Step of the run")?;
        let at = |frame: usize| slider.lerp_inside([(frame % 97) as f32 / 96.0, 0.5]);
        let press = |is_down| button(PointerButton::Primary, at(48), is_down);
        self.frame(vec![Event::PointerMoved(at(48)), press(true)]);
        self.measure(name, |frame| vec![Event::PointerMoved(at(frame))]);
        self.frame(vec![press(false)]);
        Ok(())
    }
}
