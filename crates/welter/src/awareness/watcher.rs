//! One viewer's suspicions.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Alertness, Awareness, Cue};
use crate::base::{Clock, Id, MAX_SAVED_DISTANCE, Result, Tick, check_range, check_vector};
use crate::math::{Checksum, Hashable};

/// A viewer keeps this many suspicions. One more takes the place of the weakest, if it is the stronger.
const SLOTS: usize = 8;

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
}

impl Watcher {
    pub(super) fn new(awareness: Awareness) -> Self {
        Self { awareness, slots: [None; SLOTS] }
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
        // One that the game has been told of keeps its place until it has drained.
        let strength = |slot: &Option<Suspicion>| {
            slot.map_or(0.0, |it| it.value + f32::from(it.alertness > Alertness::Unaware))
        };
        let weakest = self.slots.iter_mut().min_by(|a, b| strength(a).total_cmp(&strength(b)));
        weakest.filter(|slot| strength(slot) < fresh.value).into_iter().for_each(|slot| *slot = Some(fresh));
    }

    /// Drains the suspicions that nothing has fed for a while, and tells of each change of alertness.
    pub(super) fn settle(&mut self, viewer: Id, clock: &Clock, events: &mut Vec<AlertEvent>) {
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
