//! Smoke as it is saved.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::layers::{Layers, SavedLayers};
use super::{Burst, Hole, Puff, Smokes, Source};
use crate::base::{
    Clock, Id, Result, Saveable, SavedActiveTable, check_count, check_point, check_range, require,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSmokes {
    sources: SavedActiveTable<Source>,
    #[serde(default)]
    bursts: Vec<Burst>,
    puffs: Vec<Puff>,
    parked: Vec<Puff>,
    #[serde(default)]
    returning: Vec<Id>,
    #[serde(default)]
    layers: SavedLayers,
    holes: Vec<Hole>,
    capacity: usize,
    made: u64,
    lost: u64,
}

impl Saveable for Smokes {
    type Saved = SavedSmokes;

    fn saved(&self) -> SavedSmokes {
        let Self { bursts, puffs, parked, returning, holes, capacity, made, lost, .. } = self.clone();
        let sources = self.sources.mapped(|&source| source);
        SavedSmokes {
            sources,
            bursts,
            puffs,
            parked,
            returning,
            layers: self.layers.saved(),
            holes,
            capacity,
            made,
            lost,
        }
    }

    fn from_saved(record: SavedSmokes, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedSmokes {
            sources,
            bursts,
            mut puffs,
            mut parked,
            returning,
            layers,
            holes,
            capacity,
            made,
            lost,
        } = record;
        check_count("max_puffs", capacity, puffs.len().max(parked.len())..=Smokes::MAX_PUFFS)?;
        check_count("holes", holes.len(), 0..=Smokes::MAX_HOLES)
            .and(require("puffs", made.max(lost) < 1 << 62))?;
        puffs.iter().chain(&parked).try_for_each(Puff::check)?;
        require("puffs", puffs.is_sorted_by(|a, b| a.number < b.number) && returning.is_sorted())?;
        for puff in puffs.iter_mut().chain(&mut parked) {
            puff.holes |= u32::from(std::mem::take(&mut puff.saved_holes));
        }
        bursts.iter().try_for_each(Burst::check)?;
        holes.iter().try_for_each(Hole::check)?;
        let layers = Layers::from_saved(layers)?;
        let sources = sources.into_live("max_smoke_sources", |_, source| {
            source.smoke.check().and(check_point("position", source.position))?;
            [source.seconds, source.made]
                .into_iter()
                .try_for_each(|it| check_range("source", it as f32, 0.0..=1.0e15))?;
            Ok(source)
        })?;
        let mut smokes = Smokes {
            sources,
            bursts,
            puffs,
            parked,
            returning,
            layers,
            holes,
            made,
            lost,
            ..Smokes::new([0, capacity, 0])
        };
        smokes.index.follow(&smokes.puffs, capacity);
        Ok(smokes)
    }
}
