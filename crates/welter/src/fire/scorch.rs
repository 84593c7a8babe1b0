//! The cells of a patch that burn or have burnt. They are kept in tiles, so a patch takes memory only where fire has been.

use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::base::{CopyOnWrite, clone_in_place};
use crate::math::{Checksum, Hashable};

const SIDE: u32 = ScorchTile::SIDE;
/// Times are kept in units of which this many make a second. They wrap round after two years.
const TIME_SCALE: f64 = 64.0;

/// A cell of ground fuel that burns or has burnt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scorch {
    /// The height of its ground above the patch's position, in metres.
    pub height: f32,
    lit: u32,
}

impl Scorch {
    const UNBURNT: Self = Self { height: f32::MAX, lit: 0 };

    /// A cell that was lit at a game time.
    pub(super) fn new(height: f32, lit: f64) -> Self {
        Self { height, lit: (lit * TIME_SCALE) as i64 as u32 }
    }

    /// How many seconds before a game time it was lit.
    pub fn age(&self, now: f64) -> f32 {
        (f64::from(Self::new(0.0, now).lit.wrapping_sub(self.lit).cast_signed()) / TIME_SCALE) as f32
    }

    fn digest(&self, cell: UVec2) -> u64 {
        Checksum::of((cell.to_array(), (self.height, self.lit))).to_bits()
    }
}

/// A square of a patch's cells.
#[derive(Clone, Debug)]
pub struct ScorchTile {
    first: UVec2,
    cells: [Scorch; (SIDE * SIDE) as usize],
    digest: u64,
}

impl ScorchTile {
    /// How many cells it has along a side.
    pub const SIDE: u32 = 32;

    /// The column and the row of its first cell.
    pub fn first(&self) -> UVec2 {
        self.first
    }

    /// A digest of its cells, which is 0 while none is scorched.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// One of its cells, by the column and the row in the patch.
    #[inline]
    pub fn get(&self, cell: UVec2) -> Option<Scorch> {
        Some(self.cells[index_of(cell)]).filter(|it| it.height != Scorch::UNBURNT.height)
    }

    /// Its scorched cells, each with its column and its row in the patch.
    pub fn iter(&self) -> impl Iterator<Item = (UVec2, Scorch)> {
        (0..SIDE * SIDE)
            .map(|index| self.first + UVec2::new(index % SIDE, index / SIDE))
            .filter_map(|cell| Some((cell, self.get(cell)?)))
    }
}

#[inline]
fn index_of(cell: UVec2) -> usize {
    (cell.y % SIDE * SIDE + cell.x % SIDE) as usize
}

#[inline]
fn key_of(cell: UVec2) -> u32 {
    ((cell.y / SIDE) << 16) | (cell.x / SIDE)
}

#[derive(Debug, Default)]
pub(super) struct ScorchMap {
    /// They are in the order of their keys.
    tiles: Vec<(u32, CopyOnWrite<ScorchTile>)>,
    pub count: u32,
    digest: u64,
}

clone_in_place!(ScorchMap { count, digest; pairs tiles });

impl ScorchMap {
    #[inline]
    pub fn get(&self, cell: UVec2) -> Option<Scorch> {
        self.tiles[self.tiles.binary_search_by_key(&key_of(cell), |it| it.0).ok()?].1.get(cell)
    }

    pub fn tiles(&self) -> impl Iterator<Item = &ScorchTile> {
        self.tiles.iter().map(|(_, tile)| &**tile)
    }

    /// Gives the index of a cell's tile, which it adds if it has to.
    fn require(&mut self, cell: UVec2) -> usize {
        self.tiles.binary_search_by_key(&key_of(cell), |it| it.0).unwrap_or_else(|place| {
            let tile = ScorchTile { first: cell / SIDE * SIDE, cells: [Scorch::UNBURNT; _], digest: 0 };
            self.tiles.insert(place, (key_of(cell), CopyOnWrite::new(tile)));
            place
        })
    }

    /// Takes the memory for a whole grid.
    pub fn preallocate(&mut self, cells: UVec2) {
        for y in (0..cells.y).step_by(SIDE as usize) {
            (0..cells.x).step_by(SIDE as usize).for_each(|x| _ = self.require(UVec2::new(x, y)));
        }
    }

    pub fn set(&mut self, cell: UVec2, scorch: Option<Scorch>) {
        let place = self.require(cell);
        let tile = self.tiles[place].1.make_mut();
        let [old, new] = [tile.get(cell), scorch];
        let change = new.map_or(0, |it| it.digest(cell)).wrapping_sub(old.map_or(0, |it| it.digest(cell)));
        tile.cells[index_of(cell)] = scorch.unwrap_or(Scorch::UNBURNT);
        (tile.digest, self.digest) = (tile.digest.wrapping_add(change), self.digest.wrapping_add(change));
        self.count = self.count + u32::from(new.is_some()) - u32::from(old.is_some());
    }

    /// In each tile whose key `has_turn` gives true for, clears the cells that `picks` does. A tile that is left blank is freed, unless
    /// the tiles are `kept`.
    pub fn clear(
        &mut self,
        has_turn: impl Fn(u32) -> bool,
        are_kept: bool,
        picks: impl Fn(UVec2, Scorch) -> bool,
    ) {
        for place in 0..self.tiles.len() {
            let (key, tile) = &self.tiles[place];
            let (first, count) =
                (tile.first, if tile.digest != 0 && has_turn(*key) { SIDE * SIDE } else { 0 });
            for cell in (0..count).map(|index| first + UVec2::new(index % SIDE, index / SIDE)) {
                if self.tiles[place].1.get(cell).is_some_and(|scorch| picks(cell, scorch)) {
                    self.set(cell, None);
                }
            }
        }
        self.tiles.retain(|(_, tile)| are_kept || tile.digest != 0);
    }
}

impl Hashable for ScorchMap {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.digest);
    }
}
