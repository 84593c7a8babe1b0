//! Adds up the heat that several flames give one place.
//!
//! The sum is kept in fixed point, so that it does not depend on the order in which the flames are found.

use super::plume::HeatLine;

/// Heat is summed in whole units, of which this many make 1 kW/m².
const FIXED_POINT_SCALE: f32 = 4096.0;

/// The heat that one flame gives one combustible, if no solid is in the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeatTransfer {
    pub slot: usize,
    pub heat: f32,
    pub is_ground: bool,
    pub travelled: f32,
    pub line: HeatLine,
}

/// The heat of burning things adds up. Of the burning ground only the hottest cell counts, so that the size
/// of the cells does not matter.
#[derive(Default)]
pub(super) struct HeatSum {
    combustibles: u64,
    ground: f32,
}

impl HeatSum {
    /// Adds one flame's heat, and says whether it counted. `is_shielded` casts a ray, so it is called only if
    /// the heat would count.
    pub fn add(&mut self, heat: f32, is_ground: bool, is_shielded: impl FnOnce() -> bool) -> bool {
        if heat <= if is_ground { self.ground } else { 0.0 } || is_shielded() {
            return false;
        }
        if is_ground {
            self.ground = heat;
        } else {
            self.combustibles += (heat * FIXED_POINT_SCALE) as u64;
        }
        true
    }

    pub fn heat(&self) -> f32 {
        self.combustibles as f32 / FIXED_POINT_SCALE + self.ground
    }
}
