//! What memories hold at first.

use std::collections::BTreeMap;

use super::{Bit, Fault, Memory, Netlist, Write};

/// By index, the bits that are set in each word.
pub type Contents = BTreeMap<usize, Vec<Option<Bit>>>;

impl Netlist {
    /// What `initial` blocks leave in `memory`.
    pub fn initial_contents(&self, memory: &Memory) -> Result<Contents, Fault> {
        let mut contents = Contents::new();
        let is_one = |bit: &Bit| self.source(*bit) == Bit::Known(true);
        for Write { address, data, enable, line, .. } in &memory.presets {
            if enable.iter().all(|&bit| self.source(bit) == Bit::Known(false)) {
                continue;
            }
            let varies = address.iter().chain(enable).any(|&bit| self.source(bit).net().is_some());
            if varies || data.iter().any(|&bit| self.cell_of(bit).is_some()) {
                return Err(Fault(
                    *line,
                    format!("the initial value of `{}` is not constant", memory.name),
                ));
            }
            let first = address
                .iter()
                .rev()
                .fold(0, |sum: u64, bit| sum.saturating_mul(2) | u64::from(is_one(bit)));
            for (word, address) in data.chunks(memory.width.max(1)).zip(first..u64::MAX) {
                let index = address.checked_sub(memory.lowest).map(|it| it as usize);
                let Some(index) = index.filter(|&it| it < memory.size) else { continue };
                let bits = contents.entry(index).or_insert_with(|| vec![None; word.len()]);
                for ((bit, &value), _) in
                    bits.iter_mut().zip(word).zip(enable).filter(|it| is_one(it.1))
                {
                    *bit = Some(self.source(value));
                }
            }
        }
        Ok(contents)
    }
}
