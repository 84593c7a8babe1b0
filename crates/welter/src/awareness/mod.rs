//! What viewers come to suspect from what they see, hear and smell.
//!
//! The environment gathers each viewer's cues from the senses. This system weighs them, and keeps the suspicions.

mod cue;
mod settings;
mod system;
mod watcher;

pub use cue::{Cue, Glimpse};
pub use settings::{Alertness, Awareness};
pub use watcher::{AlertEvent, Suspicion};

pub(crate) use self::watcher::Watcher;
use crate::base::{Clock, Error, Id, Result, Table, clear_and_reserve, clone_in_place};

/// What each viewer that has an [`Awareness`] suspects.
///
/// ```
/// # use welter::{Actor, Alertness, Awareness, Environment, Pose, Sight, Team, glam::Vec3};
/// let mut env = Environment::default();
/// let (guard, thief) = (env.new_id(), env.new_id());
/// env.perception_mut().set(guard, &Actor::new(Pose::IDENTITY).with_team(Team(1)).with_sight(Sight::new(20.0)))?;
/// env.perception_mut().set(thief, &Actor::new(Pose::at(Vec3::NEG_Z * 5.0)).with_team(Team(0)))?;
/// env.suspicions_mut().set(guard, &Awareness::default())?;
/// (0..120).for_each(|_| env.step());
/// assert!(env.suspicions().strongest(guard).is_some_and(|it| it.alertness == Alertness::Alerted));
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("awareness", "stealth", "detection", "AI perception"))]
#[derive(Debug)]
pub struct Suspicions {
    watchers: Table<Watcher>,
    events: Vec<AlertEvent>,
}

clone_in_place!(Suspicions { watchers, events });

impl Suspicions {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { watchers: Table::new("max_actors", capacity), events: Vec::new() }
    }

    /// Gives the [actor](crate::Actor) with this id an awareness, or changes it. The suspicions that it has stay.
    pub fn set(&mut self, viewer: Id, awareness: &Awareness) -> Result<()> {
        awareness.check()?;
        match self.watchers.get_mut(viewer) {
            Some(watcher) => watcher.awareness = *awareness,
            None => self.watchers.insert(viewer, Watcher::new(*awareness))?,
        }
        Ok(())
    }

    /// Takes a viewer's awareness and its suspicions away. It makes no event.
    pub fn remove(&mut self, viewer: Id) -> Result<()> {
        self.watchers.remove(viewer).map(drop).ok_or(Error::Unknown { field: "viewer", id: viewer })
    }

    /// Removes every viewer for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.watchers.retain(keep);
    }

    /// How many viewers have an awareness.
    pub fn viewer_count(&self) -> usize {
        self.watchers.len()
    }

    /// The viewers that have an awareness, in id order.
    pub fn viewers(&self) -> impl Iterator<Item = Id> {
        self.watchers.iter().map(|(id, _)| id)
    }

    /// A viewer's suspicions, of which it keeps up to eight.
    pub fn of(&self, viewer: Id) -> impl Iterator<Item = &Suspicion> {
        self.watchers.get(viewer).into_iter().flat_map(|watcher| watcher.slots.iter().flatten())
    }

    /// The one of a viewer's suspicions that has the highest alertness, then the highest value, and then the latest cue.
    pub fn strongest(&self, viewer: Id) -> Option<&Suspicion> {
        self.watchers.get(viewer)?.strongest()
    }

    /// The changes of alertness in the last step, by viewer.
    pub fn events(&self) -> &[AlertEvent] {
        &self.events
    }

    /// Lets `sense` feed each viewer, and steps those for which it gives true. Those are all among the `active` actors, which are gone
    /// through if there are fewer of them than of viewers, so that parked viewers cost nothing.
    pub(crate) fn step(
        &mut self,
        (count, active): (usize, impl Iterator<Item = Id>),
        clock: &Clock,
        mut sense: impl FnMut(Id, &mut Watcher) -> bool,
    ) {
        clear_and_reserve(&mut self.events, self.watchers.len().min(count));
        let mut step = |(viewer, watcher): (Id, &mut Watcher)| {
            if sense(viewer, watcher) {
                watcher.settle(viewer, clock, &mut self.events);
            }
        };
        if self.watchers.len() <= count {
            (0..self.watchers.len()).for_each(|row| step(self.watchers.at_mut(row)));
        } else {
            active
                .for_each(|id| self.watchers.get_mut(id).into_iter().for_each(|watcher| step((id, watcher))));
        }
    }
}
