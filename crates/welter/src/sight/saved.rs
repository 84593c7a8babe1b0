//! Sight as it is saved.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::actor_state::{ActorState, TeamAnswer};
use super::grid::{SavedGrid, Terrains};
use super::memories::Memories;
use super::{Actor, Alliances, Memory, Perception, Scan, SightEvent, Team, Teams};
use crate::base::{Clock, Id, Result, Saveable, SavedActiveTable, check_range, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPerception {
    actors: SavedActiveTable<SavedActor>,
    alliances: [Teams; Alliances::FIRST],
    #[serde(default)]
    later_alliances: Vec<(Team, Teams)>,
    padding: f32,
    sightings: Vec<(Id, Id)>,
    reveals: Vec<SavedReveal>,
    grids: Vec<(Team, SavedGrid)>,
    events: Vec<SightEvent>,
    #[serde(default)]
    scans: Vec<Scan>,
    #[serde(default)]
    memories: Vec<Memory>,
    #[serde(default)]
    newly_remembered: Vec<Id>,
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
    #[serde(default)]
    detected_by: Teams,
    #[serde(default)]
    on_radar: Teams,
    #[serde(default)]
    answer: Option<TeamAnswer>,
}

impl SavedActor {
    fn of(state: &ActorState) -> Self {
        let ActorState {
            actor,
            lock,
            is_parked,
            seen_by,
            known_to,
            detected_by,
            on_radar,
            answer,
            last_position,
            ..
        } = *state;
        let lost_at = state.lost_at.to_vec();
        Self {
            actor,
            lock,
            is_parked,
            seen_by,
            known_to,
            last_position,
            lost_at,
            detected_by,
            on_radar,
            answer,
        }
    }

    fn into_live(self) -> Result<ActorState> {
        let Self {
            actor,
            lock,
            is_parked,
            seen_by,
            known_to,
            last_position,
            lost_at,
            detected_by,
            on_radar,
            answer,
        } = self;
        actor.check()?;
        require(
            "lost_at",
            seen_by.without(known_to).is_empty() && lost_at.len() == known_to.without(seen_by).iter().count(),
        )?;
        answer.map_or(Ok(()), |answer| check_range("range_factor", answer.range_factor, 0.0..=100.0))?;
        let (lost_at, stride) = (lost_at.into_iter().collect(), 0.0);
        Ok(ActorState {
            actor,
            lock,
            is_parked,
            seen_by,
            known_to,
            detected_by,
            on_radar,
            answer,
            last_position,
            stride,
            lost_at,
        })
    }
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
        SavedPerception {
            actors: self.actors.mapped(SavedActor::of),
            alliances: std::array::from_fn(|team| self.alliances.0[team]),
            later_alliances: self.alliances.later().collect(),
            padding: self.padding,
            sightings: self.sightings.iter().collect(),
            reveals: self
                .reveals
                .iter()
                .map(|&((target, team), until)| SavedReveal { target, team, until })
                .collect(),
            grids: self.grids.iter().map(|(team, grid)| (*team, grid.saved())).collect(),
            events: self.events.clone(),
            scans: self.scans.clone(),
            memories: self.memories.all.clone(),
            newly_remembered: self.newly_remembered.clone(),
        }
    }

    fn from_saved(record: SavedPerception, clock: &Clock, _: DVec3) -> Result<Self> {
        let SavedPerception {
            actors,
            padding,
            sightings,
            reveals,
            grids,
            events,
            scans,
            newly_remembered,
            ..
        } = record;
        let actors = actors.into_live("max_actors", |_, saved| saved.into_live())?;
        let mut alliances = Alliances::default();
        alliances.0[..Alliances::FIRST].copy_from_slice(&record.alliances);
        for (team, allies) in record.later_alliances {
            team.check().map(|()| alliances.0[usize::from(team.0)] = allies)?;
        }
        scans.iter().try_for_each(Scan::check)?;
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
            scans,
            memories: Memories::from_saved(record.memories)?,
            newly_remembered,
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
