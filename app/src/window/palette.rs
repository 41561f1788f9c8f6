//! The command palette, which also goes to anything that has a name.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align2, Frame, Id, Key, Modal, Modifiers, RichText, Ui};
use egui_phosphor::regular as icons;
use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use tenon_core::source::{Origin, Position};
use tenon_project::document::Document;

use super::command::{COMMANDS, Command};
use super::dock::Pane;
use super::entries;
use super::message::{Destination, File, Go, Shell};
use super::view::View;
use super::widgets::{self, ROW, line};
use crate::session::{Latest, Wake};

/// How many offers are kept, and how many are in sight.
const MOST: usize = 200;
const IN_SIGHT: usize = 12;

#[derive(Clone)]
enum Target {
    Command(Command),
    Design(String),
    Origin(Origin),
    Source(PathBuf),
    Recent(PathBuf),
}

#[derive(Clone)]
struct Offer {
    icon: &'static str,
    name: String,
    /// What it is and where.
    note: String,
    target: Target,
}

/// The open palette.
pub struct Palette {
    query: String,
    /// The query that the offers are for, or are being made for.
    asked: Option<String>,
    ranking: Latest<Vec<Offer>>,
    offers: Vec<Offer>,
    chosen: usize,
    /// Whether Enter has been pressed, and waits for the offers.
    is_taken: bool,
}

impl Palette {
    /// Opens with `query` typed. One that starts with a colon names a line of the open source.
    pub fn new(query: &str) -> Self {
        let (query, ranking) = (query.to_owned(), Latest::default());
        Self { query, asked: None, ranking, offers: vec![], chosen: 0, is_taken: false }
    }

    pub fn is_busy(&self) -> bool {
        self.ranking.is_busy()
    }

    pub fn show(&mut self, ui: &Ui, view: &mut View, recent: &[PathBuf], wake: &Wake) {
        let id = Id::new("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, [0.0, 72.0]);
        let modal = Modal::new(id).area(area).frame(Frame::window(ui.style()).inner_margin(10));
        let shown = modal.show(ui.ctx(), |ui| {
            ui.set_width(600.0);
            let count = |key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key));
            let (down, up, enter) = (count(Key::ArrowDown), count(Key::ArrowUp), count(Key::Enter));
            let name = "Type a command or a name";
            widgets::query(ui, &mut self.query, name, f32::INFINITY, false).request_focus();
            let is_new = self.refresh(view, recent, wake);
            self.chosen =
                (self.chosen + down).saturating_sub(up).min(self.offers.len().saturating_sub(1));
            self.is_taken |= enter > 0;
            self.list(ui, is_new || down + up > 0);
        });
        let is_taken = !self.is_busy() && std::mem::take(&mut self.is_taken);
        let taken = self.offers.get(self.chosen).filter(|_| is_taken);
        if taken.is_some() || shown.should_close() {
            view.send(Shell::CloseOverlay);
        }
        match taken.map(|it| it.target.clone()) {
            Some(Target::Command(command)) => view.send(command),
            Some(Target::Design(name)) => view.send(Go::Design(name)),
            Some(Target::Origin(origin)) => view.send(Shell::Visit(origin)),
            Some(Target::Source(path)) => view.send(Shell::Enter(Pane::Source(path))),
            Some(Target::Recent(path)) => view.send(File::Leave(Destination::File(path))),
            None => {}
        }
    }

    fn list(&mut self, ui: &mut Ui, scrolls: bool) {
        if self.offers.is_empty() && !self.is_busy() {
            ui.weak(match self.query.starts_with(':') {
                true => "Type the number of a line of the open source.",
                false => "Nothing is called that. Search the project to look inside texts.",
            });
        }
        let size = egui::vec2(ui.available_width(), self.offers.len().min(IN_SIGHT) as f32 * ROW);
        let room = egui::UiBuilder::new().max_rect(ui.allocate_space(size).1);
        let ui = &mut ui.new_child(room);
        widgets::rows(ui, self.offers.len(), scrolls.then_some(self.chosen), |ui, index| {
            let Offer { icon, name, note, target } = &self.offers[index];
            let keys = if let Target::Command(it) = target {
                it.shortcut_text(ui.ctx())
            } else {
                String::new()
            };
            let row = widgets::row(ui, &format!("{name} ({note})"), index == self.chosen, |ui| {
                widgets::split(
                    ui,
                    |ui| drop(ui.weak(keys)),
                    |ui| {
                        ui.weak(widgets::glyph(icon));
                        line(ui, name);
                        line(ui, RichText::new(note).small().weak());
                    },
                );
            });
            if row.clicked() {
                (self.chosen, self.is_taken) = (index, true);
            }
        });
    }

    /// Returns whether there are new offers.
    fn refresh(&mut self, view: &View, recent: &[PathBuf], wake: &Wake) -> bool {
        if self.asked.as_ref() != Some(&self.query) {
            let query = self.asked.insert(self.query.clone()).trim().to_owned();
            let (offers, document) = (at_hand(view, recent), view.session.document().clone());
            let source = view.focus.source.clone();
            self.ranking.request(move || match query.strip_prefix(':') {
                Some(number) => Vec::from_iter(source.and_then(|file| to_line(file, number))),
                None => rank(&query, offers.into_iter().chain(named(&document))),
            });
        }
        let Some(offers) = self.ranking.poll(wake) else { return false };
        (self.offers, self.chosen) = (offers.unwrap_or_default(), 0);
        true
    }
}

