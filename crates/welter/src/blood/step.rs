//! One tick of blood.
//!
//! Wounds shed droplets. Poured, flying and running blood then moves, and lists where it lands. Those
//! landings become marks in the order of their times within the tick, so that the pools do not depend on the
//! tick rate.

use glam::Vec3;

use super::droplet::LONGEST_FLIGHT;
use super::marks::{Landing, all_but};
use super::nearby_parts::NearbyParts;
use super::plume::DissolvingBlood;
use super::rivulet::{Rivulet, RivuletEnd};
use super::throw::Throw;
use super::{Blood, Droplet, Stain, WaterSampler};
use crate::base::Clock;
use crate::geometry::{Bounds, Rainfall, Solids};
use crate::math::Checksum;

/// Pools take this many spread steps in a second, whatever the tick rate.
const SPREAD_RATE: f64 = 60.0;
/// Marks that have faded are cleared away once in this many seconds.
const SWEEP_SECONDS: f64 = 4.0;
/// Fewer droplets than this are not worth one search together.
const LEAST_SPRAY: usize = 4;
/// Poured blood finds a surface up to this many metres under its point.
const POUR_DEPTH: f32 = 100.0;

impl Blood {
    /// Runs the tick that ends at the clock `next`. `deck` gives the velocity of the vessel under a point. On a client
    /// droplets only fly, since the server tells of the marks and the plumes.
    pub(crate) fn step(
        &mut self,
        (solids, deck): (&Solids, &dyn Fn(Vec3) -> Vec3),
        next: &Clock,
        waters: Option<&impl WaterSampler>,
        rain: Option<Rainfall>,
        is_replica: bool,
    ) {
        let (now, end) = (std::mem::replace(&mut self.now, next.seconds()), next.seconds());
        self.stains.clear();
        self.spatters.swap(0, 1);
        self.spatters[0].clear();
        self.marks.follow(solids);
        self.marks.now = end;
        self.drift_plumes(next.step_seconds(), solids, waters);
        if self.wounds.active_count() > 0 || self.is_moving() || !self.throws.is_empty() {
            self.preallocate();
            self.bleed_wounds(now, 1.0 / f64::from(next.rate()), deck);
            self.throws.retain_mut(|throw| {
                throw.follow((&self.wounds, &mut self.droplets), solids, deck, next.step_seconds())
            });
            let dissolving = waters.filter(|waters| waters.dissolves_blood());
            if is_replica {
                self.pours.clear();
                self.fly_droplets(solids, [now, end], dissolving, false);
                self.stains.extend(self.landings.drain(..).map(|(_, landing)| landing.stain));
            } else {
                self.drop_pours(solids, now, dissolving);
                self.fly_droplets(solids, [now, end], dissolving, true);
                self.run_rivulets((solids, deck), end);
                self.land(solids, dissolving);
            }
        }
        if let Some(waters) = waters.filter(|waters| waters.washes_marks() && !is_replica) {
            self.wash_marks(next, waters);
        }
        if let Some(rain) = rain {
            self.rain_on_marks(rain, [now, end], solids);
        }
        // `due` counts how many whole periods of a rate ended in this tick.
        let due = |rate: f64| (end * rate + 1.0e-4) as u64 - (now * rate + 1.0e-4) as u64;
        self.marks.spread(due(SPREAD_RATE), &self.settings);
        if due(1.0 / SWEEP_SECONDS) > 0 {
            self.marks.retain(|_, mark| mark.state(end, &self.settings)[1] > 0.0);
        }
        self.plumes.index();
    }

    /// Adds the droplets that the active wounds shed in the `step` seconds from the game time `now`.
    fn bleed_wounds(&mut self, now: f64, step: f64, deck: &dyn Fn(Vec3) -> Vec3) {
        for place in 0..self.wounds.active_count() {
            let (id, state) = self.wounds.active_mut(place);
            self.throws.extend(
                (state.age == 0.0).then(|| Throw::new(state.last_point, now, Some(id), state.wound.body)),
            );
            state.bleed(id, (now, step), (&self.settings, deck), |droplet| {
                self.capacity.add_droplet(&mut self.droplets, droplet, &self.settings);
            });
        }
    }

