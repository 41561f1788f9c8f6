//! The design's assertions, and what the model takes for granted, as clauses.

use rustc_hash::FxHashMap;
use tenon_core::program::{Clause, Kind, Sense, Standing};
use tenon_core::term::Term;

use super::Lowering;
use super::monitor::{Claim, Pace};
use crate::verilog::Unit;
use crate::verilog::netlist::{Check, Clock, Fault, Form, Operation, Timing};
use crate::verilog::source::{Stage, Verb};

impl Lowering<'_> {
    /// The clauses of `unit`. Assumptions are open, and those of fairness are recurring too.
    pub fn clauses(&mut self, unit: &Unit) -> Result<Vec<Clause>, Fault> {
        let (mut clauses, mut uses) = (vec![], FxHashMap::<String, usize>::default());
        let checking = if unit.reset.is_some() { self.started() } else { Term::TRUE };
        for check in &unit.netlist.checks {
            let mut clause = self.clause(unit, check, checking)?;
            let count = uses.entry(clause.name.clone()).and_modify(|it| *it += 1).or_insert(1);
            if *count > 1 {
                clause.name += &format!("#{count}");
            }
            clauses.push(clause);
        }
        let mut assume = |name: &str, text: String, line: u32, condition: Term, sense: Sense| {
            let clause =
                Clause::new(Kind::Assertion, name, text, unit.listing.position(line), condition);
            clauses.push(Clause { standing: Standing::Open, sense, ..clause });
        };
        if let Some((bit, level)) = unit.reset {
            let (high, level) = (self.signals.truth(bit), self.signals.terms.bool(level));
            let active = self.signals.terms.equal(high, level);
            let text =
                format!("the reset `{}` is active in the first cycle", unit.netlist.name_of(bit));
            assume("reset", text, 0, self.signals.terms.or(checking, active), Sense::Always);
        }
        match (self.timing, unit.netlist.asynchronous) {
            (Timing::Cycles(Some(_)), Some(line)) => {
                let text =
                    "asynchronous resets and latches see no pulse shorter than a clock cycle";
                assume("timing", text.into(), line, Term::TRUE, Sense::Always);
            }
            (Timing::Instants(edges), _) if self.has_liveness => {
                let is_input = |bit| {
                    unit.netlist
                        .cell_of(bit)
                        .is_some_and(|it| matches!(it.operation, Operation::Input))
                };
                for &(bit, level) in edges.iter().filter(|it| is_input(it.0)) {
                    let name = format!(
                        "{} {}",
                        if level { "posedge" } else { "negedge" },
                        unit.netlist.name_of(bit)
                    );
                    let comes = self.edge(Clock::Edge(bit, level)).unwrap_or(Term::TRUE);
                    assume(
                        &name,
                        format!("`{name}` comes again and again"),
                        0,
                        comes,
                        Sense::Recurring,
                    );
                }
            }
            _ => {}
        }
        Ok(clauses)
    }

    fn clause(&mut self, unit: &Unit, check: &Check, checking: Term) -> Result<Clause, Fault> {
        let statement = &unit.listing.statements[check.statement];
        let from = if statement.verb == Verb::Assume { Term::TRUE } else { checking };
        let Claim { holds, trigger, eventual } = match &check.form {
            Form::Immediate { enable, condition, eventual } => {
                let [enable, condition] = [enable, condition].map(|&bit| self.signals.truth(bit));
                let stages = match (statement.verb, eventual) {
                    (Verb::Cover, _) => &[Stage::If(0), Stage::Never][..],
                    (_, true) => &[Stage::Eventually(0)],
                    (_, false) => &[Stage::Then(0, 0)],
                };
                let active = self.signals.terms.and(enable, from);
                self.monitor(
                    stages,
                    &[condition],
                    Pace { tick: Term::TRUE, enabled: Term::TRUE },
                    active,
                )
            }
            Form::Probe { .. }
                if statement.lacks_clock && matches!(self.timing, Timing::Instants(_)) =>
            {
                let message =
                    "the design has more than one clock edge, so this property must name its clock";
                return Err(Fault(statement.lines.start, message.into()));
            }
            Form::Probe { seen, disable } => {
                let seen: Vec<_> = seen.iter().map(|&bit| self.signals.truth(bit)).collect();
                let disable = self.signals.truth(*disable);
                let pace = Pace { tick: seen[0], enabled: self.signals.terms.not(disable) };
                let mut active = self.signals.terms.and(pace.tick, from);
                if statement.once {
                    let begun =
                        self.pending(active, Term::FALSE, Pace { enabled: Term::TRUE, ..pace });
                    let begun = self.previous("begun", begun);
                    let is_first = self.signals.terms.not(begun);
                    active = self.signals.terms.and(active, is_first);
                }
                self.monitor(&statement.stages, &seen[2..], pace, active)
            }
        };
        self.has_liveness |= eventual;
        let (word, kind, standing, sense) = match statement.verb {
            Verb::Assert if eventual => {
                ("assert", Kind::Temporal, Standing::Checked, Sense::Recurring)
            }
            Verb::Assert => ("assert", Kind::Assertion, Standing::Checked, Sense::Always),
            Verb::Assume if eventual => {
                ("assume", Kind::Temporal, Standing::Open, Sense::Recurring)
            }
            Verb::Assume => ("assume", Kind::Assertion, Standing::Open, Sense::Always),
            Verb::Cover => ("cover", Kind::Temporal, Standing::Checked, Sense::Violable),
        };
        let label = check.label.clone().or_else(|| statement.label.clone());
        let name = check.scope.clone()
            + &label.unwrap_or_else(|| format!("{word}@{}", statement.at.short()));
        let clause = Clause::new(kind, name, statement.text.clone(), statement.at.clone(), holds);
        let trigger = if statement.verb == Verb::Assert { trigger } else { Term::TRUE };
        Ok(Clause { standing, sense, trigger, ..clause })
    }
}
