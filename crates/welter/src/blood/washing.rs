//! What water does to blood in each tick: it carries the plumes, and washes away the marks that it covers or that rain falls on.

use super::mark::Mark;
use super::plot::{CLEARANCE, Plot};
use super::plume::{DissolvingBlood, MAX_PLUMES};
use super::{Blood, BloodPlume, WaterSampler};
use crate::base::Clock;
use crate::geometry::{Rainfall, Solids};
use crate::math::random;

/// The marks of each plot meet the rain once in this many seconds. The plots are gone through once in the second number.
const RAIN_TURN: f64 = 1.0;
const RAIN_STEP: f64 = 0.125;
/// Each mm/h of rain takes this many metres off a mark's radius in a second.
const WEAR: f32 = 0.0004;

impl Blood {
    /// The most plumes that exist at once. For one more, the thinnest in the regions that have most make room.
    pub const MAX_PLUMES: usize = MAX_PLUMES;

    /// The blood in the waters, the oldest first.
    pub fn plumes(&self) -> &[BloodPlume] {
        &self.plumes.list
    }

    pub(super) fn drift_plumes(&mut self, seconds: f32, solids: &Solids, waters: Option<&impl WaterSampler>) {
        let Some(waters) = waters.filter(|waters| waters.dissolves_blood()) else {
            return self.plumes.list.clear();
        };
        self.plumes.list.retain_mut(|plume| plume.drift(seconds, solids, waters));
    }

    /// Shrinks the marks that the rain reaches, in the plots whose turn comes between two game times.
    pub(super) fn rain_on_marks(&mut self, rain: Rainfall, times: [f64; 2], solids: &Solids) {
        let times = times.map(|time| libm::floor(time / RAIN_STEP) * RAIN_STEP);
        if times[0] == times[1] {
            return;
        }
        for place in 0.. {
            let Some(slot) = self.marks.plots.slot_at(place) else { return };
            let plot = self.marks.plots.list[slot];
            let [before, after] = times
                .map(|time| (time / RAIN_TURN + f64::from(random(plot.cell.map(|it| it as u64)))) as u64);
            if before != after {
                self.marks.shrink(slot, WEAR * rain.rate * RAIN_TURN as f32, |mark| {
                    rain.reaches(
                        plot.pose.transform_point(mark.pool.center + mark.normal * CLEARANCE),
                        None,
                        solids,
                    )
                });
            }
        }
    }

    /// Removes the marks that water has come over. The share of each that is still wet becomes a plume.
    pub(super) fn wash_marks(&mut self, clock: &Clock, waters: &impl WaterSampler) {
        let Self { marks, gone, plumes, settings, now, .. } = self;
        let mut is_washed = |plot: &Plot, mark: &Mark| {
            let point = plot.pose.transform_point(mark.pool.center);
            if !waters.covers(point) {
                return false;
            }
            let wetted = mark.pool.wetted * mark.state(*now, settings)[0];
            if wetted > 0.0 {
                DissolvingBlood { point, wetted, shed: mark.shed, seed: mark.pool.seed }
                    .dissolve(plumes, waters);
            }
            true
        };
        if !marks.list.is_empty() {
            waters.visit_flooded(clock, |area| _ = marks.remove_within(area, gone, &mut is_washed));
        }
    }
}
