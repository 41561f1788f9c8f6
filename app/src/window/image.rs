//! Turns what was drawn with an [`Svg`] pen into the bytes of an SVG or a PNG file.

use std::path::Path;
use std::sync::Arc;

use egui::{Color32, FontFamily, Rect, Vec2};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, FontKey};

use super::pen::Svg;
use super::theme;

/// Pixels for each unit of a drawing, where there is room for them.
const SHARP: f32 = 2.0;
/// At a smaller scale, no text could be read.
const LEAST_SCALE: f32 = 0.3;
const MOST_PIXELS: f32 = 40e6;
/// Many viewers open no longer side.
const LONGEST_SIDE: f32 = 32_000.0;
/// Outlining text takes about a hundred times the memory of its SVG.
const MOST_SVG_BYTES: usize = 12 << 20;

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
}

impl Format {
    /// The format that the extension of `file` names.
    pub fn of(file: &Path) -> Option<Self> {
        let extension = file.extension()?;
        let known = [("svg", Self::Svg), ("png", Self::Png)];
        known.into_iter().find(|it| extension.eq_ignore_ascii_case(it.0)).map(|it| it.1)
    }
}

/// A finished picture.
pub struct Image {
    svg: String,
    size: Vec2,
}

impl Image {
    /// What `pen` has drawn in `area`, on a `ground` of one colour.
    pub fn new(pen: Svg, title: &str, area: Rect, ground: Color32) -> Self {
        Self { svg: pen.finish(title, area, ground), size: area.size().ceil() }
    }

    /// The file. A large PNG is scaled down, and one that could then not be read is refused.
    pub fn encode(self, format: Format) -> Result<Vec<u8>, String> {
        match format {
            Format::Svg => Ok(self.svg.into_bytes()),
            Format::Png => self.render()?.encode_png().map_err(|error| error.to_string()),
        }
    }

    fn render(&self) -> Result<Pixmap, String> {
        let Vec2 { x, y } = self.size;
        let scale = SHARP.min((MOST_PIXELS / (x * y)).sqrt()).min(LONGEST_SIDE / x.max(y));
        if scale < LEAST_SCALE || self.svg.len() > MOST_SVG_BYTES {
            return Err(format!("the picture, of {x} by {y}, is too large for PNG; export SVG"));
        }
        let resolvers = usvg::Resolvers { font: &Fonts::new(), ..Default::default() };
        let tree = usvg::Tree::from_str(&self.svg, &Default::default(), &resolvers)
            .map_err(|error| error.to_string())?;
        let mut pixmap =
            Pixmap::new((x * scale) as u32, (y * scale) as u32).ok_or("the picture is empty")?;
        resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());
        Ok(pixmap)
    }
}

/// The fonts of the window, in the order in which it looks for a glyph.
struct Fonts(Vec<Arc<egui::FontData>>);

impl Fonts {
    fn new() -> Self {
        let all = theme::fonts();
        let names = all.families[&FontFamily::Proportional].iter();
        Self(names.map(|name| all.font_data[name].clone()).collect())
    }
}

impl usvg::FontResolver for Fonts {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        (0..self.0.len() as u64).map(FontKey).find(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<usvg::FontData> {
        let font = self.0.get(key.0 as usize)?;
        Some(usvg::FontData::new(font.font.clone(), font.index))
    }
}

#[cfg(test)]
mod tests {
    use egui::{Align, Pos2, pos2, vec2};

    use super::*;
    use crate::diagram::Font;
    use crate::window::pen::Pen;
    use crate::window::theme::LIGHT;

    fn written(text: &str, size: Vec2) -> Image {
        let mut pen = Svg::default();
        pen.text((pos2(4.0, 15.0), Align::Min), Font::Title, LIGHT.text, text);
        Image::new(pen, text, Rect::from_min_size(Pos2::ZERO, size), LIGHT.canvas)
    }

    #[test]
    fn text_stays_text() {
        let text = "</text><b> & \"c\" ]]>";
        let svg = written(text, vec2(200.0, 30.0)).encode(Format::Svg).unwrap();
        let svg = String::from_utf8(svg).unwrap();
        let parsed = roxmltree::Document::parse(&svg).unwrap();
        let found = parsed.descendants().find(|it| it.has_tag_name("text"));
        assert_eq!(found.unwrap().text(), Some(text));
    }

    #[test]
    fn signs_have_glyphs_of_their_own() {
        let pixels = |text| written(text, vec2(40.0, 30.0)).render().unwrap().take();
        let (blank, missing) = (pixels(" "), pixels("\u{10fffd}"));
        for sign in ["a", "ƒ", "→", "…", "·", "⚙"] {
            assert!(pixels(sign) != blank && pixels(sign) != missing, "{sign}");
        }
    }

    #[test]
    fn a_long_picture_is_scaled_and_a_huge_one_refused() {
        let long = written("a", vec2(64_000.0, 30.0)).render().unwrap();
        assert_eq!((long.width(), long.height()), (32_000, 15));
        let refusal = written("a", vec2(1e6, 1e6)).encode(Format::Png).unwrap_err();
        assert!(refusal.contains("too large for PNG"));
    }
}
