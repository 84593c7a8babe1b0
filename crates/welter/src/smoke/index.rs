//! Finds the puffs near a place. It follows the list of puffs, whose order is the order in which smoke is summed.

use super::puff::Puff;
use crate::base::{Scratch, clear_and_reserve, clone_in_place, reserve_total};
use crate::geometry::{Bounds, BvhQuery, SlotIndex};

/// A puff's box in the tree is this many metres too large, and a share of its radius.
const MARGIN: [f32; 2] = [1.0, 0.3];
/// It also reaches as far ahead as the puff moves in this many seconds.
const LEAD_SECONDS: f32 = 2.0;
const WORDS: usize = 64;
/// A [`PuffSet`] has a bit for each of this many puffs.
pub(super) const MAX_PUFFS: usize = 64 * WORDS;

/// The numbers of the bits that are set in a word, from the lowest up.
#[inline]
pub(super) fn set_bits(word: u64) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// A set of indices into the list of puffs.
pub(super) struct PuffSet {
    /// One bit for each word that is not zero.
    used: u64,
    words: [u64; WORDS],
}

impl PuffSet {
    /// The indices, from the least up.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        set_bits(self.used).flat_map(move |word| set_bits(self.words[word]).map(move |bit| 64 * word + bit))
    }
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    /// The puff's number.
    number: u64,
    slot: u16,
    /// The leg of its way for which its box was made. A puff needs no new box until the next.
    leg: [u32; 5],
}

#[derive(Debug, Default)]
pub(super) struct PuffIndex {
    boxes: SlotIndex,
    /// Each puff's place among the boxes, in the order of the list.
    slots: Vec<Slot>,
    row_of: Vec<u16>,
    free: Vec<u16>,
    old_slots: Scratch<Vec<Slot>>,
}

clone_in_place!(PuffIndex { boxes, slots, row_of, free, old_slots });

impl PuffIndex {
    /// Brings the index up to date with a list that is in the order of the puffs' numbers.
    pub fn follow(&mut self, puffs: &[Puff], capacity: usize) {
        if puffs.is_empty() && self.slots.is_empty() {
            return;
        }
        let mut old = std::mem::take(&mut *self.old_slots);
        std::mem::swap(&mut self.slots, &mut old);
        clear_and_reserve(&mut self.slots, capacity);
        self.boxes.reserve(capacity);
        reserve_total(&mut self.row_of, capacity);
        reserve_total(&mut self.free, capacity);

        let mut next = 0;
        for (row, puff) in puffs.iter().enumerate() {
            while old.get(next).is_some_and(|gone| gone.number < puff.number) {
                self.release(old[next]);
                next += 1;
            }
            let kept = old.get(next).filter(|kept| kept.number == puff.number);
            next += usize::from(kept.is_some());
            match kept {
                Some(kept) if kept.leg == puff.leg() => {
                    self.row_of[usize::from(kept.slot)] = row as u16;
                    self.slots.push(*kept);
                }
                _ => self.place(puff, row, kept.map(|kept| kept.slot)),
            }
        }
        old.drain(..).skip(next).for_each(|gone| self.release(gone));
        old.reserve(capacity);
        *self.old_slots = old;
    }

    /// Gives the puff in a row the box for its present leg, in the slot that it has or in a new one.
    #[inline(never)]
    fn place(&mut self, puff: &Puff, row: usize, slot: Option<u16>) {
        let slot = slot.or_else(|| self.free.pop()).unwrap_or_else(|| {
            self.row_of.push(0);
            self.row_of.len() as u16 - 1
        });
        let (margin, lead) = (MARGIN[0] + MARGIN[1] * puff.radius, puff.velocity * LEAD_SECONDS);
        self.boxes.set_moving(slot.into(), puff.leg_bounds(), margin, lead);
        self.row_of[usize::from(slot)] = row as u16;
        self.slots.push(Slot { number: puff.number, slot, leg: puff.leg() });
    }

    #[inline(never)]
    fn release(&mut self, Slot { slot, .. }: Slot) {
        self.boxes.remove(slot.into());
        self.free.push(slot);
    }

    #[inline]
    pub fn any_near(&self, area: Bounds) -> bool {
        self.boxes.any(&area, |_| true)
    }

    /// The puffs that `query` may touch.
    #[inline]
    pub fn near(&self, query: &impl BvhQuery) -> PuffSet {
        let mut set = PuffSet { used: 0, words: [0; WORDS] };
        self.boxes.visit(query, |slot| {
            let row = usize::from(self.row_of[slot]);
            set.used |= 1 << (row / 64);
            set.words[row / 64] |= 1 << (row % 64);
        });
        set
    }
}
