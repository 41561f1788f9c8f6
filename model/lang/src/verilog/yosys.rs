//! Runs Yosys, which elaborates the listing, and restates its complaints at the user's positions.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output};

use tenon_core::source::Diagnostic;

use super::source::{Listing, PROBE, ROOT};

/// The listing's name in Yosys's messages.
const INPUT: &str = "/dev/stdin";
const MEMORY_BYTES: libc::rlim_t = 8 << 30;

/// The RTLIL of the listing's modules, with their processes. `$readmemh` reads from `folder`.
pub fn elaborate(listing: &Listing, folder: &Path) -> Result<String, Vec<Diagnostic>> {
    let fault = |message: String| vec![Diagnostic::new(listing.top_at.clone(), message)];
    let output = run(&listing.text, folder).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => fault(
            "reading Verilog needs Yosys, which is not on the PATH; install the package `yosys`"
                .into(),
        ),
        _ => fault(format!("cannot run Yosys: {error}")),
    })?;
    let log = String::from_utf8_lossy(&output.stderr);
    let mut faults: Vec<_> = log.lines().filter_map(|line| complaint(listing, line)).collect();
    faults.dedup();
    match faults.is_empty() {
        true if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        true => Err(fault(format!("Yosys failed on this design ({})", output.status))),
        false => Err(faults),
    }
}

fn run(text: &str, folder: &Path) -> io::Result<Output> {
    // Yosys seeks in its input, so a pipe will not do.
    let mut input = tempfile::tempfile()?;
    input.write_all(text.as_bytes())?;
    // The script holds nothing of the user's. Without `-nodpi`, a source could call native code.
    let script = format!(
        "read_verilog -sv -formal -defer -nodpi -noblackbox {INPUT}; hierarchy -check -top {ROOT}; \
         proc_clean; proc_arst; write_rtlil"
    );
    let mut command = Command::new("yosys");
    // With a home, Yosys reads and writes a history file there.
    command.args(["-q", "-p", &script]).current_dir(folder).env_remove("HOME").stdin(input);
    let parent = std::process::id();
    let confine = move || {
        let limit = libc::rlimit { rlim_cur: MEMORY_BYTES, rlim_max: MEMORY_BYTES };
        // SAFETY: these are plain system calls, and `limit` outlives the one that reads it.
        let adopted = unsafe {
            libc::setrlimit(libc::RLIMIT_AS, &limit);
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::getppid() as u32 != parent
        };
        if adopted { Err(io::ErrorKind::Interrupted.into()) } else { Ok(()) }
    };
    // SAFETY: `confine` neither allocates nor takes a lock.
    unsafe { command.pre_exec(confine) }.output()
}

/// The fault that a line of the log reports. Some warnings are faults: they tell of a change of
/// meaning.
fn complaint(listing: &Listing, entry: &str) -> Option<Diagnostic> {
    let (place, is_error, message) = match entry.split_once("ERROR: ") {
        Some((place, message)) => (place, true, message),
        None => entry.split_once("Warning: ").map(|(place, message)| (place, false, message))?,
    };
    let names: Vec<_> = (message.split('`').skip(1))
        .filter_map(|rest| Some(rest.split_once('\'')?.0.trim_start_matches('\\')))
        .map(|name| {
            name.split_once(PROBE).and_then(|it| it.1.split_once('.')).map_or(name, |it| it.1)
        })
        .collect();
    let stated = line_in(place).or_else(|| line_in(message)).filter(|&line| line > 0);
    let line = stated.or_else(|| rarest(&listing.text, &names)).unwrap_or(0);
    let message = match names[..] {
        // The rest names tokens of Yosys's grammar, which mean nothing to a user.
        _ if message.starts_with("syntax error") => {
            "syntax error, or a construct that Yosys cannot read".into()
        }
        _ if is_error => format!("Yosys: {}", tidy(listing, message)),
        [name] if message.contains("implicitly declared") && name.contains('.') => {
            format!("`{name}` is not declared; names inside other instances are not supported")
        }
        [name] if message.contains("implicitly declared") && listing.is_strict(line) => {
            format!("`{name}` is not declared")
        }
        _ => return None,
    };
    Some(Diagnostic::new(listing.position(line), message))
}

/// The line of the listing that `text` first names.
pub fn line_in(text: &str) -> Option<u32> {
    let (_, rest) = text.split_once(INPUT)?;
    rest.strip_prefix(':')?.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// For a message without a line: the first line with that one of its names which is written least.
fn rarest(text: &str, names: &[&str]) -> Option<u32> {
    let lines_with = |name: &&str| -> Vec<u32> {
        let has_name = |line: &str| {
            line.split(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '_' | '$'))
                .any(|word| word == *name)
        };
        (1..).zip(text.lines()).filter(|it| has_name(it.1)).map(|it| it.0).collect()
    };
    let found = names.iter().map(lines_with).filter(|lines| !lines.is_empty());
    found.min_by_key(Vec::len).map(|lines| lines[0])
}

/// `message` without Yosys's escapes and the listing's names.
fn tidy(listing: &Listing, message: &str) -> String {
    let restate = |word: &str| match line_in(word) {
        Some(line) => listing.position(line).short(),
        None if word.starts_with('`') => word.replace("`\\", "`").replace('\'', "`"),
        None => word.to_owned(),
    };
    let message = message.replace(&format!(" referenced in module `\\{ROOT}' in cell `\\top'"), "");
    let words: Vec<_> = message.trim_end_matches(['.', '!']).split(' ').map(restate).collect();
    words.join(" ")
}
