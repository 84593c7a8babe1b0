//! Bakes a [`DepthMap`] from the solids, with one vertical ray for each node.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::depth_easing::{CliffEaser, joined};
use super::depth_map::check_size;
use super::frame::WaterFrame;
use super::{DepthMap, Water};
use crate::base::{MAX_DISTANCE, Result, check_point, check_range};
use crate::geometry::{Bounds, SolidWatch, Solids, Stops};

/// Baking looks this far above and below the water's position, in metres.
const BAKED_RANGE: f32 = DepthMap::BOTTOMLESS;

impl DepthMap {
    /// Measures the tops of the solids that stop [`Stops::WAVES`] around a water, about every `spacing`
    /// metres. For solids that change, use a [`DepthBaker`].
    pub fn bake(solids: &Solids, water: &Water, size: Vec2, spacing: f32) -> Result<Self> {
        DepthBaker::new(solids, water, size, spacing).map(|baker| baker.map)
    }
}

/// Keeps a baked [`DepthMap`] up to date as the solids change, by measuring it again only where they have.
///
/// The map always has the same bits as one that is [baked](DepthMap::bake) afresh. So a baker is no game state: it needs no
/// saving, and follows the solids through a rollback.
///
/// ```
/// # use welter::{DepthBaker, Environment, Pose, Shape, Solid, SolidShape, Water, glam::Vec2};
/// let (mut env, sea) = (Environment::default(), Water::default());
/// let mut baker = DepthBaker::new(env.solids(), &sea, Vec2::splat(100.0), 1.0)?;
///
/// let (id, rock) = (env.new_id(), SolidShape::new(&Shape::sphere(3.0))?);
/// env.solids_mut().set(id, &Solid::new(&rock, Pose::IDENTITY))?;
/// assert!(baker.update(env.solids()) < 100); // of 10,201 values
/// let sea = sea.with_depth_map(baker.map().clone());
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias("shore", "incremental"))]
pub struct DepthBaker {
    grid: NodeGrid,
    watch: SolidWatch,
    depths: Vec<f32>,
    easer: CliffEaser,
    map: DepthMap,
    /// The map before this one, and where the two differ. The water has let go of it by the next change, so it can be patched
    /// in place.
    spare: Option<(DepthMap, Vec<Range<usize>>)>,
}

/// Where a map's nodes are in the world.
#[derive(Clone, Copy, Debug)]
struct NodeGrid {
    frame: WaterFrame,
    height: f32,
    size: Vec2,
    cells: UVec2,
}

impl NodeGrid {
    fn measure(&self, solids: &Solids, node: UVec2) -> f32 {
        let heights = [-BAKED_RANGE, BAKED_RANGE].map(|reach| self.height + reach);
        let place = self.frame.outside((node.as_vec2() / self.cells.as_vec2() - 0.5) * self.size);
        self.height - solids.top_height(place, heights, 0.0, Stops::WAVES)
    }

    /// How far outside its box a solid can be met, by its skin and by rounding, in metres.
    fn margin(&self) -> f32 {
        0.01 + 4.0e-6 * (self.frame.origin.abs() + self.size).max_element().max(self.height.abs())
    }

    /// The first node whose ray may meet something in a box, and the one past the last.
    fn nodes_over(&self, bounds: Bounds) -> [UVec2; 2] {
        // The box is cut to the map's surroundings first, since a huge one would round badly as it is turned.
        let reach = self.size.length();
        let [low, high] = [bounds.low - self.margin(), bounds.high + self.margin()]
            .map(|corner| corner.xz().clamp(self.frame.origin - reach, self.frame.origin + reach));
        let corners = [low, high, low.with_x(high.x), high.with_x(low.x)]
            .map(|corner| (self.frame.inside(corner) / self.size + 0.5) * self.cells.as_vec2());
        let [low, high] = [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        [low + 1.0, high + 1.0].map(|node| node.as_uvec2().min(self.cells + 1))
    }
}

impl DepthBaker {
    /// Bakes the whole map, as [`DepthMap::bake`] does. If the water moves, make a new baker.
    pub fn new(solids: &Solids, water: &Water, size: Vec2, spacing: f32) -> Result<Self> {
        check_size(size)?;
        check_range(
            "spacing",
            spacing,
            size.max_element() / (DepthMap::MAX_NODES - 1) as f32..=MAX_DISTANCE,
        )?;
        check_point("position", water.position)?;
        let grid = NodeGrid {
            frame: WaterFrame::new(water.position, water.direction)?,
            height: water.position.y,
            size,
            cells: (size / spacing).round().as_uvec2().max(UVec2::ONE),
        };
        let nodes = (0..=grid.cells.y).flat_map(|z| (0..=grid.cells.x).map(move |x| UVec2::new(x, z)));
        let depths: Vec<_> = nodes.map(|node| grid.measure(solids, node)).collect();
        let easer = CliffEaser::new(&depths, grid.cells + 1, size);

        let radius = 0.5 * size.length();
        let area =
            Bounds::around(water.position, Vec3::new(radius, BAKED_RANGE, radius)).grown(grid.margin());
        let watch = SolidWatch::new(solids, area, Stops::WAVES);
        Ok(Self { grid, watch, map: DepthMap::of_eased(&depths, &easer, size), depths, easer, spare: None })
    }

    /// The map, as of the last update.
    pub fn map(&self) -> &DepthMap {
        &self.map
    }

    /// Brings the map up to date, and gives how many of its values had to be measured again.
    pub fn update(&mut self, solids: &Solids) -> usize {
        let (grid, mut areas) = (self.grid, Vec::new());
        self.watch.visit_changes(solids, |bounds| areas.push(grid.nodes_over(bounds)));
        areas.retain(|[first, end]| first.cmplt(*end).all());
        if areas.is_empty() {
            return 0;
        }
        // The areas are in the order of their first columns, so each row skips the nodes that it has measured already.
        areas.sort_unstable_by_key(|[first, _]| first.x);
        let (columns, rows) = (grid.cells.x as usize + 1, grid.cells.y as usize + 1);
        let (mut changed, mut reached, mut count) = (vec![0..0; rows], vec![0; rows], 0);
        for [first, end] in areas {
            for row in first.y as usize..end.y as usize {
                for column in reached[row].max(first.x as usize)..end.x as usize {
                    let depth = grid.measure(solids, UVec2::new(column as u32, row as u32));
                    let old = std::mem::replace(&mut self.depths[row * columns + column], depth);
                    if old.to_bits() != depth.to_bits() {
                        changed[row] = joined(&changed[row], column..column + 1);
                    }
                    (reached[row], count) = (column + 1, count + 1);
                }
            }
        }
        if changed.iter().any(|row| !row.is_empty()) {
            let mut eased = changed.clone();
            self.easer.update(&self.depths, &mut eased);
            changed.iter_mut().zip(eased).for_each(|(own, eased)| *own = joined(own, eased));
            let (mut map, missed) = self.spare.take().unwrap_or_else(|| (self.map.clone(), Vec::new()));
            [&missed, &changed].into_iter().for_each(|rows| map.patch(&self.depths, &self.easer, rows));
            self.spare = Some((std::mem::replace(&mut self.map, map), changed));
        }
        count
    }
}
