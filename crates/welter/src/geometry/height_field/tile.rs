//! A square of a heightfield's cells, with a quadtree of their lowest and highest points.

#![expect(clippy::disallowed_types, reason = "lanes are never summed, and only propose candidates")]

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::cell::HeightCell;
use crate::geometry::block_tree::Block;
use crate::geometry::{Bounds, Bounds4, BvhQuery};
use crate::math::Checksum;

/// A tile has this many cells along each side. It shares the nodes on its edges with its neighbours.
pub(super) const CELLS: u32 = 32;
const NODES: usize = CELLS as usize + 1;
/// The quadtree's leaves have this many cells along each side.
const LEAF_CELLS: u32 = 4;
/// The quadtree's branches, and all its squares. The children of square `n` are those from `4 n + 1`.
const BRANCHES: usize = 1 + 4 + 16;
const SQUARES: usize = BRANCHES + 64;

/// A tile that reaches past the field's edge repeats the last nodes there, and has no cells between them.
pub(in crate::geometry) struct Tile {
    /// The field's node at the tile's least corner.
    corner: UVec2,
    /// How many cells the tile has along X and Z.
    count: UVec2,
    /// The X of each column of nodes, and the Z of each row, in metres.
    lines: [Vec2; NODES],
    heights: [[f32; NODES]; NODES],
    /// The cells row by row. The list is empty if all are whole.
    cells: Vec<HeightCell>,
    /// The least and the greatest height in each square of the quadtree.
    ranges: [[f32; 2]; SQUARES],
}

/// The places from `low` to `high` inclusive, row by row.
pub(super) fn rectangle([low, high]: [UVec2; 2]) -> impl Iterator<Item = UVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| UVec2::new(x, z)))
}

/// Gives the X and Z of a node in a field that has `nodes` of them over `size` metres.
pub(super) fn position_of(node: UVec2, nodes: UVec2, size: Vec2) -> Vec2 {
    (node.as_vec2() / (nodes - 1).as_vec2() - 0.5) * size
}

/// The least corner of one of a square's four quarters, in units of their side.
fn quarter(index: usize) -> UVec2 {
    UVec2::new(index as u32 & 1, index as u32 >> 1)
}

impl Tile {
    /// Makes the tile at `corner`. `height` and `cell` are asked for the field's nodes and cells that lie in it.
    pub fn new(
        corner: UVec2,
        (nodes, size): (UVec2, Vec2),
        mut height: impl FnMut(UVec2) -> f32,
        cell: impl Fn(UVec2) -> HeightCell,
    ) -> Box<Self> {
        let count = (nodes - 1 - corner).min(UVec2::splat(CELLS));
        let node = |x: usize, z: usize| corner + UVec2::new(x as u32, z as u32).min(count);
        let is_plain = rectangle([corner, corner + count - 1]).all(|place| cell(place) == HeightCell::WHOLE);
        let cells = rectangle([corner, corner + count - 1]).map(cell);
        let mut tile = Box::new(Self {
            corner,
            count,
            lines: std::array::from_fn(|n| position_of(node(n, n), nodes, size)),
            heights: std::array::from_fn(|z| std::array::from_fn(|x| height(node(x, z)))),
            cells: if is_plain { Vec::new() } else { cells.collect() },
            ranges: [[0.0; 2]; SQUARES],
        });
        tile.measure(0, UVec2::ZERO, CELLS);
        tile
    }

    /// Fills in the ranges of a square and of all under it, and gives its own.
    fn measure(&mut self, square: usize, start: UVec2, side: u32) -> [f32; 2] {
        let widen = |[low, high]: [f32; 2], [least, most]: [f32; 2]| [low.min(least), high.max(most)];
        let empty = [f32::MAX, f32::MIN];
        let range = if square < BRANCHES {
            let child = |n: usize| self.measure(4 * square + 1 + n, start + quarter(n) * side / 2, side / 2);
            (0..4).map(child).fold(empty, widen)
        } else {
            rectangle([start, start + side]).map(|node| [self.point(node).y; 2]).fold(empty, widen)
        };
        self.ranges[square] = range;
        range
    }

    /// Where one of the tile's own nodes is, in the field's frame.
    #[inline]
    fn point(&self, node: UVec2) -> Vec3 {
        let (x, z) = (node.x as usize, node.y as usize);
        Vec3::new(self.lines[x].x, self.heights[z][x], self.lines[z].y)
    }

    #[inline]
    fn box_of(&self, start: UVec2, side: u32, [low, high]: [f32; 2]) -> Bounds {
        Bounds { low: self.point(start).with_y(low), high: self.point(start + side).with_y(high) }
    }

    #[inline]
    fn own_cell(&self, cell: UVec2) -> HeightCell {
        self.cells.get((cell.y * self.count.x + cell.x) as usize).copied().unwrap_or_default()
    }

