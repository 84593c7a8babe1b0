//! What each team remembers of the buildings that it no longer sees.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::actor_state::ActorState;
use super::silhouette::Block;
use super::{Actor, Team, Teams};
use crate::base::{Id, OriginShift, Result, clone_in_place, require};
use crate::geometry::Solids;
use crate::math::{Checksum, Hashable, Pose};

/// An actor that is within this many metres of where it is remembered is still there.
const SAME_PLACE: f32 = 0.5;

/// An actor that [is remembered](Actor::is_remembered), as a team last saw it. It may have moved or gone since.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("ghost", "last known state"))]
pub struct Memory {
    /// The actor.
    pub target: Id,
    /// The team that remembers it.
    pub team: Team,
    /// The team that the actor was on.
    pub owner: Option<Team>,
    /// Where it stood.
    pub pose: Pose,
    /// The size of an upright box that stands there and holds it, in metres.
    pub size: Vec3,
}

impl Memory {
    pub(super) fn new(
        (target, actor): (Id, &Actor),
        (team, position): (Team, Vec3),
        solids: &Solids,
    ) -> Self {
        let back = actor.pose.basis().z_axis.with_y(0.0).normalize_or(Vec3::Z);
        let extent = |block: Block| {
            let [x, y, z] =
                [Vec3::Y.cross(back), Vec3::Y, back].map(|axis| block.reach_along(actor.pose.position, axis));
            Vec3::new(2.0 * x, y, 2.0 * z)
        };
        let size = Block::all_of(target, actor, solids)
            .map(extent)
            .fold(actor.size.unwrap_or(Actor::SIZE), Vec3::max);
        let (pose, size) = (Pose::new(position, actor.pose.rotation), size.min(Vec3::splat(1.0e4)));
        Self { target, team, owner: actor.team, pose, size }
    }

    /// An actor that fills the remembered place.
    pub(super) fn stand_in(&self) -> ActorState {
        ActorState::new(Actor::new(self.pose).with_size(self.size), Teams::NONE)
    }

    pub(super) fn is_true_of(&self, state: &ActorState) -> bool {
        state.actor.is_remembered
            && (!state.actor.is_cloaked || state.detected_by.contains(self.team))
            && state.actor.pose.position.distance(self.pose.position) <= SAME_PLACE
    }

    fn key(&self) -> (Id, Team) {
        (self.target, self.team)
    }
}

#[derive(Debug, Default)]
pub(super) struct Memories {
    /// They are sorted by target and then by team.
    pub all: Vec<Memory>,
}

clone_in_place!(Memories { all });

impl Memories {
    pub fn from_saved(all: Vec<Memory>) -> Result<Self> {
        require("memories", all.is_sorted_by(|a, b| a.key() < b.key()))?;
        all.iter().try_for_each(|it| it.team.check().and(it.stand_in().actor.check()))?;
        Ok(Self { all })
    }

    fn search(&self, key: (Id, Team)) -> std::result::Result<usize, usize> {
        self.all.binary_search_by_key(&key, Memory::key)
    }

    pub fn get(&self, target: Id, team: Team) -> Option<&Memory> {
        self.search((target, team)).ok().map(|place| &self.all[place])
    }

    pub fn set(&mut self, memory: Memory) {
        match self.search(memory.key()) {
            Ok(place) => self.all[place] = memory,
            Err(place) => self.all.insert(place, memory),
        }
    }

    pub fn forget(&mut self, target: Id, team: Team) {
        self.search((target, team)).into_iter().for_each(|place| _ = self.all.remove(place));
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.all.iter_mut().for_each(|memory| memory.pose.position -= shift);
    }
}

impl Hashable for Memories {
    fn add_to(&self, sum: &mut Checksum) {
        self.all.iter().for_each(|it| sum.add(((it.key(), it.owner), (it.pose, it.size))));
    }
}
