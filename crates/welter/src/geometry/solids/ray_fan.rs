//! Casts a fan of level rays, at even angles around an eye, in one walk of the spatial index.
//!
//! The fan is only drawn and is no part of game state, so this file may use glam's SIMD types.

#![expect(clippy::disallowed_types, reason = "a fan is only seen, and its lanes are never summed")]

use std::cell::LazyCell;
use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::primitive::SKIN;
use super::segment::{Frame, Segment, spans, splat_axes};
use super::{SolidFilter, SolidInstance, Solids, Stops};
use crate::geometry::{Bounds, Bounds4};
use crate::math::Real;

/// The directions of the rays, from X toward Z.
#[derive(Clone, Debug)]
pub(crate) struct RayDirections {
    count: usize,
    cos: [f32; Self::MAX],
    sin: [f32; Self::MAX],
}

impl RayDirections {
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

    /// Gives the ranges of rays that may meet a circle, with a few to spare. The second range holds those
    /// that have wrapped around.
    #[inline]
    pub(super) fn toward(&self, center: Vec2, distance: f32, radius: f32) -> [Range<usize>; 2] {
        if distance <= radius {
            return [0..self.count, 0..0];
        }
        // The circle's bearing and half its angular width are estimated in turns. The arctangent is good to
        // 0.004 radians (Rajan et al., 2006), and the arcsine is never too small.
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

/// The fan, in the frame of the world, a solid or a part.
#[derive(Clone, Copy)]
struct FanFrame {
    eye: Vec3,
    /// The rays along world X and Z, at their full length.
    axes: [Vec3; 2],
}

impl FanFrame {
    #[inline]
    fn inside(self, frame: &Frame) -> Self {
        Self {
            eye: frame.inverse * (self.eye - frame.origin),
            axes: self.axes.map(|arm| frame.inverse * arm),
        }
    }

    fn ray(self, direction: Vec2) -> Segment {
        Segment { from: self.eye, along: self.axes[0] * direction.x + self.axes[1] * direction.y }
    }

    /// Gives the reciprocals of four rays from the `first` on, by axis, for the slab test.
    #[inline]
    fn inverses(self, directions: &RayDirections, first: usize) -> [Vec4; 3] {
        let [cos, sin] =
            [&directions.cos, &directions.sin].map(|all| Vec4::from_slice(&all[first..first + 4]));
        let inverse = |axis: usize| (cos * self.axes[0][axis] + sin * self.axes[1][axis] + 1.0e-20).recip();
        [inverse(0), inverse(1), inverse(2)]
    }

    /// Gives a box around the frame's origin, measured from the eye.
    #[inline]
    fn around(self, half: Vec3) -> Bounds4 {
        Bounds4 { low: splat_axes(-half - self.eye), high: splat_axes(half - self.eye) }
    }
}

impl Solids {
    /// Visits each solid but the characters that reaches into the ball around `eye`, and no more than `height` over or under it.
    #[inline]
    pub(super) fn visit_ball(
        &self,
        eye: Vec3,
        [range, height]: [f32; 2],
        filter: &SolidFilter,
        mut visit: impl FnMut(&SolidInstance),
    ) {
        let area = Bounds::around(eye, Vec3::new(range, height, range)).grown(filter.margin(eye));
        let reach = range + 2.0 * filter.margin(eye);
        self.any_solid(filter, &area, |instance| {
            let gap = (instance.bounds.low - eye).max(eye - instance.bounds.high).max(Vec3::ZERO);
            if gap.length_squared() <= reach * reach
                && instance.bounds.overlaps(area)
                && !instance.is_character()
            {
                visit(instance);
            }
            false
        });
    }

    /// A digest that changes when a solid that can stop or dim a fan comes, goes or changes within `range` of `eye`.
    pub(crate) fn digest_around(&self, eye: Vec3, range: f32, filter: &SolidFilter) -> u64 {
        let (mut digest, filter) =
            (0_u64, SolidFilter { stops: filter.stops | Stops::DIMS_SIGHT, ..*filter });
        self.visit_ball(eye, [range; 2], &filter, |instance| digest = digest.wrapping_add(instance.digest));
        digest
    }

    /// Casts the rays as `first_hit` would one by one, but through characters.
    /// Each part is found once, and tried only against the rays that pass near it.
    pub(crate) fn cast_fan(
        &self,
        (eye, range): (Vec3, f32),
        directions: &RayDirections,
        filter: &SolidFilter,
        hits: &mut [f32; RayDirections::MAX],
    ) {
        hits.fill(range);
        let (is_eye_padded, margin) = (LazyCell::new(|| self.is_in_padding(eye, filter)), filter.margin(eye));
        let world = FanFrame { eye, axes: [Vec3::X * range, Vec3::Z * range] };
        self.visit_ball(
            eye,
            [range, 0.0],
            filter,
            |instance @ SolidInstance { solid, frame, bounds, .. }| {
                let fan = world.inside(frame);
                let disc = || Bounds::around(fan.eye, fan.axes[0].abs() + fan.axes[1].abs() + 2.0 * margin);
                instance.any_part(disc, |part| {
                    if filter.is_aboard(solid, part, Segment { from: fan.eye, along: Vec3::ZERO }) {
                        return false;
                    }
                    let bounds = if instance.is_one_part() { *bounds } else { frame.outside(part.bounds()) };
                    let (center, radius) =
                        ((bounds.center() - eye).xz(), bounds.half().xz().length() + margin);
                    let distance = center.length();
                    let cast_one = |ray: usize, hit: &mut f32| {
                        let direction = directions.direction(ray);
                        let is_end_padded =
                            || *is_eye_padded || self.is_in_padding(eye + world.ray(direction).along, filter);
                        let share = filter.hit_fraction(part, fan.ray(direction), is_end_padded);
                        *hit = share.map_or(*hit, |share| hit.min(share * range));
                    };
                    let runs = directions.toward(center, distance, radius);
                    if let Some((frame, half)) = part.cuboid() {
                        let fan = frame.map_or(fan, |frame| fan.inside(frame));
                        cast_at_box((fan, half), (directions, runs), [range, filter.padding], hits, cast_one);
                    } else {
                        for ray in runs.into_iter().flatten() {
                            if hits[ray] > distance - radius {
                                cast_one(ray, &mut hits[ray]);
                            }
                        }
                    }
                    false
                });
            },
        );
    }
}

/// Casts rays at a box, four at a time. A ray that starts or ends in the padding, or meets only the padding,
/// is left to `cast_one`.
#[inline]
fn cast_at_box(
    (fan, half): (FanFrame, Vec3),
    (directions, runs): (&RayDirections, [Range<usize>; 2]),
    [range, padding]: [f32; 2],
    hits: &mut [f32; RayDirections::MAX],
    cast_one: impl Fn(usize, &mut f32),
) {
    let (padded, bare) = (fan.around(half + padding.max(SKIN)), fan.around(half + SKIN));
    for run in runs {
        for first in (run.start & !3..run.end).step_by(4) {
            let (inverses, old) =
                (fan.inverses(directions, first), Vec4::from_slice(&hits[first..first + 4]));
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
