//! Text fields that are bound to places in the project, and show what is wrong with them.

mod completion;

use std::ops::Range;

use egui::text::{CCursor, CCursorRange, LayoutJob, TextFormat};
use egui::text_edit::TextEditState;
use egui::{Event, Id, Key, KeyboardShortcut, Label, Modifiers, Response, RichText};
use egui::{TextBuffer, TextEdit, Ui};
use serde_json::json;
use tenon_core::source::{Origin, Place};
use tenon_project::edit::Edit;

use self::completion::Completion;
use super::message::Build;
use super::theme::{self, palette};
use super::view::View;
use super::widgets;

/// A field for the value at a place.
pub struct Field<'a> {
    place: &'a Place,
    name: &'a str,
    hint: &'a str,
    rows: usize,
    prose: bool,
    lists_faults: bool,
    /// The bytes of the text at the place that it holds.
    part: Range<usize>,
}

impl<'a> Field<'a> {
    /// A field that screen readers call `name`.
    pub fn new(place: &'a Place, name: &'a str) -> Self {
        Self {
            place,
            name,
            hint: "",
            rows: 1,
            prose: false,
            lists_faults: true,
            part: 0..usize::MAX,
        }
    }

    /// What it shows while it is empty.
    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    /// Its least height in lines.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// Makes it a field for words instead of an expression.
    pub fn prose(self) -> Self {
        Self { prose: true, ..self }
    }

    /// Leaves it to the caller to say what is wrong with the text.
    pub fn without_faults(self) -> Self {
        Self { lists_faults: false, ..self }
    }

    /// Makes it a field for only these bytes of the text at its place.
    pub fn part(self, part: Range<usize>) -> Self {
        Self { part, ..self }
    }

    /// Edits `value` with every keystroke.
    pub fn text(self, ui: &mut Ui, view: &mut View, value: &str) -> Response {
        self.text_with(ui, view, value, |text| Edit::Set(self.place.clone(), json!(text)))
    }

    /// As [`Self::text`], with the edit that `change` makes of the new text.
    pub fn text_with(
        &self,
        ui: &mut Ui,
        view: &mut View,
        value: &str,
        change: impl FnOnce(String) -> Edit,
    ) -> Response {
        let mut text = value.to_owned();
        let response = self.typed(ui, view, &mut text);
        if text != value {
            view.send(Build::Gesture(self.id(ui), change(text)));
        }
        response
    }

