//! One tick of perception: who sees whom, what that changes for each team, and the teams' grids.

use super::crowds::{Crowding, Turns};
use super::grid::{Crowd, GridScene};
use super::medium::Scene;
use super::search::{SIGHTINGS_PER_ACTOR, Sighting};
use super::team_search::find;
use super::{Medium, Memory, Perception, SightChange, SightEvent, Teams};
use crate::base::{Clock, Threads, clear_and_reserve, reserve_total};
use crate::geometry::{Bounds, Solids};

/// What ends by this game time is over in a tick. Half a tick of slack keeps rounding from adding a tick.
fn deadline(clock: &Clock) -> f64 {
    clock.seconds() + 0.5 * f64::from(clock.step_seconds())
}

impl Perception {
    /// `changes` has the boxes in which the scenery has changed since the last step.
    pub(crate) fn step(
        &mut self,
        (solids, changes): (&Solids, &[Bounds]),
        medium: &impl Medium,
        clock: &Clock,
        threads: Option<&dyn Threads>,
    ) {
        self.expire_reveals(clock);
        self.sensors.sweep(&mut self.actors, &self.alliances);
        self.search_for_sightings(solids, medium, clock, threads);
        self.collect_sightings();
        self.apply_reveals(clock);
        self.record_changes(solids, clock);
        self.correct_memories(solids, medium, clock);
        self.seen_enemies.invalidate();
        self.keep_surroundings(solids, medium);
        self.clear_lost_locks();
        self.step_grids((solids, changes), medium, clock);
        // An actor that the zone has just parked was visited once more, so that its enemies lose sight of it.
        self.actors.park(|_, state| state.is_parked);
        self.scans.retain_mut(|scan| (scan.is_new = false, scan.until > deadline(clock)).1);
    }

    /// Drops the reveals whose time is up. Every revealed actor is visited in this step even if it is parked,
    /// so that the start and the end of a reveal make their events.
    fn expire_reveals(&mut self, clock: &Clock) {
        self.reveals.iter().for_each(|&((target, _), _)| _ = self.actors.resume(target));
        self.reveals.retain(|&(_, until)| until > deadline(clock));
    }

    fn search_for_sightings(
        &mut self,
        solids: &Solids,
        medium: &impl Medium,
        clock: &Clock,
        threads: Option<&dyn Threads>,
    ) {
        let scene = &Scene { solids, filter: self.filter(), medium, alliances: &self.alliances };
        self.crowds.measure(&self.actors);
        if self.crowds.has_busy() || !self.scans.is_empty() {
            self.team_search.viewers.refill(&self.actors);
        } else if self.memories.all.is_empty() {
            self.team_search.viewers.clear();
        }
        self.search.run(&self.actors, (scene, &self.crowds, &self.sightings), threads);
        self.team_search.run(&mut self.actors, (scene, &self.crowds, Turns::new(clock)), threads);
    }

    /// Replaces the sightings with those that the search found, and works out which teams see each active
    /// actor.
    fn collect_sightings(&mut self) {
        let sightings = self.sightings.refill(SIGHTINGS_PER_ACTOR * self.actors.active_count());
        clear_and_reserve(&mut self.seen_now, self.actors.active_count());
        self.seen_now.extend(self.actors.active().map(|(_, state)| {
            self.alliances.of(state.actor.team) | state.answer.map_or(Teams::NONE, |answer| answer.seen_by)
        }));
        self.search.visit_sightings(|Sighting { viewer, target, target_index, allies }| {
            sightings.push((viewer, target));
            self.seen_now[target_index] |= allies;
        });
    }

    /// Shows each revealed or scanned target to its team and to that team's allies.
    fn apply_reveals(&mut self, clock: &Clock) {
        for &((target, team), _) in &self.reveals {
            if let Some(index) = self.actors.active_index_of(target) {
                self.seen_now[index] |= self.alliances.of(Some(team));
            }
        }
        for scan in self.scans.iter().filter(|scan| scan.until > deadline(clock)) {
            for (seen, (_, state)) in self.seen_now.iter_mut().zip(self.actors.active()) {
                if state.actor.part_of.is_none() && scan.covers(state.actor.pose.position) {
                    *seen |= self.alliances.of(Some(scan.team));
                }
            }
        }
    }

