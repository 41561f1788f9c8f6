//! The sequence chart of the run of a network. Only what is in sight is drawn.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, Weak};

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, ScrollArea, Sense, Ui};
use egui::{WidgetInfo, WidgetType, pos2, vec2};
use egui_phosphor::regular as icons;

use crate::diagram::{Line, Wording, change, lines};
use crate::session::{Chronicle, Turn};
use crate::window::message::Go;
use crate::window::run::Run;
use crate::window::theme::{self, Palette, palette};
use crate::window::view::View;
use crate::window::widgets::ROW;

/// The widths of the numbers, and of those with the actions. They stay put when the lanes scroll.
const NUMBERS: f32 = 74.0;
const GUTTER: f32 = 222.0;

/// What the chart remembers between frames.
#[derive(Default)]
pub struct Chart {
    chronicle: Weak<Chronicle>,
    lines: Vec<Line>,
    /// The part in each lane.
    parts: Vec<usize>,
    /// The first rows of the folds that are open.
    unfolded: HashSet<usize>,
    /// The row that was last brought into sight.
    revealed: Option<usize>,
}

/// The geometry of one frame, on the screen.
struct Sheet<'a> {
    run: &'a Run,
    sight: Rect,
    /// The corner of the whole chart.
    origin: Pos2,
    lane_width: f32,
    lanes: Range<usize>,
    palette: &'static Palette,
}

impl Chart {
    /// Draws `run`, and returns the row that was clicked.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, run: &Run) -> Option<usize> {
        self.refresh(&run.chronicle);
        let lane_width =
            ((ui.available_width() - GUTTER - 12.0) / self.parts.len() as f32).clamp(116.0, 280.0);
        let size = vec2(
            GUTTER + lane_width * self.parts.len() as f32,
            ROW * (self.lines.len() + 1) as f32 + 6.0,
        );
        let area = ScrollArea::both().id_salt("chart").auto_shrink(false).animated(false);
        let shown = area.show_viewport(ui, |ui, viewport| {
            let origin = ui.allocate_space(size).1.min;
            let lane = |x: f32| ((x / lane_width) as usize).min(self.parts.len());
            let lanes = lane(viewport.left())..lane(viewport.right() - GUTTER + lane_width);
            let sight = viewport.translate(origin.to_vec2());
            let sheet = Sheet { run, sight, origin, lane_width, lanes, palette: palette(ui) };
            self.reveal(ui, &sheet);
            let line = |y: f32| ((y / ROW) as usize).min(self.lines.len());
            let mut clicked = None;
            for index in line(viewport.top())..line(viewport.bottom()) {
                clicked = self.line(ui, &sheet, index).or(clicked);
            }
            self.heads(ui, view, &sheet);
            clicked
        });
        shown.inner
    }

    fn refresh(&mut self, chronicle: &Arc<Chronicle>) {
        if self.chronicle.as_ptr() != Arc::as_ptr(chronicle) {
            (self.chronicle, self.revealed) = (Arc::downgrade(chronicle), None);
            self.unfolded.retain(|&row| chronicle.folds.iter().any(|it| it.rows.start == row));
            self.lines.clear();
            self.parts = vec![0; chronicle.lanes.len()];
            chronicle.lanes.iter().enumerate().for_each(|(part, &lane)| self.parts[lane] = part);
        }
        if self.lines.last().is_none_or(|it| it.rows.end != chronicle.rows.len()) {
            self.lines = lines(chronicle, &self.unfolded);
        }
    }

    fn reveal(&mut self, ui: &Ui, sheet: &Sheet) {
        let Run { chronicle, row, .. } = sheet.run;
        if self.revealed.replace(*row) != Some(*row) {
            let top = sheet.top(self.lines.partition_point(|it| it.rows.end <= *row));
            let turn = chronicle.rows.get(*row).and_then(|it| it.turns.first());
            let x = sheet.x(turn.map_or(0, |it| chronicle.lanes[it.part]));
            let reach = sheet.lane_width / 2.0;
            ui.scroll_to_rect(
                Rect::from_x_y_ranges(x - reach - GUTTER..=x + reach, top - ROW..=top + ROW + 6.0),
                None,
            );
        }
    }

    fn line(&mut self, ui: &mut Ui, sheet: &Sheet, index: usize) -> Option<usize> {
        let (line, Sheet { run, palette, .. }) = (self.lines.get(index)?.clone(), sheet);
        let Wording { number, title, turns } = line.wording(&run.chronicle, run.row);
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
        let title = fitted(painter, &title, (theme::strong(12.5), colour), GUTTER - NUMBERS - 26.0);
        painter.galley(pos2(rect.left() + NUMBERS + 22.0, y - title.size().y / 2.0), title, colour);
        sheet.turns(
            &painter.with_clip_rect(rect.with_min_x(rect.left() + GUTTER)),
            y,
            turns,
            (line.rows.start > 0, colour),
        );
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

    /// The names of the parts. A click on one opens its machine.
    fn heads(&self, ui: &mut Ui, view: &mut View, sheet: &Sheet) {
        let (bar, palette) = (sheet.sight.with_max_y(sheet.sight.top() + ROW), sheet.palette);
        ui.interact(bar, ui.id().with("heads"), Sense::click());
        ui.painter().rect_filled(bar.expand2(vec2(0.0, 1.0)), 0, palette.panel);
        let room = bar.with_min_x(bar.left() + GUTTER);
        let painter = ui.painter().with_clip_rect(room);
        for lane in sheet.lanes.clone() {
            let name = &sheet.run.chronicle.parts[self.parts[lane]];
            let head = Rect::from_center_size(
                pos2(sheet.x(lane), bar.center().y),
                vec2(sheet.lane_width - 10.0, ROW - 3.0),
            );
            let response = ui.interact(head.intersect(room), ui.id().with(name), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Button, true, format!("Lifeline {name}"))
            });
            let outline = if response.hovered() { palette.accent } else { palette.outline };
            painter.rect(head, 5, palette.raised, (1.0, outline), egui::StrokeKind::Inside);
            let text =
                fitted(&painter, name, (theme::strong(12.5), palette.text), head.width() - 8.0);
            painter.galley(head.center() - text.size() / 2.0, text, palette.text);
            if response.on_hover_text(format!("Open {name}")).clicked() {
                view.send(Go::Part(sheet.run.design.clone(), name.clone()));
            }
        }
    }
}

