//! A closed surface of triangles cut by a plane. It need not be convex, since every sum here is signed.

use glam::{Mat3, Vec3};

use super::cut::Cut;
use crate::geometry::Polytope;
use crate::math::outer;

fn farthest(hull: &Polytope, direction: Vec3) -> (f32, Vec3) {
    let reaches = hull.vertices.iter().map(|&vertex| (direction.dot(vertex), vertex));
    reaches.fold((f32::MIN, Vec3::ZERO), |best, next| if next.0 > best.0 { next } else { best })
}

pub(super) fn extent(hull: &Polytope, direction: Vec3) -> f32 {
    farthest(hull, direction).0
}

/// Cuts a hull by summing tetrahedra from a point on the plane, so that the section itself adds no volume.
/// That point is above the deepest vertex, which keeps a shallow dip precise.
pub(super) fn cut(hull: &Polytope, normal: Vec3, offset: f32) -> Cut {
    let (reach, deepest) = farthest(hull, -normal);
    let apex = deepest + normal * (offset + reach);
    let (u, v) = normal.any_orthonormal_pair();
    let (mut volume, mut moment, mut section) = (0.0, Vec3::ZERO, Mat3::ZERO);

    let mut add_face = |a: Vec3, b: Vec3, c: Vec3| {
        let part = a.dot(b.cross(c));
        volume += part;
        moment += (a + b + c) * part;
    };
    // Each edge of the section makes a triangle with the apex, whose moments are summed with signed areas.
    let mut add_section_edge = |from: Vec3, to: Vec3| {
        let [a, b] = [from, to].map(|point| Vec3::new(u.dot(point), v.dot(point), 1.0));
        let (area, sum) = (0.5 * normal.dot(from.cross(to)), a + b + Vec3::Z);
        section += (outer(a, a) + outer(b, b) + outer(Vec3::Z, Vec3::Z) + outer(sum, sum)) * (area / 12.0);
    };

    for &triangle in &hull.triangles {
        let corners = hull.corners(triangle).map(|corner| corner - apex);
        let heights = corners.map(|corner| normal.dot(corner));
        let wet = heights.map(|height| height < 0.0);
        if wet[0] == wet[1] && wet[1] == wet[2] {
            if wet[0] {
                add_face(corners[0], corners[1], corners[2]);
            }
            continue;
        }
        // The plane separates one corner from the other two, and cuts the two edges that meet there.
        let lone = if wet[1] == wet[2] { 0 } else { 1 + usize::from(wet[0] == wet[1]) };
        let (next, last) = ((lone + 1) % 3, (lone + 2) % 3);
        let [toward_next, toward_last] = [next, last].map(|other| {
            corners[lone]
                + (corners[other] - corners[lone]) * (heights[lone] / (heights[lone] - heights[other]))
        });
        if wet[lone] {
            add_face(corners[lone], toward_next, toward_last);
            add_section_edge(toward_last, toward_next);
        } else {
            add_face(toward_next, corners[next], corners[last]);
            add_face(toward_next, corners[last], toward_last);
            add_section_edge(toward_next, toward_last);
        }
    }
    let volume = volume / 6.0;
    Cut { volume, moment: moment / 24.0 + apex * volume, chart: Mat3::from_cols(u, v, apex), section }
}
