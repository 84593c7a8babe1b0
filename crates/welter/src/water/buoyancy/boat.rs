//! The forces of a propeller, a rudder, a keel and an anchor.
//!
//! The model is made for play: the thrust is set as an acceleration, and the rudder as a turning radius.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::hull_forces::{HullEffect, HullFrame};
use super::loads::{Body, Loads};
use crate::base::{Result, check_range, check_vector};
use crate::geometry::{BOW, MassProperties, bow, check_bow};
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
/// A taut cable is a critically damped spring of this many rad/s, which pulls with at most the second number of m/s².
const CABLE_FREQUENCY: f32 = 1.2;
const CABLE_PULL: f32 = 8.0;
/// A boat that is this many metres beyond its cable has been put somewhere else, and drops its anchor anew.
const CABLE_SLIP: f32 = 50.0;

/// A propeller, a rudder, a keel and an anchor for a floating body.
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
    /// The acceleration that full thrust gives the unladen boat from rest, in m/s²: 0 to 100.
    pub acceleration: f32,
    /// About how tightly the boat turns with the rudder hard over, in metres: 0.1 to 100,000.
    pub turning_radius: f32,
    /// The rate, per second, at which the boat stops sliding sideways: 0 to 1,000.
    pub keel: f32,
    /// The direction of the bow, in the body's frame. The default is -Z.
    #[serde(default = "bow")]
    #[cfg_attr(feature = "reflect", reflect(default = "bow"))]
    pub bow: Vec3,
    /// The most speed that full throttle gives, in m/s, if the acceleration suffices for that. With `None` the boat's
    /// [`linear`](super::WaterDrag::linear) and [`quadratic`](super::WaterDrag::quadratic) drag set it.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub top_speed: Option<f32>,
    /// The length of cable that is out, in metres. When this is set the anchor drops under the bow, and holds at any depth.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    #[doc(alias("moor", "mooring"))]
    pub anchor: Option<f32>,
    /// Whether the water in its [compartments](crate::Compartment) weighs nothing, as suits an arcade game.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub is_unsinkable: bool,
}

