//! Finds how far an eye sees in every direction, as a shadow map does for a light. It is only drawn, and is no part of game state.
//!
//! Each level ray of a fan has a column of rows, from straight down to straight up. Each part of a solid is cut by the upright
//! planes of the rays that pass near it, and the cut is filled into their rows. A depth is the greater of the level distance and the
//! height to what is hit, so a wall has the same depth in all its rows.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::primitive::{Primitive, SKIN};
use super::raycast::PADDING_SHARE;
use super::segment::{Frame, Segment};
use super::{RayDirections, SolidFilter, SolidInstance, Solids};
use crate::geometry::Bounds;

const ROWS: usize = DepthFan::ROWS;
/// A part that is narrower than this many metres may be a bar or a rail. A triangle may be one if it is also longer than the second.
const THIN: [f32; 2] = [0.1, 0.5];
/// Such a part stops a ray only if a second ray, this many metres to the side and up, is stopped there too.
const SECOND_RAY: Vec2 = Vec2::new(0.05, 0.08);
/// A row whose depth is within this many metres of the level ray's is taken to have hit the same wall.
const SAME_WALL: f32 = 0.35;

/// Each row's step outward and upward for a metre of depth.
pub(super) const STEPS: [[f32; ROWS]; 2] = {
    let (mut steps, mut row) = ([[0.0; ROWS]; 2], 0);
    while row < ROWS {
        let share = row as f32 / DepthFan::LEVEL as f32 - 1.0;
        let (out, up) = (1.0 - share.abs(), DepthFan::MIDDLE_SLOPE * share);
        (steps[0][row], steps[1][row]) = (out / out.max(up.abs()), up / out.max(up.abs()));
        row += 1;
    }
    steps
};

/// One over each of those. A huge number stands in for one over zero.
const INVERSES: [[f32; ROWS]; 2] = {
    let (mut inverses, mut n) = (STEPS, 0);
    while n < 2 * ROWS {
        inverses[n / ROWS][n % ROWS] = 1.0 / (STEPS[n / ROWS][n % ROWS] + 1.0e-20);
        n += 1;
    }
    inverses
};

#[derive(Clone, Debug, Default)]
pub(crate) struct DepthFan {
    /// The rows of each ray.
    pub columns: Vec<[f32; ROWS]>,
}

impl DepthFan {
    pub const ROWS: usize = 128;
    /// The row that is level.
    pub const LEVEL: usize = ROWS / 2;
    /// Half the rows are less steep than this.
    pub const MIDDLE_SLOPE: f32 = 0.5;

    /// One depth, or 0 before the first cast. The ray's number wraps around, and the row's stops at the last.
    #[inline]
    pub fn at(&self, ray: usize, row: usize) -> f32 {
        ray.checked_rem(self.columns.len()).map_or(0.0, |ray| self.columns[ray][row.min(ROWS - 1)])
    }

    /// The row, with a fraction, that points to a place this far out and up.
    #[inline]
    pub fn row_of(out: f32, up: f32) -> f32 {
        (1.0 + up / (up.abs() + Self::MIDDLE_SLOPE * out + 1.0e-9)) * Self::LEVEL as f32
    }

    /// The rows that cross a rectangle, which lies between two level distances and two heights.
    #[inline]
    pub(super) fn rows_of([near, far]: [f32; 2], [low, high]: [f32; 2]) -> Range<usize> {
        let (under, over) = (if low < 0.0 { near } else { far }, if high > 0.0 { near } else { far });
        rows_between(Self::row_of(under.max(0.0), low), Self::row_of(over.max(0.0), high))
    }
}

#[inline]
fn rows_between(low: f32, high: f32) -> Range<usize> {
    (low + 0.999) as usize..((high + 1.001) as usize).min(ROWS)
}

#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// One cast of a fan, as far as it has come.
struct Cast<'a> {
    solids: &'a Solids,
    filter: &'a SolidFilter,
    eye: Vec3,
    range: f32,
    directions: &'a RayDirections,
    columns: &'a mut [[f32; ROWS]],
    /// Whether the part at hand is thin, and whether each level ray has gone past a thin one.
    is_thin: bool,
    has_passed: [bool; RayDirections::MAX],
}

