//! The forces that act on a hull as a whole: added mass, resistance along its length, and planing.
//!
//! The hull is taken for the box that has its inertia. Its pieces have given the wet volume and the waterplane already.

use glam::{Mat3, Vec3};

use super::WaterDrag;
use super::loads::{Body, Loads};
use crate::geometry::MassProperties;

/// The kinematic viscosity of water, in m²/s.
const VISCOSITY: f32 = 1.1e-6;
/// A hull's wetted area is about this times the root of its displaced volume times its length (Taylor's estimate).
const WETTED_AREA: f32 = 2.7;
/// The resistance of the waves that a hull makes rises to this share of its displaced weight, and to half of that at the second number
/// as a Froude number.
const WAVE_RESISTANCE: f32 = 0.11;
const HUMP: f32 = 0.5;
/// Under about this speed, in m/s, a hull has its linear drag, so that it comes to rest.
const CREEP_SPEED: f32 = 0.15;
/// A hull starts to plane at the first Froude number, and planes fully from the second.
const PLANING: [f32; 2] = [0.9, 1.4];
/// Savitsky's coefficient of dynamic lift, `0.012 τ^1.1`, for a trim of 4°, and the tangent of that.
const PLANING_LIFT: f32 = 0.055;
const TRIM_SLOPE: f32 = 0.07;
/// Planing carries at most this share of the weight, and needs the second share to be displaced still.
const MOST_LIFT: f32 = 0.7;
const LEAST_WET: f32 = 0.15;
/// The lift acts this share of the length ahead of the centre of mass, which raises the bow.
const LIFT_LEAD: f32 = 0.08;
/// A planing hull banks by this many radians for each g of its turn, and by at most the second number.
const BANK: [f32; 2] = [0.4, 0.3];

/// A hull's axes in the world, and its size along them in metres.
#[derive(Clone, Copy)]
pub(super) struct HullFrame {
    pub ahead: Vec3,
    pub starboard: Vec3,
    pub length: f32,
    pub beam: f32,
    /// Half its sides along the body's own axes.
    half: Vec3,
}

/// The inertia of the water that a body carries along, along world axes.
#[derive(Clone, Copy)]
pub(super) struct AddedMass {
    pub linear: Mat3,
    pub angular: Mat3,
}

/// What the water does to a hull, as far as its propeller and its keel need to know.
pub(super) struct HullEffect {
    pub added: AddedMass,
    /// The mass that the water carries, by displacement and by planing, in kilograms.
    pub carried: f32,
    /// The speed through the water toward the bow, in m/s.
    pub speed: f32,
    /// The force against that motion, and what it would be with no streamlining, in newtons.
    pub resistance: f32,
    pub bluff_resistance: f32,
}

impl HullFrame {
    /// With no `bow` in the body's frame, it lies along the longer of X and Z.
    pub fn new(bow: Option<Vec3>, half: Vec3, rotation: &Mat3) -> Self {
        let bow = bow.map_or(if half.x > 1.01 * half.z { Vec3::X } else { Vec3::NEG_Z }, Vec3::normalize);
        let ahead = *rotation * bow;
        // A body that lies along its own Y, as a capsule does, has no side that is up.
        let up = if bow.y.abs() < 0.9 { rotation.y_axis } else { Vec3::Y };
        let starboard = ahead.cross(up).normalize_or(rotation.x_axis);
        let size = |way: Vec3| (2.0 * (rotation.mul_transpose_vec3(way) * half).length()).max(0.01);
        Self { ahead, starboard, length: size(ahead), beam: size(starboard), half }
    }

    /// Adds the hull's forces in water that moves at `flow`.
    pub fn apply(&self, body: &Body, mass: &MassProperties, flow: Vec3, loads: &mut Loads) -> HullEffect {
        let (displaced, share) = (body.water.density * loads.volume, body.drag.streamlining);
        let (speed, gravity) =
            ((body.motion.linear_velocity - flow).dot(self.ahead), (-mass.gravity.y).max(1.0e-3));
        let added = self.added_mass(body, displaced);
        // The water that the hull carries along moves with the waves.
        loads.force += added.linear * (loads.water_acceleration / loads.volume);

        let lift = share * self.planing_lift(body, loads, speed, mass.mass * gravity, gravity);
        if lift > 0.0 {
            loads.apply(Vec3::Y * lift, self.lift_arm(body, loads, speed, gravity));
        }
        // No resistance may turn the hull back within one step.
        let own = (self.resistance(body, loads, speed.abs(), gravity) + TRIM_SLOPE * lift)
            .min(mass.mass * speed.abs() / body.step);
        loads.force -= self.ahead * (share * own).copysign(speed);
        let (carried, bluff) = (displaced + lift / gravity, loads.bluff_drag.abs());
        let resistance = share * own + (1.0 - share) * bluff;
        HullEffect { added, carried, speed, resistance, bluff_resistance: bluff * carried / displaced }
    }

