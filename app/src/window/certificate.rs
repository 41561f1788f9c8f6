//! The button that certifies a system, and what Coq has said of it.

use egui::Ui;
use egui_phosphor::regular as icons;
use tenon_verifier::{Acceptance, Verdict};

use super::command::Command;
use super::view::View;
use super::{Notice, widgets};
use crate::session::{Certification, Status};

/// Adds them to the bar of tools, if a system is in focus.
pub fn show(ui: &mut Ui, view: &mut View) {
    let Some(design) = view.focus.network(view.document) else { return };
    let label = Command::Certify.declaration().label;
    let button = ui.add_enabled_ui(view.allows(Command::Certify), |ui| {
        widgets::action(ui, icons::SEAL_CHECK, label.trim_end_matches('…'))
    });
    if button
        .inner
        .on_hover_text("Write a proof that there is no deadlock, for Coq to check")
        .clicked()
    {
        view.send(Command::Certify);
    }
    if let Some(certification) = view.session.certification().filter(|it| it.design == *design) {
        let (status, text) = standing(certification);
        widgets::badge(ui, status, "Certificate");
        let (Notice::Done(detail) | Notice::Failed(detail)) = notice(certification);
        ui.label(text).on_hover_text(widgets::sentence(&detail));
    }
}

fn standing(certification: &Certification) -> (Status, &'static str) {
    let unknown = Status::Done(Verdict::Unknown);
    match &certification.result {
        None => (Status::Pending, "Certifying…"),
        Some(_) if certification.is_stale => (Status::Stale, "Changed since"),
        Some(Ok(Acceptance::Accepted)) => (Status::Done(Verdict::Proved), "Coq accepted"),
        Some(Ok(Acceptance::Rejected(_))) => (Status::Done(Verdict::Refuted), "Coq rejected"),
        Some(Ok(Acceptance::NoCoq | Acceptance::Unfinished)) => (unknown, "Not checked"),
        Some(Err(_)) => (unknown, "No certificate"),
    }
}

/// How `certification` stands, for the status bar.
pub fn notice(certification: &Certification) -> Notice {
    let Certification { design, folder, result, .. } = certification;
    let subject = format!("the certificate of {design} in {}", folder.display());
    match result {
        None => Notice::Done(format!("making {subject}")),
        Some(Ok(_)) if certification.is_stale => {
            Notice::Failed(format!("{subject} is of an earlier version"))
        }
        Some(Ok(Acceptance::Accepted)) => Notice::Done(format!("Coq has accepted {subject}")),
        Some(Ok(Acceptance::Rejected(message))) => {
            Notice::Failed(format!("internal error: Coq has rejected {subject}: {message}"))
        }
        Some(Ok(Acceptance::NoCoq)) => {
            Notice::Done(format!("wrote {subject}; install Coq to have it checked"))
        }
        Some(Ok(Acceptance::Unfinished)) => {
            Notice::Failed(format!("wrote {subject}; the time ran out before Coq had checked it"))
        }
        Some(Err(why)) => Notice::Failed(format!("no certificate: {why}")),
    }
}
