//! Picking a file, with the desktop's dialog where there is one and with our own elsewhere.

use std::path::{Path, PathBuf};

use egui::{Align2, Context};
use egui_file_dialog::{DialogState, FileDialog};

use super::message::{File, Purpose};
use crate::session::{Job, LANGUAGES, Wake};

/// Whether `rfd` has a way to show a dialog. Without one it answers as if the user had cancelled.
pub fn has_native_dialogs() -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let zenity = std::env::split_paths(&folders).any(|folder| folder.join("zenity").is_file());
    let portal = Path::new("/usr/share/dbus-1/services/org.freedesktop.portal.Desktop.service");
    let on_a_desktop = std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some();
    !cfg!(target_os = "linux") || zenity || (on_a_desktop && portal.exists())
}

enum Dialog {
    Native(Option<Job<Option<PathBuf>>>),
    Own(Box<FileDialog>),
}

/// At most one open dialog.
pub struct Picker {
    native: bool,
    wake: Wake,
    open: Option<(Purpose, Dialog)>,
}

impl Picker {
    pub fn new(native: bool, wake: Wake) -> Self {
        Self { native, wake, open: None }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Opens a dialog in `folder`. A new file is proposed under `name`. A purpose that has no
    /// extensions asks for a folder.
    pub fn ask(&mut self, purpose: Purpose, folder: PathBuf, name: &str) {
        let sources: Vec<_> = LANGUAGES.iter().flat_map(|it| it.sources).copied().collect();
        let all = [&["tenon", "trace"], &sources[..]].concat();
        let (title, kind, extensions): (_, _, &[&str]) = match purpose {
            Purpose::Open => {
                ("Open a project, a source or a trace", "Projects, sources and traces", &all)
            }
            Purpose::SaveAs => ("Save the project", "Tenon projects", &["tenon"]),
            Purpose::Export => ("Export as BIP2", "BIP", &["bip"]),
            Purpose::Certify => ("Choose where to put the certificate's folder", "", &[]),
            Purpose::ExportDrawing => {
                ("Export the drawing as .svg or .png", "SVG and PNG", &["svg", "png"])
            }
            Purpose::ExportGraph => (
                "Export the dependency graph as .svg, .png or .dot",
                "SVG, PNG and DOT",
                &["svg", "png", "dot"],
            ),
            Purpose::SaveRun => ("Save the run", "Tenon traces", &["trace"]),
            Purpose::ExportRun => {
                ("Export the run as .vcd or .csv", "VCD and CSV", &["vcd", "csv"])
            }
            Purpose::ExportChart => {
                ("Export the chart as .svg or .png", "SVG and PNG", &["svg", "png"])
            }
            Purpose::Import => ("Import a source", "Sources", &sources),
        };
        let extensions = extensions.to_vec();
        let (name, saving) = (
            format!("{name}.{}", extensions.first().unwrap_or(&"")),
            !matches!(purpose, Purpose::Open | Purpose::Import | Purpose::Certify),
        );
        let dialog = if self.native {
            Dialog::Native(Some(Job::start(&self.wake, move || {
                let dialog = rfd::FileDialog::new().set_title(title).set_directory(folder);
                if extensions.is_empty() {
                    return dialog.pick_folder();
                }
                let dialog = dialog.add_filter(kind, &extensions);
                if saving { dialog.set_file_name(name).save_file() } else { dialog.pick_file() }
            })))
        } else {
            let mut dialog = FileDialog::new()
                .title(title)
                .initial_directory(folder)
                .default_file_name(&name)
                .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
                .default_size([720.0, 420.0]);
            if !extensions.is_empty() {
                dialog = dialog
                    .add_file_filter_extensions(kind, extensions.to_vec())
                    .default_file_filter(kind);
            }
            let labels = dialog.labels_mut();
            (labels.open_button, labels.save_button) = ("Open".into(), "Save".into());
            labels.cancel_button = "Cancel".into();
            if saving {
                dialog.save_file()
            } else if extensions.is_empty() {
                dialog.labels_mut().open_button = "Choose".into();
                dialog.pick_directory()
            } else {
                dialog.pick_file()
            }
            Dialog::Own(Box::new(dialog))
        };
        self.open.get_or_insert((purpose, dialog));
    }

    /// Draws the dialog, and returns its answer once it has one.
    pub fn show(&mut self, context: &Context) -> Option<File> {
        let picked = match &mut self.open.as_mut()?.1 {
            Dialog::Native(job) => Job::finish(job)?.unwrap_or_default(),
            Dialog::Own(dialog) => match dialog.update(context).state() {
                DialogState::Open => return None,
                _ => dialog.take_picked(),
            },
        };
        Some(File::Picked(self.open.take()?.0, picked))
    }
}
