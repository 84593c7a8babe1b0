//! A place that has been cleared of smoke, by a blast or a bullet.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{MAX_SAVED_DISTANCE, Result, check_point, check_range, check_vector};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};

/// A hole opens over this many seconds.
const OPENING_SECONDS: f32 = 0.12;

/// All that is within a radius of a point or of a line segment, which has been cleared of smoke.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hole {
    /// The middle of a ball, or the start of a tunnel, in metres.
    pub position: Vec3,
    /// The vector from there to the tunnel's end. It is zero for a ball.
    #[serde(default)]
    pub axis: Vec3,
    #[serde(alias = "widest")]
    pub(super) max_radius: f32,
    pub(super) age: f32,
    pub(super) seconds: f32,
}

impl Hole {
    /// The hole's radius now, in metres. A hole opens at once, holds, and then closes faster and faster.
    pub fn radius(&self) -> f32 {
        let closed = self.age / self.seconds;
        self.max_radius * (self.age / OPENING_SECONDS).min(1.0 - closed * closed * closed)
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::of(&[self.position, self.position + self.axis]).grown(self.max_radius)
    }

    /// The point of its middle line that is nearest to another.
    #[inline]
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let along = (point - self.position).dot(self.axis) / (self.axis.length_squared() + 1.0e-12);
        self.position + self.axis * along.clamp(0.0, 1.0)
    }

    #[inline]
    pub(super) fn holds(&self, point: Vec3) -> bool {
        point.distance(self.nearest(point)) < self.radius()
    }

    /// Gives the distances at which a line with a unit direction enters and leaves the hole. `smoke_buffer.wgsl` does the same.
    pub(super) fn span(&self, from: Vec3, direction: Vec3) -> Option<[f32; 2]> {
        let radius = self.radius();
        // This is where `start + rate × distance` is no longer than the radius.
        let within = |start: Vec3, rate: Vec3| {
            let square = rate.length_squared().max(1.0e-12);
            let middle = -start.dot(rate) / square;
            let half = (radius * radius - (start + rate * middle).length_squared()) / square;
            (half > 0.0).then(|| [middle - half.sqrt(), middle + half.sqrt()])
        };
        let (start, (way, length)) = (from - self.position, self.axis.normalize_and_length());
        let tube = || {
            let [near, far] =
                within(start.reject_from_normalized(way), direction.reject_from_normalized(way))?;
            let rate = direction.dot(way);
            let [a, b] =
                [0.0, length].map(|end| (end - start.dot(way)) / rate.abs().max(1.0e-9).copysign(rate));
            Some([near.max(a.min(b)), far.min(a.max(b))]).filter(|span| span[0] < span[1])
        };
        let rest =
            (length > 0.0).then(|| [within(start - self.axis, direction), tube()]).into_iter().flatten();
        rest.chain([within(start, direction)]).flatten().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    pub(super) fn check(&self) -> Result<()> {
        check_point("position", self.position).and(check_vector("axis", self.axis, MAX_SAVED_DISTANCE))?;
        check_range("radius", self.max_radius, 0.01..=1.0e4).and(check_range(
            "seconds",
            self.seconds,
            0.1..=3600.0,
        ))?;
        check_range("age", self.age, 0.0..=self.seconds)
    }
}

impl Hashable for Hole {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.position, self.axis], [self.max_radius, self.age, self.seconds]));
    }
}
