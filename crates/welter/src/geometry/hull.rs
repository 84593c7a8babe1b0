//! Convex hulls of bounded size, in a canonical order.
//!
//! Parry finds the hull. How it splits a flat face into triangles, and which points on that face
//! it keeps, depend on the platform's trigonometry, so faces are merged and split again here.

use std::{cmp::Ordering, collections::BTreeMap};

use glam::Vec3;

use super::{Bounds, Polytope};
use crate::base::{Error, Result};
use crate::math::random;

/// Distances under this count as zero, in a frame where the points span -1 to 1 on each axis.
const PLANE_TOLERANCE: f32 = 2.0e-5;

pub(crate) const NO_VOLUME: Error =
    Error::Invalid { field: "points", problem: "lie in one plane, so they enclose no volume" };

impl Polytope {
    /// The convex hull of `points`. One with more than `max_vertices` corners is simplified, and then
    /// resized and moved so that its volume and centre are those of the true hull.
    pub fn hull(points: &[Vec3], max_vertices: usize) -> Result<Self> {
        let bounds = Bounds::of(points);
        let (middle, half) = (bounds.center(), bounds.half());
        if points.len() < 4 || half.min_element() <= 1.0e-6 * half.max_element() {
            return Err(NO_VOLUME);
        }
        // The hull is found in a frame where the points span -1 to 1, so that one tolerance suits any size.
        let mut hull = canonical_hull(points.iter().map(|&point| (point - middle) / half).collect())?;
        if hull.vertices.len() > max_vertices {
            hull = simplified(&hull, max_vertices)?;
        }
        hull.vertices.iter_mut().for_each(|vertex| *vertex = *vertex * half + middle);
        Ok(hull)
    }
}

fn point_order(a: &Vec3, b: &Vec3) -> Ordering {
    a.to_array().partial_cmp(&b.to_array()).unwrap_or(Ordering::Equal)
}

/// Parry's hull, with its vertices sorted.
///
/// Parry gets about one in a thousand clouds with many coplanar points wrong. Its answer is
/// therefore checked, and on a failure it is given the points shaken a little, as in Qhull's joggle.
fn parry_hull(mut points: Vec<Vec3>) -> Result<Polytope> {
    points.sort_by(point_order);
    points.dedup();
    let attempt = |(round, shake): (usize, f32)| {
        let nudge = |index: usize| Vec3::from([0_usize, 1, 2].map(|axis| random([round, index, axis]) - 0.5));
        let shaken: Vec<Vec3> =
            points.iter().enumerate().map(|(index, &point)| point + nudge(index) * shake).collect();
        let (found, triangles) = parry3d::transformation::try_convex_hull(&shaken).ok()?;

        // Parry gives back the shaken points, so each is traced to its source, and the hull is built from the
        // unshaken ones.
        let key = |point: &Vec3| point.to_array().map(f32::to_bits);
        let index_of: BTreeMap<_, _> = shaken.iter().map(key).zip(0_u32..).collect();
        let sources: Vec<u32> =
            found.iter().map(|point| index_of.get(&key(point)).copied()).collect::<Option<_>>()?;
        let mut kept = sources.clone();
        kept.sort_unstable();
        let rank = |index: u32| kept.partition_point(|&source| source < sources[index as usize]) as u32;
        let hull = Polytope {
            vertices: kept.iter().map(|&source| points[source as usize]).collect(),
            triangles: triangles.iter().map(|triangle| triangle.map(rank)).collect(),
        };
        (hull.moments().volume > PLANE_TOLERANCE && encloses(&hull, &points)).then_some(hull)
    };
    [0.0, 4.0e-6, 1.0e-5, 2.0e-5, 4.0e-5, 1.0e-4, 2.0e-4]
        .into_iter()
        .enumerate()
        .find_map(attempt)
        .ok_or(NO_VOLUME)
}

/// Whether no point sticks out of a face of the hull by a volume that matters. Of a huge cloud only a sample
/// is tried.
fn encloses(hull: &Polytope, points: &[Vec3]) -> bool {
    let stride = 1 + points.len() / (1 + (1 << 24) / hull.triangles.len());
    hull.triangles.iter().all(|&triangle| {
        let (normal, [anchor, ..]) = (hull.area_normal(triangle), hull.corners(triangle));
        points.iter().step_by(stride).all(|&point| normal.dot(point - anchor) < 1.0e-3)
    })
}

