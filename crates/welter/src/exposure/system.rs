//! How the environment shifts, checks and saves the characters' exposures.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Body, Exposure, ExposureEvent, Exposures};
use crate::base::{Clock, OriginShift, PoolUse, Result, Saveable, Table};
use crate::math::{Checksum, Hashable};
use crate::system::System;

impl System for Exposures {
    type Pools = [PoolUse; 0];

    fn pools(&self) -> Self::Pools {
        []
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.bodies
            .rows_mut()
            .iter_mut()
            .for_each(|body| (body.feet, body.head) = (body.feet - shift, body.head - shift));
    }
}

impl Hashable for Exposures {
    fn add_to(&self, sum: &mut Checksum) {
        for (id, &Body { feet, head, exposure }) in self.bodies.iter() {
            let Exposure {
                heat,
                heat_taken,
                smoke,
                smoke_breathed,
                wetness,
                is_head_under,
                seconds_under,
                states,
            } = exposure;
            sum.add(((id, [feet, head]), (is_head_under, states)));
            sum.add([heat, heat_taken, smoke, smoke_breathed, wetness, seconds_under]);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedExposures {
    bodies: Table<Body>,
    events: Vec<ExposureEvent>,
}

impl Saveable for Exposures {
    type Saved = SavedExposures;

    fn saved(&self) -> SavedExposures {
        SavedExposures { bodies: self.bodies.clone(), events: self.events.clone() }
    }

    fn from_saved(SavedExposures { bodies, events }: SavedExposures, _: &Clock, _: DVec3) -> Result<Self> {
        Ok(Self { bodies: bodies.into_live("max_actors", |_, body| body.check().map(|()| body))?, events })
    }
}
