//! The list of actors, and the questions that a game asks about what they saw in the last step.

use glam::Vec3;

use super::actor_state::ActorState;
use super::crowds::Crowds;
use super::grid::Terrains;
use super::medium::Surroundings;
use super::memories::Memories;
use super::nearest::SeenEnemies;
use super::pairs::Pairs;
use super::search::SightSearch;
use super::sensors::Sensors;
use super::sightings::Sightings;
use super::team_search::TeamSearch;
use super::{Actor, Alliances, GridSettings, Memory, Scan, Sight, SightEvent, Team, TeamGrid, Teams};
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
    pub(super) scans: Vec<Scan>,
    pub(super) memories: Memories,
    /// The actors that have become remembered since the last step, while some team knew them and did not see them.
    pub(super) newly_remembered: Vec<Id>,
    /// The next two are caches.
    pub(super) surroundings: Surroundings,
    pub(super) seen_enemies: SeenEnemies,
    pub(super) crowds: Scratch<Crowds>,
    pub(super) sensors: Scratch<Sensors>,
    pub(super) search: Scratch<SightSearch>,
    pub(super) team_search: Scratch<TeamSearch>,
    /// For each active actor in the step under way: the teams that see it.
    pub(super) seen_now: Scratch<Vec<Teams>>,
}

