//! Reads the text of RTLIL, line by line.

use std::iter::Peekable;
use std::str::{Lines, SplitAsciiWhitespace};

use rustc_hash::FxHashMap;

use super::{Attributes, Bit, Case, Cell, Module, Process, Signal, Sync, Wire};
use crate::verilog::deeper;

type Words<'a> = Peekable<SplitAsciiWhitespace<'a>>;

struct Reader<'a> {
    lines: Lines<'a>,
    line: &'a str,
    /// The first word of the current line, the others, and the attributes before it.
    keyword: &'a str,
    words: Words<'a>,
    attributes: Attributes<'a>,
    module: Module<'a>,
}

/// The modules by name, or the line that is not understood.
pub fn parse(text: &str) -> Result<FxHashMap<&str, Module<'_>>, &str> {
    let words = "".split_ascii_whitespace().peekable();
    let (attributes, module) = Default::default();
    let mut reader =
        Reader { lines: text.lines(), line: "", keyword: "", words, attributes, module };
    let mut modules = FxHashMap::default();
    while reader.advance().is_some() {
        if reader.keyword == "module" {
            let name = reader.words.next().ok_or(reader.line)?;
            reader.module().ok_or(reader.line)?;
            modules.insert(name, std::mem::take(&mut reader.module));
        }
    }
    Ok(modules)
}

/// The bits of a constant such as `4'01x0` or `7`.
pub fn constant(word: &str) -> Option<Signal> {
    let Some((width, digits)) = word.split_once('\'') else {
        let number: i64 = word.parse().ok()?;
        return Some((0..32).map(|index| Bit::Known(number >> index & 1 == 1)).collect());
    };
    let bit = |digit| match digit {
        '0' | '1' => Bit::Known(digit == '1'),
        '-' => Bit::Any,
        _ => Bit::Unknown,
    };
    let mut bits: Signal = digits.trim_start_matches('s').chars().rev().map(bit).collect();
    let fill = bits.last().filter(|it| **it != Bit::Known(true)).copied();
    bits.resize(width.parse().ok()?, fill.unwrap_or(Bit::Known(false)));
    Some(bits)
}

impl<'a> Reader<'a> {
    fn advance(&mut self) -> Option<()> {
        self.attributes.0.clear();
        loop {
            self.line = self.lines.next()?;
            self.words = self.line.split_ascii_whitespace().peekable();
            match self.words.next() {
                Some("attribute") => {
                    self.attributes.0.push((self.words.next()?, self.words.next()?))
                }
                Some(keyword) => break self.keyword = keyword,
                None => {}
            }
        }
        Some(())
    }

    fn module(&mut self) -> Option<()> {
        self.module.attributes = std::mem::take(&mut self.attributes);
        loop {
            self.advance()?;
            let attributes = std::mem::take(&mut self.attributes);
            match self.keyword {
                "parameter" => {}
                "wire" => {
                    let wire = Wire { first_net: self.module.nets(), attributes, ..self.wire()? };
                    self.module.wire_named.insert(wire.name, self.module.wires.len());
                    self.module.wires.push(wire);
                }
                "memory" => {
                    let memory = Wire { attributes, ..self.wire()? };
                    self.module.memories.push(memory);
                }
                "cell" => {
                    let cell = Cell { attributes, ..self.cell()? };
                    self.module.cells.push(cell);
                }
                "process" => {
                    let (root, syncs) = (self.case()?, self.syncs()?);
                    self.module.processes.push(Process { line: attributes.line(), root, syncs });
                }
                "connect" => {
                    let pair = self.pair()?;
                    self.module.connections.push(pair);
                }
                keyword => return (keyword == "end").then_some(()),
            }
        }
    }

    fn wire(&mut self) -> Option<Wire<'a>> {
        let mut wire = Wire { width: 1, ..Wire::default() };
        while let Some(word) = self.words.next() {
            match word {
                "width" => wire.width = self.words.next()?.parse().ok()?,
                "size" => wire.size = self.words.next()?.parse().ok()?,
                "offset" => wire.offset = self.words.next()?.parse().ok()?,
                "input" | "output" | "inout" => {
                    wire.port = Some((word, self.words.next()?.parse().ok()?))
                }
                "signed" => wire.signed = true,
                "upto" => wire.ascends = true,
                _ => wire.name = word,
            }
        }
        Some(wire)
    }

    fn cell(&mut self) -> Option<Cell<'a>> {
        let mut cell =
            Cell { kind: self.words.next()?, name: self.words.next()?, ..Cell::default() };
        loop {
            self.advance()?;
            let name = self.words.find_map(|word| word.strip_prefix(['\\', '$']));
            match self.keyword {
                "parameter" => _ = cell.parameters.insert(name?, self.words.next()?),
                "connect" => cell.ports.push((name?, self.signal()?)),
                keyword => return (keyword == "end").then_some(cell),
            }
        }
    }

    /// Reads the body of a case, and stops on the line after it.
    fn case(&mut self) -> Option<Case> {
        let mut case = Case::default();
        loop {
            self.advance()?;
            match self.keyword {
                "assign" => case.assignments.push(self.pair()?),
                "switch" => case.switches.push(deeper(|| self.switch())?),
                _ => return Some(case),
            }
        }
    }

    fn switch(&mut self) -> Option<(Signal, Vec<Case>)> {
        let (subject, mut cases) = (self.signal()?, vec![]);
        self.advance()?;
        while self.keyword == "case" {
            let mut patterns = vec![];
            while self.words.peek().is_some() {
                patterns.push(self.signal()?);
                self.words.next_if_eq(&",");
            }
            cases.push(Case { patterns, ..self.case()? });
        }
        (self.keyword == "end").then_some((subject, cases))
    }

    fn syncs(&mut self) -> Option<Vec<Sync<'a>>> {
        let mut syncs = vec![];
        loop {
            match self.keyword {
                "sync" => {
                    let (kind, signal) = (self.words.next()?, self.signal().unwrap_or_default());
                    syncs.push(Sync { kind, signal, updates: vec![], writes: vec![] });
                }
                "update" => syncs.last_mut()?.updates.push(self.pair()?),
                "memwr" => {
                    let write =
                        (self.words.next()?, [self.signal()?, self.signal()?, self.signal()?]);
                    syncs.last_mut()?.writes.push(write);
                }
                keyword => return (keyword == "end").then_some(syncs),
            }
            self.advance()?;
        }
    }

    fn pair(&mut self) -> Option<(Signal, Signal)> {
        Some((self.signal()?, self.signal()?)).filter(|it| it.0.len() == it.1.len())
    }

    fn signal(&mut self) -> Option<Signal> {
        if self.words.next_if_eq(&"{").is_none() {
            return self.chunk();
        }
        let mut chunks = vec![];
        while self.words.next_if_eq(&"}").is_none() {
            chunks.push(self.chunk()?);
        }
        Some(chunks.into_iter().rev().flatten().collect())
    }

    fn chunk(&mut self) -> Option<Signal> {
        let word = self.words.next()?;
        let Some(&index) = self.module.wire_named.get(word) else { return constant(word) };
        let wire = &self.module.wires[index];
        let mut bits = 0..wire.width;
        if let Some(range) = self.words.next_if(|it| it.starts_with('[')) {
            let range = range.trim_matches(['[', ']']);
            let (high, low) = range.split_once(':').unwrap_or((range, range));
            bits = low.parse().ok()?..high.parse::<usize>().ok()? + 1;
        }
        (bits.end <= wire.width).then(|| bits.map(|bit| Bit::Net(wire.first_net + bit)).collect())
    }
}
