//! Floats rigid bodies on the waters, for any physics engine.
//!
//! A body is a few convex pieces, each of which is cut by the plane of the water over it. The lift and drag
//! of the wet parts are summed, and an implicit step turns them into new velocities for the engine. A vessel
//! leaves a wake, and its compartments shelter other bodies.

mod batch;
mod boat;
mod body;
mod burden;
mod contact;
mod crossing;
mod external_load;
mod floater;
mod hull_forces;
mod loads;
mod parked_pose;
mod parking;
mod path;
mod resting;
mod saved;
mod sheltering;
mod solver;
mod step;
mod step_buffers;
mod system;
mod wake_making;

pub use boat::Boat;
pub use body::{Push, WaterDrag};
pub use contact::{InWater, WaterChange, WaterEvent};

use glam::Vec3;

use self::batch::Batch;
use self::crossing::Departure;
use self::floater::Floater;
use self::resting::Resting;
use self::step_buffers::StepBuffers;
use super::Displacement;
use crate::base::{ActiveTable, Error, Id, Result, Scratch, clone_in_place, remove_unwanted};
use crate::geometry::BodyMotion;
use crate::math::{Checksum, Hashable, Pose};

/// The bodies that water can lift, and what it did to them in the last tick.
///
/// Buoyancy knows no physics engine. In each tick an adapter [`report`](Self::report)s the bodies that are
/// awake, steps the [`Environment`](crate::Environment), applies the [`pushes`](Self::pushes), and steps its
/// engine. A body that is not reported counts as asleep, and on still water it is not even visited.
#[doc(alias("floating", "hydrostatics", "Archimedes"))]
#[derive(Debug)]
pub struct Buoyancy {
    floaters: ActiveTable<Floater>,
    /// The bodies that the next step visits even on still water: those that were reported, and those owed an
    /// exit event.
    due: Vec<Id>,
    pushes: Vec<Push>,
    events: Vec<WaterEvent>,
    /// The active bodies that may lack a report. It saves an engine a search for each sleeper, and is not game state.
    unreported: Vec<Id>,
    resting: Resting,
    /// The bodies that may be tubs, in id order. The list is not game state.
    tubs: Vec<Id>,
    /// The bodies that were in a compartment's water when they were last visited.
    bathers: Vec<Id>,
    scratch: Scratch<StepBuffers>,
}

clone_in_place!(Buoyancy { floaters, due, pushes, events, unreported, resting, tubs, bathers, scratch });

impl Buoyancy {
    /// A dynamic body's mass as it was last reported, in kilograms.
    pub fn mass(&self, id: Id) -> Option<f32> {
        Some(self.floaters.get(id)?.motion.as_ref()?.mass?.mass)
    }

