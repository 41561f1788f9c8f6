//! Finds the instances of assertions among cells and registers.

use super::flatten::{Instance, is_named};
use super::{Bit, Check, Clock, Fault, Form, Operation, Register, Role};
use crate::verilog::rtlil::{self, Cell};
use crate::verilog::source::{PROBE, SEEN};

impl Instance<'_> {
    /// Adds the check of an assertion that Yosys has read.
    pub(super) fn check(&mut self, cell: &Cell<'_>) -> Result<(), Fault> {
        let line = cell.attributes.last_line().unwrap_or(0);
        let operands = self.signal(&[cell.port("EN"), cell.port("A")].concat());
        let (Some(statement), &[enable, condition]) =
            (self.listing.statement_at(line), &operands[..])
        else {
            return Err(Fault(line, "this form of assertion is not supported".into()));
        };
        let [enable, condition] = self.triggered(cell, [enable, condition], line)?;
        let flavour = cell.parameters.get("FLAVOR").unwrap_or(&cell.kind).trim_matches(['"', '$']);
        let form =
            Form::Immediate { enable, condition, eventual: matches!(flavour, "live" | "fair") };
        let label = is_named(cell.name).then(|| cell.name[1..].to_owned());
        self.netlist.checks.push(Check { statement, scope: self.scope.clone(), label, form });
        Ok(())
    }

    /// The enable and the condition at the times when they count. Older versions of Yosys sample
    /// them in registers; newer ones leave that to the cell.
    fn triggered(
        &mut self,
        cell: &Cell<'_>,
        [enable, condition]: [Bit; 2],
        line: u32,
    ) -> Result<[Bit; 2], Fault> {
        let is_set = |name| {
            cell.parameters.get(name).and_then(|it| rtlil::constant(it)?.first().copied())
                == Some(rtlil::Bit::Known(true))
        };
        match self.signal(cell.port("TRG"))[..] {
            _ if !is_set("TRG_ENABLE") => Ok([enable, condition]),
            [] => {
                let first = self.netlist.compute(Operation::First, vec![], 1, line);
                Ok([self.netlist.test("$and", vec![vec![enable], first], line), condition])
            }
            [bit] => {
                let (clock, mut sampled) = (Clock::Edge(bit, is_set("TRG_POLARITY")), [enable, condition]);
 for bit in &mut sampled {
   let (next, visible) = (vec![*bit], self.netlist.fresh(1));
   *bit = visible[0];
   self.register(Register { clock, next, visible, role: Role::Sample }, &[], line)?;
 }
                Ok(sampled)
            }
            _ => Err(Fault(line, "with this version of Yosys, an assertion cannot be in a process with an asynchronous reset".into())),
        }
    }

    /// Adds the check of the probe whose register is `seen`.
    pub(super) fn probe(
        &mut self,
        name: &str,
        seen: &[Bit],
        next: &[Bit],
        line: u32,
    ) -> Result<(), Fault> {
        let found = name[1..].split_once(PROBE).and_then(|(scope, rest)| {
            let statement = self.listing.statement_at(line)?;
            (rest == format!("{statement}.{SEEN}")).then_some((scope, statement, *next.get(1)?))
        });
        let (scope, statement, disable) =
            found.ok_or_else(|| Fault(line, format!("names with `{PROBE}` are reserved")))?;
        let (scope, form) =
            (format!("{}{scope}", self.scope), Form::Probe { seen: seen.to_vec(), disable });
        self.netlist.checks.push(Check { statement, scope, label: None, form });
        Ok(())
    }
}
