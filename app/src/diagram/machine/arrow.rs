//! The ways of transitions. Each tries spots for its label, from the most direct outwards, and takes
//! the free one whose curve is least in the way. A curve that would still cross a place goes round it.

use std::collections::HashMap;

use egui::emath::{Pos2, Rect, Vec2, vec2};
use tenon_project::document::Machine;

use super::{Edge, HEIGHT, entry};
use crate::diagram::Figure;
use crate::diagram::figure::{bezier, rounded};
use crate::diagram::obstacles::{Obstacles, lane_offset};
use crate::diagram::room::{Room, around, mean};

/// How many free spots are compared.
const TRIED: usize = 48;

/// A curve, with the place that it leaves and the place that it enters.
type Leg = (Option<usize>, Vec<Pos2>, Option<usize>);

/// What is in the way of the next transition.
pub struct Router<'a> {
    places: &'a [Rect],
    bodies: Room,
    obstacles: Obstacles,
    /// The labels, and the arrows into initial places.
    labels: Room,
    curves: Room,
}

impl<'a> Router<'a> {
    pub fn new(machine: &Machine, places: &'a [Rect]) -> Self {
        let (mut bodies, mut labels) = (Room::default(), Room::default());
        for (place, &rect) in machine.places.values().zip(places) {
            bodies.take(rect);
            if place.initial {
                labels.take(Rect::from_points(&entry(rect)).expand(6.0));
            }
        }
        let obstacles = Obstacles::new(places.to_vec());
        Self { places, bodies, obstacles, labels, curves: Room::default() }
    }

    /// For each of the `edges`, the centre of its label and its lines.
    pub fn route(mut self, edges: &[Edge]) -> Vec<(Pos2, Vec<Figure>)> {
        let pair = |edge: &Edge| match (&edge.from[..], &edge.to[..]) {
            (&[from], &[to]) => Some([from.min(to), from.max(to)]),
            _ => None,
        };
        let mut directions = HashMap::<_, [bool; 2]>::new();
        for edge in edges {
            directions.entry(pair(edge)).or_default()[usize::from(edge.from < edge.to)] = true;
        }
        // Loops can go anywhere, so they come last. Small labels fit between large ones.
        let mut order: Vec<_> = (0..edges.len()).collect();
        order.sort_by_key(|&it| (edges[it].from == edges[it].to, -edges[it].size.x as i32));
        let mut routes = vec![(Pos2::ZERO, vec![]); edges.len()];
        for index in order {
            let edge = &edges[index];
            let centre = self.spot(edge, directions[&pair(edge)] == [true; 2]);
            self.labels.take(Rect::from_center_size(centre, edge.size));
            routes[index] = (centre, self.figures(edge, centre, index));
        }
        routes
    }

    fn spot(&self, edge: &Edge, has_opposite: bool) -> Pos2 {
        let area = |centre| Rect::from_center_size(centre, edge.size);
        let is_free = |&centre: &Pos2| {
            self.bodies.is_free(area(centre).expand(16.0))
                && self.labels.is_free(area(centre).expand(4.0))
        };
        let mut best = (usize::MAX, Pos2::ZERO);
        for (rank, centre) in self.spots(edge, has_opposite).filter(is_free).take(TRIED).enumerate()
        {
            if rank >= best.0 {
                break;
            }
            let legs = self.legs(edge, centre);
            let points = || legs.iter().flat_map(|leg| self.open_points(leg));
            let meets =
                |room: &Room| points().any(|it| !room.is_free(Rect::from_pos(it).expand(4.0)));
            let cost = rank
                + 4 * TRIED * usize::from(meets(&self.bodies))
                + TRIED / 2 * usize::from(meets(&self.labels))
                + TRIED / 2 * usize::from(!self.curves.is_free(area(centre)));
            best = if cost < best.0 { (cost, centre) } else { best };
        }
        best.1
    }

    /// Centres for the label, without end. An edge with an opposite keeps to its own side.
    fn spots(&self, edge: &Edge, has_opposite: bool) -> Box<dyn Iterator<Item = Pos2>> {
        let reach = |size: Vec2, way: Vec2| size.dot(way.abs()) / 2.0;
        let size = edge.size;
        match (&edge.from[..], &edge.to[..]) {
            (&[from], &[to]) if from == to => {
                let place = self.places[from];
                let middle = mean(self.places.iter().take(200).map(Rect::center));
                let away = place.center() - middle.unwrap_or_default() - vec2(0.0, 1.0);
                let (x, y) = (away.x.signum(), away.y.signum());
                let ways =
                    [(0.0, y), (0.0, -y), (x, y), (x, -y), (x, 0.0), (-x, y), (-x, -y), (-x, 0.0)];
                Box::new((0..).flat_map(move |ring| {
                    ways.map(|way| {
                        let way = Vec2::from(way).normalized();
                        let gap = 34.0 + 24.0 * ring as f32;
                        place.center() + way * (reach(place.size() + size, way) + gap)
                    })
                }))
            }
            (&[from], &[to]) if self.places[from].center() != self.places[to].center() => {
                let [from, to] = [from, to].map(|it| self.places[it].center());
                let side = (to - from).normalized().rot90();
                let least = if has_opposite { (reach(size, side) + 6.0).max(26.0) } else { 0.0 };
                Box::new((0..).flat_map(move |ring| {
                    let step = 14.0 * ring as f32;
                    let other = if has_opposite { least + step + 7.0 } else { -step };
                    let at = |along, offset| from.lerp(to, along) + side * offset;
                    [at(0.5, least + step), at(0.5, other), at(0.38, least + step), at(0.62, other)]
                }))
            }
            _ => {
                let places = edge.from.iter().chain(&edge.to).map(|&it| self.places[it].center());
                Box::new(around(mean(places).unwrap_or_default()))
            }
        }
    }

