//! The editor of source files. It lays out only the lines in sight, and sends strokes.

mod bar;
mod find;
mod highlight;
mod keys;
mod marks;
mod sheet;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use egui::text_edit::TextEditState;
use egui::{EventFilter, Frame, Id, Margin, Panel, Rect, Response, ScrollArea, Sense, Ui, vec2};
use tenon_core::source::Origin;

use self::find::Finder;
use self::highlight::Highlighter;
use self::marks::{GUTTER, Names};
use self::sheet::{LINE, Row, Sheet, letter_width};
use super::command::Command;
use super::message::{Shell, Typing};
use super::theme::palette;
use super::view::View;
use crate::session::{Buffer, Language, Motion, Source, Stroke};

/// The room above the first line and before the first column.
const INSET: egui::Vec2 = vec2(GUTTER + 4.0, 6.0);

/// What the editors remember between frames, by file.
pub type Editors = HashMap<PathBuf, Editor>;

/// How one source is being looked at.
#[derive(Default)]
pub struct Editor {
    pub finder: Finder,
    /// Whether to scroll to the cursor in the next frame.
    pub follows_cursor: bool,
    /// Whether to take the keyboard then.
    pub wants_focus: bool,
    highlighter: Highlighter,
    names: Names,
    /// The width of the widest line that has been in sight.
    width: f32,
}

impl Editor {
    /// Draws the open source `path`.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, path: &Path) {
        let Some(source) = view.session.sources().open().get(path) else { return };
        let send = |view: &mut View, stroke| {
            view.send(Shell::Source(path.to_owned(), Typing::Strike(stroke)))
        };
        let frame = Frame::new().fill(palette(ui).panel).inner_margin(Margin::symmetric(8, 2));
        Panel::bottom(ui.id().with("bar"))
            .frame(frame)
            .show(ui, |ui| bar::show(ui, view, path, source));
        if self.finder.is_open {
            let bar = Panel::top(ui.id().with("find")).frame(frame.inner_margin(6));
            let stroke = bar.show(ui, |ui| self.finder.show(ui, &source.buffer)).inner;
            stroke.into_iter().for_each(|it| send(view, it));
            self.wants_focus |= !self.finder.is_open;
        }
        if let Some(Origin::File(position)) = &view.focus.reveal
            && self.names.is_in(position, path)
        {
            send(view, Stroke::GoTo(position.line, position.column));
        }
        let area = ScrollArea::both().id_salt(path).auto_shrink(false).animated(false);
        area.show_viewport(ui, |ui, sight| self.text(ui, view, (path, source), sight));
    }

    fn text(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        (path, source): (&Path, &Source),
        sight: Rect,
    ) {
        let (buffer, corner) = (&source.buffer, ui.max_rect().min);
        let screen = sight.translate(corner.to_vec2());
        let (gutter, page) = screen.split_left_right_at_x(screen.left() + GUTTER);
        let (language, highlighter) = (Language::of(path), &mut self.highlighter);
        let mut sheet = Sheet { buffer, language, highlighter, corner: corner + INSET };
        let indices = sheet.index_at(screen.top())..=sheet.index_at(screen.bottom());
        let rows: Vec<_> = indices.map(|index| sheet.row(ui, index, screen.left())).collect();

        let response = ui.interact(page, Id::new(path), Sense::click_and_drag());
        let response = response.on_hover_cursor(egui::CursorIcon::Text);
        if std::mem::take(&mut self.wants_focus)
            || response.is_pointer_button_down_on()
            || response.clicked()
        {
            response.request_focus();
        }
        let caret = sheet.caret(ui, buffer.cursor());
        let mut asked = Vec::from_iter(point(ui, &response, &mut sheet).map(Typing::Strike));
        asked.extend(listen(ui, &response, caret));
        response.context_menu(|ui| asked.extend(menu(ui, view, &mut self.wants_focus)));
        asked.into_iter().for_each(|it| view.send(Shell::Source(path.to_owned(), it)));
        ui.ctx().accesskit_node_builder(response.id, |node| {
            node.set_role(egui::accesskit::Role::MultilineTextInput);
            node.set_label("Source text");
            node.set_value(buffer.text().as_str());
        });

        let widths = rows.iter().map(|row| {
            let estimate = buffer.line(row.index).len() as f32 * letter_width(ui);
            estimate.max(row.rect.width())
        });
        self.width = widths.fold(self.width.max(caret.right() - sheet.corner.x), f32::max);
        ui.set_min_size(INSET + vec2(self.width + 40.0, (buffer.lines() + 2) as f32 * LINE));
        if std::mem::take(&mut self.follows_cursor) {
            let is_far = !screen.y_range().expand(2.0 * LINE).contains(caret.center().y);
            let above = if is_far { (screen.height() / 2.0 - LINE).max(0.0) } else { 0.0 };
            ui.scroll_to_rect(
                caret
                    + egui::epaint::MarginF32 {
                        left: INSET.x + 20.0,
                        right: 20.0,
                        top: above,
                        bottom: above,
                    },
                None,
            );
        }

        let marks = marks::gather(view, (path, source), &mut self.names, &rows);
        let matches = self.finder.matches(buffer);
        for (row, marks) in rows.iter().zip(&marks) {
            marks.paint_behind(ui, view, buffer, row);
            paint_selection(ui, buffer, row, matches);
            row.paint(ui);
        }
        if response.has_focus() {
            ui.painter().vline(caret.left(), caret.y_range(), ui.visuals().text_cursor.stroke);
        }
        ui.painter().rect_filled(gutter.expand2(vec2(0.0, 4.0)), 0, palette(ui).canvas);
        for (row, marks) in rows.iter().zip(&marks) {
            marks.show_gutter(ui, view, gutter, row, row.index == buffer.line_at(buffer.cursor()));
        }
    }
}

