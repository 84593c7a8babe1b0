//! The solids as they are saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::part::Part;
use super::{MAX_CHANGES, Solid, SolidInstance, SolidShape, Solids, Stops, Store};
use crate::base::{CopyOnWrite, Id, Interner, Result, Table, check_count, look_up};
use crate::geometry::{Bounds, SpatialIndex};
use crate::math::Pose;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSolids {
    shapes: Vec<(Vec<Part>, Vec<[Vec3; 3]>)>,
    solids: Table<SavedSolid>,
    changes: Vec<Bounds>,
}

#[derive(Serialize, Deserialize)]
struct SavedSolid {
    shape: usize,
    pose: Pose,
    stops: Stops,
    enabled: bool,
    owner: Option<Id>,
}

impl Solids {
    pub(crate) fn saved(&self) -> SavedSolids {
        let mut shapes = Interner::new();
        let solids = self.store.instances.mapped(|instance| {
            let Solid { ref shape, pose, stops, enabled, owner } = instance.solid;
            SavedSolid {
                shape: shapes.intern(shape.digest().to_bits(), || shape.parts()),
                pose,
                stops,
                enabled,
                owner,
            }
        });
        SavedSolids { shapes: shapes.items, solids, changes: self.changes.clone() }
    }
}

impl SavedSolids {
    pub fn into_live(self) -> Result<Solids> {
        let Self { shapes, solids, changes } = self;
        check_count("changes", changes.len(), 0..=MAX_CHANGES)?;
        changes.iter().try_for_each(|change| change.check())?;
        let (shapes, mut digest) =
            (shapes.into_iter().map(SolidShape::of_parts).collect::<Result<Vec<_>>>()?, 0_u64);
        let instances = SpatialIndex::from_saved(
            solids,
            "max_solids",
            |id, SavedSolid { shape, pose, stops, enabled, owner }| {
                pose.check()?;
                let instance = SolidInstance::new(
                    id,
                    Solid { shape: look_up(&shapes, shape)?, pose, stops, enabled, owner },
                );
                digest = digest.wrapping_add(instance.digest);
                let bounds = instance.bounds;
                Ok((instance, bounds))
            },
        )?;
        Ok(Solids { store: CopyOnWrite::new(Store { instances, digest }), changes })
    }
}
