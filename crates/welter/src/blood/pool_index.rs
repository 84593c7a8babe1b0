//! A spatial index over a list of pools, which finds the first one that reaches a point.

use std::hint::select_unpredictable;

use glam::Vec3;

use super::{Pool, Stain};

/// The slabs along each axis repeat after this many.
const SLABS: usize = 128;
/// This many pools have a bit in the index.
const BITS: usize = 256;
/// [`PoolIndex::absorb_batch`] takes at most this many stains, one for each bit of its masks.
pub(super) const BATCH: usize = 64;

/// Cuts space into slabs along each axis, which repeat. Each has a bit for every pool that may reach into it, so
/// the pools that all three of a point's slabs name come out in list order. Pools past the bits are all tried.
pub(super) struct PoolIndex {
    slabs: [[[u128; 2]; SLABS]; 3],
    count: usize,
    /// This is a little more than any pool's reach, to allow for rounding.
    reach: f32,
    slabs_per_metre: f32,
}

/// Gives the number of the first bit that is set, or [`BITS`] if none is.
#[inline]
fn first_bit([low, high]: [u128; 2]) -> usize {
    select_unpredictable(low != 0, low.trailing_zeros(), 128 + high.trailing_zeros()) as usize
}

#[inline]
fn without_first_bit([low, high]: [u128; 2]) -> [u128; 2] {
    [low & low.wrapping_sub(1), high & high.wrapping_sub(u128::from(low == 0))]
}

impl PoolIndex {
    pub fn new(reach: f32) -> Self {
        Self { slabs: [[[0; 2]; SLABS]; 3], count: 0, reach: 1.001 * reach, slabs_per_metre: 4.0 / reach }
    }

    /// Gives the slab of a coordinate. The slab never falls as `place` rises, so rounding cannot make a search miss a pool.
    #[inline]
    fn slab(&self, place: f32) -> u32 {
        // Adding 1.5 × 2²³ leaves the nearest whole number in the low bits.
        ((place * self.slabs_per_metre).clamp(-4.0e6, 4.0e6) + 12_582_912.0).to_bits()
    }

    /// Enters the list's next pool in every slab that it may reach into.
    pub fn add(&mut self, center: Vec3) {
        for axis in (0..3).filter(|_| self.count < BITS) {
            for slab in
                (self.slab(center[axis] - self.reach)..=self.slab(center[axis] + self.reach)).take(SLABS)
            {
                self.slabs[axis][slab as usize % SLABS][self.count / 128] |= 1 << (self.count % 128);
            }
        }
        self.count += 1;
    }

    #[inline]
    fn candidates(&self, point: Vec3) -> [u128; 2] {
        let bits = |axis: usize| &self.slabs[axis][self.slab(point[axis]) as usize % SLABS];
        let (x, y, z) = (bits(0), bits(1), bits(2));
        [x[0] & y[0] & z[0], x[1] & y[1] & z[1]]
    }

    /// Gives the index of the first pool whose centre is within `reach` of a point.
    pub fn first(&self, point: Vec3, pools: &[Pool], reach: f32) -> Option<usize> {
        let mut bits = self.candidates(point);
        while bits != [0; 2] {
            if pools[first_bit(bits)].reaches(point, reach) {
                return Some(first_bit(bits));
            }
            bits = without_first_bit(bits);
        }
        (BITS..pools.len()).find(|&pool| pools[pool].reaches(point, reach))
    }

    /// Folds stains into a full list that is not empty, and gives how many no pool reached.
    ///
    /// Whether a stain finds a pool cannot be guessed, so nothing branches on it. Most are settled by their first
    /// candidate, and the others are searched for afterwards.
    pub fn absorb_batch(&self, pools: &mut [Pool], stains: &[Stain], reach: f32) -> usize {
        // Each stain's first candidate is found, and then tested, in loops so short that the CPU overlaps several stains.
        let (mut firsts, mut has_more, mut is_found) = ([0; BATCH], 0_u64, 0_u64);
        for (first, stain) in firsts.iter_mut().zip(stains).rev() {
            let bits = self.candidates(stain.position);
            let [low, high] = without_first_bit(bits);
            (*first, has_more) =
                (first_bit(bits), has_more << 1 | u64::from((low | high != 0) | (pools.len() > BITS)));
        }
        for (first, stain) in firsts.iter_mut().zip(stains).rev() {
            // A stain with no candidate tests the first pool past the bits, or else the last pool, which cannot reach it.
            *first = (*first).min(pools.len() - 1);
            is_found = is_found << 1 | u64::from(pools[*first].reaches(stain.position, reach));
        }
        let mut unsettled = has_more & !is_found;
        while unsettled != 0 {
            let n = unsettled.trailing_zeros() as usize;
            let found = self.first(stains[n].position, pools, reach);
            (firsts[n], is_found) = (found.unwrap_or(0), is_found | u64::from(found.is_some()) << n);
            unsettled &= unsettled - 1;
        }
        let dropped = stains.len() - is_found.count_ones() as usize;
        while is_found != 0 {
            let n = is_found.trailing_zeros() as usize;
            pools[firsts[n]].take(&stains[n]);
            is_found &= is_found - 1;
        }
        dropped
    }
}
