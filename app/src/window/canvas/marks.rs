//! The marks that the run of a network puts on the open drawing, which are made in the background.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{ComboBox, Rect, Ui, UiBuilder, vec2};
use tenon_project::document::Document;

use super::drawing::PATIENCE;
use crate::diagram::Tokens;
use crate::session::{Job, Wake};
use crate::window::message::Go;
use crate::window::run::Run;
use crate::window::view::View;
use crate::window::widgets;

/// The latest marks, and the work on the next.
#[derive(Default)]
pub struct Marks {
    pub tokens: Option<Tokens>,
    asked: Option<(Run, Arc<Document>, HashMap<String, String>)>,
    job: Option<Job<Option<Tokens>>>,
}

impl Marks {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Catches up with `view`, as far as that can be done without waiting.
    pub fn refresh(&mut self, view: &View, wake: &Wake) {
        let Some(run) = Run::of(view) else { return *self = Self::default() };
        let (document, watched) = (view.session.document(), &view.focus.watched);
        if let Some(tokens) = Job::finish(&mut self.job) {
            self.tokens = tokens.unwrap_or_default();
        }
        let is_current = (self.asked.as_ref())
            .is_some_and(|it| it.0.is(&run) && Arc::ptr_eq(&it.1, document) && it.2 == *watched);
        if self.job.is_some() || is_current {
            return;
        }
        let (asked, design) =
            ((run, document.clone(), watched.clone()), view.focus.design().to_owned());
        self.asked = Some(asked.clone());
        self.job = Some(Job::start(wake, move || {
            Tokens::new(&asked.1, &asked.0.snapshot(&asked.2), &design)
        }));
        if let Some(tokens) = Job::finish_within(&mut self.job, PATIENCE) {
            self.tokens = tokens.unwrap_or_default();
        }
    }

    /// If the run has several instances of the open design, a list to choose the shown one from.
    pub fn chooser(&self, ui: &mut Ui, view: &mut View, screen: Rect) {
        let Some(Tokens { instances, shown, .. }) =
            self.tokens.as_ref().filter(|it| it.instances.len() > 1)
        else {
            return;
        };
        let all = format!("All {} instances", instances.len());
        let current = match shown.len() {
            1 => shown[0].clone(),
            count if count == instances.len() => all.clone(),
            count => format!("{count} instances"),
        };
        let corner = Rect::from_min_size(screen.min + vec2(10.0, 8.0), vec2(170.0, widgets::ROW));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(corner));
        let list = ComboBox::from_id_salt("watched")
            .width(corner.width())
            .truncate()
            .height(f32::INFINITY);
        let list = list.selected_text(&current).show_ui(&mut ui, |ui| {
            ui.set_height(widgets::ROW * (instances.len() + 1).min(12) as f32);
            widgets::rows(ui, instances.len() + 1, None, |ui, index| {
                let path = index.checked_sub(1).map(|it| &instances[it]);
                let name = path.unwrap_or(&all);
                let content = |ui: &mut Ui| drop(widgets::line(ui, name));
                if widgets::row(ui, &format!("Watch {name}"), *name == current, content).clicked() {
                    view.send(Go::Watch(view.focus.design().to_owned(), path.cloned()));
                }
            });
        });
        widgets::named(list.response, &format!("Shown instance: {current}"));
    }
}
