//! What the waters do to a line of sight: they dim the part of it that is under, and their waves stand in the way of the rest.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{Entry, Waters};
use crate::geometry::Bounds;
use crate::water::compartments::Space;

/// The place where a line leaves the water is found by this many halvings.
const HALVINGS: u32 = 12;
/// A line is followed over waves in steps of at least this many metres, and in at most this many.
const LEAST_STEP: f32 = 0.4;
const MAX_STEPS: f32 = 96.0;
/// A crest that rises over a line by less than this many metres does not block it.
const GRAZE: f32 = 0.05;

/// A segment's way through the waters.
pub(crate) struct Passage {
    /// The ends of its part that is in the air, if it has one.
    pub dry: Option<[Vec3; 2]>,
    /// The optical depth of the rest.
    pub depth: f32,
}

impl Entry {
    fn holds(&self, point: Vec3) -> bool {
        point.y < self.crest_near(Bounds::of(&[point]))
            && self.surface.instance.contains(point)
            && point.y < self.surface.height_at(point.xz())
    }

    fn passage(&self, from: Vec3, to: Vec3) -> Option<Passage> {
        let (wet, dry) = match [from, to].map(|end| self.holds(end)) {
            [false, false] => return None,
            [true, true] => {
                return Some(Passage { dry: None, depth: from.distance(to) * self.settings.extinction() });
            }
            [true, false] => (from, to),
            [false, true] => (to, from),
        };
        let [_, exit] = (0..HALVINGS).fold([wet, dry], |[wet, dry], _| {
            let middle = wet.midpoint(dry);
            if self.holds(middle) { [middle, dry] } else { [wet, middle] }
        });
        Some(Passage { dry: Some([exit, dry]), depth: wet.distance(exit) * self.settings.extinction() })
    }

    /// Marches up the segment from its lower end, in steps that the surface's steepest slope allows.
    fn has_wave_between(&self, from: Vec3, to: Vec3) -> bool {
        let (low, high) =
            if (from.y, from.x, from.z) <= (to.y, to.x, to.z) { (from, to) } else { (to, from) };
        let (way, length) = (high - low).normalize_and_length();
        let end = length.min((self.crest() - low.y) / way.y.max(1.0e-9));
        let (least, closing) =
            (LEAST_STEP.max(end / MAX_STEPS), self.surface.slope_bound(Bounds::of(&[from, to])) + 1.0e-6);
        let mut along = LEAST_STEP;
        while along < end {
            let point = low + way * along;
            let gap = point.y - self.surface.height_at(point.xz());
            if gap < -GRAZE && self.surface.instance.contains(point) {
                return true;
            }
            along += (gap / closing).max(least);
        }
        false
    }
}

/// The way of a segment that lies within one compartment.
fn inner_passage(space: &Space, [from, to]: [Vec3; 2]) -> Passage {
    let (low, high) = if from.y <= to.y { (from, to) } else { (to, from) };
    let Some(water) = space.water().filter(|water| water.surface.level() > low.y) else {
        return Passage { dry: Some([from, to]), depth: 0.0 };
    };
    let share = ((water.surface.level() - low.y) / (high.y - low.y).max(1.0e-9)).min(1.0);
    let depth = share * low.distance(high) * water.settings.extinction();
    Passage { dry: (share < 1.0).then(|| [low + (high - low) * share, high]), depth }
}

impl Waters {
    /// Where compartments cut the segment, its part in the air reaches from the first such stretch to the last.
    #[inline]
    pub(crate) fn passage(&self, from: Vec3, to: Vec3) -> Passage {
        let Some(all) = &self.compartments else { return self.outer_passage(from, to) };
        let mut cuts = SmallVec::<[f32; 64]>::new();
        all.visit_crossings(from, to, |share| cuts.push(share));
        if cuts.is_empty() {
            return self.outer_passage(from, to);
        }
        cuts.extend([0.0, 1.0]);
        cuts.sort_unstable_by(f32::total_cmp);
        let (mut depth, mut dry) = (0.0, None::<[Vec3; 2]>);
        for stretch in cuts.windows(2).filter(|it| it[0] < it[1]) {
            let [a, b] = [stretch[0], stretch[1]].map(|share| from + (to - from) * share);
            let own = self
                .space_at(a.midpoint(b))
                .map_or_else(|| self.outer_passage(a, b), |space| inner_passage(space, [a, b]));
            depth += own.depth;
            if let Some([first, last]) =
                own.dry.map(|[p, q]| if (q - p).dot(to - from) < 0.0 { [q, p] } else { [p, q] })
            {
                dry = Some([dry.map_or(first, |it| it[0]), last]);
            }
        }
        Passage { dry, depth }
    }

    /// Of waters that overlap, the one that dims most counts.
    #[inline]
    fn outer_passage(&self, from: Vec3, to: Vec3) -> Passage {
        let mut most = Passage { dry: Some([from, to]), depth: 0.0 };
        self.visit_rows_near(Bounds::of(&[from, to]), |row| {
            if let Some(own) = self.entries.row(row).passage(from, to).filter(|own| own.depth >= most.depth) {
                most = own;
            }
        });
        most
    }

    /// Whether a wave stands between two points in the air.
    pub(crate) fn has_wave_between(&self, from: Vec3, to: Vec3) -> bool {
        self.any_near(Bounds::of(&[from, to]), |_, entry| {
            entry.surface.reach() > 0.0
                && from.y.min(to.y) < entry.crest()
                && entry.has_wave_between(from, to)
        }) && [from, to].into_iter().all(|end| self.space_at(end).is_none())
    }

    /// The [extinction](crate::Water::extinction) of the water that a point is under, if it is.
    pub(crate) fn extinction_at(&self, point: Vec3) -> Option<f32> {
        Some(self.get(self.surface_above(point)?.0).ok()?.extinction())
    }
}
