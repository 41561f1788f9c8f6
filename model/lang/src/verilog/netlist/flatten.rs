//! Copies each instance of a module into the netlist.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::MAX_NESTING;

use super::{
    Bit, Clock, Direction, Driver, Fault, Memory, Netlist, Operation, Signal, Wire, Write,
};
use crate::verilog::rtlil::{self, Cell, Module};
use crate::verilog::source::{Listing, ROOT};

const MAX_INSTANCES: usize = 1_000_000;
const MAX_NETS: usize = 1 << 26;

type Modules<'a> = FxHashMap<&'a str, Module<'a>>;

/// One instance while it is copied.
pub(super) struct Instance<'a> {
    pub netlist: &'a mut Netlist,
    pub listing: &'a Listing,
    pub module: &'a Module<'a>,
    /// The instances that lead to it, each with a dot after it.
    pub scope: String,
    /// For each net of the module.
    pub nets: Signal,
    pub memories: FxHashMap<&'a str, usize>,
    /// The lowest bits of the user's indices, and of the sums that Yosys makes of them.
    pub indices: FxHashSet<rtlil::Bit>,
}

impl Netlist {
    /// The circuit of the top module.
    pub fn new(modules: &Modules<'_>, listing: &Listing) -> Result<Self, Fault> {
        let root = modules.get(&*format!("\\{ROOT}")).and_then(|root| root.cells.first());
        let top = root.and_then(|instance| modules.get(instance.kind));
        let top = top.ok_or_else(|| Fault(0, "Yosys gave no top module".into()))?;
        let mut netlist = Self::default();
        let nets = netlist.fresh(top.nets());
        let (mut pending, mut copied) = (vec![(top, String::new(), nets, 0)], 0);
        while let Some((module, scope, nets, depth)) = pending.pop() {
            let (memories, indices) = Default::default();
            let mut instance =
                Instance { netlist: &mut netlist, listing, module, scope, nets, memories, indices };
            instance.copy(modules)?;
            for cell in module.cells.iter().rev() {
                let Some(inner) = modules.get(cell.kind) else { continue };
                copied += 1;
                let nets = instance.netlist.drivers.len() + inner.nets();
                if copied > MAX_INSTANCES || nets > MAX_NETS || depth >= MAX_NESTING {
                    let limits = format!(
                        "{MAX_INSTANCES} instances, {MAX_NESTING} levels or {MAX_NETS} bits"
                    );
                    return Err(Fault(
                        cell.attributes.line(),
                        format!("the design exceeds {limits}"),
                    ));
                }
                let scope = format!("{}{}.", instance.scope, &cell.name[1..]);
                pending.push((inner, scope, instance.plug(cell, inner)?, depth + 1));
            }
        }
        netlist.finish()?;
        Ok(netlist)
    }

    fn finish(&mut self) -> Result<(), Fault> {
        for index in 0..self.wires.len() {
            let Wire { bits, direction: Direction::Input, .. } = &self.wires[index] else {
                continue;
            };
            let bits = bits.clone();
            match bits.iter().all(|&bit| self.driver(bit) == Some(Driver::None)) {
                true => self.add(Operation::Input, vec![], bits, 0),
                false => self.wires[index].direction = Direction::Output,
            }
        }
        self.wires.sort_by_key(|wire| wire.direction);
        self.checks.sort_by_cached_key(|it| (it.statement, it.scope.len(), it.scope.clone()));
        for cell in &mut self.cells {
            if let Operation::Read(memory) = cell.operation {
                cell.inputs.extend(self.memories[memory].writes.iter().map(|it| it.clock.signal()));
            }
        }
        self.refuse_conflicts()?;
        self.shorten_addresses();
        self.sort()
    }

    /// Drops the high zeros of addresses, so that one that cannot be out of range needs no test.
    fn shorten_addresses(&mut self) {
        let (mut cells, mut memories) = (take(&mut self.cells), take(&mut self.memories));
        let reads = cells.iter_mut().filter(|it| matches!(it.operation, Operation::Read(_)));
        let writes = memories.iter_mut().flat_map(|it| &mut it.writes).map(|it| &mut it.address);
        for address in reads.map(|it| &mut it.inputs[0]).chain(writes) {
            while address.pop_if(|top| self.source(*top) == Bit::Known(false)).is_some() {}
        }
        (self.cells, self.memories) = (cells, memories);
    }
}

