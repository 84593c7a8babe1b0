//! The list of actors, and the questions that a game asks about what they saw in the last step.

use glam::Vec3;

use super::actor_state::ActorState;
use super::eye::Eye;
use super::grid::Terrains;
use super::look::Gaze;
use super::search::SightSearch;
use super::sightings::Sightings;
use super::silhouette::{Block, Figure, Obstacles};
use super::{Actor, Alliances, GridSettings, Look, Medium, Sight, SightEvent, Team, TeamGrid, Teams};
use crate::base::clone_in_place;
use crate::base::{ActiveTable, Error, Id, Result, Scratch, check_range, remove_unwanted};
use crate::geometry::{Passes, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable};

/// Which actors and teams see whom. The answers are those of the last step.
#[doc(alias("visibility", "vision", "line of sight", "fog of war", "stealth", "AI perception"))]
#[derive(Debug)]
pub struct Perception {
    pub(super) actors: ActiveTable<ActorState>,
    pub(super) alliances: Alliances,
    pub(super) padding: f32,
    pub(super) sightings: Sightings,
    /// Each revealed target and the team that it is shown to, with the game time at which that ends. The list
    /// is sorted.
    pub(super) reveals: Vec<((Id, Team), f64)>,
    /// The actors that may have a lock, in id order. It is a cache.
    pub(super) lockers: Vec<Id>,
    pub(super) grids: Vec<(Team, TeamGrid)>,
    /// The solids as the grids have sampled them. It is a cache.
    pub(super) terrains: Terrains,
    pub(super) events: Vec<SightEvent>,
    pub(super) seconds: f64,
    pub(super) search: Scratch<SightSearch>,
    /// For each active actor in the step under way: the teams that see it.
    pub(super) seen_now: Scratch<Vec<Teams>>,
}

clone_in_place!(Perception { actors, alliances, padding, sightings, reveals, lockers, terrains, events, seconds, search, seen_now; pairs grids });

impl Perception {
    pub(crate) fn new(capacity: usize, seconds: f64) -> Self {
        Self {
            actors: ActiveTable::new("max_actors", capacity),
            alliances: Alliances::default(),
            padding: Sight::PADDING,
            sightings: Sightings::default(),
            reveals: Vec::new(),
            lockers: Vec::new(),
            grids: Vec::new(),
            terrains: Terrains::default(),
            events: Vec::new(),
            seconds,
            search: Scratch::default(),
            seen_now: Scratch::default(),
        }
    }

    /// Adds an actor, or moves or changes the one with this id.
    pub fn set(&mut self, id: Id, actor: &Actor) -> Result<()> {
        actor.check()?;
        if let Some(entry) = self.actors.get_mut(id) {
            entry.actor = *actor;
            if entry.is_parked {
                self.actors.parked_moves.push((id, Some(actor.pose.position)));
            }
            return Ok(());
        }
        let (allies, last_position) = (self.alliances.of(actor.team), actor.pose.position);
        let lost_at = [Vec3::ZERO; Team::COUNT];
        self.actors.insert(
            id,
            ActorState {
                actor: *actor,
                lock: None,
                is_parked: false,
                seen_by: allies,
                known_to: allies,
                last_position,
                lost_at,
            },
        )
    }

