//! The tabs of the panels, and the tools beside them.

use std::path::Path;

use egui::{Color32, Frame, Id, Margin, Response, RichText, Sense, Stroke, Style, Ui, UiBuilder};
use egui::{Visuals, WidgetInfo, WidgetText, WidgetType};
use egui_phosphor::regular as icons;
use egui_tiles::{Behavior, ResizeState, SimplificationOptions, TabState, Tile, TileId, Tiles};

use super::Pane;
use crate::window::command::Command;
use crate::window::focus::Tab;
use crate::window::message::{File, Go, Shell};
use crate::window::theme::Palette;
use crate::window::view::View;
use crate::window::{dependencies, panels, widgets};

/// Draws the panels for one frame.
pub struct Tabs<'a, 'b> {
    pub view: &'a mut View<'b>,
    /// How many problems there are.
    pub problems: usize,
    pub palette: &'static Palette,
    pub content: &'a mut dyn FnMut(&mut Ui, &mut View, &Pane),
}

impl Tabs<'_, '_> {
    fn breadcrumb(&mut self, ui: &mut Ui, colour: Color32) {
        let trail = &self.view.focus.trail;
        if trail.is_empty() {
            ui.colored_label(colour, "Drawing");
        }
        for (index, design) in trail.iter().enumerate() {
            if index > 0 {
                ui.weak(widgets::caret(false));
            }
            let colour = if index + 1 == trail.len() { colour } else { self.palette.weak };
            let crumb = egui::Label::new(RichText::new(design).color(colour)).sense(Sense::click());
            let crumb = ui.add(crumb).on_hover_cursor(egui::CursorIcon::PointingHand);
            let name = format!("Show {design}");
            crumb.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &name));
            if crumb.clicked() {
                self.view.send(Go::Crumb(index));
            }
        }
    }

    /// What follows the name of a source: a sign of unsaved changes, or a button that closes it.
    fn source_sign(&mut self, ui: &mut Ui, path: &Path, name: &str) {
        if self.view.session.sources().open().get(path).is_some_and(|it| it.is_dirty()) {
            widgets::named(ui.label("•"), &format!("{name} is not saved"));
        } else if widgets::icon(ui, icons::X, &format!("Close {name}")).clicked() {
            self.view.send(File::CloseSource(path.to_owned()));
        }
    }

    fn canvas_tools(&mut self, ui: &mut Ui) {
        let view = &mut *self.view;
        if !view.focus.shows_waves() {
            view.tool(ui, icons::CORNERS_OUT, Command::Fit);
        }
        if view.allows(Command::Arrange) {
            view.tool(ui, icons::TREE_STRUCTURE, Command::Arrange);
        }
        if view.allows(Command::Channels) {
            let eye = if view.focus.hide_channels { icons::EYE_SLASH } else { icons::EYE };
            view.tool(ui, eye, Command::Channels);
        }
    }
}

impl Behavior<Pane> for Tabs<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> egui_tiles::UiResponse {
        let area = ui.max_rect();
        if pane.is_editor()
            && *pane != Pane::in_use(self.view.focus)
            && ui.input(|input| input.pointer.any_pressed())
            && ui.rect_contains_pointer(area)
        {
            self.view.send(Shell::Enter(pane.clone()));
        }
        let fill = if pane.is_editor() { self.palette.canvas } else { self.palette.panel };
        ui.painter().rect_filled(area, 0, fill);
        let is_bare = pane.is_editor() || *pane == Pane::Inspector;
        let inner = if is_bare { area } else { area - Margin::symmetric(10, 6) };
        (self.content)(&mut ui.new_child(UiBuilder::new().max_rect(inner)), self.view, pane);
        egui_tiles::UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        match pane {
            Pane::Source(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            Pane::Canvas => "Drawing".into(),
            other => format!("{other:?}").into(),
        }
    }

    /// A group is called after the panels in it.
    fn tab_title_for_tile(&mut self, tiles: &Tiles<Pane>, id: TileId) -> WidgetText {
        match tiles.get(id) {
            Some(Tile::Pane(pane)) => self.tab_title_for_pane(pane),
            Some(Tile::Container(group)) => {
                let title = |it| self.tab_title_for_tile(tiles, it).text().to_owned();
                Vec::from_iter(group.active_children(tiles).map(title)).join(" and ").into()
            }
            None => WidgetText::default(),
        }
    }

