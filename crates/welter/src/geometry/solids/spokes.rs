//! Level rays at even angles around an eye, cast together.

#![expect(clippy::disallowed_types, reason = "a fan is only seen, and its lanes are never summed")]

use std::cell::LazyCell;
use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::casts::SKIN;
use super::segment::{Frame, Segment, spans, spread};
use super::{Placed, SolidFilter, Solids};
use crate::geometry::{Bounds, Quad};
use crate::math::Real;

/// The directions of the rays, from X toward Z.
#[derive(Clone, Debug)]
pub(crate) struct Spokes {
    count: usize,
    cos: [f32; Self::MAX],
    sin: [f32; Self::MAX],
}

impl Spokes {
    pub const MAX: usize = 256;

    pub fn new(count: usize) -> Self {
        let both: [_; Self::MAX] = std::array::from_fn(|ray| (ray as f32 / count as f32).sin_cos_turns());
        Self { count, cos: both.map(|it| it.1), sin: both.map(|it| it.0) }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn direction(&self, ray: usize) -> Vec2 {
        Vec2::new(self.cos[ray % self.count], self.sin[ray % self.count])
    }

    /// The rays that may meet a circle, and a few more. Those that have wrapped around come second.
    #[inline]
    fn toward(&self, center: Vec2, distance: f32, radius: f32) -> [Range<usize>; 2] {
        if distance <= radius {
            return [0..self.count, 0..0];
        }
        // In turns. The arctangent is good to 0.004 radians (Rajan et al., 2006), and the arcsine is never too small.
        let (size, sine) = (center.abs(), radius / distance);
        let tangent = (size.x - size.y) / (size.x + size.y);
        let from_z = 0.125 + tangent * (0.125 + 0.0435 * (1.0 - tangent.abs()));
        let middle = (0.25 - from_z.copysign(center.x)).copysign(center.y);
        let half = sine * (1.0 + (FRAC_PI_2 - 1.0) * sine * sine) * (0.25 / FRAC_PI_2) + 0.001;
        let [first, last] =
            [-half, half].map(|side| ((middle + side + 1.0) * self.count as f32) as u16 as usize + 1);
        let turn = if first >= self.count { self.count } else { 0 };
        [first - turn..(last - turn).min(self.count), 0..(last - turn).saturating_sub(self.count)]
    }
}

/// The rays, as seen from inside some frame.
#[derive(Clone, Copy)]
struct Wheel {
    hub: Vec3,
    /// The whole rays along world X and Z.
    arms: [Vec3; 2],
}

impl Wheel {
    #[inline]
    fn inside(self, frame: &Frame) -> Self {
        Self {
            hub: frame.inverse * (self.hub - frame.origin),
            arms: self.arms.map(|arm| frame.inverse * arm),
        }
    }

    fn ray(self, direction: Vec2) -> Segment {
        Segment { from: self.hub, along: self.arms[0] * direction.x + self.arms[1] * direction.y }
    }

    /// One over each of four rays from the `first` on, by axis.
    #[inline]
    fn inverses(self, spokes: &Spokes, first: usize) -> [Vec4; 3] {
        let [cos, sin] = [&spokes.cos, &spokes.sin].map(|all| Vec4::from_slice(&all[first..first + 4]));
        let inverse = |axis: usize| (cos * self.arms[0][axis] + sin * self.arms[1][axis] + 1.0e-20).recip();
        [inverse(0), inverse(1), inverse(2)]
    }

    /// A box around the origin, as seen from the hub.
    #[inline]
    fn around(self, half: Vec3) -> Quad {
        Quad { low: spread(-half - self.hub), high: spread(half - self.hub) }
    }
}

impl Solids {
    /// Offers each solid that comes into the level disc around `eye`, and gives a digest of them.
    #[inline]
    fn visit_disc(&self, eye: Vec3, range: f32, filter: &SolidFilter, mut visit: impl FnMut(&Placed)) -> u64 {
        let (area, mut digest) =
            (Bounds::around(eye, Vec3::new(range, 0.0, range)).grown(filter.margin(eye)), 0_u64);
        let reach = range + 2.0 * filter.margin(eye);
        self.any_solid(filter, &area, |placed| {
            let gap = (placed.bounds.low - eye).max(eye - placed.bounds.high).max(Vec3::ZERO);
            if gap.length_squared() <= reach * reach && placed.bounds.overlaps(area) {
                digest = digest.wrapping_add(placed.digest);
                visit(placed);
            }
            false
        });
        digest
    }

