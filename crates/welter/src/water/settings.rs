//! What a game says about a water.

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{DepthMap, Extent, RiverPoint, SeaState};
use crate::base::clone_in_place;
use crate::base::{Error, MAX_DISTANCE, Result, check_count, check_point, check_range, check_vector};
use crate::geometry::Region;
use crate::math::{Checksum, Hashable, Pose};

/// A body of water.
///
/// ```
/// # use welter::{Region, RiverPoint, SeaState, Water, glam::Vec3};
/// let sea = Water::ocean(SeaState::ROUGH).with_dry([Region::circle(40.0)]);
/// let pond = Water::lake(Region::circle(8.0), 2.0).with_position(Vec3::new(30.0, 5.0, 0.0));
/// let brook = Water::river([
///     RiverPoint::new(Vec3::new(36.0, 5.0, 0.0), 3.0, 1.5),
///     RiverPoint::new(Vec3::new(80.0, 0.0, 12.0), 6.0, 1.0),
/// ]);
/// ```
#[doc(alias("ocean", "sea", "lake", "river", "pond", "pool"))]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Serialize, Deserialize))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct Water {
    /// The water's waves. A change blends in over [`blend_seconds`](Self::blend_seconds). A river has no
    /// waves.
    pub sea: SeaState,
    /// How far the water reaches.
    pub extent: Extent,
    /// The origin of the water's frame, in metres. Its extent, dry regions and depth map lie in that frame.
    pub position: Vec3,
    /// The X axis of the water's frame, as world X and Z. Waves and the current do not turn with it.
    pub direction: Vec2,
    /// How far the surface, without its waves, is above `position`, in metres. Change it for a tide or a
    /// drain.
    #[doc(alias("tide", "sea level"))]
    pub level: f32,
    /// The water's density, in kg/m³: 0.001 to 100,000. A body that is less dense floats.
    pub density: f32,
    /// A steady flow in m/s, up to 100 on each axis. It carries bodies, and does not move the waves.
    pub current: Vec3,
    /// How long a change of sea takes, in seconds, up to a day. Zero changes it at once, with a jump.
    pub blend_seconds: f32,
    /// Regions that the water stays out of at every height, such as a valley below the sea.
    pub dry: Option<Arc<[Region]>>,
    /// The shape of the water's bed. The waves die down toward its shores.
    pub depth_map: Option<DepthMap>,
    /// While this is off, the water's waves, blends and flow stand still. They later go on from where they
    /// stopped.
    pub animate: bool,
    /// How far one sees in it, in metres, from 0.01 to 10,000: a tenth of the light gets that far. The picture follows it. With
    /// `None` the rules take [`USUAL_VISIBILITY`](Self::USUAL_VISIBILITY), and the picture is left to the water's look.
    #[doc(alias("clarity", "turbidity", "murk"))]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub visibility: Option<f32>,
}

clone_in_place!(Water {
    sea,
    extent,
    position,
    direction,
    level,
    density,
    current,
    blend_seconds,
    dry,
    depth_map,
    animate,
    visibility
});

impl Water {
    /// The most dry regions in one water.
    pub const MAX_DRY_REGIONS: usize = 15;
    /// The most corners in all of one water's polygons together.
    pub const MAX_CORNERS: usize = Region::MAX_CORNERS;

    /// How far one sees in the open sea, in metres.
    pub const USUAL_VISIBILITY: f32 = 10.0;

    /// An endless, bottomless water at level 0, of 1,000 kg/m³, with no current. A change of its sea blends
    /// in over 5 s.
    pub const fn ocean(sea: SeaState) -> Self {
        Self {
            sea,
            extent: Extent::Ocean,
            position: Vec3::ZERO,
            direction: Vec2::X,
            level: 0.0,
            density: 1000.0,
            current: Vec3::ZERO,
            blend_seconds: 5.0,
            dry: None,
            depth_map: None,
            animate: true,
            visibility: None,
        }
    }

    /// A still lake or pool, `depth` metres deep, with its surface at its position.
    pub fn lake(outline: Region, depth: f32) -> Self {
        Self { extent: Extent::Lake { outline, depth }, ..Self::ocean(SeaState::STILL) }
    }

