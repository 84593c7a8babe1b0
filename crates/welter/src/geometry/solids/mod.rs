//! The one model of the solid world, which every system queries.
//!
//! The solids sit in a spatial index, and one with many parts has a tree of its own. The trees only propose
//! candidates: Welter's own arithmetic decides each hit, so a query gives the same bits on every CPU.
//! Snapshots share the solids until one of them changes. The parts of moving bodies have an index of their own,
//! so a rolling barrel neither disturbs the level's tree nor makes a snapshot copy it.

mod grid_frame;
mod member;
mod mesh;
mod occlusion;
mod part;
mod primitive;
mod ray_fan;
mod raycast;
mod rounded;
mod saved;
mod segment;
mod shape;
mod solid;
mod store;
mod watch;

pub use occlusion::SolidEntry;
pub(crate) use ray_fan::RayDirections;
pub(crate) use raycast::Passes;
pub use raycast::{SolidFilter, SolidHit};
pub use shape::SolidShape;
pub use solid::{Solid, Stops};
pub(crate) use watch::SolidWatch;

use self::store::{SolidInstance, Store};
use super::Bounds;
use crate::base::clone_in_place;
use crate::base::{CopyOnWrite, Error, Id, OriginShift, PoolUse, Result};
use crate::math::{Checksum, Hashable, Pose};

/// At most this many changed boxes are recorded in a tick. Any more are merged into the last.
const MAX_CHANGES: usize = 1 << 16;
/// Room is kept for this many changed boxes, so that a game in steady state does not allocate.
const USUAL_CHANGES: usize = 256;

/// Every solid in the game. Changing one updates only its branch of the spatial index, and an edit of its terrain or voxels
/// disturbs only what lies near the edit.
///
/// ```
/// # use welter::{Environment, SolidFilter, Pose, Shape, Solid, SolidShape, Stops, glam::Vec3};
/// let mut env = Environment::default();
/// let (wall, shape) = (env.new_id(), SolidShape::new(&Shape::cuboid(1.0, 3.0, 8.0))?);
/// env.solids_mut().set(wall, &Solid::new(&shape, Pose::at(Vec3::X * 5.0)))?;
///
/// let hit = env.solids().first_hit(Vec3::ZERO, Vec3::X * 20.0, &SolidFilter::new(Stops::SIGHT))?;
/// assert!(hit.is_some_and(|hit| hit.solid == wall && (hit.distance - 4.5).abs() < 0.001));
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("collision world", "level geometry", "spatial query"))]
#[derive(Debug)]
pub struct Solids {
    /// The solids that are a part of no moving body, and those that are.
    stores: [CopyOnWrite<Store>; 2],
    refused: u64,
    /// The boxes in which solids with no owner were added, removed or changed in this tick.
    changes: Vec<Bounds>,
}

clone_in_place!(Solids { stores, refused, changes });

impl Solids {
    pub(crate) fn new(capacity: usize) -> Self {
        let stores = [(); 2].map(|()| CopyOnWrite::new(Store::new(capacity)));
        Self { stores, refused: 0, changes: Vec::new() }
    }

    /// Adds a solid, or moves, switches or reshapes the one with this id.
    pub fn set(&mut self, id: Id, solid: &Solid) -> Result<()> {
        let (found, wanted) = (self.find(id), usize::from(solid.body.is_some()));
        if found.is_some_and(|(_, old)| old.solid == *solid) {
            return Ok(());
        }
        solid.pose.check()?;
        match found {
            None if self.solid_count() == self.capacity() => {
                self.refused += 1;
                return Err(Error::Full { field: Store::SETTING, capacity: self.capacity() });
            }
            Some((store, _)) if store != wanted => self.remove(id)?,
            _ => {}
        }
        let new = SolidInstance::new(id, solid.clone());
        let bounds = new.bounds;
        let old = self.stores[wanted].make_mut().set(new)?;
        if !old.as_ref().is_some_and(|old| self.record_edit(old, solid)) {
            old.iter().for_each(|old| self.record_change(old.bounds, old.solid.owner));
            self.record_change(bounds, solid.owner);
        }
        Ok(())
    }

