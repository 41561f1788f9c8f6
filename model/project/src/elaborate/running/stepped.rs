//! A Lustre node as a called design: each call of the operation `step` is one tick.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenon_core::program::{Builder, Clause, ClauseId, Data, Kind, Statement};
use tenon_core::term::{Op, Term};
use tenon_lang::lustre::{self, Lowered, Shape};
use tenon_lang::syntax::{did_you_mean, is_name};

use super::Reading;
use super::read::{Source, type_of_shape};
use crate::document::Table;
use crate::elaborate::effects::Draft;
use crate::elaborate::hierarchy::Variant;
use crate::elaborate::names::{Definitions, Meaning, Names};
use crate::elaborate::output::Output;
use crate::elaborate::ports::{Port, Ports};
use crate::elaborate::promises::Site;
use crate::elaborate::state::State;
use crate::elaborate::types::{Cell, Ty};

const OPERATION: &str = "step";

/// The lowered node of one design.
#[derive(Default)]
pub struct Stepped {
    /// None after a fault.
    node: Option<Lowered>,
    /// That its memories keep to their subranges, which a havoc of the state takes for granted.
    ranges: Vec<ClauseId>,
}

impl Stepped {
    /// Lowers the node. Its memories become the state, and its enumerations can be named.
    pub fn lower(
        out: &mut Output,
        names: &mut Names,
        state: &mut State,
        variant: &Variant<'_>,
        reading: Reading<'_>,
    ) -> Self {
        let lowered = match reading.source(out, variant) {
            Some(Source::Lustre(unit, node)) => unit.lower(&mut out.program, &node.name),
            _ => Err(vec![]),
        };
        let Ok(node) = lowered.map_err(|faults| out.diagnostics.extend(faults)) else {
            names.imported = Rc::new(Definitions { incomplete: true, ..Definitions::default() });
            return Self::default();
        };
        let mut imported = Definitions::default();
        node.inputs
            .iter()
            .chain(&node.outputs)
            .for_each(|port| enumerations(out, &port.shape, &mut imported));
        names.imported = Rc::new(imported);
        state.vars.extend(&node.state);
        node.initialise.iter().for_each(|statement| state.initialise.push(statement.clone()));
        for (name, data) in memories(out, &node) {
            if is_name(&name) && !names.state.contains_key(&name) {
                state.show(names, &name, data);
            }
        }
        let mut ranges = vec![];
        for &var in &node.state {
            let (variable, value) = (out.terms().variable(var).clone(), out.terms().var(var));
            let condition = out.terms().is_of(value, &variable.ty);
            if condition != Term::TRUE {
                let (name, text) = (
                    format!("range:{}#{}", variable.name, ranges.len() + 1),
                    format!("`{}` keeps to its type", variable.name),
                );
                ranges.push(out.program.add_clause(Clause::new(
                    Kind::Range,
                    name,
                    text,
                    variant.place.clone(),
                    condition,
                )));
            }
        }
        state.invariants.extend(&ranges);
        Self { node: Some(node), ranges }
    }

    /// Matches the declared ports with those of the node.
    pub fn bind(&mut self, out: &mut Output, variant: &Variant<'_>, operations: &mut Table<Ports>) {
        let before = out.reported;
        for (name, ports) in operations {
            let place = variant.place.child("operations").child(name);
            if name != OPERATION {
                out.error(
                    &place,
                    format!("the only operation of a design in Lustre is `{OPERATION}`"),
                );
            }
            let Some(node) = self.node.as_ref().filter(|_| name == OPERATION) else { continue };
            let is_declared = |it: &&lustre::Port| {
                ports.inputs.contains_key(&it.name) || ports.faulty.contains(&it.name)
            };
            for input in node.inputs.iter().filter(|it| !is_declared(it)) {
                let (name, ty) = (&input.name, type_of_shape(&input.shape));
                out.error(
                    &place,
                    format!("the node has the input `{name}` of type {ty}; declare it here"),
                );
            }
            for (name, port) in &ports.inputs {
                matching(out, "input", name, port, &node.inputs);
            }
            for (name, port) in &mut ports.outputs {
                // An output holds what the node's holds; its declared type is a claim.
                if let Some(ty) = matching(out, "output", name, port, &node.outputs) {
                    let leaves = ty.leaves();
                    port.cell = Cell::like(out.terms(), name, &port.cell.data, |_, index, _| {
                        leaves[index].carrier()
                    });
                }
            }
        }
        self.node.take_if(|_| out.reported > before);
    }

