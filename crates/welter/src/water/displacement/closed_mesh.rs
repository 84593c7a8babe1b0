//! Tells whether a mesh has an inside of its own, which is what a physics engine weighs.

use glam::{Vec2, Vec3};

use super::decimate::decimated;
use crate::geometry::{Bounds, Polytope};
use crate::math::random;

/// A closed mesh is simplified to this many triangles, which bounds what it costs in a tick.
pub(super) const MAX_TRIANGLES: usize = 256;
/// Vertices are welded if they differ by less than this share of the largest coordinate.
const WELD_TOLERANCE: f32 = 1.0e-5;
/// A mesh that fills more than this share of its hull is taken as that hull.
const CONVEX_SHARE: f32 = 0.999;
/// A mesh that fills less than this share of its hull has no inside. It is a sheet with two sides.
const HOLLOW_SHARE: f32 = 1.0e-4;
/// Up to this share of a mesh's volume may lie in several of its parts at once.
const MAX_OVERLAP: f32 = 0.1;
/// The overlap is sampled along a grid of lines with this many on each side.
const PROBES: u32 = 48;

/// Gives the solid that a concave mesh encloses. It is `None` for a mesh that its convex hull, of `hull_volume`, stands for
/// better: one that is open, is convex, or overlaps itself much.
pub(super) fn enclosed(vertices: &[Vec3], triangles: &[[u32; 3]], hull_volume: f32) -> Option<Polytope> {
    let mut solid = Some(welded(vertices, triangles)).filter(is_closed)?;
    let volume = solid.moments().volume;
    if !(HOLLOW_SHARE..CONVEX_SHARE).contains(&(volume.abs() / hull_volume)) {
        return None;
    }
    // Engines weigh a mesh that is inside out like any other.
    if volume < 0.0 {
        solid.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    if overlaps_itself(&solid) { None } else { decimated(solid, MAX_TRIANGLES) }
}

/// Joins the vertices that lie at one place, as they do along a model's seams and sharp edges.
fn welded(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Polytope {
    let mut order: Vec<u32> = triangles.as_flattened().to_vec();
    order.sort_unstable();
    order.dedup();
    let largest = order.iter().map(|&it| vertices[it as usize].abs().max_element()).fold(0.0, f32::max);
    // A finer mesh gets a finer tolerance, so that its coordinates do not all run together.
    let tolerance = largest * WELD_TOLERANCE.min(1.0 / order.len() as f32);

    // Along each axis, coordinates share a rank unless a gap lies between them. Unlike a grid, that never parts two close ones.
    let mut ranks = vec![[0_u32; 3]; vertices.len()];
    for axis in [0, 1, 2] {
        let coordinate = |index: u32| vertices[index as usize][axis];
        order.sort_by(|&a, &b| coordinate(a).total_cmp(&coordinate(b)));
        for (run, rank) in order.chunk_by(|&a, &b| coordinate(b) - coordinate(a) <= tolerance).zip(0..) {
            run.iter().for_each(|&index| ranks[index as usize][axis] = rank);
        }
    }
    order.sort_unstable_by_key(|&index| (ranks[index as usize], index));
    let mut stand_ins = vec![0; vertices.len()];
    for run in order.chunk_by(|&a, &b| ranks[a as usize] == ranks[b as usize]) {
        run.iter().for_each(|&index| stand_ins[index as usize] = run[0]);
    }
    let mut solid = Polytope { vertices: vertices.to_vec(), triangles: triangles.to_vec() };
    solid.merge_vertices(&stand_ins);
    solid
}

/// Whether each edge is walked as often in one direction as in the other.
fn is_closed(solid: &Polytope) -> bool {
    let mut forward: Vec<_> =
        solid.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    let mut backward: Vec<_> = forward.iter().map(|&(from, to)| (to, from)).collect();
    forward.sort_unstable();
    backward.sort_unstable();
    !forward.is_empty() && forward == backward
}

/// Follows lines through the mesh, and counts how many of its surfaces each stretch lies within. That winding number is 1
/// inside a sound mesh, and 0 outside it.
fn overlaps_itself(solid: &Polytope) -> bool {
    let mut crossings = crossings(solid);
    crossings.sort_by(|a, b| a.line.cmp(&b.line).then(a.depth.total_cmp(&b.depth)));
    let (mut filled, mut overlapped) = (0.0, 0.0);
    // A line that meets an edge exactly may count it twice or miss it, and is left out.
    let is_sound = |line: &&[Crossing]| line.iter().map(|it| it.winding).sum::<i32>() == 0;
    for line in crossings.chunk_by(|a, b| a.line == b.line).filter(is_sound) {
        let mut winding = 0;
        for pair in line.windows(2) {
            winding += pair[0].winding;
            let length = pair[1].depth - pair[0].depth;
            filled += if winding == 0 { 0.0 } else { length };
            overlapped += if matches!(winding, 0 | 1) { 0.0 } else { length };
        }
    }
    overlapped > MAX_OVERLAP * filled
}

/// Where a line along Z passes through a triangle.
struct Crossing {
    line: u32,
    depth: f32,
    /// This is 1 where the line goes in, and -1 where it comes out.
    winding: i32,
}

fn crossings(solid: &Polytope) -> Vec<Crossing> {
    let bounds = Bounds::of(&solid.vertices);
    let mut crossings = Vec::new();
    for &triangle in &solid.triangles {
        // In this frame each line lies somewhere in a unit square of its own.
        let corners =
            solid.corners(triangle).map(|it| (it - bounds.low) / bounds.half() * (0.5 * PROBES as f32));
        let Bounds { low, high } = Bounds::of(&corners);
        let span = |axis: usize| low[axis] as u32..(high[axis] as u32 + 1).min(PROBES);
        for (x, y) in span(0).flat_map(|x| span(1).map(move |y| (x, y))) {
            let place = Vec2::new(x as f32 + random([x, y, 0]), y as f32 + random([x, y, 1]));
            let [a, b, c] = corners.map(|corner| corner.truncate() - place);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.min_element() > 0.0 || weights.max_element() < 0.0 {
                let depth = weights.dot(corners.map(|corner| corner.z).into()) / weights.element_sum();
                crossings.push(Crossing {
                    line: x * PROBES + y,
                    depth,
                    winding: if weights.x < 0.0 { 1 } else { -1 },
                });
            }
        }
    }
    crossings
}
