//! What one step of the model is, by the clocks that the design uses.

use super::order::DERIVED_CLOCK;
use super::{Bit, Cell, Clock, Fault, Netlist, Operation, Role, Signal, Wire, Write};

/// The meaning of a step.
#[derive(Clone, Debug)]
pub enum Timing {
    /// One cycle of the only clock, if there is one.
    Cycles(Option<Bit>),
    /// One instant, in which any of these edges may come. A register takes what its input was in
    /// the instant before its edge.
    Instants(Vec<(Bit, bool)>),
}

impl Clock {
    pub(super) fn signal(self) -> Signal {
        match self {
            Self::Edge(bit, _) => vec![bit],
            Self::Global | Self::Step => vec![],
        }
    }
}

impl Write {
    pub(super) fn operands(&self) -> Signal {
        [&self.address[..], &self.data, &self.enable].concat()
    }
}

impl Netlist {
    /// The timing that is true to the design. Clocks that race with data are refused.
    pub fn timing(&self) -> Result<Timing, Fault> {
        let stores = self.stores();
        let mut edges: Vec<(Bit, bool)> = vec![];
        for &(clock, _, line) in &stores {
            let Clock::Edge(bit, level) = clock else { continue };
            if !edges.contains(&(bit, level)) {
                edges.push((bit, level));
                self.refuse_races(bit, &stores, line)?;
            }
        }
        let &[(clock, _)] = &edges[..] else {
            return Ok(if edges.is_empty() {
                Timing::Cycles(None)
            } else {
                Timing::Instants(edges)
            });
        };
        let is_free = matches!(clock, Bit::Net(_))
            && self.cell_of(clock).is_none_or(|it| matches!(it.operation, Operation::Input));
        let stored = stores.iter().flat_map(|it| it.1.clone());
        let read = stored.chain(self.checks.iter().flat_map(|it| it.bits())).collect();
        let is_data = self.cone(read, false).nets.contains(&clock);
        Ok(match is_free && !is_data && stores.iter().all(|it| it.0 != Clock::Global) {
            true => Timing::Cycles(Some(clock)),
            false => Timing::Instants(edges),
        })
    }

    /// Whether `wire` is the clock whose cycle a step is.
    pub fn is_clock(&self, wire: &Wire, timing: &Timing) -> bool {
        matches!((&wire.bits[..], timing), (&[bit], &Timing::Cycles(Some(clock))) if self.source(bit) == clock)
    }

    /// Each register and write, with its clock, what it reads, and its line.
    fn stores(&self) -> Vec<(Clock, Signal, u32)> {
        let traced = |clock| match clock {
            Clock::Edge(bit, level) => Clock::Edge(self.source(bit), level),
            other => other,
        };
        let registers =
            self.order.iter().map(|&it| &self.cells[it]).filter_map(|cell| match &cell.operation {
                Operation::Register(register) => {
                    Some((traced(register.clock), register.next.clone(), cell.line))
                }
                _ => None,
            });
        let writes = self.memories.iter().flat_map(|it| &it.writes);
        registers.chain(writes.map(|it| (traced(it.clock), it.operands(), it.line))).collect()
    }

    fn refuse_races(
        &self,
        clock: Bit,
        stores: &[(Clock, Signal, u32)],
        line: u32,
    ) -> Result<(), Fault> {
        let refuse = |cause: &str| Err(Fault(line, format!("`{}` {cause}", self.name_of(clock))));
        let own = stores.iter().filter(|it| it.0.signal() == [clock]).flat_map(|it| it.1.clone());
        let data = self.cone(own.collect(), false);
        if matches!(clock, Bit::Net(_)) && data.nets.contains(&clock) {
            return refuse(
                "is a clock that is read as data on its own edge, which is not supported",
            );
        }
        if self.cone(vec![clock], false).cells.iter().all(|&it| self.clocks_of(it).is_empty()) {
            return Ok(());
        }
        // Logic after a register may glitch. The register itself changes once, but later than
        // others do, so only what its own edges store is sure to hold still until then.
        let is_register = |cell: &Cell| match &cell.operation {
            Operation::Register(register) => matches!(register.clock, Clock::Edge(..)),
            _ => false,
        };
        if !self.cell_of(clock).is_some_and(is_register) {
            return refuse(DERIVED_CLOCK);
        }
        let is_foreign =
            |it: &Clock| !matches!(*it, Clock::Edge(bit, _) if self.source(bit) == clock);
        match data.cells.iter().find(|&&it| self.clocks_of(it).iter().any(is_foreign)) {
            None => Ok(()),
            Some(&index) => refuse(&format!(
                "is a clock that comes from a register, and races with `{}`; use a clock enable",
                match &self.cells[index].operation {
                    Operation::Register(register) => self.name_of(register.visible[0]),
                    Operation::Read(memory) => &self.memories[*memory].name,
                    _ => "its data",
                }
            )),
        }
    }

    /// The clocks that change the output of a register, a latch or a memory of the design.
    fn clocks_of(&self, cell: usize) -> Vec<Clock> {
        match &self.cells[cell].operation {
            Operation::Register(it) if it.clock != Clock::Global && it.role != Role::Sample => {
                vec![it.clock]
            }
            Operation::Read(it) => self.memories[*it].writes.iter().map(|it| it.clock).collect(),
            _ => vec![],
        }
    }
}
