//! The wind as it is saved.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{BLAST_SECONDS, Wind, WindVolume, Winds};
use crate::base::{Clock, Result, Saveable, Table, check_count, check_range, check_vector};
use crate::geometry::SpatialIndex;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWinds {
    wind: Wind,
    volumes: Table<WindVolume>,
    blasts: Vec<SavedBlast>,
    air_offset: DVec3,
    air_distance: f64,
    step_seconds: f32,
}

#[derive(Serialize, Deserialize)]
struct SavedBlast {
    volume: WindVolume,
    seconds_left: f32,
}

impl Saveable for Winds {
    type Saved = SavedWinds;

    fn saved(&self) -> SavedWinds {
        let Self { wind, volumes, blasts, air_offset, air_distance, step_seconds, .. } = self.clone();
        let volumes = volumes.mapped(|&volume| volume);
        let blasts =
            blasts.into_iter().map(|(volume, seconds_left)| SavedBlast { volume, seconds_left }).collect();
        SavedWinds { wind, volumes, blasts, air_offset, air_distance, step_seconds }
    }

    fn from_saved(record: SavedWinds, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedWinds { wind, volumes, blasts, air_offset, air_distance, step_seconds } = record;
        let blasts: Vec<_> = blasts.into_iter().map(|blast| (blast.volume, blast.seconds_left)).collect();
        wind.check().and(check_count("blasts", blasts.len(), 0..=Winds::MAX_BLASTS))?;
        blasts.iter().try_for_each(|(blast, left)| {
            blast.check().and(check_range("blasts", *left, 0.0..=BLAST_SECONDS))
        })?;
        check_vector("air_offset", air_offset.as_vec3(), 1.0e18).and(check_range(
            "air_distance",
            air_distance as f32,
            0.0..=1.0e18,
        ))?;
        check_range("step_seconds", step_seconds, 0.0..=1.0)?;
        let volumes = SpatialIndex::from_saved(volumes, "max_wind_volumes", |_, volume| {
            volume.check().map(|()| (volume, volume.bounds()))
        })?;
        let mut winds = Winds {
            wind,
            volumes,
            blasts,
            air_offset,
            air_distance,
            step_seconds,
            gusts: Default::default(),
            crowds: Default::default(),
            airspace: Default::default(),
        };
        winds.place_gusts();
        Ok(winds)
    }
}
