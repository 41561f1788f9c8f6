//! `tenon simulate`.

use std::path::{Path, PathBuf};
use std::{env, thread};

use clap::Args;
use tenon_core::simulate::{Refusal, Wish};
use tenon_core::source::{Diagnostic, Position};
use tenon_lang::syntax::did_you_mean;
use tenon_project::document::Document;
use tenon_project::{elaborate, store};

use super::arguments::Reading;
use super::input::Language;
use super::verify::READER_STACK;
use super::{Failure, print};
use crate::report::Locator;
use crate::report::run::{Format, Saved, is_column, read_table};
use crate::report::simulation::Simulated;
use crate::session::{Game, Lead, Order, Runner};

/// How many steps are taken if nothing else is asked for.
const STEPS: usize = 50;

#[derive(Debug, Args)]
pub struct Simulate {
    /// One project, or source files of one language
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// First repeat this saved run
    #[arg(long, value_name = "FILE.trace")]
    pub trace: Option<PathBuf>,
    /// First take a step for each row of this table
    #[arg(long, value_name = "FILE.csv", conflicts_with = "trace")]
    pub inputs: Option<PathBuf>,
    /// Go on from this step of the saved run [default: its last]
    #[arg(long, value_name = "N", requires = "trace")]
    pub from: Option<usize>,
    /// Take this step: an action or an operation, and inputs; repeat the option for a sequence
    #[arg(long, value_name = "'[NAME] [INPUT=VALUE]...'")]
    pub fire: Vec<String>,
    /// Give an input this value wherever --fire gives it none
    #[arg(long, value_name = "INPUT=VALUE")]
    pub set: Vec<String>,
    /// Then take this many steps at random [default: 50, or 0 after any others]
    #[arg(long, value_name = "N")]
    pub steps: Option<usize>,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    /// Write the run as .trace, .vcd or .csv; repeat the option for several
    #[arg(long, short, value_name = "OUT")]
    pub output: Vec<PathBuf>,
    /// Replace those files if they exist
    #[arg(long)]
    pub force: bool,
    /// Print one JSON object in place of the report
    #[arg(long)]
    pub json: bool,
    /// Leave nothing out of a long run
    #[arg(long, short)]
    pub verbose: bool,
    #[command(flatten)]
    pub reading: Reading,
}

/// Simulates, prints the run, and gives the exit code.
pub fn run(arguments: &Simulate) -> Result<u8, Failure> {
    let format = |file: &PathBuf| {
        let refuse = |cause: &str| Failure::Usage(format!("{}: {cause}", file.display()));
        if !arguments.force && file.symlink_metadata().is_ok() {
            return Err(refuse("the file exists; name another, or replace it with `--force`"));
        }
        Format::of(file).ok_or_else(|| refuse("a run is written as .trace, .vcd or .csv"))
    };
    let formats = arguments.output.iter().map(format).collect::<Result<Vec<_>, _>>()?;
    let mut game = on_deep_stack(|| play(arguments))?;
    let (moment, locator) = (game.moment(), Locator::new(&arguments.files[0]));
    for (file, format) in arguments.output.iter().zip(formats) {
        write(file, format.encode(&moment.run, &arguments.files, file))?;
    }
    let run = Simulated { moment: &moment, length: game.play().length(), locator: &locator };
    print(&if arguments.json { run.json() } else { run.terminal(arguments.verbose) })?;
    Ok(run.outcome().1)
}

/// Writes `bytes`, if they could be made.
pub fn write(file: &Path, bytes: Result<Vec<u8>, String>) -> Result<(), Failure> {
    let written =
        bytes.and_then(|it| store::write_atomically(file, &it).map_err(|it| it.to_string()));
    written.map_err(|cause| Failure::Usage(format!("{}: cannot write: {cause}", file.display())))
}

/// Reading and running recurse as deep as the input nests.
pub fn on_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(READER_STACK).spawn_scoped(scope, work);
        thread
            .map_err(|it| Failure::Internal(it.to_string()))?
            .join()
            .map_err(|_| Failure::crash())?
    })
}

/// The project in `files`, if that is what they are.
pub fn document(files: &[PathBuf], reading: &Reading) -> Result<Option<Document>, Failure> {
    let is_project = Language::of(files)? == Language::Project;
    is_project.then(|| Ok(reading.project(&files[0])?.0)).transpose()
}

