//! Replaces a loop that has invariants by one round from any state that meets them.

use rustc_hash::FxHashSet;
use tenon_core::program::{
    Block, BlockId, ClauseId, Exit, Graph, ProcedureId, Program, Region, Statement,
};
use tenon_core::term::{Type, Var};

use crate::reach::{self, Follow};

struct Cut {
    head: BlockId,
    members: Vec<BlockId>,
    changed: Vec<Var>,
    supports: Vec<ClauseId>,
}

/// Cuts the loops of `procedure` that have invariants, and says whether there were any.
pub fn cut(program: &mut Program, procedure: ProcedureId) -> bool {
    let Some(graph) = &program[procedure].body else { return false };
    if graph.blocks.iter().all(|block| block.invariants.is_empty()) {
        return false;
    }
    let mut cuts = vec![];
    let regions = graph.regions();
    let reachable: Vec<_> = regions.iter().flat_map(Region::blocks).collect();
    find(program, graph, &reachable, &regions, &mut cuts);
    let mut graph = graph.clone();
    for cut in &cuts {
        apply(program, &mut graph, cut);
    }
    program[procedure].body = Some(graph);
    !cuts.is_empty()
}

/// Lets any time pass.
pub fn elapse(program: &mut Program) -> [Statement; 2] {
    let duration = program.terms.declare("duration", Type::natural());
    let (now, passed) = (program.terms.var(program.clock), program.terms.var(duration));
    let later = program.terms.add(now, passed);
    [Statement::Havoc(duration), Statement::Assign(vec![(program.clock, later)])]
}

fn find(
    program: &Program,
    graph: &Graph,
    reachable: &[BlockId],
    regions: &[Region],
    cuts: &mut Vec<Cut>,
) {
    for region in regions {
        let Region::Loop(head, rest) = region else { continue };
        find(program, graph, reachable, rest, cuts);
        let members = region.blocks();
        if graph.blocks[head.0].invariants.is_empty()
            || has_side_entrance(graph, reachable, &members)
        {
            continue;
        }
        let within =
            |follow| reach::blocks(program, members.iter().map(|it| &graph.blocks[it.0]), follow);
        let supports = reach::supports(program, &within(Follow::All));
        cuts.push(Cut {
            head: *head,
            changed: changed(program, &within(Follow::Own)),
            supports,
            members,
        });
    }
}

/// Whether a jump enters the loop anywhere but at its head. Such a loop is unwound instead.
fn has_side_entrance(graph: &Graph, reachable: &[BlockId], members: &[BlockId]) -> bool {
    let inside: FxHashSet<_> = members.iter().copied().collect();
    let outside = reachable.iter().filter(|it| !inside.contains(it));
    let mut targets = outside.flat_map(|it| graph.blocks[it.0].exit.successors());
    targets.any(|target| target != members[0] && inside.contains(&target))
}

fn changed(program: &Program, blocks: &[&Block]) -> Vec<Var> {
    let mut changed = vec![];
    let targets = |assignments: &[(Var, _)]| assignments.iter().map(|it| it.0).collect::<Vec<_>>();
    for statement in reach::statements(blocks) {
        match statement {
            Statement::Assign(assignments) => changed.extend(targets(assignments)),
            Statement::Havoc(var) => changed.push(*var),
            Statement::Call(call) => {
                changed.extend(targets(&call.outputs));
                changed.extend(if call.instance.is_some() {
                    vec![program.clock]
                } else {
                    targets(&call.inputs)
                });
            }
            _ => {}
        }
    }
    reach::distinct(changed)
}

fn apply(program: &mut Program, graph: &mut Graph, cut: &Cut) {
    let invariants = std::mem::take(&mut graph.blocks[cut.head.0].invariants);
    let checks: Vec<_> = invariants.iter().map(|&clause| Statement::Check(clause)).collect();

    let round_end = BlockId(graph.blocks.len());
    graph.blocks.push(Block { invariants: vec![], statements: checks.clone(), exit: Exit::Halt });
    for member in &cut.members {
        graph.blocks[member.0].exit.redirect(cut.head, round_end);
    }

    let mut entry = checks;
    // The rounds that are skipped here may have failed anywhere in the loop.
    entry.extend(cut.supports.iter().map(|&clause| Statement::Rely(clause)));
    for &var in &cut.changed {
        if var == program.clock {
            entry.extend(elapse(program));
        } else {
            entry.push(Statement::Havoc(var));
        }
    }
    entry.extend(invariants.iter().map(|&it| Statement::Given(it, program[it].condition)));
    graph.blocks[cut.head.0].statements.splice(0..0, entry);
}
