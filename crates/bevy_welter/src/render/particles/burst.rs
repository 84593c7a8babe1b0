//! What an effect asks of the particle pool.

use bevy::prelude::*;

use crate::render::gpu::four;

/// A generated animation that plays once over a particle's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
pub struct Burst {
    /// Where they start, in metres.
    pub position: Vec3,
    /// How many.
    pub count: u32,
    /// The radius of the level ring that they start on, in metres.
    pub radius: f32,
    /// Their speed away from its middle, in m/s.
    pub outward: f32,
    /// Their mean velocity besides, in m/s.
    pub velocity: Vec3,
    /// The most that one's velocity differs on each axis, in m/s.
    pub spread: Vec3,
    /// The longest that one lives, in seconds. The shortest is 60% of it.
    pub seconds: f32,
    /// Their width at birth and at death, in metres.
    pub size: [f32; 2],
    /// The share of Earth's gravity that they feel. A negative one lifts them.
    pub gravity: f32,
    /// The rate, per second, at which they take up the speed of the air.
    pub drag: f32,
    /// The share of the wind that they feel.
    pub wind: f32,
    /// The speed of the eddies that toss each one, in m/s.
    pub swirl: f32,
    /// They die under this world Y, in metres.
    pub floor: f32,
    /// They are stretched over this many seconds of their motion.
    pub streak: f32,
    /// Their colour and opacity.
    pub color: LinearRgba,
    /// From 0, lit and covering what is behind, to 1, shining in their own colour and adding to it.
    pub glow: f32,
    /// Their picture.
    pub flipbook: Flipbook,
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

    /// The WGSL struct `Burst`, for one that ends at this number among a frame's new particles.
    pub(super) fn packed(&self, end: u32) -> [[f32; 4]; 7] {
        [
            four(self.position, self.floor),
            four(self.velocity, self.seconds),
            four(self.spread, end as f32),
            self.color.to_f32_array(),
            [self.size[0], self.size[1], self.gravity, self.drag],
            [self.radius, self.outward, self.streak, self.glow],
            [self.wind, self.swirl, self.flipbook as u32 as f32, 0.0],
        ]
    }

    /// The middle and the radius of a ball that its particles stay in, unless a gust is over twice the wind here, or an
    /// eddy carries one straight on.
    pub(super) fn range(&self, winds: &welter::Winds) -> (Vec3, f32) {
        let air = 2.0 * self.wind.abs() * winds.at(self.position).unwrap_or_default().length()
            + 0.7 * self.swirl.abs();
        let thrown = self.velocity.length() + self.spread.length() + 1.7 * self.outward.abs();
        // Drag stops a throw, and holds a fall to its terminal speed.
        let (seconds, stopping) = (self.seconds, self.drag.recip());
        let fall = 9.81 * self.gravity.abs() * (0.5 * seconds).min(stopping);
        let flight = thrown * seconds.min(stopping) + (air + fall) * seconds;
        let size = 1.5 * self.size[0].max(self.size[1]) + (thrown + air + 2.0 * fall) * self.streak.abs();
        (self.position, self.radius.abs() + size + flight)
    }

    /// All but its place must fit the half floats that a particle is stored in.
    pub(super) fn is_sound(&self) -> bool {
        let [place, rest @ ..] = self.packed(0);
        place.iter().all(|value| value.is_finite())
            && rest.as_flattened().iter().all(|value| value.abs() < 6.0e4)
            && self.seconds > 0.0
            && self.size[0].min(self.size[1]).min(self.drag) >= 0.0
    }
}
