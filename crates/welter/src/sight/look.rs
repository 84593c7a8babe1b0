//! Tests whether one viewer sees one point, and says why not.

use glam::Vec3;

use super::Sight;
use crate::base::{Id, Result, check_point};
use crate::geometry::{SolidFilter, Solids};
use crate::math::Pose;

/// Smoke hides what is behind it when it lets less than this share of the light through.
pub(crate) const LEAST_TRANSMITTANCE: f32 = 0.1;

/// Why a target is not visible. Where there are several reasons, the first in this list is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Unseen {
    /// The target is too far away.
    OutOfRange,
    /// The viewer faces away from the target.
    OutsideCone,
    /// This solid is the first in the way.
    Blocked(Id),
    /// Under a tenth of the light gets through the air.
    Smoke,
}

/// The result of each test of whether a viewer sees a target. Each test is made on its own, whatever the
/// others gave.
#[doc(alias = "line of sight")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Look {
    /// The distance from the eye to the target, in metres.
    pub distance: f32,
    /// Whether the target is within the viewer's range. One exactly at the range is.
    pub within_range: bool,
    /// Whether the target is inside the viewer's cone. It always is for a viewer with no cone.
    pub within_cone: bool,
    /// Whether no solid is in the way.
    pub line_of_sight_clear: bool,
    /// Whether the target is in range, in the cone and not behind a solid, and the air is clear enough.
    pub visible: bool,
    /// Why the target is not visible, if it is not.
    pub reason: Option<Unseen>,
}

/// A viewer's eye, ready for many targets.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub position: Vec3,
    /// The direction that the eye faces, and the cosine of the cone's half angle.
    pub cone: Option<(Vec3, f32)>,
}

impl Eye {
    pub fn new(sight: &Sight, pose: Pose) -> Self {
        let narrow = sight.cone.filter(|&half| half < std::f32::consts::PI);
        Self {
            position: sight.eye(pose.position),
            cone: narrow.map(|half| (-pose.basis().z_axis, libm::cosf(half))),
        }
    }

    #[inline]
    pub fn faces(&self, target: Vec3, distance: f32) -> bool {
        self.cone.is_none_or(|(forward, cosine)| forward.dot(target - self.position) >= cosine * distance)
    }

    pub fn look(
        &self,
        target: Vec3,
        range: f32,
        solids: &Solids,
        filter: &SolidFilter,
        transmittance: f32,
    ) -> Look {
        let distance = self.position.distance(target);
        let (within_range, within_cone) = (distance <= range, self.faces(target, distance));
        let hit = (distance > 0.0).then(|| solids.nearest(self.position, target, filter)).flatten();
        let reason = (!within_range)
            .then_some(Unseen::OutOfRange)
            .or((!within_cone).then_some(Unseen::OutsideCone))
            .or(hit.map(|hit| Unseen::Blocked(hit.solid)))
            .or((transmittance < LEAST_TRANSMITTANCE).then_some(Unseen::Smoke));
        Look {
            distance,
            within_range,
            within_cone,
            line_of_sight_clear: hit.is_none(),
            visible: reason.is_none(),
            reason,
        }
    }
}

impl Sight {
    /// Tests whether a viewer at `pose` would see a point, with no actors involved. `transmittance` gives the
    /// share of light that gets through the air between two points: pass `|_, _| 1.0` for clear air.
    pub fn look(
        &self,
        pose: Pose,
        target: Vec3,
        solids: &Solids,
        filter: &SolidFilter,
        transmittance: impl FnOnce(Vec3, Vec3) -> f32,
    ) -> Result<Look> {
        self.check().and(pose.check()).and(filter.check())?;
        check_point("target", target)?;
        let eye = Eye::new(self, pose);
        Ok(eye.look(target, self.reach(false), solids, filter, transmittance(eye.position, target)))
    }
}
