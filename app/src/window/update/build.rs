//! Changes to the project.

use std::sync::Arc;

use egui::Id;
use serde_json::json;
use tenon_core::source::{Place, read_text};
use tenon_lang::syntax::tokens;
use tenon_project::document::{Design, Implementation};
use tenon_project::edit::place::Drawn;
use tenon_project::edit::{self, Assembly, Edit, History, Subject, fresh_name, place};
use tenon_project::edit::{add_step, write_in_c, write_in_verilog};
use tenon_project::repository;

use crate::session::{Wanted, welcome};
use crate::window::focus::Tab;
use crate::window::message::{Build, NewDesign, Part};
use crate::window::{Notice, Window};

/// All that is done in the contract dialog is one gesture.
const CONTRACT_DIALOG: u64 = 0;

impl Window {
    pub(super) fn build(&mut self, build: Build) -> Result<(), String> {
        match build {
            Build::Edit(edit) => self.edit(&edit, None)?,
            Build::Gesture(id, edit) => self.edit(&edit, Some(id))?,
            Build::EndGesture if self.focus.contract.is_some() => {}
            Build::EndGesture => self.session.travel(History::end_gesture),
            Build::Drop(part, at) => self.drop_part(&part, at)?,
            Build::Sketch(design, sketch) => self.sketch(&design, None, |_, _| Ok(sketch))?,
            Build::Replace(place, design) => self.replace(place, &design)?,
            Build::Verify(wanted) => self.verify_only(wanted)?,
            Build::NewDesign(kind) => self.new_design(kind)?,
            Build::WriteInC(design) => {
                self.session
                    .change(None, |document, folder| write_in_c(document, folder, &design))?;
                self.open_design(design, false)?;
            }
            Build::Deposit(design) => {
                self.session.save_sources()?;
                let file = self.library.deposit(
                    self.session.document(),
                    self.session.folder(),
                    &design,
                )?;
                self.notice = Some(Notice::Done(format!("deposited as {}", file.display())));
            }
            Build::ReadOperations(design) => self.session.read_operations(design)?,
            Build::AddStep(design) => {
                self.session
                    .change(None, |document, folder| add_step(document, folder, &design))?;
                self.notice = Some(stepped(&design));
            }
            Build::NewContract(operation) => {
                self.new_contract(&operation.child("contracts"))?;
            }
            Build::NewProperty(table) => self.new_contract(&table)?,
            Build::ProposeContracts(design) => self.propose_contracts(&design)?,
            Build::CloseContract { keep } => {
                self.focus.contract = None;
                self.session.travel(|history| {
                    if keep { history.end_gesture() } else { history.abandon(CONTRACT_DIALOG) }
                });
            }
            Build::Infer { design, operation } => {
                self.session.infer(design, operation, self.verifier.clone())?
            }
            Build::Adopt(index) => self.adopt(index).transpose().map(drop)?,
            Build::CloseInference => self.session.close_inference(),
        }
        Ok(())
    }

    /// Runs the `wanted` checks and what they rest on. The other results stay.
    pub(super) fn verify_only(&mut self, wanted: Wanted) -> Result<(), String> {
        self.session.verify(self.verifier.clone(), Some(wanted))?;
        (self.focus.tab, self.notice) = (Tab::Verification, None);
        Ok(())
    }

    pub(super) fn edit(&mut self, edit: &Edit, gesture: Option<Id>) -> Result<(), String> {
        let dialog = self.focus.contract.as_ref().map(|_| CONTRACT_DIALOG);
        let bound =
            if let Edit::Rename(place, _) = edit { self.source_that_names(place) } else { None };
        // A source may give a macro a value of its own, so nothing would show that it had been left behind.
        if let Some((file, "parameters", old)) = &bound {
            return Err(format!("{file} uses `{old}`; rename it there first"));
        }
        self.session.edit(edit, dialog.or(gesture.map(|id| id.value())))?;
        self.notice = bound.map(|(file, _, old)| {
            Notice::Done(format!("{file} still says `{old}`; rename it there too"))
        });
        match edit {
            Edit::Rename(old, new) => self.follow_rename(old, new),
            // The next link or channel would take over the index, and with it the selection.
            Edit::Remove(place) | Edit::Reorder(place, _) => {
                self.focus.selection =
                    self.focus.selection.take().and_then(|it| match Subject::of(&it) {
                        Subject::Link(design, connector, _)
                            if matches!(Subject::of(place), Subject::Link(..)) =>
                        {
                            Some(place::connector(design, connector))
                        }
                        Subject::End(design, name, _)
                            if matches!(Subject::of(place), Subject::End(..)) =>
                        {
                            Some(Subject::Drawn(design, Drawn::Interaction, name).place())
                        }
                        _ => Some(it).filter(|it| it != place),
                    });
            }
            _ => {}
        }
        Ok(())
    }

