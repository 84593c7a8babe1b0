//! What an effect asks of the particle pool.

use bevy::prelude::*;

use crate::render::kernel::HiddenFrom;

/// Earth's gravity, in m/s².
pub const GRAVITY: f32 = 9.81;
/// A particle's outward speed is the burst's times a random factor that starts here and spans this range.
pub const LEAST_OUTWARD: f32 = 0.3;
pub const OUTWARD_RANGE: f32 = 1.4;
/// A particle's size is the burst's times a random factor from this to this plus 1.
pub const LEAST_SIZE: f32 = 0.5;
/// Most of a particle is stored in half floats, which hold a little more than this.
const MAX_HALF_FLOAT: f32 = 6.0e4;

/// A generated animation that plays once over a particle's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("sprite sheet", "texture atlas"))]
pub enum Flipbook {
    /// A soft dot.
    Drop,
    /// A sheet of water that tears into drops.
    Spray,
    /// A cloud that billows and thins.
    Puff,
}

/// Some particles that start together. Set its fields after [`new`](Self::new).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("emitter", "particle effect"))]
pub struct Burst {
    /// Where the particles start, in metres.
    pub position: Vec3,
    /// How many particles start.
    pub count: u32,
    /// The radius of the level ring that the particles start on, in metres.
    pub radius: f32,
    /// The particles' speed away from the middle of the ring, in m/s.
    pub outward: f32,
    /// The particles' mean velocity, in m/s, which is added to their outward speed.
    pub velocity: Vec3,
    /// The most that a particle's velocity differs from the mean on each axis, in m/s.
    pub spread: Vec3,
    /// The longest that a particle lives, in seconds. The shortest life is 60% of this.
    pub seconds: f32,
    /// A particle's width at birth and at death, in metres.
    pub size: [f32; 2],
    /// The share of Earth's gravity that the particles feel. A negative share lifts them.
    pub gravity: f32,
    /// The rate, per second, at which the particles take up the speed of the air.
    pub drag: f32,
    /// The share of the wind that the particles feel, of what the solids let reach their start.
    pub wind: f32,
    /// The speed of the eddies that toss each particle, in m/s.
    pub swirl: f32,
    /// A particle dies when it falls below this height, which is a world Y in metres.
    pub floor: f32,
    /// Each particle is drawn stretched over this many seconds of its motion.
    pub streak: f32,
    /// The particles' colour and opacity.
    pub color: LinearRgba,
    /// How much the particles glow. At 0 they are lit and cover what is behind them. At 1 they shine in their own colour,
    /// which is added to what is behind them.
    pub glow: f32,
    /// The animation that each particle plays.
    pub flipbook: Flipbook,
    /// Whether a camera with a [`FogOfWar`](crate::render::FogOfWar) shows the particles even if its team does not perceive where they
    /// start. Set it for weather and markers, which give nobody away.
    pub is_always_shown: bool,
    /// The cameras that must not show them. With `None`, that follows from where they start.
    pub(crate) hidden: Option<HiddenFrom>,
    /// Whether the particles start outside every mesh, so that one which rises out of a mesh has come through a deck. A game's
    /// own may start inside the thing that emits them.
    pub(crate) starts_in_the_open: bool,
    /// Whether the solids around it are looked for, to stop its particles.
    pub(crate) meets_walls: bool,
}

impl Burst {
    /// White drops of 5 cm that fall from rest for a second.
    pub const fn new(position: Vec3, count: u32) -> Self {
        Self {
            position,
            count,
            radius: 0.0,
            outward: 0.0,
            velocity: Vec3::ZERO,
            spread: Vec3::ZERO,
            seconds: 1.0,
            size: [0.05; 2],
            gravity: 1.0,
            drag: 0.3,
            wind: 1.0,
            swirl: 0.0,
            floor: -1.0e30,
            streak: 0.0,
            color: LinearRgba::WHITE,
            glow: 0.0,
            flipbook: Flipbook::Drop,
            is_always_shown: false,
            hidden: None,
            starts_in_the_open: false,
            meets_walls: true,
        }
    }

    /// Sets [`radius`](Self::radius) and [`outward`](Self::outward).
    #[must_use]
    pub const fn with_ring(self, radius: f32, outward: f32) -> Self {
        Self { radius, outward, ..self }
    }

    /// Sets [`velocity`](Self::velocity) and [`spread`](Self::spread).
    #[must_use]
    pub const fn with_velocity(self, velocity: Vec3, spread: Vec3) -> Self {
        Self { velocity, spread, ..self }
    }

    /// Sets [`floor`](Self::floor).
    #[must_use]
    pub const fn with_floor(self, floor: f32) -> Self {
        Self { floor, ..self }
    }

    /// The centre and the radius of a sphere that the particles stay in, unless a gust is over twice the wind here, or
    /// an eddy carries one straight on.
    pub(super) fn bounding_sphere(&self, winds: &welter::Winds) -> (Vec3, f32) {
        let air = 2.0 * self.wind.abs() * winds.in_the_open(self.position).unwrap_or_default().length()
            + 0.7 * self.swirl.abs();
        let thrown = self.velocity.length()
            + self.spread.length()
            + (LEAST_OUTWARD + OUTWARD_RANGE) * self.outward.abs();
        // Drag stops a throw, and holds a fall to its terminal speed.
        let (seconds, stopping) = (self.seconds, self.drag.recip());
        let fall = GRAVITY * self.gravity.abs() * (0.5 * seconds).min(stopping);
        let flight = thrown * seconds.min(stopping) + (air + fall) * seconds;
        let size = (LEAST_SIZE + 1.0) * self.size[0].max(self.size[1])
            + (thrown + air + 2.0 * fall) * self.streak.abs();
        (self.position, self.radius.abs() + size + flight)
    }

    pub(super) fn is_valid(&self) -> bool {
        let scalars = [
            self.seconds,
            self.gravity,
            self.drag,
            self.radius,
            self.outward,
            self.streak,
            self.glow,
            self.wind,
            self.swirl,
        ];
        let halves: [&[f32]; 5] = [
            &scalars,
            &self.size,
            &self.velocity.to_array(),
            &self.spread.to_array(),
            &self.color.to_f32_array(),
        ];
        self.position.is_finite()
            && self.floor.is_finite()
            && halves.into_iter().flatten().all(|value| value.abs() < MAX_HALF_FLOAT)
            && self.seconds > 0.0
            && self.size[0].min(self.size[1]).min(self.drag) >= 0.0
    }

    /// Whether the particles are glowing dots, which need no light and no texture.
    pub(super) fn is_sparks(&self) -> bool {
        self.glow >= 1.0 && self.flipbook == Flipbook::Drop
    }
}
