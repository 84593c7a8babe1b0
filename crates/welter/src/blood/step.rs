//! One tick of blood.
//!
//! Wounds shed droplets. Poured, flying and running blood then moves, and lists where it lands. Those
//! landings become marks in the order of their times within the tick, so that the pools do not depend on the
//! tick rate.

use glam::Vec3;

use super::capacity::{push_or_refuse, room_for};
use super::droplet::LONGEST_FLIGHT;
use super::marks::Landing;
use super::plume::DissolvingBlood;
use super::rivulet::{Rivulet, RivuletEnd};
use super::{Blood, Stain, WaterSampler};
use crate::base::Clock;
use crate::geometry::Solids;
use crate::math::Checksum;

/// Pools take this many spread steps in a second, whatever the tick rate.
const SPREAD_RATE: f64 = 60.0;
/// Marks that have faded are cleared away once in this many seconds.
const SWEEP_SECONDS: f64 = 4.0;
/// Poured blood finds a surface up to this many metres under its point.
const POUR_DEPTH: f32 = 100.0;

impl Blood {
    /// Runs the tick that ends at the clock `next`.
    pub(crate) fn step(&mut self, solids: &Solids, next: &Clock, waters: Option<&impl WaterSampler>) {
        let (now, end) = (std::mem::replace(&mut self.now, next.seconds()), next.seconds());
        self.stains.clear();
        self.marks.follow(solids);
        self.drift_plumes(next.step_seconds(), solids, waters);
        if !self.wounds.active_rows().is_empty() || self.is_moving() {
            self.preallocate();
            self.bleed_wounds(now, 1.0 / f64::from(next.rate()));
            let dissolving = waters.filter(|waters| waters.dissolves_blood());
            self.drop_pours(solids, now, dissolving);
            self.fly_droplets(solids, [now, end], dissolving);
            self.run_rivulets(solids, end);
            self.land(solids, dissolving);
        }
        if let Some(waters) = waters.filter(|waters| waters.washes_marks()) {
            self.wash_marks(next.tick(), waters);
        }
        // `due` counts how many whole periods of a rate ended in this tick.
        let due = |rate: f64| (end * rate + 1.0e-4) as u64 - (now * rate + 1.0e-4) as u64;
        self.marks.spread(due(SPREAD_RATE), &self.settings);
        if due(1.0 / SWEEP_SECONDS) > 0 {
            self.marks.retain(|_, mark| mark.state(end, &self.settings)[1] > 0.0);
        }
    }

    /// Adds the droplets that the active wounds shed in the `step` seconds from the game time `now`.
    fn bleed_wounds(&mut self, now: f64, step: f64) {
        for place in 0..self.wounds.active_rows().len() {
            let (id, state) = self.wounds.active_mut(place);
            state.bleed(id, (now, step), &self.settings, |droplet| {
                push_or_refuse(
                    &mut self.droplets,
                    droplet,
                    room_for(self.max_droplets, droplet.is_spray),
                    &mut self.refused,
                );
            });
        }
    }

    /// Lands the blood that was poured since the last step on the first surface under it. With none, it may
    /// fall into water.
    fn drop_pours(&mut self, solids: &Solids, now: f64, waters: Option<&impl WaterSampler>) {
        let surfaces = self.surfaces(solids);
        for (point, [radius, age]) in self.pours.drain(..) {
            self.hits += 1;
            let (seed, shed) = (Checksum::of(self.hits).to_bits() as u32, now - f64::from(age));
            if let Some(surface) = surfaces.first(point + Vec3::Y * 0.01, point - Vec3::Y * POUR_DEPTH, None)
            {
                let stain = Stain::on(surface, radius, seed);
                queue(
                    &mut self.landings,
                    Landing { stain, times: [shed; 2], is_spray: false, may_run: true },
                );
            } else if let Some(waters) = waters {
                DissolvingBlood { point, wetted: radius * radius, shed, seed }
                    .dissolve(&mut self.plumes, waters);
            }
        }
    }

    /// Flies the droplets from the game time `now` to `end`. Each lands, falls into water, is lost, or flies
    /// on.
    fn fly_droplets(&mut self, solids: &Solids, [now, end]: [f64; 2], waters: Option<&impl WaterSampler>) {
        let surfaces = self.surfaces(solids);
        self.droplets.retain_mut(|droplet| {
            if let Some((time, stain)) = droplet.fly([now, end], surfaces, &self.settings) {
                let times = [time, droplet.shed(stain.position)];
                queue(
                    &mut self.landings,
                    Landing { stain, times, is_spray: droplet.is_spray, may_run: true },
                );
                return false;
            }
            if let Some(waters) =
                waters.filter(|waters| droplet.launched <= end && waters.covers(droplet.position))
            {
                let (point, radius) = (droplet.position, self.settings.stain_radius(droplet.diameter));
                let (shed, seed) = (droplet.shed(point), droplet.seed);
                DissolvingBlood { point, wetted: radius * radius, shed, seed }
                    .dissolve(&mut self.plumes, waters);
                return false;
            }
            end - droplet.launched < LONGEST_FLIGHT
        });
    }

    /// Runs the rivulets until the game time `end`. One that stops lands where it is, or falls on as a
    /// droplet.
    fn run_rivulets(&mut self, solids: &Solids, end: f64) {
        let surfaces = self.surfaces(solids);
        self.rivulets.retain_mut(|rivulet| {
            match rivulet.run(end, &mut self.marks, surfaces, &self.settings) {
                None => return true,
                Some(RivuletEnd::Rests(landing)) => queue(&mut self.landings, landing),
                Some(RivuletEnd::Falls(droplet)) => {
                    push_or_refuse(&mut self.droplets, droplet, self.max_droplets, &mut self.refused);
                }
                Some(RivuletEnd::Lost) => {}
            }
            false
        });
    }

    /// Turns this tick's landings into marks and rivulets, or into plumes where they are under water.
    fn land(&mut self, solids: &Solids, waters: Option<&impl WaterSampler>) {
        let surfaces = self.surfaces(solids);
        self.landings.sort_unstable_by(|a, b| a.1.times[0].total_cmp(&b.1.times[0]).then(a.0.cmp(&b.0)));
        for (_, landing) in self.landings.drain(..) {
            let Stain { position: point, radius, seed, solid, .. } = landing.stain;
            // The ground plane does not count where there is water, even if the water's surface lies below
            // it.
            if let Some(waters) = waters
                && if solid.is_some() { waters.covers(point) } else { waters.mean_flow_at(point).is_some() }
            {
                DissolvingBlood { point, wetted: radius * radius, shed: landing.times[1], seed }
                    .dissolve(&mut self.plumes, waters);
                continue;
            }
            self.stains.push(landing.stain);
            self.marks.absorb(landing, solids, &self.settings);
            if let Some(rivulet) = Rivulet::from(&landing, surfaces, &self.settings) {
                push_or_refuse(&mut self.rivulets, rivulet, self.max_droplets / 4, &mut self.refused);
            }
        }
    }
}

/// Lists a landing with its number, which breaks ties between landings at the same time.
fn queue(landings: &mut Vec<(usize, Landing)>, landing: Landing) {
    landings.push((landings.len(), landing));
}
