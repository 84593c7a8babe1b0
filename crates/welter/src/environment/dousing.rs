//! Water puts out fire, with steam.

use glam::Vec3;

use super::systems::Environment;
use crate::geometry::Bounds;
use crate::smoke::{PuffKind, PuffSpawn, Smoke};

/// A doused thing gives off this many puffs of steam. A doused cell of ground gives off one.
const PUFFS: u32 = 7;

impl Environment {
    /// Tells the fires where water may have come over things, or left them.
    fn note_water_changes(&mut self) {
        let (fires, douses) = (&mut self.fires, self.couplings.water_douses);
        if fires.was_doused.replace(douses) != Some(douses) {
            fires.note_drained(Bounds { low: Vec3::MIN, high: Vec3::MAX });
            self.waters.volumes().filter(|_| douses).for_each(|area| fires.note_flooded(area));
        } else if douses && fires.thing_count() > 0 {
            self.waters.changes().iter().for_each(|&plan| fires.note_drained(plan));
            self.waters.visit_flooded(&self.clock, |area| fires.note_flooded(area));
        }
    }

    /// Steps the fires, and puts steam on the surface over each that water has put out.
    pub(super) fn step_fires(&mut self) {
        self.note_water_changes();
        let (wind, is_under) = (|point| self.winds.velocity(point), |point| self.waters.covers(point));
        let douses = self.couplings.water_douses && !self.waters.is_empty();
        let stays_under = |point| self.waters.keeps_covered(point);
        self.fires.step(&self.solids, &self.clock, wind, (douses.then_some(&is_under), stays_under));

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
