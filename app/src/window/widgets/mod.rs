//! Small parts that the panels share.

mod badge;
mod query;

pub use badge::{badge, badge_shapes, colour, paint_badge};
use egui::text::LayoutJob;
use egui::{Align, Button, Frame, Label, Layout, Response, RichText, Sense, Ui, UiBuilder};
use egui::{WidgetInfo, WidgetText, WidgetType, vec2};
use egui_phosphor::regular as icons;
pub use query::{pattern_switches, query};
use tenon_core::source::Origin;
use tenon_project::document::{ConnectorKind, Design, Implementation};

use super::theme::{self, palette};

/// The height of a row of a list.
pub const ROW: f32 = 24.0;

/// Gives a widget the name that screen readers say.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// An icon, as text.
pub fn glyph(icon: &str) -> RichText {
    RichText::new(icon).font(theme::icons(14.0))
}

/// A button that shows only an icon.
pub fn icon(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding, vec2(4.0, 2.0));
    let text = glyph(icon).color(palette(ui).weak);
    let response = ui.add(Button::new(text).frame_when_inactive(false));
    ui.spacing_mut().button_padding = padding;
    named(response, name).on_hover_text(name)
}

/// A button with an icon before its name.
pub fn action(ui: &mut Ui, icon: &str, name: &str) -> Response {
    named(ui.button((glyph(icon), name)), name)
}

/// The button that is most likely wanted.
pub fn primary(ui: &mut Ui, icon: Option<&str>, name: &str) -> Response {
    let mut atoms = egui::Atoms::new(strong(name).color(palette(ui).on_strong));
    icon.into_iter().for_each(|icon| atoms.push_left(glyph(icon).color(palette(ui).on_strong)));
    named(
        ui.add(Button::new(atoms).fill(palette(ui).accent).stroke((1.0, palette(ui).accent))),
        name,
    )
}

/// Text in the font of headings.
pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::strong(13.0))
}

/// Quiet text that says what to do next.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

/// One line of text, cut short if there is no room.
pub fn line(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(Label::new(text).truncate())
}

/// Lays out `right` from the right edge, and `left` in the room that remains.
pub fn split(ui: &mut Ui, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), left);
    });
}

/// The heading of a group. Returns whether its button, named `add`, was clicked.
pub fn section(ui: &mut Ui, title: &str, add: Option<&str>) -> bool {
    let mut clicked = false;
    ui.add_space(4.0);
    let text = RichText::new(title).font(theme::strong(12.0)).weak();
    split(
        ui,
        |ui| clicked = add.is_some_and(|name| icon(ui, icons::PLUS, name).clicked()),
        |ui| drop(line(ui, text)),
    );
    clicked
}

/// A raised box around things that belong together.
pub fn card(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(palette(ui).raised).stroke((1.0, palette(ui).border));
    frame.corner_radius(6).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        content(ui);
    });
}

/// A row of a list, which can be clicked and dragged anywhere but on its own buttons.
pub fn row(ui: &mut Ui, name: &str, selected: bool, content: impl FnOnce(&mut Ui)) -> Response {
    let size = vec2(ui.available_width(), ROW);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, selected, name));
    if !ui.is_rect_visible(rect) {
        return response;
    }
    if selected || response.has_focus() {
        ui.painter().rect_filled(rect, 5, palette(ui).accent_wash);
    } else if response.contains_pointer() {
        ui.painter().rect_filled(rect, 5, palette(ui).hover);
    }
    let inner = UiBuilder::new().max_rect(rect.shrink2(vec2(6.0, 0.0)));
    content(&mut ui.new_child(inner.layout(Layout::left_to_right(Align::Center))));
    response
}

/// A list that draws only the rows in sight, and can scroll to the row of index `reveal`.
pub fn rows(ui: &mut Ui, count: usize, reveal: Option<usize>, mut row: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut area = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(ROW);
    if let Some(index) = reveal {
        let most = (count as f32 * ROW - ui.available_height()).max(0.0);
        let centred = (index as f32 + 0.5) * ROW - ui.available_height() / 2.0;
        area = area.vertical_scroll_offset(centred.clamp(0.0, most));
    }
    area.show_rows(ui, ROW, count, |ui, visible| visible.for_each(|index| row(ui, index)));
}

/// Code that wraps at `width`.
pub fn code(ui: &Ui, text: &str, width: f32) -> LayoutJob {
    LayoutJob::simple(text.to_owned(), theme::code(), palette(ui).text, width)
}

/// The icon and the name of the kind of `design`.
pub fn kind_of(design: &Design) -> (&'static str, &'static str) {
    match design.implementation {
        None if design.is_running() => (icons::CIRCLE_DASHED, "Abstract hardware"),
        None => (icons::CIRCLE_DASHED, "Abstract design"),
        Some(Implementation::C(_)) => (icons::FILE_C, "Design in C"),
        Some(Implementation::Verilog(_)) => (icons::CPU, "Design in Verilog"),
        Some(Implementation::Lustre(_)) => (icons::WAVE_SQUARE, "Design in Lustre"),
        Some(Implementation::Composite(_)) => (icons::TREE_STRUCTURE, "Composite"),
        Some(Implementation::Machine(_)) => (icons::FLOW_ARROW, "State machine"),
        Some(Implementation::System(_)) => (icons::GRAPH, "System"),
        Some(Implementation::Bridge(_)) => (icons::BRIDGE, "Bridge"),
    }
}

/// What a connector of this kind does.
pub fn purpose_of(kind: ConnectorKind) -> &'static str {
    match kind {
        ConnectorKind::Pipe => "Calls each child in order, and passes results on.",
        ConnectorKind::Sequencer => "Calls each child in order. No results pass between them.",
        ConnectorKind::Selector => "Calls the first child whose condition holds.",
        ConnectorKind::Aggregator => "Offers the operations of all its children.",
        ConnectorKind::Guard => "Calls its child if a condition holds.",
        ConnectorKind::Loop => "Calls its child for as long as a condition holds.",
    }
}

/// `text` with a capital.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A short name for where something was written, such as `Tank › fill › cRange › post`.
pub fn origin_text(origin: &Origin) -> String {
    const STRUCTURE: [&str; 8] = [
        "designs",
        "operations",
        "contracts",
        "implementation",
        "composite",
        "c",
        "machine",
        "system",
    ];
    match origin {
        Origin::File(position) => position.short(),
        Origin::Project(place) => {
            let keys = place.keys.iter().filter(|key| !STRUCTURE.contains(&key.as_str()));
            let counted = |key: &String| {
                key.parse().map_or(key.clone(), |it: u32| (u64::from(it) + 1).to_string())
            };
            keys.map(counted).collect::<Vec<_>>().join(" › ")
        }
    }
}

/// The heading of a group that can be folded.
pub fn folder(ui: &mut Ui, title: &str, open: bool, colour: egui::Color32) -> Response {
    row(ui, title, false, |ui| {
        ui.add_space(-6.0);
        ui.label(caret(open).color(colour));
        line(ui, strong(title).size(12.0).color(colour));
    })
}

/// The sign of an open or a folded group.
pub fn caret(open: bool) -> RichText {
    glyph(if open { icons::CARET_DOWN } else { icons::CARET_RIGHT }).size(12.0)
}
