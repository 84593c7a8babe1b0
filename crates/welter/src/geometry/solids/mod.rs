//! The one model of the solid world, which every system queries.
//!
//! The solids sit in a spatial index, and one with many parts has a tree of its own. The trees only propose
//! candidates: Welter's own arithmetic decides each hit, so a query gives the same bits on every CPU.
//! The solids that move have an index of their own, so a rolling barrel or a door does not disturb the level's, and a
//! snapshot copies them together.

mod barriers;
mod column;
mod depth_fan;
mod grid_frame;
mod haze;
mod member;
mod mesh;
mod occlusion;
mod owners;
mod part;
mod primitive;
mod ray_fan;
mod raycast;
mod rounded;
mod saved;
mod segment;
mod shape;
mod sight_lines;
mod solid;
mod store;
mod watch;

pub(crate) use column::Slab;
pub(crate) use depth_fan::DepthFan;
pub(crate) use haze::Haze;
pub(crate) use occlusion::PartBounds;
pub use occlusion::SolidEntry;
pub(crate) use owners::OrientedBox;
pub(crate) use ray_fan::RayDirections;
pub(crate) use raycast::Passes;
pub use raycast::{SolidFilter, SolidHit};
pub(crate) use segment::{segment_query, segment_touches};
pub use shape::SolidShape;
pub(crate) use sight_lines::LastBlocker;
pub use solid::{Solid, Stops};
pub(crate) use watch::SolidWatch;

use self::solid::Listing;
use self::store::{SolidInstance, Store};
use super::Bounds;
use crate::base::clone_in_place;
use crate::base::{
    CopyOnWrite, Error, Id, OriginShift, PoolUse, Result, Scratch, clear_and_reserve, give_back,
    remove_unwanted, reserve_total,
};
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
    /// The solids that stand still, and those that have moved or are a part of a moving body. Only [`SolidInstance::is_scenery`] depends on which has one.
    stores: [CopyOnWrite<Store>; 2],
    refused: u64,
    /// The boxes in which scenery was added, removed or changed in this tick.
    changes: Vec<Bounds>,
    /// Those of the tick before, for what is only seen.
    last_changes: Scratch<Vec<Bounds>>,
    /// The solids that were added, removed or changed since they had the checksum `touched_since`. It is a cache.
    touched: Vec<Id>,
    touched_since: Option<Checksum>,
    /// Each solid that has an owner, after that owner, in order. It is a cache, and so is the count of the solids that dim sight.
    owned: CopyOnWrite<Vec<(Id, Id)>>,
    dimmers: usize,
}

clone_in_place!(Solids { stores, refused, changes, last_changes, touched, touched_since, owned, dimmers });

impl Solids {
    pub(crate) fn new(capacity: usize) -> Self {
        let stores = [(); 2].map(|()| CopyOnWrite::new(Store::new(capacity)));
        Self {
            stores,
            refused: 0,
            changes: Vec::new(),
            last_changes: Scratch::default(),
            touched: Vec::new(),
            touched_since: None,
            owned: CopyOnWrite::default(),
            dimmers: 0,
        }
    }

    /// Adds a solid, or moves, switches or reshapes the one with this id.
    pub fn set(&mut self, id: Id, solid: &Solid) -> Result<()> {
        let found = self.find(id);
        if found.is_some_and(|(_, old)| old.solid == *solid) {
            return Ok(());
        }
        solid.check()?;
        if found.is_none() && self.solid_count() == self.capacity() {
            self.refused += 1;
            return Err(Error::Full { field: Store::SETTING, capacity: self.capacity() });
        }
        let has_moved = found.is_some_and(|(store, old)| store == 1 || old.solid.pose != solid.pose);
        let wanted = usize::from(has_moved || solid.body.is_some());
        if found.is_some_and(|(store, _)| store != wanted) {
            self.set_moving(id)?;
        }
        self.touch(id);
        let new = SolidInstance::new(id, solid.clone(), wanted == 1);
        let (bounds, is_scenery) = (new.bounds, new.is_scenery());
        let old = self.stores[wanted].make_mut().set(new)?;
        self.list(id, old.as_ref().map(|old| Listing::of(&old.solid)), Some(Listing::of(solid)));
        if !old.as_ref().is_some_and(|old| self.record_edit(old, solid)) {
            match old {
                Some(old) if old.is_scenery() == is_scenery => {
                    self.record_move([old.bounds, bounds], is_scenery)
                }
                _ => {
                    old.iter().for_each(|old| self.record_change(old.bounds, old.is_scenery()));
                    self.record_change(bounds, is_scenery);
                }
            }
        }
        Ok(())
    }

    /// Moves a solid. That is cheaper than to [`set`](Self::set) it again.
    pub fn set_pose(&mut self, id: Id, pose: Pose) -> Result<()> {
        let Some(slot) = self.stores[1].instances.slot_of(id) else {
            let has_moved = self.get(id)?.pose != pose;
            return if has_moved {
                pose.check().and_then(|()| self.set_moving(id)).and_then(|()| self.set_pose(id, pose))
            } else {
                Ok(())
            };
        };
        let SolidInstance { solid: Solid { pose: old_pose, owner, .. }, bounds: old, .. } =
            *self.stores[1].instances.at(slot);
        if old_pose != pose {
            pose.check()?;
            self.touch(id);
            let new = self.stores[1].make_mut().set_pose(slot, pose);
            self.record_move([old, new], owner.is_none());
        }
        Ok(())
    }

