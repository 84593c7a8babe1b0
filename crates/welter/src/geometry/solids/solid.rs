//! One solid: its shape, its place, and what it stops.

use std::ops::{BitAnd, BitOr};

use serde::{Deserialize, Serialize};

use super::shape::SolidShape;
use crate::base::{Id, Result, check_range};
use crate::math::{Checksum, Hashable, Pose};

/// A set of things that a solid can stop. Join two with `|`, and take what they share with `&`.
#[doc(alias("layers", "collision layers", "mask"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Stops(u32);

impl Stops {
    /// A solid with this set stops nothing at all.
    pub const NOTHING: Self = Self(0);
    /// The solid stops lines of sight.
    pub const SIGHT: Self = Self(1);
    /// The solid stops blood, and anything else that flies.
    pub const BLOOD: Self = Self(1 << 1);
    /// The solid stops waves: a baked [`DepthMap`](crate::DepthMap) takes it for the bed.
    pub const WAVES: Self = Self(1 << 2);
    /// The solid stops the heat of fires, and a fire's front on the ground.
    pub const HEAT: Self = Self(1 << 3);
    /// The solid stops smoke.
    pub const SMOKE: Self = Self(1 << 4);
    /// The solid muffles sound, which then has to go round it.
    pub const SOUND: Self = Self(1 << 5);
    /// Stands in for [`SIGHT`](Self::SIGHT) on a solid that only dims it.
    pub(crate) const DIMS_SIGHT: Self = Self(1 << 31);
    /// The solid stops everything, as a wall does.
    pub const ALL: Self = Self(u32::MAX);
    /// The solid stops everything but sight.
    pub const GLASS: Self = Self::ALL.without(Self::SIGHT);

    /// This set, less another.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the two sets share anything.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Stops {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Stops {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// An obstacle in the world, which can stop sight, blood, waves, heat, smoke and sound.
#[doc(alias("collider", "obstacle", "occluder", "wall"))]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// The solid's shape.
    pub shape: SolidShape,
    /// Where the solid is.
    pub pose: Pose,
    /// What the solid stops.
    pub stops: Stops,
    /// While this is off the solid stops nothing, like an open gate.
    pub enabled: bool,
    /// The actor that the solid is a part of. The solid never hides that actor, nor blocks what that actor
    /// sees.
    pub owner: Option<Id>,
    /// The moving body that the solid is a part of, such as a lorry or a door. Someone who is inside such a solid
    /// is taken to be aboard, so it neither blinds nor hides them.
    pub body: Option<Id>,
    /// The share of the light that gets through a solid that stops [sight](Stops::SIGHT), from 0 to 1. It is 0 for a wall, and
    /// more for foliage or frosted glass.
    #[doc(alias("opacity", "foliage", "concealment"))]
    pub transmittance: f32,
}

impl Solid {
    /// A solid that stops everything.
    pub fn new(shape: &SolidShape, pose: Pose) -> Self {
        Self {
            shape: shape.clone(),
            pose,
            stops: Stops::ALL,
            enabled: true,
            owner: None,
            body: None,
            transmittance: 0.0,
        }
    }

    /// Sets [`stops`](Self::stops).
    #[must_use]
    pub fn with_stops(self, stops: Stops) -> Self {
        Self { stops, ..self }
    }

    /// Sets [`enabled`](Self::enabled).
    #[must_use]
    pub fn with_enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(self, owner: Option<Id>) -> Self {
        Self { owner, ..self }
    }

    /// Sets [`body`](Self::body).
    #[must_use]
    pub fn with_body(self, body: Option<Id>) -> Self {
        Self { body, ..self }
    }

    /// Sets [`transmittance`](Self::transmittance).
    #[must_use]
    pub fn with_transmittance(self, transmittance: f32) -> Self {
        Self { transmittance, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.pose.check().and(check_range("transmittance", self.transmittance, 0.0..=1.0))
    }

    /// What queries find the solid by.
    #[inline]
    pub(super) fn met_by(&self) -> Stops {
        if self.transmittance > 0.0 && self.stops.intersects(Stops::SIGHT) {
            self.stops.without(Stops::SIGHT) | Stops::DIMS_SIGHT
        } else {
            self.stops.without(Stops::DIMS_SIGHT)
        }
    }

    pub(super) fn digest_without_pose(&self) -> Checksum {
        let mut sum =
            Checksum::of(((self.shape.digest(), (self.stops.0, self.enabled)), [self.owner, self.body]));
        // It counts only when it is in use, so that a save without it keeps its checksum.
        if self.transmittance > 0.0 {
            sum.add(self.transmittance);
        }
        sum
    }
}

/// What the caches of `Solids` hold of one solid.
#[derive(Clone, Copy, Default)]
pub(super) struct Listing {
    pub owner: Option<Id>,
    pub dims_sight: bool,
}

impl Listing {
    pub fn of(solid: &Solid) -> Self {
        Self { owner: solid.owner, dims_sight: solid.met_by().intersects(Stops::DIMS_SIGHT) }
    }
}

impl Hashable for Solid {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.digest_without_pose(), self.pose));
    }
}
