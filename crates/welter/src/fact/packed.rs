//! Short forms of numbers, for the network.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Id, MAX_DISTANCE};
use crate::math::{Checksum, Hashable};

/// A place in the world, to 2 mm. It is counted from the first origin, so a server and a client can each shift their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point([i64; 3]);

impl Point {
    const PER_METRE: f64 = 512.0;

    pub fn new(point: Vec3, origin: DVec3) -> Self {
        Self(((point.as_dvec3() + origin) * Self::PER_METRE).to_array().map(|it| libm::round(it) as i64))
    }

    pub fn get(self, origin: DVec3) -> Vec3 {
        let point = DVec3::from(self.0.map(|it| it as f64)) / Self::PER_METRE - origin;
        point.as_vec3().clamp(Vec3::splat(-MAX_DISTANCE), Vec3::splat(MAX_DISTANCE))
    }
}

impl Hashable for Point {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.0.map(i64::cast_unsigned));
    }
}

/// The upper half of an `f32`, which is right to 0.4%. It is the format bfloat16.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bf16([u8; 2]);

impl Bf16 {
    pub fn new(value: f32) -> Self {
        Self(((value.to_bits().saturating_add(0x8000) >> 16) as u16).to_le_bytes())
    }

    /// It is never NaN.
    pub fn get(self) -> f32 {
        Some(f32::from_bits(u32::from(u16::from_le_bytes(self.0)) << 16))
            .filter(|it| !it.is_nan())
            .unwrap_or(0.0)
    }

    /// The value within limits, which its rounding may have passed.
    pub fn within(self, least: f32, most: f32) -> f32 {
        self.get().clamp(least, most)
    }

    pub fn of_vector(vector: Vec3) -> [Self; 3] {
        vector.to_array().map(Self::new)
    }

    pub fn vector(parts: [Self; 3]) -> Vec3 {
        parts.map(|part| part.within(-1.0e6, 1.0e6)).into()
    }
}

/// A number from 0 to 1, in 255 steps. It is 0 or 1 only if it was exactly that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Share(u8);

impl Share {
    pub fn new(share: f32) -> Self {
        Self(((255.0 * share + 0.5) as u8).clamp(u8::from(share > 0.0), 255 - u8::from(share < 1.0)))
    }

    pub fn get(self) -> f32 {
        f32::from(self.0) / 255.0
    }
}

/// A unit vector, to half a degree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Direction([i8; 3]);

impl Direction {
    pub fn new(way: Vec3) -> Self {
        let way = way * (127.0 / (way.abs().max_element() + 1.0e-20));
        Self(way.to_array().map(|it| libm::roundf(it) as i8))
    }

    pub fn get(self) -> Vec3 {
        Vec3::from(self.0.map(f32::from)).normalize_or(Vec3::Y)
    }
}

/// An id with its top bit at the bottom, so that a small key takes few bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PackedId(u64);

impl PackedId {
    pub fn new(id: Id) -> Self {
        Self(id.to_bits().rotate_left(1))
    }

    pub fn get(self) -> Id {
        Id::from_bits(self.0.rotate_right(1))
    }
}

/// Counts a value in steps, for a digest that is to ignore small changes. The steps miss the round numbers that games use.
pub(crate) fn coarse(value: impl Into<f64>, step: f64) -> u64 {
    (libm::floor(value.into() / step + 0.37) as i64).cast_unsigned()
}

/// The same in steps of a sixteenth to an eighth of the value itself.
pub(crate) fn relative(value: f32) -> u32 {
    (value + 0.0).to_bits() >> 20
}
