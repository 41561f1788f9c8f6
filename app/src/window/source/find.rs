//! The bar that finds and replaces in one source.

use std::ops::Range;
use std::sync::Arc;

use egui::{Key, TextEdit, Ui};
use egui_phosphor::regular as icons;

use crate::session::{Buffer, Pattern, Stroke};
use crate::window::widgets;

/// What is looked for, and where it was last found.
#[derive(Default)]
pub struct Finder {
    pub pattern: Pattern,
    replacement: String,
    pub is_open: bool,
    pub replaces: bool,
    /// Whether its field takes the keyboard in the next frame.
    pub wants_focus: bool,
    searched: (Arc<String>, Pattern),
    found: Vec<Range<usize>>,
}

impl Finder {
    /// The matches, in order; none while the bar is closed.
    pub fn matches(&mut self, buffer: &Buffer) -> &[Range<usize>] {
        if !self.is_open {
            return &[];
        }
        if !Arc::ptr_eq(&self.searched.0, buffer.text()) || self.searched.1 != self.pattern {
            self.found = self.pattern.matches(buffer.text());
            self.searched = (buffer.text().clone(), self.pattern.clone());
        }
        &self.found
    }

    /// Draws the bar, and returns what it asks of the text.
    pub fn show(&mut self, ui: &mut Ui, buffer: &Buffer) -> Option<Stroke> {
        let (mut stroke, before, selected) = (None, self.pattern.clone(), buffer.selected());
        let matches = self.matches(buffer);
        let count = match matches.binary_search_by_key(&selected.start, |it| it.start) {
            _ if matches.is_empty() => "No match".to_owned(),
            Ok(index) => format!("{} of {}", index + 1, matches.len()),
            Err(_) => format!("{} found", matches.len()),
        };
        let width = (ui.available_width() - 270.0).clamp(80.0, 320.0);
        let (entered, escaped, back) = ui.input(|it| {
            (it.key_pressed(Key::Enter), it.key_pressed(Key::Escape), it.modifiers.shift)
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let field = widgets::query(
                ui,
                &mut self.pattern.text,
                "Find",
                width,
                std::mem::take(&mut self.wants_focus),
            );
            self.is_open &= !(field.lost_focus() && escaped);
            widgets::pattern_switches(ui, &mut self.pattern);
            let previous = widgets::icon(ui, icons::CARET_UP, "Previous match").clicked();
            let next = widgets::icon(ui, icons::CARET_DOWN, "Next match").clicked();
            if previous || next || field.has_focus() && entered {
                stroke = Some(Stroke::Find(self.pattern.clone(), next || !previous && !back));
            }
            let close = |ui: &mut Ui| {
                self.is_open &= !widgets::icon(ui, icons::X, "Stop finding").clicked()
            };
            widgets::split(ui, close, |ui| {
                (!before.text.is_empty())
                    .then(|| widgets::line(ui, egui::RichText::new(count).small().weak()));
            });
        });
        if self.replaces {
            ui.horizontal(|ui| {
                let field = TextEdit::singleline(&mut self.replacement)
                    .return_key(None)
                    .margin(egui::vec2(6.0, 4.0));
                let field = widgets::named(
                    ui.add(field.hint_text("Replace with").desired_width(width)),
                    "Replace with",
                );
                self.is_open &= !(field.lost_focus() && escaped);
                if ui.button("Replace").clicked() || field.has_focus() && entered {
                    stroke = Some(Stroke::Replace(self.pattern.clone(), self.replacement.clone()));
                }
                if ui.button("Replace all").clicked() {
                    stroke =
                        Some(Stroke::ReplaceAll(self.pattern.clone(), self.replacement.clone()));
                }
            });
        }
        stroke.or_else(|| (self.pattern != before).then(|| Stroke::Seek(self.pattern.clone())))
    }
}
