//! Blood as it is saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::fold::check_stain;
use super::{Bleeder, Blood, BloodPlume, BloodSettings, Droplet, Marks, Runner, Stain};
use crate::base::{Result, Roll, check_count, check_range, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBlood {
    settings: BloodSettings,
    wounds: Roll<Bleeder>,
    droplets: Vec<Droplet>,
    runners: Vec<Runner>,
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
            runners,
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
            runners,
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
    pub fn revived(self, now: f64, origin: DVec3) -> Result<Blood> {
        let Self {
            settings,
            wounds,
            droplets,
            runners,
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
            droplets.len().max(4 * runners.len()).max(pours.len())..=1 << 20,
        )?;
        check_count("plumes", plumes.len(), 0..=Blood::MAX_PLUMES)?;
        droplets.iter().try_for_each(Droplet::check)?;
        runners.iter().try_for_each(Runner::check)?;
        plumes.iter().try_for_each(BloodPlume::check)?;
        pours.iter().try_for_each(|&(point, [radius, age])| {
            check_stain(point, radius).and(check_range("age", age, 0.0..=1.0e9))
        })?;
        let wounds = wounds.revived("max_wounds", |_, bleeder| bleeder.check().map(|()| bleeder))?;
        let (marks, empty) = (marks.revived(origin)?, Blood::new([0; 3], now));
        Ok(Blood {
            settings,
            wounds,
            droplets,
            runners,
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