    /// A source that shares the name of the thing at `place`, the table of that thing, and the name.
    fn source_that_names<'p>(&self, place: &'p Place) -> Option<(String, &'p str, &'p str)> {
        let (["designs", design, table @ ("parameters" | "state"), name]
        | ["designs", design, "operations", _, table @ ("inputs" | "outputs"), name]) =
            place::keys(place)[..]
        else {
            return None;
        };
        let session = &self.session;
        let listed = session
            .document()
            .designs
            .get(design)?
            .sources()
            .iter()
            .map(|it| session.folder().join(it));
        let file = listed.chain(session.included_files(design).iter().cloned()).find(|file| {
            let open = file
                .canonicalize()
                .ok()
                .and_then(|it| Some(session.sources().open().get(&it)?.buffer.text().to_string()));
            let text = open.or_else(|| read_text(file).ok()).unwrap_or_default();
            tokens(&text).iter().any(|it| text[it.range.clone()] == *name)
        })?;
        Some((file.file_name()?.display().to_string(), table, name))
    }

    fn drop_part(&mut self, part: &Part, at: Option<[i32; 2]>) -> Result<(), String> {
        if let Part::Stocked(entry) = part
            && self.stands_alone(entry.design())
        {
            let name = self.session.fetch(entry)?;
            self.notice = Some(Notice::Done(format!("{name} has been added to the project")));
            return self.open_design(name, false);
        }
        let (design, mut centres) = (self.focus.design().to_owned(), self.canvas.centres());
        if self.session.document().designs.get(&design).is_some_and(|it| it.has_ports()) {
            return self.drop_on_sketch(&design, part, at);
        }
        let mut notice = None;
        let added = self.session.change(None, |document, folder| {
            if document.designs.get(&design).is_some_and(|it| it.composite().is_none()) {
                return Err(format!("{design} has no parts; open or create a composite first"));
            }
            let assembly = match part {
                Part::Own(name) => Assembly::AddInstance(name.clone()),
                Part::Stocked(entry) => {
                    Assembly::AddInstance(repository::fetch(entry, document, folder)?)
                }
                Part::Connector(kind) => Assembly::AddConnector(*kind),
                Part::Place => return Err(format!("{design} is not a state machine")),
            };
            if let Assembly::AddInstance(used) = &assembly
                && document.designs.get(used).is_some_and(|it| it.is_running())
            {
                add_step(document, folder, used)?;
                notice = Some(stepped(used));
            }
            edit::apply(document, &Edit::Assemble(design.clone(), assembly))?;
            let composite = document.designs[&design].composite();
            let added = composite.and_then(|it| match part {
                Part::Connector(_) => {
                    Some(place::connector(&design, it.connectors.keys().next_back()?))
                }
                _ => Some(place::instance(&design, it.instances.keys().next_back()?)),
            });
            if let Some((name, at)) = added.as_ref().and_then(|it| it.keys.last()).zip(at) {
                centres.insert(name.clone(), at);
                edit::apply(document, &Edit::Assemble(design.clone(), Assembly::Arrange(centres)))?;
            }
            Ok(added)
        })?;
        self.canvas.camera(&design).fits = at.is_none();
        (self.focus.selection, self.focus.source, self.notice) = (added, None, notice);
        Ok(())
    }

    /// Whether `design` can join the project only beside the open design, and not as a part of it.
    fn stands_alone(&self, design: &Design) -> bool {
        let open = self.session.document().designs.get(self.focus.design());
        match open.and_then(|it| it.implementation.as_ref()) {
            Some(Implementation::System(_)) => !design.is_running(),
            Some(Implementation::Machine(_)) => design.is_running(),
            Some(Implementation::Composite(_)) => {
                design.is_running()
                    && !matches!(design.implementation, Some(Implementation::Lustre(_)))
            }
            _ => true,
        }
    }

    fn new_design(&mut self, kind: NewDesign) -> Result<(), String> {
        let ports = json!({"inputs": {"input": "int32"}, "outputs": {"output": "int32"}});
        let (stem, design) = match kind {
            NewDesign::Abstract | NewDesign::C => {
                ("Component", json!({"operations": {"run": ports}}))
            }
            NewDesign::Composite => (
                "Composite",
                json!({"operations": {"run": {}}, "implementation": {"composite": {}}}),
            ),
            NewDesign::Machine => ("Machine", json!({"implementation": {"machine": {}}})),
            NewDesign::Lustre => ("Node", json!({})),
            NewDesign::Verilog => ("Hardware", json!({})),
            NewDesign::Hardware => {
                ("Hardware", json!({"inputs": {"start": "bool"}, "outputs": {"done": "bool"}}))
            }
            NewDesign::Bridge => ("Bridge", json!({"implementation": {"bridge": {}}})),
            NewDesign::System => ("System", json!({"implementation": {"system": {}}})),
        };
        let name = self.session.change(None, |document, folder| {
            welcome(document, |document| {
                let name = fresh_name(stem, |name| document.designs.contains_key(name));
                edit::apply(document, &Edit::Set(place::design(&name), design))?;
                match kind {
                    NewDesign::C => write_in_c(document, folder, &name)?,
                    NewDesign::Lustre => edit::write_in_lustre(document, folder, &name)?,
                    NewDesign::Verilog => write_in_verilog(document, folder, &name)?,
                    _ => {}
                }
                Ok(name)
            })
        })?;
        self.focus.reveal = Some(place::design(&name).into());
        self.settle();
        self.open_design(name, false)
    }

    /// Opens the dialog on a new entry of `table`, such as `guarantee` of `guarantees`.
    fn new_contract(&mut self, table: &Place) -> Result<(), String> {
        let contract =
            self.fresh_contract(table, table.keys.last().map_or("", |it| it.trim_end_matches('s')));
        self.open_contract(contract.clone());
        self.edit(&Edit::Set(contract, json!({})), None)
    }

    /// A proposal takes the place of the contract of its name, whose requirement id stays.
    fn propose_contracts(&mut self, name: &str) -> Result<(), String> {
        let [new, renewed] = self.session.change(None, |document, _| {
            let design = Arc::make_mut(document.designs.get_mut(name).ok_or("the bridge is gone")?);
            let (assumed, promised) =
                edit::propose_contracts(design.bridge().ok_or("it is no bridge")?);
            let mut counts = [0, 0];
            for (table, proposed) in
                [(&mut design.assumptions, assumed), (&mut design.guarantees, promised)]
            {
                for (name, proposal) in proposed {
                    let old = &mut table.entry(name).or_default().holds;
                    counts[usize::from(!old.is_empty())] += usize::from(*old != proposal.holds);
                    *old = proposal.holds;
                }
            }
            if counts == [0, 0] {
                Err("its tables give no contract that it lacks".to_owned())
            } else {
                Ok(counts)
            }
        })?;
        self.focus.selection = None;
        self.notice = Some(Notice::Done(format!("contracts added: {new}; rewritten: {renewed}")));
        Ok(())
    }

    fn fresh_contract(&self, contracts: &Place, stem: &str) -> Place {
        let taken =
            |name: &str| Subject::of(&contracts.child(name)).exists_in(self.session.document());
        contracts.child(fresh_name(stem, taken))
    }

    fn adopt(&mut self, index: usize) -> Option<Result<(), String>> {
        let inference = self.session.inference()?;
        let inferred = inference.result.as_ref()?.as_ref().ok()?.get(index)?;
        let contract = self.fresh_contract(
            &place::operation(&inference.design, &inference.operation).child("contracts"),
            &inferred.name,
        );
        Some(self.edit(&Edit::Set(contract, json!({"post": inferred.post})), None))
    }
}

fn stepped(design: &str) -> Notice {
    Notice::Done(format!("{design} now has the operation step, and runs one tick in each call"))
}
