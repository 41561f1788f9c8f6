//! All states and steps of a small network, by the interpreter.

use std::cell::RefCell;

use indexmap::IndexSet;
use tenon_core::network::Meaning;
use tenon_core::program::{ProcedureId, Program};
use tenon_core::run::{Interpreter, Stop};
use tenon_core::system::Model;
use tenon_core::term::{Value, Var};

/// What a network can reach.
pub struct Space {
    /// The name of each place and variable, after that of its part.
    pub variables: Vec<String>,
    /// The name of each action.
    pub actions: Vec<String>,
    /// The values of the variables, the first states first.
    pub states: IndexSet<Vec<Value>>,
    /// How many first states there are.
    pub starts: usize,
    /// Each step between them.
    pub steps: Vec<Step>,
}

/// The positions of two states and of an action that leads from one to the other.
pub struct Step {
    pub from: usize,
    pub action: usize,
    pub to: usize,
}

impl Space {
    /// That of the first network of `model`, whose choices must all be between two ways.
    pub fn of(Model { mut program, components }: Model) -> Self {
        let network = components.into_iter().find_map(|it| it.network).expect("a network");
        let mut meaning = Meaning::new(&network, &mut program, false);
        let firings: Vec<_> = (0..network.actions.len()).map(|it| meaning.firing(it)).collect();
        let set_up = meaning.set_up();
        let (mut variables, mut vars) = (vec![], vec![]);
        for part in &network.parts {
            let places =
                part.places.iter().map(|&it| (program.terms.variable(it).name.clone(), it));
            let data = part.data.iter().flat_map(|(name, data)| data.named_leaves(name));
            let data = data.map(|it| (it.0, program.terms.variable_of(it.1).expect("a variable")));
            for (name, var) in places.chain(data) {
                variables.push(format!("{}.{name}", part.name));
                vars.push(var);
            }
        }
        let mut states = IndexSet::from_iter(outcomes(&program, set_up, &vars, &[]));
        let (starts, mut steps, mut from) = (states.len(), vec![], 0);
        while let Some(state) = states.get_index(from).cloned() {
            for (action, &firing) in firings.iter().enumerate() {
                for next in outcomes(&program, firing, &vars, &state) {
                    steps.push(Step { from, action, to: states.insert_full(next).0 });
                }
            }
            from += 1;
        }
        let actions = network.actions.into_iter().map(|it| it.name).collect();
        Self { variables, actions, states, starts, steps }
    }
}

/// The values that `vars` can have once `procedure` has run from `state`.
fn outcomes(
    program: &Program,
    procedure: ProcedureId,
    vars: &[Var],
    state: &[Value],
) -> Vec<Vec<Value>> {
    let (mut all, mut scripts) = (vec![], vec![vec![]]);
    while let Some(script) = scripts.pop() {
        let left = RefCell::new(script.iter());
        let choose = |_: &_| left.borrow_mut().next().map(|&it| Value::Bool(it));
        let mut interpreter = Interpreter::new(program, choose);
        vars.iter().zip(state).for_each(|(&var, it)| interpreter.set(var, it.clone()));
        match interpreter.run(procedure) {
            Ok(()) => all.push(Vec::from_iter(vars.iter().map(|&it| interpreter.get(it)))),
            Err(Stop::BadChoice) => {
                scripts.extend([false, true].map(|it| [&script[..], &[it]].concat()));
            }
            Err(_) => {}
        }
    }
    all
}
