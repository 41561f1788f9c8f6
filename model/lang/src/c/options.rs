//! How C is to be read: the target, the header folders and the macros.

use std::path::PathBuf;
use std::str::FromStr;

/// What a compiler's command line would say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The widths of the integer types and pointers.
    pub target: Target,
    /// Folders to search for headers.
    pub include: Vec<PathBuf>,
    /// Macros, each `NAME` or `NAME=TEXT`.
    pub defines: Vec<String>,
}

/// A data model. All are little-endian, with a signed `char`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    /// 32-bit `int`; 64-bit `long` and pointers.
    #[default]
    Lp64,
    /// 32-bit `int`, `long` and pointers.
    Ilp32,
    /// 16-bit `int` and pointers; 32-bit `long`.
    Ip16,
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "lp64" => Ok(Self::Lp64),
            "ilp32" => Ok(Self::Ilp32),
            "ip16" => Ok(Self::Ip16),
            _ => Err(format!("`{name}` is no target; the targets are lp64, ilp32 and ip16")),
        }
    }
}

impl Target {
    pub(super) fn int_bits(self) -> u32 {
        if self == Self::Ip16 { 16 } else { 32 }
    }

    pub(super) fn long_bits(self) -> u32 {
        if self == Self::Lp64 { 64 } else { 32 }
    }

    pub(super) fn pointer_bits(self) -> u32 {
        if self == Self::Lp64 { 64 } else { self.int_bits() }
    }
}
