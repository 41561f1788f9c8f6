//! Members in Verilog or Lustre, and abstract ones that have only signals.

use rustc_hash::FxHashSet;
use tenon_core::program::{Clause, Data, Kind, Named, Standing, Statement};
use tenon_core::source::Place;
use tenon_core::temporal::Demand;
use tenon_core::term::{Term, Terms, Type, Var};
use tenon_lang::{lustre, verilog};

use super::member::{Conduct, Member, any_of};
use crate::document::{Design, Implementation};
use crate::elaborate::definitions::type_of;
use crate::elaborate::names::Names;
use crate::elaborate::output::Output;
use crate::elaborate::running::{Source, type_of_port, type_of_shape};
use crate::elaborate::types::Ty;

/// For each input, the variables that stand for it in the implementation.
pub type Sockets = Vec<Vec<Var>>;

/// Gives `member` the signals that the abstract `design` declares.
pub fn declared(
    out: &mut Output,
    member: &mut Member,
    design: &Design,
    names: &Names,
    place: &Place,
) {
    for (key, table) in [("inputs", &design.inputs), ("outputs", &design.outputs)] {
        for (name, text) in table {
            let place = place.child(key).child(name);
            out.check_name(name, &place);
            let ty = type_of(out, names, text, &place).unwrap_or(Ty::Bool);
            if key == "inputs" {
                member.inputs.insert(name.clone(), ty);
                continue;
            }
            if member.inputs.contains_key(name) {
                out.error(&place, format!("`{name}` is also an input"));
            }
            let (vars, data) = any_of(out.terms(), &format!("{}.{name}", member.name), &ty);
            member.free.settle.extend(vars.into_iter().map(Statement::Havoc));
            member.fields.insert(name.clone(), data.clone());
            member.outputs.insert(name.clone(), (ty, data));
        }
    }
}

/// Gives `member` a fresh copy of `source`, which implements `design`.
pub fn implemented(
    out: &mut Output,
    member: &mut Member,
    design: &Design,
    source: &Source,
    place: &Place,
) -> Option<Sockets> {
    match (source, &design.implementation) {
        (Source::Verilog(unit), Some(Implementation::Verilog(it))) => {
            module(out, member, unit, it.reset.trim(), place)
        }
        (Source::Lustre(unit, node), _) => {
            let lowered = unit.lower(&mut out.program, &node.name);
            let lowered = lowered.map_err(|faults| out.diagnostics.extend(faults)).ok()?;
            Some(self::node(out, member, lowered))
        }
        _ => None,
    }
}

/// Makes obligations of what the source of `member` assumes of inputs that have wires: only the
/// environment is believed.
pub fn expect_of_wires(out: &mut Output, member: &mut Member, sockets: &Sockets) {
    let Some(real) = &mut member.real else { return };
    let inputs = member.inputs.keys().zip(sockets);
    let wired = inputs.filter(|it| member.sources.contains_key(it.0)).flat_map(|it| it.1);
    let assumes = |it: &Statement| matches!(it, Statement::Given(..) | Statement::Fair(..));
    if !real.advance.iter().any(assumes) {
        return;
    }
    let driven = swayed(out.terms(), real, wired.copied().collect());
    for statement in &mut real.advance {
        let (clause, condition, is_liveness) = match *statement {
            Statement::Given(it, condition) if out.program[it].kind == Kind::Assertion => {
                (it, condition, false)
            }
            Statement::Fair(it, condition) => (it, condition, true),
            _ => continue,
        };
        if out.terms().variables_in([condition]).iter().any(|it| driven.contains(it)) {
            let var = out.terms().declare("is as expected", Type::BOOL);
            *statement = Statement::Assign(vec![(var, condition)]);
            let holds = out.terms().var(var);
            let demand = if is_liveness {
                Demand::Live { given: vec![], then: holds }
            } else {
                Demand::Safe(holds)
            };
            let clause = Clause {
                standing: Standing::Checked,
                parts: vec![],
                ..out.program[clause].clone()
            };
            member.expects.push((clause, demand));
        }
    }
}

/// `found`, with the variables of `conduct` that they can sway.
fn swayed(terms: &Terms, conduct: &Conduct, mut found: FxHashSet<Var>) -> FxHashSet<Var> {
    let assignments = conduct.settle.iter().chain(&conduct.advance).flat_map(|it| match it {
        Statement::Assign(all) => &all[..],
        _ => &[],
    });
    let mut rest: Vec<_> = assignments.map(|it| (it.0, terms.variables_in([it.1]))).collect();
    loop {
        let before = rest.len();
        rest.retain(|(var, read)| {
            let is_swayed = read.iter().any(|it| found.contains(it));
            found.extend(is_swayed.then_some(*var));
            !is_swayed
        });
        if rest.len() == before {
            return found;
        }
    }
}

