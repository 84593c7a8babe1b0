//! What perception remembers about one actor from tick to tick.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Actor, Team, Teams};
use crate::base::{Id, clone_in_place};
use crate::math::{Checksum, Hashable};

/// What was last worked out for a target in a busy place, where single pairs are not listed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TeamAnswer {
    /// The teams that have the target in view, and their allies.
    pub seen_by: Teams,
    pub range_factor: f32,
}

#[derive(Debug)]
pub(super) struct ActorState {
    pub actor: Actor,
    pub lock: Option<Id>,
    /// Whether the zone has parked the actor, which then sees nothing and is not searched for. Its row is
    /// still visited in the step that parks it, and while it is revealed.
    pub is_parked: bool,
    /// The teams that see the actor now.
    pub seen_by: Teams,
    /// The teams that have ever seen the actor.
    pub known_to: Teams,
    /// The teams for which its cloak is lifted, and those that have it on radar.
    pub detected_by: Teams,
    pub on_radar: Teams,
    pub answer: Option<TeamAnswer>,
    /// The actor's position at the last step.
    pub last_position: Vec3,
    /// How far it moved before the step under way, in metres. Only that step reads it.
    pub stride: f32,
    /// Where the actor was last seen, for each team that has seen it and does not now, in the order of the teams.
    pub lost_at: SmallVec<[Vec3; 8]>,
}

clone_in_place!(ActorState {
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
    lost_at
});

impl ActorState {
    pub fn new(actor: Actor, allies: Teams) -> Self {
        Self {
            actor,
            lock: None,
            is_parked: false,
            seen_by: allies,
            known_to: allies,
            detected_by: Teams::NONE,
            on_radar: Teams::NONE,
            answer: None,
            last_position: actor.pose.position,
            stride: 0.0,
            lost_at: SmallVec::new(),
        }
    }

    /// Whether viewers look for the actor.
    #[inline]
    pub fn is_target(&self) -> bool {
        !self.is_parked && self.actor.part_of.is_none()
    }

    /// Whether the actor is in a busy place, where a team has it in view.
    #[inline]
    pub fn is_held_by(&self, team: Option<Team>) -> bool {
        self.answer.zip(team).is_some_and(|(answer, team)| answer.seen_by.contains(team))
    }

    /// Each team that has lost sight of the actor, and where.
    pub fn losses(&self) -> impl Iterator<Item = (Team, Vec3)> {
        self.known_to.without(self.seen_by).iter().zip(self.lost_at.iter().copied())
    }

    /// Takes these to be the teams that see the actor now. Those that no longer do, last saw it where it was a step ago.
    #[inline]
    pub fn show_to(&mut self, now: Teams) {
        if now != self.seen_by {
            let mut place = 0;
            for team in self.known_to.iter() {
                match (self.seen_by.contains(team), now.contains(team)) {
                    (true, false) => self.lost_at.insert(place, self.last_position),
                    (false, true) => _ = self.lost_at.remove(place),
                    _ => {}
                }
                place += usize::from(!now.contains(team));
            }
            (self.seen_by, self.known_to) = (now, self.known_to | now);
        }
        self.stride = self.last_position.distance(self.actor.pose.position);
        self.last_position = self.actor.pose.position;
    }
}

impl Hashable for ActorState {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.actor, ((self.lock, self.last_position), [self.seen_by, self.known_to])));
        self.lost_at.iter().for_each(|place| sum.add(place));
        if !(self.detected_by | self.on_radar).is_empty() {
            sum.add([self.detected_by, self.on_radar]);
        }
        self.answer.iter().for_each(|answer| sum.add((answer.seen_by, answer.range_factor)));
    }
}
