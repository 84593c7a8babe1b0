//! Water and rain put out fire, with steam, and water carries the fuel that floats.

use glam::Vec3;

use super::aboard::Decks;
use super::lending::{airspace_of, wind_of};
use super::systems::Environment;
use crate::fire::{Surroundings, WaterAt};
use crate::geometry::Bounds;
use crate::smoke::{PuffKind, PuffSpawn, Smoke};

/// A doused thing gives off this many puffs of steam. A doused part of one, or a cell of ground, gives off one.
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
    pub(super) fn step_fires(&mut self, is_replica: bool) {
        self.note_water_changes();
        let (wind, is_under, couplings) =
            (wind_of!(self), |point| self.waters.covers(point), &self.couplings);
        let douses = couplings.water_douses && !self.waters.is_empty() && !is_replica;
        let water_at = |point: Vec3| {
            let ((_, level, current), sample) =
                (self.waters.mean_flow_at(point)?, self.waters.sample(point).ok()??);
            Some(WaterAt {
                level,
                height: sample.height,
                current,
                bed: sample.bed_depth.map(|depth| sample.height - depth),
            })
        };
        let world = Surroundings {
            water: &|point| {
                (couplings.water_carries_fuel && !self.waters.is_empty()).then(|| water_at(point)).flatten()
            },
            rain: self.weather.fall().filter(|_| couplings.rain_douses),
            bearers_are_spared: couplings.bearers_are_spared,
            air: airspace_of!(self),
            clock: &self.clock,
            wind: &wind,
            apparent_wind: &|point| {
                let air = couplings.solids_stop_wind.then_some(airspace_of!(self));
                self.winds.velocity_over(point, air, Decks(&self.buoyancy, &self.solids).velocity(point))
            },
            underwater: douses.then_some(&is_under),
            shielding_water: (couplings.water_shields && !self.waters.is_empty()).then_some(&is_under),
            may_flood: &|area| douses && self.waters.may_cover(area),
            stays_under: &|point| self.waters.keeps_covered(point),
            hot_bays: &|least, visit| {
                if couplings.heat_gathers {
                    self.smokes.visit_hot_bays(least, visit);
                }
            },
            fire_creeps: couplings.fire_creeps,
            walls_shield: couplings.walls_shield,
            floors_cover_fuel: couplings.floors_cover_fuel,
            is_replica,
        };
        if is_replica {
            return self.fires.step_replica(&world);
        }
        self.fires.step(&world);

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
            for n in 0..if plume.is_piece() { 1 } else { PUFFS } {
                let seed = (self.clock.tick() as u32)
                    .wrapping_mul(PUFFS)
                    .wrapping_add(plume.cell.or(plume.part).unwrap_or(n));
                let way = [surface, surface + Vec3::Y * 0.5 * radius];
                self.smokes.spawn_puff(
                    &steam,
                    PuffSpawn { gathers: false, ..PuffSpawn::new((plume.id, seed), PuffKind::Steam, way) },
                    &self.solids,
                    wind,
                );
            }
        }
    }
}
