//! The spot that one droplet leaves where it lands.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::surfaces::Surface;
use crate::base::Id;

/// The spot that a droplet leaves where it lands.
#[doc(alias("decal", "splat"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::blood::droplet")]
#[non_exhaustive]
pub struct Stain {
    /// The middle of the stain, on the surface, in metres.
    pub position: Vec3,
    /// The surface's unit normal, on the side that the droplet came from.
    pub normal: Vec3,
    /// The radius of a disc with the stain's area, in metres.
    pub radius: f32,
    /// A random number that picks the stain's outline.
    pub seed: u32,
    /// The unit direction, along the surface, in which the droplet was going.
    pub along: Vec3,
    /// The stain's width over its length, which is the sine of the angle at which the droplet struck.
    pub aspect: f32,
    /// The solid that the stain lies on. `None` is the ground plane.
    pub solid: Option<Id>,
}

impl Stain {
    /// A round stain on level ground.
    pub const fn new(position: Vec3, radius: f32, seed: u32) -> Self {
        Self { position, normal: Vec3::Y, radius, seed, along: Vec3::X, aspect: 1.0, solid: None }
    }

    /// A round stain on a surface.
    pub(super) fn on(surface: Surface, radius: f32, seed: u32) -> Self {
        let Surface { point, normal, solid } = surface;
        Self { normal, along: normal.any_orthonormal_vector(), solid, ..Self::new(point, radius, seed) }
    }
}
