//! One tick of perception: who sees whom, what that changes for each team, and the teams' grids.

use super::search::{SIGHTINGS_PER_ACTOR, Scene, Sighting};
use super::{Medium, Perception, SightChange, SightEvent};
use crate::base::{Clock, Threads, clear_and_reserve, reserve_total};
use crate::geometry::Solids;

impl Perception {
    pub(crate) fn step(
        &mut self,
        solids: &Solids,
        medium: &impl Medium,
        clock: &Clock,
        threads: Option<&dyn Threads>,
    ) {
        self.expire_reveals(clock);
        self.search_for_sightings(solids, medium, threads);
        self.collect_sightings();
        self.apply_reveals();
        self.record_changes(clock);
        self.clear_lost_locks();
        // An actor that the zone has just parked was visited once more, so that its enemies lose sight of it.
        self.actors.park(|_, state| state.is_parked);
        self.step_grids(solids, medium, clock);
    }

    /// Drops the reveals whose time is up. Every revealed actor is visited in this step even if it is parked,
    /// so that the start and the end of a reveal make their events.
    fn expire_reveals(&mut self, clock: &Clock) {
        self.reveals.iter().for_each(|&((target, _), _)| _ = self.actors.resume(target));
        // Half a tick of slack keeps rounding from adding a tick to a reveal.
        let deadline = clock.seconds() + 0.5 * f64::from(clock.step_seconds());
        self.reveals.retain(|&(_, until)| until > deadline);
    }

    fn search_for_sightings(&mut self, solids: &Solids, medium: &impl Medium, threads: Option<&dyn Threads>) {
        let filter = self.filter();
        let scene =
            Scene { solids, filter, medium, alliances: &self.alliances, last_sightings: &self.sightings };
        self.search.run(&self.actors, &scene, threads);
    }

    /// Replaces the sightings with those that the search found, and works out which teams see each active
    /// actor.
    fn collect_sightings(&mut self) {
        let sightings = self.sightings.refill(SIGHTINGS_PER_ACTOR * self.actors.active_count());
        clear_and_reserve(&mut self.seen_now, self.actors.active_count());
        self.seen_now.extend(self.actors.active().map(|(_, state)| self.alliances.of(state.actor.team)));
        self.search.visit_sightings(|Sighting { viewer, target, target_index, allies }| {
            sightings.push((viewer, target));
            self.seen_now[target_index] = self.seen_now[target_index] | allies;
        });
    }

    /// Shows each revealed target to its team and to that team's allies.
    fn apply_reveals(&mut self) {
        for &((target, team), _) in &self.reveals {
            if let Some(index) = self.actors.active_index_of(target) {
                self.seen_now[index] = self.seen_now[index] | self.alliances.of(Some(team));
            }
        }
    }

    /// Makes an event for each team that gained or lost sight of an actor, and remembers where a lost one was
    /// last seen.
    fn record_changes(&mut self, clock: &Clock) {
        clear_and_reserve(&mut self.events, 2 * self.actors.active_count());
        for (index, &now) in self.seen_now.iter().enumerate() {
            let (target, state) = self.actors.active_mut(index);
            let (before, allies) = (state.seen_by, self.alliances.of(state.actor.team));
            for team in (now.without(before) | before.without(now)).without(allies).iter() {
                let (change, position) = if now.contains(team) {
                    (SightChange::Gained, state.actor.pose.position)
                } else {
                    state.lost_at[usize::from(team.0)] = state.last_position;
                    (SightChange::Lost, state.last_position)
                };
                self.events.push(SightEvent { change, team, target, tick: clock.tick(), position });
            }
            (state.seen_by, state.known_to, state.last_position) =
                (now, state.known_to | now, state.actor.pose.position);
        }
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
    fn step_grids(&mut self, solids: &Solids, medium: &impl Medium, clock: &Clock) {
        let filter = self.filter();
        self.terrains.follow(solids);
        for (team, grid) in &mut self.grids {
            let allies = self.alliances.of(Some(*team));
            let members = self
                .actors
                .active()
                .filter(|(_, state)| state.actor.team.is_some_and(|own| allies.contains(own)));
            let viewers =
                members.filter_map(|(id, state)| Some((id, state.actor.sight?, state.actor.viewpoint())));
            grid.step((solids, filter, medium), (&mut self.terrains, clock), viewers);
        }
    }
}
