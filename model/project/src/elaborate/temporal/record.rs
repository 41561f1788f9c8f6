//! What temporal contracts can name of calls: `called(op)`, and `op.port`.

use std::rc::Rc;

use tenon_core::program::{Data, Named, Statement};
use tenon_core::term::{Term, Terms, Type, Var};
use tenon_lang::contract::event;

use super::callee::Callee;
use crate::document::Table;
use crate::elaborate::names::{Meaning, Names};
use crate::elaborate::output::Output;
use crate::elaborate::ports::{Built, Service, named};
use crate::elaborate::types::{Cell, type_holding};

/// What one step of a called design remembers of its calls.
#[derive(Default)]
pub struct Records {
    /// For each of its own operations, what records a call at the return.
    pub keep: Vec<Vec<(Var, Term)>>,
    /// The variables of all records.
    pub vars: Vec<Var>,
    /// Those of its instances' calls, which its operations set.
    pub inner: Vec<Var>,
    pub shown: Vec<Named>,
}

impl Records {
    /// The records of `own` and of its `callees`, which `names` gets to know.
    pub fn new(out: &mut Output, names: &mut Names, own: &Built, callees: &[Callee<'_>]) -> Self {
        let mut records = Self::default();
        for (name, service) in &own.operations {
            let (data, keep) = records.add(out.terms(), name, service);
            names.state.entry(name.clone()).or_insert(Meaning::Known(Rc::new(data)));
            records.keep.push(keep);
        }
        for Callee { name: instance, design, .. } in callees {
            for (name, service) in &design.operations {
                let (data, keep) = records.add(out.terms(), &format!("{instance}.{name}"), service);
                keep_at_calls(out, own, (instance, service), &keep);
                records.inner.extend(keep.iter().map(|it| it.0));
                if let Some(Meaning::Known(known)) = names.state.get_mut(instance)
                    && let Data::Record(fields) = Rc::make_mut(known)
                {
                    fields.push((name.clone(), data));
                }
            }
        }
        records
    }

    fn add(
        &mut self,
        terms: &mut Terms,
        name: &str,
        service: &Service,
    ) -> (Data, Vec<(Var, Term)>) {
        let mut ports: Table<Data> = named(&service.ports.inputs).into_iter().collect();
        ports.extend(named(&service.ports.outputs));
        let ports = Data::Record(ports.into_iter().collect());
        let cell = Cell::like(terms, name, &ports, |terms, _, leaf| type_holding(terms, leaf));
        let called = terms.declare(name, Type::BOOL);
        let Data::Record(fields) = Data::clone(&cell.data) else { return (ports, vec![]) };
        let data = event(terms.var(called), fields);
        let keep = [vec![(called, Term::TRUE)], cell.set(&ports)].concat();
        self.vars.extend(keep.iter().map(|it| it.0));
        self.shown.push((name.to_owned(), data.clone()));
        (data, keep)
    }
}

/// Sets `vars` to zero.
pub fn clear(terms: &mut Terms, vars: &[Var]) -> Statement {
    let zero = |&it: &Var| (it, terms.zero(terms.variable(it).ty.sort()));
    Statement::Assign(vars.iter().map(zero).collect())
}

/// Lets each call of `service` of `instance` within the operations of `own` assign `keep`.
fn keep_at_calls(
    out: &mut Output,
    own: &Built,
    (instance, service): (&String, &Service),
    keep: &[(Var, Term)],
) {
    for caller in own.operations.values() {
        let blocks = out.program[caller.procedure].body.iter_mut().flat_map(|it| &mut it.blocks);
        for statement in blocks.flat_map(|it| &mut it.statements) {
            if let Statement::Call(call) = statement
                && (call.instance.as_ref(), call.callee) == (Some(instance), service.procedure)
            {
                call.outputs.extend(keep);
            }
        }
    }
}
