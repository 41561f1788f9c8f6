//! A run as CSV: a row for the start, and for each action, tick or call.

use std::borrow::Cow;
use std::path::Path;

use indexmap::IndexSet;
use tenon_core::run::{Cue, Script};
use tenon_core::simulate::Input;
use tenon_core::source::{Diagnostic, Position, read_text};

use crate::session::{Pace, Recording, counted};

const STEP: &str = "step";
const ACTION: &str = "action";
/// The other free choices of a row, as JSON, so that it can be repeated exactly.
const CHOICES: &str = "choices";

/// `text` as a cell that a spreadsheet does not take for a formula.
fn cell(text: &str) -> Cow<'_, str> {
    let is_risky = text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    // It would take a fraction for a date.
    let is_fraction = text.split_once('/').is_some_and(|it| it.0.parse::<u64>().is_ok());
    if (is_risky && !is_number) || is_fraction { format!("'{text}").into() } else { text.into() }
}

fn text(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

/// The table of `run`.
pub fn encode(run: &Recording) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (Script { mut cues, .. }, _) = Script::of(&run.trace);
    for Cue { choices, values, .. } in cues.iter_mut().skip(1).filter(|_| run.pace == Pace::Ticks) {
        choices.retain(|it| values.get(&it.0) != Some(&it.1));
    }
    let names: IndexSet<_> =
        cues.iter().skip(1).chain(cues.first()).flat_map(|it| it.values.keys()).collect();
    let has_choices =
        cues.iter().any(|it| !it.choices.is_empty()) || names.iter().any(|it| *it == CHOICES);
    let mut writer = csv::Writer::from_writer(vec![]);
    let heads = [STEP, ACTION].into_iter().chain(names.iter().map(|it| it.as_str()));
    writer.write_record(
        heads.chain(has_choices.then_some(CHOICES)).map(|it| cell(it).into_owned()),
    )?;
    for (number, Cue { action, values, choices }) in cues.iter().enumerate() {
        let choices =
            if choices.is_empty() { String::new() } else { serde_json::to_string(choices)? };
        let (number, values) =
            (number.to_string(), names.iter().map(|&it| values.get(it).map_or("", |it| it)));
        let cells =
            [&*number, action].into_iter().chain(values).chain(has_choices.then_some(&*choices));
        writer.write_record(cells.map(|it| cell(it).into_owned()))?;
    }
    Ok(writer.into_inner()?)
}

/// The run in `file`, for a design with these `inputs`. An empty cell leaves a value to chance, and
/// a column that is no input says what to expect.
pub fn read_table(file: &Path, inputs: &[(&str, &Input)]) -> Result<Script, Diagnostic> {
    let fault = |line: u64, message: String| {
        Diagnostic::new(Position { file: file.into(), line: line as u32, column: 1 }, message)
    };
    let unreadable = |error: csv::Error| {
        fault(error.position().map_or(1, csv::Position::line), format!("this is no table: {error}"))
    };
    let content = read_text(file).map_err(|it| fault(1, format!("cannot read the file: {it}")))?;
    let mut reader = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(content.as_bytes());
    let heads: Vec<_> =
        reader.headers().map_err(unreadable)?.iter().map(|it| text(it).to_owned()).collect();
    if heads.iter().any(|it| it.contains([';', '\t'])) {
        return Err(fault(1, "commas part the columns; save the table with those".to_owned()));
    }
    let own = |name: &str| {
        let all: Vec<_> = (0..heads.len()).filter(|&it| heads[it] == name).collect();
        let is_input = all.len() == 1 && inputs.iter().any(|it| it.1.name == name);
        if name == CHOICES { all.last() } else { all.first() }.copied().filter(|_| !is_input)
    };
    let [step, action, choices] = [STEP, ACTION, CHOICES].map(own);
    let columns: Vec<_> =
        (0..heads.len()).filter(|&it| ![step, action, choices].contains(&Some(it))).collect();
    let mut seen = IndexSet::new();
    if let Some(&twice) =
        columns.iter().find(|&&it| !heads[it].is_empty() && !seen.insert(&heads[it]))
    {
        return Err(fault(1, format!("there are two columns `{}`", heads[twice])));
    }
    let mut cues = vec![];
    for record in reader.records() {
        let record = record.map_err(unreadable)?;
        let line = record.position().map_or(1, csv::Position::line);
        if record.iter().all(str::is_empty) {
            continue;
        }
        if record.len() != heads.len() {
            let cells = counted(record.len(), "cell");
            return Err(fault(
                line,
                format!("this row has {cells}, and the first has {}", heads.len()),
            ));
        }
        let at = |column: Option<usize>| {
            column.and_then(|it| record.get(it)).map(text).filter(|it| !it.is_empty())
        };
        let choices = at(choices).map(serde_json::from_str).transpose();
        let cue = Cue {
            action: at(action).unwrap_or_default().to_owned(),
            values: columns
                .iter()
                .filter_map(|&it| Some((heads[it].clone(), at(Some(it))?.to_owned())))
                .collect(),
            choices: choices
                .map_err(|it| fault(line, format!("`{CHOICES}` is damaged: {it}")))?
                .unwrap_or_default(),
        };
        for (_, input) in inputs.iter().filter(|it| it.0.is_empty() || it.0 == cue.action) {
            cue.values
                .get(&input.name)
                .map(|it| input.read(it))
                .transpose()
                .map_err(|it| fault(line, it))?;
        }
        let number = at(step).map(str::parse::<usize>).transpose();
        let number = number.map_err(|_| fault(line, format!("`{STEP}` is no whole number")))?;
        // A table that was written by hand may count its steps from 0.
        let does_nothing =
            cue.action.is_empty() && inputs.iter().all(|it| !cue.values.contains_key(&it.1.name));
        let is_start = match number {
            Some(number) => number == 0 && (does_nothing || !cue.choices.is_empty()),
            None => does_nothing && !cue.choices.is_empty(),
        };
        if cues.is_empty() && !is_start {
            cues.push(Cue::default());
        }
        cues.push(cue);
    }
    if cues.is_empty() {
        return Err(fault(1, "the table has no rows".to_owned()));
    }
    Ok(Script { cues, repeats_from: None })
}

/// Whether the table of `run` has the column `name`.
pub fn is_column(run: &Recording) -> impl Fn(&str) -> bool + use<> {
    let cues = Script::of(&run.trace).0.cues.into_iter();
    let names: IndexSet<_> = cues.flat_map(|it| it.values.into_keys()).collect();
    move |name| names.contains(name)
}
