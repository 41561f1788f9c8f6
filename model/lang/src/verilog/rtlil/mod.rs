//! RTLIL, the form in which Yosys gives elaborated modules.

mod read;

use rustc_hash::FxHashMap;

pub use read::{constant, parse};

use super::source::SEEN;
use super::yosys::line_in;

/// One bit of a signal. Nets are numbered within their module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bit {
    Known(bool),
    /// `x` or `z`.
    Unknown,
    /// In a pattern, either value.
    Any,
    Net(usize),
}

/// Bits, the least significant first.
pub type Signal = Vec<Bit>;

#[derive(Debug, Default)]
pub struct Module<'a> {
    pub attributes: Attributes<'a>,
    /// In the order of their nets.
    pub wires: Vec<Wire<'a>>,
    pub memories: Vec<Wire<'a>>,
    pub cells: Vec<Cell<'a>>,
    pub processes: Vec<Process<'a>>,
    /// Each is a target and its source.
    pub connections: Vec<(Signal, Signal)>,
    pub wire_named: FxHashMap<&'a str, usize>,
}

/// A wire or a memory.
#[derive(Debug, Default)]
pub struct Wire<'a> {
    pub attributes: Attributes<'a>,
    pub name: &'a str,
    pub first_net: usize,
    pub width: usize,
    pub signed: bool,
    /// `input`, `output` or `inout`, and the place in the list of ports.
    pub port: Option<(&'a str, usize)>,
    /// Whether its bits count up.
    pub ascends: bool,
    /// A wire's lowest bit, or a memory's lowest address.
    pub offset: i64,
    /// A memory's number of words.
    pub size: usize,
}

/// An operator, an assertion or an instance.
#[derive(Debug, Default)]
pub struct Cell<'a> {
    pub attributes: Attributes<'a>,
    pub kind: &'a str,
    pub name: &'a str,
    pub parameters: FxHashMap<&'a str, &'a str>,
    pub ports: Vec<(&'a str, Signal)>,
}

/// An `always` or `initial` block: a tree of assignments to temporaries, and when they are stored.
#[derive(Debug)]
pub struct Process<'a> {
    pub line: u32,
    pub root: Case,
    pub syncs: Vec<Sync<'a>>,
}

#[derive(Debug, Default)]
pub struct Case {
    /// With none, it is the default.
    pub patterns: Vec<Signal>,
    pub assignments: Vec<(Signal, Signal)>,
    pub switches: Vec<(Signal, Vec<Case>)>,
}

#[derive(Debug)]
pub struct Sync<'a> {
    /// `posedge`, `negedge`, `high`, `low`, `global`, `always` or `init`.
    pub kind: &'a str,
    pub signal: Signal,
    pub updates: Vec<(Signal, Signal)>,
    /// The memory, with the address, the data and the enabled bits.
    pub writes: Vec<(&'a str, [Signal; 3])>,
}

#[derive(Debug, Default)]
pub struct Attributes<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Attributes<'a> {
    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// The first line in the listing, or 0.
    pub fn line(&self) -> u32 {
        self.get("\\src").and_then(line_in).unwrap_or(0)
    }

    /// The last line in the listing.
    pub fn last_line(&self) -> Option<u32> {
        self.get("\\src")?.rsplit_once('-')?.1.split_once('.')?.0.parse().ok()
    }
}

impl Wire<'_> {
    /// Whether it is the register of a probe.
    pub fn is_probe(&self) -> bool {
        self.name.ends_with(SEEN)
    }

    /// Whether Yosys made it for the result of an operator.
    pub fn is_operator_result(&self) -> bool {
        self.name.starts_with('$') && self.name.ends_with("_Y")
    }
}

impl Cell<'_> {
    /// What is connected to the port `name`, if anything.
    pub fn port(&self, name: &str) -> &[Bit] {
        self.ports.iter().find(|it| it.0 == name).map_or(&[], |it| &it.1)
    }
}

impl<'a> Module<'a> {
    /// The wire that `net` is a bit of.
    pub fn wire_of(&self, net: usize) -> &Wire<'a> {
        &self.wires[self.wires.partition_point(|wire| wire.first_net <= net) - 1]
    }

    /// The wire that `signal` begins in.
    pub fn wire_at(&self, signal: &[Bit]) -> Option<&Wire<'a>> {
        match signal.first()? {
            Bit::Net(net) => Some(self.wire_of(*net)),
            _ => None,
        }
    }

    /// How many nets it has.
    pub fn nets(&self) -> usize {
        self.wires.last().map_or(0, |wire| wire.first_net + wire.width)
    }
}
