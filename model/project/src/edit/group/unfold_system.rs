//! Ungroups an instance of a system: what named its ports, pins and data names what these stand for.

use std::sync::Arc;

use crate::document::{Design, Document, Priority, owner_and_member};
use crate::edit::survey::{Survey, Thing, spliced};
use crate::edit::tree::GONE;

/// Lets `host` and `part`, which is the design of its instance `name`, join each other directly.
pub fn unfold(
    document: &mut Document,
    host: &str,
    name: &str,
    part: &mut Design,
) -> Result<(), String> {
    let inner = part.system_mut().ok_or(GONE)?;
    let (ports, pins, data) = (
        std::mem::take(&mut inner.ports),
        std::mem::take(&mut inner.pins),
        std::mem::take(&mut inner.data),
    );
    let outer = Arc::make_mut(&mut document.designs[host]).system_mut().ok_or(GONE)?;
    let ranks_all = |it: &Priority| it.low.trim() == "*" || it.high.trim() == "*";
    if inner.priorities.values().any(ranks_all)
        || (!inner.interactions.is_empty() && outer.priorities.values().any(ranks_all))
    {
        return Err("a priority over `*` would then rank other interactions".into());
    }
    let is_own = |path: &str| owner_and_member(path).0 == name;
    for sources in outer.ports.values_mut() {
        let inner = |it: String| {
            ports.get(owner_and_member(&it).1).filter(|_| is_own(&it)).cloned().unwrap_or(vec![it])
        };
        *sources = sources.drain(..).flat_map(inner).collect();
    }
    let ends = outer.interactions.values_mut().flat_map(|it| &mut it.ends);
    let mut renamed = vec![];
    for (index, end) in ends.enumerate().filter(|it| is_own(&it.1.port)) {
        end.alias = end.name().to_owned();
        renamed.push(index);
    }
    let (before, mut merged) = (document.clone(), None);
    let step = Thing { design: host, kind: "instances", owner: "", name };
    *document = Survey::of(&before).rewritten(|text| {
        let changes =
            text.mentions.windows(2).filter(|it| it[0].things == [step]).filter_map(|pair| {
                let member = pair[1]
                    .things
                    .first()
                    .filter(|_| text.text[pair[0].range.end..pair[1].range.start].trim() == ".")?;
                let path = match (member.kind, ports.get(member.name).map(Vec::as_slice)) {
                    ("ports", Some([only])) if !only.contains('*') => only,
                    ("ports", _) => merged.insert(member.name.to_owned()),
                    ("pins", _) => pins.get(member.name)?,
                    ("data", _) => data.get(member.name)?,
                    _ => return None,
                };
                Some((pair[0].range.start..pair[1].range.end, path.clone()))
            });
        Some(spliced(&text.text, changes))
    });
    if let Some(port) = merged {
        return Err(format!(
            "{name}.{port} stands for any one of several ports, which an end cannot"
        ));
    }
    let interactions = Arc::make_mut(&mut document.designs[host])
        .system_mut()
        .ok_or(GONE)?
        .interactions
        .values_mut();
    for (index, end) in interactions.flat_map(|it| &mut it.ends).enumerate() {
        if renamed.binary_search(&index).is_ok() && end.alias == owner_and_member(&end.port).0 {
            end.alias.clear();
        }
    }
    Ok(())
}
