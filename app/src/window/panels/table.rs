//! A run as a table: a row for each step, and a column for each signal. Only what is in sight is drawn.

use std::sync::{Arc, Weak};

use egui::emath::TSTransform;
use egui::{Align, Rect, ScrollArea, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::runs::{colour, write};
use crate::diagram::{Font, Wave};
use crate::session::Charts;
use crate::window::message::Go;
use crate::window::pen::Screen;
use crate::window::playback::Playback;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::ROW;

/// The width of the numbers of the steps.
const NUMBERS: f32 = 60.0;
const WIDTHS: [f32; 2] = [52.0, 240.0];
/// So many values of a signal decide the width of its column.
const SAMPLE: usize = 16;

/// What the table remembers between frames.
#[derive(Default)]
pub struct Table {
    charts: Weak<Charts>,
    /// Where each column starts, and the last ends.
    edges: Vec<f32>,
    revealed: Option<usize>,
}

fn width(wave: &Wave) -> f32 {
    let values = wave.changes.iter().take(SAMPLE).chain(wave.changes.last());
    let widest = values
        .map(|it| Font::Fine.width(&it.text))
        .fold(Font::FineStrong.width(&wave.name), f32::max);
    (widest + 18.0).clamp(WIDTHS[0], WIDTHS[1])
}

impl Table {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        playback: &Playback,
        charts: &Arc<Charts>,
    ) {
        if self.charts.as_ptr() != Arc::as_ptr(charts) {
            let edges = charts.waves.iter().scan(0.0, |edge, it| {
                *edge += width(it);
                Some(*edge)
            });
            *self = Self {
                charts: Arc::downgrade(charts),
                edges: [0.0].into_iter().chain(edges).collect(),
                revealed: None,
            };
        }
        let size =
            vec2(NUMBERS + self.edges[charts.waves.len()], ROW * (playback.len() + 1) as f32 + 8.0);
        let area = ScrollArea::both().id_salt("table").auto_shrink(false).animated(false);
        area.show_viewport(ui, |ui, viewport| {
            let origin = ui.allocate_space(size).1.min;
            let sight = viewport.translate(origin.to_vec2());
            if self.revealed.replace(playback.step) != Some(playback.step) {
                let top = origin.y + ROW * playback.step as f32;
                ui.scroll_to_rect(
                    Rect::from_x_y_ranges(sight.x_range(), top..=top + 2.0 * ROW + 8.0),
                    None,
                );
            }
            let column = |x: f32| self.edges.partition_point(|&it| it <= x).min(charts.waves.len());
            let columns =
                column(viewport.left()).saturating_sub(1)..column(viewport.right() - NUMBERS);
            let cells = columns.map(|it| {
                (
                    &charts.waves[it],
                    origin.x + NUMBERS + self.edges[it] + 8.0,
                    self.edges[it + 1] - self.edges[it] - 12.0,
                )
            });
            let cells: Vec<_> = cells.collect();
            let row = |y: f32| ((y / ROW) as usize).min(playback.len());
            for stop in row(viewport.top())..row(viewport.bottom()) {
                let top = origin.y + ROW * (stop + 1) as f32;
                line(
                    ui,
                    view,
                    playback,
                    (stop, Rect::from_x_y_ranges(sight.x_range(), top..=top + ROW)),
                    &cells,
                );
            }
            let (bar, palette) = (sight.with_max_y(sight.top() + ROW), palette(ui));
            ui.interact(bar, ui.id().with("heads"), Sense::click());
            ui.painter().rect_filled(bar.expand2(vec2(0.0, 1.0)), 0, palette.panel);
            ui.painter().hline(bar.x_range(), bar.bottom(), (1.0, palette.border));
            let painter = ui.painter_at(bar.with_min_x(bar.left() + NUMBERS));
            let mut pen = Screen { painter: &painter, transform: TSTransform::IDENTITY };
            for &(wave, x, room) in &cells {
                let ink = if wave.is_named { palette.text } else { palette.weak };
                write(
                    &mut pen,
                    (pos2(x, bar.center().y), Align::Min),
                    (Font::FineStrong, ink),
                    &wave.name,
                    room,
                );
            }
        });
    }
}

fn line(
    ui: &Ui,
    view: &mut View,
    playback: &Playback,
    (stop, rect): (usize, Rect),
    cells: &[(&Wave, f32, f32)],
) {
    let (run, palette, y) = (&playback.run, palette(ui), rect.center().y);
    let response = ui.interact(rect, ui.id().with(stop), Sense::click());
    response.widget_info(|| {
        let values =
            cells.iter().map(|it| (&it.0.name, it.0.at(stop))).filter(|it| it.1.is_known());
        let values: Vec<_> = values.map(|(name, it)| format!("{name} = {}", it.text)).collect();
        let spoken = format!("Step {}: {}", stop + run.first, values.join(", "));
        WidgetInfo::selected(WidgetType::Button, true, stop == playback.step, spoken)
    });
    if response.clicked() {
        view.send(Go::Step(stop));
    }
    let wash = if stop == playback.step {
        Some(palette.active_wash)
    } else {
        response.hovered().then_some(palette.hover)
    };
    ui.painter().rect_filled(rect, 5, wash.unwrap_or_default());
    let flag =
        run.flags.iter().find(|it| run.stop_of(it.step) == stop).map(|it| colour(palette, it.fate));
    if run.loop_start().is_some_and(|it| it <= stop) {
        ui.painter().vline(rect.left() + 2.0, rect.y_range(), (3.0, palette.bad));
    } else if let Some(colour) = flag {
        ui.painter().rect_stroke(rect, 5, (1.0, colour), egui::StrokeKind::Inside);
    }
    let mut pen = Screen { painter: ui.painter(), transform: TSTransform::IDENTITY };
    let (at, number) = (pos2(rect.left() + NUMBERS - 8.0, y), (stop + run.first).to_string());
    write(&mut pen, (at, Align::Max), (Font::Fine, flag.unwrap_or(palette.weak)), &number, NUMBERS);
    let painter = ui.painter_at(rect.with_min_x(rect.left() + NUMBERS));
    pen.painter = &painter;
    for &(wave, x, room) in cells {
        // What has not changed stands back.
        let ink = match wave.at(stop) {
            it if it.arbitrary => palette.doubt,
            it if it.tick == stop => palette.text,
            _ => palette.weak,
        };
        let font =
            if wave.at(stop).tick == stop && stop > 0 { Font::FineStrong } else { Font::Fine };
        write(&mut pen, (pos2(x, y), Align::Min), (font, ink), &wave.at(stop).text, room);
    }
}
