//! Cuts the surface of a large thing into parts, on a grid in its own frame, and groups those into blocks.
//!
//! Fire creeps from part to part. Each block's burning parts give off their heat together, as one flame.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::{Result, check_count, check_range, check_vector, require};
use crate::geometry::Bounds;
use crate::math::Checksum;

/// A part is this many metres across, unless there would be more than the second number of them.
const PART_SIZE: f32 = 0.5;
const MAX_PARTS: usize = 4096;
/// A block has this many parts along each side.
const BLOCK: i32 = 3;
/// Fire creeps over a gap of this many metres.
const GAP: f32 = 0.03;
/// A spot stands this many metres off the surface.
const STANDOFF: f32 = 0.02;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    /// Its cell of the grid, and the box around the surface in that.
    cell: IVec3,
    pub bounds: Bounds,
    /// In m².
    pub area: f32,
    /// A point just off its surface, and one off its back if it has one, as a board does.
    pub spots: [Vec3; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub bounds: Bounds,
    pub parts: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Parts {
    /// They are in the order of their blocks.
    pub list: Vec<Part>,
    pub blocks: Vec<Block>,
    /// For each part: its block, where its neighbours start in `links`, and the first part of all that fire can creep to from it.
    entries: Vec<[u32; 3]>,
    links: Vec<u16>,
    pub area: f32,
    /// Whether fire can creep from any part to all the rest.
    pub is_joined: bool,
    pub digest: u64,
}

/// A part while the triangles are gathered.
struct Draft {
    part: Part,
    /// The area and the normal of the piece that each spot is on.
    pieces: [(f32, Vec3); 2],
}

type Polygon = SmallVec<[Vec3; 9]>;

/// Cuts a convex polygon where one coordinate has a value, and gives what lies under that and over it.
fn split(polygon: &Polygon, axis: usize, value: f32) -> [Polygon; 2] {
    let mut sides = [Polygon::new(), Polygon::new()];
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        sides[usize::from(from[axis] > value)].push(from);
        if (from[axis] > value) != (to[axis] > value) {
            let crossing = from.lerp(to, (value - from[axis]) / (to[axis] - from[axis]));
            sides.iter_mut().for_each(|side| side.push(crossing));
        }
    }
    sides
}

struct Grid {
    corner: Vec3,
    size: Vec3,
    counts: IVec3,
    drafts: BTreeMap<[i32; 3], Draft>,
}

impl Grid {
    /// Cuts a polygon along this axis and those after it, and adds the pieces to their cells.
    fn add(&mut self, mut polygon: Polygon, axis: usize, mut cell: IVec3) {
        if axis == 3 {
            return self.add_piece(&polygon, cell);
        }
        let Bounds { low, high } = Bounds::of(&polygon);
        let [first, last] = [low, high]
            .map(|it| (((it - self.corner) / self.size)[axis] as i32).clamp(0, self.counts[axis] - 1));
        for number in first..=last {
            let end = if number == last {
                f32::MAX
            } else {
                self.corner[axis] + self.size[axis] * (number + 1) as f32
            };
            let [own, rest] = split(&polygon, axis, end);
            (polygon, cell[axis]) = (rest, number);
            if own.len() >= 3 && self.drafts.len() <= MAX_PARTS {
                self.add(own, axis + 1, cell);
            }
        }
    }

    fn add_piece(&mut self, polygon: &[Vec3], cell: IVec3) {
        let twice: Vec3 =
            polygon.windows(2).map(|edge| (edge[0] - polygon[0]).cross(edge[1] - polygon[0])).sum();
        let (normal, area) = (0.5 * twice).normalize_and_length();
        // A piece that is no more than a line along the cell's side belongs to the next cell.
        if area <= 1.0e-4 * Bounds::of(polygon).half().length() {
            return;
        }
        let spot = polygon.iter().sum::<Vec3>() / polygon.len() as f32 + normal * STANDOFF;
        let Draft { part, pieces } = self.drafts.entry(cell.to_array()).or_insert(Draft {
            part: Part { cell, bounds: Bounds::EMPTY, area: 0.0, spots: [spot; 2] },
            pieces: [(0.0, normal), (0.0, -normal)],
        });
        (part.bounds, part.area) = (part.bounds.union(Bounds::of(polygon)), part.area + area);
        let side = usize::from(normal.dot(pieces[0].1) < -0.3);
        if area > pieces[side].0 {
            (pieces[side], part.spots[side]) = ((area, normal), spot);
        }
        if pieces[1].0 == 0.0 || pieces[0].1.dot(pieces[1].1) > 0.0 {
            (part.spots[1], pieces[1].0) = (part.spots[0], 0.0);
        }
    }
}

