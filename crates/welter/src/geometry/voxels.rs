//! A sparse grid of filled cells, kept as one bit each in blocks of 8 × 8 × 8.

use std::collections::BTreeMap;
use std::fmt;

use glam::{IVec3, UVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::block_tree::{Block, BlockTree};
use super::{Bounds, Bounds4, BvhQuery};
use crate::base::{Error, Result, check_range};
use crate::math::{Checksum, Hashable};

/// A block has this many cells along each side.
const SIDE: i32 = 8;

/// Filled cells on a grid, such as a world of blocks. The cell `(i, j, k)` reaches from `(i, j, k)` times the cell size to
/// the next.
///
/// A filled volume takes under a byte for each cell. Clones share their cells, and an edit copies only the blocks that it
/// touches.
///
/// ```
/// # use welter::{Shape, SolidShape, Voxels, glam::{IVec3, Vec3}};
/// let mut wall = Voxels::new(Vec3::ONE, (0..64).map(|n| IVec3::new(n % 16, n / 16, 0)))?;
/// wall.set([(IVec3::new(8, 1, 0), false)])?;
/// assert_eq!(wall.cells().count(), 63);
/// let solid = SolidShape::new(&Shape::Voxels(wall))?;
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("blocks", "voxel grid", "chunk"))]
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "VoxelRecord", try_from = "VoxelRecord")]
pub struct Voxels {
    cell_size: Vec3,
    pub(super) blocks: BlockTree<VoxelBlock>,
}

/// One bit for each cell of a block, in Morton order. So a word is an octant of the block, and a byte an octant of that.
type Bits = [u64; 8];

pub(super) struct VoxelBlock {
    /// The block's least cell.
    corner: IVec3,
    cell_size: Vec3,
    bits: Bits,
}

/// The least corner of one of a cube's eight octants, in units of their side.
fn octant(index: usize) -> IVec3 {
    IVec3::new(index as i32 & 1, index as i32 >> 1 & 1, index as i32 >> 2 & 1)
}

/// Gives the word of its block that holds a cell's bit, and that bit.
fn bit_of(cell: IVec3) -> (usize, u64) {
    let index = |level: i32| ((cell >> level) & 1).dot(IVec3::new(1, 2, 4));
    (index(2) as usize, 1 << (8 * index(1) + index(0)))
}

fn is_set(bits: &Bits, cell: IVec3) -> bool {
    let (word, bit) = bit_of(cell);
    bits[word] & bit != 0
}

/// Gives the place in the tree of a cell's block, or refuses a cell that is out of range.
fn place_of(cell: IVec3) -> Result<UVec3> {
    let limit = Voxels::MAX_COORDINATE;
    let within = |part: i32| check_range("cell", part as f32, -limit as f32..=limit as f32);
    cell.to_array().into_iter().try_for_each(within).map(|()| ((cell + limit) / SIDE).as_uvec3())
}

impl Voxels {
    /// The greatest coordinate of a cell. The least is its negative.
    pub const MAX_COORDINATE: i32 = 1 << 22;

    /// A grid in which these cells are filled. `cell_size` is in metres, from 0.1 mm to 10 km on each axis.
    pub fn new(cell_size: Vec3, cells: impl IntoIterator<Item = IVec3>) -> Result<Self> {
        cell_size
            .to_array()
            .into_iter()
            .try_for_each(|side| check_range("cell_size", side, 1.0e-4..=1.0e4))?;
        let mut voxels = Self { cell_size, blocks: BlockTree::EMPTY };
        voxels.set(cells.into_iter().map(|cell| (cell, true))).map(|()| voxels)
    }