    /// The curves of `edge` through the label at `centre`, from the middles of their places.
    fn legs(&self, edge: &Edge, centre: Pos2) -> Vec<Leg> {
        let middle = |place: usize| self.places[place].center();
        let through = |start: Pos2, via: Pos2, end: Pos2| {
            let pull = (via - start.lerp(end, 0.5)) * 4.0 / 3.0;
            bezier([start, start.lerp(end, 0.25) + pull, start.lerp(end, 0.75) + pull, end])
        };
        let bent = |start: Pos2, end: Pos2| {
            through(start, start.lerp(end, 0.5) + (end - start).normalized().rot90() * 9.0, end)
        };
        match (&edge.from[..], &edge.to[..]) {
            (&[from], &[to]) if from == to => {
                let (start, way) = (middle(from), centre - middle(from));
                let (far, side) = (start + way * 1.25, way.normalized().rot90() * 70.0);
                vec![(Some(from), bezier([start, far + side, far - side, start]), Some(to))]
            }
            (&[from], &[to]) => {
                vec![(Some(from), through(middle(from), centre, middle(to)), Some(to))]
            }
            (from, to) => {
                let ins = from.iter().map(|&it| (Some(it), bent(middle(it), centre), None));
                ins.chain(to.iter().map(|&it| (None, bent(centre, middle(it)), Some(it)))).collect()
            }
        }
    }

    /// Points along `leg`, closer together than a place is high, and clear of its own places.
    fn open_points(&self, (from, points, to): &Leg) -> impl Iterator<Item = Pos2> {
        let dense = points.windows(2).flat_map(|ends| {
            let count = (ends[0].distance(ends[1]) / 14.0).ceil().clamp(1.0, 8.0);
            (0..count as usize).map(move |it| ends[0].lerp(ends[1], it as f32 / count))
        });
        let own =
            move |at| from.iter().chain(to).any(|&it| self.places[it].expand(5.0).contains(at));
        dense.filter(move |&it| !own(it))
    }

    /// A way for `leg` through the label at `centre`, if its curve crosses a place.
    fn detour(&self, (from, points, to): &Leg, centre: Pos2, lane: usize) -> Option<Vec<Pos2>> {
        let own = [from, to].map(|it| it.map(|it| self.places[it]));
        self.obstacles.crossed(points).find(|it| !own.contains(&Some(*it)))?;
        let [mut way, back] = [0, 1].map(|end| {
            let Some(place) = own[end] else { return vec![centre] };
            let away = (centre - place.center()) / place.size();
            let axis = usize::from(away.y.abs() > away.x.abs());
            // Ways in and ways out keep to either side of the middle.
            let mut start = place.center();
            start[1 - axis] += [-7.0, 7.0][end];
            let mut door = start;
            door[axis] +=
                (place.size()[axis] / 2.0 + 14.0 + lane_offset(lane)).copysign(away[axis]);
            [vec![start], self.obstacles.way(door, centre, lane + end)].concat()
        });
        way.extend(back.into_iter().rev());
        Some(rounded(way, 12.0))
    }

    fn figures(&mut self, edge: &Edge, centre: Pos2, lane: usize) -> Vec<Figure> {
        let mut figures = vec![];
        for mut leg in self.legs(edge, centre) {
            leg.1 = self.detour(&leg, centre, lane).unwrap_or(leg.1);
            let open: Vec<_> = self.open_points(&leg).collect();
            open.into_iter().for_each(|it| self.curves.take(Rect::from_pos(it).expand(3.0)));
            let (from, mut points, to) = leg;
            for place in [from, to] {
                place.into_iter().for_each(|it| trim(&mut points, self.places[it]));
                points.reverse();
            }
            if let ([.., before, tip], Some(_)) = (&points[..], to) {
                figures.push(Figure::Arrow(*tip, (*tip - *before).normalized()));
            }
            figures.push(Figure::Curve(points));
        }
        figures
    }
}

/// Makes `points` start on the rounded outline of `place`.
fn trim(points: &mut Vec<Pos2>, place: Rect) {
    let radius = HEIGHT / 2.0;
    let is_inside = |point: Pos2| place.shrink(radius).distance_to_pos(point) < radius;
    let Some(out @ 1..) = points.iter().position(|&it| !is_inside(it)) else { return };
    let (mut inside, mut outside) = (points[out - 1], points[out]);
    for _ in 0..10 {
        let middle = inside.lerp(outside, 0.5);
        *if is_inside(middle) { &mut inside } else { &mut outside } = middle;
    }
    points.splice(..out, [inside]);
}
