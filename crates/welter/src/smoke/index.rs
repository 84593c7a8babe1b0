//! Finds the puffs near a place. It follows the list of puffs, whose order is the order in which smoke is summed.

use glam::Vec3;

use super::puff::Puff;
use crate::base::{Scratch, clone_in_place};
use crate::geometry::{Bounds, BvhQuery, SlotIndex};

/// A puff's box in the tree is this many metres too large, and a share of its radius, so that it serves for about a second.
const MARGIN: [f32; 2] = [1.5, 0.25];
const WORDS: usize = 64;
/// A [`PuffSet`] has a bit for each of this many puffs.
pub(super) const MAX_PUFFS: usize = 64 * WORDS;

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
        let bits = |word: u64| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
        };
        bits(self.used).flat_map(move |word| bits(self.words[word]).map(move |bit| 64 * word + bit))
    }
}

#[derive(Debug, Default)]
pub(super) struct PuffIndex {
    boxes: SlotIndex,
    /// Each puff's number and its slot among the boxes, in the order of the list.
    slots: Vec<(u64, u16)>,
    row_of: Vec<u16>,
    free: Vec<u16>,
    old_slots: Scratch<Vec<(u64, u16)>>,
}

clone_in_place!(PuffIndex { boxes, slots, row_of, free, old_slots });

impl PuffIndex {
    /// Brings the index up to date with a list that is in the order of the puffs' numbers.
    pub fn follow(&mut self, puffs: &[Puff], capacity: usize) {
        if puffs.is_empty() && self.slots.is_empty() {
            return;
        }
        let Self { boxes, slots, row_of, free, old_slots } = self;
        std::mem::swap(slots, old_slots);
        slots.clear();
        slots.reserve(capacity);
        boxes.reserve(capacity);
        [&mut *row_of, &mut *free]
            .into_iter()
            .for_each(|list| list.reserve(capacity.saturating_sub(list.len())));

        // The slots of the puffs that have gone are freed first, so that there are never more slots than puffs.
        let mut rest = puffs.iter().peekable();
        old_slots.retain(|&(number, slot)| {
            while rest.next_if(|puff| puff.number < number).is_some() {}
            rest.next_if(|puff| puff.number == number).is_some() || {
                boxes.remove(slot.into());
                free.push(slot);
                false
            }
        });
        let mut kept = old_slots.iter().peekable();
        for (puff, row) in puffs.iter().zip(0..) {
            let slot = kept.next_if(|old| old.0 == puff.number).map(|old| old.1).or_else(|| free.pop());
            let slot = slot.unwrap_or_else(|| {
                row_of.push(0);
                row_of.len() as u16 - 1
            });
            slots.push((puff.number, slot));
            row_of[usize::from(slot)] = row;
            let rounding = 1.0e-3 + 1.0e-6 * puff.position.abs().max_element();
            let bounds = Bounds::around(puff.position, Vec3::splat(puff.radius + rounding));
            boxes.set(slot.into(), bounds, MARGIN[0] + MARGIN[1] * puff.radius);
        }
        old_slots.clear();
        old_slots.reserve(capacity);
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
