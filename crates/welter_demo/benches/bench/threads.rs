//! Large ticks on Bevy's task pool, beside the same on one thread.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy::tasks::TaskPool;
use welter::{Environment, Threads};

use crate::crowds::{Crowd, Fleet, report_actors};
use crate::{Row, Samples};

#[derive(Default)]
struct Pool {
    tasks: TaskPool,
    was_used: AtomicBool,
}

impl Threads for Pool {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        self.was_used.store(true, Relaxed);
        self.tasks.scope(|scope| (0..self.tasks.thread_num()).for_each(|_| scope.spawn(async { work() })));
    }
}

pub fn run(rounds: usize) -> Vec<Row> {
    let (mut fleets, mut crowds) = ([10_000; 2].map(Fleet::new), [10_000; 2].map(Crowd::new));
    let (pool, mut bodies, mut viewers) = (Pool::default(), Sides::default(), Sides::default());
    for _ in 0..rounds / 2 {
        fleets.iter_mut().for_each(|fleet| _ = (fleet.ride(), fleet.report()));
        bodies.step(&pool, fleets.each_mut().map(|fleet| &mut fleet.env));
        fleets[0].assert_stepped();
    }
    for _ in 0..rounds / 2 {
        let actors = crowds[0].actors();
        crowds.iter_mut().for_each(|crowd| report_actors(&mut crowd.env, &actors));
        viewers.step(&pool, crowds.each_mut().map(|crowd| &mut crowd.env));
        crowds[0].assert_stepped();
    }
    let row = |(kind, Sides { split, whole })| {
        let work = format!("A step of 10,000 {kind} on {} threads", pool.tasks.thread_num());
        Row::new(&format!("threads_{kind}"), (&work, &split), ("one thread", &whole))
    };
    [("bodies", bodies), ("viewers", viewers)].map(row).into()
}

#[derive(Default)]
struct Sides {
    split: Samples,
    whole: Samples,
}

impl Sides {
    /// Steps one of two equal worlds on the pool and the other on this thread, and checks that they stay equal.
    fn step(&mut self, pool: &Pool, [split, whole]: [&mut Environment; 2]) {
        self.split.time(|| split.step_on(pool));
        self.whole.time(|| whole.step());
        assert!(pool.was_used.swap(false, Relaxed), "the step was not split over threads");
        assert_eq!(split.checksum(), whole.checksum());
    }
}
