//! The real binary on a real X server, worked with `xdotool`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Folder, TENON};
use crate::window_driver::{HANG, User};
use crate::window_workflow::CHAIN;

/// A process that ends with the test.
struct Running(Child);

impl Running {
    fn has_ended(&mut self) -> bool {
        self.0.try_wait().expect("a child").is_some()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Waits until something that another thread or process does `holds`.
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < HANG, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// An X server, and a folder that holds `chain.tenon` and, in `tenon`, the user's data.
struct Desk {
    _server: Running,
    display: String,
    folder: Folder,
}

impl Desk {
    fn new(project: &str) -> Self {
        let arguments =
            ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"];
        let server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn();
        let mut server = Running(server.expect("Xvfb, which scripts/test installs"));
        let number = BufReader::new(server.0.stdout.take().expect("a pipe")).lines().next();
        let display = format!(":{}", number.expect("a line").expect("a display"));
        Self { _server: server, display, folder: Folder::with(&[("chain.tenon", project)]) }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("XDG_DATA_HOME", self.folder.path("")).env_remove("DBUS_SESSION_BUS_ADDRESS");
        command.current_dir(self.folder.path(""));
        command
    }

    fn run(&self, program: &str, line: &str) -> Output {
        self.command(program).args(line.split(' ')).output().expect(program)
    }

    fn open(&self) -> Running {
        let mut tenon = Running(self.command(TENON).arg("chain.tenon").spawn().expect("tenon"));
        until("the window opened", || {
            assert!(!tenon.has_ended(), "tenon has ended");
            self.run("xdotool", "search --onlyvisible --name ^chain windowfocus --sync")
                .status
                .success()
        });
        tenon
    }

    fn pixels(&self) -> Vec<u8> {
        self.run("import", "-window root -depth 8 rgb:-").stdout
    }

    fn project(&self) -> String {
        std::fs::read_to_string(self.folder.path("chain.tenon")).expect("the project")
    }

    /// Deletes the instance `Second`, and waits until that is safe.
    fn edit(&self) {
        let keys = |line: &str| {
            let before = self.pixels();
            self.run("xdotool", line);
            until("the keys took effect", || self.pixels() != before);
        };
        let is_kept = || {
            let slots =
                self.folder.path("tenon/recovery").read_dir().into_iter().flatten().flatten();
            slots.into_iter().any(|it| it.path().join("edits.json").exists())
        };
        let is_lit = || self.pixels()[..3].iter().map(|&it| u32::from(it)).sum::<u32>();
        until("the window was drawn", || is_lit() > 0);
        let plain = is_lit();
        keys("key ctrl+p");
        until("the palette opened", || is_lit() != plain);
        keys("key s e c o n d Return");
        until("the palette closed", || is_lit() == plain);
        keys("key Delete");
        until("the change was kept", is_kept);
    }

    /// Checks that the next window offers that change back.
    fn recover(&self) {
        let data = ["tenon/recovery", "recovery"].map(|it| self.folder.path(it));
        std::fs::rename(&data[0], &data[1]).expect("the folder that the driver's window uses");
        let mut user = User::start(&self.folder, Some("chain.tenon"));
        user.sees("Instance Second");
        user.click("Restore");
        user.misses("Instance Second");
        user.sees("Instance First");
    }
}

#[test]
fn the_binary_draws_verifies_saves_and_quits_under_xvfb() {
    let desk = Desk::new(CHAIN);
    let mut tenon = desk.open();

    // Nothing but a proof is green.
    let shows_green = || {
        let is_green = |it: &&[u8]| it[1] > it[0].max(it[2]).saturating_add(50);
        desk.pixels().chunks_exact(3).filter(is_green).count() > 200
    };
    assert!(!shows_green());
    desk.run("xdotool", "key F5");
    until("a verdict was drawn", shows_green);

    desk.run("xdotool", "key ctrl+s");
    until("the file was saved", || desk.project() != CHAIN);
    desk.run("xdotool", "key ctrl+t ctrl+q");
    until("the window closed", || tenon.has_ended());
    assert!(tenon.0.wait().unwrap().success());
    assert_eq!(desk.folder.verify(&["chain.tenon"]).verdict(), "proved");

    // The next run has the theme of this one.
    let _tenon = desk.open();
    until("the light theme was drawn", || desk.pixels()[..3].iter().all(|&it| it > 200));
}

#[test]
fn a_process_that_is_killed_while_editing_leaves_the_file_and_offers_the_edits_back() {
    let desk = Desk::new(CHAIN);
    let tenon = desk.open();
    desk.edit();
    drop(tenon);
    assert_eq!(desk.project(), CHAIN);
    desk.recover();
}

#[test]
fn a_process_that_is_killed_while_saving_leaves_the_file_and_offers_the_edits_back() {
    const LIMIT: usize = 1 << 19;
    let unused = format!(r#""designs": {{"Long": {{"description": "{}"}},"#, "a".repeat(2 * LIMIT));
    let large = CHAIN.replace(r#""designs": {"#, &unused);
    let desk = Desk::new(&large);
    let mut tenon = desk.open();
    desk.edit();
    // The system kills a process that writes past this size, which is in the middle of the project.
    let limits = format!("--pid {} --fsize={LIMIT} --core=0", tenon.0.id());
    assert!(desk.run("prlimit", &limits).status.success());
    desk.run("xdotool", "key ctrl+s");
    until("the process was killed", || tenon.has_ended());
    assert_eq!(tenon.0.wait().unwrap().code(), None);
    let mut files = desk.folder.path("").read_dir().unwrap().flatten();
    assert!(files.any(|it| it.metadata().unwrap().len() == LIMIT as u64), "it was not saving");
    assert_eq!(desk.project(), large);
    desk.recover();
}
