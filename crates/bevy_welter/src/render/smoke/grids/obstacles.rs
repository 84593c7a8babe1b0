//! Voxelises the solids in a grid's box, a few cells in each frame.

use bevy::prelude::*;
use welter::{Checksum, SolidFilter, Solids, Stops};

/// Cells are tried in blocks of this side first, and most blocks are all air.
const BLOCK: u32 = 4;
/// About this many points are tried in a frame.
const POINTS: u32 = 2000;

#[derive(Default)]
pub struct Obstacles {
    /// A bit for each cell.
    pub bits: Vec<u32>,
    /// How many times all cells have been gone through.
    pub rounds: u32,
    next_block: u32,
    solids: Option<Checksum>,
}

impl Obstacles {
    pub fn reset(&mut self, side: u32) {
        self.bits.clear();
        self.bits.resize(side.pow(3) as usize / 32, 0);
        (self.rounds, self.next_block, self.solids) = (0, 0, None);
    }

    /// Tests the next blocks of cells. A new round starts only if the solids in the box have changed.
    pub fn update(&mut self, solids: &Solids, corner: Vec3, cell: f32, side: u32) {
        let (half, blocks) = (Vec3::splat(0.5 * cell * side as f32), side / BLOCK);
        if self.next_block == 0 {
            let now = Some(solids.checksum_within(corner + half, half, Stops::SMOKE));
            if std::mem::replace(&mut self.solids, now) == now {
                return;
            }
        }
        let touches = |first: UVec3, cells: u32| {
            let reach = 0.5 * cell * cells as f32;
            solids.touches(
                corner + first.as_vec3() * cell + reach,
                &SolidFilter::new(Stops::SMOKE).with_padding(reach),
            ) == Ok(true)
        };
        let place =
            |number: u32, side: u32| UVec3::new(number % side, number / side % side, number / side / side);
        let mut tried = 0;
        while tried < POINTS {
            let first = place(self.next_block, blocks) * BLOCK;
            let is_near = touches(first, BLOCK);
            for cell in (0..BLOCK.pow(3)).map(|number| first + place(number, BLOCK)) {
                let index = cell.dot(UVec3::new(1, side, side * side));
                let word = &mut self.bits[index as usize / 32];
                *word = *word & !(1 << (index % 32)) | u32::from(is_near && touches(cell, 1)) << (index % 32);
            }
            tried += if is_near { BLOCK.pow(3) } else { 2 };
            self.next_block = (self.next_block + 1) % blocks.pow(3);
            if self.next_block == 0 {
                self.rounds += 1;
                return;
            }
        }
    }
}
