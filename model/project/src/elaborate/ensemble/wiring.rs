//! Follows the wires of systems down to the pins of their members.

use rustc_hash::FxHashMap;
use tenon_lang::bip::Fallible;
use tenon_lang::bip::tree::Name;

use super::member::Member;
use crate::document::{Lane, Table};
use crate::elaborate::network::Layout;
use crate::elaborate::types::Ty;

/// Gives each of `members` the sources of its inputs and the senders of its messages. The
/// result has the member and the pin behind each pin of the root.
pub fn connect(
    layout: &Layout<'_, '_>,
    members: &mut [Member],
) -> Fallible<Table<(usize, String)>> {
    let nodes: FxHashMap<_, _> =
        layout.0.iter().enumerate().map(|(at, it)| (it.path.as_str(), at)).collect();
    let of_node: FxHashMap<_, _> =
        members.iter().enumerate().map(|(at, it)| (it.node, at)).collect();
    let find = |mut system: usize, path: &Name| -> Fallible<(usize, Name)> {
        let mut path = path.clone();
        loop {
            let (owner, pin) = path
                .text
                .split_once('.')
                .ok_or_else(|| path.fault("is no pin; write `instance.pin`"))?;
            let [owner, pin] = [owner, pin].map(|it| Name { text: it.to_owned(), site: path.site });
            let known = layout.0[system].shape().members.keys();
            let node = *nodes
                .get(&*layout.0[system].within(&owner.text))
                .ok_or_else(|| owner.unknown("instance", known))?;
            if let Some(&member) = of_node.get(&node) {
                return Ok((member, pin));
            }
            let pins = &layout.0[node].shape().pins;
            (system, path) =
                (node, pins.get(&pin.text).ok_or_else(|| pin.unknown("pin", pins.keys()))?.clone());
        }
    };
    for (at, node) in layout.0.iter().enumerate() {
        node.shape().pins.values().try_for_each(|it| find(at, it).map(drop))?;
        for (from, to) in &node.shape().wires {
            join(members, find(at, from)?, find(at, to)?)?;
        }
    }
    let behind =
        |(name, path): (&String, &Name)| find(0, path).map(|it| (name.clone(), (it.0, it.1.text)));
    layout.0[0].shape().pins.iter().map(behind).collect()
}

fn join(
    members: &mut [Member],
    (from, output): (usize, Name),
    (to, input): (usize, Name),
) -> Fallible<()> {
    let (source, target) = (&members[from], &members[to]);
    if let Some(message) = source.sends.get(&output.text) {
        let fields = target
            .receives
            .get(&input.text)
            .ok_or_else(|| input.unknown("received message", target.receives.keys()))?;
        let sent = message.fields.iter().map(|it| &it.1);
        if sent.len() != fields.len() || !sent.zip(fields).all(|(sent, taken)| fits(sent, &taken.1))
        {
            return Err(input.fault(format!("does not have fields that fit those of `{output}`")));
        }
        let senders = members[to].senders.entry(input.text.clone()).or_default();
        if senders.contains(&(from, output.text.clone())) {
            return Err(input.fault(format!("has a wire from `{output}` already")));
        }
        senders.push((from, output.text));
        return Ok(());
    }
    let known = source.outputs.keys().chain(source.sends.keys());
    let (given, _) = source
        .outputs
        .get(&output.text)
        .ok_or_else(|| output.unknown("output or sent message", known))?;
    let wanted = target
        .inputs
        .get(&input.text)
        .ok_or_else(|| input.unknown("input", target.inputs.keys()))?;
    if matches!(
        (source.lane, target.lane),
        (Lane::Hardware, Lane::Software) | (Lane::Software, Lane::Hardware)
    ) {
        return Err(input
            .site
            .fault("a wire between hardware and software must go through a bridge"));
    }
    if !fits(given, wanted) {
        return Err(input
            .fault(format!("is of type {wanted}, which `{output}` of type {given} does not fit")));
    }
    let sources: &mut Table<_> = &mut members[to].sources;
    sources
        .insert(input.text.clone(), (from, output.text))
        .map_or(Ok(()), |_| Err(input.fault("has two wires to it")))
}

/// Whether every value of `given` is one of `wanted`.
fn fits(given: &Ty, wanted: &Ty) -> bool {
    match (given.bounds(), wanted.bounds()) {
        _ if given == wanted => true,
        (Some(_), None) => *wanted == Ty::Int,
        (Some(given), Some(wanted)) => wanted.0 <= given.0 && given.1 <= wanted.1,
        _ => false,
    }
}
