//! One tick of perception.

use glam::Vec3;

use super::look::Eye;
use super::perception::ActorState;
use super::target_index::{Target, TargetIndex};
use super::{LEAST_TRANSMITTANCE, Medium, Perception, SightChange, SightEvent, Teams};
use crate::base::{Clock, Id, Threads, parallel_for_each};
use crate::geometry::{BoundingSphere, Parkable, Solids, Zone};

/// Room is kept for this many sightings per actor, so that a warm game does not allocate.
const ROOM_PER_ACTOR: usize = 8;
/// Viewers look in batches of this many actors, which go to other threads from [`SPLIT_FROM`] actors up.
const BATCH: usize = 64;
const SPLIT_FROM: usize = 512;

#[derive(Debug, Default)]
struct Batch {
    /// The viewer and the target, the target's place among the active actors, and the viewer's allies.
    found: Vec<((Id, Id), usize, Teams)>,
    pairs_tried: usize,
}

/// Working memory for one step.
#[derive(Debug, Default)]
pub(super) struct StepBuffers {
    earlier: Vec<(Id, Id)>,
    batches: Vec<Batch>,
    /// The usual targets, and those that are seen from farther.
    target_index: [TargetIndex; 2],
    /// By place among the active actors.
    pub seen_by: Vec<Teams>,
    pub pairs_tried: usize,
}

impl Perception {
    pub(crate) fn step(
        &mut self,
        solids: &Solids,
        medium: &impl Medium,
        clock: &Clock,
        threads: Option<&dyn Threads>,
    ) {
        let step = f64::from(clock.step_seconds());
        self.reveals.iter().for_each(|&((target, _), _)| _ = self.actors.resume(target));
        // Half a tick of slack, so that rounding cannot add a tick to a reveal.
        self.reveals.retain(|&(_, until)| until > clock.seconds() + 0.5 * step);
        self.look_around(solids, medium, threads);
        self.publish(clock);
        self.actors.park(|_, entry| entry.is_parked);
        for (team, grid) in &mut self.grids {
            let allies = self.alliances.of(Some(*team));
            let members = self
                .actors
                .active()
                .filter(|(_, entry)| entry.actor.team.is_some_and(|own| allies.contains(own)));
            grid.step(
                (solids, medium),
                clock,
                members.filter_map(|(id, entry)| Some((id, entry.actor.sight?, entry.actor.pose))),
            );
        }
    }

    pub(crate) fn advance_to(&mut self, seconds: f64) {
        self.seconds = seconds;
    }

