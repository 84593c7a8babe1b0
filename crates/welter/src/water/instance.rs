//! Where a water lies, and what it is like at each place before its waves are added.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::extent::RiverMesh;
use super::frame::WaterFrame;
use super::waves::shore_gain;
use super::{DepthMap, Extent, Water};
use crate::base::{MAX_DISTANCE, Result};
use crate::geometry::{Bounds, Region};

/// A box around all that can be in the world.
pub(super) const EVERYWHERE: Bounds =
    Bounds { low: Vec3::splat(-100.0 * MAX_DISTANCE), high: Vec3::splat(100.0 * MAX_DISTANCE) };

/// A water without its waves, at one point of the ground plan and along world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct MeanWater {
    pub level: f32,
    pub slope: Vec2,
    /// The share of their height that waves keep at the point. It falls toward a shore.
    pub gain: f32,
    pub gain_slope: Vec2,
    pub current: Vec3,
}

/// A water placed in the world, ready for queries.
#[derive(Clone, Debug)]
pub(super) struct WaterInstance {
    pub frame: WaterFrame,
    /// The world Y of the water's position.
    base: f32,
    /// The world Y of the water's level.
    pub level: f32,
    pub current: Vec3,
    pub animate: bool,
    pub extent: Extent,
    pub river_mesh: Option<Arc<RiverMesh>>,
    dry: Option<Arc<[Region]>>,
    pub depth_map: Option<DepthMap>,
}

impl WaterInstance {
    /// Places a water. If it replaces an `earlier` instance with the same river, it reuses that one's mesh.
    pub fn new(water: &Water, earlier: Option<&Self>) -> Result<Self> {
        let river_mesh = match (&water.extent, earlier) {
            (Extent::River { .. }, Some(earlier)) if earlier.extent == water.extent => {
                earlier.river_mesh.clone()
            }
            (Extent::River { path }, _) => Some(Arc::new(RiverMesh::new(path)?)),
            _ => None,
        };
        Ok(Self {
            frame: WaterFrame::new(water.position, water.direction)?,
            base: water.position.y,
            level: water.position.y + water.level,
            current: if water.animate { water.current } else { Vec3::ZERO },
            animate: water.animate,
            extent: water.extent.clone(),
            river_mesh,
            dry: water.dry.clone(),
            depth_map: water.depth_map.clone(),
        })
    }

    /// Follows a change of the water's position.
    pub fn move_to(&mut self, water: &Water) {
        (self.frame.origin, self.base) = (water.position.xz(), water.position.y);
        self.level = self.base + water.level;
    }

    /// Gives the lowest and the highest world Y that the water's level has anywhere. They differ only for a
    /// river.
    pub fn levels(&self) -> [f32; 2] {
        let fall = self
            .river_mesh
            .as_ref()
            .map_or([0.0; 2], |river_mesh| [river_mesh.bounds.low.y, river_mesh.bounds.high.y]);
        fall.map(|height| self.level + height)
    }

    /// Gives the lowest world Y at which something can go in or out, if that is not at the surface alone.
    pub fn lowest_edge(&self) -> Option<f32> {
        match (&self.extent, &self.river_mesh) {
            (Extent::Lake { depth, .. }, _) => Some(self.base - depth),
            (_, Some(river_mesh)) => Some(self.base + river_mesh.bottom),
            _ => self.dry.is_some().then_some(f32::NEG_INFINITY),
        }
    }

    /// Gives the box around the water in its own frame, or `None` for an ocean.
    pub fn plan_bounds(&self) -> Option<[Vec2; 2]> {
        match &self.extent {
            Extent::Lake { outline, .. } => Some(outline.bounds()),
            _ => self
                .river_mesh
                .as_ref()
                .map(|river_mesh| [river_mesh.bounds.low.xz(), river_mesh.bounds.high.xz()]),
        }
    }

    /// The box around the water's ground plan in the world, with no height.
    pub fn footprint(&self) -> Bounds {
        let Some([low, high]) = self.plan_bounds() else { return EVERYWHERE.flattened() };
        let corners =
            [low, low.with_x(high.x), high, high.with_x(low.x)].map(|corner| self.frame.outside(corner));
        Bounds::of(&corners.map(|corner| Vec3::new(corner.x, 0.0, corner.y))).padded().flattened()
    }

    /// Whether the water's level, current and wave height are the same at every point.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.river_mesh.is_none() && self.depth_map.is_none()
    }

    /// Whether the water reaches everywhere.
    #[inline]
    pub fn is_endless(&self) -> bool {
        matches!(self.extent, Extent::Ocean) && self.dry.is_none()
    }

    /// Gives the world Y of the water's floor under a point, or `None` if the water is not there or has run
    /// dry.
    pub fn floor(&self, point: Vec2) -> Option<f32> {
        let point = self.frame.inside(point);
        let (floor, depth) = match (&self.extent, &self.river_mesh) {
            (Extent::Lake { outline, depth }, _) => outline.contains(point).then_some((-depth, *depth))?,
            (_, Some(river_mesh)) => {
                river_mesh.at(point).map(|sample| (sample.level - sample.depth, sample.depth))?
            }
            _ => (f32::NEG_INFINITY, f32::INFINITY),
        };
        let is_dry = self.dry.as_deref().unwrap_or_default().iter().any(|region| region.contains(point));
        (!is_dry && self.level - self.base + depth > 0.0).then_some(self.base + floor)
    }

    /// Whether a point is in this water or over it.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.is_endless() || self.floor(point.xz()).is_some_and(|floor| point.y >= floor)
    }

    /// Gives the world Y of the bed, which is the higher of the depth map's bed and the floor. It gives
    /// `None` where the water is bottomless.
    pub fn bed(&self, point: Vec2) -> Option<f32> {
        let mapped = self.depth_map.as_ref().and_then(|map| map.depth(self.frame.inside(point)));
        let beds = self
            .floor(point)
            .into_iter()
            .chain(mapped.filter(|&depth| depth < DepthMap::BOTTOMLESS - 0.1).map(|depth| self.base - depth));
        beds.reduce(f32::max).filter(|bed| bed.is_finite())
    }

    #[inline]
    pub fn uniform(&self) -> MeanWater {
        MeanWater {
            level: self.level,
            slope: Vec2::ZERO,
            gain: 1.0,
            gain_slope: Vec2::ZERO,
            current: self.current,
        }
    }

    /// Samples the water without its waves at a point. `reach` is the sum of the waves' amplitudes, which
    /// sets how far out a shore damps them.
    pub fn mean_at(&self, point: Vec2, reach: f32) -> MeanWater {
        let (mut mean, point, axis) = (self.uniform(), self.frame.inside(point), self.frame.axis);
        if let Some(river_mesh) = &self.river_mesh {
            let sample = river_mesh.at(point).unwrap_or_else(|| river_mesh.beside(point));
            let plan = axis.rotate(sample.flow.xz());
            mean.level += sample.level;
            mean.slope = axis.rotate(sample.slope);
            mean.current += Vec3::new(plan.x, sample.flow.y, plan.y) * f32::from(self.animate);
        }
        if let Some(map) = &self.depth_map {
            const NUDGE: f32 = 0.05;
            // The gain's slope is its rate of change with depth, by central differences, times the slope of
            // the bed.
            let (depth, gradient, weight) = map.eased(point);
            let gain = |deeper: f32| shore_gain(depth + self.level - self.base + deeper, reach, weight);
            mean.gain = gain(0.0);
            mean.gain_slope = axis.rotate(gradient) * ((gain(NUDGE) - gain(-NUDGE)) / (2.0 * NUDGE));
        }
        mean
    }
}
