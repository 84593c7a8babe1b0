//! How water resists a body, and what it does to one in a tick.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, Result, check_range};
use crate::math::{Checksum, Hashable};

/// Water and bodies that are slower than this, in m/s and rad/s, count as still.
pub(super) const REST_SPEED: f32 = 0.01;

/// How strongly water resists a body. Each term grows with the wet part, and is 0 to 1,000.
#[doc(alias("damping", "resistance"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct WaterDrag {
    /// The rate, per second, at which a freely floating body loses its speed through the water.
    pub linear: f32,
    /// The rate, per second, at which a freely floating body loses its spin.
    pub angular: f32,
    /// The drag coefficient of the force that grows with the square of speed: about 1 for a box.
    pub quadratic: f32,
    /// The damping ratio of bobbing and rocking, which stands for the energy that leaves as waves. A ratio of
    /// 1 is critical damping.
    pub bobbing: f32,
    /// How far the body is shaped to go through the water, from 0 to 1. Along its length, that share of its drag gives way to skin
    /// friction and the waves that it makes, so it coasts far. It also planes, and leaves a wake.
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub streamlining: f32,
    /// A factor on the water that the body carries along when it speeds up, and on the slam when it lands. At 1 a sphere carries
    /// half of what it displaces.
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub added_mass: f32,
}

impl WaterDrag {
    /// A drag that suits crates, barrels and logs.
    pub const DEFAULT: Self = Self { linear: 0.6, angular: 1.0, quadratic: 0.8, bobbing: 0.25, ..Self::NONE };
    /// A drag that suits a hull that is shaped to move through the water.
    pub const HULL: Self = Self {
        linear: 0.15,
        angular: 1.0,
        quadratic: 0.6,
        bobbing: 0.35,
        streamlining: 1.0,
        added_mass: 1.0,
    };
    /// No drag, which leaves only lift.
    pub const NONE: Self =
        Self { linear: 0.0, angular: 0.0, quadratic: 0.0, bobbing: 0.0, streamlining: 0.0, added_mass: 0.0 };

    /// Sets [`linear`](Self::linear).
    #[must_use]
    pub const fn with_linear(self, linear: f32) -> Self {
        Self { linear, ..self }
    }

    /// Sets [`angular`](Self::angular).
    #[must_use]
    pub const fn with_angular(self, angular: f32) -> Self {
        Self { angular, ..self }
    }

    /// Sets [`quadratic`](Self::quadratic).
    #[must_use]
    pub const fn with_quadratic(self, quadratic: f32) -> Self {
        Self { quadratic, ..self }
    }

    /// Sets [`bobbing`](Self::bobbing).
    #[must_use]
    pub const fn with_bobbing(self, bobbing: f32) -> Self {
        Self { bobbing, ..self }
    }

    /// Sets [`streamlining`](Self::streamlining).
    #[must_use]
    pub const fn with_streamlining(self, streamlining: f32) -> Self {
        Self { streamlining, ..self }
    }

    /// Sets [`added_mass`](Self::added_mass).
    #[must_use]
    pub const fn with_added_mass(self, added_mass: f32) -> Self {
        Self { added_mass, ..self }
    }

    #[inline(always)]
    pub(super) fn has_hull_forces(&self) -> bool {
        self.streamlining + self.added_mass > 0.0
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("drag.streamlining", self.streamlining, 0.0..=1.0)?;
        [
            ("drag.linear", self.linear),
            ("drag.angular", self.angular),
            ("drag.quadratic", self.quadratic),
            ("drag.bobbing", self.bobbing),
            ("drag.added_mass", self.added_mass),
        ]
        .into_iter()
        .try_for_each(|(field, value)| check_range(field, value, 0.0..=1.0e3))
    }
}

impl Default for WaterDrag {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What water does to one body in one tick.
///
/// Give the body the two velocities, and apply the two accelerations through the whole step. They
/// cancel gravity and any steady load, so the body keeps these velocities in every substep, and
/// moves alike whatever the engine's substep count.
#[doc(alias("buoyant force", "impulse"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Push {
    /// The body to push.
    pub body: Id,
    /// The velocity to give the body, in m/s.
    pub linear_velocity: Vec3,
    /// The spin to give the body, in rad/s.
    pub angular_velocity: Vec3,
    /// The acceleration to apply through the step, in m/s².
    pub linear_acceleration: Vec3,
    /// The angular acceleration to apply through the step, in rad/s².
    pub angular_acceleration: Vec3,
    /// Whether the engine must keep the body from sleeping, because the water moves or the body has not
    /// settled.
    pub keep_awake: bool,
}

impl Push {
    /// A push that only wakes a sleeping body, for when the water has left it.
    pub(super) const fn wake(body: Id) -> Self {
        let zero = Vec3::ZERO;
        Self {
            body,
            linear_velocity: zero,
            angular_velocity: zero,
            linear_acceleration: zero,
            angular_acceleration: zero,
            keep_awake: true,
        }
    }
}

impl Hashable for WaterDrag {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add([self.linear, self.angular, self.quadratic, self.bobbing]);
        // These count only when they are in use, so that a save without them keeps its checksum.
        if self.has_hull_forces() {
            sum.add([self.streamlining, self.added_mass]);
        }
    }
}
