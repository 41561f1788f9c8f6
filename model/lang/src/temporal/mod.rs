//! The templates of temporal contracts (Xie, Yang and Song), and the monitors that give them meaning.

mod monitor;
mod read;
mod sentence;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

pub use monitor::{Monitor, Registers};
pub use read::read;

/// A template, with a `T` in each of its slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template<T> {
    /// When it applies; from the start, if there is none.
    pub opening: Option<(Opening, T)>,
    /// What it asks of `condition`.
    pub claim: Claim,
    /// For [`Claim::Within`], the number of steps.
    pub steps: Option<T>,
    /// The paper's `f`.
    pub condition: T,
    /// What releases it.
    pub closing: Option<(Closing, T)>,
}

/// A part of a text.
pub type Slot = Range<usize>;

macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $word:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$each])* $word,)*
        }

        impl $name {
            /// Every kind. Each is written as its name.
            pub const ALL: &[Self] = &[$(Self::$word),*];
        }
    };
}

keywords! {
    /// The first part of a template.
    Opening {
        /// From the step after each one in which this holds.
        After,
        /// If this holds again and again.
        IfRepeatedly,
        /// If this holds from some step on.
        IfEventuallyAlways,
    }
}

keywords! {
    /// The main part of a template.
    Claim {
        /// It holds in each step.
        Always,
        /// It holds in no step.
        Never,
        /// It holds in some step.
        Eventually,
        /// It holds in one of the next so many steps.
        Within,
        /// It holds again and again.
        Repeatedly,
        /// It holds from some step on.
        EventuallyAlways,
        /// In some run it holds in some step.
        Reachable,
    }
}

keywords! {
    /// The last part of a template.
    Closing {
        /// Before the step in which this holds, if there is one.
        Unless,
        /// Up to and including that step, if there is one.
        UnlessAfter,
        /// Before the step in which this holds, which must come.
        Until,
        /// Up to and including that step, which must come.
        UntilAfter,
    }
}

impl Claim {
    /// Whether a template may have this claim between `opening` and `closing`.
    pub fn allows(self, opening: Option<Opening>, closing: Option<Closing>) -> bool {
        let is_conditional = opening.is_some_and(|it| it != Opening::After);
        match self {
            Self::Always | Self::Never => !is_conditional,
            Self::Reachable => opening.is_none() && closing.is_none(),
            _ if is_conditional => self != Self::Within && closing.is_none(),
            _ => closing.is_none_or(|it| it == Closing::Unless),
        }
    }
}

impl<T> Template<T> {
    /// The same template with `change` applied to each slot, unless that fails.
    pub fn try_map<U>(&self, mut change: impl FnMut(&T) -> Option<U>) -> Option<Template<U>> {
        let mut fill = |slot: Option<&T>| slot.map_or(Some(None), |it| change(it).map(Some));
        let opening = fill(self.opening.as_ref().map(|it| &it.1))?;
        let (steps, condition) = (fill(self.steps.as_ref())?, fill(Some(&self.condition))??);
        let closing = fill(self.closing.as_ref().map(|it| &it.1))?;
        Some(Template {
            opening: self.opening.as_ref().map(|it| it.0).zip(opening),
            claim: self.claim,
            steps,
            condition,
            closing: self.closing.as_ref().map(|it| it.0).zip(closing),
        })
    }
}

/// As the user writes it.
impl<T: fmt::Display> fmt::Display for Template<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.opening.iter().try_for_each(|(word, slot)| write!(f, "{word:?}({slot}) "))?;
        write!(f, "{:?}", self.claim)?;
        self.steps.iter().try_for_each(|steps| write!(f, "({steps}) "))?;
        write!(f, "({})", self.condition)?;
        self.closing.iter().try_for_each(|(word, slot)| write!(f, " {word:?}({slot})"))
    }
}
