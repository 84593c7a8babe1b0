//! Sight as it is saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::grid::SavedGrid;
use super::perception::Entry;
use super::{Actor, Alliances, Perception, SightEvent, Team, Teams};
use crate::base::{Id, Result, Roll, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPerception {
    actors: Roll<SavedActor>,
    alliances: Alliances,
    padding: f32,
    sightings: Vec<(Id, Id)>,
    reveals: Vec<((Id, Team), f64)>,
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
    stepped_at: Vec3,
    /// For each team that knew it and no longer sees it.
    lost_at: Vec<Vec3>,
}

impl Perception {
    pub(crate) fn saved(&self) -> SavedPerception {
        let actors = self.actors.mapped(
            |&Entry { actor, lock, is_parked, seen_by, known_to, stepped_at, lost_at }| {
                let lost_at =
                    known_to.without(seen_by).iter().map(|team| lost_at[usize::from(team.0)]).collect();
                SavedActor { actor, lock, is_parked, seen_by, known_to, stepped_at, lost_at }
            },
        );
        SavedPerception {
            actors,
            alliances: self.alliances,
            padding: self.padding,
            sightings: self.sightings.clone(),
            reveals: self.reveals.clone(),
            grids: self.grids.iter().map(|(team, grid)| (*team, grid.saved())).collect(),
            events: self.events.clone(),
        }
    }

    /// The grids' heights follow from the solids. They are slow to find, so those of `old` are kept if they still hold.
    pub(crate) fn share_reliefs(&mut self, old: Option<&Self>) {
        self.grids.iter_mut().for_each(|(team, grid)| grid.share_relief(old.and_then(|old| old.grid(*team))));
    }

    /// Has the grids sampled and swept afresh, since the solids are others.
    pub(crate) fn resurvey(&mut self) {
        self.grids.iter_mut().for_each(|(_, grid)| grid.resurvey());
    }
}

impl SavedPerception {
    pub fn revived(self, seconds: f64) -> Result<Perception> {
        let Self { actors, alliances, padding, sightings, reveals, grids, events } = self;
        let actors = actors.revived("max_actors", |_, saved| {
            let SavedActor { actor, lock, is_parked, seen_by, known_to, stepped_at, lost_at: places } = saved;
            let mut lost_at = [Vec3::ZERO; Team::COUNT];
            known_to
                .without(seen_by)
                .iter()
                .zip(places)
                .for_each(|(team, place)| lost_at[usize::from(team.0)] = place);
            actor.check().map(|()| Entry { actor, lock, is_parked, seen_by, known_to, stepped_at, lost_at })
        })?;
        require("sightings", sightings.is_sorted() && reveals.is_sorted_by(|a, b| a.0 < b.0))?;
        require("grids", grids.is_sorted_by(|a, b| a.0 < b.0))?;
        super::GridSettings::check_together(grids.iter().map(|(_, grid)| &grid.settings))?;
        let grids =
            grids.into_iter().map(|(team, grid)| team.check().and_then(|()| Ok((team, grid.revived()?))));
        let grids = grids.collect::<Result<_>>()?;
        let mut perception = Perception {
            actors,
            alliances,
            sightings,
            reveals,
            grids,
            events,
            ..Perception::new(0, seconds)
        };
        perception.set_padding(padding).map(|()| perception)
    }
}
