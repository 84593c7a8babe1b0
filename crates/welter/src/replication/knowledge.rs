//! The facts that one team knows, each as it was when the team last perceived it.
//!
//! Nothing that is hidden may change what is kept here, or when. So a fact that is out of sight is treated alike whether it has
//! stayed, changed or ended: it goes only when its last place is seen, or at a turn of its own.

#![expect(clippy::disallowed_types, reason = "the map is only looked up in, and is not game state")]

use std::collections::HashMap;

use super::wire::append;
use crate::base::{OriginShift, Tick};
use crate::environment::Beholders;
use crate::fact::{Fact, Keeping, Kind, Showing, Topic, Urgency};
use crate::geometry::Bounds;
use crate::math::Checksum;
use crate::sight::Team;

/// An event is sent again for this many seconds to a client that has not acknowledged it.
const EVENT_SECONDS: f64 = 10.0;
/// What ends by itself within this many seconds needs no word when it is found gone.
const END_SLACK: f64 = 0.1;

#[derive(Debug)]
pub(super) struct Known {
    /// They are empty while the handle is free.
    pub bytes: Vec<u8>,
    /// The tick at which the handle came to stand for these.
    pub stamp: Tick,
    pub keeping: Keeping,
    pub urgency: Urgency,
    /// The topic as it was perceived, and how far that was from the team's nearest eye.
    pub topic: Topic,
    pub distance: f32,
    key: u64,
    /// The game time at which it ends by itself.
    until: f64,
    /// Whether it was not in sight at the last look, so that the next can wait for its turn.
    is_hidden: bool,
}

#[derive(Debug, Default)]
pub(super) struct Knowledge {
    /// A spectator has none, and perceives everything.
    pub team: Option<Team>,
    /// A fact's handle is its index here.
    pub facts: Vec<Known>,
    /// For each handle, the update in which its fact has to be listed again.
    due: Vec<u64>,
    /// The handle and the digest of each fact but the events, by its key.
    handles: HashMap<u64, (u32, Checksum)>,
    free: Vec<u32>,
    /// The handles that have changed since the last update.
    pub changed: Vec<u32>,
}

/// A fact that a system has listed. Its digest and its bytes are worked out only if some team needs them.
pub(super) struct Offer<'a> {
    pub topic: &'a Topic,
    pub key: u64,
    pub keeping: Keeping,
    pub urgency: Urgency,
    pub digest: &'a dyn Fn() -> Checksum,
    pub write: &'a dyn Fn(&mut Vec<u8>),
}

pub(super) fn key_of(kind: Kind, topic: &Topic) -> u64 {
    Checksum::of((topic.key, kind as u32)).to_bits()
}

pub(super) fn write_fact<F: Fact>(bytes: &mut Vec<u8>, fact: &F) {
    append(bytes, &(F::KIND, fact));
}

impl Knowledge {
    pub fn new(team: Option<Team>) -> Self {
        Self { team, ..Self::default() }
    }

    fn perceives(&self, senses: &Beholders, topic: &Topic) -> bool {
        self.team.is_none_or(|team| senses.perceives(team, topic))
    }

