//! The button, and the state of a certificate.

use egui::Key;
use egui_kittest::kittest::Queryable;

use super::{RING, bip};
use crate::support::Folder;
use crate::window_driver::User;

fn certify(user: &mut User) {
    user.click("Certify");
    user.0.get_by_label_contains(" proofs").click();
    user.wait();
    user.click("Choose");
}

#[test]
fn coq_accepts_a_system_until_it_is_changed() {
    let folder = Folder::with(&[("ring.bip", &bip(RING)), ("proofs/notes.txt", "mine")]);
    let mut user = User::start(&folder, Some("ring.bip"));
    certify(&mut user);
    user.sees("Coq accepted");
    assert!(folder.path("proofs/Top-certificate/_CoqProject").is_file());

    user.click("Interaction back");
    user.press(Key::Delete);
    user.misses("Coq accepted");
    user.sees("Certificate: stale");
    user.control(Key::Z);
    user.sees("Coq accepted");

    user.click("Interaction back");
    user.press(Key::Delete);
    certify(&mut user);
    user.misses("Coq accepted");
    user.sees("No certificate: Top/deadlock is refuted");
}
