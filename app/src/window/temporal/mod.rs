//! The dialog of a temporal contract: its text, and each of its templates as a form.

mod draft;
mod timing;

use std::fmt::Debug;

use egui::text::{LayoutJob, TextFormat};
use egui::{FontId, Id, Ui};
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_lang::temporal::{Claim, Closing, Opening, Slot, Template};
use tenon_project::document::Property;
use tenon_project::edit::{Edit, Subject, place};

use self::draft::{Draft, Word};
use super::dialogs::{self, within};
use super::fields::{self, Field};
use super::inspector::form::cell;
use super::inspector::picker::{self, choice};
use super::theme::palette;
use super::view::View;
use super::widgets::{self, action, card, hint};

const NO_OPENING: &str = "From the start";
const NO_CLOSING: &str = "No release";

/// Edits the open contract, if it is a temporal one.
pub fn dialog(ui: &Ui, view: &mut View) -> Option<()> {
    let at = view.focus.contract.as_ref()?;
    let Subject::Property(design, table, name) = Subject::of(at) else { return None };
    let Property { requirement, holds, needs } =
        place::properties(view.document.designs.get(design)?, table).get(name)?;
    let is_assumed = table == "assumptions";
    let title = format!("{} of {design}", if is_assumed { "Assumption" } else { "Guarantee" });
    dialogs::contract_frame(ui, view, (&title, 860.0), requirement, |ui, view| {
        let text = at.child("holds");
        ui.add_space(6.0);
        ui.weak("Type it, with ; between templates, or fill in the forms below");
        within(ui, "holds", 0.11, |ui| {
            let field = Field::new(&text, "Holds").hint("After(request) Eventually(grant)");
            field.rows(2).without_faults().text(ui, view, holds);
        });
        if !holds.trim().is_empty() {
            fields::faults(ui, view, &text);
        }
        templates(ui, view, &text, holds);
        if !is_assumed || !needs.is_empty() {
            ui.weak("Needs: the contracts that its proof is to use");
            let (place, empty) =
                (at.child("needs"), "Tenon finds them; or timer.ticks, prev(idle)");
            picker::list(ui, view, (&place, ["Needs", empty]), needs, |view| {
                needable(view, design)
            });
        }
        hint(
            ui,
            "Slots hold C expressions, with rose(x), fell(x) and prev(x). Ctrl+Space lists the names.",
        );
    })
}

/// The assumptions of `design`, and the guarantees of its instances.
fn needable(view: &View, design: &str) -> Vec<String> {
    let designs = &view.document.designs;
    let Some(design) = designs.get(design) else { return vec![] };
    let of_parts = design.instances().into_iter().flatten().flat_map(|(name, it)| {
        let index = if it.count.trim().is_empty() { "" } else { "[0]" };
        let guarantees = designs.get(&it.design).into_iter().flat_map(|it| it.guarantees.keys());
        guarantees.map(move |it| format!("{name}{index}.{it}"))
    });
    design.assumptions.keys().cloned().chain(of_parts).collect()
}

/// A form for each template of the text `holds`, which is at `place`.
fn templates(ui: &mut Ui, view: &mut View, place: &Place, holds: &str) {
    let id = Id::new("templates");
    let kept = ui.data(|data| data.get_temp::<Draft>(id)).filter(|it| it.text == holds);
    let Some(draft) = kept.or_else(|| Draft::read(holds)) else {
        return hint(ui, "The forms come back once the text can be read.");
    };
    let (mut filled, mut removed) = (draft.filled(), None);
    within(ui, "templates", 0.38, |ui| {
        for (index, (slots, template)) in draft.templates.iter().zip(&mut filled).enumerate() {
            card(ui, |ui| {
                let mut form = Form { view, place, number: index + 1 };
                removed = removed.or(form.show(ui, slots, template).then_some(index));
            });
        }
    });
    if action(ui, icons::PLUS, "Add template").clicked() {
        filled.push(draft::blank());
    }
    removed.into_iter().for_each(|index| drop(filled.remove(index)));
    if filled != draft.filled() {
        let draft = Draft::write(&filled);
        view.send(Edit::Set(place.clone(), json!(draft.text)));
        ui.data_mut(|data| data.insert_temp(id, draft));
    }
}

/// The form of one template.
struct Form<'a, 'v> {
    view: &'a mut View<'v>,
    place: &'a Place,
    number: usize,
}

