//! Sends one client what its team knows, until the client has acknowledged each piece of it.

use std::collections::VecDeque;

use glam::Vec3;

use super::knowledge::Knowledge;
use super::wire::{Ack, Entry, Header, PIECE, begin, seal};
use crate::base::Tick;
use crate::fact::{Keeping, Showing, Urgency};

/// A piece goes before others as if it were this many metres nearer for each update that it has waited, so that none waits for ever.
const METRES_PER_UPDATE: f32 = 10.0;
/// An update counts as lost after at most this many more, since an acknowledgement names no older ones than 64.
const LONGEST_WAIT: f32 = 48.0;

/// One piece of what a handle stands for.
#[derive(Clone, Copy, Debug)]
struct Piece {
    handle: u32,
    number: u32,
    stamp: Tick,
    /// The update in which it was first due.
    since: u64,
    rank: f32,
}

#[derive(Debug)]
pub(super) struct Link {
    /// The index of its team's knowledge.
    pub knowledge: usize,
    pub focus: Option<Vec3>,
    /// The last update.
    pub bytes: Vec<u8>,
    /// The number of the update from which the client was told all anew, and that of the last.
    epoch: u64,
    sequence: u64,
    /// Whether the client is yet to be sent all that the team knows.
    is_joining: bool,
    waiting: Vec<Piece>,
    /// The pieces that were sent and not acknowledged, each after the number of its update.
    in_flight: VecDeque<(u64, Piece)>,
    /// About the most updates that pass until one is acknowledged.
    round_trip: f32,
    /// The last acknowledgement.
    acked: Ack,
}

impl Link {
    pub fn new(knowledge: usize) -> Self {
        let (bytes, waiting, in_flight, acked) = Default::default();
        Self {
            knowledge,
            focus: None,
            bytes,
            epoch: 0,
            sequence: 0,
            is_joining: true,
            waiting,
            in_flight,
            round_trip: 4.0,
            acked,
        }
    }

    /// Has the client forget all, and be told it anew.
    pub fn start_over(&mut self) {
        self.waiting.clear();
        self.in_flight.clear();
        self.is_joining = true;
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        if ack.latest > self.sequence {
            return;
        }
        let newly = (ack.latest.saturating_sub(64).max(self.epoch)..=ack.latest)
            .find(|&it| ack.has(it) && !self.acked.has(it));
        if let Some(oldest) = newly.filter(|_| ack.latest >= self.acked.latest) {
            self.round_trip = (0.98 * self.round_trip).max((self.sequence - oldest) as f32).min(LONGEST_WAIT);
            self.acked = ack;
        }
        self.in_flight.retain(|&(sequence, _)| !ack.has(sequence));
    }

    /// Whether the client has acknowledged all that its team knew at the last update.
    pub fn is_up_to_date(&self) -> bool {
        !self.is_joining && self.waiting.is_empty() && self.in_flight.is_empty()
    }

    fn enqueue(&mut self, handle: u32, knowledge: &Knowledge) {
        let known = &knowledge.facts[handle as usize];
        let piece = |number| Piece { handle, number, stamp: known.stamp, since: self.sequence, rank: 0.0 };
        self.waiting.extend((0..known.bytes.len().div_ceil(PIECE).max(1) as u32).map(piece));
    }

    /// Lists what is to be sent, with the most wanted last.
    fn gather(&mut self, knowledge: &Knowledge) {
        if std::mem::take(&mut self.is_joining) {
            self.epoch = self.sequence;
            for (known, handle) in knowledge.facts.iter().zip(0..) {
                if !known.bytes.is_empty() && known.keeping != Keeping::Event {
                    self.enqueue(handle, knowledge);
                }
            }
        }
        knowledge.changed.iter().for_each(|&handle| self.enqueue(handle, knowledge));
        let oldest_awaited = self.sequence.saturating_sub((self.round_trip + 2.0) as u64);
        while let Some((_, piece)) = self.in_flight.pop_front_if(|(sequence, _)| *sequence < oldest_awaited) {
            self.waiting.push(piece);
        }
        // A fact that changes while it waits keeps its place in the queue.
        self.waiting
            .sort_unstable_by_key(|piece| (piece.handle, piece.number, std::cmp::Reverse(piece.stamp)));
        self.waiting.dedup_by(|older, kept| {
            let is_same = (older.handle, older.number) == (kept.handle, kept.number);
            kept.since = if is_same { kept.since.min(older.since) } else { kept.since };
            is_same
        });
        self.waiting.retain_mut(|piece| {
            let known = &knowledge.facts[piece.handle as usize];
            let focus = self.focus.filter(|_| matches!(known.topic.showing, Showing::InSight(_)));
            let distance = focus.map_or(known.distance, |focus| focus.distance(known.topic.bounds.center()));
            let delay = match known.urgency {
                Urgency::High => -1.0e4,
                Urgency::Usual => 0.0,
                Urgency::Low => 500.0,
            };
            piece.rank = distance + delay - METRES_PER_UPDATE * (self.sequence - piece.since) as f32;
            // If the handle has ended quietly, the client may still have what it stood for before, so it is told that it is free.
            piece.stamp = if known.bytes.is_empty() && piece.number == 0 { known.stamp } else { piece.stamp };
            piece.stamp == known.stamp
        });
        self.waiting.sort_unstable_by(|a, b| {
            b.rank.total_cmp(&a.rank).then((b.handle, b.number).cmp(&(a.handle, a.number)))
        });
    }

    /// Makes the update with a number at a tick, of at most `budget` bytes.
    pub fn write_update(&mut self, knowledge: &Knowledge, (sequence, tick): (u64, Tick), budget: usize) {
        self.sequence = sequence;
        self.gather(knowledge);
        begin(&mut self.bytes, &Header { epoch: self.epoch, sequence: self.sequence, tick });
        while let Some(&piece) = self.waiting.last() {
            let (whole, before) = (&knowledge.facts[piece.handle as usize].bytes, self.bytes.len());
            let count = whole.len().div_ceil(PIECE) as u32;
            let entry = Entry {
                handle: piece.handle,
                age: tick - piece.stamp,
                piece: (count > 1).then_some([piece.number, count]),
                bytes: whole.chunks(PIECE).nth(piece.number as usize).unwrap_or_default(),
            };
            entry.append_to(&mut self.bytes);
            if self.bytes.len() > budget {
                self.bytes.truncate(before);
                break;
            }
            self.waiting.pop();
            self.in_flight.push_back((self.sequence, piece));
        }
        seal(&mut self.bytes);
    }
}
