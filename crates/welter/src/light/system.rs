//! How the environment counts, shifts, checks and saves the lights.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Lamp, Lighting, Lights, bounds_of};
use crate::base::{Clock, OriginShift, PoolUse, Result, Saveable, Table};
use crate::geometry::SpatialIndex;
use crate::math::{Checksum, Hashable, Pose};
use crate::system::System;

impl System for Lights {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.lamps.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.lamps.move_all(|placed| {
            placed.1.position -= shift;
            bounds_of(placed)
        });
    }
}

impl Hashable for Lights {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.lighting, self.lamps.digest(|placed| Checksum::of(placed))));
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLights {
    lighting: Option<Lighting>,
    lamps: Table<(Lamp, Pose)>,
}

impl Saveable for Lights {
    type Saved = SavedLights;

    fn saved(&self) -> SavedLights {
        SavedLights { lighting: self.lighting, lamps: self.lamps.mapped(|placed| *placed) }
    }

    fn from_saved(SavedLights { lighting, lamps }: SavedLights, _: &Clock, _: DVec3) -> Result<Self> {
        let lamps = SpatialIndex::from_saved(lamps, "max_lamps", |_, placed: (Lamp, Pose)| {
            placed.0.check().and(placed.1.check()).map(|()| (placed, bounds_of(&placed)))
        })?;
        let mut lights = Self { lighting: None, lamps };
        lights.set_lighting(lighting.as_ref()).map(|()| lights)
    }
}
