//! A closed surface of triangles cut by a plane. It need not be convex, since every sum here is signed.

use glam::{Mat3, Vec3};

use super::cut::{Cut, plane_moments};
use crate::geometry::Polytope;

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
    let (mut volume, mut moment, mut sums) = (0.0, Vec3::ZERO, [0.0; 6]);

    let mut add_face = |a: Vec3, b: Vec3, c: Vec3| {
        let part = a.dot(b.cross(c));
        volume += part;
        moment += (a + b + c) * part;
    };
    // Each edge of the section makes a triangle with the apex, whose moments of 1, u, v, uu, uv and vv are summed with signed areas.
    let mut add_section_edge = |from: Vec3, to: Vec3| {
        let [au, av, bu, bv] = [u.dot(from), v.dot(from), u.dot(to), v.dot(to)];
        let (weight, su, sv) = (0.5 * normal.dot(from.cross(to)) / 12.0, au + bu, av + bv);
        let moments = [
            12.0,
            su + su * 3.0,
            sv + sv * 3.0,
            au * au + bu * bu + su * su,
            au * av + bu * bv + su * sv,
            av * av + bv * bv + sv * sv,
        ];
        sums.iter_mut().zip(moments).for_each(|(sum, moment)| *sum += moment * weight);
    };
    // A vertex from the apex, and its height over the plane.
    let place = |index: u32| {
        let corner = hull.vertices[index as usize] - apex;
        (corner, normal.dot(corner))
    };

    for &[a, b, c] in &hull.triangles {
        let (a, b, c) = (place(a), place(b), place(c));
        // The plane separates one corner from the other two, and cuts the two edges that meet there.
        let (lone, next, last) = match (a.1 < 0.0, b.1 < 0.0, c.1 < 0.0) {
            (false, false, false) => continue,
            (true, true, true) => {
                add_face(a.0, b.0, c.0);
                continue;
            }
            (true, false, false) | (false, true, true) => (a, b, c),
            (false, true, false) | (true, false, true) => (b, c, a),
            _ => (c, a, b),
        };
        let toward = |other: (Vec3, f32)| lone.0 + (other.0 - lone.0) * (lone.1 / (lone.1 - other.1));
        let (toward_next, toward_last) = (toward(next), toward(last));
        if lone.1 < 0.0 {
            add_face(lone.0, toward_next, toward_last);
            add_section_edge(toward_last, toward_next);
        } else {
            add_face(toward_next, next.0, last.0);
            add_face(toward_next, last.0, toward_last);
            add_section_edge(toward_next, toward_last);
        }
    }
    let [area, along_u, along_v, uu, uv, vv] = sums;
    let section = plane_moments(area, [along_u, along_v], [uu, uv, vv]);
    let volume = volume / 6.0;
    Cut { volume, moment: moment / 24.0 + apex * volume, chart: Mat3::from_cols(u, v, apex), section }
}
