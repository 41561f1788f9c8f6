//! Runs the system's preprocessor, with Tenon's headers and the target's macros.

use std::io::{ErrorKind, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use tenon_core::source::{Diagnostic, MAX_FILE_BYTES, Position, read_text};

use crate::c::options::{Options, Target};

macro_rules! headers {
    ($($name:literal)*) => {
        [$((concat!($name, ".h"), include_str!(concat!("../../../../../assets/include/", $name, ".h")))),*]
    };
}

const HEADERS: [(&str, &str); 15] = headers!(
    "assert" "ctype" "float" "inttypes" "limits" "math" "stdalign" "stdarg" "stdbool" "stddef" "stdint"
    "stdio" "stdlib" "stdnoreturn" "string"
);

/// Writes Tenon's headers to a folder that lasts as long as the result.
pub fn unpack_headers() -> std::io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, text) in HEADERS {
        std::fs::write(folder.path().join(name), text)?;
    }
    Ok(folder)
}

/// A fault of `file` as a whole.
pub fn fault_of(file: &Path, message: String) -> Diagnostic {
    Diagnostic::new(Position { file: file.into(), line: 1, column: 1 }, message)
}

/// The preprocessed text of `file`, with its comments, macro definitions and line markers.
pub fn preprocess(file: &Path, options: &Options, headers: &Path) -> Result<String, Diagnostic> {
    // The preprocessor takes comments in any encoding.
    if let Some(error) = read_text(file).err().filter(|it| it.kind() != ErrorKind::InvalidData) {
        return Err(fault_of(file, format!("cannot read {}: {error}", file.display())));
    }
    let mut command = Command::new("cc");
    command.args(["-E", "-undef", "-nostdinc", "-C", "-dD", "-w", "-std=gnu11", "-x", "c"]);
    command.arg("-ftabstop=1").env("LC_ALL", "C");
    command.env_remove("CPATH").env_remove("C_INCLUDE_PATH").stdin(Stdio::null());
    for define in target_macros(options.target).iter().chain(&options.defines) {
        command.arg(format!("-D{}", if define.is_empty() { " " } else { define }));
    }
    for folder in options.include.iter().map(AsRef::as_ref).chain([headers]) {
        command.arg("-I").arg(as_operand(folder));
    }
    let (output, report) = run(command.arg(as_operand(file)))
        .map_err(|error| fault_of(file, format!("cannot run the C preprocessor `cc`: {error}")))?;
    let Some(report) = report else { return Ok(output) };
    let unplaced = || fault_of(file, format!("the preprocessor failed: {}", report.trim()));
    Err(report.lines().find_map(placed_error).unwrap_or_else(unplaced))
}

/// What `command` prints, and its report if it fails.
fn run(command: &mut Command) -> std::io::Result<(String, Option<String>)> {
    let mut errors = tempfile::tempfile()?;
    let mut child = command.stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    // A few macros can expand without limit; closing the pipe ends that.
    let output = child.stdout.take().map(text_of).transpose();
    let succeeded = child.wait()?.success();
    errors.rewind()?;
    Ok((output?.unwrap_or_default(), (!succeeded).then(|| text_of(errors)).transpose()?))
}

fn text_of(stream: impl Read) -> std::io::Result<String> {
    let mut bytes = vec![];
    if stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(std::io::Error::other("its output is larger than the limit of 256 MiB"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Keeps a path from being taken for an option or a file of options.
fn as_operand(path: &Path) -> std::path::PathBuf {
    let special = matches!(path.as_os_str().as_encoded_bytes(), [] | [b'-' | b'@' | b'=', ..]);
    if special { Path::new(".").join(path) } else { path.to_owned() }
}

fn target_macros(target: Target) -> Vec<String> {
    let difference = if target == Target::Lp64 { "long" } else { "int" };
    let mut macros = vec![
        format!("__SIZEOF_INT__={}", target.int_bits() / 8),
        format!("__SIZEOF_LONG__={}", target.long_bits() / 8),
        format!("__SIZEOF_POINTER__={}", target.pointer_bits() / 8),
        format!("__SIZE_TYPE__=unsigned {difference}"),
        format!("__PTRDIFF_TYPE__={difference}"),
    ];
    let common = [
        "__TENON__=1",
        "__GNUC__=4",
        "__GNUC_MINOR__=9",
        "__CHAR_BIT__=8",
        "__ORDER_LITTLE_ENDIAN__=1234",
        "__ORDER_BIG_ENDIAN__=4321",
        "__BYTE_ORDER__=1234",
    ];
    macros.extend(common.map(String::from));
    macros.extend((target == Target::Lp64).then(|| "__LP64__=1".to_owned()));
    macros
}

/// Reads `file:line:column: error: message`, where the column may be missing.
fn placed_error(line: &str) -> Option<Diagnostic> {
    let (place, message) = line.split_once(": fatal error: ").or(line.split_once(": error: "))?;
    let (before, last) = place.rsplit_once(':')?;
    let last = last.parse().ok()?;
    let both =
        before.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?, last)));
    let (file, line, column) = both.unwrap_or((before, last, 1));
    Some(Diagnostic::new(Position { file: Path::new(file).into(), line, column }, message))
}
