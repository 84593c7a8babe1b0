//! A grid that clears the fog of war for more viewers than can each have a fan. It is only seen, and is no part of game state.

use super::{Actor, GridSettings, Medium, Perception, Team, TeamGrid};
use crate::base::{Clock, Id, MAX_CAPACITY, Result, Tick};
use crate::geometry::Solids;

const TEAM: Team = Team(0);
/// A tick that lies up to this many seconds back is taken to be a replay, after which the grid goes on as it was.
const REPLAY_SECONDS: f32 = 1.0;

/// What some viewers see of the ground, for a team that has no [`TeamGrid`] in game state. Give it to
/// [`Environment::update_fog_grid`](crate::Environment::update_fog_grid) after each step.
#[derive(Clone, Debug)]
pub struct FogGrid {
    /// Copies of the viewers, as one team.
    viewers: Perception,
    tick: Option<Tick>,
}

impl FogGrid {
    /// Makes a grid in which nothing is seen.
    pub fn new(settings: &GridSettings) -> Result<Self> {
        let mut viewers = Perception::new(MAX_CAPACITY, 0.0);
        viewers.set_grid(TEAM, Some(settings)).map(|()| Self { viewers, tick: None })
    }

    /// The cells.
    pub fn grid(&self) -> &TeamGrid {
        &self.viewers.grids[0].1
    }

    pub(crate) fn update(
        &mut self,
        (perception, solids, medium): (&Perception, &Solids, &impl Medium),
        clock: &Clock,
        viewers: &[Id],
    ) {
        let replayed = (REPLAY_SECONDS * clock.rate()) as Tick;
        match self.tick {
            Some(last) if last.checked_sub(clock.tick()).is_some_and(|back| back <= replayed) => return,
            Some(last) if last + 1 != clock.tick() => self.viewers.invalidate_heightfields(),
            _ => {}
        }
        (self.tick, self.viewers.padding) = (Some(clock.tick()), perception.padding);
        self.viewers.retain(|id| viewers.binary_search(&id).is_ok() && perception.active(id).is_some());
        for (id, actor) in viewers.iter().filter_map(|&id| Some((id, perception.active(id)?))) {
            // Each is a part of itself, so that nobody looks for it.
            let eyes = Actor {
                team: Some(TEAM),
                sight: actor.sight,
                part_of: Some(id),
                ..Actor::new(actor.viewpoint())
            };
            self.viewers.set(id, &eyes).ok();
        }
        self.viewers.step((solids, solids.last_changes()), medium, clock, None);
    }
}
