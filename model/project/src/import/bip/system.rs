//! A compound type becomes a system, in which each connector has its own copy of its type.

use rustc_hash::FxHashSet;
use tenon_lang::bip::Names;
use tenon_lang::bip::tree::{self, Compound, Connector, Declaration, Link, Pattern, Ports};

use super::{Import, code, optional, priorities, texts, variables};
use crate::document::{Case, End, Export, Instance, Interaction, System, Table, owner_and_member};
use crate::edit::fresh_name;

impl Import<'_> {
    pub fn system(&self, compound: &Compound) -> System {
        let (mut system, compound) = (System::default(), self.with_distinct_names(compound));
        for it in &compound.components {
            let names = self
                .document
                .designs
                .get(&it.ty.text)
                .into_iter()
                .flat_map(|it| it.parameters.keys());
            let parameters =
                names.cloned().zip(it.arguments.iter().map(ToString::to_string)).collect();
            let instance =
                Instance { design: it.ty.text.clone(), parameters, ..Instance::default() };
            system.instances.insert(it.name.text.clone(), instance);
        }
        let typed = compound.connectors.iter().filter_map(|it| Some((it, self.connector(it)?)));
        // The names of what an interaction offers are needed for those that it is plugged into.
        for (link, connector) in typed.clone() {
            let export = connector.export.as_ref();
            let export =
                export.map(|it| Export { port: it.name.text.clone(), data: texts(&it.data) });
            let data = variables(&connector.data);
            system
                .interactions
                .insert(link.name.text.clone(), Interaction { data, export, ..<_>::default() });
        }
        for (link, connector) in typed {
            let clauses = self.clauses(&system, link, connector);
            join(&mut system.interactions[&link.name.text], link, connector, &clauses);
        }
        let exports = |all: &[tree::Export]| -> Table<_> {
            all.iter().map(|it| (it.name.text.clone(), texts(&it.sources))).collect()
        };
        let data = exports(&compound.data).into_iter().map(|it| (it.0, it.1.concat())).collect();
        System {
            priorities: priorities(&compound.priorities),
            ports: exports(&compound.ports),
            data,
            ..system
        }
    }

    fn connector(&self, link: &Link) -> Option<&Connector> {
        self.named(&link.ty.text).find_map(|it| match it {
            Declaration::Connector(connector) => Some(connector),
            _ => None,
        })
    }

    /// `compound`, in which no connector has the name of a component.
    fn with_distinct_names(&self, compound: &Compound) -> Compound {
        let (mut renamed, links) = (compound.clone(), compound.connectors.iter());
        let components: FxHashSet<_> =
            compound.components.iter().map(|it| &*it.name.text).collect();
        let mut taken: FxHashSet<_> = links.clone().map(|it| it.name.text.clone()).collect();
        for (at, link) in links.enumerate().filter(|it| components.contains(&*it.1.name.text)) {
            let old = &link.name.text;
            let new = fresh_name(old, |it| components.contains(it) || !taken.insert(it.to_owned()));
            // Where both have such a port, the component's is meant.
            let owner = compound.components.iter().find(|it| it.name.text == *old);
            let own = owner
                .and_then(|it| self.document.designs.get(&it.ty.text))
                .map(|it| it.port_names());
            let mut follow = |name: &mut tree::Name| {
                let (owner, port) = owner_and_member(&name.text);
                if owner == old && own.as_ref().is_none_or(|it| !it.contains(port)) {
                    name.text.replace_range(..old.len(), &new);
                }
            };
            renamed.connectors.iter_mut().for_each(|it| it.ports.change_names(&mut follow));
            renamed.ports.iter_mut().for_each(|it| it.sources.change_names(&mut follow));
            for rule in &mut renamed.priorities {
                [&mut rule.low, &mut rule.high]
                    .into_iter()
                    .for_each(|it| it.change_names(&mut follow));
            }
            renamed.connectors[at].name.text = new;
        }
        renamed
    }

    /// The clauses of `connector`, with each field named as the port that it is joined to names it.
    fn clauses(
        &self,
        system: &System,
        link: &Link,
        connector: &Connector,
    ) -> Vec<tree::Interaction> {
        let mut clauses = connector.interactions.clone();
        clauses.change_names(&mut |name| {
            let renamed = name.text.split_once('.').and_then(|(port, field)| {
                let end = connector.ports.iter().position(|it| it.name.text == port)?;
                let at = self.named(&connector.ports[end].ty.text).find_map(|it| match it {
                    Declaration::Port(_, fields) => {
                        fields.iter().position(|it| it.name.text == field)
                    }
                    _ => None,
                })?;
                let fields = system.fields(&self.document, &link.ports.get(end)?.text);
                Some(format!("{port}.{}", fields.get(at)?))
            });
            name.text = renamed.unwrap_or_else(|| std::mem::take(&mut name.text));
        });
        clauses
    }
}

/// Gives `interaction` its ends, guards and transfers.
fn join(
    interaction: &mut Interaction,
    link: &Link,
    connector: &Connector,
    clauses: &[tree::Interaction],
) {
    let mut terms = &connector.define[..];
    while let [Pattern { ports: Ports::Group(inner), .. }] = terms {
        terms = inner;
    }
    let is_flat = terms.iter().all(|it| matches!(it.ports, Ports::One(_)));
    if !is_flat {
        interaction.define = terms.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    }
    let triggers: FxHashSet<_> =
        terms.iter().filter(|it| it.trigger && is_flat).flat_map(Names::names).collect();
    let says_anything = |it: &&tree::Interaction| {
        !matches!(it.guard, None | Some(tree::Expr::Bool(true)))
            || !it.up.is_empty()
            || !it.down.is_empty()
    };
    let case = |it: &tree::Interaction| Case {
        ends: texts(&it.ports),
        guard: optional(&it.guard),
        up: code(&it.up),
        transfer: code(&it.down),
    };
    interaction.cases = clauses.iter().filter(says_anything).map(case).collect();
    let needs_names = !is_flat || !interaction.cases.is_empty();
    let end = |(port, own): (&tree::Name, &tree::Variable)| End {
        port: port.text.clone(),
        trigger: triggers.contains(&own.name.text),
        alias: if needs_names { own.name.text.clone() } else { String::new() },
    };
    interaction.ends = link.ports.iter().zip(&connector.ports).map(end).collect();
    // A rendezvous has only one interaction.
    if let Some(only) = interaction.cases.pop_if(|_| is_flat && triggers.is_empty()) {
        (interaction.guard, interaction.up, interaction.transfer) =
            (only.guard, only.up, only.transfer);
    }
}
