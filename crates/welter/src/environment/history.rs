//! Game state as it was in the last few ticks, for a server that judges what a late client saw.

use std::collections::VecDeque;

use super::systems::Environment;
use crate::base::{Error, Result, Tick, check_range};

/// Keeps a snapshot of each recent tick, so that any question can be asked of the past.
///
/// ```
/// # use welter::{Environment, History, Pose, Shape, Solid, SolidFilter, SolidShape, Stops, glam::Vec3};
/// let (mut env, mut history) = (Environment::default(), History::new(0.5)?);
/// let (door, shape) = (env.new_id(), SolidShape::new(&Shape::cuboid(0.1, 2.0, 1.0))?);
/// env.step();
/// history.record(&env);
/// env.solids_mut().set(door, &Solid::new(&shape, Pose::at(Vec3::X * 5.0)))?;
/// env.step();
/// history.record(&env);
///
/// // The shot was fired before the door shut.
/// let shot = |env: &Environment| env.solids().first_hit(Vec3::ZERO, Vec3::X * 9.0, &SolidFilter::new(Stops::SIGHT));
/// assert!(shot(history.at(1)?)?.is_none() && shot(&env)?.is_some());
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias("lag compensation", "backward reconciliation", "rewind"))]
pub struct History {
    seconds: f32,
    /// The oldest comes first.
    snapshots: VecDeque<Environment>,
}

impl History {
    /// An empty history that reaches back this many seconds, up to 10.
    pub fn new(seconds: f32) -> Result<Self> {
        check_range("seconds", seconds, 0.0..=10.0).map(|()| Self { seconds, snapshots: VecDeque::new() })
    }

    /// Takes a snapshot in the memory of the oldest. Call it after each step. After a rewind it forgets the ticks that are to be run again.
    pub fn record(&mut self, env: &Environment) {
        let oldest = env.tick().saturating_sub(libm::ceilf(self.seconds * env.clock().rate()) as Tick);
        let mut spare = None;
        while let Some(stale) = (self.snapshots.pop_back_if(|it| it.tick() >= env.tick()))
            .or_else(|| self.snapshots.pop_front_if(|it| it.tick() < oldest))
        {
            spare = Some(stale);
        }
        spare.iter_mut().for_each(|spare| spare.clone_from(env));
        self.snapshots.push_back(spare.unwrap_or_else(|| env.clone()));
    }

    /// Game state as it was when [`Environment::tick`] gave this number. Its positions count from the origin of that time.
    pub fn at(&self, tick: Tick) -> Result<&Environment> {
        let index = self.snapshots.binary_search_by_key(&tick, Environment::tick);
        let problem = "is not in the history: it is too old, or yet to come";
        index.map(|index| &self.snapshots[index]).map_err(|_| Error::Invalid { field: "tick", problem })
    }
}
