//! What is wrong with a tree.

use tenon_core::source::MAX_NESTING;

use super::tree::{Name, Site};
use crate::syntax::did_you_mean;

/// A fault in the input.
#[derive(Debug)]
pub struct Fault {
    /// Where it is.
    pub site: Site,
    /// The cause, as a sentence without a capital or a full stop.
    pub message: String,
}

/// A result, or the first fault.
pub type Fallible<T> = Result<T, Fault>;

impl Site {
    /// A fault here.
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { site: self, message: message.into() }
    }

    /// Fails if something that lies `depth` levels in may not go one further.
    pub(super) fn within_nesting(self, depth: usize) -> Fallible<()> {
        if depth > MAX_NESTING {
            return Err(
                self.fault(format!("this nests deeper than the limit of {MAX_NESTING} levels"))
            );
        }
        Ok(())
    }
}

impl Name {
    /// The fault that this name `predicate`, such as "is declared twice".
    pub fn fault(&self, predicate: impl AsRef<str>) -> Fault {
        self.site.fault(format!("`{}` {}", self.text, predicate.as_ref()))
    }

    /// The fault that this names no `what`.
    pub fn unknown(&self, what: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Fault {
        let hint = did_you_mean(&self.text, known);
        self.site.fault(format!("there is no {what} `{}`{hint}", self.text))
    }

    /// Fails unless what this names, which takes `wanted` of `what`, is given as many.
    pub fn takes(&self, what: &str, wanted: usize, given: usize) -> Fallible<()> {
        if wanted == given {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        Err(self.fault(format!("takes {wanted} {what}{plural}, but is given {given}")))
    }
}
