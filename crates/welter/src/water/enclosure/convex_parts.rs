//! Cuts the filled cells of a grid into a few convex parts.
//!
//! A box of cells stands for the convex hull of the points at which its rays leave the filling. Those lie on the model's own surface,
//! so a part is far more precise than a cell. The box whose hull holds most empty cells is split where its cross-section changes most.

use glam::{UVec3, Vec3};

use super::ray_grid::{RayGrid, cells_in};
use crate::geometry::{Bounds, Polytope, Shape};
use crate::math::Pose;

const MAX_PARTS: usize = 10;
const MAX_CORNERS: usize = 32;
/// Splitting stops once the parts hold no more than this share of empty space.
const TOLERANCE: f32 = 0.03;
/// A part that fills this share of its box is that box, whose edges the rays have missed.
const BOX_SHARE: f32 = 0.985;

/// Which side of a wall that is thinner than a cell bounds the filling.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Boundary {
    Outer,
    Inner,
}

pub(super) struct Filling<'a> {
    pub grid: &'a RayGrid,
    /// Whether each cell is filled.
    pub cells: Vec<bool>,
    pub boundary: Boundary,
    /// The height at which the filling ends if no surface closes it, in metres.
    pub ceiling: f32,
}

struct Part {
    span: [UVec3; 2],
    /// The hull, in cells.
    hull: Polytope,
    /// The weights of the filled cells, and of the empty ones in the hull.
    filled: f32,
    excess: f32,
}

