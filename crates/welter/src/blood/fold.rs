//! How stains become pools. The arithmetic and its order are a frozen contract.
//!
//! [`PoolRules::place`] holds the rule, both for a plain list of pools and for the marks in the world. Each brings its
//! own search: a list is indexed for a large batch of stains, and a cell of the world is scanned for the few that
//! land in a tick.

use std::f32::consts::PI;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::pool_index::{BATCH, PoolIndex};
use super::{Pool, Stain};
use crate::base::{Result, check_count, check_point, check_range};
use crate::math::{Checksum, Hashable};

/// What the fold does with one stain.
pub(super) enum Placement {
    /// The stain joins the pool with this index.
    Join(usize),
    /// The stain starts a pool.
    Start,
    /// The stain is dropped, because the list is full and no pool reaches it.
    Drop,
}

/// The numbers of the fold, and the fold itself for a plain list of pools.
///
/// ```
/// # use welter::{PoolRules, Stain, glam::Vec3};
/// let (rules, mut pools) = (PoolRules::default(), Vec::new());
/// rules.absorb(&mut pools, &[Stain::new(Vec3::ZERO, 0.1, 7), Stain::new(Vec3::X * 0.05, 0.1, 8)])?;
/// rules.spread(&mut pools)?;
/// assert_eq!((pools.len(), pools[0].seed, pools[0].age), (1, 7, 1));
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct PoolRules {
    /// A stain joins a pool whose centre is this near, in metres. The default is 0.1.
    pub merge_radius: f32,
    /// The number of pools at which a list counts as full. The default is 256.
    pub max_pools: usize,
    /// How many merge radii the pools of a full list reach. The default is 3.
    pub full_reach: f32,
    /// A pool's radius tends to this many times `sqrt(wetted / π)`. The default is 1.35.
    pub spread: f32,
    /// The share of the way there that it goes in a step. The default is 0.08.
    pub spread_rate: f32,
}

impl Default for PoolRules {
    fn default() -> Self {
        Self { merge_radius: 0.1, max_pools: 256, full_reach: 3.0, spread: 1.35, spread_rate: 0.08 }
    }
}

impl PoolRules {
    /// Takes stains in order. Each joins the first pool in the list that reaches it, or else starts one. It gives how
    /// many were dropped because the list was full. No pool is ever evicted.
    pub fn absorb(&self, pools: &mut Vec<Pool>, stains: &[Stain]) -> Result<usize> {
        self.check()?;
        stains.iter().try_for_each(|stain| check_stain(stain.position, stain.radius))?;
        let (mut index, mut dropped) = (PoolIndex::new(self.merge_radius * self.full_reach), 0);
        pools.iter().for_each(|pool| index.add(pool.center));
        let mut stains = stains.iter();
        while pools.len() < self.max_pools.max(1)
            && let Some(stain) = stains.next()
        {
            let is_full = pools.len() >= self.max_pools;
            match self.place(is_full, |reach| index.first(stain.position, pools, reach)) {
                Placement::Join(first) => pools[first].take(stain),
                Placement::Start => {
                    index.add(stain.position);
                    pools.push(Pool::new(stain.position, stain));
                }
                Placement::Drop => dropped += 1,
            }
        }
        // A full list gains no pool, so the remaining stains can be searched for in batches.
        for stains in stains.as_slice().chunks(BATCH) {
            dropped += index.absorb_batch(pools, stains, self.reach(true));
        }
        Ok(dropped)
    }

    /// Gives every pool one spread step. The world takes 60 in a second.
    pub fn spread(&self, pools: &mut [Pool]) -> Result<()> {
        self.check().map(|()| pools.iter_mut().for_each(|pool| self.spread_one(pool)))
    }

    /// Decides what becomes of a stain. `first_within` gives the first pool that is within some metres of it.
    #[inline]
    pub(super) fn place(&self, is_full: bool, first_within: impl FnOnce(f32) -> Option<usize>) -> Placement {
        match first_within(self.reach(is_full)) {
            Some(index) => Placement::Join(index),
            None if is_full => Placement::Drop,
            None => Placement::Start,
        }
    }

    /// Moves a pool's radius one step toward that of a disc with its wetted area.
    pub(super) fn spread_one(&self, pool: &mut Pool) {
        let target = (pool.wetted / PI).sqrt() * self.spread;
        pool.radius += (target - pool.radius) * self.spread_rate;
        pool.age = pool.age.saturating_add(1);
    }

    #[inline]
    fn reach(&self, is_full: bool) -> f32 {
        if is_full { self.merge_radius * self.full_reach } else { self.merge_radius }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("merge_radius", self.merge_radius, 1.0e-4..=100.0)?;
        check_count("max_pools", self.max_pools, 0..=1 << 24)?;
        check_range("full_reach", self.full_reach, 1.0..=100.0)?;
        check_range("spread", self.spread, 0.01..=100.0)?;
        check_range("spread_rate", self.spread_rate, 0.0..=1.0)
    }
}

#[inline]
pub(super) fn check_stain(position: Vec3, radius: f32) -> Result<()> {
    check_point("position", position)?;
    check_range("radius", radius, 1.0e-4..=100.0)
}

impl Hashable for PoolRules {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.max_pools, [self.merge_radius, self.full_reach, self.spread, self.spread_rate]));
    }
}