/// A declared reset is active in one cycle before the first step, and never again.
fn module(
    out: &mut Output,
    member: &mut Member,
    unit: &verilog::Unit,
    reset: &str,
    place: &Place,
) -> Option<Sockets> {
    if !unit.steps_in_cycles() {
        out.error(
            place,
            "this module uses more than one clock edge, but a step of a system is one cycle",
        );
        return None;
    }
    let component =
        unit.lower(&mut out.program).map_err(|faults| out.diagnostics.extend(faults)).ok()?;
    let [mut setup, step] = [component.initialise?, component.step?].map(|it| -> Vec<_> {
        out.program[it]
            .body
            .take()
            .into_iter()
            .flat_map(|it| it.blocks)
            .flat_map(|it| it.statements)
            .collect()
    });
    let (mut settle, mut advance, mut wires) = (vec![], vec![], vec![]);
    for statement in step {
        match statement {
            Statement::Note(note) => wires = note.values,
            Statement::Havoc(_) => settle.push(statement),
            Statement::Given(clause, _)
                if out.program[clause].name == "reset" && !reset.is_empty() => {}
            _ => advance.push(statement),
        }
    }
    for statement in &advance {
        if let &Statement::Check(clause) = statement {
            out.program[clause].name.insert_str(0, &member.prefix);
        }
    }
    let (ports, mut sockets) = (unit.ports(), vec![]);
    let (reset_name, is_high) =
        reset.strip_prefix('!').map_or((reset, true), |it| (it.trim(), false));
    let mut resetting = None;
    for port in ports.iter().filter(|it| it.is_input) {
        let (_, value) = wires.extract_if(.., |it| it.0 == port.name).next()?;
        let vars = out.terms().variables_in(value.leaves());
        settle.retain(|it| !matches!(it, Statement::Havoc(var) if vars.contains(var)));
        if port.name == reset_name {
            resetting = vars.first().copied();
        } else {
            member.inputs.insert(port.name.clone(), type_of_port(port));
            sockets.push(vars);
        }
    }
    if let Some(reset) = resetting {
        let level = |active: bool| {
            Statement::Assign(vec![(
                reset,
                if active == is_high { Term::TRUE } else { Term::FALSE },
            )])
        };
        setup
            .extend(sockets.iter().flatten().map(|&it| Statement::Havoc(it)).chain(settle.clone()));
        setup
            .extend([level(true)].into_iter().chain(advance.last().cloned()).chain([level(false)]));
    }
    let outputs =
        ports.iter().filter(|it| !it.is_input).map(|it| (it.name.clone(), type_of_port(it)));
    wires.retain(|it| !matches!(it.1, Data::Array(_)));
    observe(out, member, &wires, outputs, Conduct { setup, settle, advance, ..Conduct::default() });
    Some(sockets)
}

fn node(out: &mut Output, member: &mut Member, node: lustre::Lowered) -> Sockets {
    member.inputs =
        node.inputs.iter().map(|it| (it.name.clone(), type_of_shape(&it.shape))).collect();
    // What its contract assumes is treated as its `assert`s are.
    let checks = node.checks.iter().map(|&id| {
        let clause = &mut out.program[id];
        if node.expected.contains(&id) {
            (clause.kind, clause.standing) = (Kind::Assertion, Standing::Open);
            return Statement::Given(id, clause.condition);
        }
        clause.name.insert_str(0, &member.prefix);
        Statement::Check(id)
    });
    let advance = node.assume.iter().cloned().chain(checks).chain([node.advance.clone()]).collect();
    let conduct = Conduct {
        setup: node.initialise.clone(),
        settle: node.compute.clone(),
        advance,
        ..Conduct::default()
    };
    let outputs = node.outputs.iter().map(|it| (it.name.clone(), type_of_shape(&it.shape)));
    observe(out, member, &node.signals()[node.inputs.len()..], outputs, conduct);
    node.inputs.into_iter().map(|it| it.vars).collect()
}

/// Lets contracts name `signals`, of which some are `outputs`.
fn observe(
    out: &mut Output,
    member: &mut Member,
    signals: &[Named],
    outputs: impl Iterator<Item = (String, Ty)>,
    mut real: Conduct,
) {
    for (name, value) in signals {
        for copy in member.observe(out.terms(), name, value) {
            real.settle.push(Statement::Assign(vec![copy]));
            member.free.settle.push(Statement::Havoc(copy.0));
        }
    }
    member.outputs = outputs
        .filter_map(|(name, ty)| Some((name.clone(), (ty, member.fields.get(&name)?.clone()))))
        .collect();
    member.real = Some(real);
}
