//! How the environment shifts, checks and saves the sounds.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Hearing, HearingEvent, Noise, Sounds};
use crate::base::{Clock, OriginShift, PoolUse, Result, Saveable, Table, check_point, require};
use crate::math::{Checksum, Hashable};
use crate::system::System;

impl System for Sounds {
    type Pools = [PoolUse; 0];

    fn pools(&self) -> Self::Pools {
        []
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.listeners.rows_mut().iter_mut().for_each(|(_, ear)| *ear -= shift);
        let heard = self.events.iter_mut().map(|event| &mut event.noise);
        self.pending.iter_mut().chain(heard).for_each(|noise| noise.position -= shift);
    }
}

impl Hashable for Sounds {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.pending.as_slice());
        self.listeners
            .iter()
            .for_each(|(id, (hearing, ear))| sum.add(((id, ear), [hearing.threshold, hearing.range])));
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSounds {
    listeners: Table<(Hearing, Vec3)>,
    pending: Vec<Noise>,
    events: Vec<HearingEvent>,
}

impl Saveable for Sounds {
    type Saved = SavedSounds;

    fn saved(&self) -> SavedSounds {
        SavedSounds {
            listeners: self.listeners.clone(),
            pending: self.pending.clone(),
            events: self.events.clone(),
        }
    }

    fn from_saved(
        SavedSounds { listeners, pending, events }: SavedSounds,
        _: &Clock,
        _: DVec3,
    ) -> Result<Self> {
        let listeners = listeners.into_live("max_actors", |_, (hearing, ear)| {
            hearing.check().and(check_point("position", ear)).map(|()| (hearing, ear))
        })?;
        pending.iter().try_for_each(Noise::check)?;
        require("events", events.is_sorted_by_key(|event| event.listener))?;
        Ok(Self { listeners, pending, events, ..Self::new(0) })
    }
}
