//! Memories: a variable for each word, or for a large one an array.

use std::rc::Rc;

use tenon_core::program::Data;
use tenon_core::term::{Element, INDEX_BITS, Op, Sort, Term, Var};

use super::Lowering;
use super::signals::sort;
use crate::verilog::netlist::{Bit, Contents, Fault, Memory, Write};

/// The most bits in a memory that has a variable for each word.
const MAX_EXPANDED_BITS: usize = 1 << 16;

/// The variables of a memory.
pub struct Storage {
    vars: Vec<Var>,
    /// What reads see in this step: each word, or one array.
    contents: Vec<Term>,
    /// If a step is an instant: what each write on an edge was about to do in the step before.
    sampled: Vec<Option<[Var; 3]>>,
}

/// A write, with the line of its process. Its mask is a Boolean if it covers the whole word.
#[derive(Clone, Copy)]
struct Access {
    address: Term,
    data: Term,
    mask: Term,
    line: u32,
}

fn is_array(memory: &Memory) -> bool {
    memory.size.saturating_mul(memory.width) > MAX_EXPANDED_BITS
}

impl Lowering<'_> {
    /// The word at `address`; any value, if there is none.
    pub fn read(&mut self, index: usize, address: &[Bit]) -> Result<Term, Fault> {
        let (memory, contents) =
            (&self.signals.netlist.memories[index], self.storage(index)?.contents.clone());
        let address = self.signals.word(address);
        let (place, is_inside) = self.locate(memory, address);
        let terms = &mut *self.signals.terms;
        let mut words = contents;
        if is_array(memory) {
            let place = terms.resize(place, INDEX_BITS, false);
            words = vec![terms.select(words[0], place)];
        }
        let mut level = 0;
        while words.len() > 1 {
            let is_odd = self.signals.bit_of(place, level);
            let pick =
                |pair: &[Term]| self.signals.terms.ite(is_odd, pair[pair.len() - 1], pair[0]);
            (words, level) = (words.chunks(2).map(pick).collect(), level + 1);
        }
        Ok(self.signals.or_arbitrary(is_inside, words[0]))
    }

    /// Moves a memory on, once all nets have values, and gives what traces show of it.
    pub fn close_memory(&mut self, index: usize) -> Result<Data, Fault> {
        let memory = &self.signals.netlist.memories[index];
        let Storage { vars, contents, sampled } = &*self.storage(index)?;
        let mut now = vec![];
        for (write, sampled) in memory.writes.iter().zip(sampled) {
            let (address, data) =
                (self.signals.word(&write.address), self.signals.value(&write.data));
            let is_whole = sampled.is_none() && self.signals.is_uniform(&write.enable);
            let mask = self.signals.value(&write.enable[..if is_whole { 1 } else { memory.width }]);
            match sampled {
                Some(vars) => {
                    self.state.moves.extend(vars.iter().copied().zip([address, data, mask]))
                }
                None => now.push(Access { address, data, mask, line: write.line }),
            }
        }
        let next = self.written(memory, contents.clone(), now);
        self.state.moves.extend(vars.iter().copied().zip(next));
        Ok(match is_array(memory) {
            true => Data::Scalar(contents[0]),
            false => {
                Data::Array(contents.iter().map(|&it| self.signals.shown(it, false)).collect())
            }
        })
    }

    /// The storage of a memory, which is made when it is first needed.
    fn storage(&mut self, index: usize) -> Result<Rc<Storage>, Fault> {
        if let Some(storage) = self.memories.get(&index) {
            return Ok(storage.clone());
        }
        let memory = &self.signals.netlist.memories[index];
        let initial = self.signals.netlist.initial_contents(memory)?;
        let (vars, held) = match is_array(memory) {
            true => [self.array(memory, &initial)].into_iter().unzip(),
            false => {
                (0..memory.size).map(|place| self.word_variable(memory, place, &initial)).unzip()
            }
        };
        let sampled: Vec<_> = memory.writes.iter().map(|write| self.sample(write)).collect();
        let contents =
            self.written(memory, held, sampled.iter().flatten().map(|it| it.1).collect());
        let sampled = sampled.into_iter().map(|it| Some(it?.0)).collect();
        Ok(self
            .memories
            .entry(index)
            .or_insert(Rc::new(Storage { vars, contents, sampled }))
            .clone())
    }

    fn word_variable(&mut self, memory: &Memory, place: usize, initial: &Contents) -> (Var, Term) {
        let name = format!("{}[{}]", memory.name, memory.lowest + place as u64);
        let (var, term) = self.variable(&name, sort(memory.width));
        match initial.get(&place) {
            Some(bits) => {
                self.state.initial.push((var, self.signals.partly_known(bits), memory.line))
            }
            None => self.state.arbitrary.push(var),
        }
        (var, term)
    }

    fn array(&mut self, memory: &Memory, initial: &Contents) -> (Var, Term) {
        let sort = Sort::Array(Element::Bits(memory.width as u32));
        let (var, term) = self.variable(&memory.name, sort);
        if initial.is_empty() {
            self.state.arbitrary.push(var);
            return (var, term);
        }
        let is_full = initial.len() == memory.size;
        let mut value = if is_full {
            self.signals.terms.zero(sort)
        } else {
            self.signals.arbitrary(&memory.name, sort)
        };
        for (&place, bits) in initial {
            if !is_full || bits.iter().any(|&it| it != Some(Bit::Known(false))) {
                let (word, place) =
                    (self.signals.partly_known(bits), self.signals.terms.bits(INDEX_BITS, place));
                let word = self.signals.as_bits(word);
                value = self.signals.terms.apply(Op::Store, &[value, place, word]);
            }
        }
        self.state.initial.push((var, value, memory.line));
        (var, term)
    }

    /// If a step is an instant, the variables that sample `write`, and what it does in this step.
    fn sample(&mut self, write: &Write) -> Option<([Var; 3], Access)> {
        let (edge, word) = (self.edge(write.clock)?, sort(write.data.len()));
        let [address, data, mask] = [
            ("address", Sort::Bits(write.address.len().max(1) as u32)),
            ("data", word),
            ("enable", word),
        ]
        .map(|(name, sort)| self.variable(name, sort));
        let none = self.signals.terms.zero(word);
        let enabled = self.signals.terms.ite(edge, mask.1, none);
        Some((
            [address.0, data.0, mask.0],
            Access { address: address.1, data: data.1, mask: enabled, line: write.line },
        ))
    }

    /// `contents` after `accesses`. Where processes write to one word at once, any of them may win.
    fn written(
        &mut self,
        memory: &Memory,
        mut contents: Vec<Term>,
        accesses: Vec<Access>,
    ) -> Vec<Term> {
        let mut earlier: Vec<(Access, Term, Term)> = vec![];
        for access in accesses {
            let (place, is_inside) = self.locate(memory, access.address);
            let mut data = access.data;
            for (other, other_place, other_inside) in
                earlier.iter().filter(|it| it.0.line != access.line)
            {
                let (loses, same) = (
                    self.signals.arbitrary("race", Sort::Bool),
                    self.signals.terms.equal(place, *other_place),
                );
                let loses = self.signals.terms.all([loses, same, *other_inside]);
                let theirs = self.signals.blend(other.mask, other.data, data);
                data = self.signals.terms.ite(loses, theirs, data);
            }
            earlier.push((access, place, is_inside));
            if is_array(memory) {
                let place = self.signals.terms.resize(place, INDEX_BITS, false);
                let (old, data) =
                    (self.signals.terms.select(contents[0], place), self.signals.as_bits(data));
                let new = self.signals.blend(access.mask, data, old);
                let new = self.signals.terms.ite(is_inside, new, old);
                contents[0] = self.signals.terms.apply(Op::Store, &[contents[0], place, new]);
                continue;
            }
            let is_whole = self.signals.terms.sort(access.mask) == Sort::Bool;
            let happens =
                self.signals.terms.and(is_inside, if is_whole { access.mask } else { Term::TRUE });
            for (index, word) in contents.iter_mut().enumerate() {
                let new =
                    if is_whole { data } else { self.signals.blend(access.mask, data, *word) };
                let terms = &mut *self.signals.terms;
                let index = terms.bits(place_bits(memory), index);
                let is_hit = terms.equal(place, index);
                let is_hit = terms.and(happens, is_hit);
                *word = terms.ite(is_hit, new, *word);
            }
        }
        contents
    }

    /// The index of the word at `address`, and whether there is such a word.
    fn locate(&mut self, memory: &Memory, address: Term) -> (Term, Term) {
        let terms = &mut *self.signals.terms;
        let Sort::Bits(given) = terms.sort(address) else { return (address, Term::FALSE) };
        let end = memory.lowest + memory.size as u64;
        let width = given.max(end.ilog2() + 1);
        let (address, lowest) =
            (terms.resize(address, width, false), terms.bits(width, memory.lowest));
        let (offset, size) = (terms.sub(address, lowest), terms.bits(width, memory.size));
        let always = memory.lowest == 0 && given <= end.ilog2();
        let is_inside = if always { Term::TRUE } else { terms.lt(offset, size) };
        (terms.resize(offset, place_bits(memory), false), is_inside)
    }
}

fn place_bits(memory: &Memory) -> u32 {
    memory.size.next_power_of_two().ilog2().max(1)
}
