//! What water does to blood in each tick: it carries the plumes, and washes away the marks that it covers.

use super::mark::Mark;
use super::plume::{DissolvingBlood, MAX_PLUMES};
use super::{Blood, BloodPlume, WaterSampler};
use crate::base::Tick;
use crate::geometry::Solids;

/// Each mark is tried against the water once in this many ticks.
const WASH_PERIOD_TICKS: u64 = 32;

impl Blood {
    /// The most plumes that exist at once. One more takes the place of the thinnest.
    pub const MAX_PLUMES: usize = MAX_PLUMES;

    /// The blood in the waters, the oldest first.
    pub fn plumes(&self) -> &[BloodPlume] {
        &self.plumes
    }

    pub(super) fn drift_plumes(&mut self, seconds: f32, solids: &Solids, waters: Option<&impl WaterSampler>) {
        let Some(waters) = waters.filter(|waters| waters.dissolves_blood()) else {
            return self.plumes.clear();
        };
        self.plumes.retain_mut(|plume| plume.drift(seconds, solids, waters));
    }

    /// Removes the marks that water has come over. The share of each that is still wet becomes a plume.
    pub(super) fn wash_marks(&mut self, tick: Tick, waters: &impl WaterSampler) {
        let Self { marks, washed, plumes, settings, now, .. } = self;
        washed.clear();
        for mark in
            marks.list.iter().skip((tick % WASH_PERIOD_TICKS) as usize).step_by(WASH_PERIOD_TICKS as usize)
        {
            let (&Mark { pool, shed, number, .. }, plot) = (mark, &marks.plots[mark.plot as usize]);
            let point = plot.pose.transform_point(pool.center);
            if waters.covers(point) {
                washed.push(number);
                let wetted = pool.wetted * mark.state(*now, settings)[0];
                if wetted > 0.0 {
                    DissolvingBlood { point, wetted, shed, seed: pool.seed }.dissolve(plumes, waters);
                }
            }
        }
        if !washed.is_empty() {
            marks.retain(|_, mark| washed.binary_search(&mark.number).is_err());
        }
    }
}