    /// Fills the cells that come with `true`, and empties the others. If one is out of range, none changes.
    pub fn set(&mut self, cells: impl IntoIterator<Item = (IVec3, bool)>) -> Result<()> {
        let mut edited = BTreeMap::new();
        for (cell, is_filled) in cells {
            let (place, (word, bit)) = (place_of(cell)?, bit_of(cell));
            let old = || self.blocks.get(place).map_or(Bits::default(), |block| block.bits);
            let bits = edited.entry(place.to_array()).or_insert_with(old);
            bits[word] = if is_filled { bits[word] | bit } else { bits[word] & !bit };
        }
        self.put_blocks(edited);
        Ok(())
    }

    fn put_blocks(&mut self, blocks: BTreeMap<[u32; 3], Bits>) {
        let cell_size = self.cell_size;
        self.blocks.update(blocks.into_iter().map(|(place, bits)| {
            let corner = UVec3::from(place).as_ivec3() * SIDE - Self::MAX_COORDINATE;
            (place.into(), (bits != Bits::default()).then_some(VoxelBlock { corner, cell_size, bits }))
        }));
    }

    /// The lengths of a cell's sides, in metres.
    pub fn cell_size(&self) -> Vec3 {
        self.cell_size
    }

    /// Whether a cell is filled.
    pub fn contains(&self, cell: IVec3) -> bool {
        let block = place_of(cell).ok().and_then(|place| self.blocks.get(place));
        block.is_some_and(|block| is_set(&block.bits, cell))
    }

    /// The filled cells. Their order depends only on which they are.
    pub fn cells(&self) -> impl Iterator<Item = IVec3> {
        self.blocks.blocks().flat_map(|block| {
            cells_of(block.corner, IVec3::splat(SIDE)).filter(|&cell| is_set(&block.bits, cell))
        })
    }

    /// Boxes that do not overlap and together are the filled cells, each as its centre and its size in metres. They are far
    /// fewer than the cells.
    pub fn boxes(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.blocks.blocks().flat_map(VoxelBlock::merged_boxes).map(|it| (it.center(), it.high - it.low))
    }

    /// Offers the box of each filled cell that `query` may touch, until `visit` gives true. A block or an octant that is full is
    /// offered as one box, so that a ray through solid rock meets few.
    pub(super) fn any_cell(&self, query: &impl BvhQuery, visit: &mut dyn FnMut(Bounds) -> bool) -> bool {
        self.blocks.any(query, |block| {
            let mut visit = |corner, side| visit(block.box_of(corner, IVec3::splat(side)));
            if block.bits == [u64::MAX; 8] {
                return visit(block.corner, SIDE);
            }
            block.any_octant(block.corner, 4, block.bits, query, &mut |corner, word| {
                if word == u64::MAX {
                    return visit(corner, 4);
                }
                block.any_octant(corner, 2, word.to_le_bytes().map(u64::from), query, &mut |corner, byte| {
                    if byte == u64::from(u8::MAX) {
                        return visit(corner, 2);
                    }
                    let bits = std::array::from_fn(|bit| byte >> bit & 1);
                    block.any_octant(corner, 1, bits, query, &mut |cell, _| visit(cell, 1))
                })
            })
        })
    }

    /// Gives boxes outside which the two grids are the same. It returns false if their cells have different sizes.
    pub(super) fn visit_changes(&self, old: &Self, mut visit: impl FnMut(Bounds)) -> bool {
        if self.cell_size != old.cell_size {
            return false;
        }
        self.blocks.visit_changes(&old.blocks, |block, twin| {
            let old_bits = twin.map_or(Bits::default(), |twin| twin.bits);
            let bits = std::array::from_fn(|word| block.bits[word] ^ old_bits[word]);
            visit(VoxelBlock { bits, ..*block }.bounds());
        });
        old.blocks.visit_changes(&self.blocks, |block, twin| {
            if twin.is_none() {
                visit(block.bounds());
            }
        });
        true
    }
}

/// The cells of the box that starts at `corner`, and has `size` of them along each axis.
fn cells_of(corner: IVec3, size: IVec3) -> impl Iterator<Item = IVec3> {
    let cell = move |n: i32| corner + IVec3::new(n % size.x, n / size.x % size.y, n / (size.x * size.y));
    (0..size.element_product()).map(cell)
}