    /// Moves a solid. That is cheaper than to [`set`](Self::set) it again.
    pub fn set_pose(&mut self, id: Id, pose: Pose) -> Result<()> {
        let (store, old) = self.find(id).ok_or(unknown(id))?;
        if old.solid.pose != pose {
            pose.check()?;
            let owner = old.solid.owner;
            let boxes = self.stores[store].make_mut().set_pose(id, pose);
            boxes.into_iter().flatten().for_each(|bounds| self.record_change(bounds, owner));
        }
        Ok(())
    }

    /// Removes a solid.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        let (store, _) = self.find(id).ok_or(unknown(id))?;
        if let Some(old) = self.stores[store].make_mut().remove(id) {
            self.record_change(old.bounds, old.solid.owner);
        }
        Ok(())
    }

    /// Removes every solid for which `keep` gives false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        for store in 0..self.stores.len() {
            // Going from the end makes each removal move the fewest rows.
            for index in (0..self.stores[store].len()).rev() {
                let id = self.stores[store].instances.slots().id_at(index);
                if !keep(id) {
                    self.remove(id).ok();
                }
            }
        }
    }

    /// A solid as it was set.
    pub fn get(&self, id: Id) -> Result<&Solid> {
        self.find(id).map(|(_, instance)| &instance.solid).ok_or(unknown(id))
    }

    /// How many solids there are.
    pub fn solid_count(&self) -> usize {
        self.stores.iter().map(|store| store.len()).sum()
    }

    /// How many solids were turned away because `max_solids` existed already.
    pub fn refused(&self) -> u64 {
        self.refused
    }

    /// A digest of every solid. It costs the same however many there are.
    pub fn checksum(&self) -> Checksum {
        let digest = self.stores[0].digest.wrapping_add(self.stores[1].digest);
        Checksum::of(([self.capacity(), self.solid_count()], digest))
    }

    pub(crate) fn usage(&self) -> PoolUse {
        PoolUse {
            used: self.solid_count(),
            refused: self.refused,
            ..self.stores[0].instances.slots().usage()
        }
    }

    pub(crate) fn changes(&self) -> &[Bounds] {
        &self.changes
    }

    pub(crate) fn end_tick(&mut self) {
        self.changes.clear();
        for store in self.stores.iter_mut().filter(|store| store.instances.needs_rebuild()) {
            store.make_mut().instances.rebuild();
        }
    }

    pub(crate) fn shift_origin(&mut self, shift: OriginShift) {
        self.stores.iter_mut().for_each(|store| store.make_mut().shift_origin(shift));
    }

    fn capacity(&self) -> usize {
        self.stores[0].instances.slots().capacity()
    }

    /// Gives a solid, and the index of the store that has it.
    fn find(&self, id: Id) -> Option<(usize, &SolidInstance)> {
        self.stores.iter().enumerate().find_map(|(index, store)| Some((index, store.instances.get(id)?)))
    }

    /// If a solid differs from its old self only by an edit of its terrain or voxels, records where, and gives true.
    fn record_edit(&mut self, old: &SolidInstance, new: &Solid) -> bool {
        let settings = |solid: &Solid| (solid.pose, solid.stops, solid.enabled, solid.owner);
        settings(&old.solid) == settings(new)
            && new
                .shape
                .visit_edits(&old.solid.shape, |area| self.record_change(old.frame.outside(area), new.owner))
    }

    fn record_change(&mut self, bounds: Bounds, owner: Option<Id>) {
        self.changes.reserve(USUAL_CHANGES.saturating_sub(self.changes.len()));
        match (owner, self.changes.get_mut(MAX_CHANGES - 1)) {
            (Some(_), _) => {}
            (None, Some(last)) => *last = last.union(bounds),
            (None, None) => self.changes.push(bounds),
        }
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "solid", id }
}

impl Hashable for Solids {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.checksum());
    }
}
