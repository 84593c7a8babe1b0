//! Checksums of game state, and random numbers that are hashes of a key.
//!
//! No generator keeps state, so a draw does not depend on how many were made before it, or on which thread.

use std::fmt;

use glam::{DVec3, Mat3, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Pose;
use crate::base::{ActiveTable, Id};

/// A 64-bit digest that is the same on every CPU. It finds accidents, and does not stop forgery.
///
/// ```
/// # use welter::{Environment, glam::Vec3};
/// # let env = Environment::default();
/// let mut sum = env.checksum();
/// sum.add(Vec3::new(1.0, 2.0, 3.0)); // state of the game's own
/// println!("{sum}");
/// ```
#[doc(alias("hash", "desync", "determinism"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checksum(u64);

impl Checksum {
    /// Mixes a value into the digest. The order of values matters.
    pub fn add(&mut self, value: impl Hashable) {
        value.add_to(self);
    }

    /// The digest of one value.
    pub fn of(value: impl Hashable) -> Self {
        let mut sum = Self::default();
        sum.add(value);
        sum
    }

    /// The digest as a number.
    pub fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A value that can be mixed into a [`Checksum`].
pub trait Hashable {
    /// Mixes the value into `sum`.
    fn add_to(&self, sum: &mut Checksum);
}

impl Hashable for u64 {
    /// Mixes the bits with the increment and the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
    fn add_to(&self, sum: &mut Checksum) {
        let mut bits = (sum.0 ^ self).wrapping_add(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        sum.0 = bits ^ (bits >> 31);
    }
}

macro_rules! hash_as {
    ($($type:ty: |$value:ident| $plain:expr;)*) => {$(
        impl Hashable for $type {
            fn add_to(&self, sum: &mut Checksum) {
                let $value = *self;
                sum.add($plain);
            }
        }
    )*};
}

// Adding zero turns -0 into +0, because CPUs disagree on the sign of `max(0.0, -0.0)`.
hash_as! {
    f32: |value| (value + 0.0).to_bits();
    f64: |value| (value + 0.0).to_bits();
    bool: |value| u64::from(value);
    u32: |value| u64::from(value);
    usize: |value| value as u64;
    Id: |id| id.to_bits();
    Checksum: |digest| digest.0;
    Vec2: |vector| vector.to_array();
    Vec3: |vector| vector.to_array();
    DVec3: |vector| vector.to_array();
    Quat: |rotation| rotation.to_array();
    Mat3: |matrix| matrix.to_cols_array();
    Pose: |pose| (pose.position, pose.rotation);
}

impl<T: Hashable + ?Sized> Hashable for &T {
    fn add_to(&self, sum: &mut Checksum) {
        (**self).add_to(sum);
    }
}

impl<T: Hashable, const N: usize> Hashable for [T; N] {
    fn add_to(&self, sum: &mut Checksum) {
        self.iter().for_each(|item| sum.add(item));
    }
}

impl<T: Hashable> Hashable for [T] {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.len());
        self.iter().for_each(|item| sum.add(item));
    }
}

impl<T: Hashable> Hashable for ActiveTable<T> {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.capacity(), self.len()], self.sum_of(|id, row| Checksum::of((id, row)).to_bits())));
    }
}

impl<T: Hashable> Hashable for Option<T> {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.as_slice());
    }
}

impl<A: Hashable, B: Hashable> Hashable for (A, B) {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(&self.0);
        sum.add(&self.1);
    }
}

/// A number in `0.0..1.0` that depends on `key` alone, and is the same on every CPU.
#[doc(alias("rng", "rand"))]
pub fn random(key: impl Hashable) -> f32 {
    (Checksum::of(key).0 >> 40) as f32 / (1 << 24) as f32
}
