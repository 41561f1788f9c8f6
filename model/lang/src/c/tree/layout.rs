//! Where the parts of a type lie: GCC's layout of records, and the places at which a part repeats.

use super::{BitField, Field, Kind, Length, Record, Type, Types};

/// A member as it was declared.
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub width: Option<u32>,
    pub packed: bool,
    /// The least alignment that an attribute asks for.
    pub aligned: u64,
}

/// A fixed part of an object.
#[derive(Clone, Debug)]
pub struct Spot {
    pub ty: Type,
    /// The sum of the members' offsets.
    pub offset: u64,
    /// Each array index on the way, with its stride.
    pub indices: Vec<(u64, u64)>,
    pub bits: Option<BitField>,
}

impl Spot {
    pub fn whole(ty: Type) -> Self {
        Self { ty, offset: 0, indices: vec![], bits: None }
    }

    /// Its first byte.
    pub fn start(&self) -> u64 {
        self.offset + self.indices.iter().map(|(index, stride)| index * stride).sum::<u64>()
    }

    /// The element or member with this number, if there is one.
    pub fn child(&self, types: &Types, number: u64) -> Option<Self> {
        let mut child = self.clone();
        if let Kind::Array(element, length) = types.kind(self.ty) {
            let count = types.capacity(
                element,
                if length == Length::Unknown { Length::Variable } else { length },
            );
            child.indices.push((number, types.stride(element)));
            return (number < count).then_some(Self { ty: element, ..child });
        }
        let field = types.record(self.ty)?.fields.get(usize::try_from(number).ok()?)?;
        Some(Self { ty: field.ty, offset: self.offset + field.offset, bits: field.bits, ..child })
    }
}

/// One dimension of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    pub count: u64,
    pub stride: u64,
}

/// The offsets `base + i * stride + j * stride' + ...`, outermost dimension first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lattice {
    pub base: u64,
    pub dimensions: Vec<Dimension>,
}

impl Lattice {
    pub fn count(&self) -> u64 {
        self.dimensions.iter().map(|it| it.count).product()
    }

    /// The indices of point number `point`.
    pub fn indices(&self, mut point: u64) -> Vec<u64> {
        let index = |it: &Dimension| {
            let index = point % it.count;
            point /= it.count;
            index
        };
        let mut indices: Vec<_> = self.dimensions.iter().rev().map(index).collect();
        indices.reverse();
        indices
    }

    /// How many of the last dimensions leave no gap between values of `size` bytes.
    pub fn packed(&self, mut size: u64) -> usize {
        let fills =
            |it: &&Dimension| it.stride == std::mem::replace(&mut size, it.stride * it.count);
        self.dimensions.iter().rev().take_while(fills).count()
    }

    /// The offset of point number `point`.
    pub fn offset(&self, point: u64) -> u64 {
        let steps = self.indices(point).into_iter().zip(&self.dimensions);
        self.base + steps.map(|(index, it)| index * it.stride).sum::<u64>()
    }

    fn shifted(&self, offset: u64) -> Self {
        Self { base: self.base + offset, dimensions: self.dimensions.clone() }
    }

    fn repeated(&self, count: u64, stride: u64) -> Self {
        let mut inner = self.clone();
        inner.dimensions.push(Dimension { count, stride });
        inner
    }
}

/// One scalar member of a type, in all the array elements that have it.
#[derive(Clone, Debug)]
pub struct Strand {
    pub lattice: Lattice,
    pub ty: Type,
    /// Whether these are untyped bytes, as in a union; the last dimension then counts them.
    pub raw: bool,
    /// The way to it, such as `[].mass`.
    pub path: String,
}

const PADDING: &str = ".(padding)";

impl Strand {
    pub fn is_padding(&self) -> bool {
        self.path.ends_with(PADDING)
    }

    /// `count` untyped bytes at each point of `at`.
    pub fn bytes(at: &Lattice, count: u64, path: &str) -> Self {
        Self { lattice: at.repeated(count, 1), ty: Types::BYTE, raw: true, path: path.to_owned() }
    }
}

