//! The waters as they are saved.

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use super::{Entry, Waters};
use crate::base::{Result, Table, check_range};
use crate::math::SimdLevel;
use crate::water::instance::WaterInstance;
use crate::water::waves::SavedBlend;
use crate::water::{Surface, Water};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWaters {
    entries: Table<SavedWater>,
    changed: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedWater {
    settings: Water,
    blend: SavedBlend,
    paused_seconds: f64,
    /// Its own time. While it stands still, `paused_seconds` gives that only to within rounding.
    seconds: f64,
    driving_wind: Option<Vec2>,
}

impl Waters {
    pub(crate) fn saved(&self) -> SavedWaters {
        let entries =
            self.entries.mapped(|Entry { settings, blend, paused_seconds, driving_wind, surface }| {
                SavedWater {
                    settings: settings.clone(),
                    blend: blend.saved(),
                    paused_seconds: *paused_seconds,
                    seconds: surface.seconds(),
                    driving_wind: *driving_wind,
                }
            });
        SavedWaters { entries, changed: self.changed }
    }
}

impl SavedWaters {
    pub fn into_live(self, seconds: f64, origin: DVec3) -> Result<Waters> {
        let simd = SimdLevel::best();
        let entries = self.entries.into_live(
            "max_waters",
            |_, SavedWater { settings, blend, paused_seconds, seconds, driving_wind }| {
                settings.check(!settings.sea.resolve()?.as_slice().is_empty())?;
                [paused_seconds, seconds]
                    .into_iter()
                    .try_for_each(|time| check_range("lag", time as f32, -1.0e15..=1.0e15))?;
                check_range("wind", driving_wind.unwrap_or_default().length(), 0.0..=1.0e4)?;
                let (blend, mut surface) =
                    (blend.into_live()?, Surface::flat(WaterInstance::new(&settings, None)?, simd));
                surface.place(blend.at(seconds), seconds, origin);
                Ok(Entry { settings, blend, paused_seconds, driving_wind, surface })
            },
        )?;
        Ok(Waters { entries, seconds, origin, simd, changed: self.changed })
    }
}
