//! Finds what stands in the way of sound and air: the walls along a line, and the lines of a lattice that are cut.

use glam::{UVec3, Vec3};
use smallvec::SmallVec;

use super::raycast::SKIN;
use super::segment::Segment;
use super::{SolidFilter, SolidInstance, Solids};
use crate::geometry::{Bounds, count_test};

/// Parts that follow each other within this many metres are one wall, as the two faces of a mesh are.
const ONE_WALL: f32 = 0.6;

impl Solids {
    /// Gives `visit` the length in metres of each wall along a segment, in order. One that holds an end of it does not count.
    pub(crate) fn visit_walls(&self, from: Vec3, to: Vec3, filter: &SolidFilter, mut visit: impl FnMut(f32)) {
        let (length, mut spans) = (from.distance(to), SmallVec::<[[f32; 2]; 64]>::new());
        self.any_part_along(from, to, filter, |_, part, segment| {
            let span = part.crossing(segment);
            spans.extend(span.map(|span| [span.enter * length, span.exit * length]));
            false
        });
        spans.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let last = spans.into_iter().reduce(|wall, next| {
            if next[0] <= wall[1] + ONE_WALL {
                return [wall[0], wall[1].max(next[1])];
            }
            visit(wall[1] - wall[0]);
            next
        });
        last.into_iter().for_each(|wall| visit(wall[1] - wall[0]));
    }

    /// A digest of the solids that a filter meets in a box.
    pub(crate) fn digest_in(&self, area: Bounds, filter: &SolidFilter) -> u64 {
        let mut digest = 0_u64;
        self.any_solid(filter, &area, |instance| {
            if instance.bounds.overlaps(area) {
                digest = digest.wrapping_add(instance.digest_within(area));
            }
            false
        });
        digest
    }

    /// Cuts a lattice of `count` points a side, the first of which is at `corner`. A line runs from each point to the next along
    /// each axis, and `cut` is given the axis and the point of each that a padded solid touches, some of them twice.
    pub(crate) fn cut_lattice(
        &self,
        (corner, spacing, count): (Vec3, f32, u32),
        filter: &SolidFilter,
        mut cut: impl FnMut(usize, UVec3),
    ) {
        count_test(corner);
        let (length, margin) = (spacing * count as f32, filter.margin(corner));
        let area = Bounds { low: corner, high: corner + length }.grown(margin);
        self.any_solid(filter, &area, |instance @ SolidInstance { frame, .. }| {
            let inside = || area.mapped(&frame.inverse, -(frame.inverse * frame.origin)).padded();
            instance.any_part(inside, |part| {
                let bounds = frame.outside(part.bounds()).grown(margin);
                let low = ((bounds.low - corner) / spacing).map(libm::ceilf).as_uvec3();
                let end = (((bounds.high - corner) / spacing).map(libm::floorf) + 1.0)
                    .as_uvec3()
                    .min(UVec3::splat(count));
                for axis in 0..3 {
                    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
                    for start in (low[u]..end[u])
                        .flat_map(|a| (low[v]..end[v]).map(move |b| UVec3::AXES[u] * a + UVec3::AXES[v] * b))
                    {
                        let line = Segment {
                            from: corner + start.as_vec3() * spacing,
                            along: Vec3::AXES[axis] * length,
                        };
                        if let Some(span) = part.span(frame.inside(line), filter.padding.max(SKIN)) {
                            let [first, last] =
                                [span.enter, span.exit].map(|it| ((it * count as f32) as u32).min(count - 1));
                            (first..=last).for_each(|step| cut(axis, start + UVec3::AXES[axis] * step));
                        }
                    }
                }
                false
            })
        });
    }
}
