//! A server and a client over a link that can be bad.

mod facts;
#[path = "../../forgery/update.rs"]
mod forgery;
mod link;
mod secrets;

use welter::glam::Vec3;
use welter::{
    Actor, Audience, Environment, FireEvent, FireShape, Flammable, Id, Pose, Replica, Replicator, Shape,
    Sight, Solid, SolidShape, Team, random,
};

const CLIENT: u64 = 1;
const PLAYER: Id = Id::from_key(1);
const THING: Id = Id::from_key(2);
const US: Team = Team(0);

/// Loses a share of the messages, sends a twentieth of the others twice, and delays each by 2 ticks and up to `jitter` more.
#[derive(Clone, Copy)]
struct Quality {
    loss: f32,
    jitter: f32,
}

const GOOD: Quality = Quality { loss: 0.0, jitter: 0.0 };
const BAD: Quality = Quality { loss: 0.2, jitter: 12.0 };

#[derive(Default)]
struct Wire {
    under_way: Vec<(usize, Vec<u8>)>,
    count: usize,
}

impl Wire {
    fn send(&mut self, bytes: &[u8], now: usize, quality: Quality) {
        self.count += 1;
        let draw = |what: usize| random([self.count, what]);
        let copies = usize::from(draw(0) >= quality.loss) * (1 + usize::from(draw(1) < 0.05));
        let arrivals =
            Vec::from_iter((0..copies).map(|copy| now + 2 + (draw(2 + copy) * quality.jitter) as usize));
        self.under_way.extend(arrivals.into_iter().map(|due| (due, bytes.to_vec())));
    }

    fn arrived(&mut self, now: usize) -> Vec<Vec<u8>> {
        self.under_way.extract_if(.., |(due, _)| *due <= now).map(|(_, bytes)| bytes).collect()
    }
}

struct Match {
    server: Environment,
    replicator: Replicator,
    client: Environment,
    replica: Replica,
    quality: Quality,
    wires: [Wire; 2],
    now: usize,
    /// Every update that was sent, and the events of fire that the client has had.
    sent: Vec<Vec<u8>>,
    fire_events: Vec<FireEvent>,
}

fn add_box(env: &mut Environment, key: u64, [low, high]: [[f32; 3]; 2]) {
    let [x, y, z] = (Vec3::from(high) - Vec3::from(low)).to_array();
    let (shape, middle) =
        (SolidShape::new(&Shape::cuboid(x, y, z)).unwrap(), Vec3::from(low).midpoint(high.into()));
    env.solids_mut().set(Id::from_key(key), &Solid::new(&shape, Pose::at(middle))).unwrap();
}

fn add_crate(env: &mut Environment, id: Id, place: Vec3) {
    let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    env.fires_mut().set_flammable(id, &Flammable::WOOD, &cube, Pose::at(place + Vec3::Y * 0.5)).unwrap();
}

impl Match {
    /// Both sides have a floor and what `build` adds. The client's player stands at the origin, and sees 100 m.
    fn new(build: impl FnOnce(&mut Environment)) -> Self {
        let (mut level, mut replicator) = (Environment::default(), Replicator::default());
        add_box(&mut level, 100, [[-300.0, -1.0, -300.0], [300.0, 0.0, 300.0]]);
        build(&mut level);
        replicator.set_client(CLIENT, Audience::Team(US)).unwrap();
        let (replica, wires, sent, fire_events) = Default::default();
        let mut game = Self {
            server: level.clone(),
            replicator,
            client: level,
            replica,
            quality: GOOD,
            wires,
            now: 0,
            sent,
            fire_events,
        };
        game.walk_to(Vec3::ZERO);
        game
    }

    fn walk_to(&mut self, place: Vec3) {
        let player = Actor::new(Pose::at(place)).with_team(US).with_sight(Sight::new(100.0));
        self.server.perception_mut().set(PLAYER, &player).unwrap();
    }

    fn tick(&mut self) {
        self.now += 1;
        self.server.step();
        for (_, update) in self.replicator.follow(&self.server) {
            self.wires[0].send(update, self.now, self.quality);
            self.sent.push(update.to_vec());
        }
        for update in self.wires[0].arrived(self.now) {
            self.replica.receive(&update).unwrap();
            self.wires[1].send(self.replica.acknowledgement(), self.now, self.quality);
        }
        self.replica.step(&mut self.client);
        self.fire_events.extend(self.client.fires().events());
        self.wires[1]
            .arrived(self.now)
            .iter()
            .for_each(|ack| self.replicator.acknowledge(CLIENT, ack).unwrap());
    }

    fn run(&mut self, seconds: f32) {
        (0..(60.0 * seconds) as usize).for_each(|_| self.tick());
    }

    /// Asks the server and the client the same.
    fn both<T>(&self, ask: impl Fn(&Environment) -> T) -> [T; 2] {
        [ask(&self.server), ask(&self.client)]
    }

    #[track_caller]
    fn assert_near(&self, tolerance: f32, ask: impl Fn(&Environment) -> f32) {
        let [server, client] = self.both(ask);
        assert!(
            server > tolerance && (server - client).abs() <= tolerance,
            "{server} on the server, {client} on the client"
        );
    }
}

fn is_lit(env: &Environment, id: Id) -> bool {
    env.fires().burn(id).is_ok_and(|burn| burn.intensity.is_some())
}
