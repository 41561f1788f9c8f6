//! Turns the `if` and `case` statements of a process into multiplexers.
//!
//! Yosys's own pass fills the branches that do not use a temporary with `x`, which could not be
//! told from the user's `x`; each would become a free input of the model.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::flatten::Instance;
use super::{Bit, Operation, Signal};
use crate::verilog::deeper;
use crate::verilog::rtlil::{self, Case};

/// What a branch has set, by net of the module. Nothing means that the value does not matter.
pub(super) type Values = BTreeMap<usize, Option<Bit>>;

/// Walks the branches of one process.
pub(super) struct Walk<'i, 'a> {
    instance: &'i mut Instance<'a>,
    line: u32,
    /// What each enclosing branch has set so far, outermost first.
    outer: Vec<Values>,
    /// The wires that hold indices of arrays, by their first nets.
    indices: FxHashSet<usize>,
}

impl<'i, 'a> Walk<'i, 'a> {
    /// The values that `root` gives to its temporaries.
    pub fn run(instance: &'i mut Instance<'a>, root: &Case, line: u32) -> Values {
        Self { instance, line, outer: vec![], indices: FxHashSet::default() }.case(root)
    }

    fn case(&mut self, case: &Case) -> Values {
        let mut values = Values::new();
        let is_off =
            |source: &rtlil::Signal| source.iter().all(|&it| it == rtlil::Bit::Known(false));
        let disabled: FxHashSet<_> = (case.assignments.iter())
            .filter_map(|(target, source)| {
                self.helper(target).filter(|it| it.1 == "EN" && is_off(source))
            })
            .map(|it| it.0)
            .collect();
        for (target, source) in &case.assignments {
            let helper = self.helper(target);
            let unused = helper.is_some_and(|it| disabled.contains(it.0))
                && source.iter().all(|&it| it == rtlil::Bit::Unknown);
            if let (Some((_, "ADDR")), Some(&rtlil::Bit::Net(net))) = (helper, source.first()) {
                self.indices.insert(net);
            }
            for (target, source) in target.iter().zip(self.instance.signal(source)) {
                if let rtlil::Bit::Net(net) = *target {
                    values.insert(net, Some(source).filter(|_| !unused));
                }
            }
        }
        for (subject, cases) in &case.switches {
            self.outer.push(values);
            let merged = deeper(|| self.switch(subject, cases));
            values = self.outer.pop().unwrap_or_default();
            values.extend(merged);
        }
        values
    }

    /// For a temporary that Yosys made for an assertion or an access to a memory, such as
    /// `$1$memwr$m$7_EN[7:0]$9`: what it belongs to, and which part of that it is.
    fn helper(&self, target: &[rtlil::Bit]) -> Option<(&'a str, &'a str)> {
        let name = self.instance.module.wire_at(target)?.name.strip_prefix('$')?;
        let name = name.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix('$')?;
        name.rsplit_once('[')?.0.rsplit_once('_')
    }

    /// Where Yosys makes registers of an array, it cuts each index to the width of an address, so
    /// that one out of range would hit some other word. These are the bits that it dropped.
    fn dropped_bits(&self, subject: &[rtlil::Bit]) -> rtlil::Signal {
        let Some(&rtlil::Bit::Net(net)) = subject.first() else { return vec![] };
        let wire = self.instance.module.wire_of(net);
        let is_index =
            self.indices.contains(&net) && wire.first_net == net && wire.is_operator_result();
        (net + subject.len()..net + wire.width).filter(|_| is_index).map(rtlil::Bit::Net).collect()
    }

    fn switch(&mut self, subject: &[rtlil::Bit], cases: &[Case]) -> Values {
        let subject = [subject, &self.dropped_bits(subject)].concat();
        let subject = self.instance.signal(&subject);
        let unknown = subject.iter().filter(|it| matches!(it, Bit::Net(_))).count();
        let mut unseen = 1_usize.checked_shl(unknown as u32).unwrap_or(usize::MAX);
        let (mut branches, mut default, mut seen) = (vec![], Values::new(), FxHashSet::default());
        for case in cases {
            let mut matches = vec![];
            for pattern in &case.patterns {
                let Some(pairs) = self.open_pairs(&subject, pattern) else { continue };
                let wanted: Signal = pairs.iter().map(|it| it.1).collect();
                let is_value = pattern.iter().all(|it| matches!(it, rtlil::Bit::Known(_)));
                unseen -= usize::from(is_value && seen.insert(wanted));
                matches.push(pairs);
            }
            if case.patterns.is_empty() || unseen == 0 || matches.iter().any(Vec::is_empty) {
                default = self.case(case);
                break;
            }
            if !matches.is_empty() {
                branches.push((self.condition(matches), self.case(case)));
            }
        }
        self.merge(&branches, &default)
    }

