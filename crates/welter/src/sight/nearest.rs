//! Finds the nearest enemy that a team sees. The index is made when it is first needed after a step.

use std::sync::{PoisonError, RwLock};

use glam::Vec3;

use super::actor_state::ActorState;
use super::{Alliances, Team, Teams};
use crate::base::Id;
use crate::geometry::{Bounds, StripIndex};

/// A search starts with this radius in metres, and triples it until it has an answer.
const FIRST_RADIUS: f32 = 12.0;

#[derive(Debug, Default)]
struct Index {
    /// The actors that enemies saw in the last step, by where they were then, each with those enemies.
    seen: StripIndex<(Id, Teams)>,
    /// The box around them, if the index is up to date.
    bounds: Option<Bounds>,
    /// All the teams that see an enemy.
    seers: Teams,
    /// No actor has moved farther than this many metres since.
    drift: f32,
}

/// A cache, which a copy has to make afresh.
#[derive(Debug, Default)]
pub(super) struct SeenEnemies(RwLock<Index>);

impl Clone for SeenEnemies {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.invalidate();
    }
}

impl SeenEnemies {
    fn index_mut(&mut self) -> &mut Index {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn invalidate(&mut self) {
        self.index_mut().bounds = None;
    }

    #[inline]
    pub fn follow(&mut self, state: &ActorState) {
        let index = self.index_mut();
        if index.bounds.is_some() {
            index.drift = index.drift.max(state.last_position.distance(state.actor.pose.position));
        }
    }

    /// Gives the nearest to a point, and of two that are equally near the one with the lower id. `position` gives an actor's now.
    pub fn nearest<'a>(
        &self,
        (team, point): (Team, Vec3),
        (actors, alliances): (impl Iterator<Item = (Id, &'a ActorState)>, &Alliances),
        position: impl Fn(Id) -> Option<Vec3>,
    ) -> Option<Id> {
        let read = || self.0.read().unwrap_or_else(PoisonError::into_inner);
        if read().bounds.is_none() {
            self.0.write().unwrap_or_else(PoisonError::into_inner).refill(actors, alliances);
        }
        let index = read();
        let bounds = index.bounds.filter(|_| index.seers.contains(team))?;
        let farthest = (bounds.low - point).abs().max((bounds.high - point).abs()).max_element();
        let (mut best, mut radius) = (None, FIRST_RADIUS);
        loop {
            index.seen.around(point, radius + index.drift, |&(id, seers)| {
                let found = seers
                    .contains(team)
                    .then(|| position(id))
                    .flatten()
                    .map(|it| (it.distance_squared(point), id));
                if found.is_some() && (best.is_none() || found < best) {
                    best = found;
                }
            });
            match best {
                Some((square, id)) if square <= radius * radius => return Some(id),
                _ if radius >= farthest => return best.map(|(_, id)| id),
                Some((square, _)) => radius = 1.001 * square.sqrt(),
                None => radius *= 3.0,
            }
        }
    }
}

impl Index {
    fn refill<'a>(&mut self, actors: impl Iterator<Item = (Id, &'a ActorState)>, alliances: &Alliances) {
        let mut bounds = Bounds::EMPTY;
        (self.seers, self.drift) = (Teams::NONE, 0.0);
        self.seen.clear(actors.size_hint().0);
        for (id, state) in actors.filter(|(_, state)| state.actor.team.is_some()) {
            let seers = state.seen_by.without(alliances.of(state.actor.team));
            if !seers.is_empty() {
                self.seen.add(state.last_position, (id, seers));
                self.seers |= seers;
                self.drift = self.drift.max(state.last_position.distance(state.actor.pose.position));
                bounds = bounds.union(Bounds::of(&[state.last_position]));
            }
        }
        self.seen.sort();
        self.bounds = Some(bounds);
    }
}