    /// A digest that changes when a solid comes, goes or changes in the level disc around `eye`.
    pub(crate) fn digest_around(&self, eye: Vec3, range: f32, filter: &SolidFilter) -> u64 {
        self.visit_disc(eye, range, filter, |_| {})
    }

    /// Casts the rays as `first_hit` would one by one, and gives the [`digest_around`](Self::digest_around). Each part is
    /// found once, and tried only against the rays that pass near it.
    pub(crate) fn cast_fan(
        &self,
        (eye, range): (Vec3, f32),
        spokes: &Spokes,
        filter: &SolidFilter,
        hits: &mut [f32; Spokes::MAX],
    ) -> u64 {
        hits.fill(range);
        let (eye_hugs, margin) = (LazyCell::new(|| self.pads(eye, filter)), filter.margin(eye));
        let world = Wheel { hub: eye, arms: [Vec3::X * range, Vec3::Z * range] };
        self.visit_disc(eye, range, filter, |Placed { solid, frame, bounds, .. }| {
            let wheel = world.inside(frame);
            let disc = || Bounds::around(wheel.hub, wheel.arms[0].abs() + wheel.arms[1].abs() + 2.0 * margin);
            solid.shape.any_part(disc, |part| {
                let bounds = solid.shape.part_bounds(part).map_or(*bounds, |own| frame.outside(own));
                let (center, radius) = ((bounds.center() - eye).xz(), bounds.half().xz().length() + margin);
                let distance = center.length();
                let cast_one = |ray: usize, hit: &mut f32| {
                    let direction = spokes.direction(ray);
                    let hugs = || *eye_hugs || self.pads(eye + world.ray(direction).along, filter);
                    let share = filter.share_before(&solid.shape, part, wheel.ray(direction), hugs);
                    *hit = share.map_or(*hit, |share| hit.min(share * range));
                };
                let runs = spokes.toward(center, distance, radius);
                if let Some((frame, half)) = solid.shape.cuboid(part) {
                    let wheel = frame.map_or(wheel, |frame| wheel.inside(frame));
                    cast_at_box((wheel, half), (spokes, runs), [range, filter.padding], hits, cast_one);
                } else {
                    for ray in runs.into_iter().flatten() {
                        if hits[ray] > distance - radius {
                            cast_one(ray, &mut hits[ray]);
                        }
                    }
                }
                false
            });
        })
    }
}

/// Four rays at a time. One that starts or ends in the padding, or meets only that, is left to `cast_one`.
#[inline]
fn cast_at_box(
    (wheel, half): (Wheel, Vec3),
    (spokes, runs): (&Spokes, [Range<usize>; 2]),
    [range, padding]: [f32; 2],
    hits: &mut [f32; Spokes::MAX],
    cast_one: impl Fn(usize, &mut f32),
) {
    let (padded, bare) = (wheel.around(half + padding.max(SKIN)), wheel.around(half + SKIN));
    for run in runs {
        for first in (run.start & !3..run.end).step_by(4) {
            let (inverses, old) = (wheel.inverses(spokes, first), Vec4::from_slice(&hits[first..first + 4]));
            let [enter, exit] = spans(&inverses, &padded);
            let is_nearer = enter.cmple(exit) & (enter * range).cmplt(old);
            let mut is_plain = enter.cmpgt(Vec4::ZERO) & exit.cmplt(Vec4::ONE);
            if padding > SKIN {
                let [enter, exit] = spans(&inverses, &bare);
                is_plain &= enter.cmple(exit);
            }
            Vec4::select(is_nearer & is_plain, enter * range, old)
                .write_to_slice(&mut hits[first..first + 4]);
            let mut others = (is_nearer & !is_plain).bitmask();
            while others != 0 {
                let ray = first + others.trailing_zeros() as usize;
                cast_one(ray, &mut hits[ray]);
                others &= others - 1;
            }
        }
    }
}
