//! The one model of the solid world, which every system queries.

mod casts;
mod part;
mod segment;
mod solid;

use std::sync::Arc;

use glam::Vec3;

pub use casts::{Filter, Hit};
pub use solid::{Solid, SolidShape, Stops};

use self::segment::Frame;
use super::{Bounds, Tree};
use crate::base::{Error, Id, Result, Table};
use crate::math::{Checksum, Hashable};

/// A solid that has moved gets this much room in the tree, in metres, so that most moves leave it alone.
const MOVING_ROOM: f32 = 0.5;
/// More changes than this in one tick are recorded as one.
const MAX_CHANGES: usize = 256;

#[derive(Clone, Debug)]
struct Placed {
    id: Id,
    solid: Solid,
    frame: Frame,
    bounds: Bounds,
    /// What the tree holds for it.
    room: Bounds,
    digest: u64,
}

#[derive(Clone, Debug)]
struct Store {
    slot_of: Table<usize>,
    /// The tree's leaves are numbered by these slots.
    slots: Vec<Option<Placed>>,
    free: Vec<usize>,
    tree: Tree,
    /// How many solids the tree had when it was last built whole.
    built_with: usize,
    /// The sum of every solid's digest, so that a checksum need not visit them.
    digest: u64,
}

/// Every solid in the game. Changing one updates only its branch of the tree.
///
/// ```
/// # use welter::{Environment, Filter, Pose, Shape, Solid, SolidShape, Stops, glam::Vec3};
/// let mut env = Environment::default();
/// let (wall, shape) = (env.new_id(), SolidShape::new(&Shape::cuboid(1.0, 3.0, 8.0))?);
/// env.solids_mut().set(wall, &Solid::new(&shape, Pose::at(Vec3::X * 5.0)))?;
///
/// let hit = env.solids().first_hit(Vec3::ZERO, Vec3::X * 20.0, &Filter::new(Stops::SIGHT))?;
/// assert!(hit.is_some_and(|hit| hit.solid == wall && (hit.distance - 4.5).abs() < 0.001));
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solids {
    /// Snapshots share it until one of them changes a solid.
    store: Arc<Store>,
    /// Where solids with no owner came, went or changed in this tick.
    changes: Vec<Bounds>,
}

impl Solids {
    pub(crate) fn new(capacity: usize) -> Self {
        let slot_of = Table::new("max_solids", capacity);
        let store = Store {
            slot_of,
            slots: Vec::new(),
            free: Vec::new(),
            tree: Tree::default(),
            built_with: 0,
            digest: 0,
        };
        Self { store: Arc::new(store), changes: Vec::new() }
    }

    /// Adds a solid, or moves, switches or reshapes the one with this id.
    pub fn set(&mut self, id: Id, solid: &Solid) -> Result<()> {
        if self.get(id).is_ok_and(|old| old == solid) {
            return Ok(());
        }
        solid.pose.check()?;
        let store = Arc::make_mut(&mut self.store);
        let slot = match store.slot_of.get(id) {
            Some(&slot) => slot,
            None => store.claim_slot(id)?,
        };
        let old = store.slots[slot].take();
        let new = store.place(slot, id, solid.clone(), old.as_ref());
        for (bounds, owner) in
            old.map(|old| (old.bounds, old.solid.owner)).into_iter().chain([(new, solid.owner)])
        {
            self.note_change(bounds, owner);
        }
        // Inserting one by one makes a poorer tree, so a growing level is rebuilt each time it doubles.
        if self.len() >= 2 * self.store.built_with.max(32) {
            Arc::make_mut(&mut self.store).rebuild();
        }
        Ok(())
    }

