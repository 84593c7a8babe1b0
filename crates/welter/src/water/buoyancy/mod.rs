//! Floats rigid bodies on the waters, for any physics engine.
//!
//! A body is a few convex pieces, each of which is cut by the plane of the water over it. The lift and drag
//! of the wet parts are summed, and an implicit step turns them into new velocities for the engine. Bodies do
//! not disturb the water or shelter each other.

mod batch;
mod boat;
mod body;
mod contact;
mod crossing;
mod floater;
mod loads;
mod parked_pose;
mod parking;
mod path;
mod resting;
mod saved;
mod solver;
mod system;

pub use boat::Boat;
pub use body::{Push, WaterDrag};
pub use contact::{InWater, WaterChange, WaterEvent};

use glam::Vec3;

use self::batch::Batch;
use self::crossing::Departure;
use self::floater::Floater;
use self::resting::Resting;
use super::{Displacement, Waters};
use crate::base::clone_in_place;
use crate::base::{
    ActiveTable, Clock, Error, Id, Result, Scratch, Threads, clear_and_reserve, parallel_for_each,
};
use crate::geometry::BodyMotion;
use crate::math::{Checksum, Hashable, Pose};

/// With fewer bodies to visit than this, other threads would cost more than they save.
const MIN_PARALLEL_BODIES: usize = 512;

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
    /// While this is off, every body has been reported. It saves an engine a search for each sleeper, and is not game state.
    may_lack_report: bool,
    resting: Resting,
    scratch: Scratch<StepBuffers>,
}

clone_in_place!(Buoyancy { floaters, due, pushes, events, may_lack_report, resting, scratch });

/// Working memory for one step.
#[derive(Debug, Default)]
struct StepBuffers {
    batches: Vec<Batch>,
    /// The rows of the bodies that are in water. It is filled only in a step that parks a body.
    wet: Vec<usize>,
    /// How many bodies the batches have room for. It is `None` after a body's shape has changed.
    room: Option<usize>,
}

impl Buoyancy {
    pub(crate) fn new(capacity: usize) -> Self {
        let floaters = ActiveTable::new("max_bodies", capacity);
        Self {
            floaters,
            due: Vec::new(),
            pushes: Vec::new(),
            events: Vec::new(),
            may_lack_report: true,
            resting: Resting::default(),
            scratch: Scratch::default(),
        }
    }

    /// Adds a body, or changes the shape and drag of the one with this id.
    pub fn set(&mut self, id: Id, displacement: &Displacement, drag: WaterDrag) -> Result<()> {
        let old = self.floaters.get_mut(id);
        if old.as_ref().is_some_and(|floater| floater.displacement == *displacement && floater.drag == drag) {
            return Ok(());
        }
        drag.check()?;
        (self.scratch.room, self.may_lack_report) = (None, true);
        match old {
            Some(floater) => {
                (floater.displacement, floater.drag) = (displacement.clone(), drag);
                floater.require_report();
            }
            None => {
                self.floaters.insert(id, Floater::new(displacement.clone(), drag))?;
                self.resting.insert(self.floaters.index_of(id).ok_or(unknown(id))?, self.floaters.len() - 1);
            }
        }
        Ok(())
    }

    /// Makes a body a boat, or changes its throttle and rudder. With `None` the body drifts again.
    pub fn set_boat(&mut self, id: Id, boat: Option<&Boat>) -> Result<()> {
        let floater = self.floaters.get_mut(id).ok_or(unknown(id))?;
        if floater.boat.as_ref() != boat {
            boat.map_or(Ok(()), Boat::check)?;
            (floater.boat, self.may_lack_report) = (boat.copied(), true);
            floater.require_report();
        }
        Ok(())
    }

