//! The forces of a propeller, a rudder and a keel.
//!
//! The model is made for play: the thrust is set as an acceleration, and the rudder as a turning radius.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::loads::{Body, Loads};
use crate::base::{Result, check_range, check_vector};
use crate::math::{Checksum, Hashable};

/// The propeller gives its full thrust once it is this many metres under water.
const FULL_THRUST_DEPTH: f32 = 0.05;
/// The share of its thrust that a propeller has astern.
const REVERSE_THRUST: f32 = 0.5;
/// At full throttle the propeller's wash lets the rudder steer as if the boat moved at this many m/s.
const PROP_WASH_SPEED: f32 = 1.5;
/// No rudder turns a boat faster than this, in rad/s.
const FASTEST_TURN: f32 = 2.0;
/// The keel acts at two points, one ahead of the centre of mass and one behind it. Each lies at this share of
/// the propeller's distance.
const KEEL_ARM: f32 = 0.6;

/// A propeller, a rudder and a keel for a floating body. The bow is the body's -Z axis.
#[doc(alias("ship", "motorboat"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Boat {
    /// The throttle, from -1 for full astern to 1 for full ahead. A value beyond those counts as full.
    pub throttle: f32,
    /// The rudder, from -1 for hard to port to 1 for hard to starboard. A value beyond those counts as hard
    /// over.
    pub rudder: f32,
    /// Where the propeller and the rudder are, in the body's frame, in metres. They work only under water.
    pub propeller: Vec3,
    /// The acceleration that full thrust gives the unladen boat from rest, in m/s²: 0 to 100. The boat's drag
    /// sets its top speed.
    pub acceleration: f32,
    /// About how tightly the boat turns with the rudder hard over, in metres: 0.1 to 100,000.
    pub turning_radius: f32,
    /// The rate, per second, at which the boat stops sliding sideways: 0 to 1,000.
    pub keel: f32,
}

impl Boat {
    /// A motor boat with its throttle closed. Its turning radius is three times the propeller's distance from
    /// the body's origin.
    pub fn new(propeller: Vec3) -> Self {
        let turning_radius = (3.0 * propeller.length()).max(1.0);
        Self { throttle: 0.0, rudder: 0.0, propeller, acceleration: 3.0, turning_radius, keel: 4.0 }
    }

    /// Sets [`throttle`](Self::throttle) and [`rudder`](Self::rudder).
    #[must_use]
    pub const fn with_helm(self, throttle: f32, rudder: f32) -> Self {
        Self { throttle, rudder, ..self }
    }

    /// Sets [`acceleration`](Self::acceleration).
    #[must_use]
    pub const fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets [`turning_radius`](Self::turning_radius).
    #[must_use]
    pub const fn with_turning_radius(self, turning_radius: f32) -> Self {
        Self { turning_radius, ..self }
    }

    /// Sets [`keel`](Self::keel).
    #[must_use]
    pub const fn with_keel(self, keel: f32) -> Self {
        Self { keel, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("throttle", self.throttle, f32::MIN..=f32::MAX)?;
        check_range("rudder", self.rudder, f32::MIN..=f32::MAX)?;
        check_vector("propeller", self.propeller, 1.0e4)?;
        check_range("acceleration", self.acceleration, 0.0..=100.0)?;
        check_range("turning_radius", self.turning_radius, 0.1..=1.0e5)?;
        check_range("keel", self.keel, 0.0..=1.0e3)
    }

    /// Adds the forces of a boat whose propeller is `depth` under the surface, in water that moves at `flow`.
    /// It says whether the propeller gives any thrust.
    pub(super) fn drive(&self, body: &Body, depth: f32, flow: Vec3, loads: &mut Loads) -> bool {
        let Some(mass) = &body.motion.mass else { return false };
        let (ahead, starboard) = (-body.rotation.z_axis, body.rotation.x_axis);
        let (velocity, spin) = (body.motion.linear_velocity - flow, body.motion.angular_velocity);
        let afloat = (body.water.density * loads.volume).min(mass.mass);
        let mut apply = |force: Vec3, arm: Vec3| {
            loads.force += force;
            loads.torque += arm.cross(force);
        };

        // The propeller pushes along the bow, with less thrust astern and none out of the water.
        let propeller_arm = body.rotation * (self.propeller - mass.center);
        let (immersion, throttle) =
            ((depth / FULL_THRUST_DEPTH).clamp(0.0, 1.0), self.throttle.clamp(-1.0, 1.0));
        let throttle = throttle.max(REVERSE_THRUST * throttle);
        apply(ahead * (immersion * throttle * self.acceleration * mass.mass), propeller_arm);

        // The rudder asks for a rate of turn: the speed of the water past it, over the turning radius.
        let rudder_speed = velocity.dot(ahead) + PROP_WASH_SPEED * throttle;
        let turn = (immersion * self.rudder.clamp(-1.0, 1.0) * rudder_speed / self.turning_radius)
            .clamp(-FASTEST_TURN, FASTEST_TURN);
        let reach = KEEL_ARM * propeller_arm.dot(ahead).abs().max(0.1);
        for fore in [reach, -reach] {
            // The keel's friction is softened by how far the body gives in one step, so that no step can
            // overshoot.
            let (arm, lever) = (ahead * fore, (ahead * fore).cross(starboard));
            let response = body.step * (1.0 / mass.mass + lever.dot(mass.inverse_inertia * lever));
            let friction = |rate: f32| 0.5 * afloat * rate / (1.0 + afloat * rate * response);
            let slip = (velocity + spin.cross(arm)).dot(starboard);
            // The rudder pushes just enough to hold its rate of turn against the keel and the hull's own
            // drag.
            let steering = turn * fore * friction(self.keel + body.drag.angular);
            apply(starboard * (steering - slip * friction(self.keel)), arm);
        }
        immersion * throttle * self.acceleration != 0.0
    }
}

impl Hashable for Boat {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            self.propeller,
            [self.throttle, self.rudder, self.acceleration, self.turning_radius, self.keel],
        ));
    }
}
