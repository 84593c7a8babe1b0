//! What sight needs to know about smoke and fire. The environment supplies it, so that sight imports neither.

use glam::Vec3;

use crate::base::Id;

pub(crate) trait Medium: Sync {
    /// The share of light that gets from one point to another.
    fn transmittance(&self, from: Vec3, to: Vec3) -> f32;

    /// Whether [`transmittance`](Self::transmittance) could be under 1 for a line that is no longer than `range`.
    fn may_dim(&self, from: Vec3, range: f32) -> bool;

    /// Whether the air alone could hide something within `range` of an eye.
    fn may_obscure(&self, eye: Vec3, range: f32) -> bool;

    /// Shortens level rays, evenly spread around an eye, to where nothing more can be seen.
    fn clip_rays(&self, eye: Vec3, hits: &mut [f32]);

    /// Gives the factor, 1 or more, on the range from which a target is seen. It is over 1 for an actor that
    /// is on fire.
    fn range_factor(&self, target: Id) -> f32;
}