impl Sheet<'_> {
    fn x(&self, lane: usize) -> f32 {
        (self.origin.x + GUTTER + self.lane_width * (lane as f32 + 0.5)).round()
    }

    fn top(&self, line: usize) -> f32 {
        self.origin.y + ROW * (line + 1) as f32
    }

    /// The lifelines, the bar between those that are `joined`, and what each of the `turns` did.
    fn turns(&self, painter: &Painter, y: f32, turns: &[Turn], (joined, colour): (bool, Color32)) {
        let (palette, lane) = (self.palette, |turn: &Turn| self.run.chronicle.lanes[turn.part]);
        for lane in self.lanes.clone() {
            painter.vline(self.x(lane), y - ROW / 2.0..=y + ROW / 2.0, (1.0, palette.border));
        }
        if let Some((first, last)) =
            turns.iter().map(lane).min().zip(turns.iter().map(lane).max()).filter(|_| joined)
        {
            let span = self.x(first).max(self.sight.left())..=self.x(last).min(self.sight.right());
            painter.hline(span, y, (1.3, palette.accent));
        }
        for turn in turns.iter().filter(|it| self.lanes.contains(&lane(it))) {
            let (room, font) = (self.lane_width - 22.0, FontId::proportional(11.5));
            let full = if turn.port.is_empty() {
                change(turn)
            } else {
                format!("{} {}", turn.port, arrow(turn))
            };
            let mut text = fitted(painter, full.trim_end(), (font.clone(), colour), room);
            if text.elided && !change(turn).is_empty() {
                text = fitted(painter, &change(turn), (font, colour), room);
            }
            let plate = Rect::from_center_size(
                pos2(self.x(lane(turn)), y),
                vec2(text.size().x + 14.0, ROW - 6.0),
            );
            let outline = if joined { palette.accent } else { palette.border };
            painter.rect(plate, 9, palette.raised, (1.0, outline), egui::StrokeKind::Inside);
            painter.galley(plate.center() - text.size() / 2.0, text, colour);
        }
    }
}

fn arrow(turn: &Turn) -> String {
    Some(change(turn)).filter(|it| !it.is_empty()).map(|it| format!("→ {it}")).unwrap_or_default()
}

/// `text` on one line, cut short at `width`.
fn fitted(
    painter: &Painter,
    text: &str,
    (font, colour): (FontId, Color32),
    width: f32,
) -> Arc<egui::Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}
