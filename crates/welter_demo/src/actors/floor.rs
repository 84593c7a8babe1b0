//! What actors walk on, and what stands in their way.

use bevy::prelude::*;
use bevy_welter::prelude::*;

const ACTOR_RADIUS: f32 = 0.4;
/// The share of their speed that those who wade keep.
const WADING: f32 = 0.5;

#[derive(Resource)]
pub struct Floor {
    pub footprints: Vec<Footprint>,
    /// What is under 0 is under water.
    pub height: fn(Vec2) -> f32,
}

/// A rectangle with round corners.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// While this is switched off, feet pass.
    pub solid: Option<Entity>,
    pub center: Vec2,
    pub half: Vec2,
    pub radius: f32,
}

impl Footprint {
    pub fn between(low: Vec2, high: Vec2) -> Self {
        Self { solid: None, center: low.midpoint(high), half: 0.5 * (high - low), radius: 0.0 }
    }

    fn way_out(&self, place: Vec2) -> Vec2 {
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
        self.footprints.iter().any(|it| it.way_out(place).length() <= it.radius)
    }

    /// Moves an actor along it, sliding along whatever is in the way.
    pub fn slide(&self, transform: &mut Transform, step: Vec2, solids: &Query<&Solid>) {
        let mut place =
            transform.translation.xz() + if transform.translation.y < 0.0 { WADING * step } else { step };
        for footprint in &self.footprints {
            let away = footprint.way_out(place);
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
