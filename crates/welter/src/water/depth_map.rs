//! The shape of a water's bed, which damps its waves toward the shore.
//!
//! The map is a grid of depths that is read bilinearly. Waves read a second grid in which cliffs are eased
//! into slopes. The map changes only the waves' height, and not their length or direction.

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::depth_easing::{ChangedColumns, CliffEaser};
use crate::base::{Error, MAX_DISTANCE, Result, check_count, check_range};
use crate::math::{Checksum, Hashable};

/// How far the bed lies under a water's position, on a grid that is centred on that position. Land has a
/// negative depth. A map never changes, and clones share it.
#[doc(alias("bathymetry", "seabed", "shore", "heightfield"))]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
#[serde(into = "DepthSamples", try_from = "DepthSamples")]
pub struct DepthMap(Arc<Grid>);

#[derive(Clone, Debug)]
struct Grid {
    size: Vec2,
    nodes: UVec2,
    depths: Vec<f32>,
    eased: Vec<f32>,
    /// The sum of the digests of the depths.
    sum: u64,
}

fn digest_of(index: usize, depth: f32) -> u64 {
    Checksum::of((index, depth)).to_bits()
}

/// The values that a map is made from, and the form in which it is serialised.
#[derive(Serialize, Deserialize)]
// RON checks a struct's name where a file gives one, and files of the first release give this one.
#[serde(rename = "Soundings", deny_unknown_fields)]
struct DepthSamples {
    depths: Vec<f32>,
    columns: usize,
    size: Vec2,
}

impl From<DepthMap> for DepthSamples {
    fn from(map: DepthMap) -> Self {
        Self { depths: map.0.depths.clone(), columns: map.0.nodes.x as usize, size: map.0.size }
    }
}

impl TryFrom<DepthSamples> for DepthMap {
    type Error = Error;

    fn try_from(samples: DepthSamples) -> Result<Self> {
        Self::new(&samples.depths, samples.columns, samples.size)
    }
}

impl DepthMap {
    /// The most nodes along a side.
    pub const MAX_NODES: usize = 2048;
    /// A depth of this many metres or more stands for no bed at all.
    pub const BOTTOMLESS: f32 = 1000.0;
    /// Past its edge a map fades into deep water over this many metres.
    pub const FADE: f32 = 40.0;

    /// A map `size` metres along X and Z. `depths` holds rows of `columns` values along X, one row after
    /// another along Z, from edge to edge, as in [`Shape::height_field`](crate::Shape::height_field).
    pub fn new(depths: &[f32], columns: usize, size: Vec2) -> Result<Self> {
        check_count("columns", columns, 2..=Self::MAX_NODES)?;
        check_count("depths", depths.len(), 2 * columns..=Self::MAX_NODES * columns)?;
        if !depths.len().is_multiple_of(columns) {
            return Err(Error::Invalid { field: "depths", problem: "must be a whole number of rows" });
        }
        check_size(size)?;
        depths.iter().try_for_each(|&depth| check_range("depths", depth, -1.0e5..=1.0e5))?;

        let nodes = UVec2::new(columns as u32, (depths.len() / columns) as u32);
        Ok(Self::of_eased(depths, &CliffEaser::new(depths, nodes, size), size))
    }

    /// Makes a map from depths that have been checked and eased.
    pub(super) fn of_eased(depths: &[f32], easer: &CliffEaser, size: Vec2) -> Self {
        let (nodes, eased) = (easer.nodes(), easer.eased());
        let sum = depths
            .iter()
            .enumerate()
            .fold(0_u64, |sum, (index, &depth)| sum.wrapping_add(digest_of(index, depth)));
        Self(Arc::new(Grid { size, nodes, depths: depths.to_vec(), eased, sum }))
    }

    /// Takes the values in some rows and columns from depths that have been checked and eased. The map is copied first if a clone
    /// shares it.
    pub(super) fn patch(&mut self, depths: &[f32], easer: &CliffEaser, changed: &ChangedColumns) {
        let grid = Arc::make_mut(&mut self.0);
        let width = grid.nodes.x as usize;
        for index in changed
            .iter()
            .enumerate()
            .flat_map(|(row, columns)| columns.clone().map(move |it| row * width + it))
        {
            let old = std::mem::replace(&mut grid.depths[index], depths[index]);
            grid.sum =
                grid.sum.wrapping_sub(digest_of(index, old)).wrapping_add(digest_of(index, depths[index]));
            grid.eased[index] = easer.eased_at(index);
        }
    }

    fn digest(&self) -> Checksum {
        Checksum::of((self.0.sum, (self.0.nodes.to_array(), self.0.size)))
    }

    /// The map's size along X and Z, in metres.
    pub fn size(&self) -> Vec2 {
        self.0.size
    }

    /// How many values the map has along X and Z.
    pub fn nodes(&self) -> UVec2 {
        self.0.nodes
    }

    /// The depths that waves feel, row by row. They are the map's own depths, eased into a slope at each
    /// cliff.
    pub fn felt_depths(&self) -> &[f32] {
        &self.0.eased
    }

    /// The depth at a point in the water's frame, or `None` off the map.
    pub fn depth(&self, point: Vec2) -> Option<f32> {
        point.abs().cmple(0.5 * self.0.size).all().then(|| self.read(&self.0.depths, point).0)
    }

    /// Gives the depth that waves feel at a point, its gradient, and the map's weight there, which fades from
    /// 1 to 0 past its edge.
    pub(super) fn eased(&self, point: Vec2) -> (f32, Vec2, f32) {
        let outside = (point.abs() - 0.5 * self.0.size).max(Vec2::ZERO);
        let (depth, gradient) = self.read(&self.0.eased, point);
        let gradient = Vec2::select(outside.cmpgt(Vec2::ZERO), Vec2::ZERO, gradient);
        (depth, gradient, (1.0 - outside.length() / Self::FADE).max(0.0))
    }

    /// Interpolates a grid bilinearly at a point, and gives the value and its gradient.
    fn read(&self, values: &[f32], point: Vec2) -> (f32, Vec2) {
        let Grid { size, nodes, .. } = *self.0;
        let cells = (nodes - 1).as_vec2();
        let place = ((point / size + 0.5) * cells).clamp(Vec2::ZERO, cells);
        let cell = place.as_uvec2().min(nodes - 2);
        let (first, share) = (cell.y * nodes.x + cell.x, place - cell.as_vec2());
        let [a, b, c, d] = [0, 1, nodes.x, nodes.x + 1].map(|step| values[(first + step) as usize]);
        let (near, far) = (a + (b - a) * share.x, c + (d - c) * share.x);
        let rise = Vec2::new((b - a) + ((d - c) - (b - a)) * share.y, far - near);
        (near + (far - near) * share.y, rise * cells / size)
    }
}

pub(super) fn check_size(size: Vec2) -> Result<()> {
    size.to_array().into_iter().try_for_each(|side| check_range("size", side, 0.01..=MAX_DISTANCE))
}

impl PartialEq for DepthMap {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl Hashable for DepthMap {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.digest());
    }
}
