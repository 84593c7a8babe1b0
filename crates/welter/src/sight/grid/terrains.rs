//! The solids as the teams' grids have sampled them. Grids that lie alike share one sampling.

use super::GridSettings;
use super::heightfield::{Heightfield, cells_touched};
use crate::base::{CopyOnWrite, OriginShift, clone_in_place};
use crate::geometry::{Bounds, Solids};

#[derive(Debug, Default)]
pub(in crate::sight) struct Terrains {
    all: Vec<(GridSettings, CopyOnWrite<Heightfield>)>,
}

clone_in_place!(Terrains { ; pairs all });

impl Terrains {
    pub(super) fn of(&mut self, settings: &GridSettings) -> &mut CopyOnWrite<Heightfield> {
        let place = self.all.iter().position(|(other, _)| other == settings).unwrap_or_else(|| {
            self.all.push((*settings, Heightfield::new(settings)));
            self.all.len() - 1
        });
        &mut self.all[place].1
    }

    /// Drops those that no grid has the settings of.
    pub fn keep_for<'a>(&mut self, grids: impl Iterator<Item = &'a GridSettings> + Clone) {
        self.all.retain(|(settings, _)| grids.clone().any(|other| other == settings));
    }

    /// Samples again where solids changed in this tick.
    pub fn follow(&mut self, solids: &Solids, changes: &[Bounds]) {
        for (settings, heightfield) in &mut self.all {
            for area in changes.iter().filter_map(|&change| cells_touched(settings, change)) {
                Heightfield::resample(heightfield, settings, solids, area);
            }
        }
    }

    /// Rounding in a shift moves the solids a little, so they are sampled afresh when a sweep next needs them.
    pub fn shift_origin(&mut self, shift: OriginShift) {
        for (settings, heightfield) in &mut self.all {
            settings.corner -= shift;
            Heightfield::forget(heightfield);
        }
    }
}
