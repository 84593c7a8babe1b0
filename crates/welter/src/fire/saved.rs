//! Fire as it is saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::combustible::{Combustible, SavedCombustible};
use super::cover_sweep::CoverSweep;
use super::creep::Creep;
use super::ground::{Ground, MAX_SOAKED};
use super::orders::check_ball;
use super::parts::{Part, Parts};
use super::patch::SavedPatch;
use super::puddle::Spills;
use super::{FireEvent, FireOrder, Fires, Patch};
use crate::base::{
    Clock, CopyOnWrite, Id, Interner, MAX_CAPACITY, Result, Saveable, SavedActiveTable, Table, check_count,
    require,
};
use crate::geometry::SpatialIndex;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedFires {
    combustibles: Table<SavedCombustible>,
    burning: Vec<Id>,
    patches: SavedActiveTable<SavedPatch>,
    max_cells: usize,
    refused_cells: u64,
    soaked: Vec<SavedSoakedGround>,
    pending_ignitions: Vec<SavedIgnition>,
    events: Vec<FireEvent>,
    pending_orders: Vec<FireOrder>,
    order_events: Vec<FireEvent>,
    moved: Vec<Id>,
    #[serde(default)]
    was_doused: Option<bool>,
    /// The parts of each large shape, once however many things have it.
    #[serde(default)]
    shapes: Vec<Vec<Part>>,
    #[serde(default)]
    creeps: Vec<(Id, Creep)>,
    #[serde(default)]
    spills: Spills,
    #[serde(default)]
    cover_sweep: Option<CoverSweep>,
}

/// A ball in which the ground has been doused.
#[derive(Serialize, Deserialize)]
struct SavedSoakedGround {
    center: Vec3,
    radius: f32,
    /// The game time at which the ground is dry again.
    dry_at: f64,
}

/// A ball in which the next step lights the ground.
#[derive(Serialize, Deserialize)]
struct SavedIgnition {
    center: Vec3,
    radius: f32,
}

impl Saveable for Fires {
    type Saved = SavedFires;

    fn saved(&self) -> SavedFires {
        let soaked = self.ground.soaked.iter();
        let ignitions = self.ground.pending_ignitions.iter();
        let mut shapes = Interner::new();
        let large = self.combustibles.iter().filter_map(|(_, thing)| thing.parts.as_deref());
        large.for_each(|shape| _ = shapes.intern(shape.digest, || shape.list.clone()));
        SavedFires {
            shapes: shapes.items,
            spills: self.spills.clone(),
            cover_sweep: self.cover_sweep,
            creeps: self.creeps.all.iter().map(|(id, creep)| (*id, Creep::clone(creep))).collect(),
            combustibles: self.combustibles.mapped(Combustible::saved),
            burning: self.burning.iter().map(|&(id, _)| id).collect(),
            patches: self.ground.patches.mapped(Patch::saved),
            max_cells: self.ground.capacity,
            refused_cells: self.ground.refused,
            soaked: soaked
                .map(|&((center, radius), dry_at)| SavedSoakedGround { center, radius, dry_at })
                .collect(),
            pending_ignitions: ignitions.map(|&(center, radius)| SavedIgnition { center, radius }).collect(),
            events: self.events.clone(),
            pending_orders: self.pending_orders.clone(),
            order_events: self.order_events.clone(),
            moved: self.moved.clone(),
            was_doused: self.was_doused,
        }
    }

    fn from_saved(record: SavedFires, clock: &Clock, _: DVec3) -> Result<Self> {
        let SavedFires {
            combustibles,
            burning,
            patches,
            max_cells,
            refused_cells,
            soaked,
            pending_ignitions,
            events,
            pending_orders,
            order_events,
            moved,
            was_doused,
            shapes,
            creeps,
            spills,
            cover_sweep,
        } = record;
        spills.check().and(cover_sweep.as_ref().map_or(Ok(()), CoverSweep::check))?;
        let shapes =
            shapes.into_iter().map(|list| Parts::of(list).map(|parts| (parts.digest, Arc::new(parts))));
        let shapes = shapes.collect::<Result<BTreeMap<_, _>>>()?;
        let mut descs_digest = 0_u64;
        let combustibles = SpatialIndex::from_saved(combustibles, "max_flammables", |id, saved| {
            let parts = saved.desc.parts.and_then(|digest| shapes.get(&digest)).cloned();
            require("parts", parts.is_some() == saved.desc.parts.is_some())?;
            let combustible = saved.into_live(id, parts)?;
            descs_digest = descs_digest.wrapping_add(combustible.desc_digest());
            let bounds = combustible.obb.bounds();
            Ok((combustible, bounds))
        })?;
        let is_lit = |&id: &Id| combustibles.get(id).is_some_and(|combustible| combustible.lit.is_some());
        require("burning", burning.is_sorted_by(|a, b| a < b) && burning.iter().all(is_lit))?;
        let burning = burning.into_iter().filter_map(|id| Some((id, combustibles.slot_of(id)?))).collect();

        let patches = patches.into_live("max_patches", |id, saved| saved.into_live(id, clock.seconds()))?;
        require(
            "patches",
            patches.iter().all(|(id, _)| combustibles.get(id).is_none()) && refused_cells < 1 << 62,
        )?;
        check_count("max_burning_cells", max_cells, 0..=MAX_CAPACITY).and(check_count(
            "soaked",
            soaked.len(),
            0..=MAX_SOAKED,
        ))?;
        let soaked: Vec<_> = soaked.into_iter().map(|it| ((it.center, it.radius), it.dry_at)).collect();
        let pending_ignitions: Vec<_> =
            pending_ignitions.into_iter().map(|it| (it.center, it.radius)).collect();
        soaked
            .iter()
            .map(|(ball, _)| ball)
            .chain(&pending_ignitions)
            .try_for_each(|&(center, radius)| check_ball(center, radius))?;
        let mut ground = Ground {
            patches,
            refused: refused_cells,
            soaked,
            pending_ignitions,
            ..Ground::new(0, max_cells)
        };
        ground.index_patches();
        let mut fires = Fires {
            sources: combustibles.iter().filter(|(_, it)| it.desc.is_source).map(|(id, _)| id).collect(),
            combustibles,
            descs_digest,
            burning,
            ground,
            spills,
            cover_sweep,
            events,
            pending_orders,
            order_events,
            moved,
            was_doused,
            ..Fires::new([0; 3], *clock)
        };
        require("parts", creeps.is_sorted_by(|a, b| a.0 < b.0))?;
        for (id, creep) in creeps {
            let shape = fires.combustibles.get(id).and_then(|thing| thing.parts.as_deref());
            shape.map_or(require("parts", false), |shape| creep.check(shape))?;
            fires.creeps.all.push((id, CopyOnWrite::new(creep)));
        }
        fires.follow_all_flames();
        fires.measure_submerged();
        Ok(fires)
    }
}
