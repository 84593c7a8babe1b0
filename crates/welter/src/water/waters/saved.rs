//! The waters as they are saved.

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use super::nearby::MAX_CHANGES;
use super::{Entry, Waters};
use crate::base::{Clock, Result, Saveable, Table, Version, check_count, check_range};
use crate::geometry::Bounds;
use crate::math::SimdLevel;
use crate::water::compartments::{Compartments, SavedCompartments};
use crate::water::instance::{EVERYWHERE, WaterInstance};
use crate::water::waves::{SavedBlend, SavedWake};
use crate::water::{Surface, Wake, Water};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWaters {
    entries: Table<SavedWater>,
    #[serde(default)]
    changes: Vec<Bounds>,
    /// Older files say only whether any water has changed.
    #[serde(default, skip_serializing)]
    changed: bool,
    #[serde(default)]
    compartments: Option<SavedCompartments>,
}

#[derive(Serialize, Deserialize)]
struct SavedWater {
    settings: Water,
    blend: SavedBlend,
    paused_seconds: f64,
    /// The water's own time. While the water is paused, `paused_seconds` gives that only to within rounding.
    seconds: f64,
    driving_wind: Option<Vec2>,
    #[serde(default)]
    wakes: Vec<SavedWake>,
}

impl Saveable for Waters {
    type Saved = SavedWaters;

    fn saved(&self) -> SavedWaters {
        let entries = self.entries.mapped(
            |Entry { settings, blend, paused_seconds, driving_wind, surface, .. }| SavedWater {
                settings: settings.clone(),
                blend: blend.saved(),
                paused_seconds: *paused_seconds,
                seconds: surface.seconds(),
                driving_wind: *driving_wind,
                wakes: surface.wakes().iter().map(Wake::saved).collect(),
            },
        );
        SavedWaters {
            entries,
            changes: self.changes.clone(),
            changed: false,
            compartments: self.compartments.as_ref().and_then(|all| all.saved()),
        }
    }

    fn from_saved(record: SavedWaters, clock: &Clock, origin: DVec3) -> Result<Self> {
        let simd = SimdLevel::best();
        let entries = record.entries.into_live(
            "max_waters",
            |_, SavedWater { settings, blend, paused_seconds, seconds, driving_wind, wakes }| {
                settings.check(!settings.sea.resolve()?.as_slice().is_empty())?;
                [paused_seconds, seconds]
                    .into_iter()
                    .try_for_each(|time| check_range("seconds", time as f32, -1.0e15..=1.0e15))?;
                check_range("wind", driving_wind.unwrap_or_default().length(), 0.0..=1.0e4)?;
                let (blend, mut surface) =
                    (blend.into_live()?, Surface::flat(WaterInstance::new(&settings, None)?, simd));
                surface.place(blend.at(seconds), seconds, origin);
                surface.load_wakes(wakes)?;
                Ok(Entry {
                    settings,
                    blend,
                    paused_seconds,
                    driving_wind,
                    footprint: surface.instance.footprint(),
                    surface,
                    is_still: false,
                    version: Version::default(),
                })
            },
        )?;
        let changes = if record.changed { vec![EVERYWHERE.flattened()] } else { record.changes };
        check_count("changes", changes.len(), 0..=MAX_CHANGES)?;
        changes.iter().try_for_each(|change| change.check())?;
        let lively = entries.iter().map(|(id, _)| id).collect();
        let mut waters = Waters { entries, origin, changes, lively, ..Waters::new(0, clock.seconds(), simd) };
        waters.index_places();
        if let Some(saved) = record.compartments {
            waters.compartments = Some(Box::new(Compartments::from_saved(saved, clock.seconds())?));
        }
        Ok(waters)
    }
}