    pub(crate) fn new(capacity: usize) -> Self {
        let floaters = ActiveTable::new("max_bodies", capacity);
        Self {
            floaters,
            due: Vec::new(),
            pushes: Vec::new(),
            events: Vec::new(),
            unreported: Vec::new(),
            resting: Resting::new([].into_iter()),
            tubs: Vec::new(),
            bathers: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// Adds a body, or changes the shape and drag of the one with this id.
    pub fn set(&mut self, id: Id, displacement: &Displacement, drag: WaterDrag) -> Result<()> {
        let (displacement, cavity) = displacement.afloat();
        if self.floaters.get(id).is_some_and(|old| old.displacement == *displacement && old.drag == drag) {
            return Ok(());
        }
        drag.check()?;
        match self.floaters.get_mut(id) {
            Some(floater) => {
                (floater.displacement, floater.cavity, floater.drag) =
                    (displacement.clone(), cavity.cloned(), drag);
                floater.require_report();
            }
            None => self.floaters.insert(id, Floater::new(displacement.clone(), cavity.cloned(), drag))?,
        }
        if let (Some(_), Err(place)) = (cavity, self.tubs.binary_search(&id)) {
            self.tubs.insert(place, id);
        }
        self.unreported.push(id);
        self.note_reshaped(self.floaters.index_of(id));
        Ok(())
    }

    /// Has the next step size the batch of a row anew.
    fn note_reshaped(&mut self, row: Option<usize>) {
        let batch = row.and_then(|row| self.scratch.batches.get_mut(row / Batch::ROWS));
        batch.into_iter().for_each(|batch| batch.is_sized = false);
    }

    /// Makes a body a boat, or changes its throttle and rudder. With `None` the body drifts again.
    pub fn set_boat(&mut self, id: Id, boat: Option<&Boat>) -> Result<()> {
        if self.floaters.get(id).ok_or(unknown(id))?.boat.as_ref() != boat {
            boat.map_or(Ok(()), Boat::check)?;
            let floater = self.floaters.get_mut(id).ok_or(unknown(id))?;
            floater.boat = boat.copied();
            floater.anchorage.take_if(|_| boat.is_none_or(|boat| boat.anchor.is_none()));
            floater.require_report();
            self.unreported.push(id);
        }
        Ok(())
    }

    /// Removes a body. This makes no exit event.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.note_reshaped(self.floaters.index_of(id));
        self.resting.remove(id);
        self.floaters.remove(id).map(drop).ok_or(unknown(id))
    }

    /// Removes every body for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        remove_unwanted(
            self,
            keep,
            |it, last, keep| it.floaters.next_unwanted(last, false, keep),
            Self::remove,
        );
    }

    /// As [`retain`](Self::retain), but keeps the parked bodies, and costs nothing for them.
    #[doc(hidden)]
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        remove_unwanted(
            self,
            keep,
            |it, last, keep| it.floaters.next_unwanted(last, true, keep),
            Self::remove,
        );
    }

    /// Whether a body is parked.
    #[doc(hidden)]
    pub fn is_parked(&self, id: Id) -> bool {
        self.floaters.is_parked(id)
    }

    /// Says where an awake body is at the start of this tick. The order of reports does not matter.
    pub fn report(&mut self, id: Id, motion: &BodyMotion) -> Result<()> {
        motion.check()?;
        let Some(place) = self.floaters.active_index_of(id) else {
            let floater = self.floaters.get_mut(id).ok_or(unknown(id))?;
            if let Some(parked) = floater.motion.as_mut().filter(|parked| parked.pose != motion.pose) {
                (parked.pose, floater.parked_pose) = (motion.pose, None);
            }
            self.floaters.record_parked_move(id, motion.pose.position);
            return Ok(());
        };
        let floater = self.floaters.active_mut(place).1;
        if !floater.reported && !floater.contact.is_leaving() {
            self.due.push(id);
        }
        (floater.motion, floater.reported) = (Some(*motion), true);
        Ok(())
    }

    /// Says where a new body was spawned, and at what velocity, if the engine has moved it since. Call it before the body's first
    /// [`report`](Self::report), so that a bullet which has already hit the water gets a true event. Later it does nothing.
    pub fn report_spawn(&mut self, id: Id, pose: Pose, velocity: Vec3) -> Result<()> {
        let spawn = Departure::of_spawn(pose, velocity);
        spawn.check()?;
        let floater = self.floaters.get_mut(id).ok_or(unknown(id))?;
        if floater.motion.is_none() {
            floater.contact.set_spawn(spawn);
        }
        Ok(())
    }

    /// Whether a body must be reported even if it sleeps, because it is new or its shape has changed.
    pub fn needs_report(&self, id: Id) -> bool {
        self.floaters.get(id).is_some_and(|floater| floater.motion.is_none())
    }

    /// The bodies that are not parked and [need a report](Self::needs_report), in no stated order and some perhaps twice. With
    /// this, an engine need not ask about each sleeper.
    pub fn unreported(&self) -> impl Iterator<Item = Id> {
        self.unreported.iter().copied().filter(|&id| self.needs_report(id))
    }

    /// How a body lies in the water, or `None` if the body is not in water.
    pub fn in_water(&self, id: Id) -> Result<Option<InWater>> {
        Ok(self.floaters.get(id).ok_or(unknown(id))?.contact.in_water())
    }

    /// What the last step asks the engine to do, in id order. A push on a sleeping body wakes it.
    pub fn pushes(&self) -> &[Push] {
        &self.pushes
    }

    /// The bodies that entered or left the water in the last step, in id order.
    pub fn events(&self) -> &[WaterEvent] {
        &self.events
    }

    /// How many bodies there are, awake or not.
    pub fn body_count(&self) -> usize {
        self.floaters.len()
    }

    /// How many pieces the last step read the waves for, which measures that step's cost.
    #[cfg(feature = "test-support")]
    #[doc(hidden)]
    pub fn pieces_read(&self) -> usize {
        self.probe_count()
    }

    /// How many bodies were turned away because `max_bodies` existed already.
    pub fn refused(&self) -> u64 {
        self.floaters.refused()
    }

    /// The volume of a body or a sensor, in m³.
    pub(crate) fn volume(&self, id: Id) -> Option<f32> {
        self.floaters.get(id).map(|floater| floater.displacement.volume())
    }

    pub(crate) fn visits(&self) -> usize {
        self.bodies_visited() + self.probe_count()
    }

    fn probe_count(&self) -> usize {
        self.scratch.busy.iter().map(|&batch| self.scratch.batches[batch].probes.len()).sum()
    }

    /// How many bodies are not parked.
    #[doc(hidden)]
    pub fn active_count(&self) -> usize {
        self.floaters.active_count()
    }

    /// The bodies that the last step looked at, which are the only ones whose [`in_water`](Self::in_water) it can have changed.
    #[doc(hidden)]
    pub fn visited(&self) -> impl Iterator<Item = Id> {
        self.scratch.visited.iter().copied()
    }

    /// The bodies that the last step pushed though they were not reported, in id order.
    #[doc(hidden)]
    pub fn woken(&self) -> impl Iterator<Item = Id> {
        self.scratch.woken.iter().copied()
    }

    /// How many bodies the last step looked at.
    #[doc(hidden)]
    pub fn bodies_visited(&self) -> usize {
        self.scratch.visited.len()
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "body", id }
}

impl Hashable for Buoyancy {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(&self.floaters);
    }
}
