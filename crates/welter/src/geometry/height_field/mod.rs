//! Terrain as a regular grid of heights, kept in square tiles.

mod cell;
mod tile;

use std::fmt;

use glam::{UVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub use self::cell::HeightCell;
use self::tile::{CELLS, Tile, position_of, rectangle};
use super::block_tree::BlockTree;
use super::{Bounds, BvhQuery};
use crate::base::{Error, MAX_DISTANCE, Result, check_count, check_range, require};
use crate::math::{Checksum, Hashable};

/// Terrain on a grid that is centred on the origin. Each cell between four nodes is two triangles, or has
/// [holes](HeightCell). A node or a cell is named by its column along X and its row along Z.
///
/// It takes about 5 bytes for each cell. Clones share their tiles, and an edit copies only those that it touches.
///
/// ```
/// # use welter::{HeightCell, HeightField, Shape, SolidShape, glam::{UVec2, Vec2}};
/// let mut land = HeightField::from_fn(UVec2::splat(257), Vec2::splat(512.0), |node| 0.1 * node.x as f32)?;
/// land.set_heights([UVec2::splat(100), UVec2::splat(104)], |_| 2.0)?; // a pit
/// land.set_cells([UVec2::splat(102); 2], |_| HeightCell::HOLE)?; // and a shaft in its floor
/// let solid = SolidShape::new(&Shape::HeightField(land))?;
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("heightmap", "terrain", "landscape"))]
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "HeightRecord", try_from = "HeightRecord")]
pub struct HeightField {
    nodes: UVec2,
    size: Vec2,
    pub(super) tiles: BlockTree<Box<Tile>>,
}

impl HeightField {
    /// The most nodes along a side.
    pub const MAX_NODES: usize = 16_385;

    /// A field `size` metres along X and Z. `heights` holds rows of `columns` values along X, one row after another along Z.
    pub fn new(heights: &[f32], columns: usize, size: Vec2) -> Result<Self> {
        check_count("heights", heights.len(), 4..=Self::MAX_NODES * Self::MAX_NODES)?;
        check_count("columns", columns, 2..=heights.len() / 2)?;
        if !heights.len().is_multiple_of(columns) {
            return Err(Error::Invalid { field: "heights", problem: "must be a whole number of rows" });
        }
        let nodes = UVec2::new(columns as u32, (heights.len() / columns) as u32);
        Self::from_fn(nodes, size, |node| heights[(node.y * nodes.x + node.x) as usize])
    }

    /// A field with this many nodes along X and Z, over `size` metres. `height` may be asked for a node more than once.
    pub fn from_fn(nodes: UVec2, size: Vec2, height: impl Fn(UVec2) -> f32) -> Result<Self> {
        check_count("columns", nodes.x as usize, 2..=Self::MAX_NODES)?;
        check_count("rows", nodes.y as usize, 2..=Self::MAX_NODES)?;
        size.to_array().into_iter().try_for_each(|side| check_range("size", side, 1.0e-4..=MAX_DISTANCE))?;
        let mut field = Self { nodes, size, tiles: BlockTree::EMPTY };
        field
            .remake([UVec2::ZERO, nodes - 2], |_, node| height(node), |_, _| HeightCell::WHOLE)
            .map(|()| field)
    }

    /// Gives new heights to the nodes from one corner to the other, inclusive. If one is refused, none changes.
    pub fn set_heights(&mut self, corners: [UVec2; 2], height: impl Fn(UVec2) -> f32) -> Result<()> {
        let [low, high] = check_corners(corners, self.nodes)?;
        // A node is a corner of the cells on both its sides.
        self.remake(
            [low.saturating_sub(UVec2::ONE), high.min(self.nodes - 2)],
            |old, node| match old {
                Some(old) if node.clamp(low, high) != node => old.height(node),
                _ => height(node),
            },
            |old, cell| old.map_or(HeightCell::WHOLE, |old| old.cell(cell)),
        )
    }

    /// Says which triangles the cells from one corner to the other have, inclusive.
    #[doc(alias = "hole")]
    pub fn set_cells(&mut self, corners: [UVec2; 2], cell: impl Fn(UVec2) -> HeightCell) -> Result<()> {
        let [low, high] = check_corners(corners, self.nodes - 1)?;
        self.remake(
            [low, high],
            |old, node| old.map_or(0.0, |old| old.height(node)),
            |old, place| match old {
                Some(old) if place.clamp(low, high) != place => old.cell(place),
                _ => cell(place),
            },
        )
    }

    /// Makes anew the tiles that hold any of these cells. `height` and `cell` are given the old tile, if there is one.
    fn remake(
        &mut self,
        cells: [UVec2; 2],
        height: impl Fn(Option<&Tile>, UVec2) -> f32,
        cell: impl Fn(Option<&Tile>, UVec2) -> HeightCell,
    ) -> Result<()> {
        let make = |place: UVec2| {
            let (old, mut outcome) = (self.tiles.get(place.extend(0)).map(|old| &**old), Ok(()));
            let checked = |node| {
                let height = height(old, node);
                if let Err(error) = check_range("heights", height, -MAX_DISTANCE..=MAX_DISTANCE) {
                    outcome = Err(error);
                }
                height
            };
            let tile = Tile::new(place * CELLS, (self.nodes, self.size), checked, |place| cell(old, place));
            outcome.map(|()| (place.extend(0), Some(tile)))
        };
        let tiles = rectangle(cells.map(|cell| cell / CELLS)).map(make).collect::<Result<Vec<_>>>()?;
        self.tiles.update(tiles);
        Ok(())
    }

