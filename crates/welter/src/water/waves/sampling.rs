//! Reads the height, normal and velocity of a [`Surface`], at one point or at a batch of them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Surface;
use super::kernels::{Heights, Probe, Reading, Readings};
use crate::base::{Id, MAX_DISTANCE, Result, check_count, check_point, check_range};
use crate::math::SimdLevel;

/// The water straight above or below a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SurfaceSample {
    /// The surface's world Y, in metres.
    pub height: f32,
    /// The surface's upward unit normal.
    pub normal: Vec3,
    /// How the water at the surface moves, current included, in m/s.
    pub velocity: Vec3,
}

impl Surface {
    /// The surface's world Y at a point, in metres.
    #[doc(alias = "wave height")]
    pub fn height(&self, point: Vec2) -> Result<f32> {
        check_batch(&[point], "heights", 1).map(|()| self.height_at(point))
    }

    pub(in crate::water) fn height_at(&self, point: Vec2) -> f32 {
        let mut heights = [0.0];
        SimdLevel::SCALAR.run(Heights { surface: self, points: &[point], heights: &mut heights });
        self.add_wake_heights(None, &[point], &mut heights);
        heights[0]
    }

    /// Gives the [`height`](Self::height) of many points at once. The two slices must be equally long.
    pub fn heights(&self, points: &[Vec2], heights: &mut [f32]) -> Result<()> {
        check_batch(points, "heights", heights.len()).map(|()| self.heights_for(None, points, heights))
    }

    /// The heights that a body meets, to which its own wake does not add.
    pub(in crate::water) fn heights_for(&self, body: Option<Id>, points: &[Vec2], heights: &mut [f32]) {
        self.simd.run(Heights { surface: self, points, heights });
        self.add_wake_heights(body, points, heights);
    }

    /// The height, normal and velocity of the surface at a point.
    pub fn sample(&self, point: Vec2) -> Result<SurfaceSample> {
        let mut sample = [SurfaceSample::default()];
        self.samples_with(SimdLevel::SCALAR, &[point], &mut sample)?;
        Ok(sample[0])
    }

    /// Gives the [`sample`](Self::sample) of many points at once. The two slices must be equally long.
    pub fn samples(&self, points: &[Vec2], samples: &mut [SurfaceSample]) -> Result<()> {
        self.samples_with(self.simd, points, samples)
    }

    fn samples_with(&self, simd: SimdLevel, points: &[Vec2], samples: &mut [SurfaceSample]) -> Result<()> {
        check_batch(points, "samples", samples.len())?;
        let probe =
            |point: &Vec2| Probe { point: Vec3::new(point.x, f32::MAX, point.y), footprint: [0.0; 3] };
        let result = |reading: Reading| SurfaceSample {
            height: reading.height,
            normal: reading.normal(),
            velocity: reading.velocity + reading.current,
        };
        if self.wakes.is_empty() {
            simd.run(Readings { surface: self, items: points, results: samples, probe, result });
        } else {
            points
                .iter()
                .zip(samples)
                .for_each(|(point, sample)| *sample = result(self.read_at(probe(point).point)));
        }
        Ok(())
    }

    /// The water's velocity at a point, in m/s. It is the current, plus waves that fade with depth. Above the
    /// surface it is the surface's velocity.
    pub fn flow(&self, point: Vec3) -> Result<Vec3> {
        check_point("point", point)?;
        let reading = self.read_at(point);
        Ok(reading.velocity + reading.current)
    }

    pub(in crate::water) fn is_above(&self, other: &Self, point: Vec3) -> bool {
        let ([low, high], [other_low, other_high]) =
            (self.height_range(point.xz()), other.height_range(point.xz()));
        low > other_high || (high > other_low && self.height_at(point.xz()) > other.height_at(point.xz()))
    }

    pub(crate) fn read_at(&self, point: Vec3) -> Reading {
        let (probe, mut reading) = ([Probe { point, footprint: [0.0; 3] }], [Reading::default()]);
        self.read_with(SimdLevel::SCALAR, &probe, &mut reading);
        self.add_wakes(None, &probe, &mut reading);
        reading[0]
    }

    /// Reads the waves, and leaves the wakes to be [added](Self::add_wakes).
    pub(crate) fn read(&self, probes: &[Probe], readings: &mut [Reading]) {
        self.read_with(self.simd, probes, readings);
    }

    fn read_with(&self, simd: SimdLevel, items: &[Probe], results: &mut [Reading]) {
        simd.run(Readings {
            surface: self,
            items,
            results,
            probe: |probe: &Probe| *probe,
            result: |reading| reading,
        });
    }
}

fn check_batch(points: &[Vec2], output: &'static str, length: usize) -> Result<()> {
    check_count(output, length, points.len()..=points.len())?;
    let mut coordinates = points.iter().flat_map(|point| point.to_array());
    coordinates.try_for_each(|value| check_range("point", value, -MAX_DISTANCE..=MAX_DISTANCE))
}
