//! Matches the ports of an operation with the parameters, the result and the globals of C.

use tenon_core::source::Place;
use tenon_lang::c::{Entry, Function, Global, Passing, Shape};
use tenon_lang::syntax::did_you_mean;

use crate::document::Table;
use crate::elaborate::output::Output;
use crate::elaborate::ports::{Port, Ports};
use crate::elaborate::types::Ty;

/// What a port is in C.
#[derive(Clone, Debug)]
pub enum Target {
    /// The parameter at this position; the result comes after the last.
    Slot(usize),
    Global(String),
}

/// How an operation calls its function.
pub struct Binding {
    pub entry: Entry,
    /// In the order of the ports.
    pub inputs: Vec<Target>,
    pub outputs: Vec<Target>,
}

/// The binding of `ports` to `function`, unless they do not match.
pub fn bind(
    out: &mut Output,
    ports: &Ports,
    function: &Function,
    globals: &Table<Global>,
    place: &Place,
) -> Option<Binding> {
    let mut entry = Entry { function: function.name.clone(), ..Entry::default() };
    let mut sound = ports.faulty.is_empty();
    for parameter in &function.parameters {
        let name = &parameter.name;
        let (is_input, is_pointer) =
            (ports.inputs.contains_key(name), parameter.passing == Passing::Pointer);
        if !(is_input
            || ports.faulty.contains(name)
            || (is_pointer && ports.outputs.contains_key(name)))
        {
            let side = if is_pointer { "an input or an output" } else { "an input" };
            out.error(
                place,
                format!("the parameter `{name}` of `{}` needs {side} of that name", function.name),
            );
            sound = false;
        }
        entry.in_out.extend((is_input && is_pointer).then(|| name.clone()));
    }
    let mut matcher = Matcher { function, globals, entry };
    let unmatched = ports.outputs.keys().filter(|name| matcher.named(name, false).is_none());
    let returned = match unmatched.collect::<Vec<_>>()[..] {
        [only] => only,
        _ => "result",
    };
    let [inputs, outputs] =
        [(&ports.inputs, true), (&ports.outputs, false)].map(|(side, is_input)| {
            let target = |(name, port): (&String, &Port)| {
                let target =
                    matcher.target(name, &port.ty, is_input, !is_input && name == returned);
                target.map_err(|message| out.error(&port.place, message)).ok()
            };
            side.iter().map(target).collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()
        });
    Some(Binding { entry: matcher.entry, inputs: inputs?, outputs: outputs? }).filter(|_| sound)
}

struct Matcher<'a> {
    function: &'a Function,
    globals: &'a Table<Global>,
    entry: Entry,
}

impl<'a> Matcher<'a> {
    fn named(&self, name: &str, is_input: bool) -> Option<(Target, Option<&'a Shape>)> {
        let parameters = &self.function.parameters;
        match parameters.iter().position(|it| it.name == name) {
            Some(slot) if is_input || parameters[slot].passing == Passing::Pointer => {
                Some((Target::Slot(slot), parameters[slot].shape.as_ref()))
            }
            Some(_) => None,
            None if !is_input && name == "result" && self.function.result.is_some() => None,
            None => {
                let global = self.globals.get(name).filter(|it| !it.constant)?;
                Some((Target::Global(name.to_owned()), Some(&global.shape)))
            }
        }
    }

    fn target(
        &mut self,
        name: &str,
        ty: &Ty,
        is_input: bool,
        is_returned: bool,
    ) -> Result<Target, String> {
        let Function { name: function, parameters, result, .. } = self.function;
        let returned = || (Target::Slot(parameters.len()), result.as_ref());
        let found = self.named(name, is_input).or((is_returned && result.is_some()).then(returned));
        let Some((target, shape)) = found else {
            let hint =
                did_you_mean(name, parameters.iter().map(|it| &it.name).chain(self.globals.keys()));
            let wanted = if is_input { "parameter" } else { "pointer parameter" };
            let other =
                if is_input || result.is_none() { "" } else { " (its return value is `result`)" };
            return Err(format!(
                "`{function}` has no {wanted} `{name}`{other}, and there is no such global variable{hint}"
            ));
        };
        let mut shape =
            shape.ok_or_else(|| format!("`{name}` has a C type that cannot be a port"))?.clone();
        let is_pointer =
            |slot: usize| parameters.get(slot).is_some_and(|it| it.passing != Passing::Value);
        if let (Target::Slot(slot), Ty::Array(_, length)) = (&target, ty)
            && is_pointer(*slot)
            && dimensions(ty) > dimensions(&Ty::of_shape(&shape))
        {
            let known = self.entry.lengths.iter().find(|it| it.0 == name).map(|it| it.1);
            self.entry.lengths.extend(known.is_none().then(|| (name.to_owned(), *length)));
            shape = Shape::Array(Box::new(shape), known.unwrap_or(*length));
        }
        match mismatch(ty, &shape, is_input) {
            None => Ok(target),
            Some(why) => {
                Err(format!("`{name}` is `{ty}` here and `{}` in C{why}", Ty::of_shape(&shape)))
            }
        }
    }
}

fn dimensions(ty: &Ty) -> usize {
    if let Ty::Array(element, _) = ty { 1 + dimensions(element) } else { 0 }
}

/// The end of a message, if a port of type `ty` cannot be `shape`. An input must fit into it; the
/// range of an output is checked instead.
fn mismatch(ty: &Ty, shape: &Shape, is_input: bool) -> Option<String> {
    match (ty, shape) {
        (Ty::Bool, Shape::Bool | Shape::Integer { .. }) => None,
        (Ty::Float(ours), Shape::Float(theirs)) if ours == theirs => None,
        (Ty::Array(ours, length), Shape::Array(theirs, same)) if length == same => {
            mismatch(ours, theirs, is_input)
        }
        (Ty::Record(ours), Shape::Record(theirs)) if ours.len() == theirs.len() => {
            ours.iter().find_map(|(name, ours)| match theirs.iter().find(|it| it.0 == *name) {
                Some((_, theirs)) => mismatch(ours, theirs, is_input),
                None => Some(format!(", which has no field `{name}`")),
            })
        }
        (Ty::Int | Ty::Real, _) => {
            Some(format!("; `{ty}` is mathematical, so use `{}` or a range", Ty::of_shape(shape)))
        }
        (Ty::Enum(ours), Shape::Enum { names, .. }) => {
            let differs = |ours: &&(String, _)| {
                names.members.iter().any(|it| it.0 == ours.0 && it.1 != ours.1)
            };
            let differing = ours.members.iter().find(differs);
            differing.map(|member| format!(", where `{}` has another value", member.0))
        }
        (_, Shape::Integer { min, max } | Shape::Enum { min, max, .. }) => match ty.bounds() {
            Some((low, high)) if !is_input || (*min <= low && high <= *max) => None,
            Some(_) => Some(", which cannot hold all its values".to_owned()),
            None => Some(String::new()),
        },
        _ => Some(String::new()),
    }
}