impl<'a> Instance<'a> {
    /// The bits of the netlist for a signal of the module.
    pub fn signal(&mut self, local: &[rtlil::Bit]) -> Signal {
        let bit = |bit: &rtlil::Bit| match *bit {
            rtlil::Bit::Known(level) => Bit::Known(level),
            rtlil::Bit::Net(net) => self.nets[net],
            rtlil::Bit::Unknown | rtlil::Bit::Any => self.netlist.fresh(1)[0],
        };
        local.iter().map(bit).collect()
    }

    fn copy(&mut self, modules: &Modules<'_>) -> Result<(), Fault> {
        let module = self.module;
        self.refuse_odd_reads()?;
        self.wires();
        module.memories.iter().try_for_each(|memory| self.memory(memory))?;
        for (target, source) in &module.connections {
            let line = module.wire_at(target).map_or(0, |wire| wire.attributes.line());
            let (target, source) = (self.signal(target), self.signal(source));
            self.netlist.connect(&target, &source, line);
        }
        let mut cells: Vec<_> =
            module.cells.iter().filter(|it| !modules.contains_key(it.kind)).collect();
        // Yosys numbers cells as it makes them: this is the order of loops and of initialisations.
        cells.sort_by_cached_key(|cell| {
            cell.name.rsplit('$').next().and_then(|it| it.parse::<u64>().ok())
        });
        cells.into_iter().try_for_each(|cell| self.cell(cell))?;
        // The value in a declaration comes first, so that an `initial` block replaces it.
        // Some versions of Yosys give such a block no line.
        let mut processes: Vec<_> = module.processes.iter().collect();
        processes.sort_by_key(|process| (process.line == 0, process.line));
        processes.into_iter().try_for_each(|process| self.process(process))
    }

