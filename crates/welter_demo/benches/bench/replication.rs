//! One update to every client of a large server, on one thread.

use std::time::Instant;

use welter::{Audience, Replica, Replicator};

use crate::last_stand::{LastStand, level, team_of};
use crate::reference::Reference;
use crate::{Row, Samples};

/// In this many updates the fires grow large, and the blood comes to its full count.
const RUN_UP: usize = 600;
/// A client whose update has fewer bytes than this has caught up.
const NEARLY_FULL: usize = 1000;

struct Server {
    world: LastStand,
    replicator: Replicator,
    clients: Vec<Replica>,
    /// The length of each client's last update.
    lengths: Vec<usize>,
}

impl Server {
    fn new(players: usize) -> Self {
        let (replicator, clients, lengths) = Default::default();
        let mut server = Self { world: LastStand::new(players), replicator, clients, lengths };
        (0..players).for_each(|_| server.add_client());
        (0..RUN_UP).for_each(|_| _ = server.update());
        server
    }

    fn add_client(&mut self) {
        let number = self.clients.len();
        self.replicator.set_client(number as u64, Audience::Team(team_of(number))).unwrap();
        self.clients.push(Replica::default());
        self.lengths.push(0);
    }

    /// Runs the ticks up to an update, and gives the nanoseconds that replication took on the server in all of them.
    fn update(&mut self) -> f64 {
        let (mut spent, mut is_sent) = (0.0, false);
        while !is_sent {
            self.world.tick();
            let start = Instant::now();
            let updates = self.replicator.follow(&self.world.env);
            spent += start.elapsed().as_secs_f64();
            for (client, update) in updates {
                self.clients[client as usize].receive(update).unwrap();
                (self.lengths[client as usize], is_sent) = (update.len(), true);
            }
        }
        let start = Instant::now();
        for (number, client) in (0..).zip(&mut self.clients) {
            self.replicator.acknowledge(number, client.acknowledgement()).unwrap();
        }
        1.0e9 * (spent + start.elapsed().as_secs_f64())
    }

    /// The bytes that a new client is sent beyond those of a teammate, until it has caught up. Their team stands at a fire.
    fn late_join(&mut self) -> usize {
        self.add_client();
        let (number, mut bytes) = (self.clients.len() - 1, 0);
        while bytes == 0 || self.lengths[number] >= NEARLY_FULL {
            self.update();
            bytes += self.lengths[number].saturating_sub(self.lengths[0]);
        }
        let mut client = level();
        self.clients[number].step(&mut client);
        assert!(
            client.fires().plumes().count() > 50 && client.blood().marks().len() > 100,
            "the client has little"
        );
        bytes
    }
}

pub fn run(rounds: usize) -> Vec<Row> {
    let (mut usual, mut large, mut reference) = (Server::new(64), Server::new(640), Reference::new());
    let ([mut few, mut many], mut lengths) = (<[Samples; 2]>::default(), Vec::<usize>::new());
    for _ in 0..rounds.div_ceil(50) {
        for _ in 0..25 {
            few.push(usual.update());
            lengths.extend(&usual.lengths);
        }
        (0..25).for_each(|_| many.push(large.update() / 10.0));
        reference.sample();
    }
    let (mean, most) = (lengths.iter().sum::<usize>() / lengths.len(), lengths.iter().max().unwrap());
    let work = format!(
        "An update to 64 clients in 4 km of land: {mean} B each on average, {most} B at most, and {} kB for a late join",
        usual.late_join() / 1000
    );
    println!("{work}");
    let goal = Samples::from_iter([2.0e6]);
    vec![
        Row::new("replication", (&work, &few), ("its goal", &goal))
            .with_reference(&reference.times)
            .with_goal_ns(2.0e6),
        Row::new(
            "replication_640",
            ("A tenth of an update to 640 clients, with as many players", &many),
            ("`replication`", &few),
        )
        .with_goal_ratio(1.0 / 1.5),
    ]
}
