//! The zone as it is saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{BoundingSphere, Zone, ZoneVolume};
use crate::base::{Id, Result, Table, check_point};
use crate::geometry::SpatialIndex;
use crate::math::Checksum;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedZone {
    anchors: Table<(ZoneVolume, Vec3)>,
    spheres: Table<(Vec3, f32)>,
    placed: Vec<BoundingSphere>,
    /// The released, the newly parked and the resumed.
    lists: [Vec<Id>; 3],
    is_dirty: bool,
    are_lists_final: bool,
}

impl Zone {
    pub(crate) fn saved(&self) -> SavedZone {
        SavedZone {
            anchors: self.anchors.clone(),
            spheres: self.spheres.mapped(|sphere| (sphere.center, sphere.radius)),
            placed: self.placed.clone(),
            lists: [&self.released, &self.newly_parked, &self.resumed].map(Vec::clone),
            is_dirty: self.is_dirty,
            are_lists_final: self.are_lists_final,
        }
    }
}

impl SavedZone {
    pub fn into_live(self) -> Result<Zone> {
        let Self {
            anchors,
            spheres,
            placed,
            lists: [released, newly_parked, resumed],
            is_dirty,
            are_lists_final,
        } = self;
        let anchors = anchors.into_live("max_anchors", |_, (volume, center)| {
            volume.check().and(check_point("position", center)).map(|()| (volume, center))
        })?;
        placed.iter().try_for_each(|sphere| sphere.bounds().check())?;
        let digest = spheres.iter().fold(0_u64, |sum, (id, _)| sum.wrapping_add(Checksum::of(id).to_bits()));
        let spheres = SpatialIndex::from_saved(spheres, "parked", |id, (center, radius)| {
            let sphere = BoundingSphere { id, center, radius };
            Ok((sphere, sphere.bounds()))
        })?;
        Ok(Zone {
            anchors,
            spheres,
            digest,
            is_dirty,
            placed,
            released,
            newly_parked,
            resumed,
            are_lists_final,
        })
    }
}