    /// The body that sets the inputs, runs one tick and takes the outputs.
    pub fn draft(&self, out: &mut Output, site: &Site<'_>) -> Draft {
        let mut body = Builder::default();
        let Some(node) = &self.node else { return Draft { body: Some(body), ..Draft::default() } };
        self.ranges.iter().for_each(|&clause| body.push(Statement::Rely(clause)));
        for input in &node.inputs {
            let given = site.ports.inputs.get(&input.name);
            body.push(Statement::Assign(
                given.map_or(vec![], |port| input.set(out.terms(), &port.cell.data)),
            ));
        }
        let outputs = node
            .outputs
            .iter()
            .filter_map(|it| Some(site.ports.outputs.get(&it.name)?.cell.set(&it.data)));
        let tick = node.tick([Statement::Assign(outputs.flatten().collect())]);
        tick.into_iter().for_each(|statement| body.push(statement));
        Draft {
            body: Some(body),
            written: node.state.iter().copied().collect(),
            ..Draft::default()
        }
    }
}

/// The type of the node's port that `port` stands for, if their values can be passed.
fn matching(
    out: &mut Output,
    side: &str,
    name: &str,
    port: &Port,
    of_node: &[lustre::Port],
) -> Option<Ty> {
    let Some(theirs) = of_node.iter().find(|it| it.name == name) else {
        let hint = did_you_mean(name, of_node.iter().map(|it| &it.name));
        out.error(&port.place, format!("the node has no {side} `{name}`{hint}"));
        return None;
    };
    let ty = type_of_shape(&theirs.shape);
    let layout = |data: &Data| -> Vec<_> {
        data.named_leaves("")
            .into_iter()
            .map(|(path, leaf)| (path, out.program.terms.sort(leaf)))
            .collect()
    };
    let passes = |(ours, theirs): (&Ty, &Ty)| match (ours, theirs) {
        (Ty::Enum(_), Ty::Enum(_)) => ours == theirs,
        // The node checks its subranges, but would wrap into a sized type.
        (_, Ty::Machine(_) | Ty::Enum(_)) if side == "input" => ours
            .bounds()
            .zip(theirs.bounds())
            .is_some_and(|(ours, theirs)| theirs.0 <= ours.0 && ours.1 <= theirs.1),
        _ => true,
    };
    if layout(&port.cell.data) != layout(&theirs.data)
        || !port.ty.leaves().into_iter().zip(ty.leaves()).all(passes)
    {
        out.error(
            &port.place,
            format!("`{}` does not fit `{name}`, whose type in the node is {ty}", port.ty),
        );
        return None;
    }
    Some(ty)
}

/// What contracts can name of the state: the last value of each variable that the node keeps with
/// `pre`, and `first`, which holds until the first tick.
fn memories(out: &mut Output, node: &Lowered) -> Vec<(String, Data)> {
    let Statement::Assign(moves) = &node.advance else { return vec![] };
    let terms = out.terms();
    let kept: FxHashMap<_, _> = (moves.iter().rev())
        .filter_map(|&(memory, next)| match terms.node(next).op {
            Op::Var(var) => Some((var, memory)),
            _ => None,
        })
        .collect();
    let mut named = vec![];
    for (name, data) in node.signals() {
        let read = terms.variables_in(data.leaves());
        if !read.is_empty() && read.iter().all(|var| kept.contains_key(var)) {
            named.push((
                name,
                data.map(&mut |leaf| {
                    terms.substitute(leaf, |terms, var| Some(terms.var(kept[&var])))
                }),
            ));
        }
    }
    let first = moves.iter().find(|it| it.1 == Term::FALSE && terms.variable(it.0).name == "first");
    named.extend(first.map(|it| ("first".to_owned(), Data::Scalar(terms.var(it.0)))));
    named
}

fn enumerations(out: &mut Output, shape: &Shape, found: &mut Definitions) {
    match shape {
        Shape::Enum(name, names) => {
            found.types.insert(name.to_string(), Meaning::Known(Ty::Enum(names.clone())));
            for (member, value) in &names.members {
                let data = Data::Enum(out.terms().int(value.clone()), names.clone());
                found.constants.insert(member.clone(), Meaning::Known(Rc::new(data)));
            }
        }
        Shape::Array(element, _) => enumerations(out, element, found),
        Shape::Record(fields) => fields.iter().for_each(|it| enumerations(out, &it.1, found)),
        _ => {}
    }
}
