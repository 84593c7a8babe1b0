//! The solids as they are saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::part::Part;
use super::{MAX_CHANGES, Placed, Solid, SolidShape, Solids, Stops, Store};
use crate::base::{Catalogue, Id, Result, Shared, Table, check_count, look_up};
use crate::geometry::{Bounds, Located};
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
        let mut shapes = Catalogue::new();
        let solids = self.store.placed.mapped(|placed| {
            let Solid { ref shape, pose, stops, enabled, owner } = placed.solid;
            SavedSolid {
                shape: shapes.place(shape.digest().to_bits(), || shape.parts()),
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
    pub fn revived(self) -> Result<Solids> {
        let Self { shapes, solids, changes } = self;
        check_count("changes", changes.len(), 0..=MAX_CHANGES)?;
        changes.iter().try_for_each(|change| change.check())?;
        let (shapes, mut digest) =
            (shapes.into_iter().map(SolidShape::of_parts).collect::<Result<Vec<_>>>()?, 0_u64);
        let placed = Located::revived(
            solids,
            "max_solids",
            |id, SavedSolid { shape, pose, stops, enabled, owner }| {
                pose.check()?;
                let placed =
                    Placed::new(id, Solid { shape: look_up(&shapes, shape)?, pose, stops, enabled, owner });
                digest = digest.wrapping_add(placed.digest);
                let bounds = placed.bounds;
                Ok((placed, bounds))
            },
        )?;
        Ok(Solids { store: Shared::new(Store { placed, digest }), changes })
    }
}
