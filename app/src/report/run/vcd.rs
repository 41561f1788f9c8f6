//! A run as a value change dump (IEEE 1364), in which one unit of time is one step.

use std::io;

use vcd::{IdCode, TimescaleUnit, Value, VarType, Writer};

use crate::diagram::{Change, Form, Wave};
use crate::session::Recording;

/// How a signal is declared.
#[derive(Clone, Copy)]
enum Kind {
    /// So many bits, in two's complement if it is signed.
    Bits(u32, bool),
    Real,
    Text,
}

fn integer(change: &Change) -> Option<i128> {
    match &*change.text {
        "true" => Some(1),
        "false" => Some(0),
        text => text.parse().ok(),
    }
}

fn kind(wave: &Wave) -> Kind {
    let known = || wave.changes.iter().filter(|it| it.is_known());
    let is_whole = known().all(|it| it.text.bytes().all(|it| it == b'-' || it.is_ascii_digit()));
    match (wave.form, known().map(integer).collect::<Option<Vec<_>>>()) {
        (Form::Level, _) => Kind::Bits(1, false),
        (Form::Number(..), Some(all)) => {
            let most =
                all.iter().map(|it| i128::BITS - it.max(&!it).leading_zeros()).max().unwrap_or(0);
            match all.iter().any(|&it| it < 0) {
                true => Kind::Bits((most + 1).next_power_of_two().max(32), true),
                false => Kind::Bits(most.max(2), false),
            }
        }
        // An integer that is too wide would lose digits as a real.
        (Form::Number(..), None) if !is_whole => Kind::Real,
        _ => Kind::Text,
    }
}

/// `text` as one word that is no keyword of the format.
fn word(text: &str) -> String {
    text.chars().map(|it| if it.is_ascii_graphic() && it != '$' { it } else { '_' }).collect()
}

/// The dump of the `waves` of `run`. The dots in a name make scopes.
pub fn encode(run: &Recording, waves: &[Wave]) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    let mut writer = Writer::new(&mut bytes);
    writer.version(concat!("Tenon ", env!("CARGO_PKG_VERSION")))?;
    if let Some(stop) = run.loop_start() {
        writer.comment(&format!("The steps from {} on repeat for ever.", stop + run.first))?;
    }
    writer.timescale(1, TimescaleUnit::NS)?;
    let scalars = waves
        .iter()
        .flat_map(|it| if it.parts.is_empty() { std::slice::from_ref(it) } else { &it.parts });
    let root = run.runner.component.split(['.', '(', '<']).next().filter(|it| !it.is_empty());
    let way = |wave: &Wave| {
        Vec::from_iter([root.unwrap_or("top")].into_iter().chain(wave.name.split('.')).map(word))
    };
    let mut signals: Vec<_> = scalars.map(|it| (way(it), it)).collect();
    signals.sort_by(|a, b| a.0[..a.0.len() - 1].cmp(&b.0[..b.0.len() - 1]));
    let (mut open, mut changes) = (&[][..], vec![]);
    for (way, wave) in &signals {
        let (scopes, name) = way.split_at(way.len() - 1);
        let kept = open.iter().zip(scopes).take_while(|it| it.0 == it.1).count();
        (kept..open.len()).try_for_each(|_| writer.upscope())?;
        scopes[kept..].iter().try_for_each(|it| writer.add_module(it))?;
        open = scopes;
        let kind = kind(wave);
        let (ty, width) = match kind {
            Kind::Bits(width, false) => (VarType::Wire, width),
            Kind::Bits(width, true) => (VarType::Integer, width),
            Kind::Real => (VarType::Real, 64),
            Kind::Text => (VarType::String, 1),
        };
        let code = writer.add_var(ty, width, &name[0], None)?;
        changes.extend(wave.changes.iter().map(|it| (it, code, kind)));
    }
    open.iter().try_for_each(|_| writer.upscope())?;
    writer.enddefinitions()?;
    changes.sort_by_key(|it| it.0.tick);
    for together in changes.chunk_by(|a, b| a.0.tick == b.0.tick) {
        writer.timestamp((together[0].0.tick + run.first) as u64)?;
        together
            .iter()
            .try_for_each(|&(change, code, kind)| write(&mut writer, change, code, kind))?;
    }
    writer.timestamp((run.stops.len() + run.first) as u64)?;
    Ok(bytes)
}

fn write(
    writer: &mut Writer<impl io::Write>,
    change: &Change,
    code: IdCode,
    kind: Kind,
) -> io::Result<()> {
    let bit = |at: u32| integer(change).map_or(Value::X, |it| (it >> at.min(127) & 1 == 1).into());
    match kind {
        Kind::Bits(1, _) => writer.change_scalar(code, bit(0)),
        Kind::Bits(width, _) => writer.change_vector(code, (0..width).rev().map(bit)),
        _ if !change.is_known() => Ok(()),
        Kind::Real => writer.change_real(code, change.number),
        Kind::Text => writer.change_string(code, &word(&change.text)),
    }
}
