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

/// A body to visit.
#[derive(Debug)]
pub(super) struct Visit {
    pub id: Id,
    /// Its index in the run.
    pub row: usize,
    /// Its frame if a water can reach it, and whether it is in a compartment.
    frame: Option<BodyFrame>,
    is_sheltered: bool,
}

impl Visit {
    pub fn new(id: Id, row: usize) -> Self {
        Self { id, row, frame: None, is_sheltered: false }
    }
}

/// The working memory and the results of one run of bodies in one step.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub visits: Vec<Visit>,
    pieces: Vec<PlacedPiece>,
    pub probes: Vec<Probe>,
    readings: Vec<Reading>,
    pub pushes: Vec<Push>,
    pub events: Vec<WaterEvent>,
    /// The bodies that have a push and were not reported.
    pub woken: Vec<Id>,
    /// The bodies that are out of the water and still owed an exit event.
    pub leaving: Vec<Id>,
    /// The bodies that have a push and may leave a wake, and those that are in a compartment's water.
    pub vessels: Vec<Id>,
    pub bathers: Vec<Id>,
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
        for list in [&mut self.woken, &mut self.leaving, &mut self.vessels, &mut self.bathers] {
            clear_and_reserve(list, floaters.len());
        }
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
        let Batch {
            visits, pieces, probes, readings, pushes, events, woken, leaving, vessels, bathers, ..
        } = batch;
        pieces.clear();
        probes.clear();
        events.clear();
        for Visit { id, row, frame, is_sheltered } in visits.iter_mut() {
            let shelter = floaters[*row].shelter(*id, waters);
            (*frame, *is_sheltered) =
                (floaters[*row].place((waters, shelter), pieces, probes), shelter.is_some());
        }
        readings.resize(probes.len(), Reading::default());
        // The probes of consecutive bodies in the same water are read in one call, which fills the SIMD
        // lanes.
        let near = || visits.iter().filter_map(|visit| Some((visit.id, visit.frame.as_ref()?)));
        let (mut rest, mut start, mut end, mut has_wakes) = (near().peekable(), 0, 0, false);
        while let Some((_, placed)) = rest.next() {
            end += placed.probes;
            if rest.peek().is_none_or(|next| next.1.water != placed.water) {
                let surface = waters.surface_in(placed.water);
                surface.read(&probes[start..end], &mut readings[start..end]);
                (start, has_wakes) = (end, has_wakes || !surface.wakes().is_empty());
            }
        }
        if has_wakes {
            near().fold(0, |start, (id, placed)| {
                let own = start..start + placed.probes;
                waters.surface_in(placed.water).add_wakes(Some(id), &probes[own.clone()], &mut readings[own]);
                start + placed.probes
            });
        }

        let mut samples = pieces.iter().zip(readings.iter());
        for Visit { id, row, frame, is_sheltered } in visits.iter() {
            let floater = &mut floaters[*row];
            let was_reported = floater.reported;
            if let Some(push) =
                floater.step(*id, (frame.as_ref(), *is_sheltered), waters, &mut samples, clock, events)
            {
                pushes.push(push);
                woken.extend((!was_reported).then_some(*id));
            }
            let is_awake = was_reported || pushes.last().is_some_and(|push| push.body == *id);
            vessels.extend((floater.drag.streamlining > 0.0 && is_awake).then_some(*id));
            bathers.extend((*is_sheltered && floater.contact.is_wet()).then_some(*id));
            if floater.contact.is_leaving() {
                leaving.push(*id);
            }
        }
    }
}
