//! What a team knows of each cell of its grid.

use serde::{Deserialize, Serialize};

use super::column::{NO_HEIGHT, UPPER_FLOORS};
use crate::base::{Result, TrackedVec, clone_in_place, require};
use crate::math::Checksum;

/// A point belongs to a floor from this many metres under it.
pub(super) const FLOOR_TOLERANCE: f32 = 0.5;

/// What a team knows of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exploration {
    /// The place has never been in view.
    Unexplored,
    /// The place has been in view, and is not now.
    Explored,
    /// The place is in view.
    Visible,
}

impl Exploration {
    fn of(viewers: u32, explored: u64, index: usize) -> Self {
        match (viewers, explored >> (index % 64) & 1) {
            (0, 0) => Self::Unexplored,
            (0, _) => Self::Explored,
            _ => Self::Visible,
        }
    }
}

/// The upper floors of a run of 64 cells.
#[derive(Clone, Debug)]
struct UpperRun {
    number: usize,
    /// Each cell's floors, as they were when a viewer last had it in range.
    heights: [[f32; UPPER_FLOORS]; 64],
    viewer_counts: [[u32; UPPER_FLOORS]; 64],
    explored: [u64; UPPER_FLOORS],
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedRun {
    number: usize,
    heights: Vec<[f32; UPPER_FLOORS]>,
    explored: [u64; UPPER_FLOORS],
}

#[derive(Debug)]
pub(super) struct Cells {
    /// How many viewers see each cell's lowest floor.
    viewer_counts: TrackedVec<u32>,
    /// One bit for each cell, which is set once that floor has been seen.
    pub explored: TrackedVec<u64>,
    /// For each run of 64 cells, its place in `upper`, counted from 1. It is 0 for most, which have one floor.
    slots: TrackedVec<u32>,
    upper: TrackedVec<UpperRun>,
}

clone_in_place!(Cells { viewer_counts, explored, slots, upper });

impl Cells {
    pub fn new(count: usize) -> Self {
        let runs = count.div_ceil(64);
        let (viewer_counts, explored, slots) =
            (vec![0; count].into(), vec![0; runs].into(), vec![0; runs].into());
        Self { viewer_counts, explored, slots, upper: TrackedVec::default() }
    }

    pub fn len(&self) -> usize {
        self.viewer_counts.len()
    }

    #[inline]
    fn slot(&self, index: usize) -> Option<usize> {
        (self.slots[index / 64] as usize).checked_sub(1)
    }

    /// Gives what is known of each of a cell's floors, with its height, from the lowest up.
    #[inline]
    fn floors(&self, index: usize) -> impl Iterator<Item = (f32, Exploration)> {
        let upper = self.slot(index).into_iter().flat_map(move |slot| {
            let UpperRun { heights, viewer_counts, explored, .. } = &self.upper[slot];
            (0..UPPER_FLOORS).map(move |n| {
                (heights[index % 64][n], Exploration::of(viewer_counts[index % 64][n], explored[n], index))
            })
        });
        std::iter::once((
            f32::MIN,
            Exploration::of(self.viewer_counts[index], self.explored[index / 64], index),
        ))
        .chain(upper)
    }

    /// The most that is known of any floor of a cell.
    #[inline]
    pub fn best(&self, index: usize) -> Exploration {
        self.floors(index).fold(Exploration::Unexplored, |best, (_, floor)| best.max(floor))
    }

    /// What is known of the floor under a height.
    pub fn at(&self, index: usize, height: f32) -> Exploration {
        let under = self.floors(index).filter(|&(floor, _)| floor <= height + FLOOR_TOLERANCE);
        under.last().map_or(Exploration::Unexplored, |(_, floor)| floor)
    }

