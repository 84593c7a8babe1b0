//! Adds up the heat that several flames give one place.
//!
//! The sum is kept in fixed point, so that it does not depend on the order in which the flames are found.

use super::plume::{HeatLine, HeatOrigin};

/// Heat is summed in whole units, of which this many make 1 kW/m².
const FIXED_POINT_SCALE: f32 = 4096.0;
/// A large thing burns, gives heat and takes it once in this many seconds, and so does the gas of a room give it. A flame reads the wind
/// as often.
pub(super) const BEAT: f32 = 0.2;

/// The heat that one flame gives one combustible, or a part of one, if no solid is in the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeatTransfer {
    pub slot: usize,
    pub part: Option<u16>,
    pub origin: HeatOrigin,
    pub heat: f32,
    pub travelled: f32,
    pub line: Option<HeatLine>,
}

/// It must be given the pieces of one origin together.
#[derive(Default)]
pub(super) struct HeatSum {
    units: u64,
    /// The last origin that counted, and the heat of its hottest piece.
    last: Option<(HeatOrigin, f32)>,
}

impl HeatSum {
    /// Adds one flame's heat, and says whether it counted. `is_shielded` casts a ray, so it is called only if
    /// the heat would count.
    #[inline]
    pub fn add(&mut self, heat: f32, origin: HeatOrigin, is_shielded: impl FnOnce() -> bool) -> bool {
        let before = self
            .last
            .filter(|&(last, _)| last == origin && origin != HeatOrigin::WholeThing)
            .map_or(0.0, |it| it.1);
        if heat <= before || is_shielded() {
            return false;
        }
        self.units += (heat * FIXED_POINT_SCALE) as u64 - (before * FIXED_POINT_SCALE) as u64;
        self.last = Some((origin, heat));
        true
    }

    pub fn heat(&self) -> f32 {
        self.units as f32 / FIXED_POINT_SCALE
    }
}
