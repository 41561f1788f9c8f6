//! Clicks: selecting, opening, and the context menus.

use egui::Ui;
use tenon_project::edit::place::Drawn;

use super::gesture::Pointer;
use super::selection::Selection;
use crate::diagram::{Element, Part};
use crate::window::command::Command::{self, *};
use crate::window::message::{self, Build, Go};
use crate::window::view::View;

/// The groups of commands for the background.
const ON_BACKGROUND: &[&[Command]] =
    &[&[Paste, SelectAll, AddNote], &[Fit, Arrange, Channels, Minimap, Up], &[ExportDrawing]];
/// Those for what is selected.
const ON_SELECTION: &[&[Command]] = &[
    &[Enter, Rename],
    &[Cut, Copy, Paste, Duplicate, Delete],
    &[Group, Ungroup, Replace],
    &[FitSelection],
];
const ALIGNING: &[&[Command]] = &[
    &[AlignLeft, AlignCentres, AlignRight],
    &[AlignTop, AlignMiddles, AlignBottom],
    &[DistributeAcross, DistributeDown],
];

impl Pointer<'_> {
    pub fn click(&self, under: Option<&Part>, selection: &mut Selection, view: &mut View) {
        let (response, element) = (self.response, under.map(|part| &part.element));
        if response.clicked() || response.secondary_clicked() {
            match (element, element.and_then(|it| selection.whole(it))) {
                (Some(Element::Field(place)), _) if response.clicked() => {
                    view.send(Go::Reveal(place.clone().into()))
                }
                (_, whole) if response.clicked() && self.extends() => {
                    view.messages.extend(whole.map(|it| selection.toggle(it).into()))
                }
                // A menu is for all that is selected.
                (_, Some(it)) if !response.clicked() && selection.elements.contains(&it) => {}
                (_, whole) => view.send(selection.set(whole)),
            }
        }
        if response.double_clicked() && !self.extends() {
            self.open(element, view);
        }
        response.context_menu(|ui| {
            let is_selected = view.focus.selection.is_some() && !selection.elements.is_empty();
            offer(ui, view, if is_selected { ON_SELECTION } else { ON_BACKGROUND });
            if view.allows(AlignLeft) {
                let menu = ui.menu_button("Align", |ui| offer(ui, view, ALIGNING));
                crate::window::widgets::named(menu.response, "Align");
            }
        });
    }

    /// What a double click does.
    fn open(&self, element: Option<&Element>, view: &mut View) {
        let Some(design) = view.document.designs.get(view.focus.design()) else { return };
        if let Some(name) = element.and_then(Element::instance) {
            return view.send(Go::Into(name.clone()));
        }
        if let Some(action) = element.and_then(|it| self.tokens?.ready.get(it)) {
            let sight = view.session.simulation().and_then(|it| it.sight.as_ref());
            let offer = sight.and_then(|it| it.moment.offers.iter().find(|it| it.name == *action));
            let offer = offer.filter(|_| view.session.can_play());
            return view
                .messages
                .extend(offer.map(|it| message::Play::Take(it.wish.clone()).into()));
        }
        match element {
            Some(Element::Drawn(Drawn::Wire, _)) => {}
            Some(Element::Drawn(..) | Element::Connector(_) | Element::Note(_)) => {
                view.send(Rename)
            }
            Some(Element::Design) => {
                let source = design.sources().first().map(|it| view.session.folder().join(it));
                view.messages.extend(source.map(|it| Go::Source(it).into()));
            }
            None if design.machine().is_some() => {
                let at = self.response.interact_pointer_pos();
                let at = at.map(|it| self.spot(self.transform.inverse() * it));
                view.send(Build::Drop(message::Part::Place, at));
            }
            _ => {}
        }
    }
}

/// Lists those commands of the `groups` that can do something now.
fn offer(ui: &mut Ui, view: &mut View, groups: &[&[Command]]) {
    ui.set_min_width(220.0);
    let allowed =
        |group: &&[Command]| Vec::from_iter(group.iter().copied().filter(|it| view.allows(*it)));
    let groups: Vec<_> = groups.iter().map(allowed).filter(|it| !it.is_empty()).collect();
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.into_iter().for_each(|command| view.menu_item(ui, command));
    }
}
