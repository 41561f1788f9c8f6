//! The line under a source: where the cursor is, and how the text stands to its file.

use std::path::Path;

use egui::{RichText, Ui};

use crate::session::{Language, Outside, Source};
use crate::window::frame::Loss;
use crate::window::message::{Destination, File, Message, Shell};
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets;

const DETACHED: &str = "The open project does not follow this file.";

pub fn show(ui: &mut Ui, view: &mut View, path: &Path, source: &Source) {
    let (session, own) = (view.session, || path.to_owned());
    let is_project = path.extension().is_some_and(|it| it == "tenon");
    let save = |name| (name, File::SaveSource(own()).into());
    let (text, is_urgent, buttons): (_, _, Vec<(_, Message)>) = match &source.outside {
        Some(Outside::Gone) => (
            "The file is gone. Its text is kept here.",
            true,
            vec![save("Save it again"), ("Discard", Shell::Confirm(Loss::Close(own())).into())],
        ),
        Some(_) => ("Another program has changed this file.", true, vec![]),
        None if source.is_modified() => (
            if session.is_detached(path) { DETACHED } else { "Not saved. Verify saves it too." },
            false,
            vec![save("Save source"), ("Revert", Shell::Confirm(Loss::Revert(own())).into())],
        ),
        None if is_project || session.is_detached(path) => (
            DETACHED,
            false,
            vec![("Open as a project", File::Leave(Destination::File(own())).into())],
        ),
        None => ("", false, vec![]),
    };
    let buffer = &source.buffer;
    let (line, column) =
        (buffer.line_at(buffer.cursor()) + 1, buffer.column_at(buffer.cursor()) + 1);
    let right = |ui: &mut Ui| {
        for (name, message) in buttons {
            if ui.small_button(name).clicked() {
                view.send(message);
            }
        }
    };
    widgets::split(ui, right, |ui| {
        let place = format!("{}, line {line}, column {column}", Language::of(path).name);
        if !is_urgent {
            widgets::line(ui, RichText::new(place).small().weak());
        }
        if !text.is_empty() && ui.available_width() > 40.0 {
            let colour = if is_urgent { palette(ui).bad } else { palette(ui).doubt };
            widgets::line(ui, RichText::new(text).small().color(colour));
        }
    });
}
