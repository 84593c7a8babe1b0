//! Gives the blood of a hit the speed of what was hit.
//!
//! That speed shows only once the victim has moved for a tick. So a hit's droplets first get the speed of the deck under them, and are
//! set right in the next step.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::droplet::Droplet;
use super::wound::{HIT_SPURT_SECONDS, TELEPORT_SPEED, WoundState};
use crate::base::{ActiveTable, Id, MAX_SAVED_DISTANCE, OriginShift, Result, check_range, check_vector};
use crate::geometry::Solids;
use crate::math::{Checksum, Hashable};

/// A hit whose droplets do not have their thrower's speed yet.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Throw {
    point: Vec3,
    /// The game time of the hit.
    seconds: f64,
    /// The wound that it has left, and the solid or actor that was hit.
    wound: Option<Id>,
    body: Option<Id>,
    /// Where its thrower was in the first step, and the velocity of the deck then.
    seen: Option<[Vec3; 2]>,
}

impl Throw {
    pub fn new(point: Vec3, seconds: f64, wound: Option<Id>, body: Option<Id>) -> Self {
        Self { point, seconds, wound, body, seen: None }
    }

    pub fn check(&self) -> Result<()> {
        self.seen
            .into_iter()
            .flatten()
            .chain([self.point])
            .try_for_each(|it| check_vector("throw", it, MAX_SAVED_DISTANCE))?;
        check_range("throw", self.seconds as f32, -1.0e15..=1.0e15)
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.point -= shift;
        self.seen.iter_mut().for_each(|[place, _]| *place -= shift);
    }
}

impl Hashable for Throw {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.point, self.seconds), ([self.wound, self.body], self.seen)));
    }
}

impl Throw {
    /// Takes it one step on, and says whether it needs another. `deck` gives the velocity of the vessel under a point.
    pub fn follow(
        &mut self,
        (wounds, droplets): (&ActiveTable<WoundState>, &mut [Droplet]),
        solids: &Solids,
        deck: &dyn Fn(Vec3) -> Vec3,
        step: f32,
    ) -> bool {
        let of_body = |body: Id| {
            solids
                .get(body)
                .map(|solid| solid.pose.position)
                .ok()
                .or_else(|| Some(solids.boxes_of(body).next()?.center))
        };
        let place =
            self.wound.and_then(|id| Some(wounds.get(id)?.wound.point)).or_else(|| of_body(self.body?));
        let (had, motion) = match self.seen {
            None => (Vec3::ZERO, [deck(self.point); 2]),
            Some([before, deck]) => {
                let own =
                    place.map(|place| (place - before) / step).filter(|it| it.length() <= TELEPORT_SPEED);
                (deck, [own.unwrap_or(deck), deck])
            }
        };
        for droplet in droplets.iter_mut().filter(|_| motion[0] != had) {
            let delay = (droplet.launched - self.seconds) as f32;
            if droplet.is_spray
                && droplet.body == self.body
                && (0.0..=HIT_SPURT_SECONDS).contains(&delay)
                && droplet.start.abs_diff_eq(self.point + had * delay, 1.0e-2)
            {
                droplet.set_motion(motion, self.seconds);
            }
        }
        self.seen = place.filter(|_| self.seen.is_none()).map(|place| [place, motion[1]]);
        self.seen.is_some()
    }
}