    /// Removes a solid.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        let (store, _) = self.find(id).ok_or(unknown(id))?;
        self.touch(id);
        if let Some(old) = self.stores[store].make_mut().remove(id) {
            self.list(id, Some(Listing::of(&old.solid)), None);
            self.record_change(old.bounds, old.is_scenery());
        }
        Ok(())
    }

    /// Removes every solid for which `keep` gives false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        for store in 0..self.stores.len() {
            remove_unwanted(
                self,
                &mut keep,
                |it, last, keep| it.stores[store].instances.next_unwanted(last, keep),
                Self::remove,
            );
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

    /// Gives the same solids with no copy of them, for queries. While it lives, a change to these has to copy them.
    pub(crate) fn share(&self) -> Self {
        Self {
            stores: self.stores.clone(),
            changes: Vec::new(),
            last_changes: Scratch::default(),
            touched: Vec::new(),
            touched_since: None,
            owned: self.owned.clone(),
            ..*self
        }
    }

    /// The box around a solid.
    pub(crate) fn bounds_of(&self, id: Id) -> Option<Bounds> {
        self.find(id).map(|(_, instance)| instance.bounds)
    }

    pub(crate) fn usage(&self) -> PoolUse {
        PoolUse { used: self.solid_count(), refused: self.refused, ..self.stores[0].instances.usage() }
    }

    pub(crate) fn changes(&self) -> &[Bounds] {
        &self.changes
    }

    pub(crate) fn last_changes(&self) -> &[Bounds] {
        &self.last_changes
    }

    /// The solids that may differ from those that had this checksum, some of them twice. `None` says that any may.
    pub(crate) fn touched_since(&self, checksum: Checksum) -> Option<&[Id]> {
        (self.touched_since == Some(checksum)).then_some(&self.touched)
    }

    pub(crate) fn end_tick(&mut self) {
        clear_and_reserve(&mut self.last_changes, USUAL_CHANGES);
        self.last_changes.append(&mut self.changes);
        self.touched.clear();
        give_back(&mut self.changes);
        give_back(&mut self.touched);
        self.touched_since = Some(self.checksum());
        for store in self.stores.iter_mut().filter(|store| store.instances.has_grown()) {
            store.make_mut().instances.end_tick();
        }
    }

    pub(crate) fn shift_origin(&mut self, shift: OriginShift) {
        self.touched_since = None;
        self.stores.iter_mut().for_each(|store| store.make_mut().shift_origin(shift));
    }

    /// Takes a solid from the store of those that stand still to the other.
    fn set_moving(&mut self, id: Id) -> Result<()> {
        let old = self.stores[0].make_mut().remove(id).ok_or(unknown(id))?;
        self.record_change(old.bounds, old.solid.owner.is_some() && old.is_scenery());
        self.stores[1].make_mut().set(SolidInstance::new(id, old.solid, true)).map(drop)
    }

    #[inline]
    fn touch(&mut self, id: Id) {
        reserve_total(&mut self.touched, USUAL_CHANGES);
        if self.touched.len() < MAX_CHANGES { self.touched.push(id) } else { self.touched_since = None }
    }

    fn capacity(&self) -> usize {
        self.stores[0].instances.usage().capacity
    }

    /// Gives a solid, and the index of the store that has it.
    fn find(&self, id: Id) -> Option<(usize, &SolidInstance)> {
        self.stores
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, store)| Some((index, store.instances.get(id)?)))
    }

    /// If a solid differs from its old self only by an edit of its terrain or voxels, records where, and gives true.
    fn record_edit(&mut self, old: &SolidInstance, new: &Solid) -> bool {
        let settings = |solid: &Solid| {
            (solid.pose, solid.stops, solid.enabled, solid.owner, solid.body, solid.transmittance)
        };
        settings(&old.solid) == settings(new)
            && new.shape.visit_edits(&old.solid.shape, |area| {
                self.record_change(old.frame.outside(area), old.is_scenery())
            })
    }

    /// Records where a solid was and is, in one box if the two overlap.
    #[inline]
    fn record_move(&mut self, [old, new]: [Bounds; 2], is_scenery: bool) {
        if old.overlaps(new) {
            self.record_change(old.union(new), is_scenery);
        } else {
            [old, new].into_iter().for_each(|bounds| self.record_change(bounds, is_scenery));
        }
    }

    #[inline]
    fn record_change(&mut self, bounds: Bounds, is_scenery: bool) {
        reserve_total(&mut self.changes, USUAL_CHANGES);
        match (is_scenery, self.changes.get_mut(MAX_CHANGES - 1)) {
            (false, _) => {}
            (true, Some(last)) => *last = last.union(bounds),
            (true, None) => self.changes.push(bounds),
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
