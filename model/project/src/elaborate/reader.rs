//! Lowers the expressions of a document, with the names that each place may use.

use std::rc::Rc;

use tenon_core::program::Data;
use tenon_core::term::{Precision, Sort, Term, Terms};
use tenon_lang::contract::{Lowered, Lowering, Moment, Predicate, Scope, describe};
use tenon_lang::syntax::{ExprId, Fault, Tree, did_you_mean};

use super::names::{Meaning, Names};
use super::output::{Output, Text};

/// How much of a run an expression can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Nothing: it is fixed before the run.
    Constants,
    /// The state, between calls.
    State,
    /// The state, the inputs and `preTime`, at a call.
    Call,
    /// All that, then and now.
    Return,
    /// Only the pins of a composite, whose instances keep their state private.
    Pins,
}

/// What a local name stands for.
pub enum Local {
    Value(Rc<Data>),
    /// It cannot be used here, for this reason.
    Refused(String),
    /// The expression is given up without a message.
    Silent,
}

/// The names that belong to one operation.
pub trait Locals {
    fn name(&mut self, _name: &str, _moment: Moment, _sight: Sight) -> Option<Local> {
        None
    }

    /// The meaning of `a.b` or `a.b.c` as a whole.
    fn path(&mut self, _path: &[&str], _moment: Moment) -> Option<Local> {
        None
    }

    /// The value that `term` had in the step before, where there are steps.
    fn previous(&mut self, _terms: &mut Terms, _term: Term) -> Option<Term> {
        None
    }

    fn names(&self) -> Vec<String> {
        vec![]
    }
}

impl Locals for () {}

/// The scope of one expression.
pub struct Reader<'a> {
    pub out: &'a mut Output,
    names: &'a Names,
    sight: Sight,
    locals: &'a mut dyn Locals,
    /// Whether the fault that ends the lowering follows from another.
    silenced: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        out: &'a mut Output,
        names: &'a Names,
        sight: Sight,
        locals: &'a mut dyn Locals,
    ) -> Self {
        Self { out, names, sight, locals, silenced: false }
    }

    /// Lowers `text` in some way, or reports why not.
    pub fn read<T>(
        &mut self,
        text: &Text,
        moment: Moment,
        lower: impl FnOnce(&mut Lowering<'_, Self>, &Tree, ExprId) -> Result<T, Fault>,
    ) -> Option<Lowered<T>> {
        self.silenced = false;
        let mut lowering = Lowering::new(self, moment);
        match lower(&mut lowering, &text.tree, text.root) {
            Ok(value) => return Some(lowering.finish(value)),
            Err(_) if self.silenced => {}
            Err(fault) => self.out.fault(&text.place, fault),
        }
        None
    }

    pub fn condition(&mut self, text: &Text) -> Option<Lowered<Term>> {
        self.read(text, Moment::Now, |it, tree, id| it.truth(tree, id))
    }

    pub fn integer(&mut self, text: &Text) -> Option<Lowered<Term>> {
        self.read(text, Moment::Now, |it, tree, id| it.integer(tree, id))
    }

    /// The value of `text`, laid out as `target` and with its sorts.
    pub fn value_for(&mut self, text: &Text, target: &Data) -> Option<Lowered<Data>> {
        self.read(text, Moment::Now, |it, tree, id| {
            let value = it.value(tree, id)?;
            convert(it, target, &value).map_err(|message| tree.fault(id, message))
        })
    }

    /// The value of a constant expression, which must be defined.
    pub fn constant<T>(&mut self, text: &Text, lowered: Option<Lowered<T>>) -> Option<T> {
        let lowered = lowered?;
        if lowered.defined != Term::TRUE {
            self.out.error(&text.place, "this divides by zero, or an index is out of range");
            return None;
        }
        Some(lowered.value)
    }

    /// What `meaning` stands for; an error is for [`Self::read`] to report or not.
    pub fn known<T>(&mut self, name: &str, meaning: Meaning<T>) -> Result<T, String> {
        self.silenced = matches!(meaning, Meaning::Faulty);
        self.out.reported += usize::from(self.silenced);
        match meaning {
            Meaning::Known(known) => Ok(known),
            Meaning::Unfixed => {
                Err(format!("`{name}` is a parameter of the machine, and not a constant"))
            }
            _ => Err(format!("`{name}` is ambiguous: it is defined in two different ways")),
        }
    }

    /// Notes that a name is unknown, which is no news if a source could not be read.
    pub fn unknown(&mut self) {
        self.silenced = self.names.imported.incomplete;
    }

    pub fn design(&self) -> &'a Names {
        self.names
    }

    fn local(&mut self, local: Local) -> Result<Rc<Data>, String> {
        match local {
            Local::Value(data) => Ok(data),
            Local::Refused(why) => Err(why),
            Local::Silent => {
                self.silenced = true;
                Err(String::new())
            }
        }
    }

    fn time(&mut self, name: &str, moment: Moment) -> Result<Term, String> {
        let now = self.out.now();
        match (name, self.sight) {
            ("preTime", Sight::Call) => Ok(now),
            ("preTime", Sight::Return) => Ok(self.out.old(now)),
            (_, Sight::Return) if moment == Moment::Now => Ok(now),
            (_, Sight::Return | Sight::Call) => Err("`postTime` is not known at the call".into()),
            _ => Err(format!("`{name}` is known only in contracts and loop invariants")),
        }
    }

    fn state(&mut self, name: &str, data: Rc<Data>, moment: Moment) -> Result<Rc<Data>, String> {
        match (self.sight, moment) {
            (Sight::Constants, _) => Err(format!("`{name}` is state, and not a constant")),
            (Sight::Pins, _) => Err(format!("`{name}` is state, which only contracts can read")),
            (_, Moment::Now) => Ok(data),
            (_, Moment::Entry) => Ok(self.out.old_data(&data)),
        }
    }
}