impl Filling<'_> {
    /// Empty space under `waterline` is judged against what is filled there, since that decides how a vessel floats.
    pub fn convex_parts(&self, waterline: f32) -> Vec<(Pose, Shape)> {
        let (all, level) = ([UVec3::ZERO, self.grid.counts], self.grid.level_of(waterline));
        let count =
            |top: f32| cells_in(all).filter(|&it| self.has(it) && (it.y as f32) < top).count().max(1) as f32;
        let weights = [1.0 / count(f32::MAX), 1.0 / count(level)];
        let weight = |cell: UVec3| weights[usize::from((cell.y as f32) < level)];

        let mut parts: Vec<Part> = self.part(all, &weight).into_iter().collect();
        while parts.len() < MAX_PARTS && parts.iter().map(|part| part.excess).sum::<f32>() > TOLERANCE {
            parts.sort_by(|a, b| a.excess.total_cmp(&b.excess));
            let Some(worst) = parts.pop() else { break };
            let halves = (0..3).filter_map(|axis| self.split(worst.span, axis)).map(|halves| {
                halves.into_iter().filter_map(|span| self.part(span, &weight)).collect::<Vec<_>>()
            });
            let excess = |parts: &Vec<Part>| parts.iter().map(|part| part.excess).sum::<f32>();
            match halves.filter(|halves| !halves.is_empty()).min_by(|a, b| excess(a).total_cmp(&excess(b))) {
                Some(halves) => parts.extend(halves),
                None => parts.push(Part { excess: 0.0, ..worst }),
            }
        }
        parts.iter().filter_map(|part| self.shape_of(part)).collect()
    }

    fn has(&self, cell: UVec3) -> bool {
        self.cells[self.grid.index(cell)]
    }

    fn part(&self, span: [UVec3; 2], weight: &impl Fn(UVec3) -> f32) -> Option<Part> {
        let filled = || cells_in(span).filter(|&cell| self.has(cell));
        let span = filled().fold([span[1], span[0]], |[low, high], cell| [low.min(cell), high.max(cell + 1)]);
        let hull = Polytope::hull(&self.outline(span), 2 * MAX_CORNERS).ok()?;
        let faces: Vec<(Vec3, Vec3)> = hull
            .triangles
            .iter()
            .map(|&triangle| (hull.area_normal(triangle), hull.corners(triangle)[0]))
            .collect();
        let holds =
            |cell: UVec3| faces.iter().all(|&(normal, on)| normal.dot(RayGrid::middle(cell) - on) < 0.0);
        let excess = cells_in(span).filter(|&cell| !self.has(cell) && holds(cell)).map(weight).sum();
        Some(Part { span, hull, filled: filled().map(weight).sum(), excess })
    }

    /// The two ends of the filling on each ray through a box.
    fn outline(&self, [low, high]: [UVec3; 2]) -> Vec<Vec3> {
        let mut points = Vec::new();
        for (axis, step) in UVec3::AXES.into_iter().enumerate() {
            for start in cells_in([low, high - step * (high - low).saturating_sub(UVec3::ONE)]) {
                let row = || {
                    (0..high[axis].saturating_sub(low[axis]))
                        .map(|n| start + step * n)
                        .filter(|&it| self.has(it))
                };
                points.extend(row().next().map(|cell| self.end(cell, axis, -1.0)));
                points.extend(row().next_back().map(|cell| self.end(cell, axis, 1.0)));
            }
        }
        points
    }

    /// Where a ray leaves a filled cell's part in one direction.
    fn end(&self, cell: UVec3, axis: usize, sign: f32) -> Vec3 {
        let (mut point, mut next) = (RayGrid::middle(cell), cell);
        next[axis] = cell[axis].wrapping_add_signed(sign as i32);
        let goes_on = next[axis] < self.grid.counts[axis] && self.has(next);
        let crossings = self.grid.between(cell, axis, sign);
        let is_last = (sign > 0.0) == (self.boundary == Boundary::Outer);
        let surface = if is_last { crossings.last() } else { crossings.first() }.filter(|_| !goes_on);
        let (side, ceiling) = (cell[axis] as f32 + sign.max(0.0), self.grid.level_of(self.ceiling));
        let is_open_top = axis == 1 && sign > 0.0 && !goes_on && (ceiling - side).abs() <= 1.0;
        point[axis] = surface.map_or(if is_open_top { ceiling } else { side }, |it| it.place);
        point.with_y(point.y.min(ceiling))
    }

    /// Splits a box across an axis, between the two layers that differ most. If none stands out, that is near the middle.
    fn split(&self, [low, high]: [UVec3; 2], axis: usize) -> Option<[[UVec3; 2]; 2]> {
        let (step, length) = (UVec3::AXES[axis], high[axis] - low[axis]);
        let mut changes = vec![0.0_f32; length as usize];
        for cell in cells_in([low + step, high]) {
            changes[(cell[axis] - low[axis]) as usize] += f32::from(self.has(cell) != self.has(cell - step));
        }
        let score = |&n: &u32| (changes[n as usize] + 1.0) * ((n * (length - n)) as f32).sqrt();
        let cut = (1..length).max_by(|a, b| score(a).total_cmp(&score(b)))?;
        Some([[low, high - step * (length - cut)], [low + step * cut, high]])
    }

    fn shape_of(&self, part: &Part) -> Option<(Pose, Shape)> {
        let (moments, bounds) = (part.hull.moments(), Bounds::of(&part.hull.vertices));
        // A part that still holds empty space is shrunk to the volume that is filled.
        let shrink = libm::cbrtf(part.filled / (part.filled + part.excess));
        let place = |point: Vec3| self.grid.place(moments.center + (point - moments.center) * shrink);
        if moments.volume >= BOX_SHARE * 8.0 * bounds.half().element_product() {
            let size = place(bounds.high) - place(bounds.low);
            return (size.min_element() >= *Shape::SIZES.start())
                .then(|| (Pose::at(place(bounds.center())), Shape::Cuboid { size }));
        }
        let corners: Vec<Vec3> = part.hull.vertices.iter().map(|&vertex| place(vertex)).collect();
        Some((Pose::IDENTITY, Shape::convex_hull(Polytope::hull(&corners, MAX_CORNERS).ok()?.vertices)))
    }
}
