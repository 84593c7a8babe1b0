//! What strikes the water, and the column that it throws up.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, Result, Tick, check_point, check_range, check_vector};

/// A shot or an explosion has thrown up water.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[doc(alias("spray", "water column"))]
pub struct Splash {
    /// The water.
    pub water: Id,
    /// The point on its surface, in metres.
    pub position: Vec3,
    /// How high the spray flies, in metres.
    pub height: f32,
    /// The tick whose step made it.
    pub tick: Tick,
}

impl Splash {
    /// How high the spray of something of `mass` kg flies that strikes at `speed` m/s, in metres. That goes as the cube root of its
    /// energy: 1.5 m for a rifle's bullet, and 6 m for a ball of 15 kg at 150 m/s.
    pub fn height_of(mass: f32, speed: f32) -> f32 {
        (0.11 * libm::cbrtf(0.5 * mass * speed * speed)).min(100.0)
    }
}

/// Something that flies on from a point in the next step, until it meets a water or a solid.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shot {
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f32,
}

impl Shot {
    pub(super) fn check(&self) -> Result<()> {
        check_point("position", self.position).and(check_vector("velocity", self.velocity, 1.0e5))?;
        check_range("mass", self.mass, 0.0..=1.0e9)
    }
}
