//! Tests whether one viewer sees one target, and says why not.

use glam::Vec3;

use super::Sight;
use super::eye::Eye;
use super::silhouette::{Block, Figure, Obstacles};
use crate::base::{Id, Result, check_point};
use crate::geometry::{SolidFilter, SolidHit, Solids};
use crate::math::Pose;

/// Smoke and foliage hide what is behind them when they let less than this share of the light through.
pub(crate) const LEAST_TRANSMITTANCE: f32 = 0.1;

/// Why a target is not visible. Where there are several reasons, the first in this list is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Unseen {
    /// The target is too far away.
    OutOfRange,
    /// The target would be in range if it were better [lit](crate::Lighting).
    Darkness,
    /// The viewer faces away from the target.
    OutsideCone,
    /// This solid is the first in the way.
    Blocked(Id),
    /// Under a tenth of the light gets through the air.
    Smoke,
    /// That little gets through the air together with solids that have a [`transmittance`](crate::Solid::transmittance).
    Obscured,
    /// The target is [cloaked](crate::Actor::is_cloaked), and no detector of the viewer's side is near it.
    Cloaked,
    /// Under a tenth of the light gets through the water, or a wave is in the way.
    Water,
    /// Under a tenth of the light gets through the rain.
    Rain,
}

/// The result of each test of whether a viewer sees a target. Each test is made on its own, whatever the
/// others gave.
#[doc(alias = "line of sight")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Look {
    /// The distance from the eye to the target, in metres. For a large target it is that to its nearest side.
    pub distance: f32,
    /// Whether the target is within the viewer's range. One exactly at the range is.
    pub within_range: bool,
    /// Whether the target is inside the viewer's cone. It always is for a viewer with no cone.
    pub within_cone: bool,
    /// Whether some of the target is not behind a solid.
    pub line_of_sight_clear: bool,
    /// The share of the target that is not behind a solid, from 0 to 1.
    #[doc(alias("cover", "visibility"))]
    pub exposure: f32,
    /// The share of the target's light that gets through smoke, water, rain, foliage and frosted glass, from 0 to 1.
    pub transmittance: f32,
    /// Whether the target is in range, in the cone and not behind a solid or a cloak, and the air is clear enough.
    pub visible: bool,
    /// Why the target is not visible, if it is not.
    pub reason: Option<Unseen>,
}

/// One viewer looking for one target.
pub(super) struct Gaze<'a, F> {
    pub eye: &'a Eye,
    pub range: f32,
    pub obstacles: Obstacles<'a>,
    /// Gives the share of a point's light that gets through the air to the eye.
    pub air: F,
}

impl<F: Fn(Vec3) -> f32> Gaze<'_, F> {
    #[inline]
    fn dimming(&self, point: Vec3) -> f32 {
        self.obstacles.solids.dimming(self.eye.position, point, &self.obstacles.filter)
    }

    #[inline]
    fn is_bright_enough(&self, point: Vec3) -> bool {
        self.dimming(point) * (self.air)(point) >= LEAST_TRANSMITTANCE
    }

    /// Gives the point of a figure that is seen, if any. The air is judged along the first line that is clear of solids,
    /// and then along that to the head, which may be out of the water or the smoke that hides the chest.
    #[inline]
    pub fn find_figure(&self, figure: &Figure) -> Option<Vec3> {
        let shown = self
            .eye
            .covers(figure.focus, self.range)
            .then(|| figure.first_shown(self.eye.position, &self.obstacles));
        let shown = shown.flatten()?;
        if self.is_bright_enough(shown) {
            return Some(shown);
        }
        let head = figure.head_over(shown).filter(|&head| self.is_bright_enough(head));
        head.filter(|&head| figure.shows(self.eye.position, head, &self.obstacles))
    }

    pub fn find_block(&self, block: &Block) -> Option<Vec3> {
        let mut seen = None;
        block.any_shown((self.eye, self.range), &self.obstacles, |point| {
            seen = Some(point).filter(|&point| self.is_bright_enough(point));
            seen.is_some()
        });
        seen
    }

    pub fn look(&self, figure: &Figure, blocks: impl Iterator<Item = Block> + Clone) -> Look {
        let (eye, Obstacles { solids, filter, .. }) = (self.eye.position, &self.obstacles);
        let seen =
            self.find_figure(figure).or_else(|| blocks.clone().find_map(|block| self.find_block(&block)));
        let by_distance = |a: &Vec3, b: &Vec3| a.distance_squared(eye).total_cmp(&b.distance_squared(eye));
        let nearest =
            blocks.clone().map(|block| block.nearest(eye)).chain([figure.focus]).min_by(by_distance);
        let foci = blocks.clone().map(|block| block.focus(self.eye)).chain([figure.focus]);
        let faced = foci.filter(|&point| self.eye.faces(point, point.distance(eye))).min_by(by_distance);
        let shown = figure.first_shown(eye, &self.obstacles);

        let weighted = blocks
            .map(|block| block.exposure(eye, &self.obstacles))
            .map(|(share, weight)| [share * weight, weight]);
        let exposure = match weighted.reduce(|a, b| [a[0] + b[0], a[1] + b[1]]) {
            Some([sum, weight]) if sum > 0.0 => sum / weight,
            _ if figure.focus == eye => 1.0,
            _ => shown.map_or(0.0, |_| figure.exposure(eye, &self.obstacles)),
        };
        // A target that is not seen is explained by the point that came nearest to it.
        let large = faced.filter(|&point| point != figure.focus);
        let point = seen.or(large).or(shown).unwrap_or(figure.focus);
        let blocker =
            || solids.nearest(eye, point, filter).filter(|_| seen.is_none() && Some(point) != shown);
        let distance = nearest.unwrap_or(figure.focus).distance(eye);
        let mut look = Look::new(
            (distance, self.range),
            seen.or(faced).is_some(),
            blocker(),
            [(self.air)(point), self.dimming(point)],
        );
        look.reason = look.reason.or(Some(Unseen::OutOfRange)).filter(|_| seen.is_none());
        Look {
            visible: seen.is_some(),
            line_of_sight_clear: exposure > 0.0 || seen.is_some(),
            exposure,
            ..look
        }
    }
}

impl Look {
    /// Gives the result for one point.
    fn new(
        (distance, range): (f32, f32),
        within_cone: bool,
        hit: Option<SolidHit>,
        [air, dimming]: [f32; 2],
    ) -> Self {
        let (within_range, transmittance) = (distance <= range, air * dimming);
        let reason = (!within_range)
            .then_some(Unseen::OutOfRange)
            .or((!within_cone).then_some(Unseen::OutsideCone))
            .or(hit.map(|hit| Unseen::Blocked(hit.solid)))
            .or((air < LEAST_TRANSMITTANCE).then_some(Unseen::Smoke))
            .or((transmittance < LEAST_TRANSMITTANCE).then_some(Unseen::Obscured));
        Self {
            distance,
            within_range,
            within_cone,
            line_of_sight_clear: hit.is_none(),
            exposure: f32::from(hit.is_none()),
            transmittance,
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
        let distance = eye.position.distance(target);
        let hit = (distance > 0.0).then(|| solids.nearest(eye.position, target, filter)).flatten();
        let light = [transmittance(eye.position, target), solids.dimming(eye.position, target, filter)];
        Ok(Look::new((distance, self.reach(false)), eye.faces(target, distance), hit, light))
    }
}
