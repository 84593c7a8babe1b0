//! What has burnt of one page of a patch, and how much of that each fogged camera's team has seen.

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use welter::ScorchTile;

use super::scorch_pages::Page;
use crate::render::gpu::{Gpu, GpuTexture};

/// A texel holds the ground's height and the time at which it was lit. This one has never been lit.
const UNBURNT: [f32; 2] = [0.0, 1.0e30];
/// Two times of lighting that are within this many seconds are one.
const SAME_TIME: f32 = 0.1;
/// A team is asked about at most this many cells in a frame that it has yet to see as they are.
const CELLS_IN_A_FRAME: u32 = 16_384;

/// A page's cells as one team last saw them.
pub struct SeenCells {
    pub texture: GpuTexture,
    texels: Vec<[f32; 2]>,
    /// A bit for each cell that has changed since, and the word of those that has the next turn.
    stale: Vec<u64>,
    next: usize,
}

impl SeenCells {
    fn new(gpu: &Gpu, size: UVec2, live: &[[f32; 2]]) -> Self {
        let (texture, texels) = (
            GpuTexture::new(gpu, "welter_scorch", size, TextureFormat::Rg32Float),
            vec![UNBURNT; live.len()],
        );
        texture.write(gpu, bytemuck::cast_slice(&texels));
        let word = |run: &[[f32; 2]]| {
            run.iter().rev().fold(0, |bits, &texel| bits << 1 | u64::from(texel != UNBURNT))
        };
        Self { texture, texels, stale: live.chunks(64).map(word).collect(), next: 0 }
    }

    /// Copies the stale cells that `is_seen` picks, by their column, height and row.
    fn catch_up(&mut self, gpu: &Gpu, live: &[[f32; 2]], mut left: u32, is_seen: impl Fn(Vec3) -> bool) {
        let (columns, mut rows) = (self.texture.size().x as usize, (usize::MAX, 0));
        for word in (self.next..self.stale.len()).chain(0..self.next) {
            let (mut bits, is_due) = (self.stale[word], left > 0);
            while is_due && bits != 0 {
                let cell = 64 * word + bits.trailing_zeros() as usize;
                let height = if live[cell] == UNBURNT { self.texels[cell][0] } else { live[cell][0] };
                if is_seen(Vec3::new((cell % columns) as f32, height, (cell / columns) as f32)) {
                    self.texels[cell] = live[cell];
                    self.stale[word] ^= 1 << (cell % 64);
                    rows = (rows.0.min(cell / columns), rows.1.max(cell / columns + 1));
                }
                (bits, left, self.next) = (bits & (bits - 1), left.saturating_sub(1), word + 1);
            }
        }
        if rows.0 < rows.1 {
            let bytes = bytemuck::cast_slice(&self.texels[rows.0 * columns..rows.1 * columns]);
            self.texture.write_rows(gpu, rows.0 as u32..rows.1 as u32, bytes);
        }
    }
}

pub struct ScorchCells {
    pub page: Page,
    texels: Vec<[f32; 2]>,
    /// How many of the texels are scorched.
    count: usize,
    /// The least and the greatest column, height and row of texels that have been scorched.
    pub span: [Vec3; 2],
    /// What each fogged camera shows. With no fog there is one entry, for `None`.
    pub seen: Vec<(Option<Entity>, SeenCells)>,
}

impl ScorchCells {
    pub fn new(page: Page) -> Self {
        let texels = vec![UNBURNT; page.size.element_product() as usize];
        Self { page, texels, count: 0, span: [Vec3::MAX, Vec3::MIN], seen: Vec::new() }
    }

    /// Whether nothing is scorched, and every team knows that.
    pub fn is_blank(&self) -> bool {
        self.count == 0 && self.seen.iter().all(|(_, seen)| seen.stale.iter().all(|&word| word == 0))
    }

    /// Copies the tile that starts at a cell, which is `None` once it is blank. `now` is the game time, and the same in the texels' time.
    pub fn copy_tile(&mut self, first: UVec2, tile: Option<&ScorchTile>, now: (f64, f32)) {
        for (texel, cell) in self.page.texels_of(first) {
            let index = texel.dot(UVec2::new(1, self.page.size.x)) as usize;
            let new =
                tile.and_then(|tile| tile.get(cell)).map_or(UNBURNT, |it| [it.height, now.1 - it.age(now.0)]);
            if (self.texels[index][1] - new[1]).abs() > SAME_TIME {
                let old = std::mem::replace(&mut self.texels[index], new);
                self.count = self.count + usize::from(new != UNBURNT) - usize::from(old != UNBURNT);
                let place =
                    Vec3::new(texel.x as f32, if new == UNBURNT { old[0] } else { new[0] }, texel.y as f32);
                self.span = [self.span[0].min(place), self.span[1].max(place)];
                self.seen.iter_mut().for_each(|(_, seen)| seen.stale[index / 64] |= 1 << (index % 64));
            }
        }
    }

    /// Brings what a camera shows up to date, in the cells that `is_seen` picks by their column, height and row.
    pub fn show(&mut self, gpu: &Gpu, camera: Option<Entity>, is_seen: impl Fn(Vec3) -> bool) {
        if self.seen.iter().all(|entry| entry.0 != camera) {
            self.seen.push((camera, SeenCells::new(gpu, self.page.size, &self.texels)));
        }
        for (_, seen) in self.seen.iter_mut().filter(|entry| entry.0 == camera) {
            seen.catch_up(gpu, &self.texels, camera.map_or(u32::MAX, |_| CELLS_IN_A_FRAME), &is_seen);
        }
    }
}