    /// Edits `text` with every keystroke, and leaves the project to the caller.
    pub fn typed(&self, ui: &mut Ui, view: &mut View, text: &mut String) -> Response {
        let (id, Range { start, end }) = (self.id(ui), self.part.clone());
        let faults: Vec<_> = view.session.problems_at(self.place).collect();
        let underlined = faults.iter().map(|fault| match &fault.origin {
            Origin::Project(Place { range: Some(range), .. }) => range.clone(),
            _ => 0..usize::MAX,
        });
        let underlined = underlined.filter(|it| (start..=end).contains(&it.start));
        let underlined: Vec<_> =
            underlined.map(|it| it.start - start..it.end.saturating_sub(start)).collect();
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width| {
            let job = self.layout(ui, text.as_str(), &underlined, width);
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let completion = Completion::before(ui, id, text);
        let new_line = KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter);
        let edit = TextEdit::multiline(text).desired_rows(self.rows).return_key(new_line);
        let edit = self.dress(edit, id).event_filter(completion.event_filter());
        let output = edit.layouter(&mut layouter).show(ui);
        if !self.prose {
            completion.after(ui, &output, text, || view.session.names_at(self.place));
        }
        let response = self.finish(view, output.response.response);
        let ends = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if !modifiers.shift);
        if response.has_focus() && ui.input(|input| input.events.iter().any(ends)) {
            response.surrender_focus();
        }
        if response.gained_focus() {
            view.send(Build::EndGesture);
        }
        for fault in faults.iter().filter(|_| self.lists_faults) {
            fault_line(ui, &fault.message);
        }
        response
    }

    /// Renames what is at the place, when the user has finished typing.
    pub fn name(self, ui: &mut Ui, view: &mut View) {
        let name = self.place.keys.last().map_or("", String::as_str);
        self.rename(ui, view, name);
    }

    /// As [`Self::name`], for a name that is the value at the place, and not its key.
    pub fn spelling(self, ui: &mut Ui, view: &mut View, name: &str) {
        self.rename(ui, view, name);
        faults(ui, view, self.place);
    }

    fn rename(&self, ui: &mut Ui, view: &mut View, name: &str) {
        if let Some(new) = self.draft(ui, view, name) {
            view.send(Edit::Rename(self.place.clone(), new.trim().to_owned()));
        }
    }

    /// What screen readers call it.
    pub fn label(&self) -> &'a str {
        self.name
    }

    /// Edits a list as words with commas between them, when the user has finished typing.
    pub fn list(self, ui: &mut Ui, view: &mut View, items: &[String]) {
        if let Some(text) = self.draft(ui, view, &items.join(", ")) {
            let items: Vec<_> =
                text.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
            view.send(Edit::Set(self.place.clone(), json!(items)));
        }
        faults(ui, view, self.place);
        (0..items.len()).for_each(|index| faults(ui, view, &self.place.child(index)));
    }

    /// The new text, in the frame in which the field is left with one.
    pub fn draft(&self, ui: &mut Ui, view: &View, value: &str) -> Option<String> {
        let id = self.id(ui).with("draft");
        let draft = ui.data_mut(|data| data.remove_temp::<String>(id));
        let mut text = draft.unwrap_or_else(|| value.to_owned());
        if self.is_revealed(view) {
            let mut state = TextEditState::default();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), id);
            // A field without the focus would drop the selection.
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let response = self.dress(TextEdit::singleline(&mut text), id).show(ui).response.response;
        if self.finish(view, response).has_focus() || ui.memory(|memory| memory.has_focus(id)) {
            ui.data_mut(|data| data.insert_temp(id, text));
            return None;
        }
        (text != value && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(text)
    }

    /// The same place may be edited in a panel and in a dialog at once.
    fn id(&self, ui: &Ui) -> Id {
        Id::new((ui.layer_id().order, &self.place.keys, self.name))
    }

    fn font(&self) -> egui::FontId {
        if self.prose { egui::FontId::proportional(13.0) } else { theme::code() }
    }

    fn dress<'t>(&self, edit: TextEdit<'t>, id: Id) -> TextEdit<'t> {
        let edit = edit.id(id).font(self.font()).hint_text(self.hint.to_owned());
        edit.desired_width(f32::INFINITY).margin(egui::vec2(6.0, 4.0))
    }

    fn is_revealed(&self, view: &View) -> bool {
        self.part.end == usize::MAX
            && matches!(&view.focus.reveal, Some(Origin::Project(it)) if it.keys == self.place.keys)
    }

    fn finish(&self, view: &View, response: Response) -> Response {
        if self.is_revealed(view) {
            response.scroll_to_me(Some(if self.rows > 1 {
                egui::Align::Min
            } else {
                egui::Align::Center
            }));
            response.request_focus();
        }
        widgets::named(response, self.name)
    }

    fn layout(&self, ui: &Ui, text: &str, underlined: &[Range<usize>], width: f32) -> LayoutJob {
        let mut job = LayoutJob::default();
        job.wrap.max_width = width;
        let plain = TextFormat::simple(self.font(), palette(ui).text);
        let bad = palette(ui).bad;
        let wrong = TextFormat { underline: (1.5, bad).into(), color: bad, ..plain.clone() };
        let mut done = 0;
        for range in underlined {
            // A fault at the very end, such as a missing operand, marks the last character.
            let start = range.start.min(text.len().saturating_sub(1));
            let start = text.floor_char_boundary(start).max(done);
            let end = text.ceil_char_boundary(range.end.max(start + 1));
            job.append(&text[done..start], 0.0, plain.clone());
            job.append(&text[start..end], 0.0, wrong.clone());
            done = end;
        }
        job.append(&text[done..], 0.0, plain);
        job
    }
}

/// Shows the problems of the thing at `place` itself.
pub fn faults(ui: &mut Ui, view: &View, place: &Place) {
    view.session.problems_at(place).for_each(|fault| fault_line(ui, &fault.message));
}

/// Shows one problem.
pub fn fault_line(ui: &mut Ui, message: &str) {
    ui.add(Label::new(RichText::new(message).small().color(palette(ui).bad)).wrap());
}
