//! Whatever burns makes smoke, and indoors its hot gas gathers under the ceiling.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::aboard::Decks;
use super::lending::{airspace_of, wind_of};
use super::systems::Environment;
use crate::fire::FirePlume;
use crate::math::random;
use crate::smoke::{Indoors, PuffKind, PuffSpawn, Smoke, Wet};

/// Burning ground makes this many puffs in a second for each m².
const GROUND_RATE: f32 = 0.3;
/// A puddle of fuel makes this many.
const PUDDLE_RATE: f32 = 0.4;
/// A puff from a large thing starts with at most this radius, in metres, for each metre of its flames' height. That thing makes
/// about one puff a second for each metre of its fire.
const LARGEST_PUFF: f32 = 0.6;
/// A `Fire` that makes no more smoke than this, in m² a second, burns clean: nothing of it gathers. A torch is one.
const CLEAN_SMOKE: f32 = 0.1;

/// The radius of a flame's new puffs, and how many it makes in a second.
fn radius_and_rate(plume: &FirePlume) -> (f32, f32) {
    let (half, height) = (plume.half_size(), plume.flame.height);
    // The radius stays within what a `Smoke` may have, or a save would not load.
    let radius = (0.3 * half.xz().length() + 0.3 * height).clamp(0.01, 25.0);
    match (plume.cell, plume.part) {
        (Some(_), _) => (radius.max(0.6), GROUND_RATE * 4.0 * half.x * half.z),
        _ if plume.id.is_puddle() => (radius.max(0.5), PUDDLE_RATE),
        (_, Some(_)) => {
            (radius.min(LARGEST_PUFF * height.max(1.0)), libm::ceilf(half.length()).clamp(2.0, 6.0))
        }
        _ => (radius, (2.0 / radius).clamp(1.5, 5.0)),
    }
}

impl Environment {
    pub(super) fn step_smoke(&mut self, is_replica: bool) {
        if !is_replica {
            self.emit_fire_smoke();
        }
        let wind = if self.couplings.solids_stop_wind { self.winds.wind().velocity.xz() } else { Vec2::ZERO };
        let indoors = Indoors {
            air: airspace_of!(self),
            zone: &self.zone,
            wind,
            gathers: self.couplings.smoke_gathers,
        };
        let (is_stopped, rain) = (
            self.couplings.water_stops_smoke && !self.waters.is_empty(),
            self.weather.drops().filter(|_| self.couplings.rain_washes),
        );
        let surface_above =
            |point| is_stopped.then(|| self.waters.surface_above(point)).flatten().map(|(_, height)| height);
        let wet = (is_stopped || rain.is_some()).then_some(Wet { surface_above: &surface_above, rain });
        let decks = Decks(&self.buoyancy, &self.solids);
        let air = (wind_of!(self), |point| decks.velocity(point));
        if is_replica {
            self.smokes.step_replica((&self.solids, wet.as_ref()), &self.clock, air);
        } else {
            self.smokes.step(&indoors, wet.as_ref(), &self.clock, air);
        }
    }

    fn emit_fire_smoke(&mut self) {
        let (step, wind, air) = (f64::from(self.clock.step_seconds()), wind_of!(self), airspace_of!(self));
        let has_rooms =
            (self.couplings.smoke_gathers || self.couplings.heat_gathers) && self.solids.solid_count() > 0;
        for plume in self.fires.thing_plumes().chain(self.fires.ground_plumes()) {
            let ((radius, rate), cell) = (radius_and_rate(&plume), plume.cell.unwrap_or_default());
            // A flame makes a puff in each tick in which this count goes up. The random part keeps flames out of step.
            let count =
                |seconds: f64| (seconds * f64::from(rate) + f64::from(random((plume.id, cell)))) as u32;
            if count(plume.seconds + step) == count(plume.seconds) {
                continue;
            }
            let seed = cell.wrapping_mul(61).wrapping_add(count(plume.seconds));
            let Some([base, mut start, mut end]) = self.fires.smoke_way(&plume, seed, &self.solids) else {
                continue;
            };
            let gathers = has_rooms && !(plume.is_source() && plume.flame.smoke <= CLEAN_SMOKE);
            if let Some(top) = (gathers && plume.is_source()).then(|| air.flue_over(start)).flatten() {
                (start, end) = (top, top + Vec3::Y * 0.2);
            } else if gathers && air.is_in_room(start) {
                self.smokes.add_plume(&air, [base, start], plume.power(), 1.0 / rate);
            }
            let smoke = Smoke {
                amount: (plume.flame.smoke * (0.3 + 0.7 * plume.intensity) / rate).min(1.0e5),
                life: (9.0 * radius.sqrt()).clamp(2.0, 10.0),
                radius: [radius, 4.0 * radius],
                rise: 1.6 * plume.flame.height.sqrt(),
                drift: 0.6,
                ..Smoke::chimney()
            };
            if smoke.amount > 0.0 {
                let deck = Decks(&self.buoyancy, &self.solids).velocity(base);
                let spawn = PuffSpawn {
                    gathers,
                    deck,
                    ..PuffSpawn::new((plume.id, seed), PuffKind::Soot, [start, end])
                };
                self.smokes.spawn_puff(&smoke, spawn, &self.solids, wind);
            }
        }
    }
}