    /// Takes in a fact that is in the team's range, if the team perceives it and it is news.
    pub fn consider(&mut self, offer: &Offer, senses: &Beholders) {
        let topic = offer.topic;
        let is_sought = topic.is_new || topic.turns.is_sought(senses.update);
        let Some(&(handle, digest)) = self.handles.get(&offer.key) else {
            if is_sought && self.perceives(senses, topic) {
                let handle = self.free.pop().map_or(self.facts.len(), |handle| handle as usize);
                self.learn(handle, offer, senses);
            }
            return;
        };
        let (handle, known) = (handle as usize, &self.facts[handle as usize]);
        let (is_same, has_moved) =
            (digest == (offer.digest)(), !topic.drifts && topic.has_moved_from(&known.topic));
        // What is dropped when it is out of sight has to be looked at even while it stays as it is.
        let is_tried = offer.keeping == Keeping::InSight && topic.turns.is_sought(senses.update);
        if is_same && !has_moved && !is_tried {
            self.due[handle] = topic.turns.next_check(senses.update);
            if topic.drifts {
                self.facts[handle].topic = *topic;
            }
            return;
        } else if !is_sought && known.is_hidden {
            return;
        }
        if is_same && self.perceives(senses, topic) {
            (self.facts[handle].topic, self.facts[handle].is_hidden) = (*topic, false);
            self.due[handle] = topic.turns.next_check(senses.update);
            return;
        }
        // A flame that goes out in the dark is seen to, though what is left of it is not.
        let is_seen_to_change = || !has_moved && !topic.drifts && self.perceives(senses, &known.topic);
        if !is_same && (self.perceives(senses, topic) || is_seen_to_change()) {
            self.learn(handle, offer, senses);
        }
    }

    fn learn(&mut self, handle: usize, offer: &Offer, senses: &Beholders) {
        let (&Offer { topic, key, keeping, urgency, .. }, clock) = (offer, senses.env.clock());
        let mut bytes =
            self.facts.get_mut(handle).map(|old| std::mem::take(&mut old.bytes)).unwrap_or_default();
        bytes.clear();
        (offer.write)(&mut bytes);
        let known = Known {
            bytes,
            stamp: clock.tick(),
            keeping,
            urgency,
            topic: *topic,
            distance: self.team.map_or(0.0, |team| senses.distance(team, topic)),
            key,
            until: clock.seconds()
                + if keeping == Keeping::Event { EVENT_SECONDS } else { topic.seconds_left.into() },
            is_hidden: false,
        };
        let due = topic.turns.next_check(senses.update);
        match self.facts.get_mut(handle) {
            Some(old) => (*old, self.due[handle]) = (known, due),
            None => _ = (self.facts.push(known), self.due.push(due)),
        }
        if keeping != Keeping::Event {
            self.handles.insert(key, (handle as u32, (offer.digest)()));
        }
        self.changed.push(handle as u32);
    }

    /// Goes through the facts that were due in this update and were not found as the team knows them.
    pub fn drop_outdated(&mut self, senses: &Beholders) {
        let (update, clock) = (senses.update, senses.env.clock());
        for handle in 0..self.due.len() {
            if self.due[handle] > update {
                continue;
            }
            let Known { ref topic, keeping, until, is_hidden, .. } = self.facts[handle];
            let (has_ended, is_sought) =
                (clock.seconds() + END_SLACK >= until, topic.turns.is_sought(update));
            // What has become too small to see is kept, or it would be sent again and again as a player walks about.
            let is_in_range = || {
                self.team
                    .is_none_or(|team| senses.in_range(&Topic { reach: f32::MAX, ..*topic }).contains(team))
            };
            let is_dropped = match keeping {
                _ if has_ended => true,
                Keeping::Event => false,
                Keeping::InSight if is_sought => true,
                Keeping::InRange if is_sought && !is_in_range() => true,
                _ => (is_sought || !is_hidden) && self.perceives(senses, topic),
            };
            let next = if keeping == Keeping::Event { update + 20 } else { topic.turns.next_check(update) };
            let known = &mut self.facts[handle];
            (self.due[handle], known.is_hidden) = (if is_dropped { u64::MAX } else { next }, true);
            if is_dropped {
                known.bytes.clear();
                known.stamp = clock.tick();
                self.handles.remove(&known.key);
                self.free.push(handle as u32);
                self.changed.extend((!has_ended).then_some(handle as u32));
            }
        }
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        let placed = self.facts.iter_mut().map(|known| &mut known.topic);
        for topic in placed.filter(|topic| matches!(topic.showing, Showing::InSight(_))) {
            topic.bounds = Bounds { low: topic.bounds.low - shift, high: topic.bounds.high - shift };
            topic.core = topic.core.map(|core| core - shift);
        }
    }
}
