//! Copies each instance of a module into the netlist.

use rustc_hash::FxHashMap;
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
            let memories = FxHashMap::default();
            let mut instance =
                Instance { netlist: &mut netlist, listing, module, scope, nets, memories };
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
        self.sort()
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
        module.processes.iter().try_for_each(|process| self.process(process))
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
        let mut port = |name: &str| self.signal(cell.port(name));
        let signed = ["A_SIGNED", "B_SIGNED"]
            .map(|name| cell.parameters.get(name).is_some_and(|it| it.ends_with('1')));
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
