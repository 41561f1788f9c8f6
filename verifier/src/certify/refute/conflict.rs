//! Learning from a conflict, at its first unique implication point.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::search::{Conflict, Entry, Search};
use super::{Lesson, Reason, Refutation};
use crate::certify::expr::Expr;

pub(super) struct Learned {
    lesson: Lesson,
    /// The atoms of level 0 that it needs.
    settled: Vec<Expr>,
    /// How many literals of level 0 came before it.
    after: usize,
}

impl Search<'_> {
    /// Learns a clause and goes back to where it applies. Gives the proof once that is complete.
    pub(super) fn learn(&mut self, (last, atoms): Conflict) -> Option<Refutation> {
        let (mut involved, mut settled, mut steps) = (BTreeSet::new(), vec![], vec![]);
        self.involve(atoms, &mut involved, &mut settled);
        let level = |search: &Self, at: Option<&usize>| at.map_or(0, |&it| search.trail[it].level);
        while let Some(&top) = involved.last()
            && level(self, involved.iter().nth_back(1)) == self.trail[top].level
        {
            involved.pop_last();
            while self.trail.len() > top + 1 {
                self.retract();
            }
            let entry = self.retract()?;
            let (reason, atoms) = self.explain(&entry)?;
            steps.push((entry.literal, reason));
            self.involve(atoms, &mut involved, &mut settled);
        }
        steps.reverse();
        let absurd: Vec<_> = involved.iter().map(|&it| self.trail[it].literal).collect();
        let Some(&(atom, truth)) = absurd.last() else {
            return Some(self.conclude(Lesson { absurd, clause: None, steps, last }, settled));
        };
        self.level = level(self, involved.iter().nth_back(1));
        while self.trail.last().is_some_and(|it| it.level > self.level) {
            self.retract();
        }
        let clause = (absurd.len() > 1).then(|| self.exprs.denial(&absurd));
        let cause = clause.map(|it| self.constrain(it, Reason::Given(it)));
        let after = self.trail.partition_point(|it| it.level == 0);
        self.lessons.push(Learned {
            lesson: Lesson { absurd, clause, steps, last },
            settled,
            after,
        });
        self.assign((atom, !truth), cause);
        None
    }

    /// Notes the positions of `atoms` on the trail, or the atoms themselves if they are of level 0.
    fn involve(&mut self, atoms: Vec<Expr>, at: &mut BTreeSet<usize>, settled: &mut Vec<Expr>) {
        for expr in atoms {
            let atom = &mut self.atoms[&expr];
            atom.stamp = self.lessons.len() + 1;
            match self.trail[atom.position].level {
                0 => settled.push(expr),
                _ => _ = at.insert(atom.position),
            }
        }
    }

    /// Why `entry`, which has just been taken back, was forced.
    fn explain(&mut self, entry: &Entry) -> Option<Conflict> {
        let ((expr, reason), (atom, truth)) = (&self.constraints[entry.cause?], entry.literal);
        let mut atoms = vec![];
        self.truths.atoms.insert(atom, !truth);
        self.truths.truth(self.exprs, *expr);
        self.truths.blame(self.exprs, *expr, true, &mut atoms);
        self.truths.atoms.remove(&atom);
        atoms.retain(|&it| it != atom);
        Some((reason.clone(), atoms))
    }

    /// `last`, after just the lessons and the literals of level 0 that it needs.
    fn conclude(&mut self, last: Lesson, settled: Vec<Expr>) -> Refutation {
        let mut needed: FxHashSet<_> = last.used().chain(settled).collect();
        let mut kept = vec![last];
        loop {
            let length = self.trail.len();
            if let Some(Learned { lesson, settled, .. }) =
                self.lessons.pop_if(|it| length <= it.after)
            {
                if needed.contains(&lesson.clause.unwrap_or(lesson.absurd[0].0)) {
                    needed.extend(lesson.used().chain(settled));
                    kept.push(lesson);
                }
            } else if let Some(entry) = self.retract() {
                let (atom, truth) = entry.literal;
                if let Some((last, atoms)) =
                    needed.contains(&atom).then(|| self.explain(&entry)).flatten()
                {
                    let lesson =
                        Lesson { absurd: vec![(atom, !truth)], clause: None, steps: vec![], last };
                    needed.extend(lesson.used().chain(atoms));
                    kept.push(lesson);
                }
            } else {
                kept.reverse();
                return Refutation(kept);
            }
        }
    }
}
