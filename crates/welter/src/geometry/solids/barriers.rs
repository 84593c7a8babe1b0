//! Finds what stands in the way of sound and air: the walls along a line, and the lines of a lattice that are cut.

use std::ops::RangeInclusive;

use glam::{UVec3, Vec3};
use smallvec::SmallVec;

use super::primitive::SKIN;
use super::segment::{Frame, Segment};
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

    /// Cuts a lattice of `counts` points along the axes, the first of which is at `corner`. A line runs from each point to the next
    /// along each axis. For each run of lines that a padded solid touches, `cut` is given the axis, the first point of that row, the
    /// numbers of the lines, and how many spacings along the row the solid begins.
    pub(crate) fn cut_lattice(
        &self,
        (corner, spacing, counts): (Vec3, f32, UVec3),
        filter: &SolidFilter,
        mut cut: impl FnMut(usize, UVec3, RangeInclusive<u32>, f32),
    ) {
        count_test(corner);
        let (size, margin) = (spacing * counts.as_vec3(), filter.margin(corner));
        let area = Bounds { low: corner, high: corner + size }.grown(margin);
        self.any_solid(filter, &area, |instance @ SolidInstance { frame, .. }| {
            let inside = || area.mapped(&frame.inverse, -(frame.inverse * frame.origin)).padded();
            instance.any_part(inside, |part| {
                // A box that is square to the axes cuts all its rows alike, so that takes no test.
                let is_square = |frame: &Frame| {
                    frame.inverse.abs().to_cols_array().iter().all(|&it| !(1.0e-6..0.999_999).contains(&it))
                };
                let is_plain =
                    is_square(frame) && part.cuboid().is_some_and(|(own, _)| own.is_none_or(is_square));
                let bounds = frame.outside(part.bounds()).grown(if is_plain {
                    filter.padding.max(SKIN)
                } else {
                    margin
                });
                let [near, far] = [bounds.low, bounds.high].map(|it| (it - corner) / spacing);
                let low = near.map(libm::ceilf).as_uvec3();
                let end = (far.map(libm::floorf) + 1.0).as_uvec3().min(counts);
                for axis in (0..3).filter(|&axis| far[axis] >= 0.0 && near[axis] <= counts[axis] as f32) {
                    let (u, v, count) = ((axis + 1) % 3, (axis + 2) % 3, counts[axis]);
                    let tested = |start: UVec3| {
                        let line = Segment {
                            from: corner + start.as_vec3() * spacing,
                            along: Vec3::AXES[axis] * size,
                        };
                        let span = part.span(frame.inside(line), filter.padding.max(SKIN))?;
                        Some([span.enter, span.exit].map(|it| it * count as f32))
                    };
                    let plain = is_plain.then(|| [near[axis].max(0.0), far[axis]]);
                    for a in low[u]..end[u] {
                        for start in (low[v]..end[v]).map(|b| UVec3::AXES[u] * a + UVec3::AXES[v] * b) {
                            if let Some([enter, exit]) = plain.or_else(|| tested(start)) {
                                cut(
                                    axis,
                                    start,
                                    (enter as u32).min(count - 1)..=(exit as u32).min(count - 1),
                                    enter,
                                );
                            }
                        }
                    }
                }
                false
            })
        });
    }
}
