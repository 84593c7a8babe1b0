//! A viewer and a target, each made ready to be tried against many of the other.

use glam::Vec3;

use super::actor_state::ActorState;
use super::eye::Eye;
use super::look::Gaze;
use super::silhouette::{Block, Figure, Obstacles};
use super::{Actor, Alliances, Team, Teams};
use crate::base::Id;
use crate::geometry::{SolidFilter, Solids};

/// A figure's points are at most about this many metres from its focus.
pub(super) const FIGURE_MARGIN: f32 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub id: Id,
    pub figure: Figure,
    /// How far its blocks reach from its focus, in metres. It is 0 if it has none.
    pub reach: f32,
    pub allies: Teams,
    /// If it is cloaked, the teams that detect it.
    pub cloak: Option<Teams>,
    /// The factor on the range from which the target is seen.
    pub range_factor: f32,
}

impl Target {
    #[inline]
    pub fn new(
        id: Id,
        state: &ActorState,
        range_factor: f32,
        (solids, alliances): (&Solids, &Alliances),
    ) -> Self {
        let actor = &state.actor;
        Self {
            id,
            figure: Figure::of(actor),
            reach: Block::all_of(id, actor, solids)
                .map(|it| it.reach_from(actor.focus()))
                .fold(0.0, f32::max),
            allies: alliances.of(actor.team),
            cloak: actor.is_cloaked.then_some(state.detected_by),
            range_factor,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Viewer {
    pub eye: Eye,
    pub team: Option<Team>,
    /// The range at which a new target is gained, in metres.
    pub gain_range: f32,
    /// The range at which a target that is in sight is lost, in metres. It is never the lesser.
    pub lose_range: f32,
    detector_range: f32,
    pub id: Id,
    /// The actor whose eyes these are, which is most often the viewer itself.
    pub whole: Id,
}

impl Viewer {
    /// Gives `None` for an actor that is blind or parked.
    #[inline]
    pub fn new(id: Id, state: &ActorState) -> Option<Self> {
        Self::of(id, &state.actor).filter(|_| !state.is_parked)
    }

    #[inline]
    pub fn of(id: Id, actor: &Actor) -> Option<Self> {
        let sight = actor.sight.as_ref()?;
        Some(Self {
            eye: Eye::new(sight, actor.viewpoint()),
            team: actor.team,
            gain_range: sight.reach(false),
            lose_range: sight.reach(true),
            detector_range: actor.detector_range,
            id,
            whole: actor.part_of.unwrap_or(id),
        })
    }

    /// Whether the target is not cloaked, or the viewer or its side detects it.
    #[inline]
    pub fn detects(&self, target: &Target) -> bool {
        target.cloak.is_none_or(|teams| {
            self.team.is_some_and(|team| teams.contains(team))
                || self.eye.position.distance(target.figure.focus) < self.detector_range
        })
    }

    /// Makes the tests in the order of their cost. `was_seen` says whether the longer of the two ranges holds, and `air` gives
    /// the share of a point's light that gets to the eye.
    #[inline]
    pub fn sees<'a>(
        &self,
        (target, actor): (&Target, impl FnOnce() -> &'a Actor),
        (solids, filter): (&Solids, SolidFilter),
        was_seen: impl FnOnce() -> bool,
        air: impl Fn(Vec3) -> f32,
    ) -> bool {
        let distance = self.eye.position.distance(target.figure.focus);
        let [gain, lose] = [self.gain_range, self.lose_range].map(|range| range * target.range_factor);
        let is_own = || target.id == self.whole || self.team.is_some_and(|team| target.allies.contains(team));
        if distance > lose + target.reach || is_own() || !self.detects(target) {
            return false;
        }
        let matters = lose > gain && (distance > gain || target.reach > 0.0);
        let gaze = Gaze {
            eye: &self.eye,
            range: if matters && was_seen() { lose } else { gain },
            // The solids of the viewer and of the target do not count.
            obstacles: Obstacles::new(solids, filter.with_ignore([Some(self.whole), Some(target.id)])),
            air,
        };
        gaze.find_figure(&target.figure).is_some()
            || (target.reach > 0.0
                && Block::all_of(target.id, actor(), solids).any(|block| gaze.find_block(&block).is_some()))
    }
}
