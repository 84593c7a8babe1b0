//! Remembers which bodies were found at rest, so that a step need not look at them while other water moves.
//!
//! It is a cache: it says what [`Floater::rests`] would.

use super::floater::Floater;
use crate::base::{Id, clone_in_place};
use crate::geometry::Bounds;
use crate::water::Waters;

#[derive(Debug, Default)]
pub(super) struct Resting {
    /// Whether the body in each row is known to be at rest.
    rests: Vec<bool>,
    /// The box around each body that is.
    boxes: Vec<Bounds>,
    /// Each water that moves, with the world Y that its waves did not pass in the last step.
    crests: Vec<(Id, f32)>,
}

clone_in_place!(Resting { rests, boxes, crests });

impl Resting {
    /// Follows the table, which had `old_count` rows and has gained this one.
    pub fn insert(&mut self, row: usize, old_count: usize) {
        if self.rests.len() == old_count {
            self.rests.insert(row, false);
            self.boxes.insert(row, Bounds::EMPTY);
        } else {
            self.forget_all();
        }
    }

    /// Follows the table, which had `old_count` rows and has lost this one.
    pub fn remove(&mut self, row: usize, old_count: usize) {
        if self.rests.len() == old_count {
            self.rests.remove(row);
            self.boxes.remove(row);
        } else {
            self.forget_all();
        }
    }

    /// Call this when many rows have gone, or all bodies have moved.
    pub fn forget_all(&mut self) {
        self.rests.clear();
        self.boxes.clear();
    }

    pub fn forget(&mut self, row: usize) {
        self.rests.get_mut(row).into_iter().for_each(|rests| *rests = false);
    }

    /// Forgets the bodies that the waters may have disturbed since the last step, and says whether any water moves.
    pub fn follow(&mut self, waters: &Waters, row_count: usize) -> bool {
        if self.rests.len() != row_count {
            self.forget_all();
            self.rests.resize(row_count, false);
            self.boxes.resize(row_count, Bounds::EMPTY);
        }
        waters.changes().iter().for_each(|&change| self.forget_under(change, f32::MAX));
        let mut count = 0;
        for (id, entry) in waters.entries.iter().filter(|(_, entry)| entry.surface.moves()) {
            if self.crests.get(count).is_none_or(|&(old, crest)| old != id || crest < entry.crest()) {
                self.forget_under(entry.footprint, entry.crest());
            }
            match self.crests.get_mut(count) {
                Some(old) => *old = (id, entry.crest()),
                None => self.crests.push((id, entry.crest())),
            }
            count += 1;
        }
        self.crests.truncate(count);
        count > 0
    }

    fn forget_under(&mut self, footprint: Bounds, top: f32) {
        let area = Bounds { low: footprint.low.with_y(f32::MIN), high: footprint.high.with_y(top) };
        self.rests.iter_mut().zip(&self.boxes).for_each(|(rests, own)| *rests &= !own.overlaps(area));
    }

    /// Whether the body in a row rests.
    #[inline]
    pub fn rests(&mut self, row: usize, floater: &Floater, waters: &Waters) -> bool {
        if !self.rests[row] && floater.rests(waters) {
            (self.rests[row], self.boxes[row]) = (true, floater.reach().unwrap_or(Bounds::EMPTY));
        }
        self.rests[row]
    }
}