    /// Removes an actor. This makes no event, and clears the locks on that actor.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.actors.remove(id).ok_or(unknown(id))?;
        self.sightings.forget(id);
        self.forget_targets(|_, target| target == id);
        Ok(())
    }

    /// Removes every actor for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.remove_unwanted(false, keep);
    }

    /// As [`retain`](Self::retain), but keeps the parked actors, and costs nothing for them.
    #[doc(hidden)]
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        self.remove_unwanted(true, keep);
    }

    fn remove_unwanted(&mut self, is_active_only: bool, keep: impl FnMut(Id) -> bool) {
        let before = self.actors.len();
        let remove = |this: &mut Self, id| (this.actors.remove(id), this.sightings.forget(id));
        remove_unwanted(
            self,
            keep,
            |it, last, keep| it.actors.next_unwanted(last, is_active_only, keep),
            remove,
        );
        if self.actors.len() < before {
            self.forget_targets(|actors, id| actors.index_of(id).is_none());
        }
    }

    /// Drops the reveals of the actors that are gone, and the locks on them.
    fn forget_targets(&mut self, is_gone: impl Fn(&ActiveTable<ActorState>, Id) -> bool) {
        self.reveals.retain(|&((target, _), _)| !is_gone(&self.actors, target));
        self.clear_locks(|this, _, state| state.lock.is_some_and(|target| is_gone(&this.actors, target)));
    }

    /// Unlocks each viewer that has a lock and for which `is_lost` gives true.
    pub(super) fn clear_locks(&mut self, is_lost: impl Fn(&Self, Id, &ActorState) -> bool) {
        let mut lockers = std::mem::take(&mut self.lockers);
        lockers.retain(|&viewer| {
            let Some(state) = self.actors.get(viewer).filter(|state| state.lock.is_some()) else {
                return false;
            };
            !is_lost(self, viewer, state) || self.unlock(viewer).is_err()
        });
        self.lockers = lockers;
    }

    /// An actor as it was set.
    pub fn get(&self, id: Id) -> Result<&Actor> {
        Ok(&self.entry(id)?.actor)
    }

    /// How many actors there are.
    pub fn actor_count(&self) -> usize {
        self.actors.len()
    }

    /// How many actors were turned away because `max_actors` existed already.
    pub fn refused(&self) -> u64 {
        self.actors.refused()
    }

    /// How many pairs of a viewer and a target the last step tried, which measures that step's cost.
    #[cfg(feature = "test-support")]
    #[doc(hidden)]
    pub fn pairs_tried(&self) -> usize {
        self.search.pairs_tried
    }

    /// Who shares sight with whom.
    pub fn alliances(&self) -> &Alliances {
        &self.alliances
    }

    /// Gives the alliances, to make and break them.
    pub fn alliances_mut(&mut self) -> &mut Alliances {
        &mut self.alliances
    }

    /// How far the solids' faces are moved outward for sight, in metres.
    pub fn padding(&self) -> f32 {
        self.padding
    }

    /// Sets how far the solids' faces are moved outward for sight, in metres. The default is 0.08, and a
    /// negative value counts as 0.
    pub fn set_padding(&mut self, padding: f32) -> Result<()> {
        SolidFilter::new(Stops::SIGHT).with_padding(padding).check()?;
        self.padding = padding.max(0.0);
        Ok(())
    }

    /// The filter that sight uses: the solids that stop sight, with the padding, which is less for thin parts. It passes through a part of a moving
    /// [body](crate::Solid::body) that holds either end of the line.
    pub fn filter(&self) -> SolidFilter {
        SolidFilter::new(Stops::SIGHT).with_padding(self.padding).passing(Passes::Carriers)
    }

    /// The teams that see a target: its allies, those with it in view, their allies, and those it is revealed
    /// to.
    pub fn seen_by(&self, target: Id) -> Result<Teams> {
        Ok(self.entry(target)?.seen_by)
    }

    /// The teams that have ever seen a target.
    pub fn ever_seen_by(&self, target: Id) -> Result<Teams> {
        Ok(self.entry(target)?.known_to)
    }

    /// Whether this viewer itself has a target in view. It is always false for an ally, since allies are not
    /// looked for.
    #[doc(alias("can_see", "line of sight"))]
    pub fn sees(&self, viewer: Id, target: Id) -> bool {
        self.sightings.contains((viewer, target))
    }

    /// Each viewer with each target that it has in view, allies apart, in id order.
    pub fn sightings(&self) -> &[(Id, Id)] {
        self.sightings.as_slice()
    }

    /// Where a team sees a target, or last saw it. It is `None` if the team has never seen the target.
    pub fn last_known_position(&self, team: Team, target: Id) -> Result<Option<Vec3>> {
        let entry = self.entry(target)?;
        let position = || {
            if entry.seen_by.contains(team) {
                entry.last_position
            } else {
                entry.lost_at[usize::from(team.0)]
            }
        };
        Ok(entry.known_to.contains(team).then(position))
    }

    /// The members of other sides that a team sees, in id order with any parked ones last. Use this for a
    /// count of enemies that the player is shown.
    pub fn visible_enemies(&self, team: Team) -> impl Iterator<Item = Id> {
        let seen = self.perceivable().filter(move |(_, entry)| entry.seen_by.contains(team));
        seen.filter(move |(_, entry)| self.are_enemies(Some(team), entry.actor.team)).map(|(id, _)| id)
    }

    /// The nearest enemy that a viewer could lock on. Of two that are equally near, it is the one with the
    /// lower id.
    pub fn nearest_target(&self, viewer: Id) -> Result<Option<Id>> {
        let Actor { pose, team, .. } = self.entry(viewer)?.actor;
        let targets = self.perceivable().filter(|&(id, entry)| {
            id != viewer && self.are_enemies(team, entry.actor.team) && self.may_lock(viewer, id)
        });
        let distances =
            targets.map(|(id, entry)| (entry.actor.pose.position.distance_squared(pose.position), id));
        Ok(distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id))
    }

    /// Locks a viewer on a target that it or its team sees, and says whether it did. A refusal leaves the old
    /// lock. The lock clears in the step in which the target is lost.
    #[doc(alias("lock-on", "targeting"))]
    pub fn lock(&mut self, viewer: Id, target: Id) -> Result<bool> {
        self.entry(viewer).and(self.entry(target))?;
        let accepted = viewer != target && self.may_lock(viewer, target);
        if let Some(entry) = self.actors.get_mut(viewer).filter(|_| accepted) {
            entry.lock = Some(target);
            if let Err(place) = self.lockers.binary_search(&viewer) {
                self.lockers.insert(place, viewer);
            }
        }
        Ok(accepted)
    }

    /// Clears a viewer's lock.
    pub fn unlock(&mut self, viewer: Id) -> Result<()> {
        self.actors.get_mut(viewer).ok_or(unknown(viewer))?.lock = None;
        Ok(())
    }

    /// The target that a viewer is locked on.
    pub fn locked(&self, viewer: Id) -> Result<Option<Id>> {
        Ok(self.entry(viewer)?.lock)
    }

    /// Shows a target to a team and its allies for some seconds, wherever it is. It never shortens a reveal.
    pub fn reveal(&mut self, target: Id, team: Team, seconds: f32) -> Result<()> {
        self.entry(target)?;
        team.check().and(check_range("seconds", seconds, 0.0..=f32::MAX))?;
        let until = self.seconds + f64::from(seconds);
        match self.reveals.binary_search_by_key(&(target, team), |reveal| reveal.0) {
            Ok(index) => self.reveals[index].1 = self.reveals[index].1.max(until),
            Err(index) => self.reveals.insert(index, ((target, team), until)),
        }
        Ok(())
    }

    /// What was gained and lost in the last step, by target and then by team.
    pub fn events(&self) -> &[SightEvent] {
        &self.events
    }

    /// Gives a team a grid, or with `None` takes it away. A grid with new settings starts unexplored.
    pub fn set_grid(&mut self, team: Team, settings: Option<&GridSettings>) -> Result<()> {
        team.check()?;
        if self.grid(team).map(TeamGrid::settings) != settings {
            let others = self.grids.iter().filter(|&&(other, _)| other != team);
            GridSettings::check_together(others.map(|(_, grid)| grid.settings()).chain(settings))?;
            let grid = settings.map(TeamGrid::new).transpose()?;
            self.grids.retain(|&(other, _)| other != team);
            self.grids.extend(grid.map(|grid| (team, grid)));
            self.grids.sort_by_key(|&(team, _)| team);
            self.terrains.keep_for(self.grids.iter().map(|(_, grid)| grid.settings()));
        }
        Ok(())
    }

    /// A team's grid, if it has one.
    pub fn grid(&self, team: Team) -> Option<&TeamGrid> {
        self.grids.iter().find(|&&(other, _)| other == team).map(|(_, grid)| grid)
    }

    /// Whether a team's grid has a point in view. Without a grid, nothing is.
    pub fn is_visible(&self, team: Team, point: Vec3) -> bool {
        self.grid(team).is_some_and(|grid| grid.at(point) == super::Exploration::Visible)
    }

    pub(crate) fn look(&self, solids: &Solids, medium: &impl Medium, viewer: Id, target: Id) -> Result<Look> {
        let (own, seen) = (self.get(viewer)?, self.get(target)?);
        let sight = own.sight.ok_or(Error::Invalid { field: "viewer", problem: "has no sight" })?;
        let filter = self.filter().with_ignore([own.part_of.or(Some(viewer)), Some(target)]);
        let range =
            sight.reach(self.sees(viewer, target)) * medium.range_factor(seen.flammable.unwrap_or(target));
        let eye = &Eye::new(&sight, own.viewpoint());
        let air = |point| medium.transmittance(eye.position, point);
        let gaze = Gaze { eye, range, obstacles: Obstacles::new(solids, filter), air };
        Ok(gaze.look(&Figure::of(seen), Block::all_of(target, seen, solids)))
    }

    pub(super) fn may_lock(&self, viewer: Id, target: Id) -> bool {
        let team = self.actors.get(viewer).and_then(|entry| entry.actor.team);
        let seen =
            team.zip(self.actors.get(target)).is_some_and(|(team, entry)| entry.seen_by.contains(team));
        seen || self.sees(viewer, target)
    }

    /// The actors that some enemy may see: the active ones, and then the parked ones that are revealed.
    fn perceivable(&self) -> impl Iterator<Item = (Id, &ActorState)> {
        let revealed = self.reveals.chunk_by(|a, b| a.0.0 == b.0.0).map(|reveals| reveals[0].0.0);
        let parked =
            revealed.filter_map(|id| Some((id, self.actors.get(id).filter(|entry| entry.is_parked)?)));
        self.actors.active().chain(parked)
    }

    pub(crate) fn visits(&self) -> usize {
        self.seen_now.len() + self.search.pairs_tried
    }

    fn are_enemies(&self, own: Option<Team>, other: Option<Team>) -> bool {
        other.is_some_and(|other| !self.alliances.of(own).contains(other))
    }

    fn entry(&self, id: Id) -> Result<&ActorState> {
        self.actors.get(id).ok_or(unknown(id))
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "actor", id }
}

impl Hashable for Perception {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((&self.actors, (self.alliances, self.padding)));
        sum.add((&self.sightings, (self.reveals.as_slice(), self.grids.as_slice())));
    }
}
