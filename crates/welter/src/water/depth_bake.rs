//! Bakes a [`DepthMap`] from the solids, with one vertical ray for each node.

use glam::{UVec2, Vec2, Vec3};

use super::depth_map::check_size;
use super::frame::WaterFrame;
use super::{DepthMap, Water};
use crate::base::{MAX_DISTANCE, Result, check_point, check_range};
use crate::geometry::{Solids, Stops};
use crate::math::Checksum;

/// Baking looks this far above and below the water's position, in metres.
const BAKED_RANGE: f32 = DepthMap::BOTTOMLESS;

impl DepthMap {
    /// Measures the tops of the solids that stop [`Stops::WAVES`] around a water, about every `spacing`
    /// metres.
    pub fn bake(solids: &Solids, water: &Water, size: Vec2, spacing: f32) -> Result<Self> {
        check_size(size)?;
        check_range("spacing", spacing, size.max_element() / (Self::MAX_NODES - 1) as f32..=MAX_DISTANCE)?;
        check_point("position", water.position)?;
        let (frame, cells) = (
            WaterFrame::new(water.position, water.direction)?,
            (size / spacing).round().as_uvec2().max(UVec2::ONE),
        );
        let heights = [-BAKED_RANGE, BAKED_RANGE].map(|reach| water.position.y + reach);
        let depth = |node: UVec2| {
            let place = frame.outside((node.as_vec2() / cells.as_vec2() - 0.5) * size);
            water.position.y - solids.top_height(place, heights, 0.0, Stops::WAVES)
        };
        let nodes = (0..=cells.y).flat_map(|z| (0..=cells.x).map(move |x| UVec2::new(x, z)));
        Self::new(&nodes.map(depth).collect::<Vec<_>>(), cells.x as usize + 1, size)
    }

    /// A digest that changes when any solid changes that [`bake`](Self::bake) could meet.
    #[doc(hidden)]
    pub fn sources(solids: &Solids, center: Vec3, size: Vec2) -> Checksum {
        let radius = 0.5 * size.length();
        solids.checksum_within(center, Vec3::new(radius, BAKED_RANGE, radius), Stops::WAVES)
    }
}