impl Form<'_, '_> {
    /// Edits `template`, which stands in these `slots` of the text. Returns whether it is to go.
    fn show(
        &mut self,
        ui: &mut Ui,
        slots: &Template<Slot>,
        template: &mut Template<String>,
    ) -> bool {
        let (mut word, mut is_removed, claim) = (None, false, template.claim);
        ui.horizontal_top(|ui| {
            cell(ui, ui.available_width() - timing::WIDTH - 44.0, |ui| {
                let openings = optional(NO_OPENING, Opening::ALL.iter().copied());
                let current = template.opening.as_ref().map(|it| it.0);
                ui.horizontal_top(|ui| {
                    word = self.pick(ui, "Opening", current, &openings).map(Word::Opening);
                    if let Some((slot, text)) =
                        slots.opening.as_ref().zip(template.opening.as_mut())
                    {
                        self.slot(ui, "Enabling condition", &slot.1, &mut text.1);
                    }
                });
                let claims: Vec<_> = Claim::ALL.iter().map(|&it| (it, format!("{it:?}"))).collect();
                ui.horizontal_top(|ui| {
                    word = word.or(self.pick(ui, "Claim", claim, &claims).map(Word::Claim));
                    if let Some((slot, text)) = slots.steps.as_ref().zip(template.steps.as_mut()) {
                        cell(ui, 64.0, |ui| self.slot(ui, "Steps", slot, text));
                    }
                    self.slot(ui, "Condition", &slots.condition, &mut template.condition);
                });
                let allowed = Closing::ALL.iter().filter(|&&it| claim.allows(current, Some(it)));
                let closings = optional(NO_CLOSING, allowed.copied());
                if closings.len() > 1 {
                    ui.horizontal_top(|ui| {
                        let current = template.closing.as_ref().map(|it| it.0);
                        word = word
                            .or(self.pick(ui, "Closing", current, &closings).map(Word::Closing));
                        if let Some((slot, text)) =
                            slots.closing.as_ref().zip(template.closing.as_mut())
                        {
                            self.slot(ui, "Discharging condition", &slot.1, &mut text.1);
                        }
                    });
                }
            });
            ui.add_space(6.0);
            timing::show(ui, template);
            let name = format!("Remove template {}", self.number);
            is_removed = widgets::icon(ui, icons::X, &name).clicked();
        });
        let spoken = template
            .try_map(|it| Some(if it.trim().is_empty() { "…" } else { it.trim() }.to_owned()));
        sentence(ui, &spoken.map(|it| it.sentence()).unwrap_or_default());
        word.into_iter().for_each(|word| draft::choose(template, word));
        is_removed
    }

    fn pick<T: Copy + PartialEq>(
        &self,
        ui: &mut Ui,
        name: &str,
        current: T,
        options: &[(T, String)],
    ) -> Option<T> {
        let (shown, mut chosen) =
            (options.iter().find(|it| it.0 == current).map_or("", |it| &it.1), None);
        let (name, words) = (format!("{name} {}", self.number), options.iter().map(|it| &*it.1));
        cell(ui, 150.0, |ui| chosen = choice(ui, &name, shown, words));
        options.iter().find(|it| Some(&*it.1) == chosen).map(|it| it.0)
    }

    fn slot(&mut self, ui: &mut Ui, name: &str, slot: &Slot, text: &mut String) {
        let (label, empty) = (format!("{name} {}", self.number), name.to_lowercase());
        let field = Field::new(self.place, &label).hint(&empty).without_faults().part(slot.clone());
        cell(ui, ui.available_width(), |ui| drop(field.typed(ui, self.view, text)));
    }
}

/// Shows `text`, in which code stands between backticks.
fn sentence(ui: &mut Ui, text: &str) {
    let words = TextFormat::simple(FontId::proportional(13.0), palette(ui).text);
    let code = TextFormat::simple(FontId::proportional(13.0), palette(ui).accent);
    let mut job = LayoutJob::default();
    for (piece, format) in text.split('`').zip([words, code].into_iter().cycle()) {
        job.append(piece, 0.0, format);
    }
    ui.label(job);
}

/// The choice of `none`, and then of each of the `words`.
fn optional<T: Debug>(none: &str, words: impl Iterator<Item = T>) -> Vec<(Option<T>, String)> {
    let named = words.map(|it| (format!("{it:?}"), it)).map(|(name, it)| (Some(it), name));
    [(None, none.to_owned())].into_iter().chain(named).collect()
}