impl Scope for Reader<'_> {
    fn terms(&mut self) -> &mut Terms {
        self.out.terms()
    }

    fn lookup(&mut self, name: &str, moment: Moment) -> Result<Option<Rc<Data>>, String> {
        if moment == Moment::Entry && self.sight != Sight::Return {
            return Err("`old` belongs in postconditions, updates and loop invariants".to_owned());
        }
        let data = if let Some(local) = self.locals.name(name, moment, self.sight) {
            self.local(local)?
        } else if matches!(name, "preTime" | "postTime") {
            Rc::new(Data::Scalar(self.time(name, moment)?))
        } else if let Some(state) = self.names.state.get(name) {
            let data = self.known(name, state.clone())?;
            self.state(name, data, moment)?
        } else if let Some(constant) = self.names.constant(name) {
            self.known(name, constant)?
        } else {
            if !self.names.predicates.contains_key(name) {
                self.unknown();
            }
            return Ok(None);
        };
        Ok(Some(data))
    }

    fn at_entry(&mut self, value: &Rc<Data>) -> Option<Rc<Data>> {
        let allowed = self.sight == Sight::Return && self.out.exists_at_entry(value);
        allowed.then(|| self.out.old_data(value))
    }

    fn names(&self) -> Vec<String> {
        let times = ["preTime", "postTime"].map(str::to_owned);
        self.names.all().cloned().chain(self.locals.names()).chain(times).collect()
    }

    fn predicate(&self, name: &str) -> Option<Rc<Predicate>> {
        self.names.predicates.get(name)?.clone()
    }

    fn extend(it: &mut Lowering<'_, Self>, tree: &Tree, id: ExprId) -> Result<Option<Data>, Fault> {
        use tenon_lang::syntax::Expr::{Call, Name};
        if let Call(name, arguments) = &tree[id]
            && let (&[only], None) = (&arguments[..], it.scope.names.predicates.get(name))
            && let Some(data) = over_steps(it, tree, name, only)?
        {
            return Ok(Some(data));
        }
        let local = match (&tree[id], tree.path(id)) {
            (Call(name, _) | Name(name), _) => {
                let faulty = it.scope.names.predicates.get(name).is_some_and(Option::is_none);
                faulty.then_some(Local::Silent)
            }
            (_, Some(path)) if it.binding(path[0]).is_none() => {
                it.scope.locals.path(&path, it.moment)
            }
            _ => None,
        };
        let data = local.map(|local| it.scope.local(local)).transpose();
        Ok(data.map_err(|message| tree.fault(id, message))?.map(Rc::unwrap_or_clone))
    }
}

