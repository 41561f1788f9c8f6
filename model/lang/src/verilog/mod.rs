//! Verilog and SystemVerilog, elaborated by Yosys.
//!
//! [`source`] preprocesses the files, [`yosys`] elaborates the result, [`rtlil`] reads its answer,
//! [`netlist`] makes one flat circuit of that, and [`lower`] turns the circuit into a component.

mod lower;
mod netlist;
mod rtlil;
mod source;
#[cfg(test)]
mod tests;
mod yosys;

use std::path::{Path, PathBuf};

use num_bigint::BigInt;
use tenon_core::program::Program;
use tenon_core::source::Diagnostic;
use tenon_core::system::{Component, Model};

use self::netlist::{Bit, Direction, Fault, Netlist, Timing};
use self::source::Listing;

/// How a design is read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Folders to search for included files, after the folder of the file that includes them.
    pub include: Vec<PathBuf>,
    /// Macros, each `NAME` or `NAME=TEXT`.
    pub defines: Vec<String>,
    /// Values for parameters of the top module.
    pub parameters: Vec<(String, BigInt)>,
    /// The input that must be the only clock, so that a step is one of its cycles.
    pub clock: Option<String>,
    /// The input that resets the design in the first cycle, with `!` before it if it is active
    /// low. Checks start in the second cycle.
    pub reset: Option<String>,
}

/// The checks of the module `top` in `files`, or of the only module that has no instance.
pub fn model(
    files: &[PathBuf],
    options: &Options,
    top: Option<&str>,
) -> Result<Model, Vec<Diagnostic>> {
    let mut program = Program::default();
    let components = vec![Unit::read(files, options, top)?.lower(&mut program)?];
    Ok(Model { program, components })
}

/// Whether `file` is named as a Verilog source is, and not as one that is only included.
pub fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("v") || it.eq_ignore_ascii_case("sv"))
}

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Whether the design only reads it.
    pub is_input: bool,
    /// How many bits it has. With one, it is a Boolean.
    pub width: usize,
    /// Whether its bits are read as a signed number.
    pub signed: bool,
}

/// An elaborated design.
#[derive(Debug)]
pub struct Unit {
    listing: Listing,
    netlist: Netlist,
    timing: Timing,
    /// The declared reset, and its active level.
    reset: Option<(Bit, bool)>,
}

impl Unit {
    /// Reads `files` in order, and elaborates the module `top`.
    pub fn read(
        files: &[PathBuf],
        options: &Options,
        top: Option<&str>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let listing = Listing::read(files, options, top).map_err(|fault| vec![fault])?;
        let folder = files.first().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let text = yosys::elaborate(&listing, &Path::new(".").join(folder))?;
        let circuit = || {
            let unknown = |line: &str| {
                Fault(0, format!("Yosys wrote `{}`, which Tenon cannot read", line.trim()))
            };
            let netlist = Netlist::new(&rtlil::parse(&text).map_err(unknown)?, &listing)?;
            let timing = netlist.timing()?;
            let reset = declared_reset(&netlist, &timing, options)?;
            Ok((netlist, timing, reset))
        };
        let (netlist, timing, reset) = circuit().map_err(|fault| located(&listing, fault))?;
        Ok(Self { listing, netlist, timing, reset })
    }

    /// The name of the top module.
    pub fn name(&self) -> &str {
        &self.listing.top
    }

    /// The ports, inputs first, without [`Self::clock`].
    pub fn ports(&self) -> Vec<Port> {
        let wires = self.netlist.wires.iter().filter(|it| it.direction != Direction::Internal);
        wires
            .filter(|wire| !self.netlist.is_clock(wire, &self.timing))
            .map(|wire| Port {
                name: wire.name.clone(),
                is_input: wire.direction == Direction::Input,
                width: wire.bits.len(),
                signed: wire.signed,
            })
            .collect()
    }

    /// The input whose cycle a step is, if the design has one clock and uses one edge of it.
    pub fn clock(&self) -> Option<&str> {
        let mut inputs = self.netlist.wires.iter().filter(|it| it.direction == Direction::Input);
        inputs.find(|wire| self.netlist.is_clock(wire, &self.timing)).map(|wire| &*wire.name)
    }

    /// Whether a step is one cycle of at most one clock.
    pub fn steps_in_cycles(&self) -> bool {
        matches!(self.timing, Timing::Cycles(_))
    }

    /// Adds a fresh copy of the design to `program`, as a running component.
    pub fn lower(&self, program: &mut Program) -> Result<Component, Vec<Diagnostic>> {
        lower::lower(self, program).map_err(|fault| located(&self.listing, fault))
    }
}

/// Checks the declared clock and reset against the design, and finds the reset.
fn declared_reset(
    netlist: &Netlist,
    timing: &Timing,
    options: &Options,
) -> Result<Option<(Bit, bool)>, Fault> {
    let input = |role: &str, name: &str| {
        let found =
            netlist.wires.iter().find(|it| it.name == name && it.direction == Direction::Input);
        let fault = |cause: &str| Err(Fault(0, format!("the {role} `{name}` {cause}")));
        match (found.map(|it| &it.bits[..]), timing) {
            (Some(&[bit]), Timing::Cycles(clock)) => match clock {
                Some(clock) if (*clock == bit) != (role == "clock") => fault(&format!(
                    "does not fit the design, whose clock is `{}`",
                    netlist.name_of(*clock)
                )),
                _ => Ok(bit),
            },
            (Some([_]), _) => {
                fault("can be declared only if one edge of one clock drives the whole design")
            }
            _ => fault("is not an input of one bit"),
        }
    };
    options.clock.as_deref().map(|name| input("clock", name)).transpose()?;
    let reset = |text: &str| {
        let name = text.strip_prefix('!').unwrap_or(text);
        Ok((input("reset", name.trim())?, name == text))
    };
    options.reset.as_deref().map(reset).transpose()
}

fn located(listing: &Listing, Fault(line, message): Fault) -> Vec<Diagnostic> {
    vec![Diagnostic::new(listing.position(line), message)]
}

/// Runs `work` with enough stack for one more level of the user's nesting.
fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}