    /// Where Yosys makes registers of an array, it numbers the bits of a word that is read at a
    /// varying address from zero, whatever the declaration says.
    fn refuse_odd_reads(&self) -> Result<(), Fault> {
        let module = self.module;
        let misread = |wire: &rtlil::Wire<'_>| {
            let array = wire.name.strip_prefix("$mem2reg_rd$")?.split_once("$/")?.0;
            let word = &module.wires[*module.wire_named.get(&*format!("{array}[0]"))?];
            let line =
                (word.ascends || word.offset != 0).then(|| self.listing.odd_read(array))??;
            let advice = "number its bits down to 0, or copy the word to a variable first";
            let name = array.trim_start_matches('\\');
            Some(Fault(
                line,
                format!("Yosys would misread this part of a word of `{name}`; {advice}"),
            ))
        };
        module.wires.iter().find_map(misread).map_or(Ok(()), Err)
    }

    fn wires(&mut self) {
        let mut wires: Vec<_> =
            self.module.wires.iter().filter(|it| is_named(it.name) && it.width > 0).collect();
        let place = |wire: &rtlil::Wire<'_>| wire.port.map_or(usize::MAX, |it| it.1);
        wires.sort_by_cached_key(|wire| (place(wire), wire.attributes.line(), wire.name.len()));
        for wire in wires {
            let bits = self.nets[wire.first_net..][..wire.width].to_vec();
            let initial =
                wire.attributes.get("\\init").and_then(rtlil::constant).unwrap_or_default();
            let initial = self.signal(&initial);
            self.netlist.initial.extend(bits.iter().copied().zip(initial));
            let direction = match wire.port.filter(|_| self.scope.is_empty()) {
                Some(("output", _)) => Direction::Output,
                Some(_) => Direction::Input,
                None => Direction::Internal,
            };
            let name = format!("{}{}", self.scope, &wire.name[1..]);
            self.netlist.wires.push(Wire { name, bits, signed: wire.signed, direction });
        }
    }

    fn memory(&mut self, memory: &rtlil::Wire<'a>) -> Result<(), Fault> {
        let (name, line) =
            (format!("{}{}", self.scope, &memory.name[1..]), memory.attributes.line());
        let lowest = u64::try_from(memory.offset).map_err(|_| {
            Fault(line, format!("`{name}` has negative addresses, which are not supported"))
        })?;
        self.memories.insert(memory.name, self.netlist.memories.len());
        let (width, size, shown) = (memory.width, memory.size, is_named(memory.name));
        self.netlist.memories.push(Memory {
            name,
            shown,
            line,
            width,
            lowest,
            size,
            ..Memory::default()
        });
        Ok(())
    }

    /// Connects the ports of an instance of `inner`, and gives its nets.
    fn plug(&mut self, cell: &Cell<'_>, inner: &Module<'_>) -> Result<Signal, Fault> {
        let line = cell.attributes.line();
        if inner.attributes.get("\\blackbox").is_some() {
            return Err(Fault(
                line,
                format!("`{}` is an instance of a black box", &cell.name[1..]),
            ));
        }
        let mut nets = self.netlist.fresh(inner.nets());
        for (name, signal) in &cell.ports {
            let port =
                inner.wire_named.get(&*format!("\\{name}")).map(|&index| &inner.wires[index]);
            let port = port.ok_or_else(|| Fault(line, format!("there is no port `{name}`")))?;
            let (inside, outside) =
                (&mut nets[port.first_net..][..port.width], self.signal(signal));
            match port.port {
                Some(("input", _)) => self.netlist.connect(inside, &outside, line),
                Some(("output", _)) => self.netlist.connect(&outside, inside, line),
                _ => inside.iter_mut().zip(outside).for_each(|(inside, outside)| *inside = outside),
            }
        }
        Ok(nets)
    }

    fn cell(&mut self, cell: &Cell<'_>) -> Result<(), Fault> {
        let line = cell.attributes.line();
        let signed = ["A_SIGNED", "B_SIGNED"]
            .map(|name| cell.parameters.get(name).is_some_and(|it| it.ends_with('1')));
        if cell.kind == "$or" && cell.port("A").iter().all(|&it| it == rtlil::Bit::Known(false)) {
            self.indices.extend(cell.port("Y").first());
            self.widen(cell, signed == [true; 2]);
            return Ok(());
        }
        let of_index = cell.port("A").first().is_some_and(|it| self.indices.contains(it));
        if of_index && matches!(cell.kind, "$add" | "$sub" | "$pos") {
            self.indices.extend(cell.port("Y").first());
        }
        let has_unknown = ["A", "B"].iter().any(|it| cell.port(it).contains(&rtlil::Bit::Unknown));
        let mut port = |name: &str| self.signal(cell.port(name));
        let (operation, inputs, output) = match cell.kind {
            "$assert" | "$assume" | "$cover" | "$live" | "$fair" | "$check" => {
                return self.check(cell);
            }
            "$print" => return Ok(()),
            "$meminit_v2" => {
                let (address, data, enable) = (port("ADDR"), port("DATA"), port("EN"));
                let memory = self.memory_of(cell)?;
                self.netlist.memories[memory].presets.push(Write {
                    clock: Clock::Step,
                    address,
                    data,
                    enable,
                    line,
                });
                return Ok(());
            }
            "$memrd" => {
                let (address, data) = (port("ADDR"), port("DATA"));
                (Operation::Read(self.memory_of(cell)?), vec![address], data)
            }
            "$mux" => (Operation::Select, vec![port("A"), port("S"), port("B")], port("Y")),
            "$anyseq" => (Operation::Input, vec![], port("Y")),
            "$anyconst" => (Operation::Constant, vec![], port("Y")),
            "$initstate" => (Operation::First, vec![], port("Y")),
            "$eqx" | "$nex" if has_unknown => (Operation::IsUnknown, vec![], port("Y")),
            kind if cell.parameters.contains_key("Y_WIDTH") => {
                (Operation::Operator(kind.into(), signed), vec![port("A"), port("B")], port("Y"))
            }
            kind => {
                return Err(Fault(
                    line,
                    format!("`{}` is not supported", kind.trim_start_matches('\\')),
                ));
            }
        };
        self.netlist.add(operation, inputs, output, line);
        Ok(())
    }

    /// Makes plain wires of `0|b`, the form of each index, so that its high zeros are seen.
    fn widen(&mut self, cell: &Cell<'_>, signed: bool) {
        let (mut value, output) = (self.signal(cell.port("B")), self.signal(cell.port("Y")));
        let fill = value.last().filter(|_| signed).copied();
        value.resize(output.len(), fill.unwrap_or(Bit::Known(false)));
        self.netlist.connect(&output, &value, cell.attributes.line());
        for (local, bit) in cell.port("Y").iter().zip(value) {
            if let rtlil::Bit::Net(net) = *local {
                self.nets[net] = bit;
            }
        }
    }

    fn memory_of(&self, cell: &Cell<'_>) -> Result<usize, Fault> {
        let name =
            cell.parameters.get("MEMID").map(|it| it.trim_matches('"').replace("\\\\", "\\"));
        let found = name.and_then(|name| self.memories.get(&*name).copied());
        found.ok_or_else(|| Fault(cell.attributes.line(), "this memory is not declared".into()))
    }
}

/// Whether the user gave this name.
pub(super) fn is_named(name: &str) -> bool {
    name.starts_with('\\') && !name.contains("$func$") && !name.contains("tenon$")
}
