//! One viewer's suspicions.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Alertness, Awareness, Cue};
use crate::base::{Clock, Id, MAX_SAVED_DISTANCE, Result, Tick, check_range, check_vector};
use crate::math::{Checksum, Hashable};

/// A viewer keeps this many suspicions. One more takes the place of the least pressing, if it is this many times as pressing.
const SLOTS: usize = 8;
const DISPLACING: f32 = 1.5;
/// A suspicion whose last cue is this many seconds old is as pressing as this share of its value.
const STALE_SECONDS: f64 = 1.0;
const STALE_SHARE: f32 = 0.1;

/// What a viewer suspects of one target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Suspicion {
    /// The enemy that is suspected. It is `None` for blood, and for the noises that no actor made.
    pub target: Option<Id>,
    /// How sure the viewer is, from 0 to 1.
    pub value: f32,
    /// What that amounts to.
    pub alertness: Alertness,
    /// Where to search: the place of the last cue, in metres.
    #[doc(alias("last known position", "investigate"))]
    pub place: Vec3,
    /// The last cue.
    pub cue: Cue,
    /// The game time of that cue.
    pub sensed_at: f64,
}

/// A viewer's alertness to a target has changed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct AlertEvent {
    /// The viewer.
    pub viewer: Id,
    /// Its alertness until now.
    pub before: Alertness,
    /// Its suspicion now.
    pub suspicion: Suspicion,
    /// The tick whose step made the event.
    pub tick: Tick,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Watcher {
    pub awareness: Awareness,
    pub(super) slots: [Option<Suspicion>; SLOTS],
    /// One that has lost its place in this step, which the game has yet to be told of.
    #[serde(skip)]
    displaced: Option<Suspicion>,
}

impl Watcher {
    pub(super) fn new(awareness: Awareness) -> Self {
        Self { awareness, slots: [None; SLOTS], displaced: None }
    }

    /// How much a suspicion's last cue would add in a second.
    fn urgency(&self, suspicion: &Suspicion) -> f32 {
        suspicion.cue.worth(&self.awareness, 1.0)[0]
    }

    pub(super) fn strongest(&self) -> Option<&Suspicion> {
        let rank = |it: &&Suspicion| {
            (it.alertness, it.value.to_bits(), it.sensed_at.to_bits(), self.urgency(it).to_bits())
        };
        self.slots.iter().flatten().max_by_key(rank)
    }

    /// Takes in a cue at a place that has lasted some seconds.
    pub fn notice(&mut self, (target, place): (Option<Id>, Vec3), cue: Cue, seconds: f32, clock: &Clock) {
        let ([gain, most], sensed_at) = (cue.worth(&self.awareness, seconds), clock.seconds());
        let fresh =
            Suspicion { target, value: gain.min(most), alertness: Alertness::Unaware, place, cue, sensed_at };
        if let Some(old) = self.slots.iter_mut().flatten().find(|old| old.target == target) {
            let value = (old.value + gain).min(most).max(old.value);
            // A smell that is too faint to add anything does not keep a suspicion from draining.
            if value > old.value || !matches!(cue, Cue::Scent(_)) {
                *old = Suspicion { value, alertness: old.alertness, ..fresh };
            }
            return;
        }
        let pressure = |place: &usize| match &self.slots[*place] {
            None => 0.0,
            Some(it) if sensed_at - it.sensed_at > STALE_SECONDS => STALE_SHARE * it.value,
            Some(it) => self.urgency(it),
        };
        let least = (0..SLOTS).min_by(|a, b| pressure(a).total_cmp(&pressure(b)));
        if let Some(place) =
            least.filter(|it| DISPLACING * pressure(it) < self.urgency(&fresh) && self.displaced.is_none())
        {
            self.displaced =
                self.slots[place].replace(fresh).filter(|old| old.alertness > Alertness::Unaware);
        }
    }

    /// Drains the suspicions that nothing has fed for a while, and tells of each change of alertness.
    pub(super) fn settle(&mut self, viewer: Id, clock: &Clock, events: &mut Vec<AlertEvent>) {
        events.extend(self.displaced.take().map(|old| {
            let suspicion = Suspicion { value: 0.0, alertness: Alertness::Unaware, ..old };
            AlertEvent { viewer, before: old.alertness, suspicion, tick: clock.tick() }
        }));
        for slot in &mut self.slots {
            let Some(suspicion) = slot else { continue };
            if clock.seconds() - suspicion.sensed_at > f64::from(self.awareness.hold_seconds) {
                suspicion.value =
                    (suspicion.value - clock.step_seconds() / self.awareness.drain_seconds).max(0.0);
            }
            let before = suspicion.alertness;
            suspicion.alertness = self.awareness.alertness(suspicion.value, before);
            if suspicion.alertness != before {
                events.push(AlertEvent { viewer, before, suspicion: *suspicion, tick: clock.tick() });
            }
            slot.take_if(|suspicion| suspicion.value == 0.0);
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let check = |it: &Suspicion| {
            check_range("suspicion", it.value, 0.0..=1.0).and(check_vector(
                "place",
                it.place,
                MAX_SAVED_DISTANCE,
            ))
        };
        self.slots.iter().flatten().try_for_each(check).and(self.awareness.check())
    }
}

impl Hashable for Watcher {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.awareness);
        sum.add(self.slots.map(|slot| {
            slot.map(|it| (((it.target, it.value), it.alertness as u32), (it.place, it.sensed_at)))
        }));
    }
}
