//! Finds the targets near a viewer without trying them all.
//!
//! Actors move in every tick, so the index is a sorted list that is rebuilt in each step. It ignores height.

use glam::Vec3;

use super::Teams;
use super::silhouette::Figure;
use crate::base::{Id, clear_and_reserve};

/// Targets are sorted into strips of this width along Z, in metres, and by X inside each.
const STRIP_WIDTH: f32 = 24.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub id: Id,
    /// The target's index among the active actors.
    pub row: usize,
    pub figure: Figure,
    /// How far its blocks reach from its focus, in metres. It is 0 if it has none.
    pub reach: f32,
    pub allies: Teams,
    /// The factor on the range from which the target is seen.
    pub range_factor: f32,
}

/// Packs a strip and an X into one number that sorts by both. Flipping the bits makes negative numbers sort
/// first.
fn key(strip: i32, x: f32) -> u64 {
    let bits = (x + 0.0).to_bits();
    u64::from(strip.cast_unsigned() ^ 1 << 31) << 32 | u64::from(if x < 0.0 { !bits } else { bits | 1 << 31 })
}

fn strip_of(z: f32) -> i32 {
    libm::floorf(z / STRIP_WIDTH) as i32
}

#[derive(Debug, Default)]
pub(super) struct TargetIndex {
    targets: Vec<Target>,
    /// Each target's key and its index in `targets`, sorted.
    order: Vec<(u64, usize)>,
    /// Each strip that has a target, and where it starts in `order`.
    strips: Vec<(i32, usize)>,
    /// The greatest reach and the greatest range factor of any target.
    most: [f32; 2],
}

impl TargetIndex {
    pub fn refill(&mut self, targets: impl Iterator<Item = Target>) {
        let room = targets.size_hint().1.unwrap_or(0);
        clear_and_reserve(&mut self.targets, room);
        clear_and_reserve(&mut self.order, room);
        clear_and_reserve(&mut self.strips, room);
        self.targets.extend(targets);
        self.most = self
            .targets
            .iter()
            .fold([0.0, 1.0], |[reach, factor], it| [it.reach.max(reach), it.range_factor.max(factor)]);
        self.order.extend(
            self.targets.iter().map(|it| key(strip_of(it.figure.focus.z), it.figure.focus.x)).zip(0..),
        );
        self.order.sort_unstable_by_key(|entry| entry.0);
        for (place, &(_, target)) in self.order.iter().enumerate() {
            let strip = strip_of(self.targets[target].figure.focus.z);
            if self.strips.last().is_none_or(|last| last.0 != strip) {
                self.strips.push((strip, place));
            }
        }
    }

    /// The targets' rows, strip by strip.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.order.iter().map(|entry| self.targets[entry.1].row)
    }

    /// The farthest from a viewer with this range that the focus of a target which it sees can be.
    #[inline]
    pub fn search_radius(&self, range: f32) -> f32 {
        range * self.most[1] + self.most[0]
    }

    /// Offers every target that a viewer with this range could see from `eye`, and some others, in no stated order.
    #[inline]
    pub fn around(&self, eye: Vec3, range: f32, mut visit: impl FnMut(&Target)) {
        let range = self.search_radius(range);
        let range = range + 1.0e-3 + 1.0e-6 * (range + eye.abs().max_element());
        let (first, last) = (strip_of(eye.z - range), strip_of(eye.z + range));
        let strips = &self.strips[self.strips.partition_point(|strip| strip.0 < first)..];
        for (n, &(strip, start)) in strips.iter().enumerate().take_while(|(_, strip)| strip.0 <= last) {
            let row = &self.order[start..strips.get(n + 1).map_or(self.order.len(), |next| next.1)];
            let (low, high) = (key(strip, eye.x - range), key(strip, eye.x + range));
            let inside =
                row[row.partition_point(|entry| entry.0 < low)..].iter().take_while(|entry| entry.0 <= high);
            inside.for_each(|entry| visit(&self.targets[entry.1]));
        }
    }
}
