//! Floats one run of consecutive bodies. A batch shares nothing with the others, so it can go to any thread.
//!
//! It first lists where every body needs the water read, then reads the waves at all those points with SIMD,
//! and then solves each body.

use super::floater::{BodyFrame, Floater};
use super::loads::PlacedPiece;
use super::{Push, WaterEvent};
use crate::base::{Clock, Id, clear_and_reserve};
use crate::math::{Kernel, Lanes};
use crate::water::Waters;
use crate::water::waves::{Probe, Reading};

/// The working memory and the results of one run of bodies in one step.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// Each body to visit: its id, its index in the run, and its frame if a water can reach it.
    pub visits: Vec<(Id, usize, Option<BodyFrame>)>,
    pieces: Vec<PlacedPiece>,
    pub probes: Vec<Probe>,
    readings: Vec<Reading>,
    pub pushes: Vec<Push>,
    pub events: Vec<WaterEvent>,
    /// The bodies that have a push and were not reported.
    pub woken: Vec<Id>,
    /// The bodies that are out of the water and still owed an exit event.
    pub leaving: Vec<Id>,
    /// Whether the lists have been sized since a body of the run came or changed its shape.
    pub is_sized: bool,
}

impl Batch {
    pub const ROWS: usize = 128;

    /// Sizes the lists for the worst step of these bodies, propellers included.
    pub fn preallocate(&mut self, floaters: &[Floater]) {
        let pieces = floaters.iter().map(|floater| floater.displacement.piece_count() + 1).sum();
        self.is_sized = true;
        clear_and_reserve(&mut self.visits, floaters.len());
        clear_and_reserve(&mut self.pieces, pieces);
        clear_and_reserve(&mut self.probes, pieces);
        clear_and_reserve(&mut self.readings, pieces);
        clear_and_reserve(&mut self.pushes, floaters.len());
        // A body can leave one water and enter another in one step.
        clear_and_reserve(&mut self.events, 2 * floaters.len());
        clear_and_reserve(&mut self.woken, floaters.len());
        clear_and_reserve(&mut self.leaving, floaters.len());
    }

    pub fn step(&mut self, floaters: &mut [Floater], waters: &Waters, clock: &Clock) {
        waters.simd().run(Step { batch: self, floaters, waters, clock });
    }
}

/// A batch's step. It works on one body at a time, and is a kernel for the sake of the wider instruction sets' registers.
struct Step<'a> {
    batch: &'a mut Batch,
    floaters: &'a mut [Floater],
    waters: &'a Waters,
    clock: &'a Clock,
}

impl Kernel for Step<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self { batch, floaters, waters, clock } = self;
        let Batch { visits, pieces, probes, readings, pushes, events, woken, leaving, .. } = batch;
        pieces.clear();
        probes.clear();
        events.clear();
        for (_, row, placed) in visits.iter_mut() {
            *placed = floaters[*row].place(waters, pieces, probes);
        }
        readings.resize(probes.len(), Reading::default());
        // The probes of consecutive bodies in the same water are read in one call, which fills the SIMD
        // lanes.
        let (mut near, mut start, mut end) =
            (visits.iter().filter_map(|visit| visit.2.as_ref()).peekable(), 0, 0);
        while let Some(placed) = near.next() {
            end += placed.probes;
            if near.peek().is_none_or(|next| next.water != placed.water) {
                waters.entries.row(placed.water).surface.read(&probes[start..end], &mut readings[start..end]);
                start = end;
            }
        }

        let mut samples = pieces.iter().zip(readings.iter());
        for (id, row, placed) in visits.iter() {
            let floater = &mut floaters[*row];
            let was_reported = floater.reported;
            if let Some(push) = floater.step(*id, placed.as_ref(), waters, &mut samples, clock, events) {
                pushes.push(push);
                woken.extend((!was_reported).then_some(*id));
            }
            if floater.contact.is_leaving() {
                leaving.push(*id);
            }
        }
    }
}
