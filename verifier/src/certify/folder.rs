//! The files of a certificate: writing them, and having Coq check them.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// The first line of each source file. Only a file that starts with it is ever replaced.
const MARK: &str = "(* Written by tenon certify, which may replace this file. *)\n";
/// The arguments that Coq needs.
const LOAD_PATH: [&str; 3] = ["-R", ".", "Tenon"];
/// What `Print Assumptions` says of a theorem that has none.
const NO_ASSUMPTIONS: &str = "Closed under the global context";

/// A Coq development which proves that a network cannot deadlock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    pub(super) model: String,
    pub(super) evidence: String,
    /// What the proof rests on, such as `2 traps, 5 linear invariants`.
    pub summary: String,
}

/// What Coq says of a certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// The theorem holds, with no assumptions.
    Accepted,
    /// Coq's message.
    Rejected(String),
    /// `coqc` is not installed.
    NoCoq,
    /// The check was cancelled, or its time ran out.
    Unfinished,
}

impl Certificate {
    /// The source files, each after those that it needs.
    fn sources(&self) -> [(&'static str, String); 8] {
        [
            ("Semantics.v", include_str!("../../../assets/coq/Semantics.v")),
            ("Refutation.v", include_str!("../../../assets/coq/Refutation.v")),
            ("Invariants.v", include_str!("../../../assets/coq/Invariants.v")),
            ("States.v", include_str!("../../../assets/coq/States.v")),
            ("Checker.v", include_str!("../../../assets/coq/Checker.v")),
            ("Model.v", &self.model),
            ("Evidence.v", &self.evidence),
            ("Certificate.v", include_str!("../../../assets/coq/Certificate.v")),
        ]
        .map(|(name, text)| (name, format!("{MARK}\n{text}")))
    }

    /// Writes the files into `folder`, which is made if need be. If that would replace a file
    /// which is not part of an earlier certificate, nothing is written.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let mut files = Vec::from(self.sources());
        let names: Vec<_> = files.iter().map(|it| it.0).collect();
        files.push(("_CoqProject", format!("{}\n{}\n", LOAD_PATH.join(" "), names.join("\n"))));
        for (name, text) in &files {
            let path = folder.join(name);
            let is_ours = |old: Vec<u8>| old.starts_with(MARK.as_bytes()) || old == text.as_bytes();
            let is_replaceable =
                |it: fs::Metadata| it.is_file() && fs::read(&path).is_ok_and(is_ours);
            if fs::symlink_metadata(&path).is_ok_and(|it| !is_replaceable(it)) {
                let message =
                    format!("its `{name}` is not part of a certificate, and would be lost");
                return Err(io::Error::new(ErrorKind::AlreadyExists, message));
            }
        }
        fs::create_dir_all(folder)?;
        files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
    }

    /// Runs `coqc` on a copy of the files, so that nothing else can take part in the proof.
    pub fn check(&self, timeout: Duration, cancel: &AtomicBool) -> io::Result<Acceptance> {
        let (started, folder) = (Instant::now(), tempfile::tempdir()?);
        let (log, mut said) = (folder.path().join("log"), String::new());
        self.write(folder.path())?;
        for (name, _) in self.sources() {
            let (mut command, output) = (Command::new("coqc"), File::create(&log)?);
            command.args(LOAD_PATH).args(["-noglob", name]).current_dir(&folder);
            command.stdin(Stdio::null()).stderr(output.try_clone()?).stdout(output);
            let mut coq = match command.spawn() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Acceptance::NoCoq),
                spawned => spawned?,
            };
            while coq.try_wait()?.is_none() {
                if cancel.load(Ordering::Relaxed) || started.elapsed() > timeout {
                    coq.kill()?;
                    return coq.wait().map(|_| Acceptance::Unfinished);
                }
                thread::sleep(Duration::from_millis(10));
            }
            let status = coq.wait()?;
            said = String::from_utf8_lossy(&fs::read(&log)?).trim().to_owned();
            if !status.success() {
                return Ok(Acceptance::Rejected(format!("{name}: {status}\n{said}")));
            }
        }
        Ok(if said.ends_with(NO_ASSUMPTIONS) {
            Acceptance::Accepted
        } else {
            Acceptance::Rejected(said)
        })
    }
}
