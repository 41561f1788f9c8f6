//! The dialogs that wait for an answer.

use std::path::Path;

use egui::{Align, Align2, Frame, Id, Layout, Modal, RichText, ScrollArea, Ui};
use tenon_project::edit::Subject;

use super::fields::{self, Field};
use super::frame::Loss;
use super::message::{Answer, Build, File, Shell};
use super::theme::palette;
use super::view::View;
use super::widgets::{self, card, hint, primary};
use crate::infer::Inferred;

/// Returns whether Escape was pressed in it.
pub fn dialog(ui: &Ui, title: &str, width: f32, content: impl FnOnce(&mut Ui)) -> bool {
    show(ui, Modal::new(Id::new(title)), (title, width), content)
}

fn show(ui: &Ui, modal: Modal, (title, width): (&str, f32), content: impl FnOnce(&mut Ui)) -> bool {
    let modal = modal.frame(Frame::window(ui.style()).inner_margin(20)).show(ui.ctx(), |ui| {
        ui.set_width(width);
        ui.heading(title);
        ui.add_space(6.0);
        content(ui);
    });
    modal.is_top_modal
        && ui.input_mut(|it| it.consume_key(egui::Modifiers::NONE, egui::Key::Escape))
}

/// The row of buttons that ends a dialog, from right to left.
pub fn buttons(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
        ui.with_layout(Layout::right_to_left(Align::Center), content);
    });
}

/// Edits the open contract, as one undo step.
pub fn contract(ui: &Ui, view: &mut View) -> Option<()> {
    let place = view.focus.contract.as_ref()?;
    let Subject::Contract(design, operation, name) = Subject::of(place) else { return None };
    let contract =
        view.document.designs.get(design)?.operations.get(operation)?.contracts.get(name)?;
    let title = format!("Contract of {design}.{operation}");
    contract_frame(ui, view, (&title, 720.0), &contract.requirement, |ui, view| {
        ui.add_space(6.0);
        for (key, caption, name, empty, value) in [
            (
                "pre",
                "Precondition: where this holds at the call",
                "Precondition",
                "always",
                &contract.pre,
            ),
            (
                "post",
                "Postcondition: this holds at the return",
                "Postcondition",
                "",
                &contract.post,
            ),
        ] {
            ui.weak(caption);
            let place = place.child(key);
            within(ui, key, if key == "pre" { 0.12 } else { 0.35 }, |ui| {
                Field::new(&place, name).hint(empty).rows(3).without_faults().text(ui, view, value);
            });
            // A fault has its room beforehand, so that the buttons do not move away from a click.
            ui.scope(|ui| {
                ui.set_min_height(ui.text_style_height(&egui::TextStyle::Small).ceil());
                fields::faults(ui, view, &place);
            });
        }
        hint(
            ui,
            "Write C expressions. Ctrl+Space lists the names, and Shift+Enter starts a line. There are also:",
        );
        let more = "a ==> b   old(x)   forall(m in array, m > 0)   sum   preTime   postTime";
        ui.label(RichText::new(more).monospace().size(11.0).weak());
    })
}

/// What the dialogs of all contracts have around their `content`: names, and the buttons.
pub fn contract_frame(
    ui: &Ui,
    view: &mut View,
    (title, width): (&str, f32),
    id: &str,
    content: impl FnOnce(&mut Ui, &mut View),
) -> Option<()> {
    let place = view.focus.contract.as_ref()?;
    // It grows downwards, so that the field that is being typed in stays where it is.
    let (modal, top) = (Id::new(title), ui.ctx().content_rect().height() * 0.07);
    let area = Modal::default_area(modal).anchor(Align2::CENTER_TOP, [0.0, top]);
    let escaped = show(ui, Modal::new(modal).area(area), (title, width), |ui| {
        ui.columns(2, |columns| {
            columns[0].weak("Name");
            Field::new(place, "Contract name").prose().name(&mut columns[0], view);
            columns[1].weak("Requirement id");
            let requirement = place.child("requirement");
            let field = Field::new(&requirement, "Requirement").prose().hint("optional");
            field.text(&mut columns[1], view, id);
        });
        fields::faults(ui, view, place);
        content(ui, view);
        buttons(ui, |ui| {
            if primary(ui, None, "Done").clicked() {
                view.send(Build::CloseContract { keep: true });
            }
            if ui.button("Cancel").clicked() {
                view.send(Build::CloseContract { keep: false });
            }
        });
    });
    // A stray Escape must not cost what was typed; undo takes it back.
    escaped.then(|| view.send(Build::CloseContract { keep: true }))
}

