//! The sequence chart of the run of a network. Only what is in sight is drawn.

mod sheet;

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use egui::{Align2, FontId, Rect, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};
use egui_phosphor::regular as icons;

use self::sheet::{Sheet, arrow, fitted};
use crate::diagram::{Line, Wording, lines};
use crate::session::Chronicle;
use crate::window::run::Run;
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets::ROW;

/// The width of the numbers of the steps.
const NUMBERS: f32 = 74.0;
/// About the width of a letter of a name.
const LETTER: f32 = 7.4;

/// What the chart remembers between frames.
#[derive(Default)]
pub struct Chart {
    chronicle: Weak<Chronicle>,
    lines: Vec<Line>,
    /// The part in each lane.
    parts: Arc<[usize]>,
    /// The width of the numbers and the actions, which stay put when the lanes scroll.
    gutter: f32,
    least_lane: f32,
    /// The first rows of the folds that are open.
    unfolded: HashSet<usize>,
    /// The row that was last brought into sight.
    revealed: Option<usize>,
}

impl Chart {
    /// Draws `run`, and returns the row that was clicked.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, run: &Run) -> Option<usize> {
        self.refresh(&run.chronicle);
        let gutter = self.gutter;
        let lane_width = ((ui.available_width() - gutter - 12.0) / self.parts.len() as f32)
            .clamp(self.least_lane, 280.0);
        let size = vec2(
            gutter + lane_width * self.parts.len() as f32,
            ROW * (self.lines.len() + 1) as f32 + 6.0,
        );
        let area = ScrollArea::both().id_salt("chart").auto_shrink(false).animated(false);
        let shown = area.show_viewport(ui, |ui, viewport| {
            let origin = ui.allocate_space(size).1.min;
            let lane = |x: f32| ((x / lane_width) as usize).min(self.parts.len());
            let lanes = lane(viewport.left())..lane(viewport.right() - gutter + lane_width);
            let sight = viewport.translate(origin.to_vec2());
            let parts = &self.parts.clone();
            let sheet = Sheet {
                run,
                sight,
                origin,
                gutter,
                lane_width,
                lanes,
                parts,
                palette: palette(ui),
            };
            self.reveal(ui, &sheet);
            let line = |y: f32| ((y / ROW) as usize).min(self.lines.len());
            let mut clicked = None;
            for index in line(viewport.top())..line(viewport.bottom()) {
                clicked = self.line(ui, &sheet, index).or(clicked);
            }
            sheet.heads(ui, view);
            clicked
        });
        shown.inner
    }

    fn refresh(&mut self, chronicle: &Arc<Chronicle>) {
        if self.chronicle.as_ptr() != Arc::as_ptr(chronicle) {
            (self.chronicle, self.revealed) = (Arc::downgrade(chronicle), None);
            self.unfolded.retain(|&row| chronicle.folds.iter().any(|it| it.rows.start == row));
            self.lines.clear();
            let action = chronicle.rows.iter().map(|it| it.action.len()).max().unwrap_or(0);
            let title = action.max(9) + if chronicle.folds.is_empty() { 0 } else { 12 };
            self.gutter = NUMBERS + 26.0 + LETTER * title.min(30) as f32;
            let name = chronicle.parts.iter().map(String::len).max().unwrap_or(0);
            self.least_lane = 10.0 + LETTER * name.clamp(7, 24) as f32;
            let mut parts = vec![0; chronicle.lanes.len()];
            chronicle.lanes.iter().enumerate().for_each(|(part, &lane)| parts[lane] = part);
            self.parts = parts.into();
        }
        if self.lines.last().is_none_or(|it| it.rows.end != chronicle.rows.len()) {
            self.lines = lines(chronicle, &self.unfolded);
        }
    }

    fn reveal(&mut self, ui: &Ui, sheet: &Sheet) {
        let Run { chronicle, row, .. } = sheet.run;
        if self.revealed.replace(*row) != Some(*row) {
            let top = sheet.top(self.lines.partition_point(|it| it.rows.end <= *row));
            let turns = chronicle.rows.get(*row).into_iter().flat_map(|it| &it.turns);
            let lanes = turns.map(|it| chronicle.lanes[it.part]);
            let [first, last] =
                [lanes.clone().min(), lanes.max()].map(|it| sheet.x(it.unwrap_or(0)));
            let left = first - sheet.lane_width / 2.0 - self.gutter;
            let right = (last + sheet.lane_width / 2.0).min(left + sheet.sight.width() - ROW);
            ui.scroll_to_rect(
                Rect::from_x_y_ranges(left..=right, top - ROW..=top + ROW + 6.0),
                None,
            );
        }
    }

    fn line(&mut self, ui: &mut Ui, sheet: &Sheet, index: usize) -> Option<usize> {
        let (line, Sheet { run, palette, .. }) = (self.lines.get(index)?.clone(), sheet);
        let Wording { number, title, turns, sent } = line.wording(&run.chronicle, run.row);
        let rect =
            Rect::from_x_y_ranges(sheet.sight.x_range(), sheet.top(index)..=sheet.top(index + 1));
        let (response, is_current) =
            (ui.interact(rect, ui.id().with(index), Sense::click()), line.rows.contains(&run.row));
        response.widget_info(|| {
            WidgetInfo::selected(
                WidgetType::Button,
                true,
                is_current,
                format!("Step {number}: {title}"),
            )
        });
        let wash = if is_current {
            Some(palette.active_wash)
        } else {
            response.hovered().then_some(palette.hover)
        };
        let (painter, y) = (ui.painter(), rect.center().y);
        painter.rect_filled(rect, 5, wash.unwrap_or_default());
        let colour = if line.rows.start > run.row { palette.weak } else { palette.text };
        painter.text(
            pos2(rect.left() + NUMBERS, y),
            Align2::RIGHT_CENTER,
            &number,
            FontId::proportional(11.0),
            palette.weak,
        );
        let title =
            fitted(painter, &title, (theme::strong(12.5), colour), self.gutter - NUMBERS - 26.0);
        painter.galley(pos2(rect.left() + NUMBERS + 22.0, y - title.size().y / 2.0), title, colour);
        sheet.turns(
            &painter.with_clip_rect(rect.with_min_x(rect.left() + self.gutter)),
            y,
            (turns, sent),
            (line.rows.start > 0, colour),
        );
        if let Some(first) = run.loop_start.filter(|&it| it < line.rows.end) {
            painter.vline(rect.left() + 2.0, rect.y_range(), (3.0, palette.bad));
            if line.rows.contains(&first) {
                let ends = [rect.left_top(), rect.right_top()];
                painter.extend(egui::Shape::dashed_line(&ends, (1.0, palette.bad), 5.0, 4.0));
                let spot = Rect::from_min_size(rect.min + vec2(6.0, 0.0), vec2(34.0, ROW));
                painter.text(
                    spot.left_center(),
                    Align2::LEFT_CENTER,
                    "loop",
                    theme::strong(11.0),
                    palette.bad,
                );
                let label = format!("The loop starts at step {first}");
                let mark = ui.interact(spot, response.id.with("loop"), Sense::hover());
                mark.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &label));
            }
        }
        if run.ends_badly() && line.rows.end == run.chronicle.rows.len() {
            painter.hline(rect.x_range(), rect.bottom() + 2.0, (2.5, palette.bad));
        }
        if let Some(fold) = line.fold {
            let (first, is_open) = (run.chronicle.folds[fold].rows.start, line.rows.len() == 1);
            let spot =
                Rect::from_center_size(pos2(rect.left() + NUMBERS + 12.0, y), vec2(20.0, ROW));
            let (icon, verb) =
                if is_open { (icons::CARET_DOWN, "Fold") } else { (icons::CARET_RIGHT, "Unfold") };
            painter.text(
                spot.center(),
                Align2::CENTER_CENTER,
                icon,
                theme::icons(12.0),
                palette.accent,
            );
            let toggle = ui.interact(spot, response.id.with("fold"), Sense::click());
            toggle.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Button, true, format!("{verb} from step {first}"))
            });
            if toggle.clicked() {
                if !self.unfolded.remove(&first) {
                    self.unfolded.insert(first);
                }
                self.lines = lines(&run.chronicle, &self.unfolded);
            }
        }
        let response = response.on_hover_ui_at_pointer(|ui| {
            for turn in turns.iter().take(16) {
                ui.label(format!(
                    "{} {} {}",
                    run.chronicle.parts[turn.part],
                    turn.port,
                    arrow(turn)
                ));
            }
        });
        response.clicked().then_some(line.rows.end - 1)
    }
}
