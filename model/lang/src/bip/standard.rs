//! Restates what only drawings have, so that a package prints as BIP2 that other tools read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fault::Fallible;
use super::tree::{
    Atom, Connector, Declaration, Expr, Interaction, Invariant, Name, Operator, Package, Pattern,
    Ports,
};
use super::visit::Names;
use crate::syntax::with_stack;

const MAX_CLAUSES: usize = 4096;

const KEYWORDS: &str = "as at atom atomic clock component compound connector const data define \
    delayable do down eager else end error export extern fi for from function if ignore initial \
    internal invariant lazy on operator package place port priority provided refine remember \
    resume switch then to type unit up use while";

/// Leaves `package` with the same meaning, and with nothing that BIP2 cannot say.
pub fn standardise(package: &mut Package) -> Fallible<()> {
    for declaration in &mut package.declarations {
        match declaration {
            Declaration::Atom(atom) => state_ranges(atom)?,
            Declaration::Connector(connector) => spell_out(connector)?,
            _ => {}
        }
    }
    respell(package);
    Ok(())
}

fn state_ranges(atom: &mut Atom) -> Fallible<()> {
    if let Some(called) = atom.called.first() {
        return Err(called.name.fault("is a called component, which BIP2 cannot express"));
    }
    for variable in &mut atom.data {
        let Some([low, high]) = variable.range.take().map(|it| *it) else { continue };
        let (name, site) = (&variable.name, variable.name.site);
        let compare = |symbol, bound| {
            let operator = Operator { symbol, site };
            Expr::Chain(Expr::Name(name.clone()).into(), vec![(operator, bound)])
        };
        atom.invariants.push(Invariant {
            name: Name { text: format!("range of {name}"), site },
            places: vec![],
            condition: Expr::all([compare(">=", low), compare("<=", high)], site),
        });
    }
    Ok(())
}

/// Gives each interaction a clause with its share of the common one.
fn spell_out(connector: &mut Connector) -> Fallible<()> {
    let Some(common) = connector.common.take() else { return Ok(()) };
    let excess = || common.site.fault("BIP2 would need more than 4,096 `on` clauses for this");
    let all: FxHashSet<_> = connector.ports.iter().map(|it| it.name.text.clone()).collect();
    let texts = |ports: &[Name]| ports.iter().map(|it| it.text.clone()).collect::<FxHashSet<_>>();
    let stated: Vec<_> = connector.interactions.iter().map(|it| texts(&it.ports)).collect();
    for ports in subsets(&connector.define).ok_or_else(excess)? {
        let present = texts(&ports);
        let applies = |names: Vec<String>| {
            let mut owners = names.iter().filter_map(|it| Some(it.split_once('.')?.0));
            owners.all(|it| present.contains(it) || !all.contains(it))
        };
        let conjuncts = common.guard.iter().flat_map(Expr::conjuncts);
        let conjuncts: Vec<_> = conjuncts.filter(|it| applies(it.names())).cloned().collect();
        let guard = (!conjuncts.is_empty()).then(|| Expr::all(conjuncts, common.site));
        let [up, down] = [&common.up, &common.down]
            .map(|code| code.iter().filter(|it| applies(it.names())).cloned().collect::<Vec<_>>());
        if !stated.contains(&present) && (guard.is_some() || !up.is_empty() || !down.is_empty()) {
            connector.interactions.push(Interaction { site: common.site, ports, guard, up, down });
        }
    }
    Ok(())
}

/// The ports of each interaction of `terms`, unless there are too many.
fn subsets(terms: &[Pattern]) -> Option<Vec<Vec<Name>>> {
    let has_trigger = terms.iter().any(|it| it.trigger);
    let mut found = vec![(vec![], false)];
    for term in terms {
        let options = match &term.ports {
            Ports::One(port) => vec![vec![port.clone()]],
            Ports::Group(group) => with_stack(|| subsets(group))?,
        };
        if found.len() * options.len() > MAX_CLAUSES {
            return None;
        }
        let longer = found.iter().flat_map(|(ports, triggered)| {
            options.iter().map(move |it| ([&ports[..], it].concat(), triggered | term.trigger))
        });
        let longer: Vec<_> = longer.collect();
        found.retain(|_| has_trigger);
        found.extend(longer);
    }
    Some(found.into_iter().filter(|it| it.1 == has_trigger).map(|it| it.0).collect())
}

/// Replaces keywords, and names such as `fork[3]`, by names that are not in use.
fn respell(package: &mut Package) {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let mut taken: FxHashSet<_> = KEYWORDS.split(' ').map(str::to_owned).collect();
    let keywords = taken.clone();
    package
        .declarations
        .change_names(&mut |it| taken.extend(it.text.split('.').map(str::to_owned)));
    let mut spellings = FxHashMap::default();
    let mut spell = |word: &str| {
        let is_operator = !word.contains(char::is_alphanumeric);
        if is_operator || (word.chars().all(is_plain) && !keywords.contains(word)) {
            return word.to_owned();
        }
        let spelling = spellings.entry(word.to_owned()).or_insert_with(|| {
            let mut new = word.replace(']', "").replace(|it| !is_plain(it), "_");
            while !taken.insert(new.clone()) {
                new.push('_');
            }
            new
        });
        spelling.clone()
    };
    let mut change =
        |it: &mut Name| it.text = it.text.split('.').map(&mut spell).collect::<Vec<_>>().join(".");
    package.declarations.change_names(&mut change);
    change(&mut package.name);
}
