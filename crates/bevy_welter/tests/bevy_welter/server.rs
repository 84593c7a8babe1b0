//! The example `dedicated_server`, over UDP that loses a fifth of the packets and delays the rest by up to 200 ms.

#[path = "../../examples/dedicated_server/game.rs"]
mod game;
#[path = "../../examples/dedicated_server/network.rs"]
mod network;

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_replicon::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Environment, random};
use game::{Action, Guard, Haystack};

/// Stands between one client and the server.
struct Relay {
    socket: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    /// Each packet after the frame in which it arrives, with where it goes.
    under_way: Vec<(usize, SocketAddr, Vec<u8>)>,
    count: usize,
}

impl Relay {
    fn pass_on(&mut self, frame: usize) {
        let mut packet = [0; 2000];
        while let Ok((length, from)) = self.socket.recv_from(&mut packet) {
            self.count += 1;
            let to = if from == self.server {
                self.client
            } else {
                self.client.replace(from).and(Some(self.server))
            };
            let due = frame + (random([self.count, 0]) * 13.0) as usize;
            let to = to.filter(|_| random([self.count, 1]) >= 0.2);
            self.under_way.extend(to.map(|to| (due, to, packet[..length].to_vec())));
        }
        for (_, to, packet) in self.under_way.extract_if(.., |(due, ..)| *due <= frame) {
            self.socket.send_to(&packet, to).unwrap();
        }
    }
}

#[derive(Resource, Default)]
struct Ignitions(usize);

struct Match {
    server: App,
    client: App,
    relay: Relay,
    frame: usize,
}

fn env(app: &App) -> &Environment {
    app.world().resource::<WelterState>()
}

fn count<F: bevy::ecs::query::QueryFilter>(app: &mut App) -> usize {
    app.world_mut().query_filtered::<(), F>().iter(app.world()).count()
}

impl Match {
    fn new() -> Self {
        let [mut server, mut client] = [(); 2].map(|()| {
            let mut app = App::new();
            let count = |mut ignited: MessageReader<Ignited>, mut sum: ResMut<Ignitions>| {
                sum.0 += ignited.read().count()
            };
            app.add_plugins((MinimalPlugins, game::plugin))
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(15_625)))
                .init_resource::<Ignitions>()
                .add_systems(Update, count)
                .finish();
            app
        });
        let (address, socket) =
            (network::listen(&mut server, 0).unwrap(), UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        socket.set_nonblocking(true).unwrap();
        network::connect(&mut client, socket.local_addr().unwrap()).unwrap();
        let relay = Relay { socket, server: address, client: None, under_way: Vec::new(), count: 0 };
        let mut game = Self { server, client, relay, frame: 0 };
        while !game.client.world().contains_resource::<bevy_welter::game::Replica>()
            || count::<With<Audience>>(&mut game.server) == 0
        {
            assert!(game.frame < 640, "the client does not connect");
            game.step();
        }
        game
    }

    fn step(&mut self) {
        self.frame += 1;
        for app in [&mut self.server, &mut self.client] {
            app.update();
            self.relay.pass_on(self.frame);
        }
    }

    fn run_to(&mut self, seconds: usize) {
        (self.frame..64 * seconds).for_each(|_| self.step());
    }

    /// How many guards and torches the client has.
    fn guard_and_torch(&mut self) -> [usize; 2] {
        let torches = env(&self.client).fires().plumes().filter(|plume| plume.center().x > 10.0).count();
        [count::<With<Guard>>(&mut self.client), torches]
    }
}

#[test]
fn a_client_plays_over_a_bad_link_and_has_the_guard_only_while_its_team_sees_him() {
    let mut game = Match::new();
    game.run_to(17);
    game.client.world_mut().write_message_batch([Action::Kindle, Action::Throw(Vec3::Z * -20.0)]);
    while game.frame < 64 * 25 {
        let before = env(&game.client).tick();
        game.step();
        assert!(
            env(&game.client).tick() >= before && game.guard_and_torch() == [0, 0],
            "in frame {}",
            game.frame
        );
    }
    game.run_to(30);
    assert_eq!(game.guard_and_torch(), [1, 1]);
    assert_eq!(count::<(With<Haystack>, With<OnFire>, With<Burnt>)>(&mut game.client), 1);
    assert_eq!(
        (game.client.world().resource::<Ignitions>().0, count::<With<Water>>(&mut game.client)),
        (1, 1)
    );
    assert_eq!(game.client.world().resource::<Wind>().velocity, Vec3::X * 2.0);

    let (server, client) = (env(&game.server), env(&game.client));
    assert!(client.transmittance(Vec3::Y * 1.6, Vec3::new(0.0, 1.6, -30.0)).unwrap() < 0.1);
    let (late, sea) =
        (client.clock().seconds() - server.clock().seconds(), server.waters().iter().next().unwrap().0);
    let heights = [
        server.waters().surface_after(sea, late as f32).unwrap(),
        client.waters().surface(sea).unwrap().clone(),
    ]
    .map(|surface| surface.height(Vec2::splat(60.0)).unwrap());
    assert!(late.abs() < 0.15 && (heights[0] - heights[1]).abs() < 1.0e-3, "{late} s, {heights:?}");
    game.run_to(38);
    assert_eq!(game.guard_and_torch(), [0, 0]);
}

#[test]
fn a_client_keeps_its_own_torch_and_is_sent_no_new_actor_before_it_is_seen() {
    let mut game = Match::new();
    game.run_to(20);
    let torch = || (WelterId::from_key(9), Fire::torch(), Transform::from_xyz(0.5, 1.5, 0.0));
    let own = game.client.world_mut().spawn(torch()).id();
    game.run_to(21);
    let served = game.server.world_mut().spawn(torch()).id();
    let spy = (Replicated, Team(1), Transform::from_xyz(13.0, 0.0, 0.0));
    game.server.world_mut().spawn((spy, children![Replicated]));
    while game.frame < 64 * 23 {
        game.step();
        assert!(game.client.world().entity(own).contains::<OnFire>());
        assert_eq!(count::<With<Remote>>(&mut game.client), 0);
    }
    game.server.world_mut().commands().entity(served).douse();
    let client = game
        .server
        .world_mut()
        .query_filtered::<Entity, With<Audience>>()
        .single(game.server.world())
        .unwrap();
    game.server.world_mut().entity_mut(client).insert(Audience::Spectator);
    game.run_to(25);
    assert!(!game.client.world().entity(own).contains::<OnFire>());
    assert_eq!((count::<With<Remote>>(&mut game.client), game.guard_and_torch()), (3, [1, 1]));
}
