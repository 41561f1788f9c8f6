//! Changes to the drawing of a state machine or of a system.

use std::path::Path;

use tenon_project::document::Document;
use tenon_project::edit::{self, Assembly, Edit, Sketch};
use tenon_project::repository;

use crate::diagram::Element;
use crate::window::message::Part;
use crate::window::{Notice, Window};

impl Window {
    pub(super) fn drop_on_sketch(
        &mut self,
        design: &str,
        part: &Part,
        at: Option<[i32; 2]>,
    ) -> Result<(), String> {
        self.sketch(design, at, |document, folder| match part {
            Part::Place => Ok(Sketch::Place),
            Part::Own(name) => Ok(Sketch::Instance(name.clone())),
            Part::Stocked(entry) => {
                repository::fetch(entry, document, folder).map(Sketch::Instance)
            }
            Part::Connector(_) => Err(format!("{design} is not a composite")),
        })?;
        self.canvas.camera(design).fits = at.is_none();
        let is_machine = self.session.document().designs[design].machine().is_some();
        if is_machine && !matches!(part, Part::Place) {
            self.notice = Some(Notice::Done(format!("the actions of {design} can now call it")));
        }
        Ok(())
    }

    /// Applies the sketch that `prepare` gives, with what is new `at` a point, as one undo step.
    /// What the user is looking at stays where it is.
    pub(super) fn sketch(
        &mut self,
        design: &str,
        at: Option<[i32; 2]>,
        prepare: impl FnOnce(&mut Document, &Path) -> Result<Sketch, String>,
    ) -> Result<(), String> {
        let (mut centres, is_open) = (self.canvas.centres(), self.focus.design() == design);
        let mut is_rearranged = false;
        let added = self.session.change(None, |document, folder| {
            let sketch = prepare(document, folder)?;
            let instances = document.designs.get(design).and_then(|it| Some(it.instances()?.len()));
            let place = edit::sketch(document, design, &sketch)?;
            if matches!(
                sketch,
                Sketch::Label(..) | Sketch::Count(..) | Sketch::Whole(..) | Sketch::Input(..)
            ) || !is_open
            {
                return Ok(None);
            }
            // A wire may bring a bridge with it, which needs room that the boxes do not leave.
            let count = |it: &Document| it.designs[design].instances().map(|it| it.len());
            if matches!(sketch, Sketch::Wire(_) | Sketch::Attach(..))
                && count(document) != instances
            {
                centres.clear();
                is_rearranged = true;
            }
            let element = Element::at(&place, design);
            let name = element.as_ref().and_then(Element::box_name);
            centres.extend(name.map(String::from).zip(at));
            edit::apply(document, &Edit::Assemble(design.into(), Assembly::Arrange(centres)))?;
            Ok(Some(element.map(|_| place)))
        })?;
        if let Some(selection) = added {
            (self.focus.selection, self.focus.source) = (selection, None);
        }
        self.canvas.camera(design).fits |= is_rearranged;
        self.notice = is_rearranged.then(|| {
            Notice::Done("hardware and software meet in a bridge, so one has been added".into())
        });
        Ok(())
    }
}
