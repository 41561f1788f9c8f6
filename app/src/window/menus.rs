//! The menus and the list of shortcuts, both made from the table of commands.

use std::path::PathBuf;

use egui::{Grid, RichText, ScrollArea, Ui};

use super::command::{COMMANDS, Command, MENUS};
use super::dialogs::{buttons, dialog, within};
use super::message::{Destination, File, Shell};
use super::view::View;
use super::widgets;

/// Draws the menus.
pub fn show(ui: &mut Ui, view: &mut View, recent: &[PathBuf]) {
    for menu in MENUS {
        ui.menu_button(menu, |ui| {
            ui.set_min_width(260.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            let most = ui.ctx().content_rect().height() - 60.0;
            ScrollArea::vertical().max_height(most).min_scrolled_height(most).show(ui, |ui| {
                for entry in COMMANDS.iter().filter(|it| it.menu == menu) {
                    if entry.starts_group {
                        ui.separator();
                    }
                    view.menu_item(ui, entry.command);
                    if entry.command == Command::Open {
                        ui.add_enabled_ui(!recent.is_empty(), |ui| recent_files(ui, view, recent));
                    }
                }
            });
        });
    }
}

fn recent_files(ui: &mut Ui, view: &mut View, recent: &[PathBuf]) {
    let menu = ui.menu_button("Open recent", |ui| {
        for file in recent {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let folder = file.parent().unwrap_or(file).display().to_string();
            let button =
                egui::Button::new(&*name).shortcut_text(crate::diagram::elide(&folder, 48));
            if widgets::named(ui.add(button), &format!("Open {name}")).clicked() {
                view.send(File::Leave(Destination::File(file.clone())));
            }
        }
    });
    widgets::named(menu.response, "Open recent");
}

/// Lists every shortcut, by menu.
pub fn shortcuts(ui: &Ui, view: &mut View) {
    let bound = |menu| COMMANDS.iter().filter(move |it| it.menu == menu && it.shortcut.is_some());
    let group = |ui: &mut Ui, menu| {
        widgets::section(ui, menu, None);
        Grid::new(menu).min_col_width(120.0).min_row_height(16.0).show(ui, |ui| {
            for entry in bound(menu) {
                ui.label(RichText::new(entry.command.shortcut_text(ui.ctx())).weak());
                ui.label(entry.label);
                ui.end_row();
            }
        });
    };
    let mut closed = false;
    let escaped = dialog(ui, "Keyboard shortcuts", 800.0, |ui| {
        within(ui, "shortcuts", 0.72, |ui| {
            ui.columns(2, |columns| {
                for menu in MENUS {
                    let [left, right] = [0, 1].map(|it| columns[it].cursor().top());
                    group(&mut columns[usize::from(right < left)], menu);
                }
            });
        });
        buttons(ui, |ui| closed = ui.button("Close").clicked());
    });
    if closed || escaped {
        view.send(Shell::CloseOverlay);
    }
}

#[cfg(test)]
mod tests {
    use egui::ModifierNames;

    use super::*;

    #[test]
    fn the_keys_of_the_manual_are_those_of_the_table() {
        let mut page =
            "# Keys\n\nF1 lists these in the window, and Ctrl+P finds any command by its name. \
            [The editor of sources](sources.md#keys) has further keys.\n"
                .to_owned();
        for menu in MENUS {
            page += &format!("\n## {menu}\n\n| Key | Command |\n|---|---|\n");
            for entry in COMMANDS.iter().filter(|it| it.menu == menu) {
                if let Some(keys) = entry.shortcut {
                    page += &format!(
                        "| {} | {} |\n",
                        keys.format(&ModifierNames::NAMES, false),
                        entry.label
                    );
                }
            }
        }
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/keys.md");
        if std::env::var_os("UPDATE_KEYS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == page, "run this test with UPDATE_KEYS=1");
    }
}
