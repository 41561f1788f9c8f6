//! The drawing of a state machine: places, and arrows that pass under their labels.

mod arrow;
mod layout;

use egui::emath::{Align, Pos2, Rect, Vec2, vec2};
use tenon_project::document::{Machine, MachinePlace, Table, Transition, Variable};
use tenon_project::edit::place::{self, Drawn};

use self::arrow::Router;
use super::legend::{self, Card};
use super::{Diagram, Element, Figure, Font, Ink, Part, elide};

const HEIGHT: f32 = 44.0;
const LINE: f32 = 17.0;
/// The length of the arrow into an initial place.
const ENTRY: f32 = 30.0;

/// A transition, with the positions of those of its places that exist.
struct Edge {
    from: Vec<usize>,
    to: Vec<usize>,
    lines: Vec<(Font, String)>,
    /// Of its label.
    size: Vec2,
}

/// Draws the `machine` called `name`, with its places at their `stored` centres if they have any.
pub fn draw(name: &str, machine: &Machine, stored: Option<&Table<[i32; 2]>>) -> Diagram {
    let edges: Vec<_> = machine.transitions.iter().map(|it| Edge::new(machine, it)).collect();
    let size = |(name, place): (&String, &MachinePlace)| {
        let lines = inner_lines(place);
        let widths = lines.iter().map(|(font, text)| font.width(text));
        let width = (widths.fold(Font::Title.width(&elide(name, 28)), f32::max) + 30.0).max(64.0);
        (vec2(width, HEIGHT + LINE * lines.len() as f32) / 2.0).ceil() * 2.0
    };
    let sizes: Vec<_> = machine.places.iter().map(size).collect();
    let places = layout::place(machine, &sizes, &edges, stored);

    let mut parts = vec![];
    let routes = Router::new(machine, &places).route(&edges);
    for (index, (edge, (centre, figures))) in edges.iter().zip(routes).enumerate() {
        parts.push(edge.part(index, &machine.transitions[index], centre, figures));
    }
    for ((name, place), &rect) in machine.places.iter().zip(&places) {
        parts.extend(place_parts(name, place, rect));
    }
    legend::add(&mut parts, cards(name, machine));
    let elements = machine.places.keys().map(|it| Element::Drawn(Drawn::Place, it.clone()));
    Diagram::new(parts, elements.zip(places))
}

impl Edge {
    fn new(machine: &Machine, transition: &Transition) -> Self {
        let Transition { from, to, on, guard, action } = transition;
        let [from, to] = [from, to]
            .map(|names| names.iter().filter_map(|it| machine.places.get_index_of(it)).collect());
        let short = |text: &str| elide(&text.split_whitespace().collect::<Vec<_>>().join(" "), 30);
        let guard = short(guard);
        let mut lines = vec![match on.trim() {
            "" if machine.has_messages() => (Font::Caption, "by itself".to_owned()),
            "" => (Font::Caption, "internal".to_owned()),
            port => (Font::Label, elide(port, 30)),
        }];
        lines.extend((!guard.is_empty()).then(|| (Font::Detail, format!("[{guard}]"))));
        let marks = ["/ "].into_iter().chain(std::iter::repeat(""));
        lines.extend(
            statements(action)
                .iter()
                .zip(marks)
                .map(|(it, mark)| (Font::Caption, format!("{mark}{it}"))),
        );
        let width = lines.iter().map(|(font, text)| font.width(text)).fold(0.0, f32::max);
        Self { from, to, size: vec2(width + 10.0, LINE * lines.len() as f32 + 6.0), lines }
    }

    fn part(&self, index: usize, of: &Transition, centre: Pos2, mut figures: Vec<Figure>) -> Part {
        figures.push(Figure::Plate(Rect::from_center_size(centre, self.size)));
        for (row, (font, text)) in self.lines.iter().enumerate() {
            let depth = LINE * (row as f32 - (self.lines.len() - 1) as f32 / 2.0);
            figures.push(Figure::text(centre + vec2(0.0, depth), Align::Center, *font, text));
        }
        let element = Element::Drawn(Drawn::Transition, index.to_string());
        let label = format!("Transition {}", transition_text(of));
        Part::new(element, label, Ink::Control, figures, centre)
    }
}

