//! Makes the waves of oceans follow the game's wind, when that coupling is on.

use glam::Vec2;

use super::{Entry, Waters};
use crate::base::{Id, Result};
use crate::water::{Extent, SeaState};

/// A new sea is raised once the wind differs by this many m/s from the one that raised the last.
const LEAST_CHANGE: f32 = 0.5;
/// A sea that the wind raises blends in over at least this many seconds, whatever its water's
/// `blend_seconds`.
const LEAST_BLEND: f32 = 2.0;

impl Entry {
    fn sea(&self) -> SeaState {
        match (&self.settings.sea, self.driving_wind) {
            (&SeaState::Wind { direction, wave_count, seed, .. }, Some(wind)) => SeaState::Wind {
                speed: wind.length().min(60.0),
                direction: wind.normalize_or(direction),
                wave_count,
                seed,
            },
            (own, _) => own.clone(),
        }
    }
}

impl Waters {
    /// The sea that a water has or is blending to: its own, or the one that
    /// [the wind raises](crate::Couplings::wind_drives_sea).
    pub fn sea(&self, id: Id) -> Result<SeaState> {
        self.entry(id).map(Entry::sea)
    }

    /// Makes each ocean whose sea is a [`SeaState::Wind`] follow this wind. With `None` each goes back to its
    /// own sea.
    pub(crate) fn drive(&mut self, wind: Option<Vec2>) {
        let was_driven = std::mem::replace(&mut self.is_driven, wind.is_some());
        for row in (0..self.entries.len()).filter(|_| was_driven || wind.is_some()) {
            let (id, entry) = self.entries.at_mut(row);
            let follows = matches!(
                (&entry.settings.extent, &entry.settings.sea),
                (Extent::Ocean, SeaState::Wind { .. })
            );
            let (wind, now) = (wind.filter(|_| follows), self.seconds - entry.paused_seconds);
            let is_due = match (entry.driving_wind, wind) {
                (Some(old), Some(new)) => old.distance(new) >= LEAST_CHANGE && !entry.blend.is_blending(now),
                (old, new) => old.is_some() != new.is_some(),
            };
            if is_due {
                entry.driving_wind = wind;
                entry.version.renew();
                Self::note_lively(&mut self.lively, id);
                if let Ok(waves) = entry.sea().resolve() {
                    entry.blend.blend_to(&waves, now, entry.settings.blend_seconds.max(LEAST_BLEND));
                    entry.place_waves(self.seconds, self.origin);
                    Self::record_change(&mut self.changes, entry.footprint);
                }
            }
        }
    }
}
