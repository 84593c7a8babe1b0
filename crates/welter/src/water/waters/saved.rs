//! The waters as they are saved.

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use super::{Entry, Waters};
use crate::base::{Result, Table, check_range};
use crate::math::SimdLevel;
use crate::water::site::Site;
use crate::water::waves::SavedTrain;
use crate::water::{Surface, Water};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWaters {
    entries: Table<SavedWater>,
    changed: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedWater {
    settings: Water,
    train: SavedTrain,
    lag: f64,
    /// Its own time. While it stands still, `lag` gives that only to within rounding.
    seconds: f64,
    driven: Option<Vec2>,
}

impl Waters {
    pub(crate) fn saved(&self) -> SavedWaters {
        let entries = self.entries.mapped(|Entry { settings, train, lag, driven, surface }| SavedWater {
            settings: settings.clone(),
            train: train.saved(),
            lag: *lag,
            seconds: surface.seconds(),
            driven: *driven,
        });
        SavedWaters { entries, changed: self.changed }
    }
}

impl SavedWaters {
    pub fn revived(self, seconds: f64, origin: DVec3) -> Result<Waters> {
        let simd = SimdLevel::best();
        let entries = self.entries.revived(
            "max_waters",
            |_, SavedWater { settings, train, lag, seconds, driven }| {
                settings.check(!settings.sea.resolve()?.as_slice().is_empty())?;
                [lag, seconds]
                    .into_iter()
                    .try_for_each(|time| check_range("lag", time as f32, -1.0e15..=1.0e15))?;
                check_range("wind", driven.unwrap_or_default().length(), 0.0..=1.0e4)?;
                let (train, mut surface) =
                    (train.revived()?, Surface::flat(Site::new(&settings, None)?, simd));
                surface.place(train.at(seconds), seconds, origin);
                Ok(Entry { settings, train, lag, driven, surface })
            },
        )?;
        Ok(Waters { entries, seconds, origin, simd, changed: self.changed })
    }
}
