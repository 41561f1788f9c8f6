//! Temporal contracts: from their texts to clauses with monitors.

pub mod callee;
pub mod calls;
mod promises;
pub mod protocol;
pub mod record;

use std::cell::RefCell;

use num_bigint::BigInt;
use tenon_core::program::{Clause, Kind, Named, Sense, Standing};
use tenon_core::source::Place;
use tenon_core::temporal::{Demand, Watch};
use tenon_core::term::{Term, Terms, Value};
use tenon_lang::temporal::{self, Registers, Slot, Template};

pub use self::promises::Promises;
use super::names::Names;
use super::output::{Output, Text};
use super::reader::{Locals, Reader, Sight};
use crate::document::{Property, Table};

const MAX_STEPS: u64 = 1 << 32;

/// The watches of a whole system.
#[derive(Default)]
pub struct Watches {
    pub all: Vec<Watch>,
    registers: RefCell<Registers>,
}

/// Who states some contracts, and how they stand.
#[derive(Clone, Copy)]
pub struct Author<'a> {
    pub owner: &'a str,
    /// Goes before the names of the clauses.
    pub prefix: &'a str,
    pub names: &'a Names,
    pub standing: Standing,
}

/// A contract, split into clauses.
#[derive(Clone, Default)]
pub struct Split {
    /// The positions of their watches.
    pub clauses: Vec<usize>,
    /// The position of the watch that its expressions are defined, unless they plainly are.
    pub defined: Option<usize>,
}

struct Past<'a>(&'a RefCell<Registers>);

impl Locals for Past<'_> {
    fn previous(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        Some(self.0.borrow_mut().previous(terms, term))
    }
}

impl Watches {
    /// Adds a watch for `clause`, which gets its sense and its condition from `demand`.
    pub fn add(&mut self, out: &mut Output, owner: &str, clause: Clause, demand: Demand) -> usize {
        let (sense, condition) = match demand {
            Demand::Safe(holds) => (Sense::Always, holds),
            Demand::Reach(wanted) => (Sense::Violable, wanted),
            Demand::Live { then, .. } => (Sense::Recurring, then),
        };
        let moves = self.registers.borrow().moves(out.terms(), demand.terms());
        let clause = out.program.add_clause(Clause { sense, condition, ..clause });
        self.all.push(Watch { clause, owner: owner.to_owned(), demand, moves });
        self.all.len() - 1
    }

    /// Adds a watch that the condition of `clause` always holds.
    pub fn always(&mut self, out: &mut Output, owner: &str, clause: Clause) -> usize {
        let demand = Demand::Safe(clause.condition);
        self.add(out, owner, clause, demand)
    }

    /// Lowers the contracts of the table at `place`.
    pub fn contracts(
        &mut self,
        out: &mut Output,
        author: Author<'_>,
        table: &Table<Property>,
        place: &Place,
    ) -> Table<Split> {
        let mut lower = |(name, it): (&String, &Property)| {
            out.check_name(name, &place.child(name));
            (
                name.clone(),
                self.contract(out, author, name, &it.holds, &place.child(name).child("holds")),
            )
        };
        table.iter().map(&mut lower).collect()
    }

    /// As [`Self::contracts`], for assumptions.
    pub fn assumptions(
        &mut self,
        out: &mut Output,
        author: Author<'_>,
        table: &Table<Property>,
        place: &Place,
    ) -> Table<Split> {
        let splits = self.contracts(out, author, table, place);
        for ((name, property), split) in table.iter().zip(splits.values()) {
            if split.clauses.iter().any(|&it| matches!(self.all[it].demand, Demand::Reach(_))) {
                out.error(
                    &place.child(name).child("holds"),
                    "`Reachable` is about some run, so it cannot be assumed",
                );
            }
            if !property.needs.is_empty() {
                out.error(
                    &place.child(name).child("needs"),
                    "only a guarantee can state what it needs",
                );
            }
        }
        splits
    }

    fn contract(
        &mut self,
        out: &mut Output,
        author: Author<'_>,
        name: &str,
        text: &str,
        place: &Place,
    ) -> Split {
        let templates =
            temporal::read(text).map_err(|fault| out.fault(place, fault)).unwrap_or_default();
        let (mut split, mut defined) = (Split::default(), Term::TRUE);
        for (at, template) in templates.iter().enumerate() {
            let mut parts = vec![];
            let Some(filled) =
                self.fill(out, author.names, template, (text, place), &mut parts, &mut defined)
            else {
                continue;
            };
            let written = template.try_map(|it| {
                Some(text[it.clone()].split_whitespace().collect::<Vec<_>>().join(" "))
            });
            let written = written.map(|it| it.to_string()).unwrap_or_default();
            let number = if templates.len() > 1 { format!("#{}", at + 1) } else { String::new() };
            let monitor = self.registers.get_mut().monitor(out.terms(), &filled);
            let has_both = monitor.safety.is_some() && monitor.liveness.is_some();
            for (demand, part) in [(monitor.safety, ":safety"), (monitor.liveness, ":liveness")] {
                let id =
                    format!("{}{name}{number}{}", author.prefix, if has_both { part } else { "" });
                let clause = Clause::new(
                    Kind::Temporal,
                    id,
                    &written,
                    place.within(template.condition.clone()),
                    Term::TRUE,
                );
                let clause = Clause { standing: author.standing, parts: parts.clone(), ..clause };
                split.clauses.extend(demand.map(|it| self.add(out, author.owner, clause, it)));
            }
        }
        if defined != Term::TRUE {
            let text =
                format!("`{name}` is defined: no divisor is zero and no index is out of range");
            let clause = Clause::new(
                Kind::Runtime,
                format!("defined:{}{name}", author.prefix),
                text,
                place.clone(),
                defined,
            );
            split.defined = Some(self.always(
                out,
                author.owner,
                Clause { standing: Standing::Essential, ..clause },
            ));
        }
        split
    }

    /// `template` with a term in each slot.
    fn fill(
        &self,
        out: &mut Output,
        names: &Names,
        template: &Template<Slot>,
        (text, place): (&str, &Place),
        parts: &mut Vec<Named>,
        defined: &mut Term,
    ) -> Option<Template<Term>> {
        template.try_map(|slot| {
            // Blanks keep the positions of its faults.
            let alone: Text = out.parse(&(" ".repeat(slot.start) + &text[slot.clone()]), place)?;
            let mut past = Past(&self.registers);
            if template.steps.as_ref() == Some(slot) {
                let mut reader = Reader::new(out, names, Sight::Constants, &mut past);
                let lowered = reader.integer(&alone);
                let steps = reader.constant(&alone, lowered)?;
                let number = out.terms().value(steps).and_then(Value::signed);
                if number.is_none_or(|it| it < BigInt::from(1) || it > BigInt::from(MAX_STEPS)) {
                    out.error(
                        &place.within(slot.clone()),
                        "`Within` takes from 1 to 4,294,967,296 steps",
                    );
                    return None;
                }
                return Some(steps);
            }
            let lowered = Reader::new(out, names, Sight::State, &mut past).condition(&alone)?;
            *defined = out.terms().and(*defined, lowered.defined);
            parts.extend(lowered.parts);
            Some(lowered.value)
        })
    }
}
