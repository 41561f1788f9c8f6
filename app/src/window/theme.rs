//! Every colour and font of the window.

use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle};
use egui::{Theme, Ui, Visuals, vec2};

/// The colours of one theme, by purpose.
pub struct Palette {
    pub panel: Color32,
    pub canvas: Color32,
    pub raised: Color32,
    pub hover: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub outline: Color32,
    pub accent: Color32,
    pub accent_wash: Color32,
    /// For text and signs on a strong colour.
    pub on_strong: Color32,
    pub data: Color32,
    pub good: Color32,
    pub bad: Color32,
    pub doubt: Color32,
    /// Where a trace is.
    pub active: Color32,
    pub active_wash: Color32,
    pub keyword: Color32,
    pub note: Color32,
    pub note_edge: Color32,
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub const LIGHT: Palette = Palette {
    panel: hex(0xf5f6f8),
    canvas: hex(0xfcfcfd),
    raised: hex(0xffffff),
    hover: hex(0xe7eaef),
    border: hex(0xdadee5),
    text: hex(0x1f2430),
    weak: hex(0x636c7e),
    outline: hex(0x8791a3),
    accent: hex(0x2f62d9),
    accent_wash: hex(0xe2ebfd),
    on_strong: hex(0xffffff),
    data: hex(0x2b8a96),
    good: hex(0x1c8a4b),
    bad: hex(0xcf3439),
    doubt: hex(0xa96c00),
    active: hex(0xc85f0a),
    active_wash: hex(0xfff0dc),
    keyword: hex(0x8440c4),
    note: hex(0xfff7cf),
    note_edge: hex(0xd9c05c),
};

pub const DARK: Palette = Palette {
    panel: hex(0x1b1d23),
    canvas: hex(0x131519),
    raised: hex(0x242730),
    hover: hex(0x2e323d),
    border: hex(0x333845),
    text: hex(0xe0e4eb),
    weak: hex(0x969eae),
    outline: hex(0x6b7487),
    accent: hex(0x7aa5ff),
    accent_wash: hex(0x233252),
    on_strong: hex(0x10131a),
    data: hex(0x55b5c1),
    good: hex(0x4cc480),
    bad: hex(0xf7727a),
    doubt: hex(0xe3b04b),
    active: hex(0xffa24d),
    active_wash: hex(0x402d1a),
    keyword: hex(0xc79bf5),
    note: hex(0x38331c),
    note_edge: hex(0x857634),
};

/// The colours of the theme in use.
pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

/// The font of headings and names.
pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

/// The font of expressions and sources.
pub fn code() -> FontId {
    FontId::monospace(12.0)
}

/// The font of icons. It stands apart because Inter has letters of its own at the same code points.
pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

/// Gives `context` the fonts and both themes, from its next frame on.
pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_visuals_of(Theme::Light, visuals(Visuals::light(), &LIGHT));
    context.set_visuals_of(Theme::Dark, visuals(Visuals::dark(), &DARK));
    context.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Small, FontId::proportional(11.5)),
            (TextStyle::Heading, strong(16.0)),
            (TextStyle::Monospace, code()),
        ]);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(22.0, 22.0);
        style.interaction.selectable_labels = false;
        // A scroll bar has room of its own, so that it never covers a button.
        let scroll = &mut style.spacing.scroll;
        (scroll.floating_width, scroll.bar_width, scroll.floating_allocated_width) =
            (3.0, 7.0, 9.0);
        (scroll.active_handle_opacity, scroll.interact_handle_opacity) = (0.25, 0.45);
    });
    // A name that is being typed is then committed before the click that leaves it takes effect.
    context.options_mut(|options| {
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
    });
}

/// The fonts that are built in.
pub fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let inter = |weight: f32| {
        let mut font = FontData::from_static(damascene_fonts_inter::INTER_VARIABLE);
        font.tweak.coords = egui::epaint::text::VariationCoords::new([(b"wght", weight)]);
        font
    };
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, family, mut font) in [
        ("regular", FontFamily::Proportional, inter(400.0)),
        ("strong", strong(0.0).family, inter(600.0)),
        (
            "icons",
            icons(0.0).family,
            FontData::from_static(egui_phosphor::Variant::Regular.font_bytes()),
        ),
    ] {
        // Hinting takes several frames' time at each new size, which would make zooming jerk.
        font.tweak.hinting = Some(false);
        fonts.font_data.insert(name.to_owned(), font.into());
        fonts.families.insert(family, [vec![name.to_owned()], fallbacks.clone()].concat());
    }
    fonts
}

fn visuals(mut visuals: Visuals, palette: &Palette) -> Visuals {
    let border = Stroke::new(1.0, palette.border);
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.window_stroke = border;
    visuals.window_corner_radius = 8.into();
    visuals.extreme_bg_color = palette.canvas;
    visuals.faint_bg_color = palette.raised;
    visuals.weak_text_color = Some(palette.weak);
    visuals.hyperlink_color = palette.accent;
    visuals.error_fg_color = palette.bad;
    visuals.warn_fg_color = palette.doubt;
    visuals.selection.bg_fill = palette.accent.gamma_multiply(0.22);
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    visuals.slider_trailing_fill = true;
    visuals.text_cursor.stroke.color = palette.accent;
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, outline) in [
        (&mut widgets.noninteractive, palette.panel, palette.border),
        (&mut widgets.inactive, palette.raised, palette.border),
        (&mut widgets.hovered, palette.hover, palette.outline),
        (&mut widgets.active, palette.accent_wash, palette.accent),
        (&mut widgets.open, palette.hover, palette.border),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (palette.hover, fill);
        widget.bg_stroke = Stroke::new(1.0, outline);
        widget.fg_stroke.color = palette.text;
        widget.corner_radius = 5.into();
        widget.expansion = 0.0;
    }
    visuals
}
