//! What a game says about the actors that see and are seen.

use std::f32::consts::PI;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::base::{Result, check_range};
use crate::math::{Checksum, Hashable, Pose};

/// How far and how widely a viewer sees.
#[doc(alias("vision", "field of view", "FOV", "view cone"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Sight {
    /// How far the viewer sees, in metres, up to [`Sight::MAX_RANGE`]. A negative range counts as 0.
    pub range: f32,
    /// A target that is in sight already stays in sight out to this many metres, if that is more than
    /// `range`.
    pub lose_range: Option<f32>,
    /// Half the angle of the view cone around the viewer's -Z axis, in radians. With `None` the viewer sees
    /// all round.
    pub cone: Option<f32>,
    /// The height of the viewer's eye over its position, in metres.
    #[serde(default = "usual_eye_height")]
    pub eye_height: f32,
}

fn usual_eye_height() -> f32 {
    Sight::EYE_HEIGHT
}

impl Sight {
    /// The default height of an eye, and of the point on a target that must be seen, in metres.
    pub const EYE_HEIGHT: f32 = 1.18;
    /// The default padding of solids, in metres.
    pub const PADDING: f32 = 0.08;
    /// The greatest range that a viewer can have, in metres.
    pub const MAX_RANGE: f32 = 1.0e5;

    /// Sight all round, out to `range` metres.
    pub const fn new(range: f32) -> Self {
        Self { range, lose_range: None, cone: None, eye_height: Self::EYE_HEIGHT }
    }

    /// Sets [`lose_range`](Self::lose_range).
    #[must_use]
    pub const fn with_lose_range(self, range: f32) -> Self {
        Self { lose_range: Some(range), ..self }
    }

    /// Sets [`cone`](Self::cone).
    #[must_use]
    pub const fn with_cone(self, half_angle: f32) -> Self {
        Self { cone: Some(half_angle), ..self }
    }

    /// Sets [`eye_height`](Self::eye_height).
    #[must_use]
    pub const fn with_eye_height(self, eye_height: f32) -> Self {
        Self { eye_height, ..self }
    }

    /// Where the eye of a viewer at `position` is.
    pub fn eye(&self, position: Vec3) -> Vec3 {
        position + Vec3::Y * self.eye_height
    }

    /// Gives the range for a target that is `in_sight` already, or for one that is not.
    pub(super) fn reach(&self, in_sight: bool) -> f32 {
        self.lose_range.filter(|_| in_sight).unwrap_or(0.0).max(self.range).max(0.0)
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("range", self.range, f32::MIN..=Self::MAX_RANGE)?;
        check_range("lose_range", self.lose_range.unwrap_or(0.0), f32::MIN..=Self::MAX_RANGE)?;
        check_range("cone", self.cone.unwrap_or(0.0), 0.0..=PI)?;
        check_range("eye_height", self.eye_height, -1.0e4..=1.0e4)
    }
}

/// Something that can be seen, and that may see.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Actor {
    /// Where the actor's feet are, and which way it faces.
    pub pose: Pose,
    /// The actor's team. An actor with no team is nobody's enemy, and shares its sight with no one.
    pub team: Option<Team>,
    /// How the actor sees. It is `None` for something blind, such as loot.
    pub sight: Option<Sight>,
    /// The height, over the actor's position, of the point that must be in view for it to be seen, in metres.
    pub height: f32,
}

impl Actor {
    /// A blind actor with no team.
    pub const fn new(pose: Pose) -> Self {
        Self { pose, team: None, sight: None, height: Sight::EYE_HEIGHT }
    }

    /// Sets [`team`](Self::team).
    #[must_use]
    pub const fn with_team(self, team: Team) -> Self {
        Self { team: Some(team), ..self }
    }

    /// Sets [`sight`](Self::sight).
    #[must_use]
    pub const fn with_sight(self, sight: Sight) -> Self {
        Self { sight: Some(sight), ..self }
    }

    /// The point that must be in view for the actor to be seen.
    pub fn focus(&self) -> Vec3 {
        self.pose.position + Vec3::Y * self.height
    }

    pub(super) fn check(&self) -> Result<()> {
        self.pose.check()?;
        check_range("height", self.height, -1.0e4..=1.0e4)?;
        self.team.map_or(Ok(()), Team::check)?;
        self.sight.as_ref().map_or(Ok(()), Sight::check)
    }
}

impl Hashable for Actor {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.pose, self.height), self.team));
        sum.add(self.sight.map(|sight| ([sight.range, sight.eye_height], [sight.lose_range, sight.cone])));
    }
}