    /// How many nodes the field has along X and Z. It has one cell fewer.
    pub fn nodes(&self) -> UVec2 {
        self.nodes
    }

    /// The field's size along X and Z, in metres.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// The height of a node, or `None` if it is off the field.
    pub fn height(&self, node: UVec2) -> Option<f32> {
        let tile = self.tile_of(node.min(self.nodes - 2))?;
        node.cmplt(self.nodes).all().then(|| tile.height(node))
    }

    /// Which triangles a cell has, or `None` if it is off the field.
    pub fn cell(&self, cell: UVec2) -> Option<HeightCell> {
        cell.cmplt(self.nodes - 1).all().then(|| Some(self.tile_of(cell)?.cell(cell)))?
    }

    fn tile_of(&self, cell: UVec2) -> Option<&Tile> {
        self.tiles.get((cell / CELLS).extend(0)).map(|tile| &**tile)
    }

    /// Gives the places from the first to `last`, row by row, each with its tile. A tile is looked up once for each row.
    fn scan(&self, last: UVec2) -> impl Iterator<Item = (UVec2, &Tile)> {
        let runs = rectangle([UVec2::ZERO, last / UVec2::new(CELLS, 1)]).filter_map(move |run| {
            let start = run * UVec2::new(CELLS, 1);
            let tile = self.tile_of(start.min(self.nodes - 2))?;
            Some(
                rectangle([start, (start + UVec2::X * (CELLS - 1)).min(last)])
                    .map(move |place| (place, tile)),
            )
        });
        runs.flatten()
    }

    /// Where the nodes are, row by row.
    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        self.scan(self.nodes - 1).map(|(node, tile)| {
            let plan = position_of(node, self.nodes, self.size);
            Vec3::new(plan.x, tile.height(node), plan.y)
        })
    }

    /// The triangles, which face up, as indices into [`vertices`](Self::vertices). The two make the field's mesh.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let index = |node: UVec2| node.y * self.nodes.x + node.x;
        self.scan(self.nodes - 2).flat_map(move |(cell, tile)| {
            tile.cell(cell).triangles().map(move |corners| corners.map(|corner| index(cell + corner)))
        })
    }

    /// Offers each triangle that `query` may touch, until `visit` gives true.
    pub(super) fn any_triangle(
        &self,
        query: &impl BvhQuery,
        visit: &mut dyn FnMut(&[Vec3; 3]) -> bool,
    ) -> bool {
        self.tiles.any(query, |tile| tile.any_triangle(query, visit))
    }

    /// Gives boxes outside which the two fields are the same. It returns false if their grids differ.
    pub(super) fn visit_changes(&self, old: &Self, mut visit: impl FnMut(Bounds)) -> bool {
        let is_same_grid = (self.nodes, self.size) == (old.nodes, old.size);
        if is_same_grid {
            self.tiles.visit_changes(&old.tiles, |tile, twin| {
                twin.into_iter().for_each(|twin| visit(tile.changed_bounds(twin)));
            });
        }
        is_same_grid
    }
}

/// Puts two corners in order, and refuses them unless both are under `count`.
fn check_corners([a, b]: [UVec2; 2], count: UVec2) -> Result<[UVec2; 2]> {
    let problem = "reach past the edge of the heightfield";
    a.max(b)
        .cmplt(count)
        .all()
        .then(|| [a.min(b), a.max(b)])
        .ok_or(Error::Invalid { field: "corners", problem })
}

/// The form in which a field is serialised.
#[derive(Serialize, Deserialize)]
#[serde(rename = "HeightField", deny_unknown_fields)]
struct HeightRecord {
    heights: Vec<f32>,
    columns: usize,
    size: Vec2,
    /// The cells row by row. The list is empty if all are whole.
    #[serde(default)]
    cells: Vec<HeightCell>,
}

impl From<HeightField> for HeightRecord {
    fn from(field: HeightField) -> Self {
        let cells = || field.scan(field.nodes - 2).map(|(cell, tile)| tile.cell(cell));
        Self {
            heights: field.vertices().map(|vertex| vertex.y).collect(),
            columns: field.nodes.x as usize,
            size: field.size,
            cells: if cells().all(|cell| cell == HeightCell::WHOLE) { Vec::new() } else { cells().collect() },
        }
    }
}

impl TryFrom<HeightRecord> for HeightField {
    type Error = Error;

    fn try_from(HeightRecord { heights, columns, size, cells }: HeightRecord) -> Result<Self> {
        let mut field = Self::new(&heights, columns, size)?;
        if !cells.is_empty() {
            let count = field.nodes - 1;
            require(
                "cells",
                cells.len() == count.element_product() as usize && cells.iter().all(|it| it.0 < 8),
            )?;
            field.set_cells([UVec2::ZERO, count - 1], |cell| cells[(cell.y * count.x + cell.x) as usize])?;
        }
        Ok(field)
    }
}

impl Hashable for HeightField {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.nodes.to_array(), self.size), self.tiles.digest()));
    }
}

impl PartialEq for HeightField {
    fn eq(&self, other: &Self) -> bool {
        Checksum::of(self) == Checksum::of(other)
    }
}

impl fmt::Debug for HeightField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("HeightField");
        fields
            .field("nodes", &self.nodes)
            .field("size", &self.size)
            .field("digest", &Checksum::of(self))
            .finish()
    }
}
