//! Sight as it is saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::actor_state::ActorState;
use super::grid::{SavedGrid, Terrains};
use super::{Actor, Alliances, Perception, SightEvent, Team, Teams};
use crate::base::{Clock, Id, Result, Saveable, SavedActiveTable, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPerception {
    actors: SavedActiveTable<SavedActor>,
    alliances: Alliances,
    padding: f32,
    sightings: Vec<(Id, Id)>,
    reveals: Vec<SavedReveal>,
    grids: Vec<(Team, SavedGrid)>,
    events: Vec<SightEvent>,
}

#[derive(Serialize, Deserialize)]
struct SavedActor {
    actor: Actor,
    lock: Option<Id>,
    is_parked: bool,
    seen_by: Teams,
    known_to: Teams,
    last_position: Vec3,
    /// Where the actor was lost from sight, for each team that knew it and no longer sees it.
    lost_at: Vec<Vec3>,
}

/// A target that is shown to a team whether or not it is seen.
#[derive(Serialize, Deserialize)]
struct SavedReveal {
    target: Id,
    team: Team,
    /// The game time at which the reveal ends.
    until: f64,
}

impl Saveable for Perception {
    type Saved = SavedPerception;

    fn saved(&self) -> SavedPerception {
        let actors = self.actors.mapped(
            |&ActorState { actor, lock, is_parked, seen_by, known_to, last_position, lost_at, .. }| {
                let lost_at =
                    known_to.without(seen_by).iter().map(|team| lost_at[usize::from(team.0)]).collect();
                SavedActor { actor, lock, is_parked, seen_by, known_to, last_position, lost_at }
            },
        );
        SavedPerception {
            actors,
            alliances: self.alliances,
            padding: self.padding,
            sightings: self.sightings.as_slice().to_vec(),
            reveals: self
                .reveals
                .iter()
                .map(|&((target, team), until)| SavedReveal { target, team, until })
                .collect(),
            grids: self.grids.iter().map(|(team, grid)| (*team, grid.saved())).collect(),
            events: self.events.clone(),
        }
    }

    fn from_saved(record: SavedPerception, clock: &Clock, _: DVec3) -> Result<Self> {
        let SavedPerception { actors, alliances, padding, sightings, reveals, grids, events } = record;
        let actors = actors.into_live("max_actors", |_, saved| {
            let SavedActor { actor, lock, is_parked, seen_by, known_to, last_position, lost_at: places } =
                saved;
            let mut lost_at = [Vec3::ZERO; Team::COUNT];
            known_to
                .without(seen_by)
                .iter()
                .zip(places)
                .for_each(|(team, place)| lost_at[usize::from(team.0)] = place);
            actor.check().map(|()| ActorState {
                actor,
                lock,
                is_parked,
                seen_by,
                known_to,
                last_position,
                lost_at,
            })
        })?;
        let reveals: Vec<_> = reveals.into_iter().map(|it| ((it.target, it.team), it.until)).collect();
        require("sightings", sightings.is_sorted() && reveals.is_sorted_by(|a, b| a.0 < b.0))?;
        require("grids", grids.is_sorted_by(|a, b| a.0 < b.0))?;
        super::GridSettings::check_together(grids.iter().map(|(_, grid)| &grid.settings))?;
        let grids =
            grids.into_iter().map(|(team, grid)| team.check().and_then(|()| Ok((team, grid.into_live()?))));
        let grids = grids.collect::<Result<_>>()?;
        let lockers = actors.iter().filter_map(|(id, state)| state.lock.and(Some(id))).collect();
        let mut perception = Perception {
            lockers,
            actors,
            alliances,
            sightings: super::sightings::Sightings::new(sightings),
            reveals,
            grids,
            events,
            ..Perception::new(0, clock.seconds())
        };
        perception.set_padding(padding).map(|()| perception)
    }
}

impl Perception {
    /// Takes the grids' heightfields from `old`, where its grids have the same settings. They are slow to sample afresh.
    pub(crate) fn share_heightfields(&mut self, old: Option<&Self>) {
        self.terrains = old.map(|old| old.terrains.clone()).unwrap_or_default();
        self.terrains.keep_for(self.grids.iter().map(|(_, grid)| grid.settings()));
    }

    /// Has the next step sample and sweep the grids afresh, because the solids have been replaced.
    pub(crate) fn invalidate_heightfields(&mut self) {
        self.terrains = Terrains::default();
        self.grids.iter_mut().for_each(|(_, grid)| grid.invalidate());
    }
}
