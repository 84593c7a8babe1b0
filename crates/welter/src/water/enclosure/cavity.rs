//! Finds the hollow of a compound that is built like a tub or a chest, which keeps the water out until that comes over its rim.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{UVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::convex_parts::{Boundary, Filling};
use super::ray_grid::{RayGrid, cells_in, triangles_of};
use crate::geometry::{Bounds, Leaf, Shape};
use crate::math::Pose;

/// A compound is sampled with this many cells a side, and is first tried at the second number of points a side.
const CELLS: u32 = 24;
const TRIALS: u32 = 5;
/// A tub has at least this many parts, and a compound with more than the second number is not looked into.
const PARTS: std::ops::RangeInclusive<usize> = 4..=512;
/// A hollow counts if it takes this share of the compound's box.
const LEAST_SHARE: f32 = 0.03;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::water) struct Cavity {
    /// The hollow, in a frame whose Y points to its opening.
    pub shape: Shape,
    /// That frame, in the compound's.
    pub pose: Pose,
    /// Whether it has no lid.
    pub is_open: bool,
}

impl Cavity {
    /// `parts` counts the compound's convex parts. `boxes` gives the box around each piece, and the share of it that the piece fills.
    pub fn of(leaves: &[Leaf], parts: usize, boxes: impl FnOnce() -> Vec<(Bounds, f32)>) -> Option<Self> {
        let is_wall = |leaf: &&Leaf| {
            !matches!(
                leaf.shape,
                Shape::Sphere { .. }
                    | Shape::Capsule { .. }
                    | Shape::HeightField(_)
                    | Shape::HalfSpace { .. }
            )
        };
        let walls = || leaves.iter().filter(is_wall);
        let is_voxels = walls().any(|leaf| matches!(leaf.shape, Shape::Voxels(_)));
        if !PARTS.contains(&parts) || !(is_voxels || PARTS.contains(&walls().count())) {
            return None;
        }
        let pose = Pose::IDENTITY.turned(opening_turn(&boxes())?);
        let (turn, mut triangles) = (pose.basis(), triangles_of(&walls().copied().collect::<Vec<_>>()).ok()?);
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = turn.mul_transpose_vec3(*corner));
        let bounds = Some(Bounds::of(triangles.as_flattened())).filter(|it| it.half().min_element() > 0.0)?;
        let grid = RayGrid::new(&triangles, bounds, UVec3::splat(CELLS));

        let (cells, layers) = driest(&grid)?;
        // The rim is at a corner of the model, which is known better than the cells know it.
        let level = grid.place(Vec3::Y * layers as f32).y;
        let heights = triangles.as_flattened().iter().map(|corner| corner.y);
        let rim = heights.min_by(|a, b| (a - level).abs().total_cmp(&(b - level).abs()))?;
        let ceiling = if (grid.level_of(rim) - layers as f32).abs() <= 1.0 { rim } else { level };
        let is_bare = |cell: UVec3| grid.row(cell, 1).iter().all(|it| it.place < RayGrid::middle(cell).y);
        let is_open =
            cells_in([UVec3::ZERO, grid.counts]).any(|cell| cells[grid.index(cell)] && is_bare(cell));
        let parts = Filling { grid: &grid, cells, boundary: Boundary::Inner, ceiling }.convex_parts(f32::MIN);
        (!parts.is_empty()).then(|| Self { shape: Shape::compound(parts), pose, is_open })
    }
}

/// Looks for a point with pieces on five sides of it, which is cheap and rules out most compounds. It gives the turn that takes Y to
/// the sixth side.
fn opening_turn(boxes: &[(Bounds, f32)]) -> Option<Vec3> {
    let all = boxes.iter().fold(Bounds::EMPTY, |all, it| all.union(it.0));
    let sides = [
        (Vec3::Y, Vec3::ZERO),
        (Vec3::Z, Vec3::X * FRAC_PI_2),
        (Vec3::NEG_Z, Vec3::NEG_X * FRAC_PI_2),
        (Vec3::X, Vec3::NEG_Z * FRAC_PI_2),
        (Vec3::NEG_X, Vec3::Z * FRAC_PI_2),
        (Vec3::NEG_Y, Vec3::X * PI),
    ];
    // Each point votes for the side that is open. One with pieces all round it may be in a chest.
    let (mut votes, mut is_shut) = ([0_u32; 6], false);
    for cell in cells_in([UVec3::ZERO, UVec3::splat(TRIALS)]) {
        let point = all.low + (cell.as_vec3() + 0.5) * (2.0 / TRIALS as f32) * all.half();
        let meets = |way: Vec3, least: f32| {
            let ray = Bounds::of(&[point, point + way * 2.0 * all.half()]);
            boxes.iter().any(|&(bounds, share)| share >= least && bounds.overlaps(ray))
        };
        if !meets(Vec3::ZERO, 0.9) {
            let mut open = (0..6).filter(|&side| !meets(sides[side].0, 0.0));
            match (open.next(), open.next()) {
                (Some(side), None) => votes[side] += 1,
                (None, _) => is_shut = true,
                _ => {}
            }
        }
    }
    let best = (0..6).rev().max_by_key(|&side| votes[side])?;
    (is_shut || votes[best] > 0).then_some(sides[best].1)
}

/// Raises water round the grid layer by layer. It gives the empty cells that are dry when most are, and how many layers are under then.
fn driest(grid: &RayGrid) -> Option<(Vec<bool>, u32)> {
    let surroundings = grid.surroundings();
    let (mut is_wet, mut pending, mut best) =
        (vec![false; surroundings.len()], Vec::new(), (0, Vec::new(), 0));
    let is_clear = |cell: UVec3, axis: usize, sign: f32| grid.between(cell, axis, sign).is_empty();
    for layer in 0..CELLS {
        for cell in cells_in([UVec3::Y * layer, grid.counts.with_y(layer + 1)]) {
            let own = surroundings[grid.index(cell)];
            let rises = layer > 0 && is_wet[grid.index(cell - UVec3::Y)] && is_clear(cell, 1, -1.0);
            pending.extend((rises || !own.has_floor || own.walls < 4).then_some(cell));
        }
        while let Some(cell) = pending.pop() {
            if !std::mem::replace(&mut is_wet[grid.index(cell)], true) {
                for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                    let mut next = cell;
                    next[axis] = cell[axis].wrapping_add_signed(sign);
                    pending.extend(
                        (next[axis] < CELLS && next.y <= layer && is_clear(cell, axis, sign as f32))
                            .then_some(next),
                    );
                }
            }
        }
        let is_dry = |(cell, index): (UVec3, usize)| {
            cell.y <= layer && !is_wet[index] && surroundings[index].winding <= 0
        };
        let dry: Vec<bool> = cells_in([UVec3::ZERO, grid.counts]).zip(0..).map(is_dry).collect();
        let count = dry.iter().filter(|&&it| it).count();
        if count > best.0 {
            best = (count, dry, layer + 1);
        }
    }
    (best.0 as f32 >= LEAST_SHARE * surroundings.len() as f32).then_some((best.1, best.2))
}
