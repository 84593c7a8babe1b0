//! A client's side of replication.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::pace::Pace;
use super::wire::{Ack, Entry, Header, UpdateError, begin, open, seal, take};
use crate::base::{Id, Tick};
use crate::environment::{AnyFact, Environment, Stamp};
use crate::fact::{Keeping, Kind, Memo, Progress};

/// In each step this many facts are checked for whether the game still has their things.
const CHECKED: usize = 64;
/// No clock counts further.
const LAST_TICK: Tick = 1 << 48;

/// What a fact is about: its kind with its subject, or else with its handle.
type Subject = (Kind, Result<Id, u32>);

#[derive(Debug, Default)]
struct Slot {
    /// The tick of the latest entry that was taken in whole.
    stamp: Option<Tick>,
    subject: Option<Subject>,
    /// The tick of a later one that has come in part, and its pieces so far.
    partial: (Tick, BTreeMap<u32, Vec<u8>>),
}

#[derive(Debug)]
struct Held {
    fact: AnyFact,
    handle: u32,
    stamp: Tick,
    memo: Memo,
}

/// Takes in a [`Replicator`](crate::Replicator)'s updates, and steps a client's [`Environment`] by them.
///
/// The client's game adds its level as the server's does, with the same [keys](Id::from_key), and the bodies and actors that it is told
/// of. It calls [`step`](Self::step) in place of [`Environment::step`]. Each connection takes a new replica.
#[derive(Debug, Default)]
#[doc(alias("client", "netcode", "mirror"))]
pub struct Replica {
    epoch: u64,
    ack: Ack,
    ack_bytes: Vec<u8>,
    pace: Pace,
    /// The latest tick that any update of this epoch had, and whether the client's clock has been set to the server's.
    latest: Tick,
    has_clock: bool,
    slots: BTreeMap<u32, Slot>,
    held: BTreeMap<Subject, Held>,
    /// The facts that are to be applied in the next step, and the last one that was checked.
    pending: BTreeSet<Subject>,
    checked: Option<Subject>,
    /// The facts to withdraw, each with whether the server has started over.
    dropped: Vec<(Held, bool)>,
    events: Vec<(Tick, AnyFact)>,
}

