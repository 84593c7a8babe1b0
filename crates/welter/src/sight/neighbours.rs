//! Finds the targets near a viewer without trying them all.

use glam::Vec3;

use super::Teams;
use crate::base::Id;

/// Targets are sorted into strips of this width along Z, in metres, and by X inside each.
const STRIP: f32 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub id: Id,
    /// Its place among the active actors.
    pub row: usize,
    pub focus: Vec3,
    pub allies: Teams,
    /// From how many times as far as usual it is seen.
    pub glare: f32,
}

#[derive(Debug, Default)]
pub(super) struct Neighbours(Vec<(i32, Target)>);

fn strip_of(z: f32) -> i32 {
    libm::floorf(z / STRIP) as i32
}

impl Neighbours {
    pub fn refill(&mut self, targets: impl Iterator<Item = Target>) {
        self.0.clear();
        self.0.reserve(targets.size_hint().1.unwrap_or(0));
        self.0.extend(targets.map(|target| (strip_of(target.focus.z), target)));
        self.0.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.focus.x.total_cmp(&b.1.focus.x)));
    }

    /// Offers every target within `range` of `eye`, and some beyond it, in no stated order.
    #[inline]
    pub fn around(&self, eye: Vec3, range: f32, mut visit: impl FnMut(&Target)) {
        let range = range + 1.0e-3 + 1.0e-6 * (range + eye.abs().max_element());
        let (mut strip, last) = (strip_of(eye.z - range), strip_of(eye.z + range));
        let mut rest = self.0.as_slice();
        while strip <= last {
            rest =
                &rest[rest.partition_point(|(at, target)| (*at, target.focus.x) < (strip, eye.x - range))..];
            let inside =
                rest.iter().take_while(|(at, target)| *at == strip && target.focus.x <= eye.x + range);
            inside.for_each(|(_, target)| visit(target));
            // Empty strips are skipped, so a long range costs no more than its targets.
            let Some(&(next, _)) = rest.first() else { return };
            strip = next.max(strip + 1);
        }
    }
}
