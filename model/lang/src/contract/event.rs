//! Events with data: a message, a port or a call. As a condition one says whether it occurs, and
//! its data are its fields.

use tenon_core::program::{Data, Named};
use tenon_core::term::Term;

/// The event that `occurs`, with `fields`.
pub fn event(occurs: Term, fields: Vec<Named>) -> Data {
    match fields.is_empty() {
        true => Data::Scalar(occurs),
        false => Data::Record([vec![(String::new(), Data::Scalar(occurs))], fields].concat()),
    }
}

/// Whether `data`, which is an event or a scalar, occurs.
pub fn occurs(data: &Data) -> Option<Term> {
    match data {
        Data::Scalar(term) | Data::Enum(term, _) => Some(*term),
        Data::Record(fields) => {
            fields.first().filter(|it| it.0.is_empty()).and_then(|it| occurs(&it.1))
        }
        Data::Array(_) => None,
    }
}

/// `data` as a trace shows it: an event, and then each of its fields.
pub fn flattened(name: &str, data: &Data) -> Vec<Named> {
    match data {
        Data::Record(fields) if occurs(data).is_some() => {
            let named = |it: &Named| {
                (format!("{name}.{}", it.0).trim_end_matches('.').to_owned(), it.1.clone())
            };
            fields.iter().map(named).collect()
        }
        _ => vec![(name.to_owned(), data.clone())],
    }
}
