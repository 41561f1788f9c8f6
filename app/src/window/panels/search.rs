//! The search across the project.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{RichText, TextFormat, Ui};
use tenon_project::document::Document;
use tenon_project::edit::same_meaning;

use crate::session::{Hit, Latest, MOST_HITS, Pattern, Wake, counted};
use crate::window::message::Shell;
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets::{self, line};

/// What is looked for, and what has been found.
#[derive(Default)]
pub struct Search {
    /// Whether its field takes the keyboard in the next frame.
    pub wants_focus: bool,
    pattern: Pattern,
    /// The latest request, with the state of the project that it was made for.
    asked: Option<(Pattern, Arc<Document>, u64)>,
    job: Latest<Vec<Hit>>,
    hits: Vec<Hit>,
}

impl Search {
    pub fn is_busy(&self) -> bool {
        self.job.is_busy()
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View, wake: &Wake) {
        ui.horizontal(|ui| {
            let (width, wants_focus) = (
                (ui.available_width() - 180.0).clamp(80.0, 420.0),
                std::mem::take(&mut self.wants_focus),
            );
            widgets::query(ui, &mut self.pattern.text, "Search the project", width, wants_focus);
            widgets::pattern_switches(ui, &mut self.pattern);
            self.refresh(view, wake);
            match self.hits.len() {
                0 => {}
                MOST_HITS => {
                    drop(line(ui, RichText::new(format!("The first {MOST_HITS} hits")).weak()))
                }
                count => drop(line(ui, RichText::new(counted(count, "hit")).weak())),
            }
        });
        if self.pattern.text.is_empty() {
            ui.weak("Type to search names, contracts, expressions, descriptions and sources.");
        } else if self.hits.is_empty() && !self.is_busy() {
            ui.weak("Nothing was found. Try a part of the word.");
        }
        widgets::rows(ui, self.hits.len(), None, |ui, index| row(ui, view, &self.hits[index]));
    }

    fn refresh(&mut self, view: &View, wake: &Wake) {
        let (document, generation) = (view.session.document(), view.session.generation());
        let is_current = |it: &(Pattern, Arc<Document>, u64)| {
            it.0 == self.pattern && same_meaning(&it.1, document) && it.2 == generation
        };
        if self.pattern.text.is_empty() {
            (self.asked, self.job, self.hits) = Default::default();
        } else if !self.asked.as_ref().is_some_and(is_current) {
            self.asked = Some((self.pattern.clone(), document.clone(), generation));
            self.job.request(view.session.search(self.pattern.clone()));
        }
        if let Some(hits) = self.job.poll(wake) {
            self.hits = hits.unwrap_or_default();
        }
    }
}

fn row(ui: &mut Ui, view: &mut View, Hit { origin, excerpt }: &Hit) {
    let place = widgets::origin_text(origin);
    let row = widgets::row(ui, &format!("Hit at {place}: {}", excerpt.concat()), false, |ui| {
        let column = (ui.available_width() * 0.4).min(340.0);
        ui.scope(|ui| {
            ui.set_width(column);
            line(ui, RichText::new(&place).weak());
        });
        let (mut job, plain) =
            (LayoutJob::default(), TextFormat::simple(theme::code(), palette(ui).text));
        let lit =
            TextFormat { background: palette(ui).doubt.gamma_multiply(0.25), ..plain.clone() };
        excerpt
            .iter()
            .zip([plain.clone(), lit, plain])
            .for_each(|(text, format)| job.append(text, 0.0, format));
        line(ui, job);
    });
    if row.clicked() {
        view.send(Shell::Visit(origin.clone()));
    }
}
