//! A drawing as a picture for a file, painted by the brush of the canvas.

use egui::emath::TSTransform;
use tenon_project::document::Document;
use tenon_project::edit::Signals;

use super::paint::{Brush, Look};
use crate::diagram::{self, Element};
use crate::window::image::Image;
use crate::window::pen::Svg;
use crate::window::theme::LIGHT;

/// The drawing of `design` in the light theme, without what is only there to be dragged.
pub fn picture(
    document: &Document,
    design: &str,
    channels: bool,
    signals: &Signals,
) -> Result<Image, String> {
    let diagram = diagram::draw(document, design, channels, signals);
    let diagram = diagram.ok_or_else(|| format!("there is no design `{design}`"))?;
    let is_handle =
        |it: &Element| matches!(it, Element::Handle(_) | Element::Outlet(_) | Element::Corner(_));
    let parts = diagram.parts.iter().filter(|it| !is_handle(&it.element));
    let area = parts.clone().map(|it| it.bounds).reduce(egui::Rect::union);
    let area = area.ok_or_else(|| format!("nothing is drawn in {design} yet"))?;
    let mut brush = Brush::new(Svg::default(), &LIGHT, TSTransform::IDENTITY, 1.0);
    brush.parts(parts.map(|it| (it, Look::plain(it, &LIGHT))).collect());
    Ok(Image::new(brush.pen, design, area.expand(20.0), LIGHT.canvas))
}
