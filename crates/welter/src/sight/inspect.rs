//! A close look at one pair, and what other systems need to know of the actors.

use glam::Vec3;

use super::look::Gaze;
use super::medium::Scene;
use super::pair::Viewer;
use super::silhouette::{Block, Obstacles};
use super::{Actor, Look, Medium, Perception, Unseen};
use crate::base::{Error, Id, Result};
use crate::geometry::Solids;

impl Perception {
    pub(crate) fn look(&self, solids: &Solids, medium: &impl Medium, viewer: Id, target: Id) -> Result<Look> {
        let (own, state) = (self.get(viewer)?, self.entry(target)?);
        let viewer =
            Viewer::of(viewer, own).ok_or(Error::Invalid { field: "viewer", problem: "has no sight" })?;
        let filter = self.filter().with_ignore([Some(viewer.whole), Some(target)]);
        let target = Scene { solids, filter, medium, alliances: &self.alliances }.target(target, state);
        let was_seen = self.sightings.contains((viewer.id, target.id)) || state.is_held_by(viewer.team);
        let range = if was_seen { viewer.lose_range } else { viewer.gain_range };
        let air = |point| medium.transmittance(viewer.eye.position, point);
        let obstacles = Obstacles::new(solids, filter);
        let gaze = Gaze { eye: &viewer.eye, range: range * target.range_factor, obstacles, air };
        let mut look = gaze.look(&target.figure, Block::all_of(target.id, &state.actor, solids));
        if look.reason == Some(Unseen::OutOfRange) && !look.within_range && look.distance <= range {
            look.reason = Some(Unseen::Darkness);
        }
        if look.visible && !viewer.detects(&target) {
            (look.visible, look.reason) = (false, Some(Unseen::Cloaked));
        }
        Ok(look)
    }

    /// An actor, unless it is parked.
    pub(crate) fn active(&self, id: Id) -> Option<&Actor> {
        self.actors
            .active_row_of(id)
            .map(|row| self.actors.row(row))
            .filter(|it| !it.is_parked)
            .map(|it| &it.actor)
    }

    pub(crate) fn active_count(&self) -> usize {
        self.actors.active_count()
    }

    /// How far an actor moved before this step, in metres.
    pub(crate) fn stride(&self, id: Id) -> f32 {
        self.actors.get(id).map_or(0.0, |state| state.stride)
    }

    /// The targets that a viewer sees in quiet places.
    pub(crate) fn listed_targets(&self, viewer: Id) -> impl Iterator<Item = Id> {
        self.sightings.of(viewer)
    }

    /// The nearest enemy that a viewer could lock on, if that is in a busy place.
    pub(crate) fn nearest_busy_target(&self, viewer: Id) -> Option<Id> {
        self.surroundings.solids.as_ref()?;
        self.nearest_target(viewer)
            .ok()?
            .filter(|&id| self.actors.get(id).is_some_and(|it| it.answer.is_some()))
    }

    /// The cosine of the angle between a viewer's gaze and the way to a point, and that of its cone's half angle.
    pub(crate) fn gaze(actor: &Actor, point: Vec3) -> [f32; 2] {
        let cone = actor.sight.and_then(|sight| sight.cone).map_or(-1.0, libm::cosf);
        let toward = (point - actor.head()).try_normalize();
        [toward.map_or(1.0, |toward| toward.dot(-actor.pose.basis().z_axis)), cone]
    }

    /// Keeps the solids and the air that single pairs are tested among, if any place is busy.
    pub(crate) fn keep_surroundings(&mut self, solids: &Solids, medium: &impl Medium) {
        self.sightings.invalidate();
        if self.actors.active().any(|(_, state)| state.answer.is_some()) {
            self.surroundings.keep(solids, medium.air());
        } else {
            self.surroundings = Default::default();
        }
    }
}