    /// The height of one of the field's nodes, which must lie in this tile.
    pub fn height(&self, node: UVec2) -> f32 {
        self.point(node - self.corner).y
    }

    /// One of the field's cells, which must lie in this tile.
    pub fn cell(&self, cell: UVec2) -> HeightCell {
        self.own_cell(cell - self.corner)
    }

    /// Offers each triangle that `query` may touch, until `visit` gives true.
    pub fn any_triangle(&self, query: &impl BvhQuery, visit: &mut dyn FnMut(&[Vec3; 3]) -> bool) -> bool {
        self.any_under(0, UVec2::ZERO, CELLS, query, visit)
    }

    fn any_under(
        &self,
        square: usize,
        start: UVec2,
        side: u32,
        query: &impl BvhQuery,
        visit: &mut dyn FnMut(&[Vec3; 3]) -> bool,
    ) -> bool {
        if square >= BRANCHES {
            return (0..LEAF_CELLS).any(|row| self.any_in_row(start + UVec2::Y * row, query, visit));
        }
        let (first, side) = (4 * square + 1, side / 2);
        let start_of = |n: usize| start + quarter(n) * side;
        let [low, middle, high] = [0, side, 2 * side].map(|step| self.point(start + step));
        let [a, b, c, d] =
            [self.ranges[first], self.ranges[first + 1], self.ranges[first + 2], self.ranges[first + 3]];
        let corners = |near: Vec3, far: Vec3, end: usize| {
            [
                Vec4::new(near.x, far.x, near.x, far.x),
                Vec4::new(a[end], b[end], c[end], d[end]),
                Vec4::new(near.z, near.z, far.z, far.z),
            ]
        };
        let boxes = Bounds4 { low: corners(low, middle, 0), high: corners(middle, high, 1) };
        query.any_box(&[boxes], 0b1111, |n| {
            start_of(n).cmplt(self.count).all() && self.any_under(first + n, start_of(n), side, query, visit)
        })
    }

    /// As [`any_triangle`](Self::any_triangle), for the four cells from `start` along X.
    #[inline]
    fn any_in_row(
        &self,
        start: UVec2,
        query: &impl BvhQuery,
        visit: &mut dyn FnMut(&[Vec3; 3]) -> bool,
    ) -> bool {
        let cell_of = |n: usize| start + UVec2::X * n as u32;
        query.any_box(&[self.row_bounds(start)], 0b1111, |n| {
            let cell = cell_of(n);
            let mut visit = |corners: [UVec2; 3]| visit(&corners.map(|corner| self.point(cell + corner)));
            cell.cmplt(self.count).all() && self.own_cell(cell).triangles().any(&mut visit)
        })
    }

    /// The boxes of the four cells from `start` along X.
    #[inline]
    fn row_bounds(&self, start: UVec2) -> Bounds4 {
        let (x, z) = (start.x as usize, start.y as usize);
        let (near, far, lines) =
            (&self.heights[z][x..x + 5], &self.heights[z + 1][x..x + 5], &self.lines[x..x + 5]);
        let [a, b, c, d] = [
            Vec4::from_slice(near),
            Vec4::from_slice(&near[1..]),
            Vec4::from_slice(far),
            Vec4::from_slice(&far[1..]),
        ];
        let side = |n: usize, heights: Vec4| {
            [
                Vec4::new(lines[n].x, lines[n + 1].x, lines[n + 2].x, lines[n + 3].x),
                heights,
                Vec4::splat(self.lines[z + n].y),
            ]
        };
        Bounds4 { low: side(0, a.min(b).min(c.min(d))), high: side(1, a.max(b).max(c.max(d))) }
    }

    fn cell_bounds(&self, cell: UVec2) -> Bounds {
        let [a, b, c, d] = [0, 1, 2, 3].map(|n| self.point(cell + quarter(n)).y);
        self.box_of(cell, 1, [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))])
    }

    /// The box around the cells that differ from those of an earlier version of this tile, as they are in both.
    pub fn changed_bounds(&self, old: &Self) -> Bounds {
        let differs = |&cell: &UVec2| {
            self.own_cell(cell) != old.own_cell(cell)
                || (0..4).any(|n| self.point(cell + quarter(n)) != old.point(cell + quarter(n)))
        };
        let changed = rectangle([UVec2::ZERO, self.count - 1]).filter(differs);
        changed
            .fold(Bounds::EMPTY, |all, cell| all.union(self.cell_bounds(cell)).union(old.cell_bounds(cell)))
    }
}

impl Block for Box<Tile> {
    fn bounds(&self) -> Bounds {
        self.box_of(UVec2::ZERO, CELLS, self.ranges[0])
    }

    fn digest(&self) -> u64 {
        let mut sum = Checksum::of((self.corner.to_array(), self.heights));
        self.cells.iter().for_each(|cell| sum.add(u32::from(cell.0)));
        sum.to_bits()
    }
}