    fn look_around(&mut self, solids: &Solids, medium: &impl Medium, threads: Option<&dyn Threads>) {
        let filter = self.filter();
        let StepBuffers { earlier, batches, target_index: [usual, conspicuous], seen_by, pairs_tried } =
            &mut *self.scratch;
        std::mem::swap(earlier, &mut self.sightings);
        self.sightings.clear();
        let room = ROOM_PER_ACTOR * self.actors.active_rows().len();
        self.sightings.reserve(room);
        earlier.reserve(room.saturating_sub(earlier.len()));
        seen_by.clear();
        seen_by.extend(self.actors.active().map(|(_, entry)| self.alliances.of(entry.actor.team)));
        *pairs_tried = 0;

        let targets = self.actors.active().enumerate().filter(|(_, (_, entry))| !entry.is_parked);
        let targets = targets.map(|(row, (id, entry))| Target {
            id,
            row,
            focus: entry.actor.focus(),
            allies: seen_by[row],
            range_factor: medium.range_factor(id),
        });
        let mut max_range_factor = 1.0_f32;
        usual.refill(targets.clone().filter(|target| target.range_factor == 1.0));
        conspicuous.refill(
            targets
                .filter(|target| target.range_factor != 1.0)
                .inspect(|it| max_range_factor = max_range_factor.max(it.range_factor)),
        );
        let look = |viewer: Id, entry: &ActorState, batch: &mut Batch| {
            let Some(sight) = entry.actor.sight.as_ref().filter(|_| !entry.is_parked) else { return };
            let (eye, team, first) = (Eye::new(sight, entry.actor.pose), entry.actor.team, batch.found.len());
            let (near, far, allies) = (sight.reach(false), sight.reach(true), self.alliances.of(team));
            let mut try_target = |target: &Target| {
                batch.pairs_tried += 1;
                if target.id == viewer || team.is_some_and(|team| target.allies.contains(team)) {
                    return;
                }
                let distance = eye.position.distance(target.focus);
                let in_range = distance <= near * target.range_factor
                    || (distance <= far * target.range_factor
                        && earlier.binary_search(&(viewer, target.id)).is_ok());
                let blocked = || {
                    solids.blocks(
                        eye.position,
                        target.focus,
                        &filter.with_ignore([Some(viewer), Some(target.id)]),
                    ) || medium.transmittance(eye.position, target.focus) < LEAST_TRANSMITTANCE
                };
                if in_range && eye.faces(target.focus, distance) && (distance == 0.0 || !blocked()) {
                    batch.found.push(((viewer, target.id), target.row, allies));
                }
            };
            usual.around(eye.position, far, &mut try_target);
            conspicuous.around(eye.position, far * max_range_factor, &mut try_target);
            batch.found[first..].sort_unstable_by_key(|found| found.0);
        };
        let rows = self.actors.active_rows();
        batches.resize_with(batches.len().max(rows.len().div_ceil(BATCH)), Batch::default);
        parallel_for_each(
            threads.filter(|_| rows.len() >= SPLIT_FROM),
            rows.chunks(BATCH).zip(&mut *batches),
            |(rows, batch)| {
                batch.found.reserve(ROOM_PER_ACTOR * BATCH);
                rows.iter().for_each(|&row| look(self.actors.id_at(row), self.actors.row(row), batch));
            },
        );
        for batch in batches {
            *pairs_tried += std::mem::take(&mut batch.pairs_tried);
            for (pair, row, allies) in batch.found.drain(..) {
                self.sightings.push(pair);
                seen_by[row] = seen_by[row] | allies;
            }
        }
        for &((target, team), _) in &self.reveals {
            if let Some(row) = self.actors.active_index_of(target) {
                seen_by[row] = seen_by[row] | self.alliances.of(Some(team));
            }
        }
    }

    /// Turns the difference from the last step into events, memories and cleared locks.
    fn publish(&mut self, clock: &Clock) {
        self.events.clear();
        self.events.reserve(2 * self.actors.active_rows().len());
        for (row, &now) in self.scratch.seen_by.iter().enumerate() {
            let (target, entry) = self.actors.active_mut(row);
            let (before, allies) = (entry.seen_by, self.alliances.of(entry.actor.team));
            for team in (now.without(before) | before.without(now)).without(allies).iter() {
                let (change, position) = if now.contains(team) {
                    (SightChange::Gained, entry.actor.pose.position)
                } else {
                    entry.lost_at[usize::from(team.0)] = entry.last_position;
                    (SightChange::Lost, entry.last_position)
                };
                self.events.push(SightEvent { change, team, target, tick: clock.tick(), position });
            }
            (entry.seen_by, entry.known_to, entry.last_position) =
                (now, entry.known_to | now, entry.actor.pose.position);
        }
        for row in 0..self.actors.active_rows().len() {
            let (viewer, &mut ActorState { lock, is_parked, .. }) = self.actors.active_mut(row);
            if lock.is_some_and(|target| is_parked || !self.may_lock(viewer, target)) {
                self.actors.active_mut(row).1.lock = None;
            }
        }
    }
}

impl Parkable for Perception {
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let spheres =
            self.actors.active().map(|(id, entry)| BoundingSphere::point(id, entry.actor.pose.position));
        outside.extend(spheres.filter(|sphere| !zone.keeps(sphere)));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        for place in 0..self.actors.active_rows().len() {
            let (id, entry) = self.actors.active_mut(place);
            entry.is_parked = is_parked(id);
        }
    }

    fn resume(&mut self, ids: &[Id]) {
        for &id in ids {
            self.actors.resume(id).into_iter().for_each(|entry| entry.is_parked = false);
        }
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.actors.parked_moves
    }
}
