//! The boxes around the parts of solids that are near one spray. Most of its droplets are nowhere near any, and cast no ray.

use crate::geometry::{Bounds, Solids, Stops};

/// Where a spray is near more parts than this, each of its droplets casts its ray.
const MAX_PARTS: usize = 48;

pub(super) struct NearbyParts {
    /// The box in which the parts were looked for.
    area: Bounds,
    /// The box around all of them.
    around: Bounds,
    boxes: [Bounds; MAX_PARTS],
    count: usize,
}

impl NearbyParts {
    pub const UNKNOWN: Self =
        Self { area: Bounds::EMPTY, around: Bounds::EMPTY, boxes: [Bounds::EMPTY; MAX_PARTS], count: 0 };

    pub fn find(&mut self, solids: &Solids, area: Bounds) {
        (self.around, self.count) = (Bounds::EMPTY, 0);
        let are_too_many = solids.any_part_bounds(area, Stops::BLOOD, |part| {
            let Some(slot) = self.boxes.get_mut(self.count) else { return true };
            (*slot, self.around, self.count) = (part, self.around.union(part), self.count + 1);
            false
        });
        self.area = if are_too_many { Bounds::EMPTY } else { area };
    }

    /// Whether a box is known to touch no part.
    #[inline]
    pub fn is_clear(&self, bounds: Bounds) -> bool {
        self.area.contains(bounds)
            && !(self.around.overlaps(bounds)
                && self.boxes[..self.count].iter().any(|part| part.overlaps(bounds)))
    }
}