fn canonical_hull(points: Vec<Vec3>) -> Result<Polytope> {
    let mut hull = parry_hull(points)?;
    let mut outlines = face_outlines(&hull);
    // A true corner joins three faces or more. Other vertices lie on a face or an edge.
    let mut faces_met = vec![0; hull.vertices.len()];
    outlines.iter().flatten().for_each(|&(from, _)| faces_met[from as usize] += 1);
    let corners = hull.vertices.iter().zip(faces_met).filter(|(_, count)| *count >= 3);
    let corners: Vec<Vec3> = corners.map(|(&vertex, _)| vertex).collect();
    if corners.len() < hull.vertices.len()
        && let Ok(plainer) = parry_hull(corners)
    {
        hull = plainer;
        outlines = face_outlines(&hull);
    }
    // Each face is split again as a fan from its lowest-numbered corner, which is the same on every platform.
    hull.triangles.clear();
    for outline in outlines {
        let apex = outline.iter().map(|&(from, _)| from).min().unwrap_or_default();
        let far_edges = outline.into_iter().filter(|&(from, to)| from != apex && to != apex);
        hull.triangles.extend(far_edges.map(|(from, to)| [apex, from, to]));
    }
    hull.triangles.sort_unstable();
    Ok(hull)
}

fn edges([a, b, c]: [u32; 3]) -> [(u32, u32); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Gathers triangles into flat faces, and gives each face's boundary as directed edges.
fn face_outlines(hull: &Polytope) -> Vec<Vec<(u32, u32)>> {
    // A large triangle has the most precise plane, so faces are grown from the largest.
    let mut triangles = hull.triangles.clone();
    let size = |triangle: &[u32; 3]| hull.area_normal(*triangle).length_squared();
    triangles.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let owners: BTreeMap<(u32, u32), usize> = (triangles.iter().enumerate())
        .flat_map(|(index, &triangle)| edges(triangle).map(|edge| (edge, index)))
        .collect();

    let mut face_of = vec![None; triangles.len()];
    let mut outlines = Vec::new();
    for seed in 0..triangles.len() {
        if face_of[seed].is_some() {
            continue;
        }
        let normal = hull.area_normal(triangles[seed]).normalize_or_zero();
        let [anchor, ..] = hull.corners(triangles[seed]);
        let in_plane = |index: usize| {
            hull.corners(triangles[index])
                .iter()
                .all(|&corner| normal.dot(corner - anchor).abs() < PLANE_TOLERANCE)
        };
        // A flood fill crosses edges into triangles in the same plane. The edges where it stops are the
        // face's boundary.
        let (mut open, mut outline) = (vec![seed], Vec::new());
        face_of[seed] = Some(seed);
        while let Some(index) = open.pop() {
            for (from, to) in edges(triangles[index]) {
                match owners.get(&(to, from)).copied() {
                    Some(next) if face_of[next] == Some(seed) => {}
                    Some(next) if face_of[next].is_none() && in_plane(next) => {
                        face_of[next] = Some(seed);
                        open.push(next);
                    }
                    _ => outline.push((from, to)),
                }
            }
        }
        outlines.push(outline);
    }
    outlines
}

/// Grows a hull from a tetrahedron, adding in each round the vertices that enclose the most.
fn simplified(exact: &Polytope, max_vertices: usize) -> Result<Polytope> {
    let farthest = |distance: &dyn Fn(Vec3) -> f32| {
        exact
            .vertices
            .iter()
            .copied()
            .max_by(|&a, &b| distance(a).total_cmp(&distance(b)))
            .unwrap_or_default()
    };
    // The first four vertices are each the farthest from the point, line or plane of those before.
    let a = farthest(&|point| point.length_squared());
    let b = farthest(&|point| (point - a).length_squared());
    let c = farthest(&|point| (point - a).cross(b - a).length_squared());
    let d = farthest(&|point| (point - a).dot((b - a).cross(c - a)).abs());

    let mut chosen = vec![a, b, c, d];
    let mut hull = canonical_hull(chosen.clone())?;
    while chosen.len() < max_vertices {
        // Each face proposes the vertex farthest outside it, scored by the volume that it would add.
        let mut gains: Vec<(f32, Vec3)> = (hull.triangles.iter())
            .map(|&triangle| {
                let (normal, [anchor, ..]) = (hull.area_normal(triangle), hull.corners(triangle));
                let peak = farthest(&|point| normal.dot(point));
                (normal.dot(peak - anchor), peak)
            })
            .collect();
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        let before = chosen.len();
        let quota = max_vertices.min(before + before / 4);
        for (_, peak) in gains {
            if chosen.len() < quota && !chosen.contains(&peak) {
                chosen.push(peak);
            }
        }
        if chosen.len() == before {
            break;
        }
        hull = canonical_hull(chosen.clone())?;
    }
    Ok(hull.resized_to(&exact.moments()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_on_faces_and_edges_do_not_change_a_hull() {
        let grid = |steps: i32| {
            let at = move |index: i32| index as f32 / steps as f32;
            let side = steps + 1;
            let points =
                (0..side.pow(3)).map(|n| Vec3::new(at(n % side), at(n / side % side), at(n / side / side)));
            Polytope::hull(&points.collect::<Vec<_>>(), 64).unwrap()
        };
        assert_eq!((grid(1).vertices.len(), grid(1).triangles.len()), (8, 12));
        for steps in 2..8 {
            assert_eq!(grid(steps), grid(1), "{steps} steps a side");
        }
    }
}
