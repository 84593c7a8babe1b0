//! The cube from -1 to 1, cut by a plane, in closed form.
//!
//! The cube is mirrored so that its deepest corner is the origin of a unit cube, and treated as
//! columns along the axis nearest the normal. The water's height in them is linear, so every
//! measure follows from the moments of two clipped squares: where a column is wet, and where it is full.

use glam::{Mat3, Vec3};

use super::cut::{Cut, plane_moments};
use crate::geometry::VolumeMoments;

pub(super) const MOMENTS: VolumeMoments = VolumeMoments {
    volume: 8.0,
    center: Vec3::ZERO,
    covariance: Mat3::from_diagonal(Vec3::splat(1.0 / 3.0)),
};

#[inline(always)]
pub(super) fn extent(direction: Vec3) -> f32 {
    direction.abs().element_sum()
}

#[inline(always)]
pub(super) fn cut(normal: Vec3, offset: f32) -> Cut {
    let size = normal.abs();
    let corner = Vec3::select(normal.cmplt(Vec3::ZERO), Vec3::ONE, Vec3::NEG_ONE);
    let column = size.max_position();
    let (across, along) = ((column + 1) % 3, (column + 2) % 3);
    // The small addition keeps a level cube from dividing zero by zero.
    let (a, b, c) = (size[across] + 1.0e-12, size[along] + 1.0e-12, size[column]);
    let reach = 0.5 * (offset + size.element_sum());

    let height = Vec3::new(-a, -b, reach) / c;
    let mut section = clipped_square(a, b, reach);
    // `filled` holds the integrals of the water's height times u, v and 1.
    let mut filled = section * height;
    let mut rise = 0.5 * height.dot(filled);
    // Where the water stands over the top of the cube, the part above the top is taken off again.
    if reach > c {
        let (full, overflow) = (clipped_square(a, b, reach - c), height - Vec3::Z);
        let spilled = full * overflow;
        filled -= spilled;
        rise -= spilled.z + 0.5 * overflow.dot(spilled);
        section -= full;
    }

    // The results are mapped back from the unit cube to the cube from -1 to 1.
    let edge = |axis: usize| Vec3::AXES[axis] * (-2.0 * corner[axis]);
    let (u, v, up) = (edge(across), edge(along), edge(column));
    Cut {
        volume: 8.0 * filled.z,
        moment: 8.0 * (corner * filled.z + u * filled.x + v * filled.y + up * rise),
        chart: Mat3::from_cols(u + up * height.x, v + up * height.y, corner + up * height.z),
        section: section * (4.0 / c),
    }
}

/// Gives the moments of the part of the unit square where `a u + b v < reach`. That part is a rectangle of
/// full width and then a trapezoid. The trapezoid's integrands are cubic, so two Gauss nodes are exact.
#[inline(always)]
fn clipped_square(a: f32, b: f32, reach: f32) -> Mat3 {
    const NODE: f32 = 0.211_324_87;
    let share = |length: f32, of: f32| (length / of).clamp(0.0, 1.0);
    let (start, end) = (share(reach - a, b), share(reach, b));
    let (first_width, last_width) = (share(reach, a), share(reach - b, a));
    let half_square = 0.5 * start * start;
    let (mut area, mut u, mut v) = (start, 0.5 * start, half_square);
    let (mut uu, mut uv, mut vv) =
        (start * (1.0 / 3.0), 0.5 * half_square, half_square * start * (2.0 / 3.0));
    for node in [NODE, 1.0 - NODE] {
        let (at, width) = (start + (end - start) * node, first_width + (last_width - first_width) * node);
        let strip = 0.5 * (end - start) * width;
        area += strip;
        u += strip * 0.5 * width;
        v += strip * at;
        uu += strip * width * width * (1.0 / 3.0);
        uv += strip * 0.5 * width * at;
        vv += strip * at * at;
    }
    plane_moments(area, [u, v], [uu, uv, vv])
}