    /// As [`TeamGrid::write_floors`](super::TeamGrid::write_floors), for a grid that has this bottom and height.
    pub fn write_floors(&self, [bottom, height]: [f32; 2], texels: &mut Vec<u32>) {
        let bits = |viewers: u32, explored: u64, bit: usize| {
            (explored >> bit & 1) as u32 | u32::from(viewers > 0) << 1
        };
        texels.clear();
        for (counts, &explored) in self.viewer_counts.chunks(64).zip(self.explored.iter()) {
            texels.extend(counts.iter().enumerate().map(|(bit, &count)| !0xff | bits(count, explored, bit)));
        }
        for run in self.upper.iter() {
            for (bit, texel) in texels[64 * run.number..].iter_mut().take(64).enumerate() {
                for n in (0..UPPER_FLOORS).filter(|&n| run.heights[bit][n] != NO_HEIGHT) {
                    let level = ((run.heights[bit][n] - bottom) / height * 254.0).clamp(0.0, 254.0) as u32;
                    *texel ^= (0xff ^ level) << (8 + 8 * n);
                    *texel |= bits(run.viewer_counts[bit][n], run.explored[n], bit) << (2 + 2 * n);
                }
            }
        }
    }

    /// Records the heights of a cell's upper floors.
    #[inline]
    pub fn set_floors(&mut self, index: usize, heights: [f32; UPPER_FLOORS]) {
        if self.upper.is_empty() && heights[0] == NO_HEIGHT {
            return;
        }
        let old =
            self.slot(index).map_or([NO_HEIGHT; UPPER_FLOORS], |slot| self.upper[slot].heights[index % 64]);
        if old != heights {
            self.run_mut(index / 64).heights[index % 64] = heights;
        }
    }

    fn run_mut(&mut self, number: usize) -> &mut UpperRun {
        if self.slots[number] == 0 {
            let (heights, viewer_counts) = ([[NO_HEIGHT; UPPER_FLOORS]; 64], [[0; UPPER_FLOORS]; 64]);
            self.upper.push(UpperRun { number, heights, viewer_counts, explored: [0; UPPER_FLOORS] });
            self.slots[number] = self.upper.len() as u32;
        }
        &mut self.upper[self.slots[number] as usize - 1]
    }

    /// Counts one more viewer of a floor of a cell.
    #[inline]
    pub fn add_viewer(&mut self, index: usize, floor: usize) {
        let (count, explored) = match floor.checked_sub(1) {
            None => (&mut self.viewer_counts[index], &mut self.explored[index / 64]),
            Some(upper) => {
                let run = self.run_mut(index / 64);
                (&mut run.viewer_counts[index % 64][upper], &mut run.explored[upper])
            }
        };
        *count += 1;
        *explored |= 1 << (index % 64);
    }

    #[inline]
    pub fn remove_viewer(&mut self, index: usize, floor: usize) {
        match floor.checked_sub(1) {
            None => self.viewer_counts[index] -= 1,
            Some(upper) => self.run_mut(index / 64).viewer_counts[index % 64][upper] -= 1,
        }
    }

    pub fn shift_heights(&mut self, by: f32) {
        let heights = self.upper.edit_all().iter_mut().flat_map(|run| run.heights.as_flattened_mut());
        heights.filter(|height| **height != NO_HEIGHT).for_each(|height| *height -= by);
    }

    pub fn saved_runs(&self) -> Vec<SavedRun> {
        self.upper
            .iter()
            .map(|run| SavedRun { number: run.number, heights: run.heights.to_vec(), explored: run.explored })
            .collect()
    }

    pub fn load_run(&mut self, SavedRun { number, heights, explored }: SavedRun) -> Result<()> {
        let is_sound = heights.len() == 64 && heights.as_flattened().iter().all(|height| height.is_finite());
        require("upper", is_sound && self.slots.get(number) == Some(&0))?;
        let run = self.run_mut(number);
        run.heights.copy_from_slice(&heights);
        run.explored = explored;
        Ok(())
    }

    /// A digest of what has been explored.
    pub fn digest(&self) -> u64 {
        let upper = self.upper.digest(|_, run| {
            Checksum::of((run.number, (run.heights.as_flattened(), run.explored))).to_bits()
        });
        self.explored.digest(|index, word| Checksum::of((index, word)).to_bits()).wrapping_add(upper)
    }
}
