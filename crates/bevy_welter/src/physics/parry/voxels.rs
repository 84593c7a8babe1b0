//! Gives Parry's voxels in Welter's terms. Parry keeps them in chunks.

use std::collections::BTreeMap;

use bevy::prelude::*;
use welter::{Result, Shape, Voxels};

use super::parry_shape::{self as parry, VoxelsChunkRef};

/// A chunk has this many cells, at a byte each.
const CHUNK_CELLS: usize = 512;

pub(super) fn convert(grid: &parry::Voxels) -> Result<Voxels> {
    let cells = chunks(grid).flat_map(|chunk| cells(chunk, true));
    let mut converted = Voxels::new(grid.voxel_size().max(Vec3::splat(*Shape::SIZES.start())), [])?;
    converted.set(cells).map(|()| converted)
}

/// Gives `converted`, which was made from `old`, with the changes from that to `new`. It is `None` if the cells' size has changed.
pub(super) fn edited(converted: &Voxels, old: &parry::Voxels, new: &parry::Voxels) -> Option<Voxels> {
    if old.voxel_size() != new.voxel_size() {
        return None;
    }
    // What is left in `stale` are the old chunks that have changed or gone. They are emptied, and the new ones filled.
    let mut stale: BTreeMap<_, _> = chunks(old).map(|chunk| (chunk.key.to_array(), chunk)).collect();
    let mut fresh = Vec::new();
    for chunk in chunks(new) {
        let key = chunk.key.to_array();
        if stale.get(&key).is_some_and(|old| old.states == chunk.states) {
            stale.remove(&key);
        } else {
            fresh.push(chunk);
        }
    }
    let emptied = stale.into_values().flat_map(|chunk| cells(chunk, false));
    let mut converted = converted.clone();
    converted.set(emptied.chain(fresh.into_iter().flat_map(|chunk| cells(chunk, true)))).ok()?;
    Some(converted)
}

/// Parry's own list of voxels misses some once the grid has been scaled, so its chunks are asked for one by one. It does not
/// say how many there are, but they cannot be more than fit in its memory.
fn chunks(grid: &parry::Voxels) -> impl Iterator<Item = VoxelsChunkRef<'_>> {
    let is_used = |chunk: &usize| grid.voxel_at_flat_id((chunk * CHUNK_CELLS) as u32).is_some();
    (0..grid.heap_memory_size() / CHUNK_CELLS).filter(is_used).map(|chunk| grid.chunk_ref(chunk as u32))
}

/// Gives a chunk's filled cells, each with `value`.
fn cells(chunk: VoxelsChunkRef<'_>, value: bool) -> impl Iterator<Item = (IVec3, bool)> {
    let [low, high] = chunk.domain();
    let filled = chunk.voxels_in_range(low, high).filter(|voxel| !voxel.state.is_empty());
    filled.map(move |voxel| (voxel.grid_coords, value))
}
