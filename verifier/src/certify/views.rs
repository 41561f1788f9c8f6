//! Evidence by a closed set of views. Coq finds the set again by itself, so this is a rehearsal of
//! `States.v`: it says whether that search will succeed, and within which limits.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::expr::{Expr, Exprs, Node};
use super::focus::Focus;
use super::model::{Action, Assignments, Model, Move};
use super::range::{Knowledge, Range, decided, exactly};
use crate::solver::Work;

/// A range is followed value by value if it is narrower than this.
const WIDEST: i128 = 16;
/// The most internal moves in a row.
const MOST_MOVES: usize = 20_000;

/// What is kept of one part; nothing, if both are empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Glimpse {
    places: Vec<bool>,
    variables: Vec<(usize, Range)>,
}

/// A glimpse of each part in the focus.
type View = Vec<(usize, Rc<Glimpse>)>;

/// A search that has come to an end.
#[derive(Default)]
pub struct Closure {
    pub focus: Focus,
    pub views: usize,
    /// The most internal moves in a row.
    pub moves: usize,
}

/// Searches, unless the work runs out. If `must_be_live`, each view must have an enabled action.
pub fn close(
    exprs: &Exprs,
    model: &Model,
    focus: Focus,
    must_be_live: bool,
    allowance: &mut Work,
) -> Option<Closure> {
    let mut search = Search { exprs, model, allowance, moves: 0 };
    let blank = |(&part, variables): (&usize, &Vec<usize>)| {
        let places = vec![false; model.behaviour(part).places.len()];
        (
            part,
            Rc::new(Glimpse {
                places,
                variables: variables.iter().map(|&it| (it, exactly(0))).collect(),
            }),
        )
    };
    let firsts = search.product(&focus.iter().map(blank).collect(), |search, part, glimpse| {
        let made = search.made(glimpse, &model.behaviour(part).initial)?;
        search.settle(part, made, 0)
    })?;
    let (mut views, mut next) = (IndexSet::<_, FxBuildHasher>::from_iter(firsts), 0);
    while let Some(view) = views.get_index(next).cloned() {
        let mut is_live = !must_be_live;
        for action in &model.actions {
            let fires = search.fires(&view, action)?;
            is_live |= fires == Some(true);
            if fires != Some(false) {
                views.extend(search.successors(&view, action)?);
            }
        }
        next += 1;
        is_live.then_some(())?;
    }
    Some(Closure { focus, views: views.len(), moves: search.moves })
}

/// Reads the expressions of one part, or of the whole network.
struct Guesser<'a> {
    own: Option<&'a Glimpse>,
    view: &'a [(usize, Rc<Glimpse>)],
    has_overflowed: bool,
}

fn glimpse_of(view: &[(usize, Rc<Glimpse>)], part: usize) -> Option<&Glimpse> {
    Some(&view[view.binary_search_by_key(&part, |it| it.0).ok()?].1)
}

impl Knowledge for Guesser<'_> {
    fn known(&self, _: Expr, node: Node) -> Range {
        let (Node::Marked(cell) | Node::Value(cell)) = node else { return None };
        let glimpse = cell.part.map_or(self.own, |it| glimpse_of(self.view, it))?;
        match node {
            Node::Marked(_) => exactly(glimpse.places[cell.at]),
            _ => glimpse.variables.iter().find(|it| it.0 == cell.at)?.1,
        }
    }

    fn overflow(&mut self) {
        self.has_overflowed = true;
    }
}

/// Its methods give nothing once a limit is reached.
struct Search<'a> {
    exprs: &'a Exprs,
    model: &'a Model,
    allowance: &'a mut Work,
    moves: usize,
}

type Source<'a> = (Option<&'a Glimpse>, &'a [(usize, Rc<Glimpse>)]);

