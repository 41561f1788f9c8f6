//! The variables of objects: their making, their first values and their end.

use std::rc::Rc;

use tenon_core::program::Statement;
use tenon_core::term::{self, INDEX_BITS, Op, Sort, Term, Var};

use super::cells::{Layout, Memory, Slot, index};
use super::{Cells, Hazard, Lowerer, Result};
use crate::c::tree::{
    Definition, ExprId, Kind, Length, NOWHERE, ObjectId, Part, STATIC, ScopeId, Span, Type,
};

const LENGTH: Hazard = Hazard::new("length", "is a positive length");

impl Lowerer<'_> {
    /// The cells of `id`: its variables, or its value if that never changes.
    pub(super) fn memory(&mut self, id: ObjectId) -> Result<Rc<Memory>> {
        if let Some(known) = self.memories.get(&id) {
            return Ok(known.clone());
        }
        let object = &self.tree.objects[id];
        let layout = self.layout(object.ty, self.flow.punned.contains(&id));
        let memory = match &object.definition {
            Definition::Refused(fault) => return Err(fault.clone()),
            Definition::Value(parts) if self.is_constant(id) => {
                // An initialiser may name its own object.
                let zeros = self.zeros(layout.clone());
                self.memories.insert(id, Rc::new(zeros));
                self.graph(NOWHERE, |it| it.initial(layout, parts))?.0
            }
            _ => {
                let vars = layout
                    .cells
                    .iter()
                    .map(|(end, ty)| self.variable_of(id, end, ty.clone()))
                    .collect::<Vec<_>>();
                Memory { cells: vars.into_iter().map(|it| self.terms().var(it)).collect(), layout }
            }
        };
        Ok(self.memories.entry(id).insert_entry(Rc::new(memory)).get().clone())
    }

    fn is_constant(&self, id: ObjectId) -> bool {
        let object = &self.tree.objects[id];
        object.scope == STATIC
            && object.ty.constant
            && matches!(object.definition, Definition::Value(_))
    }

    /// The static objects that have variables.
    pub(super) fn statics(&self) -> Vec<ObjectId> {
        let is_variable = |&id: &ObjectId| {
            let object = &self.tree.objects[id];
            let is_refused = matches!(object.definition, Definition::Refused(_));
            object.scope == STATIC
                && self.tree.types.extent(object.ty) > 0
                && !self.is_constant(id)
                && !is_refused
        };
        self.flow.reached.iter().copied().filter(is_variable).collect()
    }

    pub(super) fn variable_of(&mut self, id: ObjectId, end: &str, ty: term::Type) -> Var {
        let object = &self.tree.objects[id];
        let var = self.program.terms.declare(format!("{}{end}", object.name), ty);
        self.locals.entry(self.tree.scopes[object.scope].function).or_default().push(var);
        var
    }

    pub(super) fn vars(&self, cells: &[Term]) -> Vec<Var> {
        let var = |&cell: &Term| {
            if let Op::Var(var) = self.program.terms.node(cell).op { Some(var) } else { None }
        };
        cells.iter().filter_map(var).collect()
    }

    /// The variables of `id`, unless it is a constant.
    pub(super) fn vars_of(&mut self, id: ObjectId) -> Result<Vec<Var>> {
        let memory = self.memory(id)?;
        Ok(if self.is_constant(id) { vec![] } else { self.vars(&memory.cells) })
    }

    /// How many elements the array `id` has, if that varies.
    pub(super) fn length(&mut self, id: ObjectId) -> Option<Var> {
        let Kind::Array(_, Length::Variable) = self.tree.types.kind(self.tree.objects[id].ty)
        else {
            return None;
        };
        let var = self.lengths.get(&id).copied().unwrap_or_else(|| {
            self.variable_of(id, ".length", term::Type::Any(Sort::Bits(INDEX_BITS)))
        });
        self.lengths.insert(id, var);
        Some(var)
    }

    /// The size of `id` in bytes, as wide as a pointer.
    pub(super) fn size(&mut self, id: ObjectId) -> Term {
        let (types, ty, length) = (&self.tree.types, self.tree.objects[id].ty, self.length(id));
        let (Kind::Array(element, _), Some(length)) = (types.kind(ty), length) else {
            return self.offset(types.extent(ty));
        };
        let (stride, length) = (self.offset(types.stride(element)), self.terms().var(length));
        let length = self.terms().resize(length, types.target.pointer_bits(), false);
        self.terms().mul(length, stride)
    }

    /// Gives `id` the value that its definition asks for.
    pub(super) fn initialise(&mut self, id: ObjectId) -> Result<()> {
        let object = &self.tree.objects[id];
        let old = self.memory(id)?;
        match &object.definition {
            _ if self.is_constant(id) => {}
            Definition::Value(parts) => {
                let new = self.initial(old.layout.clone(), parts)?;
                self.assign(self.vars(&old.cells), new.cells);
            }
            Definition::Sized(length) => self.size_array(id, *length)?,
            _ => self.scramble(id)?,
        }
        Ok(())
    }

    /// Gives `id` any value.
    pub(super) fn scramble(&mut self, id: ObjectId) -> Result<()> {
        self.vars_of(id)?.into_iter().for_each(|var| self.push(Statement::Havoc(var)));
        Ok(())
    }

    fn initial(&mut self, layout: Rc<Layout>, parts: &[Part]) -> Result<Memory> {
        let roots: Vec<_> = parts.iter().map(|it| it.value).collect();
        let values = match roots[..] {
            [only] => vec![self.value(only)?],
            _ => self.in_any_order(&roots, |it| it.values(&roots))?,
        };
        let mut memory = self.zeros(layout);
        for (Part { spot, value }, cells) in parts.iter().zip(values) {
            let slot = Slot::of(self.terms(), spot);
            self.insert(
                &mut memory,
                &slot,
                (spot.ty, spot.bits),
                &cells,
                self.tree.expressions[*value].span,
            )?;
        }
        Ok(memory)
    }

    fn size_array(&mut self, id: ObjectId, length: ExprId) -> Result<()> {
        let (types, written, value) =
            (&self.tree.types, &self.tree.expressions[length], self.value(length)?);
        let signed = types.as_integer(written.ty).is_some_and(|it| it.signed);
        let (count, zero) = (self.terms().to_int(value[0], signed), self.terms().int(0));
        let positive = self.terms().lt(zero, count);
        self.check(LENGTH, written.span, positive, |it| it.shown([(length, &value)]));
        let (Some(var), Kind::Array(element, _)) =
            (self.length(id), types.kind(self.tree.objects[id].ty))
        else {
            return Ok(());
        };
        let terms = self.terms();
        let (most, bits, none) = (
            terms.int(types.capacity(element, Length::Variable)),
            terms.resize(value[0], INDEX_BITS, false),
            index(terms, 0),
        );
        let (fits, count) = (terms.le(count, most), terms.ite(positive, bits, none));
        self.rely(
            format!(
                "the array `{}` takes at most {} bytes",
                self.tree.objects[id].name,
                types.largest()
            ),
            written.span,
        );
        self.push(Statement::Assume(fits));
        self.frame.body.assign(var, count);
        self.relocate(id);
        self.scramble(id)
    }

    /// Ends the objects of `scope`, so that no pointer to one stays valid.
    pub(super) fn leave(&mut self, scope: ScopeId) {
        if self.flow.mortal.is_empty() {
            return;
        }
        for &object in
            self.tree.scopes[scope].objects.iter().filter(|it| self.flow.mortal.contains(it))
        {
            let var = self.generation(object);
            let terms = self.terms();
            let (old, one) = (terms.var(var), index(terms, 1));
            let new = terms.add(old, one);
            self.frame.body.assign(var, new);
            self.relocate(object);
        }
    }

    pub(super) fn assign(&mut self, vars: Vec<Var>, cells: Cells) {
        let is_change =
            |&(var, cell): &(Var, Term)| self.program.terms.node(cell).op != Op::Var(var);
        let changes: Vec<_> = vars.into_iter().zip(cells).filter(is_change).collect();
        if !changes.is_empty() {
            self.push(Statement::Assign(changes));
        }
    }

    /// New variables for a value of `ty`, and their terms.
    pub(super) fn temporaries(&mut self, ty: Type, span: Span) -> (Vec<Var>, Cells) {
        let (layout, name) = (self.layout(ty, false), self.tree.text(span));
        let vars: Vec<_> = layout
            .cells
            .iter()
            .map(|(end, ty)| self.local(format!("{name}{end}"), ty.clone()))
            .collect();
        let cells = vars.iter().map(|&it| self.terms().var(it)).collect();
        (vars, cells)
    }

    /// Any value of `ty`.
    pub(super) fn arbitrary(&mut self, ty: Type, span: Span) -> Cells {
        let (vars, cells) = self.temporaries(ty, span);
        vars.into_iter().for_each(|var| self.push(Statement::Havoc(var)));
        cells
    }

    /// `value` in a form that later statements do not change.
    pub(super) fn kept(&mut self, value: Cells, ty: Type, span: Span) -> Cells {
        let is_fixed: Vec<_> =
            value.iter().map(|&it| self.program.terms.value(it).is_some()).collect();
        if is_fixed.iter().all(|&it| it) {
            return value;
        }
        let (vars, cells) = self.temporaries(ty, span);
        self.assign(vars, value.clone());
        is_fixed
            .into_iter()
            .enumerate()
            .map(|(at, is_fixed)| if is_fixed { value[at] } else { cells[at] })
            .collect()
    }
}
