//! A template in words.

use std::fmt::Display;

use super::{Claim, Closing, Opening, Template};

impl<T: Display> Template<T> {
    /// What it means, as a sentence.
    pub fn sentence(&self) -> String {
        let opening = match &self.opening {
            None if self.claim == Claim::Reachable => "In some run".to_owned(),
            None => "From the start".to_owned(),
            Some((Opening::After, it)) => format!("After each step with `{it}`"),
            Some((Opening::IfRepeatedly, it)) => format!("If `{it}` holds again and again"),
            Some((Opening::IfEventuallyAlways, it)) => format!("If `{it}` holds from some step on"),
        };
        let claim = match (self.claim, &self.steps) {
            (Claim::Always, _) => "holds in every step".to_owned(),
            (Claim::Never, _) => "holds in no step".to_owned(),
            (Claim::Within, Some(steps)) => format!("holds within {steps} steps"),
            (Claim::Eventually | Claim::Within | Claim::Reachable, _) => {
                "holds in some step".to_owned()
            }
            (Claim::Repeatedly, _) => "holds again and again".to_owned(),
            (Claim::EventuallyAlways, _) => "holds from some step on".to_owned(),
        };
        let closing = match &self.closing {
            None => String::new(),
            Some((_, it)) if !matches!(self.claim, Claim::Always | Claim::Never) => {
                format!(", unless `{it}` comes")
            }
            Some((Closing::Unless, it)) => {
                format!(" before the next with `{it}`, which need not come")
            }
            Some((Closing::UnlessAfter, it)) => {
                format!(" up to and including the next with `{it}`, which need not come")
            }
            Some((Closing::Until, it)) => format!(" before the next with `{it}`, which must come"),
            Some((Closing::UntilAfter, it)) => {
                format!(" up to and including the next with `{it}`, which must come")
            }
        };
        format!("{opening}, `{}` {claim}{closing}.", self.condition)
    }
}
