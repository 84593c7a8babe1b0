//! The force of the wind on the bodies that have a [`Windage`] or a [`Sail`].
//!
//! Both use the apparent wind at one point of the body, and a force that grows with the square of its speed.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::{LEE_FOR_BODIES, Winds};
use crate::base::{Result, check_range, check_vector};
use crate::geometry::{Airspace, BOW, BodyMotion, MassProperties, Passes, bow, check_bow};

/// The density of air at sea level, in kg/m³.
const AIR_DENSITY: f32 = 1.225;
/// A sail's lift coefficient peaks at this angle of attack, in radians, and has fallen to a flat plate's at
/// twice that.
const PEAK_LIFT_ANGLE: f32 = 0.4;
/// A sail's lift coefficient at its peak.
const PEAK_LIFT: f32 = 1.45;
/// The boom comes no nearer to the centre line than this, in radians.
const MIN_BOOM_ANGLE: f32 = 0.17;
/// Nor does a square sail's yard come nearer than this. That sail has the share of the lift that the second number gives.
const MIN_YARD_ANGLE: f32 = 0.7;
const SQUARE_LIFT: f32 = 0.8;
/// A force that would accelerate a body by less than this, in m/s², is dropped, so that the body can sleep.
const LEAST_ACCELERATION: f32 = 0.01;

/// Lets the wind push a body, and still air slow it. The force is ½ × 1.225 kg/m³ × `drag` × `area` × the square of the
/// apparent wind.
#[doc(alias("air resistance", "aerodynamic drag"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Windage {
    /// The area that the body shows the wind, in m².
    pub area: f32,
    /// The body's drag coefficient: about 1 for a box and 0.5 for a ball.
    pub drag: f32,
    /// Where the force acts, in the body's frame, in metres. With `None` it acts at the centre of mass, and turns nothing.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub center: Option<Vec3>,
}

impl Windage {
    /// A box that shows the wind this many m².
    pub const fn new(area: f32) -> Self {
        Self { area, drag: 1.0, center: None }
    }
}

/// A sail on a body. Its boom swings to leeward by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Sail {
    /// The sail's area, in m². At 0 the sail is furled.
    pub area: f32,
    /// Where the sail's force acts, in the body's frame, in metres. A higher point heels the boat more.
    pub center: Vec3,
    /// How far the sheet lets the boom swing out, in radians, up to a right angle. With `None` the sail trims
    /// itself for the most drive.
    pub sheet: Option<f32>,
    /// Whether it is a square sail, which hangs from a yard. It pulls harder before the wind, points less high, and is taken aback by a
    /// wind from ahead.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub is_square: bool,
    /// The direction of the bow, in the body's frame. The default is -Z. The mast stands along Y.
    #[serde(default = "bow")]
    #[cfg_attr(feature = "reflect", reflect(default = "bow"))]
    pub bow: Vec3,
}

impl Sail {
    /// A fore-and-aft sail that trims itself.
    pub const fn new(area: f32, center: Vec3) -> Self {
        Self { area, center, sheet: None, is_square: false, bow: BOW }
    }

    /// A square sail that trims itself.
    pub const fn square(area: f32, center: Vec3) -> Self {
        Self { is_square: true, ..Self::new(area, center) }
    }

    /// Sets [`bow`](Self::bow).
    #[must_use]
    pub const fn with_bow(self, bow: Vec3) -> Self {
        Self { bow, ..self }
    }

    /// The axes of a frame whose -Z is the bow, in the body's frame.
    fn axes(&self) -> Mat3 {
        let astern = -self.bow.with_y(0.0).normalize_or(BOW);
        Mat3::from_cols(Vec3::Y.cross(astern), Vec3::Y, astern)
    }

    /// Gives the sail's force and its boom's angle in an apparent wind. The wind and the force are along its
    /// [`axes`](Self::axes).
    fn force(&self, apparent: Vec3) -> (Vec3, f32) {
        // Only the wind across the mast counts, so a heeled boat spills some of it.
        let flow = apparent.with_y(0.0);
        // The boom swings to leeward until the sheet stops it, but never past the wind.
        let (off_bow, leeward) = (libm::atan2f(flow.x.abs(), flow.z), if flow.x < 0.0 { -1.0 } else { 1.0 });
        let boom =
            self.sheet.unwrap_or((off_bow - PEAK_LIFT_ANGLE).max(MIN_BOOM_ANGLE)).min(FRAC_PI_2).min(off_bow);
        // A yard is held where it is braced, so the wind can get in front of its sail.
        let boom = if self.is_square {
            boom.max(MIN_YARD_ANGLE).max(self.sheet.unwrap_or(0.0).min(FRAC_PI_2))
        } else {
            boom
        };
        let (attack, side) = ((off_bow - boom).abs(), (off_bow - boom).signum());
        let (peak, plate) = if self.is_square { (SQUARE_LIFT * PEAK_LIFT, 1.45) } else { (PEAK_LIFT, 1.25) };

        let (sin, cos) = libm::sincosf(attack);
        // Lift rises to its peak while the flow is attached, and then blends into a flat plate's as the sail
        // stalls.
        let attached = peak * libm::sinf(FRAC_PI_2 * (attack / PEAK_LIFT_ANGLE).min(1.0));
        let stalled = (attack / PEAK_LIFT_ANGLE - 1.0).clamp(0.0, 1.0);
        let lift = attached + (2.0 * sin * cos - attached) * stalled;
        // Drag is the sum of friction, the drag that lift induces, and the stalled plate's.
        let drag = 0.06 + 0.07 * lift * lift + plate * sin * sin * stalled;
        let across = Vec3::new(flow.z, 0.0, -flow.x) * (leeward * side);
        ((across * lift + flow * drag) * (0.5 * AIR_DENSITY * self.area * flow.length()), boom * leeward)
    }
}

