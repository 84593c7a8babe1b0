//! The water's forces on a body, and how they change with its motion, summed over its pieces.

use glam::{Mat3, Vec3};

use super::WaterDrag;
use crate::geometry::BodyMotion;
use crate::math::outer;
use crate::water::Water;
use crate::water::compartments::FloodLoad;
use crate::water::displacement::{Immersion, Piece};
use crate::water::waves::{Reading, WAVE_GRAVITY};

/// What is the same for all of a body's pieces in one step.
pub(super) struct Body<'a> {
    pub motion: &'a BodyMotion,
    pub rotation: Mat3,
    pub volume: f32,
    pub drag: WaterDrag,
    pub water: &'a Water,
    /// The unit direction of a vessel's bow. Other bodies have none.
    pub ahead: Option<Vec3>,
    /// The length of the engine's step, in seconds.
    pub step: f32,
}

/// The centre and the covariance of a piece's volume, along world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlacedPiece {
    /// The piece's centre, measured from the body's pivot.
    pub center: Vec3,
    pub covariance: Mat3,
    /// Whether the piece's centre is inside the water's edge.
    pub inside: bool,
}

/// The sums over a body's wet pieces. Arms and torques are taken from the centre of mass, along world axes.
pub(super) struct Loads {
    pub volume: f32,
    /// The wet volume times the height of its centre.
    pub volume_rise: f32,
    /// The lift and the drag at the body's present velocity.
    pub force: Vec3,
    pub torque: Vec3,
    /// The drag per unit of speed. The next two fields are its first and second moments over the body.
    pub friction: f32,
    pub friction_arm: Vec3,
    pub friction_spread: Mat3,
    /// The integral of `(x, z, 1) (x, z, 1)ᵀ` over the waterplane.
    pub waterplane: Mat3,
    /// The integral of `(x, z, 1)` times the speed at which the water climbs the body.
    pub climb: Vec3,
    /// The wet volume times the surface's spin relative to the body's.
    pub slip: Vec3,
    /// For a vessel: the drag toward its bow that it would have with no streamlining, and the wet volume times the water's acceleration.
    pub bluff_drag: f32,
    pub water_acceleration: Vec3,
}

impl Loads {
    pub const NONE: Self = Self {
        volume: 0.0,
        volume_rise: 0.0,
        force: Vec3::ZERO,
        torque: Vec3::ZERO,
        friction: 0.0,
        friction_arm: Vec3::ZERO,
        friction_spread: Mat3::ZERO,
        waterplane: Mat3::ZERO,
        climb: Vec3::ZERO,
        slip: Vec3::ZERO,
        bluff_drag: 0.0,
        water_acceleration: Vec3::ZERO,
    };

    /// The area that the water's surface cuts from the body, in m².
    #[inline(always)]
    pub fn waterplane_area(&self) -> f32 {
        self.waterplane.z_axis.z.max(0.0)
    }

    /// Adds a force that acts at `arm` from the centre of mass.
    #[inline]
    pub fn apply(&mut self, force: Vec3, arm: Vec3) {
        self.force += force;
        self.torque += arm.cross(force);
    }

    /// Adds the weight of the water that a body carries, whose centre is at `arm`. Over one step, its inertia acts as a friction would.
    pub fn add_flood(&mut self, flood: &FloodLoad, arm: Vec3, gravity: Vec3, step: f32) {
        let friction = flood.mass / step;
        self.apply(gravity * flood.mass, arm);
        self.friction += friction;
        self.friction_arm += arm * friction;
        self.friction_spread += outer(arm * friction, arm) + Mat3::IDENTITY * (friction * flood.spread / 3.0);
    }

    /// Adds the lift and drag of one wet piece.
    #[inline(always)]
    pub fn add(
        &mut self,
        body: &Body,
        piece: &Piece,
        placed: &PlacedPiece,
        wet: &Immersion,
        water: &Reading,
    ) {
        self.volume += wet.volume;
        let Some(mass) = &body.motion.mass else { return };
        let BodyMotion { linear_velocity, angular_velocity, .. } = *body.motion;
        let (arm, drag) = (wet.center, body.drag);
        let displaced = body.water.density * wet.volume;
        let gravity = (-mass.gravity.y).max(0.0);

        // The pressure that holds the water up and accelerates it does the same to whatever takes the water's
        // place.
        let lift = (water.acceleration * (gravity / WAVE_GRAVITY) - mass.gravity) * displaced;

        let velocity = linear_velocity + angular_velocity.cross(arm);
        let flow = water.current + water.velocity - velocity;
        let flow_here = body.rotation.mul_transpose_vec3(flow);
        // The sweep is the speed over the thickness along the flow. Times the wet volume, it gives speed
        // times frontal area.
        let mut sweep_squared = flow_here.dot(piece.thinness * flow_here);
        let buoyancy = displaced * body.volume / (piece.moments.volume * mass.mass);
        if buoyancy > 2.0 && drag.quadratic > 0.0 {
            // A light body's lift could outrun the drag of its present speed within one step. So the drag is
            // taken at the speed that the step will reach, up to the terminal one.
            let up_here = body.rotation.mul_transpose_vec3(Vec3::Y);
            let thinness = up_here.dot(piece.thinness * up_here).max(0.0).sqrt();
            let gained = gravity * (buoyancy - 2.0) * body.step * thinness;
            sweep_squared =
                sweep_squared.max((gained * gained).min(2.0 * gravity * thinness / drag.quadratic));
        }
        let friction = displaced * (drag.linear + 0.5 * drag.quadratic * sweep_squared.max(0.0).sqrt());

        // Spin is dragged toward the rate at which the surface itself tilts, through the piece's own inertia.
        let slip = Vec3::new(-water.slope_rate.y, 0.0, water.slope_rate.x) - angular_velocity;
        let spin_friction = displaced * (drag.angular + 0.25 * drag.quadratic * slip.length());
        let spread = placed.covariance * spin_friction;

        let mut force = lift + flow * friction;
        if let Some(ahead) = body.ahead {
            let bluff_drag = flow.dot(ahead) * friction;
            force -= ahead * (bluff_drag * drag.streamlining);
            self.bluff_drag += bluff_drag;
            self.water_acceleration += water.acceleration * wet.volume;
        }
        self.force += force;
        self.torque += arm.cross(force) + slip * spread.diagonal().element_sum() - spread * slip;
        self.volume_rise += wet.volume * arm.y;
        self.slip += slip * wet.volume;
        self.friction += friction;
        self.friction_arm += arm * friction;
        self.friction_spread += outer(arm * friction, arm) + spread;

        // The speed at which the water climbs the body is linear over the waterplane. The vector holds its
        // rates along X and Z, and its value at the pivot.
        let (slope, rate) = (water.slope, water.slope_rate);
        let crossing = slope.x * (velocity.x - water.velocity.x) + slope.y * (velocity.z - water.velocity.z);
        let at_pivot = water.velocity.y + crossing - rate.x * placed.center.x - rate.y * placed.center.z;
        self.climb += wet.waterplane * Vec3::new(slip.z, -slip.x, at_pivot - linear_velocity.y);
        self.waterplane += wet.waterplane;
    }
}
