//! The order of a tick.

use super::lending::wind_of;
use super::systems::Environment;
use crate::base::Threads;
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
        self.recall_solids();
        self.resume_parked();
        self.park_outside();
        self.smokes.finish_parking(&self.solids, wind_of!(self));
        self.drive_seas();
        self.buoyancy.step(&mut self.waters, &self.clock, threads);
        self.step_rain();
        self.step_impacts();
        self.step_fires();
        self.step_smoke();
        self.step_exposures();
        self.winds.step(&self.clock);
        self.step_sight(threads);
        self.step_sounds();
        self.step_suspicions();
        self.clock.advance();
        self.step_blood();
        self.solids.end_tick();
        self.fires.advance_to(&self.clock);
        self.perception.advance_to(&self.clock);
        self.waters.advance_to(&self.clock);
        // The waves have moved since sight copied them, and a game that is loaded now would have them as they are.
        if self.couplings.water_hides && !self.waters.is_empty() {
            self.keep_surroundings();
        }
    }
}
