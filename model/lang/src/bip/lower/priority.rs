//! The transitive closure of the priorities that are active in a state, as terms over that state.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use tenon_core::program::Standing;
use tenon_core::term::{Term, Terms};

use super::Lowering;
use super::action::{Check, Hazard, Scope};
use crate::bip::fault::Fallible;
use crate::bip::resolve::Rule;
use crate::bip::tree::Site;

const CYCLE: Hazard =
    Hazard::runtime("priorities", "the active priorities have no cycle", Standing::Essential);
/// The most steps that closing one knot of rules may take.
const MAX_WORK: usize = 4_000_000;

/// Things that may be enabled, with an edge from each to those that are directly above it.
#[derive(Default)]
pub struct Order(DiGraph<Term, Edge>);

struct Edge {
    active: Term,
    /// Whether it hides its lower end. If not, it only carries the closure on.
    hides: bool,
}

impl Order {
    /// Adds a thing, and gives its position.
    pub fn add(&mut self, enabled: Term) -> usize {
        self.0.add_node(enabled).index()
    }

    pub fn rule(&mut self, low: &[usize], high: &[usize], active: Term) {
        for &low in low.iter().filter(|_| active != Term::FALSE) {
            high.iter().for_each(|&high| self.edge(low, high, Edge { active, hides: true }));
        }
    }

    /// Lets the closure pass from `low` to `high`.
    pub fn pass(&mut self, low: usize, high: usize) {
        self.edge(low, high, Edge { active: Term::TRUE, hides: false });
    }

    fn edge(&mut self, low: usize, high: usize, edge: Edge) {
        self.0.add_edge(NodeIndex::new(low), NodeIndex::new(high), edge);
    }

    /// Whether an active edge leads from `node` to one at which `holds` is true.
    fn leads(&self, terms: &mut Terms, node: NodeIndex, holds: &[Term], hiding: bool) -> Term {
        let edges = self.0.edges(node).filter(|it| it.weight().hides || !hiding);
        edges.fold(Term::FALSE, |any, edge| {
            let next = terms.and(edge.weight().active, holds[edge.target().index()]);
            terms.or(any, next)
        })
    }
}

impl Lowering<'_, '_> {
    /// When `rule` applies.
    pub(super) fn active<T>(
        &mut self,
        owner: &str,
        scope: Scope,
        rule: &Rule<T>,
    ) -> Fallible<Term> {
        let (active, checks) = self.guard(scope, rule.guard, rule.name.site)?;
        self.watch(owner, Term::TRUE, checks);
        Ok(active)
    }

    /// For each thing in `order`, when something above it is enabled. Checks that there is no cycle.
    pub(super) fn close(&mut self, owner: &str, order: &Order, site: Site) -> Fallible<Vec<Term>> {
        let (graph, terms) = (&order.0, self.terms());
        // Whether it, or something above it, is enabled.
        let mut reaches: Vec<_> = graph.node_weights().copied().collect();
        // Whether a path goes on from it for ever, within the current knot.
        let mut endless = vec![Term::FALSE; reaches.len()];
        let mut cycle = Term::FALSE;
        for knot in kosaraju_scc(graph) {
            let edges: usize = knot.iter().map(|&it| graph.edges(it).count()).sum();
            if knot.len().saturating_mul(edges) > MAX_WORK && knot.len() > 1 {
                return Err(site.fault("too many of these priorities lie on one cycle"));
            }
            knot.iter().for_each(|it| endless[it.index()] = Term::TRUE);
            for &node in std::iter::repeat_n(&knot, knot.len()).flatten() {
                let above = order.leads(terms, node, &reaches, false);
                reaches[node.index()] = terms.or(graph[node], above);
                endless[node.index()] = order.leads(terms, node, &endless, false);
            }
            for node in knot {
                cycle = terms.or(cycle, std::mem::replace(&mut endless[node.index()], Term::FALSE));
            }
        }
        let hidden =
            graph.node_indices().map(|it| order.leads(terms, it, &reaches, true)).collect();
        if cycle != Term::FALSE {
            let condition = terms.not(cycle);
            self.watch(owner, Term::TRUE, vec![Check { hazard: &CYCLE, site, condition }]);
        }
        Ok(hidden)
    }
}
