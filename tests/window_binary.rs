//! The real binary on a real X server, worked with `xdotool`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Folder, TENON};
use crate::window_driver::HANG;
use crate::window_workflow::CHAIN;

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < HANG, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn the_binary_draws_verifies_saves_and_quits_under_xvfb() {
    let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"];
    let server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn();
    let mut server = Running(server.expect("Xvfb, which scripts/test installs"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let folder = Folder::with(&[("chain.tenon", CHAIN)]);
    let command = |program: &str| {
        let mut command = Command::new(program);
        command.env("DISPLAY", format!(":{number}")).env_remove("WAYLAND_DISPLAY");
        command.env("XDG_DATA_HOME", folder.path("data")).env_remove("DBUS_SESSION_BUS_ADDRESS");
        command
    };
    let run = |program, line: &str| command(program).args(line.split(' ')).output().expect(program);
    let mut tenon = Running(command(TENON).arg(folder.path("chain.tenon")).spawn().unwrap());
    until("the window opened", || {
        assert!(tenon.0.try_wait().unwrap().is_none(), "tenon has ended");
        run("xdotool", "search --onlyvisible --name ^chain windowfocus --sync").status.success()
    });

    // Nothing but a proof is green.
    let shows_green = || {
        let pixels = run("import", "-window root -depth 8 rgb:-").stdout;
        let is_green = |it: &&[u8]| it[1] > it[0].max(it[2]).saturating_add(50);
        pixels.chunks_exact(3).filter(is_green).count() > 200
    };
    assert!(!shows_green());
    run("xdotool", "key F5");
    until("a verdict was drawn", shows_green);

    run("xdotool", "key ctrl+s");
    let text = || std::fs::read_to_string(folder.path("chain.tenon")).unwrap();
    until("the file was saved", || text() != CHAIN);
    run("xdotool", "key ctrl+q");
    until("the window closed", || tenon.0.try_wait().unwrap().is_some());
    assert!(tenon.0.wait().unwrap().success());
    assert_eq!(folder.verify(&["chain.tenon"]).verdict(), "proved");
}
