//! What a process stores: registers, latches, initial values and writes to memories.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flatten::Instance;
use super::switches::Walk;
use super::{Bit, Clock, Driver, Fault, Operation, Register, Role, Signal, Write};
use crate::verilog::rtlil::{self, Case, Process, Sync};

/// An asynchronous reset: when it is active, and what it gives to bits of registers.
pub(super) type Reset = (Bit, FxHashMap<Bit, Bit>);

impl Instance<'_> {
    pub(super) fn process(&mut self, process: &Process<'_>) -> Result<(), Fault> {
        let (line, first_cell) = (process.line, self.netlist.cells.len());
        if self.misplaces_bits(&process.root) {
            let message = "a vector whose lowest bit is not 0 is written at a varying index; \
                           give all of it a value first";
            return Err(Fault(line, message.into()));
        }
        let mut temporaries = FxHashSet::default();
        for (net, value) in Walk::run(self, &process.root, line) {
            self.netlist.connect(&[self.nets[net]], value.as_slice(), line);
            temporaries.insert(self.nets[net]);
        }
        let (mut resets, mut clocked) = (vec![], vec![]);
        for sync in &process.syncs {
            let signal = self.signal(&sync.signal);
            match (sync.kind, &signal[..]) {
                ("init", _) => {
                    let values = self.updates(sync);
                    self.netlist.initial.extend(values);
                }
                ("always", _) if self.is_probe(sync) => {
                    return Err(Fault(
                        line,
                        "Yosys did not keep the clock of this assertion".into(),
                    ));
                }
                ("always", _) if sync.writes.is_empty() => {
                    for (target, value) in &sync.updates {
                        let (target, value) = (self.signal(target), self.signal(value));
                        self.combinational(&target, &value, &temporaries, first_cell, line);
                    }
                }
                ("high", &[bit]) => resets.push((bit, self.updates(sync))),
                ("low", &[bit]) => {
                    let active = self.netlist.test("$not", vec![vec![bit], vec![]], line);
                    resets.push((active, self.updates(sync)));
                }
                ("posedge" | "negedge", &[bit]) => {
                    clocked.push((Clock::Edge(bit, sync.kind == "posedge"), sync))
                }
                ("global", _) => clocked.push((Clock::Global, sync)),
                _ => {
                    return Err(Fault(line, "a memory can be written only on a clock edge".into()));
                }
            }
        }
        match clocked[..] {
            [] if resets.is_empty() => Ok(()),
            [(clock, sync)] => self.clocked(clock, sync, &resets, line),
            _ => Err(Fault(line, "a process needs one clock edge; each other edge must be a reset that its outermost `if` tests".into())),
        }
    }

    /// Where a write at a varying index may leave a latch, Yosys makes a case for each bit. The
    /// cases are right only if the bits are numbered from zero.
    fn misplaces_bits(&self, root: &Case) -> bool {
        let mut pending = vec![root];
        while let Some(case) = pending.pop() {
            for (subject, cases) in &case.switches {
                let lowest = cases.first().and_then(|it| it.patterns.first());
                if subject.first().is_some_and(|it| self.indices.contains(it))
                    && lowest.is_some_and(|it| it.contains(&rtlil::Bit::Known(true)))
                {
                    return true;
                }
                pending.extend(cases);
            }
        }
        false
    }

    fn is_probe(&self, sync: &Sync<'_>) -> bool {
        sync.updates.iter().filter_map(|it| self.module.wire_at(&it.0)).any(|it| it.is_probe())
    }

    fn updates(&mut self, sync: &Sync<'_>) -> FxHashMap<Bit, Bit> {
        let pairs =
            sync.updates.iter().map(|(target, value)| (self.signal(target), self.signal(value)));
        pairs.flat_map(|(target, value)| target.into_iter().zip(value)).collect()
    }

    /// Drives `target`. Bits that some path leaves as they were get a latch.
    fn combinational(
        &mut self,
        target: &[Bit],
        value: &[Bit],
        temporaries: &FxHashSet<Bit>,
        first_cell: usize,
        line: u32,
    ) {
        let (netlist, mut latched) = (&mut *self.netlist, (vec![], vec![]));
        let held = netlist.fresh(target.len());
        for ((&bit, &value), held) in target.iter().zip(value).zip(held) {
            let (mut pending, mut seen, mut holds) = (vec![value], FxHashSet::default(), false);
            let mut visit = |from: &mut Bit, pending: &mut Signal| {
                if *from == bit {
                    (*from, holds) = (held, true);
                } else if seen.insert(*from) {
                    pending.push(*from);
                }
            };
            while let Some(next) = pending.pop() {
                let Bit::Net(net) = next else { continue };
                match &mut netlist.drivers[net] {
                    Driver::Alias(from) if temporaries.contains(&next) => visit(from, &mut pending),
                    Driver::Cell(index) if *index >= first_cell => {
                        let cell = &mut netlist.cells[*index];
                        if let (Operation::Select, Bit::Net(first)) =
                            (&cell.operation, cell.output[0])
                        {
                            cell.inputs
                                .iter_mut()
                                .step_by(2)
                                .for_each(|arm| visit(&mut arm[net - first], &mut pending));
                        }
                    }
                    _ => {}
                }
            }
            latched.extend(holds.then_some((held, bit)));
        }
        netlist.connect(target, value, line);
        let (held, visible): (Signal, Signal) = latched;
        if !held.is_empty() {
            netlist.asynchronous.get_or_insert(line);
            let register =
                Register { clock: Clock::Step, next: visible.clone(), visible, role: Role::Plain };
            netlist.add(Operation::Register(register), vec![], held, line);
        }
    }

    fn clocked(
        &mut self,
        mut clock: Clock,
        sync: &Sync<'_>,
        resets: &[Reset],
        line: u32,
    ) -> Result<(), Fault> {
        let is_probe = self.is_probe(sync);
        if is_probe && sync.signal == [rtlil::Bit::Unknown] {
            clock = Clock::Step;
        }
        for (target, next) in &sync.updates {
            let Some(wire) =
                self.module.wire_at(target).filter(|it| it.attributes.get("\\nosync").is_none())
            else {
                continue;
            };
            let (visible, next) = (self.signal(target), self.signal(next));
            if wire.is_probe() {
                self.probe(wire.name, &visible, &next, line)?;
            }
            let role = match wire.is_probe() || wire.name.starts_with("$formal$") {
                true => Role::Sample,
                false if is_probe => Role::Past,
                false => Role::Plain,
            };
            self.register(Register { clock, next, visible, role }, resets, line)?;
        }
        for (memory, signals) in &sync.writes {
            let [address, data, mut enable] = signals.each_ref().map(|it| self.signal(it));
            for (active, _) in resets {
                let off = vec![Bit::Known(false); data.len()];
                enable = self.netlist.compute(
                    Operation::Select,
                    vec![enable, vec![*active], off],
                    data.len(),
                    line,
                );
            }
            let memory = *self
                .memories
                .get(memory)
                .ok_or_else(|| Fault(line, "this memory is not declared".into()))?;
            self.netlist.memories[memory].writes.push(Write { clock, address, data, enable, line });
        }
        Ok(())
    }

    pub(super) fn register(
        &mut self,
        mut register: Register,
        resets: &[Reset],
        line: u32,
    ) -> Result<(), Fault> {
        let (netlist, visible) = (&mut *self.netlist, register.visible.clone());
        let mut stored = visible.clone();
        if !resets.is_empty() {
            let value = |(_, values): &Reset| {
                visible.iter().map(|bit| *values.get(bit).unwrap_or(bit)).collect::<Signal>()
            };
            let is_undriven =
                |bit: Bit| netlist.driver(bit) == Some(Driver::None) && !visible.contains(&bit);
            let agree =
                |(a, b): (Bit, Bit)| a == b || (register.role == Role::Sample && is_undriven(a));
            // Yosys does not say which of two resets wins.
            if !resets
                .iter()
                .all(|reset| value(reset).into_iter().zip(value(&resets[0])).all(agree))
            {
                let name = netlist.name_of(visible[0]);
                return Err(Fault(
                    line,
                    format!(
                        "`{name}` has asynchronous resets to different values, which is not supported"
                    ),
                ));
            }
            let (value, width) = (value(&resets[0]), visible.len());
            let active = vec![netlist.test(
                "$reduce_or",
                vec![resets.iter().map(|it| it.0).collect(), vec![]],
                line,
            )];
            let inputs = vec![register.next, active.clone(), value.clone()];
            register.next = netlist.compute(Operation::Select, inputs, width, line);
            if register.role != Role::Sample {
                stored = netlist.fresh(width);
                let kept = |index: usize| {
                    if value[index] == visible[index] { stored[index] } else { value[index] }
                };
                let inputs = vec![stored.clone(), active, (0..width).map(kept).collect()];
                netlist.add(Operation::Select, inputs, visible, line);
            }
            netlist.asynchronous.get_or_insert(line);
        }
        let mut inputs = vec![register.clock.signal()];
        inputs.extend((register.role == Role::Sample).then(|| register.next.clone()));
        netlist.add(Operation::Register(register), inputs, stored, line);
        Ok(())
    }
}
