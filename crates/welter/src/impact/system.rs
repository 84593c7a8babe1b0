//! How the environment shifts, checks and saves the impacts.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Explosion, ExplosionHit, Fireball, Impacts, Shot, Splash};
use crate::base::{Clock, OriginShift, PoolUse, Result, Saveable, check_count, check_range};
use crate::math::{Checksum, Hashable};
use crate::system::System;

impl System for Impacts {
    type Pools = [PoolUse; 0];

    fn pools(&self) -> Self::Pools {
        []
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.hits.iter_mut().for_each(|hit| hit.point -= shift);
        let past = self
            .fireballs
            .iter_mut()
            .map(|it| &mut it.explosion)
            .chain(self.hits.iter_mut().map(|it| &mut it.explosion));
        self.pending.iter_mut().chain(&mut self.explosions).chain(past).for_each(|it| it.position -= shift);
        self.shots.iter_mut().for_each(|shot| shot.position -= shift);
        self.splashes.iter_mut().for_each(|splash| splash.position -= shift);
    }
}

impl Hashable for Impacts {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.pending.as_slice());
        self.shots.iter().for_each(|shot| sum.add(([shot.position, shot.velocity], shot.mass)));
        self.fireballs.iter().for_each(|fireball| sum.add((fireball.explosion, fireball.age)));
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedImpacts {
    pending: Vec<Explosion>,
    shots: Vec<Shot>,
    fireballs: Vec<Fireball>,
    explosions: Vec<Explosion>,
    hits: Vec<ExplosionHit>,
    splashes: Vec<Splash>,
}

impl Saveable for Impacts {
    type Saved = SavedImpacts;

    fn saved(&self) -> SavedImpacts {
        let Self { pending, shots, fireballs, explosions, hits, splashes, .. } = self.clone();
        SavedImpacts { pending, shots, fireballs, explosions, hits, splashes }
    }

    fn from_saved(record: SavedImpacts, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedImpacts { pending, shots, fireballs, explosions, hits, splashes } = record;
        check_count("fireballs", fireballs.len(), 0..=Self::MAX_FIREBALLS)?;
        fireballs.iter().try_for_each(|it| {
            it.explosion.check().and(check_range("age", it.age, 0.0..=Fireball::SCORCH_SECONDS))
        })?;
        pending.iter().chain(&explosions).try_for_each(Explosion::check)?;
        shots.iter().try_for_each(Shot::check)?;
        Ok(Self { pending, shots, fireballs, explosions, hits, splashes, crowds: Default::default() })
    }
}
