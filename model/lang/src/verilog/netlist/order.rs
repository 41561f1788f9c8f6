//! What depends on what: the order of evaluation, and the circuits that have none.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::{Bit, Cell, Direction, Driver, Fault, Netlist, Operation, Signal};

pub(super) const DERIVED_CLOCK: &str = "is a clock that logic makes from a register or a latch, which is not supported; use a clock enable";

/// The cells and the nets that some bits depend on.
pub(super) struct Cone {
    /// In ascending order.
    pub cells: Vec<usize>,
    /// None of them is an alias.
    pub nets: FxHashSet<Bit>,
}

impl Netlist {
    /// What `roots` depend on within a step or, if `ever`, through registers and memories too.
    pub(super) fn cone(&self, mut roots: Signal, ever: bool) -> Cone {
        let (mut cells, mut nets, mut memories) =
            <(FxHashSet<_>, FxHashSet<_>, FxHashSet<_>)>::default();
        while let Some(bit) = roots.pop().map(|bit| self.source(bit)) {
            let (true, Some(Driver::Cell(index))) = (nets.insert(bit), self.driver(bit)) else {
                continue;
            };
            if !cells.insert(index) {
                continue;
            }
            let cell = &self.cells[index];
            match &cell.operation {
                Operation::Register(register) if ever => {
                    roots.extend(
                        cell.inputs.iter().chain([&register.next, &register.visible]).flatten(),
                    );
                    roots.extend(register.visible.iter().filter_map(|bit| self.initial.get(bit)));
                }
                Operation::Read(memory) if ever => {
                    roots.extend(&cell.inputs[0]);
                    if memories.insert(memory) {
                        roots.extend(self.written_by(*memory));
                    }
                }
                // A clock is no operand.
                Operation::Register(_) => roots.extend(cell.inputs.iter().skip(1).flatten()),
                Operation::Read(_) => roots.extend(&cell.inputs[0]),
                _ => roots.extend(cell.inputs.iter().flatten()),
            }
        }
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_unstable();
        Cone { cells, nets }
    }

    fn written_by(&self, memory: usize) -> impl Iterator<Item = Bit> {
        self.memories[memory]
            .writes
            .iter()
            .flat_map(|it| [it.operands(), it.clock.signal()].concat())
    }

    /// Refuses a net with several drivers, if a check or an output depends on it. Loop counters
    /// that processes share are such nets, and do no harm.
    pub(super) fn refuse_conflicts(&self) -> Result<(), Fault> {
        let ports = self.wires.iter().filter(|it| it.direction != Direction::Internal);
        let roots =
            ports.flat_map(|it| it.bits.clone()).chain(self.checks.iter().flat_map(|it| it.bits()));
        let conflict = |bit| match (bit, self.driver(bit)?) {
            (Bit::Net(net), Driver::Conflict(line)) => Some((line, net)),
            _ => None,
        };
        let Some((line, net)) =
            self.cone(roots.collect(), true).nets.into_iter().filter_map(conflict).min()
        else {
            return Ok(());
        };
        Err(Fault(line, format!("`{}` is driven from several places", self.name_of(Bit::Net(net)))))
    }

    /// Fills in `order`. A loop among words, as in a carry chain, may be none among their bits.
    pub(super) fn sort(&mut self) -> Result<(), Fault> {
        loop {
            let groups = self.groups();
            let Some(first) = groups.iter().find(|it| self.is_loop(it)).cloned() else {
                self.order = groups.into_iter().flatten().collect();
                // Cells that read nothing keep the order in which they were declared.
                self.order.sort_by_key(|&it| {
                    if self.cells[it].inputs.is_empty() { it } else { usize::MAX }
                });
                return Ok(());
            };
            let looping = groups.iter().filter(|it| self.is_loop(it)).flatten().copied();
            let wide: Vec<_> = looping.filter(|&index| is_splittable(&self.cells[index])).collect();
            if wide.is_empty() {
                let cells = || first.iter().map(|&index| &self.cells[index]);
                let bits: FxHashSet<_> = cells().flat_map(|cell| cell.output.clone()).collect();
                let wire = self
                    .wires
                    .iter()
                    .find(|it| it.bits.iter().any(|&bit| bits.contains(&self.source(bit))));
                let name = wire.map_or("a signal".into(), |it| format!("`{}`", it.name));
                let line = cells().map(|cell| cell.line).max().unwrap_or(0);
                let cause =
                    match cells().any(|cell| matches!(cell.operation, Operation::Register(_))) {
                        true => DERIVED_CLOCK,
                        false => "depends on itself with no register between",
                    };
                return Err(Fault(line, format!("{name} {cause}")));
            }
            wide.into_iter().for_each(|index| self.split(index));
        }
    }

    /// The cells in use, as strongly connected groups, each after those that it reads.
    fn groups(&self) -> Vec<Vec<usize>> {
        let named = self.wires.iter().flat_map(|it| it.bits.clone());
        let written = (0..self.memories.len()).flat_map(|memory| self.written_by(memory));
        let roots = named.chain(written).chain(self.checks.iter().flat_map(|it| it.bits()));
        let cells = self.cone(roots.collect(), true).cells;
        let mut graph = DiGraph::<(), ()>::new();
        cells.iter().for_each(|_| _ = graph.add_node(()));
        for (node, &index) in cells.iter().enumerate() {
            for read in self.read_by(index).iter().filter_map(|it| cells.binary_search(it).ok()) {
                graph.add_edge(NodeIndex::new(node), NodeIndex::new(read), ());
            }
        }
        let restate = |group: Vec<NodeIndex>| group.iter().map(|it| cells[it.index()]).collect();
        kosaraju_scc(&graph).into_iter().map(restate).collect()
    }

    fn read_by(&self, index: usize) -> Vec<usize> {
        let cell = |&bit: &Bit| match self.driver(self.source(bit))? {
            Driver::Cell(index) => Some(index),
            _ => None,
        };
        let mut cells: Vec<_> =
            self.cells[index].inputs.iter().flatten().filter_map(cell).collect();
        cells.dedup();
        cells
    }

    fn is_loop(&self, group: &[usize]) -> bool {
        group.len() > 1 || self.read_by(group[0]).contains(&group[0])
    }

    /// Replaces a cell by one for each bit.
    fn split(&mut self, index: usize) {
        let Cell { operation, inputs, output, line } = self.cells[index].clone();
        for (place, &bit) in output.iter().enumerate() {
            let operand = |(position, signal): (usize, &Signal)| match &operation {
                Operation::Select if position % 2 == 1 => signal.clone(),
                Operation::Operator(_, signed) if place >= signal.len() => {
                    vec![
                        signal
                            .last()
                            .filter(|_| signed[position])
                            .copied()
                            .unwrap_or(Bit::Known(false)),
                    ]
                }
                _ => vec![signal[place]],
            };
            if let (Bit::Net(net), true) = (bit, self.driver(bit) == Some(Driver::Cell(index))) {
                self.drivers[net] = Driver::None;
                self.add(
                    operation.clone(),
                    inputs.iter().enumerate().map(operand).collect(),
                    vec![bit],
                    line,
                );
            }
        }
    }
}

fn is_splittable(cell: &Cell) -> bool {
    let is_bitwise = match &cell.operation {
        Operation::Operator(name, _) => {
            matches!(&**name, "$not" | "$pos" | "$and" | "$or" | "$xor" | "$xnor")
        }
        operation => matches!(operation, Operation::Select),
    };
    is_bitwise && cell.output.len() > 1
}