    /// Removes a solid.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.get(id)?;
        let store = Arc::make_mut(&mut self.store);
        if let Some(slot) = store.slot_of.remove(id)
            && let Some(old) = store.slots[slot].take()
        {
            store.tree.remove(slot);
            store.free.push(slot);
            store.digest = store.digest.wrapping_sub(old.digest);
            store.built_with = store.built_with.min(store.slot_of.len());
            self.note_change(old.bounds, old.solid.owner);
        }
        Ok(())
    }

    /// Removes every solid that `keep` turns down.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        // From the end, where a removal moves the fewest rows.
        for index in (0..self.len()).rev() {
            let id = self.store.slot_of.id_at(index);
            if !keep(id) {
                self.remove(id).ok();
            }
        }
    }

    /// A solid as it was set.
    pub fn get(&self, id: Id) -> Result<&Solid> {
        let placed = self.store.slot_of.get(id).and_then(|&slot| self.store.slots[slot].as_ref());
        placed.map(|placed| &placed.solid).ok_or(Error::Unknown { field: "solid", id })
    }

    /// How many solids there are.
    pub fn len(&self) -> usize {
        self.store.slot_of.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many solids were turned away because `max_solids` existed already.
    pub fn refused(&self) -> u64 {
        self.store.slot_of.refused()
    }

    /// A digest of every solid. It costs the same however many there are.
    pub fn checksum(&self) -> Checksum {
        Checksum::of(([self.store.slot_of.capacity(), self.len()], self.store.digest))
    }

    pub(crate) fn changes(&self) -> &[Bounds] {
        &self.changes
    }

    pub(crate) fn end_tick(&mut self) {
        self.changes.clear();
    }

    fn note_change(&mut self, bounds: Bounds, owner: Option<Id>) {
        self.changes.reserve(MAX_CHANGES.saturating_sub(self.changes.len()));
        match (owner, self.changes.get_mut(MAX_CHANGES - 1)) {
            (Some(_), _) => {}
            (None, Some(last)) => *last = last.union(bounds),
            (None, None) => self.changes.push(bounds),
        }
    }

    pub(crate) fn shift_origin(&mut self, shift: Vec3) {
        let store = Arc::make_mut(&mut self.store);
        store.digest = 0;
        for placed in store.slots.iter_mut().flatten() {
            let mut solid = placed.solid.clone();
            solid.pose.position -= shift;
            *placed = Placed::new(placed.id, solid);
            store.digest = store.digest.wrapping_add(placed.digest);
        }
        store.rebuild();
    }
}

impl Placed {
    fn new(id: Id, solid: Solid) -> Self {
        let frame = Frame::new(solid.pose);
        let bounds = frame.outside(solid.shape.bounds());
        Self { id, digest: Checksum::of((id, &solid)).to_bits(), solid, frame, bounds, room: bounds }
    }
}

impl Store {
    fn claim_slot(&mut self, id: Id) -> Result<usize> {
        let slot = self.free.last().copied().unwrap_or(self.slots.len());
        self.slot_of.insert(id, slot)?;
        if self.free.pop().is_none() {
            self.slots.push(None);
        }
        Ok(slot)
    }

    fn place(&mut self, slot: usize, id: Id, solid: Solid, old: Option<&Placed>) -> Bounds {
        let mut new = Placed::new(id, solid);
        match old {
            Some(old)
                if old.room.contains(new.bounds)
                    && new.bounds.grown(4.0 * MOVING_ROOM).contains(old.room) =>
            {
                new.room = old.room;
            }
            Some(_) => {
                new.room = new.bounds.grown(MOVING_ROOM);
                self.tree.remove(slot);
                self.tree.insert(slot, new.room);
            }
            None => self.tree.insert(slot, new.room),
        }
        self.digest = self.digest.wrapping_add(new.digest).wrapping_sub(old.map_or(0, |old| old.digest));
        self.slots[slot].insert(new).bounds
    }

    fn rebuild(&mut self) {
        let rooms =
            self.slots.iter().enumerate().filter_map(|(slot, placed)| Some((slot, placed.as_ref()?.room)));
        self.tree = Tree::new(rooms);
        self.built_with = self.slot_of.len();
    }
}

impl Hashable for Solids {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.checksum());
    }
}
