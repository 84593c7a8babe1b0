//! The one model of the solid world, which every system queries.
//!
//! The solids sit in a spatial index, and one with many parts has a tree of its own. The trees only propose
//! candidates: Welter's own arithmetic decides each hit, so a query gives the same bits on every CPU.
//! Snapshots share the solids until one of them changes.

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

pub use occlusion::SolidEntry;
pub(crate) use ray_fan::RayDirections;
pub use raycast::{SolidFilter, SolidHit};
pub use shape::SolidShape;
pub use solid::{Solid, Stops};

use self::segment::Frame;
use super::{Bounds, SpatialIndex};
use crate::base::clone_in_place;
use crate::base::{CopyOnWrite, Error, Id, OriginShift, PoolUse, Result};
use crate::math::{Checksum, Hashable};

/// At most this many changed boxes are recorded in a tick. Any more are merged into the last.
const MAX_CHANGES: usize = 256;

/// A solid, with what queries need of it worked out in advance.
#[derive(Clone, Debug)]
struct SolidInstance {
    id: Id,
    solid: Solid,
    frame: Frame,
    bounds: Bounds,
    digest: u64,
}

#[derive(Debug)]
struct Store {
    instances: SpatialIndex<SolidInstance>,
    /// The sum of every solid's digest, so that a checksum need not visit the solids.
    digest: u64,
}

clone_in_place!(Store { instances, digest });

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
    store: CopyOnWrite<Store>,
    /// The boxes in which solids with no owner were added, removed or changed in this tick.
    changes: Vec<Bounds>,
}

clone_in_place!(Solids { store, changes });

impl Solids {
    pub(crate) fn new(capacity: usize) -> Self {
        let store = Store { instances: SpatialIndex::new("max_solids", capacity), digest: 0 };
        Self { store: CopyOnWrite::new(store), changes: Vec::new() }
    }

    /// Adds a solid, or moves, switches or reshapes the one with this id.
    pub fn set(&mut self, id: Id, solid: &Solid) -> Result<()> {
        if self.get(id).is_ok_and(|old| old == solid) {
            return Ok(());
        }
        solid.pose.check()?;
        let (store, new) = (self.store.make_mut(), SolidInstance::new(id, solid.clone()));
        let (bounds, digest) = (new.bounds, new.digest);
        let old = store.instances.set(id, new, bounds)?;
        store.digest =
            store.digest.wrapping_add(digest).wrapping_sub(old.as_ref().map_or(0, |old| old.digest));
        if !old.as_ref().is_some_and(|old| self.record_edit(old, solid)) {
            old.iter().for_each(|old| self.record_change(old.bounds, old.solid.owner));
            self.record_change(bounds, solid.owner);
        }
        Ok(())
    }

    /// Removes a solid.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.get(id)?;
        let store = self.store.make_mut();
        if let Some(old) = store.instances.remove(id) {
            store.digest = store.digest.wrapping_sub(old.digest);
            self.record_change(old.bounds, old.solid.owner);
        }
        Ok(())
    }

    /// Removes every solid for which `keep` gives false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        // Going from the end makes each removal move the fewest rows.
        for index in (0..self.solid_count()).rev() {
            let id = self.store.instances.slots().id_at(index);
            if !keep(id) {
                self.remove(id).ok();
            }
        }
    }

    /// A solid as it was set.
    pub fn get(&self, id: Id) -> Result<&Solid> {
        self.store
            .instances
            .get(id)
            .map(|instance| &instance.solid)
            .ok_or(Error::Unknown { field: "solid", id })
    }

    /// How many solids there are.
    pub fn solid_count(&self) -> usize {
        self.store.instances.slots().len()
    }

    /// How many solids were turned away because `max_solids` existed already.
    pub fn refused(&self) -> u64 {
        self.store.instances.slots().refused()
    }

    /// A digest of every solid. It costs the same however many there are.
    pub fn checksum(&self) -> Checksum {
        Checksum::of(([self.store.instances.slots().capacity(), self.solid_count()], self.store.digest))
    }

    pub(crate) fn usage(&self) -> PoolUse {
        self.store.instances.slots().usage()
    }

    pub(crate) fn changes(&self) -> &[Bounds] {
        &self.changes
    }

    pub(crate) fn end_tick(&mut self) {
        self.changes.clear();
        if self.store.instances.needs_rebuild() {
            self.store.make_mut().instances.rebuild();
        }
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
        self.changes.reserve(MAX_CHANGES.saturating_sub(self.changes.len()));
        match (owner, self.changes.get_mut(MAX_CHANGES - 1)) {
            (Some(_), _) => {}
            (None, Some(last)) => *last = last.union(bounds),
            (None, None) => self.changes.push(bounds),
        }
    }

    pub(crate) fn shift_origin(&mut self, shift: OriginShift) {
        let store = self.store.make_mut();
        store.digest = 0;
        store.instances.move_all(|instance| {
            let mut solid = instance.solid.clone();
            solid.pose.position -= shift;
            *instance = SolidInstance::new(instance.id, solid);
            store.digest = store.digest.wrapping_add(instance.digest);
            instance.bounds
        });
    }
}

impl SolidInstance {
    fn new(id: Id, solid: Solid) -> Self {
        let frame = Frame::new(solid.pose);
        let bounds = frame.outside(solid.shape.bounds());
        Self { id, digest: Checksum::of((id, &solid)).to_bits(), solid, frame, bounds }
    }

    /// A digest that changes when the solid does, unless that is only by an edit outside `area`.
    fn digest_within(&self, area: Bounds) -> u64 {
        let inside = area.mapped(&self.frame.inverse, -(self.frame.inverse * self.frame.origin));
        let near = self.solid.shape.digest_within(inside);
        near.map_or(self.digest, |near| Checksum::of(((self.id, self.solid.pose), near)).to_bits())
    }
}

impl Hashable for Solids {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.checksum());
    }
}
