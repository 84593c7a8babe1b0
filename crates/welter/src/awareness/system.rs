//! How the environment shifts, checks and saves the suspicions.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{AlertEvent, Suspicions, Watcher};
use crate::base::{Clock, OriginShift, PoolUse, Result, Saveable, Table};
use crate::math::{Checksum, Hashable};
use crate::system::System;

impl System for Suspicions {
    type Pools = [PoolUse; 0];

    fn pools(&self) -> Self::Pools {
        []
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        let kept = self.watchers.rows_mut().iter_mut().flat_map(|watcher| watcher.slots.iter_mut().flatten());
        kept.chain(self.events.iter_mut().map(|event| &mut event.suspicion)).for_each(|it| it.place -= shift);
    }
}

impl Hashable for Suspicions {
    fn add_to(&self, sum: &mut Checksum) {
        self.watchers.iter().for_each(|row| sum.add(row));
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSuspicions {
    watchers: Table<Watcher>,
    events: Vec<AlertEvent>,
}

impl Saveable for Suspicions {
    type Saved = SavedSuspicions;

    fn saved(&self) -> SavedSuspicions {
        SavedSuspicions { watchers: self.watchers.clone(), events: self.events.clone() }
    }

    fn from_saved(
        SavedSuspicions { watchers, events }: SavedSuspicions,
        _: &Clock,
        _: DVec3,
    ) -> Result<Self> {
        Ok(Self {
            watchers: watchers.into_live("max_actors", |_, watcher| watcher.check().map(|()| watcher))?,
            events,
        })
    }
}
