//! Whatever burns makes smoke.

use glam::{Vec3, Vec3Swizzles};

use super::systems::Environment;
use crate::math::random;
use crate::smoke::{PuffKind, PuffSpawn, Smoke};

/// Burning ground makes this many puffs in a second for each m².
const GROUND_RATE: f32 = 0.3;

impl Environment {
    pub(super) fn emit_fire_smoke(&mut self) {
        let (step, wind) = (f64::from(self.clock.step_seconds()), |point| self.winds.velocity(point));
        for plume in self.fires.plumes().filter(|plume| plume.flame.smoke > 0.0) {
            let (half, height, cell) =
                (plume.half_size(), plume.flame.height, plume.cell.unwrap_or_default());
            // The radius and the amount stay within what a `Smoke` may have, or a save would not load.
            let least = if plume.cell.is_some() { 0.6 } else { 0.01 };
            let radius = (0.3 * half.xz().length() + 0.3 * height).clamp(least, 25.0);
            let rate = match plume.cell {
                Some(_) => GROUND_RATE * 4.0 * half.x * half.z,
                None => (2.0 / radius).clamp(1.5, 5.0),
            };
            // A flame makes a puff in each tick in which this count goes up. The random part keeps flames out of step.
            let count =
                |seconds: f64| (seconds * f64::from(rate) + f64::from(random((plume.id, cell)))) as u32;
            if count(plume.seconds + step) == count(plume.seconds) {
                continue;
            }
            let seed = cell.wrapping_mul(61).wrapping_add(count(plume.seconds));
            let across = Vec3::new(random((seed, 0_u32)) - 0.5, 0.6, random((seed, 1_u32)) - 0.5) * half;
            let smoke = Smoke {
                amount: (plume.flame.smoke * (0.3 + 0.7 * plume.intensity) / rate).min(1.0e5),
                life: (9.0 * radius.sqrt()).clamp(2.0, 10.0),
                radius: [radius, 4.0 * radius],
                rise: 1.6 * height.sqrt(),
                drift: 0.6,
                ..Smoke::chimney()
            };
            let way = [plume.center(), plume.center() + across + plume.rise * 0.7];
            self.smokes.spawn_puff(
                &smoke,
                PuffSpawn { source: plume.id, seed, kind: PuffKind::Soot, way },
                &self.solids,
                wind,
            );
        }
    }
}
