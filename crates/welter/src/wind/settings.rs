//! What a game says about the wind.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_point, check_range, check_vector};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable, Pose};

/// The fastest that air may be set to move on each axis, in m/s.
const MAX_SPEED: f32 = 1.0e3;

/// The wind that blows everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct Wind {
    /// The mean velocity, in m/s.
    pub velocity: Vec3,
    /// The most that a gust adds or takes along the wind, as a share of the mean: 0 to 1.
    pub gustiness: f32,
    /// The distance from one large gust to the next, in metres: 1 to 10,000. Gusts travel with the wind.
    pub gust_size: f32,
    /// A number that picks the pattern of gusts.
    pub seed: u64,
}

impl Wind {
    /// Still air.
    pub const CALM: Self = Self::new(Vec3::ZERO);

    /// A wind with ordinary gusts. It blows toward `velocity`.
    pub const fn new(velocity: Vec3) -> Self {
        Self { velocity, gustiness: 0.4, gust_size: 40.0, seed: 0 }
    }

    /// Sets [`gustiness`](Self::gustiness).
    #[must_use]
    pub const fn with_gustiness(self, gustiness: f32) -> Self {
        Self { gustiness, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_vector("velocity", self.velocity, MAX_SPEED)?;
        check_range("gustiness", self.gustiness, 0.0..=1.0)?;
        check_range("gust_size", self.gust_size, 1.0..=1.0e4)
    }
}

impl Default for Wind {
    fn default() -> Self {
        Self::CALM
    }
}

/// Air that moves differently around a line segment. The volume has its full effect within half its radius,
/// and none beyond the radius.
#[doc(alias("wind zone", "force field", "updraft"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct WindVolume {
    /// Where the line starts, in metres.
    pub position: Vec3,
    /// The vector from the line's start to its end, in metres.
    pub axis: Vec3,
    /// How far from the line the volume reaches, in metres.
    pub radius: f32,
    /// The velocity that the volume adds to the air, in m/s.
    pub velocity: Vec3,
    /// The speed that the volume adds away from the line, in m/s. A negative speed draws air in.
    pub outward: f32,
    /// The share of the [`Wind`] that the volume keeps out: 0 to 1.
    pub shelter: f32,
}

impl WindVolume {
    /// A volume that blows along -Z.
    pub const fn fan(radius: f32, length: f32, speed: f32) -> Self {
        Self::jet(radius, Vec3::new(0.0, 0.0, -length), Vec3::new(0.0, 0.0, -speed))
    }

    /// A volume that blows upward.
    pub const fn updraught(radius: f32, height: f32, speed: f32) -> Self {
        Self::jet(radius, Vec3::new(0.0, height, 0.0), Vec3::new(0.0, speed, 0.0))
    }

    /// A ball of still air, for a place whose walls are no solids.
    pub const fn shelter(radius: f32) -> Self {
        Self { shelter: 1.0, ..Self::jet(radius, Vec3::ZERO, Vec3::ZERO) }
    }

    const fn jet(radius: f32, axis: Vec3, velocity: Vec3) -> Self {
        Self { position: Vec3::ZERO, axis, radius, velocity, outward: 0.0, shelter: 0.0 }
    }

    /// The same volume, carried by something at `pose`.
    #[must_use]
    pub fn carried(self, pose: Pose) -> Self {
        let basis = pose.basis();
        let position = pose.position + basis * self.position;
        Self { position, axis: basis * self.axis, velocity: basis * self.velocity, ..self }
    }

    /// Gives the vector from the nearest point of the volume's line to `point`.
    #[inline]
    pub(super) fn offset(&self, point: Vec3) -> Vec3 {
        let from_start = point - self.position;
        let along = from_start.dot(self.axis) / (self.axis.length_squared() + 1.0e-12);
        from_start - self.axis * along.clamp(0.0, 1.0)
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::of(&[self.position, self.position + self.axis]).grown(self.radius).padded()
    }

    pub(super) fn check(&self) -> Result<()> {
        check_point("position", self.position)?;
        check_vector("axis", self.axis, 1.0e5)?;
        check_range("radius", self.radius, 1.0e-2..=1.0e5)?;
        check_vector("velocity", self.velocity, MAX_SPEED)?;
        check_range("outward", self.outward, -MAX_SPEED..=MAX_SPEED)?;
        check_range("shelter", self.shelter, 0.0..=1.0)
    }
}

impl Hashable for Wind {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.velocity, self.seed), [self.gustiness, self.gust_size]));
    }
}

impl Hashable for WindVolume {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.position, self.axis, self.velocity], [self.radius, self.outward, self.shelter]));
    }
}
