//! The checks that stand on each line of the sources.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use tenon_core::program::Kind;
use tenon_core::source::Origin;
use tenon_verifier::Plan;

use super::{Results, Status};

/// A check on a line.
pub struct Marked {
    /// Its id.
    pub id: String,
    /// How it stands.
    pub status: Status,
    /// Its index in the results, unless it is new since they were made.
    pub index: Option<usize>,
}

/// By canonical file and line, with the most urgent check of each line first.
pub type Marks = HashMap<PathBuf, BTreeMap<u32, Vec<Marked>>>;

/// The `results`, at the lines where the plan `newest` has its checks.
pub fn marks(results: &Results, newest: &Plan) -> Marks {
    let checked = results.plan.obligations().iter().enumerate();
    let indices: HashMap<_, _> = checked.map(|(index, it)| (&it.id, index)).collect();
    let (mut marks, mut files) = (Marks::new(), HashMap::<&Path, _>::new());
    for obligation in newest.obligations() {
        let Origin::File(position) = &obligation.origin else { continue };
        let index = indices.get(&obligation.id).copied();
        let status = index.map_or(Status::Stale, |index| results.statuses[index]);
        let file = files.entry(&position.file).or_insert_with(|| position.file.canonicalize().ok());
        if let Some(file) =
            file.clone().filter(|_| obligation.kind != Kind::Sanity || status.is_failure())
        {
            let line = marks.entry(file).or_default().entry(position.line).or_default();
            line.push(Marked { id: obligation.id.clone(), status, index });
        }
    }
    let lines = marks.values_mut().flat_map(BTreeMap::values_mut);
    lines.for_each(|line| line.sort_by_key(|it| it.status.rank()));
    marks
}
