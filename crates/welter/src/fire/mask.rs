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

/// It has whichever is shorter: the bits, or the lengths of the runs of texels with fuel and without, in turn.
#[derive(Serialize, Deserialize)]
struct SavedMask {
    size: UVec2,
    #[serde(default)]
    words: Vec<u64>,
    #[serde(default)]
    runs: Vec<u16>,
}

/// Gives the runs of the first `count` bits, unless they would take more room than the words do.
fn runs_of(words: &[u64], count: usize) -> Option<Vec<u16>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < count {
        let (others, limit) =
            (if runs.len() % 2 == 0 { u64::MAX } else { 0 }, count.min(start + usize::from(u16::MAX)));
        let first_other = |word: usize| {
            let bits = (words[word] ^ others) & (u64::MAX << start.saturating_sub(64 * word));
            (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize)
        };
        let end = (start / 64..limit.div_ceil(64)).find_map(first_other).map_or(limit, |end| end.min(limit));
        runs.push((end - std::mem::replace(&mut start, end)) as u16);
        if runs.len() > 4 * words.len() {
            return None;
        }
    }
    Some(runs)
}

fn words_of(runs: &[u16], count: usize) -> Result<Vec<u64>> {
    require("mask", runs.iter().map(|&run| u64::from(run)).sum::<u64>() == count as u64)?;
    let (mut words, mut start) = (vec![0; count.div_ceil(64)], 0);
    for (index, &run) in runs.iter().enumerate() {
        let end = start + usize::from(run);
        while index % 2 == 0 && start < end {
            let length = (end - start).min(64 - start % 64);
            words[start / 64] |= (u64::MAX >> (64 - length)) << (start % 64);
            start += length;
        }
        start = end;
    }
    Ok(words)
}

fn digest_of(index: usize, word: u64) -> u64 {
    Checksum::of((index, word)).to_bits()
}

fn texel_count(size: UVec2) -> Result<usize> {
    size.to_array()
        .into_iter()
        .try_for_each(|side| check_count("mask", side as usize, 1..=FuelMask::MAX_SIDE))?;
    Ok(size.element_product() as usize)
}

impl FuelMask {
    /// The most texels along a side.
    pub const MAX_SIDE: usize = 1 << 14;

    /// Makes a mask of this many columns and rows. `has_fuel` is asked about each texel.
    pub fn from_fn(size: UVec2, mut has_fuel: impl FnMut(UVec2) -> bool) -> Result<Self> {
        let mut words = vec![0; texel_count(size)?.div_ceil(64)];
        for (index, texel) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))).enumerate()
        {
            words[index / 64] |= u64::from(has_fuel(texel)) << (index % 64);
        }
        SavedMask { size, words, runs: Vec::new() }.try_into()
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

    fn try_from(SavedMask { size, words, runs }: SavedMask) -> Result<Self> {
        let count = texel_count(size)?;
        let words = if words.is_empty() { words_of(&runs, count)? } else { words };
        let is_padded = words.last().is_some_and(|last| last >> ((count - 1) % 64) <= 1);
        require("mask", words.len() == count.div_ceil(64) && is_padded)?;
        let digest = words
            .iter()
            .enumerate()
            .fold(0_u64, |sum, (index, &word)| sum.wrapping_add(digest_of(index, word)));
        Ok(Self { size, words: words.into(), digest })
    }
}

impl From<FuelMask> for SavedMask {
    fn from(mask: FuelMask) -> Self {
        let runs = runs_of(&mask.words, mask.size.element_product() as usize).unwrap_or_default();
        Self { size: mask.size, words: if runs.is_empty() { mask.words.to_vec() } else { Vec::new() }, runs }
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