impl Search<'_> {
    fn spend(&mut self, work: usize) -> Option<()> {
        let left = self.allowance.checked_sub(work as Work);
        *self.allowance = left.unwrap_or(0);
        left.map(drop)
    }

    fn guess(&mut self, (own, view): Source, expr: Expr) -> Option<Range> {
        self.spend(self.exprs.size(expr))?;
        let mut guesser = Guesser { own, view, has_overflowed: false };
        let range = guesser.estimate(self.exprs, expr);
        (!guesser.has_overflowed).then_some(range)
    }

    /// Whether `made` is possible, if that is known.
    fn can(&mut self, own: Option<&Glimpse>, made: &Move) -> Option<Option<bool>> {
        if own.is_some_and(|own| made.from.iter().any(|&it| !own.places[it])) {
            return Some(Some(false));
        }
        let guard = decided(self.guess((own, &[]), made.guard)?);
        Some(guard.filter(|&holds| !holds || own.is_some() || made.from.is_empty()))
    }

    /// Whether `action` is enabled, if that is known.
    fn fires(&mut self, view: &View, action: &Action) -> Option<Option<bool>> {
        let mut is_sure = true;
        self.spend(action.roles.len())?;
        for role in action.roles.iter().filter(|it| !it.optional) {
            let moves =
                self.model.offered(role).map(|it| self.can(glimpse_of(view, role.part), it));
            let answers: Vec<_> = moves.collect::<Option<_>>()?;
            if answers.iter().all(|&it| it == Some(false)) {
                return Some(Some(false));
            }
            is_sure &= answers.contains(&Some(true));
        }
        for (test, wanted) in [(action.provided, true), (action.unless, false)] {
            match decided(self.guess((None, view), test)?) {
                Some(truth) if truth != wanted => return Some(Some(false)),
                truth => is_sure &= truth.is_some(),
            }
        }
        Some(is_sure.then_some(true))
    }

    fn assigned(
        &mut self,
        source: Source,
        sets: &Assignments,
        old: Glimpse,
    ) -> Option<Vec<Glimpse>> {
        let mut all = vec![old];
        for &(variable, expr) in sets {
            let Some(at) = all[0].variables.iter().position(|it| it.0 == variable) else {
                continue;
            };
            let values = match self.guess(source, expr)? {
                Some((low, high)) if high.saturating_sub(low) < WIDEST => {
                    (low..=high).map(exactly).collect()
                }
                _ => vec![None],
            };
            self.spend(all.len() * values.len())?;
            let with = |(glimpse, &value): (&Glimpse, &Range)| {
                let mut glimpse = glimpse.clone();
                glimpse.variables[at].1 = value;
                glimpse
            };
            all = all
                .iter()
                .flat_map(|it| values.iter().map(move |value| (it, value)))
                .map(with)
                .collect();
        }
        Some(all)
    }

    fn made(&mut self, glimpse: &Glimpse, made: &Move) -> Option<Vec<Glimpse>> {
        let mut moved = glimpse.clone();
        made.from.iter().for_each(|&it| moved.places[it] = false);
        made.to.iter().for_each(|&it| moved.places[it] = true);
        self.assigned((Some(glimpse), &[]), &made.effect, moved)
    }

    /// What each of `moves` that `before` allows makes of `glimpse`, and whether none need be made.
    fn picked<'m>(
        &mut self,
        before: &Glimpse,
        glimpse: &Glimpse,
        moves: impl Iterator<Item = &'m Move>,
    ) -> Option<(Vec<Glimpse>, bool)> {
        let (mut all, mut may_stay) = (vec![], true);
        for made in moves {
            let can = self.can(Some(before), made)?;
            may_stay &= can != Some(true);
            if can != Some(false) {
                all.extend(self.made(glimpse, made)?);
            }
        }
        Some((all, may_stay))
    }

    /// Where the internal moves of `part` can end, from `glimpses`, after `made` of them so far.
    fn settle(&mut self, part: usize, glimpses: Vec<Glimpse>, made: usize) -> Option<Vec<Glimpse>> {
        let mut ends = vec![];
        for glimpse in glimpses {
            self.moves = Some(self.moves.max(made)).filter(|&it| it < MOST_MOVES)?;
            let internal = self.model.behaviour(part).internal.iter();
            let (next, may_stay) = self.picked(&glimpse, &glimpse, internal)?;
            ends.extend(may_stay.then_some(glimpse));
            ends.extend(self.settle(part, next, made + 1)?);
        }
        Some(ends)
    }

    fn successors(&mut self, view: &View, action: &Action) -> Option<Vec<View>> {
        self.product(view, |search, part, before| {
            let transferred = match action.transfer.iter().find(|it| it.0 == part) {
                Some((_, sets)) => search.assigned((None, view), sets, before.clone())?,
                None => vec![before.clone()],
            };
            let Some(role) = action.roles.iter().find(|it| it.part == part) else {
                return Some(transferred);
            };
            let mut played = vec![];
            for glimpse in transferred {
                let (made, may_stay) =
                    search.picked(before, &glimpse, search.model.offered(role))?;
                played.extend(made.into_iter().chain(may_stay.then_some(glimpse)));
            }
            search.settle(part, played, 0)
        })
    }

    /// Every way to pick one of the `options` for each part of `view`.
    fn product(
        &mut self,
        view: &View,
        mut options: impl FnMut(&mut Self, usize, &Glimpse) -> Option<Vec<Glimpse>>,
    ) -> Option<Vec<View>> {
        let mut all = vec![view.clone()];
        for (at, (part, glimpse)) in view.iter().enumerate() {
            let options = options(self, *part, glimpse)?;
            self.spend(
                all.len() * options.len() * (glimpse.places.len() + glimpse.variables.len()),
            )?;
            if let [only] = &options[..] {
                if only != &**glimpse {
                    let only = Rc::new(only.clone());
                    all.iter_mut().for_each(|it| it[at].1 = only.clone());
                }
                continue;
            }
            self.spend(all.len() * options.len() * view.len())?;
            let earlier = std::mem::take(&mut all);
            for option in options.into_iter().map(Rc::new) {
                let start = all.len();
                all.extend(earlier.iter().cloned());
                all[start..].iter_mut().for_each(|it| it[at].1 = option.clone());
            }
        }
        Some(all)
    }
}
