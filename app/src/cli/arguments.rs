//! What the command line accepts.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use tenon_core::program::Kind;

use super::simulate::Simulate;
use super::traces::Which;
use crate::diagram::dependency::Level;

/// Draw an embedded system, attach contracts, and verify it.
#[derive(Debug, Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    /// A file to open in the window
    pub file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Check a project or source files
    #[command(after_help = "Exit codes: 0 proved, 1 refuted, 2 bad input or usage, \
                            3 any other verdict, 4 internal error.")]
    Verify(Verify),
    /// Run a design with chosen or random inputs and actions, and monitor its contracts
    #[command(after_help = "Exit codes: 0 nothing failed, 1 a deadlock or a failed check, \
                            2 bad input or usage, 3 an assumption is broken or the run is not as \
                            its file says, 4 internal error.")]
    Simulate(Simulate),
    /// Write a Coq proof that a BIP system cannot deadlock
    #[command(after_help = "Exit codes: 0 certified, 1 refuted, 2 bad input or usage, \
                            3 undecided, 4 internal error.")]
    Certify(Certify),
    /// Derive the strongest postcondition and the time bounds of a composite
    Infer(Infer),
    /// Make an editable project from source files
    Import(Import),
    /// Write a system as BIP2 (.bip), or verify and write the dependency graph (.dot, .svg)
    Export(Export),
}

#[derive(Debug, Args)]
pub struct Verify {
    /// One project, or source files of one language
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Print one JSON object in place of the report
    #[arg(long)]
    pub json: bool,
    /// List the proved run-time and sanity checks one by one
    #[arg(long, short)]
    pub verbose: bool,
    /// Only these kinds of check, and what they rest on [default: all]
    #[arg(long, value_delimiter = ',', value_parser = kind_parser())]
    pub kind: Vec<Kind>,
    /// Of a BIP system, also check that each component can always move again
    #[arg(long)]
    pub progress: bool,
    /// Of a BIP system, count a state that can only loop to itself as a deadlock
    #[arg(long)]
    pub strict: bool,
    /// Of a BIP system, show the invariants that the proofs use
    #[arg(long)]
    pub invariants: bool,
    /// Save each counterexample and witness in this folder, as a .trace file
    #[arg(long, value_name = "DIR")]
    pub traces: Option<PathBuf>,
    /// Use no stored results
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Debug, Args)]
pub struct Certify {
    /// A project, or a BIP file
    pub file: PathBuf,
    /// The folder to write to; only the files of an earlier certificate are replaced
    #[arg(long, short, value_name = "DIR")]
    pub output: PathBuf,
    /// Do not run coqc
    #[arg(long)]
    pub no_check: bool,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Debug, Args)]
pub struct Infer {
    /// A project; `--top` names the composite
    pub file: PathBuf,
    /// The operation [default: each in turn]
    #[arg(long, value_name = "NAME")]
    pub operation: Option<String>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Debug, Args)]
pub struct Import {
    /// Source files of one language
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// The project to write; it must not exist yet
    #[arg(long, short, value_name = "OUT.tenon")]
    pub output: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Export {
    /// A project, or a source file
    pub file: PathBuf,
    /// The file to write; its extension names the format
    #[arg(long, short, value_name = "OUT")]
    pub output: PathBuf,
    /// Replace it if it exists
    #[arg(long)]
    pub force: bool,
    /// What a picture shows [default: drawing, or dependencies for .dot]
    #[arg(long)]
    pub view: Option<View>,
    /// What a node of the dependency graph stands for [default: contracts]
    #[arg(long)]
    pub level: Option<Level>,
    /// Give nodes to proved built-in checks, and to assumptions that restate one guarantee
    #[arg(long)]
    pub unfold: bool,
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub limits: Limits,
}

/// What an exported picture shows.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum View {
    /// The top design, or the one that --top names, as the canvas draws it
    Drawing,
    /// What each proof rests on
    Dependencies,
    /// The signals of a run
    Waves,
    /// A run as a sequence chart
    Sequence,
}

/// How the input is read.
#[derive(Clone, Debug, Args)]
pub struct Reading {
    /// Only this design or function, and what it is built from
    #[arg(long, value_name = "NAME")]
    pub top: Option<String>,
    /// The data model of C [default: the project's, or lp64]
    #[arg(long, value_parser = ["lp64", "ilp32", "ip16"])]
    pub target: Option<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "X[=V]")]
    pub defines: Vec<String>,
}

/// What a run may use.
#[derive(Debug, Args)]
pub struct Limits {
    /// The limit on the whole run [default: the project's, or 300]
    #[arg(long, value_name = "SECONDS", value_parser = tenon_project::document::seconds)]
    pub timeout: Option<Duration>,
    /// The most solvers at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name))
        .try_map(|name| Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("no kind"))
}
