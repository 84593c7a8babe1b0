//! One cell of ground fuel while it burns.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::GroundFuel;
use crate::base::{Result, check_range, check_vector, require};
use crate::math::{Checksum, Hashable};

/// A cell that is in flames, or whose fire has yet to reach a neighbour.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct BurningCell {
    pub cell: u32,
    pub seconds: f64,
    pub lean: Vec3,
    pub travelled: f32,
    /// The age, in seconds, at which this cell lights each of its eight neighbours. It is infinite for one
    /// that it will not light.
    pub arrivals: [f32; 8],
    /// How often the cell has been merged. It stands for a square of `2^level` cells a side, of which it is the first.
    #[serde(default)]
    pub level: u8,
    /// If it was lit on a water, how many metres that has lifted it since, or let it down.
    #[serde(default)]
    pub lift: Option<f32>,
}

impl BurningCell {
    /// Cells are merged into squares of at most `2^MAX_LEVEL` a side.
    pub const MAX_LEVEL: u8 = 4;

    /// Whether the cell has no neighbour left to light.
    pub fn has_passed_on(&self) -> bool {
        self.arrivals == [f32::INFINITY; 8]
    }

    pub fn check(&self, cells: usize) -> Result<()> {
        require("front", (self.cell as usize) < cells && self.level <= Self::MAX_LEVEL)?;
        check_range("front", self.seconds as f32, 0.0..=1.0e15).and(check_vector("lean", self.lean, 3.0))?;
        check_range("lift", self.lift.unwrap_or(0.0), -1.0e9..=1.0e9)?;
        check_range("travelled", self.travelled, 0.0..=f32::MAX)
    }

    /// Gives how fiercely the cell burns, or `None` once its fuel is gone.
    pub fn intensity(&self, fuel: &GroundFuel) -> Option<f32> {
        let (seconds, whole) = (self.seconds as f32, fuel.burn_seconds);
        // Flames grow to their full size before the front has moved on by a cell, and die over the last 60%
        // of the fuel.
        let growth = (0.15 * whole).min(0.7 * fuel.cell_size / fuel.speed);
        (seconds < whole).then(|| (0.1 + seconds / growth).min((whole - seconds) / (0.6 * whole)).min(1.0))
    }

    /// Whether the cell has burnt out and has no neighbour left to light.
    pub fn is_spent(&self, fuel: &GroundFuel) -> bool {
        self.intensity(fuel).is_none() && self.has_passed_on()
    }
}

impl Hashable for BurningCell {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            ((u64::from(self.level) << 32 | u64::from(self.cell), self.seconds), (self.lean, self.travelled)),
            (self.arrivals, self.lift),
        ));
    }
}
