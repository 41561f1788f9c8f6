//! The sequence chart of a run. Only what is in sight is drawn.

mod sheet;

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use egui::emath::TSTransform;
use egui::{Pos2, Rect, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use self::sheet::{Measures, Sheet, arrow};
use crate::diagram::{Line, lines};
use crate::session::{Chronicle, Pace, Recording};
use crate::window::image::Image;
use crate::window::message::Go;
use crate::window::pen::{Screen, Svg};
use crate::window::playback::Playback;
use crate::window::theme::{LIGHT, palette};
use crate::window::view::View;
use crate::window::widgets::ROW;

/// The widest that a lane gets on the screen, unless there are so few that all fit in `FEW_LANES`.
const WIDEST_LANE: f32 = 280.0;
const FEW_LANES: f32 = 1100.0;
/// The width of a lane in a file.
const EXPORTED_LANE: f32 = 200.0;

/// The first rows of the folds that are open.
pub type Unfolded = HashSet<usize>;

/// What the chart remembers between frames.
#[derive(Default)]
pub struct Chart {
    pub unfolded: Unfolded,
    chronicle: Weak<Chronicle>,
    lines: Vec<Line>,
    measures: Arc<Measures>,
    /// The row that was last brought into sight.
    revealed: Option<usize>,
}

/// The whole chart of `run`.
pub fn image(run: &Recording, chronicle: &Chronicle, unfolded: &Unfolded) -> Image {
    let (measures, lines, mut pen) =
        (&Measures::of(chronicle), lines(chronicle, unfolded), Svg::default());
    let (lane_width, count) = (measures.least_lane.max(EXPORTED_LANE), measures.parts.len());
    // The values of a call stand to the right of its caller.
    let spare = if run.pace == Pace::Calls { EXPORTED_LANE } else { 0.0 };
    let size =
        vec2(measures.gutter + lane_width * count as f32 + spare, ROW * (lines.len() + 1) as f32);
    let (origin, palette) = (Pos2::ZERO, &LIGHT);
    let sight = Rect::from_min_size(origin, size);
    let sheet = Sheet {
        run,
        chronicle,
        measures,
        cursor: None,
        sight,
        origin,
        lane_width,
        lanes: 0..count,
        palette,
    };
    (0..count).for_each(|lane| sheet.head(&mut pen, lane, palette.outline));
    for (index, line) in lines.iter().enumerate() {
        let (wording, rect) = (sheet.wording(line), sheet.line_rect(index));
        sheet.lanes(&mut pen, line, &wording, rect.center().y);
        sheet.gutter(&mut pen, line, &wording, rect);
    }
    Image::new(pen, super::runs::title(run), sight.expand(12.0), palette.panel)
}

impl Chart {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        playback: &Playback,
        chronicle: &Arc<Chronicle>,
    ) {
        self.refresh(chronicle);
        let measures = &*self.measures.clone();
        let (gutter, count) = (measures.gutter, measures.parts.len());
        let lane_width = ((ui.available_width() - gutter - 12.0) / count.max(1) as f32)
            .clamp(measures.least_lane, WIDEST_LANE.max(FEW_LANES / count.max(1) as f32));
        let size =
            vec2(gutter + lane_width * count as f32, ROW * (self.lines.len() + 1) as f32 + 8.0);
        let area = ScrollArea::both().id_salt("chart").auto_shrink(false).animated(false);
        area.show_viewport(ui, |ui, viewport| {
            let origin = ui.allocate_space(size).1.min;
            let lane = |x: f32| ((x / lane_width) as usize).min(count);
            let lanes = lane(viewport.left())..lane(viewport.right() - gutter + lane_width);
            let (sight, row) =
                (viewport.translate(origin.to_vec2()), chronicle.row_of(playback.number()));
            let (run, palette) = (&playback.run, palette(ui));
            let sheet = Sheet {
                run,
                chronicle,
                measures,
                cursor: Some(row),
                sight,
                origin,
                lane_width,
                lanes,
                palette,
            };
            self.reveal(ui, &sheet, row);
            let line = |y: f32| ((y / ROW) as usize).min(self.lines.len());
            for index in line(viewport.top())..line(viewport.bottom()) {
                let number = self.line(ui, &sheet, index).map(|row| chronicle.number(row));
                view.messages
                    .extend(number.map(|it| Go::Step(it.saturating_sub(run.first)).into()));
            }
            heads(ui, view, &sheet);
        });
    }

    fn refresh(&mut self, chronicle: &Arc<Chronicle>) {
        if self.chronicle.as_ptr() != Arc::as_ptr(chronicle) {
            (self.chronicle, self.revealed) = (Arc::downgrade(chronicle), None);
            self.unfolded.retain(|&row| chronicle.folds.iter().any(|it| it.rows.start == row));
            (self.measures, self.lines) =
                (Measures::of(chronicle).into(), lines(chronicle, &self.unfolded));
        }
    }

    fn reveal(&mut self, ui: &Ui, sheet: &Sheet, row: usize) {
        if self.revealed.replace(row) != Some(row) {
            let top = sheet.line_rect(self.lines.partition_point(|it| it.rows.end <= row)).top();
            let row = sheet.chronicle.rows.get(row).into_iter();
            let parts = row.flat_map(|it| {
                it.turns.iter().map(|it| it.part).chain(it.sent.iter().flat_map(|it| it.ends))
            });
            let lanes = parts.map(|it| sheet.chronicle.lanes[it]);
            let [first, last] =
                [lanes.clone().min(), lanes.max()].map(|it| sheet.x(it.unwrap_or(0)));
            let left = first - sheet.lane_width / 2.0 - sheet.measures.gutter;
            let right = (last + sheet.lane_width / 2.0).min(left + sheet.sight.width() - ROW);
            ui.scroll_to_rect(
                Rect::from_x_y_ranges(left..=right, top - ROW..=top + ROW + 8.0),
                None,
            );
        }
    }

    /// Draws the line at `index`, and returns its last row if it is clicked.
    fn line(&mut self, ui: &mut Ui, sheet: &Sheet, index: usize) -> Option<usize> {
        let (line, Sheet { chronicle, palette, .. }) = (self.lines.get(index)?.clone(), sheet);
        let (wording, rect) = (sheet.wording(&line), sheet.line_rect(index));
        let response = ui.interact(rect, ui.id().with(index), Sense::click());
        let is_current = sheet.cursor.is_some_and(|it| line.rows.contains(&it));
        let spoken = || format!("Step {}: {}", wording.number, wording.title);
        response
            .widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_current, spoken()));
        let wash = if is_current {
            Some(palette.active_wash)
        } else {
            response.hovered().then_some(palette.hover)
        };
        ui.painter().rect_filled(rect, 5, wash.unwrap_or_default());
        let (transform, lanes) =
            (TSTransform::IDENTITY, rect.with_min_x(rect.left() + sheet.measures.gutter));
        sheet.lanes(
            &mut Screen { painter: &ui.painter_at(lanes), transform },
            &line,
            &wording,
            rect.center().y,
        );
        sheet.gutter(&mut Screen { painter: ui.painter(), transform }, &line, &wording, rect);
        if let Some(first) = sheet.loop_start().filter(|it| line.rows.contains(it)) {
            let mark = ui.interact(
                rect.with_max_x(rect.left() + 40.0),
                response.id.with("loop"),
                Sense::hover(),
            );
            let label = format!("The loop starts at step {}", chronicle.number(first));
            mark.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &label));
        }
        if let Some(first) = line.fold.map(|it| chronicle.folds[it].rows.start) {
            let spot = Rect::from_center_size(
                pos2(rect.left() + sheet.measures.numbers + 12.0, rect.center().y),
                vec2(20.0, ROW),
            );
            let toggle = ui.interact(spot, response.id.with("fold"), Sense::click());
            let verb = if line.rows.len() == 1 { "Fold" } else { "Unfold" };
            let label = format!("{verb} from step {}", chronicle.number(first));
            toggle.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &label));
            if toggle.clicked() {
                if !self.unfolded.remove(&first) {
                    self.unfolded.insert(first);
                }
                self.lines = lines(chronicle, &self.unfolded);
            }
        }
        let response = response.on_hover_ui_at_pointer(|ui| {
            ui.set_max_width(520.0);
            ui.label(spoken());
            for turn in wording.turns.iter().take(16) {
                ui.weak(format!("{} {} {}", chronicle.parts[turn.part], turn.port, arrow(turn)));
            }
            for sent in wording.sent.iter().take(16) {
                let [from, to] = sent.ends.map(|it| &chronicle.parts[it]);
                ui.weak(format!("{from} → {to}: {}", sent.message));
            }
        });
        response.clicked().then_some(line.rows.end - 1)
    }
}

/// The names of the parts. A click on one opens its design.
fn heads(ui: &mut Ui, view: &mut View, sheet: &Sheet) {
    let (bar, palette) = (sheet.sight.with_max_y(sheet.sight.top() + ROW), sheet.palette);
    ui.interact(bar, ui.id().with("heads"), Sense::click());
    ui.painter().rect_filled(bar.expand2(vec2(0.0, 1.0)), 0, palette.panel);
    let room = bar.with_min_x(bar.left() + sheet.measures.gutter);
    let mut pen = Screen { painter: &ui.painter_at(room), transform: TSTransform::IDENTITY };
    for lane in sheet.lanes.clone() {
        let name = sheet.name(lane);
        let response =
            ui.interact(sheet.head_rect(lane).intersect(room), ui.id().with(name), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Button, true, format!("Lifeline {name}"))
        });
        sheet.head(
            &mut pen,
            lane,
            if response.hovered() { palette.accent } else { palette.outline },
        );
        if response.on_hover_text(format!("Open {name}")).clicked() {
            view.send(Go::Part(sheet.run.runner.design.clone(), name.to_owned()));
        }
    }
}
