//! Large ticks on Bevy's task pool, beside the same on one thread.

use bevy::tasks::TaskPool;
use welter::{Environment, Threads};

use crate::crowds::{Crowd, Fleet};
use crate::{Row, Times};

struct Pool(TaskPool);

impl Threads for Pool {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        self.0.scope(|scope| (0..self.0.thread_num()).for_each(|_| scope.spawn(async { work() })));
    }
}

pub fn run() -> Vec<Row> {
    let pool = Pool(TaskPool::new());
    println!("Threads: {}", pool.0.thread_num());
    let fleets = [(); 2].map(|()| Fleet::new(10_000));
    let crowds = [(); 2].map(|()| Crowd::new(10_000));
    vec![
        compare("threads_bodies", &pool, fleets, |fleet| (fleet.ride(), fleet.report(), &mut fleet.env).2),
        compare("threads_viewers", &pool, crowds, |crowd| (crowd.walk(), &mut crowd.env).1),
    ]
}

fn compare<T>(
    name: &'static str,
    pool: &Pool,
    mut worlds: [T; 2],
    prepare: fn(&mut T) -> &mut Environment,
) -> Row {
    let (mut split, mut whole) = (Times::default(), Times::default());
    for _ in 0..60 {
        let [shared, alone] = worlds.each_mut().map(prepare);
        split.add(|| shared.step_on(pool));
        whole.add(|| alone.step());
        assert_eq!(shared.checksum(), alone.checksum());
    }
    Row { name, ours_ns: split.median(), peer: "one thread", peer_ns: whole.median(), goal: (0.0, None) }
}