impl Types {
    /// Completes `record`. `pack` is the limit of `#pragma pack`.
    pub fn lay_out(&self, record: &mut Record, members: Vec<Member>, pack: Option<u64>) {
        let (mut next, mut end) = (0_u64, 0);
        for Member { name, ty, width, packed, aligned } in members {
            let (size, natural) = (self.size(ty).unwrap_or(0) * 8, self.align(ty));
            let align =
                (if packed { 1 } else { natural }).max(aligned).min(pack.unwrap_or(u64::MAX));
            let loose = packed || pack.is_some();
            let start = match width.map(u64::from) {
                _ if record.union => 0,
                None => next.next_multiple_of(align * 8),
                Some(width @ 1..) if loose || next % (natural * 8) + width <= size => next,
                Some(_) => next.next_multiple_of(natural * 8),
            };
            next = start + width.map_or(size, u64::from);
            end = end.max(next);
            if name.is_empty() && width.is_some() {
                continue;
            }
            record.align = record.align.max(align);
            record.has_pointer |= self.has_pointer(ty);
            record.has_union |= record.union || self.has_union(ty);
            record.hides_pointer |=
                self.hides_pointer(ty) || (record.union && self.has_pointer(ty));
            record.depth = record.depth.max(1 + self.depth(ty));
            record.weight += 1 + self.record(self.innermost(ty)).map_or(0, |it| it.weight);
            let bits = width.map(|width| BitField { shift: (start % 8) as u32, width });
            record.fields.push(Field { name, ty, offset: start / 8, bits });
        }
        record.size = end.div_ceil(8).next_multiple_of(record.align.max(1));
        record.complete = true;
    }

    /// How many elements an array has, or at most has if its length varies.
    pub fn capacity(&self, element: Type, length: Length) -> u64 {
        match length {
            Length::Fixed(count) => count,
            Length::Unknown => 0,
            Length::Variable => self.largest() / self.stride(element).max(1),
        }
    }

    /// The bytes that an object of `ty` takes at most.
    pub fn extent(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            Kind::Array(element, length) => self.capacity(element, length) * self.stride(element),
            _ => self.size(ty).unwrap_or(0),
        }
    }

    /// All that `ty` holds, by rising offset.
    pub fn strands(&self, ty: Type) -> Vec<Strand> {
        let mut strands = vec![];
        self.gather(ty, &Lattice::default(), "", &mut strands);
        strands
    }

    fn gather(&self, ty: Type, at: &Lattice, path: &str, strands: &mut Vec<Strand>) {
        match self.kind(ty) {
            _ if self.extent(ty) == 0 => {}
            Kind::Array(element, length) => {
                let at = at.repeated(self.capacity(element, length), self.stride(element));
                self.gather(element, &at, &format!("{path}[]"), strands);
            }
            Kind::Record(index) if !self.records[index].union => {
                let adjacent = |a: &Field, b: &Field| a.bits.and(b.bits).is_some();
                let mut end = 0;
                let pad = |strands: &mut Vec<Strand>, from: u64, to: u64| {
                    let path = format!("{path}{PADDING}");
                    strands.extend(
                        (from < to).then(|| Strand::bytes(&at.shifted(from), to - from, &path)),
                    );
                };
                for run in self.records[index].fields.chunk_by(adjacent) {
                    let (first, last) = (&run[0], &run[run.len() - 1]);
                    let (at, path) = (at.shifted(first.offset), format!("{path}.{}", first.name));
                    pad(strands, end, first.offset);
                    end = last.offset + last.bits.map_or(self.extent(last.ty), BitField::bytes);
                    match last.bits {
                        Some(_) => strands.push(Strand::bytes(&at, end - first.offset, &path)),
                        None => self.gather(first.ty, &at, &path, strands),
                    }
                }
                pad(strands, end, self.records[index].size);
            }
            _ if self.is_scalar(ty) => {
                strands.push(Strand { lattice: at.clone(), ty, raw: false, path: path.to_owned() });
            }
            _ => strands.push(Strand::bytes(at, self.extent(ty), path)),
        }
    }

    /// Where in `whole` there is a `part`.
    pub fn occurrences(&self, whole: Type, part: Type) -> Vec<Lattice> {
        let mut found = vec![];
        self.search(whole, part, &Lattice::default(), &mut found);
        found
    }

    fn search(&self, whole: Type, part: Type, at: &Lattice, found: &mut Vec<Lattice>) {
        match self.kind(whole) {
            _ if self.extent(whole) == 0 => {}
            _ if self.alike(whole, part) => found.push(at.clone()),
            Kind::Array(element, length) => {
                let at = at.repeated(self.capacity(element, length), self.stride(element));
                self.search(element, part, &at, found);
            }
            Kind::Record(index) => {
                for field in self.records[index].fields.iter().filter(|it| it.bits.is_none()) {
                    self.search(field.ty, part, &at.shifted(field.offset), found);
                }
            }
            _ => {}
        }
    }
}