impl VoxelBlock {
    fn box_of(&self, corner: IVec3, size: IVec3) -> Bounds {
        Bounds { low: corner.as_vec3() * self.cell_size, high: (corner + size).as_vec3() * self.cell_size }
    }

    /// Offers the corner and the contents of each octant that is not empty and that `query` may touch, in the cube that
    /// starts at `corner`. An octant has `side` cells along each axis.
    fn any_octant(
        &self,
        corner: IVec3,
        side: i32,
        contents: [u64; 8],
        query: &impl BvhQuery,
        visit: &mut impl FnMut(IVec3, u64) -> bool,
    ) -> bool {
        let corner_of = |index: usize| corner + octant(index) * side;
        let four_from =
            |start: usize| Bounds4::from_fn(|lane| self.box_of(corner_of(start + lane), IVec3::splat(side)));
        let filled = (0..8).map(|index| u32::from(contents[index] != 0) << index).sum();
        query.any_box(&[four_from(0), four_from(4)], filled, |index| visit(corner_of(index), contents[index]))
    }

    /// Covers the filled cells greedily: each box grows from the first cell that is left, along X, then Y, then Z.
    fn merged_boxes(&self) -> Vec<Bounds> {
        let (mut left, mut boxes) = (self.bits, Vec::new());
        for start in cells_of(IVec3::ZERO, IVec3::splat(SIDE)) {
            if !is_set(&left, start) {
                continue;
            }
            let mut size = IVec3::ONE;
            for step in IVec3::AXES {
                let fits = |size: IVec3| {
                    (start + size).max_element() <= SIDE
                        && cells_of(start, size).all(|cell| is_set(&left, cell))
                };
                while fits(size + step) {
                    size += step;
                }
            }
            cells_of(start, size).map(bit_of).for_each(|(word, bit)| left[word] &= !bit);
            boxes.push(self.box_of(self.corner + start, size));
        }
        boxes
    }
}

impl Block for VoxelBlock {
    fn bounds(&self) -> Bounds {
        let filled = cells_of(self.corner, IVec3::splat(SIDE)).filter(|&cell| is_set(&self.bits, cell));
        let [low, high] =
            filled.fold([IVec3::MAX, IVec3::MIN], |[low, high], cell| [low.min(cell), high.max(cell)]);
        self.box_of(low, high - low + 1)
    }

    fn digest(&self) -> u64 {
        Checksum::of((self.corner.as_uvec3().to_array(), self.bits)).to_bits()
    }
}

/// The form in which voxels are serialised.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Voxels", deny_unknown_fields)]
struct VoxelRecord {
    cell_size: Vec3,
    /// Each block's least cell, and its bits.
    blocks: Vec<([i32; 3], Bits)>,
}

impl From<Voxels> for VoxelRecord {
    fn from(voxels: Voxels) -> Self {
        let blocks = voxels.blocks.blocks().map(|block| (block.corner.to_array(), block.bits)).collect();
        Self { cell_size: voxels.cell_size, blocks }
    }
}

impl TryFrom<VoxelRecord> for Voxels {
    type Error = Error;

    fn try_from(record: VoxelRecord) -> Result<Self> {
        let mut voxels = Self::new(record.cell_size, [])?;
        let placed = |(corner, bits): ([i32; 3], Bits)| Ok((place_of(corner.into())?.to_array(), bits));
        voxels.put_blocks(record.blocks.into_iter().map(placed).collect::<Result<_>>()?);
        Ok(voxels)
    }
}

impl Hashable for Voxels {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.cell_size, self.blocks.digest()));
    }
}

impl PartialEq for Voxels {
    fn eq(&self, other: &Self) -> bool {
        Checksum::of(self) == Checksum::of(other)
    }
}

impl fmt::Debug for Voxels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digest = Checksum::of(self);
        f.debug_struct("Voxels").field("cell_size", &self.cell_size).field("digest", &digest).finish()
    }
}
