//! Finds the walls around a point.
//!
//! The rules ask the solids whether a line from a source is blocked, which a shader cannot do. So rays are cast from the source.
//! Each surface that one meets before any known wall becomes a rectangle, which is grown for as long as lines to it stay blocked.

use bevy::prelude::*;
use welter::{SolidEntry, SolidFilter, Solids, random};

use super::walls::{MAX_WALLS, Wall, Walls};

/// A search aims at this many of the nearest solids, and casts this many rays at random, besides those along the axes.
const AIMED_RAYS: usize = 6;
const RANDOM_RAYS: u32 = 4;
/// Near a wall of this many metres' width it also casts this many rays all round, since the room may be no box.
const ROOM_WIDTH: f32 = 1.5;
const SPHERE_RAYS: u32 = 40;
/// Inside a curved room it then casts this many more.
const CURVE_RAYS: u32 = 150;
/// A wall is moved in by up to this many metres to stand for a surface at an angle with this cosine or more, which is the same curve.
const NUDGE: f32 = 0.5;
const SAME_CURVE: f32 = 0.97;
/// A wall's edge is looked for in this many steps, each twice as long as the last, and the step that has it is then halved this often.
const EDGE_STEPS: i32 = 5;
const EDGE_HALVINGS: u32 = 4;
/// A wall with no edge in reach is taken to be this many times as wide, so that it serves while its source moves and grows.
const OPEN_END: f32 = 2.0;
/// A ray that looks round an edge passes this many metres outside it, which is more than the edge's error.
const PAST_EDGE: f32 = 0.12;
/// A rectangle lies this many metres in front of its surface, which may have no thickness to hide what passes it.
const STANDOFF: f32 = 0.01;
/// Two walls that meet at an angle with a cosine in this range are taken to touch one curved surface.
const CURVED: std::ops::Range<f32> = 0.3..0.998;

/// Searches for walls, and counts its rays against one frame's allowance.
pub struct Prober<'a> {
    solids: &'a Solids,
    rays_left: i32,
    /// Whether floors are left out. Nothing that only rises needs them.
    skips_floors: bool,
}

impl<'a> Prober<'a> {
    pub fn new(solids: &'a Solids, rays: i32) -> Self {
        Self { solids, rays_left: rays, skips_floors: false }
    }

    pub fn without_floors(self) -> Self {
        Self { skips_floors: true, ..self }
    }

    /// Whether the allowance is spent. A search is finished even so.
    pub fn is_spent(&self) -> bool {
        self.rays_left <= 0
    }

    /// Finds the walls within `reach` metres of a source. It aims at its `old` walls again, so that one which was found by chance is
    /// kept.
    pub fn find(&mut self, source: Vec3, reach: f32, filter: &SolidFilter, old: &Walls) -> Walls {
        let (mut walls, mut hits) = (Walls::default(), [source; MAX_WALLS]);
        let Some(aims) = self.nearest_solids(source, reach, filter) else { return walls };
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let small = old.iter().filter(|wall| wall.width() < reach).map(|wall| wall.nearest_point(source));
        let aimed = small.chain(aims).map(|aim| aim - source);
        let seed = (source.to_array(), self.rays_left as u32);
        let chance = (0..RANDOM_RAYS)
            .map(|ray| Vec3::from([0_u32, 1, 2].map(|axis| random((seed, [ray, axis])) - 0.5)));
        let mut look = |walls: &mut Walls, way: Vec3| {
            let far = source + way.normalize_or_zero() * reach;
            let known = walls.first_crossing(source, far);
            let end = source.lerp(far, known.map_or(1.0, |(share, _)| share));
            if end != source
                && let Some(entry) = self.cast(source, end, filter)
                && !(self.skips_floors && entry.normal.y > 0.5)
                && !known.is_some_and(|(_, place)| move_in(walls, place, &entry))
                && let Some(place) =
                    self.grow(source, reach, filter, &entry).and_then(|wall| walls.add(wall, source))
            {
                hits[place] = entry.point;
            }
        };
        axes.chain(aimed).chain(chance).for_each(|way| look(&mut walls, way));
        if walls.iter().any(|wall| wall.normal().y < 0.5 && wall.width() > ROOM_WIDTH) {
            (0..SPHERE_RAYS).for_each(|ray| look(&mut walls, sphere_point(ray, SPHERE_RAYS)));
        }
        let found = walls;
        if found.iter().any(|wall| found.iter().any(|other| is_curve(wall, other))) {
            (0..CURVE_RAYS).for_each(|ray| look(&mut walls, sphere_point(ray, CURVE_RAYS)));
        }
        // Just past a wall's edge there is often another face of the same solid.
        let found = walls;
        for point in found
            .iter()
            .flat_map(|wall| past_edges(wall, source))
            .filter(|point| point.distance(source) < reach)
        {
            look(&mut walls, point - source);
        }
        draw_in_curves(&mut walls, &hits, source);
        walls
    }

    /// Gives a point in each of the nearest solids, if there are any.
    fn nearest_solids(
        &mut self,
        source: Vec3,
        reach: f32,
        filter: &SolidFilter,
    ) -> Option<[Vec3; AIMED_RAYS]> {
        let mut aims = [(f32::INFINITY, source); AIMED_RAYS];
        self.rays_left -= 2;
        self.solids.visit_near(source, reach, filter, |[low, high]| {
            let aim = source.clamp(low, high).lerp(low.midpoint(high), 0.1);
            if let Some(place) = aims.iter().position(|&(other, _)| aim.distance_squared(source) < other) {
                aims[place..].rotate_right(1);
                aims[place] = (aim.distance_squared(source), aim);
            }
        });
        aims[0].0.is_finite().then(|| aims.map(|(_, aim)| aim))
    }