/// What the wind does to one body in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct WindLoad {
    /// The force at the centre of mass, in newtons.
    pub force: Vec3,
    /// The torque about world axes, in N m.
    pub torque: Vec3,
    /// The wind that the body feels, at its sail if it has one, in m/s.
    pub apparent: Vec3,
    /// How far the boom has swung to starboard, in radians. It is the turn about Y of a boom that points
    /// astern, or of a yard that lies fore and aft.
    pub boom: f32,
}

impl Winds {
    /// The wind's push on a body, for the physics engine to apply through this tick. It is zero for a sensor.
    pub fn load(
        &self,
        body: &BodyMotion,
        windage: Option<&Windage>,
        sail: Option<&Sail>,
    ) -> Result<WindLoad> {
        body.check()?;
        let (basis, mut load) = (body.pose.basis(), WindLoad::default());
        let Some(mass) = &body.mass else { return Ok(load) };
        let center = body.pose.position + basis * mass.center;
        let apparent = |arm: Vec3| {
            let point = self.lent().map_or(center + arm, |air| over_own_deck(center + arm, mass, &air));
            self.velocity_past(point, self.lent(), &LEE_FOR_BODIES, Vec3::ZERO)
                - body.linear_velocity
                - body.angular_velocity.cross(arm)
        };
        // Each force is softened by how far the body gives in one step, so that no step can blow a light body
        // faster than the wind.
        let mut apply = |force: Vec3, arm: Vec3, apparent: Vec3| {
            let lever = arm.cross(force.normalize_or_zero());
            let response = self.step_seconds
                * body.time_scale
                * (1.0 / mass.mass + lever.dot(mass.inverse_inertia * lever).abs());
            let force = force / (1.0 + response * force.length() / (apparent.length() + 1.0e-6));
            if force.is_finite() && force.length() > LEAST_ACCELERATION * mass.mass {
                (load.force, load.torque) = (load.force + force, load.torque + arm.cross(force));
            }
        };
        let (mut felt, mut boom) = (None, 0.0);
        if let Some(&Windage { area, drag, center }) = windage {
            check_range("area", area, 0.0..=1.0e6).and(check_range("drag", drag, 0.0..=1.0e3))?;
            check_vector("center", center.unwrap_or_default(), 1.0e4)?;
            let arm = center.map_or(Vec3::ZERO, |center| basis * (center - mass.center));
            let wind = *felt.insert(apparent(arm));
            apply(wind * (0.5 * AIR_DENSITY * drag * area * wind.length()), arm, wind);
        }
        if let Some(sail) = sail {
            check_range("area", sail.area, 0.0..=1.0e6).and(check_vector("center", sail.center, 1.0e4))?;
            check_range("sheet", sail.sheet.unwrap_or(0.0), 0.0..=PI).and(check_bow(sail.bow))?;
            let arm = basis * (sail.center - mass.center);
            let (wind, axes) = (*felt.insert(apparent(arm)), basis * sail.axes());
            let (force, swung) = sail.force(axes.mul_transpose_vec3(wind));
            apply(axes * force, arm, wind);
            boom = swung;
        }
        Ok(WindLoad { apparent: felt.unwrap_or_else(|| apparent(Vec3::ZERO)), boom, ..load })
    }
}

/// Lifts a point of a hollow body out of that body, since a ship's own deck takes none of her wind. A moving roof is the body's own if
/// it is within one and a half times the body's largest radius of gyration.
fn over_own_deck(point: Vec3, mass: &MassProperties, air: &Airspace) -> Vec3 {
    let free = mass.inverse_inertia.diagonal().to_array().into_iter().filter(|&it| it > 0.0);
    let reach = free.map(|it| 1.5 / (mass.mass * it).sqrt()).fold(0.0, f32::max).min(1.0e3);
    let (top, bodies) = (point + Vec3::Y * reach, Airspace::FILTER.passing(Passes::Scenery));
    let deck = air.solids.entry(point, top, &bodies).and_then(|_| air.solids.entry(top, point, &bodies));
    deck.map_or(point, |deck| deck.point + Vec3::Y * 0.05)
}
