//! From a network to what `Model.v` says of it. What has no meaning there is refused by name.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use tenon_core::network::{self, Network};
use tenon_core::program::{ProcedureId, Program};
use tenon_core::term::{Sort, Term, Var};

use super::expr::{Exprs, ONE};
use super::model::{Action, Assignments, Behaviour, Model, Move, Part, Role};
use super::terms::{Homes, Reader, sort_name};

/// The model of `network`, or what is not covered.
pub fn translate(program: &Program, network: &Network) -> Result<(Exprs, Model, Homes), String> {
    let (mut homes, mut variables) = (Homes::default(), vec![]);
    for (at, part) in network.parts.iter().enumerate() {
        let data = data(program, part)?;
        homes.places.extend(part.places.iter().zip(0..).map(|(&var, it)| (var, (at, it))));
        homes.variables.extend(data.iter().zip(0..).map(|(&(_, var), it)| (var, (at, it))));
        variables.push(data.into_iter().map(|it| it.0).collect());
    }
    let (mut exprs, mut model) = (Exprs::default(), Model::default());
    let mut translator = Translator { program, homes: &homes, exprs: &mut exprs };
    let ports = ports(network);
    for (at, (part, variables)) in network.parts.iter().zip(variables).enumerate() {
        let behaviour = translator.behaviour(at, part, variables, &ports[at]);
        let behaviour = behaviour.map_err(|what| format!("{what}, in `{}`", part.name))?;
        let behaviour = model.behaviours.insert_full(behaviour).0;
        model.parts.push(Part { name: part.name.clone(), behaviour });
    }
    for action in &network.actions {
        if action.roles.iter().all(|role| role.optional || !role.moves.is_empty()) {
            let made = translator.action(action, &ports);
            model.actions.push(made.map_err(|what| format!("{what}, in `{}`", action.name))?);
        }
    }
    Ok((exprs, model, homes))
}

fn data(program: &Program, part: &network::Part) -> Result<Vec<(String, Var)>, String> {
    let terms = &program.terms;
    let variable = |(name, term): (String, Term)| match (terms.variable_of(term), terms.sort(term))
    {
        (Some(var), Sort::Bool | Sort::Int) => Ok((name, var)),
        _ => {
            let var = terms.variables_in([term]).pop();
            let sort = var.map_or(terms.sort(term), |it| terms.variable(it).ty.sort());
            Err(format!("{}, such as `{}.{name}`", sort_name(sort), part.name))
        }
    };
    part.data.iter().flat_map(|(name, data)| data.named_leaves(name)).map(variable).collect()
}

/// For each part, the port of each move: its label, unless some role splits the moves of a label.
fn ports(network: &Network) -> Vec<Vec<usize>> {
    let by_label = |part: &network::Part| {
        let mut labels = IndexSet::new();
        part.moves.iter().map(|it| labels.insert_full(&it.label).0).collect()
    };
    let mut ports: Vec<Vec<_>> = network.parts.iter().map(by_label).collect();
    for role in network.actions.iter().flat_map(|it| &it.roles) {
        let own = &mut ports[role.part];
        let is_taken = |port: usize| role.moves.iter().any(|&it| own[it] == port);
        if (0..own.len()).any(|at| is_taken(own[at]) && !role.moves.contains(&at)) {
            *own = (0..own.len()).collect();
        }
    }
    ports
}

struct Translator<'a> {
    program: &'a Program,
    homes: &'a Homes,
    exprs: &'a mut Exprs,
}

impl Translator<'_> {
    fn reader(&mut self, part: Option<usize>) -> Reader<'_> {
        Reader::new(self.program, self.homes, self.exprs, part)
    }

    fn behaviour(
        &mut self,
        at: usize,
        part: &network::Part,
        variables: Vec<String>,
        ports: &[usize],
    ) -> Result<Behaviour, String> {
        let terms = &self.program.terms;
        let places = part.places.iter().map(|&it| terms.variable(it).name.clone()).collect();
        let labels: IndexMap<_, _> =
            ports.iter().zip(&part.moves).map(|(port, it)| (port, it.label.clone())).collect();
        let mut all = |moves: &[network::Move]| -> Result<Vec<_>, String> {
            moves.iter().map(|it| self.transition(at, it)).collect()
        };
        let moves = ports.iter().copied().zip(all(&part.moves)?).collect();
        let mut internal = all(&part.internal)?;
        let (initial, is_ordered) = (self.transition(at, &part.initial)?, order(&mut internal));
        let ports = labels.into_values().collect();
        Ok(Behaviour { places, variables, ports, initial, moves, internal, is_ordered })
    }

    fn transition(&mut self, part: usize, made: &network::Move) -> Result<Move, String> {
        let places = |all: &[Var]| all.iter().map(|it| self.homes.places[it].1).collect();
        let (from, to) = (places(&made.from), places(&made.to));
        let guard = made.guard.map_or(Ok(ONE), |it| self.reader(Some(part)).read(it))?;
        let effect = self.assignments(Some(part), &made.from, made.effect)?.pop();
        Ok(Move { from, to, guard, effect: effect.map(|it| it.1).unwrap_or_default() })
    }

    fn action(&mut self, action: &network::Action, ports: &[Vec<usize>]) -> Result<Action, String> {
        let role = |role: &network::Role| {
            let own: IndexSet<_> = role.moves.iter().map(|&it| ports[role.part][it]).collect();
            Role { part: role.part, optional: role.optional, ports: Vec::from_iter(own) }
        };
        Ok(Action {
            name: action.name.clone(),
            roles: action.roles.iter().map(role).collect(),
            provided: self.reader(None).read(action.guard)?,
            unless: self.reader(None).read(action.unless)?,
            transfer: self.assignments(None, &[], action.transfer)?,
        })
    }

    /// What `procedure` does to the data of each part, once the places `left` are unmarked.
    fn assignments(
        &mut self,
        part: Option<usize>,
        left: &[Var],
        procedure: Option<ProcedureId>,
    ) -> Result<Vec<(usize, Assignments)>, String> {
        let Some(procedure) = procedure else { return Ok(vec![]) };
        let mut by_part = IndexMap::<_, Assignments>::new();
        for ((owner, at), value) in self.reader(part).effect(left, procedure)? {
            by_part.entry(owner).or_default().push((at, value));
        }
        Ok(Vec::from_iter(by_part))
    }
}

/// Sorts `moves` as [`Behaviour::is_ordered`] asks, if that can be done.
fn order(moves: &mut [Move]) -> bool {
    let mut givers = FxHashMap::<usize, usize>::default();
    moves.iter().flat_map(|it| &it.to).for_each(|&it| *givers.entry(it).or_default() += 1);
    for start in 0..moves.len() {
        let is_spent = |place| givers.get(place).is_none_or(|&count| count == 0);
        let Some(next) = moves[start..].iter().position(|it| it.from.iter().any(is_spent)) else {
            return false;
        };
        moves[start..=start + next].rotate_right(1);
        moves[start].to.iter().for_each(|&it| *givers.entry(it).or_default() -= 1);
    }
    true
}
