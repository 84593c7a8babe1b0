//! How the environment checks and saves the weather.

use glam::DVec3;

use super::{MAX_DRIFT, Weather};
use crate::base::{Clock, OriginShift, PoolUse, Result, Saveable, check_range};
use crate::geometry::Rainfall;
use crate::math::{Checksum, Hashable};
use crate::system::System;

impl System for Weather {
    type Pools = [PoolUse; 0];

    fn pools(&self) -> Self::Pools {
        []
    }

    fn shift_origin(&mut self, _: OriginShift, _: DVec3) {}
}

impl Hashable for Weather {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.rain.rate, self.wetness], self.drift));
        // These count only once it has rained, so that a save without them keeps its checksum.
        if self.spell > 0 {
            sum.add((self.spell, self.fading));
        }
    }
}

impl Saveable for Weather {
    type Saved = Self;

    fn saved(&self) -> Self {
        *self
    }

    fn from_saved(saved: Self, _: &Clock, _: DVec3) -> Result<Self> {
        check_range("wetness", saved.wetness, 0.0..=1.0)?;
        check_range("drift", saved.drift.length(), 0.0..=MAX_DRIFT + 1.0)?;
        saved
            .fading
            .into_iter()
            .try_for_each(|it| check_range("fading", it as f32, 0.0..=Rainfall::MAX_FADING))?;
        let mut weather = saved;
        weather.set_rain(&saved.rain).map(|()| weather)
    }
}
