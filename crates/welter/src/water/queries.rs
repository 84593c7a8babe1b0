//! Point queries and ray casts against all the waters at once.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Surface, Waters};
use crate::base::{Id, Result, check_point};
use crate::geometry::Bounds;

/// A ray cast steps at least this many metres at a time.
const LEAST_STEP: f32 = 0.02;
/// A ray cast takes at most this many steps over one water.
const MAX_STEPS: f32 = 8192.0;

/// The water that a point is in or over.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSample {
    /// The water that was sampled.
    pub water: Id,
    /// The world Y of the water's surface, in metres.
    pub height: f32,
    /// The surface's upward unit normal.
    pub normal: Vec3,
    /// How the water moves at the point, or at the surface if the point is above it, in m/s.
    pub velocity: Vec3,
    /// How far the point is under the surface, in metres. It is negative above it.
    pub depth: f32,
    /// The distance from the surface down to the bed, in metres. It is 0 over a depth map's land, and `None`
    /// where the water is bottomless.
    pub bed_depth: Option<f32>,
}

/// Where a segment crosses a water's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterHit {
    /// The water whose surface was crossed.
    pub water: Id,
    /// The distance from the segment's start, in metres.
    pub distance: f32,
    /// The point on the surface, in metres.
    pub point: Vec3,
    /// The surface's upward unit normal, from whichever side it was met.
    pub normal: Vec3,
}

impl Waters {
    /// Samples the height, normal, velocity and depth of the water [`at`](Self::at) a point.
    #[doc(alias("underwater", "water height"))]
    pub fn sample(&self, point: Vec3) -> Result<Option<WaterSample>> {
        Ok(self.at(point)?.map(|(water, surface)| {
            let reading = surface.read_at(point);
            WaterSample {
                water,
                height: reading.height,
                normal: reading.normal(),
                velocity: reading.velocity + reading.current,
                depth: reading.height - point.y,
                bed_depth: match self.inner_water(water) {
                    Some(_) => self.flooding(water).ok().map(|flooding| flooding.depth),
                    None => surface.instance.bed(point.xz()).map(|bed| (reading.height - bed).max(0.0)),
                },
            }
        }))
    }

    /// Casts a ray, and gives the first water surface on the way from one point to another, met from above or
    /// below. A water's sides and floor do not count, and nor does a surface that lies under another water's.
    /// Solids do not stop the ray.
    #[doc(alias("raycast", "cast_ray"))]
    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Result<Option<WaterHit>> {
        check_point("from", from)?;
        check_point("to", to)?;
        let mut best: Option<(f32, Id, &Surface)> = None;
        self.visit_rows_near(Bounds::of(&[from, to]), |row| {
            let is_open = |share: f32| self.row_at(from + (to - from) * share) == Some(row);
            let surface = &self.entries.row(row).surface;
            let share =
                crossing(surface, from, to, is_open).filter(|&it| best.is_none_or(|best| it < best.0));
            best = share.map(|share| (share, self.entries.id_at(row), surface)).or(best);
        });
        self.any_flooded(Bounds::of(&[from, to]), |id, level| {
            let share = (level - from.y) / (to.y - from.y);
            let is_first =
                (0.0..=1.0).contains(&share) && best.is_none_or(|best| (share, id) < (best.0, best.1));
            let row = is_first.then(|| self.row_at(from + (to - from) * share)).flatten();
            best = row
                .filter(|&row| self.id_in(row) == id)
                .map(|row| (share, id, self.surface_in(row)))
                .or(best);
            false
        });
        Ok(best.map(|(share, water, surface)| {
            let point = from + (to - from) * share;
            WaterHit {
                water,
                distance: share * from.distance(to),
                point,
                normal: surface.read_at(point).normal(),
            }
        }))
    }
}

/// Gives the first share of a segment at which it crosses a surface, of those for which `accept` gives true.
/// It steps as far as the surface's steepest slope allows (Hart, "Sphere Tracing", 1996), and bisects each
/// crossing.
fn crossing(surface: &Surface, from: Vec3, to: Vec3, accept: impl Fn(f32) -> bool) -> Option<f32> {
    let (instance, along) = (&surface.instance, to - from);
    let [start, end] = [from, to].map(|point| {
        let plan = instance.frame.inside(point.xz());
        Vec3::new(plan.x, point.y - instance.level, plan.y)
    });
    if let Some(river_mesh) = &instance.river_mesh {
        return river_mesh.crossing(start, end, accept);
    }

    // The segment is clipped to the box that the waves stay in, and only that part is marched.
    let [low, high] = instance.plan_bounds().unwrap_or([Vec2::MIN, Vec2::MAX]);
    let area = Bounds::of(&[from, to]);
    let reach = surface.reach() + surface.wake_reach(area) + 0.01;
    let (mut share, mut last) = (0.0_f32, 1.0_f32);
    for (axis, sides) in [[low.x, high.x], [-reach, reach], [low.y, high.y]].into_iter().enumerate() {
        let [a, b] = sides.map(|side| (side - start[axis]) / (end[axis] - start[axis]));
        (share, last) = (share.max(a.min(b)), last.min(a.max(b)));
    }

    // `gap` is the height over the surface, and `closing` bounds how fast it can shrink, so a step of
    // `gap / closing` skips no crossing.
    let gap = |share: f32| from.y + along.y * share - surface.height_at((from + along * share).xz());
    let closing = along.y.abs() + surface.slope_bound(area) * along.xz().length();
    let least = (LEAST_STEP / along.length()).max((last - share) / MAX_STEPS).max(1.0e-6);
    let mut before = if share <= last { gap(share) } else { return None };
    while share < last {
        let next = (share + (before.abs() / closing).max(least)).min(last);
        let after = gap(next);
        if (before > 0.0) != (after > 0.0) {
            let [_, found] = (0..16).fold([share, next], |[near, far], _| {
                let middle = near.midpoint(far);
                if (gap(middle) > 0.0) == (before > 0.0) { [middle, far] } else { [near, middle] }
            });
            if accept(found) {
                return Some(found);
            }
        }
        (share, before) = (next, after);
    }
    None
}