/// Such as `idle → busy on start [n > 0]`.
pub fn transition_text(Transition { from, to, on, guard, .. }: &Transition) -> String {
    let on = if on.is_empty() { String::new() } else { format!(" on {on}") };
    let guard = if guard.is_empty() { String::new() } else { format!(" [{guard}]") };
    format!("{} → {}{on}{guard}", from.join(", "), to.join(", "))
}

/// The first few statements of `code`, each cut to a short line.
fn statements(code: &str) -> Vec<String> {
    const MOST: usize = 3;
    let all = code.split(';').map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut lines: Vec<_> =
        all.filter(|it| !it.is_empty()).take(MOST + 1).map(|it| elide(&it, 30)).collect();
    lines.iter_mut().skip(MOST).for_each(|it| *it = "…".into());
    lines
}

/// What stands under the name of a place: its entry action, and what it ignores.
fn inner_lines(MachinePlace { entry, ignore, .. }: &MachinePlace) -> Vec<(Font, String)> {
    let mut lines: Vec<_> = statements(entry).into_iter().map(|it| (Font::Detail, it)).collect();
    let ignored = elide(&format!("ignores {}", ignore.join(", ")), 34);
    lines.extend((!ignore.is_empty()).then_some((Font::Caption, ignored)));
    lines
}

/// The place, and the dot from which transitions are dragged.
fn place_parts(name: &str, place: &MachinePlace, rect: Rect) -> [Part; 2] {
    let head = rect.center_top() + vec2(0.0, HEIGHT / 2.0);
    let title = Figure::text(head, Align::Center, Font::Title, &elide(name, 28));
    let mut figures = vec![Figure::Box(rect, HEIGHT / 2.0), title];
    for (row, (font, text)) in inner_lines(place).iter().enumerate() {
        let at = head + vec2(0.0, 22.0 + LINE * row as f32);
        figures.push(Figure::text(at, Align::Center, *font, text));
    }
    if place.initial {
        let [start, tip] = entry(rect);
        figures.push(Figure::Curve(vec![start, tip]));
        figures.extend([Figure::Arrow(tip, (tip - start).normalized()), Figure::Dot(start, 3.5)]);
    }
    let (element, dot) = (Element::Drawn(Drawn::Place, name.into()), rect.center_bottom());
    let (outlet, label) = (Element::Outlet(name.into()), format!("Handle of {name}"));
    let corner = rect.right_top() + vec2(-7.0, 3.0);
    [
        Part::new(element, format!("Place {name}"), Ink::Component, figures, corner),
        Part::new(outlet, label, Ink::Connector, vec![Figure::Dot(dot, 4.0)], dot),
    ]
}

/// The ends of the arrow into an initial place.
fn entry(place: Rect) -> [Pos2; 2] {
    [place.left_center() - vec2(ENTRY, 0.0), place.left_center()]
}

fn cards(name: &str, machine: &Machine) -> [Card; 4] {
    let at = place::machine(name);
    let data =
        machine.data.iter().map(|(variable, Variable { ty, initial, input, exported, .. })| {
            let side = if *input {
                "input "
            } else if *exported {
                "exported "
            } else {
                ""
            };
            let ty = if ty.is_empty() { "int" } else { ty };
            let initial =
                if initial.is_empty() { String::new() } else { format!(", from {initial}") };
            (place::variable_type(name, variable), format!("{side}{variable}: {ty}{initial}"))
        });
    let invariants = machine.invariants.iter().map(|(name, it)| {
        let places = if it.at.is_empty() { String::new() } else { it.at.join(", ") + ": " };
        (at.child("invariants").child(name).child("holds"), places + &it.holds)
    });
    let messages =
        [("receives", &machine.receives), ("sends", &machine.sends)].map(|(key, table)| {
            let at = at.child(key);
            table.iter().map(move |(name, message)| {
                let fields: Vec<_> = message.fields.keys().map(String::as_str).collect();
                (at.child(name), format!("{key} {name}({})", fields.join(", ")))
            })
        });
    [
        Card { title: "Data", rows: data.collect() },
        Card { title: "Messages", rows: messages.into_iter().flatten().collect() },
        Card::priorities(&at, &machine.priorities),
        Card { title: "Invariants", rows: invariants.collect() },
    ]
}