    /// The pairs of bits that must be equal for a match, unless constants rule it out.
    fn open_pairs(&mut self, subject: &[Bit], pattern: &[rtlil::Bit]) -> Option<Vec<(Bit, Bit)>> {
        let mut pairs = vec![];
        for (index, &bit) in subject.iter().enumerate() {
            let wanted = pattern.get(index).copied().unwrap_or(rtlil::Bit::Known(false));
            match (bit, wanted) {
                (_, rtlil::Bit::Any) => {}
                (_, rtlil::Bit::Unknown) => return None,
                (Bit::Known(level), rtlil::Bit::Known(wanted)) => (level == wanted).then_some(())?,
                _ => pairs.push((bit, self.instance.signal(&[wanted])[0])),
            }
        }
        Some(pairs)
    }

    fn condition(&mut self, matches: Vec<Vec<(Bit, Bit)>>) -> Bit {
        let netlist = &mut *self.instance.netlist;
        let equal = |pairs: Vec<(Bit, Bit)>| match pairs[..] {
            [(bit, Bit::Known(true))] => bit,
            _ => netlist.test(
                "$eq",
                <[Signal; 2]>::from(pairs.into_iter().unzip::<_, _, Signal, Signal>()).into(),
                self.line,
            ),
        };
        match matches.into_iter().map(equal).collect::<Signal>() {
            tests if tests.len() == 1 => tests[0],
            tests => netlist.test("$reduce_or", vec![tests, vec![]], self.line),
        }
    }

    fn merge(&mut self, branches: &[(Bit, Values)], default: &Values) -> Values {
        let all = || branches.iter().map(|it| &it.1).chain([default]);
        let nets: FxHashSet<_> = all().flat_map(Values::keys).copied().collect();
        let mut nets: Vec<_> = nets.into_iter().collect();
        nets.sort_unstable();
        let column = |&net: &usize| {
            let before = self.outer.iter().rev().find_map(|it| it.get(&net)).copied().flatten();
            (
                net,
                all().map(|values| values.get(&net).copied().unwrap_or(before)).collect::<Vec<_>>(),
            )
        };
        let columns: Vec<_> = nets.iter().map(column).collect();
        let module = self.instance.module;
        let alike = |(a, of_a): &(usize, Vec<Option<Bit>>),
                     (b, of_b): &(usize, Vec<Option<Bit>>)| {
            module.wire_of(*b).first_net <= *a
                && of_a.iter().map(Option::is_some).eq(of_b.iter().map(Option::is_some))
        };
        let mut merged = Values::new();
        for word in columns.chunk_by(alike) {
            let value =
                |index: usize| word.iter().map(|it| it.1[index]).collect::<Option<Signal>>();
            let conditions = branches.iter().map(|it| it.0).chain([Bit::Known(true)]);
            let arms =
                conditions.enumerate().filter_map(|(index, test)| Some((test, value(index)?)));
            let result = self.select(arms.collect());
            merged.extend(
                word.iter().enumerate().map(|(index, it)| (it.0, result.get(index).copied())),
            );
        }
        merged
    }

    /// The value of the first arm whose condition holds, or else of the last.
    fn select(&mut self, mut arms: Vec<(Bit, Signal)>) -> Signal {
        let (_, default) = arms.pop().unwrap_or((Bit::Known(true), vec![]));
        while arms.pop_if(|last| last.1 == default).is_some() {}
        if arms.is_empty() {
            return default;
        }
        let width = default.len();
        let arms = arms.into_iter().flat_map(|(test, value)| [vec![test], value]);
        let inputs = [default].into_iter().chain(arms).collect();
        self.instance.netlist.compute(Operation::Select, inputs, width, self.line)
    }
}
