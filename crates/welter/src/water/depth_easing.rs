//! Eases a depth map's cliffs into slopes, so that the waves' height has no step at one.
//!
//! It limits how fast the bed can fall or rise from the shore, with one sweep each way of a chamfer distance transform
//! (Borgefors, 1986). Both sweeps are kept, so after an edit each is run again only as far as its values change.

use std::ops::Range;

use glam::{UVec2, Vec2};

/// The waves treat the bed as sloping away from the shore no more steeply than this.
const MAX_SLOPE: f32 = 0.6;

/// The columns that have changed in each row.
pub(super) type ChangedColumns = [Range<usize>];

/// The least range that holds both. An empty one holds nothing.
pub(super) fn joined(a: &Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

#[derive(Clone, Debug)]
pub(super) struct CliffEaser {
    nodes: UVec2,
    cell: Vec2,
    /// The depths after the first sweep.
    forward: Vec<f32>,
    /// The depths after the second sweep, in its own order, which starts at the last node.
    backward: Vec<f32>,
}

impl CliffEaser {
    pub fn new(depths: &[f32], nodes: UVec2, size: Vec2) -> Self {
        // No depth has the bits of NaN, so every node counts as changed.
        let (cell, unset) = (size / (nodes - 1).as_vec2(), vec![f32::NAN; depths.len()]);
        let mut easer = Self { nodes, cell, forward: unset.clone(), backward: unset };
        easer.update(depths, &mut vec![0..nodes.x as usize; nodes.y as usize]);
        easer
    }

    pub fn nodes(&self) -> UVec2 {
        self.nodes
    }

    /// The eased depths, row by row.
    pub fn eased(&self) -> Vec<f32> {
        self.backward.iter().rev().copied().collect()
    }

    pub fn eased_at(&self, index: usize) -> f32 {
        self.backward[self.backward.len() - 1 - index]
    }

    /// Follows a change of some depths, and leaves in `changed` where the eased ones have.
    pub fn update(&mut self, depths: &[f32], changed: &mut ChangedColumns) {
        let (columns, last) = (self.nodes.x as usize, depths.len() - 1);
        sweep(|index| depths[index], &mut self.forward, (columns, self.cell), changed);
        let turn_round = |changed: &mut ChangedColumns| {
            changed.reverse();
            changed.iter_mut().for_each(|row| *row = columns - row.end..columns - row.start);
        };
        turn_round(changed);
        sweep(|index| self.forward[last - index], &mut self.backward, (columns, self.cell), changed);
        turn_round(changed);
    }
}

/// Brings `output` up to date where the input has `changed`, and leaves in `changed` where the output has.
fn sweep(
    input: impl Fn(usize) -> f32,
    output: &mut [f32],
    (columns, cell): (usize, Vec2),
    changed: &mut ChangedColumns,
) {
    let (diagonal, mut from_above) = (cell.length(), 0..0);
    for (row, changed) in changed.iter_mut().enumerate() {
        let due = joined(&std::mem::take(changed), from_above);
        for column in due.start..columns {
            // Past the columns that are due, a change can only spread from the node on the left.
            if column >= due.end && (due.is_empty() || changed.end < column) {
                break;
            }
            // Each node is limited by the four neighbours that the sweep has passed.
            let (index, has_left, has_above) = (row * columns + column, column > 0, row > 0);
            let mut depth = input(index);
            for (exists, back, distance) in [
                (has_left, 1, cell.x),
                (has_above && has_left, columns + 1, diagonal),
                (has_above, columns, cell.y),
                (has_above && column < columns - 1, columns - 1, diagonal),
            ] {
                if exists {
                    let (other, room) = (output[index - back], MAX_SLOPE * distance);
                    depth = depth.clamp(other.min(0.0) - room, other.max(0.0) + room);
                }
            }
            if std::mem::replace(&mut output[index], depth).to_bits() != depth.to_bits() {
                *changed = joined(changed, column..column + 1);
            }
        }
        let has_changed = changed.start < changed.end;
        from_above = if has_changed { changed.start.saturating_sub(1)..changed.end + 1 } else { 0..0 };
    }
}