impl Boat {
    /// A motor boat with its throttle closed. Its turning radius is three times the propeller's distance from
    /// the body's origin.
    pub fn new(propeller: Vec3) -> Self {
        let turning_radius = (3.0 * propeller.length()).max(1.0);
        Self {
            throttle: 0.0,
            rudder: 0.0,
            propeller,
            acceleration: 3.0,
            turning_radius,
            keel: 4.0,
            bow: BOW,
            top_speed: None,
            anchor: None,
            is_unsinkable: false,
        }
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

    /// Sets [`bow`](Self::bow).
    #[must_use]
    pub const fn with_bow(self, bow: Vec3) -> Self {
        Self { bow, ..self }
    }

    /// Sets [`top_speed`](Self::top_speed).
    #[must_use]
    pub const fn with_top_speed(self, top_speed: f32) -> Self {
        Self { top_speed: Some(top_speed), ..self }
    }

    /// Sets [`anchor`](Self::anchor).
    #[must_use]
    pub const fn with_anchor(self, cable: f32) -> Self {
        Self { anchor: Some(cable), ..self }
    }

    /// Sets [`is_unsinkable`](Self::is_unsinkable).
    #[must_use]
    pub const fn unsinkable(self) -> Self {
        Self { is_unsinkable: true, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_bow(self.bow).and(check_range("top_speed", self.top_speed.unwrap_or(1.0), 0.1..=1.0e3))?;
        check_range("anchor", self.anchor.unwrap_or_default(), 0.0..=1.0e5)?;
        check_range("throttle", self.throttle, f32::MIN..=f32::MAX)?;
        check_range("rudder", self.rudder, f32::MIN..=f32::MAX)?;
        check_vector("propeller", self.propeller, 1.0e4)?;
        check_range("acceleration", self.acceleration, 0.0..=100.0)?;
        check_range("turning_radius", self.turning_radius, 0.1..=1.0e5)?;
        check_range("keel", self.keel, 0.0..=1.0e3)
    }

    /// Adds the forces of a boat whose propeller is `depth` under the surface, in water that moves at `flow`.
    /// It says whether the propeller gives any thrust.
    pub(super) fn drive(
        &self,
        (body, mass): (&Body, &MassProperties),
        (frame, hull): (&HullFrame, &HullEffect),
        depth: f32,
        flow: Vec3,
        loads: &mut Loads,
    ) -> bool {
        let (HullFrame { ahead, starboard, .. }, afloat) = (*frame, hull.carried.min(mass.mass));
        let (velocity, spin) = (body.motion.linear_velocity - flow, body.motion.angular_velocity);
        // The thrust and the keel are given as rates, so they also move the water that the hull carries along.
        let [surge, sway] = [ahead, starboard]
            .map(|way| 1.0 + way.dot(hull.added.linear * way) / mass.mass.max(hull.carried));

        // The propeller pushes along the bow, with less thrust astern and none out of the water.
        let propeller_arm = body.rotation * (self.propeller - mass.center);
        let (immersion, throttle) =
            ((depth / FULL_THRUST_DEPTH).clamp(0.0, 1.0), self.throttle.clamp(-1.0, 1.0));
        let throttle = throttle.max(REVERSE_THRUST * throttle);
        let thrust = self.thrust(throttle, hull, mass.mass);
        let spare = (thrust - hull.resistance).max(0.0);
        loads.apply(ahead * (immersion * (thrust + spare * (surge - 1.0))).copysign(throttle), propeller_arm);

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
            let steering = turn * fore * friction(sway * self.keel + body.drag.angular);
            loads.apply(starboard * (steering - slip * friction(sway * self.keel)), arm);
        }
        immersion * throttle * self.acceleration != 0.0
    }

    /// The size of the thrust, in newtons. A propeller loses its grip with speed, so that it just meets the resistance at the top speed.
    fn thrust(&self, throttle: f32, hull: &HullEffect, mass: f32) -> f32 {
        let (full, speed) = (throttle.abs() * self.acceleration * mass, hull.speed * throttle.signum());
        let left = match self.top_speed {
            _ if speed <= 0.0 || full == 0.0 => full,
            Some(top) => hull.resistance + 3.0 * full * (1.0 - speed / (top * throttle.abs().sqrt())),
            None => full - hull.bluff_resistance + hull.resistance,
        };
        left.clamp(0.0, full)
    }

    /// Adds the pull of the anchor's cable on the bow, and gives where the anchor lies. `pivot` is the centre of mass in the world.
    pub(super) fn ride_at_anchor(
        &self,
        (body, mass): (&Body, &MassProperties),
        (frame, pivot): (&HullFrame, Vec3),
        anchorage: Option<Vec2>,
        loads: &mut Loads,
    ) -> Option<Vec2> {
        let (cable, arm) = (self.anchor?, frame.ahead.with_y(0.0) * (0.5 * frame.length));
        let bow = (pivot + arm).xz();
        let anchorage = anchorage.filter(|it| it.distance(bow) < cable + CABLE_SLIP).unwrap_or(bow);
        let (way, distance) = Vec3::new(anchorage.x - bow.x, 0.0, anchorage.y - bow.y).normalize_and_length();
        if distance > cable {
            let closing = (body.motion.linear_velocity + body.motion.angular_velocity.cross(arm)).dot(way);
            let pull = CABLE_FREQUENCY * (CABLE_FREQUENCY * (distance - cable) - 2.0 * closing);
            loads.apply(way * (mass.mass * pull.clamp(0.0, CABLE_PULL.max(self.acceleration))), arm);
        }
        Some(anchorage)
    }
}

impl Hashable for Boat {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            self.propeller,
            [self.throttle, self.rudder, self.acceleration, self.turning_radius, self.keel],
        ));
        // These count only when they are in use, so that a save without them keeps its checksum.
        let options = ((self.bow, self.is_unsinkable), [self.top_speed, self.anchor]);
        if options != ((BOW, false), [None; 2]) {
            sum.add(options);
        }
    }
}
