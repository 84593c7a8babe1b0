//! One convex piece of a room, from the floor to the ceiling.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_count, check_range, check_vector};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};

/// The floor plan is measured at this many points along each side, unless the bay is a box.
const SAMPLES: usize = 8;
/// The ceiling's heights are summed up as the means of this many equal shares of the floor.
const SHARES: usize = 4;

/// A unit normal that points into the air, and the plane's distance along it.
pub(super) type Plane = (Vec3, f32);

/// A box, less what lies behind some planes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bay {
    /// The box's least corner, from which the planes and the heights are measured.
    pub corner: Vec3,
    pub size: Vec3,
    planes: [Plane; Bay::MAX_PLANES],
    plane_count: u8,
    /// The floor's area, in m².
    pub area: f32,
    /// The ceiling's mean height over each share of the floor, from the highest down.
    heights: [f32; SHARES],
}

impl Bay {
    pub const MAX_PLANES: usize = 8;

    /// The box and the planes are measured from `origin`. It gives `None` if they leave no room.
    pub(super) fn new(origin: Vec3, mut bounds: Bounds, planes: &[Plane]) -> Option<Self> {
        // A plane that is square to an axis only trims the box.
        let is_square = |(normal, _): &&Plane| normal.abs().max_element() > 0.999_999;
        for &(normal, distance) in planes.iter().filter(is_square) {
            let axis = normal.abs().max_position();
            if normal[axis] > 0.0 {
                bounds.low[axis] = bounds.low[axis].max(distance);
            } else {
                bounds.high[axis] = bounds.high[axis].min(-distance);
            }
        }
        let size = Some(bounds.high - bounds.low).filter(|size| size.min_element() > 0.02)?;
        let mut bay = Self {
            corner: origin + bounds.low,
            size,
            planes: Default::default(),
            plane_count: 0,
            area: size.x * size.z,
            heights: [size.y; SHARES],
        };
        for (own, &(normal, distance)) in bay.planes.iter_mut().zip(planes.iter().filter(|it| !is_square(it)))
        {
            (*own, bay.plane_count) = ((normal, distance - normal.dot(bounds.low)), bay.plane_count + 1);
        }
        if bay.plane_count > 0 {
            bay.measure();
        }
        (bay.area > 0.0).then_some(bay)
    }

    /// Finds the area and the heights from vertical lines through the bay.
    fn measure(&mut self) {
        let (mut tops, mut count) = ([0.0; SAMPLES * SAMPLES], 0);
        for n in 0..SAMPLES * SAMPLES {
            // Each row is set off from the last, so that a wall that is nearly square to them is not met alike by all.
            let [x, z] = [n % SAMPLES, n / SAMPLES].map(|it| it as f32);
            let shares =
                Vec2::new(x + (z + 0.5) / SAMPLES as f32, z + (x + 0.5) / SAMPLES as f32) / SAMPLES as f32;
            let foot = Vec3::new(shares.x, 0.0, shares.y) * self.size;
            if let Some([_, top]) = self.clip(foot, Vec3::Y, [0.0, self.size.y]).filter(|span| span[1] > 0.02)
            {
                (tops[count], count) = (top, count + 1);
            }
        }
        self.area *= count as f32 / tops.len() as f32;
        let tops = &mut tops[..count.max(1)];
        tops.sort_unstable_by(|a, b| b.total_cmp(a));
        self.heights = std::array::from_fn(|share| {
            let first = share * tops.len() / SHARES;
            let own = &tops[first..((share + 1) * tops.len() / SHARES).max(first + 1)];
            own.iter().sum::<f32>() / own.len() as f32
        });
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes[..usize::from(self.plane_count)]
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { low: self.corner, high: self.corner + self.size }
    }

    /// The world Y of the highest share of the ceiling.
    pub fn top(&self) -> f32 {
        self.corner.y + self.heights[0]
    }

    /// The volume, in m³.
    pub fn capacity(&self) -> f32 {
        self.area * self.heights.iter().sum::<f32>() / SHARES as f32
    }

    /// Gives the height over the floor that has this volume above it.
    pub fn height_under(&self, volume: f32) -> f32 {
        let (depth, mut sum) = (volume * SHARES as f32 / self.area, 0.0);
        let level = |(count, height): (usize, &f32)| {
            sum += height;
            (sum - depth) / (count + 1) as f32
        };
        self.heights.iter().enumerate().map(level).fold(0.0, f32::max)
    }

    /// Whether a point is inside, or outside by no more than `margin` metres.
    #[inline]
    pub fn holds(&self, point: Vec3, margin: f32) -> bool {
        let point = point - self.corner;
        point.min(self.size - point).min_element() >= -margin
            && self.planes().iter().all(|&(normal, distance)| normal.dot(point) >= distance - margin)
    }

    /// Gives the stretch of a line, within `span`, that is inside and at least `height` metres over the floor.
    #[inline]
    pub fn span(&self, (from, direction): (Vec3, Vec3), span: [f32; 2], height: f32) -> Option<[f32; 2]> {
        let (from, low) = (from - self.corner, Vec3::Y * height);
        let within = (0..3).try_fold(span, |span, axis| {
            narrow(
                narrow(span, from[axis] - low[axis], direction[axis])?,
                self.size[axis] - from[axis],
                -direction[axis],
            )
        })?;
        self.clip(from, direction, within)
    }

    #[inline]
    fn clip(&self, from: Vec3, direction: Vec3, span: [f32; 2]) -> Option<[f32; 2]> {
        let clip = |span, &(normal, distance): &Plane| {
            narrow(span, normal.dot(from) - distance, normal.dot(direction))
        };
        self.planes().iter().try_fold(span, clip)
    }

    pub fn check(&self) -> Result<()> {
        self.bounds().check().and(check_count("planes", self.plane_count.into(), 0..=Self::MAX_PLANES))?;
        check_vector("size", self.size, 100.0).and(check_range("area", self.area, 1.0e-6..=100.0))?;
        self.heights.iter().try_for_each(|&height| check_range("height", height, 0.01..=100.0))?;
        self.planes.iter().try_for_each(|&(normal, distance)| {
            check_vector("plane", normal, 1.01).and(check_range("plane", distance, -100.0..=100.0))
        })
    }
}

/// Narrows a span to where `start + rate × place` is not negative.
#[inline]
fn narrow([near, far]: [f32; 2], start: f32, rate: f32) -> Option<[f32; 2]> {
    let span = match rate {
        1.0e-9.. => [near.max(-start / rate), far],
        ..-1.0e-9 => [near, far.min(-start / rate)],
        _ => Some([near, far]).filter(|_| start >= 0.0)?,
    };
    (span[0] < span[1]).then_some(span)
}

impl Hashable for Bay {
    /// The area and the heights follow from the rest.
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.corner, self.size], self.planes()));
    }
}

/// Where a bay is kept. It is good for as long as the view of the rooms that gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BayPlace {
    pub(super) slot: usize,
    pub(super) index: usize,
}