impl Parts {
    /// It gives `None` if the triangles have no area.
    pub fn cut(faces: &[[Vec3; 3]], bounds: Bounds) -> Option<Self> {
        let (area, extent) =
            (faces.iter().map(|&[a, b, c]| 0.5 * (b - a).cross(c - a).length()), 2.0 * bounds.half());
        let least =
            (0.5 * area.sum::<f32>() / MAX_PARTS as f32).sqrt().max(extent.max_element() / MAX_PARTS as f32);
        let sizes = std::iter::successors(Some(least.max(PART_SIZE)), |size| Some(1.4 * size));
        let mut grids = sizes.map(|size| {
            let counts = (extent / size - 0.01).map(libm::ceilf).max(Vec3::ONE);
            let size = (extent / counts).max(Vec3::splat(1.0e-6));
            let mut grid =
                Grid { corner: bounds.low, size, counts: counts.as_ivec3(), drafts: BTreeMap::new() };
            faces.iter().for_each(|face| grid.add(Polygon::from_slice(face), 0, IVec3::ZERO));
            grid.drafts
        });
        let mut list: Vec<_> =
            grids.find(|drafts| drafts.len() <= MAX_PARTS)?.into_values().map(|it| it.part).collect();
        list.sort_by_key(|part| (part.cell / BLOCK).to_array());
        Self::of(list).ok()
    }

    /// Checks some parts, and works out which touch.
    pub fn of(list: Vec<Part>) -> Result<Self> {
        check_count("parts", list.len(), 1..=MAX_PARTS)?;
        for part in &list {
            part.bounds.check().and(check_range("area", part.area, 1.0e-20..=1.0e12))?;
            [part.spots[0], part.spots[1], part.cell.as_vec3()]
                .into_iter()
                .try_for_each(|it| check_vector("part", it, 1.0e5))?;
        }
        let by_cell: BTreeMap<_, _> =
            list.iter().zip(0_u16..).map(|(part, index)| (part.cell.to_array(), index)).collect();
        require("parts", by_cell.len() == list.len())?;
        let (mut blocks, mut entries, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for block in list.chunk_by(|a, b| a.cell / BLOCK == b.cell / BLOCK) {
            let first = entries.len();
            for part in block {
                entries.push([blocks.len() as u32, links.len() as u32, u32::MAX]);
                let steps = (0..27).filter(|&n| n != 13).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
                let near = steps.filter_map(|step| by_cell.get(&(part.cell + step).to_array()));
                links.extend(
                    near.filter(|&&other| list[usize::from(other)].bounds.overlaps(part.bounds.grown(GAP))),
                );
            }
            let bounds = block.iter().fold(Bounds::EMPTY, |all, part| all.union(part.bounds));
            blocks.push(Block { bounds, parts: first..entries.len() });
        }
        let digest =
            list.iter().fold(Checksum::default(), |sum, part| Checksum::of((sum, (part.bounds, part.area))));
        let area = list.iter().map(|part| part.area).sum();
        let mut parts =
            Self { list, blocks, entries, links, area, is_joined: true, digest: digest.to_bits() };
        parts.find_islands();
        Ok(parts)
    }

    fn find_islands(&mut self) {
        let mut open = Vec::new();
        for first in 0..self.list.len() {
            open.push(first);
            while let Some(part) = open.pop() {
                if self.entries[part][2] == u32::MAX {
                    (self.entries[part][2], self.is_joined) = (first as u32, first == 0);
                    open.extend(self.neighbours(part));
                }
            }
        }
    }

    #[inline]
    pub fn neighbours(&self, part: usize) -> impl Iterator<Item = usize> {
        let end = self.entries.get(part + 1).map_or(self.links.len(), |next| next[1] as usize);
        self.links[self.entries[part][1] as usize..end].iter().map(|&other| usize::from(other))
    }

    pub fn block_of(&self, part: usize) -> usize {
        self.entries[part][0] as usize
    }

    /// A number that two parts share if fire can creep between them.
    pub fn island_of(&self, part: usize) -> u32 {
        self.entries[part][2]
    }

    /// Whether the parts are the skin of one lump that about fills their box, and no walls round a hollow.
    pub fn is_one_lump(&self) -> bool {
        let size = 2.0 * self.blocks.iter().fold(Bounds::EMPTY, |all, block| all.union(block.bounds)).half();
        let is_skin =
            self.list.iter().filter(|part| part.spots[0] == part.spots[1]).count() > self.list.len() / 2;
        self.is_joined && is_skin && self.area > size.dot(Vec3::new(size.y, size.z, size.x))
    }

    /// The parts that touch a box in the thing's frame, in order.
    #[inline]
    pub fn within(&self, area: Bounds) -> impl Iterator<Item = usize> {
        let blocks = self.blocks.iter().filter(move |block| block.bounds.overlaps(area));
        blocks
            .flat_map(|block| block.parts.clone())
            .filter(move |&part| self.list[part].bounds.overlaps(area))
    }

    /// The part that is nearest to a point in the thing's frame.
    pub fn nearest(&self, point: Vec3) -> usize {
        let gap = |bounds: Bounds| point.distance_squared(point.clamp(bounds.low, bounds.high));
        let mut best = (f32::MAX, 0);
        for block in &self.blocks {
            for part in block.parts.clone().take(if gap(block.bounds) < best.0 { usize::MAX } else { 0 }) {
                let own = gap(self.list[part].bounds);
                best = if own < best.0 { (own, part) } else { best };
            }
        }
        best.1
    }
}
