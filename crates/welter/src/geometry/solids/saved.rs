//! The solids as they are saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::member::Member;
use super::mesh::TriangleMesh;
use super::part::Part;
use super::solid::Listing;
use super::{MAX_CHANGES, Solid, SolidInstance, SolidShape, Solids, Stops, Store};
use crate::base::{Clock, CopyOnWrite, Id, Interner, Result, Saveable, Table, check_count, look_up};
use crate::geometry::Bounds;
use crate::math::Pose;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSolids {
    /// Each shape is stored once, however many solids have it.
    shapes: Vec<SavedShape>,
    solids: Table<SavedSolid>,
    changes: Vec<Bounds>,
}

#[derive(Serialize, Deserialize)]
struct SavedSolid {
    /// An index into the shapes.
    shape: usize,
    pose: Pose,
    stops: Stops,
    enabled: bool,
    owner: Option<Id>,
    #[serde(default)]
    body: Option<Id>,
    #[serde(default)]
    transmittance: f32,
    #[serde(default)]
    has_moved: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedShape {
    #[serde(default)]
    members: Vec<Member>,
    /// Older files have these two lists in place of `members`.
    #[serde(default, skip_serializing)]
    convex: Vec<Part>,
    #[serde(default, skip_serializing)]
    triangles: Vec<[Vec3; 3]>,
}

impl SavedShape {
    fn of(shape: &SolidShape) -> Self {
        Self { members: shape.members().to_vec(), convex: Vec::new(), triangles: Vec::new() }
    }

    fn into_live(self) -> Result<SolidShape> {
        let Self { mut members, convex, triangles } = self;
        members.extend(convex.into_iter().map(Member::Convex));
        if !triangles.is_empty() {
            let corners = (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
            members.push(Member::Mesh(TriangleMesh::new(triangles.as_flattened().into(), corners)?));
        }
        SolidShape::of_members(members)
    }
}

impl Saveable for Solids {
    type Saved = SavedSolids;

    fn saved(&self) -> SavedSolids {
        let mut shapes = Interner::new();
        let [fixed, moving] =
            self.stores.each_ref().map(|store| store.instances.mapped(|it| (it.solid.clone(), it.moves)));
        let solids = fixed.merged(moving, self.refused).mapped(
            |&(Solid { ref shape, pose, stops, enabled, owner, body, transmittance }, has_moved)| {
                let shape = shapes.intern(shape.digest().to_bits(), || SavedShape::of(shape));
                SavedSolid { shape, pose, stops, enabled, owner, body, transmittance, has_moved }
            },
        );
        SavedSolids { shapes: shapes.items, solids, changes: self.changes.clone() }
    }

    fn from_saved(record: SavedSolids, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedSolids { shapes, solids, changes } = record;
        check_count("changes", changes.len(), 0..=MAX_CHANGES)?;
        changes.iter().try_for_each(|change| change.check())?;
        let shapes = shapes.into_iter().map(SavedShape::into_live).collect::<Result<Vec<_>>>()?;
        let instances = solids.into_live(
            Store::SETTING,
            |id, SavedSolid { shape, pose, stops, enabled, owner, body, transmittance, has_moved }| {
                let shape = look_up(&shapes, shape)?;
                let solid = Solid { shape, pose, stops, enabled, owner, body, transmittance };
                solid.check().map(|()| SolidInstance::new(id, solid, has_moved))
            },
        )?;
        let (refused, mut solids) = (instances.refused(), Solids::new(0));
        instances.iter().for_each(|(id, instance)| solids.list(id, None, Some(Listing::of(&instance.solid))));
        let [fixed, moving] = instances.partition(|instance| instance.moves).map(Store::of);
        Ok(Solids { stores: [fixed?, moving?].map(CopyOnWrite::new), refused, changes, ..solids })
    }
}
