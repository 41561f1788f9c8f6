//! Each monitor against a definition by quantifiers, on random lassos.

use rustc_hash::FxHashMap;
use tenon_core::temporal::Demand;
use tenon_core::term::{Term, Terms, Type, Value, Var, Walker};

use super::{Claim, Closing, Opening, Registers, Template, read};

const WITHIN: usize = 3;

/// The values of `e`, `f` and `d` in a stem, and in a loop that follows it for ever.
#[derive(Debug)]
struct Lasso {
    steps: Vec<[bool; 3]>,
    stem: usize,
}

impl Lasso {
    fn at(&self, step: usize, slot: usize) -> bool {
        let period = self.steps.len() - self.stem;
        self.steps[if step < self.stem { step } else { self.stem + (step - self.stem) % period }]
            [slot]
    }

    /// The steps from `first` that are enough to see all that ever happens.
    fn from(&self, first: usize) -> std::ops::Range<usize> {
        first..first + 2 * self.steps.len()
    }

    fn recurs(&self, slot: usize, value: bool) -> bool {
        self.steps[self.stem..].iter().any(|it| it[slot] == value)
    }
}

fn by_definition(template: &Template<usize>, run: &Lasso) -> bool {
    let (e, f) = (|step| run.at(step, 0), |step| run.at(step, 1));
    let (closing, d) =
        (template.closing.map(|it| it.0), |step| template.closing.is_some() && run.at(step, 2));
    let from = |first: usize| {
        let end = run.from(first).find(|&it| d(it));
        let includes_last = matches!(closing, Some(Closing::UnlessAfter | Closing::UntilAfter));
        let mut window = end.map_or(run.from(first), |end| first..end + usize::from(includes_last));
        let is_closed =
            end.is_some() || !matches!(closing, Some(Closing::Until | Closing::UntilAfter));
        match template.claim {
            Claim::Always => window.all(f) && is_closed,
            Claim::Never => !window.any(f) && is_closed,
            Claim::Eventually | Claim::Reachable => end.is_some() || window.any(f),
            Claim::Within => (first..first + WITHIN).any(|it| f(it) || d(it)),
            Claim::Repeatedly => end.is_some() || run.recurs(1, true),
            Claim::EventuallyAlways => end.is_some() || !run.recurs(1, false),
        }
    };
    match template.opening.map(|it| it.0) {
        None => from(0),
        Some(Opening::IfRepeatedly) => !run.recurs(0, true) || from(0),
        Some(Opening::IfEventuallyAlways) => run.recurs(0, false) || from(0),
        Some(Opening::After) => {
            // An `e` up to and including the step that pays a debt makes no new one.
            let (is_debt, mut next) =
                (matches!(template.claim, Claim::Eventually | Claim::Within), 0);
            (0..8 * run.steps.len()).all(|step| {
                if step < next || !e(step) {
                    return true;
                }
                let paid = run.from(step + 1).find(|&it| f(it) || d(it));
                next = paid.filter(|_| is_debt).map_or(0, |it| it + 1);
                from(step + 1)
            })
        }
    }
}

fn by_monitor(template: &Template<usize>, run: &Lasso) -> bool {
    let (mut terms, mut registers) = (Terms::default(), Registers::default());
    let inputs = ["e", "f", "d"].map(|it| terms.declare(it, Type::BOOL));
    let fill =
        |&slot: &usize| Some(if slot < 3 { terms.var(inputs[slot]) } else { terms.int(WITHIN) });
    let template = template.try_map(fill).expect("slots");
    let monitor = registers.monitor(&mut terms, &template);
    let demands: Vec<_> = monitor.safety.into_iter().chain(monitor.liveness).collect();
    let roots: Vec<_> = demands.iter().flat_map(Demand::terms).collect();
    let moves = registers.moves(&terms, roots.clone());
    let (mut state, mut history) =
        (FxHashMap::<Var, Value>::default(), FxHashMap::<Term, Vec<bool>>::default());
    let length = 12 * run.steps.len();
    for step in 0..length {
        state.extend((0..3).map(|slot| (inputs[slot], Value::Bool(run.at(step, slot)))));
        let mut read =
            |var| state.get(&var).cloned().unwrap_or(Value::zero(terms.variable(var).ty.sort()));
        let mut value = |term| Walker::default().walk(&terms, term, &mut read);
        for &root in &rustc_hash::FxHashSet::from_iter(roots.clone()) {
            history.entry(root).or_default().push(value(root).is_true());
        }
        let next: Vec<_> = moves.iter().map(|&(var, term)| (var, value(term))).collect();
        state.extend(next);
    }
    let recurs = |term: &Term| history[term][length / 2..].contains(&true);
    demands.iter().all(|demand| match demand {
        Demand::Safe(holds) => !history[holds].contains(&false),
        Demand::Reach(wanted) => history[wanted].contains(&true),
        Demand::Live { given, then } => !given.iter().all(recurs) || recurs(then),
    })
}

fn all_templates() -> Vec<Template<usize>> {
    let openings = Opening::ALL.iter().copied().map(Some).chain([None]);
    let ends = openings.flat_map(|it| {
        Closing::ALL.iter().copied().map(Some).chain([None]).map(move |end| (it, end))
    });
    let template = |claim: Claim, (opening, closing): (Option<Opening>, Option<Closing>)| {
        let (steps, allowed) =
            ((claim == Claim::Within).then_some(3), claim.allows(opening, closing));
        let (opening, closing) = (opening.map(|it| (it, 0)), closing.map(|it| (it, 2)));
        allowed.then_some(Template { opening, claim, steps, condition: 1, closing })
    };
    ends.flat_map(|ends| Claim::ALL.iter().filter_map(move |&claim| template(claim, ends)))
        .collect()
}

#[test]
fn each_monitor_agrees_with_its_definition_on_random_lassos() {
    let mut random = fastrand::Rng::with_seed(5);
    for template in all_templates() {
        let mut seen = [false; 2];
        for _ in 0..300 {
            let (length, odds) = (random.usize(1..7), [(); 3].map(|()| random.f32()));
            let steps = (0..length).map(|_| odds.map(|it| random.f32() < it)).collect();
            let run = Lasso { steps, stem: random.usize(0..length) };
            let holds = by_definition(&template, &run);
            assert_eq!(by_monitor(&template, &run), holds, "{template} on {run:?}");
            seen[usize::from(holds)] = true;
        }
        assert_eq!(seen, [true; 2], "{template} never told two runs apart");
    }
}

#[test]
fn each_template_is_read_as_it_is_written() {
    let templates = all_templates();
    let text = templates.iter().map(|it| format!("{it};\n")).collect::<String>();
    let filled =
        |it: &Template<_>| it.try_map(|slot: &super::Slot| text[slot.clone()].parse().ok());
    let again: Option<Vec<_>> = read(&text).expect("templates").iter().map(filled).collect();
    assert_eq!(again, Some(templates));
}

#[test]
fn what_is_no_template_is_refused_at_its_place() {
    let fault = |text| read(text).map_err(|it| (it.range.start, it.message)).expect_err("a fault");
    assert!(fault("Allways(x)").1.ends_with("did you mean `Always`?"));
    assert_eq!(
        fault("Always(x); Eventually(x) Until(y)"),
        (11, "there is no template `Eventually(...) Until(...)`".into())
    );
    assert_eq!(fault("Always(x +)").0, 10);
    assert_eq!(fault("Always(x) Never(y)").0, 10);
    assert_eq!(fault("").0, 0);
}