    fn cast(&mut self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Option<SolidEntry> {
        self.rays_left -= 1;
        self.solids.first_entry(from, to, filter).ok().flatten()
    }

    /// Grows a rectangle from a hit, along the axes of the solid that was hit.
    fn grow(&mut self, source: Vec3, reach: f32, filter: &SolidFilter, entry: &SolidEntry) -> Option<Wall> {
        let (normal, basis) = (entry.normal, self.solids.get(entry.solid).ok()?.pose.basis());
        let across = basis
            .col((basis.transpose() * normal).abs().min_position())
            .reject_from(normal)
            .try_normalize()?;
        let (up, hit, gap) = (normal.cross(across), entry.point, (source - entry.point).dot(normal));
        let radius = (reach * reach - gap * gap).max(0.0).sqrt();
        // Few floors have a hole, and most sources have a floor.
        let steps = if normal.y > 0.7 { 1 } else { EDGE_STEPS };
        let mut extent = |way: Vec3| {
            let limit = (radius + (source - hit).dot(way)).max(0.1 * reach);
            let mut is_blocked = |along: f32| {
                let point = hit + way * along;
                self.cast(source, point + (point - source) * 0.03, filter).is_some()
            };
            let end_of = |step: i32| if step == 0 { 0.0 } else { limit * 2.0_f32.powi(step - steps) };
            let Some(open) = (1..=steps).find(|&step| !is_blocked(end_of(step))) else {
                return OPEN_END * limit;
            };
            let mut span = [end_of(open - 1), end_of(open)];
            for _ in 0..EDGE_HALVINGS {
                let middle = span[0].midpoint(span[1]);
                span[usize::from(!is_blocked(middle))] = middle;
            }
            span[0].midpoint(span[1])
        };
        let [right, left, top, bottom] = [across, -across, up, -up].map(&mut extent);
        Some(Wall {
            center: hit
                + normal * STANDOFF.min(0.5 * gap)
                + 0.5 * (across * (right - left) + up * (top - bottom)),
            across: across * right.midpoint(left),
            up: up * top.midpoint(bottom),
        })
    }
}

/// Whether two wide walls that are no floors meet as two planes that touch a dome do.
fn is_curve(a: &Wall, b: &Wall) -> bool {
    CURVED.contains(&a.normal().dot(b.normal()))
        && [a, b].iter().all(|wall| wall.normal().y < 0.7 && wall.width() > ROOM_WIDTH)
}

/// Moves a wall in to a hit that is just in front of it, unless that is better given a wall of its own. It gives whether it did.
fn move_in(walls: &mut Walls, place: usize, entry: &SolidEntry) -> bool {
    let is_full = walls.is_full();
    walls.iter_mut().nth(place).is_some_and(|wall| {
        let (normal, depth) = (wall.normal(), (entry.point - wall.center).dot(wall.normal()));
        // A parallel surface is another thing, such as a cupboard against the wall.
        let is_same =
            is_full || depth < 2.0 * STANDOFF || (SAME_CURVE..CURVED.end).contains(&normal.dot(entry.normal));
        if is_same && depth < NUDGE {
            wall.center += normal * depth;
        }
        is_same && depth < NUDGE
    })
}

/// Gives one of the points of a Fibonacci lattice. They are shuffled, so that any run of them goes all round.
fn sphere_point(number: u32, count: u32) -> Vec3 {
    let number = (number * 17 % count) as f32;
    let (height, around) = (1.0 - (2.0 * number + 1.0) / count as f32, Vec2::from_angle(2.399_963 * number));
    (Vec3::new(around.x, 0.0, around.y) * (1.0 - height * height).sqrt()).with_y(height)
}

/// Gives a point just outside each of a wall's four edges, where that edge is nearest to `point`.
fn past_edges(wall: &Wall, point: Vec3) -> [Vec3; 4] {
    let nearest = wall.nearest_point(point) - wall.center;
    [wall.across, -wall.across, wall.up, -wall.up]
        .map(|side| wall.center + nearest.reject_from(side) + side + side.normalize_or_zero() * PAST_EDGE)
}

/// The corners between planes that touch a dome from inside lie outside it. So each is moved in by about as much: an arc rises
/// over its chord by an eighth of the chord times its angle. `hits` has where they touch.
fn draw_in_curves(walls: &mut Walls, hits: &[Vec3], source: Vec3) {
    let found = *walls;
    for (wall, &hit) in walls.iter_mut().zip(hits) {
        let (normal, mut rises) = (wall.normal(), [f32::INFINITY; 3]);
        for (other, &other_hit) in found.iter().zip(hits).filter(|(other, _)| is_curve(wall, other)) {
            let (cosine, chord) = (normal.dot(other.normal()), other_hit - hit);
            if chord.dot(normal) > 0.0 && chord.dot(other.normal()) < 0.0 {
                rises[2] = rises[2].min(0.125 * chord.length() * cosine.acos());
                rises.sort_unstable_by(f32::total_cmp);
            }
        }
        // One such neighbour is only the other half of a pitched roof.
        if let Some(&rise) = rises[1..].iter().rfind(|rise| rise.is_finite()) {
            wall.center += normal * rise.min(0.2 * (source - wall.center).dot(normal));
        }
    }
}