    /// Makes an event for each team that gained or lost sight of an actor, and remembers where a lost one was
    /// last seen.
    fn record_changes(&mut self, solids: &Solids, clock: &Clock) {
        for (id, state) in self.newly_remembered.drain(..).filter_map(|id| Some((id, self.actors.get(id)?))) {
            state.losses().for_each(|loss| self.memories.set(Memory::new((id, &state.actor), loss, solids)));
        }
        clear_and_reserve(&mut self.events, 2 * self.actors.active_count());
        for (index, &now) in self.seen_now.iter().enumerate() {
            let (target, state) = self.actors.active_mut(index);
            for team in (now.without(state.seen_by) | state.seen_by.without(now)).iter() {
                let (change, position) = if now.contains(team) {
                    self.memories.forget(target, team);
                    (SightChange::Gained, state.actor.pose.position)
                } else {
                    if state.actor.is_remembered {
                        self.memories.set(Memory::new(
                            (target, &state.actor),
                            (team, state.last_position),
                            solids,
                        ));
                    }
                    (SightChange::Lost, state.last_position)
                };
                if !self.alliances.of(state.actor.team).contains(team) {
                    self.events.push(SightEvent { change, team, target, tick: clock.tick(), position });
                }
            }
            state.show_to(now);
        }
    }

    /// Drops each memory that is no longer true, once its team sees the place. Memories take turns.
    fn correct_memories(&mut self, solids: &Solids, medium: &impl Medium, clock: &Clock) {
        let scene = &Scene { solids, filter: self.filter(), medium, alliances: &self.alliances };
        let (turns, mut has_index) = (Turns::new(clock), self.crowds.has_busy() || !self.scans.is_empty());
        self.memories.all.retain(|memory| {
            if !turns.is_due(memory.target)
                || self.actors.get(memory.target).is_some_and(|it| memory.is_true_of(it))
            {
                return true;
            } else if !std::mem::replace(&mut has_index, true) {
                self.team_search.viewers.refill(&self.actors);
            }
            let (allies, place) = (self.alliances.of(Some(memory.team)), memory.stand_in());
            let is_scanned =
                self.scans.iter().any(|scan| allies.contains(scan.team) && scan.covers(memory.pose.position));
            let target = (&scene.target(memory.target, &place), &place.actor);
            !is_scanned
                && find(&self.team_search.viewers, target, Teams::NONE, scene, allies, &mut 0).is_empty()
        });
    }

    /// Unlocks each viewer that has been parked, or whose target neither it nor its team sees any longer.
    fn clear_lost_locks(&mut self) {
        reserve_total(&mut self.lockers, self.actors.active_count());
        self.clear_locks(|this, viewer, state| {
            let is_lost = state.is_parked || state.lock.is_some_and(|target| !this.may_lock(viewer, target));
            is_lost && !this.actors.is_parked(viewer)
        });
    }

    /// Updates each team's grid from the viewers of that team and of its allies.
    fn step_grids(&mut self, (solids, changes): (&Solids, &[Bounds]), medium: &impl Medium, clock: &Clock) {
        let scene = &GridScene { solids, changes, filter: self.filter(), medium, clock };
        self.terrains.follow(solids, changes);
        for (team, grid) in &mut self.grids {
            let allies = self.alliances.of(Some(*team));
            let members = self.actors.active().enumerate().filter(|&(index, (_, state))| {
                self.crowds.of(index) != Crowding::Crowded
                    && !state.is_parked
                    && state.actor.team.is_some_and(|own| allies.contains(own))
            });
            let viewers = members
                .filter_map(|(_, (id, state))| Some((id, state.actor.sight?, state.actor.viewpoint())));
            grid.step(scene, &mut self.terrains, viewers);
            let (viewers, scans) = (&self.team_search.viewers, (&self.scans[..], deadline(clock)));
            let crowd = Crowd { team: *team, allies, viewers, scans };
            grid.step_tiles(scene, &mut self.terrains, (&crowd, self.crowds.crowded_views(allies)));
        }
    }
}