    /// Removes a body. This makes no exit event.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.resting.remove(self.floaters.index_of(id).ok_or(unknown(id))?, self.floaters.len());
        self.floaters.remove(id).map(drop).ok_or(unknown(id))
    }

    /// Removes every body for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.floaters.retain(keep);
    }

    /// As [`retain`](Self::retain), but keeps the parked bodies, and costs nothing for them.
    #[doc(hidden)]
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        self.floaters.retain_active(keep);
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
        self.resting.forget(self.floaters.active_rows()[place]);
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
        self.may_lack_report && self.floaters.get(id).is_some_and(|floater| floater.motion.is_none())
    }

    /// Whether [`needs_report`](Self::needs_report) may be true for any body. While it is not, an engine can skip its sleepers.
    pub fn may_need_reports(&self) -> bool {
        self.may_lack_report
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
        self.scratch.batches.iter().map(|batch| batch.probes.len()).sum()
    }

    /// How many bodies were turned away because `max_bodies` existed already.
    pub fn refused(&self) -> u64 {
        self.floaters.refused()
    }

    pub(crate) fn visits(&self) -> usize {
        self.scratch.batches.iter().map(|batch| batch.visits.len() + batch.probes.len()).sum()
    }

    /// How many bodies are not parked.
    #[doc(hidden)]
    pub fn active_count(&self) -> usize {
        self.floaters.active_rows().len()
    }

    /// The bodies that the last step looked at, which are the only ones whose [`in_water`](Self::in_water) it can have changed.
    #[doc(hidden)]
    pub fn visited(&self) -> impl Iterator<Item = Id> {
        self.scratch.batches.iter().flat_map(|batch| &batch.visits).map(|visit| visit.0)
    }

    /// The bodies that the last step pushed though they were not reported, in id order.
    #[doc(hidden)]
    pub fn woken(&self) -> impl Iterator<Item = Id> {
        self.scratch.batches.iter().flat_map(|batch| &batch.woken).copied()
    }

    /// How many bodies the last step looked at.
    #[doc(hidden)]
    pub fn bodies_visited(&self) -> usize {
        self.scratch.batches.iter().map(|batch| batch.visits.len()).sum()
    }

    pub(crate) fn step(&mut self, waters: &Waters, clock: &Clock, threads: Option<&dyn Threads>) {
        self.preallocate();
        self.may_lack_report =
            self.may_lack_report && self.floaters.iter().any(|(_, it)| it.motion.is_none());
        self.choose_visits(waters);
        let threads = threads.filter(|_| self.bodies_visited() >= MIN_PARALLEL_BODIES);
        let runs = self.floaters.rows_mut().chunks_mut(Batch::ROWS).zip(&mut self.scratch.batches);
        parallel_for_each(threads, runs.filter(|run| !run.1.visits.is_empty()), |(rows, batch)| {
            batch.step(rows, waters, clock)
        });
        for batch in self.scratch.batches.iter_mut().filter(|batch| !batch.visits.is_empty()) {
            self.pushes.append(&mut batch.pushes);
            self.events.append(&mut batch.events);
            self.due.append(&mut batch.leaving);
        }
    }

    /// Empties the lists, and sizes them for the worst step, so that only a change of bodies allocates.
    fn preallocate(&mut self) {
        let (bodies, StepBuffers { batches, room, .. }) = (self.floaters.len(), &mut *self.scratch);
        if room.replace(bodies) != Some(bodies) {
            batches.resize_with(batches.len().max(bodies.div_ceil(Batch::ROWS)), Batch::default);
            let runs = self.floaters.rows_mut().chunks(Batch::ROWS);
            runs.zip(&mut *batches).for_each(|(rows, batch)| batch.preallocate(rows));
        }
        for batch in batches {
            batch.visits.clear();
            batch.probes.clear();
            batch.woken.clear();
        }
        self.due.reserve(bodies.saturating_sub(self.due.len()));
        clear_and_reserve(&mut self.pushes, bodies);
        clear_and_reserve(&mut self.events, 2 * bodies);
    }

    /// Lists the bodies to visit: those that are due, and those that water may disturb.
    fn choose_visits(&mut self, waters: &Waters) {
        let mut visit = |row: usize| {
            self.scratch.batches[row / Batch::ROWS].visits.push((
                self.floaters.id_at(row),
                row % Batch::ROWS,
                None,
            ));
        };
        self.due.sort_unstable();
        // A body that was removed and added again is listed twice.
        self.due.dedup();
        if self.resting.follow(waters, self.floaters.len()) || !waters.changes().is_empty() {
            let mut due = self.due.iter().copied().peekable();
            for &row in self.floaters.active_rows() {
                let id = self.floaters.id_at(row);
                let is_due = std::iter::from_fn(|| due.next_if(|&other| other <= id)).last() == Some(id);
                if is_due || !self.resting.rests(row, self.floaters.row(row), waters) {
                    visit(row);
                }
            }
        } else {
            let places = self.due.iter().filter_map(|&id| self.floaters.active_index_of(id));
            places.map(|place| self.floaters.active_rows()[place]).for_each(visit);
        }
        self.due.clear();
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "body", id }
}

impl Hashable for Buoyancy {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add([self.floaters.capacity(), self.floaters.len()]);
        self.floaters.iter().for_each(|row| sum.add(row));
    }
}