    /// A river through some points, from the source to the mouth.
    pub fn river(path: impl IntoIterator<Item = RiverPoint>) -> Self {
        Self { extent: Extent::River { path: path.into_iter().collect() }, ..Self::ocean(SeaState::STILL) }
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub fn with_position(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// Sets [`sea`](Self::sea).
    #[must_use]
    pub fn with_sea(self, sea: SeaState) -> Self {
        Self { sea, ..self }
    }

    /// Sets [`level`](Self::level).
    #[must_use]
    pub fn with_level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    /// Sets [`density`](Self::density).
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets [`current`](Self::current).
    #[must_use]
    pub fn with_current(self, current: Vec3) -> Self {
        Self { current, ..self }
    }

    /// Sets [`blend_seconds`](Self::blend_seconds).
    #[must_use]
    pub fn with_blend_seconds(self, blend_seconds: f32) -> Self {
        Self { blend_seconds, ..self }
    }

    /// Sets [`dry`](Self::dry).
    #[must_use]
    pub fn with_dry(self, regions: impl IntoIterator<Item = Region>) -> Self {
        Self { dry: Some(regions.into_iter().collect()), ..self }
    }

    /// Sets [`depth_map`](Self::depth_map).
    #[must_use]
    pub fn with_depth_map(self, map: DepthMap) -> Self {
        Self { depth_map: Some(map), ..self }
    }

    /// Sets [`animate`](Self::animate).
    #[must_use]
    pub fn with_animate(self, animate: bool) -> Self {
        Self { animate, ..self }
    }

    /// Sets [`visibility`](Self::visibility).
    #[must_use]
    pub fn with_visibility(self, visibility: f32) -> Self {
        Self { visibility: Some(visibility), ..self }
    }

    /// How much it dims sight, per metre: through `d` metres of it, `exp(-extinction d)` of the light is left.
    pub fn extinction(&self) -> f32 {
        std::f32::consts::LN_10 / self.visibility.unwrap_or(Self::USUAL_VISIBILITY)
    }

    /// The water's outline if it is a lake, and then its dry regions.
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        let own = if let Extent::Lake { outline, .. } = &self.extent { Some(outline) } else { None };
        own.into_iter().chain(self.dry.as_deref().unwrap_or_default())
    }

    /// Gives this water as it lies when something at `pose` carries it, but with a still sea, so that unlike
    /// a clone it never allocates. Water stays level, so only the pose's heading turns it.
    #[doc(hidden)]
    pub fn carried(&self, pose: Pose) -> Self {
        let heading = pose.basis().x_axis.xz().normalize_or(Vec2::X);
        let plan = heading.rotate(self.position.xz());
        Self {
            sea: SeaState::STILL,
            position: pose.position + Vec3::new(plan.x, self.position.y, plan.y),
            direction: heading.rotate(self.direction),
            extent: self.extent.clone(),
            dry: self.dry.clone(),
            depth_map: self.depth_map.clone(),
            ..*self
        }
    }

    /// Checks all but the sea and a river's path, which are checked as they are resolved.
    pub(super) fn check(&self, has_waves: bool) -> Result<()> {
        check_point("position", self.position)?;
        check_range("level", self.level, -MAX_DISTANCE..=MAX_DISTANCE)?;
        check_range("density", self.density, super::DENSITIES)?;
        check_vector("current", self.current, 100.0)?;
        check_range("blend_seconds", self.blend_seconds, 0.0..=86_400.0)?;
        self.visibility.map_or(Ok(()), |it| check_range("visibility", it, 0.01..=1.0e4))?;
        check_count("dry", self.dry.as_deref().unwrap_or_default().len(), 0..=Self::MAX_DRY_REGIONS)?;
        self.regions().try_for_each(Region::check)?;
        check_count(
            "corners",
            self.regions().map(|outline| outline.corners().len()).sum(),
            0..=Self::MAX_CORNERS,
        )?;
        match self.extent {
            Extent::Lake { depth, .. } => check_range("depth", depth, 0.0..=1.0e5),
            Extent::River { .. } if has_waves => {
                Err(Error::Invalid { field: "sea", problem: "must be still on a river" })
            }
            _ => Ok(()),
        }
    }
}

impl Default for Water {
    fn default() -> Self {
        Self::ocean(SeaState::default())
    }
}

impl Hashable for Water {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((&self.sea, (self.current, [self.level, self.density, self.blend_seconds])));
        sum.add(((self.position, self.direction), (&self.extent, self.animate)));
        sum.add((self.dry.as_deref(), &self.depth_map));
        self.visibility.iter().for_each(|it| sum.add(it));
    }
}
