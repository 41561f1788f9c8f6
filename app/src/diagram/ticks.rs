//! What one tick shows on the pins and the wires of a system.

use std::collections::{HashMap, HashSet};

use tenon_core::program::Taker;
use tenon_core::run::Step;
use tenon_project::document::{System, owner_and_member};
use tenon_project::edit::place::Drawn;

use super::{Element, Glow, Tokens};
use crate::session::without_indices;

impl Tokens {
    /// Marks the wires of `system`, whose shown instances have the names that `below` shortens.
    pub(super) fn mark_wires<'a>(
        &mut self,
        system: &System,
        tick: &'a Step,
        below: impl Fn(&'a str) -> Option<&'a str>,
    ) {
        let mut values = HashMap::<_, Vec<_>>::new();
        for shown in &tick.values {
            let name = below(&shown.name).map(without_indices);
            name.into_iter().for_each(|it| values.entry(it).or_default().push(&*shown.value));
        }
        let end = |it: &'a Taker| Some((without_indices(below(&it.part)?), &*it.port));
        let pairs = tick.takers.chunks_exact(2).filter_map(|it| Some([end(&it[0])?, end(&it[1])?]));
        let sent: Vec<_> = pairs.collect();
        for (index, wire) in system.wires.iter().enumerate() {
            let element = Element::Drawn(Drawn::Wire, index.to_string());
            let ends = [&wire.from, &wire.to].map(|it| owner_and_member(it));
            let known = ends.iter().find_map(|(owner, pin)| values.get(&format!("{owner}.{pin}")));
            if sent.iter().any(|it| it.each_ref().map(|it| (&*it.0, it.1)) == ends) {
                self.tags.insert(element.clone(), vec![ends[0].1.to_owned()]);
                self.glows.insert(element, Glow::Now);
            } else if let Some(known) = known {
                self.glows.extend(known.contains(&"true").then(|| (element.clone(), Glow::Ran)));
                self.tags.extend(spelt(known).map(|it| (element, vec![it])));
            }
        }
        let wired = system.wires.iter().flat_map(|it| [&it.from, &it.to]);
        let wired: HashSet<_> = wired.map(|it| without_indices(it)).collect();
        let pin = |(name, values): (String, Vec<&str>)| {
            let text = spelt(&values).filter(|_| !wired.contains(&name));
            (name, (values.contains(&"true"), text))
        };
        self.pins = values.into_iter().map(pin).collect();
    }
}

/// The `values` of the elements of an array, unless they are truths, which show as a colour.
fn spelt(values: &[&str]) -> Option<String> {
    (!matches!(*values.first()?, "true" | "false")).then(|| values.join(" "))
}
