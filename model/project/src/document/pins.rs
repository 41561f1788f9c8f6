//! The pins of running designs, which wires join.

use super::{Design, Implementation};

/// What a pin is, seen from its own design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PinKind {
    /// A signal or a variable that a wire sets.
    Input,
    /// A signal or a variable that a wire reads.
    Output,
    /// A message that it receives.
    Receives,
    /// A message that it sends.
    Sends,
}

/// The side of a system that a design is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// It advances in every step.
    Hardware,
    /// It joins the two.
    Bridge,
    /// It moves when the scheduler picks it.
    Software,
}

impl PinKind {
    /// Whether wires start here.
    pub fn is_source(self) -> bool {
        matches!(self, Self::Output | Self::Sends)
    }

    /// Whether it is a message.
    pub fn is_message(self) -> bool {
        matches!(self, Self::Receives | Self::Sends)
    }
}

impl Design {
    /// Its lane, if it runs by itself and is no system.
    pub fn lane(&self) -> Option<Lane> {
        match self.implementation {
            Some(Implementation::Machine(_)) => Some(Lane::Software),
            Some(Implementation::Bridge(_)) => Some(Lane::Bridge),
            Some(Implementation::System(_)) => None,
            _ => self.is_running().then_some(Lane::Hardware),
        }
    }

    /// The pins that the project itself declares. Those of Verilog and Lustre are in their sources,
    /// and those of a system are its `pins`.
    pub fn pins(&self) -> Vec<(&str, PinKind)> {
        fn all<'a, S: AsRef<str> + ?Sized + 'a>(
            names: impl IntoIterator<Item = &'a S>,
            kind: PinKind,
        ) -> Vec<(&'a str, PinKind)> {
            names.into_iter().map(|it| (it.as_ref(), kind)).collect()
        }
        match &self.implementation {
            Some(Implementation::Machine(it)) => [
                all(it.data.iter().filter(|it| it.1.input).map(|it| it.0), PinKind::Input),
                all(
                    it.data.iter().filter(|it| it.1.exported && !it.1.input).map(|it| it.0),
                    PinKind::Output,
                ),
                all(it.receives.keys(), PinKind::Receives),
                all(it.sends.keys(), PinKind::Sends),
            ]
            .concat(),
            Some(Implementation::Bridge(it)) => [
                all(it.inputs(), PinKind::Input),
                all(it.registers().map(|it| it.0), PinKind::Output),
                all(it.returns(), PinKind::Receives),
                all(it.interrupts.keys(), PinKind::Sends),
            ]
            .concat(),
            _ => {
                [all(self.inputs.keys(), PinKind::Input), all(self.outputs.keys(), PinKind::Output)]
                    .concat()
            }
        }
    }
}
