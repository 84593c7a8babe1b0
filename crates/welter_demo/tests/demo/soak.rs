//! The harbour, played for a long time. `scripts/release soak` runs the hours.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::dungeon::{Health, Player};
use welter_demo::harbour::{self, Outcome, Progress};
use welter_demo::{Args, offscreen};

use crate::alone::is_alone;
use crate::counting::LIVE_BYTES;
use crate::stage::take_gpu;

/// A round is 40 s, in which the script wins.
const ROUND: u32 = 2400;
/// The ticks in a frame. Bevy allows a frame a quarter of a second.
const FRAME: u32 = 12;

struct Soak {
    app: App,
    start: Transform,
    ticks: u32,
}

impl Soak {
    fn new(options: &str, build: fn(&Args) -> Result<App, String>) -> Self {
        let args = Args::parse_from(["demo", "--threads", "1"].into_iter().chain(options.split(' ')));
        let mut app = build(&args).unwrap();
        welter_demo::add_autopilot(&mut app, &args);
        offscreen::frame(&mut app, Duration::ZERO).unwrap();
        let mut soak = Self { app, start: default(), ticks: 0 };
        soak.start = *soak.player().get().unwrap();
        soak
    }

    fn player(&mut self) -> EntityWorldMut<'_> {
        let world = self.app.world_mut();
        let player = world.query_filtered::<Entity, With<Player>>().single(world).unwrap();
        world.entity_mut(player)
    }

    /// A camera draws once in five seconds, or in twenty on a software driver, which takes over a second to draw the harbour.
    /// Welter's systems and Bevy's renderer run in every frame.
    fn run(&mut self, ticks: u32) {
        self.app.world_mut().flush();
        let time = FRAME * self.app.world().resource::<Time<Fixed>>().timestep();
        let adapter = self.app.world().get_resource::<RenderAdapterInfo>();
        let period =
            if adapter.is_some_and(|it| it.device_type == wgpu::DeviceType::Cpu) { 1200 } else { 300 };
        let mut cameras = self.app.world_mut().query::<&mut Camera>();
        for _ in 0..ticks / FRAME {
            self.ticks += FRAME;
            cameras
                .iter_mut(self.app.world_mut())
                .for_each(|mut it| it.is_active = self.ticks.is_multiple_of(period));
            offscreen::frame(&mut self.app, time).unwrap();
        }
    }

    fn restart_and_win(&mut self) {
        harbour::ask_to_restart(self.app.world_mut());
        self.run(ROUND);
        assert_eq!(self.app.world().resource::<Progress>().outcome, Some(Outcome::Won), "at {}", self.ticks);
    }

    /// The game goes on: a player who cannot die makes for the boat again, and things are set alight, thrown
    /// into the canal and cleared away.
    fn play_on(&mut self) {
        let (start, before) = (self.start, self.app.world().resource::<WelterState>().tick());
        for turn in 0..4 {
            self.app.insert_resource(Progress::default());
            let player = self.player().insert((start, Health(1000))).id();
            let (world, x) = (self.app.world_mut(), -22.0 + 11.0 * turn as f32);
            let cargo = (Solid::new(Shape::cuboid(1.0, 1.0, 1.0)), Flammable::CLOTH.with_fuel(5.0));
            let things = [
                world.spawn((cargo, Transform::from_xyz(x, 1.5, -8.0))).id(),
                world.spawn((GroundFuel::oil(Region::circle(1.0)), Transform::from_xyz(x, 1.0, -7.0))).id(),
                world.spawn((Smoke::grenade(), Transform::from_xyz(x, 1.1, -6.0))).id(),
                world.spawn((WaterSensor::default(), Team(1), Transform::from_xyz(10.0, 0.0, -4.0))).id(),
            ];
            let mut commands = world.commands();
            commands.entity(things[0]).ignite();
            commands.entity(player).wound(Wound::shot(start.translation + Vec3::Y, Vec3::X));
            commands.entity(things[3]).wound(Wound::cut(Vec3::new(10.0, 0.6, -4.0), Vec3::X));
            self.run(ROUND / 4);

            let world = self.app.world_mut();
            let state = world.resource::<WelterState>();
            assert!(!state.smokes().puffs().is_empty() && !state.blood().marks().is_empty());
            assert!(
                world.entity(things[0]).contains::<Burnt>() && world.entity(things[3]).contains::<InWater>()
            );
            things.into_iter().for_each(|thing| _ = world.despawn(thing));
        }
        assert_eq!(self.app.world().resource::<WelterState>().tick(), before + u64::from(ROUND));
    }

    /// Gives, after each, the live heap's bytes, the entities of both worlds, the assets, and Welter's GPU memory.
    fn rounds(&mut self, count: usize, round: fn(&mut Self)) -> Vec<[usize; 4]> {
        fn assets<A: Asset>(world: &World) -> usize {
            world.get_resource::<Assets<A>>().map_or(0, Assets::len)
        }
        let weigh = |_| {
            round(self);
            let (world, render) = (self.app.world(), self.app.get_sub_app(RenderApp).map(SubApp::world));
            [
                LIVE_BYTES.load(Relaxed),
                render.into_iter().chain([world]).map(|it| it.entities().count_spawned() as usize).sum(),
                assets::<Mesh>(world) + assets::<Image>(world) + assets::<StandardMaterial>(world),
                world.resource::<BudgetUse>().gpu_memory.total() as usize,
            ]
        };
        (0..count).map(weigh).collect()
    }

    /// The rounds are of a warm-up, of restarts, and of one unbroken game.
    fn stays_flat(mut self, name: &str, [warm, restarts, unbroken]: [usize; 3]) {
        let mut warm_up = self.rounds(1, Self::restart_and_win);
        warm_up.extend(self.rounds(warm - 2, Self::play_on));
        warm_up.extend(self.rounds(1, Self::restart_and_win));
        let later = [self.rounds(restarts, Self::restart_and_win), self.rounds(unbroken, Self::play_on)];
        println!(
            "{name}, {} ticks: warm-up {warm_up:?}\nrestarts {:?}\nunbroken {:?}",
            self.ticks, later[0], later[1]
        );
        let [bytes, entities, assets, gpu] =
            [0, 1, 2, 3].map(|n| warm_up.iter().map(|it| it[n]).max().unwrap());
        // The physics engine's contacts come and go, and so do wounds, bolts and charred materials.
        let limits = [bytes + bytes / 100, entities + 10, assets + 10, gpu];
        for round in later.iter().flatten() {
            assert!(
                round.iter().zip(limits).all(|(&now, most)| now <= most),
                "{name}: {round:?} is over {limits:?}"
            );
        }
    }
}

/// They make 216,000 ticks.
const HOUR: [usize; 3] = [15, 30, 45];

fn soak_both_engines(rounds: [usize; 3]) {
    for options in ["--physics avian", "--physics jolt"] {
        Soak::new(options, welter_demo::headless).stays_flat(options, rounds);
    }
}

#[test]
fn minutes_of_the_harbour_keep_memory_flat() {
    if is_alone() {
        soak_both_engines([4, 2, 2]);
    }
}

#[test]
#[ignore = "it takes minutes"]
fn an_hour_of_the_harbour_keeps_memory_flat_on_both_engines() {
    if is_alone() {
        soak_both_engines(HOUR);
    }
}

#[test]
#[ignore = "it takes minutes"]
fn an_hour_of_the_harbour_keeps_memory_flat_while_it_is_drawn() {
    let _turn = take_gpu();
    if is_alone() {
        Soak::new("--physics jolt --tier balanced --size 96x54", welter_demo::drawn)
            .stays_flat("drawn", HOUR);
    }
}
