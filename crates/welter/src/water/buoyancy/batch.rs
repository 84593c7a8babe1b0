//! The bodies of a run of rows, which are floated together and apart from all others.

use super::floater::{BodyFrame, Floater};
use super::loads::PlacedPiece;
use super::{Push, WaterEvent};
use crate::base::{Clock, Id, clear_and_reserve};
use crate::water::Waters;
use crate::water::waves::{Probe, Reading};

/// Working memory for one step.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// Each body's id and place in the run, and its placement if the water can reach it.
    pub visits: Vec<(Id, usize, Option<BodyFrame>)>,
    pieces: Vec<PlacedPiece>,
    pub probes: Vec<Probe>,
    readings: Vec<Reading>,
    pub pushes: Vec<Push>,
    pub events: Vec<WaterEvent>,
    /// Those that are owed an exit event.
    pub leaving: Vec<Id>,
}

impl Batch {
    pub const ROWS: usize = 128;

    /// Sizes the lists for the worst step of these bodies, propellers included.
    pub fn preallocate(&mut self, floaters: &[Floater]) {
        let pieces = floaters.iter().map(|floater| floater.displacement.piece_count() + 1).sum();
        clear_and_reserve(&mut self.visits, floaters.len());
        clear_and_reserve(&mut self.pieces, pieces);
        clear_and_reserve(&mut self.probes, pieces);
        clear_and_reserve(&mut self.readings, pieces);
        clear_and_reserve(&mut self.pushes, floaters.len());
        // A body can leave one water and enter another in one step.
        clear_and_reserve(&mut self.events, 2 * floaters.len());
        clear_and_reserve(&mut self.leaving, floaters.len());
    }

    pub fn step(&mut self, floaters: &mut [Floater], waters: &Waters, clock: &Clock) {
        let Self { visits, pieces, probes, readings, pushes, events, leaving } = self;
        pieces.clear();
        for (_, row, placed) in visits.iter_mut() {
            *placed = floaters[*row].place(waters, pieces, probes);
        }
        readings.resize(probes.len(), Reading::default());
        // Bodies that follow each other in one water are read in one go.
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
            pushes.extend(floater.step(*id, placed.as_ref(), waters, &mut samples, clock, events));
            if floater.contact.is_leaving() {
                leaving.push(*id);
            }
        }
    }
}
