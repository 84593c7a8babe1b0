//! Cuts slabs from a closed mesh that need not be convex.

use glam::Vec3;

use crate::geometry::Polytope;

/// Gives the part of a solid from `low` to `high` along one axis. It may be empty.
pub(super) fn slab(solid: &Polytope, axis: usize, low: f32, high: f32) -> Polytope {
    clipped(&clipped(solid, |point| low - point[axis]), |point| point[axis] - high)
}

/// Keeps the part where `height`, which is linear, is not over zero.
///
/// The cut is closed with a fan from one of its points. Where the section is concave or has holes, triangles of the fan overlap
/// with opposite windings, and so cancel in every integral.
fn clipped(solid: &Polytope, height: impl Fn(Vec3) -> f32) -> Polytope {
    let mut part = Polytope { vertices: solid.vertices.clone(), triangles: Vec::new() };
    let (mut outline, mut apex) = (Vec::new(), None);
    for &[a, b, c] in &solid.triangles {
        // The triangle's edges are walked, as Sutherland and Hodgman do. `gap` is where they leave the part and come back.
        let mut gap = [None; 2];
        outline.clear();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let [start, end] = [from, to].map(|index| solid.vertices[index as usize]);
            let is_inside = height(start) <= 0.0;
            outline.extend(is_inside.then_some(from));
            if is_inside != (height(end) <= 0.0) {
                let crossing = part.vertices.len() as u32;
                part.vertices.push(start + (end - start) * (height(start) / (height(start) - height(end))));
                outline.push(crossing);
                gap[usize::from(!is_inside)] = Some(crossing);
            }
        }
        part.triangles.extend((2..outline.len()).map(|n| [outline[0], outline[n - 1], outline[n]]));
        if let [Some(exit), Some(entry)] = gap {
            part.triangles.push([*apex.get_or_insert(exit), entry, exit]);
        }
    }
    part.merge_vertices(&(0..part.vertices.len() as u32).collect::<Vec<_>>());
    part
}
