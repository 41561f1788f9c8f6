//! A design as one flat circuit of word-wide cells, joined by nets of one bit.

mod checks;
mod flatten;
mod order;
mod presets;
mod process;
mod switches;
mod timing;

use rustc_hash::FxHashMap;

pub use presets::Contents;
pub use timing::Timing;

/// What is wrong, with its line in the listing.
#[derive(Debug)]
pub struct Fault(pub u32, pub String);

pub type Net = usize;

/// One bit of a signal. An `x` is a net that nothing drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bit {
    Known(bool),
    Net(Net),
}

impl Bit {
    pub fn net(self) -> Option<Net> {
        match self {
            Self::Known(_) => None,
            Self::Net(net) => Some(net),
        }
    }
}

/// Bits, the least significant first.
pub type Signal = Vec<Bit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    None,
    Alias(Bit),
    Cell(usize),
    /// Several, one of them on this line.
    Conflict(u32),
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// One of Yosys's operators, such as `$add`, and whether each operand is signed.
    Operator(String, [bool; 2]),
    /// The inputs are a default, then pairs of a condition and a value; the first pair that applies
    /// wins.
    Select,
    /// Any value in each step.
    Input,
    /// Any value, for good.
    Constant,
    /// True in the first step.
    First,
    /// A test for `x` or `z`, which has no answer among zeros and ones.
    IsUnknown,
    Register(Register),
    /// The word of this memory at the first input; the others are the clocks that write to it.
    Read(usize),
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub operation: Operation,
    /// What its output may depend on within one step.
    pub inputs: Vec<Signal>,
    pub output: Signal,
    pub line: u32,
}

/// When something is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// When the bit takes this level.
    Edge(Bit, bool),
    /// In every step, by `$global_clock`.
    Global,
    /// In every step, whatever a step is.
    Step,
}

#[derive(Clone, Debug)]
pub struct Register {
    pub clock: Clock,
    pub next: Signal,
    /// Its wire, which differs from the cell's output during an asynchronous reset.
    pub visible: Signal,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// The `$past` of a concurrent assertion, which starts as its argument does.
    Past,
    /// Feeds an assertion: `next` in the step of a clock tick, and zero in other steps.
    Sample,
}

#[derive(Debug, Default)]
pub struct Memory {
    pub name: String,
    pub shown: bool,
    pub line: u32,
    pub width: usize,
    pub lowest: u64,
    pub size: usize,
    /// What `initial` blocks write, in order. Each may hold several words.
    pub presets: Vec<Write>,
    /// Within a process, a later one wins.
    pub writes: Vec<Write>,
}

#[derive(Debug)]
pub struct Write {
    pub clock: Clock,
    pub address: Signal,
    pub data: Signal,
    /// For each bit of the word.
    pub enable: Signal,
    /// The line of its process.
    pub line: u32,
}

/// One instance of an assertion.
#[derive(Debug)]
pub struct Check {
    /// Its index in the listing's statements.
    pub statement: usize,
    /// The instances and blocks around it, each with a dot after it.
    pub scope: String,
    pub label: Option<String>,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    /// Where it is enabled, the condition holds now or, if `eventual`, at some time from now on.
    Immediate { enable: Bit, condition: Bit, eventual: bool },
    /// A probe's sampled register, and its `disable iff` condition, which is not sampled.
    Probe { seen: Signal, disable: Bit },
}

impl Check {
    fn bits(&self) -> Signal {
        match &self.form {
            Form::Immediate { enable, condition, .. } => vec![*enable, *condition],
            Form::Probe { seen, disable } => [&seen[..], &[*disable]].concat(),
        }
    }
}

/// Which way a port of the top module leads. An `inout` is an input unless the design drives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Input,
    Output,
    Internal,
}

/// A wire or register that the user named.
#[derive(Debug)]
pub struct Wire {
    pub name: String,
    pub bits: Signal,
    pub signed: bool,
    pub direction: Direction,
}

#[derive(Debug, Default)]
pub struct Netlist {
    /// For each net.
    pub drivers: Vec<Driver>,
    pub cells: Vec<Cell>,
    /// The cells that anything depends on, each after those that it reads.
    pub order: Vec<usize>,
    pub memories: Vec<Memory>,
    pub checks: Vec<Check>,
    /// Inputs, then outputs, then the rest.
    pub wires: Vec<Wire>,
    /// What bits of registers start as.
    pub initial: FxHashMap<Bit, Bit>,
    /// The line of a latch or an asynchronous reset.
    pub asynchronous: Option<u32>,
}

impl Netlist {
    /// Where `bit` comes from: a constant, or a net that is no alias.
    pub fn source(&self, mut bit: Bit) -> Bit {
        while let Some(Driver::Alias(next)) = self.driver(bit) {
            bit = next;
        }
        bit
    }

    /// The cell whose output `bit` is.
    pub fn cell_of(&self, bit: Bit) -> Option<&Cell> {
        match self.driver(self.source(bit))? {
            Driver::Cell(index) => Some(&self.cells[index]),
            _ => None,
        }
    }

    /// The user's name for `bit`.
    pub fn name_of(&self, bit: Bit) -> &str {
        let source = self.source(bit);
        let has_it = |wire: &&Wire| wire.bits.iter().any(|&it| self.source(it) == source);
        self.wires.iter().find(has_it).map_or("(unnamed)", |wire| &wire.name)
    }

    fn driver(&self, bit: Bit) -> Option<Driver> {
        bit.net().map(|net| self.drivers[net])
    }

    /// New nets that nothing drives.
    fn fresh(&mut self, width: usize) -> Signal {
        let first = self.drivers.len();
        self.drivers.resize(first + width, Driver::None);
        (first..first + width).map(Bit::Net).collect()
    }

    fn drive(&mut self, target: Bit, driver: Driver, line: u32) {
        let Bit::Net(net) = target else { return };
        self.drivers[net] = match (self.drivers[net], driver) {
            (old, _) if old == driver => old,
            // A ring of plain wires has no value.
            (Driver::None, Driver::Alias(from)) if self.source(from) == target => Driver::None,
            (Driver::None, _) => driver,
            _ => Driver::Conflict(line),
        };
    }

    fn connect(&mut self, target: &[Bit], source: &[Bit], line: u32) {
        target
            .iter()
            .zip(source)
            .for_each(|(&to, &from)| self.drive(to, Driver::Alias(from), line));
    }

    fn add(&mut self, operation: Operation, inputs: Vec<Signal>, output: Signal, line: u32) {
        output.iter().for_each(|&bit| self.drive(bit, Driver::Cell(self.cells.len()), line));
        self.cells.push(Cell { operation, inputs, output, line });
    }

    /// Adds a cell with new nets for its output.
    fn compute(
        &mut self,
        operation: Operation,
        inputs: Vec<Signal>,
        width: usize,
        line: u32,
    ) -> Signal {
        let output = self.fresh(width);
        self.add(operation, inputs, output.clone(), line);
        output
    }

    /// One bit from unsigned operands.
    fn test(&mut self, operator: &str, inputs: Vec<Signal>, line: u32) -> Bit {
        self.compute(Operation::Operator(operator.into(), [false; 2]), inputs, 1, line)[0]
    }
}
