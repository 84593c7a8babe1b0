//! Remembers which bodies were found at rest, so that a step need not look at them while other water moves.
//!
//! It is a cache: a body at rest is one that a visit would not change.

use crate::base::clone_in_place;
use crate::math::Checksum;
use crate::water::Waters;

/// What the waters were like when bodies were found at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
struct WaterMotion {
    /// The world Y that no wave passes.
    highest: f32,
    /// A digest of which waters move.
    moving: Checksum,
}

#[derive(Debug, Default)]
pub(super) struct Resting {
    /// Whether the body in each row is known to be at rest.
    rows: Vec<bool>,
    waters: Option<WaterMotion>,
}

clone_in_place!(Resting { rows, waters });

impl Resting {
    /// Call this when rows have come or gone, or all bodies have moved.
    pub fn forget_all(&mut self) {
        self.waters = None;
    }

    pub fn forget(&mut self, row: usize) {
        self.rows.get_mut(row).into_iter().for_each(|rests| *rests = false);
    }

    /// Forgets all that the waters may have disturbed, and gives the world Y that no wave passes.
    pub fn follow(&mut self, waters: &Waters, row_count: usize) -> f32 {
        let mut now = WaterMotion { highest: f32::MIN, moving: Checksum::default() };
        for (id, entry) in waters.entries.iter() {
            let crest = entry.surface.instance.levels()[1] + entry.surface.reach();
            now.highest = now.highest.max(crest);
            entry.surface.moves().then_some(id).into_iter().for_each(|id| now.moving.add(id));
        }
        if self.waters.replace(now) != Some(now) || self.rows.len() != row_count {
            self.rows.clear();
            self.rows.resize(row_count, false);
        }
        now.highest
    }

    /// Whether a row's body rests. `look` is asked only if that is not known.
    #[inline]
    pub fn rests(&mut self, row: usize, look: impl FnOnce() -> bool) -> bool {
        self.rows[row] = self.rows[row] || look();
        self.rows[row]
    }
}