/// The commands that can do something now, and the files.
fn at_hand(view: &View, recent: &[PathBuf]) -> Vec<Offer> {
    let usable =
        COMMANDS.iter().filter(|it| it.command != Command::Palette && view.allows(it.command));
    let commands = usable.map(|it| Offer {
        icon: icons::CARET_DOUBLE_RIGHT,
        name: it.label.into(),
        note: it.menu.into(),
        target: Target::Command(it.command),
    });
    let file = |path: PathBuf, note: &str, target: fn(PathBuf) -> Target| Offer {
        icon: icons::FILE_TEXT,
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        note: note.into(),
        target: target(path),
    };
    let sources = view.session.files().into_iter().map(|it| file(it, "Source", Target::Source));
    let others = recent.iter().filter(|it| Some(it.as_path()) != view.session.opened_file());
    commands
        .chain(sources)
        .chain(others.map(|it| file(it.clone(), "Recent file", Target::Recent)))
        .collect()
}

/// The designs, and all that has a name in them.
fn named(document: &Arc<Document>) -> impl Iterator<Item = Offer> {
    let designs = document.designs.iter().map(|(name, design)| {
        let (icon, kind) = widgets::kind_of(design);
        Offer { icon, name: name.clone(), note: kind.into(), target: Target::Design(name.clone()) }
    });
    designs.chain(document.designs.iter().flat_map(|(owner, design)| {
        entries::contents(owner, design).into_iter().map(move |it| Offer {
            icon: it.icon,
            note: format!("{} of {owner}", it.kind),
            target: Target::Origin(it.origin()),
            name: it.name,
        })
    }))
}

fn to_line(file: PathBuf, number: &str) -> Option<Offer> {
    let (line, column) = number.split_once(':').unwrap_or((number, "1"));
    let position = Position {
        file: file.into(),
        line: line.trim().parse().ok()?,
        column: column.parse().unwrap_or(1),
    };
    let (name, note) = (format!("Go to line {}", position.line), position.short());
    Some(Offer { icon: icons::ARROW_RIGHT, name, note, target: Target::Origin(position.into()) })
}

/// The `offers` that fit `query`, the best first. A match in the name beats one that needs the note.
fn rank(query: &str, offers: impl Iterator<Item = Offer>) -> Vec<Offer> {
    if query.is_empty() {
        return offers.take(MOST).collect();
    }
    let matcher = SkimMatcherV2::default().ignore_case();
    let score = |offer: &Offer| match matcher.fuzzy_match(&offer.name, query) {
        Some(score) => Some((offer.name.eq_ignore_ascii_case(query), true, score)),
        None => Some((
            false,
            false,
            matcher.fuzzy_match(&format!("{} {}", offer.name, offer.note), query)?,
        )),
    };
    let mut scored: Vec<_> = offers.filter_map(|it| Some((score(&it)?, it))).collect();
    scored.sort_by_key(|(score, offer)| (std::cmp::Reverse(*score), offer.name.len()));
    scored.into_iter().take(MOST).map(|it| it.1).collect()
}