    /// Lands the blood that was poured since the last step on the first surface under it. With none, it may
    /// fall into water.
    fn drop_pours(&mut self, solids: &Solids, now: f64, waters: Option<&impl WaterSampler>) {
        let surfaces = self.surfaces(solids);
        for index in 0..self.pours.len() {
            let (point, [radius, age]) = self.pours[index];
            let (seed, shed) =
                (Checksum::of((self.key_at(point), radius)).to_bits() as u32, now - f64::from(age));
            if let Some(surface) =
                surfaces.first(surfaces.unburied(point) + Vec3::Y * 0.01, point - Vec3::Y * POUR_DEPTH, None)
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
        self.pours.clear();
    }

    /// Flies the droplets from the game time `now` to `end`. Each lands, falls into water, is lost, or flies
    /// on.
    fn fly_droplets(
        &mut self,
        solids: &Solids,
        [now, end]: [f64; 2],
        waters: Option<&impl WaterSampler>,
        makes_plumes: bool,
    ) {
        let (anywhere, mut nearby, mut index) = (self.surfaces(solids), NearbyParts::UNKNOWN, 0..);
        if !self.droplets.is_empty() {
            self.moved_solids.refill(solids);
        }
        self.gone.clear();
        for spray in self.droplets.chunk_by_mut(Droplet::is_with) {
            // The world is searched once for a whole spray.
            let (mut surfaces, mut waters) = (anywhere, waters);
            let trails = || spray.iter().map(Droplet::trail).fold(Bounds::EMPTY, Bounds::union).padded();
            let moved = Some(&*self.moved_solids).filter(|moved| !moved.is_empty() && moved.touch(trails()));
            if spray.len() >= LEAST_SPRAY {
                let area =
                    spray.iter().map(|it| it.reach([now, end])).fold(Bounds::EMPTY, Bounds::union).padded();
                nearby.find(solids, area);
                (surfaces.nearby, waters) = (&nearby, waters.filter(|waters| waters.may_cover(area)));
            }
            for (droplet, index) in spray.iter_mut().zip(&mut index) {
                if let Some((time, stain)) = droplet.fly([now, end], (surfaces, moved), &self.settings) {
                    let times = [time, droplet.shed(stain.position)];
                    queue(
                        &mut self.landings,
                        Landing { stain, times, is_spray: droplet.is_spray, may_run: true },
                    );
                } else if let Some(waters) =
                    waters.filter(|waters| droplet.launched <= end && waters.covers(droplet.position))
                {
                    let (point, radius) = (droplet.position, self.settings.stain_radius(droplet.diameter));
                    let (shed, seed) = (droplet.shed(point), droplet.seed);
                    if makes_plumes {
                        DissolvingBlood { point, wetted: radius * radius, shed, seed }
                            .dissolve(&mut self.plumes, waters);
                    }
                } else if end - droplet.launched < LONGEST_FLIGHT {
                    continue;
                }
                self.gone.push(index);
            }
        }
        let mut stays = all_but(&self.gone);
        self.droplets.retain(|_| stays());
    }

    /// Runs the rivulets until the game time `end`. One that stops lands where it is, or falls on as a
    /// droplet.
    fn run_rivulets(&mut self, (solids, deck): (&Solids, &dyn Fn(Vec3) -> Vec3), end: f64) {
        let surfaces = self.surfaces(solids);
        self.rivulets.retain_mut(|rivulet| {
            match rivulet.run(end, &mut self.marks, surfaces, &self.settings) {
                None => return true,
                Some(RivuletEnd::Rests(landing)) => queue(&mut self.landings, landing),
                Some(RivuletEnd::Falls(mut droplet)) => {
                    droplet.set_motion([deck(droplet.start); 2], droplet.launched);
                    self.capacity.add_droplet(&mut self.droplets, droplet, &self.settings);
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
                self.capacity.add_rivulet(&mut self.rivulets, rivulet);
            }
        }
    }
}

/// Lists a landing with its number, which breaks ties between landings at the same time.
fn queue(landings: &mut Vec<(usize, Landing)>, landing: Landing) {
    landings.push((landings.len(), landing));
}