    fn tab_ui(
        &mut self,
        tiles: &mut Tiles<Pane>,
        ui: &mut Ui,
        id: Id,
        tile: TileId,
        state: &TabState,
    ) -> Response {
        let title = self.tab_title_for_tile(tiles, tile).text().to_owned();
        let pane = tiles.get_pane(&tile);
        // The tab lies under its buttons, so it is made first, with the size that it last had.
        let known = ui.read_response(id).map_or(egui::Rect::NOTHING, |it| it.rect);
        let is_lit = ui.interact(known, id, Sense::hover()).hovered() || state.active;
        let colour = if is_lit { self.palette.text } else { self.palette.weak };
        let drawn = Frame::new().inner_margin(Margin::symmetric(10, 0)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.multiply_opacity(if state.is_being_dragged { 0.3 } else { 1.0 });
            if pane == Some(&Pane::Canvas) {
                return self.breadcrumb(ui, colour);
            }
            let text = ui.painter().layout_no_wrap(
                title.clone(),
                egui::TextStyle::Button.resolve(ui.style()),
                colour,
            );
            let (_, room) = ui.allocate_space(text.size());
            ui.painter().galley(room.min, text, colour);
            match pane {
                Some(Pane::Source(path)) => self.source_sign(ui, path, &title),
                Some(Pane::Problems) if self.problems > 0 => {
                    ui.colored_label(self.palette.bad, self.problems.to_string());
                }
                _ => {}
            }
        });
        let rect =
            egui::Rect::from_x_y_ranges(drawn.response.rect.x_range(), ui.max_rect().y_range());
        let options = egui::InteractOptions { move_to_top: false };
        let tab = ui.interact_opt(rect, id, Sense::click_and_drag(), options);
        tab.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, state.active, &title));
        if state.active {
            let in_use =
                pane.is_some_and(|it| *it == Pane::in_use(self.view.focus) || it.tab().is_some());
            let line =
                Stroke::new(2.0, if in_use { self.palette.accent } else { self.palette.outline });
            ui.painter().hline(rect.x_range().shrink(8.0), rect.bottom() - 1.0, line);
        }
        if let Some(pane) = pane.filter(|_| tab.clicked()) {
            match pane.tab() {
                Some(tab) => self.view.send(Go::Tab(tab)),
                None => self.view.send(Shell::Enter(pane.clone())),
            }
        }
        match pane {
            Some(Pane::Source(path)) => tab.on_hover_text(path.display().to_string()),
            _ => tab,
        }
    }

    fn top_bar_right_ui(
        &mut self,
        tiles: &Tiles<Pane>,
        ui: &mut Ui,
        _: TileId,
        tabs: &egui_tiles::Tabs,
        _: &mut f32,
    ) {
        let bar = ui.max_rect();
        ui.painter().hline(bar.x_range(), bar.bottom() - 0.5, (1.0, self.palette.border));
        ui.add_space(8.0);
        let mut panes = tabs.children.iter().filter_map(|it| tiles.get_pane(it));
        if panes.any(|it| *it == Pane::Canvas) {
            self.view.tool(ui, icons::SIDEBAR_SIMPLE, Command::Sides);
        }
        match tabs.active.and_then(|it| tiles.get_pane(&it)) {
            Some(Pane::Canvas) => self.canvas_tools(ui),
            Some(Pane::Dependencies) => dependencies::tools(ui, self.view),
            Some(Pane::Source(_)) => self.view.tool(ui, icons::COLUMNS, Command::Beside),
            _ => {}
        }
    }

    fn tab_bar_trailing_ui(
        &mut self,
        tiles: &Tiles<Pane>,
        ui: &mut Ui,
        _: TileId,
        tabs: &egui_tiles::Tabs,
    ) {
        let played =
            if self.view.focus.tab == Tab::Simulator { Pane::Simulator } else { Pane::Trace };
        if tabs.children.iter().any(|it| tiles.get_pane(it) == Some(&played)) {
            ui.spacing_mut().item_spacing = ui.ctx().global_style().spacing.item_spacing;
            panels::run_controls(ui, self.view);
        }
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        30.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.palette.panel
    }

    fn min_size(&self) -> f32 {
        140.0
    }

    fn resize_stroke(&self, _: &Style, state: ResizeState) -> Stroke {
        match state {
            ResizeState::Idle => Stroke::new(1.0, self.palette.border),
            _ => Stroke::new(2.0, self.palette.accent),
        }
    }

    fn drag_preview_color(&self, _: &Visuals) -> Color32 {
        self.palette.accent.gamma_multiply(0.2)
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }
}
