//! The spot that one droplet leaves where it lands.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::surfaces::Surface;
use crate::base::Id;

/// Where a droplet landed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Stain {
    /// On the surface, in metres.
    pub position: Vec3,
    /// The surface's, on the side that it came from.
    pub normal: Vec3,
    /// Of a disc as large, in metres.
    pub radius: f32,
    /// Picks its outline.
    pub seed: u32,
    /// The way that it was going, along the surface, of unit length.
    pub along: Vec3,
    /// Its width over its length: the sine of the angle at which it struck.
    pub aspect: f32,
    /// What it lies on. `None` is the ground plane.
    pub solid: Option<Id>,
}

impl Stain {
    /// A round one on level ground.
    pub const fn new(position: Vec3, radius: f32, seed: u32) -> Self {
        Self { position, normal: Vec3::Y, radius, seed, along: Vec3::X, aspect: 1.0, solid: None }
    }

    /// A round one on a surface.
    pub(super) fn on(surface: Surface, radius: f32, seed: u32) -> Self {
        let Surface { point, normal, solid } = surface;
        Self { normal, along: normal.any_orthonormal_vector(), solid, ..Self::new(point, radius, seed) }
    }
}