/// Shows the inferred contracts, and offers to adopt them.
pub fn inference(ui: &Ui, view: &mut View) -> Option<()> {
    let inference = view.session.inference()?;
    let (design, operation) = (&inference.design, &inference.operation);
    let stated = &view.document.designs.get(design)?.operations.get(operation)?.contracts;
    let mut closed = false;
    let escaped = dialog(ui, &format!("Inferred for {design}.{operation}"), 820.0, |ui| {
        match &inference.result {
            None => drop(ui.label("Working from the contracts of its parts…")),
            Some(Err(reason)) => drop(ui.colored_label(palette(ui).bad, widgets::sentence(reason))),
            Some(Ok(contracts)) => {
                hint(ui, "These follow from the contracts of its parts, and have been verified.");
                for (index, contract) in contracts.iter().enumerate() {
                    let adopted =
                        stated.values().any(|it| it.post == contract.post && it.pre.is_empty());
                    card(ui, |ui| inferred(ui, view, index, contract, adopted));
                }
            }
        }
        buttons(ui, |ui| closed = ui.button("Close").clicked());
    });
    (closed || escaped).then(|| view.send(Build::CloseInference))
}

fn inferred(ui: &mut Ui, view: &mut View, index: usize, contract: &Inferred, adopted: bool) {
    let button = |ui: &mut Ui| {
        if adopted {
            ui.weak("Adopted");
        } else if widgets::named(ui.button("Adopt"), &format!("Adopt {}", contract.name)).clicked()
        {
            view.send(Build::Adopt(index));
        }
    };
    widgets::split(ui, button, |ui| drop(ui.label(widgets::strong(&contract.name))));
    within(ui, &contract.name, 0.45, |ui| {
        ui.add(egui::Label::new(RichText::new(&contract.post).monospace()).selectable(true).wrap());
    });
}

/// Scrolls `content` if it is higher than a `share` of the window, so that buttons stay in sight.
pub fn within(ui: &mut Ui, name: &str, share: f32, content: impl FnOnce(&mut Ui)) {
    let most = ui.ctx().content_rect().height() * share;
    let area = ScrollArea::vertical().id_salt(name).auto_shrink([false, true]);
    area.max_height(most).min_scrolled_height(most).show(ui, content);
}

/// Asks what happens to unsaved changes.
pub fn unsaved(ui: &Ui, view: &mut View) {
    let escaped = dialog(ui, "Save your changes?", 400.0, |ui| {
        ui.label(format!(
            "The changes to “{}” are lost unless you save them.",
            view.session.name()
        ));
        buttons(ui, |ui| {
            for (button, answer) in [
                (primary(ui, None, "Save changes"), Answer::Save),
                (ui.button("Cancel"), Answer::Cancel),
                (ui.button("Discard changes"), Answer::Discard),
            ] {
                if button.clicked() {
                    view.send(File::Answer(answer));
                }
            }
        });
    });
    if escaped {
        view.send(File::Answer(Answer::Cancel));
    }
}

/// Tells of a failure that must not go unnoticed.
pub fn alert(ui: &Ui, view: &mut View, text: &str) {
    let mut closed = false;
    let escaped = dialog(ui, "That did not work", 460.0, |ui| {
        ui.label(format!("{}.", widgets::sentence(text)));
        hint(ui, "Your work is still here.");
        buttons(ui, |ui| closed = primary(ui, None, "Close").clicked());
    });
    if closed || escaped {
        view.send(File::DismissAlert);
    }
}

/// Keeps the open project from being edited while `file` is read to take its place.
pub fn opening(ui: &Ui, view: &mut View, file: &Path) {
    let mut cancelled = false;
    let escaped = dialog(ui, "Opening", 360.0, |ui| {
        ui.horizontal(|ui| {
            (ui.spinner(), ui.label(file.file_name().unwrap_or_default().to_string_lossy()))
        });
        buttons(ui, |ui| cancelled = ui.button("Cancel").clicked());
    });
    if cancelled || escaped {
        view.send(File::CancelOpening);
    }
}

/// Keeps the project from being edited while it is on its way to another file, or about to be left.
pub fn saving(ui: &Ui) {
    dialog(ui, "Saving", 240.0, |ui| drop(ui.spinner()));
}

/// Asks before work is dropped.
pub fn confirm(ui: &Ui, view: &mut View, loss: &Loss) {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let text = match loss {
        Loss::Revert(path) => format!("{} goes back to the text that was last saved.", name(path)),
        Loss::Close(path) => {
            format!("The file is gone, so this is the only copy of {}.", name(path))
        }
        Loss::Orphan(_) => "These changes were never saved, and are deleted for good.".into(),
    };
    let mut cancelled = false;
    let escaped = dialog(ui, "Discard this work?", 400.0, |ui| {
        ui.label(text);
        buttons(ui, |ui| {
            cancelled = primary(ui, None, "Cancel").clicked();
            if ui.button("Discard changes").clicked() {
                view.send(Shell::Lose(loss.clone()));
            }
        });
    });
    if cancelled || escaped {
        view.send(Shell::CloseOverlay);
    }
}

/// Says what becomes of the files that are being dragged over the window.
pub fn drop_zone(ui: &Ui, starting: bool) {
    dialog(ui, "Drop it here", 360.0, |ui| {
        ui.label(match starting {
            true => "A project or a source opens.",
            false => "A project opens, and sources are imported into this one.",
        });
    });
}
