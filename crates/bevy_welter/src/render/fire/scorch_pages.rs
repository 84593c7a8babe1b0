//! Cuts a patch's scorch into pages, so that it takes GPU memory only where it has burnt, and less the farther that is from a camera.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::{Checksum, Patch, ScorchTile};

/// A patch of up to this many cells is one page. A larger one is a quadtree of pages with the second number of texels along a side.
const WHOLE_CELLS: u32 = 512 * 512;
const SIDE: u32 = 128;
/// A page has this many texels of its neighbours' all round, which the ragged edge of its scorch reads.
const BORDER: u32 = 2;
/// A page is cut in four while a camera is within this many of its widths.
const SPLIT_WIDTHS: f32 = 1.0;
/// The pages are chosen again once a camera has moved this many cells.
const LEAST_MOVE: f32 = 24.0;

/// A square of a patch's grid, of which one texture holds every `step`th cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Page {
    /// The cell of its first texel, which lies in its border.
    pub first: IVec2,
    pub step: u32,
    pub size: UVec2,
    pub border: u32,
}

impl Page {
    /// The texels that hold cells of the tile which starts at a cell, each with that cell.
    pub fn texels_of(&self, tile: UVec2) -> impl Iterator<Item = (UVec2, UVec2)> + use<> {
        let (step, first) = (self.step as i32, self.first + self.step as i32 / 2);
        let [low, high] = [tile, tile + ScorchTile::SIDE].map(|cell| {
            (cell.as_ivec2() - first + step - 1)
                .div_euclid(IVec2::splat(step))
                .clamp(IVec2::ZERO, self.size.as_ivec2())
        });
        let texels = (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| IVec2::new(x, y)));
        texels.map(move |texel| (texel.as_uvec2(), (first + texel * step).as_uvec2()))
    }

    /// The page that holds a cell. An eye is a place in the grid and a height over it, all in cells.
    fn around(cell: IVec2, cells: UVec2, eyes: &[Vec3]) -> Self {
        if cells.element_product() <= WHOLE_CELLS {
            return Self { first: IVec2::ZERO, step: 1, size: cells, border: 0 };
        }
        let mut step = cells.max_element().div_ceil(SIDE).next_power_of_two();
        loop {
            let width = (SIDE * step) as i32;
            let low = cell.clamp(IVec2::ZERO, cells.as_ivec2() - 1) / width * width;
            let gap = |eye: &Vec3| {
                (eye.xz().clamp(low.as_vec2(), (low + width).as_vec2()) - eye.xz()).extend(eye.y)
            };
            if step == 1 || eyes.iter().all(|eye| gap(eye).length() > SPLIT_WIDTHS * width as f32) {
                let size = UVec2::splat(SIDE + 2 * BORDER);
                return Self { first: low - (BORDER * step) as i32, step, size, border: BORDER };
            }
            step /= 2;
        }
    }
}

/// Follows which of a patch's tiles change, and which pages hold them.
#[derive(Default)]
pub struct Paging {
    pub pages: Vec<Page>,
    /// The first cells of the tiles that have changed in this frame.
    pub changed: Vec<UVec2>,
    /// Each tile's digest, and whether it was met in this frame.
    digests: HashMap<UVec2, (u64, bool)>,
    checksum: Checksum,
    /// The height of some burnt ground over the patch's position.
    pub height: f32,
    eyes: Vec<Vec3>,
}

impl Paging {
    pub fn update(&mut self, patch: &Patch, eyes: impl Iterator<Item = Vec3> + Clone) {
        self.changed.clear();
        let mut is_stale = false;
        if std::mem::replace(&mut self.checksum, patch.scorched_checksum()) != self.checksum {
            for tile in patch.scorch_tiles() {
                let old = self.digests.insert(tile.first(), (tile.digest(), true));
                self.changed.extend(old.is_none_or(|old| old.0 != tile.digest()).then_some(tile.first()));
                if old.is_none() {
                    (is_stale, self.height) = (true, tile.iter().next().map_or(0.0, |(_, it)| it.height));
                }
            }
            self.changed
                .extend(self.digests.extract_if(|_, (_, is_met)| !std::mem::take(is_met)).map(|it| it.0));
        }
        let (ground, cell_size) = (patch.position().y + self.height, patch.fuel().cell_size);
        let eyes = eyes.map(|eye| patch.grid_place(eye).extend((eye.y - ground).abs() / cell_size).xzy());
        let has_moved = eyes.clone().count() != self.eyes.len()
            || eyes.clone().zip(&self.eyes).any(|(now, then)| now.distance(*then) > LEAST_MOVE);
        if is_stale || has_moved {
            self.eyes.clear();
            self.eyes.extend(eyes);
            self.choose_pages(patch.cells());
        }
    }

    fn choose_pages(&mut self, cells: UVec2) {
        // A patch that is one page keeps that when its scorch is gone, since a team may yet remember it.
        self.pages.retain(|page| page.border == 0);
        let margins = [-(BORDER as i32), (ScorchTile::SIDE + BORDER) as i32];
        for tile in self.digests.keys() {
            for corner in
                margins.into_iter().flat_map(|x| margins.map(|y| tile.as_ivec2() + IVec2::new(x, y)))
            {
                let page = Page::around(corner, cells, &self.eyes);
                if !self.pages.iter().rev().any(|&other| other == page) {
                    self.pages.push(page);
                }
            }
        }
    }
}
