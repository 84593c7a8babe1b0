//! Keeps the wakes on a [`Surface`], and adds their waves to what is read of it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Surface;
use super::kernels::{Probe, Reading};
use super::wake::{SavedWake, Wake, WakeSource};
use crate::base::{Id, Result, require};
use crate::geometry::Bounds;
use crate::math::{Kernel, Lanes, SimdLevel};

/// What the wakes do to the surface at one point.
#[derive(Clone, Copy)]
struct Rise {
    height: f32,
    slope: Vec2,
    /// How fast the height changes, in m/s.
    rate: f32,
}

/// The loop of [`Surface::visit_rises`].
struct Rises<'a, P, V> {
    surface: &'a Surface,
    own: Option<Id>,
    count: usize,
    place: P,
    visit: V,
}

impl<P: Fn(usize) -> (Vec2, f32), V: FnMut(usize, Rise)> Kernel for Rises<'_, P, V> {
    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { surface, own, count, place, mut visit } = self;
        for first in (0..count).step_by(L::WIDTH) {
            let used = (count - first).min(L::WIDTH);
            let at = |lane: usize| place(first + lane.min(used - 1));
            let (xs, zs) = (zero.gather(|lane| at(lane).0.x), zero.gather(|lane| at(lane).0.y));
            let (sizes, point) =
                (zero.gather(|lane| at(lane).1), |lane| Vec2::new(xs.lane(lane), zs.lane(lane)));
            let [low, high] = (0..used)
                .map(point)
                .fold([Vec2::MAX, Vec2::MIN], |[low, high], it| [low.min(it), high.max(it)]);
            let area = Bounds::of(&[low, high].map(|corner| Vec3::new(corner.x, 0.0, corner.y))).flattened();
            let (middle, spread) = (low.midpoint(high), 0.5 * low.distance(high) + 0.1);
            for wake in
                surface.wakes.iter().filter(|wake| Some(wake.body) != own && wake.footprint.overlaps(area))
            {
                for node in wake.nodes(surface.seconds, surface.current().xz()) {
                    let (center, radius, width) = node.ring();
                    if node.amplitude <= 0.0 || (middle.distance(center) - radius).abs() > width + spread {
                        continue;
                    }
                    let offset =
                        [xs - zero.constant(node.positions[0].x), zs - zero.constant(node.positions[0].y)];
                    let rises = node.kelvin().splat(zero).rise(offset, sizes);
                    // A place that the node does not reach is skipped, so that its sum has the same bits in any company.
                    for lane in (0..used).filter(|&lane| rises[0].lane(lane) != 0.0) {
                        if (point(lane).distance(center) - radius).abs() < width {
                            let gain = if surface.instance.is_uniform() {
                                1.0
                            } else {
                                surface.mean_at(point(lane)).gain
                            };
                            let (height, slope) = (
                                rises[0].lane(lane) * gain,
                                Vec2::new(rises[1].lane(lane), rises[2].lane(lane)) * gain,
                            );
                            visit(
                                first + lane,
                                Rise { height, slope, rate: -node.speed * slope.dot(node.direction) },
                            );
                        }
                    }
                }
            }
        }
    }
}

impl Surface {
    /// The wakes on this water, in the order of their vessels' ids.
    pub fn wakes(&self) -> &[Wake] {
        &self.wakes
    }

    /// A bound on how far the wakes lift or lower the surface over or under a box, in metres.
    #[inline]
    pub(in crate::water) fn wake_reach(&self, area: Bounds) -> f32 {
        let near = self.wakes.iter().filter(|wake| wake.footprint.overlaps(area.flattened()));
        near.fold(0.0, |sum, wake| sum + wake.reach)
    }

    /// Adds the wakes to the readings of some probes, which should lie near each other. The wake of `own` does not count.
    #[inline]
    pub(in crate::water) fn add_wakes(&self, own: Option<Id>, probes: &[Probe], readings: &mut [Reading]) {
        if !self.wakes.is_empty() {
            // A box's variance is the square of its length over 12.
            let place = |index: usize| {
                let Probe { point, footprint } = probes[index];
                (point.xz(), (6.0 * (footprint[0] + footprint[2])).sqrt())
            };
            self.visit_rises(own, probes.len(), place, |index, Rise { height, slope, rate }| {
                let reading = &mut readings[index];
                // The water moves less with depth, here as under a wave that is about 12 m long.
                let depth = (reading.height - probes[index].point.y).max(0.0);
                reading.velocity.y += rate / (1.0 + 0.5 * depth * (1.0 + depth));
                (reading.height, reading.slope) = (reading.height + height, reading.slope + slope);
            });
        }
    }

    /// As [`add_wakes`](Self::add_wakes), for heights alone.
    #[inline]
    pub(in crate::water) fn add_wake_heights(&self, own: Option<Id>, points: &[Vec2], heights: &mut [f32]) {
        if !self.wakes.is_empty() {
            self.visit_rises(
                own,
                points.len(),
                |index| (points[index], 0.0),
                |index, rise| heights[index] += rise.height,
            );
        }
    }

    /// Visits what each node does at each of `count` places, with the index of that. A place is a point, and the size of what is there.
    fn visit_rises(
        &self,
        own: Option<Id>,
        count: usize,
        place: impl Fn(usize) -> (Vec2, f32),
        visit: impl FnMut(usize, Rise),
    ) {
        let simd = if count > 1 { self.simd } else { SimdLevel::SCALAR };
        simd.run(Rises { surface: self, own, count, place, visit });
    }

    /// Brings a vessel's wake to where that is now. Call [`age_wakes`](Self::age_wakes) before the surface is read again.
    pub(in crate::water) fn extend_wake(&mut self, body: Id, source: WakeSource) {
        let index = self.wakes.partition_point(|wake| wake.body < body);
        if self.wakes.get(index).is_none_or(|wake| wake.body != body) {
            self.wakes.insert(index, Wake::new(body));
        }
        self.wakes[index].extend(source, self.seconds, self.instance.current.xz());
    }

    /// Brings the wakes up to the surface's time.
    pub(in crate::water) fn age_wakes(&mut self) {
        let (seconds, current) = (self.seconds, self.current().xz());
        self.wakes.retain_mut(|wake| wake.age_to(seconds));
        self.wakes.iter_mut().for_each(|wake| wake.measure(seconds, current));
    }

    /// The ground plan of each wake that has waves.
    pub(in crate::water) fn wake_footprints(&self) -> impl Iterator<Item = Bounds> {
        self.wakes.iter().filter(|wake| wake.reach > 0.0).map(|wake| wake.footprint)
    }

    pub(in crate::water) fn shift_wakes(&mut self, shift: Vec2) {
        self.wakes.iter_mut().for_each(|wake| wake.shift_origin(shift));
    }

    pub(in crate::water) fn load_wakes(&mut self, saved: Vec<SavedWake>) -> Result<()> {
        self.wakes = saved.into_iter().map(SavedWake::into_live).collect::<Result<_>>()?;
        self.age_wakes();
        require("wakes", self.wakes.is_sorted_by(|a, b| a.body < b.body))
    }
}
