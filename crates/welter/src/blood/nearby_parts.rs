//! The boxes around the parts of solids that are near one spray. Most of its droplets are nowhere near any, and cast no ray.

use glam::Vec3;

use crate::geometry::{Bounds, PartBounds, Solids, Stops};

/// Where a spray is near more parts than this, each of its droplets casts its ray.
const MAX_PARTS: usize = 48;

pub(super) struct NearbyParts {
    /// The box in which the parts were looked for.
    area: Bounds,
    /// The box around all of them.
    around: Bounds,
    parts: [PartBounds; MAX_PARTS],
    count: usize,
}

impl NearbyParts {
    pub const UNKNOWN: Self =
        Self { area: Bounds::EMPTY, around: Bounds::EMPTY, parts: [PartBounds::EMPTY; MAX_PARTS], count: 0 };

    pub fn find(&mut self, solids: &Solids, area: Bounds) {
        (self.around, self.count) = (Bounds::EMPTY, 0);
        let are_too_many = solids.any_part_bounds(area, Stops::BLOOD, |part| {
            let Some(slot) = self.parts.get_mut(self.count) else { return true };
            (*slot, self.around, self.count) = (part, self.around.union(part.bounds), self.count + 1);
            false
        });
        self.area = if are_too_many { Bounds::EMPTY } else { area };
    }

    /// Whether a segment is known to touch no part.
    #[inline]
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let bounds = Bounds { low: from.min(to), high: from.max(to) };
        let may_touch = |part: &PartBounds| part.bounds.overlaps(bounds) && part.may_cross(from, to);
        self.area.contains(bounds)
            && !(self.around.overlaps(bounds) && self.parts[..self.count].iter().any(may_touch))
    }
}
