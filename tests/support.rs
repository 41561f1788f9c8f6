//! Runs the real binary on files that a test has written.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The binary under test.
pub const TENON: &str = env!("CARGO_BIN_EXE_tenon");

/// A file of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// One of `options`, at random.
pub fn pick<'a>(rng: &mut fastrand::Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// A temporary folder in which `tenon` runs.
pub struct Folder(TempDir);

impl Folder {
    /// A folder with these files and texts.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// Where the file `name` is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders on the way to it.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
        std::fs::write(path, text).expect("a writable file");
    }

    /// Runs `tenon` here.
    pub fn run(&self, arguments: &[&str]) -> Ended {
        let output = Command::new(TENON).args(arguments).current_dir(&self.0).output();
        let output = output.expect("tenon starts");
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        let code = output.status.code().expect("an exit code");
        Ended { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs `tenon verify --json` here, and checks that the exit code fits the verdict.
    pub fn verify(&self, arguments: &[&str]) -> Verified {
        let ended = self.run(&[&["verify", "--json"], arguments].concat());
        let json = serde_json::from_str(&ended.stdout);
        let verified = Verified(json.unwrap_or_else(|_| panic!("no result: {}", ended.stderr)));
        let code = ["proved", "refuted"].iter().position(|it| *it == verified.verdict());
        assert_eq!(ended.code, code.unwrap_or(3) as i32, "{}", ended.stdout);
        verified
    }
}

/// What a run of `tenon` left.
#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The object that `tenon verify --json` printed.
#[derive(Debug)]
pub struct Verified(pub Value);

impl Verified {
    /// The overall verdict.
    pub fn verdict(&self) -> &str {
        self.0["verdict"].as_str().expect("a verdict")
    }

    /// All checks.
    pub fn checks(&self) -> &[Value] {
        self.0["checks"].as_array().expect("checks")
    }

    /// The check with this id.
    pub fn check(&self, id: &str) -> &Value {
        let ids = || self.checks().iter().map(|check| &check["id"]).collect::<Vec<_>>();
        let found = self.checks().iter().find(|check| check["id"] == id);
        found.unwrap_or_else(|| panic!("{id} is not among {:?}", ids()))
    }
}
