//! What disturbs the ripples.

use bevy::prelude::*;

/// A push on the water. It disturbs whichever water is over or under it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("impulse", "disturbance", "raindrop"))]
pub struct Splat {
    /// The ends of the line that it lies along, in metres. For a round splat they are the same.
    pub ends: [Vec3; 2],
    /// The splat's radius, in metres.
    pub radius: f32,
    /// The downward speed that it gives the water at its middle, in m/s. A pebble is about 1.
    pub speed: f32,
    /// The foam that it adds, where 1 is thick.
    pub foam: f32,
}

impl Splat {
    /// A round splat with no foam.
    pub const fn new(position: Vec3, radius: f32, speed: f32) -> Self {
        Self { ends: [position; 2], radius, speed, foam: 0.0 }
    }

    /// Sets [`foam`](Self::foam).
    #[must_use]
    pub const fn with_foam(self, foam: f32) -> Self {
        Self { foam, ..self }
    }

    /// Stretches it to a second point.
    #[must_use]
    pub const fn with_end(self, end: Vec3) -> Self {
        Self { ends: [self.ends[0], end], ..self }
    }
}
