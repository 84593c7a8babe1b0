//! What a plane cuts from a form, in the form's own frame.

use glam::{Mat3, Vec3};

/// The part of a form where `normal · p < offset`, and the flat section that bounds it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub volume: f32,
    /// The volume times its centre.
    pub moment: Vec3,
    /// The map from section coordinates `(u, v, 1)` to a point in the form's frame.
    pub chart: Mat3,
    /// The integral of `(u, v, 1) (u, v, 1)ᵀ` over the section's area.
    pub section: Mat3,
}

/// The matrix of a flat region's integrals of 1, of `[u, v]`, and of `[uu, uv, vv]`.
#[inline(always)]
pub(super) fn plane_moments(area: f32, [u, v]: [f32; 2], [uu, uv, vv]: [f32; 3]) -> Mat3 {
    Mat3::from_cols(Vec3::new(uu, uv, u), Vec3::new(uv, vv, v), Vec3::new(u, v, area))
}
