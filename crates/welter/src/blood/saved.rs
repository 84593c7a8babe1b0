//! Blood as it is saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::fold::check_stain;
use super::{Blood, BloodPlume, BloodSettings, Droplet, Marks, Rivulet, Stain, WoundState};
use crate::base::{ActiveTable, Result, check_count, check_range, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBlood {
    settings: BloodSettings,
    wounds: ActiveTable<WoundState>,
    droplets: Vec<Droplet>,
    rivulets: Vec<Rivulet>,
    pours: Vec<(Vec3, [f32; 2])>,
    marks: Marks,
    plumes: Vec<BloodPlume>,
    stains: Vec<Stain>,
    max_droplets: usize,
    hits: u64,
    refused: u64,
}

impl Blood {
    pub(crate) fn saved(&self) -> SavedBlood {
        let Self {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            marks,
            plumes,
            stains,
            max_droplets,
            hits,
            refused,
            ..
        } = self.clone();
        SavedBlood {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            marks,
            plumes,
            stains,
            max_droplets,
            hits,
            refused,
        }
    }
}

impl SavedBlood {
    pub fn into_live(self, now: f64, origin: DVec3) -> Result<Blood> {
        let Self {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            marks,
            plumes,
            stains,
            max_droplets,
            hits,
            refused,
        } = self;
        settings.check().and(require("hits", hits.max(refused) < 1 << 62))?;
        check_count(
            "max_droplets",
            max_droplets,
            droplets.len().max(4 * rivulets.len()).max(pours.len())..=1 << 20,
        )?;
        check_count("plumes", plumes.len(), 0..=Blood::MAX_PLUMES)?;
        droplets.iter().try_for_each(Droplet::check)?;
        rivulets.iter().try_for_each(Rivulet::check)?;
        plumes.iter().try_for_each(BloodPlume::check)?;
        pours.iter().try_for_each(|&(point, [radius, age])| {
            check_stain(point, radius).and(check_range("age", age, 0.0..=1.0e9))
        })?;
        let wounds = wounds.into_live("max_wounds", |_, state| state.check().map(|()| state))?;
        let (marks, empty) = (marks.into_live(origin)?, Blood::new([0; 3], now));
        Ok(Blood {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            marks,
            plumes,
            stains,
            max_droplets,
            hits,
            refused,
            ..empty
        })
    }
}
