//! Water puts out fire, with steam.

use glam::Vec3;

use super::systems::Environment;
use crate::smoke::{PuffKind, PuffSpawn, Smoke};

/// A doused thing gives off this many puffs of steam. A doused cell of ground gives off one.
const PUFFS: u32 = 7;

impl Environment {
    /// Steps the fires, and puts steam on the surface over each that water has put out.
    pub(super) fn step_fires(&mut self) {
        let (wind, is_under) = (|point| self.winds.velocity(point), |point| self.waters.covers(point));
        let douses = self.couplings.water_douses && !self.waters.is_empty();
        if douses && self.fires.thing_count() > 0 {
            self.waters.visit_flooded(&self.clock, |area| self.fires.note_flooded(area));
        }
        self.fires.step(&self.solids, &self.clock, wind, douses.then_some(&is_under));

        for plume in self.fires.quenched() {
            let (center, size) = (plume.center(), plume.half_size().length().max(0.4 * plume.flame.height));
            let surface =
                center.with_y(self.waters.surface_above(center).map_or(center.y, |(_, height)| height));
            let radius = (0.6 * size).clamp(0.1, 8.0);
            let steam = Smoke {
                amount: 4.0 * radius * radius * (0.4 + 0.6 * plume.intensity),
                life: 3.0,
                radius: [radius, 2.6 * radius],
                scatter: 2.0 * radius.sqrt(),
                rise: 1.3,
                drift: 0.7,
                ..Smoke::chimney()
            };
            for n in 0..if plume.cell.is_some() { 1 } else { PUFFS } {
                let seed =
                    (self.clock.tick() as u32).wrapping_mul(PUFFS).wrapping_add(plume.cell.unwrap_or(n));
                let way = [surface, surface + Vec3::Y * 0.5 * radius];
                self.smokes.spawn_puff(
                    &steam,
                    PuffSpawn { source: plume.id, seed, kind: PuffKind::Steam, way },
                    &self.solids,
                    wind,
                );
            }
        }
    }
}
