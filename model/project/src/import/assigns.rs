//! From ACSL's `assigns` to a condition that says what is kept of each variable.

use tenon_lang::c::Shape;
use tenon_lang::syntax::{Binary, Dialect, Expr, ExprId, Tree, Unary, parse, with_stack};

use super::translate::Translator;

/// One step from a value to a part of it.
pub enum Step {
    Field(String),
    /// The elements between these ends, which are read at the call.
    Elements(Option<String>, Option<String>),
}

/// Something that may be assigned.
pub struct Location {
    pub variable: String,
    steps: Vec<Step>,
}

impl Translator<'_> {
    /// The locations of an `assigns` clause.
    pub fn locations(&mut self, text: &str) -> Option<Vec<Location>> {
        let listed = text.split("\\from").next()?;
        let (tree, root, faults) = parse(&format!("[{listed}]"), Dialect::Acsl);
        let places = tree.operands(root).into_iter().filter(|&it| tree.text(it) != "\\nothing");
        let locations = places.map(|place| self.location(&tree, place));
        locations.collect::<Option<_>>().filter(|_| faults.is_empty())
    }

    fn location(&mut self, tree: &Tree, id: ExprId) -> Option<Location> {
        let (whole, step) = match &tree[id] {
            Expr::Name(name) => return Some(Location { variable: name.clone(), steps: vec![] }),
            Expr::Field(record, field) => (*record, Step::Field(field.clone())),
            Expr::Index(array, index) => (*array, self.elements(tree, *index)?),
            Expr::Unary(Unary::Dereference, pointer) => match &tree[*pointer] {
                Expr::Name(name) if self.vocabulary.pointers.contains(name) => {
                    return self.location(tree, *pointer);
                }
                Expr::Chain(array, rest) if matches!(rest[..], [(Binary::Add, _)]) => {
                    (*array, self.elements(tree, rest[0].1)?)
                }
                _ => (*pointer, Step::Elements(Some("0".into()), Some("0".into()))),
            },
            _ => return None,
        };
        let mut location = with_stack(|| self.location(tree, whole))?;
        location.steps.push(step);
        Some(location)
    }

    fn elements(&mut self, tree: &Tree, index: ExprId) -> Option<Step> {
        let (low, high) = match tree[index] {
            Expr::Range(low, high) => (low, high),
            _ => (Some(index), Some(index)),
        };
        let mut end = |id: Option<ExprId>| match id {
            Some(id) if matches!(tree[id], Expr::Integer(_)) => Some(Some(tree.text(id).into())),
            Some(id) => self.old(tree, id).map(|it| Some(it.0)),
            None => Some(None),
        };
        Some(Step::Elements(end(low)?, end(high)?))
    }
}

/// That nothing of `variable` changes but `locations`; empty if all of it may.
pub fn kept(variable: &str, shape: &Shape, locations: &[Location]) -> Option<String> {
    let own = locations.iter().filter(|it| it.variable == variable);
    part_kept(variable, shape, own.map(|it| (vec![], &it.steps[..])).collect())
}

/// Each of `open` is the conditions under which a location is in `part`, and the way on to it.
fn part_kept(part: &str, shape: &Shape, open: Vec<(Vec<String>, &[Step])>) -> Option<String> {
    if open.iter().any(|(conditions, steps)| conditions.is_empty() && steps.is_empty()) {
        return Some(String::new());
    }
    match shape {
        Shape::Array(element, length) => {
            let index = format!("_i{}", part.matches('[').count());
            let inner = open.into_iter().map(|(mut conditions, steps)| match steps {
                [] => Some((conditions, steps)),
                [Step::Elements(low, high), rest @ ..] => {
                    conditions.extend(low.iter().map(|low| format!("{low} <= {index}")));
                    conditions.extend(high.iter().map(|high| format!("{index} <= {high}")));
                    Some((conditions, rest))
                }
                _ => None,
            });
            let inner = inner.collect::<Option<_>>()?;
            let body = with_stack(|| part_kept(&format!("{part}[{index}]"), element, inner))?;
            let last = length.saturating_sub(1);
            Some(if body.is_empty() {
                body
            } else {
                format!("forall({index} in 0..{last}, {body})")
            })
        }
        Shape::Record(fields) => {
            let field = |(name, shape): &(String, Shape)| {
                let inner = open.iter().filter_map(|(conditions, steps)| match steps {
                    [] => Some((conditions.clone(), *steps)),
                    [Step::Field(field), rest @ ..] if field == name => {
                        Some((conditions.clone(), rest))
                    }
                    _ => None,
                });
                with_stack(|| part_kept(&format!("{part}.{name}"), shape, inner.collect()))
            };
            let mut all: Vec<_> = fields.iter().map(field).collect::<Option<_>>()?;
            all.retain(|it| !it.is_empty());
            Some(all.join(" && "))
        }
        _ if open.iter().any(|it| !it.1.is_empty()) => None,
        scalar => {
            let mut cases: Vec<_> = open.iter().map(|it| it.0.join(" && ")).collect();
            cases.push(format!("{part} == old({part})"));
            if matches!(scalar, Shape::Float(_)) {
                cases.push(format!("isnan({part}) && isnan(old({part}))"));
            }
            Some(if cases.len() == 1 {
                cases.concat()
            } else {
                format!("({})", cases.join(" || "))
            })
        }
    }
}
