//! The order of a tick.

use super::lending::wind_of;
use super::systems::Environment;
use crate::base::{Clock, Threads};
use crate::system::System;

impl Environment {
    /// Parks what is outside the zone, floats the reported bodies on this tick's water, spreads fire, smoke and blood,
    /// works out who sees, hears and suspects whom, then moves on to the next tick.
    #[doc(alias("update", "simulate", "advance"))]
    pub fn step(&mut self) {
        self.run_tick(None);
    }

    /// As [`step`](Self::step), with the same bits. From 512 awake bodies or 512 actors up, their work is split over `threads`.
    #[doc(alias("parallel", "multithreaded"))]
    pub fn step_on(&mut self, threads: &dyn Threads) {
        self.run_tick(Some(threads));
    }

    fn run_tick(&mut self, threads: Option<&dyn Threads>) {
        self.begin_tick();
        self.drive_seas();
        self.buoyancy.step(&mut self.waters, &self.clock, threads);
        self.step_rain();
        self.step_impacts();
        self.step_fires(false);
        self.step_smoke(false);
        self.step_exposures();
        self.winds.step(&self.clock);
        self.step_sight(threads);
        self.step_sounds();
        self.step_suspicions();
        self.clock.advance();
        self.step_blood(false);
        self.advance_clocks();
        self.end_tick();
    }

    /// A client's tick, in which things move on and nothing is decided. It ends at the clock `next`, or else one tick on. `apply` then
    /// brings in what the server has told.
    pub(crate) fn step_replica(&mut self, next: Option<Clock>, apply: impl FnOnce(&mut Self)) {
        if let Some(next) = next.filter(|next| !(0.0..0.2).contains(&(next.seconds() - self.clock.seconds())))
        {
            self.clock = next.at(next.tick().saturating_sub(1));
            self.advance_systems();
        }
        // The ids that a client counts out from now on must not be any that the server counts out.
        self.ids_given = self.ids_given.max(1 << 61);
        self.begin_tick();
        self.buoyancy.step(&mut self.waters, &self.clock, None);
        self.step_rain();
        self.impacts.step_replica(self.clock.step_seconds());
        self.step_fires(true);
        self.step_smoke(true);
        self.exposures.step_replica();
        self.winds.step(&self.clock);
        self.step_sight(None);
        self.sounds.step_replica();
        self.clock = next.unwrap_or(self.clock.at(self.clock.tick() + 1));
        self.step_blood(true);
        self.advance_clocks();
        apply(self);
        self.smokes.finish_replica(&self.solids);
        self.blood.finish_replica();
        self.end_tick();
    }

    fn begin_tick(&mut self) {
        self.recall_solids();
        self.resume_parked();
        self.park_outside();
        self.smokes.finish_parking(&self.solids, wind_of!(self));
    }

    fn advance_clocks(&mut self) {
        self.solids.end_tick();
        self.fires.advance_to(&self.clock);
        self.perception.advance_to(&self.clock);
        self.waters.advance_to(&self.clock);
    }

    fn end_tick(&mut self) {
        // The waves have moved since sight copied them, and a game that is loaded now would have them as they are.
        if self.couplings.water_hides && !self.waters.is_empty() {
            self.keep_surroundings();
        }
    }
}