impl Solids {
    /// Fills a fan. `level` has the hits of its level rays, which are exact.
    pub(crate) fn cast_depths(
        &self,
        (eye, range): (Vec3, f32),
        (directions, level): (&RayDirections, &[f32]),
        filter: &SolidFilter,
        fan: &mut DepthFan,
    ) {
        fan.columns.clear();
        fan.columns.resize(directions.count(), [range; ROWS]);
        let (columns, has_passed) = (&mut fan.columns[..], [false; RayDirections::MAX]);
        let mut cast =
            Cast { solids: self, filter, eye, range, directions, columns, is_thin: false, has_passed };
        let padding = if self.is_in_padding(eye, filter) { 0.0 } else { filter.padding };
        self.visit_ball(eye, [range; 2], filter, |instance @ SolidInstance { solid, frame, .. }| {
            let inside = frame.inverse * (eye - frame.origin);
            let area = || Bounds::around(inside, Vec3::splat(range + filter.margin(eye)));
            instance.any_part(area, |part| {
                if !filter.is_aboard(solid, part, Segment { from: inside, along: Vec3::ZERO }) {
                    cast.add(part, frame, padding);
                }
                false
            });
        });
        let has_passed = cast.has_passed;
        for ((column, &hit), has_passed) in fan.columns.iter_mut().zip(level).zip(has_passed) {
            if hit < range && !has_passed {
                column
                    .iter_mut()
                    .for_each(|depth| *depth = if (*depth - hit).abs() < SAME_WALL { hit } else { *depth });
                column[DepthFan::LEVEL] = hit;
            }
        }
    }
}

