//! A grid of cells, with the places where the rays through its rows cross a model.

use glam::{UVec3, Vec2, Vec3};

use crate::base::Result;
use crate::geometry::{Bounds, Leaf, NO_VOLUME, Polytope};

/// A ray passes a little off the middle of its cells, so that it does not run along a model's edges and diagonals.
const RAY_PLACE: Vec3 = Vec3::new(0.5031, 0.4973, 0.5013);
/// A round part is faceted with up to this many corners.
const MAX_CORNERS: usize = 256;

/// Adds the faces of a leaf's convex hull. One that is flat has none.
pub(super) fn convex_triangles(leaf: &Leaf, triangles: &mut Vec<[Vec3; 3]>) -> Result<()> {
    match Polytope::hull(&leaf.outline(), MAX_CORNERS) {
        Ok(solid) => triangles.extend(solid.triangles.iter().map(|&triangle| solid.corners(triangle))),
        Err(error) if error == NO_VOLUME => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

/// The surface of some leaves, as triangles that wind anticlockwise when seen from outside.
pub(super) fn triangles_of(leaves: &[Leaf]) -> Result<Vec<[Vec3; 3]>> {
    let mut all = Vec::new();
    for leaf in leaves {
        leaf.try_for_each_piece(|piece| {
            let Some((vertices, triangles)) = piece.mesh() else { return convex_triangles(&piece, &mut all) };
            let is_mirrored = piece.basis.determinant() < 0.0;
            let ordered = triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
            all.extend(ordered.map(|corners| corners.map(|index| vertices[index as usize])));
            Ok(())
        })?;
    }
    Ok(all)
}

/// Where a ray passes through a triangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    /// The coordinate along the ray, in cells.
    pub place: f32,
    /// Whether the ray meets the triangle's front.
    is_entry: bool,
}

/// What the rays meet around one cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Surroundings {
    pub has_floor: bool,
    /// In how many of the four level directions there is a surface, and in how many the nearest shows its back.
    pub walls: u8,
    pub backs: u8,
    /// How many closed parts the cell lies in.
    pub winding: i16,
}

pub(super) struct RayGrid {
    low: Vec3,
    cell: Vec3,
    pub counts: UVec3,
    /// For each axis, the crossings of each row in order.
    rows: [Vec<Vec<Crossing>>; 3],
}

impl RayGrid {
    pub fn new(triangles: &[[Vec3; 3]], bounds: Bounds, counts: UVec3) -> Self {
        let rows = [0, 1, 2].map(|axis| vec![Vec::new(); (counts.element_product() / counts[axis]) as usize]);
        let mut grid = Self { low: bounds.low, cell: 2.0 * bounds.half() / counts.as_vec3(), counts, rows };
        for triangle in triangles {
            let corners = triangle.map(|corner| (corner - grid.low) / grid.cell);
            (0..3).for_each(|axis| grid.add(corners, axis));
        }
        // Of a sheet's two sides, the one that faces away comes first from either direction.
        let order =
            |a: &Crossing, b: &Crossing| a.place.total_cmp(&b.place).then(a.is_entry.cmp(&b.is_entry));
        grid.rows.iter_mut().flatten().for_each(|row| row.sort_unstable_by(order));
        grid
    }

    fn add(&mut self, corners: [Vec3; 3], axis: usize) {
        let (u, v, Bounds { low, high }) = ((axis + 1) % 3, (axis + 2) % 3, Bounds::of(&corners));
        let span =
            |side: usize| low[side] as u32..(high[side] as u32).saturating_add(1).min(self.counts[side]);
        let (across, up) = (span(u), span(v));
        for (i, j) in across.flat_map(|i| up.clone().map(move |j| (i, j))) {
            let ray = Vec2::new(i as f32 + RAY_PLACE[u], j as f32 + RAY_PLACE[v]);
            let [a, b, c] = corners.map(|corner| Vec2::new(corner[u], corner[v]) - ray);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.min_element() > 0.0 || weights.max_element() < 0.0 {
                let place = weights.dot(corners.map(|corner| corner[axis]).into()) / weights.element_sum();
                let row = (i + j * self.counts[u]) as usize;
                self.rows[axis][row].push(Crossing { place, is_entry: weights.x < 0.0 });
            }
        }
    }

    /// The crossings of the ray that passes through a cell along an axis.
    pub fn row(&self, cell: UVec3, axis: usize) -> &[Crossing] {
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        &self.rows[axis][(cell[u] + cell[v] * self.counts[u]) as usize]
    }

    pub fn index(&self, cell: UVec3) -> usize {
        (cell.x + self.counts.x * (cell.y + self.counts.y * cell.z)) as usize
    }

    /// Where a cell's three rays meet, in cells.
    pub fn middle(cell: UVec3) -> Vec3 {
        cell.as_vec3() + RAY_PLACE
    }

    /// Takes a point from cells to metres.
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.low + point * self.cell
    }

    /// Takes a height from metres to cells.
    pub fn level_of(&self, height: f32) -> f32 {
        (height - self.low.y) / self.cell.y
    }

    /// The crossings on the way from a cell's middle to that of the next cell in a direction, in order along the axis.
    pub fn between(&self, cell: UVec3, axis: usize, sign: f32) -> &[Crossing] {
        let (row, from) = (self.row(cell, axis), Self::middle(cell)[axis] + sign.min(0.0));
        &row[row.partition_point(|it| it.place < from)..row.partition_point(|it| it.place < from + 1.0)]
    }

    /// What lies around each cell, by its [`index`](Self::index).
    pub fn surroundings(&self) -> Vec<Surroundings> {
        let look = |cell: UVec3| {
            let mut found = Surroundings::default();
            for axis in 0..3 {
                let row = self.row(cell, axis);
                let (before, after) =
                    row.split_at(row.partition_point(|it| it.place < Self::middle(cell)[axis]));
                if axis == 1 {
                    found.has_floor = !before.is_empty();
                    found.winding =
                        before.iter().map(|it| if it.is_entry { 1 } else { -1 }).fold(0, i16::saturating_add);
                } else {
                    found.walls += u8::from(!before.is_empty()) + u8::from(!after.is_empty());
                    found.backs += u8::from(before.last().is_some_and(|it| it.is_entry))
                        + u8::from(after.first().is_some_and(|it| !it.is_entry));
                }
            }
            found
        };
        cells_in([UVec3::ZERO, self.counts]).map(look).collect()
    }
}

/// The cells from `low` up to but without `high`, with X changing fastest.
pub(super) fn cells_in([low, high]: [UVec3; 2]) -> impl Iterator<Item = UVec3> {
    (low.z..high.z).flat_map(move |z| {
        (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| UVec3::new(x, y, z)))
    })
}
