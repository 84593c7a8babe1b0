//! Simplifies a closed mesh by collapsing edges, each to a point that keeps the volume (Lindstrom and Turk, 1998).
//!
//! Only integrals over the inside are taken of the result, and those need no more than a surface with no boundary. A collapse
//! always leaves one, so folds and changes of topology are not guarded against.

use glam::{Mat3, Vec3};

use crate::geometry::Polytope;
use crate::math::outer;

/// Each round tries this share of the edges, the cheapest first.
const ROUND_SHARE: f32 = 0.4;
/// How much an edge's length counts, so that a flat face loses its short edges first.
const LENGTH_WEIGHT: f32 = 1.0e-4;

/// Sums over the triangles round a vertex, from which follow the volumes that they sweep when it moves.
#[derive(Clone, Copy)]
struct Fan {
    /// The sum of their area normals.
    normal: Vec3,
    /// The sum of those normals' outer products.
    quadric: Mat3,
}

struct Collapse {
    cost: f32,
    ends: [u32; 2],
    place: Vec3,
}

/// Gives a solid of at most `max_triangles` with the same volume and centre. It is `None` if no volume is left by then.
pub(super) fn decimated(mut solid: Polytope, max_triangles: usize) -> Option<Polytope> {
    if solid.triangles.len() <= max_triangles {
        return Some(solid);
    }
    let exact = solid.moments();
    while solid.triangles.len() > max_triangles {
        // A collapse takes two triangles away.
        let most = (solid.triangles.len() - max_triangles).div_ceil(2);
        collapse_cheapest(&mut solid, most);
    }
    (solid.triangles.len() >= 4 && solid.moments().volume > 0.0).then(|| solid.resized_to(&exact))
}

/// Collapses from one to `most` edges. No two of them touch one triangle, so each keeps the volume by itself.
fn collapse_cheapest(solid: &mut Polytope, most: usize) {
    let mut collapses = candidates(solid);
    collapses.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost).then(a.ends.cmp(&b.ends)));
    let mut neighbours = vec![Vec::new(); solid.vertices.len()];
    for &Collapse { ends: [a, b], .. } in &collapses {
        neighbours[a as usize].push(b);
        neighbours[b as usize].push(a);
    }
    collapses.truncate(1 + (ROUND_SHARE * collapses.len() as f32) as usize);

    let mut stand_ins: Vec<u32> = (0..solid.vertices.len() as u32).collect();
    let (mut is_locked, mut count) = (vec![false; stand_ins.len()], 0);
    for Collapse { ends, place, .. } in collapses {
        let [kept, lost] = ends.map(|end| end as usize);
        if count < most && !is_locked[kept] && !is_locked[lost] {
            (solid.vertices[kept], stand_ins[lost]) = (place, ends[0]);
            neighbours[kept].iter().chain(&neighbours[lost]).for_each(|&it| is_locked[it as usize] = true);
            count += 1;
        }
    }
    solid.merge_vertices(&stand_ins);
}

/// Gives the best way to collapse each edge.
fn candidates(solid: &Polytope) -> Vec<Collapse> {
    let normals: Vec<Vec3> = solid.triangles.iter().map(|&triangle| solid.area_normal(triangle)).collect();
    let mut fans = vec![Fan { normal: Vec3::ZERO, quadric: Mat3::ZERO }; solid.vertices.len()];
    let mut edges = Vec::with_capacity(3 * normals.len());
    for ((&[a, b, c], &normal), triangle) in solid.triangles.iter().zip(&normals).zip(0_u32..) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            fans[from as usize].normal += normal;
            fans[from as usize].quadric += outer(normal, normal);
            edges.push(([from.min(to), from.max(to)], triangle));
        }
    }
    edges.sort_unstable();
    let best = |sides: &[([u32; 2], u32)]| {
        let (ends, shared) = (sides[0].0, sides.iter().map(|side| normals[side.1 as usize]).sum());
        let (cost, place) =
            best_place(ends.map(|end| (solid.vertices[end as usize], fans[end as usize])), shared);
        Collapse { cost, ends, place }
    };
    edges.chunk_by(|a, b| a.0 == b.0).map(best).collect()
}

/// Tries an edge's ends and its middle, each moved along the surface's normal until the volume is kept. It gives the least sum
/// of squares of the volumes that the triangles sweep, and the place that has it. `shared` is the sum of the area normals of the
/// triangles that both ends have.
fn best_place([(a, round_a), (b, round_b)]: [(Vec3, Fan); 2], shared: Vec3) -> (f32, Vec3) {
    let (normal, length_squared) = (round_a.normal + round_b.normal - shared, a.distance_squared(b));
    let try_place = |start: Vec3| {
        let gained = (round_a.normal - shared).dot(start - a) + round_b.normal.dot(start - b);
        let shift = normal * (gained / normal.length_squared());
        // Where the normals cancel, as round a thin rim, no point nearby keeps the volume.
        let place = if shift.length_squared() <= length_squared { start - shift } else { start };
        let swept = |from: Vec3, fan: Fan| (place - from).dot(fan.quadric * (place - from));
        (swept(a, round_a) + swept(b, round_b), place)
    };
    let [middle, first, second] = [0.5 * (a + b), a, b].map(try_place);
    let (cost, place) =
        [first, second].into_iter().fold(middle, |best, it| if it.0 < best.0 { it } else { best });
    (cost + LENGTH_WEIGHT * length_squared * length_squared * length_squared, place)
}
