//! The project as a tree: designs with their contracts and parts, and then the files.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use egui::{RichText, Ui, WidgetInfo, WidgetType};
use egui_phosphor::regular as icons;
use tenon_project::document::Document;
use tenon_project::edit::{place, same_meaning};

use crate::window::dock::Pane;
use crate::window::entries::{self, Entry};
use crate::window::message::{Go, Shell};
use crate::window::view::View;
use crate::window::widgets::{self, hint, line};

struct Row {
    entry: Entry,
    /// The design and the instances that lead to it, and its own name.
    path: Vec<String>,
    /// Whether its content is listed, if it has any.
    open: Option<bool>,
}

/// The rows for some document, and those that the user has opened or folded.
#[derive(Default)]
pub struct Outline {
    listed: Option<Arc<Document>>,
    rows: Vec<Row>,
    toggled: HashSet<Vec<String>>,
}

impl Outline {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let document = view.session.document();
        if !self.listed.as_ref().is_some_and(|it| same_meaning(it, document)) {
            self.list(document);
        }
        if self.rows.is_empty() {
            return hint(
                ui,
                "This project has no design yet. Create one with + in the Repository.",
            );
        }
        let files = Vec::from_iter(view.session.files());
        let mut toggled = None;
        widgets::rows(ui, self.rows.len() + files.len(), None, |ui, index| {
            match self.rows.get(index) {
                Some(it) if row(ui, view, it) => toggled = Some(it.path.clone()),
                Some(_) => {}
                None => file(ui, view, &files[index - self.rows.len()]),
            }
        });
        if let Some(path) = toggled {
            if !self.toggled.remove(&path) {
                self.toggled.insert(path);
            }
            self.listed = None;
            ui.ctx().request_repaint();
        }
    }

    fn list(&mut self, document: &Arc<Document>) {
        let mut designs = Vec::from_iter(&document.designs);
        designs.sort_by_key(|it| *it.0 != document.top);
        let root = |(name, design): (&String, &Arc<_>)| {
            let (icon, _) = widgets::kind_of(design);
            let (place, design) = (place::design(name), Some(name.clone()));
            (Entry { icon, kind: "Design", name: name.clone(), place, design }, vec![])
        };
        let mut pending: Vec<(Entry, Vec<String>)> = designs.into_iter().rev().map(root).collect();
        self.rows.clear();
        while let Some((entry, mut path)) = pending.pop() {
            path.push(entry.name.clone());
            let design = entry.design.as_ref().and_then(|it| document.designs.get_key_value(it));
            let open = design.map(|_| (path == [&*document.top]) != self.toggled.contains(&path));
            if let Some((name, design)) = design.filter(|_| open == Some(true)) {
                let inside = entries::contents(name, design).into_iter().rev();
                pending.extend(inside.map(|it| (it, path.clone())));
            }
            self.rows.push(Row { entry, path, open });
        }
        self.listed = Some(document.clone());
    }
}

/// Returns whether it is to be opened or folded.
fn row(ui: &mut Ui, view: &mut View, Row { entry, path, open }: &Row) -> bool {
    let (name, mut toggled) = (path.join("."), false);
    let selected = view.focus.selection.as_ref() == Some(&entry.place);
    let label = format!("{} {name} in the outline", entry.kind);
    let response = widgets::row(ui, &label, selected, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let badge = |ui: &mut Ui| {
            view.session.status_at(&entry.place).map(|it| widgets::badge(ui, it, &label));
        };
        widgets::split(ui, badge, |ui| {
            ui.add_space(12.0 * (path.len() - 1) as f32 + if open.is_none() { 16.0 } else { 0.0 });
            if let Some(open) = *open {
                let caret = egui::Label::new(widgets::caret(open).weak());
                let caret = ui.add(caret.sense(egui::Sense::click()));
                let action = format!("{} {name}", if open { "Fold" } else { "Unfold" });
                caret.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &action));
                toggled = caret.clicked();
            }
            ui.weak(widgets::glyph(entry.icon));
            line(ui, &entry.name);
            if let Some(design) =
                entry.design.as_ref().filter(|_| path.len() > 1 && ui.available_width() > 40.0)
            {
                line(ui, RichText::new(design).small().weak());
            }
        });
    });
    if response.clicked() {
        view.send(match path.len() {
            1 => Go::Design(entry.name.clone()),
            _ => Go::Reveal(entry.origin()),
        });
    }
    toggled
}

fn file(ui: &mut Ui, view: &mut View, path: &Path) {
    let name = path.strip_prefix(view.session.folder()).unwrap_or(path).display().to_string();
    let selected = view.focus.source.as_deref() == Some(path);
    let response = widgets::row(ui, &format!("File {name} in the outline"), selected, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.add_space(16.0);
        ui.weak(widgets::glyph(icons::FILE_TEXT));
        line(ui, name);
    });
    if response.clicked() {
        view.send(Shell::Enter(Pane::Source(path.to_owned())));
    }
}