impl Cast<'_> {
    fn add(&mut self, part: Primitive, frame: &Frame, padding: f32) {
        if let Primitive::Triangle(corners) = part {
            let offset = frame.origin - self.eye;
            return self.add_triangle(part, corners.map(|it| frame.inverse.mul_transpose_vec3(it) + offset));
        }
        // The padding of what is lower than the eye does not rise over it.
        let bounds = frame.outside(part.bounds());
        let clearance = Some(self.eye.y - bounds.high.y).filter(|&it| it > 0.0).unwrap_or(padding);
        let padding = padding.min(clearance).min(PADDING_SHARE * part.width()).max(SKIN);
        self.is_thin = part.width() < THIN[0];
        let bounds = bounds.grown(1.75 * padding);
        let [low, high] = [bounds.low, bounds.high]
            .map(|it| (it - self.eye).clamp(Vec3::splat(-self.range), Vec3::splat(self.range)));
        let own = match (part, part.cuboid()) {
            (_, Some((inner, half))) => {
                Some((inner.map_or(*frame, |inner| inner.within(frame)), Bounds::around(Vec3::ZERO, half)))
            }
            (Primitive::Voxel(_), _) => Some((*frame, part.bounds())),
            _ => None,
        };
        match own.filter(|(frame, _)| frame.inverse.y_axis.y > 0.999_99 && !self.is_thin) {
            Some((frame, bounds)) => {
                self.add_upright_box(&frame, bounds.grown(padding), Bounds { low, high })
            }
            None => self.add_convex((part, frame, padding), Bounds { low, high }),
        }
    }

    /// The rays that may meet a box, which is measured from the eye.
    #[inline]
    fn rays_toward(&self, bounds: Bounds) -> impl Iterator<Item = usize> + use<> {
        let center = bounds.center().xz();
        self.directions
            .toward(center, center.length(), bounds.half().xz().length() + 1.0e-3)
            .into_iter()
            .flatten()
    }

    /// `around` is the box around it, measured from the eye.
    fn add_upright_box(&mut self, frame: &Frame, Bounds { low, high }: Bounds, around: Bounds) {
        let eye = frame.inverse * (self.eye - frame.origin);
        let (low, high) = (low - eye, high - eye);
        // Each row is between the box's bottom and its top from one depth to another.
        let enters: [f32; ROWS] =
            std::array::from_fn(|row| lesser(low.y * INVERSES[1][row], high.y * INVERSES[1][row]));
        let exits: [f32; ROWS] =
            std::array::from_fn(|row| -lesser(-low.y * INVERSES[1][row], -high.y * INVERSES[1][row]));
        for ray in self.rays_toward(around) {
            let way = self.directions.direction(ray);
            let rate = ((frame.inverse.x_axis * way.x + frame.inverse.z_axis * way.y).xz() + 1.0e-20).recip();
            let (a, b) = (low.xz() * rate, high.xz() * rate);
            let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(self.range));
            if near > far {
                continue;
            }
            let rows = DepthFan::rows_of([near, far], [low.y, high.y]);
            let Some(column) = self.columns[ray].get_mut(rows.clone()) else { continue };
            let steps = INVERSES[0][rows.clone()].iter().zip(&enters[rows.clone()]).zip(&exits[rows]);
            for (depth, ((&inverse, &enter), &exit)) in column.iter_mut().zip(steps) {
                let (enter, exit) = (-lesser(-near * inverse, -enter), lesser(far * inverse, exit));
                *depth = lesser(*depth, if enter <= exit { enter } else { f32::MAX });
            }
        }
    }

    /// The corners are measured from the eye.
    fn add_triangle(&mut self, part: Primitive, corners: [Vec3; 3]) {
        let (bounds, mut is_measured) = (Bounds::of(&corners), false);
        if Vec3::ZERO.clamp(bounds.low, bounds.high).length_squared() > self.range * self.range {
            return;
        }
        for ray in self.rays_toward(bounds) {
            // The ray's plane cuts the two edges that meet at the corner which is alone on its side.
            let way = self.directions.direction(ray);
            let sides = corners.map(|corner| way.perp_dot(corner.xz()));
            let alone = match sides.map(|side| side > 0.0) {
                [a, b, c] if a == b && b == c => continue,
                [a, b, _] if a == b => 2,
                [a, _, c] => usize::from(a == c),
            };
            let [mut from, mut to] = [1, 2].map(|step| {
                let other = (alone + step) % 3;
                let point = corners[alone].lerp(corners[other], sides[alone] / (sides[alone] - sides[other]));
                Vec2::new(way.dot(point.xz()), point.y)
            });
            if from.x > to.x {
                (from, to) = (to, from);
            }
            if to.x < 0.0 {
                continue;
            } else if from.x < 0.0 {
                from = from.lerp(to, from.x / (from.x - to.x)).with_x(0.0);
            }
            let ([a, b], along) = ([from, to].map(|end| DepthFan::row_of(end.x, end.y)), to - from);
            for row in rows_between(lesser(a, b), -lesser(-a, -b)) {
                let depth = from.perp_dot(along) / Vec2::new(STEPS[0][row], STEPS[1][row]).perp_dot(along);
                if depth >= 0.0 && depth < self.columns[ray][row] {
                    if !std::mem::replace(&mut is_measured, true) {
                        let length = 2.0 * bounds.half().max_element();
                        self.is_thin = length > THIN[1] && part.width() < THIN[0];
                    }
                    self.stop(ray, row, depth);
                }
            }
        }
    }

    /// Tries a part against each row that crosses the box around it, which is measured from the eye.
    fn add_convex(&mut self, (part, frame, padding): (Primitive, &Frame, f32), around: Bounds) {
        let nearest = Vec3::ZERO.clamp(around.low, around.high);
        let (near, far) = (nearest.xz().length(), around.low.abs().max(around.high.abs()).xz().length());
        let least = near.max(nearest.y.abs());
        for ray in self.rays_toward(around) {
            for row in DepthFan::rows_of([near, far], [around.low.y, around.high.y]) {
                let (depth, along) = (self.columns[ray][row], step_of(self.directions, ray, row));
                if depth > least
                    && let Some(span) =
                        part.span(frame.inside(Segment { from: self.eye, along: along * depth }), padding)
                {
                    self.stop(ray, row, span.enter * depth);
                }
            }
        }
    }

    /// Ends a row at the part at hand, unless that is thin and one can see past it.
    #[inline]
    fn stop(&mut self, ray: usize, row: usize, depth: f32) {
        let is_gap_beside = || {
            let side = self.directions.direction(ray).perp() * SECOND_RAY.x;
            let from = self.eye + Vec3::new(side.x, SECOND_RAY.y, side.y);
            let to = from + step_of(self.directions, ray, row) * (depth + THIN[1]);
            !self.solids.blocks(from, to, self.filter)
        };
        if self.is_thin && is_gap_beside() {
            self.has_passed[ray] |= row == DepthFan::LEVEL;
        } else {
            self.columns[ray][row] = depth;
        }
    }
}

/// The step along a row of a ray for a metre of depth.
#[inline]
pub(super) fn step_of(directions: &RayDirections, ray: usize, row: usize) -> Vec3 {
    let out = directions.direction(ray) * STEPS[0][row];
    Vec3::new(out.x, STEPS[1][row], out.y)
}