/// A game of the top of `files`, or else one that has followed the saved `trace`.
pub fn start(
    files: &[PathBuf],
    reading: &Reading,
    trace: Option<&Path>,
    seed: u64,
) -> Result<Game, Failure> {
    let saved = trace
        .map(|it| Saved::read(it).map_err(|fault| Failure::in_file(it, vec![fault])))
        .transpose()?;
    let (model, runner) = if Language::of(files)? == Language::Project {
        let (document, mut options) = reading.project(&files[0])?;
        let top = reading.top.clone().unwrap_or(document.top.clone());
        let runner = match &saved {
            Some(saved) => saved.runner_in(&document).map_err(Failure::Usage)?,
            None if top.is_empty() => {
                return Err(Failure::Usage("name a design with --top".into()));
            }
            None => Runner::of(top),
        };
        options.top.clone_from(&runner.top);
        let model = elaborate::elaborate(&document, &options);
        (model.map_err(|it| Failure::in_file(&files[0], it))?, runner)
    } else {
        let of = saved.as_ref().map(|it| it.of.clone()).unwrap_or_default();
        let top = reading.top.clone().or(of.top.filter(|_| of.design.is_empty()));
        let component = reading.top.clone().unwrap_or(of.component);
        let model = Reading { top: top.clone(), ..reading.clone() }.model(files)?;
        (model, Runner { design: String::new(), component, top, network: of.network })
    };
    let worker = env::current_exe().map_err(|error| Failure::Internal(error.to_string()))?;
    let game = Game::new(model, runner, seed, worker);
    let mut game =
        game.map_err(|cause| Failure::Usage(format!("{}: {cause}", files[0].display())))?;
    saved.into_iter().try_for_each(|it| game.obey(Order::Follow(it.into_lead())))?;
    Ok(game)
}

fn play(arguments: &Simulate) -> Result<Game, Failure> {
    let Simulate { files, reading, trace, inputs, from, fire, set, steps, seed, .. } = arguments;
    let mut game = start(files, reading, trace.as_deref(), *seed)?;
    inputs.iter().try_for_each(|it| follow_table(&mut game, it))?;
    if trace.is_some() || inputs.is_some() {
        let run = game.run();
        let (first, last) = (run.first, run.first + run.stops.len() - 1);
        let Some(stop) = from.unwrap_or(last).checked_sub(first).filter(|&it| it < run.stops.len())
        else {
            return Err(Failure::Usage(format!("--from: the run has the steps {first} to {last}")));
        };
        game.obey(Order::GoTo(stop))?;
        game.cut();
    }
    let held = set.iter().map(|it| input(&game, it)).collect::<Result<Vec<_>, _>>()?;
    for text in fire {
        let (given, name): (Vec<_>, Vec<_>) =
            text.split_whitespace().partition(|it| it.contains('='));
        let given = given.into_iter().map(|it| input(&game, it)).collect::<Result<Vec<_>, _>>()?;
        let action = Some(name.join(" ")).filter(|it| !it.is_empty());
        let all = game.play().inputs();
        let is_foreign = |name: &String| {
            let mut owners = all.iter().filter(|it| it.1.name == *name).map(|it| it.0);
            action.as_ref().is_some_and(|action| owners.all(|it| !it.is_empty() && it != action))
        };
        if let Some((name, _)) = given.iter().find(|it| is_foreign(&it.0)) {
            return Err(Failure::Usage(format!(
                "{} has no input `{name}`",
                action.unwrap_or_default()
            )));
        }
        if game.play().ending().is_none() {
            game.obey(Order::Take(Wish {
                action,
                inputs: [held.clone(), given].concat(),
                ..Wish::default()
            }))?;
        }
    }
    let is_led = trace.is_some() || inputs.is_some() || !fire.is_empty();
    game.obey(Order::Random(steps.unwrap_or(if is_led { 0 } else { STEPS }), held))?;
    Ok(game)
}

/// The name and the value in `INPUT=VALUE`.
fn input(game: &Game, text: &str) -> Result<(String, String), Failure> {
    let (name, value) = text
        .split_once('=')
        .ok_or_else(|| Failure::Usage(format!("`{text}` is not INPUT=VALUE")))?;
    let inputs = game.play().inputs();
    let mut named = inputs.iter().filter(|it| it.1.name == name).map(|it| it.1.read(value));
    let names = inputs.iter().map(|it| &it.1.name);
    let unknown = || format!("there is no input `{name}`{}", did_you_mean(name, names));
    let first = named.next().ok_or_else(unknown).map_err(Failure::Usage)?;
    named.fold(first, Result::or).map_err(Failure::Usage)?;
    Ok((name.to_owned(), value.to_owned()))
}

fn follow_table(game: &mut Game, file: &Path) -> Result<(), Failure> {
    let faulty = |fault| Failure::in_file(file, vec![fault]);
    let script = read_table(file, &game.play().inputs()).map_err(faulty)?;
    let inputs = Vec::from_iter(game.play().inputs().into_iter().map(|it| it.1.name.clone()));
    let names: indexmap::IndexSet<_> =
        script.cues.iter().flat_map(|it| it.values.keys().cloned()).collect();
    let length = script.cues.len() - 1;
    game.obey(Order::Follow(Lead::Saved(script, None)))?;
    // A run that was cut short need not have shown every output.
    let (is_shown, is_whole) = (is_column(&game.run()), game.play().length() == length);
    match names.iter().find(|it| is_whole && !inputs.contains(it) && !is_shown(it)) {
        None => Ok(()),
        Some(name) => {
            let message = format!(
                "the column `{name}` is no input and no value of the run{}",
                did_you_mean(name, inputs.iter())
            );
            Err(faulty(Diagnostic::new(Position::at_offset(file.into(), "", 0), message)))
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Usage(refusal.0)
    }
}
