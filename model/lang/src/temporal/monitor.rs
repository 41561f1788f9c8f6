//! The monitor of a template: one bit, which says whether its window is open.

use rustc_hash::FxHashMap;
use tenon_core::temporal::Demand;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Var};

use super::{Claim, Closing, Opening, Template};

/// What a template asks of a run. It may have a safety part and a liveness part.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Monitor {
    /// What no finite run may break; or, for `Reachable`, what one must reach.
    pub safety: Option<Demand>,
    /// What no endless run may break.
    pub liveness: Option<Demand>,
}

/// The registers of monitors. Equal templates share theirs, and so come out as equal terms.
#[derive(Default)]
pub struct Registers {
    known: FxHashMap<(&'static str, [Term; 3]), Term>,
    moves: FxHashMap<Var, Term>,
}

impl Registers {
    /// The value that `term` had in the step before; zero in the first.
    pub fn previous(&mut self, terms: &mut Terms, term: Term) -> Term {
        let node = terms.node(term);
        if let (Op::SignedToInt | Op::UnsignedToInt, &[bits]) = (node.op, node.operands()) {
            let before = self.previous(terms, bits);
            return terms.apply(node.op, &[before]);
        }
        self.register(terms, ("previous", [term; 3]), node.sort, |_, _| term)
    }

    /// The moves of all registers that `roots` depend on.
    pub fn moves(&self, terms: &Terms, roots: Vec<Term>) -> Vec<(Var, Term)> {
        let (mut moves, mut pending) = (std::collections::BTreeMap::new(), roots);
        while !pending.is_empty() {
            let read = terms.variables_in(std::mem::take(&mut pending));
            let found = read.into_iter().filter_map(|var| Some((var, *self.moves.get(&var)?)));
            pending.extend(found.filter(|it| moves.insert(it.0, it.1).is_none()).map(|it| it.1));
        }
        moves.into_iter().collect()
    }

    /// The monitor of `template`. The steps of `Within` must be a constant of at least 1.
    pub fn monitor(&mut self, terms: &mut Terms, template: &Template<Term>) -> Monitor {
        let (f, opening) = (template.condition, template.opening);
        let enable = opening.filter(|it| it.0 == Opening::After).map(|it| it.1);
        let discharge = template.closing.map_or(Term::FALSE, |it| it.1);
        let live =
            |given, then| Monitor { safety: None, liveness: Some(Demand::Live { given, then }) };
        let mut monitor = match template.claim {
            Claim::Reachable => Monitor { safety: Some(Demand::Reach(f)), liveness: None },
            Claim::Always | Claim::Never => {
                let open = self.window(terms, enable, discharge);
                let is_released = terms.implies(open, discharge);
                let closing = template.closing.map(|it| it.0);
                let includes_last =
                    matches!(closing, Some(Closing::UnlessAfter | Closing::UntilAfter));
                let checked = if includes_last { open } else { terms.not(is_released) };
                let wanted = if template.claim == Claim::Never { terms.not(f) } else { f };
                let must_come = matches!(closing, Some(Closing::Until | Closing::UntilAfter));
                Monitor {
                    safety: Some(Demand::Safe(terms.implies(checked, wanted))),
                    liveness: must_come
                        .then_some(Demand::Live { given: vec![], then: is_released }),
                }
            }
            Claim::Eventually | Claim::Within => {
                let met = terms.or(f, discharge);
                let open = self.debt(terms, enable, met);
                match template.steps {
                    Some(steps) => Monitor {
                        safety: Some(self.deadline(terms, open, met, steps)),
                        liveness: None,
                    },
                    None => live(vec![], terms.not(open)),
                }
            }
            Claim::Repeatedly | Claim::EventuallyAlways => {
                let open = self.window(terms, enable, discharge);
                let is_released = terms.implies(open, discharge);
                match template.claim {
                    Claim::Repeatedly => live(vec![], terms.or(is_released, f)),
                    _ => live(vec![terms.not(f)], is_released),
                }
            }
        };
        match (opening, &mut monitor.liveness) {
            (Some((Opening::IfRepeatedly, e)), Some(Demand::Live { given, .. })) => given.push(e),
            (Some((Opening::IfEventuallyAlways, e)), Some(Demand::Live { then, .. })) => {
                *then = terms.implies(e, *then)
            }
            _ => {}
        }
        monitor
    }

    /// `open' = enable || (open && !discharge)`
    fn window(&mut self, terms: &mut Terms, enable: Option<Term>, discharge: Term) -> Term {
        let Some(enable) = enable else { return self.not_yet(terms, discharge) };
        self.register(
            terms,
            ("window", [enable, discharge, discharge]),
            Sort::Bool,
            |terms, open| {
                let stays = terms.ite(discharge, Term::FALSE, open);
                terms.or(enable, stays)
            },
        )
    }

    /// `open' = open ? !discharge : enable`
    fn debt(&mut self, terms: &mut Terms, enable: Option<Term>, discharge: Term) -> Term {
        let Some(enable) = enable else { return self.not_yet(terms, discharge) };
        self.register(terms, ("debt", [enable, discharge, discharge]), Sort::Bool, |terms, open| {
            let stays = terms.not(discharge);
            terms.ite(open, stays, enable)
        })
    }

    /// That `event` has held in no earlier step.
    fn not_yet(&mut self, terms: &mut Terms, event: Term) -> Term {
        if event == Term::FALSE {
            return Term::TRUE;
        }
        let seen = self
            .register(terms, ("seen", [event; 3]), Sort::Bool, |terms, seen| terms.or(seen, event));
        terms.not(seen)
    }

    /// That a window is `met` in one of the first so many `steps` in which it is `open`.
    fn deadline(&mut self, terms: &mut Terms, open: Term, met: Term, steps: Term) -> Demand {
        let last = terms.value(steps).and_then(|it| it.signed()).unwrap_or_default() - 1u8;
        let (width, waits) = (last.bits().max(1) as u32, terms.ite(met, Term::FALSE, open));
        let waited = self.register(
            terms,
            ("waited", [waits, steps, steps]),
            Sort::Bits(width),
            |terms, waited| {
                let (zero, one) = (terms.bits(width, 0), terms.bits(width, 1));
                let longer = terms.add(waited, one);
                terms.ite(waits, longer, zero)
            },
        );
        let last = terms.bits(width, last);
        let is_last = terms.equal(waited, last);
        let is_late = terms.and(waits, is_last);
        Demand::Safe(terms.not(is_late))
    }

    fn register(
        &mut self,
        terms: &mut Terms,
        key: (&'static str, [Term; 3]),
        sort: Sort,
        next: impl FnOnce(&mut Terms, Term) -> Term,
    ) -> Term {
        *self.known.entry(key).or_insert_with(|| {
            let var = terms.declare(key.0, Type::Any(sort));
            let now = terms.var(var);
            self.moves.insert(var, next(terms, now));
            now
        })
    }
}