    /// An ellipsoid's added mass along an axis is `n / (1 - n)` of what it displaces, where its three `n` add up to 1 and each goes about
    /// as one over that axis. That gives a half for a sphere, and all of it for a long cylinder that moves sideways.
    fn added_mass(&self, body: &Body, displaced: f32) -> AddedMass {
        let thinness = self.half.max(Vec3::splat(0.02 * self.half.max_element())).recip();
        let own = thinness / (thinness.element_sum() - thinness) * (body.drag.added_mass * displaced);
        // A turn moves the water by as much as the hull is out of round about that axis.
        let Vec3 { x, y, z } = self.half * self.half;
        let about = |[a, b]: [f32; 2], [across_a, across_b]: [f32; 2]| {
            (a - b).abs() / 6.0 * if a > b { across_a } else { across_b }
        };
        let turning = Vec3::new(
            about([y, z], [own.z, own.y]),
            about([x, z], [own.z, own.x]),
            about([x, y], [own.y, own.x]),
        );
        let [linear, angular] =
            [own, turning].map(|it| body.rotation * Mat3::from_diagonal(it) * body.rotation.transpose());
        AddedMass { linear, angular }
    }

    /// Skin friction by the ITTC's line of 1957, the drag of the hull's form, and the resistance of its waves.
    fn resistance(&self, body: &Body, loads: &Loads, speed: f32, gravity: f32) -> f32 {
        let (volume, area, drag) = (loads.volume, loads.waterplane_area(), body.drag);
        let (displaced, pressure) = (body.water.density * volume, 0.5 * body.water.density * speed * speed);
        let exponent = libm::log10f((speed * self.length / VISCOSITY).max(1.0e4)) - 2.0;
        let skin = pressure * 0.075 / (exponent * exponent)
            * (WETTED_AREA * (volume * self.length).sqrt()).max(area);
        // The width is that of the water which is pushed aside, so a catamaran is as slender as its floats.
        let width = (area / self.length).max((volume / self.length).sqrt());
        let bluntness = (width / self.length).min(1.0);
        let form = pressure * drag.quadratic * volume / self.length * bluntness * bluntness;
        let ratio = speed * speed / (gravity * self.length * HUMP * HUMP);
        let (steep, at_surface) = (ratio * ratio * ratio, (2.0 * area / (self.length * width)).min(1.0));
        let waves = WAVE_RESISTANCE * displaced * gravity * at_surface * steep / (steep + 1.0);
        // Linear drag beyond a plain hull's is the game's own choice, and holds at any speed.
        let (chosen, slowness) = ((drag.linear - WaterDrag::HULL.linear).max(0.0), speed / CREEP_SPEED);
        skin + form
            + waves
            + displaced * speed * (chosen + (drag.linear - chosen) / (1.0 + slowness * slowness))
    }

    /// The dynamic part of Savitsky's lift, in newtons. The rest of it is the buoyancy that the pieces have given.
    fn planing_lift(&self, body: &Body, loads: &Loads, speed: f32, weight: f32, gravity: f32) -> f32 {
        let froude = speed / (gravity * self.length).sqrt();
        let share = ((froude - PLANING[0]) / (PLANING[1] - PLANING[0])).clamp(0.0, 1.0);
        let lift = 0.5
            * body.water.density
            * speed
            * speed
            * PLANING_LIFT
            * self.beam
            * loads.waterplane_area().sqrt();
        let wet = (body.water.density * loads.volume * gravity / (LEAST_WET * weight)).min(1.0);
        let upright = self.starboard.cross(self.ahead).y.max(0.0);
        share * wet * upright * lift.min(MOST_LIFT * weight)
    }

    /// Where the lift acts. It follows the wet part aft as the bow rises, and moves to the outside of a turn until the hull has banked.
    fn lift_arm(&self, body: &Body, loads: &Loads, speed: f32, gravity: f32) -> Vec3 {
        let plane = loads.waterplane.z_axis;
        let wet_middle = Vec3::new(plane.x, 0.0, plane.y).dot(self.ahead) / plane.z.max(1.0e-9);
        let bank = (-BANK[0] * body.motion.angular_velocity.y * speed / gravity).clamp(-BANK[1], BANK[1]);
        let lacking = (2.0 * (bank + self.starboard.y) / BANK[1]).clamp(-1.0, 1.0);
        self.ahead * (LIFT_LEAD * self.length + 0.3 * wet_middle)
            - self.starboard * (0.15 * self.beam * lacking)
    }
}
