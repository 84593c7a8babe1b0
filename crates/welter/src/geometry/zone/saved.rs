//! The zone as it is saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{BoundingSphere, Joints, Zone, ZoneVolume};
use crate::base::{Clock, Id, Result, Saveable, Scratch, Table, check_point};
use crate::geometry::SpatialIndex;
use crate::math::Checksum;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedZone {
    anchors: Table<SavedAnchor>,
    /// Around each parked thing.
    spheres: Table<SavedSphere>,
    placed: Vec<BoundingSphere>,
    released: Vec<Id>,
    newly_parked: Vec<Id>,
    resumed: Vec<Id>,
    is_dirty: bool,
    are_lists_final: bool,
    #[serde(default)]
    joints: Vec<[Id; 2]>,
}

#[derive(Serialize, Deserialize)]
struct SavedAnchor {
    volume: ZoneVolume,
    center: Vec3,
}

#[derive(Serialize, Deserialize)]
struct SavedSphere {
    center: Vec3,
    radius: f32,
}

impl Saveable for Zone {
    type Saved = SavedZone;

    fn saved(&self) -> SavedZone {
        SavedZone {
            anchors: self.anchors.mapped(|&(volume, center)| SavedAnchor { volume, center }),
            spheres: self
                .spheres
                .mapped(|&BoundingSphere { center, radius, .. }| SavedSphere { center, radius }),
            placed: self.placed.clone(),
            released: self.released.clone(),
            newly_parked: self.newly_parked.clone(),
            resumed: self.resumed.clone(),
            is_dirty: self.is_dirty,
            are_lists_final: self.are_lists_final,
            joints: self.joints.pairs().to_vec(),
        }
    }

    fn from_saved(record: SavedZone, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedZone {
            anchors,
            spheres,
            placed,
            released,
            newly_parked,
            resumed,
            is_dirty,
            are_lists_final,
            joints: pairs,
        } = record;
        let mut joints = Joints::default();
        joints.set(&pairs);
        let anchors =
            SpatialIndex::from_saved(anchors, "max_anchors", |_, SavedAnchor { volume, center }| {
                volume
                    .check()
                    .and(check_point("position", center))
                    .map(|()| ((volume, center), volume.bounds(center)))
            })?;
        placed.iter().try_for_each(|sphere| sphere.bounds().check())?;
        let digest = spheres.iter().fold(0_u64, |sum, (id, _)| sum.wrapping_add(Checksum::of(id).to_bits()));
        let spheres = SpatialIndex::from_saved(spheres, "parked", |id, SavedSphere { center, radius }| {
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
            joints,
            leaders: Scratch::default(),
        })
    }
}
