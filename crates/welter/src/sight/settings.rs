//! What a game says about the actors that see and are seen.

use std::f32::consts::PI;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::base::{Id, Result, check_range, check_vector};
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
    /// The height of the viewer's eye over its position, in metres. In Bevy, the eye of a viewer that has a collider is placed
    /// by that until this is set.
    #[serde(default = "usual_eye_height")]
    pub eye_height: f32,
    /// Tells an eye height that was set to the default's value from one that was never set.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    is_eye_set: bool,
}

fn usual_eye_height() -> f32 {
    Sight::EYE_HEIGHT
}

impl Sight {
    /// The default height of an eye, and of the point on a target that is looked at first, in metres.
    pub const EYE_HEIGHT: f32 = 1.18;
    /// The default padding of solids, in metres.
    pub const PADDING: f32 = 0.08;
    /// The greatest range that a viewer can have, in metres.
    pub const MAX_RANGE: f32 = 1.0e5;

    /// Sight all round, out to `range` metres.
    pub const fn new(range: f32) -> Self {
        Self { range, lose_range: None, cone: None, eye_height: Self::EYE_HEIGHT, is_eye_set: false }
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
        Self { eye_height, is_eye_set: eye_height == Self::EYE_HEIGHT, ..self }
    }

    /// Gives [`eye_height`](Self::eye_height) if it has been set, and `None` if it was left at its default.
    pub fn chosen_eye_height(&self) -> Option<f32> {
        (self.is_eye_set || self.eye_height != Self::EYE_HEIGHT).then_some(self.eye_height)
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
    /// The height over the actor's position of the point that viewers look at first, and measure their range and cone to, in
    /// metres. Once it is set, it is also the highest point of the actor that can be seen. Until then the actor is 1.8 m tall.
    pub height: f32,
    /// The size of an upright box that stands at the actor's position and holds its body, in metres. With `None` the body follows
    /// from [`height`](Self::height). The large [solids that the actor owns](crate::Solid::owner) can be seen in any case.
    #[serde(default)]
    pub size: Option<Vec3>,
    /// How far the eye is from its place over the actor's position, in metres along the world's axes, as when the actor leans.
    #[serde(default)]
    pub eye_offset: Vec3,
    /// With `Some`, this is only a further pair of eyes of that actor, such as a tank's second periscope. It sees through
    /// that actor's solids, and nobody looks for it.
    #[serde(default)]
    pub part_of: Option<Id>,
    /// The flammable thing that stands for the actor, if that has an id of its own. While it burns, the actor is seen from
    /// [farther off](crate::Couplings::burning_range).
    #[serde(default)]
    pub flammable: Option<Id>,
    /// Whether the actor is seen only within a [`detector_range`](Self::detector_range) of the viewer or of one of its allies.
    #[serde(default)]
    #[doc(alias("stealth", "invisible"))]
    pub is_cloaked: bool,
    /// How far the actor uncovers cloaked ones for its team and their allies, in metres. Someone must still see them.
    #[serde(default)]
    pub detector_range: f32,
    /// How far the actor's radar gives its team and their allies [blips](crate::Perception::blips), in metres.
    #[serde(default)]
    pub radar_range: f32,
    /// Whether teams [remember](crate::Perception::memories) the actor as they last saw it, as they do a building.
    #[serde(default)]
    pub is_remembered: bool,
}

impl Actor {
    /// The size of an actor that says nothing of it, in metres.
    pub const SIZE: Vec3 = Vec3::new(0.5, 1.8, 0.5);
    /// The head is at this share of a body's height.
    pub const HEAD_SHARE: f32 = 0.9;

    /// A blind actor with no team.
    pub const fn new(pose: Pose) -> Self {
        Self {
            pose,
            team: None,
            sight: None,
            height: Sight::EYE_HEIGHT,
            size: None,
            eye_offset: Vec3::ZERO,
            part_of: None,
            flammable: None,
            is_cloaked: false,
            detector_range: 0.0,
            radar_range: 0.0,
            is_remembered: false,
        }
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

    /// Sets [`size`](Self::size), and puts [`height`](Self::height) near its top.
    #[must_use]
    pub const fn with_size(self, size: Vec3) -> Self {
        Self { size: Some(size), height: Self::HEAD_SHARE * size.y, ..self }
    }

    /// Where the actor's eyes and ears are.
    pub fn head(&self) -> Vec3 {
        self.sight.map_or(self.focus(), |sight| sight.eye(self.viewpoint().position))
    }

    /// The point that viewers look at first.
    pub fn focus(&self) -> Vec3 {
        self.pose.position + Vec3::Y * self.height
    }

    /// The pose that the actor's [`Sight`] looks from: its own, moved by [`eye_offset`](Self::eye_offset).
    pub fn viewpoint(&self) -> Pose {
        Pose::new(self.pose.position + self.eye_offset, self.pose.rotation)
    }

    pub(super) fn check(&self) -> Result<()> {
        self.pose.check()?;
        check_vector("eye_offset", self.eye_offset, 1.0e4)?;
        check_range("height", self.height, -1.0e4..=1.0e4)?;
        self.size
            .unwrap_or_default()
            .to_array()
            .into_iter()
            .try_for_each(|side| check_range("size", side, 0.0..=1.0e4))?;
        check_range("detector_range", self.detector_range, 0.0..=Sight::MAX_RANGE)?;
        check_range("radar_range", self.radar_range, 0.0..=Sight::MAX_RANGE)?;
        self.team.map_or(Ok(()), Team::check)?;
        self.sight.as_ref().map_or(Ok(()), Sight::check)
    }
}

impl Hashable for Actor {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.pose, self.height), self.team));
        sum.add(self.sight.map(|sight| ([sight.range, sight.eye_height], [sight.lose_range, sight.cone])));
        // These count only when they are in use, so that a save without them keeps its checksum.
        let extras = (self.eye_offset, [self.part_of, self.flammable]);
        if extras != (Vec3::ZERO, [None; 2]) {
            sum.add(extras);
        }
        self.size.into_iter().for_each(|size| sum.add(size));
        let sensors = ([self.is_cloaked, self.is_remembered], [self.detector_range, self.radar_range]);
        if sensors != Default::default() {
            sum.add(sensors);
        }
    }
}
