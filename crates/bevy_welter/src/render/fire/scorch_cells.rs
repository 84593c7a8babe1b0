//! What has burnt of one patch, and how much of that each fogged camera's team has seen.

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use welter::{Checksum, Patch};

use crate::render::gpu::{Gpu, GpuTexture};

/// A texel holds the ground's height and the time at which it was lit. This one has never been lit.
const UNBURNT: [f32; 2] = [0.0, 1.0e30];
/// The time of a cell that was found burnt out, as after a load.
const LONG_AGO: f32 = -1.0e6;
/// A team is asked about at most this many cells in a frame that it has yet to see as they are.
const CELLS_IN_A_FRAME: u32 = 16_384;

/// A patch's cells as one team last saw them.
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
    pub size: UVec2,
    texels: Vec<[f32; 2]>,
    /// The checksum and the count of the scorched cells that the texels show.
    checksum: Checksum,
    count: usize,
    /// The least and the greatest column, height and row that have been scorched.
    pub span: [Vec3; 2],
    /// What each fogged camera shows. With no fog there is one entry, for `None`.
    pub seen: Vec<(Option<Entity>, SeenCells)>,
}

impl ScorchCells {
    pub fn new(patch: &Patch) -> Self {
        let texels = vec![UNBURNT; patch.scorched().len()];
        Self {
            size: patch.cells(),
            texels,
            checksum: default(),
            count: 0,
            span: [Vec3::MAX, Vec3::MIN],
            seen: Vec::new(),
        }
    }

    /// Whether nothing is scorched, and every team knows that.
    pub fn is_blank(&self) -> bool {
        self.count == 0 && self.seen.iter().all(|(_, seen)| seen.stale.iter().all(|&word| word == 0))
    }

    /// Follows the patch. The cells that are in flames usually account for the whole change, and then no others are looked at.
    pub fn update(&mut self, patch: &Patch, now: f32) {
        if std::mem::replace(&mut self.checksum, patch.scorched_checksum()) == self.checksum {
            return;
        }
        let (columns, Self { texels, span, count, seen, .. }) = (patch.cells().x as usize, self);
        let mut update_cell = |cell: usize, lit: f32| {
            let (old, new) = (texels[cell], patch.scorched()[cell].map_or(UNBURNT, |height| [height, lit]));
            if (old == UNBURNT) != (new == UNBURNT) {
                texels[cell] = new;
                *count = if new == UNBURNT { *count - 1 } else { *count + 1 };
                let place = Vec3::new((cell % columns) as f32, new[0], (cell / columns) as f32);
                *span = [span[0].min(place), span[1].max(place)];
                seen.iter_mut().for_each(|(_, seen)| seen.stale[cell / 64] |= 1 << (cell % 64));
            }
            *count
        };
        let counts =
            patch.plumes().filter_map(|it| Some(update_cell(it.cell? as usize, now - it.seconds as f32)));
        if counts.last() != Some(patch.scorched_cells()) {
            (0..patch.scorched().len()).for_each(|cell| _ = update_cell(cell, LONG_AGO));
        }
    }

    /// Brings what a camera shows up to date, in the cells that `is_seen` picks by their column, height and row.
    pub fn show(&mut self, gpu: &Gpu, camera: Option<Entity>, is_seen: impl Fn(Vec3) -> bool) {
        if self.seen.iter().all(|entry| entry.0 != camera) {
            self.seen.push((camera, SeenCells::new(gpu, self.size, &self.texels)));
        }
        for (_, seen) in self.seen.iter_mut().filter(|entry| entry.0 == camera) {
            seen.catch_up(gpu, &self.texels, camera.map_or(u32::MAX, |_| CELLS_IN_A_FRAME), &is_seen);
        }
    }
}