/// The value of `function` of `operand`, if it is one of those that only temporal contracts and machines have.
fn over_steps(
    it: &mut Lowering<'_, Reader<'_>>,
    tree: &Tree,
    function: &str,
    operand: ExprId,
) -> Result<Option<Data>, Fault> {
    let previous = |it: &mut Lowering<'_, Reader<'_>>, term| {
        let before = it.scope.locals.previous(&mut it.scope.out.program.terms, term);
        before.ok_or_else(|| {
            tree.fault(operand, format!("`{function}` belongs in assumptions and guarantees"))
        })
    };
    Ok(Some(Data::Scalar(match function {
        "called" => it.truth(tree, operand)?,
        "rose" | "fell" => {
            let now = it.truth(tree, operand)?;
            let before = previous(it, now)?;
            let (from, to) = if function == "rose" { (before, now) } else { (now, before) };
            it.terms().ite(from, Term::FALSE, to)
        }
        "prev" => {
            let now = it.value(tree, operand)?;
            let mut before = now
                .leaves()
                .into_iter()
                .map(|leaf| previous(it, leaf))
                .collect::<Result<Vec<_>, _>>()?
                .into_iter();
            return Ok(Some(now.map(&mut |leaf| before.next().unwrap_or(leaf))));
        }
        "at" => {
            let Some(Meaning::Known(places)) = it.scope.names.state.get("at") else {
                return Ok(None);
            };
            let (Data::Record(places), name) = (&**places, tree.text(operand)) else {
                return Ok(None);
            };
            let hint = || did_you_mean(name, places.iter().map(|it| &it.0));
            let found = places.iter().find(|it| it.0 == name).map(|it| it.1.clone());
            return found.map(Some).ok_or_else(|| {
                tree.fault(operand, format!("there is no place `{name}`{}", hint()))
            });
        }
        _ => return Ok(None),
    })))
}

/// Only conversions that lose nothing are implicit, and those of constants.
fn convert(it: &mut Lowering<'_, Reader<'_>>, target: &Data, value: &Data) -> Result<Data, String> {
    if let (Data::Enum(_, wanted), Data::Enum(_, given)) = (target, value)
        && wanted != given
    {
        return Err("this is of another enumeration than the one that is expected".to_owned());
    }
    it.zip(target, value, &mut |it, target, value| {
        let terms = it.terms();
        let constant = terms.value(value).is_some();
        match (terms.sort(target), terms.sort(value)) {
            (wanted, given) if wanted == given => Ok(value),
            (Sort::Real, Sort::Int | Sort::Float(_)) => Ok(it.real(value)),
            (Sort::Float(Precision::Double), Sort::Float(_)) => it.float(value, Precision::Double),
            (Sort::Float(to), given) if constant && given != Sort::Bool => it.float(value, to),
            (wanted, given) => {
                let hint = match wanted {
                    Sort::Float(_) if matches!(given, Sort::Bool | Sort::Real) => "",
                    Sort::Float(Precision::Single) => "; round it with `float(...)`",
                    Sort::Float(Precision::Double) => "; round it with `double(...)`",
                    _ => "",
                };
                let [wanted, given] = [target, value].map(|it| describe(terms, &Data::Scalar(it)));
                Err(format!("expected {wanted}, but this is {given}{hint}"))
            }
        }
    })
}