impl Replica {
    /// Takes in an update, which the next [`step`](Self::step) applies. Updates may be lost, repeated or out of order.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), UpdateError> {
        let mut rest = open(bytes)?;
        let (header, mut entries) = (take::<Header>(&mut rest)?, Vec::new());
        if header.tick > LAST_TICK {
            return Err(UpdateError::Damaged);
        }
        while !rest.is_empty() {
            let entry = Entry::take_from(&mut rest)?;
            let is_whole = entry.piece.is_none() && !entry.bytes.is_empty();
            let fact =
                is_whole.then(|| AnyFact::decode(entry.bytes).ok_or(UpdateError::Damaged)).transpose()?;
            entries.push((header.tick.checked_sub(entry.age).ok_or(UpdateError::Damaged)?, entry, fact));
        }
        if header.epoch < self.epoch {
            return Ok(());
        } else if header.epoch > self.epoch {
            self.start_over(header.epoch);
        }
        self.ack.add(header.sequence);
        (self.latest, self.pace.heard) =
            (self.latest.max(header.tick), self.pace.heard.max(Some(header.tick)));
        entries.into_iter().for_each(|(stamp, entry, fact)| self.take_in(stamp, entry, fact));
        Ok(())
    }

    /// The bytes to send the server after an update, unreliably, for [`Replicator::acknowledge`](crate::Replicator::acknowledge).
    pub fn acknowledgement(&mut self) -> &[u8] {
        begin(&mut self.ack_bytes, &self.ack);
        seal(&mut self.ack_bytes);
        &self.ack_bytes
    }

    /// Runs a tick of a client, and applies the updates that have come. The waves, flames, smoke and blood move on, and bodies float,
    /// but nothing catches fire or explodes unless the server says so. Its events are the server's, each once.
    ///
    /// The first update sets the clock. From then on a tick is now and then doubled or left out, to keep up with the server's.
    pub fn step(&mut self, env: &mut Environment) {
        let tick = if self.has_clock { self.pace.next(env.tick(), env.clock().rate()) } else { self.latest };
        let clock = match self.held.range((Kind::Rules, Err(0))..).next().map(|(_, held)| &held.fact) {
            Some(AnyFact::Rules(rules)) => rules.clock_at(tick).ok(),
            _ => None,
        };
        self.has_clock |= clock.is_some();
        env.step_replica(clock, |env| {
            for (held, starts_over) in self.dropped.drain(..) {
                held.fact.withdraw(env, Stamp { tick: held.stamp, starts_over }, &held.memo);
            }
            if self.has_clock {
                self.apply(env);
            }
        });
    }

    /// Where the enemies are that the client's team has on [radar](crate::Actor::radar_range) and does not see.
    pub fn blips(&self, env: &Environment) -> impl Iterator<Item = Vec3> + use<'_> {
        let origin = env.origin();
        self.held.range((Kind::Blip, Err(0))..).filter_map(move |(_, held)| match &held.fact {
            AnyFact::Blip(blip) => Some(blip.0.get(origin)),
            _ => None,
        })
    }

    /// Whether the server has said how the water with this id is, which the client's game must then leave as it is.
    pub fn has_water(&self, id: Id) -> bool {
        self.held.contains_key(&(Kind::Water, Ok(id)))
    }

    /// Whether the client has something with this id only because the server has told of it, as it has another player's torch.
    pub fn has_made(&self, id: Id) -> bool {
        let kinds = [Kind::FireSource, Kind::Wound, Kind::Lamp, Kind::WindVolume, Kind::Water];
        kinds.into_iter().any(|kind| self.held.get(&(kind, Ok(id))).is_some_and(|held| held.memo.is_made))
    }

    fn start_over(&mut self, epoch: u64) {
        let mut old = std::mem::take(self);
        old.dropped.extend(old.held.into_values().map(|held| (held, true)));
        (self.epoch, self.ack, self.dropped) = (epoch, old.ack, old.dropped);
    }

    /// Makes a handle stand for what an entry says, unless the client knows later.
    fn take_in(&mut self, stamp: Tick, entry: Entry, mut fact: Option<AnyFact>) {
        let slot = self.slots.entry(entry.handle).or_default();
        if Some(stamp) <= slot.stamp || stamp < slot.partial.0 {
            return;
        } else if stamp > slot.partial.0 {
            slot.partial = (stamp, BTreeMap::new());
        }
        if let Some([number, count]) = entry.piece {
            slot.partial.1.insert(number, entry.bytes.to_vec());
            if slot.partial.1.len() < count as usize {
                return;
            }
            fact =
                AnyFact::decode(&Vec::from_iter(std::mem::take(&mut slot.partial.1).into_values().flatten()));
        }
        let identity =
            fact.as_ref().map(AnyFact::identity).filter(|&(_, keeping, _)| keeping != Keeping::Event);
        let subject = identity.map(|(kind, _, subject)| (kind, subject.ok_or(entry.handle)));
        slot.stamp = Some(stamp);
        // The subject of the old fact may have moved to another handle since.
        if let Some(old) = std::mem::replace(&mut slot.subject, subject).filter(|&old| Some(old) != subject)
            && self.held.get(&old).is_some_and(|held| held.handle == entry.handle)
        {
            self.dropped.extend(self.held.remove(&old).map(|held| (held, false)));
        }
        match (fact, subject) {
            (Some(fact), Some(subject)) if self.held.get(&subject).is_none_or(|held| held.stamp <= stamp) => {
                let memo = self.held.get(&subject).map(|held| held.memo).unwrap_or_default();
                self.held.insert(subject, Held { fact, handle: entry.handle, stamp, memo });
                self.pending.insert(subject);
            }
            (Some(fact), None) => self.events.push((stamp, fact)),
            _ => {}
        }
    }

    fn apply(&mut self, env: &mut Environment) {
        // A thing that the game has removed and adds again, as it streams its level, is given its state again.
        let after = self.checked.take().map_or(std::ops::Bound::Unbounded, std::ops::Bound::Excluded);
        for (&subject, held) in self.held.range((after, std::ops::Bound::Unbounded)).take(CHECKED) {
            self.pending.extend((!held.fact.can_apply(env)).then_some(subject));
            self.checked = Some(subject);
        }
        // A fact whose values make no sense is left out.
        self.pending.retain(|subject| {
            self.held.get_mut(subject).is_some_and(|Held { fact, stamp, memo, .. }| {
                let stamp = Stamp { tick: *stamp, starts_over: false };
                !fact.can_apply(env) || fact.apply(env, stamp, memo) == Ok(Progress::Ongoing)
            })
        });
        self.events.sort_by_key(|&(stamp, _)| stamp);
        for (tick, event) in self.events.drain(..) {
            event.apply(env, Stamp { tick, starts_over: false }, &mut Memo::default()).ok();
        }
    }
}