/// The context menu. What is chosen there for the text gives the keyboard back to it.
fn menu(ui: &mut Ui, view: &mut View, wants_focus: &mut bool) -> Option<Typing> {
    let mut item = |command: Command| {
        let label = command.declaration().label;
        let button = egui::Button::new(label).shortcut_text(command.shortcut_text(ui.ctx()));
        let clicked = super::widgets::named(ui.add(button), label).clicked();
        *wants_focus |= clicked;
        clicked
    };
    let [cut, copy, paste, all] =
        [Command::Cut, Command::Copy, Command::Paste, Command::SelectAll].map(&mut item);
    if paste {
        ui.ctx().send_viewport_cmd(egui::ViewportCommand::RequestPaste);
    }
    ui.separator();
    for command in [Command::Find, Command::FindReplace, Command::GoToLine] {
        view.menu_item(ui, command);
    }
    let whole = all.then_some(Typing::Strike(Stroke::Select(0..usize::MAX)));
    whole.or((cut || copy).then_some(Typing::Copy { cut }))
}

/// What the pointer does to the selection.
fn point(ui: &Ui, response: &Response, sheet: &mut Sheet) -> Option<Stroke> {
    let pointer = response.interact_pointer_pos()?;
    let index = sheet.index_at(pointer.y);
    let at = sheet.row(ui, index, response.rect.left() - GUTTER).byte(pointer.x);
    let (pressed, shift) = ui.input(|it| (it.pointer.primary_pressed(), it.modifiers.shift));
    if response.triple_clicked() {
        let line = sheet.buffer.line(index);
        Some(Stroke::Select(line.start..sheet.buffer.line(index + 1).start.max(line.end)))
    } else if response.double_clicked() {
        Some(Stroke::SelectWord(at))
    } else {
        let drags =
            response.dragged_by(egui::PointerButton::Primary) && at != sheet.buffer.cursor();
        (pressed || drags).then_some(Stroke::Move(Motion::To(at), shift || !pressed))
    }
}

/// What the keyboard asks for, if the editor has it.
fn listen(ui: &Ui, response: &Response, caret: Rect) -> Vec<Typing> {
    if !response.has_focus() {
        return vec![];
    }
    // This is how egui tells that letters are text, and no shortcuts.
    TextEditState::default().store(ui.ctx(), response.id);
    let filter =
        EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: false };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    ui.output_mut(|output| {
        output.ime = Some(egui::output::IMEOutput {
            purpose: egui::IMEPurpose::Normal,
            rect: response.rect,
            cursor_rect: caret,
            should_interrupt_composition: false,
        });
    });
    let page = (response.rect.height() / LINE) as isize - 1;
    ui.input(|input| input.events.iter().filter_map(|it| keys::typing(it, page.max(1))).collect())
}

/// Paints the `matches` of a search and the selection, as far as they lie in `row`.
fn paint_selection(ui: &Ui, buffer: &Buffer, row: &Row, matches: &[Range<usize>]) {
    const MOST_IN_A_LINE: usize = 200;
    let (line, selected) = (buffer.line(row.index), buffer.selected());
    let later = &matches[matches.partition_point(|it| it.end <= line.start)..];
    for found in later.iter().take_while(|it| it.start < line.end).take(MOST_IN_A_LINE) {
        ui.painter().rect_filled(
            row.span(found.clone()),
            2,
            palette(ui).doubt.gamma_multiply(0.25),
        );
    }
    if !selected.is_empty() && selected.start <= line.end && selected.end > line.start {
        let mut span = row.span(selected.clone());
        span.max.x += if selected.end > line.end { 5.0 } else { 0.0 };
        ui.painter().rect_filled(span, 0, palette(ui).accent.gamma_multiply(0.3));
    }
}
