//! One tick of buoyancy: it picks the bodies to visit, floats them batch by batch, and gathers the results in id order.

use super::Buoyancy;
use super::batch::{Batch, Visit};
use super::step_buffers::StepBuffers;
use crate::base::{Clock, Threads, clear_and_reserve, give_back, parallel_for_each, reserve_total};
use crate::water::Waters;

/// With fewer bodies to visit than this, other threads would cost more than they save.
const MIN_PARALLEL_BODIES: usize = 512;

impl Buoyancy {
    pub(crate) fn step(&mut self, waters: &mut Waters, clock: &Clock, threads: Option<&dyn Threads>) {
        self.preallocate();
        self.step_compartments(waters, clock);
        let floaters = &self.floaters;
        give_back(&mut self.unreported);
        self.unreported.sort_unstable();
        self.unreported.dedup();
        self.unreported
            .retain(|&id| floaters.active_row_of(id).is_some_and(|row| floaters.row(row).motion.is_none()));
        self.choose_visits(waters);

        let StepBuffers { batches, busy, visited, .. } = &mut *self.scratch;
        let (shared, threads) = (&*waters, threads.filter(|_| visited.len() >= MIN_PARALLEL_BODIES));
        let rows =
            busy.iter().flat_map(|&n| batches[n].visits.iter().map(move |it| n * Batch::ROWS + it.row));
        let runs = self.floaters.edit_rows(rows).chunks_mut(Batch::ROWS).zip(batches);
        parallel_for_each(threads, runs.filter(|run| !run.1.visits.is_empty()), |(rows, batch)| {
            batch.step(rows, shared, clock)
        });
        self.gather_results();
        self.leave_wakes(waters);
    }

    /// Empties the lists, and sizes them for the worst step, so that only a change of bodies allocates.
    fn preallocate(&mut self) {
        let (bodies, buffers) = (self.floaters.len(), &mut *self.scratch);
        buffers.busy.drain(..).for_each(|batch| buffers.batches[batch].visits.clear());
        buffers.batches.resize_with(bodies.div_ceil(Batch::ROWS), Batch::default);
        let runs = self.floaters.rows().chunks(Batch::ROWS).zip(&mut buffers.batches);
        runs.filter(|run| !run.1.is_sized).for_each(|(rows, batch)| batch.preallocate(rows));
        reserve_total(&mut buffers.busy, buffers.batches.len());
        clear_and_reserve(&mut buffers.visited, 4 * bodies);
        clear_and_reserve(&mut buffers.woken, bodies);
        clear_and_reserve(&mut buffers.event_order, 2 * bodies);
        reserve_total(&mut self.due, 2 * bodies);
        reserve_total(&mut self.bathers, 2 * bodies);
        clear_and_reserve(&mut buffers.vessels, bodies);
        clear_and_reserve(&mut buffers.displaced, bodies);
        clear_and_reserve(&mut self.pushes, bodies);
        clear_and_reserve(&mut self.events, 2 * bodies);
        self.resting.preallocate(bodies);
    }

    /// Lists the bodies to visit: those that are due, and those that water may disturb.
    fn choose_visits(&mut self, waters: &Waters) {
        let Self { floaters, due, resting, scratch, .. } = self;
        let StepBuffers { batches, busy, visited, .. } = &mut **scratch;
        resting.follow(waters);
        due.sort_unstable();
        // In most ticks the bodies that were visited last are reported again.
        if resting.restless == *due {
            resting.restless.clear();
        }
        visited.append(&mut resting.restless);
        visited.extend_from_slice(due);
        visited.sort_unstable();
        visited.dedup();
        let mut rest = due.iter().copied().peekable();
        visited.retain(|&id| {
            let is_due = std::iter::from_fn(|| rest.next_if(|&other| other <= id)).last() == Some(id);
            let Some(row) = floaters.active_row_of(id) else { return false };
            let is_visited = is_due || !resting.settle(id, floaters.row(row), waters);
            if is_visited {
                let batch = &mut batches[row / Batch::ROWS];
                busy.extend(batch.visits.is_empty().then_some(row / Batch::ROWS));
                batch.visits.push(Visit::new(id, row % Batch::ROWS));
            }
            is_visited
        });
        resting.restless.extend_from_slice(visited);
        resting.end_tick();
        due.clear();
    }

    fn gather_results(&mut self) {
        let StepBuffers { batches, busy, woken, event_order, vessels, .. } = &mut *self.scratch;
        for &number in &*busy {
            let batch = &mut batches[number];
            self.pushes.append(&mut batch.pushes);
            self.due.append(&mut batch.leaving);
            woken.append(&mut batch.woken);
            vessels.append(&mut batch.vessels);
            self.bathers.append(&mut batch.bathers);
            event_order.extend(batch.events.iter().zip(0..).map(|(event, n)| (event.body, number, n)));
        }
        self.pushes.sort_unstable_by_key(|push| push.body);
        self.due.sort_unstable();
        woken.sort_unstable();
        event_order.sort_unstable();
        self.events.extend(event_order.iter().map(|&(_, batch, n)| batches[batch].events[n]));
    }
}
