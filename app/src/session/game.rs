//! The token game: orders to a simulator, and what is shown after each.

use std::sync::Arc;

use tenon_core::network::{Blocked, Network, Role};
use tenon_core::program::Event;
use tenon_core::run::Trace;
use tenon_core::simulate::{Alternatives, Refusal, Simulator};
use tenon_verifier::Plan;

use super::Chronicle;

/// An action with more ways to fire than this leaves the choice to chance.
const MOST_WAYS: usize = 16;
/// How many blocked actions are explained while others can still fire.
const MOST_BLOCKED: usize = 200;

/// What a simulator is asked to do.
pub enum Order {
    /// Fires this choice, in place of all that lay ahead.
    Fire(Choice),
    /// Fires so many actions at random.
    Random(usize),
    /// Goes so many steps back, or forth; at the end of the run, at random.
    Move(isize),
    /// Goes to the state after so many actions.
    GoTo(usize),
    /// Repeats a trace, as far as the step of this index.
    Follow(Arc<Trace>, usize),
    /// Repeats the run of a model that may have changed, and goes to this position in it.
    Repeat(Arc<Trace>, usize),
}

/// One way in which an enabled action can fire.
#[derive(Clone)]
pub struct Choice {
    /// The name of the action.
    pub name: String,
    /// Who takes part, and where those go that have a choice.
    pub detail: String,
    action: usize,
    moves: Vec<(usize, usize)>,
}

/// A state of the game.
#[derive(Default)]
pub struct Moment {
    /// The whole run, with what lies ahead after going back.
    pub chronicle: Arc<Chronicle>,
    /// How many actions have fired before this state.
    pub position: usize,
    /// What can fire.
    pub choices: Vec<Choice>,
    /// What cannot, and why.
    pub blocked: Vec<Blocked>,
    /// Whether the run has ended in a deadlock.
    pub is_dead: bool,
    /// The claim of the check that has ended the run.
    pub failure: Option<String>,
    /// Why the last order was not carried out in full.
    pub refusal: Option<String>,
}

/// A simulator, with its run as it was last shown.
pub struct Game {
    simulator: Simulator,
    chronicle: Arc<Chronicle>,
}

impl Game {
    /// A game of `component` that has just started.
    pub fn new(plan: &Plan, component: &str, seed: u64) -> Result<Self, String> {
        let simulator = plan.simulator(component, seed).ok_or("there is nothing to simulate")?;
        let simulator = simulator.map_err(|refusal| refusal.0)?;
        let chronicle = Chronicle::default().continued(0, &simulator.trace().steps).into();
        Ok(Self { simulator, chronicle })
    }

    /// The order that takes another game to where this one is.
    pub fn handover(&self) -> Order {
        Order::Repeat(Arc::new(self.simulator.trace().clone()), self.simulator.position())
    }

    /// Carries out `order`, and says what can be seen then.
    pub fn play(&mut self, order: &Order) -> Moment {
        let simulator = &mut self.simulator;
        let (position, is_at_end) =
            (simulator.position(), simulator.position() == simulator.length());
        let mut kept = Some((position + 1, simulator.step() + 1));
        let done = match *order {
            Order::Fire(ref choice) => simulator.fire(choice.action, &choice.moves),
            Order::Random(count) => wander(simulator, count),
            Order::Move(1..) if is_at_end => wander(simulator, 1),
            Order::Move(steps) => {
                simulator.go_to(position.saturating_add_signed(steps));
                return self.moment(None);
            }
            Order::GoTo(position) => {
                simulator.go_to(position);
                return self.moment(None);
            }
            Order::Follow(ref trace, step) => {
                kept = None;
                simulator.follow(trace, step)
            }
            Order::Repeat(ref trace, position) => {
                kept = None;
                let done = simulator.follow(trace, 0).or_else(|_| imitate(simulator, trace));
                simulator.go_to(position);
                done
            }
        };
        let (rows, steps) = kept.unwrap_or_default();
        let steps = simulator.trace().steps.get(steps..).unwrap_or_default();
        self.chronicle = Arc::new(self.chronicle.continued(rows, steps));
        self.moment(done.err())
    }

    fn moment(&self, refusal: Option<Refusal>) -> Moment {
        let (simulator, enabled) = (&self.simulator, self.simulator.enabled());
        let network = simulator.network();
        let is_dead = simulator.failure() == Some(network.deadlock);
        let blocked = (0..network.actions.len()).filter_map(|it| simulator.blocked(it));
        Moment {
            chronicle: self.chronicle.clone(),
            position: simulator.position(),
            choices: enabled.into_iter().flat_map(|it| self.choices(it)).collect(),
            blocked: blocked.take(if is_dead { usize::MAX } else { MOST_BLOCKED }).collect(),
            is_dead,
            failure: simulator.failure().map(|it| simulator.program()[it].text.clone()),
            refusal: refusal.map(|it| it.0),
        }
    }

    fn choices(&self, action: usize) -> Vec<Choice> {
        let (network, ready) = (self.simulator.network(), self.simulator.alternatives(action));
        let names: Vec<_> = ready.iter().take(8).map(|it| &*network.parts[it.part].name).collect();
        let detail = names.join(", ") + if ready.len() > names.len() { ", …" } else { "" };
        let name = network.actions[action].name.clone();
        let mut ways = vec![Choice { name, detail, action, moves: vec![] }];
        for Alternatives { part, moves } in ready.iter().filter(|it| it.moves.len() > 1) {
            if ways.len() * moves.len() > MOST_WAYS {
                break;
            }
            let branch = |way: &Choice, (number, &made): (usize, &usize)| {
                let (owner, terms) = (&network.parts[*part], &self.simulator.program().terms);
                let to: Vec<_> =
                    owner.moves[made].to.iter().map(|&it| &*terms.variable(it).name).collect();
                let before =
                    if way.moves.is_empty() { String::new() } else { format!("{}; ", way.detail) };
                let detail =
                    format!("{before}{} → {} (way {})", owner.name, to.join(", "), number + 1);
                Choice { detail, moves: [&way.moves[..], &[(*part, made)]].concat(), ..way.clone() }
            };
            ways = ways
                .iter()
                .flat_map(|way| moves.iter().enumerate().map(|it| branch(way, it)))
                .collect();
        }
        ways
    }
}

/// Fires the actions of `trace` by their names, whatever values they now give.
fn imitate(simulator: &mut Simulator, trace: &Trace) -> Result<(), Refusal> {
    simulator.go_to(0);
    for (number, step) in trace.steps.iter().filter(|it| it.settles()).enumerate() {
        let Event::Action(name) = &step.event else { continue };
        let Network { actions, parts, .. } = simulator.network();
        let action = simulator.enabled().into_iter().find(|&it| actions[it].name == *name);
        let refusal = || Refusal(format!("the changed model cannot fire {name} in step {number}"));
        let action = action.ok_or_else(refusal)?;
        let made = |role: &Role| {
            Some((role.part, step.takers.iter().find(|it| it.part == parts[role.part].name)?.made))
        };
        let moves: Vec<_> = actions[action].roles.iter().filter_map(made).collect();
        simulator.fire(action, &moves)?;
    }
    Ok(())
}

fn wander(simulator: &mut Simulator, count: usize) -> Result<(), Refusal> {
    for _ in 0..count {
        if simulator.fire_at_random()?.is_none() {
            break;
        }
    }
    Ok(())
}
