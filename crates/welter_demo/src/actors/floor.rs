//! What actors walk on, and what stands in their way.

use bevy::prelude::*;
use bevy_welter::prelude::*;

const ACTOR_RADIUS: f32 = 0.4;
/// An actor that wades keeps this share of its speed.
const WADING: f32 = 0.5;

#[derive(Resource)]
pub struct Floor {
    pub footprints: Vec<Footprint>,
    /// Gives the floor's height at a place. A floor under 0 is under water.
    pub height: fn(Vec2) -> f32,
}

/// The ground that an obstacle takes up: a rectangle with round corners.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Actors pass through the footprint while this entity's `Solid` is disabled.
    pub solid: Option<Entity>,
    pub center: Vec2,
    pub half: Vec2,
    pub radius: f32,
}

impl Footprint {
    pub fn between(low: Vec2, high: Vec2) -> Self {
        Self { solid: None, center: low.midpoint(high), half: 0.5 * (high - low), radius: 0.0 }
    }

    fn offset_to(&self, place: Vec2) -> Vec2 {
        place - place.clamp(self.center - self.half, self.center + self.half)
    }
}

impl Default for Floor {
    fn default() -> Self {
        Self { footprints: Vec::new(), height: |_| 0.0 }
    }
}

impl Floor {
    pub fn is_built_on(&self, place: Vec2) -> bool {
        self.footprints.iter().any(|it| it.offset_to(place).length() <= it.radius)
    }

    /// Moves an actor over the floor, sliding along whatever is in the way.
    pub fn slide(&self, transform: &mut Transform, step: Vec2, solids: &Query<&Solid>) {
        let mut place =
            transform.translation.xz() + if transform.translation.y < 0.0 { WADING * step } else { step };
        for footprint in &self.footprints {
            let away = footprint.offset_to(place);
            let overlap = footprint.radius + ACTOR_RADIUS - away.length();
            if overlap > 0.0
                && footprint.solid.is_none_or(|it| solids.get(it).is_ok_and(|solid| solid.enabled))
            {
                place += away.try_normalize().unwrap_or(Vec2::X) * overlap;
            }
        }
        transform.translation = Vec3::new(place.x, (self.height)(place), place.y);
    }
}
