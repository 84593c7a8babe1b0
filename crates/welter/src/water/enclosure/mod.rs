//! Finds the space that a model encloses, and describes it as a few convex parts that do not overlap.
//!
//! Game models are not watertight, so nothing here relies on their topology. Rays are cast through the model along the three axes,
//! and a cell counts by what they meet around it.

mod cavity;
mod convex_parts;
mod ray_grid;

use glam::{UVec3, Vec3};

pub(super) use self::cavity::Cavity;
use self::convex_parts::{Boundary, Filling};
use self::ray_grid::{RayGrid, convex_triangles, triangles_of};
use crate::base::Result;
use crate::geometry::{Bounds, Leaf, Shape};

/// A model is sampled with this many cells across, up and along.
const CELLS: UVec3 = UVec3::new(48, 24, 96);
/// A model that encloses less than this share of its box is made of sheets, and has no inside to be found.
const LEAST_SHARE: f32 = 0.005;
/// Parts count as apart if less than this share of their volume is in several of them.
const LEAST_OVERLAP: f32 = 0.005;

fn cells_for(bounds: Bounds) -> UVec3 {
    if bounds.half().x > bounds.half().z { UVec3::new(CELLS.z, CELLS.y, CELLS.x) } else { CELLS }
}

/// Gives what a vessel encloses within `bounds`, whose top is its deck. It is `None` if the convex hull stands for that well.
pub(super) fn under_deck(leaves: &[Leaf], bounds: Bounds, waterline: f32) -> Result<Option<Shape>> {
    let grid = RayGrid::new(&triangles_of(leaves)?, bounds, cells_for(bounds));
    // One side may be open, as at a gun port or a crack. A model with no bottom is known by the backs of its sides.
    let cells: Vec<bool> =
        grid.surroundings().iter().map(|it| (it.has_floor && it.walls >= 3) || it.backs == 4).collect();
    if (cells.iter().filter(|&&it| it).count() as f32) < LEAST_SHARE * cells.len() as f32 {
        return Ok(None);
    }
    let filling = Filling { grid: &grid, cells, boundary: Boundary::Outer, ceiling: bounds.high.y };
    Ok(Some(filling.convex_parts(waterline)).filter(|parts| parts.len() > 1).map(Shape::compound))
}

/// Gives the union of some leaves' convex hulls as parts that do not overlap, or `None` if they are apart already.
pub(super) fn without_overlaps(leaves: &[Leaf]) -> Result<Option<Shape>> {
    let mut triangles = Vec::new();
    for leaf in leaves {
        leaf.try_for_each_piece(|piece| convex_triangles(&piece, &mut triangles))?;
    }
    let bounds = Bounds::of(triangles.as_flattened());
    if leaves.len() < 2 || !bounds.half().cmpgt(Vec3::ZERO).all() {
        return Ok(None);
    }
    let grid = RayGrid::new(&triangles, bounds, cells_for(bounds));
    let surroundings = grid.surroundings();
    let count = |least: i16| surroundings.iter().filter(|it| it.winding >= least).count() as f32;
    if count(2) <= LEAST_OVERLAP * count(1) {
        return Ok(None);
    }
    let cells = surroundings.iter().map(|it| it.winding > 0).collect();
    let filling = Filling { grid: &grid, cells, boundary: Boundary::Outer, ceiling: bounds.high.y };
    Ok(Some(filling.convex_parts(f32::MIN)).filter(|parts| !parts.is_empty()).map(Shape::compound))
}
