//! A picture of where a patch has fuel.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, check_count, require};
use crate::math::{Checksum, Hashable};

/// Says where a [`GroundFuel`](super::GroundFuel) has fuel, at a bit for each texel. Its columns run along X and its rows along Z.
/// Clones share their memory.
///
/// ```
/// # use welter::{FuelMask, GroundFuel, Region, glam::{UVec2, Vec2}};
/// // Grass over 4 km, with a road along Z every 100 m.
/// let mask = FuelMask::from_fn(UVec2::splat(2000), |texel| texel.x % 50 > 2)?;
/// let grass = GroundFuel::grass(Region::rectangle(4000.0, 4000.0)).with_mask(mask);
/// assert!(grass.covers(Vec2::X * 50.0) && !grass.covers(Vec2::X * 102.0));
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "SavedMask", into = "SavedMask")]
#[doc(alias("splat map", "vegetation map", "paint"))]
pub struct FuelMask {
    size: UVec2,
    words: Arc<[u64]>,
    /// The sum of the words' digests.
    digest: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedMask {
    size: UVec2,
    words: Vec<u64>,
}

fn digest_of(index: usize, word: u64) -> u64 {
    Checksum::of((index, word)).to_bits()
}

fn word_count(size: UVec2) -> Result<usize> {
    size.to_array()
        .into_iter()
        .try_for_each(|side| check_count("mask", side as usize, 1..=FuelMask::MAX_SIDE))?;
    Ok((size.element_product() as usize).div_ceil(64))
}

impl FuelMask {
    /// The most texels along a side.
    pub const MAX_SIDE: usize = 1 << 14;

    /// Makes a mask of this many columns and rows. `has_fuel` is asked about each texel.
    pub fn from_fn(size: UVec2, mut has_fuel: impl FnMut(UVec2) -> bool) -> Result<Self> {
        let mut words = vec![0; word_count(size)?];
        for (index, texel) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))).enumerate()
        {
            words[index / 64] |= u64::from(has_fuel(texel)) << (index % 64);
        }
        SavedMask { size, words }.try_into()
    }

    /// How many columns and rows it has.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Whether a texel has fuel. One outside the mask has none.
    #[inline]
    pub fn has_fuel(&self, texel: UVec2) -> bool {
        let index = texel.y as usize * self.size.x as usize + texel.x as usize;
        texel.cmplt(self.size).all() && self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// The texels between two corners, each of which is from 0 to 1 across the mask.
    #[inline]
    fn texels(&self, corners: [Vec2; 2]) -> impl Iterator<Item = UVec2> + use<> {
        let [low, high] = corners.map(|corner| (corner * self.size.as_vec2()).as_uvec2().min(self.size - 1));
        (low.y..high.y + 1).flat_map(move |y| (low.x..high.x + 1).map(move |x| UVec2::new(x, y)))
    }

    #[inline]
    pub(super) fn has_fuel_within(&self, corners: [Vec2; 2]) -> bool {
        self.texels(corners).any(|texel| self.has_fuel(texel))
    }

    /// Sets those texels between two corners whose middles `picks` gives true for.
    pub(super) fn paint(&mut self, corners: [Vec2; 2], has_fuel: bool, picks: impl Fn(Vec2) -> bool) {
        for texel in self.texels(corners) {
            if self.has_fuel(texel) != has_fuel && picks((texel.as_vec2() + 0.5) / self.size.as_vec2()) {
                let index = texel.dot(UVec2::new(1, self.size.x)) as usize;
                let word = &mut Arc::make_mut(&mut self.words)[index / 64];
                let old = std::mem::replace(word, *word ^ 1 << (index % 64));
                self.digest = self
                    .digest
                    .wrapping_add(digest_of(index / 64, *word))
                    .wrapping_sub(digest_of(index / 64, old));
            }
        }
    }
}

impl TryFrom<SavedMask> for FuelMask {
    type Error = Error;

    fn try_from(SavedMask { size, words }: SavedMask) -> Result<Self> {
        require("mask", words.len() == word_count(size)?)?;
        let digest = words
            .iter()
            .enumerate()
            .fold(0_u64, |sum, (index, &word)| sum.wrapping_add(digest_of(index, word)));
        Ok(Self { size, words: words.into(), digest })
    }
}

impl From<FuelMask> for SavedMask {
    fn from(mask: FuelMask) -> Self {
        Self { size: mask.size, words: mask.words.to_vec() }
    }
}

impl PartialEq for FuelMask {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.digest) == (other.size, other.digest)
    }
}

impl std::fmt::Debug for FuelMask {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("FuelMask").field("size", &self.size).finish_non_exhaustive()
    }
}

impl Hashable for FuelMask {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.size.to_array(), self.digest));
    }
}
