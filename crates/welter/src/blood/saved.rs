//! Blood as it is saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::capacity::Capacity;
use super::fold::check_stain;
use super::marks::SavedMarks;
use super::throw::Throw;
use super::{Blood, BloodPlume, BloodSettings, Droplet, Marks, Rivulet, Stain, WoundState};
use crate::base::{Clock, Result, Saveable, SavedActiveTable, check_count, check_range, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBlood {
    settings: BloodSettings,
    wounds: SavedActiveTable<WoundState>,
    droplets: Vec<Droplet>,
    rivulets: Vec<Rivulet>,
    pours: Vec<SavedPour>,
    #[serde(default)]
    throws: Vec<Throw>,
    marks: SavedMarks,
    plumes: Vec<BloodPlume>,
    stains: Vec<Stain>,
    max_droplets: usize,
    /// Older files have this count, which nothing reads.
    #[serde(default, skip_serializing)]
    #[expect(dead_code, reason = "a record with a field that is not known is refused")]
    hits: u64,
    refused: u64,
}

/// Blood that has been poured, and waits for the next step.
#[derive(Serialize, Deserialize)]
struct SavedPour {
    point: Vec3,
    radius: f32,
    age: f32,
}

impl Saveable for Blood {
    type Saved = SavedBlood;

    fn saved(&self) -> SavedBlood {
        let Self { settings, droplets, rivulets, pours, throws, plumes, stains, capacity, .. } = self.clone();
        let wounds = self.wounds.mapped(WoundState::clone);
        let pours =
            pours.into_iter().map(|(point, [radius, age])| SavedPour { point, radius, age }).collect();
        let (marks, plumes, Capacity { max_droplets, refused, .. }) =
            (self.marks.saved(), plumes.list, capacity);
        SavedBlood {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            throws,
            marks,
            plumes,
            stains,
            max_droplets,
            hits: 0,
            refused,
        }
    }

    fn from_saved(record: SavedBlood, clock: &Clock, origin: DVec3) -> Result<Self> {
        let SavedBlood {
            settings,
            wounds,
            droplets,
            rivulets,
            pours,
            throws,
            marks,
            plumes,
            stains,
            max_droplets,
            refused,
            ..
        } = record;
        settings.check().and(require("refused", refused < 1 << 62))?;
        check_count(
            "max_droplets",
            max_droplets,
            droplets.len().max(4 * rivulets.len()).max(pours.len())..=1 << 20,
        )?;
        check_count("plumes", plumes.len(), 0..=Blood::MAX_PLUMES)?;
        droplets.iter().try_for_each(Droplet::check)?;
        throws.iter().try_for_each(Throw::check)?;
        rivulets.iter().try_for_each(Rivulet::check)?;
        plumes.iter().try_for_each(BloodPlume::check)?;
        pours.iter().try_for_each(|&SavedPour { point, radius, age }| {
            check_stain(point, radius).and(check_range("age", age, 0.0..=1.0e9))
        })?;
        let pours = pours.into_iter().map(|pour| (pour.point, [pour.radius, pour.age])).collect();
        let wounds = wounds.into_live("max_wounds", |_, state| state.check().map(|()| state))?;
        let (marks, mut blood) =
            (Marks::from_saved(marks, origin)?, Blood::new([0, max_droplets, 0], clock.seconds()));
        (blood.plumes.list, blood.capacity.refused) = (plumes, refused);
        blood.plumes.index();
        Ok(Blood { settings, wounds, droplets, rivulets, pours, throws, marks, stains, ..blood })
    }
}