clone_in_place!(Perception { actors, alliances, padding, sightings, reveals, lockers, terrains, events, seconds, scans, memories, newly_remembered, surroundings, seen_enemies, crowds, sensors, search, team_search, seen_now; pairs grids });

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
            scans: Vec::new(),
            memories: Memories::default(),
            newly_remembered: Vec::new(),
            surroundings: Surroundings::default(),
            seen_enemies: SeenEnemies::default(),
            crowds: Scratch::default(),
            sensors: Scratch::default(),
            search: Scratch::default(),
            team_search: Scratch::default(),
            seen_now: Scratch::default(),
        }
    }

    /// Adds an actor, or moves or changes the one with this id.
    pub fn set(&mut self, id: Id, actor: &Actor) -> Result<()> {
        actor.check()?;
        self.sightings.invalidate();
        let Some(entry) = self.actors.get_mut(id) else {
            return self.actors.insert(id, ActorState::new(*actor, self.alliances.of(actor.team)));
        };
        if entry.actor.team != actor.team {
            self.seen_enemies.invalidate();
        }
        if actor.is_remembered && !entry.actor.is_remembered && !entry.lost_at.is_empty() {
            self.newly_remembered.push(id);
        }
        entry.actor = *actor;
        self.seen_enemies.follow(entry);
        if entry.is_parked {
            self.actors.parked_moves.push((id, Some(actor.pose.position)));
        }
        Ok(())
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
        self.search.pairs_tried + self.team_search.pairs_tried()
    }

    /// Who shares sight with whom.
    pub fn alliances(&self) -> &Alliances {
        &self.alliances
    }

    /// Gives the alliances, to make and break them.
    pub fn alliances_mut(&mut self) -> &mut Alliances {
        self.sightings.invalidate();
        self.seen_enemies.invalidate();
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
        self.sightings.invalidate();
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
    ///
    /// Where a hundred actors or more are in range of each other, a step works out only which teams see them. This then tests the
    /// pair as the two are set now, among the solids and the smoke of the last step.
    #[doc(alias("can_see", "line of sight"))]
    pub fn sees(&self, viewer: Id, target: Id) -> bool {
        self.pairs().sees(viewer, target)
    }

    /// Each viewer with each target that it has in view, allies apart, in id order. In a busy place the first call after a step
    /// tests every pair in range, as [`sees`](Self::sees) does.
    pub fn sightings(&self) -> &[(Id, Id)] {
        self.pairs().all()
    }

    pub(super) fn pairs(&self) -> Pairs<'_> {
        let Self { actors, alliances, sightings, surroundings, .. } = self;
        Pairs { actors, alliances, sightings, surroundings, filter: self.filter() }
    }

    pub(super) fn may_lock(&self, viewer: Id, target: Id) -> bool {
        let team = self.actors.get(viewer).and_then(|entry| entry.actor.team);
        let seen =
            team.zip(self.actors.get(target)).is_some_and(|(team, entry)| entry.seen_by.contains(team));
        seen || self.sees(viewer, target)
    }

    /// Where a team sees a target, or last saw it. It is `None` if the team has never seen the target. One that has been
    /// removed is answered for while the team [remembers](Self::memories) it.
    pub fn last_known_position(&self, team: Team, target: Id) -> Result<Option<Vec3>> {
        if let Some(memory) = self.memory(team, target) {
            return Ok(Some(memory.pose.position));
        }
        let entry = self.entry(target)?;
        let lost = || entry.losses().find(|&(other, _)| other == team).map(|(_, position)| position);
        Ok(if entry.seen_by.contains(team) { Some(entry.last_position) } else { lost() })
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
        if let Some(team) = team {
            let position = |id| Some(self.actors.get(id).filter(|_| id != viewer)?.actor.pose.position);
            return Ok(self.seen_enemies.nearest(
                (team, pose.position),
                (self.perceivable(), &self.alliances),
                position,
            ));
        }
        let mut targets = smallvec::SmallVec::<[_; 32]>::new();
        self.pairs().visit_seen_by(viewer, |id| targets.extend(self.actors.get(id).map(|entry| (id, entry))));
        let targets = targets.into_iter().filter(|(_, entry)| entry.actor.team.is_some());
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

    /// Shows a team and its allies every actor within `radius` metres of a point, cloaked or not, for some seconds. It lights their
    /// grids there too. A team has up to 64 scans at once, and one more ends its oldest.
    #[doc(alias("reveal area", "scanner sweep"))]
    pub fn scan(&mut self, team: Team, center: Vec3, radius: f32, seconds: f32) -> Result<()> {
        let scan = Scan { team, center, radius, until: self.seconds + f64::from(seconds), is_new: true };
        scan.check().and(check_range("seconds", seconds, 0.0..=f32::MAX))?;
        let mut own = (0..self.scans.len()).rev().filter(|&place| self.scans[place].team == team);
        own.nth(Scan::MAX_OF_A_TEAM - 1).into_iter().for_each(|oldest| _ = self.scans.remove(oldest));
        self.scans.push(scan);
        // A step does not visit the parked actors, which stay where they are.
        let is_found = |state: &ActorState| state.is_parked && scan.covers(state.actor.pose.position);
        let parked: Vec<_> =
            self.actors.iter().filter(|(_, state)| is_found(state)).map(|(id, _)| id).collect();
        parked.into_iter().try_for_each(|id| self.reveal(id, team, seconds))
    }

    /// The scans that are under way, the oldest first.
    pub fn scans(&self) -> &[Scan] {
        &self.scans
    }

    /// Where the enemies are that a team has on [radar](Actor::radar_range) and does not see.
    #[doc(alias("radar", "contacts"))]
    pub fn blips(&self, team: Team) -> impl Iterator<Item = Vec3> {
        let unseen =
            self.actors.active().filter(move |(_, it)| it.on_radar.without(it.seen_by).contains(team));
        unseen
            .filter(move |(_, it)| self.are_enemies(Some(team), it.actor.team))
            .map(|(_, it)| it.last_position)
    }

    /// The [remembered](Actor::is_remembered) actors that a team has seen and does not see now, in id order. One that has gone or
    /// moved stays until the team sees its place empty.
    pub fn memories(&self, team: Team) -> impl Iterator<Item = &Memory> {
        self.memories.all.iter().filter(move |memory| memory.team == team)
    }

    /// One of a team's [`memories`](Self::memories).
    pub fn memory(&self, team: Team, target: Id) -> Option<&Memory> {
        self.memories.get(target, team)
    }

    /// The size that an actor would be remembered with.
    #[doc(hidden)]
    pub fn size_of(&self, target: Id, solids: &Solids) -> Option<Vec3> {
        let actor = self.get(target).ok()?;
        Some(Memory::new((target, actor), (Team(0), actor.pose.position), solids).size)
    }

    /// Drops all of a team's [`memories`](Self::memories), as when a level ends.
    pub fn forget_memories(&mut self, team: Team) {
        self.memories.all.retain(|memory| memory.team != team);
    }

    /// The actors that are not parked, in id order, each with the teams that see it.
    pub fn actors(&self) -> impl Iterator<Item = (Id, &Actor, Teams)> {
        self.actors.active().filter(|(_, it)| !it.is_parked).map(|(id, it)| (id, &it.actor, it.seen_by))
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

    /// The teams that have a grid, in order.
    pub fn teams_with_grids(&self) -> impl Iterator<Item = Team> {
        self.grids.iter().map(|&(team, _)| team)
    }

    /// Whether a team's grid has a point in view. Without a grid, nothing is.
    pub fn is_visible(&self, team: Team, point: Vec3) -> bool {
        self.grid(team).is_some_and(|grid| grid.at(point) == super::Exploration::Visible)
    }

    /// The actors that some enemy may see: the active ones, and then the parked ones that are revealed.
    fn perceivable(&self) -> impl Iterator<Item = (Id, &ActorState)> {
        let revealed = self.reveals.chunk_by(|a, b| a.0.0 == b.0.0).map(|reveals| reveals[0].0.0);
        let parked =
            revealed.filter_map(|id| Some((id, self.actors.get(id).filter(|entry| entry.is_parked)?)));
        self.actors.active().chain(parked)
    }

    pub(crate) fn visits(&self) -> usize {
        self.seen_now.len() + self.search.pairs_tried + self.team_search.pairs_tried()
    }

    pub(crate) fn are_enemies(&self, own: Option<Team>, other: Option<Team>) -> bool {
        other.is_some_and(|other| !self.alliances.of(own).contains(other))
    }

    pub(super) fn entry(&self, id: Id) -> Result<&ActorState> {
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
        sum.add(&self.memories);
        self.scans.iter().for_each(|scan| sum.add(scan));
        self.newly_remembered.iter().for_each(|id| sum.add(id));
    }
}
